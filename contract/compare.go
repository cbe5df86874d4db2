package contract

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/tree"
)

// Compare looks at the disk, and records what differs from the last observation as unreserved. It leaves alone what
// an open ticket may account for, and does nothing in a session that has not begun.
func (o *Owner) Compare(ctx context.Context) error {
	if _, err := o.compare(ctx, comparison{}); err != nil {
		return err
	}
	return o.reopenOutdated()
}

// Begin is Compare for a session that is about to be used. If it is new, the files as they stand are its baseline.
func (o *Owner) Begin(ctx context.Context) error {
	_, err := o.compare(ctx, comparison{begin: true})
	return err
}

// Init is Begin for all files, and makes the contract active though nothing has changed. It clears nothing.
func (o *Owner) Init(ctx context.Context) error {
	_, err := o.compare(ctx, comparison{begin: true, init: true})
	return err
}

// Adopt adds a new file to the baseline, as if it had been there at Init.
func (o *Owner) Adopt(path string) error {
	name := o.tree.Name(path)
	return o.record(func(d *draft) error {
		if _, known := d.file(name); known || d.base.baseline.of(name).Digest != "" {
			return errNothingToDo
		}
		sights := o.tree.States([]string{name})
		d.accept(sights, false)
		d.keep(name, sights[name].Digest)
		return nil
	})
}

var processStart = time.Now()

type comparison struct {
	begin, init bool
	staged      func() []git.File // further files that count; may be nil
}

// compareFully is Compare that waits, briefly, for the saves under way. It returns the files that are still undecided.
func (o *Owner) compareFully(ctx context.Context, staged func() []git.File) (undecided []string, err error) {
	for giveUp := time.Now().Add(o.patience); ; {
		if undecided, err = o.compare(ctx, comparison{staged: staged}); err != nil {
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

func (o *Owner) compare(ctx context.Context, how comparison) (undecided []string, err error) {
	if o.scope == nil {
		return nil, nil
	}
	o.comparing.Lock()
	defer o.comparing.Unlock()
	// No editor reports a write from before this process, nor much after the write.
	reportable := slices.MaxFunc([]time.Time{processStart, o.now().Add(-reportDelay)}, time.Time.Compare)
	var known knowledge
	var before head
	if err := o.view(func(s *state) error {
		known, before = s.knowledge(), s.head
		return nil
	}); err != nil || !how.begin && !before.Active && before.Scope == RecordedFiles || before.underCommand() {
		return nil, err
	}
	if len(known.files) > foldAfter {
		defer o.record((*draft).fold) //nolint:errcheck // it only saves time, and the status shows a fault
	}
	scope, surfaces := max(known.scope, o.scope()), o.surfaces()
	// Init takes files as they stand, but not those that any other command would have found to be owed.
	asTheyStand := how.init && (!before.Active || scope < AllFiles)
	if how.init {
		scope = AllFiles
	}

	checkedOut := make(chan string, 1)
	go func() { checkedOut <- git.Head(ctx, o.tree.Root) }()
	found, err := o.survey(ctx, known, scope, surfaces, how.staged)
	commit := <-checkedOut
	if err != nil || ctx.Err() != nil {
		return nil, errors.Join(err, ctx.Err())
	}
	_, widens := before.widened(scope, surfaces)
	starts := widens || how.init && !before.Active || how.begin && before.Generation == ""
	if len(found.sights) == 0 && commit == before.Commit && !starts {
		return nil, nil
	}
	var wider widening
	if widens {
		wider = o.widen(ctx, before, commit, found, asTheyStand)
	}

	err = o.record(func(d *draft) error {
		if d.underCommand() || before.Generation != "" && d.Generation != before.Generation {
			return errNothingToDo
		}
		var first map[string]tree.FileState
		first, undecided = o.recordSurvey(d, found, wider.owed)
		for _, name := range sortedNames(first) {
			if widens && wider.uncommitted(name) {
				d.keep(name, first[name].Digest)
			}
			if !how.init && !o.tree.RestedSince(name, reportable) {
				o.fresh[name] = o.tree.Stamp(name)
			}
		}
		if !starts && d.Commit == commit && len(d.files)+len(d.baseline) == 0 {
			return errNothingToDo
		}
		if scope > d.Scope {
			d.FirstCommit = commit
		}
		if d.Scope == RecordedFiles && widens {
			d.Began = o.now().UTC()
		}
		d.head, _ = d.widened(scope, surfaces)
		d.Commit, d.Active = commit, d.Active || how.init
		return nil
	})
	return undecided, err
}

// recordSurvey returns the files that a widening of the scope added to the baseline, which takes none that are owed, and
// those that only a ticket's end can decide.
func (o *Owner) recordSurvey(d *draft, found survey, owed map[string]bool) (first map[string]tree.FileState, undecided []string) {
	first = map[string]tree.FileState{}
	touched, changed := map[string]tree.FileState{}, map[string]tree.Digest{}
	doubted := o.undecided(d)
	for name, sight := range found.sights {
		known, recorded := d.file(name)
		if !recorded {
			known.StatHash = d.base.baseline.of(name).StatHash
		}
		switch expected := d.recorded(name); {
		case expected == "" && (!owed[name] || doubted(name)):
			for _, r := range d.Tickets { // What the ticket wrote is not how the file was found.
				if r.declares(name) {
					sight = tree.FileState{Digest: r.Before[name]}
				}
			}
			first[name] = sight
		case expected == sight.Digest && (expected != tree.Unknown || known.StatHash == 0 || known.StatHash == sight.StatHash):
			if sight.StatHash != 0 && sight.StatHash != known.StatHash {
				touched[name] = sight
			}
		case doubted(name):
			undecided = append(undecided, name)
		default:
			// A ticket may have come and gone since the file was read.
			if sight.StatHash == 0 || o.tree.StatHashes([]string{name})[0] != sight.StatHash {
				sight = tree.FileState{Digest: o.tree.Digest(name)}
				found.sights[name] = sight
			}
			if !expected.Same(sight.Digest) && !d.explained(name, sight.Digest) {
				changed[name] = sight.Digest
			}
		}
	}
	maps.Copy(touched, first)
	d.accept(touched, len(first) > 0)
	if len(changed) > 0 {
		d.nextEpoch()
		d.oweUnreserved(changed)
	}
	for name := range changed {
		f := d.files[name]
		f.StatHash = found.sights[name].StatHash
		d.files[name] = f
	}
	slices.Sort(undecided)
	return first, undecided
}

// underCommand reports whether a ticket is open for the whole workspace, so that any change may be its effect.
func (h *head) underCommand() bool {
	return slices.ContainsFunc(h.Tickets, func(r reservation) bool { return r.Workspace })
}
