package workspace

import (
	"math"
	"runtime"
	"slices"
	"sync"
)

// mostRemembered bounds what a long session, or a check of many contracts, holds on to.
const mostRemembered = 96

// memory keeps values that span several files from one snapshot to the next. The most recently used come first.
type memory struct {
	mu     sync.Mutex
	values []remembered
}

type remembered struct{ key, value any }

// Remember returns the workspace's value for a key, which create makes if there is none or it has been dropped.
// Unlike a derived value, it outlives edits, so its user decides what in it is still true.
func Remember[T any](s *Snapshot, key any, create func() T) T {
	m := s.memory
	m.mu.Lock()
	defer m.mu.Unlock()
	found := remembered{key: key}
	if i := slices.IndexFunc(m.values, func(r remembered) bool { return r.key == key }); i >= 0 {
		found = m.values[i]
		m.values = slices.Delete(m.values, i, i+1)
	} else {
		found.value = create()
	}
	m.values = slices.Insert(m.values, 0, found)
	m.values = slices.Delete(m.values, min(len(m.values), mostRemembered), len(m.values))
	return found.value.(T)
}

// Share returns what compute returned for the key, for this snapshot or an earlier one, unless something that it read has
// changed. Compute must read only through the snapshot that it is given.
//
// An edit of a buffer, and a change on disk that was reported, always count. So does any other change to the first files
// that compute read. Looking at thousands would make every request slow, so a change to the rest is left for [Poll] to find.
func Share[T any](s *Snapshot, key any, compute func(*Snapshot) T) T {
	if value, known := s.shared.Load(key); known {
		return value.(T)
	}
	kept := Remember(s, key, func() *share { return &share{} })
	value, reads := kept.get(s, func(inner *Snapshot) any { return compute(inner) })
	s.locked(func() { s.parts = append(s.parts, reads) })
	value, _ = s.shared.LoadOrStore(key, value)
	return value.(T)
}

const (
	mostVerified = 48  // files and folders of one shared value, at each request
	mostReported = 256 // changes that are considered one by one
)

// share is a value with the snapshot that it was computed from.
type share struct {
	computing sync.Mutex
	value     any
	from      *Snapshot

	mu       sync.Mutex
	reported []string // changes on disk since it was last used
}

func (k *share) get(s *Snapshot, compute func(*Snapshot) any) (any, *Reads) {
	k.computing.Lock()
	defer k.computing.Unlock()
	k.mu.Lock()
	reported := k.reported
	k.reported = nil
	k.mu.Unlock()
	earlier := k.from
	if earlier == nil || len(reported) > mostReported || slices.ContainsFunc(reported, earlier.ReadDisk) || earlier.isOutdated(s.view) {
		k.from = nil // in case compute panics
		inner := s.Fresh()
		k.value, k.from = compute(inner), inner
		runtime.KeepAlive(earlier) // it holds the files that have not changed, with all that was derived from them
	}
	return k.value, k.from.Reads
}

// isOutdated reports whether what was read through the snapshot would read otherwise in another view.
func (s *Snapshot) isOutdated(now view) bool {
	for _, buffers := range []map[string]*File{s.buffers, now.buffers} {
		for path := range buffers {
			if s.buffers[path] != now.buffers[path] && s.ReadBuffer(path) {
				return true
			}
		}
	}
	most, seen := mostVerified, map[*observation]bool{}
	if now.exact {
		most = math.MaxInt
	}
	s.observations(most, seen)
	for o := range seen {
		if o.changed() {
			return true
		}
	}
	return false
}

// DiskChanged notes that something other than an editor's buffer has changed at path.
func (w *Workspace) DiskChanged(path string) {
	w.memory.mu.Lock()
	defer w.memory.mu.Unlock()
	for _, r := range w.memory.values {
		if kept, ok := r.value.(*share); ok {
			kept.mu.Lock()
			if len(kept.reported) <= mostReported {
				kept.reported = append(kept.reported, path)
			}
			kept.mu.Unlock()
		}
	}
}
