package analysis

import (
	"context"
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/english"
)

// This file says what an analysis leaves unchecked, since silence would look like success.

const (
	codeNoModel   = "modality/no-model"
	codeUnchecked = "modality/unchecked"
)

// missingVerdicts says why the rules of a file lack a verdict. With no model in the contract at all, that is only information.
func (a *Analysis) missingVerdicts(_ context.Context, file *File) (findings []diag.Diagnostic) {
	rules := a.RulesIn(file)
	if len(rules) == 0 {
		return nil
	}
	report := func(severity diag.Severity, code, format string, args ...any) {
		findings = append(findings, diag.New(severity, code, rules[0].Formula.Head(),
			"the rules of this file are not checked%s", fmt.Sprintf(format, args...)))
	}
	models := a.byFile[file].models
	switch {
	case a.TooLarge != "":
		report(diag.Error, codeUndecided, ": the contract is too large: %s", a.TooLarge)
	case !file.HasRules() && !a.Chosen:
	case len(models) == 0 && len(a.OtherModels(file)) == 0:
		report(diag.Info, codeNoModel, " yet, as there is no model; write one in model/default.modality, or in this file")
	case len(models) == 0:
		report(diag.Error, codeNoModel, ": none of %s pairs with it; name one model/%s.modality or model/default.modality",
			english.Some(names(a.OtherModels(file))), file.BaseName())
	default:
		for _, model := range models {
			if model.Unread != nil {
				report(diag.Error, codeUndecided, " on %s: %v", model.Name, model.Unread)
			} else if len(model.Models()) == 0 {
				report(diag.Error, codeUndecided, " on %s, which holds no model", model.Name)
			}
		}
	}
	return findings
}

func names(files []*File) []string {
	listed := make([]string, len(files))
	for i, file := range files {
		listed[i] = file.Name
	}
	return listed
}

// uncheckedParts names the formulas of contract blocks, and tells a model of the rules that are not checked on it.
func (a *Analysis) uncheckedParts(_ context.Context, file *File) (findings []diag.Diagnostic) {
	if added := file.Tree.AllFormulas()[len(file.Tree.Formulas):]; len(added) > 0 {
		findings = append(findings, diag.New(diag.Info, codeUnchecked, added[0].Head(),
			"the add_rule formulas of a contract block get no verdict; to check one, put it in a rule"))
	}
	if len(file.Models()) == 0 || !slices.Contains(a.ModelFiles, file) {
		return findings
	}
	head := file.Models()[0].Head()
	for _, other := range a.RuleFiles {
		if other.Unread != nil {
			findings = append(findings, diag.New(diag.Error, codeUndecided, head,
				"the rules of %s are not checked: %v", other.Name, other.Unread))
		}
	}
	switch {
	case a.TooLarge != "" && len(a.RulesIn(file)) == 0:
		findings = append(findings, diag.New(diag.Error, codeUndecided, head,
			"no rule is checked on this model: the contract is too large: %s", a.TooLarge))
	case a.TooLarge == "" && len(a.VerdictsOn(file)) == 0 && slices.ContainsFunc(a.RuleFiles, (*File).HasRules):
		findings = append(findings, diag.New(diag.Info, codeUnchecked, head,
			"no rule is checked on this model; name its file after a rule file, or default.modality for all of them"))
	}
	return findings
}
