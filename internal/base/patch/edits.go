package patch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// lineEdits returns the edits that take before to after by removing and adding the fewest lines. The search is spared
// the equal ends and the lines that only one text has, which in most changes leaves it nothing to do.
func lineEdits(before, after string) []udiff.Edit {
	before, after, skipped := trimEqualLines(before, after)
	from, to := sharedLines(before, after), sharedLines(after, before)

	var edits []udiff.Edit
	var fromEnd, toEnd int // of the last pair of matching lines
	replaceUpTo := func(fromStart, toStart int) {
		if fromEnd < fromStart || toEnd < toStart {
			edits = append(edits, udiff.Edit{Start: skipped + fromEnd, End: skipped + fromStart, New: after[toEnd:toStart]})
		}
	}
	matchLines(from.texts, to.texts, func(i, j int) {
		replaceUpTo(from.offsets[i], to.offsets[j])
		fromEnd, toEnd = from.offsets[i]+len(from.texts[i]), to.offsets[j]+len(to.texts[j])
	})
	replaceUpTo(len(before), len(after))
	return edits
}

// trimEqualLines cuts off the lines with which both texts begin and end, and says how long the beginning was.
func trimEqualLines(before, after string) (string, string, int) {
	skipped := 0
	for line := range strings.Lines(before) {
		if !strings.HasSuffix(line, "\n") || !strings.HasPrefix(after[skipped:], line) {
			break
		}
		skipped += len(line)
	}
	before, after = before[skipped:], after[skipped:]
	for before != "" && lastLine(before) == lastLine(after) {
		length := len(lastLine(before))
		before, after = before[:len(before)-length], after[:len(after)-length]
	}
	return before, after, skipped
}

func lastLine(text string) string {
	return text[strings.LastIndexByte(strings.TrimSuffix(text, "\n"), '\n')+1:]
}

// lines are some of a text's lines, and where each starts.
type lines struct {
	texts   []string
	offsets []int
}

// sharedLines returns the lines of text that other has too.
func sharedLines(text, other string) (shared lines) {
	present := make(map[string]bool, strings.Count(other, "\n"))
	for line := range strings.Lines(other) {
		present[line] = true
	}
	offset := 0
	for line := range strings.Lines(text) {
		if present[line] {
			shared.texts, shared.offsets = append(shared.texts, line), append(shared.offsets, offset)
		}
		offset += len(line)
	}
	return shared
}

// Merge makes the changes of two texts to the one that both come from. Where both add lines at one place, it keeps
// both, ours first. It reports false if they change the same lines differently.
func Merge(base, ours, theirs string) (string, bool) {
	edits := slices.Concat(lineEdits(base, ours), lineEdits(base, theirs))
	slices.SortStableFunc(edits, func(a, b udiff.Edit) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
	merged, err := udiff.Apply(base, slices.Compact(edits))
	return merged, err == nil
}
