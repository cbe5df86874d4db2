package syntax_test

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/syntax"
)

//go:embed testdata/everything.modality
var everything string

func parse(t *testing.T, source string) *syntax.File {
	t.Helper()
	file, findings := syntax.Parse(source)
	if len(findings) > 0 {
		t.Fatalf("%s\n%v", source, findings)
	}
	return file
}

func TestTree(t *testing.T) {
	file := parse(t, everything)
	model := file.Models[0]
	first, second := model.Edges[0], model.Edges[1]
	labels := func(edge syntax.Edge) []syntax.Label { return model.Labels(&edge) }
	var titles []string
	for _, formula := range file.Formulas {
		titles = append(titles, formula.Title()+"@"+formula.Head().In(everything))
	}
	for _, c := range [][2]any{
		{model.States, "[open funded done initial part]"},
		{model.Initials[0].Range().In(everything), "open"},
		{first.To.Range().In(everything), "funded"},
		{labels(first)[2].Range.In(everything), `-sets(/a-b/$k, "x // y")`},
		{labels(first)[2].Args[1].Text, "x // y"},
		{second.Range.In(everything), "funded --> done: +num_gt(/n.num, -3) +f(0.25, 1/3, g(h(x)))\n    -REFUND"},
		{labels(second), "[+num_gt(/n.num, -3) +f(0.25, 1/3, g(h(x))) -REFUND]"},
		{[]any{model.Parts[0].Name.Text, model.Parts[0].First, model.Parts[0].End}, "[rest 2 5]"},
		{titles, "[guarded.named@named guarded.2@formula default@export default rule bare@bare]"},
		{file.Rules[0].Anchors[1].Text, "9f86d081"},
		{file.Actions[0].Labels, "[+DEPOSIT -REFUND]"},
		{file.Tests[0].Steps[2].Operand.Text, "+DEPOSIT"},
		{file.Contracts[0].Commits[0].Labels, "[+GO -STOP]"},
		{file.CommitRules[0].Signers, "+signed_by(/a.id) & (+signed_by_n(2, /a.id, /b.id) | +signed_by(c))"},
		{[]int{len(file.Comments), len(file.Separators), len(file.AllModels()), len(file.AllFormulas())}, "[8 3 3 5]"},
		{len(slices.Collect(file.LabelLists())), "11"},
		{file.Formulas[3].Expr.PathTo(strings.Index(everything, "buyer) &"))[3], "+signed_by(buyer)"},
	} {
		if got := fmt.Sprint(c[0]); got != c[1] {
			t.Errorf("got %q, want %q", got, c[1])
		}
	}
}

// grouped writes an expression with every operator's reach in braces, and marks variables with a dollar.
func grouped(e *syntax.Expr, source string) string {
	if len(e.Operands) == 0 {
		return map[bool]string{true: "$"}[e.Binder != nil] + e.Range.In(source)
	}
	parts := []string{e.Operator.In(source)}
	for _, operand := range e.Operands {
		parts = append(parts, grouped(operand.Unparen(), source))
	}
	return "{" + strings.Join(parts, " ") + "}"
}

func TestPrecedence(t *testing.T) {
	for written, want := range map[string]string{
		"a | b -> c":                "{| a {-> b c}}",
		"a -> b or c":               "{or {-> a b} c}",
		"a -> b implies c":          "{-> a {implies b c}}",
		"a & b -> c & d":            "{-> {& a b} {& c d}}",
		"a & b and c":               "{& a b c}",
		"a & b until c until d":     "{& a {until b {until c d}}}",
		"!a until b":                "{until {! a} b}",
		"[+A] a & <-B>b":            "{& {[+A] a} {<-B> b}}",
		"always a | b":              "{| {always a} b}",
		"μX.<>X | X":                "{| {μ {<> $X}} X}",
		"lfp(X, X | gfp(Y, X)) | Y": "{| {lfp {| $X {gfp $X}}} Y}",
		"[+A]->b":                   "{-> [+A] b}",
		"next and not | until":      "{| {and next not} until}",
		"next next until lfp":       "{until {next next} lfp}",
		"always until(a, b)":        "{always {until a b}}",
		"(a | b) & c":               "{& {| a b} c}",
	} {
		source := "formula f { " + written + " }"
		e := parse(t, source).Formulas[0].Expr
		if got := grouped(e, source); got != want {
			t.Errorf("%s: %s, want %s", written, got, want)
		}
		if again := parse(t, "formula f {"+e.String()+"}").Formulas[0].Expr; again.String() != e.String() {
			t.Errorf("%s prints as %s, which reads as %s", written, e, again)
		}
	}
}

