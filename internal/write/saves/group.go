package saves

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/internal/base/tree"
)

// A group is the one ticket that overlapping saves share.
type group struct {
	ticket  *contract.Ticket
	members map[string]*member
	pending bool // a file changed and its save was never reported
	timer   alarm
}

type member struct {
	digest   tree.Digest // what it held when last reserved or saved
	stamp    tree.Stamp  // from just after its preimage was taken
	deadline time.Time
	awaited  bool // its save has not been reported
	saved    bool // one has been, at some time
	overlaps int  // saves that were reserved after a write, and before its report
	// disowned means that the next save will not be the reserved one, because the editor was told that it had no ticket.
	disowned bool
}

func (b *Boundary) reserve(source string, names []string) Admission {
	if len(names) == 0 {
		return Admission{Admitted: true}
	}
	b.advance(time.Now())
	for _, name := range names {
		delete(b.late, name)
	}
	if err := b.join(source, names); err != nil {
		b.disown(names)
		if errors.Is(err, contract.ErrPersistence) {
			return Unguarded(err)
		}
		return Admission{Message: err.Error()}
	}
	for _, name := range names {
		m := b.group.members[name]
		if m == nil {
			m = &member{digest: b.Tree.Digest(name)}
			b.group.members[name] = m
		}
		// One save may be reserved twice, but no write comes between those two.
		stamp := b.Tree.Stamp(name)
		if m.awaited && !m.disowned && (stamp != m.stamp || b.Tree.Digest(name) != m.digest && m.overlaps == 0) {
			m.overlaps++
		}
		m.stamp = stamp
		m.deadline, m.awaited, m.disowned = time.Now().Add(budget), true, false
	}
	b.advance(time.Now())
	return Admission{Admitted: true}
}

// join extends the ticket in flight, or else reserves a new one.
func (b *Boundary) join(source string, names []string) error {
	if g := b.group; g != nil && !g.pending {
		if err := g.ticket.Extend(names, budget+grace); !errors.Is(err, contract.ErrNoTicket) {
			return err
		}
	}
	request := contract.Request{Source: source, Paths: names, Budget: budget + grace, Concurrent: true}
	ticket, err := b.Owner.Reserve(context.Background(), request)
	if err != nil {
		return err
	}
	b.dissolve() // Being admitted shows that a former ticket has been reconciled.
	b.group = &group{ticket: ticket, members: map[string]*member{}}
	return nil
}

func (b *Boundary) disown(names []string) {
	for _, name := range names {
		if b.group != nil && b.group.members[name] != nil {
			b.group.members[name].disowned = true
		}
	}
}

// written sorts reported writes into the reserved, the late and the unreserved.
func (b *Boundary) written(paths []string) {
	var late []string
	reserved := false
	for _, name := range b.reported(paths) {
		var m *member
		if b.group != nil {
			m = b.group.members[name]
		}
		switch {
		case m != nil && m.overlaps > 0 && !m.disowned:
			m.overlaps--
			m.digest, m.saved, reserved = b.Tree.Digest(name), true, true
		case m != nil && m.awaited && !m.disowned:
			digest := b.Tree.Digest(name)
			// No write followed the reservation, so one came before it: the editor tired of a stalled server.
			if digest == m.digest && b.Tree.Stamp(name) == m.stamp && !m.saved && digest != b.opened[name] {
				b.burst.add(name, certain)
			}
			m.digest, m.awaited, m.saved, reserved = digest, false, true, true
		case m != nil && !m.disowned && !b.group.pending:
			m.digest = b.Tree.Digest(name) // reported twice, with the ticket still in flight
		case time.Now().Before(b.late[name]):
			late = append(late, name)
			delete(b.late, name)
		default:
			if m != nil && !b.group.pending { // Its reservation came too late to see the preimage.
				m.digest, m.awaited, m.saved, reserved = b.Tree.Digest(name), false, true, true
			}
			if m != nil || b.Guards(name) {
				b.burst.add(name, certain)
			}
		}
	}
	if len(late) > 0 && b.Owner.RecordUnreserved(late) != nil {
		for _, name := range late {
			b.burst.add(name, certain)
		}
	}
	b.recordCertain()
	if reserved {
		b.group.pending = false // A late report gives the ticket another chance to commit.
		b.advance(time.Now())
	}
}

// reported returns the names that the editor means. Of a folder that is gone, those are the ones it reserved.
func (b *Boundary) reported(paths []string) []string {
	names := b.scope(Intent{Paths: paths})
	expected := slices.Collect(maps.Keys(b.late))
	if b.group != nil {
		expected = slices.AppendSeq(expected, maps.Keys(b.group.members))
	}
	for _, path := range paths {
		folder, ok := b.Name(path)
		if !ok || b.Tree.HasFile(folder) {
			continue
		}
		for _, name := range expected {
			if strings.HasPrefix(name, folder+"/") {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// advance ends the group once each of its saves has been reported or has run out of budget.
func (b *Boundary) advance(now time.Time) {
	g := b.group
	if g == nil || g.pending {
		return
	}
	used := false
	for _, m := range g.members {
		if m.awaited && now.Before(m.deadline) {
			g.timer.set(&b.queue, m.deadline.Sub(now), func() { b.advance(time.Now()) })
			return
		}
		used = used || m.saved
	}
	for name, m := range g.members {
		if m.awaited && b.Tree.Digest(name) != m.digest {
			// If this fails, reconciling observes afresh. The owner shows the fault.
			_ = g.ticket.Observe()
			g.ticket.Abandon()
			g.pending = true
			return
		}
	}
	var err error
	if used {
		err = g.ticket.Settle()
	} else {
		err = g.ticket.Retire()
	}
	g.pending = errors.Is(err, contract.ErrEffect)
	if g.pending {
		return
	}
	// Any other failure has left the ticket pending in the ledger, which the owner's readiness shows.
	maps.DeleteFunc(b.late, func(_ string, until time.Time) bool { return now.After(until) })
	var late []string
	for name, m := range g.members {
		if m.awaited && !m.disowned {
			late, b.late[name] = append(late, name), now.Add(lateLimit)
		}
	}
	if len(late) > 0 {
		_ = b.Owner.Await(late, now.Add(lateLimit)) // The owner shows a fault.
	}
	b.dissolve()
}

func (b *Boundary) dissolve() {
	if g := b.group; g != nil {
		g.timer.stop()
		g.ticket.Abandon()
		b.group = nil
	}
}
