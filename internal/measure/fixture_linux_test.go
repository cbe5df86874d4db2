package measure_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/measure"
	"github.com/synthls/synthls/internal/measure/measuretest"
)

// fixture is a real workspace. All its files are measured, but for the dependencies and .git.
type fixture struct {
	testing.TB
	measure.Options
	workspace *measure.Workspace
	dir       *measure.WorkDir
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFixture(t testing.TB, means measure.Means, setUp string, dependencies ...string) *fixture {
	measuretest.Need(t, means)
	f := &fixture{TB: t, Options: measure.Options{Root: filepath.Join(t.TempDir(), "real"), DataDir: t.TempDir(), Dependencies: dependencies}}
	if means != measure.Namespaces {
		f.NoNamespaces = "the test wants none"
	}
	must(t, os.Mkdir(f.Root, 0o755))
	f.byHand(setUp)
	return f
}

func eachMeans(t *testing.T, test func(*testing.T, measure.Means)) {
	t.Parallel()
	for _, means := range []measure.Means{measure.Namespaces, measure.Landlock} {
		t.Run(string(means), func(t *testing.T) {
			t.Parallel()
			test(t, means)
		})
	}
}

const commit = "git init -qb main; git add -A; git -c user.name=t -c user.email=t@example.com commit -qm base;"

// manyFiles makes a folder large enough to be watched, or overlaid.
func manyFiles(folder string) string {
	return fmt.Sprintf("mkdir -p %s; (cd %[1]s; seq 2100 | xargs touch);", folder)
}

func (f *fixture) byHand(script string) string {
	f.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = f.Root
	output, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func (f *fixture) open() {
	f.Helper()
	f.Files = measure.Files{}
	must(f, fs.WalkDir(os.DirFS(f.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		left := name == ".git" || slices.Contains(f.Dependencies, name)
		if left && entry.IsDir() {
			return fs.SkipDir
		} else if left {
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		file := measure.File{Mode: info.Mode(), Modified: info.ModTime()}
		if info.Mode().IsRegular() {
			file.Source, file.Size = filepath.Join(f.Root, name), info.Size()
		} else if !info.IsDir() {
			file.Content, err = os.Readlink(filepath.Join(f.Root, name))
		}
		f.Files[name] = file
		return err
	}))
	f.use(measure.Open(f.Context(), f.Options))
}

func (f *fixture) use(workspace *measure.Workspace, err error) {
	f.Helper()
	must(f, err)
	f.Cleanup(func() { must(f, workspace.Close()) })
	f.workspace = workspace
	f.dir, err = workspace.Claim()
	must(f, err)
}

type changes = map[string]patch.Image

func holding(content string) patch.Image { return patch.Image{Exists: true, Content: content} }

func shell(script string) measure.Command { return measure.Command{Args: []string{"sh", "-c", script}} }

func (f *fixture) run(state changes, command measure.Command) measure.Result {
	f.Helper()
	if f.workspace == nil {
		f.open()
	}
	must(f, f.dir.Lay(f.Context(), state))
	return f.dir.Run(f.Context(), command)
}

func (f *fixture) expect(result measure.Result, output string) {
	f.Helper()
	if result.Outcome != measure.Passed || result.Output != output {
		f.Errorf("want %q, got %+v", output, result)
	}
}

// describe lists all under a folder, with all that a write of any kind would change.
func describe(t testing.TB, folder string) string {
	var listing strings.Builder
	must(t, filepath.Walk(folder, func(name string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		content, _ := os.ReadFile(name) // a folder has none
		stat := info.Sys().(*syscall.Stat_t)
		fmt.Fprintln(&listing, name, info.Mode(), stat.Mtim, stat.Ctim, stat.Ino, sha256.Sum256(content))
		return nil
	}))
	return listing.String()
}
