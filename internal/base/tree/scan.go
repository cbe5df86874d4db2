package tree

import (
	"iter"
	"maps"
	"slices"
	"time"
)

const (
	smallTreeFiles = 1000
	smallTreeBytes = 8 << 20
)

// isSmall reports whether files are few enough to be hashed, so that rewriting one with the same bytes is seen to
// change nothing.
func isSmall(stamps iter.Seq[Stamp]) bool {
	var files, size int64
	for stamp := range stamps {
		files++
		size += stamp.size
		if files > smallTreeFiles || size > smallTreeBytes {
			return false
		}
	}
	return true
}

// A Scan remembers the stamps of all files that count, so that later changes are found without hashing the rest.
type Scan struct {
	tree    Tree
	stamps  map[string]Stamp
	digests map[string]Digest
}

// Scan looks at the whole tree. It returns once the file system's clock has moved on, so that no later write can
// leave a stamp as it was.
func (t Tree) Scan() *Scan {
	scan := &Scan{tree: t, stamps: t.stamps()}
	var newest int64
	for _, stamp := range scan.stamps {
		newest = max(newest, stamp.changed)
	}
	if isSmall(maps.Values(scan.stamps)) {
		scan.digests = t.Digests(slices.Collect(maps.Keys(scan.stamps)))
	}
	wait := fineTick
	if latest := time.Unix(0, newest); latest.Nanosecond() == 0 {
		wait = min(max(wait, time.Until(latest.Add(coarseTick))), coarseTick)
	}
	time.Sleep(wait)
	return scan
}

// A Change is what a file held at a scan, which may be Unknown, and what it holds now.
type Change struct{ Before, After Digest }

// Changes returns the files that differ from the scan.
func (s *Scan) Changes() map[string]Change {
	changes := s.Written()
	maps.DeleteFunc(changes, func(_ string, c Change) bool { return c.After.Same(c.Before) })
	return changes
}

// Written returns the files whose stamp has altered since the scan, and hashes no others. A file that the scan saw
// still counts, so an effect cannot hide a change by having it ignored.
func (s *Scan) Written() map[string]Change {
	changes := map[string]Change{}
	note := func(name string, before Digest) {
		if digest, ok := s.digests[name]; ok {
			before = digest
		}
		changes[name] = Change{before, s.tree.Digest(name)}
	}
	now := s.tree.stamps()
	for name, stamp := range now {
		if old, existed := s.stamps[name]; !existed {
			note(name, Absent)
		} else if old != stamp {
			note(name, Unknown)
		}
	}
	for name, old := range s.stamps {
		if _, listed := now[name]; !listed && s.tree.Stamp(name) != old {
			note(name, Unknown)
		}
	}
	return changes
}

// WrittenSince returns the files that were written at or after a time. It cannot see deletions.
func (t Tree) WrittenSince(start time.Time) (names []string) {
	for name, stamp := range t.stamps() {
		if stamp.changed >= start.UnixNano() {
			names = append(names, name)
		}
	}
	return names
}

func (t Tree) stamps() map[string]Stamp {
	stamps := map[string]Stamp{}
	for _, file := range t.filesOrAll() {
		if stamp := t.Stamp(file.Name); stamp.isFile() {
			stamps[file.Name] = stamp
		}
	}
	return stamps
}
