package analysis

import (
	"context"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/lint"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/readout"
	"github.com/synthls/synthls/modality/syntax"
)

const (
	codeSketch     = "modality/sketch"
	codeNotAMethod = "modality/not-a-method"
	codeQuery      = "modality/query-not-met"
)

// mostOfAKind bounds the findings of one code that a file gets from this package.
const mostOfAKind = 25

// lints softens what is said of a text that is in the log already, since nobody can edit that.
func (a *Analysis) lints(ctx context.Context, file *File) []diag.Diagnostic {
	findings := slices.Clone(a.ownLints(ctx, file).lints)
	if _, committed := a.Committed(file); committed {
		return slices.DeleteFunc(findings, func(finding diag.Diagnostic) bool { return a.isMadeUpFor(file, finding) })
	}
	if a.IsLoggedModel(file) { // the validator replays it as it is, and refuses a dead edge only in a new one
		for i := range findings {
			findings[i].Severity = max(findings[i].Severity, diag.Warning)
		}
	}
	return findings
}

// fileLints is what package lint says of one file.
type fileLints struct{ lints, refusals []diag.Diagnostic }

func (a *Analysis) ownLints(ctx context.Context, file *File) fileLints {
	index := a.byFile[file]
	return index.lints.get(ctx, func() (found fileLints) {
		options := lint.Options{Theory: a.Logic, Graph: a.Graph, Posted: index.role != lint.NotPosted && file.Refusal() == nil}
		for _, other := range index.models {
			if other != file {
				options.Models = append(options.Models, other.Models()...)
			}
		}
		if a.Sketch != nil { // a real contract's model can be replaced, so what it forbids today proves nothing
			options.Impossible = func(labels []syntax.Label) bool { return a.noModelAllows(file, labels) }
		}
		found.lints = lint.File(ctx, file.Tree, options)
		if options.Posted {
			found.refusals = lint.Refusals(file.Tree, index.role)
		}
		if len(file.Errors) > len(file.Tree.BareLines) {
			// A text in another dialect breaks the same lint on every line, which would bury its syntax errors.
			shown := map[string]int{}
			found.lints = slices.DeleteFunc(found.lints, func(d diag.Diagnostic) bool {
				shown[d.Code]++
				return shown[d.Code] > 1
			})
		}
		return found
	})
}

// methodFindings marks the actions that no real commit has, unless the contract is plainly meant as a sketch.
func (a *Analysis) methodFindings(_ context.Context, file *File) (findings []diag.Diagnostic) {
	if !a.Placed {
		return nil
	}
	seen := map[string]bool{}
	for action := range file.Labels() {
		name, why := action.Name.Text, ""
		switch {
		case len(action.Args) > 0 || seen[name] || len(seen) == mostOfAKind:
		case predicate.Of(name).NoStep != "" && a.Sketch == nil && !action.Negative:
			why = "no step of a log has " + name + ": " + predicate.Of(name).NoStep
		case !project.IsMadeUp(action):
		case a.Log != nil:
			why = name + " is no commit method, so no commit of this contract's log can have it"
		case a.Sketch != nil && a.Sketch.BySlips:
			why = name + " is no commit method, which alone makes this contract a sketch"
		}
		if why == "" {
			continue
		}
		finding := diag.New(diag.Warning, codeNotAMethod, action.Name.Range, "%s", why)
		if meant := project.MethodMeantBy(name); meant != "" && project.IsMadeUp(action) {
			finding.Message += "; did you mean " + meant + "?"
			finding = finding.WithFix("Change to "+meant, action.Name.Range, meant)
		}
		findings, seen[name] = append(findings, finding), true
	}
	return findings
}

// remarks names the scratch files that a commit would post, and says that a sketch is one.
func (a *Analysis) remarks(context.Context) (remarks []Finding) {
	for _, finding := range a.strayFindings(true) {
		remarks = append(remarks, Finding{File: a.home(), Diagnostic: finding})
	}
	if a.Sketch != nil && !diag.HasErrors(a.Sketch.File.Errors) {
		remarks = append(remarks, Finding{File: a.Sketch.File, Diagnostic: diag.New(diag.Info, codeSketch, a.Sketch.Action.Range, "%s", a.Sketch)})
	}
	return remarks
}

// querySeverity is that of a query that does not hold. In a contract it fails as a test does. A file that stands alone is
// where people try out formulas, of which many are meant to be false.
func (a *Analysis) querySeverity() diag.Severity {
	if a.Given.Folder() == nil {
		return diag.Info
	}
	return diag.Error
}

// unmetQueries returns the pass for the queries that do not hold, if they have some severity.
func unmetQueries(severity diag.Severity) func(*Analysis, context.Context, *File) []diag.Diagnostic {
	return func(a *Analysis, _ context.Context, file *File) []diag.Diagnostic {
		if a.querySeverity() != severity {
			return nil
		}
		return a.queryFindings(file)
	}
}

func (a *Analysis) queryFindings(file *File) (findings []diag.Diagnostic) {
	for _, rule := range a.RulesIn(file) {
		for _, v := range rule.Verdicts {
			if rule.Query && !v.Passes() && !v.Formula.Broken && !v.Model.Broken && len(findings) < mostOfAKind {
				findings = append(findings, diag.New(a.querySeverity(), codeQuery, v.Formula.Head(),
					"the query %s %s on model %s: %s", rule.Title, readout.Verdict(v.Verdict), v.Model.Title(), v.Message))
			}
		}
	}
	return findings
}
