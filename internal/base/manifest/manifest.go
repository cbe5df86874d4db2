// Package manifest records which files a result rests on, so that the result is known to be stale once they differ.
// It does no I/O: whoever reads the files makes the entries.
package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// A Mode says what a path held. Of the permissions it keeps only what git does, so that two checkouts of one commit
// agree whatever their umask.
type Mode string

// The modes.
const (
	Unreadable Mode = "" // it differs from everything, itself included
	Absent     Mode = "absent"
	Regular    Mode = "file"
	Executable Mode = "executable"
	Symlink    Mode = "link"
)

// ModeOf returns the mode of a regular file with these permissions.
func ModeOf(permissions fs.FileMode) Mode {
	if permissions&0o100 != 0 {
		return Executable
	}
	return Regular
}

// An Entry is what one path held.
type Entry struct {
	Path   string `json:"path"` // with slashes
	Mode   Mode   `json:"mode"`
	Digest string `json:"digest,omitempty"` // of a file's content or a link's target
}

// Sum returns the SHA-256 of some content, in hexadecimal. It goes piece by piece, since converting a large text to
// bytes would copy it.
func Sum[T string | []byte](content T) string {
	hash := sha256.New()
	var piece [4 << 10]byte
	for len(content) > 0 {
		size := copy(piece[:], content)
		hash.Write(piece[:size])
		content = content[size:]
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// File returns the entry of a file that is not executable.
func File(path, content string) Entry { return Entry{path, Regular, Sum(content)} }

// Link returns the entry of a symbolic link.
func Link(path, target string) Entry { return Entry{path, Symlink, Sum(target)} }

// Missing returns the entry of a path that was looked for and not found, so that creating it counts as a change.
func Missing(path string) Entry { return Entry{Path: path, Mode: Absent} }

// A Manifest has one entry for each path, in order of path.
type Manifest []Entry

// New returns the manifest of some entries. Of several for one path, the first stands.
func New(entries ...Entry) Manifest {
	sorted := slices.Clone(entries)
	slices.SortStableFunc(sorted, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(sorted, func(a, b Entry) bool { return a.Path == b.Path })
}

// Paths returns the path of each entry.
func (m Manifest) Paths() []string {
	paths := make([]string, len(m))
	for i, entry := range m {
		paths[i] = entry.Path
	}
	return paths
}

// Lookup returns the entry for a path. One that the manifest does not name is [Missing].
func (m Manifest) Lookup(path string) (entry Entry, named bool) {
	i, named := slices.BinarySearchFunc(m, path, func(e Entry, path string) int { return strings.Compare(e.Path, path) })
	if !named {
		return Missing(path), false
	}
	return m[i], true
}

// Digest identifies the whole. Signed evidence names it, so its form is fixed: a line for each path that is there, with
// the quoted path, its digest and, unless it is a regular file, its mode.
func (m Manifest) Digest() string {
	var lines []byte
	for _, entry := range m {
		switch entry.Mode {
		case Absent:
		case Regular:
			lines = fmt.Appendf(lines, "%q %s\n", entry.Path, entry.Digest)
		default:
			lines = fmt.Appendf(lines, "%q %s %s\n", entry.Path, entry.Digest, entry.Mode)
		}
	}
	return Sum(lines)
}

// A Change says how a path has come to differ, in words for a message.
type Change string

// The changes.
const (
	Created     Change = "new"
	Deleted     Change = "deleted"
	Edited      Change = "changed"
	ModeChanged Change = "mode changed"
	Relinked    Change = "link changed"
	NotCompared Change = "cannot be read"
)

// A Difference is a path that no longer holds what it did.
type Difference struct {
	Path   string
	Change Change
}

func (d Difference) String() string { return fmt.Sprintf("%s (%s)", d.Path, d.Change) }

// Diff returns what differs in a later manifest, in order of path. A path that only one of them names is absent from
// the other.
func (m Manifest) Diff(later Manifest) (differences []Difference) {
	for _, entry := range New(slices.Concat(m, later)...) {
		before, _ := m.Lookup(entry.Path)
		after, _ := later.Lookup(entry.Path)
		if change := compare(before, after); change != "" {
			differences = append(differences, Difference{entry.Path, change})
		}
	}
	return differences
}

func compare(before, after Entry) Change {
	switch {
	case before.Mode == Unreadable || after.Mode == Unreadable:
		return NotCompared
	case before == after:
		return ""
	case before.Mode == Absent:
		return Created
	case after.Mode == Absent:
		return Deleted
	case before.Mode == Symlink || after.Mode == Symlink:
		return Relinked
	case before.Digest == after.Digest:
		return ModeChanged
	}
	return Edited
}

// Describe returns each difference as text, such as "a.go (changed)".
func Describe(differences []Difference) []string {
	texts := make([]string, len(differences))
	for i, difference := range differences {
		texts[i] = difference.String()
	}
	return texts
}
