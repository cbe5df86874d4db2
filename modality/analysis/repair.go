package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/repair"
	"github.com/synthls/synthls/modality/syntax"
)

// Repair is the labels that make every rule hold on one model.
type Repair struct {
	File  *File
	Model *syntax.Model
	repair.Result
	// Warnings say why the repaired contract may still not be the one that was meant.
	Warnings []Finding

	logic check.Theory
}

// Repaired returns the analysis of the contract with some repairs made. It fails only if ctx ends.
func (a *Analysis) Repaired(ctx context.Context, repairs []Repair) (*Analysis, error) {
	contract, edits := a.Given, map[*File][]diag.Edit{}
	for _, r := range repairs {
		edits[r.File] = append(edits[r.File], r.Edits()...)
	}
	for file, edits := range edits {
		contract = contract.Replace(file, file.Edited(text.Apply(file.Content, edits)))
	}
	return a.Update(ctx, *contract, a.Options)
}

// Edits returns those of the model's file.
func (r Repair) Edits() []diag.Edit { return check.Edits(r.Model, r.Additions) }

// Effect says what one of the labels rules out.
func (r Repair) Effect(addition check.Addition) string {
	return check.Consequence(r.Model.LabelSets[r.Model.Edges[addition.Edge].LabelSet], addition.Label, r.logic)
}

// repairs is what Repairs returns.
type repairs struct {
	found []Repair
	err   error
}

// Repairs returns one for each model on which a rule fails, or the reason why one of them has none. Each has been checked
// again: every rule holds, no edge is dead, the log replays, and the tests that passed still do.
func (a *Analysis) Repairs(ctx context.Context) ([]Repair, error) {
	kept := a.repairs.get(ctx, func() (all repairs) {
		all.err = a.unrepairable(ctx)
		if all.err != nil {
			return all
		}
		for _, v := range a.Verdicts {
			if v.Verdict != check.Fails || v.Rule.Query || slices.ContainsFunc(all.found, func(r Repair) bool { return r.Model == v.Model }) {
				continue
			}
			found, err := a.repair(ctx, v.ModelFile, v.Model)
			if err != nil {
				return repairs{err: err}
			}
			all.found = append(all.found, found)
		}
		return all
	})
	return kept.found, cmp.Or(ctx.Err(), kept.err)
}

// unrepairable returns what must be mended by hand before a repair could be vouched for.
func (a *Analysis) unrepairable(ctx context.Context) error {
	if err := a.Refusal(); err != nil {
		return err
	}
	for _, problem := range a.problemsBeforeTests(ctx) {
		if problem.Verdict == nil && problem.Topic != Posting { // no label has a bearing on those
			return errors.New(problem.String())
		}
	}
	for _, v := range a.Verdicts {
		if v.Verdict == check.Undecided && !v.Rule.Query {
			return errors.New(v.doubt())
		}
		if v.Verdict == check.Fails && v.ModelFile.Logged != nil {
			return errors.New("the model is only in the log; write it to model/default.modality first")
		}
	}
	return nil
}

func (a *Analysis) repair(ctx context.Context, file *File, model *syntax.Model) (Repair, error) {
	index := slices.Index(file.Models(), model)
	result, err := repair.Find(ctx, repair.Problem{
		Model: model, Theory: a.Logic,
		Failures: func(ctx context.Context, additions []check.Addition) ([]repair.Failure, error) {
			contract, edited := a.edited(file, check.Edits(model, additions))
			tried := a.layOut(ctx, contract)
			return tried.failuresOn(ctx, edited.Models()[index])
		},
		Breaks: func(ctx context.Context, additions []check.Addition) string {
			return a.breaks(ctx, file, check.Edits(model, additions))
		},
	})
	if err == nil && result.Conflict != nil {
		err = a.explainConflict(ctx, model, result.Conflict)
	}
	found := Repair{File: file, Model: model, Result: result, logic: a.Logic}
	if err != nil {
		return found, err
	}
	contract, edited := a.edited(file, found.Edits())
	checked, err := Analyze(ctx, *contract, a.Options)
	if err != nil {
		return found, err
	}
	if slices.ContainsFunc(checked.VerdictsOn(edited), func(v *Verdict) bool {
		return v.Model == edited.Models()[index] && !v.Rule.Query && !v.Passes()
	}) {
		return found, repair.ErrGaveUp
	}
	for _, warning := range slices.Concat(a.cautions(ctx), checked.cautions(ctx)) {
		if !slices.ContainsFunc(found.Warnings, func(other Finding) bool { return other.Message == warning.Message }) {
			found.Warnings = append(found.Warnings, warning)
		}
	}
	return found, nil
}

// cautions returns the signs that a contract is not the one that was meant, which a repair would only hide.
func (a *Analysis) cautions(ctx context.Context) []Finding {
	return a.withCodes(ctx, codeVacuous, codeNoOpening)
}

// edited returns the contract with edits made in one file, and that file.
func (a *Analysis) edited(file *File, edits []diag.Edit) (*Contract, *File) {
	edited := file.Edited(text.Apply(file.Content, edits))
	return a.Given.Replace(file, edited), edited
}

