package witness

import (
	"context"

	"github.com/synthls/synthls/modality/internal/core"
	"github.com/synthls/synthls/modality/internal/sat"
	"github.com/synthls/synthls/modality/internal/theory"
)

// Limits of one encoding. States are bits of a word.
const (
	largestSize = 64
	memoryLimit = 192 << 20
)

// encoding is a set of clauses whose models are the witnesses of at most size states, each with a proof: for every
// state, the subformulas that the proof needs there, the disjunct it picks, and the edge it follows for each diamond.
//
// Nothing is lost by looking only at such edges. Given any witness, keep one proof of it and delete the edges that
// the proof does not follow: every diamond keeps its edge, and boxes only get easier.
type encoding struct {
	*goal
	solver *sat.Solver
	ctx    context.Context
	size   int

	claims [][]claim // by state and node
	slots  [][]slot  // by state
	used   []sat.Lit // by state: whether it is part of the witness
	wanted []sat.Lit // by wish: the assumption that asks for it
	// beyond lets the proof go on in states that are not encoded. Solving assumes it false; a refutation that does
	// not need that assumption holds for every size.
	beyond sat.Lit
}

// claim is a subformula at a state.
type claim struct {
	holds   sat.Lit
	reasons []sat.Lit // the steps of the proof that lead here
	// ranks has, for each of the node's loops, a literal for each k: the claim holds with at most k more rounds of it.
	ranks [][]sat.Lit
}

// position names a claim.
type position struct{ state, node int }

// encode returns nil if the context ends or the clauses pass the memory limit.
func encode(ctx context.Context, g *goal, size int) *encoding {
	e := &encoding{goal: g, solver: sat.New(), ctx: ctx, size: size}
	e.beyond, e.wanted = e.solver.NewVar(), e.newVars(len(g.wishes))
	e.used = append([]sat.Lit{sat.True}, e.newVars(size-1)...)
	e.claims, e.slots = make([][]claim, size), make([][]slot, size)
	for _, pass := range []func(position){e.declare, e.declareEdge, e.prove, e.exclude, e.ground} {
		if !e.each(pass) {
			return nil
		}
	}
	e.grantWishes()
	e.shareTargets()
	if !e.each(e.justify) || !e.numberBreadthFirst() {
		return nil
	}
	e.claims = nil
	return e
}

func (e *encoding) abandoned() bool { return e.solver.Bytes() > memoryLimit || e.ctx.Err() != nil }

// each visits every claim, and reports whether it got to the end.
func (e *encoding) each(visit func(position)) bool {
	for state := range e.size {
		for _, id := range e.needed {
			if state > 0 && !e.roles[id].beyondStart {
				continue
			}
			if visit(position{state, id}); e.abandoned() {
				return false
			}
		}
	}
	return true
}

func (e *encoding) newVars(count int) []sat.Lit {
	lits := make([]sat.Lit, count)
	for i := range lits {
		lits[i] = e.solver.NewVar()
	}
	return lits
}

func (e *encoding) implies(cause, effect sat.Lit) { e.solver.AddClause(cause.Not(), effect) }

func (e *encoding) atMostOne(lits []sat.Lit) {
	earlier := sat.False
	for i, l := range lits {
		e.implies(l, earlier.Not())
		if i == 0 {
			earlier = l
		} else if i < len(lits)-1 {
			soFar := e.solver.NewVar()
			e.implies(earlier, soFar)
			e.implies(l, soFar)
			earlier = soFar
		}
	}
}

func (e *encoding) claim(at position) *claim { return &e.claims[at.state][e.roles[at.node].index] }

func (e *encoding) declare(at position) {
	if e.claims[at.state] == nil {
		e.claims[at.state] = make([]claim, len(e.needed))
	}
	c, role := e.claim(at), e.roles[at.node]
	switch {
	case at.node == falseNode:
		c.holds = sat.False
	case at.node == trueNode, role.atStart && at.state == 0, role.everywhere && e.nodes[at.node].op == core.Box:
		c.holds, c.reasons = sat.True, []sat.Lit{sat.True}
	case role.everywhere:
		c.holds, c.reasons = e.used[at.state], []sat.Lit{sat.True}
	default:
		c.holds = e.solver.NewVar()
		e.implies(c.holds, e.used[at.state])
	}
	// A least fixed point over n states is reached within n rounds.
	for range e.nodes[at.node].loops {
		within := append(e.newVars(e.size), c.holds)
		for k := range e.size {
			e.implies(within[k], within[k+1])
		}
		c.ranks = append(c.ranks, within)
	}
}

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

func (e *encoding) grantWishes() {
	for i, w := range e.wishes {
		if w.node == falseNode {
			e.solver.AddClause(e.wanted[i].Not())
			continue
		}
		places := e.newVars(e.size)
		for state, here := range places {
			c := e.claim(position{state, w.node})
			c.reasons = append(c.reasons, here)
			e.implies(here, c.holds)
			e.implies(here, e.used[state])
			e.implies(here, e.wanted[i])
			if w.preference == NoDeadEnds {
				ways := []sat.Lit{e.wanted[i].Not(), e.used[state].Not()}
				for _, edge := range e.slots[state] {
					if ways = append(ways, edge.exists); edge.guard != anyLabels || edge.exists != c.holds {
						e.implies(here, edge.exists.Not())
					}
				}
				e.solver.AddClause(ways...)
			}
		}
		if w.preference == EveryMove {
			e.atMostOne(places)
			e.solver.AddClause(append(places, e.wanted[i].Not(), e.beyond)...)
		}
	}
}

// decode reads the witness out of the solver's model.
func (e *encoding) decode() *model {
	m := &model{problem: e.problem}
	for from, slots := range e.slots {
		for _, s := range slots {
			for to, taken := range s.targets {
				if !e.solver.Value(taken) {
					continue
				}
				labels := make([]theory.Lit, len(e.atoms))
				for i, atom := range e.atoms {
					if labels[i] = atom; !e.solver.Value(s.values[i]) {
						labels[i] = atom.Not()
					}
				}
				m.addEdge(from, to, e.guards[s.guard], labels)
			}
		}
	}
	return m
}
