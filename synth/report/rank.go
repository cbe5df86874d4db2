package report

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

type coordinate struct {
	name    string
	compare func(a, b *State) int
	value   func(*State) string
}

// coordinates is the policy: less is better, and each outweighs all that follow it.
var coordinates = []coordinate{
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

// lossCoordinates is how many of the coordinates are losses. The others are sizes.
const lossCoordinates = 2

func compareBy(policy []coordinate, a, b *State) int {
	for _, coordinate := range policy {
		if order := coordinate.compare(a, b); order != 0 {
			return order
		}
	}
	return 0
}

// CompareLosses orders two states by their losses alone.
func CompareLosses(a, b *State) int { return compareBy(coordinates[:lossCoordinates], a, b) }

// Compare orders two states by the policy: the better comes first. Being small does not put a candidate that fixes no
// test before one that does.
func Compare(a, b *State) int {
	switch order := CompareLosses(a, b); {
	case order != 0:
		return order
	case a.fixesNothing() == b.fixesNothing():
		return compareBy(coordinates[lossCoordinates:], a, b)
	case a.fixesNothing():
		return 1
	}
	return -1
}

func dominates(a, b *State) bool {
	for _, coordinate := range coordinates {
		if coordinate.compare(a, b) > 0 {
			return false
		}
	}
	return Compare(a, b) < 0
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

// Has reports whether a candidate gives the state.
func (s *State) Has(candidate string) bool { return slices.Contains(s.Candidates, candidate) }

// Name picks one of a state's candidates, whatever order they were declared in.
func (s *State) Name() string {
	if s.Has(spec.Unchanged) {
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
	slices.SortFunc(eligible, func(a, b *State) int { return cmp.Or(Compare(a, b), cmp.Compare(a.Name(), b.Name())) })
	return eligible
}

// Rank records dominance and the disposition.
func (r *Report) Rank() {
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
		if Compare(s, best) == 0 {
			first = append(first, s.Name())
		}
	}
	if len(first) > 1 {
		r.Disposition, r.Reason, r.Tied = BoundedResidual, reasonTie, first
		if r.Tests != nil {
			r.Reason += "; the tests cannot tell them apart"
		}
		return
	}
	r.Reason = best.Name() + " is the only eligible state"
	if len(ranking) > 1 {
		r.Reason = fmt.Sprintf("%s beats %s on %s", best.Name(), ranking[1].Name(), difference(best, ranking[1]))
	}
	if r.Tests != nil {
		r.Reason = r.reasonByTests(ranking)
	}
	if best.Has(spec.Unchanged) {
		r.Disposition = NoChange
		return
	}
	r.Disposition, r.Selected = CandidateReady, best.Name()
}

// Abandon withdraws any selection, because the run did not reach its end or left too much unknown.
func (r *Report) Abandon(failure error) {
	r.Disposition, r.Reason, r.Selected, r.ProposalID = BoundedResidual, failure.Error(), "", ""
	r.Tied, r.Merge = nil, ""
}

// Disqualify adds a cause for which the state is not eligible.
func (s *State) Disqualify(format string, args ...any) {
	s.Causes = append(s.Causes, fmt.Sprintf(format, args...))
}

// AddLoss charges a loss to a scenario.
func (s *State) AddLoss(scenario string, loss spec.Loss) {
	sum := s.Losses[scenario]
	if !loss.IsZero() {
		sum, s.TotalLoss = sum.Add(loss), s.TotalLoss.Add(loss)
		if sum.Compare(s.WorstLoss) > 0 {
			s.WorstLoss = sum
		}
	}
	s.Losses[scenario] = sum
}
