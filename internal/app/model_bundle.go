package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/review"
)

// BundleRequest asks for a bundle whose inputs and outputs synthls chooses.
type BundleRequest struct {
	// Path is a rule file or, with Whole, any file of the contract.
	Path  string
	Whole bool
	// Snapshot returns the files as they are now. They may be edited while Confirm waits for its answer.
	Snapshot func() *workspace.Snapshot
	Confirm  func(question string) bool
}

// ReviewBundle writes the bundle of a contract, or of one of its rule files. It checks people's models, and
// synthesizes only where there are none, or only untouched witnesses. It asks before it replaces an edited bundle.
func (a *App) ReviewBundle(ctx context.Context, request BundleRequest) (*ModelReport, error) {
	if !filepath.IsAbs(request.Path) {
		return nil, errors.New("save the rules in a file first: their bundle and witness go beside it")
	}
	job := &reviewJob{ReviewRequest: ReviewRequest{Snapshot: request.Snapshot()}, app: a, paired: true}
	layout := modality.LayoutOf(job.Snapshot, request.Path)
	job.Bundle = layout.BundleOf(request.Path)
	if request.Whole {
		job.Bundle = layout.Bundle()
	}
	untouched, err := job.claim(job.Bundle, review.IsUntouchedBundle)
	if err != nil {
		return nil, err
	}
	if name := a.shortName(job.Bundle); !untouched && !request.Confirm(name+" has been edited. Replace it, and lose the edits?") {
		return nil, fmt.Errorf("%s has been edited, so it was kept and nothing was written", name)
	}

	job.Snapshot = request.Snapshot().Exact()
	job.in = newModelInputs(job.Snapshot)
	report, err := job.bundle(ctx, request)
	if err != nil {
		return nil, err
	}
	for _, buffer := range job.Snapshot.Buffers() {
		isRead := job.inputs[buffer.Path] || layout.HoldsRecord(buffer.Path) && !job.in.loaded[0].StandsAlone
		if isRead && job.Snapshot.Unsaved(buffer.Path) {
			report.Unsaved = append(report.Unsaved, a.shortName(buffer.Path))
		}
	}
	return report, nil
}

func (j *reviewJob) bundle(ctx context.Context, request BundleRequest) (*ModelReport, error) {
	file, err := j.Snapshot.File(request.Path)
	if err != nil {
		return nil, err
	}
	doc := feature.Document{File: file, Snapshot: j.Snapshot}
	if request.Whole {
		contract := modality.WholeContractOf(doc)
		if contract == nil {
			return nil, fmt.Errorf("%s is in no contract that has rules: those are the files under its rules/ folder", filepath.Base(doc.Path))
		}
		return j.bundleOf(ctx, contract, contract, contract.WithRules(), contract.Layout.Witness())
	}
	contract := modality.ContractOf(doc)
	rules := []*project.File{contract.FileAt(doc.Path)}
	part := contract.Part(contract.ModelsOf(rules[0]), rules)
	if slices.Contains(part.ModelFiles, rules[0]) {
		part.RuleFiles = nil
	}
	return j.bundleOf(ctx, contract, part, rules, contract.Layout.WitnessOf(doc.Path))
}

// bundleOf reviews a contract, or a part of it that has some of its files with rules.
func (j *reviewJob) bundleOf(ctx context.Context, contract, part *project.Contract, rules []*project.File, witness string) (*ModelReport, error) {
	j.in.loaded = []*project.Contract{contract}
	isPersons := func(file *project.File) bool { return !review.IsUntouchedWitness(file.Content) }
	if slices.ContainsFunc(part.ModelFiles, isPersons) || slices.ContainsFunc(rules, hasModels) {
		return j.verify(ctx, part, "")
	}
	if len(part.ModelFiles) == 1 && len(rules) == len(contract.WithRules()) {
		witness = part.ModelFiles[0].Path
	}
	untouched, err := j.claim(witness, review.IsUntouchedWitness)
	if err != nil {
		return nil, err
	}
	if !untouched {
		return nil, fmt.Errorf("%s on disk is not an untouched witness, so it was kept; reload it and try again", j.app.shortName(witness))
	}
	return j.search(ctx, contract.Choose(nil, rules), witness, review.SearchOptions{Verify: true, Permissive: part == contract})
}

func hasModels(file *project.File) bool { return len(file.Tree.Models) > 0 }
