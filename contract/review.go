package contract

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Review satisfies the named reviews and unreserved writes, all or none, and returns them.
func (o *Owner) Review(ctx context.Context, ids ...string) (ObligationList, error) {
	return o.decide(ctx, func(d *draft) error {
		for _, id := range ids {
			owed, err := d.base.pendingByID(id)
			if err != nil {
				return err
			}
			if owed.Kind == Validation {
				return fmt.Errorf("obligation %s is a validation, which only `synthls contract rerun` settles", id)
			}
			owed.Status = Satisfied
			d.put(owed)
		}
		return nil
	})
}

// ReviewAll satisfies every pending review and unreserved write, and returns them.
func (o *Owner) ReviewAll(ctx context.Context) (ObligationList, error) {
	return o.decide(ctx, func(d *draft) error {
		for _, owed := range d.base.open() {
			if owed.Kind != Validation {
				owed.Status = Satisfied
				d.put(owed)
			}
		}
		return nil
	})
}

// Waive closes a pending obligation without satisfying it, and keeps the reason.
func (o *Owner) Waive(ctx context.Context, id, reason string) (ObligationList, error) {
	if reason = strings.TrimSpace(reason); reason == "" {
		return ObligationList{}, errors.New("a waiver needs a reason")
	}
	return o.decide(ctx, func(d *draft) error {
		owed, err := d.base.pendingByID(id)
		if err != nil {
			return err
		}
		owed.Status, owed.Explanation = Waived, owed.Explanation+"; waived: "+reason
		d.put(owed)
		return nil
	})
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
	err = o.mutate(ctx, false, func(d *draft) error {
		if !d.Active {
			return ErrNoContract
		}
		if err := step(d); err != nil {
			return err
		}
		if decided = o.list(d.Generation, d.obligations); len(d.obligations) == 0 {
			return errNothingToDo
		}
		return nil
	})
	if err != nil {
		return ObligationList{}, err
	}
	return decided, nil
}

func (s *state) pendingByID(id string) (obligation, error) {
	number, _ := strconv.Atoi(strings.TrimPrefix(id, "ob-"))
	o, ok := s.obligations[number]
	switch {
	case !ok || o.ID != id:
		return o, fmt.Errorf("no obligation %q in this contract; `synthls contract obligations` lists them", id)
	case o.Status != Pending:
		return o, fmt.Errorf("obligation %s is already %s", id, o.Status)
	}
	return o, nil
}
