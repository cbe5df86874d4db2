package patch_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/base/patch"
)

func TestGitAppliesTheDiff(t *testing.T) {
	changes := []patch.Change{
		{Path: "plain.go", Before: "a\nb\nc\n", After: "a\nB\nc\n"},
		{Path: "crlf.txt", Before: "a\r\nb\r\n", After: "a\r\nc\r\n"},
		{Path: "bom.txt", Before: "\uFEFFa\n", After: "\uFEFFb\n"},
		{Path: "no newline/café 2024-01-01", Before: "a\nb", After: "a\nb\nc"},
		{Path: "gains-newline", Before: "a", After: "a\n"},
		{Path: "emptied", Before: "a\nb\n", After: ""},
		{Path: "filled", Before: "", After: "a\n"},
		{Path: "quote\" tab\t line\n.txt", Before: "a\n", After: "b\n"},
		{Path: "looks-like-a-diff", Before: "-- a/x\n", After: "++ b/x\n@@ -1 +1 @@\n"},
		{Path: "new/file.md", After: "hello\n", Created: true},
		{Path: "new/empty.md", Created: true},
		{Path: "picture", Before: "\x00\xff\n", After: "\x00" + strings.Repeat(fmt.Sprint(rand.New(rand.NewPCG(3, 4)).Perm(200)), 2)},
		{Path: "new/picture", After: "\x00\x00\x00\x00\xf3", Created: true},
		{Path: "turns-text", Before: "\x00", After: ""},
		{Path: "latin-1", Before: "caf\xe9\n", After: "th\xe9\n"},
		{Path: "untouched", Before: "a\n", After: "a\n"},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 300 {
		changes = append(changes, randomChange(random, fmt.Sprint("random/", i)))
	}

	diff := patch.Unified(changes)
	if !patch.Describes(diff, changes) {
		t.Error("the diff does not describe the changes")
	}

	dir := t.TempDir()
	for _, change := range changes {
		if change.Created {
			continue
		}
		path := filepath.Join(dir, change.Path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(change.Before), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	git := exec.Command("git", "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn")
	git.Dir, git.Stdin = dir, strings.NewReader(diff)
	if output, err := git.CombinedOutput(); err != nil {
		t.Fatalf("git apply: %v\n%s", err, output)
	}
	for _, change := range changes {
		if got, err := os.ReadFile(filepath.Join(dir, change.Path)); err != nil || string(got) != change.After {
			t.Errorf("%q = %q, %v; want %q", change.Path, got, err, change.After)
		}
	}
}

// randomChange draws from few distinct lines, so that hunks have ambiguous context.
func randomChange(random *rand.Rand, path string) patch.Change {
	lines := []string{"a\n", "b\n", "\n", "c\r\n", "}\n"}
	endings := []string{"", "", "end", "a"}
	change := patch.Change{Path: path}
	for range random.IntN(60) {
		line := lines[random.IntN(len(lines))]
		fate := random.IntN(12)
		if fate != 0 {
			change.Before += line
		}
		if fate != 1 {
			change.After += line
		}
	}
	change.Before += endings[random.IntN(len(endings))]
	change.After += endings[random.IntN(len(endings))]
	return change
}

func TestSizeCountsWholeRemovedAndAddedLines(t *testing.T) {
	changes := []patch.Change{
		{Path: "a", Before: "keep\nreturn 1\nkeep\n", After: "keep\nreturn 10\nkeep\n"},
		{Path: "b", Before: "x\n", After: "x\né\n"},
	}
	if got, want := patch.Size(changes), len("return 1\nreturn 10\né\n"); got != want {
		t.Errorf("Size = %d, want %d", got, want)
	}
}

func TestMergeKeepsBothEditsOrSaysThatItCannot(t *testing.T) {
	const base = "a\nb\nc\n"
	for edits, want := range map[[2]string]string{
		{"A\nb\nc\n", "a\nb\nC\n"}:           "A\nb\nC\n",
		{"A\nb\nc\n", "A\nb\nc\nd\n"}:        "A\nb\nc\nd\n",
		{base + "ours\n", base + "theirs\n"}: base + "ours\ntheirs\n",
		{"a\nours\nc\n", "a\ntheirs\nc\n"}:   "",
	} {
		if got, clean := patch.Merge(base, edits[0], edits[1]); got != want || clean != (want != "") {
			t.Errorf("%q gave %q, %t", edits, got, clean)
		}
	}
}
