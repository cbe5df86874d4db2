// Package contract keeps a session's change contract: which files changed, and what is still owed for each change.
//
// Every mutation takes the same path. It is reserved before the effect, and gets a [Ticket]; the files are observed
// after it; and aftercare commits that observation, which opens obligations and retires the ticket. A ticket is in
// flight while its holder lives and its budget lasts. After that it is pending, and refuses every further mutation
// until [Owner.Reconcile] commits it.
//
// An [Owner] is that state machine, over memory or over a SQLite ledger that processes share. A tool that writes
// files goes through a [Gate], which also serves a [Store] that has no tickets.
//
// The package writes no workspace file, and records nothing that it did not observe. Whether a commit may be made is
// for package gate to say.
package contract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/synthls/synthls/contract/history"
	"github.com/synthls/synthls/contract/ledger"
	"github.com/synthls/synthls/internal/base/tree"
)

const (
	defaultSession = "default"
	// inFlightWait outlasts a save's budget, so that a write never fails because of a save.
	inFlightWait = 3 * time.Second
	retryEvery   = 10 * time.Millisecond
)

// Options describe a session.
type Options struct {
	Root     string           // absolute, with symbolic links resolved
	Name     string           // under which a ledger files the workspace, if it has moved since; Root if empty
	Session  string           // "default" if empty
	Exclude  []string         // absolute folders under Root whose files never count
	Surfaces func() []Surface // asked at each step, so that the answer can follow the configuration; may be nil
	// Scope says which files to compare with the disk. If it is nil, the contract knows only what it is told.
	Scope func() Scope
	// Records is the folder for what the worktrees of a git repository share. If it is empty, nothing is kept there.
	Records string
	// Trusted lets a command start the filters and merge drivers that git's configuration names, once the user has set the
	// repository up. Begin never does.
	Trusted bool
	Steps   Steps
}

// Steps are what messages call the things that a user can do, which a terminal and an editor name differently. The
// zero value is the terminal's.
type Steps struct{ Reconcile, NewLedger, Rerun, RerunAgain string }

var terminalSteps = Steps{
	Reconcile: "`synthls contract reconcile`", NewLedger: "`synthls contract reconcile --new-ledger`",
	Rerun: "`synthls contract rerun`", RerunAgain: "`synthls contract rerun --again`",
}

// An Owner keeps one session's contract. It is safe for concurrent use.
type Owner struct {
	session  string
	tree     tree.Tree
	surfaces func() []Surface
	scope    func() Scope
	finder   *history.Finder
	trusted  bool
	steps    Steps
	advice   string // what to do about a pending reservation
	now      func() time.Time
	patience time.Duration

	comparing   sync.Mutex // taken before mu
	askedAtRest int64      // as head.Asked, for the comparisons that may start no filter

	mu      sync.Mutex
	storage storage
	state   state
	opened  map[string]tree.Digest // what files held when an editor opened them
	fresh   map[string]tree.Stamp  // files written just before this process took them into the baseline
	faults  map[string]error       // by the reservation whose aftercare met the fault; "" for any other step
	changed chan struct{}          // closed and replaced at each change
}

// NewMemoryOwner returns an owner whose contract, pending tickets included, ends with the process.
func NewMemoryOwner(options Options) *Owner { return newOwner(options, newMemory()) }

// NewFileOwner returns an owner whose contract is in a SQLite ledger under dataDirectory, which any number of
// processes, workspaces and sessions can share. The first write creates the ledger.
func NewFileOwner(dataDirectory string, options Options) *Owner {
	o := newOwner(options, nil)
	o.storage = &fileStorage{Ledger: ledger.New(dataDirectory, cmp.Or(options.Name, options.Root), o.session, o.steps.NewLedger)}
	o.advice += ", in an editor or with " + o.steps.Reconcile // which can see only a ledger
	if o.steps != terminalSteps {
		o.advice = "settle it with " + o.steps.Reconcile
	}
	return o
}

func newOwner(options Options, storage storage) *Owner {
	if options.Surfaces == nil {
		options.Surfaces = func() []Surface { return nil }
	}
	session, files := cmp.Or(options.Session, defaultSession), tree.Tree{Root: options.Root, Exclude: options.Exclude}
	return &Owner{
		session:  session,
		tree:     files,
		surfaces: options.Surfaces,
		scope:    options.Scope,
		finder:   &history.Finder{Files: files, Session: session, Folder: options.Records},
		trusted:  options.Trusted,
		steps:    cmp.Or(options.Steps, terminalSteps),
		advice:   "reconcile it",
		now:      time.Now,
		patience: inFlightWait,
		storage:  storage,
		state:    newState(),
		opened:   map[string]tree.Digest{},
		fresh:    map[string]tree.Stamp{},
		faults:   map[string]error{},
		changed:  make(chan struct{}),
	}
}

