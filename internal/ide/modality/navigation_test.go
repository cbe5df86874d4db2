package modality_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/workspace"
)

const (
	shopRules  = "rules/shop.modality"
	shopModel  = "model/default.modality"
	shopSource = "source/shop.txt"
	shop       = `
-- rules/shop.modality --
// F2
rule signed { formula { always([+PAY -signed_by(/users/buyer.id)] false) } }
rule ends { formula { lfp(X, done | <> X) } }
// Source fact: +PAY
-- rules/other.modality --
formula unpaid { gfp(X, [+PAY +sets("/users/buyer.id", "k")] X & lfp(Y, <+SHIP> true | <> Y)) }
-- rules/apart.modality --
model Apart { open -> open [+PAY] }
-- model/default.modality --
model Shop {
  initial open
  part flow {
    open --> done: +PAY +signed_by(/users/buyer.id)
    done --> done: +SHIP +post_to(/log, 1)
  }
}
test buys { m = clone(Shop) m.commit(action("+PAY -SHIP")) assert m.satisfies(signed) }
-- source/shop.txt --
F2: The *buyer* signs every payment.
F1: Payments are signed.
Source fact: +PAY
Source fact: +sets(/users/buyer.id, "+PAY")
Source fact: prose about +PAY
External assumption: payment settlement is final
`
)

// desk is a workspace of unsaved buffers.
type desk struct {
	*testing.T
	root  string
	files workspace.Workspace
}

func newDesk(t *testing.T, archive string) *desk {
	d := &desk{T: t, root: t.TempDir()}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		d.set(file.Name, string(file.Data))
	}
	return d
}

func (d *desk) set(name, content string) {
	d.files.SetBuffer(&workspace.File{Path: filepath.Join(d.root, name), Text: content})
}

func (d *desk) open(name string) (feature.Language, feature.Document) {
	snapshot := d.files.Snapshot()
	file := snapshot.Buffer(filepath.Join(d.root, name))
	return ide.LanguageOf(file), feature.Document{File: file, Snapshot: snapshot}
}

// cursor returns the offset of the ‸ in a piece of a document.
func (d *desk) cursor(doc feature.Document, piece string) int {
	d.Helper()
	start := strings.Index(doc.Text, strings.Replace(piece, "‸", "", 1))
	if start < 0 {
		d.Fatalf("no %q in %s", piece, doc.Path)
	}
	return start + strings.Index(piece, "‸")
}

func (d *desk) occurrences(name, piece string) *feature.Occurrences {
	d.Helper()
	language, doc := d.open(name)
	return language.Occurrences(d.Context(), doc, d.cursor(doc, piece))
}

// where returns "file:line" for an offset.
func (d *desk) where(path string, offset int) string {
	line, _ := d.files.Snapshot().Buffer(path).Lines().Position(offset)
	return fmt.Sprintf("%s:%d", filepath.Base(strings.TrimSuffix(path, ".modality")), line)
}

func TestOccurrencesSpanPairedFiles(t *testing.T) {
	d := newDesk(t, shop)
	for _, c := range []struct{ file, piece, want string }{
		{shopRules, "+P‸AY", "shop:2 shop:4 default:4! default:8 apart:1 other:1 shop.txt:3"},
		{shopSource, "+PAY‸", "shop.txt:3 default:4! default:8 apart:1 other:1 shop:2 shop:4"},
		{shopModel, "/users/‸buyer", "default:4! other:1 shop:2 shop.txt:4"},
		{shopModel, "‸post_to", "default:5! other:1 shop.txt:4"},
		{shopRules, "d‸one", "shop:3 default:4! default:5 default:5"},
		{shopModel, "‸open -->", "default:2! default:4"},
		{shopRules, "<> ‸X", "shop:3! shop:3"},
		{shopModel, "clone(‸Shop", "default:1! default:8"},
		{shopModel, "satisfies(‸signed", "default:8 shop:2!"},
		{shopModel, "assert ‸m", "default:8! default:8 default:8"},
		{"rules/apart.modality", "+‸PAY", "apart:1! default:4 default:8 other:1 shop:2 shop:4 shop.txt:3"},
	} {
		var got []string
		for _, place := range d.occurrences(c.file, c.piece).Places {
			got = append(got, d.where(place.Path, place.Range.Start)+map[bool]string{true: "!"}[place.Definition])
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", c.piece, got, c.want)
		}
	}
}

