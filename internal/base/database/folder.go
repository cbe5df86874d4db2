package database

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/synthls/synthls/internal/base/disk"
)

// makeFolder creates a private folder and those above it. SQLite syncs the folder of a new file, but a power cut could
// still take that folder itself away.
func makeFolder(path string) error {
	parent := filepath.Dir(path)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || parent == path {
		return os.MkdirAll(path, 0o700)
	}
	if err := makeFolder(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	if folder, err := os.Open(parent); err == nil {
		_ = folder.Sync() // Windows and some network file systems cannot
		return folder.Close()
	}
	return nil
}

// TryWriting returns the operating system's reason, if any, for refusing a file in folder.
func TryWriting(folder string) error {
	probe, err := os.CreateTemp(folder, ".synthls-probe-*.tmp")
	if err != nil {
		return Unwritable(err)
	}
	defer os.Remove(probe.Name())
	_, err = probe.Write(make([]byte, 64<<10))
	if err = errors.Join(err, probe.Close()); err != nil {
		return Unwritable(err)
	}
	return nil
}

// Unwritable puts disk.ErrFull or ErrUnwritable before a file error, and drops its path.
func Unwritable(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return unwritable(err)
}

func unwritable(err error) error {
	if err = disk.Explain(err); errors.Is(err, disk.ErrFull) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnwritable, err)
}
