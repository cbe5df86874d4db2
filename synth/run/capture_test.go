package run_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/synth/run"
	"github.com/synthls/synthls/synth/spec"
)

func TestCaptureExpandsAndWarns(t *testing.T) {
	f := newFixture(t, map[string]string{"go.mod": "", "p/p.go": "", "p/p_test.go": "", "p/q.go": "", "my data/é/x": "", "secret": ""})
	f.spec["source_paths"], f.spec["oracle_paths"] = []string{"a", "my data", "**/p.go"}, []string{"p/*_test.go"}
	f.candidate("new", write("a", "new\n"))
	f.require("list", "find . -type f | sort")

	report := f.run()
	if got := report.States[0].Evidence[0].Output; got != "./a\n./my data/é/x\n./p/p.go\n./p/p_test.go\n" {
		t.Errorf("the checker saw %q", got)
	}
	if !slices.Equal(report.SourcePaths, []string{"a", "my data/é/x", "p/p.go"}) || !slices.Equal(report.OraclePaths, []string{"p/p_test.go"}) ||
		!strings.HasSuffix(report.Warnings[0], ": go.mod, p/q.go") {
		t.Errorf("%s", report.JSON())
	}
}

func TestADataDirectoryInTheWorkspaceIsNotCaptured(t *testing.T) {
	f := newFixture(t, nil)
	f.DataDir = filepath.Join(f.Root, "data")
	f.candidate("new", write("a", "new\n"))
	f.require("runs", "true")
	if first, second := f.run(), f.run(); first.SourceDigest != second.SourceDigest {
		t.Errorf("the second run captured %v", second.SourcePaths)
	}
}

func TestOversizedRequestsLeaveNoTrace(t *testing.T) {
	for message, breakIt := range map[string]func(*fixture){
		"the number of candidates is 2, above the max_candidates ceiling of 1": func(f *fixture) { f.limit(run.Ceilings{MaxCandidates: 1}) },
		"(3 states × 1 scenarios × 1 checks) is 3, above the max_check_runs":   func(f *fixture) { f.limit(run.Ceilings{MaxCheckRuns: 2}) },
		"pass the max_source_bytes limit of 3":                                 func(f *fixture) { f.limit(run.Ceilings{MaxSourceBytes: 3}) },
		"pass the max_source_bytes limit of 2":                                 func(f *fixture) { f.spec["limits"] = object{"max_source_bytes": 2} },
		"above the max_file_bytes limit of 1048576": func(f *fixture) {
			must(t, os.Truncate(filepath.Join(f.Root, "a"), 1<<40))
		},
		`timeout_seconds of check "slow" is 10`: func(f *fixture) {
			f.limit(run.Ceilings{CheckTimeoutSeconds: 9})
			f.require("slow", "true")["timeout_seconds"] = 10
		},
		"limits.run_timeout_seconds is 10": func(f *fixture) {
			f.limit(run.Ceilings{RunTimeoutSeconds: 9})
			f.spec["limits"] = object{"run_timeout_seconds": 10}
		},
	} {
		f := newFixture(t, nil)
		f.candidate("one", write("a", "1"))
		f.candidate("two", write("a", "2"))
		f.require("trace", "touch "+f.DataDir+"/ran")
		breakIt(f)
		report, err := f.try(t.Context())
		expectError(t, err, "synthesis refused: ", message)
		if report != nil || f.glob("*") != nil {
			t.Errorf("%s: left %v", message, f.glob("*"))
		}
	}
}

func TestCaptureStaysInsideTheRoot(t *testing.T) {
	outside := t.TempDir()
	writeFiles(t, outside, map[string]string{"secret": "classified"})
	for _, test := range []struct{ link, target, source, message string }{
		{"link", filepath.Join(outside, "secret"), "link", "outside the workspace root"},
		{"link", "../" + filepath.Base(outside) + "/secret", "link", "outside the workspace root"},
		{"folder", outside, "folder/secret", "outside the workspace root"},
		{"folder", outside, "folder", "outside the workspace root"},
		{"folder", outside, "folder/*", "outside the workspace root"},
	} {
		f := newFixture(t, nil)
		must(t, os.Symlink(test.target, filepath.Join(f.Root, test.link)))
		f.spec["source_paths"] = []string{"a", test.source}
		f.candidate("new", write("a", "new\n"))
		f.require("read", "grep -r . .")
		report, err := f.try(t.Context())
		expectError(t, err, "synthesis retained at ", test.message)
		if report.States != nil || strings.Contains(string(report.JSON()), "classified") {
			t.Errorf("%+v: %s", test, report.JSON())
		}
	}
}

func TestLinksThatACheckerLeavesAreNotFollowed(t *testing.T) {
	outside := t.TempDir()
	writeFiles(t, outside, map[string]string{"in": "outside"})
	f := newFixture(t, map[string]string{"data/in": "inside"})
	f.limit(run.Ceilings{MaxParallelChecks: 1})
	f.candidate("new", write("a", "new\n"))
	f.require("link", "grep inside data/in && rm -r data $HOME && ln -s "+outside+" data && ln -s "+outside+" $HOME")
	f.expectCauses(f.run(), map[string]string{spec.Unchanged: "changed captured inputs: data/in", "new": "data/in"})
	if content, err := os.ReadFile(filepath.Join(outside, "in")); string(content) != "outside" {
		t.Errorf("the file behind the link is now %q, %v", content, err)
	}
}

func TestEnvelopes(t *testing.T) {
	economy, _ := run.NewEnvelope("economy", run.Ceilings{})
	lowered, _ := run.NewEnvelope("deep", economy.Ceilings)
	raised, _ := run.NewEnvelope("economy", run.Ceilings{MaxCandidates: 9})
	if lowered.AblationDigest != economy.AblationDigest || raised.AblationDigest == economy.AblationDigest {
		t.Error("the ablation digest must follow the ceilings and nothing else")
	}
	if raised.MaxCandidates != 9 || raised.MaxCheckRuns != economy.MaxCheckRuns {
		t.Errorf("zero must inherit: %+v", raised)
	}
	_, err := run.NewEnvelope("", run.Ceilings{MaxCandidates: 33})
	expectError(t, err, "options.synthesis_resources.max_candidates is 33; write 1 to 32")
	_, err = run.NewEnvelope("fast", run.Ceilings{})
	expectError(t, err, `unknown resource profile "fast"`)
}

func TestARunWarnsOfAJudgeThatMayChange(t *testing.T) {
	f := newFixture(t, nil)
	f.candidate("rigged", write("a", "exit 0\n"))
	f.require("judge", "sh a")
	if warnings := f.run().Warnings; len(warnings) != 1 || !strings.HasPrefix(warnings[0], `check "judge" runs "a"`) {
		t.Errorf("the warnings are %q", warnings)
	}
}
