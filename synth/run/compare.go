package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/synth/branch"
	"github.com/synthls/synthls/synth/judge"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

// comparisonTimeoutSeconds is how long one run of a comparison's check may take, if nothing says otherwise.
const comparisonTimeoutSeconds = 600

// Comparison names the candidates for an evaluation, and says how to measure them.
type Comparison struct {
	Sources []branch.Source
	// TestsFrom are candidates or other refs, whose tests rank every state together with the workspace's.
	TestsFrom []string
	Setup     []string      // a command to run before each check, in the same copy
	Timeout   time.Duration // for each check; it overrides the evaluation
	Fresh     bool          // no result of an earlier comparison is used
	// Configured are the ceilings that the user has set by name. A profile's time limits do not bind a comparison.
	Configured Ceilings
}

// Compare ranks branches, patches and workers in one run. Each is its change since its merge base, merged onto the
// workspace.
func (e *Engine) Compare(ctx context.Context, path string, evaluation *spec.Spec, comparison Comparison) (*report.Report, error) {
	t := e.newTrial(report.OriginCompare, path, evaluation, evaluation.Canonical())
	t.comparison, t.setup = &comparison, comparison.Setup
	t.report.TestsFrom, t.report.Setup = strings.Join(comparison.TestsFrom, ", "), comparison.Setup
	if comparison.Timeout > 0 {
		overridden := *evaluation
		overridden.Checks = slices.Clone(evaluation.Checks)
		for index := range overridden.Checks {
			overridden.Checks[index].TimeoutSeconds = int(math.Ceil(comparison.Timeout.Seconds()))
		}
		t.request = &overridden
	}
	if err := t.admitComparison(); err != nil {
		return nil, t.refuse(err)
	}
	return t.conduct(ctx, t.readCandidates)
}

func (t *trial) admitComparison() error {
	named := map[string]bool{}
	for _, source := range t.comparison.Sources {
		switch {
		case source.Name == spec.Unchanged:
			return fmt.Errorf("%q is the name of the state in which nothing changes; write heads/%[1]s or ./%[1]s", source.Name)
		case named[source.Name]:
			return fmt.Errorf("%s is named twice", source.Name)
		case source.Kind == branch.Ref:
			t.report.Refs = append(t.report.Refs, source.Name)
		}
		named[source.Name] = true
	}
	switch most := t.request.Limits.MaxCandidates; {
	case len(named) == 0:
		return errors.New("there is nothing to compare; name a ref, a patch or a worker directory")
	case most > 0 && len(named) > most:
		return fmt.Errorf("there are %d candidates, but limits.max_candidates is %d", len(named), most)
	case len(t.comparison.TestsFrom) > 0 && len(t.request.TestPaths) == 0 && !t.judgesByTests():
		return errors.New("--tests-from needs test_paths in the evaluation, to know which files are tests")
	}
	return nil
}

// limitsFor returns the bounds of a comparison. It takes the whole repository and all the time that its checks need,
// unless its evaluation or the configuration sets a limit.
func (c *Comparison) limitsFor(evaluation *spec.Spec) spec.Limits {
	asked := evaluation.Limits
	return spec.Limits{
		MaxSourceBytes:      cmp.Or(asked.MaxSourceBytes, math.MaxInt),
		MaxFileBytes:        cmp.Or(asked.MaxFileBytes, math.MaxInt),
		CheckTimeoutSeconds: cmp.Or(asked.CheckTimeoutSeconds, c.Configured.CheckTimeoutSeconds, comparisonTimeoutSeconds),
		RunTimeoutSeconds:   cmp.Or(asked.RunTimeoutSeconds, c.Configured.RunTimeoutSeconds, math.MaxInt32),
	}
}

