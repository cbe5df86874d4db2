//go:build unix

package spec

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/synthls/synthls/internal/diag"
	"github.com/synthls/synthls/schema"
)

// onDisk returns the sound workspace with more files. "name -> target" is a symlink, and "name|" a pipe.
func onDisk(t *testing.T, more ...string) fs.FS {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	folder := filepath.Join(t.TempDir(), "work space")
	must(os.CopyFS(folder, soundWorkspace()))
	must(os.WriteFile(filepath.Join(folder, "..", "beyond.txt"), nil, 0o600))
	for _, entry := range more {
		name, target, isLink := strings.Cut(entry, " -> ")
		name, isPipe := strings.CutSuffix(filepath.Join(folder, name), "|")
		must(os.MkdirAll(filepath.Dir(name), 0o700))
		switch {
		case isLink:
			must(os.Symlink(target, name))
		case isPipe:
			must(syscall.Mkfifo(name, 0o600))
		default:
			must(os.WriteFile(name, nil, 0o600))
		}
	}
	root, err := os.OpenRoot(folder)
	must(err)
	t.Cleanup(func() { root.Close() })
	return root.FS()
}

func TestExpandPaths(t *testing.T) {
	workspace := onDisk(t, "web/[id].js", "web/i.js", "web/{é} x/a.js", "web/deep/er/b.js", "web/.hidden", "web/.git/HEAD", "web/deep/.git",
		"web/pipe|", "web/alias.js -> i.js", "web/loop -> .", "web/dangling -> nowhere",
		"out/file -> ../../beyond.txt", "up -> ..", "empty/.git/HEAD")
	for entry, want := range map[string]string{
		"web":            "web/.hidden web/[id].js web/alias.js web/deep/er/b.js web/i.js web/{é} x/a.js",
		"web/*.js":       "web/[id].js web/alias.js web/i.js",
		"web/*/*.js":     "web/{é} x/a.js",
		"web/**/[ab].js": "web/deep/er/b.js web/{é} x/a.js",
		"{go.mod,*.go}":  "go.mod pool.go pool_test.go",
		"web/[id].js":    "web/[id].js web/i.js",
		"web/{é} x":      "web/{é} x/a.js",
		"web/*.c":        `"web/*.c" matches no file in the workspace`,
		"empty":          `"empty" matches no file in the workspace`,
		"nowhere/*.go":   `"nowhere/*.go" does not exist in the workspace`,
		"pool.go/x":      `"pool.go/x" does not exist in the workspace`,
		"web/dangling":   `"web/dangling" does not exist in the workspace`,
		"web/pipe":       `"web/pipe" is not a regular file, so it cannot be captured`,
		"out":            `the symlink "out/file" cannot be followed`,
		"out/file":       `the symlink "out/file" cannot be followed`,
		"up/beyond.txt":  `the symlink "up" cannot be followed`,
		"up/*.txt":       `the symlink "up" cannot be followed`,
	} {
		files, err := ExpandPaths(workspace, []string{entry})
		if got := strings.Join(files, " "); err == nil && got != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %q, %v", entry, got, err)
		}
		for _, file := range files {
			if !Covers([]string{entry}, file) {
				t.Errorf("%s expands to %s but does not cover it", entry, file)
			}
		}
	}
}

func TestReviewFilesAgreesWithExpand(t *testing.T) {
	workspace := onDisk(t, "links/judge -> ../judge", "links/out -> ../../beyond.txt", "pipe|")
	mutable := func(file string) []string {
		return pair(`"source_paths": [`, `"source_paths": ["links/judge", `, `"mutation_paths": [`, `"mutation_paths": [`+file+`, `)
	}
	review := func(source string) []diag.Diagnostic {
		findings := ReviewFiles(schema.Parse(source), schema.Spec, workspace)
		_, err := mustDecode(t, source).Expand(workspace)
		if refused := diag.HasErrors(findings) && findings[0].Code != "spec/limit"; refused != (err != nil) {
			t.Errorf("the findings are %v, but Expand says %v", findings, err)
		}
		return findings
	}
	expectFaults(t, sound, review, []fault{
		{pair(`"judge"]`, `"judge", "confg/note.txt"]`), "spec/missing-file", `"confg/note.txt"`, `did you mean "config/notes.txt"?`, true},
		{pair(`"judge"]`, `"judge", "pipe/x"]`), "spec/missing-file", `"pipe/x"`, "does not exist", true},
		{pair(`"judge"]`, `"judge", "*.c"]`), "spec/missing-file", `"*.c"`, "matches no file", true},
		{pair(`"judge"]`, `"judge", "links/out"]`), "spec/outside-root", `"links/out"`, "outside the workspace root", true},
		{pair(`"config/load.json"`, `"config/lode.json"`), "spec/missing-file", `"config/lode.json"`, "does not exist", true},
		{pair(`"judge/rules.modality"`, `"judge/none"`), "spec/missing-file", `"judge/none"`, "does not exist", false},
		{mutable(`"model/new.txt"`), "spec/missing-file", `"model/new.txt"`, "does not exist", false},
		{mutable(`"model"`), "spec/not-a-file", `"model"`, "one regular file", false},
		{mutable(`"links/judge/run.sh"`), "spec/not-a-file", `"links/judge/run.sh"`, `"links/judge" is a symlink`, false},
		{pair(`"pool_test.go", `, ``), "spec/omitted-files", `"source_paths"`, "no check will see them: pool_test.go", true},
		{pair(`["config"]`, `["config/notes.txt"]`), "spec/unmatched-validator", `"config/notes.txt"`, "examines nothing", false},
		{pair(`4096`, `7`), "spec/limit", `7`, "have 8 bytes", false},
	})
}

func TestAFilePastItsLimit(t *testing.T) {
	workspace := soundWorkspace()
	workspace["judge/big"] = &fstest.MapFile{Data: make([]byte, 513)}
	findings := ReviewFiles(schema.Parse(sound), schema.Spec, workspace)
	if len(findings) != 1 || findings[0].Range.In(sound) != `"judge"` || !strings.Contains(findings[0].Message, `"judge/big" has 513 bytes`) {
		t.Errorf("got %v", findings)
	}
}

func TestOmitted(t *testing.T) {
	workspace := onDisk(t, "go.sum", "_draft.go", "testdata/a", "testdata/b", "other/o.go",
		"mod/go.mod", "mod/p/p.go", "mod/p/p_test.go", "mod/p/testdata/in.go", "mod/p/testdata/out.go")
	for captured, want := range map[string]string{
		"config/load.json":                "",
		"pool.go":                         "go.mod go.sum pool_test.go testdata",
		"go.mod other/o.go":               "go.sum",
		"mod/p/p.go mod/p/testdata/in.go": "mod/go.mod mod/p/p_test.go mod/p/testdata/out.go",
	} {
		if got := strings.Join(new(Spec).Omitted(workspace, Files{Source: strings.Fields(captured)}), " "); got != want {
			t.Errorf("%s: got %q, want %q", captured, got, want)
		}
	}
}
