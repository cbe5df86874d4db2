// Package disk knows how file systems differ: what they keep, which spellings name one file, and what their errors mean.
package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// The causes that a user can act on, whatever the system calls them.
var (
	ErrFull  = errors.New("the disk is full")
	ErrInUse = errors.New("another program holds the file open")
)

// Explain puts ErrFull or ErrInUse before an error that means one of them. Other errors pass unchanged.
func Explain(err error) error {
	is := func(target error) bool { return errors.Is(err, target) }
	switch {
	case is(ErrFull), is(ErrInUse):
		return err
	case slices.ContainsFunc(fullErrors, is):
		return fmt.Errorf("%w: %w", ErrFull, err)
	case slices.ContainsFunc(inUseErrors, is):
		return fmt.Errorf("%w: %w", ErrInUse, err)
	}
	return err
}

// ExplainAt is Explain for the failure to change a file, or to write in a folder, where the error may not tell the
// cause: another program reported it, or Windows said only that access is denied. It looks at the path to find out.
func ExplainAt(path string, err error) error {
	switch err = Explain(err); {
	case err == nil, errors.Is(err, ErrFull), errors.Is(err, ErrInUse):
		return err
	case IsFull(path):
		return fmt.Errorf("%w: %w", ErrFull, err)
	case isHeld(path):
		return fmt.Errorf("%w: %w", ErrInUse, err)
	}
	return err
}

// IsFull reports whether the disk that holds a path has next to no room left for this user.
func IsFull(path string) bool {
	const little = 256 << 10 // a write that failed may have been taken back since
	return Lacks(path, little)
}

// Lacks reports whether the disk that holds a path is known to have less room than some bytes for this user.
func Lacks(path string, bytes uint64) bool {
	free, err := freeBytes(path)
	return err == nil && free < bytes
}

// WriteWhole replaces a private file in one step, so that no reader sees half of it, and makes its folder if need be. It does
// not sync, so it is for what can be made again.
func WriteWhole(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "new-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// KeepsModes reports whether the disk of a folder remembers that a file is executable. Those of Windows, and FAT
// anywhere, do not. It tries with a scratch file, and takes a folder in which it cannot for one that does.
func KeepsModes(folder string) bool {
	probe, err := os.CreateTemp(folder, ".synthls-probe-*.tmp")
	if err != nil {
		return true
	}
	defer os.Remove(probe.Name())
	defer probe.Close()
	for _, mode := range []fs.FileMode{0o700, 0o600} {
		_ = probe.Chmod(mode) // Some of those disks refuse, and some pretend.
		if info, err := probe.Stat(); err == nil && info.Mode()&0o100 != mode&0o100 {
			return false
		}
	}
	return true
}
