package transform_test

import (
	"errors"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/synth/spec"
	"github.com/synthls/synthls/synth/transform"
	"github.com/synthls/synthls/synth/transform/godecl"
)

func add(name, path string) spec.Operation {
	return spec.Operation{Kind: spec.GoImportAdd, Path: "f.go", Name: name, Import: path}
}

func remove(name, path string) spec.Operation {
	return spec.Operation{Kind: spec.GoImportRemove, Path: "f.go", Name: name, Import: path}
}

func literal(function, value string, occurrence int) spec.Operation {
	return spec.Operation{Kind: spec.GoReturnLiteral, Path: "f.go", Function: function, Value: value, Occurrence: occurrence}
}

func replace(old, replacement string, count int) spec.Operation {
	return spec.Operation{Kind: spec.ReplaceText, Path: "f.go", Old: old, New: replacement, Count: count}
}

// In these cases «…» is what the operation removes and ‹…› what it adds.
var edits = map[string]struct {
	op   spec.Operation
	text string
}{
	"text":          {replace("b", "x\ny", 0), "a\n«b»‹x\ny›\n"},
	"text of lines": {replace("a\nb", "", 0), "«a\nb»\nc\n"},
	"text, counted": {replace("a", "b", 2), "«a»‹b› «a»‹b›\n"},

	"literal":           {literal("F", "3", 0), "package p\nfunc  F( ) int {\n  return   «1 + 1»‹3› // why\n}\n"},
	"generic method":    {literal("T.M", "-0.5", 0), "package p\nfunc M() int { return 0 }\nfunc (*T[K, V]) M() V { return «v»‹-0.5› }\n"},
	"not in closures":   {literal("F", "nil", 0), "package p\nfunc F() error {\n\tgo func() { return }()\n\treturn «err»‹nil›\n}\n"},
	"second return":     {literal("F", `"b"`, 2), "package p\nfunc F() string {\n\tif x { return a }\n\treturn «`\n`»‹\"b\"›\n}\n"},
	"no space":          {literal("F", "true", 0), "package p\nfunc F() bool { return«(x)»‹ true› }\n"},
	"composite":         {literal("F", "[]T{{N: 1},\n}", 0), "package p\nfunc F() []T { return «nil»‹[]T{{N: 1},\n}› }\n"},
	"line directive":    {literal("F", "2", 0), "package p\n//line other.y:900\nfunc F() int { return «1»‹2› }\n"},
	"first import":      {add("", "os"), "//go:build x\n\npackage p // c\n‹\nimport \"os\"\n›\n// F.\nfunc F() {}\n"},
	"sorted in":         {add("", "io"), "package p\nimport (\n\t\"fmt\" // f\n‹\t\"io\"\n›\t\"os\"\n\n\t\"a.b/c\"\n)\n"},
	"with its kind":     {add("n", "a.b/a"), "package p\nimport (\n\t\"fmt\"\n\n‹\tn \"a.b/a\"\n›\t// Doc.\n\t\"a.b/c\"\n)\n"},
	"beside a single":   {add("_", "embed"), "package p\n\n‹import _ \"embed\"\n›import \"fmt\"\n"},
	"no merging":        {add("", "net/url"), "package p\nimport \"os\"\nimport \"net/http\"\n‹import \"net/url\"\n›"},
	"after cgo":         {add("", "os"), "package p\n\n/*\n#include <a.h>\n*/\nimport \"C\"\n‹\nimport \"os\"\n›"},
	"C stays apart":     {add("", "C"), "package p\nimport (\n\t\"os\"\n)\n‹\nimport \"C\"\n›"},
	"one-line group":    {add("", "io"), "package p\nimport (‹\"io\"; ›\"fmt\"; \"os\")\n"},
	"one-line file":     {add("", "io"), "package p‹; import \"io\"›; func F() {}\n"},
	"no final newline":  {add("", "os"), "package p\nimport \"fmt\"‹\nimport \"os\"›"},
	"already imported":  {add("", "os"), "package p\nimport \"os\"\n"},
	"own comments":      {remove("", "io"), "package p\nimport (\n\t\"fmt\" // f\n«\t// Doc.\n\t\"io\" // i\n»\t// Of os.\n\t\"os\"\n)\n"},
	"block comments":    {remove("", "io"), "package p\nimport (\n«\t/* a\n\tb */ \"io\" /* c\n\td */\n»\t\"os\"\n)\n"},
	"first paragraph":   {remove("", "io"), "package p\nimport (\n«\t\"io\"\n\n»\t\"a.b/c\"\n)\n"},
	"last paragraph":    {remove("c", "a.b/c"), "package p\nimport (\n\t\"io\"\n«\n\tc \"a.b/c\"\n»)\n"},
	"whole group":       {remove("", "io"), "package p\n\n«import (\n\t\"io\"\n)\n\n»func F() {}\n"},
	"others' comments":  {remove("", "io"), "package p\nimport (\n\t// Note.\n«\n\t\"io\"\n»)\n"},
	"cgo preamble":      {remove("", "C"), "package p\n\n«/*\n#include <a.h>\n*/\nimport \"C\"\n\n»import \"os\"\n"},
	"directives stay":   {remove("", "os"), "package p\n\n//go:generate x\n«import \"os\"\n»"},
	"from one line":     {remove("", "fmt"), "package p\nimport («\"fmt\"; »\"os\")\n"},
	"repeated":          {remove("_", "a"), "package p\n\n«import _ \"a\"\n\nimport _ \"a\"\n\n»var v int\n"},
	"only the same one": {remove("", "a"), "package p\nimport (\n«\t\"a\"\n»\t_ \"a\"\n)\n"},
}

