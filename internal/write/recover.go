package write

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/internal/base/patch"
)

// Recover is start-up reconciliation. It finishes interrupted writes, commits the ticket of an apply whose aftercare
// failed, and returns what it did, one line each. With nothing to do it neither locks nor creates anything.
func (w *Writer) Recover(ctx context.Context) (notes []string, err error) {
	return w.recover(ctx, writing, written)
}

// Finish is the part of Recover that a running process needs: it finishes the writes of processes that have died.
func (w *Writer) Finish(ctx context.Context) (notes []string, err error) {
	return w.recover(ctx, writing)
}

func (w *Writer) recover(ctx context.Context, states ...state) (notes []string, err error) {
	var open []*entry
	var claims []claim
	err = w.peek(ctx, func(j journal) (err error) {
		if open, err = j.entries(ctx, states...); err == nil {
			claims, err = j.claims(ctx)
		}
		return err
	})
	if err != nil || len(open)+len(claims) == 0 {
		return nil, err
	}
	err = w.takeTurn(ctx, func(t *turn) error {
		defer func() { notes = t.notes }()
		kept, err := t.journal.entries(ctx, states...) // takeTurn has left none writing
		for _, e := range kept {
			err = errors.Join(err, t.reconcile(e))
		}
		return err
	})
	return notes, err
}

// finishInterrupted runs under the lock, so an entry that is being written belongs to no live writer.
func (t *turn) finishInterrupted(ctx context.Context) error {
	interrupted, err := t.journal.entries(ctx, writing)
	if err != nil {
		return err
	}
	for _, e := range interrupted {
		if err := t.finish(ctx, e); err != nil {
			return fmt.Errorf("recover the interrupted %s: %w", e.describe(), err)
		}
	}
	return nil
}

func (t *turn) finish(ctx context.Context, e *entry) error {
	t.tree.tidy(e.id, e.changes)
	unwritten, edited := t.tree.remaining(e.changes)
	if len(edited) > 0 {
		return t.giveUp(ctx, e, edited)
	}
	if err := t.tree.syncFolders(e.changes); err != nil { // The writer may have died between a rename and its sync.
		return err
	}
	effect, err := t.Gate(e.session).Resume(e.ticket)
	if err != nil && !errors.Is(err, contract.ErrNoTicket) {
		return err
	}
	original := err == nil
	if original {
		defer effect.Abandon()
	}

	switch {
	case len(unwritten) == len(e.changes):
		t.note(e, "had written nothing")
		if original {
			err = release(effect, errors.New("the "+e.source+" was interrupted"))
		}
		if original && err != nil {
			return err
		}
		return t.withdraw(e)
	case original:
		return t.rollForward(ctx, e, unwritten, effect)
	case len(unwritten) == 0:
		t.tree.respellFolders(e.id, e.changes)
		t.note(e, "had written all its files")
		return t.retire(ctx, e)
	}
	// The ticket ended with a memory owner, or was reconciled. The rest needs a new one.
	effect, err = t.reserve(ctx, e)
	if err != nil {
		return err
	}
	defer effect.Abandon()
	if err := t.journal.advance(e, writing); err != nil {
		return errors.Join(err, effect.Retire())
	}
	if _, err := t.tree.replace(e.id, unwritten, t.step); err != nil {
		return errors.Join(err, release(effect, err))
	}
	t.note(e, "has been completed")
	return t.complete(ctx, e, effect)
}

// rollForward writes the remaining files under the original ticket. A restart commits only an apply's ticket.
func (t *turn) rollForward(ctx context.Context, e *entry, unwritten []patch.Change, effect contract.Effect) error {
	if _, err := t.tree.replace(e.id, unwritten, t.step); err != nil {
		return err
	}
	if e.kind == proposalKind {
		t.note(e, "has been completed")
		return t.complete(ctx, e, effect)
	}
	if err := effect.Observe(); err != nil {
		return err
	}
	if e.kind == stagedKind {
		t.note(e, "has been written: "+pendingEffect(e).Error())
		return t.journal.advance(e, written)
	}
	t.note(e, "has been written, and its ticket is pending: run `synthls contract reconcile`")
	return t.journal.drop(e)
}

// giveUp writes nothing, because someone has edited a file since. The ticket stays pending for a person to reconcile.
func (t *turn) giveUp(ctx context.Context, e *entry, edited []string) error {
	conflict := editedError(edited)
	if unwritten, _ := t.tree.remaining(e.changes); len(unwritten) > 0 {
		conflict = fmt.Errorf("%w; still without the change: %s", conflict, strings.Join(patch.Paths(unwritten), ", "))
	}
	t.note(e, "is conflicted: "+conflict.Error())
	if err := t.settleProposal(ctx, e, fmt.Errorf("the apply was interrupted; %w", conflict)); err != nil {
		return err
	}
	return t.withdraw(e)
}

// reconcile looks at a write whose aftercare failed. It writes no file and clears no conflict.
func (t *turn) reconcile(e *entry) error {
	gate := t.Gate(e.session)
	var err error
	if e.kind == stagedKind {
		var effect contract.Effect
		if effect, err = gate.Resume(e.ticket); err == nil {
			effect.Abandon()
			return nil // still open, and waiting for --recovery-only
		}
	} else if unwritten, edited := t.tree.remaining(e.changes); len(unwritten)+len(edited) == 0 {
		if _, err = gate.Recover(e.ticket); err == nil {
			t.notes = append(t.notes, fmt.Sprintf("Committed the ticket of the %s; the proposal stays conflicted", e.describe()))
		}
	}
	if err != nil && !errors.Is(err, contract.ErrNoTicket) {
		return fmt.Errorf("reconcile the %s: %w", e.describe(), err)
	}
	return t.journal.drop(e)
}

func (t *turn) note(e *entry, outcome string) {
	t.notes = append(t.notes, fmt.Sprintf("The interrupted %s %s", e.describe(), outcome))
}

func (e *entry) describe() string {
	if e.kind == proposalKind {
		return "apply of " + e.proposal
	}
	return e.source + " of " + strings.Join(e.paths(), ", ")
}
