//go:build unix

package contract

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/synthls/synthls/contract/ledger"
	"github.com/synthls/synthls/contract/scan"
)

// begun returns an owner that took its baseline after script had run.
func begun(t *testing.T, file bool, script string) (*world, *Owner) {
	w := newWorld(t, file)
	w.scope = AllFiles
	w.sh(script)
	o := w.open()
	w.must(o.Init(t.Context()))
	return w, o
}

func (w *world) diff(o *Owner, id string) Diff {
	w.t.Helper()
	diff, err := o.Diff(w.t.Context(), id, "")
	w.must(err)
	return diff
}

// gate compares all that is owed, each entry as "kind target": writes, then reviews, then validations.
func (w *world) gate(o *Owner, want ...string) {
	w.t.Helper()
	owed, err := o.Owed(w.t.Context())
	w.must(err)
	var got []string
	for _, write := range owed.Writes {
		got = append(got, "ticket "+write.Target)
	}
	if !owed.Active {
		got = append(got, "contract .")
	}
	for _, o := range owed.Obligations {
		if o.Kind != Validation {
			got = append(got, string(o.Kind)+" "+o.Target)
		}
	}
	for _, plan := range owed.Plans {
		got = append(got, "validation "+plan.ID)
	}
	w.equal(got, want)
}

func TestWhatAComparisonFinds(t *testing.T) {
	for script, want := range map[string][]string{
		"touch a; cp a x; mv x a":                           nil,
		"echo x > b.log; echo x > .a.swp":                   nil,
		"echo x > kept.log":                                 {"unreserved_write kept.log"},
		"git rm -q kept.log":                                {"unreserved_write kept.log"},
		"cp -p a .git/t; echo 2 > a; touch -r .git/t a":     {"unreserved_write a"},
		"chmod +x a":                                        {"unreserved_write a"},
		"mkdir -p x/y; touch x/y/new":                       {"unreserved_write x/y/new"},
		"ln -s .. up":                                       {"unreserved_write up"},
		"echo 2 > a; git update-index --assume-unchanged a": {"unreserved_write a"},
		"mv a b":         {"unreserved_write ."},
		"rm a; mkfifo a": {"unreserved_write a"},
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			w, o := begun(t, true, "git init -q; echo 1 > a; ln -s a link; echo '*.log' > .gitignore; touch kept.log; git add -Af; git commit -qm x")
			w.sh(script)
			w.gate(o, want...)
			w.must(only(o.ReviewAll(t.Context())))
			w.gate(w.open())
		})
	}
}

func TestANameThatIsNotUTF8CanBeSettled(t *testing.T) {
	w, o := begun(t, true, "true")
	if os.WriteFile(filepath.Join(w.root, "caf\xe9"), nil, 0o600) != nil {
		t.Skip("this file system refuses the name")
	}
	w.gate(o, "unreserved_write caf\xe9")
	w.must(only(w.open().ReviewAll(t.Context())))
	w.gate(w.open())
}

func TestAReviewIsOfOneText(t *testing.T) {
	for _, file := range []bool{false, true} {
		w, o := begun(t, file, "echo zero > a")
		w.save(o, "a", "one\n")
		w.save(o, "a", "two\n")
		w.says(only(o.Review(t.Context(), "ob-1")), "earlier text", "ob-2")
		w.says(w.diff(o, "ob-2").Diff, "-zero\n+two\n")

		w.write("a", "unseen\n")
		list, err := o.ReviewAll(t.Context())
		w.must(err)
		w.equal([]int{len(list.Obligations), len(list.Unseen)}, []int{0, 2})
		w.is(only(o.Review(t.Context(), "ob-2")), ErrOutdated)
		w.must(only(o.ReviewAll(t.Context())))

		w.write("a", "three\n")
		w.says(w.diff(o, "").Diff, "-unseen\n+three\n")
		w.save(o, "a", "unseen\n")
		w.gate(o)
	}
}

func TestASharedReviewThatTakesInMoreGetsANewID(t *testing.T) {
	w, o := begun(t, true, "touch a b c d e f")
	w.sh("echo 1 | tee a b")
	read := w.diff(o, "")
	w.sh("echo unseen | tee c d")
	w.is(only(o.Review(t.Context(), read.ID)), ErrOutdated)
	w.sh("echo unseen | tee e f")
	w.must(only(o.ReviewAll(t.Context())))
	w.gate(o, "unreserved_write .")
	w.must(only(o.Review(t.Context(), w.diff(o, "").ID)))
	w.gate(o)

	doubt := func(id string) string {
		w.must(o.ReserveObservations(t.Context(), id))
		w.reconcile(o)
		return w.diff(o, "").ID
	}
	first := doubt("one")
	doubt("two")
	w.is(only(o.Review(t.Context(), first)), ErrOutdated)
}

