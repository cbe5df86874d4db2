package workspace

import (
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

func TestPairingGoesBothWays(t *testing.T) {
	path := folderWith(t, "Rules/own.modality", "models/own.modality", "Source/OWN.md", "Rules/a.modality", "Rules/a.txt",
		"Rules/deep/b.MODALITY", "Source/b.txt", "slice/x-rule.modality", "slice/x-source.txt")
	snapshot := new(Workspace).Snapshot()
	for rule, want := range map[string][2]string{
		"Rules/own.modality":    {"Source/OWN.md", "review/own.md"},
		"Rules/a.modality":      {"Rules/a.txt", "review/a.md"},
		"Rules/deep/b.MODALITY": {"Source/b.txt", "review/deep/b.md"},
		"slice/x-rule.modality": {"slice/x-source.txt", "slice/review/x-rule.md"},
	} {
		contract := snapshot.ContractOf(path(rule))
		if source, bundle := contract.SourceOf(path(rule)), contract.BundleOf(path(rule)); source != path(want[0]) || bundle != path(want[1]) {
			t.Errorf("%s: %s, %s", rule, source, bundle)
		}
		for _, partner := range want {
			if !slices.Contains(snapshot.ContractOf(path(partner)).RulesOf(path(partner)), path(rule)) {
				t.Errorf("%s does not lead back to %s", partner, rule)
			}
		}
	}
	if got := snapshot.ContractIn(path(".")).Witness(); got != path("models/default.modality") {
		t.Errorf("the witness goes to %s", got)
	}
}

func TestContractFolder(t *testing.T) {
	folders := map[string]string{
		"a/model/default.modality": "a", "a/rules/model/guard.modality": "a", "a/rules/x/rules/y.modality": "a", "a/loose.modality": "a",
		"a/other/z.modality": "a/other", "b/rules/deep/er/r.modality": "b",
		"models/c/model/m.modality": "models/c", "models/c/rules/r.modality": "models/c", "models/d/loose.modality": "models/d",
		"rules/repo/.git/HEAD": "", "rules/repo/loose.modality": "rules/repo",
	}
	path := folderWith(t)
	for name := range folders {
		if !strings.HasPrefix(name, "rules/") { // that would make the whole tree a contract
			write(t, path("one/"+name), "")
		} else {
			write(t, path("two/"+name), "")
		}
	}
	for name, want := range folders {
		top := map[bool]string{false: "one/", true: "two/"}[strings.HasPrefix(name, "rules/")]
		if got := new(Workspace).Snapshot().ContractOf(path(top + name)).Folder; want != "" && got != path(top+want) {
			t.Errorf("%s is in %s, want %s", name, got, want)
		}
	}
}

func TestContractHasUnsavedFilesAndNoticesNewOnes(t *testing.T) {
	path := folderWith(t, "model/default.modality", "rules/a.modality", "rules/.#a.modality", "notes.txt")
	if err := os.Symlink(path("rules"), path("rules/again")); err != nil {
		t.Fatal(err)
	}
	var w Workspace
	w.SetBuffer(&File{Path: path("rules/new/b.modality")})
	snapshot := w.Snapshot()
	want := []string{path("rules/a.modality"), path("rules/new/b.modality")}
	if got := snapshot.ContractOf(path("model/default.modality")).Rules; !slices.Equal(got, want) {
		t.Errorf("the rules are %q", got)
	}
	if !snapshot.ReadBuffer(path("rules/x/y/c.modality")) || !snapshot.ReadDisk(path("rules/x/y/c.modality")) {
		t.Error("a new rule file goes unnoticed")
	}
	if snapshot.ReadBuffer(path("notes.txt")) {
		t.Error("typing in a file that was only listed outdates the snapshot")
	}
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

func TestReadFileRefusesPastTheLimit(t *testing.T) {
	path := folderWith(t, "huge")
	if err := os.Truncate(path("huge"), maxFileBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadFile(path("huge")); err == nil || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("got %v", err)
	}
}
