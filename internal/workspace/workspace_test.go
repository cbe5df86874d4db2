package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// folderWith makes the named files, each holding its name, and returns the means to spell their paths.
func folderWith(t *testing.T, names ...string) func(string) string {
	t.Helper()
	root := t.TempDir()
	path := func(name string) string {
		if name == "" {
			return ""
		}
		return filepath.Join(root, filepath.FromSlash(name))
	}
	for _, name := range names {
		write(t, path(name), name)
	}
	return path
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestRoot(t *testing.T) {
	path := folderWith(t, "repo/.git/HEAD", "repo/inner/.synthls.toml", "repo/open/x", "loose/x", "other/x")
	for _, test := range []struct{ file, folder, want string }{
		{"repo/inner/deep/a.modality", "other", "repo/inner"},
		{"repo/a.modality", "other", "repo"},
		{"loose/a.modality", "repo/open", "repo"},
		{"loose/a.modality", "other", "other"},
		{"", "repo/inner", "repo/inner"},
	} {
		var w Workspace
		w.SetFolders([]string{path(test.folder)})
		if got := w.Snapshot().Root(path(test.file)); got != path(test.want) {
			t.Errorf("%+v: got %s", test, got)
		}
	}
	if got := (&Workspace{FixedRoot: path("other")}).Snapshot().Root(path("repo/a.modality")); got != path("other") {
		t.Errorf("a fixed root gave way to %s", got)
	}
}

func TestAListingHasUnsavedFilesAndNoticesNewOnes(t *testing.T) {
	path := folderWith(t, "rules/a.modality", "notes.txt")
	var w Workspace
	w.SetBuffer(&File{Path: path("rules/new/b.modality")})
	snapshot := w.Snapshot()
	snapshot.List(path("."))
	files, folders := snapshot.List(path("rules"))
	if !slices.Equal(files, []string{path("rules/a.modality")}) || !slices.Equal(folders, []string{path("rules/new")}) {
		t.Errorf("the folder holds %q and %q", files, folders)
	}
	if !snapshot.ReadBuffer(path("rules/x/y/c.modality")) || !snapshot.ReadDisk(path("rules/x/y/c.modality")) {
		t.Error("a new rule file goes unnoticed")
	}
	if snapshot.ReadBuffer(path("notes.txt")) {
		t.Error("typing in a file that was only listed outdates the snapshot")
	}
}

func TestASharedValueLastsUntilWhatItReadChanges(t *testing.T) {
	var names []string
	for i := range 2 * mostVerified {
		names = append(names, fmt.Sprintf("data/%03d", i))
	}
	path, computed := folderWith(t, append(names, "other")...), 0
	first, last := path(names[0]), path(names[len(names)-1])
	var w Workspace
	joined := func(s *Snapshot) string {
		return Share(s, "joined", func(s *Snapshot) (all string) {
			computed++
			files, _ := s.List(path("data"))
			for _, name := range files {
				file, _ := s.File(name)
				all += file.Text
			}
			return all
		})
	}
	expect := func(s *Snapshot, text string, times int) {
		t.Helper()
		if got := joined(s); !strings.Contains(got, text) || computed != times {
			t.Fatalf("want %q after %d computations, got %q after %d", text, times, got, computed)
		}
	}
	expect(w.Snapshot(), names[0], 1)
	w.SetBuffer(&File{Path: path("other"), Text: "typed"})
	write(t, first, names[0])
	expect(w.Snapshot(), names[0], 1)

	write(t, first, "data/xxx") // as long as before
	expect(w.Snapshot(), "data/xxx", 2)
	write(t, path("data/new"), "joined")
	expect(w.Snapshot(), "joined", 3)
	w.SetBuffer(&File{Path: last, Text: "typed"})
	expect(w.Snapshot(), "typed", 4)
	w.CloseBuffer(last)
	user := w.Snapshot()
	expect(user, names[len(names)-1], 5)

	write(t, last, "polled")
	changed, _ := Poll([]*Reads{user.Reads})
	if !slices.Equal(changed, []string{last}) || !user.ReadDisk(last) {
		t.Fatalf("a poll found %q", changed)
	}
	w.DiskChanged(last)
	expect(w.Snapshot(), "polled", 6)
	write(t, last, "exact")
	expect(w.Snapshot().Exact(), "exact", 7)
}

func TestSnapshotsAreStableAndKnowWhatTheyRead(t *testing.T) {
	path := folderWith(t)
	write(t, path("rules/a"), "\uFEFFsaved\r\n")
	var w Workspace
	before := w.Snapshot()
	w.SetBuffer(&File{Path: path("rules/a"), Text: "typed"})

	if file, err := before.File(path("rules/a")); err != nil || file.Text != "saved\r\n" {
		t.Errorf("the earlier snapshot has %+v, %v", file, err)
	}
	before.Exists(path("missing"))
	if !before.ReadBuffer(path("rules/a")) || !before.ReadDisk(path("rules")) || !before.ReadDisk(path("missing")) || before.ReadDisk(path("unrelated")) {
		t.Error("the snapshot misreports what it read")
	}

	if !w.Snapshot().Unsaved(path("rules/a")) {
		t.Error("typed text counts as saved")
	}
	w.SetBuffer(&File{Path: path("rules/a"), Text: "saved\n"})
	if w.Snapshot().Unsaved(path("rules/a")) {
		t.Error("a BOM and CRLF count as an edit")
	}
}

func TestDerivedValuesLastWhileTheTextDoes(t *testing.T) {
	path, computed := folderWith(t, "a"), 0
	upper := Derive(func(f *File) string { computed++; return strings.ToUpper(f.Text) })
	var w Workspace
	var held []*File
	for _, content := range []string{"x", "x", "y"} {
		write(t, path("a"), content)
		file, err := w.Snapshot().File(path("a"))
		if err != nil || upper(file) != strings.ToUpper(content) {
			t.Fatalf("%+v, %v", file, err)
		}
		held = append(held, file)
	}
	runtime.KeepAlive(held)
	if computed != 2 {
		t.Errorf("computed %d times, want 2", computed)
	}
}

func TestAValueIsDerivedFromThatOfTheSameBuffer(t *testing.T) {
	texts := DeriveFromLatest(func(f *File, latest string) string { return latest + f.Text })
	var w Workspace
	first, other := &File{Path: "a", Text: "1"}, &File{Path: "b", Text: "x"}
	w.SetBuffer(first)
	w.SetBuffer(other)
	got := []string{texts(first), texts(other), texts(first.Edited("2", 2).Edited("3", 3)), texts(&File{Path: "a", Text: "saved"})}
	if !slices.Equal(got, []string{"1", "x", "13", "saved"}) {
		t.Errorf("got %q", got)
	}
}

func TestReadFileRefusesPastTheLimit(t *testing.T) {
	path := folderWith(t, "huge")
	if err := os.Truncate(path("huge"), maxFileBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadFile(path("huge")); err == nil || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("got %v", err)
	}
}
