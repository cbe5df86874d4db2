package tree

import (
	"runtime"
	"strings"
	"sync"
	"time"
)

// A StatHash is a [Stamp] folded into one word, small enough to be stored for every file. The zero StatHash proves nothing.
type StatHash uint64

func (s Stamp) mark() StatHash {
	var sum uint64
	for _, field := range [...]uint64{uint64(s.size), uint64(s.mode.Perm()), uint64(s.modified), uint64(s.changed), s.inode} {
		sum = (sum ^ field) * 0x9e3779b97f4a7c15 // Each round is a bijection, so a change of one field always shows.
		sum ^= sum >> 32
	}
	return StatHash(max(sum, 1))
}

// A FileState is what a file held, with the mark that it keeps until it is next written.
type FileState struct {
	Digest   Digest
	StatHash StatHash
}

// StatHashes returns the mark of each file, or zero where there is no file. It is quickest for sorted names, as it opens a
// folder once for each run of files in it.
func (t Tree) StatHashes(names []string) []StatHash {
	marks := make([]StatHash, len(names))
	inParallel(len(names), func(i, end int) {
		for i < end {
			start := i
			for i < end && folderOf(names[i]) == folderOf(names[start]) {
				i++
			}
			markFolder(t.Path(folderOf(names[start])), names[start:i], marks[start:i])
		}
	})
	return marks
}

func folderOf(name string) string { return name[:strings.LastIndexByte(name, '/')+1] }

// States reads each file. One that was written within the last tick gets no mark, as its next write might not alter it.
func (t Tree) States(names []string) map[string]FileState {
	sights := make([]FileState, len(names))
	inParallel(len(names), func(i, end int) {
		for ; i < end; i++ {
			if stamp := t.Stamp(names[i]); stamp != (Stamp{}) && time.Since(time.Unix(0, stamp.changed)).Abs() > stamp.tick() {
				sights[i].StatHash = stamp.mark()
			}
			sights[i].Digest = t.Digest(names[i])
		}
	})
	byName := make(map[string]FileState, len(names))
	for i, name := range names {
		byName[name] = sights[i]
	}
	return byName
}

func (s Stamp) tick() time.Duration {
	if s.changed%int64(time.Second) == 0 {
		return coarseTick
	}
	return fineTick
}

func inParallel(count int, work func(start, end int)) {
	var workers sync.WaitGroup
	share := max(500, count/runtime.GOMAXPROCS(0)+1)
	for start := 0; start < count; start += share {
		workers.Go(func() { work(start, min(start+share, count)) })
	}
	workers.Wait()
}
