// Package review checks a model against rules, or has a witness found for them, and writes the outcome as a Markdown
// bundle that a reviewer can sign from. It also draws models, and tells when a bundle has gone stale.
package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/reach"
	"github.com/synthls/synthls/modality/scenario"
	"github.com/synthls/synthls/modality/syntax"
	"github.com/synthls/synthls/modality/witness"
)

// Subject is what a review is of.
type Subject struct {
	Contract *project.Contract
	Theory   check.Theory
	// Configured says that the theory is the workspace's, so that a change of the configuration makes the bundle stale.
	Configured bool
	// At is the state at which every rule must hold, if that is not where it binds.
	At string
	// Source, if set, is the text that all the rules were written from, in place of the contract's own source texts.
	Source *project.File
	// Link returns the slash-separated path from the bundle's folder to the file or folder with a Path.
	Link func(path string) string
	// Neighbours are existing source texts and models that belong with the rules. The bundle names those that the
	// review leaves out, so that any other is known to be newer. Their Text is not read.
	Neighbours []File
	// OtherRules are the rule files of the same contract that the review leaves out. Their Text is not read either.
	OtherRules []File
}

// Request is a Subject for a caller that has only some texts in hand.
type Request struct {
	Source *File // the text that the rules were written from, if any
	Rules  []File
	Theory check.Theory
}

func (r Request) subject() Subject {
	subject := Subject{Contract: &project.Contract{Chosen: true}, Theory: r.Theory, Link: func(link string) string { return link }}
	for _, file := range r.Rules {
		subject.Contract.RuleFiles = append(subject.Contract.RuleFiles, file.parse())
	}
	if r.Source != nil {
		subject.Source = project.Plain(r.Source.identity(), project.NewText(r.Source.Text))
	}
	return subject
}

// Outcome is what the verifier says of a review as a whole.
type Outcome = analysis.Outcome

// The outcomes, as bundles spell them.
const (
	Passed            = analysis.Passed
	Failed            = analysis.Failed
	Undecided         = analysis.Undecided
	NotRun    Outcome = "not run"
)

// Review is the evidence for one bundle.
type Review struct {
	// Report is the contract's, except that a search for a witness has a say in the outcome.
	analysis.Report
	// Results has the verdicts, model by model. It is empty if the verifier did not run.
	Results []*analysis.Verdict
	// Findings has the errors and warnings that are no verdicts.
	Findings []analysis.Finding
	// Tests has the run of each of the contract's tests.
	Tests []scenario.Run
	// Conflict has, for a whole contract that does not pass, rules that no small model satisfies together.
	Conflict []*analysis.Rule
	// Search is nil unless a search for a witness was made.
	Search *witness.Result
	// Witness is the text of the model file to write. It is empty unless a witness was found.
	Witness string

	subject     Subject
	analysis    *analysis.Analysis
	synthesized bool
	candidate   File   // the witness, or the last model that the search tried
	obstacle    string // why there was nothing to search
}

// ErrNoRules is the error for a review without a formula, which must not count as a pass.
var ErrNoRules = errors.New("nothing to check")

// Check gives a verdict on each model of a file for each formula of that file and of the request. An empty at means
// the start state.
func Check(ctx context.Context, request Request, model File, at string) (*Review, error) {
	subject := request.subject()
	subject.Contract.ModelFiles, subject.At = []*project.File{model.parse()}, at
	return Verify(ctx, subject)
}

// Verify judges a contract. A file with a syntax error is an error, and so is a contract with nothing to judge.
func Verify(ctx context.Context, subject Subject) (*Review, error) {
	r, contract := &Review{subject: subject}, subject.Contract
	if err := r.requireTexts(); err != nil {
		return nil, err
	}
	if err := r.verify(ctx, contract); err != nil {
		return nil, err
	}
	if len(r.analysis.Rules) == 0 && r.Outcome != Failed {
		return nil, r.nothingToCheck()
	}
	if r.Outcome != Passed && !contract.Chosen {
		r.Conflict = r.analysis.Conflict(ctx)
	}
	return r, ctx.Err()
}

func (r *Review) nothingToCheck() error {
	switch contract := r.subject.Contract; {
	case contract.Log != nil:
		return fmt.Errorf("%w: neither the files nor the log have a rule or formula", ErrNoRules)
	case contract.Chosen:
		return fmt.Errorf("%w: %s has no rule or formula", ErrNoRules, contract.ModelFiles[0].Name)
	}
	return fmt.Errorf("%w: the contract has no rule or formula", ErrNoRules)
}

