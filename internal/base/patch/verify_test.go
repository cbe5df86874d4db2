package patch_test

import (
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/base/patch"
)

func TestAnyTrueDiffDescribesAChange(t *testing.T) {
	changes := []patch.Change{{Path: "f", Before: "a\nb\n", After: "b\na\n"}}
	for _, hunks := range []string{
		"@@ -1,2 +1,2 @@\n-a\n b\n+a\n",
		"@@ -1,2 +1,2 @@\n+b\n a\n-b\n",
		"@@ -1,2 +1,2 @@\n-a\n-b\n+b\n+a\n",
		"@@ -1 +0,0 @@\n-a\n@@ -2,0 +2 @@\n+a\n",
	} {
		if !patch.Describes("diff --git a/f b/f\n--- a/f\n+++ b/f\n"+hunks, changes) {
			t.Errorf("refused:\n%s", hunks)
		}
	}
}

func TestNoDamagedDiffDescribesAChange(t *testing.T) {
	const middle = "1\n2\n3\n4\n5\n6\n7\n8\n"
	changes := []patch.Change{
		{Path: "a b", Before: "old\r\n" + middle + "end", After: "new\r\n\n" + middle + "End"},
		{Path: "emptied", Before: "-- a/x\n"},
		{Path: "made", After: "x\n", Created: true},
	}
	diff := patch.Unified(changes)
	refuse := func(damaged string) {
		t.Helper()
		if damaged != diff && patch.Describes(damaged, changes) {
			t.Errorf("taken:\n%s", damaged)
		}
	}
	for at := range len(diff) {
		refuse(diff[:at])
		refuse(diff[:at] + diff[at+1:])
		for other := range strings.SplitSeq(" +-\n\\@19x", "") {
			refuse(diff[:at] + other + diff[at+1:])
			refuse(diff[:at+1] + other + diff[at+1:])
		}
	}
	at := 0
	for line := range strings.Lines(diff) {
		refuse(diff[:at] + diff[at+len(line):])
		refuse(diff[:at] + line + diff[at:])
		at += len(line)
	}
	firstHunk, _, _ := strings.Cut(diff, "@@ -7")
	refuse(firstHunk + patch.Unified(changes[1:]))
	refuse(strings.Replace(diff, "@@ -1,4", "@@ -99999999999999999999,4", 1))

	changes[0].After = strings.Replace(changes[0].After, "4", "unseen", 1) // between the hunks
	if patch.Describes(diff, changes) {
		t.Error("the diff hides a change")
	}
}
