package check_test

import (
	"context"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/syntax"
)

const reviewed = "always([+POST -signed_by(/users/reviewer.id)] false)"

func contract(model, formula string) string {
	return "model M {\n" + model + "\n}\nrule r { formula { " + formula + " } }"
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		model, formula string
		want           check.Verdict
		message        string
	}{
		{"a -> a [+POST]", reviewed, check.Fails, "a commit on the edge a -> a (line 2) may POST without signed_by(/users/reviewer.id)"},
		{"a -> a [+POST +signed_by(/users/other.id)]", reviewed, check.Fails, "add +signed_by(/users/reviewer.id)"},
		{"a -> a [+MODEL]", reviewed, check.Fails, "add -POST"},
		{"a -> a [+POST -signed_by(/users/reviewer.id)]", reviewed, check.Fails, "own labels demand that"},
		{`a -> a [+POST +signed_by("/users/reviewer.id")]`, reviewed, check.Holds, ""},
		{"a -> a [-POST]", reviewed, check.Holds, ""},
		{"a -> a [+POST +X -X]", reviewed, check.Holds, ""},
		{"a -> a [-POST] b -> b [+POST]", reviewed, check.Holds, ""},
		{"part p { a -> b [-POST] } b -> b", reviewed, check.Fails, "b -> b"},
		{"a -> b [+A]\na -> b [+B]", "[+C] false", check.Fails, "The edge from a on line 3 has the same fault"},
		{"a -> b\na -> b [+C]", "[+C] false", check.Fails, "But the edge a -> b (line 3) does the same"},
		{"a -> b", "[-A] false | [-B] false", check.Fails, "would let each commit choose its own"},
		{"a -> b", "<+A> true -> !<+B> true", check.Fails, "from a the formula allows either, but not both"},
		{"a -> b", "always(<> true)", check.Fails, "leads to b, and b is a dead end"},
		{"a -> b [-A]", "<+A> true", check.Fails, "no edge from a allows +A"},
		{"a -> b", "<+A -A> true", check.Fails, "cannot be true together"},
		{"a -> b", "<+A> a", check.Fails, "`a` is false after every edge from a that allows +A"},
		{"a -> b", "always(!b)", check.Fails, "b is a state that the formula excludes"},
		{"a -> b b -> b [-A]", "always(eventually(<+A> true))", check.Fails, "no path from b reaches an edge that allows +A"},
		{"a -> b b -> c c -> b", "lfp(X, [] X)", check.Fails, "go round b -> c -> b for ever"},
		{"a -> b", "lfp(X, X & [] X)", check.Fails, "rests on itself"},
		{"a -> b", "false", check.Fails, "false at a"},
		{"a -> b [+A] a -> b [+A +B]", "[<+A>] true", check.Holds, ""},
		{"a -> b [+A] a -> b [+B]", "[<+A>] true", check.Fails, "may be made without A"},
		{"a -> a b -> b", "always(a) until b", check.Holds, ""},
		{"a -> a b -> b", "(always(a)) until b", check.Fails, "no path from a fulfils"},
		{"a -> b b -> c", "eventually(b) until c", check.Fails, ""},
		{"a -> b b -> c", "(eventually(b)) until c", check.Holds, ""},
		{"a -> b", "gfp(b, b)", check.Holds, ""},

		{"b -> c a -> b", "a", check.Holds, ""},
		{"b -> a a -> b", "b", check.Holds, ""},
		{"a -> b initial b", "b", check.Holds, ""},
		{"initial a", "[] false", check.Holds, ""},

		{"a -> b", "true | +A", check.Undecided, "+A stands outside a modality"},
		{"a -> b", "[+A] implies true", check.Undecided, "[+A] has no formula after it"},
		{"a -> b", "[+signed_by(/u/$k.id)] true", check.Holds, ""},
		{"a -> b [-signed_by(/u/$k.id)]", "<+signed_by(/u/a.id)> true", check.Holds, ""},
		{"a -> released", "always(!relesed)", check.Undecided, "relesed is no state of model M; did you mean released?"},
		{"a -> b", "gfp(X, X -> true)", check.Undecided, "odd number of negations"},
		{"initial a initial b", "b", check.Holds, ""},
		{"", "true", check.Undecided, "has no states"},
		{"a -> b [" + strings.Repeat("+A ", 10_001) + "]", "true", check.Undecided, "limit of 10000 labels"},
	} {
		got := checkText(t, contract(c.model, c.formula), check.Standard, check.Options{})
		if got.Verdict != c.want || !strings.Contains(got.Message+". "+got.Detail, c.message) {
			t.Errorf("%s on %.80s: %v: %s\nwant %v: %s", c.formula, c.model, got.Verdict, got.Message, c.want, c.message)
		}
		if got.Verdict == check.Undecided && len(got.States()) > 0 {
			t.Errorf("%s is undecided but holds at %v", c.formula, got.States())
		}
	}
}

