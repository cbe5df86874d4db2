package analysis

import (
	"context"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/lint"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/syntax"
)

const (
	codeSketch     = "modality/sketch"
	codeNotAMethod = "modality/not-a-method"
)

// mostOfAKind bounds the findings of one code that a file gets from this package.
const mostOfAKind = 25

// lints runs package lint, with what only the whole contract can tell it.
func (a *Analysis) lints(ctx context.Context, file *File) []diag.Diagnostic {
	return a.byFile[file].lints.get(ctx, func() []diag.Diagnostic {
		options := lint.Options{Theory: a.Logic, Graph: a.Graph}
		for _, other := range a.byFile[file].models {
			if other != file {
				options.Models = append(options.Models, other.Models()...)
			}
		}
		if a.Sketch != nil { // a real contract's model can be replaced, so what it forbids today proves nothing
			options.Impossible = func(labels []syntax.Label) bool { return a.noModelAllows(file, labels) }
		}
		findings := lint.File(ctx, file.Tree, options)
		if len(file.Errors) <= len(file.Tree.BareLines) {
			return findings
		}
		// A text in another dialect breaks the same lint on every line, which would bury its syntax errors.
		shown := map[string]int{}
		return slices.DeleteFunc(findings, func(d diag.Diagnostic) bool {
			shown[d.Code]++
			return shown[d.Code] > 1
		})
	})
}

// neverOccurs says why no step of a log has a method.
var neverOccurs = map[string]string{
	"INVOKE":  "the validator replaces it by the program's output before it looks at labels",
	"DELETE":  "`modal commit` makes no such action",
	"GENESIS": "the commit that opens a contract takes no edge",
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
		case neverOccurs[name] != "" && a.Sketch == nil && !action.Negative:
			why = "no step of a log has " + name + ": " + neverOccurs[name]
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
	if home := a.home(); home != nil {
		for _, finding := range a.strayFindings(home, true) {
			remarks = append(remarks, Finding{File: home, Diagnostic: finding})
		}
	}
	if a.Sketch != nil && !diag.HasErrors(a.Sketch.File.Errors) {
		remarks = append(remarks, Finding{File: a.Sketch.File, Diagnostic: diag.New(diag.Info, codeSketch, a.Sketch.Action.Range, "%s", a.Sketch)})
	}
	return remarks
}
