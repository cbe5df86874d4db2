package write

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/synthls/synthls/internal/base/disk"
	"github.com/synthls/synthls/internal/base/patch"
)

// ErrEdited is wrapped by the error for a file that someone else changed while a write was waiting or under way.
var ErrEdited = errors.New("edited in the meantime, and not overwritten")

func editedError(paths []string) error {
	return fmt.Errorf("%s: %w", strings.Join(paths, ", "), ErrEdited)
}

func (t tree) read(name string) (patch.Image, error) {
	var content []byte
	info, err := t.at(name).Stat(name)
	if err == nil && !info.Mode().IsRegular() {
		return patch.Image{}, fmt.Errorf("%s is not a regular file", name)
	} else if err == nil {
		content, err = t.at(name).ReadFile(name)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist): // Stat may have answered from a cache.
		return patch.Image{}, nil
	case err != nil:
		return patch.Image{}, err
	}
	return patch.Image{Exists: true, Mode: patch.ModeOf(info.Mode()), Content: string(content)}, nil
}

// fits reports whether a file is as an image describes it, so far as this disk can tell.
func (t tree) fits(image, now patch.Image) bool {
	anyMode := image
	anyMode.Mode = ""
	return image.Fits(now) || anyMode.Fits(now) && !t.keepsModes()
}

// progress is how far a change has come, by what its file holds now.
type progress int

const (
	made      progress = iota // the new image
	notMade                   // the old image
	overtaken                 // neither, as someone else has edited it
)

func (t tree) progressOf(change patch.Change) progress {
	switch now, err := t.read(change.Path); {
	case err == nil && t.fits(change.New(), now):
		return made
	case err == nil && t.fits(change.Old(), now):
		return notMade
	}
	return overtaken
}

// remaining returns the changes that are still to be made, and the files that someone else has edited.
func (t tree) remaining(changes []patch.Change) (unwritten []patch.Change, edited []string) {
	pairs := t.respellings(changes)
	for _, change := range changes {
		var state progress
		if pair, paired := pairs[change.Path]; paired {
			state = t.progressOfPair(pair, change)
		} else {
			state = t.progressOf(change)
		}
		switch state {
		case notMade:
			unwritten = append(unwritten, change)
		case overtaken:
			edited = append(edited, change.Path)
		}
	}
	return unwritten, edited
}

// replace makes all the changes or none. Whatever can fail for lack of space or rights happens before the first
// rename. If intact is false, some files are left changed, because putting them back failed too.
func (t tree) replace(id string, changes []patch.Change, step func(string)) (intact bool, err error) {
	changes = t.inOrder(changes)
	defer t.tidy(id, changes)
	for _, change := range changes {
		if change.Deleted {
			continue
		}
		if err := t.writeTemporary(temporaryName(id, change.Path), change.Path, change.New()); err != nil {
			return true, fmt.Errorf("write %s: %w", change.Path, disk.Explain(err))
		}
		step("prepared " + change.Path)
	}
	for i, change := range changes {
		if err := t.swap(temporaryName(id, change.Path), change.Path, change.Old(), change.New()); err != nil {
			undone := t.restore(id, changes[:i])
			return undone == nil, errors.Join(err, undone)
		}
		step("replaced " + change.Path)
	}
	return false, t.syncFolders(changes)
}

// inOrder moves the new spelling of a file to the end, by when the old one has made way for it.
func (t tree) inOrder(changes []patch.Change) []patch.Change {
	pairs := t.respellings(changes)
	var first, last []patch.Change
	for _, change := range changes {
		if _, paired := pairs[change.Path]; paired && change.Created {
			last = append(last, change)
		} else {
			first = append(first, change)
		}
	}
	return append(first, last...)
}

// restore takes back changes, last first, but leaves a file that has been edited since.
func (t tree) restore(id string, changes []patch.Change) error {
	var failures []error
	for _, change := range slices.Backward(changes) {
		var err error
		temporary := temporaryName(id, change.Path)
		if !change.Created && !change.Deleted {
			err = t.writeTemporary(temporary, change.Path, change.Old())
		}
		if err == nil {
			err = t.swap(temporary, change.Path, change.New(), change.Old())
		}
		failures = append(failures, err)
	}
	return errors.Join(errors.Join(failures...), t.syncFolders(changes))
}

// swap renames the temporary file over name or, to delete, name to it. No file system offers compare-and-rename, so
// it compares at the last moment.
func (t tree) swap(temporary, name string, from, to patch.Image) error {
	source, target := temporary, name
	if !to.Exists {
		source, target = name, temporary
	}
	for deadline := time.Now().Add(patience); ; time.Sleep(patience / 40) {
		err := t.expect(name, from)
		if err == nil {
			err = t.at(name).Rename(source, target)
		}
		if err == nil || errors.Is(err, ErrEdited) {
			return err
		}
		if err = disk.ExplainAt(t.path(name), err); !errors.Is(err, disk.ErrInUse) || time.Now().After(deadline) {
			return fmt.Errorf("write %s: %w", name, err)
		}
	}
}

// patience outlasts what hinders a rename for a moment: a virus scanner that holds the file, or a network disk's cache
// of a name that is gone.
const patience = 2 * time.Second

func (t tree) expect(name string, expected patch.Image) error {
	now, err := t.read(name)
	if err == nil && !t.fits(expected, now) {
		return editedError([]string{name})
	}
	return err
}

// tidy removes the temporary files and, as git does, the folders that deletions have left empty. Removing any other fails.
func (t tree) tidy(id string, changes []patch.Change) {
	var shrunk []string
	for _, change := range changes {
		if t.at(change.Path).Remove(temporaryName(id, change.Path)) == nil || change.Deleted { // Most have been renamed away.
			shrunk = append(shrunk, path.Dir(change.Path))
		}
	}
	for _, change := range changes {
		for folder := path.Dir(change.Path); change.Deleted && folder != "." && t.root.Remove(folder) == nil; {
			folder = path.Dir(folder)
			shrunk = append(shrunk, folder)
		}
	}
	// Or a power cut would bring back a deleted file's text, under the temporary name.
	slices.Sort(shrunk)
	for _, folder := range slices.Compact(shrunk) {
		_ = t.syncFolder(folder) // it may be gone
	}
}

// syncFolders makes the renames survive a power cut.
func (t tree) syncFolders(changes []patch.Change) error {
	var folders []string
	for _, change := range changes {
		folders = append(folders, path.Dir(change.Path))
	}
	slices.Sort(folders)
	for _, name := range slices.Compact(folders) {
		if err := t.syncFolder(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (t tree) syncFolder(name string) error {
	if runtime.GOOS == "windows" {
		return nil // folders cannot be synced there
	}
	folder, err := t.at(name).OpenFile(name, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	// Some network and shared file systems cannot sync a folder.
	err = errors.Join(folder.Sync(), folder.Close())
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
