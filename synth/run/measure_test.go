//go:build unix

package run_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/measure"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/run"
	"github.com/synthls/synthls/synth/spec"
)

func TestUnknownEvidenceDisqualifiesWithoutPenalty(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		script string
		cause  measure.Cause
	}{
		"start":    {"", measure.StartFailure},
		"timeout":  {"sleep 60", measure.Timeout},
		"signal":   {"kill -9 $$", measure.Killed},
		"reported": {"sh -c 'kill -9 $$'; exit $?", measure.Killed},
		"127":      {"no-such-linter", measure.StartFailure},
		"126":      {"./b", measure.StartFailure},
		"appended": {"echo >>b; exit 1", measure.InputsChanged},
		"rewrote":  {"echo B >b", measure.InputsChanged},
		"deleted":  {"rm b", measure.InputsChanged},
		"chmod":    {"chmod +x b", measure.InputsChanged},
		"piped":    {"rm b; mkfifo b", measure.InputsChanged},
		"all gone": {`rm -r "$PWD"`, measure.InputsChanged},
	} {
		f := newFixture(t, map[string]string{"b": "b\n"})
		f.limit(run.Ceilings{MaxParallelChecks: 1})
		f.candidate("new", write("a", "new\n"))
		f.require("changed", "grep new a")
		check := f.penalise("optional", "5", "grep old a || { "+test.script+"; }")
		switch name {
		case "timeout":
			check["timeout_seconds"] = 1
		case "start":
			check["command"] = []string{"no-such-checker"}
		}
		result := f.run()
		state := f.state(result, "new")
		got := state.Evidence[1]
		if got.Outcome != report.Unknown || got.Cause != test.cause || got.Detail == "" || state.Eligible || state.Complete ||
			!state.TotalLoss.IsZero() || result.Reason != "no candidate has complete hard-condition and risk evidence" {
			t.Errorf("%s: %+v", name, state)
		}
	}
}

func TestATimeoutBesideOthersIsMeasuredAgainAlone(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil)
	marker := filepath.Join(t.TempDir(), "marker")
	f.candidate("new", write("a", "new\n"))
	f.require("slow-once", fmt.Sprintf("grep new a || exit 1; test -e %s && exit; : >%[1]s; sleep 60", marker))["timeout_seconds"] = 5
	result := f.run()
	if evidence := f.state(result, "new").Evidence[0]; !evidence.Remeasured || evidence.Outcome != report.Passed || result.Selected != "new" {
		t.Errorf("%+v", evidence)
	}
}

func TestCancellationKillsCheckersAndStillReports(t *testing.T) {
	f := newFixture(t, nil)
	f.limit(run.Ceilings{MaxParallelChecks: 1})
	pipe := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	f.candidate("done", write("a", "done\n"))
	f.candidate("hangs", write("a", "hangs\n"))
	f.candidate("waits", write("a", "waits\n"))
	f.require("check", "if grep hangs a; then sleep 600 >"+pipe+" & wait; fi; grep done a")

	// The pipe opens when the grandchild is there, and ends when it is dead.
	ctx, cancel := context.WithCancel(t.Context())
	var grandchild sync.WaitGroup
	grandchild.Go(func() {
		held, _ := os.Open(pipe)
		defer held.Close()
		cancel()
		_, _ = held.Read(make([]byte, 1))
	})
	result, err := f.try(ctx)
	grandchild.Wait()

	expectError(t, err, "synthesis retained at "+result.ReportPath+": ")
	stored, _ := os.ReadFile(result.ReportPath)
	if !errors.Is(err, context.Canceled) || result.Disposition != report.BoundedResidual || string(stored) != string(result.JSON()) || f.kept != nil {
		t.Errorf("%v\n%s", err, stored)
	}
	for _, candidate := range []string{"hangs", "waits"} {
		if evidence := f.state(result, candidate).Evidence[0]; evidence.Outcome != report.Unknown || evidence.Cause != measure.Canceled {
			t.Errorf("%s: %+v", candidate, evidence)
		}
	}
	if placed, _ := result.Result("done"); placed.Place != report.Unranked {
		t.Errorf("an unfinished run placed a candidate: %+v", placed)
	}
	if left := f.glob("scratch/*/*"); left != nil {
		t.Errorf("scratch folders are left: %v", left)
	}
}

