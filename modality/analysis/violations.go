package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/check"
)

// The codes of verdicts.
const (
	CodeViolated  = "modality/rule-violated"
	codeUndecided = "modality/undecided"
)

// mostVerdictFindings bounds the failed and undecided rules that one file shows.
const mostVerdictFindings = 1000

// verdictFindings marks each rule that fails or is undecided, and each edge or state at fault.
func (a *Analysis) verdictFindings(_ context.Context, file *File) []diag.Diagnostic {
	var findings []diag.Diagnostic
	leftOut, logIsDamaged := 0, a.Log != nil && a.Log.Err != nil // which each file says already
	add := func(finding func() diag.Diagnostic) {
		if len(findings) == mostVerdictFindings {
			leftOut++
		} else {
			findings = append(findings, finding())
		}
	}
	doubted := map[string]bool{}
	for _, rule := range a.RulesIn(file) {
		for _, v := range rule.Verdicts {
			switch {
			case rule.Query:
			case v.Verdict == check.Fails:
				add(func() diag.Diagnostic {
					return withLaterBinding(v.violation(file, v.Formula.Head(), v.Brief()), file, v)
				})
			case v.Verdict == check.Undecided && !v.isExplainedIn(file) && !logIsDamaged && !doubted[v.Message]:
				doubted[v.Message] = a.Graph(v.Model).Problem() != "" // a fault of the model is said once
				add(func() diag.Diagnostic { return diag.New(diag.Error, codeUndecided, v.Fault, "%s", v.doubt()) })
			}
		}
	}
	var doubtful []*Verdict
	var places []diag.Range
	failing := map[diag.Range][]*Verdict{}
	for _, v := range a.VerdictsOn(file) {
		switch {
		case v.Rule.Query:
		case v.Verdict == check.Fails:
			if failing[v.Place] == nil {
				places = append(places, v.Place)
			}
			failing[v.Place] = append(failing[v.Place], v)
		case v.Verdict == check.Undecided && v.Rule.File != file && !v.Formula.Broken && !v.Model.Broken &&
			(v.place.problem == "" || a.Log == nil):
			doubtful = append(doubtful, v)
		}
	}
	for _, v := range a.VerdictsOn(file) { // after the edges that a trace leads to, so that those are never left out
		for _, other := range v.Others {
			if v.Rule.Query || len(places) >= mostVerdictFindings {
				break
			}
			if failing[other.Place] == nil {
				places = append(places, other.Place)
			}
			failing[other.Place] = append(failing[other.Place], v.at(other))
		}
	}
	for _, place := range places {
		add(func() diag.Diagnostic { return violationsAt(file, failing[place]) })
	}
	if leftOut > 0 {
		findings[len(findings)-1].Message += fmt.Sprintf(" (and %d more verdicts like this, not shown)", leftOut)
	}
	if doubtful != nil {
		findings = append(findings, doubtsOnModel(doubtful))
	}
	return findings
}

// at returns the verdict as another edge that breaks the rule shows it, which has no trace.
func (v *Verdict) at(edge check.ViolatingEdge) *Verdict {
	there := *v
	there.Place, there.PlaceMessage, there.Detail, there.Fixes = edge.Place, edge.Message, edge.Detail, edge.Fixes
	there.Steps, there.untraced = nil, true
	return &there
}

// isExplainedIn reports whether an error of the file already says why the rule is undecided.
func (v *Verdict) isExplainedIn(file *File) bool {
	return v.Formula.Broken || v.Model.Broken && v.ModelFile == file ||
		slices.ContainsFunc(file.Errors, func(d diag.Diagnostic) bool { return d.Range == v.Fault })
}

func (v *Verdict) doubt() string {
	return fmt.Sprintf("%s is undecided on model %s: %s", v.Rule.Title, v.Model.Title(), v.Message)
}

// doubtsOnModel keeps a check of the model's file alone from passing.
func doubtsOnModel(doubtful []*Verdict) diag.Diagnostic {
	first := doubtful[0]
	finding := diag.New(diag.Error, codeUndecided, first.Model.Head(), "%s", first.doubt())
	if len(doubtful) > 1 {
		finding.Message += " (and " + english.Count(len(doubtful)-1, "more undecided verdict") + ")"
	}
	if first.Rule.File.Logged == nil {
		finding.Related = []diag.Related{{Path: first.Rule.File.Path, Range: first.Fault, Message: "what cannot be decided"}}
	}
	return finding
}

