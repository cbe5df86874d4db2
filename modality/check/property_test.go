package check_test

import (
	"os"
	"slices"
	"testing"

	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/syntax"
)

func cases(usual int) int {
	if os.Getenv("SYNTHLS_SOAK") != "" {
		return 100 * usual
	}
	return usual
}

func TestAgreesWithNaiveEvaluator(t *testing.T) {
	verdicts, loops := map[check.Verdict]int{}, 0
	for seed := range cases(4000) {
		g := newGenerator(seed)
		formula, theory := g.formula(2+g.IntN(5), nil, nil), check.Theory(g.IntN(2))
		if seed%3 == 0 {
			formula = g.alternating()
		}
		source := g.model() + "rule r { " + g.pick("", "starting_at $PARENT") + " formula { " + formula + " } }"
		got := checkText(t, source, theory, check.Options{})

		n := naive{got.Model, theory}
		holds, want := n.eval(got.Formula.Expr, nil), check.Fails
		if holds&1 == 1 {
			want = check.Holds
		} else if got.Formula.Rule.Anchors != nil && n.box(nil, holds)&n.diamond(nil, n.all())&1 == 1 {
			want = check.HoldsAfterFirstCommit
		}
		if got.Verdict != want || !slices.Equal(got.States(), n.names(holds)) {
			t.Fatalf("seed %d, %v:\n%s\n%v at %v, want %v at %v", seed, theory, source, got.Verdict, got.States(), want, n.names(holds))
		}
		replay(t, got, "q0")
		for _, index := range got.Trace {
			if !n.counts(got.Model.Edges[index], nil) {
				t.Fatalf("seed %d:\n%s\ntrace %v takes a dead edge", seed, source, got.Trace)
			}
		}
		if want == check.Fails && (got.Message == "" || got.Place == syntax.Range{} || !got.Formula.Expr.Range.Touches(got.Fault.End)) {
			t.Fatalf("seed %d:\n%s\nunexplained: %+v", seed, source, got)
		}
		verdicts[want]++
		if got.Loop >= 0 {
			loops++
		}
	}
	if verdicts[check.Holds] < 500 || verdicts[check.Fails] < 500 || verdicts[check.HoldsAfterFirstCommit] < 10 || loops < 50 {
		t.Errorf("the cases are too one-sided: %v, %d loops", verdicts, loops)
	}
}

// runs calls visit with every run of the given length from q0.
func (n naive) runs(length int, run []int, visit func(run []int)) {
	if len(run) == length {
		visit(run)
		return
	}
	at := int32(0)
	if len(run) > 0 {
		at = n.model.Edges[run[len(run)-1]].To.Index
	}
	for index, edge := range n.model.Edges {
		if edge.From.Index == at && n.counts(edge, nil) {
			n.runs(length, append(run, index), visit)
		}
	}
}

// mustBeShortest checks that a failure's trace shows it, and that no shorter run does.
func mustBeShortest(t *testing.T, got check.Result, shows func(run []int) bool) {
	t.Helper()
	if !shows(got.Trace) {
		t.Fatalf("%s\ntrace %v does not show the failure", got.Model.Source, got.Trace)
	}
	for length := 1; length < len(got.Trace); length++ {
		naive{model: got.Model}.runs(length, nil, func(run []int) {
			if shows(run) {
				t.Fatalf("%s\n%v is shorter than the trace %v", got.Model.Source, run, got.Trace)
			}
		})
	}
}

func TestForbiddenCommitsGetShortestTracesAndWorkingFixes(t *testing.T) {
	fixes := 0
	for seed := range cases(1500) {
		g := newGenerator(seed)
		source := g.model() + "formula f { always([" + g.labels(3) + "] false) }"
		got := checkText(t, source, check.Standard, check.Options{})
		if got.Verdict != check.Fails {
			continue
		}
		n, forbidden := naive{model: got.Model}, got.Formula.Expr.X().Unparen().Labels
		mustBeShortest(t, got, func(run []int) bool { return n.counts(got.Model.Edges[run[len(run)-1]], forbidden) })

		offender := got.Trace[len(got.Trace)-1]
		for _, fix := range got.Fixes {
			n := naive{model: parse(t, text.Apply(source, fix.Edits)).Models[0]}
			edges := n.model.Edges
			for _, edge := range edges[offender : offender+1+len(edges)-len(got.Model.Edges)] {
				fixes++
				if n.counts(edge, forbidden) || !n.counts(edge, nil) {
					t.Fatalf("%s\n%q leaves [%s], which offends or is dead", source, fix.Title, syntax.LabelText(n.model.Labels(&edge)))
				}
			}
		}
	}
	if fixes < 500 {
		t.Errorf("only %d fixes were tried", fixes)
	}
}

func TestInevitabilityGetsShortestLoops(t *testing.T) {
	loops := 0
	for seed := range cases(1500) {
		got := checkText(t, newGenerator(seed).model()+"formula f { lfp(X, q1 | [] X) }", check.Standard, check.Options{})
		if got.Verdict != check.Fails {
			continue
		}
		loops++
		if got.Loop < 0 {
			t.Fatalf("%s\nno loop in %v", got.Model.Source, got.Trace)
		}
		edges := got.Model.Edges
		mustBeShortest(t, got, func(run []int) bool {
			end := edges[run[len(run)-1]].To.Index
			return !slices.ContainsFunc(run, func(i int) bool { return got.Model.States[edges[i].To.Index] == "q1" }) &&
				slices.ContainsFunc(run, func(i int) bool { return edges[i].From.Index == end })
		})
	}
	if loops < 200 {
		t.Errorf("only %d loops were tried", loops)
	}
}

func FuzzCheck(f *testing.F) {
	for seed := range 20 {
		g := newGenerator(seed)
		f.Add(g.model() + "rule r { starting_at $PARENT formula { " + g.formula(4, nil, nil) + " } }")
		f.Add(g.model() + "formula f { " + g.alternating() + " }")
	}
	f.Fuzz(func(t *testing.T, source string) {
		file, findings := syntax.Parse(source)
		check.Validate(file)
		for _, model := range file.Models {
			graph := check.NewGraph(model, check.Standard)
			for _, formula := range file.Formulas {
				result := graph.Check(t.Context(), formula, check.Options{Budget: 1 << 20})
				if result.Verdict == check.Fails {
					replay(t, result, model.States[graph.Start()])
				}
				for _, fix := range result.Fixes {
					if len(findings) == 0 {
						parse(t, text.Apply(source, fix.Edits))
					}
				}
			}
		}
	})
}
