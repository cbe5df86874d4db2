package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestFoldJoinsCaseAndAccents(t *testing.T) {
	if Fold("Caf\u00e9/ΟΔΟΣ") != Fold("cafe\u0301/οδος") || Fold("café") == Fold("cafe") {
		t.Error("the keys are wrong")
	}
}

// Whichever kind the disk is, two spellings are one name exactly if it takes them for one.
func TestSpellingsFollowTheDisk(t *testing.T) {
	top := Spelling(t.TempDir())
	listed := filepath.Join(top, "Caf\u00e9", "Sub")
	if err := os.MkdirAll(listed, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"Caf\u00e9/Sub", "cAF\u00e9/sub", "Cafe\u0301/Sub", "Cafe/Sub"} {
		typed := filepath.Join(top, name)
		_, err := os.Stat(typed)
		same, want := err == nil, typed
		if same {
			want = listed
		}
		if got := Spelling(filepath.Join(typed, "New")); got != filepath.Join(want, "New") {
			t.Errorf("%+q is spelt %+q", name, got)
		}
		if SameName(typed, listed) != same {
			t.Errorf("%+q: SameName is not %t", name, same)
		}
		if inside, ok := Within(listed, filepath.Join(typed, "a", "B")); ok != same || ok && inside != "a/B" {
			t.Errorf("%+q: Within gives %q, %t", name, inside, ok)
		}
	}
	if _, ok := Within(listed, listed+"2"); ok {
		t.Error("a neighbour lies within")
	}
}

func TestAFullDiskIsNamedOnce(t *testing.T) {
	for _, cause := range fullErrors {
		err := Explain(Explain(&fs.PathError{Op: "write", Path: "a", Err: cause}))
		if !errors.Is(err, ErrFull) || !errors.Is(err, cause) || strings.Count(err.Error(), ErrFull.Error()) != 1 {
			t.Errorf("got %v", err)
		}
	}
	if err := ExplainAt(t.TempDir(), fs.ErrPermission); err.Error() != fs.ErrPermission.Error() {
		t.Errorf("a disk with room gave %v", err)
	}
}

func TestOnlyWindowsKeepsNoModes(t *testing.T) {
	folder := t.TempDir()
	if got := KeepsModes(folder); got != (runtime.GOOS != "windows") {
		t.Errorf("got %t", got)
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("the probe left %v", left)
	}
}
