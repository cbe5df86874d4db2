package judge

import (
	"maps"
	"slices"

	"github.com/synthls/synthls/internal/base/patch"
)

// newTest is a test that some candidate adds or changes, and who passes it.
type newTest struct {
	number   testNumber
	passedBy map[*candidateResult]bool
	// fair is false of a test that may need its author's own code, and so says nothing about a rival.
	fair bool
}

// tryNewTests runs the candidates that are level on each other's tests. One takes a loss if some rival passes all the
// new tests that it passes, and more.
func (a *assessment) tryNewTests() {
	a.contests = a.contests[:len(a.common)]
	for _, s := range a.results {
		if len(s.lacks) > 0 {
			s.Losses[a.tests[s.lacks[0]].Check]--
		}
		s.newFixes, s.lacks = nil, nil
	}
	level := a.eligibles()
	byLosses := func(x, y *candidateResult) int { return a.CompareLosses(&x.Result, &y.Result) }
	best := slices.MinFunc(level, byLosses)
	level = slices.DeleteFunc(level, func(s *candidateResult) bool { return byLosses(s, best) > 0 })
	if len(level) < 2 || !a.openContests(level) {
		return
	}
	var tests []newTest
	for _, c := range a.contests[len(a.common):] {
		tests = append(tests, a.newTestsOf(c, level)...)
	}
	unchanged := a.results[0]
	for _, s := range level {
		for _, test := range tests {
			if test.passedBy[s] && !test.passedBy[unchanged] {
				s.newFixes = append(s.newFixes, test.number)
			}
		}
		for _, rival := range level {
			if lacks := surplus(rival, s, tests); len(lacks) > len(s.lacks) && !rival.isUnchanged() {
				s.lacks = lacks
			}
		}
		if len(s.lacks) > 0 {
			s.Losses[a.tests[s.lacks[0]].Check]++
		}
	}
}

// openContests wants a run of each candidate, and of unchanged, with each one's tests. It reports whether all are there.
func (a *assessment) openContests(level []*candidateResult) bool {
	unchanged := a.results[0]
	entrants := level
	if level[0] != unchanged {
		entrants = slices.Concat([]*candidateResult{unchanged}, level)
	}
	for _, author := range level {
		if !a.bringsTests(author.entry) || slices.ContainsFunc(a.contests, func(c *contest) bool { return c.set.digest == author.own.digest }) {
			continue
		}
		c := &contest{set: author.own}
		for _, s := range entrants {
			switch h := a.historyOf(s.entry, c.set); {
			case !a.want(h, 1):
			case h.unknown() == "":
				c.entrants = append(c.entrants, s)
			case s != unchanged:
				s.markIfUnknown(h)
			default:
				a.warn("the tests of %s gave no result without any candidate, so they show no fix: %s", author.Name, h.unknown())
			}
		}
		a.contests = append(a.contests, c)
	}
	return len(a.wanted) == 0
}

// newTestsOf returns the tests that their author passes, and that are new or that fail with a candidate which passes
// them as the workspace has them.
func (a *assessment) newTestsOf(c *contest, level []*candidateResult) (tests []newTest) {
	unchanged := a.results[0]
	author := level[slices.IndexFunc(level, func(s *candidateResult) bool { return s.own == c.set })]
	if c.entrants[0] != unchanged {
		return nil
	}
	known, without := a.got(author, a.common[0]), a.got(unchanged, c.set)
	var unbuilt []testNumber
	for _, t := range a.got(author, c.set).with(passed) {
		switch {
		case a.got(author, c.set).of(t) != passed || without.of(t).unsteady() || a.flaky[t]:
		case !a.tests[t].isReal() && a.baseline().recognised():
		case known.of(t) == missing || slices.ContainsFunc(c.entrants, func(s *candidateResult) bool {
			return a.got(s, c.set).of(t).has(failed) && a.got(s, a.common[0]).of(t) == passed
		}):
			c.fresh = append(c.fresh, t)
		case without.of(t) == missing:
			unbuilt = append(unbuilt, t)
		}
	}
	if len(c.fresh) == 0 && len(without.with(failed)) > 0 { // it adds to old tests what does not build without it
		c.fresh = unbuilt
	}
	// A runner that counts, or that stops at a failure, leaves a test unreported although it was built.
	stopped := a.builds(without) && slices.ContainsFunc(without.with(failed), func(t testNumber) bool {
		return a.got(unchanged, a.common[0]).of(t) != failed
	})
	for _, t := range c.fresh {
		test := newTest{number: t, passedBy: map[*candidateResult]bool{}}
		for _, s := range c.entrants {
			if a.got(s, c.set).of(t) == passed {
				test.passedBy[s] = true
			}
		}
		builds := without.of(t).has(passed|failed) || stopped
		test.fair = len(test.passedBy) > 1 || builds && len(a.TestsFrom) == 0
		tests = append(tests, test)
	}
	return tests
}

