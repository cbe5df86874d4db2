package spec

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Covers reports whether a list of clean files, folders and globs takes in a file. It does not look at any disk.
func Covers(entries []string, file string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool { return covers(entry, file) })
}

// covers tries an entry as a name first, so that a file such as "[id].go" can be listed as it is spelt.
func covers(entry, file string) bool {
	if rest, ok := strings.CutPrefix(file, entry); ok && (rest == "" || rest[0] == '/') {
		return true
	}
	return entry == "." || isGlob(entry) && doublestar.MatchUnvalidated(entry, file)
}

func isGlob(entry string) bool { return strings.ContainsAny(entry, "*?[{") }

// isGit reports whether a name is that of a repository's own records, which are never captured.
func isGit(name string) bool { return strings.EqualFold(name, ".git") }
