package measure

import (
	"os"

	"golang.org/x/sys/unix"
)

// clone makes a file that shares the source's blocks, and reports whether the disk could.
func clone(source *os.File, name string) bool {
	return unix.Fclonefileat(int(source.Fd()), unix.AT_FDCWD, name, 0) == nil
}
