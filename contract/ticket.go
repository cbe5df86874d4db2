package contract

import (
	"errors"
	"fmt"
	"maps"

	"github.com/synthls/synthls/internal/base/tree"
)

// A Ticket is the right to settle one reservation. Only the value that Reserve or Resume returned has it: a copy, a
// zero Ticket and the ID do not. Once a ticket is retired, settling it again does nothing.
type Ticket struct {
	self       *Ticket // a copy still points at the original
	owner      *Owner
	id, holder string
	generation string
	before     map[string]tree.Digest
	scan       *tree.Scan // the preimage of a workspace ticket, which does not outlive its holder

	// Guarded by the owner's mutex.
	slot    int
	locked  bool
	retired bool
	changed []string
}

func (o *Owner) newTicket(id string) *Ticket {
	t := &Ticket{owner: o, id: id, holder: newID("holder")}
	t.self = t
	return t
}

// ID names the ticket in a journal, for [Owner.Resume].
func (t *Ticket) ID() string { return t.id }

// Changed returns the files that the ticket's aftercare found changed, in order.
func (t *Ticket) Changed() []string { return t.changed }

// Observe records what the ticket's files hold now, and advances the source epoch. The ticket stays open.
func (t *Ticket) Observe() error {
	changes := t.scanChanges()
	return t.step(ErrAftercare, func(d *draft, r *reservation) error {
		t.look(d, r, changes)
		return nil
	})
}

// Commit ingests the recorded observation and retires the ticket. It fails if there is none, or if one of its files
// has been observed to change since.
func (t *Ticket) Commit() error {
	return t.end(ErrAftercare, func(d *draft, r *reservation) error {
		if r.Observed == nil {
			return ErrNotIngested
		}
		for name := range r.Observed.After {
			if known, _ := d.file(name); known.Epoch > r.Observed.Epoch {
				return fmt.Errorf("%w: %s has changed since", ErrStale, name)
			}
		}
		t.changed = d.commit(*r, "")
		return nil
	})
}

// Settle is Observe and Commit in one step, which no other observation can come between.
func (t *Ticket) Settle() error { return t.settle(ErrAftercare, "") }

// Fail is Settle for an effect that entered, but of which a later step failed. Each file gets a review that carries
// the cause, whether or not it changed.
func (t *Ticket) Fail(cause error) error { return t.settle(ErrEvidence, failedStep(cause)) }

func failedStep(cause error) string { return "a step failed after the write: " + cause.Error() }

func (t *Ticket) settle(failure error, doubt string) error {
	changes := t.scanChanges()
	return t.end(failure, func(d *draft, r *reservation) error {
		if r.Workspace && t.scan == nil {
			t.changed = t.owner.recover(d, *r).Paths
			return nil
		}
		t.look(d, r, changes)
		t.changed = d.commit(*r, doubt)
		return nil
	})
}

// Retire gives back a ticket whose effect never entered. The disk must prove it: if a file differs from its
// preimage, Retire returns ErrEffect and the ticket is pending.
func (t *Ticket) Retire() error {
	changes := t.scanChanges()
	return t.end(ErrAftercare, func(d *draft, r *reservation) error {
		maps.DeleteFunc(changes, func(_ string, c tree.Change) bool { return c.After.Same(c.Before) })
		if len(changes) > 0 || r.Workspace && t.scan == nil || len(t.owner.moved(r.Before)) > 0 {
			return ErrEffect
		}
		d.retire(r.ID)
		return nil
	})
}

// Abandon leaves an unsettled ticket pending. It needs no storage, so it cannot fail, and it does nothing to a
// retired ticket, so it can be deferred. The holder may still settle the ticket later.
func (t *Ticket) Abandon() {
	if t.self != t {
		return
	}
	t.owner.mu.Lock()
	defer t.owner.mu.Unlock()
	if t.locked {
		t.owner.storage.Unlock(t.slot)
		t.locked = false
		t.owner.announce()
	}
}

// end is step for one that retires the ticket, or else leaves it pending.
func (t *Ticket) end(failure error, act func(*draft, *reservation) error) error {
	defer t.Abandon()
	err := t.step(failure, act)
	if err == nil {
		t.owner.mu.Lock()
		defer t.owner.mu.Unlock()
		t.retired = true
	}
	return err
}

// step runs act on the ticket's reservation, after checking that t holds it in this generation.
func (t *Ticket) step(failure error, act func(*draft, *reservation) error) error {
	if t.self != t {
		return ErrNotHolder
	}
	o := t.owner
	o.mu.Lock()
	retired := t.retired
	o.mu.Unlock()
	if retired {
		return nil
	}
	err := o.update(t.id, func(d *draft) error {
		switch r := d.ticket(t.id); {
		case d.Generation != t.generation:
			return fmt.Errorf("%w: its ledger has been replaced", ErrStale)
		case r == nil:
			// The ticket lapsed and was reconciled. What its holder wrote after that had no reservation.
			seen := o.tree.Digests(sortedNames(t.before))
			maps.DeleteFunc(seen, func(name string, now tree.Digest) bool {
				return d.expected(name) == "" && now.Same(t.before[name])
			})
			return d.observeAll(report{seen: seen, certain: true})
		case r.Holder != t.holder:
			return ErrNotHolder
		default:
			return act(d, r)
		}
	})
	if err != nil && !errors.Is(err, ErrNotHolder) {
		return fmt.Errorf("%w: %w", failure, err)
	}
	return err
}

// scanChanges runs before a step, since walking a large tree is too slow to do while the ledger is locked.
func (t *Ticket) scanChanges() map[string]tree.Change {
	if t.scan == nil {
		return nil
	}
	return t.scan.Written()
}

// look records in the reservation what its files hold now.
func (t *Ticket) look(d *draft, r *reservation, changes map[string]tree.Change) {
	after := t.owner.tree.Digests(sortedNames(r.Before))
	for name, change := range changes {
		if d.recorded(name) == "" && change.Before != tree.Unknown {
			d.files[name] = file{Digest: change.Before} // The review starts from this, and a watcher's echo is told by it.
		}
		// The contract may already account for what the file holds: by a save during the command, or from earlier
		// when only its stamp says that it changed.
		known, _ := d.file(name)
		if !change.After.Same(change.Before) &&
			(!d.recorded(name).Same(change.After) || known.Epoch <= r.Epoch && change.Before != tree.Unknown) {
			after[name] = change.After
		}
	}
	r.Observed = &observation{Epoch: d.nextEpoch(), After: after}
}

// moved returns what the files that no longer match an image hold now.
func (o *Owner) moved(image map[string]tree.Digest) map[string]tree.Digest {
	now := map[string]tree.Digest{}
	for name, then := range image {
		if digest := o.tree.Digest(name); !digest.Same(then) {
			now[name] = digest
		}
	}
	return now
}

// commit ingests a reservation's observation, retires it, and returns the files that need review: those that changed
// or, with a doubt, all.
func (d *draft) commit(r reservation, doubt string) []string {
	if r.Workspace {
		d.UnknownEffects++
		if doubt != "" {
			d.oweReview(Review, WholeWorkspace, "any file may have been changed "+r.author(), doubt)
		}
	}
	d.Active = true
	d.retire(r.ID)
	return d.observe(report{seen: r.Observed.After, ticket: &r, doubt: doubt}).written
}
