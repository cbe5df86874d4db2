package app

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/synth/run"
)

// checkCandidateModel is the modality validator. Every model of the file must satisfy the named rules, and the contract
// that the file is in must pass as it would be once the candidate is applied. A file without a model fails, or a
// candidate could pass by deleting it.
func (a *App) checkCandidateModel(ctx context.Context, model run.File, rules []run.File, files run.Files) ([]string, error) {
	saved := modality.Source(a.savedFiles())
	source := project.Overlay(saved, a.Root, project.Changes(files))
	named := func(file *project.File) *project.File { return file.Named(a.shortName(file.Path)) }
	contract := project.Of(source, a.Absolute(model.Path)).Map(named)
	candidate := contract.FileAt(a.Absolute(model.Path))
	ruleFiles, err := a.parseRules(contract, rules)
	if err != nil {
		return nil, err
	}
	if err := candidate.Refusal(); err != nil {
		return []string{err.Error()}, nil
	}
	if len(candidate.Tree.Models) == 0 {
		return []string{model.Path + ": the file declares no model"}, nil
	}

	theory, _ := a.chosenTheory("") // the configuration knows the names
	options := analysis.Options{Theory: theory}
	chosen, err := analysis.Analyze(ctx, *contract.Choose([]*project.File{candidate}, ruleFiles), options)
	if err != nil {
		return nil, err
	}
	// The candidate may have rewritten the rules in its own file, so they prove nothing. Tests are for the whole contract.
	problems := chosen.Report(ctx).Binding().Only(func(p analysis.Problem) bool {
		return (p.Verdict == nil || p.File != candidate) && (p.Topic != analysis.Tests || contract.StandsAlone)
	}).Problems
	if !contract.StandsAlone {
		whole, err := analysis.Analyze(ctx, *contract, options)
		if err != nil {
			return nil, err
		}
		// The named rules may lie elsewhere, so a folder with none of its own is no cause for doubt.
		report := whole.Report(ctx).Binding().Only(func(p analysis.Problem) bool { return p.Code != analysis.CodeNoRule })
		problems = slices.Concat(problems, report.Problems)
	}
	findings, doubt := describeProblems(problems)
	if findings == nil && doubt == nil {
		findings = newVacuity(ctx, chosen, candidate, saved)
	}
	return findings, errors.Join(ctx.Err(), doubt)
}

// candidateModelInputs returns patterns for all that checkCandidateModel may read from the disk.
func (a *App) candidateModelInputs(model string, files run.Files) (patterns []string) {
	source := project.Overlay(modality.Source(a.savedFiles()), a.Root, project.Changes(files))
	layout := project.LayoutOf(source, a.Absolute(model))
	if layout.IsLoose() { // the model stands alone
		return nil
	}
	folder := pathset.Inside(a.Root, layout.Folder)
	for _, pattern := range layout.Extent() {
		patterns = append(patterns, path.Join(folder, pattern))
	}
	return patterns
}

// parseRules reads the named rule files as they were captured, where no candidate can weaken them.
func (a *App) parseRules(contract *project.Contract, rules []run.File) (files []*project.File, err error) {
	for _, captured := range rules {
		identity := project.Identity{Name: captured.Path, Path: a.Absolute(captured.Path)}
		if member := contract.FileAt(identity.Path); member != nil {
			identity = member.Identity
		}
		file := project.NewFile(identity, project.SavedText(captured.Text))
		if err := file.Refusal(); err != nil {
			return nil, err
		}
		if !file.HasRules() {
			return nil, fmt.Errorf("%s declares no rule", file.Name)
		}
		files = append(files, file)
	}
	return files, nil
}

// describeProblems returns each failure once, or else the first doubt.
func describeProblems(problems []analysis.Problem) (findings []string, doubt error) {
	said := map[string]bool{}
	for _, problem := range problems {
		words := problem.String()
		switch v := problem.Verdict; {
		case problem.Doubt && doubt == nil:
			doubt = errors.New(problem.Message)
		case v != nil:
			words = v.ModelFile.Place(v.Place.Start) + ": " + problem.Message
		}
		if !problem.Doubt && !said[words] {
			findings, said[words] = append(findings, words), true
		}
	}
	if findings != nil {
		return findings, nil
	}
	return nil, doubt
}

// newVacuity keeps a candidate from passing by making the rules idle. What the saved model has already is not its doing.
func newVacuity(ctx context.Context, a *analysis.Analysis, candidate *project.File, saved project.Source) (findings []string) {
	found := a.Vacuity(ctx)
	if len(found) == 0 {
		return nil
	}
	text, _ := saved.Read(candidate.Path) // a new file had nothing to find
	var known []analysis.Finding
	if before, err := analysis.Analyze(ctx, *a.Given.Replace(candidate, candidate.Edited(text.Content)), a.Options); err == nil {
		known = before.Vacuity(ctx)
	}
	for _, finding := range found {
		if !slices.ContainsFunc(known, func(old analysis.Finding) bool { return old.Message == finding.Message }) {
			findings = append(findings, fmt.Sprintf("%s [%s]", finding, finding.Code))
		}
	}
	return findings
}
