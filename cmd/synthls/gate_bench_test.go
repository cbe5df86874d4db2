package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// benchRepository is a repository with the hooks installed, and one surface that covers all its sources.
type benchRepository struct {
	b                   *testing.B
	root, home, program string
}

func buildProgram(b *testing.B) string {
	program := filepath.Join(b.TempDir(), "synthls")
	if output, err := exec.Command("go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return program
}

func newBenchRepository(b *testing.B, program string, files int) benchRepository {
	r := benchRepository{b, b.TempDir(), b.TempDir(), program}
	r.writeSources(files, 1, "first")
	r.write(".synthls.toml", "[[surfaces]]\nid = \"all\"\npaths = [\"**/*.{c,txt}\"]\ncommands = [[\"true\"]]\n")
	r.run(0, "sh", "-ec", "git init -q; git add -A; git -c gc.auto=0 -c user.name=t -c user.email=t@example.invalid commit -qm first")
	r.run(0, program, "init", "--hook")
	return r
}

func (r benchRepository) write(name, text string) {
	path := filepath.Join(r.root, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		r.b.Fatal(err)
	}
}

func (r benchRepository) writeSources(count, every int, text string) {
	for i := 0; i < count*every; i += every {
		r.write(fmt.Sprintf("src/%d/file%d.txt", i/100, i), strings.Repeat(fmt.Sprintln(text, i%100), 50))
	}
}

// cost is a command's wall time, and the CPU time of it and its children.
type cost struct{ wall, cpu time.Duration }

func (r benchRepository) run(status int, args ...string) cost {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = r.root, append(os.Environ(), "XDG_DATA_HOME="+r.home, "XDG_CONFIG_HOME="+r.home, "GIT_CONFIG_GLOBAL="+os.DevNull)
	start := time.Now()
	if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != status {
		r.b.Fatalf("%v\n%.2000s", args, output)
	}
	return cost{time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
}

// compareCosts alternates two commands, and reports the ratios of their medians.
func compareCosts(b *testing.B, unit string, measured, yardstick func() cost) {
	var walls, cpus [2][]time.Duration
	for b.Loop() {
		for range 15 {
			for i, c := range []cost{measured(), yardstick()} {
				walls[i], cpus[i] = append(walls[i], c.wall), append(cpus[i], c.cpu)
			}
		}
	}
	median := func(times []time.Duration) float64 { return float64(slices.Sorted(slices.Values(times))[len(times)/2]) }
	b.ReportMetric(median(walls[0])/median(walls[1]), "x-"+unit)
	b.ReportMetric(median(cpus[0])/median(cpus[1]), "x-"+unit+"-cpu")
	b.ReportMetric(median(walls[0])/float64(time.Millisecond), "ms")
	b.ReportMetric(median(cpus[0])/float64(time.Millisecond), "cpu-ms")
}

// BenchmarkGateOn50000Files compares the gate with `git status`. The hook has nothing to run, and its target is 1.5. The
// bare gate finds one file changed, and its target is 2.
func BenchmarkGateOn50000Files(b *testing.B) {
	r := newBenchRepository(b, buildProgram(b), 50_000)
	status := func() cost { return r.run(0, "git", "status") }
	b.Run("disk", func(b *testing.B) {
		compareCosts(b, "git-status", func() cost {
			r.write("src/0/file0.txt", time.Now().String())
			return r.run(1, r.program, "contract", "gate")
		}, status)
	})
	for _, staged := range []int{1, 5000} {
		b.Run(fmt.Sprintf("hook with %d staged", staged), func(b *testing.B) {
			r.writeSources(staged, 10, time.Now().String())
			r.run(0, "git", "add", "-A")
			r.run(0, r.program, "contract", "status")
			r.run(0, r.program, "contract", "review", "--all")
			hook := func() cost { return r.run(0, "sh", ".git/hooks/pre-commit") }
			hook()
			compareCosts(b, "git-status", hook, status)
		})
	}
}

// BenchmarkGateAfterSettledObligations compares the gate after 50,000 settled reviews of 200 files with the same after 200.
// The target is 1.2.
func BenchmarkGateAfterSettledObligations(b *testing.B) {
	program := buildProgram(b)
	after := func(rounds int) benchRepository {
		r := newBenchRepository(b, program, 200)
		for round := range rounds {
			r.run(0, program, "contract", "exec", "--", "sh", "-c", fmt.Sprintf("for f in src/*/*; do echo %d > $f; done", round))
			r.run(0, program, "contract", "review", "--all")
		}
		r.run(0, program, "contract", "rerun")
		r.run(0, "git", "add", "-A")
		return r
	}
	young, old := after(1), after(250)
	for name, flags := range map[string][]string{"disk": nil, "hook": {"--staged", "--run"}} {
		b.Run(name, func(b *testing.B) {
			args := append([]string{program, "contract", "gate"}, flags...)
			compareCosts(b, "200-settled", func() cost { return old.run(0, args...) }, func() cost { return young.run(0, args...) })
		})
	}
}
