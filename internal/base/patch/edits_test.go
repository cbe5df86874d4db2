package patch

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

func randomLines(random *rand.Rand, count, kinds int) []string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf("%03d\n", random.IntN(kinds))
	}
	return lines
}

// commonLines is the textbook table for the length of a longest common subsequence.
func commonLines(from, to []string) int {
	above, row := make([]int, len(to)+1), make([]int, len(to)+1)
	for _, line := range from {
		for j, other := range to {
			row[j+1] = max(row[j], above[j+1])
			if line == other {
				row[j+1] = above[j] + 1
			}
		}
		above, row = row, above
	}
	return above[len(to)]
}

func TestEditsChangeTheFewestLines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 3000 {
		most, kinds := 12, 1+random.IntN(6)
		if round%50 == 0 {
			most, kinds = 900, 2+random.IntN(200)
		}
		from, to := randomLines(random, random.IntN(most), kinds), randomLines(random, random.IntN(most), kinds)
		change := Change{Before: strings.Join(from, ""), After: strings.Join(to, "")}
		if got, err := udiff.Apply(change.Before, lineEdits(change.Before, change.After)); err != nil || got != change.After {
			t.Fatalf("%+v: the edits give %q, %v", change, got, err)
		}
		if got, want := Size([]Change{change}), (len(from)+len(to)-2*commonLines(from, to))*len("000\n"); got != want {
			t.Fatalf("%+v: Size = %d, want %d", change, got, want)
		}
	}
}

func TestASearchThatIsCutShortStillPairsEqualLinesInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 1000 {
		from, to := randomLines(random, random.IntN(60), 4), randomLines(random, random.IntN(60), 4)
		lastI, lastJ := -1, -1
		matcher{depth: 1 + random.IntN(4), found: func(i, j int) {
			if i <= lastI || j <= lastJ || from[i] != to[j] {
				t.Fatalf("%q, %q: the pair %d, %d follows %d, %d", from, to, i, j, lastI, lastJ)
			}
			lastI, lastJ = i, j
		}}.match(from, to, 0, 0)
	}
}

func TestScatteredEditsOfALargeFileCountOnlyThemselves(t *testing.T) {
	from := randomLines(rand.New(rand.NewPCG(3, 3)), 100_000, 1000)
	to := slices.Clone(from)
	for i := 0; i < len(to); i += 50 {
		to[i] += "000\n" // a line that both texts have, so that the search must place it
	}
	if got, want := Size([]Change{{Before: strings.Join(from, ""), After: strings.Join(to, "")}}), 2000*len("000\n"); got != want {
		t.Errorf("Size = %d, want %d", got, want)
	}
}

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
