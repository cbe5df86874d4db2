// Package saves is the save boundary: it turns what an editor says about its writes into tickets and obligations.
// It cannot stop a save and never holds one up for long. It observes the disk, never a buffer.
package saves

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/internal/tree"
)

// timing is every wait of the boundary.
type timing struct {
	budget time.Duration // from a reservation to its save
	grace  time.Duration // for the holder to retire a ticket before other processes take it for pending
	late   time.Duration // how long after its budget a save still counts as the admitted one
	answer time.Duration // for a reservation; editors give up after a second
	quiet  time.Duration // the pause that ends a burst
	burst  time.Duration // the longest burst, should the pause never come
	retry  time.Duration // for changes that could not be recorded yet
}

var defaultTiming = timing{
	budget: 2 * time.Second, grace: 500 * time.Millisecond, late: time.Minute, answer: 750 * time.Millisecond,
	quiet: 300 * time.Millisecond, burst: 5 * time.Second, retry: 500 * time.Millisecond,
}

// A Boundary serves one editor connection on one root. Its methods take absolute paths, and take effect in the order
// of their calls. Files outside the root, in .git, or ignored never count.
type Boundary struct {
	owner  *contract.Owner // nil if the contract is disabled
	tree   tree.Tree
	name   func(path string) (string, bool)
	timing timing
	queue  queue

	// Only jobs on the queue touch these.
	group *group
	late  map[string]time.Time // admitted saves whose ticket was retired, and until when they may still come
	burst burst
}

// New returns a boundary. name gives a path's root-relative name, or false if it lies outside the root.
func New(owner *contract.Owner, root tree.Tree, name func(path string) (string, bool)) *Boundary {
	return &Boundary{owner: owner, tree: root, name: name, timing: defaultTiming, late: map[string]time.Time{}}
}

// An Intent is what an editor is about to do.
type Intent struct {
	Source  string            // "editor save", "editor rename", …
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
	if b.owner == nil {
		return Admission{Admitted: true}
	}
	answer := make(chan Admission, 1)
	var answered atomic.Bool
	b.queue.add(func() {
		if answered.Load() {
			return
		}
		names := b.scope(intent)
		if answer <- b.reserve(intent.Source, names); answered.Swap(true) {
			b.disown(names)
		}
	})
	ctx, cancel := context.WithTimeout(ctx, b.timing.answer)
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
	if b.owner == nil {
		return
	}
	select {
	case <-b.queue.add(func() { b.written(paths) }):
	case <-time.After(b.timing.quiet):
	}
}

// processStart is before anything that an editor has told this process.
var processStart = time.Now()

// Opened notes what a file holds, so that an unreserved save which changes no byte can be seen as such.
func (b *Boundary) Opened(path string) {
	if b.owner == nil {
		return
	}
	// A recent write may have come after the editor's message was sent, and must not pass for the file's old state.
	before := time.Now().Add(-b.timing.budget)
	if before.Before(processStart) {
		before = processStart
	}
	b.queue.add(func() {
		if name, ok := b.name(path); ok && b.tree.RestedSince(name, before) {
			b.owner.Glimpse(name)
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
		b.advance(time.Now().Add(b.timing.budget))
		b.recordBurst()
		b.queue.close()
	})
}

// scope returns the names that an intent may write.
func (b *Boundary) scope(intent Intent) (names []string) {
	filter := b.tree.Filter()
	add := func(name string) {
		if filter.Counts(name) {
			names = append(names, name)
		}
	}
	expand := func(path string) (name string, inside []string) {
		name, _ = b.name(path)
		if add(name); !b.tree.HasFile(name) {
			inside = filter.Files(name)
		}
		names = append(names, inside...)
		return name, inside
	}
	for _, path := range intent.Paths {
		expand(path)
	}
	for from, to := range intent.Renames {
		oldName, inside := expand(from)
		if newName, _ := expand(to); newName != "" {
			for _, name := range inside {
				add(newName + name[len(oldName):])
			}
		}
	}
	return names
}
