package workspace

import (
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/internal/base/tree"
)

// This file sorts what lies under rules/ and state/. `modal commit --all` posts all of it, hidden or not.

// posted returns all the files under a folder, apart from the strays, which can hardly be meant for a commit.
func (s *Snapshot) posted(folder string, isStray func(file string) bool) (files, strays []string) {
	if folder == "" {
		return nil, nil
	}
	for _, file := range s.filesUnder(folder, true) {
		if isStray(file) || tree.IsScratch(file) {
			strays = append(strays, file)
		} else {
			files = append(files, file)
		}
	}
	return files, strays
}

// StateFiles returns the data files of a contract's state/ folder, and its strays, such as .gitkeep.
func (s *Snapshot) StateFiles(c *Contract) (files, strays []string) {
	return s.posted(c.StateFolder(), func(file string) bool { return filepath.Ext(file) == filepath.Base(file) })
}

// Strays returns the files under a contract's rules/ and state/ that are read as neither rules nor data.
func (s *Snapshot) Strays(c *Contract) []string {
	_, strays := s.StateFiles(c)
	return slices.Concat(c.strays, strays)
}

// holdsRules reports whether a folder has rule files of a contract with a model.
func holdsRules(folder string) bool {
	s := view{}.Fresh()
	folder, _ = filepath.Abs(folder)
	for outer := filepath.Dir(folder); outer != filepath.Dir(outer); outer = filepath.Dir(outer) {
		if roleOf(outer) == rulesRole && s.hasRoles(filepath.Dir(outer), modelRole) {
			return slices.ContainsFunc(s.filesUnder(folder, true), IsModality)
		}
	}
	return false
}
