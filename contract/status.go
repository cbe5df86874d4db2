package contract

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/synthls/synthls/contract/ledger"
	"github.com/synthls/synthls/internal/base/english"
)

// Readiness says whether the next mutation would be admitted, and what is owed.
type Readiness struct {
	Ready              bool   `json:"ready"`
	Message            string `json:"message"`
	PendingObligations int    `json:"pending_obligations"`
	FailedValidations  int    `json:"failed_validations"` // those with no later attempt
	Saves              Saves  `json:"saves"`
	Revision           int64  `json:"revision"` // changes whenever an obligation does
}

// Saves says what becomes of an editor's next save.
type Saves string

// A storage fault blocks tools, but never a person's save.
const (
	SavesGuarded   Saves = "guarded"   // it gets a ticket
	SavesRefused   Saves = "refused"   // a ticket is pending
	SavesUnguarded Saves = "unguarded" // it goes through with no ticket
)

// Status is Readiness with its details.
type Status struct {
	Readiness
	SessionID    string       `json:"session_id"`
	GenerationID string       `json:"generation_id"` // empty until the session is first used
	Active       bool         `json:"active"`        // something has been ingested
	Epoch        int64        `json:"epoch"`
	Tickets      []OpenTicket `json:"tickets"`
	// NeedsNewLedger says that the ledger is damaged, gone or too new, which plain reconciling cannot mend.
	NeedsNewLedger bool `json:"needs_new_ledger,omitempty"`
	// UnknownEffects counts the commands that were run under a ticket. What they did outside the root is unknown.
	UnknownEffects int `json:"unknown_effects"`
}

// OpenTicket describes a ticket that is in flight or pending.
type OpenTicket struct {
	ID      string   `json:"id"`
	Source  string   `json:"source"`
	Paths   []string `json:"paths"` // WholeWorkspace for a command
	Pending bool     `json:"pending"`
}

// Status reports the session. A ledger that cannot be read is a status too: not ready, unguarded, with the cause.
func (o *Owner) Status() Status {
	o.mu.Lock()
	defer o.mu.Unlock()
	for judged, status := int64(-1), (Status{}); ; {
		if err := o.refresh(); err != nil {
			status = Status{SessionID: o.session, Tickets: []OpenTicket{}, NeedsNewLedger: ledger.Unusable(err)}
			status.Saves, status.Message = SavesUnguarded, err.Error()+unguardedSuffix
			return status
		}
		// A holder in another process may commit and unlock between the read and the look at its lock, so a ticket
		// counts as pending only if the ledger has not moved meanwhile.
		if o.state.Revision == judged {
			return status
		}
		judged, status = o.state.Revision, o.status()
		if len(status.Tickets) == 0 {
			return status
		}
	}
}

const unguardedSuffix = "; until then saves are unguarded, and writes by synthls are blocked"

func (o *Owner) status() Status {
	s := &o.state
	status := Status{
		SessionID: o.session, GenerationID: s.Generation, Active: s.Active, Epoch: s.Epoch,
		Tickets: []OpenTicket{}, UnknownEffects: s.UnknownEffects,
	}
	for _, r := range s.Tickets {
		ticket := OpenTicket{ID: r.ID, Source: r.Source, Paths: sortedNames(r.Before), Pending: !o.inFlight(r)}
		if r.Workspace {
			ticket.Paths = []string{WholeWorkspace}
		}
		status.Tickets = append(status.Tickets, ticket)
	}
	status.PendingObligations, status.FailedValidations = s.counts[Pending], s.counts[Failed]
	blocked := o.blocked(&s.head)
	status.Ready, status.Saves, status.Revision = blocked == nil, SavesGuarded, s.Edition
	// A write waits out a save, but not a command or a write that has stalled.
	lasting := slices.IndexFunc(s.Tickets, func(r reservation) bool {
		return r.Workspace || r.Deadline.IsZero() && o.now().Sub(r.Reserved) > inFlightWait
	})
	switch {
	case len(o.faults) > 0:
		status.Saves, status.Message = SavesUnguarded, blocked.Error()+unguardedSuffix
		status.NeedsNewLedger = ledger.Unusable(blocked)
	case !status.Ready:
		status.Saves, status.Message = SavesRefused, blocked.Error()
	case lasting >= 0:
		status.Ready, status.Message = false, s.Tickets[lasting].busy().Error()
	case !s.Active:
		status.Message = "ready; " + Unknown
	default:
		status.Message = "ready; " + english.Count(status.PendingObligations, "pending obligation")
		if status.FailedValidations > 0 {
			status.Message += ", " + english.Count(status.FailedValidations, "failed validation")
		}
	}
	return status
}

