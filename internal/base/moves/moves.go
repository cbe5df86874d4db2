// Package moves lets a folder find what was stored about it after it has been moved or renamed.
//
// Records are filed under a folder's name, which is the path at which it was first seen. The folder is recognised by its
// inode together with the time at which it was made, since a disk reuses inodes. A copy is another folder, and so is one
// that has moved to another disk.
package moves

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/disk"
)

// An Index is a folder of notes: for each known folder its name, for each name the folder that has it, and for each path
// the name that was last seen there. A note that is lost or damaged counts as absent.
type Index string

// A holder is the folder that has a name, and the path at which it was last seen.
type holder struct{ identity, path string }

// isStillThere reports whether the folder is still where it was seen. A link that was left in its place does not count.
func (h holder) isStillThere() bool {
	resolved, err := filepath.EvalSymlinks(h.path)
	return err == nil && resolved == h.path && identity(h.path) == h.identity
}

// wasRenamed reports whether the folder is now beside the place where it was seen, or in a parent that is. No disk finds a
// folder by its identity, so one that has gone further cannot be told from one that was deleted.
func (h holder) wasRenamed() bool {
	parent := filepath.Dir(h.path)
	return h.isIn(parent, "") || h.isIn(filepath.Dir(parent), filepath.Base(h.path))
}

// isIn reports whether the folder is at a path below any of the folders in another.
func (h holder) isIn(folder, below string) bool {
	entries, _ := os.ReadDir(folder)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return entry.IsDir() && identity(filepath.Join(folder, entry.Name(), below)) == h.identity
	})
}

func (x Index) notePath(kind, key string) string {
	return filepath.Join(string(x), fmt.Sprintf("%s-%.16x", kind, sha256.Sum256([]byte(key))))
}

func (x Index) read(kind, key string) string {
	content, _ := os.ReadFile(x.notePath(kind, key))
	return string(content)
}

func (x Index) holderOf(name string) (h holder) {
	h.identity, h.path, _ = strings.Cut(x.read("name", name), "\n")
	return h
}

// Name returns the name of the folder at an absolute path without links. A new folder in the place of another, such as
// one restored from a backup, takes over its name, unless the earlier folder is found to live on.
func (x Index) Name(path string) string {
	id := identity(path)
	if id == "" {
		return path
	}
	if name := x.read("folder", id); name != "" {
		// A snapshot of a disk has the same identities as the original.
		switch h := x.holderOf(name); {
		case h.identity == id && h.path == path:
			return name
		case h.identity == id && !h.isStillThere():
			_ = x.Note(path, name) // or the next time
			return name
		}
	}
	name := cmp.Or(x.read("path", path), path)
	if h := x.holderOf(name); h.path == path && (h.identity == id || !h.wasRenamed()) {
		return name
	}
	if x.holderOf(path) != (holder{}) {
		return path + "#" + id
	}
	return path
}

// Note records that something is stored about a folder, under the name that Name gave.
func (x Index) Note(path, name string) error {
	id := identity(path)
	if id == "" || x.holderOf(name) == (holder{id, path}) && x.read("path", path) == name {
		return nil
	}
	if h := x.holderOf(x.read("folder", id)); h.identity == id && h.path != path && h.isStillThere() {
		return nil // The original keeps its notes.
	}
	return errors.Join(x.write("folder", id, name), x.write("name", name, id+"\n"+path), x.write("path", path, name))
}

func (x Index) write(kind, key, content string) error {
	return disk.WriteWhole(x.notePath(kind, key), []byte(content))
}
