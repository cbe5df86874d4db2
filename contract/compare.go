package contract

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/synthls/synthls/contract/history"
	"github.com/synthls/synthls/contract/scan"
	"github.com/synthls/synthls/internal/base/tree"
)

// Compare looks at the disk, and reports what differs from the last observation. It leaves alone what an open ticket may
// account for, and does nothing in a session that has not begun.
func (o *Owner) Compare(ctx context.Context) error {
	if _, err := o.compare(ctx, comparison{}); err != nil {
		return err
	}
	return o.reopenOutdated()
}

// Reconsider is Compare after a review of staged text, which may have settled a file on disk too.
func (o *Owner) Reconsider(ctx context.Context) error {
	_, err := o.compare(ctx, comparison{askAgain: true})
	return err
}

// Begin is Compare for a session that is about to be used, or for a server at rest. A new session's baseline is HEAD or,
// outside a repository, the files as they stand.
func (o *Owner) Begin(ctx context.Context) error {
	_, err := o.compare(ctx, comparison{begin: true, atRest: true})
	return err
}

// Init is Begin for all files, and makes the contract active though nothing has changed. It clears nothing.
func (o *Owner) Init(ctx context.Context) error {
	_, err := o.compare(ctx, comparison{begin: true, init: true})
	return err
}

// Adopt takes a new file, which synthls wrote to set the workspace up, as reviewed.
func (o *Owner) Adopt(ctx context.Context, path string) error {
	name := o.tree.Name(path)
	states, base := o.tree.States([]string{name}), ""
	err := o.record(func(d *draft) error {
		if known := d.recorded(name); known != "" && known != tree.Absent || len(d.reviewsOf(name)) > 0 {
			return errNothingToDo
		}
		base = d.Base
		d.accept(states, false)
		d.keep(name, states[name].Digest, base)
		return nil
	})
	if repository := o.repository(ctx); err == nil && repository != nil && base != "" {
		return repository.NoteReviewed(ctx, base, map[string]tree.Digest{name: states[name].Digest})
	}
	return err
}

// compareFully is Compare that waits, briefly, for the saves under way. It returns the files that are still undecided.
func (o *Owner) compareFully(ctx context.Context) (undecided []string, err error) {
	for giveUp := time.Now().Add(o.patience); ; {
		if undecided, err = o.compare(ctx, comparison{}); err != nil {
			return nil, err
		}
		if len(undecided) == 0 || time.Now().After(giveUp) {
			return undecided, o.reopenOutdated()
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(5 * retryEvery):
		}
	}
}

// A comparison is one look at the whole disk. The slow part is done before the ledger is locked.
type comparison struct {
	begin, init bool
	atRest      bool // no user has asked for it, so it starts no filter
	askAgain    bool

	before     head
	known      scan.Known
	files      map[string]file
	scope      Scope
	surfaces   []Surface
	widens     bool
	found      scan.Found
	repository *history.Repository // nil outside one

	base    string // git's, if it could answer
	asked   map[string]tree.Digest
	answers map[string]answer
}

