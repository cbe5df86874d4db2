package analysis

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/syntax"
)

// This file has what the validator would say of a contract apart from its verdicts.

const (
	codeLog       = "modality/log"
	codeReplay    = "modality/replay"
	codePending   = "modality/pending-commit"
	codeNoOpening = "modality/no-opening"
	codeCommitted = "modality/committed-rule"
)

func (a *Analysis) validatorFindings(_ context.Context, file *File) (findings []diag.Diagnostic) {
	if !a.Validated || a.byFile[file].tests.parsed != nil {
		return nil
	}
	if a.Log != nil && a.Log.Err != nil {
		findings = append(findings, a.logFinding(file.Head()))
	}
	for _, model := range file.Models() {
		if progress := a.models[model].progress; progress != nil {
			findings = append(findings, a.replayFindings(model, progress)...)
		}
	}
	return append(findings, a.supersededRules()[file]...)
}

func (a *Analysis) replayFindings(model *syntax.Model, c *replayState) (findings []diag.Diagnostic) {
	start := model.States[a.Graph(model).Start()]
	switch {
	case c.replayErr != nil:
		findings = append(findings, diag.New(diag.Error, codeReplay, model.Head(), "a new model must allow all that has happened, but %v", c.replayErr))
	case a.Log != nil && c.pendingErr != nil:
		findings = append(findings, diag.New(diag.Error, codePending, model.Head(),
			"`modal commit --all` would be refused, whoever signs: %v", c.pendingErr))
	case a.Log == nil && a.Sketch == nil && c.arrival.States == nil:
		finding := noOpening(model, start,
			"no first commit can take an edge from "+start+": nothing is stored yet, so nobody can sign it and no value can be tested")
		if a.State != nil && a.At == "" { // it is past being a draft, and the question is not about one state
			finding.Severity = diag.Error
		}
		findings = append(findings, finding)
	case c.pendingErr != nil:
		findings = append(findings, noOpening(model, start,
			"`modal commit --all` would be refused as the first commit, which posts this model and its rules: "+c.pendingErr.Error()))
	}
	return findings
}

func noOpening(model *syntax.Model, start, why string) diag.Diagnostic {
	finding := diag.New(diag.Warning, codeNoOpening, model.Head(), "%s", why)
	name := "opening"
	for n := 2; slices.Contains(model.States, name); n++ {
		name = fmt.Sprint("opening", n)
	}
	fix := diag.Fix{Title: fmt.Sprintf("Add an opening edge %s --> %s, which any first commit may take", name, start)}
	for _, initial := range model.Initials {
		fix.Edits = append(fix.Edits, diag.Edit{Range: initial.Range(), NewText: name})
	}
	if len(model.Initials) > 0 {
		last := model.Initials[len(model.Initials)-1].Range()
		fix.Edits[len(fix.Edits)-1].NewText += model.GapBefore(strings.LastIndex(model.Source[:last.Start], "initial")) + name + " --> " + start
	} else { // the validator would look for a start in the parts first
		at := slices.MinFunc(model.Edges, func(a, b syntax.Edge) int { return a.Range.Start - b.Range.Start }).Range.Start
		if len(model.Parts) > 0 {
			at = min(at, model.Parts[0].Range.Start)
		}
		gap := model.GapBefore(at)
		fix.Edits = []diag.Edit{{Range: diag.Range{Start: at, End: at}, NewText: "initial " + name + gap + name + " --> " + start + gap}}
	}
	finding.Fixes = []diag.Fix{fix}
	return finding
}

// findSuperseded says that a committed rule stays in force: in its file if that was edited, and in the model's if it is gone.
func (a *Analysis) findSuperseded() map[*File][]diag.Diagnostic {
	findings := map[*File][]diag.Diagnostic{}
	report := func(file *File, format string, args ...any) {
		if len(findings[file]) < mostOfAKind {
			findings[file] = append(findings[file], diag.New(diag.Warning, codeCommitted, file.Head(), format, args...))
		}
	}
	fileOf := a.FileFinder()
	for _, logged := range a.RuleFiles {
		if logged.Logged == nil || logged.Logged.Path == "" {
			continue
		}
		added := a.Log.Entries[logged.Logged.Entry].Name
		switch file := fileOf(logged); {
		case file != nil && !project.SameText(file, logged) && project.Normalized(file.Content) == project.Normalized(logged.Content):
			report(file, "this file differs from the rule that %s added only in its line endings or byte order mark, "+
				"and `modal commit --all` would post it again for that", added)
		case file != nil && !project.SameText(file, logged):
			report(file, "the rule that %s added from this file stays in force: editing the file adds a rule beside it", added)
		case file == nil && a.Whole == nil && !a.Chosen:
			for _, model := range a.Given.ModelFiles {
				report(model, "the rule %s has no file any more, but %s added it, so it stays in force", logged.Logged.Path, added)
			}
		}
	}
	return findings
}

func (a *Analysis) logFinding(at diag.Range) diag.Diagnostic {
	return diag.New(diag.Error, codeLog, at, "the commit log in .contract cannot be trusted: %v", a.Log.Err)
}
