package tree

import (
	"io/fs"
	"runtime"
	"strings"
	"sync"
	"time"
)

// A Stamp is what the file system says of a file without its being read. Any write alters it, even one of the same
// bytes, unless it comes within a tick of the last. The zero Stamp is that of a missing file.
type Stamp struct {
	size     int64
	mode     fs.FileMode // the permissions, and whether it is a folder or a link
	modified int64
	changed  int64  // unlike modified, ordinary programs do not set it back
	id       uint64 // the inode, or on Windows the file's index

	device      uint64 // zero on Windows, as the owner is
	user, group uint32
}

// Stamp returns the stamp of the named file, folder or link.
func (t Tree) Stamp(name string) Stamp { return stampAt(t.Path(name), false) }

// StampOf returns the stamp of the file or folder that a path leads to, and whether its next write is sure to alter that.
func StampOf(path string) (stamp Stamp, settled bool) {
	stamp = stampAt(path, true)
	return stamp, stamp.settled()
}

func (s Stamp) settled() bool { return time.Since(time.Unix(0, s.changed)).Abs() > s.tick() }

// Size returns the file's length in bytes.
func (s Stamp) Size() int64 { return s.size }

// Perm returns the file's permissions.
func (s Stamp) Perm() fs.FileMode { return s.mode.Perm() }

// Modified returns the time that the file gives for its last write.
func (s Stamp) Modified() time.Time { return time.Unix(0, s.modified) }

// SameDisk reports whether two files lie on one file system.
func (s Stamp) SameDisk(other Stamp) bool { return s.device == other.device }

// OwnedBy reports whether the file has this user and group.
func (s Stamp) OwnedBy(user, group int) bool { return int(s.user) == user && int(s.group) == group }

func (s Stamp) isFile() bool { return s != Stamp{} && !s.mode.IsDir() }

// RestedSince reports whether the named file exists and was last written before a time.
func (t Tree) RestedSince(name string, start time.Time) bool {
	stamp := stampAt(t.Path(name), true)
	return stamp != Stamp{} && stamp.changed < start.UnixNano()
}

// File times come from a clock that ticks this slowly, at worst, on a modern and on an old file system.
const (
	fineTick   = 20 * time.Millisecond
	coarseTick = 2 * time.Second
)

func (s Stamp) tick() time.Duration {
	if s.changed%int64(time.Second) == 0 {
		return coarseTick
	}
	return fineTick
}

// A StatHash is a [Stamp] folded into one word, small enough to be stored for every file. Zero proves nothing.
type StatHash uint64

// Hash folds the stamp into one word.
func (s Stamp) Hash() StatHash {
	var sum uint64
	for _, field := range [...]uint64{uint64(s.size), uint64(s.mode.Perm()), uint64(s.modified), uint64(s.changed), s.id} {
		sum = (sum ^ field) * 0x9e3779b97f4a7c15 // Each round is a bijection, so a change of one field always shows.
		sum ^= sum >> 32
	}
	return StatHash(max(sum, 1))
}

// StatHashes returns the stat hash of each file, or zero where there is no file. It is quickest for sorted names, as
// it opens a folder once for each run of files in it.
func (t Tree) StatHashes(names []string) []StatHash {
	hashes := make([]StatHash, len(names))
	inParallel(len(names), func(i, end int) {
		for i < end {
			folder := openFolder(t.Path(folderOf(names[i])))
			for prefix := folderOf(names[i]); i < end && folderOf(names[i]) == prefix; i++ {
				if stamp := folder.stamp(names[i][len(prefix):]); stamp.isFile() {
					hashes[i] = stamp.Hash()
				}
			}
			folder.close()
		}
	})
	return hashes
}

func folderOf(name string) string { return name[:strings.LastIndexByte(name, '/')+1] }

// A FileState is what a file held, with the stat hash that it keeps until it is next written.
type FileState struct {
	Digest   Digest
	StatHash StatHash
}

// States reads each file. One that was written within the last tick gets no stat hash, as its next write might not
// alter it.
func (t Tree) States(names []string) map[string]FileState {
	states := make([]FileState, len(names))
	inParallel(len(names), func(i, end int) {
		for ; i < end; i++ {
			if stamp := t.Stamp(names[i]); stamp != (Stamp{}) && stamp.settled() {
				states[i].StatHash = stamp.Hash()
			}
			states[i].Digest = t.Digest(names[i])
		}
	})
	byName := make(map[string]FileState, len(names))
	for i, name := range names {
		byName[name] = states[i]
	}
	return byName
}

func inParallel(count int, work func(start, end int)) {
	var workers sync.WaitGroup
	share := max(500, count/runtime.GOMAXPROCS(0)+1)
	for start := 0; start < count; start += share {
		workers.Go(func() { work(start, min(start+share, count)) })
	}
	workers.Wait()
}
