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

func TestANameGoesWithItsFolder(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	if identity(top) == "" {
		t.Skip("this disk does not say when a folder was made")
	}
	x, a, b, c := Index(filepath.Join(top, "index")), filepath.Join(top, "a"), filepath.Join(top, "b"), filepath.Join(top, "c")
	named := func(path, want string) {
		t.Helper()
		if got := x.Name(path); got != want {
			t.Errorf("%s is named %s, want %s", path, got, want)
		}
	}
	must(t, os.Mkdir(a, 0o700), x.Note(a, a), os.Rename(a, b))
	named(b, a)
	must(t, os.Rename(b, c))
	named(c, a)

	// A newcomer at the first path shares nothing with the folder that has left it, even once that is gone.
	must(t, os.Mkdir(a, 0o700))
	own := x.Name(a)
	if own == a {
		t.Error("two folders have one name")
	}
	must(t, x.Note(a, own), os.Remove(c))
	named(a, own)

	// A folder that replaces another takes its name, and then the other no longer has it.
	must(t, os.Mkdir(b, 0o700), x.Note(b, b), os.Rename(b, c), os.Mkdir(b, 0o700))
	named(b, b)
	must(t, x.Note(b, b))
	named(c, c)
}

// The notes are stored data: see docs/development.md.
func TestReleasedNotesAreFound(t *testing.T) {
	x := Index("testdata")
	if name := x.read("folder", "1-2-3"); name != "/first" || x.holderOf(name) != (holder{"1-2-3", "/last"}) {
		t.Errorf("got %q, held by %+v", name, x.holderOf(name))
	}
}
