package tree

import (
	"io/fs"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// stampAt opens the file, since only a handle gives its index and its change time. It asks for no access to the
// content, so it neither waits for nor hinders a program that holds the file.
func stampAt(path string, followLink bool) Stamp {
	flags := uint32(windows.FILE_FLAG_BACKUP_SEMANTICS)
	if !followLink {
		flags |= windows.FILE_FLAG_OPEN_REPARSE_POINT
	}
	// The Go runtime has turned on long paths for this process.
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return Stamp{}
	}
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(name, windows.FILE_READ_ATTRIBUTES, shareAll, nil, windows.OPEN_EXISTING, flags, 0)
	if err != nil {
		return Stamp{}
	}
	defer windows.CloseHandle(handle) //nolint:errcheck // it is open
	var info windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(handle, &info) != nil {
		return Stamp{}
	}
	stamp := Stamp{
		size:     int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		mode:     modeOf(info.FileAttributes),
		modified: info.LastWriteTime.Nanoseconds(),
		changed:  info.LastWriteTime.Nanoseconds(), // FAT keeps no change time
		id:       uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
	}
	var basic struct { // FILE_BASIC_INFO
		_                                    [0]int64
		created, accessed, modified, changed windows.Filetime
		attributes, _                        uint32
	}
	err = windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic)))
	if err == nil && basic.changed != (windows.Filetime{}) {
		stamp.changed = basic.changed.Nanoseconds()
	}
	return stamp
}

func modeOf(attributes uint32) fs.FileMode {
	mode := fs.FileMode(0o666)
	if attributes&windows.FILE_ATTRIBUTE_READONLY != 0 {
		mode = 0o444
	}
	if attributes&(windows.FILE_ATTRIBUTE_DIRECTORY|windows.FILE_ATTRIBUTE_REPARSE_POINT) == windows.FILE_ATTRIBUTE_DIRECTORY {
		mode |= fs.ModeDir
	}
	return mode
}

type folder string

func openFolder(path string) folder { return folder(path) }

func (f folder) stamp(name string) Stamp { return stampAt(filepath.Join(string(f), name), false) }

func (folder) close() {}