func TestARunThatEndsEarlyIsReported(t *testing.T) {
	t.Parallel()
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	for message, breakIt := range map[string]func(*fixture) context.Context{
		"the run was canceled": func(*fixture) context.Context { return canceled },
		"the run timed out after 1s": func(f *fixture) context.Context {
			f.spec["limits"] = object{"run_timeout_seconds": 1}
			f.require("slow", "sleep 60")
			return t.Context()
		},
		"not a directory": func(f *fixture) context.Context {
			writeFiles(t, f.DataDir, map[string]string{"scratch": ""})
			return t.Context()
		},
		"the proposal could not be kept: disk full": func(f *fixture) context.Context {
			f.Retain = func(context.Context, run.Retention) error { return errors.New("disk full") }
			return t.Context()
		},
	} {
		f := newFixture(t, nil)
		f.candidate("new", write("a", "new\n"))
		f.require("changed", "grep new a")
		result, err := f.try(breakIt(f))
		expectError(t, err, "synthesis retained at ", message)
		stored, _ := os.ReadFile(result.ReportPath)
		if result.Disposition != report.BoundedResidual || result.Selected+result.ProposalID != "" ||
			!strings.Contains(result.Reason, message) || string(stored) != string(result.JSON()) {
			t.Errorf("%s: %s", message, stored)
		}
	}
}

func TestEachCheckGetsAFreshCopy(t *testing.T) {
	script := "#!/bin/sh\nset -e\ntest -z \"$(find $HOME $TMPDIR -mindepth 1)\"\ntest ! -e litter\n" +
		"mkdir -p litter/locked; chmod 500 litter; touch $HOME/x $TMPDIR/x\necho $PWD; cat a data/in; ls -l data/in\n"
	f := newFixture(t, map[string]string{"check.sh": script, "data/in": "usual\n"})
	must(t, os.Chmod(filepath.Join(f.Root, "data/in"), 0o460))
	f.spec["oracle_paths"] = []string{"check.sh"}
	f.limit(run.Ceilings{MaxParallelChecks: 8})
	for index := range 20 {
		f.candidate(fmt.Sprint("c", index), write("a", fmt.Sprintln(index)))
	}
	f.add("scenarios", object{"id": "other", "inputs": object{"data/in": "other\n"}})
	f.add("checks", object{"id": "oracle", "command": []string{"./check.sh"}, "required": true})
	var last run.Progress
	f.Progress = func(progress run.Progress) { last = progress }

	result := f.run()
	for index := range 20 {
		for scenario, input := range []string{"usual", "other"} {
			got := f.state(result, fmt.Sprint("c", index)).Evidence[scenario]
			if got.Outcome != report.Passed || !strings.Contains(got.Output, fmt.Sprintf("\n%d\n%s\n-r--rw----", index, input)) {
				t.Fatalf("%+v", got)
			}
		}
	}
	if last.Done < 42 || last.Total != last.Done || last.StatesLeft != 0 || f.glob("scratch/*/*") != nil {
		t.Errorf("progress ended at %v, leaving %v", last, f.glob("scratch/*/*"))
	}
}

func TestWorkDirectoriesAreStableAndNeverShared(t *testing.T) {
	f := newFixture(t, nil)
	f.limit(run.Ceilings{MaxParallelChecks: 1})
	f.candidate("new", write("a", "new\n"))
	f.require("where", "echo $TMPDIR")
	where := func(result *report.Report) string { return result.States[0].Evidence[0].Output }

	second, beside := *f.Engine, ""
	f.Progress = func(run.Progress) {
		result, err := second.Run(t.Context(), "", f.decode(spec.Decode), "")
		if err != nil {
			t.Error(err)
		}
		beside = where(result)
	}
	first := where(f.run())
	f.Progress = nil
	if again := where(f.run()); first != again || first == beside {
		t.Errorf("a run used %q, its repeat %q, and one beside it %q", first, again, beside)
	}
}

