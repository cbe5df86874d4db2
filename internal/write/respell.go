package write

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/synthls/synthls/internal/base/disk"
	"github.com/synthls/synthls/internal/base/patch"
)

// A rename of case or accents is a deletion and a creation like any other. But on a disk that ignores those, both
// paths open one file, so the pair has to be read together.

// respellings returns, under each of its two paths, every pair of changes that deletes and creates one file.
func (t tree) respellings(changes []patch.Change) map[string]respelling {
	deleted := map[string]patch.Change{}
	for _, change := range changes {
		if change.Deleted {
			deleted[disk.Fold(change.Path)] = change
		}
	}
	pairs := map[string]respelling{}
	for _, to := range changes {
		if from, found := deleted[disk.Fold(to.Path)]; found && to.Created && disk.SameName(t.path(from.Path), t.path(to.Path)) {
			pairs[from.Path], pairs[to.Path] = respelling{from, to}, respelling{from, to}
		}
	}
	return pairs
}

type respelling struct{ from, to patch.Change }

// progressOfPair goes by the file's content, and by its name where the content is to stay the same.
func (t tree) progressOfPair(pair respelling, change patch.Change) progress {
	now, err := t.read(pair.to.Path)
	if err != nil || !now.Exists {
		return t.progressOf(change)
	}
	isOld, isNew := t.fits(pair.from.Old(), now), t.fits(pair.to.New(), now)
	switch {
	case isNew && (!isOld || t.spelling(pair.to.Path) == pair.to.Path):
		return made
	case isOld:
		return notMade
	}
	return overtaken
}

// spelling returns a path as the disk lists it.
func (t tree) spelling(name string) string {
	listed := disk.Spelling(t.path(name))
	if inside, ok := disk.Within(t.root.Name(), listed); ok {
		return inside
	}
	return filepath.ToSlash(listed)
}

// respellFolders renames each folder whose files have all moved to another spelling of it. As with git, a folder
// that keeps other files keeps its name. If a rename fails, the files answer to their new names all the same.
func (t tree) respellFolders(id string, changes []patch.Change) {
	created := map[string]bool{}
	for _, change := range changes {
		created[disk.Fold(change.Path)] = created[disk.Fold(change.Path)] || change.Created
	}
	var folders []string
	for _, pair := range t.respellings(changes) {
		for folder := path.Dir(pair.to.Path); folder != "."; folder = path.Dir(folder) {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		// Some disks take a rename between two spellings for nothing to do, so it goes by way of a third name.
		listed, aside := t.spelling(folder), temporaryName(id, folder)
		if t.holdsOnly(aside, folder, created) {
			_ = t.root.RemoveAll(aside) // A kill left it, and recovery has since made its files again.
		}
		if path.Base(listed) == path.Base(folder) || !t.holdsOnly(listed, folder, created) || t.root.Rename(listed, aside) != nil {
			continue
		}
		for deadline := time.Now().Add(patience); t.root.Rename(aside, folder) != nil; time.Sleep(patience / 40) {
			if time.Now().After(deadline) {
				_ = t.root.Rename(aside, listed)
				break
			}
		}
		_ = t.syncFolder(path.Dir(folder))
	}
}

// holdsOnly reports whether a folder exists, and all its files would be among some folded paths if it had another name.
func (t tree) holdsOnly(folder, renamed string, paths map[string]bool) bool {
	err := fs.WalkDir(t.root.FS(), folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !paths[disk.Fold(renamed+name[len(folder):])] {
			return fs.ErrExist
		}
		return err
	})
	return err == nil
}

// checkDistinct refuses changes that would leave two files where this disk has room for one.
func (t tree) checkDistinct(changes []patch.Change) error {
	pairs := t.respellings(changes)
	for _, change := range changes {
		if _, paired := pairs[change.Path]; paired || !change.Created {
			continue
		}
		if listed := t.spelling(change.Path); path.Base(listed) != path.Base(change.Path) {
			return fmt.Errorf("%s cannot be created, because this disk takes it for %s", change.Path, listed)
		}
	}
	return nil
}
