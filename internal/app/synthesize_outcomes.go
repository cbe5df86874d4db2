package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/synth/proposal"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

const lastRunSchema = "synthls-last-run/v1"

// LastRun is what an editor shows of a spec's latest run. It is kept apart from the report, which can have megabytes,
// because it is read at every request for lenses.
type LastRun struct {
	Schema     string             `json:"schema"`
	At         time.Time          `json:"at"` // when it began
	SpecDigest string             `json:"spec_digest"`
	Profile    string             `json:"profile"`
	Preimage   proposal.Preimage  `json:"preimage"`
	Captured   []string           `json:"captured,omitempty"` // what earlier releases kept instead: only the paths
	Outcomes   map[string]Outcome `json:"outcomes"`           // by candidate
}

// Outcome is one candidate's result.
type Outcome struct {
	Summary string `json:"summary"`
	Tied    bool   `json:"tied"`
}

// LastRun returns the latest run of the spec at an absolute path, by whatever process. It reports false if none can be read.
func (a *App) LastRun(specPath string) (last LastRun, found bool) {
	encoded, err := os.ReadFile(a.lastRunPath(specPath))
	return last, err == nil && json.Unmarshal(encoded, &last) == nil && last.Schema == lastRunSchema
}

// Caveat says why a run may not speak for a spec and the files as they stand, or nothing. The spec is nil if it is not
// a valid one.
func (a *App) Caveat(ctx context.Context, l LastRun, request *spec.Spec) string {
	if request == nil || request.Digest() != l.SpecDigest {
		return " (before the spec was edited)"
	}
	for _, name := range l.Captured {
		l.Preimage.Files = append(l.Preimage.Files, manifest.Entry{Path: name})
	}
	moved, err := l.Preimage.Diff(ctx,
		proposal.Workspace{Root: a.Root, DataDir: a.Config().DataDirectory, Request: request, TrustBefore: l.At})
	switch {
	case len(moved) > 0:
		event := map[manifest.Change]string{manifest.Created: "created", manifest.Deleted: "deleted"}[moved[0].Change]
		return " (before " + moved[0].Path + " was " + cmp.Or(event, "last written") + ")"
	case err != nil:
		return " (the files may have changed since)"
	}
	return ""
}

func (a *App) keepLastRun(specPath string, began time.Time, result *report.Report) error {
	last := LastRun{Schema: lastRunSchema, At: began, SpecDigest: result.SpecDigest,
		Profile: result.Resources.Profile, Preimage: proposal.PreimageOf(result), Outcomes: map[string]Outcome{}}
	for _, state := range result.States {
		for _, candidate := range state.Candidates {
			outcome, _ := result.Result(candidate)
			last.Outcomes[candidate] = Outcome{Summary: outcome.String(), Tied: outcome.Place == report.Tied}
		}
	}
	encoded, err := json.Marshal(last)
	if err != nil {
		return err
	}
	return writePrivately(a.lastRunPath(specPath), encoded)
}

func (a *App) lastRunPath(specPath string) string {
	name := sha256.Sum256([]byte(a.sources.Name + "\n" + a.recordedSpecPath(specPath)))
	return filepath.Join(a.Config().DataDirectory, "last-runs", fmt.Sprintf("%x.json", name[:16]))
}
