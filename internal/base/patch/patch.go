// Package patch describes changes to files, and writes them as a diff that `git apply` accepts.
package patch

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Unified returns one diff of all the changes, in order.
func Unified(changes []Change) string {
	var parts []string // joined once, as a growing buffer would need several times a large diff's size
	for _, change := range changes {
		if change.isBinary() {
			parts = append(parts, header(change), binaryHeader(change), binaryBody(change.After))
			continue
		}
		from, to := labels(change)
		hunks, err := udiff.ToUnified(from, to, change.Before, lineEdits(change.Before, change.After), udiff.DefaultContextLines)
		if err != nil {
			panic(err) // the edits are in order, and within the text
		}
		parts = append(parts, header(change), hunks)
	}
	return strings.Join(parts, "")
}

// header returns git's lines above a file's diff, or nothing if the file stays as it is.
func header(change Change) string {
	line := fmt.Sprintf("diff --git %s %s\n", label("a/"+change.Path), label("b/"+change.Path))
	switch {
	case change.Created:
		return fmt.Sprintf("%snew file mode %s\n", line, cmp.Or(change.NewMode, Plain))
	case change.Deleted:
		return fmt.Sprintf("%sdeleted file mode %s\n", line, cmp.Or(change.OldMode, Plain))
	case change.OldMode != change.NewMode:
		return fmt.Sprintf("%sold mode %s\nnew mode %s\n", line, change.OldMode, change.NewMode)
	case change.Before == change.After:
		return ""
	}
	return line
}

// labels returns the names on a diff's "---" and "+++" lines.
func labels(change Change) (from, to string) {
	from, to = delimit(label("a/"+change.Path)), delimit(label("b/"+change.Path))
	switch {
	case change.Created:
		from = "/dev/null"
	case change.Deleted:
		to = "/dev/null"
	}
	return from, to
}

// Size returns the bytes of the lines that Unified shows as removed or added. A binary file counts whole.
func Size(changes []Change) int {
	size := 0
	for _, change := range changes {
		if change.isBinary() {
			size += len(change.Before) + len(change.After)
			continue
		}
		for _, edit := range lineEdits(change.Before, change.After) {
			size += edit.End - edit.Start + len(edit.New)
		}
	}
	return size
}

// label quotes a path as git does when a character in it could be read as part of the diff.
func label(path string) string {
	var escaped strings.Builder
	for _, b := range []byte(path) {
		switch {
		case b == '"' || b == '\\':
			fmt.Fprintf(&escaped, `\%c`, b)
		case b < ' ' || b == 0x7f:
			fmt.Fprintf(&escaped, `\%03o`, b)
		default:
			escaped.WriteByte(b)
		}
	}
	if escaped.Len() == len(path) {
		return path
	}
	return `"` + escaped.String() + `"`
}

// delimit ends a label that holds a space with a tab, so that its last word is not taken for a timestamp.
func delimit(label string) string {
	if strings.Contains(label, " ") {
		return label + "\t"
	}
	return label
}
