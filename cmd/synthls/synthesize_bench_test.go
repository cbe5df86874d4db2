//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/measure"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

// synthesisBench runs the real command on a workspace whose candidates each change every one of some files.
type synthesisBench struct {
	*testing.B
	root, data, specPath string
	edit                 func(candidate int) spec.Operation
}

func newSynthesisBench(b *testing.B, files map[string]string) synthesisBench {
	s := synthesisBench{B: b, root: b.TempDir(), data: b.TempDir(), specPath: filepath.Join(b.TempDir(), "spec.json")}
	s.edit = func(candidate int) spec.Operation {
		return spec.Operation{Kind: spec.ReplaceText, Old: "package ", New: fmt.Sprintf("package/*%d*/", candidate)}
	}
	b.Setenv("XDG_CONFIG_HOME", b.TempDir())
	s.write(files)
	return s
}

func (s synthesisBench) write(files map[string]string) {
	for name, content := range files {
		path := filepath.Join(s.root, name)
		s.check(os.MkdirAll(filepath.Dir(path), 0o755))
		s.check(os.WriteFile(path, []byte(content), 0o644))
	}
}

func (s synthesisBench) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s synthesisBench) declare(sources, mutable []string, candidates int, checks ...spec.Check) {
	request := spec.Spec{Schema: spec.Schema, ID: "bench", ContractRef: "B-1", Policy: spec.Policy,
		SourcePaths: sources, MutationPaths: mutable, Scenarios: []spec.Scenario{{ID: "baseline"}}, Checks: checks}
	for index := range candidates {
		program := spec.Program{ID: fmt.Sprint("c", index)}
		for _, path := range mutable {
			op := s.edit(index)
			op.Path = path
			program.Operations = append(program.Operations, op)
		}
		request.Programs = append(request.Programs, program)
		request.Candidates = append(request.Candidates, spec.Candidate{ID: program.ID, Programs: []string{program.ID}})
	}
	request.Constraints = &spec.Constraints{Source: spec.ConstraintSource{ID: "bench", Version: "1"}, MaxChangedPaths: new(len(mutable))}
	s.check(os.WriteFile(s.specPath, request.Canonical(), 0o644))
}

// synthesisCost is in seconds. The CPU time includes a command's children.
type synthesisCost struct{ wall, cpu float64 }

func (c *synthesisCost) add(other synthesisCost) { c.wall, c.cpu = c.wall+other.wall, c.cpu+other.cpu }

func (s synthesisBench) timed(cmd *exec.Cmd) ([]byte, synthesisCost) {
	var complaints strings.Builder
	cmd.Stderr = &complaints
	started := time.Now()
	output, err := cmd.Output()
	if err != nil {
		s.Fatalf("%v: %s", err, &complaints)
	}
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return output, synthesisCost{time.Since(started).Seconds(), cpu.Seconds()}
}

func (s synthesisBench) synthesize() (result report.Report, took synthesisCost, peakMB float64) {
	output, took, peakMB := s.synthls("synthesize", "run", s.specPath, "--resource-profile", "deep")
	s.check(json.Unmarshal(output, &result))
	return result, took, peakMB
}

func (s synthesisBench) synthls(args ...string) (output []byte, took synthesisCost, peakMB float64) {
	cmd := exec.Command("synthls", append([]string{"--cwd", s.root, "--data-dir", s.data}, args...)...)
	output, took = s.timed(cmd)
	return output, took, peakMegabytes(cmd)
}

// serve has one language server carry out commands on the spec, and returns its peak memory.
func (s synthesisBench) serve(commands ...string) (peakMB float64) {
	cmd := exec.Command("synthls", "--cwd", s.root, "--data-dir", s.data, "serve")
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	s.check(errors.Join(inputErr, outputErr, cmd.Start()))
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(struct {
		io.Reader
		io.WriteCloser
	}{output, input}))
	conn.Go(s.Context(), jsonrpc2.MethodNotFoundHandler)
	call := func(method string, params map[string]any) {
		_, err := conn.Call(s.Context(), method, params, nil)
		s.check(err)
	}
	call("initialize", map[string]any{"capabilities": struct{}{}})
	for _, command := range commands {
		arguments := map[string]any{"uri": uri.File(s.specPath), "resource_profile": "deep", "quiet": true}
		call("workspace/executeCommand", map[string]any{"command": command, "arguments": []any{arguments}})
	}
	call("shutdown", nil)
	s.check(errors.Join(conn.Notify(s.Context(), "exit", nil), cmd.Wait()))
	return peakMegabytes(cmd)
}

