package run

import (
	"context"
	"errors"
	"fmt"

	"github.com/synthls/synthls/synth/branch"
	"github.com/synthls/synthls/synth/internal/digest"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

// Comparison names the candidates for an evaluation.
type Comparison struct {
	Sources   []branch.Source
	TestsFrom string // a ref whose tests rank every state; empty for the workspace's
}

// Compare ranks branches, patches and workers in one run. Each is its change since its merge base, merged onto the
// workspace.
func (e *Engine) Compare(ctx context.Context, path string, evaluation *spec.Spec, comparison Comparison) (*report.Report, error) {
	t := e.newTrial(report.OriginCompare, path, evaluation, evaluation.Canonical())
	t.report.TestsFrom = comparison.TestsFrom
	if err := t.admitComparison(comparison); err != nil {
		return nil, t.refuse(err)
	}
	return t.conduct(ctx, func(ctx context.Context) (recipes []recipe, err error) {
		reader := t.newReader()
		defer reader.Close()
		for _, source := range comparison.Sources {
			change, err := t.readCandidate(ctx, reader, source)
			if err != nil {
				return nil, err
			}
			recipes = append(recipes, t.vetted(source.Name, change.Files, change.Faults))
		}
		if comparison.TestsFrom != "" {
			err = t.takeTestsFrom(ctx, reader, comparison.TestsFrom)
		}
		return recipes, err
	})
}

func (t *trial) admitComparison(comparison Comparison) error {
	named := map[string]bool{}
	for _, source := range comparison.Sources {
		switch {
		case source.Name == spec.Unchanged:
			return fmt.Errorf("%q is the name of the state in which nothing changes; write heads/%[1]s or ./%[1]s", source.Name)
		case named[source.Name]:
			return fmt.Errorf("%s is named twice", source.Name)
		}
		named[source.Name] = true
	}
	switch most := t.request.Limits.MaxCandidates; {
	case len(named) == 0:
		return errors.New("there is nothing to compare; name a ref, a patch or a worker directory")
	case most > 0 && len(named) > most:
		return fmt.Errorf("there are %d candidates, but limits.max_candidates is %d", len(named), most)
	case comparison.TestsFrom != "" && len(t.request.TestPaths) == 0:
		return errors.New("--tests-from needs test_paths in the evaluation, to know which files are tests")
	}
	return within(t.Resources, "the number of candidates", len(named), "max_candidates", t.Resources.MaxCandidates)
}

func (t *trial) readCandidate(ctx context.Context, reader *branch.Reader, source branch.Source) (*branch.Change, error) {
	if source.Kind != branch.Worker {
		return reader.ReadCandidate(ctx, source, branch.Selection{})
	}
	change, err := t.readWorker(ctx, reader, source.Name)
	if err == nil && len(change.Paths()) == 0 {
		err = branch.NoChange(source.Name)
	}
	return change, err
}

// takeTestsFrom merges a ref's tests as a candidate's are, so that tests which the workspace has gained since stay.
func (t *trial) takeTestsFrom(ctx context.Context, reader *branch.Reader, ref string) error {
	change, err := reader.Read(ctx, branch.Source{Kind: branch.Ref, Name: ref}, branch.Selection{Wanted: t.rules.Tests.Covers})
	if err != nil {
		return err
	}
	tests := t.vetted(ref, change.Files, change.Faults)
	if len(tests.faults) > 0 {
		return fmt.Errorf("the tests of %s cannot be used: %s", ref, tests.faults[0])
	}
	if t.commonTests, err = changesOf(ctx, t.source, tests.paths, tests.make); len(t.commonTests) == 0 {
		t.warn("%s changes nothing under test_paths, so the workspace's tests are used", ref)
	}
	t.commonTestsDigest = digest.OfChanges(t.commonTests)
	return err
}