func TestSyntaxErrorsLeaveUndecided(t *testing.T) {
	for _, source := range []string{
		contract("a -> a [-POST]\na => a [+POST]", reviewed),
		contract("a -> a [-POST] }\na -> a [+POST]", reviewed),
		contract("a -> a [-POST] /*", reviewed) + "formula f { true }",
		contract("a -> a", "true false"),
		contract("a -> a", "true } & false {"),
		"model M { a -> a } formula f { true } & false }",
		"model M { a -> a } formula f { true",
	} {
		file, _ := syntax.Parse(source)
		for _, got := range check.Model(t.Context(), file.Models[0], file.Formulas, check.Standard, check.Options{}) {
			if got.Verdict != check.Undecided {
				t.Errorf("%s\nverdict %v", source, got.Verdict)
			}
		}
	}
}

func TestStartingAtParent(t *testing.T) {
	for _, c := range []struct {
		anchor, model, at string
		want              check.Verdict
		trace             []int
	}{
		{"$PARENT", "a -> b b -> b [-POST]", "", check.HoldsAfterFirstCommit, nil},
		{"$ROOT", "a -> b b -> b [-POST]", "", check.Fails, []int{0}},
		{"$PARENT", "a -> b b -> b [+POST]", "", check.Fails, []int{0, 1}},
		{"$PARENT", "a -> b b -> b [-POST]", "b", check.Holds, nil},
		{"$PARENT", "a -> b b -> c c -> c [-POST]", "b", check.Fails, []int{1}},
		{"$PARENT", "a -> b", "c", check.Undecided, nil},
	} {
		source := "model M { " + c.model + " } rule r { starting_at " + c.anchor + " formula { " + reviewed + " } }"
		got := checkText(t, source, check.Standard, check.Options{At: c.at})
		if got.Verdict != c.want || !slices.Equal(got.Trace, c.trace) {
			t.Errorf("%s at %q: %v by %v, want %v by %v", source, c.at, got.Verdict, got.Trace, c.want, c.trace)
		}
	}
	const noLiveEdge = "model M { a -> b [+X -X] } rule r { starting_at $PARENT formula { b } }"
	if got := checkText(t, noLiveEdge, check.Standard, check.Options{}); got.Verdict != check.Fails {
		t.Errorf("without a live edge: %v", got.Verdict)
	}
}

func TestFault(t *testing.T) {
	for formula, want := range map[string]string{
		"always(<> true & [+A] false)":         "[+A] false",
		"always(b -> <+B> true)":               "b -> <+B> true",
		"true & always(eventually(<+B> true))": "eventually(<+B> true)",
		"[] lfp(X, a | [] X)":                  "lfp(X, a | [] X)",
	} {
		source := contract("a -> b [-A] b -> b [-B]", formula)
		if got := checkText(t, source, check.Standard, check.Options{}).Fault.In(source); got != want {
			t.Errorf("%s: fault %q, want %q", formula, got, want)
		}
	}
}

func TestFixes(t *testing.T) {
	const signature = "+signed_by(/users/reviewer.id)"
	for edge, want := range map[string][]string{
		"a -> a [+POST]":              {"a -> a [+POST S]"},
		"a --> a: +sets(/p, 1);":      {"a --> a: +sets(/p, 1) S;"},
		"a -> a [\n  +POST // why\n]": {"a -> a [\n  +POST // why\n  S\n]"},
		"a -> a []":                   {"a -> a [-POST]", "a -> a [S]", "a -> a [-POST]\na -> a [+POST S]"},
		"a -> a":                      {"a -> a [-POST]", "a -> a [S]", "a -> a [-POST]\na -> a [+POST S]"},
		"  a --> a":                   {"  a --> a: -POST", "  a --> a: S", "  a --> a: -POST\n  a --> a: +POST S"},
		"a -> a [-signed_by(/users/reviewer.id)]": {"a -> a [-signed_by(/users/reviewer.id) -POST]"},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			saved := func(edge string) string { return strings.ReplaceAll(contract(edge, reviewed), "\n", newline) }
			fixes := checkText(t, saved(edge), check.Standard, check.Options{}).Fixes
			if len(fixes) != len(want) {
				t.Fatalf("%s: %d fixes, want %d", edge, len(fixes), len(want))
			}
			for i, fix := range fixes {
				mended := strings.NewReplacer("POST", "POST", "S", signature).Replace(want[i])
				if got := text.Apply(saved(edge), fix.Edits); got != saved(mended) {
					t.Errorf("%q gives %q, want %q", fix.Title, got, saved(mended))
				}
			}
		}
	}
}

