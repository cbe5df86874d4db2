package run

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/synth/report"
)

const (
	runsFolder      = "change-synthesis"
	keptComparisons = 10
)

// choices is what a comparison leaves beside its report, so that a candidate can be picked with no new run.
type choices struct {
	SpecPath     string
	Spec         []byte
	Dependencies manifest.Manifest
	Changes      map[string][]patch.Change // by the digest of a state
}

// choicesName has the workspace in it, since several may share a data directory.
func (e *Engine) choicesName() string {
	return "choices-" + manifest.Sum(cmp.Or(e.FiledUnder, e.Root))[:16] + ".gob"
}

func (t *trial) writeChoices(ctx context.Context) (err error) {
	kept := choices{t.retention.SpecPath, t.retention.Spec, t.retention.Dependencies, map[string][]patch.Change{}}
	for _, s := range t.states {
		if t.report.CanPick(s.Name()) {
			if kept.Changes[s.Digest], err = s.changes(ctx); err != nil {
				return err
			}
		}
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(kept); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(filepath.Dir(t.report.ReportPath), t.choicesName()), encoded.Bytes(), 0o600)
}

// Pick makes a proposal of a candidate that a person chose from a comparison: the one with the given report, or else
// the workspace's newest. Nothing runs.
func (e *Engine) Pick(ctx context.Context, candidate, reportPath string) (*report.Report, error) {
	compared, kept, err := e.readComparison(reportPath)
	if err == nil {
		err = checkPick(compared, candidate)
	}
	if err != nil {
		return nil, fmt.Errorf("pick refused: %w", err)
	}
	result, _ := compared.Result(candidate)
	changes := kept.Changes[result.State.Digest]
	if patch.Digest(changes) != result.State.Digest {
		return nil, fmt.Errorf("pick refused: the files kept for %s are not those that were measured; compare again", candidate)
	}
	compared.Pick(candidate)
	t := &trial{Engine: e, report: compared,
		retention: Retention{SpecPath: kept.SpecPath, Spec: kept.Spec, Dependencies: kept.Dependencies, Report: compared}}
	if err := t.makeRunDirectory(); err != nil {
		return nil, err
	}
	return compared, t.retain(ctx, changes)
}

func checkPick(compared *report.Report, candidate string) error {
	var names []string
	for _, choice := range compared.Choices {
		names = append(names, choice.Candidate)
	}
	result, measured := compared.Result(candidate)
	switch likely := text.Suggest(candidate, names); {
	case compared.CanPick(candidate):
		return nil
	case measured && result.State.Eligible && len(result.State.Paths()) == 0:
		return fmt.Errorf("%s changes nothing, so there is nothing to propose", candidate)
	case measured:
		return fmt.Errorf("%s cannot be picked: %s", candidate, result.Why)
	case likely != "":
		return fmt.Errorf("the comparison has no candidate %q; did you mean %q?", candidate, likely)
	case len(names) == 0:
		return fmt.Errorf("the comparison has no candidate %q, and none that can be picked", candidate)
	}
	return fmt.Errorf("the comparison has no candidate %q; these can be picked: %s", candidate, strings.Join(names, ", "))
}

func (e *Engine) readComparison(reportPath string) (compared *report.Report, kept choices, err error) {
	if reportPath == "" {
		found := e.comparisons()
		if len(found) == 0 {
			return nil, kept, errors.New("this workspace has no comparison to pick from; run `synthls synthesize compare` first")
		}
		reportPath = found[0]
	}
	folder := filepath.Dir(reportPath)
	stored, err := os.ReadFile(filepath.Join(folder, e.choicesName()))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, kept, fmt.Errorf("%s is not the report of a recent comparison in this workspace; compare again", reportPath)
	}
	encoded, readErr := os.ReadFile(filepath.Join(folder, reportName))
	compared = &report.Report{}
	if err = errors.Join(err, readErr); err == nil {
		err = errors.Join(gob.NewDecoder(bytes.NewReader(stored)).Decode(&kept), json.Unmarshal(encoded, compared, anyText))
	}
	if err != nil {
		return nil, kept, fmt.Errorf("the comparison in %s cannot be read, so compare again: %w", folder, err)
	}
	return compared, kept, nil
}

// comparisons returns the file of choices of each of the workspace's comparisons, the newest first.
func (e *Engine) comparisons() []string {
	return newestFirst(filepath.Join(e.DataDir, runsFolder), "*/"+e.choicesName())
}

// Prune removes all but the workspace's newest comparisons. Of one whose report a proposal needs, the report stays.
func (e *Engine) Prune(needed func(reportPath string) bool) (err error) {
	found := e.comparisons()
	for _, old := range found[min(len(found), keptComparisons):] {
		if folder := filepath.Dir(old); !needed(filepath.Join(folder, reportName)) {
			old = folder
		}
		err = errors.Join(err, os.RemoveAll(old))
	}
	return err
}

// newestFirst returns the paths in a folder that match a pattern, by the time at which they were last written.
func newestFirst(folder, pattern string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(folder), pattern) // the patterns are well formed
	written := map[string]time.Time{}
	for _, name := range slices.Backward(names) {
		path := filepath.Join(folder, name)
		if info, err := os.Stat(path); err == nil {
			paths, written[path] = append(paths, path), info.ModTime()
		}
	}
	slices.SortStableFunc(paths, func(a, b string) int { return written[b].Compare(written[a]) })
	return paths
}
