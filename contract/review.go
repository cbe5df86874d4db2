package contract

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/contract/ledger"
	"github.com/synthls/synthls/internal/base/tree"
)

// Review satisfies the named reviews and unreserved writes, all or none, and returns them. It compares the disk
// first, and refuses the ID of a text that has changed.
func (o *Owner) Review(ctx context.Context, ids ...string) (ObligationList, error) {
	return o.decideNow(ctx, func(d *draft) error {
		for _, id := range ids {
			owed, err := o.byID(d.base, id)
			switch {
			case err != nil:
				return err
			case owed.Status != Pending:
				return fmt.Errorf("obligation %s is already %s", id, owed.Status)
			case owed.Kind == Validation:
				return fmt.Errorf("obligation %s is a validation, which only %s settles", id, o.steps.Rerun)
			}
			d.settle(owed, Satisfied)
		}
		return nil
	})
}

// ReviewAll satisfies every pending review and unreserved write, and returns them. It leaves those of a text that the
// contract had not seen before this call, as no list or diff can have shown it.
func (o *Owner) ReviewAll(ctx context.Context) (ObligationList, error) {
	var seenUpTo int
	err := o.view(func(s *state) error {
		seenUpTo = s.LastObligation
		return nil
	})
	if err != nil {
		return ObligationList{}, err
	}
	var unseen []Obligation
	list, err := o.decideNow(ctx, func(d *draft) error {
		for _, owed := range d.base.open() {
			switch {
			case owed.Kind == Validation:
			case idNumber(owed.ID) > seenUpTo:
				unseen = append(unseen, owed.Obligation)
			default:
				d.settle(owed, Satisfied)
			}
		}
		return nil
	})
	list.Unseen = unseen
	return list, err
}

// ReviewFile records that a person has read one file of a diff, which may share its review with others.
func (o *Owner) ReviewFile(ctx context.Context, shown FileDiff) error {
	_, err := o.decideNow(ctx, func(d *draft) error {
		f, _ := d.file(shown.Path)
		if f.Digest != shown.digest || d.lastReviewed(shown.Path) != shown.was && d.lastReviewed(shown.Path) != "" {
			return OutdatedError{error: fmt.Errorf("that %w: %s has changed since", ErrOutdated, shown.Path)}
		}
		reviews := d.reviewsOf(shown.Path)
		d.markReviewed(shown.Path)
		for _, review := range reviews {
			d.renewOrClose(review, "")
		}
		return nil
	})
	return err
}

// Waive closes a pending obligation, or a failed validation, without satisfying it, and keeps the reason. A waived
// validation lets the files be committed as they stand, but not pushed.
func (o *Owner) Waive(ctx context.Context, id, reason string) (ObligationList, error) {
	reason = strings.TrimSpace(reason)
	if reason == "" {
		return ObligationList{}, errors.New("a waiver needs a reason")
	}
	var plans []SurfacePlan
	list, err := o.decideNow(ctx, func(d *draft) error {
		owed, err := d.openByID(id)
		if err != nil {
			return err
		}
		if owed.Kind == Validation {
			plans = d.base.plans(o.tree.Root, slices.DeleteFunc(slices.Clone(d.surfaces), func(s Surface) bool { return s.ID != owed.Target }))
		}
		owed.Explanation += "; waived: " + reason
		d.settle(owed, Waived)
		return nil
	})
	if err != nil || len(plans) == 0 {
		return list, err
	}
	return list, o.keepWaiver(ctx, plans[0], reason)
}

// decideNow is decide after a comparison with the disk.
func (o *Owner) decideNow(ctx context.Context, step func(*draft) error) (ObligationList, error) {
	if _, err := o.compareFully(ctx); err != nil {
		return ObligationList{}, err
	}
	return o.decide(ctx, step)
}

// decide runs a step that changes obligations, and returns those it changed. Like any mutation it is refused while a
// ticket is pending, because the contract may then not match the files.
func (o *Owner) decide(ctx context.Context, step func(*draft) error) (ObligationList, error) {
	// Looking first keeps a session with no contract from creating a ledger.
	err := o.view(func(s *state) error {
		if !s.Active && len(s.Tickets)+len(s.Intents)+len(o.faults) == 0 {
			return ErrNoContract
		}
		return nil
	})
	if err != nil {
		return ObligationList{}, err
	}
	var decided ObligationList
	var stored *draft
	err = o.mutate(ctx, false, func(d *draft) error {
		if !d.Active {
			return ErrNoContract
		}
		if err := step(d); err != nil {
			return err
		}
		decided, stored = o.list(d.Generation, d.obligations), d
		if len(d.obligations) == 0 {
			return errNothingToDo
		}
		return nil
	})
	if err != nil {
		return ObligationList{}, err
	}
	if repository := o.repository(ctx); repository != nil && stored.Base != "" && len(stored.reviewed) > 0 {
		// The ledger has the review. Without this note, it only would not outlast a stash.
		_ = repository.NoteReviewed(ctx, stored.Base, stored.reviewed)
	}
	return decided, nil
}

// openByID finds an obligation that is still owed.
func (d *draft) openByID(id string) (obligation, error) {
	o, err := d.owner.byID(d.base, id)
	switch last := d.last(o.topic()); {
	case err != nil:
		return o, err
	case o.Status == Failed && last.Number != o.Number:
		return o, fmt.Errorf("obligation %s is already failed, and %s has replaced it", id, last.ID)
	case o.Status != Pending && o.Status != Failed:
		return o, fmt.Errorf("obligation %s is already %s", id, o.Status)
	}
	return o, nil
}

