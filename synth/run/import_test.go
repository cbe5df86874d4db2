package run_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/run"
	"github.com/synthls/synthls/synth/spec"
)

func importFixture(t *testing.T) (*fixture, func(worker string) (*report.Report, error)) {
	f := newFixture(t, map[string]string{"tests/oracle": "strict\n", "readme": "as it was"})
	f.spec["source_paths"], f.spec["oracle_paths"] = []string{"a"}, []string{"tests"}
	f.require("changed", "grep new a")
	return f, func(worker string) (*report.Report, error) {
		return f.Import(t.Context(), "", f.decode(spec.DecodeEvaluation), run.Worker{Dir: worker, Producer: "nightly"})
	}
}

func TestImportTakesOnlyCapturedChanges(t *testing.T) {
	f, importFrom := importFixture(t)
	worker := t.TempDir()
	writeFiles(t, worker, map[string]string{"a": "new\n", "readme": "as it now", ".git/HEAD": "x"})
	report, err := importFrom(worker)
	must(t, err)
	if kept := f.kept[0]; kept.Held || len(kept.Changes) != 1 || report.Producer != "nightly" ||
		!strings.HasSuffix(report.Warnings[0], "not imported: readme") {
		t.Errorf("%+v\n%s", kept.Changes, report.JSON())
	}
}

func TestImportsThatAreHeld(t *testing.T) {
	outside := t.TempDir()
	writeFiles(t, outside, map[string]string{"a": "new, and classified\n", "oracle": "classified\n"})
	for _, test := range []struct {
		files, links  map[string]string
		message, kept string
	}{
		{files: map[string]string{"a": "wrong\n"}, message: `required check "changed" failed`, kept: "a"},
		{files: map[string]string{"a": "new\n", "tests/oracle": "lax\n"}, message: "outside mutation_paths", kept: "a tests/oracle"},
		{files: map[string]string{"a": "new\n", "tests/more": ""}, message: "tests/more, which is outside mutation_paths, being an oracle", kept: "a tests/more"},
		{files: map[string]string{"a": "new\x00"}, message: "not UTF-8 text"},
		{files: map[string]string{"a": strings.Repeat("new\n", 1<<19)}, message: "max_file_bytes"},
		{message: `required check "changed" failed`, kept: "a"},
		{links: map[string]string{"a": filepath.Join(outside, "a")}, message: "a, which is a symbolic link"},
		{files: map[string]string{"b": "new\n"}, links: map[string]string{"a": "b"}, message: "a, which is a symbolic link"},
		{files: map[string]string{"a": "new\n"}, links: map[string]string{"tests": outside}, message: "tests/oracle cannot be", kept: "a"},
	} {
		f, importFrom := importFixture(t)
		worker := t.TempDir()
		writeFiles(t, worker, test.files)
		for name, target := range test.links {
			must(t, os.Symlink(target, filepath.Join(worker, name)))
		}
		report, err := importFrom(worker)
		expectError(t, err, "local worker import bounded_residual: ", test.message)
		kept := f.kept[0]
		if !kept.Held || kept.ProposalID != report.ProposalID || strings.Join(patch.Paths(kept.Changes), " ") != test.kept ||
			strings.Contains(patch.Unified(kept.Changes), "classified") {
			t.Errorf("%s: kept %+v", test.message, kept.Changes)
		}
	}
}

func TestAnImportOfNothingKeepsNothing(t *testing.T) {
	f, importFrom := importFixture(t)
	_, err := importFrom(f.Root)
	expectError(t, err, "the imported files equal the workspace's")
	_, err = importFrom(filepath.Join(f.Root, "absent"))
	expectError(t, err, "local worker import refused: the worker directory cannot be read")
	if f.kept != nil {
		t.Errorf("kept %+v", f.kept)
	}
}
