package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/internal/app/config"
	"github.com/synthls/synthls/internal/base/shell"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/review"
)

// ReviewRequest names the files of a review, as the user typed them. Only Rules may be required.
type ReviewRequest struct {
	Snapshot   *workspace.Snapshot
	Rules      []string
	SourceFile string
	SourceText *string
	Bundle     string
	Theory     string // empty for the configured one
}

// CheckModel gives the verdicts on the models of a file or of a contract's folder, and writes their bundle if one is
// asked for. If only that write fails, there is a report beside the error.
func (a *App) CheckModel(ctx context.Context, request ReviewRequest, model, at string) (*ModelReport, error) {
	job := a.newReviewJob(request)
	if isFolder(model) {
		return job.checkFolder(ctx, model, at)
	}
	return job.check(ctx, model, at)
}

// Theory is for workspace.Workspace. A configuration that cannot be read chooses none, and is reported elsewhere.
func (o Options) Theory(root string) string {
	loaded, _ := config.Load(o.sources(root))
	return loaded.ModalityTheory
}

// DrawModel returns a Mermaid diagram of each model of a file.
func DrawModel(snapshot *workspace.Snapshot, model string) ([]review.Diagram, error) {
	file, err := snapshot.File(FromCurrentFolder(model))
	if err != nil {
		return nil, err
	}
	return review.Draw(review.File{Name: filepath.ToSlash(filepath.Clean(model)), Text: file.Text})
}

// reviewJob reads the inputs of one review and writes its outputs.
type reviewJob struct {
	ReviewRequest
	app        *App
	in         *modelInputs
	inputs     map[string]bool        // the absolute paths of the files under review
	realInputs func() map[string]bool // with their links resolved
	paired     bool                   // synthls, not the user, chose the files, and has claimed the outputs
	// claimed holds, by path, the text that an output had when replacing it was agreed to; nil if it did not exist.
	claimed map[string]*string
	rescued []string // where people's texts that an output replaces have been copied to, as notes for the user
}

func (a *App) newReviewJob(request ReviewRequest) *reviewJob {
	return &reviewJob{ReviewRequest: request, app: a, in: newModelInputs(request.Snapshot)}
}

func (j *reviewJob) check(ctx context.Context, model, at string) (*ModelReport, error) {
	chosen, err := j.in.choose(model, j.Rules)
	if err != nil {
		return nil, err
	}
	report, err := j.verify(ctx, chosen, at)
	if !errors.Is(err, review.ErrNoRules) {
		return report, err
	}
	if chosen.Whole == nil || chosen.Whole.WithRules() == nil {
		return nil, fmt.Errorf("%w; name its rules with --rule FILE", err)
	}
	return nil, fmt.Errorf("%w; to check it with its rules, name the contract's folder: synthls model check %s",
		err, shell.Join([]string{j.name(chosen.Layout.Folder)}))
}

// checkFolder checks a whole contract. While that has only rules, all that can be asked is whether a model could exist.
func (j *reviewJob) checkFolder(ctx context.Context, folder, at string) (*ModelReport, error) {
	if j.Rules != nil {
		return nil, fmt.Errorf("%s is a folder, whose own rules are checked; to add --rule, name a model file instead", folder)
	}
	contract, _, err := j.in.load(folder)
	if err != nil {
		return nil, err
	}
	if len(contract.ModelFiles)+len(contract.Tests) > 0 || contract.WithRules() == nil || contract.Log != nil ||
		slices.ContainsFunc(contract.RuleFiles, hasModels) {
		return j.verify(ctx, contract, at)
	}
	report, err := j.search(ctx, contract.Choose(nil, contract.WithRules()), "", review.SearchOptions{Verify: true, Permissive: true})
	if report != nil {
		report.Summary = "The contract has no model yet. " + report.Summary
	}
	return report, err
}

func (j *reviewJob) verify(ctx context.Context, contract *project.Contract, at string) (*ModelReport, error) {
	subject, err := j.subject(contract, at)
	if err != nil {
		return nil, err
	}
	r, err := review.Verify(ctx, subject)
	if err != nil {
		return nil, err
	}
	return j.finish(ctx, r, "")
}
