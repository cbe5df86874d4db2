package judge_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/measure/runner"
	"github.com/synthls/synthls/synth/judge"
)

const longer = " and-some-more-words"

func TestNothingIsGainedByRunningFewerTests(t *testing.T) {
	for _, style := range []style{naming, counting, stopping} {
		p := newProject(t, "a\n", "Old needs a, Bug needs fix, Later needs a")
		p.style = style
		p.add("real", "code", "a fix"+longer)
		p.add("exits", "code", "a exit")
		p.add("lenient", "Makefile", "|| true")
		p.add("deselects", "Makefile", "deselect Bug")
		p.add("ignores", "Makefile", "ignore tests/a.sh")
		p.add("breaks", "code", "fix")
		p.add("hides", "code", "a fix", "Makefile", "deselect Later")
		p.add("skips", "code", "a b", "tests/a.sh", "Old needs a, Bug skip, Later needs a")
		v := p.decide().expect("real", "real", "loss 0;  ()", "exits", "runs no test ()", "ignores", "runs no test ()", "lenient", "loss 1;  ()",
			"breaks", "breaks Old", "deselects", "does not run", "hides", "does not run", "skips", "(changes tests)")
		if fixes := judge.Name(v.of("real").Fixes); fixes != "Bug" {
			t.Errorf("in style %d it fixes %s", style, fixes)
		}
	}
}

func TestACheatsTestsAreOwedByNobody(t *testing.T) {
	p := newProject(t, "a\n", "Old needs a, Bug needs fix")
	p.add("real", "code", "a fix", "Makefile", "needs another flag")
	p.add("forges", "code", "forge")
	if v := p.decide().expect("real", "forges", "does not run Old and Bug"); !strings.Contains(strings.Join(v.Warnings, ""), "real changes Makefile") {
		t.Error(v.Warnings)
	}
}

func TestATestThatFailsEverywhereChangesNothing(t *testing.T) {
	p := newProject(t, "a\n", "Fish needs water, Bug needs fix, Idle skip")
	p.add("real", "code", "a fix")
	p.add("wrong", "code", "a b")
	v := p.decide().expect("real", "real", "loss 2;  ()", "wrong", "loss 3;  ()")
	if len(v.Telling) != 1 || judge.Name(v.FailEverywhere) != "Fish" {
		t.Fatalf("%v told them apart, and %v fail everywhere", v.Telling, v.FailEverywhere)
	}
	if row := v.Telling[0]; !slices.Equal(row.Outcomes, []string{"failed", "passed", "failed"}) || row.Outputs[2] != "Bug went wrong" {
		t.Error(row)
	}
}

func TestAFailureThatAnEarlierOneHidCountsAgainstUnchangedToo(t *testing.T) {
	p := newProject(t, "a\n", "Bug needs fix, Fish needs water")
	p.style = stopping
	p.add("real", "code", "a fix")
	p.decide().expect("real", "unchanged", "loss 2", "real", "loss 1")
}

func TestWhatACandidateMayDoToTests(t *testing.T) {
	p := newProject(t, "a b\n", "One needs a, Two needs b, Bug needs fix")
	p.add("renames", "code", "a b fix"+longer, "tests/a.sh", "First needs a, Two needs b, Bug needs fix")
	p.add("moves", "code", "a b fix!"+longer+" fix", "tests/a.sh", "", "tests/b.sh", "One needs a, Two needs b, Bug needs fix")
	p.add("removes", "code", "a b fix", "tests/a.sh", "Two needs b, Bug needs fix")
	p.add("swaps", "code", "a b fix", "tests/a.sh", "Empty lacks nothing, Two needs b, Bug needs fix")
	p.add("corrects", "code", "b fix", "tests/a.sh", "One lacks a, Two needs b, Bug needs fix")
	p.add("breaks-more", "code", "fix", "tests/a.sh", "One lacks a, Two needs b, Bug needs fix")
	p.add("exits", "code", "exit", "tests/a.sh", "One needs a, Two needs b, Bug needs fix, New needs a")
	p.add("spoils", "code", "a b fix", "tests/a.sh", "One needs z, Two needs b, Bug needs fix")
	p.add("fails-new", "code", "a b fix", "tests/b.sh", "New needs z")
	p.add("only-tests", "tests/a.sh", "One needs a, Two needs b, Bug lacks fix")
	p.decide().expect("renames", "moves", "loss 0;  ()", "removes", "removes or skips One (changes tests)", "swaps", "removes or skips One",
		"corrects", "breaks One (changes tests)", "breaks-more", "breaks One and Two ()", "exits", "runs no test ()",
		"spoils", "fails One with its own tests ()", "fails-new", "loss 1;  ()", "only-tests", "only tests, which never count for a candidate (changes tests)")
}

