package proposal

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/synthls/synthls/internal/base/database"
	"github.com/synthls/synthls/synth/internal/store"
)

// Accept records approval, with an optional note. It writes no file of the workspace.
func (s *Store) Accept(ctx context.Context, id, note string) (History, error) {
	return s.decide(ctx, id, Accepted, note)
}

// Reject closes a proposal that has not been applied, with an optional reason.
func (s *Store) Reject(ctx context.Context, id, reason string) (History, error) {
	return s.decide(ctx, id, Rejected, reason)
}

// decide may be repeated: saying the same thing twice is no error, and no second event.
func (s *Store) decide(ctx context.Context, id string, next Status, detail string) (history History, err error) {
	unlock, err := s.lockDecisions(ctx)
	if err != nil {
		return History{}, err
	}
	defer unlock()
	err = database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		if history, err = s.loadHistory(ctx, tx, id); err != nil || history.Status == next {
			return err
		}
		if err := s.move(ctx, tx, id, next, detail); err != nil {
			return err
		}
		history, err = s.loadHistory(ctx, tx, id)
		return err
	})
	return history, err
}

// move makes a transition, if the proposal's status allows it.
func (s *Store) move(ctx context.Context, tx *sql.Tx, id string, next Status, detail string) error {
	p, err := s.loadProposal(ctx, tx, id)
	if err != nil {
		return err
	}
	if !p.Status.CanBecome(next) {
		return refusal(p, next)
	}
	return s.record(ctx, tx, id, transition(next, detail))
}

func transition(next Status, detail string) Event {
	return Event{Kind: string(next), Status: next, At: store.Now(), Detail: detail}
}

// record is the only way that a status changes, so each change has its event. A proposal without an owner becomes
// that of the workspace in which it is applied.
func (s *Store) record(ctx context.Context, tx *sql.Tx, id string, event Event) error {
	_, err := tx.ExecContext(ctx, `UPDATE proposals SET status = ?1, owner = iif(owner = '' AND ?1 = ?2, ?3, owner) WHERE id = ?4`,
		event.Status, Applied, s.owner, id)
	if err != nil {
		return err
	}
	return store.Insert(ctx, tx, `INSERT INTO events (event, proposal) VALUES (?, ?)`, event, id)
}

// Hold returns an accepted, unaltered proposal for writing, and keeps every other decision out until release. The
// caller checks its preimage, writes it, and tells Settle.
func (s *Store) Hold(ctx context.Context, id string) (retained Retained, release func(), err error) {
	if release, err = s.lockDecisions(ctx); err != nil {
		return Retained{}, nil, err
	}
	p, err := s.loadProposal(ctx, s.db, id)
	if err == nil && !p.Status.CanBecome(Applied) {
		err = refusal(p, Applied)
	} else if err == nil {
		retained, err = s.Verified(ctx, id)
		err = refuseApply(err)
	}
	if err != nil {
		release()
		return Retained{}, nil, err
	}
	return retained, release, nil
}

// Ready refuses an apply to a workspace that is not as it was measured.
func (r Retained) Ready(root string) error { return refuseApply(r.CheckPreimage(root)) }

func refuseApply(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("apply refused: %w", cause)
}

// WriteFunc makes all of a proposal's changes or none. It calls ready just before, and gives up if that fails.
type WriteFunc func(ctx context.Context, proposal Retained, ready func() error) error

// Apply holds, writes and settles a proposal, for a writer that keeps no journal of its own. A refusal leaves the
// proposal accepted.
func (s *Store) Apply(ctx context.Context, id, root string, write WriteFunc) error {
	retained, release, err := s.Hold(ctx, id)
	if err != nil {
		return err
	}
	defer release()
	if err := write(ctx, retained, func() error { return retained.Ready(root) }); err != nil {
		return err
	}
	return s.Settle(context.WithoutCancel(ctx), id, nil)
}

// Settle records how an apply ended: Applied, or Conflicted with the cause. It reports a fact, so no status refuses
// it, but the first report stands: recovery may repeat one, and never clears a conflict.
func (s *Store) Settle(ctx context.Context, id string, conflict error) error {
	return database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		p, err := s.loadProposal(ctx, tx, id)
		switch {
		case err != nil || p.Status == Applied || p.Status == Conflicted:
			return err
		case conflict != nil:
			return s.record(ctx, tx, id, transition(Conflicted, conflict.Error()))
		}
		return s.record(ctx, tx, id, transition(Applied, "parent verification remains required"))
	})
}
