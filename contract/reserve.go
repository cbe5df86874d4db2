package contract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/tree"
)

// A Request declares an effect before it happens.
type Request struct {
	Source    string        // what will write, as a noun for messages: "editor save", "proposal apply"
	Paths     []string      // the files, absolute or relative to the root
	Workspace bool          // any file may change, as with a command; Paths is then unused
	Budget    time.Duration // how long aftercare may take; zero means as long as the holder lives
	// Concurrent admits the effect beside tickets in flight, where others wait. An editor's save cannot wait.
	Concurrent bool
	// ID, if set, names the ticket. A caller that journals it first can resume the ticket however early it is killed.
	ID string
}

// Reserve admits an effect and records its preimage. It refuses while a ticket is pending or storage has a fault.
func (o *Owner) Reserve(ctx context.Context, request Request) (*Ticket, error) {
	ticket := o.newTicket(cmp.Or(request.ID, newID("ticket")))
	if err := o.prepare(ctx, request); err != nil {
		return nil, err
	}
	err := o.mutate(ctx, !request.Concurrent, func(d *draft) error {
		if d.reserves(ticket.id) {
			return fmt.Errorf("the ticket %s is already open", ticket.id)
		}
		r := reservation{ID: ticket.id, Source: request.Source, Epoch: d.Epoch, Workspace: request.Workspace}
		r.Reserved = o.now().UTC()
		if !r.Workspace {
			r.Before = o.tree.Digests(o.names(request.Paths))
			d.keepBefore(r.Before)
		}
		if err := ticket.take(d, &r, request.Budget); err != nil {
			return err
		}
		d.Tickets = append(d.Tickets, r)
		return nil
	})
	if err != nil {
		ticket.Abandon()
		return nil, err
	}
	if request.Workspace {
		ticket.scan = o.tree.Scan()
	}
	return ticket, nil
}

// prepare begins a ledger's session before its first write, and keeps earlier changes from being laid to a command.
// A save cannot wait for that, and a memory owner's session may be about to end.
func (o *Owner) prepare(ctx context.Context, request Request) error {
	if _, fleeting := o.storage.(*memory); fleeting || request.Concurrent {
		return nil
	}
	var err error
	if request.Workspace || o.Status().GenerationID == "" {
		err = o.Begin(ctx)
	}
	if errors.Is(err, ErrPersistence) {
		return nil // the reservation reports it
	}
	return err
}

// Resume makes the caller the holder of a pending ticket, whose ID it journaled before it was interrupted. It
// returns ErrNoTicket if that ticket has been settled, or was lost with a memory owner.
func (o *Owner) Resume(id string) (*Ticket, error) {
	ticket := o.newTicket(id)
	err := o.updatePending(id, func(d *draft, r *reservation) error { return ticket.take(d, r, 0) })
	if err != nil {
		ticket.Abandon()
		return nil, err
	}
	return ticket, nil
}

// updatePending is update for a step on one ticket, which must be pending.
func (o *Owner) updatePending(id string, step func(*draft, *reservation) error) error {
	return o.update(id, func(d *draft) error {
		r := d.ticket(id)
		switch {
		case r == nil:
			return ErrNoTicket
		case o.inFlight(*r):
			return refusal(ErrBusy, "%s", r.describe())
		}
		return step(d, r)
	})
}

// take makes t the holder of r. A slot that an open ticket names is never reused, so a free lock there always means
// that its holder is gone.
func (t *Ticket) take(d *draft, r *reservation, budget time.Duration) error {
	for slot := 0; !t.locked; slot++ {
		if slices.ContainsFunc(d.Tickets, func(open reservation) bool { return open.Slot == slot }) {
			continue
		}
		locked, err := t.owner.storage.Lock(slot)
		if err != nil {
			t.owner.faults[""] = err
			return storageFault(err)
		}
		t.slot, t.locked = slot, locked
	}
	r.Holder, r.Slot, r.Deadline = t.holder, t.slot, t.owner.deadline(budget)
	t.generation, t.before = d.Generation, r.Before
	return nil
}

// Extend adds files to a ticket in flight, with their preimages, and gives it a new budget. Saves that overlap share
// one ticket this way.
func (t *Ticket) Extend(paths []string, budget time.Duration) error {
	if t.self != t {
		return ErrNotHolder
	}
	o := t.owner
	return o.update("", func(d *draft) error {
		if err := o.blocked(&d.head); err != nil {
			return err
		}
		r := d.ticket(t.id)
		if r == nil || r.Holder != t.holder {
			return ErrNoTicket
		}
		before := o.tree.Digests(o.names(paths))
		maps.DeleteFunc(before, func(name string, _ tree.Digest) bool { return r.declares(name) })
		d.keepBefore(before)
		maps.Copy(before, r.Before)
		r.Before, r.Observed, r.Deadline = before, nil, o.deadline(budget)
		t.before = before
		return nil
	})
}

func (o *Owner) deadline(budget time.Duration) time.Time {
	if budget == 0 {
		return time.Time{}
	}
	return o.now().UTC().Add(budget)
}

func (o *Owner) names(paths []string) []string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = o.tree.Name(path)
	}
	return names
}

func (h *head) reserves(id string) bool { return h.ticket(id) != nil || slices.Contains(h.Intents, id) }

// underCommand reports whether a ticket is open for the whole workspace, so that any change may be its effect.
func (h *head) underCommand() bool {
	return slices.ContainsFunc(h.Tickets, func(r reservation) bool { return r.Workspace })
}

func (r reservation) declares(name string) bool {
	_, declared := r.Before[name]
	return declared
}

// author ends a sentence that says how a file was changed.
func (r reservation) author() string {
	if r.Workspace {
		return "by the " + r.Source + ", whose effects outside the workspace are unknown"
	}
	return "by the " + r.Source
}

func (r reservation) describe() string {
	if len(r.Before) == 0 {
		return "the " + r.Source
	}
	return fmt.Sprintf("the %s of %s", r.Source, listSome(sortedNames(r.Before)))
}

// listSome names the first few of a list, and counts the rest.
func listSome(names []string) string { return english.And(english.Abridge(names, 4)) }
