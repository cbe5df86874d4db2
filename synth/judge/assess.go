package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/base/patch"
)

// assessment is one reading of the record.
type assessment struct {
	*judge
	results []*candidateResult
	// contests has one for each common set of tests, and then those of the new tests of the candidates that were level.
	contests []*contest
	flaky    map[testNumber]bool // the tests that pass only sometimes without any candidate
	scored   bool

	best     int
	withheld string
	warnings []string
}

// candidateResult is a Result in the making.
type candidateResult struct {
	*entry
	Result
	fixes, breaks, notRun, failing []testNumber

	// What the new tests of the candidates that are level add to that.
	newFixes, lacks []testNumber
	// ranToEnd is true if the tests are known to have run to their ends, which an exit status does not show.
	ranToEnd bool
}

// contest is one set of tests, run on several candidates.
type contest struct {
	set      *testSet
	entrants []*candidateResult
	// expected is what the tests of a common set do without any candidate.
	expected outcomes
	// fresh are the tests that a candidate's own set adds or changes.
	fresh []testNumber
}

func newAssessment(j *judge) *assessment {
	a := &assessment{judge: j, flaky: map[testNumber]bool{}}
	for index, e := range j.entries {
		a.results = append(a.results, &candidateResult{entry: e, Result: Result{Index: index, Losses: make([]int, j.Checks),
			Code: e.code, Proposal: e.Changes, Bytes: e.bytes}})
	}
	return a
}

func (s *candidateResult) isUnchanged() bool { return s.Index == 0 }
func (s *candidateResult) eligible() bool    { return len(s.Causes) == 0 && !s.Excluded }

func (s *candidateResult) disqualify(format string, args ...any) {
	s.Causes = append(s.Causes, fmt.Sprintf(format, args...))
}

func (a *assessment) warn(format string, args ...any) {
	a.warnings = append(a.warnings, fmt.Sprintf(format, args...))
}

func (a *assessment) name(tests []testNumber) string { return Name(a.list(tests)) }

// setsOf returns the tests with which a candidate is always run: the common ones, and then its own.
func (j *judge) setsOf(e *entry) []*testSet {
	if j.bringsTests(e) {
		return append(slices.Clone(j.common), e.own)
	}
	return j.common
}

func (a *assessment) got(s *candidateResult, set *testSet) outcomes {
	return a.outcomesOf(a.historyOf(s.entry, set))
}

// runEach wants a first run of every candidate.
func (a *assessment) runEach() {
	baseline := a.baseline()
	if len(baseline.runs) > 1 && baseline.unknown() == "" && a.steady == nil {
		a.learnFamilies(baseline.runs[0], baseline.runs[1])
	}
	a.forgetIfChanged(baseline)
	a.wantFresh(baseline)
	for _, set := range a.common {
		a.wantFresh(a.historyOf(a.unchanged(), set))
	}
	for _, e := range a.entries {
		if !e.keepsNewTests && a.cannotBuildWithoutNewTests(e) {
			e.keepsNewTests = true
			clear(e.histories)
		}
		for _, set := range a.setsOf(e) {
			a.want(a.historyOf(e, set), 1)
		}
	}
}

// cannotBuildWithoutNewTests recognises a candidate that adds a test file and names it in a build file, as CMake needs.
func (a *assessment) cannotBuildWithoutNewTests(e *entry) bool {
	if !slices.ContainsFunc(e.code, isConfiguration) || !slices.ContainsFunc(e.own.changes, func(c patch.Change) bool { return c.Created }) {
		return false
	}
	without := a.historyOf(e, a.common[0])
	if without.unknown() != "" || !a.baseline().recognised() {
		return false
	}
	got := a.outcomesOf(without)
	return len(got.with(failed)) > 0 && !slices.ContainsFunc(got.with(passed|failed), func(t testNumber) bool { return a.tests[t].isReal() })
}

// alignNames learns which tests of different runs are the same.
func (a *assessment) alignNames() {
	baseline := a.baseline()
	if baseline.unknown() != "" {
		return
	}
	for _, h := range a.histories {
		if h.unknown() == "" {
			for _, run := range h.runs {
				a.learnFailures(run, baseline.runs[0])
			}
		}
	}
	// Only a second run of the same files can tell names that vary from tests that a candidate replaced.
	expected := a.outcomesOf(baseline)
	for _, s := range a.results {
		if h := a.historyOf(s.entry, a.common[0]); len(baseline.runs) == 1 && h.unknown() == "" &&
			a.hasNamesBeyond(expected, a.outcomesOf(h)) && a.hasNamesBeyond(a.outcomesOf(h), expected) {
			a.want(baseline, baseline.times()+1)
		}
	}
}

func (a *assessment) hasNamesBeyond(these, others outcomes) bool {
	for t := range these.all {
		if others.of(t) == missing && a.tests[t].kind == named {
			return true
		}
	}
	return false
}

// compare is the order of the ranking. Among equal losses, a candidate that is not shown to fix anything comes last.
func (a *assessment) compare(x, y *candidateResult) int {
	if order := a.CompareLosses(&x.Result, &y.Result); order != 0 {
		return order
	}
	if x.fixesNothing() != y.fixesNothing() {
		if x.fixesNothing() {
			return 1
		}
		return -1
	}
	return cmp.Or(compareSizes(x, y), cmp.Compare(x.Name, y.Name))
}

func (s *candidateResult) fixesNothing() bool {
	return !s.isUnchanged() && len(s.fixes)+len(s.newFixes) == 0
}

func compareSizes(x, y *candidateResult) int {
	return cmp.Or(cmp.Compare(len(x.code), len(y.code)), cmp.Compare(x.bytes, y.bytes))
}

func (a *assessment) eligibles() []*candidateResult {
	return slices.DeleteFunc(slices.Clone(a.results), func(s *candidateResult) bool { return !s.eligible() })
}

// choose finds the best candidate that withstands verification, and wants the runs that confirm it.
func (a *assessment) choose() {
	for len(a.eligibles()) > 0 {
		a.tryNewTests()
		if len(a.wanted) > 0 {
			return
		}
		best := slices.MinFunc(a.eligibles(), a.compare)
		deciding := a.decidingContests(best)
		canaries := a.verify(best, deciding)
		if len(a.wanted) > 0 {
			return
		}
		if !best.eligible() {
			continue
		}
		planted, allStand := a.verifyPasses(best, deciding[0].contest)
		if !allStand {
			a.wanted = nil // they are wanted again if they still matter
			continue
		}
		a.best = best.Index
		a.confirm(best, deciding, canaries+planted)
		if len(a.wanted) == 0 {
			a.adoptTests(best, deciding)
			a.weighUnmeasured(best)
		}
		return
	}
}

// weighUnmeasured keeps a candidate from winning because a rival was not measured. One that leaves no test failing wins on
// its own merits, provided that there is more to show for it than an exit status.
func (a *assessment) weighUnmeasured(best *candidateResult) {
	for _, s := range a.results {
		if !s.Unmeasured || s.Excluded {
			continue
		}
		if best.isUnchanged() || len(best.failing) == 0 && (a.baseline().recognised() || best.ranToEnd) {
			a.warn("%s was not measured: %s", s.Name, s.Causes[0])
			continue
		}
		a.withheld = fmt.Sprintf("%s is the best of those that were measured, but %s was not measured, and may be better", best.Name, s.Name)
	}
}
