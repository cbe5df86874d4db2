package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/review"
	"github.com/synthls/synthls/modality/syntax"
)

// WitnessRequest asks for a synthesis.
type WitnessRequest struct {
	ReviewRequest
	// Formulas are rules as a user typed them, with semicolons between.
	Formulas string
	// ExistingModel is a file whose model is kept if it satisfies its own formulas, its contract's rules, and the new ones.
	ExistingModel string
	Output        string
	Verify, JSON  bool
	// Permissive is nil to have it so for a whole contract.
	Permissive *bool
	MaxStates  int // zero for the search's own
	Budget     time.Duration
}

// SynthesizeModel looks for a witness, and writes it and its bundle where asked. Without a witness, it writes only
// the bundle. If only the write fails, there is a report beside the error.
func (a *App) SynthesizeModel(ctx context.Context, request WitnessRequest) (*ModelReport, error) {
	job := a.newReviewJob(request.ReviewRequest)
	options := review.SearchOptions{MaxStates: request.MaxStates, Budget: request.Budget, Verify: request.Verify, JSON: request.JSON}
	options.Permissive = request.ExistingModel != "" || slices.ContainsFunc(request.Rules, isFolder)
	if request.Permissive != nil {
		options.Permissive = *request.Permissive
	}
	rules := &project.Contract{}
	if request.ExistingModel != "" || request.Rules != nil {
		var err error
		rules, err = job.in.choose(request.ExistingModel, request.Rules)
		if err != nil {
			return nil, err
		}
	}
	files := slices.Clone(rules.RuleFiles)
	if request.Formulas != "" {
		files = append(files, typedFormulas(request.Formulas))
	}
	if request.ExistingModel != "" {
		for i, file := range files {
			files[i] = declared(file)
		}
		var err error
		files, err = job.besideExisting(rules.ModelFiles[0], files, &options)
		if err != nil {
			return nil, err
		}
	}
	return job.search(ctx, rules.Choose(nil, files), request.Output, options)
}

var betweenSemicolons = lazy.Regexp(`(?:"[^"]*"|[^;\s])(?:"[^"]*"|[^;])*`)

// typedFormulas takes each formula with or without the declaration around it.
func typedFormulas(typed string) *project.File {
	var declarations []string
	for _, formula := range betweenSemicolons().FindAllString(typed, -1) {
		if file, _ := syntax.Parse(formula); len(file.Formulas) == 0 {
			formula = fmt.Sprintf("formula F%d { %s\n}", len(declarations)+1, formula)
		}
		declarations = append(declarations, formula)
	}
	return project.Parse(project.Identity{Name: "command line"}, strings.Join(declarations, "\n"))
}

// declared puts a declaration around a file that holds a bare formula, which Modality's own tool takes as a proposed rule.
func declared(file *project.File) *project.File {
	if file.Unread != nil || len(file.Formulas()) > 0 {
		return file
	}
	wrapped := project.Parse(project.Identity{Name: file.Name}, "formula proposed_rule { "+file.Content+"\n}")
	if wrapped.Refusal() != nil {
		return file
	}
	return wrapped
}

// besideExisting returns all the rules that a replacement for a model must satisfy, and notes what the output keeps.
func (j *reviewJob) besideExisting(existing *project.File, proposed []*project.File, options *review.SearchOptions) ([]*project.File, error) {
	if err := existing.Refusal(); err != nil {
		return nil, err
	}
	if count := len(existing.Models()); count != 1 {
		return nil, fmt.Errorf("%s has %d models, and the existing model must be the only one in its file", j.name(existing.Path), count)
	}
	options.Existing = existing.Models()[0]
	// With the model gone, the file's formulas bind any model. Its lines stay, so that messages still point at them.
	model := options.Existing.Range
	own := existing.Edited(existing.Content[:model.Start] + strings.Repeat("\n", strings.Count(model.In(existing.Content), "\n")) + existing.Content[model.End:])
	files := proposed
	if len(own.Formulas()) > 0 {
		files = slices.Insert(files, 0, own)
	}
	if contract := j.in.loaded[0]; !contract.StandsAlone {
		isProposed := func(file *project.File) bool {
			return slices.ContainsFunc(proposed, func(other *project.File) bool { return other.Path == file.Path })
		}
		return append(files, slices.DeleteFunc(slices.Clone(contract.RuleFiles), isProposed)...), nil
	}
	// Beside a model they will be queries, which are answered at its start under this theory.
	j.Theory = cmp.Or(j.Theory, "standard")
	for _, file := range files {
		options.Declare = append(options.Declare, file.Formulas()...)
	}
	return files, nil
}

func (j *reviewJob) search(ctx context.Context, rules *project.Contract, output string, options review.SearchOptions) (*ModelReport, error) {
	subject, err := j.subject(rules, "")
	if err != nil {
		return nil, err
	}
	if output != "" {
		options.Output = j.describe(output)
		options.Place = func(witness string) *project.Contract {
			return j.place(subject.Contract, FromCurrentFolder(output), witness)
		}
	}
	r, err := review.Search(ctx, subject, options)
	if err != nil {
		return nil, err
	}
	return j.finish(ctx, r, output)
}

// place returns the rules under review with a witness that is written to a path, or nil if that is not in their contract.
func (j *reviewJob) place(rules *project.Contract, path, witness string) *project.Contract {
	if rules.Whole == nil {
		return nil
	}
	written := project.Overlay(j.in.source, rules.Layout.Folder, project.Texts(map[string]string{rules.Layout.Name(path): witness}))
	whole := project.Load(written, rules.Layout).Map(j.named)
	if model := whole.FileAt(path); slices.Contains(whole.ModelFiles, model) {
		return whole.Choose([]*project.File{model}, rules.RuleFiles)
	}
	return nil
}
