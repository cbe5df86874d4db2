// Package branch reads work that was done elsewhere, on a branch, in a patch or in another folder, as the change that
// merging it would make to the workspace. git does the merging, with an index and objects of its own, so nothing of the
// user's repository changes.
package branch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/base/text"
)

// What is read of one source is held in memory.
const (
	maxFileBytes   = 64 << 20
	maxChangeBytes = 256 << 20
)

// Kind says where work is.
type Kind int

// The kinds.
const (
	Ref    Kind = iota // a branch, or anything else that names a commit
	Patch              // a file that `git apply` takes
	Worker             // a worktree, a clone or a plain copy, with its uncommitted work
)

// Source is one piece of work. Its name is the ref, or the path as the user wrote it.
type Source struct {
	Kind Kind
	Name string
}

// Change is what a source would do to the workspace, by path from the root.
type Change struct {
	Files  map[string]patch.Image
	Faults map[string]string // why what it does to a path cannot be carried; under ".", why none of it can
	Left   []string          // the changed paths that were not wanted

	// Conflicts are the sorted paths where it cannot be merged. Files leaves these as the workspace has them.
	Conflicts []string

	// FromCopy is true of a folder with no history in common, where a missing file may never have been copied.
	FromCopy bool

	size int
}

// Paths returns, sorted, the wanted paths that change.
func (c *Change) Paths() []string {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(c.Files)), maps.Keys(c.Faults))
	paths = append(paths, c.Conflicts...)
	slices.Sort(paths)
	return paths
}

// Selection narrows what is read of a source. Its zero value takes everything.
type Selection struct {
	Wanted func(path string) bool
	// The rest is for a plain copy, which has to be walked.
	PassOver func(name string) bool
	Named    []string // files to compare even if they are ignored
}

func (s Selection) wants(path string) bool { return s.Wanted == nil || s.Wanted(path) }

// Reader reads sources against one workspace, as that is when the first of them is read. It must be closed.
type Reader struct {
	Root    string // has no links
	DataDir string // is no part of the workspace, even if it lies there
	// Dependencies are sorted paths from the root, under which the files that git does not track are never read.
	Dependencies []string

	merger *merger
}

// Close removes what git wrote.
func (r *Reader) Close() error {
	if r.merger == nil {
		return nil
	}
	return r.merger.close()
}

// unusableError says why work that is where the user said cannot be a candidate.
type unusableError struct{ error }

func unusable(format string, args ...any) error { return unusableError{fmt.Errorf(format, args...)} }

// Read returns the change of a source. An error means that the source could not be found or read. Work that conflicts,
// does not apply or has no merge base gives a change that says so.
func (r *Reader) Read(ctx context.Context, source Source, selection Selection) (*Change, error) {
	change := &Change{Files: map[string]patch.Image{}, Faults: map[string]string{}}
	merged, err := r.merge(ctx, source)
	switch {
	case errors.As(err, new(unusableError)):
		change.Faults["."] = err.Error()
		return change, context.Cause(ctx)
	case errors.Is(err, errPlainCopy):
		err = r.compareCopy(ctx, source.Name, selection, change)
	case err == nil:
		err = r.merger.describe(ctx, merged, selection, change)
	}
	slices.Sort(change.Left)
	return change, err
}

func (r *Reader) merge(ctx context.Context, source Source) (merged result, err error) {
	if source.Kind == Worker {
		if source.Name, err = r.workerTop(ctx, source.Name); err != nil {
			return result{}, err
		}
	}
	if r.merger == nil {
		if r.merger, err = newMerger(ctx, r); err != nil {
			return result{}, err
		}
	}
	switch source.Kind {
	case Patch:
		return r.merger.applyPatch(ctx, source.Name)
	case Worker:
		return r.merger.mergeWorker(ctx, source.Name)
	}
	return r.merger.mergeRef(ctx, source.Name)
}

// hasRoom reports whether a file of some size may be read, and records the fault if not.
func (c *Change) hasRoom(path string, size int64) bool {
	switch {
	case size > maxFileBytes:
		c.Faults[path] = fmt.Sprintf("%s would have %d bytes, above the limit of %d MiB for a changed file", path, size, maxFileBytes>>20)
	case c.size+int(size) > maxChangeBytes:
		c.Faults[path] = fmt.Sprintf("its changed files pass the limit of %d MiB at %s", maxChangeBytes>>20, path)
	default:
		c.size += int(size)
		return true
	}
	return false
}

func (c *Change) put(path string, image patch.Image) {
	if text.CheckEncoding(path, "") != nil {
		c.Faults[path] = fmt.Sprintf("the name %q is not UTF-8", path)
		return
	}
	c.Files[path] = image
}