// Repository returns the git repository that holds the workspace, or nil. Its filters are on only if the owner is trusted
// and the user has set the repository up, since an editor asks about it unbidden.
func (o *Owner) Repository(ctx context.Context) (*history.Repository, error) {
	repository, err := o.finder.Open(ctx)
	if repository != nil {
		repository.Filters = o.trusted && repository.Started()
	}
	return repository, err
}

// repository takes one that git will not use for none, as it does any for an owner that is not to look at the disk.
func (o *Owner) repository(ctx context.Context) *history.Repository {
	if o.scope == nil {
		return nil
	}
	repository, _ := o.Repository(ctx)
	return repository
}

// Close releases the ledger. Tickets still in flight become pending.
func (o *Owner) Close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.storage.Close()
}

// errNothingToDo ends a step without a write and without an error.
var errNothingToDo = errors.New("nothing to do")

// update runs one step of the state machine, all or nothing. A failure to store it becomes a sticky fault, filed
// under the reservation whose aftercare the step is.
func (o *Owner) update(reservation string, step func(*draft) error) error {
	surfaces := o.surfaces()
	o.mu.Lock()
	defer o.mu.Unlock()
	var next *draft
	var refused error
	generation := o.state.Generation
	err := o.storage.write(&o.state, func() *change {
		o.dropMootFaults(generation)
		next = o.state.draft(o, surfaces)
		refused = step(next)
		if refused != nil {
			return nil
		}
		if len(next.obligations) > 0 {
			next.Edition++
		}
		return &next.change
	})
	switch {
	case err != nil:
		o.faults[reservation] = err
		o.announce()
		return storageFault(err)
	case errors.Is(refused, errNothingToDo):
		return nil
	case refused != nil:
		return refused
	}
	o.state.apply(next.change)
	o.dropMootFaults(next.Generation)
	o.announce()
	return nil
}

// view shows the current state to look, which must not keep it.
func (o *Owner) view(look func(*state) error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if err := o.refresh(); err != nil {
		return err
	}
	return look(&o.state)
}

// record is update for a step that only notes what was seen. It does not try storage again after a fault: that is for
// Reconcile.
func (o *Owner) record(step func(*draft) error) error {
	return o.update("", func(d *draft) error {
		if err := o.fault(); err != nil {
			return err
		}
		return step(d)
	})
}

func (o *Owner) refresh() error {
	generation := o.state.Generation
	if err := o.storage.read(&o.state); err != nil {
		return fmt.Errorf("%w: %w", ErrPersistence, err)
	}
	o.dropMootFaults(generation)
	return nil
}

// dropMootFaults forgets the faults of aftercare that has since been committed, here or by another process, and all
// faults of a ledger that has since been replaced.
func (o *Owner) dropMootFaults(formerGeneration string) {
	replaced := formerGeneration != "" && formerGeneration != o.state.Generation
	maps.DeleteFunc(o.faults, func(id string, _ error) bool { return replaced || id != "" && !o.state.reserves(id) })
}

func (o *Owner) announce() {
	close(o.changed)
	o.changed = make(chan struct{})
}

func (o *Owner) inFlight(r reservation) bool {
	return (r.Deadline.IsZero() || o.now().Before(r.Deadline)) && o.storage.Locked(r.Slot)
}

// fault returns a sticky fault, if there is one.
func (o *Owner) fault() error {
	if len(o.faults) == 0 {
		return nil
	}
	return storageFault(o.faults[sortedNames(o.faults)[0]])
}

// pending returns the refusal that a pending reservation causes, if there is one.
func (o *Owner) pending(h *head) error {
	for _, r := range h.Tickets {
		if !o.inFlight(r) {
			return refusal(ErrPendingTicket, "%s was never settled; %s", r.describe(), o.advice)
		}
	}
	if len(h.Intents) > 0 {
		return refusal(ErrPendingIntent, "observation %s was never ingested; %s", h.Intents[0], o.advice)
	}
	return nil
}

// blocked returns why the session is not ready, or nil.
func (o *Owner) blocked(h *head) error {
	fault, pending := o.fault(), o.pending(h)
	switch {
	case fault != nil && pending != nil:
		return fmt.Errorf("%w; %w", fault, pending)
	case fault != nil:
		return fault
	}
	return pending
}

func (r reservation) busy() error {
	return refusal(ErrBusy, "%s; try again when it has ended", r.describe())
}

// mutate is update for a step that needs the session to be ready. An exclusive one also waits, briefly, until no
// ticket is in flight.
func (o *Owner) mutate(ctx context.Context, exclusive bool, step func(*draft) error) error {
	giveUp := time.Now().Add(o.patience)
	for {
		err := o.update("", func(d *draft) error {
			if err := o.blocked(&d.head); err != nil {
				return err
			}
			if exclusive && len(d.Tickets) > 0 {
				return d.Tickets[0].busy()
			}
			return step(d)
		})
		if !errors.Is(err, ErrBusy) || time.Now().After(giveUp) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(retryEvery):
		}
	}
}
