package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/synthls/synthls/internal/measure"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

// runsToDecide is how often an outcome must be seen before the result may rest on it. A check that fails one time in three
// then costs the best candidate its place about once in 250 runs, and one that passes as seldom lets a candidate win as often.
const runsToDecide = 5

// confirm measures again, alone, whatever may be an accident of the run rather than a fact about a state.
func (m *measurement) confirm(ctx context.Context) error {
	for j := m.nextInDoubt(); j != nil && ctx.Err() == nil; j = m.nextInDoubt() {
		if err := m.runAlone(ctx, j); err != nil {
			return err
		}
	}
	return nil
}

// runAlone measures a job again, and draws the conclusion if it has now both passed and failed.
func (m *measurement) runAlone(ctx context.Context, j *job) error {
	j.beside = false
	if err := m.run(ctx, 0, j); err != nil {
		return err
	}
	switch {
	case !j.hasPassed || j.failures == 0 || j.evidence.Outcome == report.Unknown:
	case j.failedAlone:
		m.markFlaky(j)
	case !m.colliding[j.check]:
		m.colliding[j.check] = true
		m.warn("check %q failed only beside other checks, so it was measured alone for every state", j.check.ID)
	}
	return nil
}

// repeatPasses makes the next of the runs which show that a candidate did not pass by chance. It reports whether there were any.
func (m *measurement) repeatPasses(ctx context.Context, s *state) (repeated bool, err error) {
	owed := s.passesOwed()
	var needed time.Duration
	for _, j := range owed {
		needed += time.Duration(j.evidence.DurationMS) * time.Millisecond
	}
	switch deadline, _ := ctx.Deadline(); {
	case len(owed) == 0 || ctx.Err() != nil:
		return false, nil
	case time.Until(deadline) < 2*needed: // the request's limit need only allow for the checks that it declares
		m.warn("run_timeout_seconds left no time to repeat the checks of %s, so it may have passed one by chance", s.Name())
		return false, nil
	case m.checker.workers() == 1 || slices.ContainsFunc(owed, func(j *job) bool { return m.colliding[j.check] }):
		return true, m.runAlone(ctx, owed[0])
	}
	var repeats []*job
	for index, j := range owed {
		repeat := *j
		repeat.evidence, repeat.runs = &report.Evidence{}, j.runs+index // each has a cache key of its own
		repeats = append(repeats, &repeat)
	}
	if err := m.runSideBySide(ctx, repeats); err != nil || ctx.Err() != nil {
		return false, err
	}
	for index, j := range owed {
		evidence := *repeats[index].evidence
		if j.evidence.Outcome != report.Passed { // what went wrong stands until it has been measured alone
			evidence = *j.evidence
		}
		j.beside = true
		j.count(evidence)
	}
	return true, nil
}

// passesOwed returns a job for each further time that it must pass.
func (s *state) passesOwed() (owed []*job) {
	if s.Has(spec.Unchanged) || !s.tallied(s.Evidence).Eligible {
		return nil
	}
	for _, j := range s.jobs {
		wanted := runsToDecide
		if j.failures > 0 { // what was taken for a collision may have been chance
			wanted *= 2
		}
		if j.evidence.Outcome == report.Passed && (j.check.Required || !j.check.FailureLoss.IsZero()) {
			owed = append(owed, slices.Repeat([]*job{j}, max(wanted-j.passesInARow, 0))...)
		}
	}
	return owed
}

// confirmPasses makes all the repeats of a candidate that the checks with per_test have chosen.
func (m *measurement) confirmPasses(ctx context.Context, s *state) error {
	for {
		repeated, err := m.repeatPasses(ctx, s)
		if err == nil {
			err = m.confirm(ctx)
		}
		if !repeated || err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
	}
}

func (m *measurement) markFlaky(witness *job) {
	m.flaky = true
	detail := fmt.Sprintf("it is flaky: on the same files, those of %s, it both passed and failed", witness.state.Name())
	for _, j := range m.jobs {
		if j.check == witness.check {
			j.doubt(report.Flaky, detail)
		}
	}
}

// nextInDoubt returns the job that most needs another run, or nil.
func (m *measurement) nextInDoubt() *job {
	if m.flaky { // no state can be eligible now
		return nil
	}
	// A timeout beside other checks may only show a busy machine.
	if j := m.firstJob(func(j *job) bool { return j.beside && (j.evidence.Cause == measure.Timeout || m.colliding[j.check]) }); j != nil {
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
		if j.evidence.Outcome == report.Failed && j.failures < runsToDecide && (j.check.Required || !j.evidence.Loss.IsZero()) {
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
		if j.beside && (wins || j.hasPassed || j.check.Required && !brokenAlone) {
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
