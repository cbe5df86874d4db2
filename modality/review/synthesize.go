package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/witness"
)

// SearchOptions are the choices of a synthesis. The zero value has the search's own defaults.
type SearchOptions struct {
	MaxStates int
	Budget    time.Duration
	Verify    bool
	// Output is where the caller will put the witness, if anywhere. Its Text is not read.
	Output File
	// Place, if set, returns the contract under review as it will be once the witness is written there, or nil if it
	// will be no part of it. The witness is then judged in that, so the contract's tests have a say.
	Place func(witness string) *project.Contract
}

// Synthesize is Search for a caller that has only some texts in hand.
func Synthesize(ctx context.Context, request Request, options SearchOptions) (*Review, error) {
	return Search(ctx, request.subject(), options)
}

// Search looks for a witness of the rules of a chosen contract that has no model. Finding none is an outcome, not an error.
func Search(ctx context.Context, subject Subject, options SearchOptions) (*Review, error) {
	r := &Review{subject: subject, synthesized: true}
	if err := r.requireTexts(); err != nil {
		return nil, err
	}
	if len(subject.Contract.RuleFiles) == 0 {
		return nil, ErrNoRules
	}
	err := r.analyze(ctx, subject.Contract)
	if err != nil {
		return nil, err
	}
	r.Search, err = witness.Search(ctx, r.formulas(), r.searchOptions(ctx, options))
	if undecided, ok := errors.AsType[*witness.UndecidedError](err); ok {
		r.Outcome = Undecided
		r.obstacle = r.analysis.RuleOf(undecided.Formula).File.Place(undecided.Range.Start) + ": " + undecided.Error()
		return r, nil
	} else if err != nil {
		return nil, err
	}

	r.candidate = File{Name: "candidate", Text: r.Search.Model}
	if r.Search.Outcome == witness.Found {
		r.Witness = witnessSeal.apply(r.Search.Model + "\n") // as the formatter would space it
		r.candidate = File{Name: options.Output.Name, Link: options.Output.Link, Text: r.Witness}
	}
	judged := r.withModel(r.candidate.Name, r.candidate.Text)
	if err := requireModel(judged.ModelFiles[0]); err != nil {
		return nil, fmt.Errorf("the search gave a model that cannot be read: %w", err)
	}
	if r.Witness != "" && options.Place != nil {
		judged = cmp.Or(options.Place(r.Witness), judged)
	}
	if err := r.verify(ctx, judged); err != nil {
		return nil, err
	}
	switch {
	case r.Outcome == Passed && r.Witness != "" && !options.Verify:
		r.Outcome, r.Results, r.Tests = NotRun, nil, nil
	case r.Search.Outcome == witness.NoWitness:
		r.Outcome = Failed
	case r.Search.Outcome == witness.OutOfTime:
		r.Outcome = Undecided // the candidate fails, but a witness may exist
	case r.Only(isAboutModel).Outcome != Passed:
		r.Witness = ""
	}
	return r, nil
}

// isAboutModel tells what spoils a witness from what is wrong with the contract whatever its model, or with its tests.
func isAboutModel(problem analysis.Problem) bool {
	return problem.Topic != analysis.Tests && problem.Topic != analysis.Posting
}

func (r *Review) withModel(name, content string) *project.Contract {
	return r.subject.Contract.Choose([]*project.File{project.Parse(project.Identity{Name: name}, content)}, r.subject.Contract.RuleFiles)
}

// searchOptions has the analysis judge a witness wherever rules do not simply bind at the start.
func (r *Review) searchOptions(ctx context.Context, chosen SearchOptions) witness.Options {
	options := witness.Options{MaxStates: chosen.MaxStates, Budget: chosen.Budget, Theory: r.analysis.Logic, Title: r.Title}
	if !r.analysis.Placed {
		return options
	}
	asked := r.analysis.Options
	options.Past = r.analysis.Past()
	options.Accepts = func(model string) bool {
		tried, err := analysis.Analyze(ctx, *r.withModel("", model), asked)
		return err == nil && tried.Report(ctx).Only(isAboutModel).Outcome == Passed
	}
	return options
}
