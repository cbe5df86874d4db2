package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/synth/spec"
)

// Place is where a candidate stands after a run.
type Place string

// The places.
const (
	Won        Place = "won"
	Tied       Place = "tied"
	Lost       Place = "lost"
	Ineligible Place = "ineligible"
	Unranked   Place = "unranked" // eligible, in a run that selected nothing because too much is unknown
	Level      Place = "level"    // only its size puts it behind the winner
	Picked     Place = "picked"

	// These are ineligible too, but only for something that a person may overrule or resolve.
	ChangesTests Place = "changes tests"
	Unverified   Place = "unverified"
	Conflicts    Place = "conflicts"
)

// CandidateResult is one candidate's result, for people.
type CandidateResult struct {
	Place Place
	Why   string
	State *State
}

// String gives the place and the coordinates, short enough to stand beside the candidate.
func (s CandidateResult) String() string {
	if !s.State.Eligible {
		return fmt.Sprintf("%s: %s", s.Place, text.Excerpt(s.State.Causes[0], 100))
	}
	var figures []string
	for _, coordinate := range coordinates {
		figures = append(figures, coordinate.name+" "+coordinate.value(s.State))
	}
	return fmt.Sprintf("%s: %s", s.Place, strings.Join(figures, ", "))
}

// Result returns the result of a candidate, or false if the run did not take it in.
func (r *Report) Result(candidate string) (CandidateResult, bool) {
	index := slices.IndexFunc(r.States, func(s State) bool { return s.Has(candidate) })
	if index < 0 {
		return CandidateResult{}, false
	}
	s := &r.States[index]
	if r.Picked && s.Has(r.Selected) {
		return CandidateResult{Picked, r.Reason, s}, true
	}
	if !s.Eligible {
		return CandidateResult{cmp.Or(s.Doubt, Ineligible), strings.Join(s.Causes, "; "), s}, true
	}
	switch best := r.ranking()[0]; {
	case slices.Contains(r.Tied, s.Name()):
		return CandidateResult{Tied, "equal on every coordinate: " + strings.Join(r.Tied, ", "), s}, true
	case r.Disposition == BoundedResidual && len(r.Tied) == 0:
		return CandidateResult{Unranked, r.Reason, s}, true
	case s == best && !r.Picked:
		return CandidateResult{Won, r.Reason, s}, true
	case s == best:
		return CandidateResult{cmp.Or(s.Result, Won), "it ranks first, but a person picked " + r.Selected, s}, true
	case CompareLosses(s, best) == 0 && s.fixesNothing():
		return CandidateResult{Level, "no test shows that it fixes anything", s}, true
	case CompareLosses(s, best) == 0 && (r.Origin == OriginCompare || r.Tests != nil):
		return CandidateResult{Level, fmt.Sprintf("only size puts it behind %s: %s", best.Name(), difference(s, best)), s}, true
	default:
		return CandidateResult{Lost, r.whyBehind(s, best), s}, true
	}
}

// Results lists the states best first, and the ineligible ones last.
func (r *Report) Results() []CandidateResult {
	states := r.ranking()
	for index := range r.States {
		if !r.States[index].Eligible {
			states = append(states, &r.States[index])
		}
	}
	results := make([]CandidateResult, len(states))
	for index, s := range states {
		results[index], _ = r.Result(s.Name())
	}
	return results
}

// Figures returns the four coordinates as text. One that was not measured is "unknown".
func (s *State) Figures() []string {
	var figures []string
	for _, coordinate := range coordinates {
		figures = append(figures, coordinate.value(s))
	}
	if !s.Complete {
		figures[0], figures[1] = "unknown", "unknown"
	}
	if len(s.Paths()) == 0 && !s.Has(spec.Unchanged) { // it could not be made
		figures[2], figures[3] = "unknown", "unknown"
	}
	return figures
}

// Undecided reports whether a comparison selected nothing because too much is unknown.
func (r *Report) Undecided() bool {
	return r.Origin == OriginCompare && r.Disposition == BoundedResidual && len(r.Tied) == 0 && slices.ContainsFunc(r.States, func(s State) bool {
		return s.Eligible || slices.ContainsFunc(s.Evidence, func(e Evidence) bool { return e.Outcome == Unknown })
	})
}

// Summary is Headline for where no table goes with it: if nothing was eligible, it gives one cause.
func (r *Report) Summary() string {
	if last := len(r.States) - 1; strings.HasPrefix(r.Reason, reasonNoneEligible) && last >= 0 {
		return fmt.Sprintf("Nothing selected: %s (%s: %s).", r.Reason, r.States[last].Name(), r.States[last].Causes[0])
	}
	return r.Headline()
}

// Headline says in one line how the run ended.
func (r *Report) Headline() string {
	switch {
	case r.Disposition == CandidateReady:
		return fmt.Sprintf("Proposal %s is ready for review: %s.", r.ProposalID, r.Reason)
	case r.Disposition == NoChange:
		return fmt.Sprintf("No change: %s.", r.Reason)
	case len(r.Tied) > 0:
		return fmt.Sprintf("Nothing selected: %s (%s).", r.Reason, strings.Join(r.Tied, ", "))
	case strings.HasPrefix(r.Reason, reasonNoneEligible):
		return fmt.Sprintf("Nothing selected: %s. Each fails something that is required, or could not be measured.", r.Reason)
	}
	return fmt.Sprintf("Nothing selected: %s.", r.Reason)
}
