package witness

import (
	"slices"

	"github.com/synthls/synthls/modality/internal/core"
	"github.com/synthls/synthls/modality/internal/sat"
	"github.com/synthls/synthls/modality/internal/theory"
)

// slot is the edge that a state has for a diamond, if the proof needs that diamond there. It gives a value to every
// atom that a box asks about: an edge that leaves one free is as good as two edges that do not.
type slot struct {
	guard   int
	idle    bool // the diamond asks nothing of the target
	detour  bool // no diamond asks for it
	exists  sat.Lit
	targets []sat.Lit // by state
	values  []sat.Lit // by index in goal.atoms
}

func (e *encoding) value(s slot, label theory.Lit) sat.Lit {
	value := s.values[e.atomIndex[label.Atom()]]
	if label.Negative() {
		return value.Not()
	}
	return value
}

func (e *encoding) declareEdge(at position) {
	n := e.nodes[at.node]
	if n.op != core.Diamond {
		return
	}
	s := slot{guard: n.guard, idle: n.kids[0] == trueNode, exists: e.claim(at).holds, targets: e.newVars(e.size)}
	for _, taken := range s.targets {
		e.implies(taken, s.exists)
	}
	e.solver.AddClause(append([]sat.Lit{s.exists.Not(), e.beyond}, s.targets...)...)
	e.atMostOne(s.targets)

	e.label(&s)
	e.slots[at.state] = append(e.slots[at.state], s)
}

func (e *encoding) label(s *slot) {
	for _, atom := range e.atoms {
		switch labels := e.guards[s.guard]; {
		case e.table.Entails(labels, atom):
			s.values = append(s.values, sat.True)
		case e.table.Entails(labels, atom.Not()):
			s.values = append(s.values, sat.False)
		default:
			s.values = append(s.values, e.solver.NewVar())
		}
	}
	for _, clause := range e.clauses {
		e.solver.AddClause(e.value(*s, clause[0]), e.value(*s, clause[1]))
	}
}

func (e *encoding) proveBox(at position) {
	n := e.nodes[at.node]
	// reached says, by state, that an edge with the box's labels leads there.
	var reached []sat.Lit
	if n.kids[0] != falseNode {
		reached = e.newVars(e.size)
	}
	var clause []sat.Lit
	for _, s := range e.slots[at.state] {
		clause = clause[:0]
		for _, label := range e.guards[n.guard] {
			clause = append(clause, e.value(s, label).Not())
		}
		if reached == nil {
			e.solver.AddClause(append(clause, s.exists.Not(), e.claim(at).holds.Not())...)
		}
		for target, arrives := range reached {
			e.solver.AddClause(append(clause, s.targets[target].Not(), arrives)...)
		}
	}
	for target, arrives := range reached {
		e.step(at, arrives, position{target, n.kids[0]}, sat.True)
	}
}

// shareTargets sends all idle edges of a state to one target. Where no box tells edges apart by their labels, what
// suits one suits all. A wish for a move could need the others, to reach a state that allows it.
func (e *encoding) shareTargets() {
	if len(e.wishes) > 0 || slices.ContainsFunc(e.needed, func(id int) bool {
		n := e.nodes[id]
		return n.op == core.Box && n.guard != anyLabels && n.kids[0] != falseNode
	}) {
		return
	}
	for _, slots := range e.slots {
		shared := e.newVars(e.size)
		e.atMostOne(shared)
		for _, s := range slots {
			for target, taken := range s.targets {
				if s.idle {
					e.implies(taken, shared[target])
					e.solver.AddClause(s.exists.Not(), shared[target].Not(), taken)
				}
			}
		}
	}
}

// numberBreadthFirst makes the states take their numbers in the order in which a breadth-first search meets them.
// That leaves one of the (size-1)! ways to number a witness, and makes the used states the reachable ones.
func (e *encoding) numberBreadthFirst() bool {
	met := make([]sat.Lit, e.size) // by state: an edge so far leads there
	for state := 1; state < e.size; state++ {
		met[state] = sat.False
	}
	for state, slots := range e.slots {
		if state > 0 {
			e.implies(met[state], e.used[state])
			e.implies(e.used[state], met[state])
			e.implies(e.used[state], e.used[state-1])
			met[state] = sat.True
		}
		for _, s := range slots {
			// An edge leaves the encoded states only once they have all been met.
			e.solver.AddClause(append([]sat.Lit{s.exists.Not(), met[e.size-1]}, s.targets...)...)
			for target := e.size - 1; target > 0; target-- {
				taken := s.targets[target]
				e.implies(taken, e.used[target])
				if target <= state || taken == sat.False {
					continue
				}
				if s.detour {
					e.implies(taken, met[target].Not())
				}
				e.implies(taken, met[target-1])
				now := e.solver.NewVar()
				e.implies(taken, now)
				e.implies(met[target], now)
				e.solver.AddClause(now.Not(), taken, met[target])
				met[target] = now
			}
			if e.abandoned() {
				return false
			}
		}
	}
	return true
}
