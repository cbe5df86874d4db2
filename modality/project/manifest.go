package project

import (
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/base/text"
)

// Manifest names every file that the outcome of a folder's contract rests on, by its path within that folder. The
// commits of the log have one entry between them. Source texts have none, as no verdict depends on them.
//
// Where `modal commit` would notice a changed line ending or a byte order mark, the digest is that of the very bytes.
// Elsewhere it is that of the [Normalized] text, so that a checkout on another system changes nothing.
func (c *Contract) Manifest() manifest.Manifest {
	var entries []manifest.Entry
	add := func(file *File, exact bool) {
		entry := plainEntry(c.Layout.Name(file.Path), file.Text)
		if file.Unread != nil {
			entry.Digest = manifest.Sum("\x00unread")
		} else if exact {
			entry.Digest = manifest.Sum(file.Saved())
		}
		entries = append(entries, entry)
	}
	runnable := c.Sketch() == nil
	for _, file := range slices.Concat(c.Files(), c.Tests) {
		add(file, file.PostedAs != "" && (c.Log != nil || runnable && file.Marked))
	}
	if c.Log != nil {
		entries = append(entries, c.Log.read...)
	}
	if c.State != nil {
		entries = append(entries, c.State.read...)
		for _, file := range c.State.Files {
			add(file, true)
		}
		if len(c.State.Files) == 0 { // with no such folder at all, keys are made up
			entries = append(entries, manifest.File("state", ""))
		}
	}
	for _, stray := range c.Strays {
		if !stray.Scratch && runnable {
			entries = append(entries, manifest.File(stray.Name, "")) // it counts by being there
		}
	}
	return manifest.New(entries...)
}

func plainEntry(name string, t Text) manifest.Entry {
	return manifest.File(name, Normalized(t.Content))
}

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Normalized returns a text with LF line breaks, a final one and no byte order mark.
func Normalized(content string) string {
	return strings.TrimSuffix(lineBreaks.Replace(strings.TrimPrefix(content, text.BOM)), "\n") + "\n"
}