func TestHoverExplains(t *testing.T) {
	d := newDesk(t, shop)
	const signed = "Every commit that does `PAY` needs the signature of `/users/buyer.id`."
	for _, c := range []struct {
		file, piece string
		want        []string
	}{
		{shopRules, "rule ‸signed", []string{signed, "✗ fails on Shop", "It binds at `open`", `**F2**: The \*buyer\* signs`}},
		{shopRules, "‸always", []string{signed}},
		{shopRules, "‸<> X", []string{"<> X\n", "A commit is allowed and can lead", "✓ holds on Shop"}},
		{shopRules, "‸signed_by", []string{"signed_by(", "Reads "}},
		{shopRules, "‸done", []string{"State `done` of model `Shop`", "done --> done: +SHIP"}},
		{shopRules, "// ‸F2", []string{"signs every payment", signed}},
		{shopRules, "// Source ‸fact", []string{"**action label**"}},
		{shopModel, "initial ‸open", []string{"where it starts"}},
		{shopModel, "open -‸-> done", []string{"In state `open`, any commit that does `PAY` and is signed by", "leads to `done`"}},
		{shopModel, "model ‸Shop", []string{"States: 2. Edges: 2. It starts at `open`."}},
		{shopModel, "+‸SHIP", []string{"neither `+SHIP` nor `-SHIP`"}},
		{shopSource, "‸F1", []string{signed, "✗ fails"}},
		{shopSource, "+‸sets", []string{"sets(", "**path-write template**"}},
		{shopSource, "‸settlement", []string{"**external-world boundary**"}},
	} {
		language, doc := d.open(c.file)
		offset := d.cursor(doc, c.piece)
		hover := language.Hover(t.Context(), doc, offset)
		for _, want := range c.want {
			if hover == nil || !strings.Contains(hover.Markdown, want) || !hover.Range.Touches(offset) {
				t.Errorf("%s: no %q in %+v", c.piece, want, hover)
			}
		}
	}
}

