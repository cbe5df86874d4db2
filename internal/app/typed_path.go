package app

import "path/filepath"

// fromCurrentFolder resolves a path that the user typed. If the current folder is gone, opening the path says so.
func fromCurrentFolder(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}
