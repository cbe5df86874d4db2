package write

import (
	"fmt"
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

// copyAttributes gives a new file the access list of the one that it replaces, if that has been cut off from its
// folder's, as for a private key. Otherwise the new file inherits one too.
func copyAttributes(file, old *os.File) error {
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
