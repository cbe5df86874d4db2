package sat

// guide is the caller's order of decisions. Every other restart follows it instead of the variables' activity, and
// both keep what the other has learnt.
type guide struct {
	decisions []Lit
	done      int // so many are known to have a value
	followed  bool
}

// guidedConflicts is when the guide is given up: it leads to a model soon or not at all, and slows a refutation.
const guidedConflicts = 3_000

// Suggest adds l to the decisions that the solver tries in order. That changes no answer, only how soon it comes.
func (s *Solver) Suggest(l Lit) {
	if s.values[l] == unassigned {
		s.guide.decisions = append(s.guide.decisions, l)
	}
}

// nextDecision returns noLit when every variable has a value.
func (s *Solver) nextDecision() Lit {
	for g := &s.guide; g.followed && g.done < len(g.decisions); g.done++ {
		if l := g.decisions[g.done]; s.values[l] == unassigned {
			return l
		}
	}
	return s.order.next(s.values)
}
