package patch

import (
	"cmp"
	"slices"

	"github.com/aymanbagabas/go-udiff"
)

// Merge makes the changes of two texts to the one that both come from. Where both add lines at one place, it keeps
// both, ours first. It reports false if they change the same lines differently.
func Merge(base, ours, theirs string) (string, bool) {
	edits := slices.Concat(lineEdits(base, ours), lineEdits(base, theirs))
	slices.SortStableFunc(edits, func(a, b udiff.Edit) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
	merged, err := udiff.Apply(base, slices.Compact(edits))
	return merged, err == nil
}