func (t *trial) readCandidates(ctx context.Context) (recipes []recipe, err error) {
	reader := t.newReader()
	defer reader.Close()
	for _, source := range t.comparison.Sources {
		change, err := t.readChange(ctx, reader, source)
		if err != nil {
			return nil, err
		}
		if len(change.Paths()) == 0 {
			change.Faults["."] = "it has no change that the workspace lacks"
		}
		candidate := t.vetted(source.Name, change.Files, change.Faults)
		candidate.conflicts = change.Conflicts
		recipes = append(recipes, candidate)
	}
	// A pattern also matches the branches that were merged long ago, and those cost nothing.
	measurable := len(slices.DeleteFunc(slices.Clone(recipes), func(r recipe) bool { return len(r.faults) > 0 }))
	if err := within(t.Resources, "the number of candidates", measurable, "max_candidates", t.Resources.MaxCandidates); err != nil {
		return nil, err
	}
	for _, name := range t.comparison.TestsFrom {
		if err := t.takeTestsFrom(ctx, reader, name); err != nil {
			return nil, err
		}
	}
	return recipes, t.joinCommonTests(ctx)
}

func (t *trial) readChange(ctx context.Context, reader *branch.Reader, source branch.Source) (*branch.Change, error) {
	if source.Kind == branch.Worker {
		return t.readWorker(ctx, reader, source.Name)
	}
	return reader.Read(ctx, source, branch.Selection{})
}

// takeTestsFrom merges tests as a candidate's are, so that those which the workspace has gained since stay.
func (t *trial) takeTestsFrom(ctx context.Context, reader *branch.Reader, name string) error {
	source := branch.Source{Kind: branch.Ref, Name: name}
	if index := slices.IndexFunc(t.comparison.Sources, func(s branch.Source) bool { return s.Name == name }); index >= 0 {
		source = t.comparison.Sources[index]
	}
	change, err := reader.Read(ctx, source, branch.Selection{PassOver: t.rules.PassesOver, Wanted: func(path string) bool {
		return t.rules.Tests.Covers(path) || t.judgesByTests() && judge.MayHoldTests(path) && t.mayChange(path)
	}})
	if err != nil {
		return err
	}
	tests := t.vetted(name, change.Files, withConflicts(change))
	if len(tests.faults) > 0 {
		return fmt.Errorf("the tests of %s cannot be used: %s", name, tests.faults[0])
	}
	changes, err := changesOf(ctx, t.source, tests.paths, tests.make)
	_, changes = t.layout().Split(changes)
	if len(changes) == 0 {
		t.warn("%s changes no test, so it adds nothing to the workspace's tests", name)
	}
	t.testsFrom = append(t.testsFrom, judge.Candidate{Name: name, Changes: changes})
	return err
}

// joinCommonTests makes one set of tests for the checks that go by their exit status.
func (t *trial) joinCommonTests(ctx context.Context) (err error) {
	if !slices.ContainsFunc(t.request.Checks, func(check spec.Check) bool { return !check.PerTest }) {
		return nil
	}
	files := map[string]patch.Image{}
	for _, source := range t.testsFrom {
		for _, change := range source.Changes {
			image, clean := change.New(), true
			if earlier, changed := files[change.Path]; changed && !image.Fits(earlier) {
				image.Content, clean = patch.Merge(change.Before, earlier.Content, change.After)
				clean = clean && earlier.Exists && image.Exists && !change.Created
			}
			if !clean {
				return fmt.Errorf(`the tests of %s conflict with those of another --tests-from in %s; a check with "per_test" runs each set apart`,
					source.Name, change.Path)
			}
			if t.rules.Tests.Covers(change.Path) {
				files[change.Path] = image
			}
		}
	}
	tests := fixedRecipe("", files, nil)
	t.commonTests, err = changesOf(ctx, t.source, tests.paths, tests.make)
	t.commonTestsDigest = patch.Digest(t.commonTests)
	return err
}

// withConflicts returns the faults of a change that is of no use unless it is whole.
func withConflicts(change *branch.Change) map[string]string {
	for _, path := range change.Conflicts {
		change.Faults[path] = "it conflicts with the workspace in " + path
	}
	return change.Faults
}