func sides(marked string) (before, after string) {
	added, removed := regexp.MustCompile(`‹[^›]*›|[«»]`), regexp.MustCompile(`«[^»]*»|[‹›]`)
	return added.ReplaceAllString(marked, ""), removed.ReplaceAllString(marked, "")
}

func TestOperationsChangeOnlyTheirOwnBytes(t *testing.T) {
	for name, test := range edits {
		for _, marked := range []string{test.text, "\uFEFF" + strings.ReplaceAll(test.text, "\n", "\r\n")} {
			before, want := sides(marked)
			if got, err := transform.Apply(before, test.op); got != want || err != nil {
				t.Errorf("%s:\n got %q, %v\nwant %q", name, got, err, want)
			}
		}
	}
}

func TestTextIsLiteralWhereItSpellsLineEndings(t *testing.T) {
	for _, test := range []struct {
		op   spec.Operation
		want string
	}{
		{replace("\r\n", "\n", 2), "a\nb\n"},
		{spec.Operation{Kind: spec.ReplaceFile, Content: "c\n"}, "c\n"},
	} {
		if got, err := transform.Apply("a\r\nb\r\n", test.op); got != test.want || err != nil {
			t.Errorf("%s gave %q, %v", test.op.Kind, got, err)
		}
	}
}

const faulty = `package p
import ("os"; r "math/rand")
func Retries() int { if x { return 1 }; return 2 }
func Pair() (int, error) { return pair() }
func Bare() (n int) { return }
func Never() int { panic(func() int { return 1 }) }
func (t *T) Limit() int { return 1 }
func init() {}
func init() {}
`

func TestErrorsNameTheFieldAtFault(t *testing.T) {
	for _, test := range []struct {
		op                               spec.Operation
		text, field, message, suggestion string
	}{
		{replace("absent", "", 0), faulty, "old", `"absent" is not found in f.go`, ""},
		{replace("init", "", 0), faulty, "old", `set "count": 2`, ""},
		{replace("init", "", 3), faulty, "count", "count is 3, but f.go has 2", ""},
		{replace("a", strings.Repeat("b", 1<<19), 1<<19), strings.Repeat("a", 1<<19), "new", "past the limit", ""},
		{replace("a", "b", 0), "\xff\xfea\x00", "path", "save it as UTF-8", ""},
		{literal("Retires", "1", 0), faulty, "function", `no function "Retires"`, "Retries"},
		{literal("Limit", "1", 0), faulty, "function", "no function", "T.Limit"},
		{literal("(*T).Limit", "1", 0), faulty, "function", "no function", "T.Limit"},
		{literal("init", "1", 0), faulty, "function", "2 times", ""},
		{literal("Retries", "1", 0), faulty, "occurrence", "has 2 return statements", ""},
		{literal("Retries", "1", 3), faulty, "occurrence", "is number 2", ""},
		{literal("Pair", "1", 0), faulty, "function", "returns 2 values", ""},
		{literal("Bare", "1", 0), faulty, "function", "no single value", ""},
		{literal("Never", "1", 0), faulty, "function", "no return statement", ""},
		{literal("T.Limit", "os.Getpid()", 0), faulty, "value", "not a Go literal", ""},
		{literal("T.Limit", "[]int{f()}", 0), faulty, "value", "not a Go literal", ""},
		{literal("T.Limit", "1 // }", 0), faulty, "value", "not a Go literal", ""},
		{literal("T.Limit", "1 }; func G() { return", 0), faulty, "value", "not a Go literal", ""},
		{literal("F", "1", 0), "package p\nfunc F( {", "path", "f.go:2:9", ""},
		{add("", `"io"`), faulty, "import", "without quotes", ""},
		{add("a-b", "io"), faulty, "name", "Go identifier", ""},
		{remove("", "oss"), faulty, "import", `does not import "oss"`, "os"},
		{remove("", "math/rand"), faulty, "name", `set "name": "r"`, "r"},
		{remove("o", "os"), faulty, "name", `leave "name" out`, ""},
		{spec.Operation{Kind: "rename"}, faulty, "kind", "unsupported transformation backend", ""},
	} {
		_, err := transform.Apply(test.text, test.op)
		got, ok := errors.AsType[*transform.Error](err)
		if !ok || got.Field != test.field || !strings.Contains(got.Message, test.message) || got.Suggestion != test.suggestion {
			t.Errorf("got %#v, want %s: %s (%s)", got, test.field, test.message, test.suggestion)
		}
	}
}

