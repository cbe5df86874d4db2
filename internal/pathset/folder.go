package pathset

import (
	"os"
	"path/filepath"
)

// SameFolder reports whether a written path names the workspace, by whatever links. A relative one would match
// wherever a command happens to run, so it never does.
func SameFolder(written, workspace string) bool {
	a, errA := os.Stat(written)
	b, errB := os.Stat(workspace)
	return filepath.IsAbs(written) && errA == nil && errB == nil && os.SameFile(a, b)
}
