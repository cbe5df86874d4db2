package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/write"
	"github.com/synthls/synthls/synth/proposal"
)

// ProposalList is the result of listing proposals, newest first.
type ProposalList struct {
	Proposals []proposal.Proposal `json:"proposals"`
}

// ListProposals returns the proposals of the spec at an absolute path, or all of them if that is empty. A named
// session sees only its own.
func (a *App) ListProposals(ctx context.Context, specPath string) (ProposalList, error) {
	if !proposal.Exists(a.Config().DataDirectory) {
		return ProposalList{[]proposal.Proposal{}}, nil
	}
	store, err := a.Proposals(ctx)
	if err != nil {
		return ProposalList{}, err
	}
	filter := proposal.Filter{SpecPath: specPath}
	if relative, inside := a.Relative(specPath); inside {
		filter.SpecPath = relative
	}
	if a.SessionID != DefaultSession {
		filter.SessionID = a.SessionID
	}
	proposals, err := store.List(ctx, filter)
	return ProposalList{proposals}, err
}

// GetProposal returns a proposal with its events.
func (a *App) GetProposal(ctx context.Context, id string) (proposal.History, error) {
	store, err := a.Proposals(ctx)
	if err != nil {
		return proposal.History{}, err
	}
	return store.Get(ctx, id)
}

// ProposalDiff is what a proposal changes, as a diff and as whole files.
type ProposalDiff struct {
	ProposalID string         `json:"proposal_id"`
	Diff       string         `json:"diff"`
	Files      []patch.Change `json:"files"`
}

// DiffProposal returns what a proposal changes. It refuses an altered one, as people accept by what this shows.
func (a *App) DiffProposal(ctx context.Context, id string) (ProposalDiff, error) {
	store, err := a.Proposals(ctx)
	if err != nil {
		return ProposalDiff{}, err
	}
	retained, err := store.Verified(ctx, id)
	diff := retained.Diff
	// git reads a diff's paths from the repository's top, and silently skips those outside the current folder.
	if prefix := git.Prefix(a.Root); prefix != "" {
		fromTop := slices.Clone(retained.Changes)
		for index := range fromTop {
			fromTop[index].Path = prefix + fromTop[index].Path
		}
		diff = patch.Unified(fromTop)
	}
	return ProposalDiff{id, diff, retained.Changes}, err
}

// AcceptProposal records approval.
func (a *App) AcceptProposal(ctx context.Context, id, note string) (proposal.History, error) {
	store, err := a.settledProposals(ctx)
	if err != nil {
		return proposal.History{}, err
	}
	return store.Accept(ctx, id, note)
}

// RejectProposal closes a proposal.
func (a *App) RejectProposal(ctx context.Context, id, reason string) (proposal.History, error) {
	store, err := a.settledProposals(ctx)
	if err != nil {
		return proposal.History{}, err
	}
	return store.Reject(ctx, id, reason)
}

// AppliedProposal is a proposal with what its apply did.
type AppliedProposal struct {
	proposal.History
	write.Result
	Rerun *contract.RerunReport `json:"rerun,omitempty"`
}

// Headline says what the apply did, and what it did not.
func (p AppliedProposal) Headline() string {
	return fmt.Sprintf("%s is applied to %s; parent verification remains required: review and test the change as you would your own.",
		p.ID, english.Some(p.Written))
}

// ApplyProposal writes an accepted proposal. An editor passes unsaved, which reports whether the file at a
// root-relative path has changes that are not on disk.
func (a *App) ApplyProposal(ctx context.Context, id string, unsaved func(path string) bool) (AppliedProposal, error) {
	store, err := a.settledProposals(ctx)
	if err != nil {
		return AppliedProposal{}, err
	}
	p, release, err := store.Hold(ctx, id)
	if err != nil {
		return AppliedProposal{}, err
	}
	defer release()
	ready := func() error {
		if err := a.refuseUnsaved(p.Paths, unsaved); err != nil {
			return err
		}
		return p.Ready(a.Root)
	}
	// The writer settles the proposal before it drops its journal entry, so that a kill cannot come between the two.
	var applied AppliedProposal
	applied.Result, err = a.Writer().Apply(ctx,
		write.Proposal{ID: id, SessionID: a.proposalSession(p.Proposal), Changes: p.Changes, Ready: ready})
	if err != nil {
		return AppliedProposal{}, err
	}
	applied.History, err = store.Get(context.WithoutCancel(ctx), id)
	return applied, err
}

// RerunAfter runs the pending validations of the contract that an apply entered, and adds their report. Whatever they
// find, the files stay and the proposal keeps its status.
func (a *App) RerunAfter(ctx context.Context, applied *AppliedProposal, progress func(command []string)) error {
	report, err := a.RerunSession(ctx, a.proposalSession(applied.Proposal), contract.RerunOptions{Progress: progress})
	if err != nil {
		return fmt.Errorf("%s is applied, but its validation did not run: %w", applied.ID, err)
	}
	applied.Rerun = &report
	return nil
}

// proposalSession returns the session whose contract an apply enters: the one that the user names, or else the one
// to which the proposal is attached.
func (a *App) proposalSession(p proposal.Proposal) string {
	if a.SessionID == DefaultSession && p.SessionID != "" {
		return p.SessionID
	}
	return a.SessionID
}

func (a *App) refuseUnsaved(paths []string, unsaved func(path string) bool) error {
	var dirty []string
	for _, path := range paths {
		if unsaved != nil && unsaved(path) {
			dirty = append(dirty, path)
		}
	}
	if len(dirty) > 0 {
		return fmt.Errorf("apply refused: there are unsaved changes in %s; undo them, or save them and run the spec again",
			strings.Join(dirty, ", "))
	}
	return nil
}

// settledProposals returns the store for a decision, which must not rest on the status of a half-applied proposal.
func (a *App) settledProposals(ctx context.Context) (*proposal.Store, error) {
	if _, err := a.Writer().Finish(ctx); err != nil {
		return nil, err
	}
	return a.Proposals(ctx)
}
