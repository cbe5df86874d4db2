//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/synthls/synthls/synth/report"
)

// tenTests is a suite of ten tests, of which one shows a bug and the others each do some work.
const tenTests = `import time, unittest, lib
class Suite(unittest.TestCase):
    def test_bug(self): self.assertEqual(lib.answer, 42)
for n in range(9):
    setattr(Suite, f"test_{n}", lambda self: %s and None)
`

// BenchmarkCompareBesideWorktreeLoop compares eight branches, and then one more that loses, with every repeat counted. On
// two cores the targets are 15 runs in the loop's time, aiming for 0.6 of it, and then 3 runs in 0.35 of it.
// Tests that only wait show the scheduling also on a busy machine.
func BenchmarkCompareBesideWorktreeLoop(b *testing.B) {
	b.Run("cpu-bound", func(b *testing.B) { compareBesideLoop(b, "sum(i * i for i in range(2_000_000))") })
	b.Run("waiting", func(b *testing.B) { compareBesideLoop(b, "time.sleep(0.5)") })
}

func compareBesideLoop(b *testing.B, work string) {
	files := map[string]string{"lib.py": "answer = 0\n", "test_lib.py": fmt.Sprintf(tenTests, work)}
	for index := range 150 {
		files[fmt.Sprintf("part%d/file%d.txt", index/15, index)] = strings.Repeat("a line of ordinary length\n", 200)
	}
	s := newSynthesisBench(b, files)
	shell := func(script string, args ...string) synthesisCost {
		cmd := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
		cmd.Dir, cmd.Env = s.root, append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "TREE="+filepath.Join(s.TempDir(), "tree"))
		_, took := s.timed(cmd)
		return took
	}
	shell(`git init -qb main; git config user.name b; git config user.email b@b; git add -A; git commit -qm base
		on() { git checkout -qb $1 main; echo "answer = $2" >lib.py; git commit -qam fix; }
		for n in 1 2 3 4 5 6; do on fix$n $n; done; on fix7 42; on fix8 '40 + 2'; on late 9
		git checkout -q main; echo newer >>part0/file1.txt; git commit -qam newer`)
	command := []string{"python3", "-B", "-m", "unittest"}
	compare := func(flag string) (runs int, took synthesisCost) {
		output, took, _ := s.synthls(append([]string{"synthesize", "compare", "--refs=fix*", flag, "--"}, command...)...)
		var result report.Report
		s.check(json.Unmarshal(output, &result))
		if result.Selected != "fix7" {
			b.Fatal(result.Reason)
		}
		return result.Tests.Runs, took
	}
	var first, second, loop synthesisCost
	for b.Loop() {
		runs, took := compare("--fresh")
		first.add(took)
		b.ReportMetric(float64(runs), "runs")
		runs, took = compare("--ref=late")
		second.add(took)
		b.ReportMetric(float64(runs), "one-more-runs")
		loop.add(shell(`for ref in main $(git branch --list 'fix*'); do git worktree add -q --detach "$TREE" main
			(cd "$TREE"; git merge -q --no-edit $ref; "$@" 2>/dev/null || :); git worktree remove "$TREE"; done`, command...))
	}
	b.ReportMetric(first.wall/loop.wall, "compare/shell-loop")
	b.ReportMetric(second.wall/loop.wall, "one-more/shell-loop")
	b.ReportMetric(first.cpu/loop.cpu, "cpu/shell-loop")
	b.ReportMetric(first.cpu/first.wall, "cores-used") // well under two means that the machine was busy
}