func peakMegabytes(ended *exec.Cmd) float64 {
	peak := float64(ended.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1e6
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return peak
}

// shellLoop is what a person would write: a fresh copy, then the check, one at a time. It makes no edit and compares
// no input afterwards, which is in its favour.
func (s synthesisBench) shellLoop(runs int, check []string) synthesisCost {
	const loop = `i=0; while [ $i -lt $RUNS ]; do i=$((i+1))
		cp -R "$ROOT" "$SCRATCH/$i" && (cd "$SCRATCH/$i" && exec "$@") >/dev/null || exit; rm -rf "$SCRATCH/$i"; done`
	cmd := exec.Command("sh", append([]string{"-c", loop, "sh"}, check...)...)
	cmd.Env = append(os.Environ(), "RUNS="+strconv.Itoa(runs), "ROOT="+s.root, "SCRATCH="+s.TempDir())
	_, took := s.timed(cmd)
	return took
}

func (s synthesisBench) requireEligible(result report.Report) {
	for _, state := range result.States {
		if !state.Eligible {
			s.Fatalf("%v: %v %+v", state.Candidates, state.Causes, state.Evidence)
		}
	}
}

// BenchmarkSynthesisBesideShellLoop reports a run's time as a share of the loop's. On two cores the targets are 0.6
// with a CPU-bound check and 3 with `true`.
func BenchmarkSynthesisBesideShellLoop(b *testing.B) {
	for _, test := range []struct {
		name    string
		files   int
		command []string
	}{
		{"cpu-bound", 150, cpuBound},
		{"true/5-files", 5, []string{"true"}},
		{"true/150-files", 150, []string{"true"}},
	} {
		b.Run(test.name, func(b *testing.B) {
			files := map[string]string{"main.txt": "package main\n"}
			for index := range test.files - 1 {
				files[fmt.Sprintf("part%d/file%d.txt", index/15, index)] = strings.Repeat("a line of ordinary length\n", 200)
			}
			s := newSynthesisBench(b, files)
			s.declare([]string{"**"}, []string{"main.txt"}, 15, spec.Check{ID: "check", Command: test.command, Required: true})
			var ours, theirs synthesisCost
			for b.Loop() {
				report, took, _ := s.synthesize()
				s.requireEligible(report)
				ours.add(took)
				theirs.add(s.shellLoop(len(report.States), test.command))
			}
			b.ReportMetric(ours.wall/theirs.wall, "run/shell-loop")
			b.ReportMetric(ours.cpu/theirs.cpu, "cpu/shell-loop")
			b.ReportMetric(ours.cpu/ours.wall, "cores-used") // well under two means that the machine was busy
		})
	}
}

var cpuBound = []string{"awk", "BEGIN { for (i = 0; i < 5e6; i++) sum += i }"}

// BenchmarkSynthesisLargeDependency reports what 50,000 files in node_modules add to a run. The target is 1.1.
func BenchmarkSynthesisLargeDependency(b *testing.B) {
	var benches []synthesisBench
	for _, count := range []int{0, 50_000} {
		files := map[string]string{"main.txt": "package main\n", ".gitignore": "node_modules\n"}
		for index := range count {
			files[fmt.Sprintf("node_modules/package%d/file%d.js", index/50, index)] = ""
		}
		s := newSynthesisBench(b, files)
		s.declare([]string{"."}, []string{"main.txt"}, 7, spec.Check{ID: "check", Command: cpuBound, Required: true})
		benches = append(benches, s)
	}
	var took [2]synthesisCost
	for b.Loop() {
		for index, s := range benches {
			report, cost, _ := s.synthesize()
			s.requireEligible(report)
			if len(report.NotMeasured) != index {
				b.Fatalf("the dependencies are %q", report.NotMeasured)
			}
			took[index].add(cost)
		}
	}
	b.ReportMetric(took[1].wall/took[0].wall, "with/without")
	b.ReportMetric(took[1].cpu/took[0].cpu, "cpu/without")
}

// BenchmarkSynthesisGoBuildCache runs `go test` on this module's Modality packages. A repeated run should compile nothing.
func BenchmarkSynthesisGoBuildCache(b *testing.B) {
	listed, err := pathset.Expand(os.DirFS("../.."), []string{"go.mod", "go.sum", "internal", "modality", "schema"})
	if err != nil {
		b.Fatal(err)
	}
	files := map[string]string{}
	for _, path := range listed {
		content, err := os.ReadFile(filepath.Join("../..", path))
		if err != nil {
			b.Fatal(err)
		}
		files[path] = string(content)
	}
	files["internal/base/diag/edited.go"] = "package diag\n" // nearly everything depends on this package
	s := newSynthesisBench(b, files)
	command := []string{"sh", "-c", `go test -x -run '^$' ./modality/... >log 2>&1 || { tail log; exit 1; }; grep -c '/compile ' log; :`}
	s.declare([]string{"**"}, []string{"internal/base/diag/edited.go"}, 1, spec.Check{ID: "tests", Command: command, Required: true})
	measure := func() (compiles int, took synthesisCost) {
		report, took, _ := s.synthesize()
		s.requireEligible(report)
		for _, state := range report.States {
			count, err := strconv.Atoi(strings.TrimSpace(state.Evidence[0].Output))
			s.check(err)
			compiles += count
		}
		return compiles, took
	}

	firstCompiles, first := measure()
	loop := s.shellLoop(2, command)
	for b.Loop() {
		compiles, repeat := measure()
		b.ReportMetric(float64(compiles), "repeat-compiles")
		b.ReportMetric(repeat.wall/first.wall, "repeat/first")
		b.ReportMetric(repeat.wall/loop.wall, "repeat/shell-loop")
	}
	b.ReportMetric(float64(firstCompiles), "first-compiles")
	b.ReportMetric(float64(len(files)), "files")
}

// BenchmarkSynthesisMemory reports the peak resident memory of the command and of the server. The target is under 200 MB.
func BenchmarkSynthesisMemory(b *testing.B) {
	// Every candidate changes every file, and one of them wins, so that all 16 MiB are retained too.
	const lines = 1<<20/40 - 1
	for name, edited := range map[string]int{"one-line-a-file": 1, "every-line": lines} {
		b.Run("16MiB-32-candidates/"+name, func(b *testing.B) {
			var content strings.Builder
			for line := range lines {
				word := "payload"
				if line < edited {
					word = "package"
				}
				fmt.Fprintf(&content, "%s %031d\n", word, line)
			}
			files := map[string]string{}
			for index := range 16 {
				files[fmt.Sprint("file", index)] = content.String()
			}
			s := newSynthesisBench(b, files)
			s.edit = func(candidate int) spec.Operation {
				return spec.Operation{Kind: spec.ReplaceText, Old: "package", New: fmt.Sprintf("edit%03d", candidate), Count: edited}
			}
			s.declare([]string{"*"}, slices.Sorted(maps.Keys(files)), 32,
				spec.Check{ID: "first", Command: []string{"grep", "-q", "edit000", "file0"}, Required: true})
			var winner string
			for b.Loop() {
				report, _, peak := s.synthesize()
				winner = report.ProposalID
				if report.Selected != "c0" {
					b.Fatal(report.Reason)
				}
				b.ReportMetric(peak, "peak-MB")
			}
			b.ReportMetric(s.serve("synthls.run"), "server-peak-MB")
			s.synthls("workstream", "proposals", "accept", winner)
			_, _, peak := s.synthls("workstream", "proposals", "apply", winner)
			b.ReportMetric(peak, "apply-peak-MB")
			s.write(files)
			b.ReportMetric(s.serve("synthls.proposal.accept", "synthls.proposal.apply"), "server-apply-peak-MB")
		})
	}
	b.Run("endless-output", func(b *testing.B) {
		s := newSynthesisBench(b, map[string]string{"main.txt": "package main\n"})
		s.declare([]string{"*"}, []string{"main.txt"}, 1, spec.Check{ID: "loud", Command: []string{"yes"}, TimeoutSeconds: 1})
		for b.Loop() {
			report, _, peak := s.synthesize()
			if evidence := report.States[1].Evidence[0]; evidence.Cause != measure.Timeout || !evidence.Truncated {
				b.Fatal(evidence.Detail)
			}
			b.ReportMetric(peak, "peak-MB")
		}
	})
}
