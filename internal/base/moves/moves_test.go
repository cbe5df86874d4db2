package moves

import (
	"os"
	"path/filepath"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// newIndex returns an empty index, and the paths of three folders that have yet to be made.
func newIndex(t *testing.T) (x Index, a, b, c string) {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	if identity(top) == "" {
		t.Skip("this disk does not say when a folder was made")
	}
	return Index(filepath.Join(top, "index")), filepath.Join(top, "a"), filepath.Join(top, "b"), filepath.Join(top, "c")
}

func named(t *testing.T, x Index, path, want string) {
	t.Helper()
	if got := x.Name(path); got != want {
		t.Errorf("%s is named %s, want %s", path, got, want)
	}
}

// makeAnother replaces a folder. The new one is made first, so that it cannot get the same inode.
func makeAnother(t *testing.T, path string) {
	t.Helper()
	must(t, os.Mkdir(path+".new", 0o700), os.Remove(path), os.Rename(path+".new", path))
}

func TestANameGoesWithItsFolder(t *testing.T) {
	x, a, b, c := newIndex(t)
	must(t, os.Mkdir(a, 0o700), x.Note(a, a), os.Rename(a, b))
	named(t, x, b, a)
	must(t, os.Rename(b, c))
	named(t, x, c, a)

	// Newcomers at its earlier paths share nothing with it, even once it is gone.
	must(t, os.Mkdir(a, 0o700), os.Mkdir(b, 0o700), os.Remove(c))
	named(t, x, b, b)
	own := x.Name(a)
	if own == a {
		t.Error("two folders have one name")
	}
	must(t, x.Note(a, own), os.Rename(a, c), os.Rename(b, a))
	named(t, x, c, own)
}

func TestAFolderThatWasSetAsideKeepsItsName(t *testing.T) {
	for _, below := range []string{"", ".git"} {
		x, a, b, _ := newIndex(t)
		first, aside := filepath.Join(a, below), filepath.Join(b, below)
		must(t, os.MkdirAll(first, 0o700), x.Note(first, first), os.Rename(a, b), os.MkdirAll(first, 0o700))
		own := x.Name(first)
		if own == first {
			t.Errorf("a new %s takes the name of the one beside it", first)
		}
		must(t, x.Note(first, own))
		named(t, x, aside, first)
		named(t, x, first, own)
	}
}

func TestARestoredFolderTakesTheNameOfTheOneItReplaces(t *testing.T) {
	x, a, b, _ := newIndex(t)
	must(t, os.Mkdir(a, 0o700), x.Note(a, a))
	makeAnother(t, a)
	named(t, x, a, a)
	must(t, x.Note(a, a), os.Rename(a, b))
	named(t, x, b, a)
	makeAnother(t, b)
	named(t, x, b, a)
}

// The notes are stored data: see docs/development.md.
func TestReleasedNotesAreFound(t *testing.T) {
	x := Index("testdata")
	if name := x.read("folder", "1-2-3"); name != "/first" || x.holderOf(name) != (holder{"1-2-3", "/last"}) || x.read("path", "/last") != name {
		t.Errorf("got %q, held by %+v", name, x.holderOf(name))
	}
}
