package history

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/synthls/synthls/contract/surface"
	"github.com/synthls/synthls/internal/base/gitfiles"
	"github.com/synthls/synthls/internal/measure"
)

var writeFixture = flag.Bool("write-fixture", false, "write the fixture of the present format")

var (
	plan   = surface.Plan{Surface: surface.Surface{ID: "go", Paths: []string{"*.go"}, Commands: [][]string{{"go", "test"}}}}
	change = gitfiles.Change{Name: "caf\xe9.go", New: gitfiles.Blob{Mode: gitfiles.Plain, ID: "1"}}
	passed = surface.Verdict{Outcome: measure.Passed}
)

func filesOf(names ...string) Files {
	var entries []gitfiles.Entry
	for _, name := range names {
		entries = append(entries, gitfiles.Entry{Name: name, Blob: change.New})
	}
	return NewFiles(entries, nil)
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// TestReleasedRecordsOpen reads what an earlier version wrote. Never regenerate the fixture: add the next.
func TestReleasedRecordsOpen(t *testing.T) {
	r := Records{filepath.Join("testdata", "v1")}
	if *writeFixture {
		_, approveErr := r.Approve([]surface.Surface{plan.Surface})
		id, err := r.Identify([]gitfiles.Change{change})
		must(t, approveErr, err, r.write(nil, startedFile), r.SawConfig("# seen"), r.NoteShown(id), r.AddReviewed([]gitfiles.Change{change}),
			r.Keep(plan, filesOf("a.go"), passed), r.Waive(plan.Surface, filesOf("b.go"), "known"))
	}
	config, _ := r.Config()
	_, kept := r.Result(plan, filesOf("a.go"))
	if !r.Started() || config != "# seen" || len(r.Unapproved(plan.Surface)) > 0 || !kept ||
		r.Waiver(plan.Surface, filesOf("b.go")) != "known" ||
		!slices.Equal(r.Shown(), []gitfiles.Change{change}) || !r.Reviewed(r.Shown())[change.Name] {
		t.Error("something was lost")
	}
}

func TestWhatAResultHoldsFor(t *testing.T) {
	r := Records{t.TempDir()}
	holds := func(want bool, files Files) {
		t.Helper()
		if _, got := r.Result(plan, files); got != want {
			t.Errorf("%+v: got %t", files, got)
		}
	}
	must(t, r.Keep(plan, filesOf("a.go", "data"), passed))
	holds(true, filesOf(".synthls.toml", "a.go", "data"))
	holds(false, filesOf("a.go"))
	holds(false, filesOf("a.go", "data", "notes"))

	must(t, r.Keep(plan, filesOf("b.go"), surface.Verdict{Outcome: measure.Failed}))
	holds(true, filesOf("b.go"))
	holds(false, filesOf("b.go", "data"))
	must(t, r.ForgetFailures())
	holds(false, filesOf("b.go"))
	holds(true, filesOf("a.go", "data"))

	must(t, r.Waive(plan.Surface, filesOf("c.go"), "known"))
	holds(false, filesOf("c.go"))
	if r.Waiver(plan.Surface, filesOf("c.go", "notes")) != "known" || r.Waiver(plan.Surface, filesOf("c.go", "d.go")) != "" {
		t.Error("a waiver does not go by the surface's files")
	}
}

func TestAReviewCutShortByACrashSpoilsNoLaterOne(t *testing.T) {
	r := Records{t.TempDir()}
	must(t, os.WriteFile(filepath.Join(r.folder, reviewedFile), []byte("torn"), 0o600), r.AddReviewed([]gitfiles.Change{change}))
	undone := gitfiles.Change{Name: change.Name, Old: change.New}
	if !r.Reviewed([]gitfiles.Change{change})[change.Name] || r.Reviewed([]gitfiles.Change{undone})[change.Name] {
		t.Error("the wrong change is reviewed")
	}
}
