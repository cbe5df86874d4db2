package modality

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/signing"
	"github.com/synthls/synthls/modality/syntax"
)

var verdictWords = map[check.Verdict]string{
	check.Holds:                 "✓ holds",
	check.HoldsAfterFirstCommit: "✓ holds",
	check.Fails:                 "✗ fails",
	check.Undecided:             "? undecided",
}

// withPlace adds to some words where a rule binds, if that is not obvious.
func withPlace(words string, v *analysis.Verdict) string {
	if lateness := v.Lateness(); lateness != "" {
		return words + "; " + lateness
	}
	return words
}

func summary(v *analysis.Verdict) string {
	return withPlace(verdictWords[v.Verdict]+" on "+v.Model.Title(), v)
}

// Lenses show each formula's verdicts above it, and above a model how it fares under its rules.
func (*Language) Lenses(ctx context.Context, doc feature.Document) []feature.Lens {
	a := analysisOf(ctx, doc)
	if a == nil {
		return nil
	}
	var lenses []feature.Lens
	for _, rule := range a.RulesIn(a.file) {
		for _, v := range rule.Verdicts {
			lenses = append(lenses, feature.Lens{Range: v.Formula.Head(), Title: summary(v)})
		}
	}
	rules, satisfied, late := map[*syntax.Model]int{}, map[*syntax.Model]int{}, map[*syntax.Model]int{}
	for _, v := range a.VerdictsOn(a.file) {
		if v.Rule.Query {
			continue
		}
		rules[v.Model]++
		if v.Passes() {
			satisfied[v.Model]++
		}
		if v.Lateness() != "" {
			late[v.Model]++
		}
	}
	for _, model := range a.file.Models() {
		if rules[model] > 0 {
			title := fmt.Sprintf("rules satisfied: %d of %d", satisfied[model], rules[model])
			if late[model] > 0 {
				title += "; " + english.Count(late[model], "rule") + " will bind later than the next commit, leaving the commits before that free"
			}
			lenses = append(lenses, feature.Lens{Range: model.Head(), Title: title})
		}
		if current := a.Current(model); current != nil {
			lenses = append(lenses, feature.Lens{Range: model.Head(), Title: "the log is at " + english.Series(english.Abridge(current, 5), "or")})
		}
	}
	if a.Sketch != nil && (len(a.file.Models()) > 0 || len(a.ModelFiles) == 0) && len(a.Rules) > 0 {
		title := "a sketch: " + a.Sketch.Action.Name.Text + " is no commit method"
		lenses = append(lenses, feature.Lens{Range: a.file.Head(), Title: title})
	}
	return slices.Concat(a.outcomeLenses(ctx), lenses, Tests{}.Lenses(ctx, doc))
}

// outcomeLenses keeps a file whose own verdicts all hold from looking fine while its contract does not pass.
func (a *analysed) outcomeLenses(ctx context.Context) []feature.Lens {
	verdicts := slices.Clone(a.VerdictsOn(a.file))
	for _, rule := range a.RulesIn(a.file) {
		verdicts = append(verdicts, rule.Verdicts...)
	}
	if len(verdicts) == 0 || slices.ContainsFunc(verdicts, func(v *analysis.Verdict) bool { return !v.Rule.Query && !v.Passes() }) {
		return nil
	}
	report := a.Report(ctx).Binding()
	title := map[analysis.Outcome]string{analysis.Failed: "✗ the contract does not pass", analysis.Undecided: "? the contract is undecided"}[report.Outcome]
	if title == "" {
		return nil
	}
	// The cause itself would not fit beside the picture, so the lens names its place, if it has one.
	const mostCharacters = 40
	if len(report.Problems) > 0 {
		first := report.Problems[0]
		cause := first.Message
		if first.File.Path != "" {
			cause = fmt.Sprintf("see %s:%d", filepath.Base(first.File.Path), first.File.Lines().Index(first.Range.Start)+1)
		}
		title += ": " + text.Excerpt(cause, mostCharacters)
	}
	return []feature.Lens{{Range: a.file.Head(), Title: title}}
}

// Hints show each formula's verdicts after it, with the reason as a tooltip.
func (*Language) Hints(ctx context.Context, doc feature.Document) []feature.Hint {
	a := analysisOf(ctx, doc)
	if a == nil {
		return nil
	}
	var hints []feature.Hint
	for _, rule := range a.RulesIn(a.file) {
		for _, v := range rule.Verdicts {
			label := withPlace(verdictWords[v.Verdict], v)
			if len(rule.Verdicts) > 1 {
				label = summary(v)
			}
			if !v.Formula.Broken {
				hints = append(hints, feature.Hint{Offset: v.Formula.Expr.Range.End, Label: label, Tooltip: v.Explanation()})
			}
		}
	}
	return append(hints, Tests{}.Hints(ctx, doc)...)
}

// PendingSummary says what the pending commit of a document's contract changes. It is "" if there is no log, or nothing
// to commit. It takes no search, and so suits a lens.
func PendingSummary(ctx context.Context, doc feature.Document) string {
	if !isModality(doc.File) || !doc.HasLocation() || ContractOf(doc).Log == nil {
		return ""
	}
	a := analysisOf(ctx, doc)
	if a == nil || a.Log == nil || a.Log.Err != nil {
		return ""
	}
	return signing.Pending(a.Analysis).Summary()
}
