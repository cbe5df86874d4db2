package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/synthls/synthls/contract"
)

// Obligations lists the session's contract.
func (a *App) Obligations() (contract.ObligationList, error) {
	return withOwner(a, (*contract.Owner).Obligations)
}

// Preflight reports what is owed and what would validate it. It runs nothing.
func (a *App) Preflight() (contract.Preflight, error) {
	return withOwner(a, (*contract.Owner).Preflight)
}

// Rerun runs the pending validations.
func (a *App) Rerun(ctx context.Context, options contract.RerunOptions) (contract.RerunReport, error) {
	return withOwner(a, func(o *contract.Owner) (contract.RerunReport, error) { return o.Rerun(ctx, options) })
}

// RerunSession is Rerun for a named session.
func (a *App) RerunSession(ctx context.Context, id string, options contract.RerunOptions) (contract.RerunReport, error) {
	owner, err := a.sessionOwner(id)
	if err != nil {
		return contract.RerunReport{}, err
	}
	return owner.Rerun(ctx, options)
}

// ReviewObligations satisfies the named reviews and unreserved writes, or all of them.
func (a *App) ReviewObligations(ctx context.Context, all bool, ids ...string) (contract.ObligationList, error) {
	return withOwner(a, func(o *contract.Owner) (contract.ObligationList, error) {
		if all {
			return o.ReviewAll(ctx)
		}
		return o.Review(ctx, ids...)
	})
}

// Waive closes an obligation for a reason.
func (a *App) Waive(ctx context.Context, id, reason string) (contract.ObligationList, error) {
	return withOwner(a, func(o *contract.Owner) (contract.ObligationList, error) { return o.Waive(ctx, id, reason) })
}

// Reconciled is what reconciling did, and the status that it left.
type Reconciled struct {
	contract.Reconciliation
	ContractStatus
	Notes []string `json:"notes,omitempty"` // on writes that had been interrupted
}

// Reconcile finishes any write that was interrupted, and then does ReconcileLedger.
func (a *App) Reconcile(ctx context.Context, newLedger bool) (Reconciled, error) {
	// A write whose process has died must end under its own ticket. If it cannot, that must not keep the session blocked.
	notes, err := a.Writer().Finish(ctx)
	if err != nil {
		notes = append(notes, err.Error())
	}
	done, err := a.ReconcileLedger(newLedger)
	done.Notes = notes
	return done, err
}

// ReconcileLedger commits every pending ticket and clears storage faults. It runs nothing and writes no workspace file.
func (a *App) ReconcileLedger(newLedger bool) (Reconciled, error) {
	done, err := withOwner(a, func(o *contract.Owner) (contract.Reconciliation, error) { return o.Reconcile(newLedger) })
	if err != nil {
		return Reconciled{}, err
	}
	return Reconciled{Reconciliation: done, ContractStatus: a.ContractStatus()}, nil
}

// withOwner asks the session's owner. Having no contract in memory must not hide that one is saved.
func withOwner[T any](a *App, ask func(*contract.Owner) (T, error)) (answer T, err error) {
	owner, err := a.Contract()
	if err != nil {
		return answer, err
	}
	answer, err = ask(owner)
	if config := a.Config(); errors.Is(err, contract.ErrNoContract) && !config.FileStore &&
		contract.HasLedger(config.DataDirectory) {
		err = fmt.Errorf("%w; a saved ledger in %s is not in use in memory mode",
			err, contract.LedgerFolder(config.DataDirectory))
	}
	return answer, err
}

// PendingFor returns what a file still owes a reviewer. A contract that cannot be read owes nothing that is known.
func (a *App) PendingFor(path string) []contract.Obligation {
	name, _ := a.Relative(path)
	pending, _ := withOwner(a, func(o *contract.Owner) ([]contract.Obligation, error) { return o.PendingFor(name) })
	return pending
}

// KeepView stores a text for an editor to show, in the data directory, and returns its path.
func (a *App) KeepView(name, text string) (string, error) {
	path := filepath.Join(a.Config().DataDirectory, "views", name)
	return path, writePrivately(path, []byte(text))
}

// writePrivately writes a file of the data directory that can be made again, and so needs no sync.
func writePrivately(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}
