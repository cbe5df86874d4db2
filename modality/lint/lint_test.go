package lint

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/syntax"
)

func parse(t testing.TB, source string) *syntax.File {
	t.Helper()
	file, findings := syntax.Parse(source)
	if len(findings) > 0 {
		t.Fatalf("%s in:\n%s", findings[0].Message, source)
	}
	return file
}

func lintsOf(t testing.TB, source string) []diag.Diagnostic {
	t.Helper()
	return File(t.Context(), parse(t, source), Options{})
}

func only(k kind, findings []diag.Diagnostic) []diag.Diagnostic {
	return slices.DeleteFunc(findings, func(d diag.Diagnostic) bool { return d.Code != "modality/"+k.code })
}

// example has one finding of its kind, on the text between « and », and lists what each fix makes of the whole.
type example struct {
	kind   kind
	marked string
	fixed  []string
}

func (e example) verify(t *testing.T, frame string) {
	t.Helper()
	marked := fmt.Sprintf(frame, e.marked)
	source := strings.NewReplacer("«", "", "»", "").Replace(marked)
	findings := only(e.kind, lintsOf(t, source))
	if len(findings) != 1 {
		t.Errorf("%s: %d findings of %s", e.marked, len(findings), e.kind.code)
		return
	}
	found := findings[0]
	if got := text.Apply(source, []diag.Edit{insert(found.Range.Start, "«"), insert(found.Range.End, "»")}); got != marked ||
		found.Severity != e.kind.severity {
		t.Errorf("%s: a %s at %s", e.marked, found.Severity, got)
	}
	var got, want []string
	for _, fix := range found.Fixes {
		got = append(got, text.Apply(source, fix.Edits))
		parse(t, got[len(got)-1])
	}
	for _, fixed := range e.fixed {
		want = append(want, fmt.Sprintf(frame, fixed))
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s: the fixes give\n%q, want\n%q", e.marked, got, want)
	}
}

