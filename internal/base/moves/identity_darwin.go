package moves

import (
	"fmt"

	"golang.org/x/sys/unix"
)

func identity(path string) string {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil || stat.Btim.Sec <= 0 {
		return ""
	}
	return fmt.Sprintf("%x-%x-%x", stat.Ino, stat.Btim.Sec, stat.Btim.Nsec)
}
