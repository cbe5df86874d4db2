package witness

import (
	"slices"

	"github.com/synthls/synthls/modality/internal/core"
)

// mostMeetings bounds the pairs of fixed points that get clauses. Leaving some out costs only time.
const mostMeetings = 256

// meet says that a least fixed point cannot outrun a greatest one that goes wherever it goes: if a state claims both,
// some state claims the greatest one and fulfils the least. So "always p" and "eventually q" need a state with p and q,
// which the solver would otherwise find out anew for every path between them.
func (e *encoding) meet() {
	closed := func(op core.Op) []int {
		return slices.DeleteFunc(slices.Clone(e.needed), func(id int) bool {
			return e.nodes[id].op != op || e.nodes[id].open || !e.roles[id].beyondStart
		})
	}
	left, goals := mostMeetings, closed(core.Lfp)
	for _, lasting := range closed(core.Gfp) {
		everyPath, somePath := e.persistence(lasting)
		for _, goal := range goals {
			if left > 0 && (everyPath || somePath && e.followsEveryEdge(e.nodes[goal].kids[0], goal)) {
				left--
				e.meetPair(lasting, goal)
			}
		}
	}
}

func (e *encoding) meetPair(lasting, goal int) {
	somewhere, ends := e.solver.NewVar(), e.newVars(e.size)
	for state, end := range ends {
		lasts, awaited := e.claim(position{state, lasting}).holds, e.claim(position{state, goal})
		e.solver.AddClause(lasts.Not(), awaited.holds.Not(), somewhere)
		e.implies(end, lasts)
		e.implies(end, awaited.ranks[0][1])
	}
	e.solver.AddClause(append(ends, somewhere.Not(), e.beyond)...)
}

// persistence says whether a greatest fixed point, where it holds, requires itself after every edge, or after some.
func (p *problem) persistence(binder int) (everyPath, somePath bool) {
	if body := p.nodes[p.nodes[binder].kids[0]]; body.op == core.And {
		for _, kid := range body.kids {
			everyPath = everyPath || p.isAfterEveryEdge(kid, binder)
			somePath = somePath || p.nodes[kid].op == core.Diamond && p.nodes[kid].kids[0] == binder
		}
	}
	return everyPath, somePath
}

// followsEveryEdge reports whether a part of a closed fixed point recurs only as [] X, outside any other modality.
func (p *problem) followsEveryEdge(id, binder int) bool {
	if n := p.nodes[id]; n.open && (n.op == core.And || n.op == core.Or) {
		return !slices.ContainsFunc(n.kids, func(kid int) bool { return !p.followsEveryEdge(kid, binder) })
	}
	return id != binder && !p.nodes[id].open || p.isAfterEveryEdge(id, binder)
}

// isAfterEveryEdge reports whether a node is [] X for the binder's X.
func (p *problem) isAfterEveryEdge(id, binder int) bool {
	n := p.nodes[id]
	return n.op == core.Box && n.guard == anyLabels && n.kids[0] == binder
}
