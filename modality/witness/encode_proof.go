package witness

import (
	"github.com/synthls/synthls/modality/internal/core"
	"github.com/synthls/synthls/modality/internal/sat"
)

// prove says what a claim requires of others.
func (e *encoding) prove(at position) {
	n, holds := e.nodes[at.node], e.claim(at).holds
	switch n.op {
	case core.False:
		if role := e.roles[at.node]; role.atStart || role.everywhere {
			e.solver.AddClause()
		}
	case core.And, core.Gfp, core.Lfp:
		for _, kid := range n.kids {
			e.step(at, sat.True, position{at.state, kid}, holds)
		}
	case core.Or:
		choices := e.newVars(len(n.kids))
		for i, kid := range n.kids {
			e.implies(choices[i], holds)
			e.step(at, choices[i], position{at.state, kid}, choices[i])
			if e.nodes[kid].open {
				e.claim(at).delays = append(e.claim(at).delays, choices[i])
			}
		}
		e.atMostOne(choices)
		e.solver.AddClause(append(choices, holds.Not())...)
	case core.Diamond:
		for target, taken := range e.slots[at.state][e.roles[at.node].slot].targets {
			e.step(at, taken, position{target, n.kids[0]}, taken)
		}
	case core.Box:
		e.proveBox(at)
	}
}

// step makes one claim rest on another whenever taken is true. Ranks never rise along a step, and they fall at a least
// fixed point, so a proof cannot go round one for ever.
func (e *encoding) step(from position, taken sat.Lit, to position, reason sat.Lit) {
	premise, conclusion := e.claim(to), e.claim(from)
	premise.reasons = append(premise.reasons, reason)
	e.solver.AddClause(conclusion.holds.Not(), taken.Not(), premise.holds)
	theirs := e.nodes[to.node].loops
	for i, loop := range e.nodes[from.node].loops {
		if i >= len(theirs) || theirs[i] != loop {
			break
		}
		bounds := premise.ranks[i]
		if loop == from.node {
			bounds = append([]sat.Lit{sat.False}, bounds...)
		}
		for k, within := range conclusion.ranks[i] {
			if k < e.size || loop == from.node {
				e.solver.AddClause(within.Not(), taken.Not(), bounds[k])
			}
		}
	}
}

// ground says that a least fixed point that holds anywhere holds somewhere in its first round, and likewise within
// the last round of each loop around it. If it cannot, the solver then sees so at once, and need not try every path
// that fails to get there.
func (e *encoding) ground(at position) {
	n := e.nodes[at.node]
	if n.op != core.Lfp || at.state > 0 || !e.roles[at.node].beyondStart {
		return
	}
	for i, loop := range n.loops {
		somewhere, ends := e.solver.NewVar(), e.newVars(e.size)
		for state, end := range ends {
			c := e.claim(position{state, at.node})
			holds := c.holds
			if loop != at.node {
				holds = c.ranks[i][0]
			}
			e.implies(holds, somewhere)
			e.implies(end, holds)
			e.implies(end, c.ranks[len(n.loops)-1][1])
		}
		e.solver.AddClause(append(ends, somewhere.Not(), e.beyond)...)
	}
}

// exclude keeps a claim apart from its negation. The other clauses imply as much, but only after a long search.
func (e *encoding) exclude(at position) {
	negation, known := e.negation(at.node)
	if !known {
		return
	}
	if role := e.roles[negation]; role.unfolded {
		e.solver.AddClause(e.claim(at).holds.Not(), e.used[at.state].Not())
	} else if role.beyondStart || role.needed && at.state == 0 {
		e.implies(e.claim(at).holds, e.claim(position{at.state, negation}).holds.Not())
	}
}

// justify forbids claims that the proof does not need, and with them needless edges, which a refutation would
// otherwise have to try in every arrangement.
func (e *encoding) justify(at position) {
	c := e.claim(at)
	e.solver.AddClause(append(c.reasons, c.holds.Not(), e.beyond)...)
}
