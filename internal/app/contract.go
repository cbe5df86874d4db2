package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/contract/gate"
	"github.com/synthls/synthls/contract/ledger"
	"github.com/synthls/synthls/internal/app/config"
	"github.com/synthls/synthls/internal/base/pathset"
)

// Obligations compares the disk, and lists the session's contract.
func (a *App) Obligations(ctx context.Context) (contract.ObligationList, error) {
	return withOwner(a, func(o *contract.Owner) (contract.ObligationList, error) {
		warning := compareOrWarn(ctx, o)
		list, err := o.Obligations()
		list.Warning = warning
		return list, err
	})
}

// Preflight compares the disk, and reports what is owed and what would validate it. It runs nothing.
func (a *App) Preflight(ctx context.Context) (contract.Preflight, error) {
	return withOwner(a, func(o *contract.Owner) (contract.Preflight, error) {
		warning := compareOrWarn(ctx, o)
		report, err := o.Preflight()
		report.Warning = cmp.Or(warning, report.Warning)
		return report, err
	})
}

// compareOrWarn is for the reports that stay available while the contract cannot be written.
func compareOrWarn(ctx context.Context, o *contract.Owner) (warning string) {
	if err := o.Compare(ctx); err != nil {
		return "the disk could not be compared, so more may be owed: " + err.Error()
	}
	return ""
}

// DiffReviews shows what has an ID, or the pending reviews at or under an absolute path, or else all. With staged, those
// are the reviews that the staged files are owed.
func (a *App) DiffReviews(ctx context.Context, id, path string, staged bool) (contract.Diff, error) {
	var name string
	if path != "" {
		// A link is a file of its own to the contract, so only the way to it is resolved.
		name = pathset.Inside(a.Root, filepath.Dir(path))
		if name != "" {
			name = filepath.Join(name, filepath.Base(path))
		} else {
			name = pathset.Inside(a.Root, path)
		}
		if name == "" {
			return contract.Diff{}, fmt.Errorf("%s is outside the workspace %s", path, a.Root)
		}
	}
	if staged && id == "" || gate.IsStagedID(id) {
		return withJudge(a, func(j gate.Judge) (contract.Diff, error) { return j.Diff(ctx, id, filepath.ToSlash(name)) })
	}
	return withOwner(a, func(o *contract.Owner) (contract.Diff, error) { return o.Diff(ctx, id, name) })
}

// RerunCommit runs the validations that the gate wants of a commit or, without a revision, of the staged files.
func (a *App) RerunCommit(ctx context.Context, revision string, options contract.RerunOptions) (contract.RerunReport, error) {
	return withJudge(a, func(j gate.Judge) (contract.RerunReport, error) {
		return j.Rerun(ctx, revision, options.Again, options.Run())
	})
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

// Review satisfies the named reviews, unreserved writes and staged changes.
func (a *App) Review(ctx context.Context, ids ...string) (contract.ObligationList, error) {
	return withJudge(a, func(j gate.Judge) (contract.ObligationList, error) {
		list, err := j.Owner.Review(ctx, slices.DeleteFunc(slices.Clone(ids), gate.IsStagedID)...)
		for _, id := range ids {
			if err == nil && gate.IsStagedID(id) {
				var done []contract.Obligation
				done, err = j.Review(ctx, id)
				list.Obligations = append(list.Obligations, done...)
			}
		}
		return list, err
	})
}

// ReviewAll satisfies every review that a list or a diff can have shown.
func (a *App) ReviewAll(ctx context.Context) (contract.ObligationList, error) {
	return withJudge(a, func(j gate.Judge) (contract.ObligationList, error) {
		list, err := j.Owner.ReviewAll(ctx)
		if err != nil {
			return list, err
		}
		done, err := j.ReviewShown(ctx)
		list.Obligations = append(list.Obligations, done...)
		return list, err
	})
}

// ReviewStaged records that all that is staged has been read.
func (a *App) ReviewStaged(ctx context.Context) (contract.ObligationList, error) {
	return withJudge(a, func(j gate.Judge) (contract.ObligationList, error) {
		done, err := j.Review(ctx, "")
		return contract.ObligationList{SessionID: a.SessionID, GenerationID: j.Owner.Status().GenerationID, Obligations: append([]contract.Obligation{}, done...)}, err
	})
}

// An Answer is what a person says to one diff.
type Answer int

// The answers.
const (
	Skip Answer = iota
	Accept
	Quit
)

// ReviewInTurn puts each file that is owed a review before ask: those on disk, unless stagedOnly, and then any other text
// that is staged. It returns how many were accepted, and how many were not.
func (a *App) ReviewInTurn(ctx context.Context, stagedOnly bool, ask func(contract.Diff) Answer) (accepted, left int, err error) {
	quit := false
	put := func(diff contract.Diff, settle func() error) bool {
		answer := Quit
		if !quit && err == nil {
			answer = ask(diff)
		}
		quit = answer == Quit
		if answer != Accept {
			left++
			return false
		}
		accepted, err = accepted+1, settle()
		return true
	}
	owner, err := a.Contract()
	if err != nil {
		return 0, 0, err
	}
	j, declined := a.judge(owner), map[[2]string]bool{} // by path and text, so that none is asked about twice
	if !stagedOnly {
		var all contract.Diff
		all, err = a.DiffReviews(ctx, "", "", false)
		for i, file := range all.Files {
			one := all.Files[i : i+1]
			if !put(contract.Diff{Files: one, Diff: contract.Unified(one)}, func() error { return owner.ReviewFile(ctx, file) }) {
				declined[[2]string{file.Path, file.After}] = true
			}
		}
		// What is left then is a doubt, which no diff can show.
		if rest, _ := owner.Diff(ctx, "", ""); len(rest.Notes) > 0 && left == 0 {
			put(contract.Diff{IDs: rest.IDs, Notes: rest.Notes}, func() error { return second(owner.Review(ctx, rest.IDs...)) })
		}
	}
	if err != nil || quit || !stagedOnly && a.repository(ctx) == nil {
		return accepted, left, err
	}
	diffs, err := j.Diffs(ctx)
	for _, diff := range diffs {
		if file := diff.Files[0]; !declined[[2]string{file.Path, file.After}] {
			put(diff, func() error { return second(j.Review(ctx, diff.ID)) })
		}
	}
	return accepted, left, err
}

func second[T any](_ T, err error) error { return err }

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
		ledger.Exists(config.DataDirectory) {
		err = fmt.Errorf("%w; a saved ledger in %s is not in use in memory mode",
			err, ledger.Folder(config.DataDirectory))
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
	path := filepath.Join(a.ownFolder("views"), name)
	return path, writePrivately(path, []byte(text))
}

// ownFolder returns this workspace's part of a folder of the data directory, which other workspaces may share.
func (a *App) ownFolder(name string) string {
	return filepath.Join(a.Config().DataDirectory, name, config.FolderName(a.sources.Name))
}

// writePrivately writes a file of the data directory that can be made again, and so needs no sync.
func writePrivately(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}
