package git_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/base/git"
)

func TestAWalkWithIgnoresFindsWhatGitDoes(t *testing.T) {
	for _, repositories := range [][]string{{}, {"."}, {".", "nested"}, nil} {
		if repositories == nil {
			t.Setenv("PATH", "") // git is not installed
		}
		dir := t.TempDir()
		for name, content := range map[string]string{
			".gitignore": "*.log\nbuild/\n!keep.log\n", "keep.log": "", "a.log": "", "build/x": "", "logs/only.log": "",
			"new/deep/a.txt": "", "new/deep/b.log": "", "new/build/y": "", "nested/.gitignore": "own\n", "nested/own": "", "nested/c": "",
		} {
			path := filepath.Join(dir, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
				t.Fatal(err)
			}
		}
		for _, repository := range repositories {
			if _, err := git.Run(t.Context(), filepath.Join(dir, repository), "init"); err != nil {
				t.Fatal(err)
			}
		}
		ignores := git.NewIgnores(t.Context(), dir)
		var seen []string
		err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
			if name != "." && entry.Name() != ".git" && !ignores.Has(name) {
				seen = append(seen, name)
			} else if name != "." && entry.IsDir() {
				return fs.SkipDir
			}
			return err
		})
		const want = ".gitignore keep.log logs nested nested/.gitignore nested/c new new/deep new/deep/a.txt"
		if got := strings.Join(seen, " "); got != want || err != nil || ignores.Err() != nil {
			t.Errorf("with repositories at %q: %s, %v, %v", repositories, got, err, ignores.Err())
		}
	}
}

func TestGeneratedFilesAreToldFromLooseOnes(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		".gitignore": ".env\n*.key\nbuild/\nout/*\ndist/*\n!.keep\n__pycache__\n", ".env": "", "secrets/a.key": "", "lib/build/x": "",
		"out/x": "", "dist/.keep": "", "dist/x": "", "env/.gitignore": "*\n", "env/bin/python": "", "lib/__pycache__/x": "", "data/x": "",
	} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	ignores := git.NewIgnores(t.Context(), dir, "data")
	if got := strings.Join(ignores.Generated(), " "); got != "dist/x env lib/build out" || ignores.Err() != nil {
		t.Errorf("%s, %v", got, ignores.Err())
	}
}
