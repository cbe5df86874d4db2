package manifest

import (
	"slices"
	"testing"
)

func TestEachKindOfChangeShowsInTheDiffAndTheDigest(t *testing.T) {
	for want, pair := range map[string][2]Entry{
		"p (new)":            {Missing("p"), File("p", "")},
		"p (deleted)":        {File("p", ""), Missing("p")},
		"p (changed)":        {File("p", "a"), File("p", "b")},
		"p (mode changed)":   {File("p", "a"), {"p", ModeOf(0o755), Sum("a")}},
		"p (link changed)":   {File("p", "a"), Link("p", "a")},
		"p (cannot be read)": {File("p", "a"), {Path: "p"}},
	} {
		before, after := New(File("z", "same"), pair[0]), New(pair[1], File("z", "same"))
		if got := Describe(before.Diff(after)); !slices.Equal(got, []string{want}) {
			t.Errorf("got %q, want %q", got, want)
		}
		if before.Digest() == after.Digest() {
			t.Errorf("%s left the digest as it was", want)
		}
	}
}

func TestOrderAndUnnamedAbsencesDoNotMatter(t *testing.T) {
	before := New(File("b", "1"), Link("a", "x"), Missing("c"))
	after := New(Link("a", "x"), File("b", "1"), File("b", "read again"))
	if differences := before.Diff(after); differences != nil || before.Digest() != after.Digest() {
		t.Errorf("they differ: %v", differences)
	}
}

func TestTwoUnreadableFilesAreNotTheSame(t *testing.T) {
	if m := New(Entry{Path: "p"}); len(m.Diff(m)) != 1 {
		t.Error("an unreadable file was taken to be unchanged")
	}
}

func TestTheDigestKeepsItsForm(t *testing.T) {
	got := New(Entry{"a b", Regular, "00"}, Entry{"run", Executable, "11"}).Digest()
	if want := Sum("\"a b\" 00\n\"run\" 11 executable\n"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
