package measure_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/measure"
)

// Whatever was laid and written before, a work directory must equal one that was made for the state.
func TestAStateDoesNotDependOnThoseBefore(t *testing.T) {
	t.Parallel()
	for name, padding := range map[string]string{"searched": "", "watched": manyFiles("many")} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const setUp = "mkdir -p d/e deps/p empty; for f in a d/b d/e/c deps/p/x; do echo $f >$f; done; ln -s a link;"
			f := newFixture(t, measure.Landlock, setUp+padding, "deps")
			paths := strings.Fields("a d d/b d/e d/e/c new new/deep/f deps deps/p deps/p/x empty link")
			deeds := []string{"echo A >%s", "rm -rf %s", "chmod 500 %s", "rm -rf %s; mkdir -p %[1]s/sub", "mv %s gone; cp -a gone %[1]s",
				"mv %s gone; ln -s $PWD/gone %[1]s", "cp -p %s kept; tr a-z A-Z <kept >%[1]s; touch -r kept %[1]s", "touch %s/stray"}
			states := []changes{nil, {"a": holding("\x00\xff")}, {"d/e/c": {}}, {"d/b": {}, "d/e/c": {}, "d": holding("file")},
				{"a": {}, "a/now/folder": holding("")}, {"new/deep/f": {Exists: true, Mode: patch.Executable}}}
			byHand := []string{"", `printf '\0\377' >a`, "rm -r d/e", "rm -r d; printf file >d", "rm a; mkdir -p a/now; touch a/now/folder",
				"mkdir -p new/deep; touch new/deep/f; chmod +x new/deep/f"}
			const show = `find . -path ./many -prune -o -printf '%p %y %m %l\n' -type f -exec cksum {} + | sort`
			var want []string
			for _, script := range byHand {
				want = append(want, f.byHand("cp -a . ../hand; cd ../hand; "+script+"\n"+show+"; rm -r ../hand"))
			}
			random := rand.New(rand.NewPCG(1, 2))
			for range 40 {
				script, state := show+"; exec 2>&-", random.IntN(len(states))
				for range 3 {
					script += "; " + fmt.Sprintf(deeds[random.IntN(len(deeds))], paths[random.IntN(len(paths))])
				}
				if got := f.run(states[state], shell(script)).Output; got != want[state] {
					t.Fatalf("state %d is\n%s\nand should be\n%s", state, got, want[state])
				}
			}
		})
	}
}

func TestOnlyWhatDiffersIsWrittenAgain(t *testing.T) {
	t.Parallel()
	f := newFixture(t, measure.Landlock, "touch a b; mkdir deps; touch deps/x deps/y", "deps")
	command := shell("stat -c '%i %z' b deps/x; echo >deps/y")
	first := f.run(changes{"a": holding("1")}, command)
	f.expect(f.run(changes{"a": holding("2")}, command), first.Output)
}

func TestASetUpMayRewriteFilesAndACheckMayNot(t *testing.T) {
	eachMeans(t, func(t *testing.T, means measure.Means) {
		f := newFixture(t, means, "echo a >a; echo old >lock;"+manyFiles("deps"), "deps")
		setUp := shell("echo new >lock; echo built >deps/out")
		setUp.MayChangeFiles = true
		f.expect(f.run(nil, setUp), "")
		f.expect(f.dir.Run(t.Context(), shell("cat lock deps/out; touch a")), "new\nbuilt\n")
		if result := f.dir.Run(t.Context(), shell("echo b >a")); result.Cause != measure.InputsChanged || !strings.Contains(result.Detail, "inputs: a;") {
			t.Errorf("%+v", result)
		}
		f.expect(f.run(nil, shell("cat a lock; test ! -e deps/out")), "a\nold\n")
	})
}

func TestAFileEditedBeforeItIsCopiedIsNotMeasured(t *testing.T) {
	t.Parallel()
	f := newFixture(t, measure.Landlock, "echo a >a")
	f.open()
	f.byHand("echo edited >a")
	if err := f.dir.Lay(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "a changed during the run") {
		t.Error(err)
	}
}

