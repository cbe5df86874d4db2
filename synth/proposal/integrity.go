package proposal

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synthls/synthls/internal/base/database"
	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/synth/capture"
	"github.com/synthls/synthls/synth/report"
)

// ErrAltered is wrapped by the error for a proposal whose parts no longer agree with each other.
var ErrAltered = errors.New("has been altered since it was measured")

// Retained is a proposal with its contents.
type Retained struct {
	History
	Spec    string // canonical JSON
	Report  *report.Report
	Diff    string         // as `git apply` takes it
	Changes []patch.Change // sorted by path

	dependencies manifest.Manifest
	dataDir      string
}

// Verified returns a proposal's contents, once it has checked them against each other and against the digests of
// the first event. It does not look at the workspace.
func (s *Store) Verified(ctx context.Context, id string) (Retained, error) {
	r := Retained{dataDir: s.dataDir}
	var report, dependencies string
	err := database.Transact(ctx, s.db, func(tx *sql.Tx) (err error) {
		if r.History, err = s.loadHistory(ctx, tx, id); err != nil {
			return err
		}
		for name, content := range map[string]*string{
			specArtifact: &r.Spec, reportArtifact: &report, diffArtifact: &r.Diff, dependenciesArtifact: &dependencies,
		} {
			err := tx.QueryRowContext(ctx, `SELECT content FROM artifacts WHERE proposal = ? AND name = ?`, id, name).Scan(content)
			if err != nil && !errors.Is(err, sql.ErrNoRows) { // a missing artifact fails its digest
				return err
			}
		}
		r.Changes, err = loadChanges(ctx, tx, id)
		return err
	})
	if err != nil {
		return Retained{}, err
	}
	if err := cmp.Or(r.verify(report), r.verifyDependencies(dependencies)); err != nil {
		return Retained{}, fmt.Errorf("proposal %s %w: %w; run the spec again for a new one", id, ErrAltered, err)
	}
	return r, nil
}

func loadChanges(ctx context.Context, tx *sql.Tx, id string) ([]patch.Change, error) {
	rows, err := tx.QueryContext(ctx, `
		SELECT path, before, after, created, deleted, old_mode, new_mode FROM changes WHERE proposal = ? ORDER BY path`, id)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	changes := []patch.Change{}
	for rows.Next() {
		var change patch.Change
		err := rows.Scan(&change.Path, &change.Before, &change.After, &change.Created, &change.Deleted, &change.OldMode, &change.NewMode)
		if err != nil {
			return nil, err
		}
		changes = append(changes, change)
	}
	return changes, rows.Err()
}

// verify also fills in r.Report.
func (r *Retained) verify(report string) error {
	switch {
	case manifest.Sum(r.Spec) != r.Digests.Spec:
		return errors.New("digest mismatch in the retained spec")
	case manifest.Sum(report) != r.Digests.Report:
		return errors.New("digest mismatch in the retained report")
	case manifest.Sum(r.Diff) != r.Digests.Diff:
		return errors.New("digest mismatch in the retained diff")
	case !slices.Equal(patch.Paths(r.Changes), r.Paths):
		return errors.New("the retained candidate has a different path set")
	case patch.Digest(r.Changes) != r.Candidate:
		return errors.New("digest mismatch in the retained candidate")
	case !patch.Describes(r.Diff, r.Changes):
		return errors.New("the retained diff does not lead to the retained candidate")
	}
	if err := json.Unmarshal([]byte(report), &r.Report, jsontext.AllowInvalidUTF8(true)); err != nil || r.Report == nil {
		return errors.Join(errors.New("the retained report cannot be read"), err)
	}
	if err := r.verifyAgainstReport(); err != nil {
		return err
	}
	// People decide by the report file, so it must say what was measured. It may be cleared away, as the store has it.
	onDisk, err := os.ReadFile(r.ReportPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && string(onDisk) != report {
		return fmt.Errorf("digest mismatch in the report at %s", r.ReportPath)
	}
	return err
}

// verifyDependencies also fills in r.dependencies.
func (r *Retained) verifyDependencies(encoded string) error {
	switch {
	case encoded == "" && r.Dependencies == "":
		return nil
	case manifest.Sum(encoded) != r.Dependencies:
		return errors.New("digest mismatch in the retained dependencies")
	}
	return json.Unmarshal([]byte(encoded), &r.dependencies)
}

// verifyAgainstReport catches a part that was replaced together with its digest.
func (r *Retained) verifyAgainstReport() error {
	result := r.Report
	switch {
	case result.ProposalID != r.ID:
		return errors.New("the retained report is another proposal's")
	case result.SpecDigest != r.Digests.Spec:
		return errors.New("the retained spec is not the one in the report")
	case result.SourceDigest != r.Source || capture.Digest(result.Source) != r.Source:
		return errors.New("digest mismatch in the measured preimage")
	case r.Events[0].Status == Held && r.Status != Accepted:
		return nil // it has no selected state to compare with
	}
	i := slices.IndexFunc(result.States, func(state report.State) bool { return slices.Contains(state.Candidates, result.Selected) })
	picked := result.Picked && result.CanPick(result.Selected)
	switch {
	case i < 0 || result.Disposition != report.CandidateReady || !result.States[i].Eligible && !picked:
		return errors.New("the retained report selected no candidate")
	case !slices.Equal(result.States[i].Paths(), r.Paths):
		return errors.New("the report measured a different path set")
	case result.States[i].Digest != r.Candidate:
		return errors.New("the retained candidate is not the one that the report selected")
	}
	return nil
}
