//go:build unix

package contract

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"
)

func shellSurface(id, glob string, scripts ...string) Surface {
	surface := Surface{ID: id, Paths: []string{glob}}
	for _, script := range scripts {
		surface.Commands = append(surface.Commands, []string{"sh", "-c", script})
	}
	return surface
}

func (w *world) rerun(o *Owner, options RerunOptions) RerunReport {
	w.t.Helper()
	report, err := o.Rerun(w.t.Context(), options)
	w.must(err)
	return report
}

func TestOneOpenObligationPerKindAndTarget(t *testing.T) {
	bothOwners(t, func(t *testing.T, w *world, o *Owner) {
		w.surfaces = []Surface{shellSurface("go", "**/*.go", "true")}
		w.save(o, "a.go", "one")
		w.save(o, "a.go", "two")
		w.save(o, "sub/b.go", "three")
		w.wantObligations(o, "review a.go pending", "validation go pending", "review sub/b.go pending")

		w.says(only(o.Review(t.Context(), "ob-3", "ob-2")), "only `synthls contract rerun` settles")
		w.says(only(o.Review(t.Context(), "1")), `no obligation "1"`)
		w.says(only(o.Waive(t.Context(), "ob-1", " ")), "needs a reason")
		w.equal(o.Status().PendingObligations, 3)

		w.must(only(o.Waive(t.Context(), "ob-4", "generated")))
		w.must(only(o.ReviewAll(t.Context())))
		w.says(only(o.Review(t.Context(), "ob-3")), "already satisfied")
		w.save(o, "a.go", "two") // no byte changes
		w.equal(o.Status().PendingObligations, 1)
		w.save(o, "a.go", "four")
		list := w.wantObligations(o,
			"review a.go satisfied", "validation go pending", "review sub/b.go waived", "review a.go pending")
		w.says(list[2].Explanation, "waived: generated")
	})
}

func TestAFailedValidationStaysFailed(t *testing.T) {
	bothOwners(t, func(t *testing.T, w *world, o *Owner) {
		w.surfaces = []Surface{shellSurface("s", "*.txt", "echo first >> log", "echo why; grep -q good a.txt")}
		w.save(o, "a.txt", "bad")
		report := w.rerun(o, RerunOptions{})
		w.equal([]any{report.Passed, report.Validations[0].Output}, []any{false, "why\n"})
		w.equal(w.rerun(o, RerunOptions{}).Validations[0].Ran, false)
		w.says(only(o.Review(t.Context(), "ob-2")), "already failed")
		w.says(o.Status().Message, "1 failed validation")

		w.rerun(o, RerunOptions{Again: true})
		w.save(o, "b.txt", "another file")
		preflight, err := o.Preflight()
		w.must(err)
		w.equal(preflight.Surfaces[0].Paths, []string{"a.txt", "b.txt"}) // a.txt has still not passed
		w.save(o, "a.txt", "good")
		w.equal(w.rerun(o, RerunOptions{}).Passed, true)
		w.wantObligations(o, "review a.txt pending", "validation s failed", "validation s failed",
			"review b.txt pending", "validation s satisfied")
		w.says(only(o.Waive(t.Context(), "ob-2", "why")), "has replaced it")
		w.equal(o.Status().FailedValidations, 0)
		log, err := os.ReadFile(filepath.Join(w.root, "log"))
		w.must(err)
		w.equal(string(log), "first\nfirst\nfirst\n")
	})
}

func TestAnAnswerIsOfTheCommandsThatGaveIt(t *testing.T) {
	w, o := begun(t, true, "true")
	use := func(script string) { w.surfaces = []Surface{shellSurface("s", "a", script)} }
	use("true")
	w.save(o, "a", "new")
	w.must(only(o.ReviewAll(t.Context())))
	w.rerun(o, RerunOptions{})
	use("false")
	w.must(o.Begin(t.Context())) // as a server does at rest, whose configuration may be the older one
	w.equal(o.Status().PendingObligations, 0)
	w.gate(w.open(), "validation s")
	w.equal(w.rerun(o, RerunOptions{}).Passed, false)
	use(": mended")
	w.equal(w.rerun(o, RerunOptions{}).Passed, true)
	w.wantObligations(o, "review a satisfied", "validation s satisfied", "validation s failed", "validation s satisfied")
	w.gate(o)
}

