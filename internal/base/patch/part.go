package patch

import "strings"

// Within reports whether a text lies on a shortest way from before to after, so that it has some of the lines that the
// change adds, lacks some that it removes, and differs in nothing else. Staging hunks or single lines gives such a text.
func Within(before, text, after string) bool {
	return distance(before, text)+distance(text, after) == distance(before, after)
}

// distance counts the lines that must be removed and added.
func distance(before, after string) (lines int) {
	for _, edit := range lineEdits(before, after) {
		for _, text := range []string{before[edit.Start:edit.End], edit.New} {
			for range strings.Lines(text) {
				lines++
			}
		}
	}
	return lines
}

// Undo returns after without some runs of changed lines. undone is given the offsets in before of what each run replaces.
func Undo(before, after string, undone func(start, end int) bool) string {
	var text strings.Builder
	copied := 0
	for _, edit := range lineEdits(before, after) {
		if !undone(edit.Start, edit.End) {
			text.WriteString(before[copied:edit.Start] + edit.New)
			copied = edit.End
		}
	}
	return text.String() + before[copied:]
}

// A Hunk is one run of changed lines, with the line on each side of it. It is the same wherever in a file it stands.
type Hunk struct{ Above, Removed, Added, Below string }

// Hunks returns the change from before to after, in order.
func Hunks(before, after string) (hunks []Hunk) {
	for _, edit := range lineEdits(before, after) {
		below, _, _ := strings.Cut(before[edit.End:], "\n")
		hunks = append(hunks, Hunk{lastLine(before[:edit.Start]), before[edit.Start:edit.End], edit.New, below})
	}
	return hunks
}
