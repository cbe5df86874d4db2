package proposal

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"

	"github.com/synthls/synthls/internal/base/database"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/synth/internal/store"
	"github.com/synthls/synthls/synth/run"
)

// The artifacts' names.
const (
	specArtifact         = "spec"
	reportArtifact       = "report"
	diffArtifact         = "diff"
	dependenciesArtifact = "dependencies" // a manifest, as JSON
)

// Retain stores what a run kept as a proposal of a session. If it is a revision of another, that one is superseded
// in the same transaction, unless the new one is held.
func (s *Store) Retain(ctx context.Context, kept run.Retention, sessionID string) error {
	diff := patch.Unified(kept.Changes)
	p, first := describe(kept, diff)
	p.SessionID = sessionID
	artifacts := [][2]string{{specArtifact, string(kept.Spec)}, {reportArtifact, string(kept.ReportJSON)}, {diffArtifact, diff}}
	if len(kept.Dependencies) > 0 {
		encoded, err := json.Marshal(kept.Dependencies)
		if err != nil {
			return err
		}
		artifacts = append(artifacts, [2]string{dependenciesArtifact, string(encoded)})
		first.Dependencies = manifest.Sum(encoded)
	}
	unlock, err := s.lockDecisions(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		err := store.Insert(ctx, tx, `INSERT INTO proposals (facts, id, status, spec_path, session, owner) VALUES (?, ?, ?, ?, ?, ?)`,
			p, p.ID, p.Status, p.SpecPath, p.SessionID, s.owner)
		if err != nil {
			return err
		}
		if err := insertContents(ctx, tx, kept, artifacts); err != nil {
			return err
		}
		if err := s.record(ctx, tx, p.ID, first); err != nil || p.RevisionOf == "" || kept.Held {
			return err
		}
		return s.move(ctx, tx, p.RevisionOf, Superseded, "by "+p.ID)
	})
}

// CheckRevisable returns why a proposal cannot be superseded, or nil. It saves qualifying a revision in vain.
func (s *Store) CheckRevisable(ctx context.Context, id string) error {
	p, err := s.loadProposal(ctx, s.db, id)
	if err == nil && !p.Status.CanBecome(Superseded) {
		return refusal(p, Superseded)
	}
	return err
}

func describe(kept run.Retention, diff string) (Proposal, Event) {
	report := kept.Report
	p := Proposal{
		ID:               kept.ProposalID,
		Status:           ReadyForHuman,
		ValidationStatus: report.Disposition,
		Paths:            patch.Paths(kept.Changes),
		SpecID:           report.SpecID,
		SpecPath:         kept.SpecPath,
		ContractRef:      report.ContractRef,
		Selected:         report.Selected,
		Origin:           report.Origin,
		Producer:         report.Producer,
		RevisionOf:       report.RevisionOf,
		ReportPath:       report.ReportPath,
		CreatedAt:        store.Now(),
	}
	p.Summary = fmt.Sprintf("Candidate %q changes %s; parent verification remains required.", p.Selected, english.Some(p.Paths))
	first := Event{Kind: "selected", Status: ReadyForHuman, At: p.CreatedAt, Detail: report.Reason, Digests: Digests{
		Spec:      report.SpecDigest,
		Source:    report.SourceDigest,
		Candidate: patch.Digest(kept.Changes),
		Report:    manifest.Sum(kept.ReportJSON),
		Diff:      manifest.Sum(diff),
	}}
	if kept.Held {
		p.Status, p.Summary = Held, "Held for inspection: "+report.Reason
		first.Kind, first.Status = string(Held), Held
	}
	return p, first
}

func insertContents(ctx context.Context, tx *sql.Tx, kept run.Retention, artifacts [][2]string) error {
	for _, artifact := range artifacts {
		_, err := tx.ExecContext(ctx, `INSERT INTO artifacts VALUES (?, ?, ?)`, kept.ProposalID, artifact[0], artifact[1])
		if err != nil {
			return err
		}
	}
	for _, change := range kept.Changes {
		_, err := tx.ExecContext(ctx, `INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
			kept.ProposalID, change.Path, change.Before, change.After, change.Created, change.Deleted, change.OldMode, change.NewMode)
		if err != nil {
			return err
		}
	}
	paths, err := json.Marshal(PreimageOf(kept.Report).Files.Paths())
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO preimages SELECT value, ? FROM json_each(?)`, kept.ProposalID, string(paths))
	return err
}
