package check

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// Place is where a rule binds: it must hold at every one of some states.
type Place struct {
	States []int
	// Openings has, if the states are those after a first commit that was only assumed, an edge into each of them.
	Openings []int
	// Data is what the contract stores on arrival. Only the network theory reads it.
	Data *commit.Data
	// Logged says that the rule is in the log already. The validator then lets it name a state, which any later model may lack.
	Logged bool
}

// Binding is a model made ready for checking at one place. Checks may share it.
type Binding struct {
	Place
	graph *Graph
	views []func() *Graph // one for each state, or one for all
	mode  mode
}

// mode is what is wanted of a failure.
type mode uint8

const (
	explainFailure mode = iota
	verdictOnly
	listLeaks
)

// mostViews bounds the states of a place that get facts of their own. More share theirs, which proves no more.
const mostViews = 16

// Bind prepares for checking at a place, which has at least one state.
func (g *Graph) Bind(place Place) *Binding {
	b := &Binding{Place: place, graph: g}
	for _, states := range b.groups() {
		b.views = append(b.views, sync.OnceValue(func() *Graph { return g.seenFrom(states, place.Data) }))
	}
	return b
}

func (b *Binding) groups() [][]int {
	if len(b.States) > mostViews || b.graph.table.Kind() != Network {
		return [][]int{b.States}
	}
	return slices.Collect(slices.Chunk(b.States, 1))
}

// Check decides one formula. If ctx ends first, the verdict is Undecided.
func (b *Binding) Check(ctx context.Context, formula *syntax.Formula, budget int) Result {
	result := b.decide(ctx, formula, budget)
	if result.Verdict == Fails && b.graph.table.Kind() == Network && !result.refused {
		b.explainUnproved(ctx, &result, budget)
	}
	return result
}

// Holds is Check for a caller that needs no explanation.
func (b *Binding) Holds(ctx context.Context, formula *syntax.Formula) bool {
	return Result{Verdict: b.Verdict(ctx, formula)}.Passes()
}

// Verdict is Holds for a caller that must tell a failure from no answer.
func (b *Binding) Verdict(ctx context.Context, formula *syntax.Formula) Verdict {
	quiet := *b
	quiet.mode = verdictOnly
	return quiet.decide(ctx, formula, 0).Verdict
}

func (b *Binding) decide(ctx context.Context, formula *syntax.Formula, budget int) Result {
	g := b.graph
	result := Result{Formula: formula, Model: g.model, Fault: formula.Head(), Loop: -1, BindsAt: b.States}
	result.Message = g.obstacleTo(formula)
	if result.Message != "" {
		return result
	}
	if name := namedState(formula); name != nil && g.table.Kind() == Network && !b.Logged {
		result.Verdict, result.Fault, result.Place, result.refused = Fails, name.Range, g.model.Head(), true
		result.Message = fmt.Sprintf("the validator refuses a rule that names a state, as this one does with %s", name.Name.Text)
		result.PlaceMessage, result.leaks = result.Message, []Leak{{}}
		return result
	}
	var labels []syntax.Label
	for e := range formula.Expr.All() {
		labels = append(labels, e.Labels...)
	}
	var x *expansion
	namings := []theory.Names{nil}
	if g.usages != nil || theory.Variables(labels) != nil {
		var err error
		x = newExpansion(g, labels, b.Data)
		if namings, err = x.namings(formula); err != nil {
			result.Message = err.Error()
			return result
		}
	}
	work := newMeter(ctx, budget)
	for i, states := range b.groups() {
		graph := b.views[i]()
		for _, names := range namings {
			e := &evaluation{Graph: graph, table: graph.table.Extend(), meter: work, expansion: x}
			e.table.Names = names
			if !b.decideInstance(e, &result, states) {
				return result
			}
			work = e.meter
		}
	}
	result.Verdict = Holds
	if b.Openings != nil && !result.holdsAt[g.start] {
		result.Verdict = HoldsAfterFirstCommit
		result.Message = fmt.Sprintf("it is false at %s, and true after every first commit, which is where it begins to bind", g.name(g.start))
	}
	return result
}

// decideInstance reports whether the formula holds under one naming of its variables, and otherwise fills in the result.
func (b *Binding) decideInstance(e *evaluation, result *Result, states []int) bool {
	if obstacle := e.lower(result.Formula.Expr, b.Logged); obstacle != nil {
		result.Message, result.Fault, result.holdsAt = obstacle.Message, obstacle.Range, nil
		return false
	}
	holdsAt := e.evaluate()
	if e.err != nil {
		result.Message, result.holdsAt = e.err.Error(), nil
		return false
	}
	result.holdsAt = e.inModel(holdsAt, result.holdsAt)
	for _, state := range states {
		at := e.arrival(state)
		if holdsAt[at] {
			continue
		}
		result.Verdict = Fails
		if b.mode == listLeaks {
			if r := e.refute(at); r != nil {
				result.leaks = r.leaks()
			}
		}
		if b.mode != explainFailure {
			return false
		}
		e.explain(result, at)
		if b.Openings != nil { // it is not to blame, but a run starts with it
			result.Trace = slices.Insert(result.Trace, 0, b.Openings[slices.Index(b.States, state)])
			if result.Loop >= 0 {
				result.Loop++
			}
		}
		return false
	}
	return true
}

// inModel returns the values of the model's own states, where they are also true in earlier ones.
func (e *evaluation) inModel(values, earlier []bool) []bool {
	own := values[:len(e.model.States)]
	if earlier == nil && len(e.copies) == 0 {
		return own
	}
	own = slices.Clone(own)
	for i, state := range e.copies {
		own[state] = values[len(own)+i]
	}
	for state, held := range earlier {
		own[state] = own[state] && held
	}
	return own
}

func (g *Graph) obstacleTo(formula *syntax.Formula) string {
	if formula.Broken {
		return "it has a syntax error"
	}
	return g.problem
}

func namedState(formula *syntax.Formula) *syntax.Expr {
	for e := range formula.Expr.All() {
		if e.Op == syntax.OpName && e.Binder == nil {
			return e
		}
	}
	return nil
}

// Successors returns the place after any first edge that passes a test. It has no states if none does.
func (g *Graph) Successors(passes func(labels []syntax.Label) bool) (place Place) {
	if g.start < 0 {
		return place
	}
	seen := map[int32]bool{}
	for _, a := range g.out.of(g.start) {
		if !seen[a.state] && (passes == nil || passes(g.model.LabelSets[g.model.Edges[a.edge].LabelSet])) {
			seen[a.state] = true
			place.States, place.Openings = append(place.States, int(a.state)), append(place.Openings, int(a.edge))
		}
	}
	return place
}
