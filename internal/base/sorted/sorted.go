// Package sorted makes sets that are sorted slices.
package sorted

import (
	"cmp"
	"slices"
)

// Set returns each element of some lists once, in order. It leaves the lists as they are.
func Set[T cmp.Ordered](lists ...[]T) []T {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}
