package config

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/synthls/synthls/internal/base/shell"
)

func TestDetectedSurfacesLoadAsTheyWereFound(t *testing.T) {
	for want, project := range map[string]map[string]string{
		"":                            {"README.md": "", "vendor/x/go.mod": "", "testdata/a.py": ""},
		"go vet ./...":                {"go.mod": ""},
		`go -C './it'\''s' vet ./...`: {"it's/go.mod": ""},
		"cargo test --workspace":      {"Cargo.toml": "", "crates/a/Cargo.toml": ""},
		"npm --prefix ./web test":     {"package.json": "{}", "web/package.json": `{"scripts": {"test": "jest"}}`},
		"pnpm test":                   {"pnpm-lock.yaml": "", "package.json": "\uFEFF" + `{"scripts": {"test": "jest"}}`},
		"python3 -B -m unittest discover -s tests":             {"tests/test_a.py": "class A(unittest.TestCase): pass"},
		".venv/bin/python -B -m pytest -q -p no:cacheprovider": {"test_a.py": "def test(): pass", ".venv/pyvenv.cfg": "home = x"},
		"make": {"Makefile": "all:", "a.c": ""},
		shell.Join([]string{"sh", "-c", buildApart, "sh", "ctest", "--output-on-failure"}): {
			"Makefile": "test:", "a.c": "", "CMakeLists.txt": "add_subdirectory(t)", "t/CMakeLists.txt": "include(CTest)",
		},
	} {
		root := t.TempDir()
		for name, content := range project {
			path := filepath.Join(root, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
				t.Fatal(err)
			}
		}
		got := ""
		if surfaces := mustLoad(t, files{workspace: Render(Detect(root, slices.Sorted(maps.Keys(project))))}).Surfaces; len(surfaces) > 0 {
			got = shell.Join(surfaces[0].Commands[0])
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
