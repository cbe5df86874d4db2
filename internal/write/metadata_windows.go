package write

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// hardLinks returns how many names a file has.
func hardLinks(file *os.File) int {
	var info windows.ByHandleFileInformation
	_ = windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info) // it is open
	return int(info.NumberOfLinks)
}

// copyOwner does nothing, as only an administrator may give a file away.
func copyOwner(*os.File, fs.FileInfo) error { return nil }

// copyAttributes gives a new file what the one that it replaces has besides its text. ReplaceFile would do that too, but
// leaves a moment in which neither file has the name, and a crash then would look like a deletion.
func copyAttributes(file, old *os.File) error {
	if err := copyStreams(file, old); err != nil {
		return fmt.Errorf("keep its alternate data streams: %w", err)
	}
	return copyAccessList(file, old)
}

// copyStreams copies the alternate data streams, such as the one that marks a download as untrusted.
func copyStreams(file, old *os.File) error {
	names, err := streamNames(old)
	for _, name := range names {
		if err := copyStream(file.Name()+name, old.Name()+name); err != nil {
			return err
		}
	}
	return err
}

func copyStream(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Sync(), target.Close())
}

// streamNames returns what must follow a file's path to name each of its alternate streams, such as ":notes:$DATA".
func streamNames(file *os.File) ([]string, error) {
	for size := 4 << 10; ; size *= 4 {
		listing := make([]byte, size)
		switch err := windows.GetFileInformationByHandleEx(windows.Handle(file.Fd()), windows.FileStreamInfo, &listing[0], uint32(size)); err {
		case nil:
			return decodeStreamNames(listing), nil
		case windows.ERROR_MORE_DATA, windows.ERROR_INSUFFICIENT_BUFFER:
		case windows.ERROR_HANDLE_EOF, windows.ERROR_INVALID_PARAMETER, windows.ERROR_INVALID_FUNCTION, windows.ERROR_NOT_SUPPORTED,
			windows.ERROR_INVALID_LEVEL, windows.ERROR_CALL_NOT_IMPLEMENTED:
			return nil, nil // FAT and some network disks have none
		default:
			return nil, err
		}
	}
}

// decodeStreamNames reads a chain of FILE_STREAM_INFO: the distance to the next, the length of the name, two sizes, and the name.
func decodeStreamNames(listing []byte) (names []string) {
	const nameOffset = 24
	for {
		next, length := binary.LittleEndian.Uint32(listing), binary.LittleEndian.Uint32(listing[4:])
		units := make([]uint16, length/2)
		_, _ = binary.Decode(listing[nameOffset:], binary.LittleEndian, units)     // The system has made room for it.
		if name := windows.UTF16ToString(units); name != "" && name != "::$DATA" { // which is the file's text
			names = append(names, name)
		}
		if next == 0 {
			return names
		}
		listing = listing[next:]
	}
}

// copyAccessList copies one that has been cut off from its folder's, as for a private key. Otherwise the new file
// inherits one too.
func copyAccessList(file, old *os.File) error {
	descriptor, err := windows.GetSecurityInfo(windows.Handle(old.Fd()), windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil || descriptor == nil {
		return nil // FAT and some network disks keep none
	}
	if control, _, err := descriptor.Control(); err != nil || control&windows.SE_DACL_PROTECTED == 0 {
		return err
	}
	list, _, err := descriptor.DACL()
	if err == nil {
		err = windows.SetNamedSecurityInfo(file.Name(), windows.SE_FILE_OBJECT,
			windows.DACL_SECURITY_INFORMATION|windows.PROTECTED_DACL_SECURITY_INFORMATION, nil, nil, list, nil)
	}
	if err != nil {
		return fmt.Errorf("keep its access list: %w", err)
	}
	return nil
}
