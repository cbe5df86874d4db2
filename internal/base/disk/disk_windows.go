package disk

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

var (
	fullErrors  = []error{windows.ERROR_DISK_FULL, windows.ERROR_HANDLE_DISK_FULL, windows.ERROR_DISK_QUOTA_EXCEEDED}
	inUseErrors = []error{windows.ERROR_SHARING_VIOLATION, windows.ERROR_LOCK_VIOLATION, windows.ERROR_USER_MAPPED_FILE}
)

func freeBytes(path string) (free uint64, err error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		path = filepath.Dir(path)
	}
	folder, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return 0, err
	}
	err = windows.GetDiskFreeSpaceEx(folder, &free, nil, nil)
	return free, err
}

// isHeld asks for the file without sharing it, which fails while anyone else has it open.
func isHeld(path string) bool {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return false
	}
	handle, err := windows.CreateFile(name, windows.GENERIC_READ, 0, nil, windows.OPEN_EXISTING, 0, 0)
	if err == nil {
		_ = windows.CloseHandle(handle)
	}
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION)
}

// Link makes a symbolic link. Windows lets few users do that, so for the others a link to a folder is a junction.
func Link(target, name string) error {
	err := os.Symlink(target, name)
	if !errors.Is(err, windows.ERROR_PRIVILEGE_NOT_HELD) {
		return err
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(name), target)
	}
	if info, statErr := os.Stat(target); statErr == nil && !info.IsDir() {
		return err
	}
	if err := os.Mkdir(name, 0o777); err != nil {
		return err
	}
	if err := mount(target, name); err != nil {
		return errors.Join(&os.LinkError{Op: "junction", Old: target, New: name, Err: err}, os.Remove(name))
	}
	return nil
}

// mount turns an empty folder into a junction.
func mount(target, folder string) error {
	path, err := windows.UTF16FromString(`\??\` + target)
	if err != nil {
		return err
	}
	// A REPARSE_DATA_BUFFER holds the path, and then an empty one to show. Each ends in a NUL, which its length leaves out.
	size := uint16(2 * len(path))
	data, _ := binary.Append(nil, binary.LittleEndian, struct {
		Tag                                             uint32
		Length, _, PathAt, PathSize, ShownAt, ShownSize uint16
	}{Tag: windows.IO_REPARSE_TAG_MOUNT_POINT, Length: 8 + size + 2, PathSize: size - 2, ShownAt: size})
	data, _ = binary.Append(data, binary.LittleEndian, append(path, 0))

	name, err := windows.UTF16PtrFromString(folder)
	if err != nil {
		return err
	}
	const flags = windows.FILE_FLAG_BACKUP_SEMANTICS | windows.FILE_FLAG_OPEN_REPARSE_POINT
	handle, err := windows.CreateFile(name, windows.GENERIC_WRITE, 0, nil, windows.OPEN_EXISTING, flags, 0)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(handle) //nolint:errcheck // it is open
	var returned uint32
	return windows.DeviceIoControl(handle, windows.FSCTL_SET_REPARSE_POINT, &data[0], uint32(len(data)), nil, 0, &returned, nil)
}
