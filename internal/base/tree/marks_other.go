//go:build !linux && !darwin

package tree

import (
	"os"
	"path"
	"path/filepath"
)

func markFolder(folder string, names []string, marks []StatHash) {
	for i, name := range names {
		if info, err := os.Lstat(filepath.Join(folder, path.Base(name))); err == nil && !info.IsDir() {
			marks[i] = stampOf(info).mark()
		}
	}
}
