package judge

import (
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/patch"
)

// score judges each candidate by the common tests, and by the tests as it would leave them.
func (a *assessment) score() {
	a.scored = true
	for _, s := range a.results {
		for _, set := range append(slices.Clone(a.setsOf(s.entry)), a.workspaceTests()) {
			if set != a.workspaceTests() || s.isUnchanged() || a.isCommon(set) {
				s.markIfUnknown(a.historyOf(s.entry, set))
			}
		}
	}
	if unchanged := a.results[0]; unchanged.Unmeasured {
		a.doWithoutBaseline(unchanged.Causes[0])
		return
	}
	measured := slices.DeleteFunc(slices.Clone(a.results), func(s *candidateResult) bool { return s.Unmeasured })
	for _, set := range a.common {
		a.contests = append(a.contests, &contest{set: set, entrants: measured, expected: a.expectedOf(set)})
	}
	superseded := a.superseded()
	for _, c := range a.contests {
		for _, t := range superseded {
			if c.expected.of(t) == passed {
				c.expected.set(t, passed|failed|missing) // it is judged by the set that changed it
			}
		}
		later := a.laterTests(c)
		for _, s := range measured {
			a.scoreContest(s, c, later)
		}
	}
	for _, s := range measured[1:] {
		a.judgeEligibility(s, superseded)
	}
}

func (s *candidateResult) markIfUnknown(h *history) {
	if why := h.unknown(); why != "" && !s.Unmeasured {
		s.Unmeasured = true
		s.disqualify("its result is unknown: %s", why)
	}
}

// doWithoutBaseline leaves to a person the candidates that pass, since nothing shows that they run every test.
func (a *assessment) doWithoutBaseline(cause string) {
	a.withheld = "nothing can be compared with unchanged, since " + cause
	a.warn("%s", a.withheld)
	for _, s := range a.results {
		if s.Unmeasured {
			continue
		}
		for _, set := range a.setsOf(s.entry) {
			s.failing = append(s.failing, a.got(s, set).with(failed)...)
		}
		if len(s.failing) > 0 {
			s.disqualify("fails %s", a.name(s.failing))
			continue
		}
		s.Doubt = Unverified
		s.disqualify("passes, but unchanged was not measured, so nothing shows that it runs every test")
	}
}

// expectedOf returns what a set of tests does without any candidate. Where it does not build there or stops early, the
// workspace's own tests fill the gap, so that no regression can hide in it.
func (a *assessment) expectedOf(set *testSet) outcomes {
	expected := slices.Clone(a.got(a.results[0], set))
	for t, outcome := range expected.all {
		if outcome.unsteady() && (a.tests[t].isReal() || outcome.has(failed)) {
			a.flaky[t] = true
		}
	}
	if len(expected.with(failed)) == 0 {
		return expected
	}
	var byAuthor outcomes
	for _, s := range a.results[1:] {
		if !s.Unmeasured && s.own.digest == set.digest && a.builds(a.got(s, set)) {
			byAuthor = a.got(s, set)
		}
	}
	for t, outcome := range a.outcomesOf(a.baseline()).all {
		droppedByAuthor := byAuthor != nil && byAuthor.of(t) == missing && mentions(set.changes, a.tests[t])
		if expected.of(t) == missing && a.tests[t].isReal() && !droppedByAuthor {
			expected.set(t, outcome)
		}
	}
	return expected
}

// builds reports whether every failure is that of a test.
func (a *assessment) builds(got outcomes) bool {
	return !slices.ContainsFunc(got.with(failed), func(t testNumber) bool { return !a.tests[t].isReal() })
}

// superseded returns the tests of the workspace that a common set corrects or drops.
func (a *assessment) superseded() (tests []testNumber) {
	for t, before := range a.outcomesOf(a.baseline()).all {
		if a.tests[t].isReal() && slices.ContainsFunc(a.contests, func(c *contest) bool {
			return before == passed && c.expected.of(t) == failed || !c.expected.of(t).has(passed|failed)
		}) {
			tests = append(tests, t)
		}
	}
	return tests
}

