// Package scan finds the files that differ from what a contract last saw. It reads only those whose size, times or inode
// have changed, and decides nothing about them.
package scan

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/tree"
)

// Known is what was last seen.
type Known struct {
	Baseline Baseline
	Files    map[string]tree.FileState // these outrank the baseline
}

// Names returns the baseline's names, in their order, and then those of the other files under the root.
func (k Known) Names() []string {
	names := make([]string, len(k.Baseline), len(k.Baseline)+len(k.Files))
	for i, f := range k.Baseline {
		names[i] = f.Name
	}
	for name := range k.Files {
		if _, inBaseline := k.Baseline.search(name); !inBaseline && filepath.IsLocal(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names[len(k.Baseline):])
	return names
}

// Of returns the zero state for a file that was never seen.
func (k Known) Of(name string) tree.FileState {
	if state, ok := k.Files[name]; ok {
		return state
	}
	return k.Baseline.Of(name)
}

// Found is the files that had to be read: those that are new, gone, or written since they were last seen.
type Found struct {
	States map[string]tree.FileState
	// Renamed has the names that still open a file, on a disk that ignores case, though git now spells it otherwise. They
	// count as gone.
	Renamed map[string]string
}

// Disk looks at the known files, and at the new ones that covers accepts. If covers is nil, no folder is listed.
func Disk(ctx context.Context, files tree.Tree, known Known, covers func(name string) bool) (Found, error) {
	// git lists the files while the known ones are looked at, as each takes about as long.
	var listed []git.File
	listing := make(chan error, 1)
	go func() {
		var err error
		if covers != nil {
			listed, err = files.Files(ctx)
		}
		listing <- err
	}()
	written := known.written(files)
	if err := <-listing; err != nil {
		return Found{}, fmt.Errorf("list the workspace's files: %w", err)
	}

	var names, ignored []string
	unknown, unlisted := known.match(listed)
	for _, file := range unknown {
		if (file.Tracked || !tree.IsScratch(file.Name)) && covers(file.Name) {
			names = append(names, file.Name)
		}
	}
	// What git has come to ignore no longer counts, but its loss does: `git rm` makes an ignored file untracked.
	for name, hash := range written {
		if _, isUnlisted := slices.BinarySearch(unlisted, name); isUnlisted && hash != 0 {
			ignored = append(ignored, name)
		} else {
			names = append(names, name)
		}
	}
	if covers == nil {
		names = append(names, files.Counted(ignored)...)
	}
	slices.Sort(names)
	found := Found{States: files.States(names)}
	if len(listed) > 0 {
		isGone := func(name string) bool { return known.Of(name).Digest == tree.Absent && written[name] == 0 }
		found.Renamed = files.Aliases(slices.DeleteFunc(unlisted, isGone), listed)
	}
	for name := range found.Renamed {
		if known.Of(name).Digest != tree.Absent {
			found.States[name] = tree.FileState{Digest: tree.Absent}
		}
	}
	return found, nil
}

// match returns the listed files that are not known, and the sorted names of the known ones that are not listed.
func (k Known) match(listed []git.File) (unknown []git.File, unlisted []string) {
	inBaseline, inFiles := make([]bool, len(k.Baseline)), map[string]bool{}
	next := 0 // git's order is mostly the baseline's, which spares a search
	for _, file := range listed {
		found := next < len(k.Baseline) && k.Baseline[next].Name == file.Name
		if !found {
			next, found = k.Baseline.search(file.Name)
		}
		if found {
			inBaseline[next] = true
			next++
		} else if _, recorded := k.Files[file.Name]; recorded {
			inFiles[file.Name] = true
		} else {
			unknown = append(unknown, file)
		}
	}
	for i, f := range k.Baseline {
		if !inBaseline[i] {
			unlisted = append(unlisted, f.Name)
		}
	}
	for name := range k.Files {
		if _, found := k.Baseline.search(name); !found && !inFiles[name] && filepath.IsLocal(name) {
			unlisted = append(unlisted, name)
		}
	}
	slices.Sort(unlisted)
	return unknown, unlisted
}

// written returns the present stat hashes of the known files that may have changed.
func (k Known) written(files tree.Tree) map[string]tree.StatHash {
	names, written := k.Names(), map[string]tree.StatHash{}
	for i, hash := range files.StatHashes(names) {
		var first tree.FileState
		if i < len(k.Baseline) {
			first = k.Baseline[i].FileState
		}
		last, recorded := k.Files[names[i]]
		if !recorded {
			last = first
		}
		switch {
		case hash == 0 && last.Digest == tree.Absent:
		case hash != 0 && (hash == last.StatHash || hash == first.StatHash && first.Digest == last.Digest):
		default:
			written[names[i]] = hash
		}
	}
	return written
}
