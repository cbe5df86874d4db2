package check

import (
	"context"
	"slices"
	"sync"

	"github.com/synthls/synthls/modality/internal/core"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// This file is for asking about many models, each of which gives one edge of the same model weaker labels.

// Weakened returns the model in which one edge has weaker labels, and its graph. They share nearly all with the old ones.
func (g *Graph) Weakened(edge int, labels []syntax.Label) (*syntax.Model, *Graph) {
	model, set := *g.model, int32(len(g.model.LabelSets))
	model.Edges, model.LabelSets = slices.Clone(model.Edges), append(slices.Clip(model.LabelSets), labels)
	model.Edges[edge].LabelSet = set
	if g.usages != nil || !g.Live(edge) {
		return &model, NewGraph(&model, g.table.Kind())
	}
	weak := *g
	weak.model, weak.table, weak.weakened = &model, g.table.Extend(), append(slices.Clip(g.weakened), edge)
	weak.sets, weak.live = append(slices.Clip(g.sets), weak.table.Literals(labels)), append(slices.Clip(g.live), true)
	weak.textbook = sync.OnceValue(func() *Graph { return NewGraph(&model, Standard) })
	relabel := func(old adjacency, state int32) adjacency {
		changed := adjacency{old.first, slices.Clone(old.arcs)}
		arcs := changed.of(state)
		arcs[slices.IndexFunc(arcs, func(a arc) bool { return int(a.edge) == edge })].set = set
		return changed
	}
	weak.connect(relabel(g.out, model.Edges[edge].From.Index), relabel(g.in, model.Edges[edge].To.Index))
	return &model, &weak
}

// Margin tells, from one edge alone, whether a formula that holds would still do so if that edge had weaker labels. An
// edge bears on a verdict only by the facts that it carries, and by the boxes and diamonds for which it counts.
type Margin struct {
	graph *Graph
	views []marginView // none if the formula has path variables
	bans  [][]syntax.Label
	// factless says that the formula has no diamond, and holds even where the validator knows no facts.
	factless bool
	// excluders has, for each box with labels, whether each literal of the model keeps an edge from counting for it.
	excluders [][]bool
}

// marginView is the formula as lowered on one view of its binding.
type marginView struct {
	*evaluation
	// sets has, by edge, its sets in the view, and reached those of them that a run from the binding comes to.
	sets, reached map[int][]int32
}

// Margin takes a formula that holds.
func (b *Binding) Margin(ctx context.Context, formula *syntax.Formula) *Margin {
	m := &Margin{graph: b.graph, bans: LastingBans(formula.Expr)}
	for e := range formula.Expr.All() {
		if theory.Variables(e.Labels) != nil {
			return m
		}
	}
	plain := &Binding{Place: b.Place, graph: b.graph}
	for i, states := range b.groups() {
		graph := b.views[i]()
		view := marginView{&evaluation{Graph: graph, table: graph.table.Extend()}, map[int][]int32{}, map[int][]int32{}}
		_ = view.lower(formula.Expr, b.Logged) // it has been lowered before
		var arrivals []int
		for _, state := range states {
			arrivals = append(arrivals, int(graph.arrival(state)))
		}
		for state, isReached := range graph.ReachableFrom(arrivals) {
			for _, a := range graph.out.of(int32(state)) {
				view.sets[int(a.edge)] = append(view.sets[int(a.edge)], a.set)
				if isReached {
					view.reached[int(a.edge)] = append(view.reached[int(a.edge)], a.set)
				}
			}
		}
		m.views, plain.views = append(m.views, view), append(plain.views, func() *Graph { return b.graph })
	}
	isDiamond := func(node core.Node) bool { return node.Op == core.Diamond }
	m.factless = !slices.ContainsFunc(m.views[0].nodes, isDiamond) && plain.Holds(ctx, formula)
	for _, node := range m.views[0].nodes {
		if m.factless && node.Op == core.Box && len(node.Labels) > 0 {
			excludes := make([]bool, 2*b.graph.table.Len())
			for lit := range excludes {
				excludes[lit] = !m.views[0].table.Compatible([]theory.Lit{theory.Lit(lit)}, node.Labels)
			}
			m.excluders = append(m.excluders, excludes)
		}
	}
	return m
}

// isPlainlySafe reports whether, for each box, an edge keeps a label that alone rules the box out. Most changes have
// nothing to do with most rules, and this is the quickest way to see that.
func (m *Margin) isPlainlySafe(set int32, kept []syntax.Label) bool {
	keepsExcluder := func(excludes []bool) bool {
		for i, label := range m.graph.model.LabelSets[set] {
			isSame := func(other syntax.Label) bool {
				return other.Range == label.Range && other.Name == label.Name && slices.EqualFunc(other.Args, label.Args, isSameText)
			}
			if excludes[m.graph.sets[set][i]] && slices.ContainsFunc(kept, isSame) {
				return true
			}
		}
		return false
	}
	return m.factless && !slices.ContainsFunc(m.excluders, func(excludes []bool) bool { return !keepsExcluder(excludes) })
}

func isSameText(a, b syntax.Arg) bool { return a.Text == b.Text }

// Verdict is that on the model in which an edge has weaker labels. It is Undecided if that takes a look at the whole model.
func (m *Margin) Verdict(ctx context.Context, edge int, labels []syntax.Label) Verdict {
	model := m.graph.model
	if m.views == nil || !m.graph.Live(edge) || theory.Variables(model.Labels(&model.Edges[edge])) != nil {
		return Undecided
	}
	if m.isPlainlySafe(model.Edges[edge].LabelSet, labels) {
		return Holds
	}
	verdict := Holds
	for _, view := range m.views {
		// The edge is a graph of two sets: its labels as they are, and as they would be.
		table := view.table.Extend()
		was, is := m.graph.sets[model.Edges[edge].LabelSet], table.Literals(labels)
		pair := &evaluation{Graph: &Graph{sets: [][]theory.Lit{was, is}, used: []bool{true, true}}, table: table, nodes: view.nodes, meter: newMeter(ctx, 0)}
		if m.factless && pair.countsAsWell() {
			continue
		}
		situate := func(set int32) *evaluation {
			if view.situations != nil {
				pair.situations = []situation{view.situations[set], view.situations[set]}
			}
			return pair
		}
		for _, set := range view.reached[edge] { // it would carry no more facts than now, and fewer rule out less
			if slices.ContainsFunc(m.bans, func(ban []syntax.Label) bool { return situate(set).setsAllowing(table.Literals(ban), false)[1] }) {
				return Fails
			}
		}
		sources := 1
		if slices.Contains(view.copies, model.Edges[edge].From.Index) {
			sources++
		}
		sameFacts := len(view.sets[edge]) == sources && (view.situations == nil || slices.Equal(table.Carriers(was), table.Carriers(is)))
		if !sameFacts || slices.ContainsFunc(view.sets[edge], func(set int32) bool { return !situate(set).countsAsWell() }) {
			verdict = Undecided
		}
	}
	return verdict
}

// countsAsWell reports whether the second set counts for no further box than the first, and for every diamond that it does.
func (e *evaluation) countsAsWell() bool {
	for _, node := range e.nodes {
		if !isModal(node.Op) {
			continue
		}
		if counts := e.setsAllowing(node.Labels, node.Op == core.Diamond); counts[0] != counts[1] && counts[1] == (node.Op == core.Box) {
			return false
		}
	}
	return e.err == nil
}

// LastingBans returns the labels of each always([labels] false) that a formula plainly requires.
func LastingBans(formula *syntax.Expr) (all [][]syntax.Label) {
	var visit func(e *syntax.Expr, always bool)
	visit = func(e *syntax.Expr, always bool) {
		switch e.Op {
		case syntax.OpParen, syntax.OpAnd, syntax.OpAlways:
			for _, operand := range e.Operands {
				visit(operand, always || e.Op == syntax.OpAlways)
			}
		case syntax.OpBox:
			if always && e.X() != nil && e.X().Unparen().Op == syntax.OpFalse {
				all = append(all, e.Labels)
			}
		}
	}
	visit(formula, false)
	return all
}
