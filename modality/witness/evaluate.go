package witness

import (
	"context"
	"slices"

	"github.com/synthls/synthls/modality/internal/core"
)

// evaluation finds where formulas hold in a model whose sets of states fit in a word. Tidying asks that thousands
// of times, which would be too slow through printed text and the checker.
type evaluation struct {
	*model
	ctx    context.Context
	values []stateSet // by node
	known  []bool     // by node: a closed one that is done, or a fixed point that is under way
}

func (m *model) evaluation(ctx context.Context) evaluation {
	return evaluation{m, ctx, make([]stateSet, len(m.nodes)), make([]bool, len(m.nodes))}
}

// satisfies reports whether the rule holds at the start. Once the context has ended, none does.
func (v evaluation) satisfies(r int) bool {
	return v.ctx.Err() == nil && v.where(v.rules[r].root).has(0) && v.ctx.Err() == nil
}

func (m *model) satisfied(ctx context.Context) ruleSet {
	v := m.evaluation(ctx)
	return slices.DeleteFunc(m.everyRule(), func(r int) bool { return !v.satisfies(r) })
}

func (v evaluation) where(id int) stateSet {
	if v.known[id] {
		return v.values[id]
	}
	n := &v.nodes[id]
	var value stateSet
	switch n.op {
	case core.True, core.And:
		value = everyState
		for _, kid := range n.kids {
			value &= v.where(kid)
		}
	case core.Or:
		for _, kid := range n.kids {
			value |= v.where(kid)
		}
	case core.Diamond:
		value = v.before(n.guard, v.where(n.kids[0]))
	case core.Box:
		value = ^v.before(n.guard, ^v.where(n.kids[0]))
	case core.Gfp:
		value = v.iterate(id, everyState)
	case core.Lfp:
		value = v.iterate(id, 0)
	}
	v.values[id], v.known[id] = value, !n.open
	return value
}

func (v evaluation) iterate(binder int, value stateSet) stateSet {
	for previous := ^value; value != previous && v.ctx.Err() == nil; {
		v.values[binder], v.known[binder] = value, true
		previous, value = value, v.where(v.nodes[binder].kids[0])
	}
	return value
}

// before returns the states from which an edge that counts for the guard leads into targets.
func (v evaluation) before(guard int, targets stateSet) (sources stateSet) {
	for _, e := range v.edges {
		if targets.has(e.to) && !sources.has(e.from) && e.countsFor(guard) {
			sources |= 1 << e.from
		}
	}
	return sources
}
