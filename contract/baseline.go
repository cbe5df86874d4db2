package contract

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/contract/scan"
	"github.com/synthls/synthls/contract/surface"
	"github.com/synthls/synthls/internal/base/tree"
)

// Scope says which files a contract compares with the disk. It only ever widens.
type Scope int

// Each scope holds those before it. None holds a file that git ignores.
const (
	RecordedFiles Scope = iota // those that a ticket or a report has named
	SurfaceFiles               // those that a surface covers
	AllFiles
)

// matcher returns a test for the files that belong to the scope without having been named, or nil if none do.
func (s Scope) matcher(surfaces []Surface) func(name string) bool {
	switch s {
	case RecordedFiles:
		return nil
	case SurfaceFiles:
		return surface.Matcher(surfaces...)
	}
	return func(string) bool { return true }
}

// compared reports whether a file would have been found if it had been there. A surface that is new since the last
// comparison shows nothing of the kind.
func (d *draft) compared(name string) bool {
	then := []Surface{{Paths: d.Globs}}
	for _, s := range d.surfaces {
		then = append(then, Surface{Covers: s.Covers})
	}
	return d.Scope != RecordedFiles && filepath.IsLocal(name) && d.Scope.matcher(then)(name)
}

// widened returns the head after a comparison under a scope and surfaces, and whether that takes in more files.
func (h head) widened(scope Scope, surfaces []Surface) (next head, wider bool) {
	next = h
	next.Scope, next.Globs = max(h.Scope, scope), nil
	if next.Scope == SurfaceFiles {
		globs := slices.Clone(h.Globs)
		for _, surface := range surfaces {
			globs = append(globs, surface.Paths...)
		}
		slices.Sort(globs)
		next.Globs = slices.Compact(globs)
	}
	return next, next.Scope > h.Scope || len(next.Globs) > len(h.Globs)
}

// accept notes files that owe nothing: those first seen, and those written with the bytes that they had. Unless the scope
// widens, a few go into their own records, which is quicker than a new baseline.
func (d *draft) accept(states map[string]tree.FileState, widens bool) {
	if len(states) > manyFiles || widens {
		d.baseline, d.Baseline = d.base.baseline.With(states), d.Revision
		return
	}
	for name, state := range states {
		f, _ := d.file(name)
		f.Digest, f.StatHash = state.Digest, state.StatHash
		d.files[name] = f
	}
}

// foldAfter is how many records of settled files a session keeps. Every command reads them, and a checkout can add
// tens of thousands.
const foldAfter = 1000

// fold is a whole step that moves the files which owe nothing into the baseline, if there are many.
func (d *draft) fold() error {
	if len(d.Tickets) > 0 {
		return errNothingToDo
	}
	settled := map[string]tree.FileState{}
	for name, f := range d.base.files {
		if f.Was == "" && filepath.IsLocal(name) && len(d.reviewsOf(name)) == 0 {
			settled[name] = tree.FileState{Digest: f.Digest, StatHash: f.StatHash}
		}
	}
	if len(settled) > foldAfter {
		for _, plan := range d.base.plans(d.owner.tree.Root, d.surfaces) {
			for _, name := range plan.Paths {
				delete(settled, name)
			}
		}
	}
	if len(settled) <= foldAfter {
		return errNothingToDo
	}
	d.baseline, d.Baseline = d.base.baseline.With(settled), d.Revision
	if d.Scope == AllFiles { // in which a file with no record is taken to be absent
		d.baseline = slices.DeleteFunc(d.baseline, func(f scan.File) bool { return f.Digest == tree.Absent })
	}
	d.files, d.allFiles = maps.Clone(d.base.files), true
	maps.DeleteFunc(d.files, func(name string, _ file) bool { return settled[name].Digest != "" })
	return nil
}