func TestFormulaLints(t *testing.T) {
	for _, e := range []example{
		{vacuousBoxGuard, "always(«[+PAY] true»)", []string{"always([+PAY] false)", "always(<+PAY> true)"}},
		{vacuousBoxGuard, "«[+PAY] true» -> false", []string{"<+PAY> true -> false", "[+PAY] false -> false"}},
		{bareWitnessProp, "always(«safe»)", []string{"always(<+safe> true)"}},
		{bareWitnessProp, "[+A] «flase»", []string{"[+A] false", "[+A] <+flase> true"}},
		{backwardEventuallyOrdering, "[<+SHIP>] true -> «eventually(<+PAY> true)»", []string{"[+SHIP] eventually(<+PAY> true)"}},
		{guardedDiamond, "always(«!<+G> true | <+G +E> true»)", []string{"always([+G -E] false)"}},
		{guardedDiamond, "«<+G> true -> <+E +G +F> true»", []string{"[+G -E] false & [+G -F] false"}},
		{guardedDiamond, "«<+G +E> true | ([+G] false | <+G +F> true)»", []string{"[+G -E -F] false"}},
		{leadingNextBox, "«[]» always([+A] false)", []string{"always([+A] false)"}},
		{unsatisfiableLabelSet, "«[+A +B -A]» false", []string{"[+A +B] false", "[+B -A] false"}},
		{unsatisfiableLabelSet, "«<+num_gt(/n.num, 5) +num_lt(/n.num, 3)>» true",
			[]string{"<+num_gt(/n.num, 5)> true", "<+num_lt(/n.num, 3)> true"}},
		{unsatisfiableLabelSet, "«<+amount_in_range(/n.num, 5, 3)>» true", nil},
		{implicationSugar, "<+A> true «->» <+B> true", []string{"!<+A> true | <+B> true"}},
		{implicationSugar, "true & false «implies» false", []string{"!(true & false) | false"}},
		{redundantLabel, `[+sets(/a.text, "x") «+POST»] false`, []string{`[+sets(/a.text, "x")] false`}},
		{redundantLabel, "[«+POST», /* why */ +post_to_path(/a)] false", nil},
		{redundantConjunct, "always([-A] false & «([+B -A] false)»)", []string{"always([-A] false)"}},
		{redundantConjunct, "«!<+A +B> true» & always([+A] false)", []string{"always([+A] false)"}},
		{redundantConjunct, "<+A> true & (<+B> true & «<+A> true»)", []string{"<+A> true & (<+B> true)"}},
		{bareAtom, "always(«+a implies +b»)", []string{"always([+a -b] false)"}},
		{bareAtom, "always(«[+a] implies +b & -c»)", []string{"always([+a -b] false & [+a +c] false)"}},
		{bareAtom, "always(«signed_by(/a.id) | signed_by(/b.id)»)", []string{
			"always([-signed_by(/a.id) -signed_by(/b.id)] false)", "always(<+signed_by(/a.id)> true | <+signed_by(/b.id)> true)",
		}},
		{bareAtom, "eventually(«+DONE»)", []string{"eventually(<+DONE> true)", "eventually([-DONE] false)"}},
		{bareAtom, "«[+A]» implies <+B> true", []string{"<+A> true implies <+B> true", "[+A] <+B> true"}},
		{mixedPrecedence, "false | true «->» false", []string{"false | (true -> false)", "(false | true) -> false"}},
		{mixedPrecedence.asHint(), "true «->» false | true", []string{"(true -> false) | true"}},
		{mixedPrecedence.asHint(), "always(true) «until» false", []string{"(always(true)) until false"}},
		{unknownPredicate, "<+«signd_by»(/a.id)> true", []string{"<+signed_by(/a.id)> true"}},
		{unknownPredicate, "<+«invoice»(7)> true", nil},
		{predicateArguments, "<«+threshold(/users)»> true", nil},
		{predicateArguments, "<«+POST(/a)»> true", nil},
		{predicateArguments, "<+signed_by(«alice»)> true", nil},
		{predicateArguments, "<+signed_by(«/alice»)> true", []string{"<+signed_by(/alice.id)> true"}},
		{predicateArguments, "<+threshold(«/users», 2)> true", []string{"<+threshold(2, /users)> true"}},
		{neverHolds, "<«+after(/end.datetime)»> true", nil},
		{neverHolds, "[«-adds_rule»] false", []string{"[-RULE] false"}},
		{neverHolds, "<«+post_to(/a)»> true", []string{"<+post_to_path(/a)> true"}},
		{neverHolds, "<«+signed_by_n(/users, 2)»> true", []string{"<+threshold(2, /users)> true"}},
		{notPortable, "<+A«,»+B> true", []string{"<+A +B> true"}},
		{notPortable, "<+modifies(«/my-repo»)> true", []string{`<+modifies("/my-repo")> true`}},
	} {
		e.verify(t, "rule r { formula { %s } }")
	}
}

func TestModelLints(t *testing.T) {
	for _, e := range []example{
		{deadEdge, "  «a --> a: +X -X»\n", []string{"  a --> a: +X\n", "  a --> a: -X\n", ""}},
		{deadEdge, "a -> a «a -> a [+X -X +Y -Y]»;\n", []string{"a -> a \n"}},
		{redundantLabel, "a -> a [+X +Y «+X»]", []string{"a -> a [+X +Y]"}},
		{unreachableState, "a -> b\r\nd -> e\r\n«c» -> d\r\n", []string{"a -> b\r\n"}},
		{unreachableState, "a -> b\n«c» -> d\nd -> c\n", []string{"a -> b\n"}},
		{unreachableState, "a -> «b» [+X -X]", nil},
		{unreachableState, "a -> shipped\n«shippd» -> a\n", []string{"a -> shipped\nshipped -> a\n", "a -> shipped\n"}},
		{duplicateName, "part p { } part «p» { }", []string{"part p { } part p_2 { }"}},
		{notPortable, "a -> a «[]»a -> a", []string{"a -> a a -> a"}},
		{notPortable, "a -> a«;»\n", []string{"a -> a\n"}},
		{notPortable, "«/* one */» a -> a", []string{"// one\na -> a"}},
	} {
		e.verify(t, "model M { initial a\n%s}")
	}
}