// BenchmarkNextStateBesideWorktreeAdd has 20,000 files of 200 MB. The target is 0.1.
func BenchmarkNextStateBesideWorktreeAdd(b *testing.B) {
	f := newFixture(b, measure.Namespaces, `for d in $(seq 1000); do mkdir $d; (cd $d; head -c 150000 /dev/urandom | base64 | split -b 10200); done;`+
		strings.ReplaceAll(commit, "git add", "git -c core.compression=1 add"))
	f.expect(f.run(nil, shell("true")), "")
	const states = 10
	var ours, theirs time.Duration
	for b.Loop() {
		start := time.Now()
		for state := range states {
			result := f.run(changes{fmt.Sprint(state+1, "/xaa"): holding("changed")}, shell("mkdir out; touch out/built"))
			f.expect(result, "")
			ours -= result.Duration
		}
		ours += time.Since(start)
		start = time.Now()
		f.byHand("git worktree add -q --detach ../tree")
		theirs += time.Since(start)
		f.byHand("git worktree remove ../tree")
	}
	b.ReportMetric(ours.Seconds()/states/theirs.Seconds(), "state/worktree-add")
}

// BenchmarkLargeDependencyWithoutNamespaces reports what a node_modules of 50,000 files costs the first check, beside
// cp -a, and what it adds to each further check, as a share of that.
func BenchmarkLargeDependencyWithoutNamespaces(b *testing.B) {
	const modules = `for d in $(seq 2000); do mkdir -p node_modules/$d; (cd node_modules/$d; head -c 25000 /dev/zero | split -b 1000); done`
	large, none := newFixture(b, measure.Landlock, "touch a;"+modules, "node_modules"), newFixture(b, measure.Landlock, "touch a")
	timed := func(f *fixture, checks int) float64 {
		start := time.Now()
		for range checks {
			f.expect(f.run(nil, shell("mkdir -p node_modules/.cache; touch node_modules/.cache/x")), "")
		}
		return time.Since(start).Seconds() / float64(checks)
	}
	first := timed(large, 1) - timed(none, 1)
	start := time.Now()
	large.byHand("cp -a node_modules ../copied")
	copying := time.Since(start).Seconds()
	for b.Loop() {
		b.ReportMetric((timed(large, 20)-timed(none, 20))/first, "further/first")
	}
	b.ReportMetric(first/copying, "first/cp")
}

func TestACopyThatCannotFitIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t, measure.Landlock, "touch a; mkdir data; truncate -s 15T data/sparse", "data")
	f.open()
	if err := f.dir.Lay(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "real/data, which has") {
		t.Error(err)
	}
}

func TestOtherWorktreesAreLeftOutOfADependency(t *testing.T) {
	t.Parallel()
	f := newFixture(t, measure.Landlock, "touch a;"+commit+"git worktree add -q agents/one; touch agents/notes", "agents")
	f.expect(f.run(nil, shell("ls agents")), "notes\n")
}

func TestOnlyReportsThatACommandWroteCount(t *testing.T) {
	eachMeans(t, func(t *testing.T, means measure.Means) {
		const report = `report() { echo "<testsuite><testcase name='$1'/></testsuite>" >$2; };`
		f := newFixture(t, means, report+"mkdir old small; report fixture old/a.xml; report earlier small/a.xml;"+manyFiles("large"), "small", "large")
		f.expect(f.run(nil, shell(report+"report set-up b.xml")), "")
		command := shell(report + `chmod 700 old; mkdir -p new/deep node_modules
			report 1 new/deep/a.xml; report 2 small/a.xml; report 3 large/a.xml; report package node_modules/a.xml`)
		command.PerTest = true
		var names []string
		for _, test := range f.dir.Run(t.Context(), command).Tests.Tests {
			names = append(names, test.Name)
		}
		if got := strings.Join(names, " "); got != "1 2 3" {
			t.Errorf("the tests are %q", got)
		}
	})
}
