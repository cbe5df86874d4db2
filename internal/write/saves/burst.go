package saves

import (
	"slices"
	"time"

	"github.com/synthls/synthls/internal/base/tree"
)

const (
	quietPause   = 300 * time.Millisecond // ends a burst
	longestBurst = 5 * time.Second        // should that pause never come
	retryEvery   = 500 * time.Millisecond // for changes that could not be recorded yet
)

// An Event is a watcher's report of one file or folder.
type Event struct {
	Path    string
	Created bool
}

// An origin says how a name came to be in the burst.
type origin int

const (
	seen    origin = iota + 1 // by the watcher
	created                   // by the watcher, and first as new
	certain                   // the editor wrote it with no ticket
)

// A burst gathers changes until they pause, so that a checkout is one obligation and not thousands. It also keeps
// those that could not be recorded yet.
type burst struct {
	names map[string]origin
	began time.Time
	timer alarm
}

func (u *burst) add(name string, how origin) {
	if len(u.names) == 0 {
		u.names, u.began = map[string]origin{}, time.Now()
	}
	if u.names[name] == 0 || how == certain {
		u.names[name] = how
	}
}

// take removes and returns the names that are, or are not, certain.
func (u *burst) take(sure bool) (names map[string]origin) {
	names = map[string]origin{}
	for name, how := range u.names {
		if (how == certain) == sure {
			names[name] = how
			delete(u.names, name)
		}
	}
	return names
}

// Watched reports changes that a file watcher saw. They include the echoes of every ticketed write.
func (b *Boundary) Watched(events []Event) {
	if b.Owner == nil {
		return
	}
	b.queue.add(func() {
		var names []string
		first := map[string]origin{}
		for _, event := range events {
			if name, _ := b.Name(event.Path); first[name] == 0 && !tree.IsScratch(name) {
				names = append(names, name)
				first[name] = seen
				if event.Created {
					first[name] = created
				}
			}
		}
		names = b.Tree.Counted(names)
		for _, name := range names {
			b.burst.add(name, first[name])
		}
		if len(names) > 0 {
			wait := min(quietPause, time.Until(b.burst.began.Add(longestBurst)))
			b.burst.timer.set(&b.queue, wait, b.recordBurst)
		}
	})
}

func (b *Boundary) recordBurst() {
	b.recordCertain()
	var names, fresh []string
	for name, how := range b.burst.take(false) {
		switch {
		case b.Tree.HasFile(name):
			names = append(names, name)
		case how == created: // a new folder, whose files some watchers leave out; or a file that came and went
			fresh = append(fresh, name)
		case !b.Tree.HasFolder(name):
			names = append(names, name)
		}
	}
	names = append(names, slices.DeleteFunc(b.Tree.Under(fresh...), tree.IsScratch)...)
	names = slices.DeleteFunc(names, func(name string) bool { return !b.Guards(name) })
	if len(names) == 0 {
		return
	}
	undecided, err := b.Owner.RecordWatched(names)
	if err != nil {
		undecided = names
	}
	b.retry(undecided, seen)
}

func (b *Boundary) recordCertain() {
	var names []string
	for name := range b.burst.take(true) {
		if !b.Tree.HasFolder(name) {
			names = append(names, name)
		}
	}
	if len(names) > 0 && b.Owner.RecordUnreserved(names) != nil {
		b.retry(names, certain)
	}
}

// retry keeps names until a ticket in flight has ended or a storage fault, which the owner shows, has been cleared.
func (b *Boundary) retry(names []string, how origin) {
	for _, name := range names {
		b.burst.add(name, how)
	}
	if len(names) > 0 {
		b.burst.timer.set(&b.queue, retryEvery, b.recordBurst)
	}
}