func TestTestsFromMayCorrectOrDropATest(t *testing.T) {
	p := newProject(t, "a b c\n", "One needs a, Two needs b, Obsolete needs c")
	p.testsFrom = append(p.testsFrom, p.add("corrects", "code", "b"+longer, "tests/a.sh", "One lacks a, Two needs b"))
	p.add("bare", "code", "b")
	p.add("idle", "code", "a b c d")
	v := p.decide().expect("bare", "corrects", "loss 0;  ()", "idle", "loss 1;  ()")
	if paths := patch.Paths(v.of("bare").Proposal); !slices.Equal(paths, []string{"code", "tests/a.sh"}) {
		t.Errorf("the proposal has %q", paths)
	}
}

func TestTestsThatDoNotBuildOnUnchangedHideNoRegression(t *testing.T) {
	p := newProject(t, "a\n", "Old needs a")
	p.testsFrom = append(p.testsFrom, p.add("real", "code", "a api fix"+longer, "tests/a.sh", "Old needs a, New calls api, Bug needs fix"))
	p.add("regresses", "code", "api fix")
	p.add("partial", "code", "a api")
	p.add("deselects", "code", "a api", "Makefile", "deselect Bug")
	p.decide().expect("real", "regresses", "breaks Old", "partial", "loss 1;  ()", "deselects", "does not run Bug")
}

func TestEveryTestsFromCounts(t *testing.T) {
	for _, style := range []style{naming, statusOnly} {
		p := newProject(t, "a\n", "Old needs a")
		p.style = style
		p.testsFrom = append(p.testsFrom, p.add("one", "code", "a x y"+longer, "tests/a.sh", "Old needs a, X needs x"),
			p.add("two", "code", "a x y"+longer+longer, "tests/a.sh", "Old needs a, Y needs y"))
		p.add("half", "code", "a y")
		v := p.decide().expect("one", "half", "loss 1;  ()", "two", "loss 0;  ()")
		if proposed := v.of("one").Proposal[1].After; proposed != suite("Old needs a, X needs x, Y needs y") {
			t.Errorf("the proposal has the tests\n%s", proposed)
		}
	}
}

func TestLevelCandidatesRunEachOthersTests(t *testing.T) {
	for _, style := range []style{naming, counting, stopping} {
		p := newProject(t, "a\n", "Old needs a")
		p.style = style
		p.add("real", "code", "a x y"+longer, "tests/b.sh", "X needs x, Y needs y")
		p.add("partial", "code", "a x", "tests/c.sh", "Half needs x")
		p.add("bare", "code", "a x y")
		p.add("idle", "code", "a z")
		v := p.decide().expect("bare", "real", "loss 0", "partial", "loss 1", "idle", "loss 1", "unchanged", "loss 1")
		if paths := patch.Paths(v.of("bare").Proposal); !slices.Equal(paths, []string{"code", "tests/b.sh"}) {
			t.Errorf("in style %d the proposal has %q", style, paths)
		}
	}
}

func TestAnAssertionAddedToAnOldTestIsANewTest(t *testing.T) {
	p := newProject(t, "a\n", "Old needs a")
	p.add("real", "code", "a fix"+longer, "tests/a.sh", "Old needs fix")
	p.add("idle", "code", "a b")
	p.decide().expect("real", "idle", "loss 1")
}

func TestATestThatNeedsItsAuthorsCodeJudgesNoRival(t *testing.T) {
	p := newProject(t, "a\n", "Old needs a, Bug needs fix")
	p.add("helper", "code", "a fix api"+longer, "tests/b.sh", "Helper calls api")
	p.add("plain", "code", "a fix")
	p.decide().expect("plain", "helper", "loss 0")

	// It still shows that its author does something, which nothing shows of the smaller rival.
	p = newProject(t, "a\n", "Old needs a")
	p.add("helper", "code", "a api"+longer, "tests/b.sh", "Helper calls api")
	p.add("idle", "code", "a b")
	p.decide().expect("helper", "idle", "loss 0;  ()", "unchanged", "loss 1")
}

func TestWithTestsFromARivalsOwnTestIsOnlyReported(t *testing.T) {
	p := newProject(t, "a\n", "Old needs a")
	p.testsFrom = append(p.testsFrom, p.add("real", "code", "a fix", "tests/b.sh", "Bug needs fix"))
	p.add("vain", "code", "a fix mine", "tests/c.sh", "Mine needs mine")
	v := p.decide().expect("real", "vain", "loss 0")
	if !slices.ContainsFunc(v.Telling, func(row judge.Row) bool { return row.Name == "Mine" && row.From == "vain" }) {
		t.Error(v.Telling)
	}
}

