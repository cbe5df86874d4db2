package write

import (
	"maps"
	"os"
	"testing"

	"github.com/synthls/synthls/internal/base/patch"
)

// These tests hold on any disk. They have teeth on one that ignores case, as under Wine and on macOS.

// respelt renames a.txt with its content, and the folder sub with an edit. The new names sort before the old.
func respelt() Proposal {
	return Proposal{ID: "p1", SessionID: "default", Changes: []patch.Change{
		{Path: "A.txt", After: oldFiles["a.txt"], Created: true},
		{Path: "Sub/b.txt", After: "edited", Created: true, NewMode: patch.Executable},
		{Path: "Sub/café c.txt", After: oldFiles["sub/café c.txt"], Created: true},
		{Path: "a.txt", Before: oldFiles["a.txt"], Deleted: true},
		{Path: "sub/b.txt", Before: oldFiles["sub/b.txt"], Deleted: true},
		{Path: "sub/café c.txt", Before: oldFiles["sub/café c.txt"], Deleted: true},
	}}
}

var respeltFiles = files{"A.txt": oldFiles["a.txt"], "Sub/b.txt": "edited", "Sub/café c.txt": oldFiles["sub/café c.txt"]}

func TestARenameOfCaseIsAnOrdinaryRename(t *testing.T) {
	f := newFixture(t, true)
	_, err := f.Apply(t.Context(), respelt())
	f.ok(err)
	f.equal("files", f.files(), respeltFiles)
	f.equal("proposal", f.proposalStatus(), "applied")
}

func TestARenameOfAccentsIsAnOrdinaryRename(t *testing.T) {
	const composed, decomposed = "sub/caf\u00e9 c.txt", "sub/cafe\u0301 c.txt"
	f := newFixture(t, false)
	_, err := f.Apply(t.Context(), Proposal{ID: "p1", Changes: []patch.Change{
		{Path: decomposed, After: oldFiles[composed], Created: true}, {Path: composed, Before: oldFiles[composed], Deleted: true},
	}})
	f.ok(err)
	f.equal("files", f.files(), files{"a.txt": oldFiles["a.txt"], "sub/b.txt": oldFiles["sub/b.txt"], decomposed: oldFiles[composed]})
}

func TestARenameOfCaseIsFinishedAfterAKill(t *testing.T) {
	for _, step := range []string{"replaced a.txt", "replaced A.txt", "replaced Sub/b.txt", "replaced Sub/café c.txt"} {
		t.Run(step, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, true)
			f.kill(true, "respell", step)
			f.recover()
			f.equal("files", f.files(), respeltFiles)
			f.equal("proposal", f.proposalStatus(), "applied")
		})
	}
}

func TestARenameOfCaseIsTakenBack(t *testing.T) {
	f := newFixture(t, false)
	f.at("replaced a.txt", func() { f.put("sub/b.txt", "mine") })
	_, err := f.Apply(t.Context(), respelt())
	f.refused(err, "sub/b.txt: edited in the meantime")
	want := maps.Clone(oldFiles)
	want["sub/b.txt"] = "mine"
	f.equal("files", f.files(), want)
}

func TestANameThatTheDiskTakesForAnotherIsNotCreated(t *testing.T) {
	f := newFixture(t, false)
	if _, err := os.Stat(f.path("A.TXT")); err != nil {
		t.Skip("this disk tells case apart")
	}
	_, err := f.Apply(t.Context(), Proposal{ID: "p1", Changes: respelt().Changes[:1]})
	f.refused(err, "A.txt cannot be created, because this disk takes it for a.txt")
	f.equal("files", f.files(), oldFiles)
}
