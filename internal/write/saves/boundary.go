// Package saves is the save boundary: it turns what an editor says about its writes into tickets and obligations.
// It cannot stop a save and never holds one up for long. It observes the disk, never a buffer.
package saves

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/internal/base/tree"
)

const (
	budget     = 2 * time.Second        // from a reservation to its save
	grace      = 500 * time.Millisecond // for the holder to retire a ticket before others take it for pending
	lateLimit  = time.Minute            // how long after its budget a save still counts as the admitted one
	commitWait = 300 * time.Millisecond // how long a report of a write may hold up the editor's next message
)

// Options connect a boundary to its root.
type Options struct {
	Owner *contract.Owner // nil if the contract is disabled
	Tree  tree.Tree
	// Name gives a path's root-relative name, or false if it lies outside the root.
	Name func(path string) (string, bool)
	// Guards reports whether the editor reserves its saves of a file. Another file counts only once it does so,
	// or each ordinary save of it would come back from the watcher as an unreserved write.
	Guards func(name string) bool
	// AnswerWithin is how long a reservation may take before the save goes through unguarded.
	AnswerWithin time.Duration
}

// A Boundary serves one editor connection on one root. Its methods take absolute paths, and take effect in the order
// of their calls. Files outside the root, in .git, or ignored never count.
type Boundary struct {
	Options
	queue queue

	// Only jobs on the queue touch these.
	group  *group
	late   map[string]time.Time // admitted saves whose ticket was retired, and until when they may still come
	burst  burst
	opened map[string]tree.Digest // files that the editor read just as they were on disk
}

// New returns a boundary.
func New(options Options) *Boundary {
	return &Boundary{Options: options, late: map[string]time.Time{}, opened: map[string]tree.Digest{}}
}

// Save is the source of an intent to save a buffer.
const Save = "editor save"

// An Intent is what an editor is about to do.
type Intent struct {
	Source  string            // Save, or a noun for another operation
	Paths   []string          // files, or folders with all that is in them
	Renames map[string]string // from old path to new
}

// Admission answers an intent. An admitted write with a message goes through unguarded, for the reason given.
type Admission struct {
	Admitted bool   `json:"admitted"`
	Message  string `json:"message"`
}

// Unguarded lets a write through with no ticket.
func Unguarded(cause error) Admission {
	return Admission{Admitted: true, Message: "this save is unguarded: " + cause.Error()}
}

var errSlow = errors.New("the change contract did not answer in time")

// Reserve asks for a ticket, and answers at once whatever the state of storage. Only a pending ticket refuses.
func (b *Boundary) Reserve(ctx context.Context, intent Intent) Admission {
	if b.Owner == nil {
		return Admission{Admitted: true}
	}
	answer := make(chan Admission, 1)
	var answered atomic.Bool
	b.queue.add(func() {
		if answered.Load() {
			return
		}
		names := slices.DeleteFunc(b.scope(intent), func(name string) bool { return intent.Source != Save && !b.Guards(name) })
		answer <- b.reserve(intent.Source, names)
		if answered.Swap(true) {
			b.disown(names)
		}
	})
	ctx, cancel := context.WithTimeout(ctx, b.AnswerWithin)
	defer cancel()
	select {
	case admission := <-answer:
		return admission
	case <-ctx.Done():
		if answered.Swap(true) {
			return <-answer
		}
		return Unguarded(errSlow)
	}
}

// Written reports that the editor has saved, created, renamed or deleted files or folders. It waits a moment for the
// commit, so that what the editor does next normally comes after it.
func (b *Boundary) Written(paths ...string) {
	if b.Owner == nil {
		return
	}
	select {
	case <-b.queue.add(func() { b.written(paths) }):
	case <-time.After(commitWait):
	}
}

// processStart is before anything that an editor has told this process.
var processStart = time.Now()

// Opened notes what a file holds, so that an unreserved save which changes no byte can be seen as such.
func (b *Boundary) Opened(path, text string) {
	if b.Owner == nil {
		return
	}
	// A recent write may have come after the editor's message was sent, and must not pass for the file's old state,
	// unless the editor had read that very text.
	before := time.Now().Add(-budget)
	if before.Before(processStart) {
		before = processStart
	}
	b.queue.add(func() {
		name, ok := b.Name(path)
		if !ok {
			return
		}
		if digest := b.Tree.Digest(name); digest.Of(text) {
			b.opened[name] = digest
		}
		if b.opened[name] != "" || b.Tree.RestedSince(name, before) {
			b.Owner.NoteOpened(name)
		}
	})
}

// Flush returns once the contract has all that was reported so far, an unfinished burst included.
func (b *Boundary) Flush(ctx context.Context) {
	select {
	case <-b.queue.add(func() { b.advance(time.Now()); b.recordBurst() }):
	case <-ctx.Done():
	}
}

// Close ends every budget now, since no more saves will be reported, and records what is left.
func (b *Boundary) Close() {
	<-b.queue.add(func() {
		b.advance(time.Now().Add(budget))
		b.recordBurst()
		b.queue.close()
	})
}

// scope returns the names that an intent may write.
func (b *Boundary) scope(intent Intent) (names []string) {
	for _, path := range intent.Paths {
		name, _ := b.Name(path)
		names = append(names, name)
	}
	names = append(names, b.Tree.Under(names...)...)
	for from, to := range intent.Renames {
		oldName, _ := b.Name(from)
		newName, inRoot := b.Name(to)
		names = append(append(names, oldName, newName), b.Tree.Under(newName)...)
		for _, name := range b.Tree.Under(oldName) {
			names = append(names, name)
			if inRoot {
				names = append(names, newName+name[len(oldName):])
			}
		}
	}
	return b.Tree.Counted(names)
}