// pollEvery is how soon Watch learns of another process's change, a holder's death or the end of a budget.
const pollEvery = 250 * time.Millisecond

// Watch calls report with the status now, after each step and at each poll, until ctx ends. changed says whether its
// Readiness differs from the last.
func (o *Owner) Watch(ctx context.Context, report func(status Status, changed bool)) {
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	var last Readiness
	for {
		o.mu.Lock()
		changed := o.changed
		o.mu.Unlock()
		status := o.Status()
		report(status, status.Readiness != last)
		last = status.Readiness
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-poll.C:
		}
	}
}

// Owed is all that the contract has open.
type Owed struct {
	Active      bool
	Writes      []Write
	Obligations []Obligation      // those that are pending, or failed with no later attempt, oldest first
	Plans       []SurfacePlan     // what would validate the changes, also for a surface that was declared after them
	Outputs     map[string]string // of the failed validations, by surface
	Unreviewed  map[string]bool   // the files that the reviews are about
	Uncovered   []string
}

// A Write is one that the contract has not ingested.
type Write struct {
	ID, Target, Explanation string
	Pending                 bool // it needs reconciling, where the others need only to end
}

// Owed compares the disk, and lists what is open. It fails while storage has a fault.
func (o *Owner) Owed(ctx context.Context) (owed Owed, err error) {
	undecided, err := o.compareFully(ctx)
	if err != nil {
		return Owed{}, err
	}
	surfaces := o.surfaces()
	err = o.view(func(s *state) error {
		owed = Owed{Active: s.Active, Writes: o.writes(&s.head), Plans: s.plans(o.tree.Root, surfaces), Uncovered: s.uncovered(surfaces)}
		owed.Unreviewed, owed.Outputs = s.unreviewed(), map[string]string{}
		for _, name := range undecided {
			owed.Writes = append(owed.Writes, Write{Target: name, Explanation: "it is being written; wait for that to end"})
		}
		for _, open := range s.open() {
			owed.Obligations = append(owed.Obligations, open.Obligation)
			if open.Status == Failed {
				owed.Outputs[open.Target], _ = o.keptOutput(open) // The failure stands without it.
			}
		}
		return o.fault()
	})
	return owed, err
}

// Writes is the part of Owed that needs no look at the disk, and no more of the ledger than its last step.
func (o *Owner) Writes() (writes []Write, active bool, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	// As in Status, a ticket counts as pending only if the ledger has not moved meanwhile.
	for judged := int64(-1); ; {
		h, err := o.storage.head(&o.state)
		if err != nil {
			return nil, false, fmt.Errorf("%w: %w", ErrPersistence, err)
		}
		if h.Revision == judged {
			return writes, h.Active, o.fault()
		}
		judged, writes = h.Revision, o.writes(&h)
		if len(writes) == 0 {
			return nil, h.Active, o.fault()
		}
	}
}

func (o *Owner) writes(h *head) (writes []Write) {
	for _, r := range h.Tickets {
		if !o.inFlight(r) {
			writes = append(writes, Write{r.ID, WholeWorkspace, r.describe() + " was never settled", true})
		} else if r.Workspace {
			writes = append(writes, Write{r.ID, WholeWorkspace, r.describe() + " is still running; wait for its end", false})
		}
	}
	for _, id := range h.Intents {
		writes = append(writes, Write{id, WholeWorkspace, "the observation was never ingested", true})
	}
	return writes
}
