//go:build unix

package tree

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

func stampAt(path string, followLink bool) Stamp {
	if followLink {
		return statAt(unix.AT_FDCWD, path, 0)
	}
	return statAt(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW)
}

func statAt(folder int, name string, flags int) Stamp {
	var stat unix.Stat_t
	err := unix.Fstatat(folder, name, &stat, flags)
	for err == unix.EINTR {
		err = unix.Fstatat(folder, name, &stat, flags)
	}
	if err != nil {
		return Stamp{}
	}
	mode := fs.FileMode(stat.Mode).Perm()
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	}
	return Stamp{stat.Size, mode, stat.Mtim.Nano(), stat.Ctim.Nano(), stat.Ino, uint64(stat.Dev), stat.Uid, stat.Gid} //nolint:unconvert // Dev is narrower on macOS
}

// A folder is open, because asking through it halves the time that a large tree takes. One that could not be opened
// has no files.
type folder int

func openFolder(path string) folder {
	descriptor, _ := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	return folder(descriptor)
}

func (f folder) stamp(name string) Stamp { return statAt(int(f), name, unix.AT_SYMLINK_NOFOLLOW) }

func (f folder) close() { _ = unix.Close(int(f)) }