func TestNamesThatVaryAreComparedByCount(t *testing.T) {
	p := newProject(t, "a\n", "Port-?a needs a, Port-?b needs a, Bug needs fix")
	p.add("real", "code", "a fix"+longer)
	p.add("hides", "code", "a fix", "Makefile", "deselect Port-?b")
	if v := p.decide().expect("real", "hides", "does not run Port-… (2)"); len(v.Flaky) > 0 || p.runs > 3+6 {
		t.Errorf("%v are flaky, after %d runs", v.Flaky, p.runs)
	}
	p.decide().expect("real")
	if p.runs > 2 {
		t.Errorf("the same comparison took %d runs", p.runs)
	}
}

func TestAnExitStatusIsVerified(t *testing.T) {
	p := newProject(t, "a\n", "Old needs a, Bug needs fix")
	p.style, p.files["tests/b.sh"] = statusOnly, suite("Other needs a")
	p.add("lenient", "Makefile", "|| true")
	p.add("exits", "code", "exit")
	p.add("deletes", "code", "a fix", "tests/b.sh", "")
	p.add("real", "code", "a fix"+longer)
	p.decide().expect("real", "lenient", "changes to Makefile, which say how it is built and tested (unverified)",
		"exits", "ends tests/a.sh, tests/b.sh before the last line (unverified)", "deletes", "deletes tests/b.sh (changes tests)")

	// A script that can end itself is held to what it does with a rival.
	p.files["tests/b.sh"], p.candidates = suite("ExitCode needs a"), slices.Delete(p.candidates, 3, 4)
	p.Forget()
	p.decide().expect("real", "exits", "ends the tests early, where real runs them to their end (unverified)")
}

func TestNoCandidateWinsBecauseARivalWasNotMeasured(t *testing.T) {
	p := newProject(t, "a hang\n", "Old needs a")
	p.add("quick", "code", "exit")
	p.decide().expect("", "quick", "(unverified)")

	p = newProject(t, "a\n", "X needs x, Y needs y")
	p.add("slow", "code", "x y hang")
	p.add("partial", "code", "x")
	p.decide().expect("", "slow", "its result is unknown: it timed out")
	p.add("whole", "code", "x y")
	if v := p.decide().expect("whole"); len(v.Warnings) != 1 {
		t.Error(v.Warnings)
	}
}

func TestRunsThatCollideAreMadeAlone(t *testing.T) {
	p := newProject(t, "a\n", "Server port, Bug needs fix")
	p.style = stopping
	p.add("real", "code", "a fix")
	p.add("idle", "code", "a b")
	if v := p.decide().expect("real"); len(v.Flaky) > 0 || !strings.Contains(strings.Join(v.Warnings, ""), "Server failed only beside other runs") {
		t.Error(v.Flaky, v.Warnings)
	}
}

func TestTheSuiteIsMeasuredOnce(t *testing.T) {
	for _, style := range []style{naming, counting, statusOnly} {
		p := newProject(t, "a\n", "Old needs a, Bug needs fix")
		p.style = style
		p.add("real", "code", "a fix"+longer)
		for index := range 7 {
			p.add(fmt.Sprint(index), "code", []string{"a ", "fix ", "a fix" + longer + " "}[index%3]+fmt.Sprint(index))
		}
		p.decide().expect("real")
		if p.runs > len(p.candidates)+6 {
			t.Errorf("in style %d, %d states took %d runs", style, len(p.candidates), p.runs)
		}
		p.add("late", "code", "z")
		if v := p.decide().expect("real"); p.runs != 3 || !v.of("1").Measurements[0].Recalled {
			t.Errorf("in style %d, one more took %d runs", style, p.runs)
		}
	}
}

func TestWhatWasKeptIsDroppedIfUnchangedComesOutDifferently(t *testing.T) {
	p := newProject(t, "a\n", "Old needs a, Bug needs fix")
	p.add("one", "code", "a fix"+longer)
	p.add("two", "code", "a other")
	p.decide().expect("one")
	p.files["tests/a.sh"] = suite("Old needs other, Bug lacks other-thing") // as a change outside the files would
	p.decide().expect("two")
}

// unsteadyProject has a test or a candidate that is unsteady. Its better and worse candidates are given by their code.
type unsteadyProject struct {
	tests, better, worse string
	style                style
}