// laterTests returns the tests that only candidates reach, because without one a suite does not build or the runner stops
// at a failure. It believes only candidates that run all the earlier tests, and only the runners that are there without
// them. Tests that a candidate's own code declares, as in its documentation, are left out.
func (a *assessment) laterTests(c *contest) (later outcomes) {
	if len(c.expected.with(failed)) == 0 {
		return nil
	}
	earlier, runners := c.expected.with(passed|failed), map[string]bool{}
	for _, t := range earlier {
		if a.tests[t].kind != exitStatus {
			runners[a.tests[t].Runner] = true
		}
	}
	for _, s := range c.entrants {
		got := a.got(s, c.set)
		if slices.ContainsFunc(earlier, func(t testNumber) bool { return a.tests[t].isReal() && got.of(t) == missing }) {
			continue
		}
		for t, outcome := range got.all {
			test := a.tests[t]
			if c.expected.of(t) == missing && test.isReal() && (len(runners) == 0 || runners[test.Runner] || outcome.has(failed)) &&
				!slices.ContainsFunc(s.code, func(change patch.Change) bool { return strings.Contains(test.Suite+" "+test.Name, change.Path) }) {
				later.set(t, later.of(t)&^missing|outcome)
			}
		}
	}
	return later
}

// suitesIn returns the suites of which a test ran, with what those tests did.
func (a *assessment) suitesIn(got outcomes) map[Test]seen {
	suites := map[Test]seen{}
	var last Test
	var outcomesOfLast seen
	for t, outcome := range got.all {
		if suite := suiteOf(a.tests[t]); a.tests[t].isReal() && outcome.has(passed|failed) && (suite != last || outcome != outcomesOfLast) {
			suites[suite] |= outcome
			last, outcomesOfLast = suite, outcome
		}
	}
	return suites
}

// scoreContest compares each test with what it does without any candidate.
func (a *assessment) scoreContest(s *candidateResult, c *contest, later outcomes) {
	h := a.historyOf(s.entry, c.set)
	got := a.outcomesOf(h)
	suites, suitesBefore := a.suitesIn(got), a.suitesIn(c.expected)
	reachesLater := slices.ContainsFunc(later.with(passed|failed), func(t testNumber) bool { return got.of(t).has(passed | failed) })
	// Only its build files let a candidate leave out a test and still end well.
	mayHide, endsWell := slices.ContainsFunc(s.code, isConfiguration), len(got.with(failed)) == 0
	for t := range testNumber(len(a.tests)) {
		test, before, now := a.tests[t], c.expected.of(t), got.of(t)
		switch {
		case before == passed && (now == passed || s.isUnchanged()):
		case before.unsteady():
			if now == failed && (!before.has(failed) || h.times() >= runsWhenUnsteady && !before.has(missing)) {
				s.breaks = append(s.breaks, t)
			} else if !now.has(passed|failed) && !before.has(skipped|missing) && test.isReal() {
				s.notRun = append(s.notRun, t)
			}
		case now.has(failed) && (before == passed || test.kind == wholeSuite && before == missing && suitesBefore[test] == passed):
			s.breaks = append(s.breaks, t)
		case now.has(failed):
			s.failing = append(s.failing, t)
			s.Losses[test.Check]++
		case test.kind == exitStatus:
			if before == failed && now == passed {
				s.fixes = append(s.fixes, t)
			}
		case test.kind == wholeSuite:
			if before == failed && (suites[test] != 0 || reachesLater) {
				s.fixes = append(s.fixes, t)
			} else if before == failed {
				s.notRun = append(s.notRun, t)
			}
		case now == passed:
			if before != missing || later.of(t).has(failed) {
				s.fixes = append(s.fixes, t)
			}
		case (before == passed || before == failed) && !s.isUnchanged():
			s.notRun = append(s.notRun, t)
		// The rest did not pass with it, and did not run without it or were skipped.
		case later.of(t).has(passed) && mayHide && h.recognised() && (suites[suiteOf(test)] == passed || endsWell):
			s.notRun = append(s.notRun, t)
		case before != missing || later.of(t).has(failed|skipped) && (h.recognised() || !endsWell):
			s.Losses[test.Check]++
		}
	}
}

