package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// tree makes the named files, each holding its name, and returns the means to spell their paths.
func tree(t *testing.T, names ...string) func(string) string {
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
	path := tree(t, "repo/.git/HEAD", "repo/inner/.synthls.toml", "repo/open/x", "loose/x", "other/x")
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

func TestPairingGoesBothWays(t *testing.T) {
	path := tree(t, "rules/own.modality", "model/own.modality", "source/own.txt", "rules/a.modality", "rules/a.txt",
		"rules/b.modality", "model/default.modality", "slice/x-rule.modality", "slice/x-source.txt")
	snapshot := new(Workspace).Snapshot()
	for rule, want := range map[string][3]string{
		"rules/own.modality":    {"model/own.modality", "source/own.txt", "review/own.md"},
		"rules/a.modality":      {"model/default.modality", "rules/a.txt", "review/a.md"},
		"rules/b.modality":      {"model/default.modality", "", "review/b.md"},
		"slice/x-rule.modality": {"", "slice/x-source.txt", "slice/review/x-rule.md"},
	} {
		got := snapshot.Pair(path(rule))
		if got.Model != path(want[0]) || got.Source != path(want[1]) || got.Bundle != path(want[2]) {
			t.Errorf("%s: %+v", rule, got)
		}
		for _, partner := range want {
			if partner != "" && !slices.Contains(snapshot.RulesOf(path(partner)), path(rule)) {
				t.Errorf("%s does not lead back to %s", partner, rule)
			}
		}
	}
	if got := snapshot.RulesOf(path("model/default.modality")); len(got) != 2 {
		t.Errorf("the default model has the rules %q", got)
	}
}

func TestSnapshotsAreStableAndKnowWhatTheyRead(t *testing.T) {
	path := tree(t)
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
	path, computed := tree(t, "a"), 0
	upper := Derive(func(f *File) string { computed++; return strings.ToUpper(f.Text) })
	var w Workspace
	for _, content := range []string{"x", "x", "y"} {
		write(t, path("a"), content)
		if file, err := w.Snapshot().File(path("a")); err != nil || upper(file) != strings.ToUpper(content) {
			t.Fatalf("%+v, %v", file, err)
		}
	}
	if computed != 2 {
		t.Errorf("computed %d times, want 2", computed)
	}
}

func TestReadFileRefusesPastTheLimit(t *testing.T) {
	path := tree(t, "huge")
	if err := os.Truncate(path("huge"), maxFileBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadFile(path("huge")); err == nil || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("got %v", err)
	}
}
