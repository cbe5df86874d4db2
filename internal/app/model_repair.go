package app

import (
	"context"
	"fmt"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/internal/ide"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/internal/write"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/project"
)

// RepairRequest names a contract's folder, or a model file with the rules that it must satisfy. Without rules, a file gets
// those of its contract.
type RepairRequest struct {
	Snapshot *workspace.Snapshot
	Path     string
	Rules    []string
	Theory   string // empty for the configured one
	Write    bool
	// Confirm, if set, is shown the repair before it is written. The write then stays within the workspace.
	Confirm func(*RepairReport) bool
}

// RepairReport is the labels that a repair adds.
type RepairReport struct {
	Added []AddedLabel `json:"added"`
	// Minimal is false if the search for a repair with fewer labels was cut short.
	Minimal bool `json:"minimal"`
	// Outcome is that of the contract with the labels added. Problems say why it would still not pass, as when a test fails.
	Outcome  analysis.Outcome `json:"outcome"`
	Problems []ide.Finding    `json:"problems,omitempty"`
	// Warnings say why the repaired contract may still not be the one that was meant.
	Warnings []string      `json:"warnings,omitempty"`
	Diff     string        `json:"diff"`
	Write    *write.Result `json:"write,omitempty"`
}

// AddedLabel is one label of a repair, with what it rules out.
type AddedLabel struct {
	Place  string `json:"place"`
	Edge   string `json:"edge"`
	Label  string `json:"label"`
	Effect string `json:"effect"`
}

func (l AddedLabel) String() string {
	return fmt.Sprintf("%s: %s gets %s: %s", l.Place, l.Edge, l.Label, l.Effect)
}

// RepairModel finds the labels that make every rule hold, and writes them if asked to.
func (a *App) RepairModel(ctx context.Context, request RepairRequest) (*RepairReport, error) {
	contract, err := repairedContract(request)
	if err != nil {
		return nil, err
	}
	theory, err := a.chosenTheory(request.Theory)
	if err != nil {
		return nil, err
	}
	analysed, err := analysis.Analyze(ctx, *contract, analysis.Options{Theory: theory})
	if err != nil {
		return nil, err
	}
	repairs, err := analysed.Repairs(ctx)
	if err != nil {
		return nil, err
	}
	if len(analysed.Verdicts) == 0 {
		return nil, fmt.Errorf("nothing to repair: no rule is checked on a model of %s", request.Path)
	}
	repaired, err := analysed.Repaired(ctx, repairs)
	if err != nil {
		return nil, err
	}
	after := repaired.Report(ctx).Binding()
	report := &RepairReport{Added: []AddedLabel{}, Minimal: true, Outcome: after.Outcome}
	for _, problem := range after.Problems {
		report.Problems = append(report.Problems, ide.LocateFinding(fromHere(problem.File), problem.Finding))
	}
	changes, err := report.describe(repairs)
	if err != nil {
		return nil, err
	}
	report.Diff = patch.Unified(changes)
	if !request.Write || changes == nil || request.Confirm != nil && !request.Confirm(report) {
		return report, nil
	}
	written := write.Request{Source: "model repair", AllowOutside: request.Confirm == nil}
	for _, change := range changes {
		written.Files = append(written.Files, write.File{Path: FromCurrentFolder(change.Path), Content: change.After, Was: &change.Before})
	}
	result, err := a.Writer().Write(ctx, written)
	report.Write = &result
	return report, err
}

func repairedContract(request RepairRequest) (*project.Contract, error) {
	in := newModelInputs(request.Snapshot)
	if request.Rules == nil {
		contract, _, err := in.load(request.Path)
		return contract, err
	}
	if isFolder(request.Path) {
		return nil, fmt.Errorf("%s is a folder, whose own rules are met; to add --rule, name a model file instead", request.Path)
	}
	return in.choose(request.Path, request.Rules)
}

// fromHere returns a file's path from the current folder, or its name if it is only in the log.
func fromHere(file *project.File) string {
	if file.Path == "" {
		return file.Name
	}
	return new(modelInputs).name(file.Path)
}

// describe returns the changes to the files, as paths from the current folder.
func (r *RepairReport) describe(repairs []analysis.Repair) (changes []patch.Change, err error) {
	var files []*analysis.File
	edits := map[*analysis.File][]diag.Edit{}
	place := func(file *analysis.File, at diag.Range) string {
		line, column := file.Lines().Position(at.Start)
		return fmt.Sprintf("%s:%d:%d", fromHere(file), line, column)
	}
	for _, repair := range repairs {
		if edits[repair.File] == nil {
			files = append(files, repair.File)
		}
		edits[repair.File], r.Minimal = append(edits[repair.File], repair.Edits()...), r.Minimal && repair.Minimal
		for _, warning := range repair.Warnings {
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s: warning: %s [%s]", place(warning.File, warning.Range), warning.Message, warning.Code))
		}
		for _, addition := range repair.Additions {
			edge, states := &repair.Model.Edges[addition.Edge], repair.Model.States
			r.Added = append(r.Added, AddedLabel{
				Place: place(repair.File, edge.Range), Edge: states[edge.From.Index] + " --> " + states[edge.To.Index],
				Label: addition.Label.String(), Effect: repair.Effect(addition),
			})
		}
	}
	for _, file := range files {
		saved, err := workspace.ReadFile(file.Path)
		if err != nil {
			return nil, err
		}
		mark, unchanged := strings.CutSuffix(saved, file.Tree.Text) // the byte order mark, which a snapshot drops
		if !unchanged || mark != "" && mark != text.BOM {
			return nil, fmt.Errorf("%s: %w", fromHere(file), write.ErrEdited)
		}
		changes = append(changes, patch.Change{Path: fromHere(file), Before: saved, After: mark + text.Apply(file.Tree.Text, edits[file])})
	}
	return changes, nil
}