func TestFileLints(t *testing.T) {
	const ban, narrower = "rule ban { formula { always([-A] false) } }\n", "{ formula { always([+B -A] false) } }\n"
	for _, e := range []example{
		{witnessNodeLeak, "model M { a -> b } rule r { formula { eventually(«b») } }", nil},
		{witnessNodeLeak.asHint(), "model M { a -> b } formula query { eventually(«b») }", nil},
		{subsumedRule, "rule «narrow» " + narrower + ban, []string{ban}},
		{subsumedRule, ban + strings.Replace(ban, "ban", "«again»", 1), []string{ban}},
		{duplicateName, "formula f { true } rule «f» { }", []string{"formula f { true } rule f_2 { }"}},
		{duplicateName, "export default rule { } «export default rule» { }", []string{"export default rule { } rule default_2 { }"}},
		{deadEdge, "model M { «a -> a [+amount_in_range(/n.num, 2, 1)]» }", nil},
		{deadEdge, "contract C { commit { model { «a -> a [+X -X +X -X]» } } }", nil},
		{unsatisfiableLabelSet, "action «A» { +X -X }", []string{"action A { +X }", "action A { -X }"}},
		{notPortable, "rule r { starting_at «$ROOT» }", []string{"rule r { starting_at $PARENT }"}},
	} {
		e.verify(t, "%s")
	}
}

func TestSoundTextIsQuiet(t *testing.T) {
	for _, source := range []string{
		`rule a { starting_at $PARENT formula { always([+POST -signed_by(/a.id) -threshold(2, /board)] false) } }
		 rule b { formula { always([+POST -signed_by(/a.id) -threshold(2, /board) +X] false) } }
		 rule c { formula { always(!<+X> true | <+Y> true) & always([+X] eventually(<+Y> true)) & gfp(Z, <> Z) } }
		 rule d { formula { [] false } }`,
		`formula f { [] <+A> true & <+A> true & always([+A +B] false) }`,
		`model M { a --> b: +POST +sets(/s.text, "x") -sets(/s.text, "y") +num_gt(/n.num, /m.num)
		           b --> a: +oracle_attests(/oracles/o.id, "paid", "true") +signed_by(/users/$k.id) }
		 test { m = clone(M) } test { m = clone(M) }
		 rule_for_this_commit { signed_by_n(1, [/a.id]) }`,
	} {
		if findings := lintsOf(t, source); len(findings) > 0 {
			t.Errorf("%s: %s", findings[0].Range.In(source), findings[0].Message)
		}
	}
}

func TestStatesOfPairedModelsAreKnown(t *testing.T) {
	paired := Options{Models: parse(t, "model M { open -> paid }").Models}
	findings := File(t.Context(), parse(t, "rule r { formula { paid | piad } }"), paired)
	if len(findings) != 2 || findings[0].Code != "modality/witness-node-leak" || findings[1].Fixes[0].Title != "Change to paid" {
		t.Errorf("%+v", findings)
	}
}

