package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/syntax"
	"github.com/synthls/synthls/modality/witness"
)

// SearchOptions are the choices of a synthesis. The zero value has the search's own defaults.
type SearchOptions struct {
	MaxStates int
	Budget    time.Duration
	Verify    bool
	// Permissive asks for the model that allows all that the rules allow, instead of a smallest one.
	Permissive bool
	// Existing, if set, is the witness if it satisfies the rules.
	Existing *syntax.Model
	// Declare are formulas to write after the witness.
	Declare []*syntax.Formula
	// JSON has the witness written as Modality's own tools write a model in JSON.
	JSON bool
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
	r.Search, err = witness.Search(ctx, r.formulas(), r.searchOptions(options))
	if undecided, ok := errors.AsType[*witness.UndecidedError](err); ok {
		r.Outcome = Undecided
		r.obstacle = r.analysis.RuleOf(undecided.Formula).File.Place(undecided.Range.Start) + ": " + undecided.Error()
		return r, nil
	} else if err != nil {
		return nil, err
	}

	r.candidate = File{Name: "candidate", Text: r.Search.Model}
	if r.Search.Outcome == witness.Found {
		r.Witness, err = options.write(r.Search.Model)
		if err != nil {
			return nil, err
		}
	}
	isModelFile := r.Witness != "" && !options.JSON && options.Declare == nil
	if isModelFile {
		r.candidate = File{Name: options.Output.Name, Link: options.Output.Link, Text: r.Witness}
	}
	judged := r.withModel(r.candidate.Name, r.candidate.Text)
	if err := requireModel(judged.ModelFiles[0]); err != nil {
		return nil, fmt.Errorf("the search gave a model that cannot be read: %w", err)
	}
	var placed *project.Contract
	if isModelFile && options.Place != nil {
		placed = options.Place(r.Witness)
	}
	if err := r.verify(ctx, cmp.Or(placed, judged)); err != nil {
		return nil, err
	}
	if placed == nil { // the question was then only whether the rules can be met, not whether their files can be posted
		r.Report = r.Only(isAboutModel)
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

// write returns the text of the output.
func (o SearchOptions) write(model string) (string, error) {
	var declarations []string
	taken := map[string]bool{}
	for _, formula := range o.Declare {
		name := formula.Name.Text
		if formula.Rule != nil {
			name = formula.Rule.Name.Text
		}
		for n := len(declarations) + 1; name == "" || taken[name]; n++ {
			name = fmt.Sprint("F", n)
		}
		taken[name] = true
		declarations = append(declarations, fmt.Sprintf("formula %s {\n  %s\n}\n", name, formula.Expr))
	}
	if o.JSON {
		file, _ := syntax.Parse(model) // it has been checked
		return modelJSON(file.Models[0], declarations)
	}
	return witnessSeal.apply(strings.Join(append([]string{model}, declarations...), "\n") + "\n"), nil // as the formatter would space it
}

// isAboutModel tells what spoils a witness from what is wrong with the contract whatever its model, or with its tests.
func isAboutModel(problem analysis.Problem) bool {
	return problem.Topic != analysis.Tests && problem.Topic != analysis.Posting
}

func (r *Review) withModel(name, content string) *project.Contract {
	return r.subject.Contract.Choose([]*project.File{project.Parse(project.Identity{Name: name}, content)}, r.subject.Contract.RuleFiles)
}

// searchOptions has the analysis judge a witness wherever rules do not simply bind at the start.
func (r *Review) searchOptions(chosen SearchOptions) witness.Options {
	rules := r.analysis
	options := witness.Options{
		MaxStates: chosen.MaxStates, Budget: chosen.Budget, Permissive: chosen.Permissive, Existing: chosen.Existing,
		Theory: rules.Logic, Title: r.Title,
	}
	if !rules.Placed {
		return options
	}
	options.Past, options.Data = rules.Past(), rules.Data()
	options.AddedBy = func(formula *syntax.Formula) int {
		if index, committed := rules.Committed(rules.RuleOf(formula).File); committed {
			return index
		}
		return max(len(options.Past)-1, 0)
	}
	options.Accepts = func(ctx context.Context, model string) (failing []*syntax.Formula, accepted bool) {
		tried, err := analysis.Analyze(ctx, *r.withModel("", model), rules.Options)
		if err != nil {
			return nil, false
		}
		for _, verdict := range tried.Verdicts {
			if verdict.Verdict == check.Fails && rules.RuleOf(verdict.Formula) != nil {
				failing = append(failing, verdict.Formula)
			}
		}
		return failing, failing == nil && tried.Report(ctx).Only(isAboutModel).Outcome == Passed
	}
	return options
}
