package judge

import (
	"maps"
	"slices"
)

// The table of telling tests has a bounded size, whatever the suite's.
const (
	maxFailingRows = 50
	maxAbsentRows  = 10
)

func (a *assessment) verdict() *Verdict {
	v := &Verdict{Best: a.best, Withheld: a.withheld, Runs: a.runs}
	final := len(a.wanted) == 0
	for _, s := range a.results {
		if !a.scored {
			s.Unmeasured = true
			s.disqualify("its result is unknown: the run ended before every candidate was measured")
		}
		s.Fixes = a.list(slices.Concat(s.fixes, s.newFixes))
		if len(s.Fixes) > 1 {
			s.Fixes = realOnes(s.Fixes)
		}
		s.Breaks, s.NotRun, s.Failing, s.Lacks = a.list(s.breaks), a.list(s.notRun), a.list(s.failing), a.list(s.lacks)
		if len(s.own.changes) == 0 && !s.isUnchanged() && len(s.Proposal) == len(s.Changes) && len(a.common[0].changes) > 0 {
			s.Proposal = a.Layout.changesTo(a.combine(s.entry, a.common[0]))
		}
		s.Measurements = a.measurementsOf(s.entry)
		for _, m := range s.Measurements {
			for _, check := range m.Checks {
				if s.isUnchanged() || len(s.Causes) == 0 {
					v.Runners = append(v.Runners, check.Runners...)
				}
			}
		}
		v.Results = append(v.Results, &s.Result)
	}
	slices.Sort(v.Runners)
	v.Runners = slices.Compact(v.Runners)
	if final && len(a.contests) > 0 {
		flaky := slices.DeleteFunc(slices.Collect(maps.Keys(a.flaky)), func(t testNumber) bool {
			return !slices.ContainsFunc(a.contests, func(c *contest) bool { return c.expected.of(t).has(failed | skipped) })
		})
		v.Flaky, v.FailEverywhere, v.Telling = a.list(flaky), a.list(a.failingEverywhere()), a.tellingRows()
	}
	if len(a.colliding) > 0 {
		a.warn("%s failed only beside other runs, by collision or by rare chance, so the runs after that were made alone", a.name(a.colliding))
	}
	v.Warnings = slices.Compact(a.warnings)
	return v
}

// realOnes leaves out the suites and statuses, unless there is nothing else.
func realOnes(tests []Test) []Test {
	if !slices.ContainsFunc(tests, Test.isReal) {
		return tests
	}
	return slices.DeleteFunc(tests, func(t Test) bool { return !t.isReal() })
}

func (j *judge) measurementsOf(e *entry) (measurements []Measurement) {
	for index, set := range j.setsOf(e) {
		h := j.historyOf(e, set)
		m := Measurement{Files: h.files, OwnTests: index == len(j.common), Times: h.times(), Recalled: h.recalled && !h.fresh}
		if !m.OwnTests {
			m.TestsFrom = set.from
		}
		for _, run := range h.runs { // the one to show is one that went wrong
			if m.Checks == nil || m.unknown() == "" && (run.unknown() != "" || slices.ContainsFunc(run.Checks, func(c CheckRun) bool { return !c.Passed() })) {
				m.Run = run
			}
		}
		measurements = append(measurements, m)
	}
	return measurements
}

// failingEverywhere passes over the candidates that do not run a test.
func (a *assessment) failingEverywhere() (tests []testNumber) {
	for _, c := range a.contests[:len(a.common)] {
		for _, t := range c.expected.with(failed) {
			if len(c.entrants) > 1 && a.tests[t].isReal() && !slices.ContainsFunc(c.entrants, func(s *candidateResult) bool { return a.got(s, c.set).of(t).has(passed) }) {
				tests = append(tests, t)
			}
		}
	}
	return tests
}

// tellingRows puts the tests that fail somewhere before those that are only skipped or missing somewhere.
func (a *assessment) tellingRows() []Row {
	var failing, absent []Row
	for index, c := range a.contests {
		var all outcomes
		for place, s := range c.entrants {
			if place == 0 {
				all = a.got(s, c.set)
			}
			all = all.merged(a.got(s, c.set))
		}
		tests := c.fresh
		if index < len(a.common) {
			tests = all.with(passed | failed)
		}
		for _, t := range tests {
			switch outcome, test := all.of(t), a.tests[t]; {
			case outcome == passed || outcome == failed || !test.isReal() && !outcome.has(failed):
			case (outcome.has(failed) || index >= len(a.common)) && len(failing) < maxFailingRows:
				failing = append(failing, a.rowOf(c, t))
			case len(absent) < maxAbsentRows && !a.missingOnlyWhereNothingRan(c, t):
				absent = append(absent, a.rowOf(c, t))
			}
		}
	}
	return append(failing, absent...)
}

// missingOnlyWhereNothingRan is true of a test that says no more than its candidate's cause does.
func (a *assessment) missingOnlyWhereNothingRan(c *contest, t testNumber) bool {
	return !slices.ContainsFunc(c.entrants, func(s *candidateResult) bool {
		return a.got(s, c.set).of(t) != passed && len(s.notRun) > 0 && len(s.notRun) <= maxAbsentRows
	})
}

func (a *assessment) rowOf(c *contest, t testNumber) Row {
	row := Row{Test: a.tests[t], From: c.set.from, Outcomes: make([]string, len(a.results)), Outputs: make([]string, len(a.results))}
	for _, s := range c.entrants {
		h := a.historyOf(s.entry, c.set)
		outcome := a.outcomesOf(h).of(t)
		row.Outcomes[s.Index] = outcome.String()
		if outcome == missing && !row.isReal() {
			row.Outcomes[s.Index] = "-"
		}
		if index := slices.IndexFunc(h.each, func(got outcomes) bool { return got.of(t) == failed }); index >= 0 {
			row.Outputs[s.Index] = h.runs[index].outputOf(row.Test)
		}
	}
	return row
}
