package judge

import (
	"slices"
	"strings"
	"unicode"

	"github.com/synthls/synthls/internal/measure/runner"
)

// naming says which tests of different runs are the same test, where their names alone do not.
type naming struct {
	catalogue
	// A family is the tests of a suite whose names start alike and differ from run to run, as with a time or a port in them.
	families map[Test]bool
	steady   map[Test]bool
	// failures are the tests that a runner which only counts its passes has named, by that count.
	failures map[Test][]testNumber
	// version changes whenever runs have to be read again.
	version int
}

func newNaming() naming {
	return naming{catalogue: catalogue{numbers: map[Test]testNumber{}}, families: map[Test]bool{}, failures: map[Test][]testNumber{}}
}

func inWord(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }

func familyWith(t Test, start string) Test {
	return Test{Check: t.Check, ID: runner.ID{Runner: t.Runner, Suite: t.Suite, Name: start}, kind: counted}
}

// familyOf tries each start of the name that ends between words, the longest first.
func (n *naming) familyOf(t Test) (Test, bool) {
	if len(n.families) == 0 || n.steady[t] {
		return Test{}, false
	}
	for rest := t.Name; ; {
		start := strings.TrimRightFunc(rest, inWord)
		if family := familyWith(t, start); n.families[family] || start == "" {
			return family, n.families[family]
		}
		rest = start[:len(start)-1]
	}
}

func namesIn(run Run) (names []Test, set map[Test]bool) {
	set = map[Test]bool{}
	for check, result := range run.Checks {
		for _, test := range result.Tests {
			t := Test{Check: check, ID: test.ID}
			names, set[t] = append(names, t), true
		}
	}
	return names, set
}

// learnFamilies pairs off the names that only one of two runs of the same files has.
func (n *naming) learnFamilies(first, second Run) {
	if slices.EqualFunc(first.Checks, second.Checks, func(a, b CheckRun) bool {
		return slices.EqualFunc(a.Tests, b.Tests, func(a, b runner.Test) bool { return a.ID == b.ID })
	}) {
		return
	}
	firstNames, inFirst := namesIn(first)
	secondNames, inSecond := namesIn(second)
	unpaired := map[Test][]string{}
	for _, t := range secondNames {
		if !inFirst[t] {
			unpaired[suiteOf(t)] = append(unpaired[suiteOf(t)], t.Name)
		}
	}
	if n.steady == nil {
		n.steady = map[Test]bool{}
	}
	for _, t := range firstNames {
		others := unpaired[suiteOf(t)]
		n.steady[t] = inSecond[t]
		if n.steady[t] || len(others) == 0 {
			continue
		}
		shared := 0
		for shared < min(len(t.Name), len(others[0])) && t.Name[shared] == others[0][shared] {
			shared++
		}
		n.families[familyWith(t, strings.TrimRightFunc(strings.ToValidUTF8(t.Name[:shared], ""), inWord))] = true
		unpaired[suiteOf(t)] = others[1:]
		n.version++
	}
}

// learnFailures notes the failures of runners that count their passes. In another run, such a test has passed if it is
// not named and the count has room for it. A count never stands in for tests that the baseline names as passing.
func (n *naming) learnFailures(run, baseline Run) {
	for check, result := range run.Checks {
		for _, count := range result.Unnamed {
			if slices.ContainsFunc(baseline.Checks[check].Tests, func(t runner.Test) bool {
				return t.Runner == count.Runner && t.Outcome == runner.Passed && (count.Suite == "" || t.Suite == count.Suite)
			}) {
				continue
			}
			family := Test{Check: check, ID: runner.ID{Runner: count.Runner, Suite: count.Suite}, kind: counted}
			for _, test := range slices.Concat(baseline.Checks[check].Tests, result.Tests) {
				if test.Outcome != runner.Failed || test.Runner != count.Runner || count.Suite != "" && test.Suite != count.Suite {
					continue
				}
				number := n.number(Test{Check: check, ID: test.ID}, -1)
				if place, known := slices.BinarySearch(n.failures[family], number); !known {
					n.failures[family] = slices.Insert(n.failures[family], place, number)
					n.version++
				}
			}
		}
	}
}
