package app

import (
	"context"
	"fmt"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/synth/branch"
	"github.com/synthls/synthls/synth/draft"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/run"
	"github.com/synthls/synthls/synth/spec"
)

// DraftEvaluation returns an evaluation for some candidates that fits the ceilings of a profile.
func (a *App) DraftEvaluation(ctx context.Context, sources []branch.Source, command []string, profile string) (*spec.Spec, error) {
	resources, err := a.SynthesisLimits(profile)
	if err != nil {
		return nil, err
	}
	return draft.Evaluation(ctx, draft.Request{Root: a.Root, DataDir: a.Config().DataDirectory,
		Sources: sources, Command: command, MaxSourceBytes: resources.MaxSourceBytes})
}

// Compare ranks branches, patches and workers by an evaluation.
func (a *App) Compare(ctx context.Context, request SynthesisRequest, comparison run.Comparison) (*report.Report, error) {
	decoded, err := decodeRequest(request, spec.DecodeEvaluation)
	if err != nil {
		return nil, err
	}
	engine, err := a.synthesisEngine(request)
	if err != nil {
		return nil, fmt.Errorf("comparison refused: %w", err)
	}
	return engine.Compare(ctx, a.recordedSpecPath(request.Path), decoded, comparison)
}

// RefList is the branches that could be compared.
type RefList struct {
	Refs []git.Branch `json:"refs"`
}

// ListRefs returns the branches that have work which the workspace's commit lacks.
func (a *App) ListRefs(ctx context.Context) (RefList, error) {
	if git.Head(ctx, a.Root) == "" {
		return RefList{}, fmt.Errorf("%s is in no git repository that has a commit, so it has no branches to compare", a.Root)
	}
	branches, err := git.Unmerged(ctx, a.Root)
	return RefList{branches}, err
}
