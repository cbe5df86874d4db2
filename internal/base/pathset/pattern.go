// Package pathset reads the lists of files, folders and globs by which documents name a part of the workspace.
package pathset

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/synthls/synthls/internal/base/sorted"
)

// Covers reports whether a list of clean files, folders and globs takes in a file. It does not look at any disk. To ask
// about many files, make a Set.
func Covers(entries []string, file string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool { return covers(entry, file) })
}

// covers tries an entry as a name first, so that a file such as "[id].go" can be listed as it is spelt.
func covers(entry, file string) bool {
	return Under(entry, file) || IsGlob(entry) && doublestar.MatchUnvalidated(entry, file)
}

// Under reports whether a clean path is a folder, or lies in it.
func Under(folder, name string) bool {
	rest, ok := strings.CutPrefix(name, folder)
	return folder == "." || ok && (rest == "" || rest[0] == '/')
}

// Holder returns the first of some sorted paths, from the top, that is a path or a folder above it, or "".
func Holder(sorted []string, name string) string {
	for end := range len(name) + 1 {
		if end == len(name) || name[end] == '/' {
			if _, found := slices.BinarySearch(sorted, name[:end]); found {
				return name[:end]
			}
		}
	}
	return ""
}

// Outermost returns, sorted, the paths that lie in no other of them.
func Outermost(names []string) []string {
	all := sorted.Set(names)
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return Holder(all, name) != name })
}

// HasSegment reports whether one of the names in a path passes a test.
func HasSegment(file string, is func(name string) bool) bool {
	for name := range strings.SplitSeq(file, "/") {
		if is(name) {
			return true
		}
	}
	return false
}

// IsGlob reports whether an entry has a character that a glob gives a meaning to.
func IsGlob(entry string) bool { return strings.ContainsAny(entry, "*?[{") }

// IsGit reports whether a name is that of a repository's own records, which are never captured.
func IsGit(name string) bool { return strings.EqualFold(name, ".git") }
