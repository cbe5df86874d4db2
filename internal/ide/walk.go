package ide

import (
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/internal/base/tree"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/project"
)

// Walk visits the files under folder in lexical order. It passes over scratch files, and over hidden and dependency
// folders, which hold other people's files, unless a contract has rules there.
func Walk(folder string, visit func(path string) error) error {
	// The trailing separator makes the walk follow folder itself if it is a symbolic link.
	start := folder + string(filepath.Separator)
	disk := new(workspace.Workspace).Snapshot()
	return filepath.WalkDir(start, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir() && !tree.IsScratch(path):
			return visit(path)
		case entry.IsDir() && path != start && project.IsPassedOver(entry.Name()) && !hasRuleFiles(disk, path):
			return filepath.SkipDir
		}
		return nil
	})
}

// hasRuleFiles reports whether a folder has rule files of a contract with a model.
func hasRuleFiles(disk *workspace.Snapshot, folder string) bool {
	folder, _ = filepath.Abs(folder)
	if !project.MayBeInRules(folder) {
		return false
	}
	layout := modality.LayoutOf(disk, folder)
	return len(layout.Models) > 0 && slices.ContainsFunc(layout.Rules, func(rule string) bool { return workspace.Contains(folder, rule) })
}
