package witness

import (
	"context"
	"slices"

	"github.com/synthls/synthls/modality/internal/core"
	"github.com/synthls/synthls/modality/internal/sat"
	"github.com/synthls/synthls/modality/internal/theory"
)

// Limits of one encoding. States are bits of a word.
const (
	largestSize = 64
	memoryLimit = 128 << 20
)

// bytesPerConflict is how much can be encoded in the time of one conflict.
const bytesPerConflict = 8 << 10

// encoding is a set of clauses whose models are the witnesses of at most size states, each with a proof: for every
// state, the subformulas that the proof needs there, the disjunct it picks, and the edge it follows for each diamond.
//
// Nothing is lost by looking only at such edges. Given any witness, keep one proof of it and delete the edges that
// the proof does not follow: every diamond keeps its edge, and boxes only get easier.
//
// A least fixed point has a rank, which may not rise along the proof and falls each time round. Other clauses only spare
// the solver work: states are numbered breadth first, and a subformula is true only where the proof needs it.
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
	delays  []sat.Lit // of a disjunction: the choices that go on round a fixed point
	// ranks has, for each of the node's loops, a literal for each k: the claim holds with at most k more rounds of it.
	ranks [][]sat.Lit
}

// position names a claim.
type position struct{ state, node int }

// encode returns nil if the context ends or the clauses pass the memory limit.
func encode(ctx context.Context, g *goal, size int) *encoding {
	e := &encoding{goal: g, solver: sat.New(), ctx: ctx, size: size}
	defer func() { g.effort += 1 + e.solver.Bytes()/bytesPerConflict }()
	e.beyond, e.wanted = e.solver.NewVar(), e.newVars(len(g.wishes))
	e.used = append([]sat.Lit{sat.True}, e.newVars(size-1)...)
	e.implies(e.beyond, e.used[size-1])
	e.claims, e.slots = make([][]claim, size), make([][]slot, size)
	if !e.each(e.declare, e.declareEdge) {
		return nil
	}
	e.declareDetours()
	if !e.each(e.prove, e.exclude, e.ground) {
		return nil
	}
	e.meet()
	e.grantWishes()
	e.shareTargets()
	if !e.each(e.justify) || !e.numberBreadthFirst() {
		return nil
	}
	e.guide()
	e.claims = nil
	return e
}

func (e *encoding) abandoned() bool { return e.solver.Bytes() > memoryLimit || e.ctx.Err() != nil }

// each makes each pass over every claim, and reports whether it got to the end.
func (e *encoding) each(passes ...func(position)) bool {
	for _, visit := range passes {
		for state := range e.size {
			for _, id := range e.needed {
				if state > 0 && !e.roles[id].beyondStart {
					break
				}
				visit(position{state, id})
				if e.abandoned() {
					return false
				}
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

// decode reads the witness out of the solver's model.
func (e *encoding) decode() *model {
	m := &model{problem: e.problem}
	for from, slots := range e.slots {
		for _, s := range slots {
			for to, taken := range s.targets {
				if !e.solver.Value(taken) {
					continue
				}
				m.addEdge(from, to, e.guards[s.guard], e.chosenLabels(s))
			}
		}
	}
	return m
}

func (e *encoding) chosenLabels(s slot) []theory.Lit {
	labels := make([]theory.Lit, len(e.atoms))
	for i, atom := range e.atoms {
		labels[i] = atom
		if !e.solver.Value(s.values[i]) {
			labels[i] = atom.Not()
		}
	}
	return labels
}

// learnClash looks for an edge of the solver's model whose labels clash in more than pairs, which is all that the clauses
// start with. It rules the clash out on every edge, and reports whether there was one.
func (e *encoding) learnClash() bool {
	if !e.crowded() {
		return false
	}
	slots := slices.Concat(e.slots...)
	for _, s := range slots {
		labels := slices.Concat(e.guards[s.guard], e.chosenLabels(s))
		if !e.solver.Value(s.exists) || e.table.Consistent(labels) {
			continue
		}
		clash := e.table.Clash(labels)
		for _, other := range slots {
			clause := []sat.Lit{other.exists.Not()}
			for _, label := range clash {
				switch {
				case slices.Contains(e.guards[other.guard], label):
				case e.asksAbout(label):
					clause = append(clause, e.value(other, label).Not())
				default:
					clause = append(clause, sat.True) // this edge does not have it
				}
			}
			e.solver.AddClause(clause...)
		}
		return true
	}
	return false
}

// guide suggests building the witness as one would by hand, a state at a time: put off nothing that can be done now,
// add no edge without need, and lead each edge to the earliest state that will do. Left to itself, the solver spends
// states on copies of others, and is slow to see that this is why it runs out of them.
func (e *encoding) guide() {
	for state, claims := range e.claims {
		for _, c := range claims {
			for _, choice := range c.delays {
				e.solver.Suggest(choice.Not())
			}
		}
		for _, s := range e.slots[state] {
			e.solver.Suggest(s.exists.Not())
			for _, taken := range slices.Backward(s.targets) {
				e.solver.Suggest(taken.Not())
			}
		}
	}
}
