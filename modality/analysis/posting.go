package analysis

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/lint"
)

// This file finds what makes `modal commit --all` fail whatever the model says: a spelling, a file's name, or its value.

const codeStray = "modality/stray-file"

// roleOf says how the pending commit posts a file. A sketch is never posted, and neither is a text that the log has already.
func (a *Analysis) roleOf(file *File) lint.Role {
	_, committed := a.Committed(file)
	switch {
	case !a.Validated || a.IsSketch || file.PostedAs == "" || committed:
		return lint.NotPosted
	case file.IsInRules():
		return lint.AsRules
	case a.IsLoggedModel(file):
		return lint.NotPosted
	}
	return lint.AsModel
}

func (a *Analysis) postingFindings(ctx context.Context, file *File) (findings []diag.Diagnostic) {
	refuse := func(format string, args ...any) {
		findings = append(findings, diag.New(diag.Error, lint.CodeRefused, file.Head(), format, args...))
	}
	if a.byFile[file].role != lint.NotPosted {
		findings = slices.Clone(a.ownLints(ctx, file).refusals)
		if file.Marked {
			refuse("the validator refuses a text that begins with a byte order mark; save this file as UTF-8 without one")
		}
		if !strings.HasSuffix(file.PostedAs, ".modality") {
			refuse("the validator refuses a rule whose path does not end in .modality, in lower case; rename this file")
		}
	}
	if file != a.home() || !a.Validated {
		return findings
	}
	if a.State != nil {
		for _, problem := range a.State.Problems[:min(len(a.State.Problems), mostOfAKind)] {
			refuse("%s", problem)
		}
	}
	if err := a.gasRefusal(); err != nil {
		refuse("`modal commit --all` would be refused: %v", err)
	}
	return append(findings, a.strayFindings(false)...)
}

// gasRefusal returns why the pending commit is too large, or nil.
func (a *Analysis) gasRefusal() error {
	_, model, err := a.Governing()
	if err != nil || a.IsSketch {
		return nil
	}
	progress := a.models[model].progress
	if progress == nil || len(progress.pending.Body) == 0 {
		return nil
	}
	return history.CheckGas(cmp.Or(progress.replay, history.Empty()), progress.pending)
}

// findHome returns the file that is told of what concerns no one file, or nil. That is the governing model, if there is one.
func (a *Analysis) findHome() *File {
	if file, _, err := a.Governing(); err == nil && file.Logged == nil {
		return file
	}
	if files := slices.Concat(a.Given.Files(), a.Files()); len(files) > 0 {
		return files[0]
	}
	return nil
}

// strayFindings names, for the home file, either the scratch files or the other strays.
func (a *Analysis) strayFindings(scratch bool) []diag.Diagnostic {
	var names []string
	for _, stray := range a.Strays {
		if stray.Scratch == scratch {
			names = append(names, stray.Name)
		}
	}
	if names == nil || !a.Validated || a.IsSketch || len(a.ModelFiles) == 0 { // without a model, rules/ may be just a folder of that name
		return nil
	}
	severity, advice := diag.Error, "move or delete"
	if scratch {
		severity, advice = diag.Info, "before you commit, close the editor that keeps"
	}
	return []diag.Diagnostic{diag.New(severity, codeStray, a.home().Head(),
		"`modal commit --all` posts every file under rules/ and state/, and is refused for one that is no rule or data; %s %s",
		advice, english.And(english.Abridge(names, mostOfAKind)))}
}