func TestPreferredFixesKeepAnEscrowUsable(t *testing.T) {
	source := contract(`open -> funded [+DEPOSIT +signed_by(/buyer.id)]
		funded -> shipped [+SHIP +signed_by(/seller.id)]
		shipped -> done [+RELEASE]`,
		`always([+DEPOSIT -signed_by(/buyer.id)] false & [+SHIP -signed_by(/seller.id)] false
			& [+RELEASE -signed_by(/buyer.id)] false)
		& <+DEPOSIT -signed_by(/seller.id)> <+SHIP -signed_by(/buyer.id)> <+RELEASE -signed_by(/seller.id)> done`)
	for range 10 {
		got := checkText(t, source, check.Standard, check.Options{})
		if got.Verdict == check.Holds {
			return
		}
		if len(got.Fixes) == 0 {
			t.Fatalf("%s\n%s", source, got.Message)
		}
		source = text.Apply(source, got.Fixes[0].Edits)
	}
	t.Errorf("the fixes do not converge:\n%s", source)
}

// Whatever the budget, the answer is the right one or none.
func TestBudgetAndCancellation(t *testing.T) {
	for seed := range 30 {
		g := newGenerator(seed)
		file := parse(t, g.model()+"formula f { "+g.alternating()+" }")
		graph := check.NewGraph(file.Models[0], check.Standard)
		want, undecided := graph.Check(t.Context(), file.Formulas[0], check.Options{}), 0
		for budget := 1; budget < 20_000; budget += 1 + budget/30 {
			got := graph.Check(t.Context(), file.Formulas[0], check.Options{Budget: budget})
			if got.Verdict == check.Undecided && strings.Contains(got.Message, "budget") {
				undecided++
			} else if got.Verdict != want.Verdict || !slices.Equal(got.States(), want.States()) {
				t.Fatalf("%s\nwith budget %d: %v at %v", file.Text, budget, got.Verdict, got.States())
			}
			replay(t, got, "q0")
		}
		stopped, stop := context.WithCancel(t.Context())
		stop()
		if got := graph.Check(stopped, file.Formulas[0], check.Options{}); undecided == 0 || got.Verdict != check.Undecided {
			t.Errorf("seed %d: %d spent budgets, and %v when cancelled", seed, undecided, got.Verdict)
		}
	}
}

// Work is counted and not timed, so this holds on any machine.
func TestWorkIsLinear(t *testing.T) {
	for _, formula := range []string{alwaysEventually, infinitelyOften, "lfp(X, [] X)", "always([+DONE] false)"} {
		for _, n := range []int{2000, 20_000} {
			got := checkText(t, ring(n, formula), check.Standard, check.Options{Budget: 1200 * n})
			if got.Verdict == check.Undecided || got.Verdict == check.Fails && len(got.Trace) == 0 {
				t.Errorf("%s on %d states: %s", formula, n, got.Message)
			}
		}
	}
}

func TestValidate(t *testing.T) {
	const source = "formula f { +A & lfp(X, !<> X) } formula g { lfp(X, !!X | !gfp(X, X)) }"
	got := check.Validate(parse(t, source))
	if len(got) != 1 || got[0].Code != "modality/negated-variable" || got[0].Range.Start != strings.Index(source, "X)") {
		t.Errorf("findings = %+v", got)
	}
}

func TestManualExample(t *testing.T) {
	page, err := os.ReadFile("../../docs/modality.md")
	if err != nil {
		t.Fatal(err)
	}
	fenced := func(language string) string {
		_, rest, _ := strings.Cut(string(page), "```"+language+"\n")
		body, _, _ := strings.Cut(rest, "\n```")
		return body
	}
	if got := checkText(t, fenced("modality"), check.Standard, check.Options{}); got.Message != fenced("text") {
		t.Errorf("the manual shows %q, but the checker says %q", fenced("text"), got.Message)
	}
}

func TestManyModelsInAFileCostLinearMemory(t *testing.T) {
	allocated := func(models int) uint64 {
		file := parse(t, strings.Repeat("model M { a -> a }\n", models)+"formula f { [+X] false }")
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for _, model := range file.Models {
			check.Model(t.Context(), model, file.Formulas, check.Standard, check.Options{})
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if few, many := allocated(200), allocated(2000); many > 15*few {
		t.Errorf("200 models take %d bytes, and 2,000 take %d", few, many)
	}
}
