//go:build unix

package disk

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

var (
	fullErrors  = []error{unix.ENOSPC, unix.EDQUOT}
	inUseErrors = []error{unix.ETXTBSY}
)

func freeBytes(path string) (uint64, error) {
	var stat unix.Statfs_t
	switch err := unix.Statfs(path, &stat); {
	case err != nil:
		return 0, err
	case stat.Blocks == 0: // Some network and virtual file systems do not count.
		return 0, errors.ErrUnsupported
	case stat.Files > 0 && stat.Ffree == 0:
		return 0, nil
	}
	blocks := uint64(stat.Bavail) //nolint:unconvert // the type differs between systems
	if unix.Geteuid() == 0 {
		blocks = stat.Bfree
	}
	return blocks * uint64(stat.Bsize), nil
}

// isHeld is never true here, where an open file can be renamed and removed.
func isHeld(string) bool { return false }

// Link makes a symbolic link.
func Link(target, name string) error { return os.Symlink(target, name) }
