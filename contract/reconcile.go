package contract

import (
	"context"
	"maps"
	"slices"

	"github.com/synthls/synthls/contract/scan"
	"github.com/synthls/synthls/internal/base/tree"
)

// Reconciliation says what Reconcile did.
type Reconciliation struct {
	Committed []Recovered `json:"committed"`
	Reopened  bool        `json:"reopened"`            // a storage fault was cleared
	SetAside  string      `json:"set_aside,omitempty"` // what became of a ledger that could not be used
}

// Recovered is one pending reservation that has been committed.
type Recovered struct {
	ID        string   `json:"id"`
	Source    string   `json:"source"`
	Paths     []string `json:"paths"`
	Uncertain bool     `json:"uncertain"` // its effect could not be told from later changes
}

// Reconcile reopens the owner and commits every pending reservation. It writes no workspace file, and leaves tickets
// in flight to their holders. With newLedger, a ledger that is damaged, gone or too new is set aside, and the new one
// starts with a review of the whole workspace; a sound ledger is kept.
func (o *Owner) Reconcile(newLedger bool) (Reconciliation, error) {
	result := Reconciliation{Committed: []Recovered{}}
	if err := o.reopen(newLedger, &result); err != nil {
		return Reconciliation{}, err
	}
	err := o.view(func(s *state) error {
		if !s.Active && len(s.Tickets)+len(s.Intents) == 0 && !result.Reopened && result.SetAside == "" {
			return ErrNoContract
		}
		return nil
	})
	if err != nil {
		return Reconciliation{}, err
	}
	// The step is stored even when it has nothing to commit, which shows that storage works again.
	err = o.update("", func(d *draft) error {
		if result.SetAside != "" {
			d.doubtWorkspace("a new ledger was started", "what the former one held is unknown")
		}
		for _, r := range slices.Clone(d.Tickets) {
			if !o.inFlight(r) {
				result.Committed = append(result.Committed, o.recover(d, r))
			}
		}
		for _, id := range d.Intents {
			d.doubtWorkspace("observation "+id+" was never ingested", "it does not say which files it was for")
			result.Committed = append(result.Committed,
				Recovered{ID: id, Source: "opaque observation", Paths: []string{}, Uncertain: true})
		}
		d.Intents = nil
		return nil
	})
	if err != nil {
		return Reconciliation{}, err
	}
	return result, nil
}

// Recover is Reconcile for one ticket, whose ID a tool journaled. It returns ErrNoTicket if that is no longer open.
func (o *Owner) Recover(id string) (recovered Recovered, err error) {
	err = o.updatePending(id, func(d *draft, r *reservation) error {
		recovered = o.recover(d, *r)
		return nil
	})
	return recovered, err
}

func (o *Owner) reopen(newLedger bool, result *Reconciliation) (err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if result.SetAside, err = o.storage.reopen(newLedger); err != nil {
		return storageFault(err)
	}
	result.Reopened = len(o.faults) > 0
	clear(o.faults)
	return nil
}

// recover commits a pending reservation: by its recorded observation if the files still match that, and otherwise
// by a new one, which cannot tell the effect from what came after.
func (o *Owner) recover(d *draft, r reservation) Recovered {
	doubt := ""
	switch {
	case r.Observed != nil:
		if moved := o.moved(r.Observed.After); len(moved) > 0 {
			doubt = "uncertain: " + listSome(sortedNames(moved)) + " moved on after the observation"
			after := maps.Clone(r.Observed.After)
			maps.Copy(after, moved)
			r.Observed = &observation{After: after}
		}
	case r.Workspace:
		doubt = "uncertain: it was interrupted, and observed only at reconciliation"
		r.Observed = &observation{After: o.effectOfCommand(d, r)}
	default:
		r.Observed = &observation{After: o.moved(r.Before)}
		if len(r.Observed.After) > 0 {
			doubt = "uncertain: it was interrupted, and observed only at reconciliation"
		}
	}
	d.nextEpoch()
	d.commit(r, doubt)
	paths := append([]string{}, sortedNames(r.Observed.After)...)
	return Recovered{ID: r.ID, Source: r.Source, Paths: paths, Uncertain: doubt != ""}
}

// effectOfCommand returns what an interrupted command may have changed: what was written since it began, and what else
// differs from the contract, such as a file that is gone.
func (o *Owner) effectOfCommand(d *draft, r reservation) map[string]tree.Digest {
	seen := o.tree.Digests(o.tree.WrittenSince(r.Reserved))
	if o.scope != nil {
		found, _ := scan.Disk(context.Background(), o.tree, d.base.known(), d.Scope.matcher(d.surfaces)) // or the next comparison finds them
		for name, state := range found.States {
			seen[name] = state.Digest
		}
	}
	maps.DeleteFunc(seen, func(name string, digest tree.Digest) bool { return digest.Same(d.expected(name)) })
	return seen
}

func (d *draft) doubtWorkspace(event, doubt string) {
	d.nextEpoch()
	d.Active = true
	d.oweReview(Review, WholeWorkspace, "review the whole workspace: "+event, "uncertain: "+doubt)
}
