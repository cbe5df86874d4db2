package admission

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/base/database"
	"github.com/synthls/synthls/synth/internal/store"
)

// Decision is the parent outcome for one state of the source.
type Decision struct {
	Accepted bool `json:"accepted"`
	// SourceDigest is empty if the contract's source could not be read.
	SourceDigest string     `json:"source_digest"`
	Residuals    []Residual `json:"residuals"`
	Root         string     `json:"root"`
	DecidedAt    string     `json:"decided_at"`
}

// Residual is one thing that stands between a contract and acceptance.
type Residual struct {
	// Obligation is empty for a residual of the contract as a whole.
	Obligation string `json:"obligation,omitempty"`
	Reason     Reason `json:"reason"`
	Detail     string `json:"detail"`
}

// Reason classifies a residual.
type Reason string

// The reasons.
const (
	ReasonMissing      Reason = "missing"
	ReasonStale        Reason = "stale"
	ReasonFailed       Reason = "failed"
	ReasonUnknown      Reason = "unknown"
	ReasonUnverifiable Reason = "unverifiable"
	ReasonExpired      Reason = "expired"
)

// Decide works out the outcome afresh, from the present source, signers and time, and stores it. An objective that is
// not accepted is a Decision with residuals, not an error.
func (c *Controller) Decide(ctx context.Context, id string) (Decision, error) {
	decision := Decision{Root: id, DecidedAt: store.Now(), Residuals: []Residual{}}
	err := database.Transact(ctx, c.db, func(tx *sql.Tx) error {
		if err := c.weigh(ctx, tx, &decision); err != nil {
			return err
		}
		decision.Accepted = len(decision.Residuals) == 0
		key, err := c.keyOf(ctx, tx, id)
		if err != nil {
			return err
		}
		return store.Insert(ctx, tx, `INSERT INTO decisions (record, root) VALUES (?, ?)`, decision, key)
	})
	if err != nil {
		return Decision{}, err
	}
	return decision, nil
}

// weigh fills in the decision's digest and residuals.
func (c *Controller) weigh(ctx context.Context, tx *sql.Tx, decision *Decision) error {
	remains := func(reason Reason, cause error) {
		decision.Residuals = append(decision.Residuals, Residual{Reason: reason, Detail: cause.Error()})
	}
	root, err := c.storedRoot(ctx, tx, decision.Root)
	if errors.Is(err, errNoRoot) {
		return err
	} else if err != nil {
		remains(ReasonUnverifiable, err)
		return nil
	}
	switch err := c.inForce(ctx, tx, root); {
	case errors.Is(err, errForeign):
		return err // a command run in the wrong place says nothing about the objective
	case errors.Is(err, errExpired):
		remains(ReasonExpired, err)
	case err != nil:
		remains(ReasonUnverifiable, err)
	}
	if decision.SourceDigest, err = c.sourceDigest(ctx, tx, root.Contract); err != nil {
		remains(ReasonUnverifiable, err)
		return nil
	}

	allowed, err := c.loadSigners(ctx, tx)
	if err != nil {
		return err
	}
	receipts, altered, err := storedReceipts(ctx, tx, root)
	if err != nil {
		return err
	}
	for _, fault := range altered { // it may have been a failure
		remains(ReasonUnverifiable, fmt.Errorf("stored evidence has been altered: %w", fault))
	}
	for _, obligation := range root.Contract.obligationIDs() {
		if reason, detail := shortfall(obligation, decision.SourceDigest, receipts, allowed); reason != "" {
			decision.Residuals = append(decision.Residuals, Residual{obligation, reason, detail})
		}
	}
	return nil
}

// shortfall says why an obligation is not met for a digest. The reason is empty if it is met.
func shortfall(obligation, digest string, receipts []Receipt, allowed signers) (Reason, string) {
	present := about(receipts, obligation, digest)
	if i := slices.IndexFunc(present, Receipt.failed); i >= 0 {
		return ReasonFailed, present[i].Signer + " found it failed, which is final for this source digest"
	}
	for _, receipt := range slices.Backward(present) {
		switch {
		case allowed.permit(receipt.key, evidenceRole) != nil:
		case receipt.Result == Passed:
			return "", ""
		default:
			return ReasonUnknown, receipt.Signer + " could not tell; it needs a new passing result"
		}
	}
	if len(present) > 0 {
		return ReasonUnverifiable, "its evidence is by " + present[0].Signer + ", which is no longer an evidence signer"
	}
	for _, receipt := range slices.Backward(receipts) {
		if receipt.Obligation == obligation {
			return ReasonStale, "its last evidence is for another source digest, " + receipt.SourceDigest
		}
	}
	return ReasonMissing, "no evidence has been recorded"
}
