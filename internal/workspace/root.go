package workspace

import (
	"os"
	"path/filepath"
	"slices"
)

// ConfigName is the workspace's configuration file, which also marks a root.
const ConfigName = ".synthls.toml"

// Root returns the workspace root of a file or folder; an empty path asks for the root with no file in hand. It is
// the nearest marked folder at or above path, else at or above the editor's folder or the current directory, else
// that folder itself.
func (s *Snapshot) Root(path string) string {
	if s.fixedRoot != "" {
		return s.fixedRoot
	}
	if filepath.IsAbs(path) {
		if root, ok := markedAncestor(path); ok {
			return root
		}
	}
	folder := s.folderOf(path)
	if root, ok := markedAncestor(folder); ok {
		return root
	}
	return folder
}

// Folders returns the editor's workspace folders.
func (s *Snapshot) Folders() []string { return s.folders }

func (s *Snapshot) folderOf(path string) string {
	for _, folder := range s.folders {
		if Contains(folder, path) {
			return folder
		}
	}
	if len(s.folders) > 0 {
		return s.folders[0]
	}
	current, err := os.Getwd()
	if err != nil {
		return filepath.Dir(path)
	}
	return current
}

func markedAncestor(path string) (string, bool) {
	for folder := path; ; folder = filepath.Dir(folder) {
		if IsRoot(folder) {
			return folder, true
		}
		if folder == filepath.Dir(folder) {
			return "", false
		}
	}
}

// IsRoot reports whether a folder is marked as the top of a workspace.
func IsRoot(folder string) bool {
	return slices.ContainsFunc([]string{ConfigName, ".git"}, func(marker string) bool {
		_, err := os.Lstat(filepath.Join(folder, marker))
		return err == nil
	})
}

// Contains reports whether path is folder or lies under it, by spelling alone.
func Contains(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
