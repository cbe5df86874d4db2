package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/app/config"
	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/tree"
	"github.com/synthls/synthls/synth/branch"
	"github.com/synthls/synthls/synth/draft"
	"github.com/synthls/synthls/synth/proposal"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/run"
	"github.com/synthls/synthls/synth/spec"
)

// DraftEvaluation returns an evaluation for some candidates, for a person to edit.
func (a *App) DraftEvaluation(ctx context.Context, sources []branch.Source, command []string) (*spec.Spec, error) {
	return draft.Fitted(ctx, a.draftRequest(sources, command))
}

func (a *App) draftRequest(sources []branch.Source, command []string) draft.Request {
	return draft.Request{Root: a.Root, DataDir: a.Config().DataDirectory, Sources: sources, Command: command}
}

// Compare ranks branches, patches and workers by the evaluation in the request.
func (a *App) Compare(ctx context.Context, request SynthesisRequest, comparison run.Comparison) (*report.Report, error) {
	evaluation, err := decodeRequest(request, spec.DecodeEvaluation)
	if err != nil {
		return nil, err
	}
	return a.compare(ctx, request, a.recordedSpecPath(request.Path), evaluation, comparison)
}

// CompareByCommand ranks them by the tests that a command runs. The request needs no path or text.
func (a *App) CompareByCommand(ctx context.Context, request SynthesisRequest, command []string, comparison run.Comparison) (*report.Report, error) {
	evaluation, err := draft.Open(ctx, a.draftRequest(comparison.Sources, command))
	if err != nil {
		return nil, fmt.Errorf("comparison refused: %w", err)
	}
	return a.compare(ctx, request, "", evaluation, comparison)
}

func (a *App) compare(
	ctx context.Context, request SynthesisRequest, specPath string, evaluation *spec.Spec, comparison run.Comparison,
) (*report.Report, error) {
	engine, err := a.synthesisEngine(request)
	if err != nil {
		return nil, fmt.Errorf("comparison refused: %w", err)
	}
	comparison.Configured = a.Config().NamedCeilings()
	result, err := engine.Compare(ctx, specPath, evaluation, comparison)
	if err != nil {
		return result, err
	}
	if err := a.pruneComparisons(ctx, engine); err != nil && request.Warn != nil {
		request.Warn("old comparisons could not be removed: " + err.Error())
	}
	return result, nil
}

// pruneComparisons keeps the report of every proposal that is open or was applied.
func (a *App) pruneComparisons(ctx context.Context, engine *run.Engine) error {
	needed := map[string]bool{}
	if proposal.Exists(engine.DataDir) {
		store, err := a.Proposals(ctx)
		if err != nil {
			return err
		}
		proposals, err := store.List(ctx, proposal.Filter{})
		if err != nil {
			return err
		}
		for _, p := range proposals {
			needed[p.ReportPath] = p.Status != proposal.Rejected && p.Status != proposal.Superseded
		}
	}
	return engine.Prune(func(reportPath string) bool { return needed[reportPath] })
}

// Pick makes a proposal of a candidate of the comparison with some report, or else of the newest.
func (a *App) Pick(ctx context.Context, candidate, reportPath string) (*report.Report, error) {
	engine, err := a.synthesisEngine(SynthesisRequest{})
	if err != nil {
		return nil, fmt.Errorf("pick refused: %w", err)
	}
	return engine.Pick(ctx, candidate, reportPath)
}

// RefList is the branches that could be compared, and the command that is proposed for it.
type RefList struct {
	Refs        []git.Branch `json:"refs"`
	CommandLine string       `json:"command_line,omitempty"`
}

// ListRefs returns the branches that have work which the workspace's commit lacks.
func (a *App) ListRefs(ctx context.Context) (RefList, error) {
	if err := a.requireHistory(ctx); err != nil {
		return RefList{}, err
	}
	branches, listErr := git.Unmerged(ctx, a.Root)
	line, err := a.ProposeTestCommand(ctx)
	return RefList{branches, line}, cmp.Or(listErr, err)
}

func (a *App) requireHistory(ctx context.Context) error {
	if git.Head(ctx, a.Root) == "" {
		return fmt.Errorf("%s is in no git repository that has a commit, so it has no branches to compare", a.Root)
	}
	return nil
}

// WithMatchingRefs adds to some sources the branches that each pattern matches.
func (a *App) WithMatchingRefs(ctx context.Context, sources []branch.Source, patterns []string) ([]branch.Source, error) {
	for _, pattern := range patterns {
		if err := a.requireHistory(ctx); err != nil {
			return nil, err
		}
		names, err := git.MatchRefs(ctx, a.Root, pattern)
		if err != nil {
			return nil, err
		}
		if len(names) == 0 {
			return nil, fmt.Errorf("no branch matches %q, other than the one that is checked out", pattern)
		}
		for _, name := range names {
			if source := (branch.Source{Kind: branch.Ref, Name: name}); !slices.Contains(sources, source) {
				sources = append(sources, source)
			}
		}
	}
	return sources, nil
}

// ProposeTestCommand returns the command line that probably runs the workspace's tests, or nothing. The workspace's own
// files suggest it, so it may be run only once the user has seen it and agreed.
func (a *App) ProposeTestCommand(ctx context.Context) (string, error) {
	if line := config.TestCommand(a.Config().Surfaces); line != "" {
		return line, nil
	}
	files, err := tree.Tree{Root: a.Root, Exclude: a.excluded()}.Files(ctx)
	var names []string
	for _, file := range files {
		names = append(names, file.Name)
	}
	slices.Sort(names)
	return config.TestCommand(config.Detect(a.Root, names)), err
}
