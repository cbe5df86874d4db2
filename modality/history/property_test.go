package history_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/internal/random"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// author writes models and safety rules about a few related atoms.
type author struct {
	random.Writer
	frames []string // labels that only an edge may have
}

func newAuthor(seed uint64, withVariables bool) author {
	w, topics := random.New(seed), random.Atoms()
	if withVariables {
		atoms := w.Some(4, []string{
			"signed_by(/m/$k.id)", "signed_by(/m/$j.id)", "signed_by(/m/a.id)", "modifies(/m/$k)", "modifies(/m/$k.id)", "modifies(/m/a)",
			"post_to_path(/m/$j)", "state_exists(/m/$k.id)", "any_signed(/m)", "any_signed(/m/$k)", "posts_own_key(/m/$k.id)",
			"text_eq(/m/$k.id, /m/$j.id)", "num_gt(/d/$k.num, 1)", "modifies(/$k/$j)",
		})
		return author{random.New(seed, atoms...), []string{"", "-modifies(/m/!$k)", "-modifies(/m/!$k)", "-signed_by(/m/!$k.id)", "-modifies(/m)"}}
	}
	atoms := slices.Concat(w.Some(4, topics[w.IntN(len(topics))]), w.Some(1, slices.Concat(topics...)))
	return author{random.New(seed, atoms...), []string{"", "-modifies(/m)", "-modifies(/d)", "-modifies(/d/x.num)",
		"-modifies(/m) -modifies(/mx.id)", "-modifies(/d) -modifies(/z.num) -modifies(/t.text)"}}
}

func (a author) model() string {
	var edges strings.Builder
	states, usual := 1+a.IntN(3), a.Pick(a.frames...)
	for i := range states + a.IntN(4) {
		fmt.Fprintf(&edges, "  s%d -> s%d [%s %s]\n", i%states, a.IntN(states), a.Labels(2), a.Pick(usual, usual, usual, a.Pick(a.frames...)))
	}
	return "model M {\n  initial first\n  first -> s0\n" + edges.String() + "}\n"
}

// safety returns a formula that speaks of all runs, so that one run can break it.
func (a author) safety(depth int) string {
	if depth == 0 {
		return "[" + a.Labels(1) + " " + a.Labels(2) + "] false"
	}
	switch operand := a.safety(depth - 1); a.IntN(6) {
	case 0:
		return "(" + operand + a.Pick(" & ", " | ") + a.safety(depth-1) + ")"
	case 1, 2:
		return "[" + a.Labels(1) + "] " + operand
	default:
		return "always(" + operand + ")"
	}
}

// step is an accepted commit with the data before it.
type step struct {
	commit.Commit
	data *commit.Data
}

// keeps evaluates a safety formula on a run, with no model.
func keeps(run []step, e *syntax.Expr, names theory.Names) bool {
	if len(run) == 0 && e.Op != syntax.OpFalse {
		return true
	}
	switch e.Op {
	case syntax.OpParen:
		return keeps(run, e.X(), names)
	case syntax.OpAnd:
		return keeps(run, e.X(), names) && keeps(run, e.Y(), names)
	case syntax.OpOr:
		return keeps(run, e.X(), names) || keeps(run, e.Y(), names)
	case syntax.OpAlways:
		return keeps(run, e.X(), names) && keeps(run[1:], e, names)
	case syntax.OpBox:
		isFalse := func(label syntax.Label) bool { return !run[0].Satisfies(theory.Substitute(label, names), run[0].data) }
		return slices.ContainsFunc(e.Labels, isFalse) || keeps(run[1:], e.X(), names)
	}
	return false
}

func keepsForEveryName(run []step, rule *syntax.Formula) bool {
	var labels []syntax.Label
	for e := range rule.Expr.All() {
		labels = append(labels, e.Labels...)
	}
	names := func(string) []string { return []string{"a", "b", "e", "m", "d", "x", "y", "nobody"} }
	return theory.Assignments(theory.Variables(labels), names, theory.Names{}, func(names theory.Names) bool { return keeps(run, rule.Expr, names) })
}

// tally counts what a test has put to the proof.
type tally struct{ accepted, refused, newModels, held, heldByFacts, broken int }

// try opens a random contract with the rules that hold of it, and puts random commits and models before the validator.
func (n *tally) try(t *testing.T, a author) {
	first, model := a.Setup(), a.model()
	first.Body = append(first.Body, commit.Action{Method: "model", Value: model})
	state, refusal := history.Step(t.Context(), history.Empty(), history.Entry{Commit: first})
	if refusal != nil {
		return // it has a dead edge
	}
	place := state.Place()
	withFacts, without := state.Graph.Bind(place), check.NewGraph(state.Model, check.Standard).Bind(place)
	var held, failed []*syntax.Formula
	for range 12 {
		source := "rule r { formula { " + a.safety(1+a.IntN(3)) + " } }"
		file, findings := syntax.Parse(source)
		if findings != nil {
			t.Fatal(source, findings)
		}
		rule := file.Formulas[0]
		if !withFacts.Holds(t.Context(), rule) {
			failed = append(failed, rule)
			continue
		}
		held = append(held, rule)
		first.Body = append(first.Body, commit.Action{Method: "rule", Value: source})
		if !without.Holds(t.Context(), rule) {
			n.heldByFacts++
		}
	}
	state, refusal = history.Step(t.Context(), history.Empty(), history.Entry{Commit: first})
	if refusal != nil {
		t.Fatalf("%s\nthe rules that hold are refused: %v", model, refusal)
	}
	var run []step
	for range 40 {
		next := step{a.Commit(2), state.Data}
		if a.IntN(10) == 0 {
			next.Body = append(next.Body, commit.Action{Method: "model", Value: a.model()})
		}
		after, refusal := history.Step(t.Context(), state, history.Entry{Commit: next.Commit})
		if refusal != nil {
			n.refused++
			continue
		}
		state, run = after, append(run, next)
		if next.Has("model") {
			n.newModels++
		}
	}
	for _, rule := range held {
		if !keepsForEveryName(run, rule) {
			t.Fatalf("%s\n%s holds after %+v,\nand is broken by %+v", model, rule.Expr, first.Body, run)
		}
	}
	n.accepted, n.held = n.accepted+len(run), n.held+len(held)
	n.broken += len(slices.DeleteFunc(failed, func(rule *syntax.Formula) bool { return keepsForEveryName(run, rule) }))
}

func TestNoAcceptedLogBreaksARuleThatHolds(t *testing.T) {
	var n tally
	for seed := range uint64(1000) {
		n.try(t, newAuthor(seed, false))
	}
	t.Logf("%+v", n)
	if min(n.accepted, n.refused) < 5000 || min(n.held, n.broken) < 1500 || min(n.heldByFacts, n.newModels) < 100 {
		t.Errorf("too little was tried: %+v", n)
	}
}

func TestNoAcceptedLogBreaksARuleForAnyName(t *testing.T) {
	var n tally
	for seed := range uint64(100) {
		n.try(t, newAuthor(seed, true))
	}
	t.Logf("%+v", n)
	if min(n.accepted, n.refused) < 300 || min(n.held, n.broken) < 50 {
		t.Errorf("too little was tried: %+v", n)
	}
}
