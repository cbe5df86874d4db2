package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/measure"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

// failuresToDecide is how often a failure must be seen before the result may rest on it. A check that fails one time in
// three then costs the best candidate its place about once in 250 runs.
const failuresToDecide = 5

// confirm measures again, alone, whatever may be an accident of the run rather than a fact about a state.
func (m *measurement) confirm(ctx context.Context) error {
	colliding := map[*spec.Check]bool{}
	for ctx.Err() == nil {
		j := m.nextInDoubt(colliding)
		if j == nil {
			break
		}
		before, wasBeside := j.evidence.Outcome, j.beside
		j.beside = false
		if err := m.run(ctx, 0, j); err != nil {
			return err
		}
		switch after := j.evidence.Outcome; {
		case before == after || before == report.Unknown || after == report.Unknown:
		case !wasBeside || after == report.Failed:
			m.markFlaky(j)
			return nil // no state can be eligible now
		case !colliding[j.check]:
			colliding[j.check] = true
			m.warn("check %q failed only beside other checks, so it was measured alone for every state", j.check.ID)
		}
	}
	return nil
}

func (m *measurement) markFlaky(witness *job) {
	detail := fmt.Sprintf("it is flaky: on the same files, those of %s, it both passed and failed", witness.state.Name())
	for _, j := range m.jobs {
		if j.check == witness.check {
			j.doubt(report.Flaky, detail)
		}
	}
}

// nextInDoubt returns the job that most needs another run, or nil.
func (m *measurement) nextInDoubt(colliding map[*spec.Check]bool) *job {
	// A timeout beside other checks may only show a busy machine.
	if j := m.firstJob(func(j *job) bool { return j.beside && (j.evidence.Cause == measure.Timeout || colliding[j.check]) }); j != nil {
		return j
	}
	tallies := make([]report.State, len(m.states))
	for index, s := range m.states {
		tallies[index] = s.tallied(s.Evidence)
	}
	for index, s := range m.states {
		if j := s.inDoubt(&tallies[index], bestOf(slices.Concat(tallies[:index], tallies[index+1:]))); j != nil {
			return j
		}
	}
	return nil
}

// bestOf returns nil if no state is eligible.
func bestOf(states []report.State) (best *report.State) {
	for index := range states {
		if s := &states[index]; s.Eligible && (best == nil || report.Compare(s, best) < 0) {
			best = s
		}
	}
	return best
}

// inDoubt returns a failure of the state that cannot be left as it is, given its tally and its best rival.
func (s *state) inDoubt(now, rival *report.State) *job {
	if !now.Complete {
		return nil
	}
	var unsettled []*job
	hoped := slices.Clone(s.Evidence)
	for index, j := range s.jobs {
		if j.evidence.Outcome == report.Failed && j.failures < failuresToDecide && (j.check.Required || !j.evidence.Loss.IsZero()) {
			unsettled = append(unsettled, j)
			hoped[index].Outcome, hoped[index].Loss = report.Passed, spec.Loss{}
		}
	}
	// The heaviest comes first, as it alone may settle the matter.
	slices.SortStableFunc(unsettled, func(a, b *job) int {
		return cmp.Or(compareBools(b.check.Required, a.check.Required),
			now.Losses[b.scenario.ID].Compare(now.Losses[a.scenario.ID]), b.evidence.Loss.Compare(a.evidence.Loss))
	})
	wins := now.Eligible && (rival == nil || report.Compare(now, rival) < 0)
	if best := s.tallied(hoped); len(unsettled) > 0 && !wins && best.Eligible && (rival == nil || report.Compare(&best, rival) <= 0) {
		return unsettled[0]
	}
	// Even where the result does not hang on it, no state is called broken, and no winner is charged, for a collision.
	brokenAlone := slices.ContainsFunc(s.jobs, func(j *job) bool { return j.check.Required && j.evidence.Outcome == report.Failed && !j.beside })
	for _, j := range unsettled {
		if j.beside && (wins || j.check.Required && !brokenAlone) {
			return j
		}
	}
	return nil
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