func TestLinksJoinClausesAndFormulas(t *testing.T) {
	d := newDesk(t, shop)
	for name, want := range map[string][]string{
		shopSource: {"F2 shop:2", "F1 shop:2"},
		shopRules:  {"F2 shop.txt:1", "signed shop.txt:2"},
	} {
		language, doc := d.open(name)
		var got []string
		for _, link := range language.Links(t.Context(), doc) {
			got = append(got, link.Range.In(doc.Text)+" "+d.where(link.Path, link.Offset))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func outlineText(symbols []feature.Symbol) string {
	var words []string
	for _, symbol := range symbols {
		words = append(words, symbol.Name)
		if symbol.Children != nil {
			words = append(words, "("+outlineText(symbol.Children)+")")
		}
	}
	return strings.Join(words, " ")
}

func TestSymbols(t *testing.T) {
	d := newDesk(t, shop+`-- all.modality --
export default rule { formula { true } formula b { true } }
contract C { commit { model { a -> b } add_rule { true } } }
action Go { +GO }
`)
	for name, want := range map[string]string{
		shopModel:      "Shop (open flow (done)) buys",
		shopRules:      "signed ends",
		"all.modality": "all (formula 1 b) C (commit 1 (default (a b) add_rule)) Go",
		shopSource:     `F2 F1 +PAY +sets(/users/buyer.id, "+PAY") prose about +PAY payment settlement is final`,
	} {
		language, doc := d.open(name)
		if got := outlineText(language.Symbols(t.Context(), doc)); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestFoldsSurviveASyntaxError(t *testing.T) {
	d := newDesk(t, "-- a.modality --\n// one\n// two\n\n// alone\nformula f {\n  always(\n    <+a(> true\n}\nmodel M { a -> b } /* x\n y */\n")
	language, doc := d.open("a.modality")
	var got []string
	for _, fold := range language.Folds(t.Context(), doc) {
		got = append(got, fmt.Sprint(doc.Lines().Index(fold.Range.Start)+1, doc.Lines().Index(fold.Range.End)+1, fold.Comment))
	}
	if diff := cmp.Diff([]string{"1 2 true", "5 8 false", "9 10 true"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestTokensTellNamesFromKeywords(t *testing.T) {
	d := newDesk(t, "-- a.modality --\nmodel model { part -> initial [+POST -f(/p, \"s\", 1)] } // Source fact: +GO\nformula F { μX.<>X }\n")
	language, doc := d.open("a.modality")
	kinds := map[feature.Kind]string{
		feature.Keyword: "keyword", feature.Namespace: "namespace", feature.Member: "state", feature.Event: "label",
		feature.Function: "predicate", feature.Path: "path", feature.String: "string", feature.Number: "number",
		feature.Comment: "comment", feature.Type: "type", feature.Variable: "variable",
	}
	var got []string
	for _, token := range language.Tokens(t.Context(), doc) {
		if token.Kind != feature.Operator {
			got = append(got, token.Range.In(doc.Text)+"="+kinds[token.Kind]+map[bool]string{true: "*"}[token.Standard])
		}
	}
	want := []string{
		"model=keyword", "model=namespace", "part=state", "initial=state", "POST=label*", "f=predicate", "/p=path", `"s"=string`,
		"1=number", "// =comment", "Source fact:=keyword", " +=comment", "GO=label",
		"formula=keyword", "F=type", "μ=keyword", "X=variable", "X=variable",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// checkNavigation asks for every feature of a text, at every offset that step divides.
func checkNavigation(t *testing.T, name, content string, step int) {
	d := newDesk(t, shop)
	d.set(name, content)
	language, doc := d.open(name)
	whole := diag.Range{End: len(content)}
	within := func(inner, outer diag.Range) {
		if inner.Start < outer.Start || inner.Start > inner.End || inner.End > outer.End {
			t.Fatalf("%v is not within %v in %q", inner, outer, content)
		}
	}
	var checkSymbols func([]feature.Symbol, diag.Range)
	checkSymbols = func(symbols []feature.Symbol, outer diag.Range) {
		for _, symbol := range symbols {
			if strings.TrimSpace(symbol.Name) == "" {
				t.Fatalf("a symbol of %q has no name", content)
			}
			within(symbol.Range, outer)
			within(symbol.NameRange, symbol.Range)
			checkSymbols(symbol.Children, symbol.Range)
		}
	}
	checkSymbols(language.Symbols(t.Context(), doc), whole)
	uncoloured := whole
	for _, token := range language.Tokens(t.Context(), doc) {
		within(token.Range, uncoloured)
		uncoloured.Start = token.Range.End
	}
	for _, fold := range language.Folds(t.Context(), doc) {
		within(fold.Range, whole)
	}
	for _, link := range language.Links(t.Context(), doc) {
		within(link.Range, whole)
	}
	for offset := len(content); offset >= 0; offset -= step {
		if hover := language.Hover(t.Context(), doc, offset); hover != nil {
			within(hover.Range, whole)
		}
		if found := language.Occurrences(t.Context(), doc, offset); found != nil && len(found.Places) == 0 {
			t.Fatalf("the name at %d of %q does not occur", offset, content)
		}
	}
}

func TestNavigationInEveryPrefix(t *testing.T) {
	for _, file := range txtar.Parse([]byte(shop)).Files {
		for end := range file.Data {
			checkNavigation(t, file.Name, string(file.Data[:end]), 40)
		}
	}
}

func TestNavigationInTheCorpus(t *testing.T) {
	corpus := os.Getenv("SYNTHLS_CORPUS")
	if corpus == "" {
		t.Skip("SYNTHLS_CORPUS is not set")
	}
	paths, _ := doublestar.FilepathGlob(filepath.Join(corpus, "modality", "**", "*.modality"))
	if len(paths) != 69 {
		t.Errorf("found %d files", len(paths))
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		checkNavigation(t, "apart.modality", string(content), 53)
	}
}

func FuzzNavigation(f *testing.F) {
	for _, file := range txtar.Parse([]byte(shop)).Files {
		f.Add(string(file.Data))
	}
	f.Add(`contract C { commit { model { a -> b } add_rule { [<+a>] -> +b until μX.X } do +a("/p } } rule_for_this_commit { signed_by_n(1, [/a]) }`)
	f.Fuzz(func(t *testing.T, content string) {
		checkNavigation(t, shopRules, content, 1+len(content)/3)
		checkNavigation(t, shopSource, content, 1+len(content)/3)
	})
}
