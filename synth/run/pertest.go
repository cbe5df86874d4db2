package run

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/synth/judge"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

// testCheck is a check with per_test in one scenario.
type testCheck struct {
	*spec.Check
	scenario *spec.Scenario
}

func (t *trial) testChecks() (checks []testCheck) {
	for i := range t.request.Scenarios {
		for k := range t.request.Checks {
			if t.request.Checks[k].PerTest {
				checks = append(checks, testCheck{&t.request.Checks[k], &t.request.Scenarios[i]})
			}
		}
	}
	return checks
}

// lossOf returns what a number of tests that do not pass cost.
func (c testCheck) lossOf(tests int) spec.Loss {
	if c.FailureLoss.IsZero() {
		return spec.WholeLoss(tests)
	}
	return c.FailureLoss.Times(tests)
}

func (t *trial) judgesByTests() bool {
	return slices.ContainsFunc(t.request.Checks, func(check spec.Check) bool { return check.PerTest })
}

func (t *trial) layout() judge.Layout {
	layout := judge.Layout{IsTest: t.rules.Tests.Covers, Image: t.source.Image}
	for _, file := range t.source.Tests {
		if t.source.RealPath(file) == file && !t.source.InDependency(file) {
			layout.TestFiles = append(layout.TestFiles, file)
		}
	}
	for _, file := range t.source.Source {
		if judge.MayHoldTests(file) && t.source.RealPath(file) == file {
			layout.InlineTestFiles = append(layout.InlineTestFiles, file)
		}
	}
	for _, check := range t.request.Checks {
		layout.Scripts = append(layout.Scripts, check.Words()...)
	}
	return layout
}

// judgeByTests runs the checks with per_test, after the others have had their say.
func (t *trial) judgeByTests(ctx context.Context) (err error) {
	checks := t.testChecks()
	if len(checks) == 0 {
		return nil
	}
	c := judge.Case{TestsFrom: t.testsFrom, Layout: t.layout(), Checks: len(checks)}
	var states []*state
	var soFar []report.State
	for index, s := range t.states {
		if index > 0 && len(s.Causes) > 0 {
			continue
		}
		changes, err := s.changes(ctx)
		if err != nil {
			return err
		}
		states, soFar = append(states, s), append(soFar, s.tallied(s.Evidence))
		c.Candidates = append(c.Candidates, judge.Candidate{Name: s.Name(), Changes: changes, Excluded: !soFar[len(soFar)-1].Eligible})
	}
	if len(states) == 1 && t.comparison != nil { // no candidate could be made, and nobody should wait for a suite to learn that
		return nil
	}
	c.CompareLosses = func(a, b *judge.Result) int {
		return report.CompareLosses(withLosses(soFar[a.Index], checks, a), withLosses(soFar[b.Index], checks, b))
	}
	l, err := t.openLab(ctx, checks, len(states))
	if err != nil {
		return err
	}
	if t.verdict, err = judge.Decide(ctx, c, l); err == nil {
		err = l.sendCanaries(ctx, t.verdict)
	}
	if err == nil {
		err = l.confirmOtherChecks(ctx, states[t.verdict.Best])
	}
	for index, s := range states {
		s.judged = t.verdict.Results[index]
	}
	for _, warning := range t.verdict.Warnings {
		t.warn("%s", warning)
	}
	t.report.Tests = testsOf(t.verdict, states, checks)
	return errors.Join(err, l.close())
}

// confirmOtherChecks repeats the checks without per_test on the state that the tests chose.
func (l *lab) confirmOtherChecks(ctx context.Context, best *state) error {
	if len(best.passesOwed()) == 0 || l.verdict.Withheld != "" {
		return nil
	}
	l.byStatus.checker = l.checker
	err := l.byStatus.confirmPasses(ctx, best)
	if now := best.tallied(best.Evidence); !now.Eligible {
		l.verdict.Withheld = best.Name() + " does best in the tests, but " + now.Causes[0]
	}
	return err
}