// violationsAt is the one finding of an edge or a state, however many rules it breaks.
func violationsAt(file *File, verdicts []*Verdict) diag.Diagnostic {
	const mostOthers = 10
	first := verdicts[0]
	finding := first.violation(file, first.Place, first.PlaceMessage)
	if len(verdicts) > 1 {
		finding.Message += " (it breaks " + english.Count(len(verdicts)-1, "more rule") + " too)"
	}
	for _, v := range verdicts[1:min(len(verdicts), mostOthers+1)] {
		other := v.violation(file, v.Place, v.PlaceMessage)
		related := diag.Related{Range: v.Place, Message: other.Message}
		if v.Rule.File.Logged == nil {
			related.Path, related.Range = pathFrom(file, v.Rule.File), v.Formula.Head()
		}
		finding.Related = append(finding.Related, related)
		for _, fix := range other.Fixes {
			if !slices.ContainsFunc(finding.Fixes, func(known diag.Fix) bool { return known.Title == fix.Title }) {
				finding.Fixes = append(finding.Fixes, fix)
			}
		}
	}
	return withLaterBinding(finding, file, verdicts...)
}

// withLaterBinding adds one fix for all the failed rules that would hold at a later state.
func withLaterBinding(finding diag.Diagnostic, file *File, verdicts ...*Verdict) diag.Diagnostic {
	var fix diag.Fix
	var first *Verdict
	commented := map[string]bool{} // the rules, of which each may have several formulas
	for _, v := range verdicts {
		source, at := v.Formula.Source, v.Rule.block().Start
		rule := fmt.Sprint(v.Rule.File.Name, ":", at)
		if v.Later == "" || v.Rule.File.Logged != nil || commented[rule] || first != nil && v.Later != first.Later {
			continue
		}
		first, commented[rule] = cmp.Or(first, v), true
		indent := source[len(strings.TrimRight(source[:at], " \t")):at]
		fix.Edits = append(fix.Edits, diag.Edit{
			Path: pathFrom(file, v.Rule.File), Range: diag.Range{Start: at, End: at}, NewText: "// binds at " + v.Later + text.Newline(source) + indent,
		})
	}
	switch len(fix.Edits) {
	case 0:
		return finding
	case 1:
		fix.Title = fmt.Sprintf("Say that %s binds at %s: it then protects nothing before that", first.Rule.Title, first.Later)
	default:
		fix.Title = fmt.Sprintf("Say that these %d rules bind at %s: they then protect nothing before that", len(fix.Edits), first.Later)
	}
	finding.Fixes = append(finding.Fixes, fix)
	return finding
}

func (v *Verdict) violation(file *File, at diag.Range, message string) diag.Diagnostic {
	finding := diag.New(diag.Error, CodeViolated, at, "%s fails on model %s: %s", v.Rule.Title, v.Model.Title(), message)
	if v.Detail != "" {
		finding.Related = []diag.Related{{Range: at, Message: v.Detail}}
	}
	if v.ModelFile.Logged == nil {
		v.showInModel(&finding, pathFrom(file, v.ModelFile))
	}
	if v.Rule.File.Logged != nil {
		return finding
	}
	rulePath := pathFrom(file, v.Rule.File)
	finding.Related = append(finding.Related, diag.Related{Path: rulePath, Range: v.Fault, Message: "the part of the formula that fails"})
	return finding
}

// showInModel adds the trace and the fixes.
func (v *Verdict) showInModel(finding *diag.Diagnostic, modelPath string) {
	for _, step := range v.Steps {
		edge := v.Model.Edges[step.Edge]
		words := fmt.Sprintf("step %d of %d: %s -> %s",
			step.Number, v.TraceLength(), v.Model.States[edge.From.Index], v.Model.States[edge.To.Index])
		if step.StartsLoop {
			words += " (the loop starts here)"
		}
		finding.Related = append(finding.Related, diag.Related{Path: modelPath, Range: edge.Range, Message: words})
	}
	if len(v.Steps) == 0 && !v.untraced {
		finding.Related = append(finding.Related, diag.Related{Path: modelPath, Range: v.Place, Message: "the state where it fails"})
	}
	for _, fix := range v.Fixes {
		fix.Edits = slices.Clone(fix.Edits)
		for i := range fix.Edits {
			fix.Edits[i].Path = modelPath
		}
		finding.Fixes = append(finding.Fixes, fix)
	}
}

// pathFrom returns the path by which a finding in one file refers to another.
func pathFrom(file, other *File) string {
	if other == file {
		return ""
	}
	return other.Path
}
