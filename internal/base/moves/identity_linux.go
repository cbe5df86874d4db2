package moves

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// identity returns "" on a disk that does not say when a folder was made.
func identity(path string) string {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_INO|unix.STATX_BTIME, &stat)
	if err != nil || stat.Mask&unix.STATX_BTIME == 0 || stat.Btime.Sec == 0 {
		return ""
	}
	return fmt.Sprintf("%x-%x-%x", stat.Ino, stat.Btime.Sec, stat.Btime.Nsec)
}