func TestListsCopeWithHalfTypedFiles(t *testing.T) {
	for end := range faulty {
		for _, function := range godecl.Functions(faulty[:end]) {
			if name := function.Range.In(faulty); !strings.HasSuffix(function.Name, name) && !strings.HasSuffix(function.Name, "_") {
				t.Errorf("%s is said to be at %q", function.Name, name)
			}
		}
		godecl.Imports(faulty[:end])
	}
	if got := godecl.Functions(faulty); got[0].Returns != 2 || got[3].Returns != 0 || got[4].Name != "T.Limit" {
		t.Errorf("functions = %v", got)
	}
	if got := godecl.Imports(faulty); !slices.Equal(got, []godecl.Import{{Path: "os"}, {Name: "r", Path: "math/rand"}}) {
		t.Errorf("imports = %v", got)
	}
}

func FuzzGoOperations(f *testing.F) {
	for _, test := range edits {
		before, _ := sides(test.text)
		f.Add(before)
	}
	f.Fuzz(func(t *testing.T, source string) {
		present := godecl.Imports(source)
		added := godecl.Import{Path: "new/import"}
		expect := func(op spec.Operation, want []godecl.Import) {
			result, err := transform.Apply(source, op)
			if err != nil {
				return
			}
			if _, err := parser.ParseFile(token.NewFileSet(), "", result, 0); err != nil {
				t.Fatalf("%+v on %q gave %q: %v", op, source, result, err)
			}
			if got := godecl.Imports(result); !slices.Equal(without(got, added), without(want, added)) ||
				slices.Contains(got, added) != slices.Contains(want, added) {
				t.Fatalf("%+v on %q gave %q", op, source, result)
			}
		}
		expect(add("", added.Path), append(slices.Clone(present), added))
		for _, each := range present {
			expect(remove(each.Name, each.Path), without(present, each))
		}
		for _, function := range godecl.Functions(source) {
			expect(literal(function.Name, "0", 1), present)
		}
	})
}

func without(imports []godecl.Import, gone godecl.Import) []godecl.Import {
	return slices.DeleteFunc(slices.Clone(imports), func(each godecl.Import) bool { return each == gone })
}

func TestOverlappingOccurrencesAreNotOne(t *testing.T) {
	_, err := transform.Apply("}\n}\n}\n", spec.Operation{Kind: spec.ReplaceText, Path: "a", Old: "}\n}\n", New: "}\nx\n}\n"})
	if err == nil || !strings.Contains(err.Error(), "overlap") {
		t.Errorf("got %v", err)
	}
}

func TestImportEditsKeepAFileAsGofmtLeavesIt(t *testing.T) {
	const aligned = "package a\n\nimport (\n\t\"bytes\"   // b\n\t\"os\"      // o\n\t\"strings\" // s\n)\n"
	const shorter = "package a\n\nimport (\n\t\"bytes\" // b\n\t\"os\"    // o\n)\n"
	windows := func(content string) string { return "\uFEFF" + strings.ReplaceAll(content, "\n", "\r\n") }
	for before, want := range map[string]string{
		aligned:                   shorter,
		windows(aligned):          windows(shorter),
		aligned + "var  untidy=1": strings.Replace(aligned, "\t\"strings\" // s\n", "", 1) + "var  untidy=1",
	} {
		if got, err := transform.Apply(before, spec.Operation{Kind: spec.GoImportRemove, Path: "a.go", Import: "strings"}); got != want {
			t.Errorf("%q became %q, %v", before, got, err)
		}
	}
}
