package witness

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/internal/random"
	"github.com/synthls/synthls/modality/syntax"
)

func soaking() bool { return os.Getenv("SYNTHLS_SOAK") != "" }

func seeds(usual uint64) uint64 {
	if soaking() {
		return 30 * usual
	}
	return usual
}

// universe is every model up to some size over a few atoms.
type universe struct {
	atoms   []string
	commits []string // each way for the atoms to be true together, as labels
	size    int
}

// tiny is one model of a universe, as the checker sees it.
type tiny struct {
	graph   *check.Graph
	states  int
	deadEnd bool
	labels  string
}

// models leaves out those whose states are not all reachable, or not numbered in the order in which edges first
// enter them: each of those is the same as one that it keeps.
func (u universe) models(t *testing.T) []tiny {
	var models []tiny
	perState := u.size * len(u.commits)
next:
	for edges := range 1 << (u.size * perState) {
		var body strings.Builder
		model := tiny{states: 1}
		for from := range u.size {
			own := edges >> (from * perState) & (1<<perState - 1)
			if from >= model.states && own != 0 {
				continue next
			}
			model.deadEnd = model.deadEnd || from < model.states && own == 0
			for bit := range perState {
				to, commit := bit/len(u.commits), u.commits[bit%len(u.commits)]
				if own>>bit&1 == 1 {
					if to > model.states {
						continue next
					}
					model.states, model.labels = max(model.states, to+1), model.labels+commit+" "
					fmt.Fprintf(&body, "s%d -> s%d [%s]\n", from, to, commit)
				}
			}
		}
		model.graph = check.NewGraph(parse(t, "model M { initial s0\n"+body.String()+"}").Models[0], check.Standard)
		models = append(models, model)
	}
	return models
}

func holdsOn(t *testing.T, graph *check.Graph, rules []*syntax.Formula) bool {
	return !slices.ContainsFunc(rules, func(rule *syntax.Formula) bool {
		return graph.Check(t.Context(), rule, check.Options{}).Verdict != check.Holds
	})
}

func movesOf(rules []*syntax.Formula) []string {
	var moves []string
	for _, rule := range rules {
		for e := range rule.Expr.All() {
			for _, label := range e.Labels {
				if !label.Negative && !slices.Contains(moves, label.String()) {
					moves = append(moves, label.String())
				}
			}
		}
	}
	return moves
}

// best applies the preferences to all witnesses, and returns the size that wins and how many wishes none grants.
func best(witnesses []tiny, moves []string) (size, unmet int) {
	prefer := func(grants func(tiny) bool) {
		if slices.ContainsFunc(witnesses, grants) {
			witnesses = slices.DeleteFunc(witnesses, func(m tiny) bool { return !grants(m) })
		} else {
			unmet++
		}
	}
	prefer(func(m tiny) bool { return !m.deadEnd })
	for _, move := range moves {
		prefer(func(m tiny) bool { return strings.Contains(m.labels, move+" ") })
	}
	return slices.MinFunc(witnesses, func(a, b tiny) int { return a.states - b.states }).states, unmet
}

func TestAgreesWithBruteForce(t *testing.T) {
	const x, y = `sets(/p.text, "x")`, `sets(/p.text, "y")`
	for _, test := range []struct {
		universe
		seeds uint64
	}{
		{universe{[]string{"A"}, []string{"+A", "-A"}, 2}, 80},
		{universe{nil, []string{""}, 3}, 60},
		{universe{[]string{x, y}, []string{"+" + x, "+" + y, "-" + x + " -" + y}, 2}, 12},
	} {
		models, sizes := test.models(t), map[int]int{}
		for seed := range seeds(test.seeds) {
			w := random.New(seed, test.atoms...)
			rules := rulesOf(t, w.Formula(2), w.Formula(3), "<> "+w.Formula(2))
			result := searchWithin(t, test.size, rules)
			witnesses := slices.DeleteFunc(slices.Clone(models), func(m tiny) bool { return !holdsOn(t, m.graph, rules) })
			if (result.Outcome == Found) != (len(witnesses) > 0) || result.Outcome == OutOfTime {
				t.Fatalf("%s%s But there are %d witnesses.", rules[0].Source, result.Summary(), len(witnesses))
			}
			if result.Outcome == NoWitness {
				sizes[0]++
				verifyConflict(t, models, rules, result)
				continue
			}
			sizes[result.States]++
			if size, unmet := best(witnesses, movesOf(rules)); result.States != size || len(result.Unmet) != unmet {
				t.Fatalf("%s%s%v\nwant %d states and %d unmet", rules[0].Source, result.Model, result.Unmet, size, unmet)
			}
		}
		if len(sizes) <= test.size {
			t.Errorf("over %q, some outcomes never came up: %v", test.atoms, sizes)
		}
	}
}