func TestASaveDoesNotHideAnEarlierOutsideWrite(t *testing.T) {
	w, o := begun(t, true, "echo zero > a")
	w.write("a", "outside\n")
	w.write("new", "outside\n")
	w.save(o, "a", "mine\n")
	w.save(o, "new", "outside\n")
	w.save(o, "a", "outside\n")
	w.gate(o, "review a", "review new")
	w.says(w.diff(o, "").Diff, "-zero\n+outside\n")
}

func TestWhereTheEarlierTextComesFrom(t *testing.T) {
	w, o := begun(t, true, `git init -q; echo '*.bat eol=crlf' > .gitattributes; printf 'old\r\n' > crlf.bat; echo old | tee pulled edited mode ends
		git add -A; git commit -qm x; echo mine > edited; yes | head -c 2000000 > large; printf '\0' > binary`)
	w.must(only(o.ReviewAll(t.Context())))
	w.sh(`echo theirs > pulled; git commit -qm pulled pulled; echo new | tee pulled edited large; printf 'new\r\n' > crlf.bat
		printf '\0\0' > binary; chmod +x mode; printf 'old\r\n' > ends`)
	var got []string
	for _, file := range w.diff(o, "").Files {
		got = append(got, fmt.Sprintf("%s %s %q %t %.18s", file.Path, file.Base, file.Before, file.Commit != "", file.Note))
	}
	w.equal(got, []string{`binary kept "" false it is binary, so i`, `crlf.bat git "old\r\n" true `, `edited kept "mine\n" false `,
		`ends git "old\n" true only its line ends`, `large none "" false there is no earlie`, `mode git "old\n" true only its mode chan`,
		`pulled git "theirs\n" true `})
}

func TestTextThatGitHasIsOwedNoReview(t *testing.T) {
	const branches = `git init -qb main; seq 9 | tee a b c; git add -A; git commit -qm one; git checkout -qb other
		echo theirs | tee -a a new; git rm -q b; git add -A; git commit -qm two; git checkout -q main; echo mine >> c; git commit -qam three`
	for script, want := range map[string][]string{
		"git checkout -q other":                   nil,
		"git merge -q --no-edit other":            nil,
		"git merge -q --no-commit other":          nil,
		"git merge -q --squash other":             {"unreserved_write ."},
		"git reset -q --hard HEAD~":               nil,
		"git reset -q HEAD~":                      nil,
		"echo x > a; git commit -qam x":           nil,
		"git checkout -q other; echo x >> a":      {"unreserved_write a"},
		"git merge -q --no-commit other; rm new":  {"unreserved_write new"},
		"git reset -q other; git checkout -q a c": {"unreserved_write ."}, // what is on disk undoes the other branch's work
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			w, o := begun(t, true, branches)
			w.sh(script)
			w.gate(o, want...)
			if diff := w.diff(o, "").Diff; strings.Contains(script, ">> a") && !strings.HasSuffix(diff, " theirs\n+x\n") {
				t.Errorf("more than the edit is shown:\n%s", diff)
			}
		})
	}
}

func TestAReviewOutlastsAStashAndAPull(t *testing.T) {
	w, o := begun(t, true, "git init -q; seq 9 > a; git add a; git commit -qm one; echo mine >> a")
	w.gate(o, "unreserved_write a")
	w.must(only(o.ReviewAll(t.Context())))
	for _, script := range []string{"git stash -q", "git stash pop -q", "git stash -q; seq 0 9 > a; git commit -qam two; git stash pop -q"} {
		w.sh(script)
		w.gate(o)
	}
	list, err := o.Obligations()
	w.must(err)
	w.says(list.Obligations[1].Explanation, "commit ", "no review is owed")

	// Undoing what has since been committed is a change of its own.
	w.sh("git commit -qam three; { seq 9; echo mine; } > a")
	w.gate(o, "unreserved_write a")
}

