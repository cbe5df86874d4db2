// Package moves lets a folder find what was stored about it after it has been moved or renamed.
//
// Records are filed under a folder's name, which is the path at which it was first seen. The folder is recognised by its
// inode together with the time at which it was made, since a disk reuses inodes. A copy is another folder, and so is one
// that has moved to another disk.
package moves

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// An Index is a folder of notes: for each known folder its name, and for each name the folder that has it. A note that is
// lost or damaged counts as absent.
type Index string

// A holder is the folder that has a name, and the path at which it was last seen.
type holder struct{ identity, path string }

// isStillThere reports whether the folder is still where it was seen. A link that was left in its place does not count.
func (h holder) isStillThere() bool {
	resolved, err := filepath.EvalSymlinks(h.path)
	return err == nil && resolved == h.path && identity(h.path) == h.identity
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

// Name returns the name of the folder at an absolute path without links. A new folder at a known path, such as a fresh
// clone, takes over the name, unless the earlier folder is known to live on elsewhere.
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
	if h := x.holderOf(path); h.identity != id && h.path != path && h.isStillThere() {
		return path + "#" + id
	}
	return path
}

// Note records that something is stored about a folder, under the name that Name gave.
func (x Index) Note(path, name string) error {
	id := identity(path)
	if id == "" || x.holderOf(name) == (holder{id, path}) {
		return nil
	}
	if h := x.holderOf(x.read("folder", id)); h.identity == id && h.path != path && h.isStillThere() {
		return nil // The original keeps its notes.
	}
	return errors.Join(x.write("folder", id, name), x.write("name", name, id+"\n"+path))
}

func (x Index) write(kind, key, content string) error {
	if err := os.MkdirAll(string(x), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(string(x), "new-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), x.notePath(kind, key))
}