func TestPrintingAddsParentheses(t *testing.T) {
	node := func(op syntax.Op, operands ...*syntax.Expr) *syntax.Expr {
		return &syntax.Expr{Op: op, Operands: operands}
	}
	yes := node(syntax.OpTrue)
	either, implies := node(syntax.OpOr, yes, yes), node(syntax.OpImplies, yes, yes)
	e := node(syntax.OpImplies, implies, node(syntax.OpAnd, node(syntax.OpAlways, either), node(syntax.OpNot, implies)))
	if want := "(true -> true) -> always(true | true) & !(true -> true)"; e.String() != want {
		t.Errorf("got %s, want %s", e, want)
	}
}

// Each case has one error, on the text between « and ». What follows it must still be read.
func TestErrors(t *testing.T) {
	for _, c := range []struct{ marked, message, fixed string }{
		{"model M {\n a «->»\n b -> c\n}", `expected the state that the edge leads to, found "b"`, ""},
		{"model M {\n «a»\n b -> c\n}", `expected "->" or "-->"`, ""},
		{"model M {\n «initial»\n b -> c\n}", "the name of the initial state", ""},
		{"model M {\n «inittial» a\n}", `expected an edge, "initial" or "part"`, "model M {\n initial a\n}"},
		{"model M {\n a -> b [+«A»\n b -> c\n}", `or "]"`, ""},
		{"model M { a -> b [«POST»] }", "needs a sign", "model M { a -> b [+POST] }"},
		{"model M { a -> b [+A,«]» }", "after the comma", ""},
		{"model M { a -> b [+f(«)»] }", "an argument", ""},
		{"model M { a «-->» b [+A] }", `go with "->"`, "model M { a -> b [+A] }"},
		{"model M { a «->» b: +A }", `go with "-->"`, "model M { a --> b: +A }"},
		{"model M { a --> b «+»A }", "before the labels", ""},
		{"model M {\n a -> b [+f(«\"x)]»\n}", "no closing quote", ""},
		{"model M { a -> b [«–»A] }", "typographic", "model M { a -> b [-A] }"},
		{"model M { caf«é» -> b }", "names and paths use only", ""},
		{"model M «{»\n a -> b\n", `no closing "}"`, ""},
		{"model M { a -> b } «}»", "expected model, rule", ""},
		{"model «{» a -> b }", "expected a name", ""},
		{"«moodel» M { a -> b }", "expected model, rule", "model M { a -> b }"},
		{"export default «formula» { true }", `"model" or "rule"`, ""},
		{"rule r { starting_at «PARENT» }", "$PARENT, $ROOT or a commit hash", ""},
		{"rule r { «always»(true) }", `expected "formula { … }"`, ""},
		{"formula f { always(true «}»", `or ")"`, ""},
		{"formula f { [+A] «}»", "expected a formula", ""},
		{"formula f { a «b» }", "expected an operator", ""},
		{"formula f { a &«&» b }", "expected a formula", ""},
		{"formula f { «alwys»(<> true) }", "expected always", "formula f { always(<> true) }"},
		{"formula f { always«(»", "expected a formula", ""},
		{"test { m.commit(«+»A) m.commit(+B) }", "a test step is", ""},
		{"rule_for_this_commit { signed_by_n(«a», [b]) }", "number of signers", ""},
		{"«model M:»\n  part p:\n    a --> b: +A\nformula F: <+A> true", "retired indentation dialect", ""},
		{"model M {\n «p.»a --> p.b\n p.b --> p.c\n}", "retired", ""},
		{"model M {\n  «- source FACT: +sets(/a/{b} \"»\n  a -> b\n}", "// comment", "model M {\n  // - source FACT: +sets(/a/{b} \"\n  a -> b\n}"},
		{"«External assumption: DNS is honest.»", "// comment", "// External assumption: DNS is honest."},
	} {
		const next = "\nrule next { formula { true } }\n"
		start := strings.Index(c.marked, "«")
		want := syntax.Range{Start: start, End: strings.Index(c.marked, "»") - len("«")}
		source := strings.NewReplacer("«", "", "»", "").Replace(c.marked) + next
		file, findings := syntax.Parse(source)
		if len(findings) != 1 || findings[0].Range != want || !strings.Contains(findings[0].Message, c.message) {
			t.Errorf("%s\ngot %+v\nwant %v %s", c.marked, findings, want, c.message)
			continue
		}
		if n := len(file.Rules); n == 0 || file.Rules[n-1].Name.Text != "next" || file.Rules[n-1].Broken {
			t.Errorf("%s\nthe next rule is lost", c.marked)
		}
		if fixes := findings[0].Fixes; c.fixed != "" && (len(fixes) == 0 || text.Apply(source, fixes[0].Edits) != c.fixed+next) {
			t.Errorf("%s\nfixes %+v do not give %q", c.marked, fixes, c.fixed)
		}
	}
}