func TestAChangeOfASurfacesSettingReopensAllItsFiles(t *testing.T) {
	w, o := begun(t, true, "touch a b")
	var checked []string
	w.surfaces = []Surface{{ID: "s", Paths: []string{"*"}, Setting: "new", Check: func(_ context.Context, _ string, names []string) (bool, string, error) {
		checked = names
		return true, "", nil
	}}}
	w.gate(o, "validation s")
	w.rerun(o, RerunOptions{})
	w.equal(checked, []string{"a", "b"})
	w.gate(o)
}

func TestKeptTextsStayWithinTheirBound(t *testing.T) {
	bothOwners(t, func(_ *testing.T, w *world, o *Owner) {
		const files = ledger.MaxKeptBytes/ledger.MaxTextBytes + 2
		for i := range files {
			w.write(fmt.Sprint(i), strings.Repeat("x", ledger.MaxTextBytes))
			w.save(o, fmt.Sprint(i), "new")
		}
		kept := 0
		for i := range files {
			text, err := o.storage.Text(fmt.Sprint(i))
			w.must(err)
			kept += len(text.Content)
			if i == 0 && text.Content != "" || i == files-1 && text.Content == "" {
				w.t.Errorf("text %d has %d bytes", i, len(text.Content))
			}
		}
		if kept > ledger.MaxKeptBytes || kept < ledger.MaxKeptBytes*9/10 {
			w.t.Errorf("%d bytes are kept", kept)
		}
	})
}

func TestAWriteDuringAValidationNeedsNoWatcher(t *testing.T) {
	w, o := begun(t, true, "true")
	w.surfaces = []Surface{shellSurface("first", "a", "true"), shellSurface("second", "b", "echo more >> a; echo more >> b")}
	w.sh("touch a b")
	report := w.rerun(o, RerunOptions{})
	w.equal([]any{report.Passed, report.Validations[0].Status, report.Validations[1].Status}, []any{false, Pending, Pending})
}

func TestOneValidationIsRunShownAndWaived(t *testing.T) {
	w, o := begun(t, true, "true")
	w.surfaces = []Surface{shellSurface("first", "a", "echo why; false"), shellSurface("second", "a", "true")}
	w.save(o, "a", "new")
	w.equal(len(w.rerun(o, RerunOptions{Only: "ob-2"}).Validations), 1)
	w.says(w.diff(w.open(), "ob-2").Output, "failed", "why\n")
	w.equal(w.rerun(o, RerunOptions{Only: "ob-2"}).Validations[0].ID, "ob-4")
	w.must(only(o.Waive(t.Context(), "ob-4", "known")))
	list := w.wantObligations(o, "review a pending", "validation first failed", "validation second pending", "validation first waived")
	w.equal(list[1].ReplacedBy, "ob-4")
	w.gate(o, "review a", "validation second")
}

func TestWhatACommandWroteIsNeverUnreserved(t *testing.T) {
	for _, scope := range []Scope{RecordedFiles, AllFiles} {
		w := newWorld(t, true)
		w.scope = scope
		w.sh("touch touched gone")
		o, editor := w.open(), w.open()
		run := func(script string) *Ticket {
			ticket, err := o.Reserve(t.Context(), Request{Source: "command", Workspace: true})
			w.must(err)
			w.sh(script)
			return ticket
		}
		w.must(run("touch touched").Settle())
		w.must(only(editor.RecordWatched([]string{"touched"})))
		w.wantObligations(editor)

		run("touch written").Abandon()
		w.must(only(editor.RecordWatched([]string{"written"})))
		w.must(editor.Compare(t.Context()))
		w.reconcile(editor)
		w.must(only(editor.RecordWatched([]string{"written"})))
		w.wantObligations(editor, "review . pending", "review written pending")

		if scope == AllFiles {
			run("rm gone").Abandon()
			w.reconcile(editor)
			w.gate(editor, "review .", "review written", "review gone")
		}
	}
}

func TestASaveThatOutlastsItsTicketIsAwaitedByEveryProcess(t *testing.T) {
	w, editor := begun(t, true, "touch saved other")
	w.must(editor.Await([]string{"saved", "other"}, time.Now().Add(time.Hour)))
	w.sh("echo new > saved; echo new > other")
	w.skew = -time.Minute // however slow this machine is, the writes are recent
	w.gate(w.open(), "ticket other", "ticket saved")
	w.must(editor.RecordUnreserved([]string{"saved"}))
	w.skew = time.Minute
	w.gate(w.open(), "review saved", "unreserved_write other")
}

