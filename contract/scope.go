package contract

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/synthls/synthls/internal/base/git"
)

// Scope says which files a contract compares with the disk. It only ever widens.
type Scope int

// Each scope holds those before it. None holds a file that git ignores.
const (
	RecordedFiles Scope = iota // those that a ticket or a report has named
	SurfaceFiles               // those that a surface covers
	AllFiles
)

func (s Scope) covers(name string, surfaces []Surface) bool {
	return s != RecordedFiles && filepath.IsLocal(name) &&
		(s == AllFiles || slices.ContainsFunc(surfaces, func(surface Surface) bool { return len(surface.among([]string{name})) > 0 }))
}

// compared reports whether a file would have been found if it had been there. A surface that is new since the last
// comparison shows nothing of the kind.
func (d *draft) compared(name string) bool {
	return d.Scope.covers(name, []Surface{{Paths: d.Globs, Covers: func(name string) bool {
		return slices.ContainsFunc(d.surfaces, func(s Surface) bool { return s.Covers != nil && s.Covers(name) })
	}}})
}

// widened returns the head after a comparison under a scope and surfaces, and whether that takes in more files.
func (h head) widened(scope Scope, surfaces []Surface) (next head, wider bool) {
	next = h
	if next.Scope, next.Globs = max(h.Scope, scope), nil; next.Scope == SurfaceFiles {
		next.Globs = slices.Clone(h.Globs)
		for _, surface := range surfaces {
			next.Globs = union(next.Globs, surface.Paths)
		}
	}
	return next, next.Scope > h.Scope || len(next.Globs) > len(h.Globs)
}

// A widening is what git knows of the files that are compared for the first time.
type widening struct {
	// uncommitted has those whose text git does not hold, so that the contract must.
	uncommitted func(name string) bool
	// owed has those that cannot join the baseline. What widened the scope, such as a pull, may have changed them too.
	owed map[string]bool
}

// clockSlack is how far a file's times may lag behind the clock.
const clockSlack = 2 * time.Second

// widen adds to the survey the files that went as the scope widened. With asTheyStand, nothing is owed.
func (o *Owner) widen(ctx context.Context, before head, commit string, found survey, asTheyStand bool) widening {
	w := widening{owed: map[string]bool{}}
	_, w.uncommitted = o.unlike(ctx, commit, found.untracked)
	if asTheyStand || before.Began.IsZero() {
		return w
	}
	edited, unlike := o.unlike(ctx, before.Commit, found.untracked)
	surfaces := o.surfaces()
	gone := slices.DeleteFunc(edited, func(name string) bool { return o.tree.HasFile(name) || !found.scope.covers(name, surfaces) })
	maps.Copy(found.sights, o.tree.States(gone))
	for name := range found.sights {
		w.owed[name] = unlike(name) && !o.tree.RestedSince(name, before.Began.Add(-clockSlack))
	}
	return w
}

// unlike returns the tracked files that differ from a commit, and a test for all that git cannot show to be as it has them.
func (o *Owner) unlike(ctx context.Context, commit string, untracked map[string]bool) (edited []string, test func(name string) bool) {
	// Unlike --name-only, --numstat leaves out a file that was only touched.
	output, err := git.Run(ctx, o.tree.Root, "diff-index", "-z", "--numstat", "--relative", "--ignore-submodules", commit, "--")
	for _, record := range git.Split(output) {
		edited = append(edited, strings.SplitN(record, "\t", 3)[2])
	}
	sorted := union(nil, edited)
	return edited, func(name string) bool {
		_, isEdited := slices.BinarySearch(sorted, name)
		return err != nil || untracked[name] || isEdited
	}
}
