package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/review"
	"github.com/synthls/synthls/modality/syntax"
)

// ReviewBundle writes the bundle of a rule file, with the files that pair with it. It checks a person's model, and
// synthesizes only where there is none or an untouched witness. It asks confirm before it replaces an edited bundle.
func (a *App) ReviewBundle(
	ctx context.Context, snapshot *workspace.Snapshot, rule string, confirm func(question string) bool,
) (*ModelReport, error) {
	if !filepath.IsAbs(rule) {
		return nil, errors.New("save the rules in a file first: their bundle and witness go beside it")
	}
	pairing := snapshot.Pair(rule)
	job := &reviewJob{
		ReviewRequest: ReviewRequest{Snapshot: snapshot, Rules: []string{rule}, SourceFile: pairing.Source, Bundle: pairing.Bundle},
		app:           a,
		paired:        true,
	}
	model, err := personsModel(snapshot, rule, pairing)
	if err != nil {
		return nil, err
	}
	untouched, err := job.claim(pairing.Bundle, review.IsUntouchedBundle)
	if err != nil {
		return nil, err
	}
	if name := a.shortName(pairing.Bundle); !untouched && !confirm(name+" has been edited. Replace it, and lose the edits?") {
		return nil, fmt.Errorf("%s has been edited, so it was kept and nothing was written", name)
	}

	var report *ModelReport
	if model != "" {
		report, err = job.check(ctx, model, "")
	} else {
		report, err = job.replaceWitness(ctx, pairing.Witness)
	}
	if err != nil {
		return nil, err
	}
	for _, input := range job.inputs {
		if snapshot.Unsaved(input) {
			report.Unsaved = append(report.Unsaved, a.shortName(input))
		}
	}
	return report, nil
}

// personsModel returns the file that has a person's model for the rules, or "".
func personsModel(snapshot *workspace.Snapshot, rule string, pairing workspace.Pairing) (string, error) {
	rules, err := snapshot.File(rule)
	if err != nil {
		return "", err
	}
	if tree, _ := syntax.Parse(rules.Text); len(tree.Models) > 0 {
		return rule, nil
	}
	if pairing.Model == "" {
		return "", nil
	}
	model, err := snapshot.File(pairing.Model)
	if err != nil || review.IsUntouchedWitness(model.Text) {
		return "", err
	}
	return pairing.Model, nil
}

func (j *reviewJob) replaceWitness(ctx context.Context, path string) (*ModelReport, error) {
	untouched, err := j.claim(path, review.IsUntouchedWitness)
	if err != nil {
		return nil, err
	}
	if !untouched {
		return nil, fmt.Errorf("%s on disk is not an untouched witness, so it was kept; reload it and try again", j.app.shortName(path))
	}
	return j.synthesize(ctx, WitnessRequest{Output: path, Verify: true})
}
