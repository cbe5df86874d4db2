package run

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/synth/branch"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

const imported = "imported"

// Worker is a worktree or a copy of the workspace in which someone has made changes.
type Worker struct {
	Dir        string
	Producer   string // a label for the report
	RevisionOf string // recorded in the report; superseding that proposal is for Retain
}

// Import qualifies a worker's changes as one candidate. Changes that are not selected are retained as a held
// proposal, and the error says why.
func (e *Engine) Import(ctx context.Context, path string, evaluation *spec.Spec, worker Worker) (*report.Report, error) {
	t := e.newTrial(report.OriginImport, path, evaluation, evaluation.Canonical())
	t.report.Producer, t.report.RevisionOf = worker.Producer, worker.RevisionOf
	result, err := t.conduct(ctx, func(ctx context.Context) ([]recipe, error) {
		reader := t.newReader()
		defer reader.Close()
		change, err := t.readWorker(ctx, reader, worker.Dir)
		if err != nil {
			return nil, err
		}
		return []recipe{t.vetted(imported, change.Files, withConflicts(change))}, nil
	})
	if err == nil && result.Disposition != report.CandidateReady {
		err = t.retainedAt(shortfall(result, imported))
	}
	return result, err
}

func (t *trial) newReader() *branch.Reader {
	return &branch.Reader{Root: pathset.Real(t.Root), DataDir: t.DataDir, Dependencies: t.source.Dependencies}
}

// readWorker leaves behind what the evaluation does not capture, since a folder in which someone works collects litter.
func (t *trial) readWorker(ctx context.Context, reader *branch.Reader, dir string) (*branch.Change, error) {
	change, err := reader.Read(ctx, branch.Source{Kind: branch.Worker, Name: dir}, branch.Selection{
		Wanted: func(path string) bool {
			return t.source.Has(path) || filepath.IsLocal(path) && t.rules.TakesIn(path)
		},
		PassOver: func(name string) bool { return t.rules.PassesOver(name) || contains(t.source.Dependencies, name) },
		Named:    t.source.Listed(),
	})
	if err != nil {
		return nil, err
	}
	if change.FromCopy { // it may lack what it could not have changed
		maps.DeleteFunc(change.Files, func(path string, image patch.Image) bool { return !image.Exists && !t.mayChange(path) })
	}
	if len(change.Left) > 0 {
		t.warn("the changes of %s outside the capture are not imported: %s", dir, english.Some(change.Left))
	}
	return change, nil
}

// shortfall says why the one candidate of a composition or an import was not selected.
func shortfall(r *report.Report, candidate string) error {
	placed, _ := r.Result(candidate)
	switch {
	case placed.State.Has(spec.Unchanged):
		return fmt.Errorf("the %s files equal the workspace's", candidate)
	case r.Disposition == report.NoChange:
		return fmt.Errorf("the %s change is not selected: %s", candidate, placed.Why)
	}
	return fmt.Errorf("%s: %s", r.Reason, placed.Why)
}
