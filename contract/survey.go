package contract

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/tree"
)

// knowledge is what a survey needs of a state. It is a copy, as the disk is too slow to read while that is locked.
type knowledge struct {
	scope    Scope
	baseline baseline
	files    map[string]file
}

func (s *state) knowledge() knowledge { return knowledge{s.Scope, s.baseline, maps.Clone(s.files)} }

// names returns the baseline's names, in their order, and then those of the other recorded files under the root.
func (k knowledge) names() []string {
	names := make([]string, len(k.baseline), len(k.baseline)+len(k.files))
	for i, found := range k.baseline {
		names[i] = found.name
	}
	for name := range k.files {
		if _, inBaseline := k.baseline.search(name); !inBaseline && filepath.IsLocal(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names[len(k.baseline):])
	return names
}

// unknown returns the listed files of which the contract has no record.
func (k knowledge) unknown(listed []git.File) (files []git.File) {
	next := 0 // git's order is mostly the baseline's, which spares a search
	for _, file := range listed {
		inBaseline := next < len(k.baseline) && k.baseline[next].name == file.Name
		if !inBaseline {
			next, inBaseline = k.baseline.search(file.Name)
		}
		if inBaseline {
			next++
		} else if _, recorded := k.files[file.Name]; !recorded {
			files = append(files, file)
		}
	}
	return files
}

// A survey is one look at the whole disk.
type survey struct {
	scope Scope
	// sights has the files that had to be read: those that are new, gone, or marked otherwise than was known.
	sights    map[string]tree.FileState
	untracked map[string]bool // of the new ones
}

// survey reads only the files whose marks have altered.
func (o *Owner) survey(ctx context.Context, known knowledge, scope Scope, surfaces []Surface, staged func() []git.File) (survey, error) {
	// git lists the files while the known ones are looked at, as each takes about as long.
	var listed []git.File
	listing := make(chan error, 1)
	go func() {
		var err error
		if scope != RecordedFiles {
			listed, err = o.tree.Files(ctx)
		}
		if staged != nil {
			listed = append(listed, staged()...)
		}
		listing <- err
	}()
	altered := o.altered(known)
	if err := <-listing; err != nil {
		return survey{}, fmt.Errorf("list the workspace's files: %w", err)
	}

	// What git has come to ignore no longer counts, but its loss does: `git rm` makes an ignored file untracked.
	found := survey{scope: scope, untracked: map[string]bool{}}
	var names []string
	for _, file := range known.unknown(listed) {
		if (file.Tracked || !tree.IsScratch(file.Name)) && scope.covers(file.Name, surfaces) {
			names, found.untracked[file.Name] = append(names, file.Name), !file.Tracked
		}
	}
	for _, file := range listed {
		if _, isAltered := altered[file.Name]; isAltered {
			delete(altered, file.Name)
			names = append(names, file.Name)
		}
	}
	var unlisted []string
	for name, mark := range altered {
		if mark == 0 {
			names = append(names, name)
		} else {
			unlisted = append(unlisted, name)
		}
	}
	if scope == RecordedFiles {
		names = append(names, o.tree.Counted(unlisted)...)
	}
	found.sights = o.tree.States(union(names, nil))
	return found, nil
}

// altered returns the present marks of the known files that may have changed.
func (o *Owner) altered(known knowledge) map[string]tree.StatHash {
	names, altered := known.names(), map[string]tree.StatHash{}
	for i, mark := range o.tree.StatHashes(names) {
		var first tree.FileState
		if i < len(known.baseline) {
			first = known.baseline[i].FileState
		}
		last := first
		if own, recorded := known.files[names[i]]; recorded {
			last = tree.FileState{Digest: own.Digest, StatHash: own.StatHash}
		}
		switch {
		case mark == 0 && last.Digest == tree.Absent:
		case mark != 0 && (mark == last.StatHash || mark == first.StatHash && first.Digest == last.Digest):
		default:
			altered[names[i]] = mark
		}
	}
	return altered
}
