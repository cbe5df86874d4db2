package disk

import (
	"io/fs"
	"os"
)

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
