package run

import (
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/measure"
	"github.com/synthls/synthls/synth/judge"
)

const (
	resultsFolder = "test-results"
	// resultsVersion is part of every key, so results in another form are never found, and are pruned in time.
	resultsVersion = 1
	keptResultSets = 8
)

// resultStore keeps the runs of one workspace as it stands, with one set of checks in one environment. It only saves
// time, so whatever cannot be read or written is measured again. The zero value keeps nothing.
type resultStore struct{ folder string }

type storedRun struct {
	Run   judge.Run `json:"run"`
	Times int       `json:"times"`
}

var anyText = jsontext.AllowInvalidUTF8(true)

func (t *trial) openResults(checks []testCheck, workspace *measure.Workspace) resultStore {
	identity := []any{resultsVersion, t.Root, t.source.Captured, t.source.Links, t.source.Dependencies, t.setup,
		workspace.Fingerprint(), workspace.Isolation().Means}
	for _, check := range checks {
		identity = append(identity, check.Command, check.scenario)
	}
	encoded, err := json.Marshal(identity, json.Deterministic(true), anyText)
	if err != nil {
		return resultStore{}
	}
	all := filepath.Join(t.DataDir, resultsFolder)
	store := resultStore{filepath.Join(all, manifest.Sum(encoded))}
	_ = os.Chtimes(store.folder, time.Time{}, time.Now())
	sets := newestFirst(all, "*")
	for _, old := range sets[min(len(sets), keptResultSets):] {
		_ = os.RemoveAll(old)
	}
	return store
}

// Recall implements [judge.Lab].
func (s resultStore) Recall(digest string) (judge.Run, int) {
	if s.folder == "" {
		return judge.Run{}, 0
	}
	var stored storedRun
	encoded, err := os.ReadFile(filepath.Join(s.folder, digest+".json"))
	if err != nil || json.Unmarshal(encoded, &stored) != nil {
		return judge.Run{}, 0
	}
	return stored.Run, stored.Times
}

// Remember implements [judge.Lab].
func (s resultStore) Remember(digest string, run judge.Run, times int) {
	if s.folder == "" {
		return
	}
	encoded, err := json.Marshal(storedRun{run, times}, anyText)
	if err == nil && os.MkdirAll(s.folder, 0o700) == nil {
		_ = os.WriteFile(filepath.Join(s.folder, digest+".json"), encoded, 0o600) // half of it would not be valid JSON
	}
}

// Forget implements [judge.Lab].
func (s resultStore) Forget() { _ = os.RemoveAll(s.folder) }
