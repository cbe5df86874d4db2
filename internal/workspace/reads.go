package workspace

import (
	"math"
	"path/filepath"
	"slices"
	"sync"

	"github.com/synthls/synthls/internal/base/pathset"
)

// Reads is what was asked of a snapshot, missing files included, which is how the server learns who depends on whom. It
// holds no text.
type Reads struct {
	mu     sync.Mutex
	probed map[string]bool
	above  map[string]bool            // the folders that hold a probed path, at any depth
	listed map[string]map[string]bool // the entries that each folder had on disk
	trees  []string                   // folders read straight from disk
	seen   []*observation
	parts  []*Reads // of the shared values that were used

	// Links are only resolved once a change on disk has to be considered.
	unresolved []string
	targets    map[string]string // of the probed and listed paths that lead elsewhere
}

func newReads() *Reads {
	return &Reads{probed: map[string]bool{}, above: map[string]bool{}, listed: map[string]map[string]bool{}, targets: map[string]string{}}
}

func (r *Reads) locked(work func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	work()
}

func (r *Reads) noteProbe(path string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.probed[path] {
		return
	}
	r.probed[path], r.unresolved = true, append(r.unresolved, path)
	for folder := filepath.Dir(path); !r.above[folder]; folder = filepath.Dir(folder) {
		r.above[folder] = true
	}
}

func (r *Reads) noteSeen(o *observation) { r.locked(func() { r.seen = append(r.seen, o) }) }

// any reports whether a test, which runs under the lock, holds for these reads or those of a part.
func (r *Reads) any(test func(*Reads) bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return test(r) || slices.ContainsFunc(r.parts, func(part *Reads) bool { return part.any(test) })
}

// ReadBuffer reports whether an edit of path's buffer can change what was read.
func (r *Reads) ReadBuffer(path string) bool {
	return r.any(func(r *Reads) bool { return r.probed[path] || r.addsToListing(path) })
}

// ReadDisk reports whether a change on disk to the file or folder at path can do so.
func (r *Reads) ReadDisk(path string) bool {
	target := sync.OnceValue(func() string { return pathset.Real(path) })
	return r.any(func(r *Reads) bool {
		return r.probed[path] || r.above[path] || r.listed[path] != nil || r.listed[filepath.Dir(path)] != nil || r.addsToListing(path) ||
			slices.ContainsFunc(r.trees, func(tree string) bool { return Contains(tree, path) }) || r.readThroughLink(target)
	})
}

// addsToListing reports whether a file at path would be news to a folder that was listed.
func (r *Reads) addsToListing(path string) bool {
	for child := path; child != filepath.Dir(child); child = filepath.Dir(child) {
		if onDisk := r.listed[filepath.Dir(child)]; onDisk != nil {
			return !onDisk[child]
		}
	}
	return false
}

// readThroughLink reports whether what has changed was read by another name.
func (r *Reads) readThroughLink(changed func() string) bool {
	for _, name := range r.unresolved {
		if target := pathset.Real(name); target != name {
			r.targets[name] = target
		}
	}
	r.unresolved = nil
	for name, target := range r.targets {
		if Contains(changed(), target) || r.listed[name] != nil && target == filepath.Dir(changed()) {
			return true
		}
	}
	return false
}

// observations adds to a set the first so many of these reads, and of each part.
func (r *Reads) observations(most int, into map[*observation]bool) {
	r.any(func(r *Reads) bool {
		for _, o := range r.seen[:min(len(r.seen), most)] {
			into[o] = true
		}
		return false
	})
}

// Poll looks at the disk for all that was read. It returns the files and folders that have changed since, each change
// once, and how many it looked at.
func Poll(all []*Reads) (changed []string, looked int) {
	seen := map[*observation]bool{}
	for _, reads := range all {
		reads.observations(math.MaxInt, seen)
	}
	for o := range seen {
		if o.changed() && !o.polled.Swap(true) {
			changed = append(changed, o.path)
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed), len(seen)
}