// formerIDs is how many of a review's earlier IDs still lead to it, besides its first.
const formerIDs = 32

// shares reports whether a file is among those of a shared review. Format 1 recorded that only by epochs.
func (f file) shares(o obligation) bool {
	if f.At.IsZero() {
		return f.Epoch > 0 && f.Epoch >= o.Since && f.Epoch <= o.Epoch
	}
	return slices.Contains(f.Shared, o.Number)
}

// reviewsOf returns the pending reviews and unreserved writes that are about a file.
func (d *draft) reviewsOf(name string) (reviews []obligation) {
	f, _ := d.file(name)
	for _, kind := range []Kind{Review, UnreservedWrite} {
		if own := d.last(topic{kind, name}); own.Status == Pending {
			reviews = append(reviews, own)
		}
		if shared := d.last(topic{kind, WholeWorkspace}); shared.Status == Pending && f.shares(shared) {
			reviews = append(reviews, shared)
		}
	}
	return reviews
}

// filesOf returns the files that a review is about, in order.
func (d *draft) filesOf(o obligation) (names []string) {
	if o.Target != WholeWorkspace {
		return []string{o.Target}
	}
	for _, files := range []map[string]file{d.files, d.base.files} {
		for name := range files {
			if f, _ := d.file(name); f.shares(o) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// lastReviewed returns the digest of a file's last reviewed text, or nothing if that is its present one.
func (d *draft) lastReviewed(name string) tree.Digest {
	f, _ := d.file(name)
	if f.Epoch > 0 && f.At.IsZero() && len(d.reviewsOf(name)) > 0 {
		return tree.Unknown // Format 1 did not record it.
	}
	return f.Was
}

// renewOrClose follows a change to one of a pending review's files. closing says why, should none be left to read.
func (d *draft) renewOrClose(o obligation, closing string) {
	left := slices.DeleteFunc(d.filesOf(o), func(name string) bool { return d.lastReviewed(name) == "" })
	switch {
	case o.Protected:
		o = d.renewed(o)
	case len(left) == 0:
		o.Status, o.Explanation, o.Former = Satisfied, o.Explanation+closing, nil
	case o.topic() == topic{UnreservedWrite, WholeWorkspace}:
		o = d.renewed(o)
		o.Explanation = changedUnreserved(left)
	default:
		o = d.renewed(o)
	}
	d.put(o)
}

// renewed gives a review a new ID, unless it got its present one in this step, so that nobody can have read it.
func (d *draft) renewed(o obligation) obligation {
	if d.base.obligations[o.Number].ID == o.ID {
		d.LastObligation++
		o.Former = append(slices.Clone(o.Former[max(len(o.Former)-formerIDs+1, 0):]), idNumber(o.ID))
		o.ID = obligationID(d.LastObligation)
	}
	return o
}

// settle closes an obligation. The texts that a review was of become the last reviewed ones.
func (d *draft) settle(o obligation, status ObligationStatus) {
	if o.Kind != Validation {
		for _, name := range d.filesOf(o) {
			d.markReviewed(name)
		}
	}
	o.Status, o.Former = status, nil
	d.put(o)
}

func (d *draft) markReviewed(name string) {
	if f, ok := d.file(name); ok {
		f.Was, f.Base, f.Shared = "", "", nil
		if f.At.IsZero() { // Format 1 would go on counting it among a shared review's files.
			f.At = d.owner.now().UTC()
		}
		d.files[name], d.reviewed[name] = f, f.Digest
		d.keep(name, f.Digest, d.Base)
	}
}

// maxStepBytes keeps a step short, since the ledger is locked for it.
const maxStepBytes = 16 << 20

// keep stores a file's text, if the disk still has the one with the digest. base is git's, if the text has been reviewed.
func (d *draft) keep(name string, digest tree.Digest, base string) {
	if d.textBytes >= maxStepBytes {
		return
	}
	if content, ok := d.owner.tree.Text(name, digest, ledger.MaxTextBytes); ok {
		d.texts[name] = ledger.Text{Of: string(digest), Base: base, Content: content}
		d.textBytes += d.texts[name].Size()
	}
}

// keepBefore stores those preimages that are the text which the next review will start from.
func (d *draft) keepBefore(before map[string]tree.Digest) {
	for name, digest := range before {
		if expected := d.expected(name); d.lastReviewed(name) == "" && (expected == "" || expected == digest) {
			d.keep(name, digest, "")
		}
	}
}

// LastReviews returns the last reviewed text of each of the files for which one is kept.
func (o *Owner) LastReviews(names []string) map[string]ledger.Text {
	o.mu.Lock()
	defer o.mu.Unlock()
	texts := map[string]ledger.Text{}
	for _, name := range names {
		if text, _ := o.storage.Text(name); text.Base != "" { // A text that cannot be read vouches for nothing.
			texts[name] = text
		}
	}
	return texts
}

// Settled returns those of the files that are on disk as the contract last saw them, and are owed no review. It answers
// only if the contract has followed git up to a base.
func (o *Owner) Settled(base string, names []string) (settled []string, err error) {
	err = o.view(func(s *state) error {
		d := s.draft(o, nil)
		for _, name := range names {
			f, _ := d.file(name)
			// A file that a sparse checkout leaves off the disk was not seen to go, so nobody has read its deletion.
			if d.recorded(name) == tree.Absent && (f.Epoch == 0 || f.Committed) {
				continue
			}
			if s.Base == base && len(d.reviewsOf(name)) == 0 && d.recorded(name).Same(o.tree.Digest(name)) {
				settled = append(settled, name)
			}
		}
		return nil
	})
	return settled, err
}