// layOut is an analysis without the verdicts' results.
func (a *Analysis) layOut(ctx context.Context, contract *Contract) *Analysis {
	next := index(contract, a.Options)
	next.prepareModels(ctx, nil)
	next.pair()
	return next
}

func (a *Analysis) failuresOn(ctx context.Context, model *syntax.Model) (failures []repair.Failure, err error) {
	s := a.models[model]
	for _, v := range a.Verdicts {
		if v.Model != model || v.Rule.Query {
			continue
		}
		a.asker(v, s)
		if v.place.problem != "" {
			continue // the additions have stopped the log, which Breaks finds
		}
		if v.binding == nil {
			v.binding = a.plainBinding(ctx, v)
			if v.binding == nil {
				return nil, errors.New(v.Rule.Title + " cannot be checked")
			}
		}
		for _, leak := range v.binding.Leaks(ctx, v.Formula) {
			failures = append(failures, repair.Failure{Leak: leak, Rule: v.Rule.Title})
		}
	}
	return failures, ctx.Err()
}

// plainBinding is the place that the checker chooses by itself, where rules are not placed.
func (a *Analysis) plainBinding(ctx context.Context, v *Verdict) *check.Binding {
	graph := a.Graph(v.Model)
	if states := graph.Check(ctx, v.Formula, check.Options{At: a.At}).BindsAt; states != nil {
		return graph.Bind(check.Place{States: states})
	}
	return nil
}

// breaks names what edits to a model's labels would spoil, other than a rule, or returns "".
func (a *Analysis) breaks(ctx context.Context, file *File, edits []diag.Edit) string {
	contract, edited := a.edited(file, edits)
	tried := a.layOut(ctx, contract)
	for i, model := range edited.Models() {
		if len(model.Edges) == len(file.Models()[i].Edges) { // a fix that splits an edge keeps both halves possible
			for edge := range model.Edges {
				if !tried.Graph(model).Live(edge) && a.Graph(file.Models()[i]).Live(edge) {
					return "the use of every edge"
				}
			}
		}
		switch before, after := a.models[file.Models()[i]].progress, tried.models[model].progress; {
		case before == nil || after == nil:
		case before.replay != nil && after.replay == nil:
			return "the log"
		case before.pendingErr == nil && after.pendingErr != nil, len(after.arrival.States) < len(before.arrival.States) && a.Log == nil:
			return "the commit that adds the rules"
		}
	}
	passed := a.passingTests(ctx)
	for i, run := range tried.runsOnModel(ctx) {
		if i < len(passed) && passed[i] && !run.Passed {
			return "the test " + run.ID
		}
	}
	return ""
}

func (a *Analysis) explainConflict(ctx context.Context, model *syntax.Model, conflict *repair.Conflict) error {
	words := "no labels can make model " + model.Title() + " satisfy " + english.Some(conflict.Rules)
	if conflict.Partial {
		words = "no labels were found that make model " + model.Title() + " satisfy " + english.Some(conflict.Rules)
	}
	if conflict.Unproved {
		words = "no labels were found with which the validator can prove " + english.Some(conflict.Rules) + " of model " + model.Title()
	}
	var edges []string
	for _, edge := range conflict.Edges {
		edges = append(edges, a.Graph(model).EdgeName(edge))
	}
	if edges != nil {
		words += ", because of " + english.And(english.Abridge(edges, 6))
	}
	if rules := a.Conflict(ctx); rules != nil {
		return fmt.Errorf("%s. A rule has to change: no small model satisfies %s", words, english.Some(Titles(rules)))
	}
	for _, v := range a.Verdicts {
		if v.Model == model && v.Rule.Title == conflict.Rules[0] && v.Unproved {
			return fmt.Errorf("%s. The rule or the edge has to change, since %s", words, v.Message)
		}
	}
	if conflict.Partial || conflict.Unproved {
		return fmt.Errorf("%s. Not all labels were tried, so a repair may still exist", words)
	}
	if edges == nil {
		return fmt.Errorf("%s. The graph has to change: it lacks an edge that is needed, or has a label that rules one out", words)
	}
	return fmt.Errorf("%s. The graph has to change: move or split such an edge, or take a label away from it", words)
}

// mostVetted bounds the fixes that one call of Vet tries against the log and the tests. The others are not offered.
const mostVetted = 40

// Vet returns findings of a file without those fixes of verdicts that would stop the log from replaying, or a test from
// passing. That takes an analysis for each fix, so it is for when fixes are asked for.
func (a *Analysis) Vet(ctx context.Context, file *File, findings []diag.Diagnostic) []diag.Diagnostic {
	vetted := slices.Clone(findings)
	if a.Log == nil && len(a.passingTests(ctx)) == 0 {
		return vetted
	}
	tried := 0
	for i, finding := range findings {
		if finding.Code != CodeViolated {
			continue
		}
		vetted[i].Fixes = slices.DeleteFunc(slices.Clone(finding.Fixes), func(fix diag.Fix) bool {
			target := file
			if path := fix.Edits[0].Path; path != "" {
				target = a.FileAt(path)
			}
			tried++
			return tried > mostVetted || a.breaks(ctx, target, fix.Edits) != ""
		})
	}
	return vetted
}
