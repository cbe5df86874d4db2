package write

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/internal/base/patch"
)

// Staged is a write that is held as a diff.
type Staged struct {
	ID string `json:"id"`
	// Status is "staged", or "pending_effect" for one that is written but whose aftercare is not committed.
	Status    string   `json:"status"`
	Source    string   `json:"source"`
	Paths     []string `json:"paths"`
	CreatedAt string   `json:"created_at"`

	changes []patch.Change
}

// Acceptance says what became of staged writes. With an error, it holds those that were done before it.
type Acceptance struct {
	// Status is "accepted", or "reconciled" if only aftercare was asked for, or "partial" beside an error.
	Status string   `json:"status"`
	IDs    []string `json:"ids"`
	Result
}

func newAcceptance() Acceptance {
	return Acceptance{Status: "partial", IDs: []string{}, Result: Result{Written: []string{}}}
}

// AllStaged stands for every staged write where an id is asked for.
const AllStaged = ""

func pendingEffect(e *entry) error {
	return fmt.Errorf("pending staged effect; use recovery_only=true for aftercare: "+
		"run `synthls staged accept %s --recovery-only`", e.id)
}

// stage holds a write. It takes the place of an earlier one for the same files, which could not be accepted with it.
func (t *turn) stage(ctx context.Context, e *entry) (Result, error) {
	result := Result{Written: []string{}, Warnings: t.notes}
	earlier, err := t.journal.entries(ctx, held)
	if err != nil {
		return Result{}, err
	}
	requested := e.paths()
	e.kind = stagedKind
	e.changes, _ = t.tree.remaining(e.changes)
	if len(e.changes) > 0 {
		if err := t.journal.advance(e, held); err != nil {
			return Result{}, err
		}
		result.Staged = e.id
	}
	for _, old := range earlier {
		if !slices.ContainsFunc(old.paths(), func(path string) bool { return !slices.Contains(requested, path) }) {
			err = errors.Join(err, t.journal.drop(old))
		}
	}
	return result, err
}

// Staged returns one staged write, or all of them, oldest first.
func (w *Writer) Staged(ctx context.Context, id string) ([]Staged, error) {
	var entries []*entry
	err := w.peek(ctx, func(j journal) (err error) {
		entries, err = j.entries(ctx, held, written)
		return err
	})
	if err == nil {
		entries, err = pick(entries, id)
	}
	list := []Staged{}
	for _, e := range entries {
		status := map[state]string{held: "staged", written: "pending_effect"}[e.state]
		list = append(list, Staged{e.id, status, e.source, e.paths(), e.createdAt, e.changes})
	}
	return list, err
}

// StagedDiff is what staged writes change, as a diff and as whole files.
type StagedDiff struct {
	Diff  string         `json:"diff"`
	Files []patch.Change `json:"files"`
}

// DiffStaged returns what one staged write changes, or all of them.
func (w *Writer) DiffStaged(ctx context.Context, id string) (StagedDiff, error) {
	list, err := w.Staged(ctx, id)
	files := []patch.Change{}
	for _, staged := range list {
		files = append(files, staged.changes...)
	}
	return StagedDiff{patch.Unified(files), files}, err
}

// AcceptStaged writes one staged write, or all of them in turn, each under a ticket of its own.
func (w *Writer) AcceptStaged(ctx context.Context, id string) (Acceptance, error) {
	acceptance := newAcceptance()
	err := w.withStaged(ctx, id, func(t *turn, entries []*entry) error {
		if i := slices.IndexFunc(entries, func(e *entry) bool { return e.state == written }); i >= 0 {
			return pendingEffect(entries[i])
		}
		for _, e := range entries {
			result, err := t.perform(ctx, e, t.SessionID, nil)
			if errors.Is(err, ErrEdited) {
				return fmt.Errorf("%w; drop the write with `synthls staged reject %s`, and make it again", err, e.id)
			} else if err != nil {
				return err
			}
			t.notes = nil
			acceptance.add(e.id, result)
		}
		acceptance.Status = "accepted"
		return nil
	})
	w.ripple(ctx, &acceptance.Result)
	return acceptance, err
}

func (a *Acceptance) add(id string, result Result) {
	a.IDs = append(a.IDs, id)
	a.Written = append(a.Written, result.Written...)
	a.Warnings = append(a.Warnings, result.Warnings...)
	if result.Checkpoint != "" {
		a.Checkpoint = result.Checkpoint
	}
}

// RecoverStaged commits the pending ticket of one staged write, or of all that have one. It writes no file and runs
// no follow-up.
func (w *Writer) RecoverStaged(ctx context.Context, id string) (Acceptance, error) {
	acceptance := newAcceptance()
	err := w.withStaged(ctx, id, func(t *turn, entries []*entry) error {
		for _, e := range entries {
			if e.state == held && id != AllStaged {
				return fmt.Errorf("%s has no pending effect to recover: it has not been written; "+
					"accept it without --recovery-only", id)
			}
			if e.state == held {
				continue
			}
			if _, err := t.Gate(e.session).Recover(e.ticket); err != nil && !errors.Is(err, contract.ErrNoTicket) {
				return fmt.Errorf("%w: %w", contract.ErrAftercare, err)
			}
			if err := t.journal.drop(e); err != nil {
				return err
			}
			acceptance.IDs = append(acceptance.IDs, e.id)
		}
		acceptance.Status = "reconciled"
		return nil
	})
	return acceptance, err
}

// RejectStaged drops a staged write.
func (w *Writer) RejectStaged(ctx context.Context, id string) error {
	return w.withStaged(ctx, id, func(t *turn, entries []*entry) error {
		if id == AllStaged {
			return errors.New("name the staged write to reject")
		}
		if entries[0].state == written {
			return pendingEffect(entries[0])
		}
		return t.journal.drop(entries[0])
	})
}

func (w *Writer) withStaged(ctx context.Context, id string, work func(*turn, []*entry) error) error {
	return w.takeTurn(ctx, func(t *turn) error {
		entries, err := t.journal.entries(ctx, held, written)
		if err != nil {
			return err
		}
		if entries, err = pick(entries, id); err != nil {
			return err
		}
		return work(t, entries)
	})
}

func pick(entries []*entry, id string) ([]*entry, error) {
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return e.kind != stagedKind || id != AllStaged && e.id != id })
	if len(entries) == 0 && id != AllStaged {
		return nil, fmt.Errorf("no staged write has the id %q; see `synthls staged list`", id)
	}
	return entries, nil
}