// requireTexts returns the errors of all the files that a bundle would quote.
func (r *Review) requireTexts() error {
	var refusals []error
	contract := r.subject.Contract
	for _, file := range contract.RuleFiles {
		err := file.Refusal()
		if err == nil && contract.Chosen && !hasFormulas(file) {
			err = fmt.Errorf("%s has no rule or formula", file.Name)
		}
		refusals = append(refusals, err)
	}
	for _, source := range r.sources() {
		refusals = append(refusals, requireUTF8(source))
	}
	for _, file := range contract.ModelFiles {
		if contract.Chosen {
			refusals = append(refusals, requireModel(file))
		} else {
			refusals = append(refusals, file.Refusal())
		}
	}
	if err := errors.Join(refusals...); err != nil || r.subject.At == "" {
		return err
	}
	return requireState(withModels(contract.Timeline().Contract), r.subject.At)
}

func requireState(files []*project.File, name string) error {
	var states, names []string
	for _, file := range files {
		for _, model := range file.Models() {
			states = append(states, model.States...)
		}
		names = append(names, file.Name)
	}
	subject := english.Series(names, "or")
	if slices.Contains(states, name) {
		return nil
	}
	if near := text.Suggest(name, states); near != "" {
		return fmt.Errorf("%s has no state %q; did you mean %q?", subject, name, near)
	}
	return fmt.Errorf("%s has no state %q; it has %s", subject, name, strings.Join(abridged(states), ", "))
}

func (r *Review) analyze(ctx context.Context, contract *project.Contract) (err error) {
	options := analysis.Options{Theory: r.subject.Theory, At: r.subject.At, Synthesized: r.synthesized}
	r.analysis, err = analysis.Analyze(ctx, *contract, options)
	return err
}

func (r *Review) verify(ctx context.Context, contract *project.Contract) error {
	if err := r.analyze(ctx, contract); err != nil {
		return err
	}
	for _, file := range r.analysis.Files() {
		r.Results = append(r.Results, slices.SortedStableFunc(slices.Values(r.analysis.VerdictsOn(file)),
			func(a, b *analysis.Verdict) int { return a.Model.Range.Start - b.Model.Range.Start })...)
	}
	r.Report, r.Tests = r.analysis.Report(ctx), r.analysis.AllRuns(ctx)
	for _, problem := range r.Problems {
		if problem.Verdict == nil && problem.Topic != analysis.Coverage { // the summary has those
			r.Findings = append(r.Findings, problem.Finding)
		}
	}
	for _, finding := range r.analysis.About(ctx, analysis.Lints, analysis.Validator, analysis.Posting) {
		if finding.Severity == diag.Warning || finding.Severity == diag.Info && reach.IsCode(finding.Code) {
			r.Findings = append(r.Findings, finding)
		}
	}
	return ctx.Err()
}

// Sketch returns why no network could run the contract, or "".
func (r *Review) Sketch() string {
	if r.analysis.Sketch == nil {
		return ""
	}
	return r.analysis.Sketch.String()
}

// Theory returns the one in force.
func (r *Review) Theory() check.Theory { return r.analysis.Logic }

func (r *Review) has(verdict check.Verdict) bool {
	return r.Outcome != NotRun && r.analysis.Has(verdict)
}

// problem returns the first about one of some topics, or nil.
func (r *Review) problem(topics ...analysis.Topic) *analysis.Problem {
	if i := slices.IndexFunc(r.Problems, func(p analysis.Problem) bool { return slices.Contains(topics, p.Topic) }); i >= 0 {
		return &r.Problems[i]
	}
	return nil
}

// refusal returns the first reason, other than a verdict, why the validator would refuse the contract, or nil.
func (r *Review) refusal() *analysis.Problem {
	return r.problem(analysis.Validator, analysis.Posting, analysis.Lints)
}

func (r *Review) formulas() []*syntax.Formula { return analysis.Formulas(r.analysis.Rules) }

// Title returns the title of one of the review's formulas, with its file and line if another has that title too.
func (r *Review) Title(formula *syntax.Formula) string { return r.analysis.RuleOf(formula).Title }
