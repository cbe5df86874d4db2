package patch

import (
	"fmt"
	"io/fs"

	"github.com/synthls/synthls/internal/base/manifest"
)

// Mode is a file's mode as git records it. The empty mode matches any, and leaves a file's mode as it is.
type Mode string

// The modes.
const (
	Plain      Mode = "100644"
	Executable Mode = "100755"
	Link       Mode = "120000"
	Submodule  Mode = "160000"
)

// ModeOf returns git's view of a regular file's permissions.
func ModeOf(permissions fs.FileMode) Mode {
	if permissions&0o100 != 0 {
		return Executable
	}
	return Plain
}

// Applied returns permissions with the mode's execute bits: whoever may read an executable file may run it.
func (m Mode) Applied(permissions fs.FileMode) fs.FileMode {
	switch {
	case m == "" || m == ModeOf(permissions):
		return permissions
	case m == Executable:
		return permissions | permissions&0o444>>2
	}
	return permissions &^ 0o111
}

// Image is what a path holds. The zero value is a file that does not exist, which differs from an empty one.
type Image struct {
	Exists  bool
	Mode    Mode
	Content string
}

// Fits reports whether a file that holds now is as the image describes.
func (i Image) Fits(now Image) bool {
	return i.Exists == now.Exists && i.Content == now.Content && (i.Mode == "" || i.Mode == now.Mode)
}

// Change takes one file from one image to another.
type Change struct {
	Path    string `json:"path"` // relative to the workspace root, with slashes
	Before  string `json:"before"`
	After   string `json:"after"`
	Created bool   `json:"created,omitempty"`
	Deleted bool   `json:"deleted,omitempty"`
	OldMode Mode   `json:"old_mode,omitempty"`
	NewMode Mode   `json:"new_mode,omitempty"`
}

// Between returns the change from one image to another. It names modes only where they differ.
func Between(path string, before, after Image) Change {
	change := Change{Path: path, Before: before.Content, After: after.Content, Created: !before.Exists, Deleted: !after.Exists}
	if before.Mode != after.Mode && (after.Mode != "" || change.Deleted) {
		change.OldMode, change.NewMode = before.Mode, after.Mode
	}
	return change
}

// Old returns the image that the change starts from.
func (c Change) Old() Image { return Image{Exists: !c.Created, Mode: c.OldMode, Content: c.Before} }

// New returns the image that the change leaves.
func (c Change) New() Image { return Image{Exists: !c.Deleted, Mode: c.NewMode, Content: c.After} }

// Paths returns the path of each change, in order.
func Paths(changes []Change) []string {
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths
}

// Digest identifies changes that are sorted by path. Stores and reports hold these names.
func Digest(changes []Change) string {
	var listing []byte
	for _, change := range changes {
		listing = fmt.Appendf(listing, "%q %s %s\n", change.Path, manifest.Sum(change.Before), manifest.Sum(change.After))
		if change.Created || change.Deleted || change.OldMode != change.NewMode { // a plain edit keeps the name that stores hold
			listing = fmt.Appendf(listing, "%t %t %q %q\n", change.Created, change.Deleted, change.OldMode, change.NewMode)
		}
	}
	return manifest.Sum(listing)
}