func TestBrokenBlocksAndCancelledRunsYieldNothing(t *testing.T) {
	broken, _ := syntax.Parse("model M { a -> b [+odd(1) +X -X\n c -> d }\nrule r { formula { [+A] true & } }")
	if findings := File(t.Context(), broken, Options{}); findings != nil {
		t.Errorf("%+v", findings)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if findings := File(ctx, parse(t, "/* comment */"), Options{}); findings != nil {
		t.Errorf("%+v", findings)
	}
}

func chain(edges int, edge string) string {
	var model strings.Builder
	for i := range edges {
		fmt.Fprintf(&model, edge+"\n", i, i+1)
	}
	return "model M { initial s0\n" + model.String() + "}"
}

func TestOneMistakeRepeatedIsNoFlood(t *testing.T) {
	findings := lintsOf(t, chain(1000, "s%d --> s%d: +odd(1)"))
	if len(findings) != mostOfAKind || !strings.HasSuffix(findings[mostOfAKind-1].Message, "(and 975 more of this kind, not shown)") {
		t.Errorf("%d findings, the last: %s", len(findings), findings[len(findings)-1].Message)
	}
	findings = lintsOf(t, strings.Replace(chain(1000, "s%d --> s%d"), "s10 --> s11\n", "", 1))
	if len(findings) != 1 || !strings.HasSuffix(findings[0].Message, "to s11 or to the 989 states after it") {
		t.Errorf("%d findings, the first: %s", len(findings), findings[0].Message)
	}
}

// verifyFixesParse also requires ranges to lie in the text, as slicing it would panic otherwise.
func verifyFixesParse(t *testing.T, source string) {
	file, errors := syntax.Parse(source)
	for _, finding := range File(t.Context(), file, Options{}) {
		at := finding.Range.In(source)
		for _, fix := range finding.Fixes {
			if _, after := syntax.Parse(text.Apply(source, fix.Edits)); len(errors) == 0 && len(after) > 0 {
				t.Errorf("%q at %q breaks the text: %s", fix.Title, at, after[0].Message)
			}
		}
	}
}

func TestCorpusFixesParse(t *testing.T) {
	corpus := os.Getenv("SYNTHLS_CORPUS")
	if corpus == "" {
		t.Skip("SYNTHLS_CORPUS is not set")
	}
	for _, pattern := range []string{"modality/*/*.modality", "modality/current/acme/*/*.modality"} {
		paths, _ := filepath.Glob(filepath.Join(corpus, pattern))
		if len(paths) == 0 {
			t.Errorf("the corpus has no %s", pattern)
		}
		for _, path := range paths {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			verifyFixesParse(t, string(source))
		}
	}
}

func FuzzFixesParse(f *testing.F) {
	f.Add("model M { initial a; a -> b [+X, -X] /* c */\n c --> d: +sets(/a-b) +X +X d -> d [] } model M { }")
	f.Add("rule r { formula { [] always(+a -> -b | [+A] true & x & x -> !<+G> true | <+G +E> true -> y) } }")
	f.Add("formula f { always(<+A>) until not[+A] implies eventually(<+B +signed_by(/a)> true) } formula f { [+A] false }")
	f.Add("formula f { a | always[+A] -> true }")
	f.Fuzz(verifyFixesParse)
}

// BenchmarkLint reports the lints of 10,000 edges as a share of parsing them, and the growth to ten times as many.
func BenchmarkLint(b *testing.B) {
	const edge = `s%[1]d --> s%[2]d: +POST +signed_by(/users/u%[1]d.id) +num_gt(/n.num, %[2]d)`
	small, large := chain(10_000, edge), chain(100_000, edge)
	var parsing, linting, lintingLarge float64
	timed := func(total *float64, work func()) {
		start := b.Elapsed()
		work()
		*total += float64(b.Elapsed() - start)
	}
	for b.Loop() {
		var file *syntax.File
		timed(&parsing, func() { file = parse(b, small) })
		options := withGraphs(file)
		timed(&linting, func() { File(b.Context(), file, options) })
		file = parse(b, large)
		options = withGraphs(file)
		timed(&lintingLarge, func() { File(b.Context(), file, options) })
	}
	b.ReportMetric(linting/parsing, "x-parse")
	b.ReportMetric(lintingLarge/linting, "x-for-10x")
	b.ReportMetric(linting/float64(b.N)/1e6, "ms/10k-edges")
}

func withGraphs(file *syntax.File) Options {
	graph := check.NewGraph(file.Models[0], check.Standard)
	return Options{Graph: func(*syntax.Model) *check.Graph { return graph }}
}