func TestNoAnswerSettlesNothing(t *testing.T) {
	w := newWorld(t, false)
	o := w.open()
	w.surfaces = []Surface{
		{ID: "missing", Paths: []string{"a"}, Commands: [][]string{{"no-such-program"}}},
		{ID: "none", Paths: []string{"a"}},
		shellSurface("slow", "a", "sleep 600"),
		shellSurface("withdrawn", "a", "true"),
	}
	w.save(o, "a", "new")
	w.surfaces = w.surfaces[:3]
	report := w.rerun(o, RerunOptions{Timeout: 50 * time.Millisecond})
	w.equal(report.Passed, false)
	for i, cause := range []string{"no-such-program", "no command", "timed out", "no longer configured"} {
		w.equal(report.Validations[i].Status, Pending)
		w.says(report.Validations[i].Explanation, cause)
	}
}

func TestRerunSettlesOnlyTheEpochItBeganAt(t *testing.T) {
	bothOwners(t, func(_ *testing.T, w *world, o *Owner) {
		for _, passes := range []bool{true, false} {
			w.surfaces = []Surface{{ID: "s", Paths: []string{"a"}, Commands: [][]string{{"check"}},
				Check: func(context.Context, string, []string) (bool, string, error) {
					w.save(o, "a", newID("meanwhile"))
					return passes, "", nil
				}}}
			w.save(o, "a", "before")
			w.equal(w.rerun(o, RerunOptions{}).Passed, false)
			w.wantObligations(o, "review a pending", "validation s pending")
		}
	})
}

func TestPreflightRunsNothingAndSaysWhatToAdd(t *testing.T) {
	bothOwners(t, func(_ *testing.T, w *world, o *Owner) {
		w.surfaces = []Surface{shellSurface("z", "src", "touch ran"), shellSurface("b", "**/*.go", "touch ran")}
		for _, name := range []string{"src/x.go", `odd "name".c[+]`, "Makefile", "a.go"} {
			w.save(o, name, "new")
		}
		report, err := o.Preflight()
		w.must(err)
		commands := w.surfaces[0].Commands
		w.equal(report.Paths, []string{"Makefile", "a.go", `odd "name".c[+]`, "src/x.go"})
		w.equal(report.Surfaces, []SurfacePlan{
			{ID: "b", Status: Pending, Paths: []string{"a.go", "src/x.go"}, Commands: commands},
			{ID: "z", Status: Pending, Paths: []string{"src/x.go"}, Commands: commands},
		})
		w.equal(report.Uncovered, []string{"Makefile", `odd "name".c[+]`})
		w.is(only(os.Stat(filepath.Join(w.root, "ran"))), os.ErrNotExist)

		// Following the advice validates the changes that were made before it.
		var advice struct{ Surfaces []Surface }
		w.must(toml.Unmarshal([]byte(report.Suggestion), &advice))
		advice.Surfaces[0].Commands = [][]string{{"true"}}
		w.surfaces = append(w.surfaces, advice.Surfaces...)
		rerun := w.rerun(o, RerunOptions{})
		w.equal([]any{rerun.Passed, len(rerun.Validations), len(rerun.Uncovered)}, []any{true, 3, 0})
		w.equal(len(w.rerun(o, RerunOptions{}).Validations), 0)
	})
}

func TestUnreservedWrites(t *testing.T) {
	bothOwners(t, func(t *testing.T, w *world, o *Owner) {
		w.surfaces = []Surface{shellSurface("go", "**/*.go", "true")}
		w.save(o, "pkg/a.go", "one")
		w.write("opened", "old")
		o.NoteOpened("opened")
		w.rerun(o, RerunOptions{})
		w.must(only(o.ReviewAll(t.Context())))
		w.must(only(o.RecordWatched([]string{"pkg/a.go", "opened"})))
		w.equal(o.Status().PendingObligations, 0)

		// A watcher reports only the folder; the pass of what was in it no longer holds.
		w.must(os.RemoveAll(filepath.Join(w.root, "pkg")))
		w.must(only(o.RecordWatched([]string{"pkg"})))
		// A reservation that comes after the write does not cover it up.
		w.write("opened", "new")
		w.must(w.reserve(o, "opened").Settle())
		w.wantObligations(o, "review pkg/a.go satisfied", "validation go satisfied",
			"unreserved_write pkg/a.go pending", "validation go pending", "unreserved_write opened pending")
	})
}