func TestRecoveryKeepsTheOtherEdges(t *testing.T) {
	file, findings := syntax.Parse("model M {\n a -> b [+\n b -> c\n c = d\n part p {\n d ->\n d -> e }\n}")
	if model := file.Models[0]; len(findings) != 3 || len(model.Edges) != 3 || !model.Broken {
		t.Errorf("findings %v, model %+v", findings, model)
	}
	file, _ = syntax.Parse("model M {\nSource fact: +A\n a -> b\n}\nSource fact: +B")
	if file.Models[0].Broken || len(file.BareLines) != 2 {
		t.Errorf("a bare source line hides nothing, but the file is %+v", file)
	}
}

func TestLimits(t *testing.T) {
	for _, wrap := range [][2]string{{"(", ")"}, {"!", ""}, {"always(", ")"}, {"a -> ", ""}, {"a until ", ""}, {"lfp(X,", ")"}, {"<>", ""}} {
		nested := func(depth int) string {
			return "formula f {" + strings.Repeat(wrap[0], depth) + "a" + strings.Repeat(wrap[1], depth) + "}"
		}
		parse(t, nested(syntax.MaxNesting))
		for _, depth := range []int{syntax.MaxNesting + 1, 50_000} {
			if _, findings := syntax.Parse(nested(depth)); len(findings) != 1 || !strings.Contains(findings[0].Message, "1,000") {
				t.Errorf("%d of %q: %v", depth, wrap[0], findings)
			}
		}
	}
	parse(t, "formula f {"+strings.Repeat("a & b | ", 5000)+"a}")
	for source, want := range map[string]string{
		"action a { +" + strings.Repeat("f(", 50_000): "1,000",
		strings.Repeat(" ", syntax.MaxSize+1):         "64 MiB",
		"\xff\xfem\x00":                               "UTF-8",
	} {
		if _, findings := syntax.Parse(source); len(findings) != 1 || !strings.Contains(findings[0].Message, want) {
			t.Errorf("%.20q: %v, want %s", source, findings, want)
		}
	}
}

// mustBeSound checks what holds for any text: few findings, and ranges that nest within the text.
func mustBeSound(t *testing.T, source string) {
	t.Helper()
	file, findings := syntax.Parse(source)
	whole := syntax.Range{End: len(source)}
	within := func(inner, outer syntax.Range) {
		if inner.Start < outer.Start || inner.End < inner.Start || outer.End < inner.End {
			t.Fatalf("%q: %v is not within %v", source, inner, outer)
		}
	}
	if len(findings) > 10+len(file.BareLines) {
		t.Fatalf("%q: a flood of %d findings", source, len(findings))
	}
	for _, finding := range findings {
		within(finding.Range, whole)
	}
	for _, model := range file.AllModels() {
		within(model.Range, whole)
		within(model.Head(), model.Range)
		for _, edge := range model.Edges {
			within(edge.Range, model.Body)
			within(edge.To.Range(), edge.Range)
		}
	}
	for _, formula := range file.AllFormulas() {
		within(formula.Range, whole)
		within(formula.Expr.Range, formula.Range)
		for e := range formula.Expr.All() {
			if e.Op == syntax.OpBad && (!formula.Broken || len(findings) == 0) {
				t.Fatalf("%q: a hole but no error", source)
			}
			for _, operand := range e.Operands {
				within(operand.Range, e.Range)
			}
		}
		printed := formula.Expr.String()
		if !formula.Broken {
			if again := parse(t, "formula f {"+printed+"}").Formulas[0].Expr.String(); again != printed {
				t.Fatalf("%s reads as %s", printed, again)
			}
		}
	}
}

func TestEveryPrefixAndEveryDeletion(t *testing.T) {
	for i := range everything {
		mustBeSound(t, everything[:i])
		mustBeSound(t, everything[:i]+everything[i+1:])
	}
}

func FuzzParse(f *testing.F) {
	for declaration := range strings.SplitSeq(everything, "\n}\n") {
		f.Add(declaration + "\n}\n")
	}
	f.Add("model M:\n  part p:\nSource fact: +a(")
	f.Fuzz(mustBeSound)
}
