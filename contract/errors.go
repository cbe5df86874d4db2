package contract

import (
	"errors"
	"fmt"
)

// Refusals of a mutation. Each of the last three comes wrapped in the first.
var (
	ErrAdmission     = errors.New("change contract mutation admission")
	ErrPendingTicket = errors.New("effect observation requires reconciliation")
	ErrPendingIntent = errors.New("change contract mutation requires reconciliation")
	ErrBusy          = errors.New("another mutation is still in flight")
)

// Failures of aftercare. They leave the reservation pending.
var (
	ErrAftercare   = errors.New("persist mutation aftercare")
	ErrEvidence    = errors.New("persist failed direct mutation evidence")
	ErrNotIngested = errors.New("aftercare did not ingest the reserved observation")
	ErrStale       = errors.New("the observation is of an earlier epoch")
	ErrEffect      = errors.New("the ticket cannot be retired unused, because its files have changed")
)

// Misuse of a reservation. They change nothing.
var (
	ErrNotHolder     = errors.New("only the holder of the original ticket can settle it")
	ErrNoTicket      = errors.New("no such ticket is open")
	ErrIntentMissing = errors.New("change contract mutation intent missing")
	ErrDuplicateID   = errors.New("duplicate observation ID")
)

// ErrOutdated refuses the ID that a review had before its text changed again.
var ErrOutdated = errors.New("was the review of an earlier text")

// An OutdatedError is ErrOutdated, with the ID that the review has now if that is known and still pending.
type OutdatedError struct {
	error
	CurrentID string
}

func (e OutdatedError) Unwrap() error { return e.error }

// ErrPersistence is a storage fault. It blocks mutations until the failed aftercare commits or the owner is reopened.
var ErrPersistence = errors.New("change contract persistence failed")

// ErrNoContract means that nothing has been ingested. It does not prove that no reservation exists.
var ErrNoContract = errors.New("no active change contract for this session")

// Unknown is what there is to say of a session with no contract.
const Unknown = "no active change contract for this session, so what is owed is unknown"

func storageFault(cause error) error {
	return fmt.Errorf("change contract snapshot write failed: %w: %w", ErrPersistence, cause)
}

func refusal(reason error, format string, args ...any) error {
	return fmt.Errorf("%w: %w: %s", ErrAdmission, reason, fmt.Sprintf(format, args...))
}
