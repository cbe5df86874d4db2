package pathset

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/synthls/synthls/internal/base/disk"
)

// Resolve is filepath.EvalSymlinks for a path whose last parts may not exist yet. Beside an error, such as for a link
// that leads nowhere, it returns the path resolved as far as it could be.
func Resolve(name string) (string, error) {
	target, err := filepath.EvalSymlinks(name)
	if err == nil {
		return target, nil
	}
	if filepath.Dir(name) == name {
		return name, fmt.Errorf("%s: %w", name, err)
	}
	parent, parentErr := Resolve(filepath.Dir(name))
	target = filepath.Join(parent, filepath.Base(name))
	if !errors.Is(err, fs.ErrNotExist) {
		return target, fmt.Errorf("%s: %w", name, err)
	}
	if _, err := os.Lstat(name); err == nil {
		return target, fmt.Errorf("%s is a link to a file that does not exist", name)
	}
	return target, parentErr
}

// Real is Resolve for comparing paths, where one that cannot be followed stands for itself.
func Real(name string) string {
	target, _ := Resolve(name)
	return target
}

// SameFolder reports whether a written path names the workspace, by whatever links. A relative one would match
// wherever a command happens to run, so it never does.
func SameFolder(written, workspace string) bool {
	a, errA := os.Stat(written)
	b, errB := os.Stat(workspace)
	return filepath.IsAbs(written) && errA == nil && errB == nil && os.SameFile(a, b)
}

// Inside returns a file or folder as a slash path from the workspace root, or "" if it lies elsewhere.
func Inside(root, name string) string {
	relative, _ := disk.Within(Real(root), Real(name))
	return relative
}
