package patch

import (
	"slices"
	"testing"
)

func TestWithinTakesAnyPartOfAChangeAndNothingElse(t *testing.T) {
	const before, after = "a\nb\nc\nd\n", "a\nB\nc\nd\ne\nf\n"
	for text, want := range map[string]bool{
		before: true, after: true, "a\nB\nc\nd\n": true, "a\nb\nc\nd\nf\n": true,
		"a\nb\nc\n": false, "a\nb\nc\nd\nx\n": false, "e\na\nb\nc\nd\n": false, "a\nb\nc\nd\nf\ne\n": false, "a\nb\nc\nd\ne\ne\n": false,
	} {
		if Within(before, text, after) != want {
			t.Errorf("%q: want %t", text, want)
		}
	}
}

func TestAHunkIsKnownByItsNeighboursAndNotItsPlace(t *testing.T) {
	hunks := Hunks("a\nb\nc\n", "a\nB\nc\n")
	if !slices.Equal(hunks, Hunks("0\na\nb\nc\n", "0\na\nB\nc\n")) || slices.Equal(hunks, Hunks("x\nb\nc\n", "x\nB\nc\n")) {
		t.Errorf("%q", hunks)
	}
}
