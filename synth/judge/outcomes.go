package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/sorted"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/internal/measure/runner"
)

// Test is one thing that can pass or fail in a run.
type Test struct {
	Check int
	runner.ID
	kind kind
}

type kind uint8

const (
	named      kind = iota
	counted         // known only by its place in a count, which is its Repeat; its Name is what such tests start with
	wholeSuite      // fails if the suite does not build or finish; otherwise it is missing
	exitStatus      // missing if a failing test explains the status
)

func suiteOf(t Test) Test {
	return Test{Check: t.Check, ID: runner.ID{Runner: t.Runner, Suite: t.Suite}, kind: wholeSuite}
}

func (t Test) isReal() bool { return t.kind == named || t.kind == counted }

// String names the test in a sentence. It is still a stranger's text.
func (t Test) String() string {
	switch {
	case t.kind == exitStatus:
		return "the exit status"
	case t.kind == wholeSuite:
		return "the suite " + cmp.Or(t.Suite, "of "+t.Runner)
	case t.kind == counted && t.Name == "":
		return fmt.Sprintf("unnamed test %d", t.Repeat+1)
	case t.kind == counted:
		return fmt.Sprintf("%s… (%d)", t.Name, t.Repeat+1)
	}
	return t.Name
}

// Name lists a few tests for a sentence.
func Name(tests []Test) string {
	const shown = 3
	var names []string
	for _, t := range tests[:min(len(tests), shown)] {
		names = append(names, text.Excerpt(t.String(), 80))
	}
	if len(tests) > shown {
		names = append(names, fmt.Sprintf("%d more", len(tests)-shown))
	}
	return english.And(names)
}

func compareTests(a, b Test) int {
	if a.kind != b.kind || a.Check != b.Check {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.Check, b.Check))
	}
	if a.Suite != b.Suite {
		return cmp.Compare(a.Suite, b.Suite)
	}
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Repeat, b.Repeat), cmp.Compare(a.Runner, b.Runner))
}

// seen is the set of outcomes that a test has had on the same files.
type seen uint8

const (
	passed seen = 1 << iota
	failed
	skipped
	missing
)

func (s seen) has(outcomes seen) bool { return s&outcomes != 0 }

// unsteady is true of a test that passed in some runs only.
func (s seen) unsteady() bool { return s.has(passed) && s != passed }

func (s seen) String() string {
	switch {
	case s == passed:
		return "passed"
	case s.unsteady():
		return "flaky"
	case s.has(failed):
		return "failed"
	case s.has(skipped):
		return "skipped"
	}
	return "not run"
}

var outcomeBits = map[runner.Outcome]seen{runner.Passed: passed, runner.Failed: failed, runner.Skipped: skipped}

// testNumber stands for a Test, so that outcomes are a slice and a run costs one look-up for each test.
type testNumber int32

// catalogue numbers the tests of a case in the order in which they were first reported.
type catalogue struct {
	tests   []Test
	numbers map[Test]testNumber
}

// number looks first after the test before, as runs mostly report their tests in the same order.
func (c *catalogue) number(t Test, previous testNumber) testNumber {
	if next := previous + 1; int(next) < len(c.tests) && c.tests[next] == t {
		return next
	}
	number, known := c.numbers[t]
	if !known {
		number = testNumber(len(c.tests))
		c.tests, c.numbers[t] = append(c.tests, t), number
	}
	return number
}

func (c *catalogue) list(numbers []testNumber) []Test {
	var tests []Test
	for _, number := range sorted.Set(numbers) {
		tests = append(tests, c.tests[number])
	}
	return tests
}

func setOf(tests []testNumber) map[testNumber]bool {
	set := map[testNumber]bool{}
	for _, t := range tests {
		set[t] = true
	}
	return set
}

// outcomes has what each test did, by its number.
type outcomes []seen

func (o outcomes) of(t testNumber) seen {
	if int(t) >= len(o) || o[t] == 0 {
		return missing
	}
	return o[t]
}