// surplus returns the new tests that a rival passes and s does not, provided that the rival passes all that s does.
func surplus(rival, s *candidateResult, tests []newTest) (lacks []testNumber) {
	for _, test := range tests {
		switch {
		case !test.fair && !s.isUnchanged() || test.passedBy[s] == test.passedBy[rival]:
		case test.passedBy[s]:
			return nil
		default:
			lacks = append(lacks, test.number)
		}
	}
	return lacks
}

// adoptTests adds to the winner's proposal the tests of others that decided, if a run shows that they pass together.
func (a *assessment) adoptTests(winner *candidateResult, deciding []decision) {
	if winner.isUnchanged() {
		return
	}
	base := a.baseSet(winner.entry)
	sets := slices.Clone(a.common)
	beaten := map[*candidateResult]bool{}
	// Its own tests come first, as a rival's may only repeat them.
	deciding = slices.Clone(deciding)
	if own := slices.IndexFunc(deciding, func(d decision) bool { return d.set.digest == base.digest }); own > 0 {
		deciding[0], deciding[own] = deciding[own], deciding[0]
	}
	for _, d := range deciding {
		passesAll := !slices.ContainsFunc(d.fresh, func(t testNumber) bool { return a.got(winner, d.set).of(t) != passed })
		if passesAll && slices.ContainsFunc(d.beaten, func(s *candidateResult) bool { return !beaten[s] }) {
			sets = append(sets, d.set)
			for _, s := range d.beaten {
				beaten[s] = true
			}
		}
	}
	files, adopted := a.combine(winner.entry, base), []*testSet{base}
	for _, set := range sets {
		if len(set.changes) == 0 || slices.ContainsFunc(adopted, func(other *testSet) bool { return other.digest == set.digest }) {
			continue
		}
		joined, ok := a.join(files, set)
		if ok {
			h := a.historyOfFiles(winner.Name, joined)
			if !a.want(h, 1) {
				return
			}
			ok = h.unknown() == "" && a.passesAsApart(winner, a.outcomesOf(h), append(adopted, set))
		}
		if !ok {
			a.warn("the tests of %s helped to decide, but cannot be joined with those of %s, so the proposal lacks them", set.from, winner.Name)
			continue
		}
		files, adopted = joined, append(adopted, set)
	}
	winner.Proposal = a.Layout.changesTo(files)
}

// baseSet returns the tests with which a candidate has been run, and would be applied.
func (j *judge) baseSet(e *entry) *testSet {
	if len(e.own.changes) > 0 || e == j.unchanged() {
		return e.own
	}
	return j.common[0]
}

// join merges a set of tests into files that have others.
func (j *judge) join(files Files, set *testSet) (Files, bool) {
	joined := maps.Clone(files)
	for _, change := range set.changes {
		ours, changed := files[change.Path]
		switch {
		case !changed && change.Created && !j.Layout.IsTest(change.Path): // Rust tests of code that is not there
		case !changed || change.New().Fits(ours):
			joined[change.Path] = change.New()
		case !ours.Exists || change.Deleted || change.Created:
			return nil, false
		default:
			merged, clean := patch.Merge(change.Before, ours.Content, change.After)
			if !clean {
				return nil, false
			}
			ours.Content = merged
			joined[change.Path] = ours
		}
	}
	return joined, true
}

// passesAsApart reports whether the tests of several sets do together what they did apart.
func (a *assessment) passesAsApart(s *candidateResult, together outcomes, sets []*testSet) bool {
	for t := range testNumber(len(a.tests)) {
		var apart seen
		for _, set := range sets {
			apart |= a.got(s, set).of(t)
		}
		isNew := a.outcomesOf(a.baseline()).of(t) == missing && a.tests[t].isReal()
		if now := together.of(t); !a.flaky[t] &&
			(now.has(failed) && !apart.has(failed) || now == missing && apart.has(passed) && (isNew || !apart.has(missing)) && a.tests[t].isReal()) {
			return false
		}
	}
	return true
}
