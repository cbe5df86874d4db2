//go:build unix

package tree

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func write(t testing.TB, tree Tree, name, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(tree.Path(name)), 0o755))
	must(t, os.WriteFile(tree.Path(name), []byte(content), 0o644))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWithoutGitNothingIsIgnored(t *testing.T) {
	t.Setenv("PATH", "")
	tree := Tree{Root: t.TempDir()}
	write(t, tree, ".gitignore", "a")
	write(t, tree, "a", "")
	write(t, tree, ".git/HEAD", "")
	if files, err := tree.Files(t.Context()); len(files) != 2 || err != nil || len(tree.Counted([]string{"a"})) != 1 {
		t.Errorf("got %v, %v", files, err)
	}
}

func TestWhatNeverCounts(t *testing.T) {
	root := t.TempDir()
	tree := Tree{Root: root, Exclude: []string{filepath.Join(root, "data")}}
	write(t, tree, ".gitignore", "gone/")
	for _, name := range []string{"", ".", "../out", "/abs", ".git/HEAD", "vendor/x/.git", "data/ledger", "gone"} {
		if len(tree.Counted([]string{name})) > 0 {
			t.Errorf("%q counts", name)
		}
	}
}

func TestDigestDoesNotBlockOnAPipe(t *testing.T) {
	tree := Tree{Root: t.TempDir()}
	must(t, syscall.Mkfifo(tree.Path("pipe"), 0o600))
	if got := tree.Digest("pipe"); got != Unknown || got.Same(got) {
		t.Errorf("got %q", got)
	}
}

func largeTree(t testing.TB, files int) Tree {
	tree := Tree{Root: t.TempDir()}
	for i := range files {
		write(t, tree, fmt.Sprintf("%d/%d.go", i/100, i), strings.Repeat("x", 4096))
	}
	return tree
}

func TestALargeTreeHashesOnlyWhatChanged(t *testing.T) {
	tree := largeTree(t, smallTreeFiles+1)
	var hashed []string
	openFile = func(path string) (*os.File, error) {
		hashed = append(hashed, tree.Name(path))
		return os.Open(path)
	}
	defer func() { openFile = os.Open }()

	info, err := os.Stat(tree.Path("0/1.go"))
	must(t, err)
	scan := tree.Scan()
	write(t, tree, "0/1.go", strings.Repeat("y", 4096)) // the same size, and then the same modification time
	must(t, os.Chtimes(tree.Path("0/1.go"), time.Time{}, info.ModTime()))
	must(t, os.Chmod(tree.Path("0/2.go"), 0o755))
	must(t, os.Remove(tree.Path("0/3.go")))
	write(t, tree, ".gitignore", "*.go\n") // which hides nothing

	if diff := cmp.Diff([]string{".gitignore", "0/1.go", "0/2.go", "0/3.go"}, slices.Sorted(maps.Keys(scan.Changes()))); diff != "" {
		t.Error(diff)
	}
	slices.Sort(hashed)
	if !slices.Equal(hashed, []string{".gitignore", "0/1.go", "0/2.go"}) {
		t.Errorf("hashed %q", hashed)
	}
}

// BenchmarkCommandOn50000Files is what `contract exec` adds to a command, beside hashing the tree before and after.
func BenchmarkCommandOn50000Files(b *testing.B) {
	tree := largeTree(b, 50_000)
	hashed, hashedByScan := 0, 0
	openFile = func(path string) (*os.File, error) {
		hashed++
		return os.Open(path)
	}
	defer func() { openFile = os.Open }()
	var scanning, hashing time.Duration
	for b.Loop() {
		hashed = 0
		start := time.Now()
		scan := tree.Scan()
		write(b, tree, "0/0.go", start.String())
		scan.Changes()
		scanning += time.Since(start)
		hashedByScan = hashed

		start = time.Now()
		for range 2 {
			tree.Digests(slices.Collect(maps.Keys(tree.stamps())))
		}
		hashing += time.Since(start)
	}
	b.ReportMetric(float64(hashedByScan), "files-hashed")
	b.ReportMetric(float64(scanning)/float64(hashing), "x-hashing-all")
}

func TestScratchFilesAreKnownByName(t *testing.T) {
	for _, name := range []string{".synthls-write-a-0b.tmp", "d/a.go~", ".a.go.swp", "d/4913", ".#a", "#a#", "a.vsctmp", "a___jb_old___", "._a"} {
		if !IsScratch(name) {
			t.Errorf("%s is not scratch", name)
		}
	}
	for _, name := range []string{".synthls.toml", ".synthls-notes.md", "a.swp", "49130", "a~/b", "#a", "movie.swf", ""} {
		if IsScratch(name) {
			t.Errorf("%s is scratch", name)
		}
	}
}