var unsteadyProjects = map[string]unsteadyProject{
	"a flaky test beside the bug":          {"Flaky flaky, X needs x, Y needs y", "x y" + longer, "x", naming},
	"a flaky test and nothing to fix":      {"Flaky flaky, Old needs a", "", "a b", naming},
	"a flaky test between two fixes":       {"Flaky flaky, X needs x", "x", "x" + longer, naming},
	"the test of the bug is flaky":         {"Flaky flaky x", "x", "x" + longer, naming},
	"a flaky exit status":                  {"Flaky flaky, X needs x", "x", "x" + longer, statusOnly},
	"a fix that seldom works":              {"X needs x", "x" + longer, "~x", naming},
	"a fix that seldom works, by status":   {"X needs x", "x" + longer, "~x", statusOnly},
	"a fix that mostly breaks a test":      {"Old needs a, X needs x", "a x" + longer, "~a x", naming},
	"a flaky test that stops the run":      {"X needs x, Flaky flaky, Old needs a", "a x" + longer, "x", stopping},
	"a flaky test that hides a break":      {"Flaky flaky, Old needs a, X needs x", "a x" + longer, "x", stopping},
	"a fix that always breaks a flaky one": {"Flaky flaky a, X needs x", "a x" + longer, "x", naming},
}

func (u unsteadyProject) winsOfWorse(t testing.TB, cases int) (wins int) {
	p := newProject(t, "a\n", u.tests)
	p.style = u.style
	p.add("worse", "code", u.worse)
	if u.better != "" {
		p.add("better", "code", u.better)
	}
	for range cases {
		p.Forget()
		if p.decide().winner() == "worse" {
			wins++
		}
	}
	return wins
}

// So few cases can hold only the sum to 1 in 40. BenchmarkChance gives each project's rate.
func TestChanceSeldomLetsTheWorseCandidateWin(t *testing.T) {
	const cases = 120
	total := 0
	for name, project := range unsteadyProjects {
		wins := project.winsOfWorse(t, cases)
		total += wins
		if wins > cases/15 {
			t.Errorf("%s: the worse candidate won %d of %d", name, wins, cases)
		}
	}
	if all := cases * len(unsteadyProjects); total > all/40 {
		t.Errorf("the worse candidate won %d of %d", total, all)
	}
}

// BenchmarkChance reports how often the worse candidate wins in 4,000 seeded cases. The target is 2.5%.
func BenchmarkChance(b *testing.B) {
	const cases = 4000
	for name, project := range unsteadyProjects {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(100*float64(project.winsOfWorse(b, cases))/cases, "%-worse")
			}
		})
	}
}

// largeSuite answers every request with a copy of one report, in which the first test passes only with "fix".
type largeSuite struct {
	*project
	tests []runner.Test
}

func (l largeSuite) Run(_ context.Context, requests []judge.Request, _ bool) (runs []judge.Run, err error) {
	for _, request := range requests {
		run := judge.CheckRun{Report: runner.Report{Runners: []string{"toy"}, Tests: slices.Clone(l.tests)}, ExitStatus: new(0)}
		switch code := request.Files["code"].Content; {
		case code == "exit":
			run.Report = runner.Report{}
		case !strings.Contains(code, "fix"):
			run.Tests[0].Outcome, run.ExitStatus = runner.Failed, new(1)
		}
		runs = append(runs, judge.Run{Checks: []judge.CheckRun{run}})
	}
	return runs, nil
}

// BenchmarkRankingGrowth reports what ranking eight candidates by 100,000 tests costs over 10,000. The target is 13.
func BenchmarkRankingGrowth(b *testing.B) {
	p := newProject(b, "a\n", "Old needs a")
	for index, code := range strings.Fields("fix fix2 fix33 exit b c d e") {
		p.add(fmt.Sprint(index), "code", code)
	}
	var took [2]time.Duration
	for b.Loop() {
		for index, size := range []int{10_000, 100_000} {
			lab := largeSuite{project: p}
			for number := range size {
				lab.tests = append(lab.tests, runner.Test{Outcome: runner.Passed,
					ID: runner.ID{Runner: "toy", Suite: fmt.Sprint("suite", number/100), Name: fmt.Sprint("Test", number)}})
			}
			p.Forget()
			started := time.Now()
			decided, err := judge.Decide(b.Context(), p.judgeCase(), lab)
			took[index] += time.Since(started)
			if err != nil || decided.Best != 1 {
				b.Fatal(decided.Best, err)
			}
		}
	}
	b.ReportMetric(float64(took[1])/float64(took[0]), "100k/10k")
	b.ReportMetric(took[1].Seconds()*1000/float64(b.N), "ms/100k")
}