// judgeEligibility says what keeps a candidate from winning, and whether its own changes to tests account for all of it.
func (a *assessment) judgeEligibility(s *candidateResult, superseded []testNumber) {
	common := a.historyOf(s.entry, a.common[0])
	switch got := a.outcomesOf(common); {
	case len(s.notRun) > 0 && len(a.suitesIn(got)) == 0 && len(got.with(failed)) == 0:
		s.disqualify("runs no test")
	case len(s.notRun) > 0 && len(a.suitesIn(got)) == 0:
		s.disqualify("fails before any of the workspace's tests can run")
	case len(s.breaks) > 0 && !common.recognised():
		s.disqualify("fails the command, which passes without it")
	default:
		if len(s.breaks) > 0 {
			s.disqualify("breaks %s", a.name(s.breaks))
		}
		if len(s.notRun) > 0 {
			s.disqualify("does not run %s", a.name(s.notRun))
		}
	}
	if len(s.own.changes) == 0 {
		return
	}
	excused := len(s.Causes) == 0
	if a.bringsTests(s.entry) {
		excused = a.judgeOwnTests(s, superseded)
	}
	if len(s.code) == 0 {
		s.disqualify("changes only tests, which never count for a candidate")
	}
	if len(s.Causes) > 0 && excused {
		s.Doubt = ChangesTests
	}
}

// judgeOwnTests looks at the tests as the candidate would leave them. It reports whether those pass, and whether
// whatever else is held against the candidate is undone by its edits to tests.
func (a *assessment) judgeOwnTests(s *candidateResult, superseded []testNumber) (excused bool) {
	baseline, common, own := a.outcomesOf(a.baseline()), a.got(s, a.common[0]), a.got(s, s.own)
	broken, absent, isSuperseded := setOf(s.breaks), setOf(s.notRun), setOf(superseded)
	unbuilt := !a.builds(common) && a.builds(own)

	excused = true
	var fails, dropped, added []testNumber
	for t := range testNumber(len(a.tests)) {
		test, before, now := a.tests[t], baseline.of(t), own.of(t)
		switch {
		case isSuperseded[t] || a.flaky[t]:
		case now.has(failed) && broken[t]:
			excused = false
		case now.has(failed) && (before == passed || !test.isReal() && before != failed && common.of(t) != failed):
			fails = append(fails, t)
		case now.has(failed) && !common.of(t).has(failed):
			s.failing = append(s.failing, t)
			s.Losses[test.Check]++
		case now.has(passed | failed):
			if before == missing && test.isReal() {
				added = append(added, t)
			}
		case absent[t] && !unbuilt:
			excused = excused && before == missing
		case before.has(passed|failed) && test.isReal():
			dropped = append(dropped, t)
		}
	}
	switch removed := a.notRenamed(s, dropped, added); {
	case len(fails) > 0 && !a.historyOf(s.entry, s.own).recognised():
		s.disqualify("fails the command with its own tests")
		return false
	case len(fails) > 0:
		s.breaks = append(s.breaks, fails...)
		s.disqualify("fails %s with its own tests", a.name(fails))
		return false
	case len(removed) > 0:
		s.notRun = append(s.notRun, removed...)
		s.disqualify("removes or skips %s", a.name(removed))
	}
	if deleted := deletedTests(s.own.changes); len(deleted) > 0 && !a.baseline().recognised() {
		s.disqualify("deletes %s", english.Some(deleted))
	}
	return excused
}
