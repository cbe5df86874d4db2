package app

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/synthls/synthls/internal/base/tree"
	"github.com/synthls/synthls/synth/report"
)

const lastRunSchema = "synthls-last-run/v1"

// LastRun is what an editor shows of a spec's latest run. It is kept apart from the report, which can have megabytes,
// because it is read at every request for lenses.
type LastRun struct {
	Schema     string             `json:"schema"`
	At         time.Time          `json:"at"` // when it began
	SpecDigest string             `json:"spec_digest"`
	Profile    string             `json:"profile"`
	Captured   []string           `json:"captured"`
	Outcomes   map[string]Outcome `json:"outcomes"` // by candidate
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

// Caveat says why a run may not speak for the spec with this digest and the files as they stand, or nothing.
func (a *App) Caveat(l LastRun, specDigest string) string {
	if specDigest != l.SpecDigest {
		return " (before the spec was edited)"
	}
	for _, name := range l.Captured {
		if !(tree.Tree{Root: a.Root}).RestedSince(name, l.At) {
			return " (before " + name + " was last written)"
		}
	}
	return ""
}

func (a *App) keepLastRun(specPath string, began time.Time, result *report.Report) error {
	last := LastRun{Schema: lastRunSchema, At: began, SpecDigest: result.SpecDigest,
		Profile: result.Resources.Profile, Outcomes: map[string]Outcome{}}
	for _, file := range result.Source {
		last.Captured = append(last.Captured, file.Path)
	}
	for _, state := range result.States {
		for _, candidate := range state.Candidates {
			standing, _ := result.Result(candidate)
			last.Outcomes[candidate] = Outcome{Summary: standing.String(), Tied: standing.Place == report.Tied}
		}
	}
	encoded, err := json.Marshal(last)
	if err != nil {
		return err
	}
	return writePrivately(a.lastRunPath(specPath), encoded)
}

func (a *App) lastRunPath(specPath string) string {
	name := sha256.Sum256([]byte(a.Root + "\n" + a.recordedSpecPath(specPath)))
	return filepath.Join(a.Config().DataDirectory, "last-runs", fmt.Sprintf("%x.json", name[:16]))
}
