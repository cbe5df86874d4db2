package write

import (
	"context"
	"errors"
	"fmt"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/internal/base/disk"
	"github.com/synthls/synthls/internal/base/patch"
)

// Request is a direct write, such as a review bundle with its witness.
type Request struct {
	// Source is what writes, as a noun for messages: "review bundle".
	Source string
	Files  []File
	// AllowOutside admits paths outside the root. It is only for paths that the user typed.
	AllowOutside bool
	// Unguarded takes no ticket. It is only for a file that the contract then adopts into its baseline.
	Unguarded bool
}

// File is the new content of one file.
type File struct {
	Path    string // absolute or root-relative
	Content string
	// Was, if set, is the text that Content was made from. The write is refused if the file no longer holds it.
	Was *string
	// New refuses the write if the file exists.
	New bool
}

// Write gives all the files their content or none, creating folders and keeping modes. In staged mode it holds
// them as a diff instead.
func (w *Writer) Write(ctx context.Context, request Request) (result Result, err error) {
	err = w.takeTurn(ctx, func(t *turn) error {
		e := newEntry(directKind, request.Source)
		e.unguarded = request.Unguarded
		if e.changes, err = t.plan(request); err != nil {
			return err
		}
		if t.Staging {
			result, err = t.stage(ctx, e)
		} else {
			result, err = t.perform(ctx, e, t.SessionID, nil)
		}
		return err
	})
	if err == nil {
		w.ripple(ctx, &result)
	}
	return result, err
}

// Proposal is an accepted change.
type Proposal struct {
	ID        string
	SessionID string
	Changes   []patch.Change
	// Ready is asked once the ticket is held, and may refuse.
	Ready func() error
}

// Apply writes a proposal and reports its end to Options.SettleProposal. It is never staged, as acceptance was the
// review.
func (w *Writer) Apply(ctx context.Context, proposal Proposal) (result Result, err error) {
	err = w.takeTurn(ctx, func(t *turn) error {
		e := newEntry(proposalKind, "proposal apply")
		e.proposal, e.changes = proposal.ID, proposal.Changes
		// What was measured, accepted and perhaps signed is these very paths, not where a link may now lead.
		for _, change := range e.changes {
			if target, err := t.tree.resolve(change.Path, false); err != nil {
				return fmt.Errorf("apply refused: %w", err)
			} else if !disk.SameName(t.tree.path(target), t.tree.path(change.Path)) {
				return fmt.Errorf("apply refused: %s has become a link to %s", change.Path, target)
			}
		}
		if err := t.tree.checkDistinct(e.changes); err != nil {
			return fmt.Errorf("apply refused: %w", err)
		}
		result, err = t.perform(ctx, e, proposal.SessionID, proposal.Ready)
		return err
	})
	if err == nil {
		w.ripple(ctx, &result)
	}
	return result, err
}

// plan turns a request into changes from what the files hold now.
func (t *turn) plan(request Request) ([]patch.Change, error) {
	var changes []patch.Change
	taken := map[string]bool{}
	for _, file := range request.Files {
		path, err := t.tree.resolve(file.Path, request.AllowOutside)
		if err != nil {
			return nil, err
		}
		// Two outputs that differ only in case would be one file on most people's disks.
		if taken[disk.Fold(path)] {
			return nil, fmt.Errorf("%s would be written twice; give each output a file of its own", path)
		}
		taken[disk.Fold(path)] = true
		now, err := t.tree.read(path)
		if err != nil {
			return nil, disk.Explain(err)
		}
		if file.Was != nil && (!now.Exists || now.Content != *file.Was) || file.New && now.Exists {
			return nil, editedError([]string{path})
		}
		changes = append(changes, patch.Between(path, now, patch.Image{Exists: true, Content: file.Content}))
	}
	return changes, nil
}

