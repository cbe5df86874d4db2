package write

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/synthls/synthls/internal/base/disk"
	"github.com/synthls/synthls/internal/base/pathset"
)

// tree is the workspace's files. They are reached through an os.Root, so a link that is swapped in after a path was
// resolved still cannot lead out.
type tree struct {
	root       *os.Root
	keepsModes func() bool // whether its disk has an executable bit
}

func openTree(root string) (tree, error) {
	opened, err := os.OpenRoot(root)
	if err != nil {
		return tree{}, fmt.Errorf("open the workspace: %w", err)
	}
	return tree{opened, sync.OnceValue(func() bool { return disk.KeepsModes(root) })}, nil
}

func (t tree) close() { _ = t.root.Close() }

// path returns the absolute path of a name, which may be absolute already.
func (t tree) path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(t.root.Name(), name)
}

// resolve returns the root-relative slash path of the file that name stands for, or its absolute path if it is
// allowed to be outside. It follows links, so that a write changes a link's target and leaves the link in place.
func (t tree) resolve(name string, allowOutside bool) (string, error) {
	named := t.path(name)
	target, err := pathset.Resolve(named)
	if err != nil {
		return "", err
	}
	if relative, inside := disk.Within(t.root.Name(), target); inside {
		return relative, nil
	}
	// A cloned repository chooses its links, so the user's word does not cover where they lead.
	if t.encloses(named) {
		return "", fmt.Errorf("%s leads out of the workspace through a link, to %s", name, target)
	}
	if !allowOutside {
		return "", fmt.Errorf("%s is outside the workspace %s", name, t.root.Name())
	}
	return filepath.ToSlash(target), nil
}

// encloses reports whether the root is one of the folders on the way to name.
func (t tree) encloses(name string) bool {
	for name != filepath.Dir(name) {
		name = filepath.Dir(name)
		if disk.SameName(pathset.Real(name), t.root.Name()) {
			return true
		}
	}
	return false
}

func isOutside(resolved string) bool { return filepath.IsAbs(resolved) }

// at returns the way to a resolved path.
func (t tree) at(resolved string) fileSystem {
	if isOutside(resolved) {
		return unconfined{}
	}
	return t.root
}

type fileSystem interface {
	Stat(name string) (fs.FileInfo, error)
	ReadFile(name string) ([]byte, error)
	OpenFile(name string, flag int, mode fs.FileMode) (*os.File, error)
	Mkdir(name string, mode fs.FileMode) error
	Rename(from, to string) error
	Remove(name string) error
}

// unconfined reaches an output that the user put outside the workspace.
type unconfined struct{}

func (unconfined) Stat(name string) (fs.FileInfo, error)     { return os.Stat(name) }
func (unconfined) ReadFile(name string) ([]byte, error)      { return os.ReadFile(name) }
func (unconfined) Mkdir(name string, mode fs.FileMode) error { return os.Mkdir(name, mode) }
func (unconfined) Rename(from, to string) error              { return os.Rename(from, to) }
func (unconfined) Remove(name string) error                  { return os.Remove(name) }

func (unconfined) OpenFile(name string, flag int, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag, mode)
}