func (o *Owner) compare(ctx context.Context, c comparison) (undecided []string, err error) {
	if o.scope == nil {
		return nil, nil
	}
	o.comparing.Lock()
	defer o.comparing.Unlock()
	// No editor reports a write from before this process, nor much after the write.
	reportable := slices.MaxFunc([]time.Time{processStart, o.now().Add(-reportDelay)}, time.Time.Compare)

	opening := make(chan history.Base, 1)
	go func() {
		var base history.Base
		c.repository = o.repository(ctx)
		if c.repository != nil {
			c.repository.Filters = c.repository.Filters && !c.atRest
			base, _ = c.repository.Base(ctx) // Without it nothing is excused.
		}
		opening <- base
	}()
	err = o.view(func(s *state) error {
		c.before, c.known, c.files = s.head, s.known(), maps.Clone(s.files)
		return nil
	})
	base := <-opening
	if !c.before.Active && c.repository != nil && c.repository.IsNewWorktree() {
		c.begin, c.init = true, true
	}
	if err != nil || !c.begin && !c.before.Active && c.before.Scope == RecordedFiles || c.before.underCommand() {
		return nil, err
	}
	if len(c.files) > foldAfter {
		defer o.record((*draft).fold) //nolint:errcheck // it only saves time, and the status shows a fault
	}

	c.scope, c.surfaces = max(c.before.Scope, o.scope()), o.surfaces()
	// Init takes files as they stand, but not those that any other command would have found to be owed.
	asTheyStand := c.init && (!c.before.Active || c.scope < AllFiles) || c.before.Began.IsZero()
	if c.init {
		c.scope = AllFiles
	}
	_, c.widens = c.before.widened(c.scope, c.surfaces)
	if c.found, err = scan.Disk(ctx, o.tree, c.known, c.scope.matcher(c.surfaces)); err != nil {
		return nil, err
	}
	if c.repository != nil && (!base.Unmerged || c.widens) {
		// Without an answer, what has changed is simply owed. But no file may join the baseline unasked.
		if err := o.askGit(ctx, &c, base); err != nil && c.widens {
			return nil, err
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	starts := c.widens || c.init && !c.before.Active || c.begin && c.before.Generation == ""
	if len(c.found.States)+len(c.asked) == 0 && (c.base == "" || c.base == c.before.Base) && !starts {
		return nil, nil
	}

	err = o.record(func(d *draft) error {
		if d.underCommand() || c.before.Generation != "" && d.Generation != c.before.Generation {
			return errNothingToDo
		}
		undecided = c.record(d, asTheyStand, reportable)
		if !starts && d.Base == d.base.Base && d.Asked == d.base.Asked && len(d.files)+len(d.baseline) == 0 {
			return errNothingToDo
		}
		if d.Scope == RecordedFiles && c.widens {
			d.Began = o.now().UTC()
		}
		d.head, _ = d.widened(c.scope, c.surfaces)
		d.Active = d.Active || c.init
		return nil
	})
	return undecided, err
}

var processStart = time.Now()

// digest returns what the comparison takes a file to hold.
func (c *comparison) digest(name string) tree.Digest {
	if state, read := c.found.States[name]; read {
		return state.Digest
	}
	return c.known.Of(name).Digest
}

// clockSlack is how far a file's times may lag behind the clock.
const clockSlack = 2 * time.Second

// joinsBaseline reports whether a file that is compared for the first time owes nothing. Outside a repository that is so
// unless it was written since the contract began, as whatever widened the scope may have changed it too.
func (c *comparison) joinsBaseline(files tree.Tree, name string, asTheyStand bool) bool {
	if c.repository != nil {
		return c.answers[name].excuses()
	}
	return asTheyStand || files.RestedSince(name, c.before.Began.Add(-clockSlack))
}

// record sorts what was found into the baseline and a report. It returns the files that only a ticket's end can decide.
func (c *comparison) record(d *draft, asTheyStand bool, reportable time.Time) (undecided []string) {
	o, mayBeTicketed := d.owner, d.mayBeTicketed()
	states := maps.Clone(c.found.States)
	for name, digest := range c.asked {
		if _, read := states[name]; !read {
			states[name] = tree.FileState{Digest: digest, StatHash: c.known.Of(name).StatHash}
		}
	}
	first, touched := map[string]tree.FileState{}, map[string]tree.FileState{}
	r, answered := report{seen: map[string]tree.Digest{}, answers: map[string]answer{}}, c.base != ""
	for name, state := range states {
		known, hasRecord := d.file(name)
		if !hasRecord {
			known.StatHash = d.base.baseline.Of(name).StatHash
		}
		recorded, answer := d.recorded(name), c.answers[name]
		same := recorded == state.Digest && (recorded != tree.Unknown || known.StatHash == 0 || known.StatHash == state.StatHash)
		// An answer matters if it closes a review or opens one, or shows that a changed file is now committed.
		matters := answer.from != "" && !answer.excuses() ||
			answer.excuses() && (d.lastReviewed(name) != "" || known.Epoch > 0 && known.Committed == answer.reason.Reviewed)
		switch {
		case recorded == "" && mayBeTicketed(name):
			first[name] = c.beforeTicket(d, name, state)
		case recorded == "" && c.joinsBaseline(o.tree, name, asTheyStand):
			first[name] = state
		case same && !matters:
			if state.StatHash != 0 && state.StatHash != known.StatHash {
				touched[name] = state
			}
		default:
			// A ticket may have come and gone since the file was read.
			if c.found.Renamed[name] == "" && (state.StatHash == 0 || o.tree.StatHashes([]string{name})[0] != state.StatHash) {
				state = tree.FileState{Digest: o.tree.Digest(name)}
				states[name] = state
			}
			r.seen[name] = state.Digest
			if digest, asked := c.asked[name]; digest == state.Digest {
				r.answers[name] = answer
			} else if asked {
				answered = false
			}
		}
	}
	maps.Copy(touched, first)
	d.accept(touched, len(first) > 0)
	for _, name := range sortedNames(first) {
		if c.repository == nil { // git has the others
			d.keep(name, first[name].Digest, "")
			if !c.init && !o.tree.RestedSince(name, reportable) {
				o.fresh[name] = o.tree.Stamp(name)
			}
		}
	}

	if answered {
		d.Base = c.base
	}
	undecided = d.observe(r).undecided
	for name := range r.seen {
		if f, ok := d.files[name]; ok && f.Digest == states[name].Digest {
			f.StatHash = states[name].StatHash
			d.files[name] = f
		}
	}
	c.noteAsked(d, answered && len(undecided) == 0)
	return undecided
}

// beforeTicket returns how a file stood before the ticket that may have written it.
func (c *comparison) beforeTicket(d *draft, name string, now tree.FileState) tree.FileState {
	if c.repository != nil && !c.answers[name].excuses() {
		return tree.FileState{Digest: tree.Unknown} // so that its review starts from git's text
	}
	for _, r := range d.Tickets {
		if r.declares(name) {
			now = tree.FileState{Digest: r.Before[name]}
		}
	}
	return now
}