// perform takes a write through its life: reserve, journal, replace the files, commit aftercare, follow up.
func (t *turn) perform(ctx context.Context, e *entry, session string, ready func() error) (Result, error) {
	e.session = session
	effect, err := t.reserve(ctx, e)
	if err != nil {
		return Result{}, err
	}
	defer effect.Abandon()
	t.step("reserved")

	unwritten, err := t.begin(e, ready)
	if err != nil {
		return Result{}, errors.Join(err, release(effect, err))
	}
	if intact, err := t.tree.replace(e.id, unwritten, t.step); intact && err != nil {
		return Result{}, errors.Join(err, release(effect, err), t.withdraw(e))
	} else if err != nil {
		// What could not be undone is finished, or declared a conflict, as after a kill.
		unclean := fmt.Errorf("the %s did not end cleanly: %w", e.source, err)
		return Result{}, errors.Join(unclean, effect.Fail(err), t.finish(ctx, e))
	}

	result := Result{Written: patch.Paths(unwritten), Warnings: t.notes}
	if err := t.complete(ctx, e, effect); err != nil {
		return result, err
	}
	t.autoCheckpoint(ctx, e.source, &result)
	return result, nil
}

// begin makes the last checks, and journals the write. It returns the changes that the files do not have yet.
func (t *turn) begin(e *entry, ready func() error) ([]patch.Change, error) {
	if ready != nil {
		if err := ready(); err != nil {
			return nil, err
		}
	}
	unwritten, edited := t.tree.remaining(e.changes)
	if len(edited) > 0 {
		if _, err := t.tree.read(edited[0]); err != nil { // It may only be out of reach.
			return nil, fmt.Errorf("read %s: %w", edited[0], disk.Explain(err))
		}
		return nil, editedError(edited)
	}
	// A file that needs no write must not look to recovery like one that has had it.
	if e.kind == directKind {
		e.changes = unwritten
	}
	if len(unwritten) == 0 {
		return nil, nil
	}
	defer t.step("journaled")
	return unwritten, t.journal.advance(e, writing)
}

// release ends the ticket of a write that left no trace. If its files changed all the same, they need review.
func release(effect contract.Effect, cause error) error {
	err := effect.Retire()
	if errors.Is(err, contract.ErrEffect) {
		return effect.Fail(cause)
	}
	return err
}

// withdraw takes back the entry of a write that did not happen.
func (t *turn) withdraw(e *entry) error {
	if e.kind == stagedKind {
		return t.journal.advance(e, held)
	}
	return t.journal.drop(e)
}

// complete commits the aftercare of a write whose files are all new.
func (t *turn) complete(ctx context.Context, e *entry, effect contract.Effect) error {
	t.tree.respellFolders(e.id, e.changes)
	if e.kind != directKind {
		// With the observation stored, a later commit of this ticket need not be uncertain.
		if err := effect.Observe(); err != nil {
			return t.keepForRecovery(ctx, e, err)
		}
		t.step("observed")
	}
	if err := effect.Settle(); err != nil {
		return t.keepForRecovery(ctx, e, err)
	}
	t.step("committed")
	return t.retire(ctx, e)
}

// retire closes the records of a write that is complete.
func (t *turn) retire(ctx context.Context, e *entry) error {
	if err := t.settleProposal(ctx, e, nil); err != nil {
		return fmt.Errorf("the files are written, but the proposal is not yet marked applied: %w", err)
	}
	t.step("settled")
	return t.journal.drop(e)
}

// keepForRecovery records a write whose aftercare failed. Its files stay, and its ticket is pending.
func (t *turn) keepForRecovery(ctx context.Context, e *entry, cause error) error {
	switch e.kind {
	case proposalKind:
		cause = fmt.Errorf("persist proposal mutation aftercare: the files are written and proposal %s is conflicted: %w",
			e.proposal, cause)
		return errors.Join(cause, t.settleProposal(ctx, e, cause), t.journal.advance(e, written))
	case stagedKind:
		return errors.Join(cause, pendingEffect(e), t.journal.advance(e, written))
	}
	return errors.Join(cause, t.journal.drop(e))
}

func (t *turn) settleProposal(ctx context.Context, e *entry, conflict error) error {
	if e.kind != proposalKind {
		return nil
	}
	return t.SettleProposal(context.WithoutCancel(ctx), e.proposal, conflict)
}
