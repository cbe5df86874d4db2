package witness

import "slices"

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