func (o *outcomes) set(t testNumber, outcome seen) {
	if lacking := int(t) + 1 - len(*o); lacking > 0 {
		*o = append(*o, make(outcomes, lacking)...)
	}
	(*o)[t] = outcome
}

// all yields the tests that were reported at least once.
func (o outcomes) all(yield func(testNumber, seen) bool) {
	for t, outcome := range o {
		if outcome != 0 && outcome != missing && !yield(testNumber(t), outcome) {
			return
		}
	}
}

func (o outcomes) with(outcome seen) (tests []testNumber) {
	for t, got := range o.all {
		if got.has(outcome) {
			tests = append(tests, t)
		}
	}
	return tests
}

// merged returns what the tests did in two runs together.
func (o outcomes) merged(other outcomes) outcomes {
	both := make(outcomes, max(len(o), len(other)))
	for t := range testNumber(len(both)) {
		both[t] = o.of(t) | other.of(t)
	}
	return both
}

// maxCounted bounds the memory that a number in a runner's output can claim.
const maxCounted = 1 << 20

// read turns a run into outcomes. A failing test counts whatever the exit status, and a failing status that no test
// explains is a failing test.
func (n *naming) read(run Run) (read outcomes) {
	last := testNumber(-1)
	put := func(t Test, outcome seen) {
		last = n.number(t, last)
		read.set(last, outcome)
	}
	for check, result := range run.Checks {
		explained := len(result.Broken) > 0
		families := map[Test][]seen{}
		for _, test := range result.Tests {
			explained = explained || test.Outcome == runner.Failed
			t := Test{Check: check, ID: test.ID}
			if family, varies := n.familyOf(t); varies {
				families[family] = append(families[family], outcomeBits[test.Outcome])
			} else {
				put(t, outcomeBits[test.Outcome])
			}
		}
		room := maxCounted
		for _, count := range result.Unnamed {
			family := Test{Check: check, ID: runner.ID{Runner: count.Runner, Suite: count.Suite}, kind: counted}
			passes := min(max(count.Passed, 0), room)
			room -= passes
			for _, t := range n.failures[family] {
				if passes > 0 && read.of(t) == missing {
					read.set(t, passed)
					passes--
				}
			}
			families[family] = append(families[family], slices.Repeat([]seen{passed}, passes)...)
		}
		for _, family := range slices.SortedFunc(maps.Keys(families), compareTests) {
			for place, outcome := range slices.Sorted(slices.Values(families[family])) {
				family.Repeat = place
				put(family, outcome)
			}
		}
		for _, broken := range result.Broken {
			put(suiteOf(Test{Check: check, ID: runner.ID{Runner: broken.Runner, Suite: broken.Suite}}), failed)
		}
		switch status := (Test{Check: check, kind: exitStatus}); {
		case result.succeeded():
			put(status, passed)
		case !explained:
			put(status, failed)
		}
	}
	return read
}

func (c CheckRun) succeeded() bool { return c.ExitStatus != nil && *c.ExitStatus == 0 }

// Passed reports whether neither the command nor any of its tests failed.
func (c CheckRun) Passed() bool {
	return c.succeeded() && len(c.Broken) == 0 && !slices.ContainsFunc(c.Tests, func(t runner.Test) bool { return t.Outcome == runner.Failed })
}

// unknown says why a run gave no answer, or nothing.
func (r Run) unknown() string {
	for _, check := range r.Checks {
		if why := cmp.Or(check.Unknown, check.Unusable); why != "" {
			return why
		}
	}
	return ""
}

// outputOf returns what a test printed as it failed.
func (r Run) outputOf(t Test) string {
	result := r.Checks[t.Check]
	if t.kind == exitStatus && !result.succeeded() {
		return result.Output
	}
	for _, broken := range result.Broken {
		if t.kind == wholeSuite && broken.Runner == t.Runner && broken.Suite == t.Suite {
			return cmp.Or(broken.Output, result.Output)
		}
	}
	for _, test := range result.Tests {
		if test.Output != "" && test.ID == t.ID {
			return test.Output
		}
	}
	return ""
}
