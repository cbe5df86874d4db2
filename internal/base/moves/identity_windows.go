package moves

import (
	"fmt"
	"os"

	"golang.org/x/sys/windows"
)

func identity(path string) string {
	folder, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer folder.Close()
	var info windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(windows.Handle(folder.Fd()), &info) != nil {
		return ""
	}
	return fmt.Sprintf("%x-%x-%x", info.FileIndexHigh, info.FileIndexLow, info.CreationTime.Nanoseconds())
}