func withLosses(s report.State, checks []testCheck, result *judge.Result) *report.State {
	earlier := s.Losses
	s.Losses, s.WorstLoss, s.TotalLoss = map[string]spec.Loss{}, spec.Loss{}, spec.Loss{}
	for scenario, loss := range earlier {
		s.AddLoss(scenario, loss)
	}
	for index, check := range checks {
		s.AddLoss(check.scenario.ID, check.lossOf(result.Losses[index]))
	}
	return &s
}

// withTests adds to a state what its tests showed.
func withTests(tallied report.State, checks []testCheck, result *judge.Result, layout judge.Layout) report.State {
	s := *withLosses(tallied, checks, result)
	if s.Eligible {
		s.Doubt = report.Place(result.Doubt)
	}
	s.Causes = slices.Concat(s.Causes, result.Causes)
	s.Eligible, s.Complete = len(s.Causes) == 0, s.Complete && !result.Unmeasured
	_, tests := layout.Split(result.Proposal)
	s.ChangedPaths, s.ChangedBytes, s.ChangedTests = patch.Paths(result.Code), result.Bytes, patch.Paths(tests)
	s.Digest = patch.Digest(result.Proposal)
	s.Tests = &report.StateTests{Fixes: listOf(result.Fixes), Breaks: listOf(result.Breaks), NotRun: listOf(result.NotRun),
		Failing: listOf(result.Failing), Lacks: listOf(result.Lacks)}
	for _, m := range result.Measurements {
		for index, run := range m.Checks {
			s.Evidence = append(s.Evidence, evidenceOf(checks[index], m, run))
		}
	}
	return s
}

func evidenceOf(check testCheck, m judge.Measurement, run judge.CheckRun) report.Evidence {
	evidence := report.Evidence{Scenario: check.scenario.ID, Check: check.ID, Required: check.Required, PerTest: true, Outcome: report.Passed,
		ExitStatus: run.ExitStatus, DurationMS: run.DurationMS, Output: run.Output, Truncated: run.Truncated,
		Runs: m.Times, Remeasured: m.Times > 1, OwnTests: m.OwnTests, TestsFrom: m.TestsFrom, Reused: m.Recalled}
	switch detail := cmp.Or(run.Unknown, run.Unusable); {
	case detail != "":
		evidence.Outcome, evidence.Cause, evidence.Detail = report.Unknown, cmp.Or(report.Cause(run.Cause), report.UnusableResults), detail
	case !run.Passed():
		evidence.Outcome = report.Failed
	}
	return evidence
}

// A report names a bounded number of tests, and shows a bounded part of what each printed.
const (
	maxTestsNamed = 20
	maxTestOutput = 2 << 10
)

func listOf(tests []judge.Test) report.TestList {
	list := report.TestList{Count: len(tests)}
	for _, test := range tests[:min(len(tests), maxTestsNamed)] {
		list.Names = append(list.Names, test.String())
	}
	return list
}

func testsOf(verdict *judge.Verdict, states []*state, checks []testCheck) *report.Tests {
	tests := &report.Tests{Runners: verdict.Runners, Runs: verdict.Runs,
		FailEverywhere: listOf(verdict.FailEverywhere), Flaky: listOf(verdict.Flaky)}
	for _, row := range verdict.Telling {
		telling := report.TellingTest{Name: row.String(), Suite: row.Suite, From: row.From, Check: checks[row.Check].ID,
			Scenario: checks[row.Check].scenario.ID, Outcomes: map[string]string{}, Output: map[string]string{}}
		for index, s := range states {
			if row.Outcomes[index] != "" {
				telling.Outcomes[s.Name()] = row.Outcomes[index]
			}
			if output := row.Outputs[index]; output != "" {
				telling.Output[s.Name()] = text.Excerpt(output, maxTestOutput)
			}
		}
		tests.Telling = append(tests.Telling, telling)
	}
	return tests
}