func TestAWiderScopeTakesFilesAsTheyStand(t *testing.T) {
	w := newWorld(t, true)
	w.scope, w.surfaces = SurfaceFiles, []Surface{shellSurface("go", "*.go", "true")}
	o := w.open()
	w.must(o.Begin(t.Context()))
	w.gate(o, "contract .")
	w.sh("touch a.go notes")
	w.must(o.Init(t.Context()))
	w.gate(o, "unreserved_write a.go", "validation go")
	w.write("notes", "new")
	w.gate(o, "unreserved_write a.go", "unreserved_write notes", "validation go")
}

func TestANewSurfaceCallsNoUntouchedFileChanged(t *testing.T) {
	for name, widen := range map[string]func(*world, *Owner){
		"a comparison": func(*world, *Owner) {},
		"a save":       func(w *world, o *Owner) { w.save(o, "a.txt", "1\n") },
		"init":         func(w *world, o *Owner) { w.scope = AllFiles; w.must(o.Init(t.Context())) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, true)
			w.scope, w.skew = SurfaceFiles, time.Hour // the contract begins long after these files were written
			w.sh("git init -q; echo 1 | tee a.txt b.txt; git add -A; git commit -qm x")
			o := w.open()
			w.must(o.Begin(t.Context()))
			w.save(o, "other", "new")
			w.surfaces = []Surface{shellSurface("text", "*.txt", "true")}
			widen(w, o)
			w.gate(w.open(), "review other")
			w.sh("touch new.txt")
			w.gate(w.open(), "review other", "unreserved_write new.txt", "validation text")
		})
	}
}

func TestAWiderScopeTakesInNoUncommittedWork(t *testing.T) {
	for _, init := range []bool{false, true} {
		w := newWorld(t, true)
		w.scope = SurfaceFiles
		w.sh("git init -q; echo 1 | tee changed gone touched; git add -A; git commit -qm x")
		o := w.open()
		w.must(o.Begin(t.Context()))
		w.save(o, "saved", "new")
		w.must(only(o.ReviewAll(t.Context())))
		w.sh("touch pulled; git add pulled; git commit -qm pulled; echo 2 | tee changed new; git rm -q gone; touch -t 200001010000 touched")
		w.scope = AllFiles
		if init {
			w.must(o.Init(t.Context()))
		}
		w.gate(w.open(), "unreserved_write .")
		var got []string
		for _, file := range w.diff(o, "").Files {
			got = append(got, fmt.Sprintf("%s %q %q", file.Path, file.Before, file.After))
		}
		w.equal(got, []string{`changed "1\n" "2\n"`, `gone "1\n" ""`, `new "" "2\n"`})
		w.must(only(o.ReviewAll(t.Context())))
		w.gate(w.open())
	}
}

func TestALargeChangeOnceSettledJoinsTheBaseline(t *testing.T) {
	w, o := begun(t, true, "touch gone")
	w.surfaces = []Surface{shellSurface("one", "1", "true")}
	w.sh(fmt.Sprintf("rm gone; for i in $(seq %d); do echo $i > $i; done", foldAfter+10))
	w.gate(o, "unreserved_write .", "validation one")
	behind := w.open()
	w.must(only(behind.ReviewAll(t.Context())))
	for _, o := range []*Owner{o, behind, w.open()} {
		w.gate(o, "validation one")
		preflight, err := o.Preflight()
		w.must(err)
		w.equal(preflight.Paths, []string{"1"})
		if len(o.state.files) > manyFiles+1 {
			t.Errorf("%d records are left", len(o.state.files))
		}
	}
	w.sh("echo new > 2; touch gone")
	w.says(w.diff(w.open(), "").Diff, "-2\n+new\n", "b/gone\nnew file")
}

func TestAScanReadsOnlyWhatChanged(t *testing.T) {
	w, o := begun(t, true, "for i in $(seq 300); do echo $i > $i; done")
	read := func() []string {
		o := w.open()
		w.must(o.refresh())
		found, err := scan.Disk(t.Context(), o.tree, o.state.known(), AllFiles.matcher(nil))
		w.must(err)
		return sortedNames(found.States)
	}
	for _, script := range []string{"true", "echo new > 1", "touch *"} {
		// A file gets its mark once the file system's clock has moved on.
		for w.sh(script); len(read()) > 0; {
			w.must(o.Compare(t.Context()))
		}
		w.sh("echo more >> 7")
		w.equal(read(), []string{"7"})
	}
}
