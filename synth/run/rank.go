package run

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/synthls/synthls/synth/spec"
)

const (
	reasonTie          = "equal measured risk and cost for distinct resultant states"
	reasonNoneEligible = "no candidate has complete hard-condition and risk evidence"
)

// coordinates is the policy: less is better, and each outweighs all that follow it.
var coordinates = []struct {
	name    string
	compare func(a, b *State) int
	value   func(*State) string
}{
	{"worst-case loss",
		func(a, b *State) int { return a.WorstLoss.Compare(b.WorstLoss) },
		func(s *State) string { return s.WorstLoss.String() }},
	{"total loss",
		func(a, b *State) int { return a.TotalLoss.Compare(b.TotalLoss) },
		func(s *State) string { return s.TotalLoss.String() }},
	{"changed paths",
		func(a, b *State) int { return cmp.Compare(len(a.ChangedPaths), len(b.ChangedPaths)) },
		func(s *State) string { return strconv.Itoa(len(s.ChangedPaths)) }},
	{"changed bytes",
		func(a, b *State) int { return cmp.Compare(a.ChangedBytes, b.ChangedBytes) },
		func(s *State) string { return strconv.Itoa(s.ChangedBytes) }},
}

func compareStates(a, b *State) int {
	for _, coordinate := range coordinates {
		if order := coordinate.compare(a, b); order != 0 {
			return order
		}
	}
	return 0
}

func dominates(a, b *State) bool {
	for _, coordinate := range coordinates {
		if coordinate.compare(a, b) > 0 {
			return false
		}
	}
	return compareStates(a, b) < 0
}

// difference names the coordinate that decides between two states, with a's value first.
func difference(a, b *State) string {
	for _, coordinate := range coordinates {
		if coordinate.compare(a, b) != 0 {
			return fmt.Sprintf("%s, %s against %s", coordinate.name, coordinate.value(a), coordinate.value(b))
		}
	}
	return "nothing"
}

func (s *State) has(candidate string) bool { return slices.Contains(s.Candidates, candidate) }

// name picks one of a state's candidates, whatever order they were declared in.
func (s *State) name() string {
	if s.has(spec.Unchanged) {
		return spec.Unchanged
	}
	return slices.Min(s.Candidates)
}

// ranking returns the eligible states, best first.
func (r *Report) ranking() []*State {
	var eligible []*State
	for index := range r.States {
		if r.States[index].Eligible {
			eligible = append(eligible, &r.States[index])
		}
	}
	slices.SortFunc(eligible, func(a, b *State) int { return cmp.Or(compareStates(a, b), cmp.Compare(a.name(), b.name())) })
	return eligible
}

// rank records dominance and the disposition.
func (r *Report) rank() {
	ranking := r.ranking()
	if len(ranking) == 0 {
		r.Disposition, r.Reason = BoundedResidual, reasonNoneEligible
		return
	}
	best := ranking[0]
	var first []string
	for _, s := range ranking {
		for _, other := range ranking {
			if dominates(s, other) {
				s.Dominates = append(s.Dominates, other.Candidates...)
			}
		}
		slices.Sort(s.Dominates)
		if compareStates(s, best) == 0 {
			first = append(first, s.name())
		}
	}
	if len(first) > 1 {
		r.Disposition, r.Reason, r.Tied = BoundedResidual, reasonTie, first
		return
	}
	r.Reason = best.name() + " is the only eligible state"
	if len(ranking) > 1 {
		r.Reason = fmt.Sprintf("%s beats %s on %s", best.name(), ranking[1].name(), difference(best, ranking[1]))
	}
	if best.has(spec.Unchanged) {
		r.Disposition = NoChange
		return
	}
	r.Disposition, r.Selected = CandidateReady, best.name()
}
