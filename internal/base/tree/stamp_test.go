package tree

import (
	"errors"
	"os"
	"testing"
	"time"

	"github.com/synthls/synthls/internal/base/git"
)

func TestAnEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	tree, long := Tree{Root: t.TempDir()}, time.Unix(1e9, 0)
	write := func(content string) StatHash {
		if err := errors.Join(os.WriteFile(tree.Path("a"), []byte(content), 0o644), os.Chtimes(tree.Path("a"), long, long)); err != nil {
			t.Fatal(err)
		}
		return tree.StatHashes([]string{"a"})[0]
	}
	before := write("old")
	time.Sleep(2 * fineTick)
	if again := tree.StatHashes([]string{"a"})[0]; before == 0 || again != before {
		t.Fatalf("with no write, %d became %d", before, again)
	}
	if write("new") == before {
		t.Error("the stat hash is the same")
	}
}

func TestAnAliasIsANameThatOpensAListedFile(t *testing.T) {
	tree := Tree{Root: t.TempDir()}
	if err := errors.Join(os.WriteFile(tree.Path("util"), nil, 0o644), os.WriteFile(tree.Path("Util"), nil, 0o644)); err != nil {
		t.Fatal(err)
	}
	want := ""
	if entries, _ := os.ReadDir(tree.Root); len(entries) == 1 { // The disk ignores case.
		want = "util"
	}
	got := tree.Aliases([]string{"Util", "util", "other"}, []git.File{{Name: "util"}})
	if got["Util"] != want || len(got) > 1 {
		t.Errorf("got %q", got)
	}
}