func verifyConflict(t *testing.T, models []tiny, rules []*syntax.Formula, result *Result) {
	t.Helper()
	satisfiable := func(rules []*syntax.Formula) bool {
		return slices.ContainsFunc(models, func(m tiny) bool { return holdsOn(t, m.graph, rules) })
	}
	without := func(rules []*syntax.Formula, i int) []*syntax.Formula { return slices.Concat(rules[:i], rules[i+1:]) }
	if satisfiable(result.Conflict) || !result.Minimal {
		t.Fatalf("%s%s", rules[0].Source, result.Summary())
	}
	for i := range result.Conflict {
		if !satisfiable(without(result.Conflict, i)) {
			t.Fatalf("%s%s That is not minimal.", rules[0].Source, result.Summary())
		}
	}
	for i := range rules {
		if len(result.violated) > 1 && satisfiable(without(rules, i)) {
			t.Fatalf("%sThe candidate violates %s, though one rule would do.", rules[0].Source, names(result.violated))
		}
	}
}

// Whatever holds in some model of four states must get a witness, however the theory relates its atoms.
func TestFindsWitnessesForWhatHoldsSomewhere(t *testing.T) {
	for seed := range seeds(120) {
		w := random.New(seed, "POST", `sets(/d/p.text, "x")`, `sets(/d/p.text, "y")`, "modifies(/d)",
			"num_gt(/n.num, 5)", "num_lte(/n.num, 3)", "num_gt(/n.num, 1)")
		model := parse(t, w.Model()).Models[0]
		graph := check.NewGraph(model, check.Standard)
		formulas := make([]string, 8)
		for i := range formulas {
			formulas[i] = w.Formula(4)
			if !holdsOn(t, graph, rulesOf(t, formulas[i])) {
				formulas[i] = "!" + formulas[i]
			}
		}
		rules := rulesOf(t, formulas...)
		result := searchWithin(t, len(model.States), rules)
		if result.Outcome != Found {
			t.Fatalf("%s%s%s", model.Source, rules[0].Source, result.Summary())
		}
		wishes := []string{"always(<> true)"}
		for _, move := range movesOf(rules) {
			wishes = append(wishes, "eventually(<"+move+"> true)")
		}
		if result.Unmet != nil && holdsOn(t, graph, rulesOf(t, wishes...)) {
			t.Fatalf("%s%smeets the preferences, yet %v", model.Source, rules[0].Source, result.Unmet)
		}
		verifyNothingRemovable(t, rules, result)
	}
}

// A greatest and a least fixed point constrain each other only if one follows every edge that the other may take.
func TestFindsWitnessesForPairsOfFixedPoints(t *testing.T) {
	steps := []string{"[] X", "<> X", "[+A] X", "<+A> X", "[] [] X", "<> true & [] X", "([] X | <> X)"}
	models := universe{[]string{"A"}, []string{"+A", "-A"}, 2}.models(t)
	for _, lasting := range steps {
		for _, awaiting := range steps {
			rules := rulesOf(t, "gfp(X, <-A> true & "+lasting+")", "lfp(X, [-A] false | "+awaiting+")")
			exists := slices.ContainsFunc(models, func(m tiny) bool { return holdsOn(t, m.graph, rules) })
			if result := searchWithin(t, 2, rules); (result.Outcome == Found) != exists {
				t.Errorf("%s%s", rules[0].Source, result.Summary())
			}
		}
	}
}

// verifyNothingRemovable deletes each edge, and each label that is no move, from the printed witness.
func verifyNothingRemovable(t *testing.T, rules []*syntax.Formula, result *Result) {
	t.Helper()
	moves := movesOf(rules)
	// merits counts the moves that reachable edges name, and one more for having no dead end.
	merits := func(model *syntax.Model, graph *check.Graph) int {
		reachable, named, stuck := graph.Reachable(), map[string]bool{}, graph.Reachable()
		for _, edge := range model.Edges {
			stuck[edge.From.Index] = false
			for _, label := range model.Labels(&edge) {
				if reachable[edge.From.Index] && slices.Contains(moves, label.String()) {
					named[label.String()] = true
				}
			}
		}
		if slices.Contains(stuck, true) {
			return len(named)
		}
		return len(named) + 1
	}
	witness := parse(t, result.Model).Models[0]
	var parts []diag.Range
	for _, edge := range witness.Edges {
		parts = append(parts, edge.Range)
		for _, label := range witness.Labels(&edge) {
			if !slices.Contains(moves, label.String()) {
				parts = append(parts, label.Range)
			}
		}
	}
	want := merits(witness, check.NewGraph(witness, check.Standard))
	for _, part := range parts {
		smaller := strings.ReplaceAll(text.Apply(result.Model, []diag.Edit{{Range: part}}), ": \n", "\n")
		model := parse(t, smaller).Models[0]
		if graph := check.NewGraph(model, check.Standard); merits(model, graph) >= want && holdsOn(t, graph, rules) {
			t.Fatalf("%s%s%q can be removed", rules[0].Source, result.Model, part.In(result.Model))
		}
	}
}