func TestEnvironment(t *testing.T) {
	home := t.TempDir()
	writeFiles(t, home, map[string]string{".rustup/settings.toml": "", ".cargo/config.toml": "build.target-dir = '/shared'\n"})
	settings := filepath.Join(t.TempDir(), "env")
	must(t, os.WriteFile(settings, []byte("GOCACHE=/from/file\nGOPATH=/first:/second\n"), 0o644))
	for name, value := range map[string]string{"SECRET": "s", "SHARED": "yes", "REGION": "us", "GOENV": settings, "GOCACHE": "",
		"GOMODCACHE": "", "GOPATH": "", "GOFLAGS": "-tags=x", "CARGO_REGISTRY_TOKEN": "s", "HOME": home, "RUSTUP_HOME": "", "CARGO_HOME": ""} {
		t.Setenv(name, value)
	}
	f := newFixture(t, nil)
	f.limit(run.Ceilings{MaxParallelChecks: 1})
	f.Passthrough = []string{"SHARED", "REGION", "HOME", "NOT_SET_ANYWHERE"}
	f.spec["scenarios"] = []any{object{"id": "baseline", "env": object{"REGION": "eu"}}}
	f.candidate("new", write("a", "new\n"))
	f.add("checks", object{"id": "env", "command": []string{"env"}, "required": true})
	f.add("checks", object{"id": "no-shell", "command": []string{"echo", "$HOME; *"}, "required": true})

	evidence := f.run().States[0].Evidence
	got := map[string]string{}
	for line := range strings.Lines(evidence[0].Output) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		got[name] = value
	}
	for name, want := range map[string]string{
		"GOCACHE": "/from/file", "GOENV": settings, "GOMODCACHE": "/first/pkg/mod", "GOFLAGS": "-tags=x", "PATH": os.Getenv("PATH"),
		"RUSTUP_HOME": home + "/.rustup", "REGION": "eu", "SHARED": "yes", "SECRET": "", "CARGO_REGISTRY_TOKEN": "",
		"CARGO_TARGET_DIR": got["HOME"] + "/target",
	} {
		if got[name] != want {
			t.Errorf("%s is %q, want %q", name, got[name], want)
		}
	}
	if got["HOME"] == home || got["HOME"] == "" || len(got["TMPDIR"]) > 24 {
		t.Errorf("HOME is %q, and TMPDIR %q", got["HOME"], got["TMPDIR"])
	}
	if evidence[1].Output != "$HOME; *\n" {
		t.Errorf("a shell read the command: %q", evidence[1].Output)
	}
}

func TestOutputIsCapped(t *testing.T) {
	f := newFixture(t, nil)
	f.candidate("new", write("a", "new\n"))
	f.require("loud", `printf 'first\377'; yes | head -c 3000000; echo last`)
	got := f.run().States[0].Evidence[0]
	if !got.Truncated || len(got.Output) > 40_000 || !strings.HasPrefix(got.Output, "first") || !strings.HasSuffix(got.Output, "last\n") {
		t.Errorf("kept %d bytes, truncated %t", len(got.Output), got.Truncated)
	}
}

func TestEditsDuringARunDoNotReachIt(t *testing.T) {
	f := newFixture(t, nil)
	f.needNamespaces()
	f.candidate("new", object{"kind": "replace_text", "path": "a", "old": "old", "new": "new"})
	f.require("changed", "grep new a")
	f.Progress = func(run.Progress) { _ = os.WriteFile(filepath.Join(f.Root, "a"), []byte(time.Now().String()), 0o644) }
	report := f.run()
	if want := []patch.Change{{Path: "a", Before: "old\n", After: "new\n"}}; !slices.Equal(f.kept[0].Changes, want) ||
		f.state(report, "new").Digest != patch.Digest(want) {
		t.Errorf("retained %+v", f.kept[0].Changes)
	}
}

// Go's test cache does not notice what a package reads before its tests start.
func TestGoTestNeverAnswersFromOtherInputs(t *testing.T) {
	t.Parallel()
	f := newFixture(t, map[string]string{"go.mod": "module m\n", "in": "good", "m_test.go": `package m
import ("os"; "testing")
var in, _ = os.ReadFile("in")
var a, _ = os.ReadFile("a")
var spoilt = os.Getenv("SPOILT")
func Test(t *testing.T) { if string(in) + spoilt + string(a) != "goodold\n" { t.Fail() } }
`})
	f.limit(run.Ceilings{MaxParallelChecks: 1})
	f.candidate("edited", write("a", "new\n"))
	f.add("scenarios", object{"id": "file", "inputs": object{"in": "evil"}})
	f.add("scenarios", object{"id": "variable", "env": object{"SPOILT": "yes"}})
	f.require("tests", "go test -vet=off ./...")
	report := f.run()
	for index, evidence := range slices.Concat(report.States[0].Evidence, report.States[1].Evidence) {
		if strings.Contains(evidence.Output, "FAIL: Test") != (index > 0) {
			t.Errorf("check %d: %+v", index, evidence)
		}
	}
}

func TestAUsersOwnScratchFolderIsLeftAlone(t *testing.T) {
	f := newFixture(t, nil)
	writeFiles(t, f.DataDir, map[string]string{"scratch/0/notes": "mine"})
	f.candidate("new", write("a", "new\n"))
	f.require("runs", "true")
	f.run()
	if len(f.glob("scratch/0/notes")) != 1 {
		t.Error("the run removed it")
	}
}
