package admission

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/database"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/synth/internal/store"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

// Engine is ordinary synthesis, with its proposals and tickets. A signed run adds no other way to write.
type Engine interface {
	// Synthesize runs the spec with this text, which is that of the file at an absolute path.
	Synthesize(ctx context.Context, path, text string) (*report.Report, error)
	// Apply accepts a proposal, recording on whose authority, and applies it.
	Apply(ctx context.Context, proposalID, authority string) error
}

// Repair is the evidence of one signed run. It settles no obligation.
type Repair struct {
	Root        string             `json:"root"`
	GrantHash   string             `json:"grant_hash"`
	Route       Route              `json:"route"`
	Disposition report.Disposition `json:"disposition"`
	Reason      string             `json:"reason"`
	Selected    string             `json:"selected,omitempty"`
	ProposalID  string             `json:"proposal_id,omitempty"`
	ReportPath  string             `json:"report_path"`
	SpecDigest  string             `json:"spec_digest"`
	Paths       []string           `json:"paths"`
	Applied     bool               `json:"applied"`
	// Failure is why the run or its apply did not go through.
	Failure string `json:"failure,omitempty"`
	// SourceDigest is that of the contract's source afterwards, which is what evidence must now name.
	SourceDigest string `json:"source_digest"`
	At           string `json:"at"`
}

// RunSynthesis runs the spec that a root's profile pins. It applies the selection only if the route is RouteApply
// and the signed mutation paths cover it. Once there is a report there is a stored Repair, even beside an error.
func (c *Controller) RunSynthesis(ctx context.Context, id string, engine Engine) (*Repair, error) {
	root, err := c.root(ctx, id)
	if err != nil {
		return nil, err
	}
	profile := root.Contract.Profile
	if profile == nil {
		return nil, fmt.Errorf("%s has no synthesis_profile, so it grants no synthesis run", id)
	}
	text, err := c.pinnedSpec(*profile)
	if err != nil {
		return nil, err
	}
	result, err := engine.Synthesize(ctx, filepath.Join(c.workspace, profile.SpecPath), text)
	if result == nil {
		return nil, err
	}

	repair := newRepair(root, result)
	if err == nil && repair.Route == RouteApply && result.Disposition == report.CandidateReady {
		err = c.apply(ctx, repair, engine)
		repair.Applied = err == nil
	}
	if err != nil {
		repair.Failure = err.Error()
	}
	ctx = context.WithoutCancel(ctx)
	repair.SourceDigest, _ = c.sourceDigest(ctx, c.db, root.Contract) // a decision says why there is none
	return repair, errors.Join(err, database.Transact(ctx, c.db, func(tx *sql.Tx) error {
		return store.Insert(ctx, tx, `INSERT INTO repairs (record, root) VALUES (?, ?)`, repair, root.storeKey)
	}))
}

func newRepair(root Root, result *report.Report) *Repair {
	repair := &Repair{
		Root:        root.ID,
		GrantHash:   root.GrantHash,
		Route:       cmp.Or(root.Contract.Profile.Route, RouteProposalOnly),
		Disposition: result.Disposition,
		Reason:      result.Reason,
		Selected:    result.Selected,
		ProposalID:  result.ProposalID,
		ReportPath:  result.ReportPath,
		SpecDigest:  result.SpecDigest,
		Paths:       []string{},
		At:          store.Now(),
	}
	for _, state := range result.States {
		if slices.Contains(state.Candidates, result.Selected) {
			repair.Paths = state.Paths()
		}
	}
	return repair
}

// pinnedSpec returns the spec's text. The engine gets this very text, so the file cannot change after the check.
func (c *Controller) pinnedSpec(profile Profile) (string, error) {
	content, err := c.readDocument(profile.SpecPath)
	if err != nil {
		return "", fmt.Errorf("read the pinned spec: %w", err)
	}
	decoded, err := spec.Decode(content)
	if err != nil {
		return "", fmt.Errorf("%s is not the spec with the pinned digest, as it is not valid:\n%w", profile.SpecPath, err)
	}
	if digest := decoded.Digest(); digest != profile.SpecDigest {
		return "", fmt.Errorf("%s differs from the pinned spec: its digest is %s, and the contract pins %s",
			profile.SpecPath, digest, profile.SpecDigest)
	}
	return content, nil
}

func (c *Controller) apply(ctx context.Context, repair *Repair, engine Engine) error {
	// A run can take an hour, in which the contract may expire or its signer be removed.
	root, err := c.root(ctx, repair.Root)
	if err != nil {
		return fmt.Errorf("apply refused: %w", err)
	}
	covered := func(path string) bool { return pathset.Covers(root.Contract.MutationPaths, path) }
	if outside := slices.DeleteFunc(slices.Clone(repair.Paths), covered); len(outside) > 0 {
		return fmt.Errorf("apply refused: the change to %s is outside the signed mutation_paths; proposal %s is kept for review",
			strings.Join(outside, ", "), repair.ProposalID)
	}
	return engine.Apply(ctx, repair.ProposalID, fmt.Sprintf("by the signed contract %s, grant hash %s", root.ID, root.GrantHash))
}

func (c *Controller) root(ctx context.Context, id string) (root Root, err error) {
	err = database.Transact(ctx, c.db, func(tx *sql.Tx) error {
		root, err = c.liveRoot(ctx, tx, id)
		return err
	})
	return root, err
}
