package witness

import (
	"slices"

	"github.com/synthls/synthls/modality/internal/sat"
)

// grantWishes makes the assumption of each wish ask for the edges that grant it.
func (e *encoding) grantWishes() {
	for i, w := range e.wishes {
		if w.node == falseNode { // a move that no commit can make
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
			if w.preference == noDeadEnds {
				e.leave(state, e.wanted[i], here)
			}
		}
		if w.preference == everyMove {
			e.atMostOne(places)
			e.solver.AddClause(append(places, e.wanted[i].Not(), e.beyond)...)
		}
	}
}

// leave gives a state an edge if that is wanted. It gets a filler only if its proof has no edge anyway.
func (e *encoding) leave(state int, wanted, filler sat.Lit) {
	ways := []sat.Lit{wanted.Not(), e.used[state].Not()}
	for i, s := range e.slots[state] {
		if s.detour {
			break
		}
		ways = append(ways, s.exists)
		if i != e.roles[anyMoveNode].slot {
			e.implies(filler, s.exists.Not())
		}
	}
	e.solver.AddClause(ways...)
}

// declareDetours lets each state be entered by one edge that no diamond asks for, since the way to a state that allows
// a wished move may need it. The candidates for that edge share their labels.
func (e *encoding) declareDetours() {
	var reasons []sat.Lit
	for i, w := range e.wishes {
		if w.preference == everyMove {
			reasons = append(reasons, e.wanted[i])
		}
	}
	if len(reasons) == 0 {
		return
	}
	allowed := e.solver.NewVar()
	e.solver.AddClause(append(reasons, allowed.Not())...)
	for target := 1; target < e.size; target++ {
		detour := slot{guard: anyLabels, detour: true}
		e.label(&detour)
		for source := range target {
			detour.exists, detour.targets = e.solver.NewVar(), slices.Repeat([]sat.Lit{sat.False}, e.size)
			detour.targets[target] = detour.exists
			e.implies(detour.exists, allowed)
			e.implies(detour.exists, e.used[source])
			e.slots[source] = append(e.slots[source], detour)
		}
	}
}
