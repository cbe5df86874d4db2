package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/markdown"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/readout"
	"github.com/synthls/synthls/modality/syntax"
	"github.com/synthls/synthls/modality/witness"
)

// This file writes the section about what was proved.

func (b *bundle) verifierResult() {
	if b.Outcome == NotRun {
		b.item("Status: not run (`--verify` was not given)")
		return
	}
	b.item("Status: %s (`--verify`)", b.Outcome)
	switch {
	case b.Outcome == Passed:
		b.item("%s", markdown.Text(b.Summary()))
	case b.Search != nil && b.Search.Outcome == witness.NoWitness:
		b.item("Outcome: no satisfying witness was found by bounded μ-calculus search.")
		b.item("Verifier error: %s", markdown.Text(b.Search.Summary()))
		if b.Search.Minimal {
			b.item("A minimal set of rules without a witness: %s", english.And(b.names(b.Search.Conflict)))
		}
	case b.synthesized:
		b.item("Verifier error: %s", markdown.Message(b.Summary()))
	case len(b.unproved()) == 0:
		b.item("Verifier error: %s", markdown.Message(b.Summary()))
	default:
		b.item("%s", markdown.Text(b.Summary()))
		b.item("Verifier error: the model is not shown to satisfy %s.", english.Series(abridged(b.unproved()), "or"))
	}
	if b.subject.At != "" {
		b.item("Checked at state %s (`--at`).", markdown.Code(b.subject.At))
	}
	var model *syntax.Model
	for _, result := range b.Results {
		if model != result.Model {
			model = result.Model
			b.paragraph("Against %s:", b.describe(result))
		}
		b.result(result)
	}
	b.otherProblems()
}

// otherProblems lists what keeps the contract from passing, apart from its verdicts.
func (b *bundle) otherProblems() {
	const mostListed = 100
	problems := b.Only(func(p analysis.Problem) bool { return p.Verdict == nil }).Problems
	if len(problems) > 0 {
		b.paragraph("Apart from its rules, the contract does not pass because of these:")
	}
	for _, problem := range problems[:min(len(problems), mostListed)] {
		b.item("%s, `%s`: %s", markdown.Code(problem.File.Place(problem.Range.Start)), problem.Code, markdown.Message(problem.Message))
	}
	if len(problems) > mostListed {
		b.item("And %d more.", len(problems)-mostListed)
	}
}

func (b *bundle) unproved() []string {
	return b.names(slices.DeleteFunc(b.formulas(), func(formula *syntax.Formula) bool {
		verdicts := b.analysis.RuleOf(formula).Verdicts
		return verdicts != nil && !slices.ContainsFunc(verdicts, func(v *analysis.Verdict) bool { return !v.Passes() })
	}))
}

func (b *bundle) describe(result *analysis.Verdict) string {
	switch {
	case !b.synthesized:
		return "model " + markdown.Code(result.Model.Title()) + " of " + b.mention(result.ModelFile)
	case b.Witness == "":
		return "the rejected candidate"
	}
	return "the witness"
}

func (b *bundle) result(result *analysis.Verdict) {
	name := b.name(result.Formula)
	if result.Passes() {
		where := ""
		names := b.analysis.Graph(result.Model).Names(result.BindsAt)
		if !slices.Equal(result.BindsAt, []int{b.analysis.Graph(result.Model).Start()}) {
			where = " It binds at " + markdown.Code(strings.Join(abridged(names), ", ")) + "."
		}
		b.item("%s holds.%s", name, where)
		return
	}
	b.item("%s **%s**: %s", name, readout.Verdict(result.Verdict), markdown.Message(result.Explanation()))
	if result.Verdict != check.Fails {
		return
	}
	if fault := result.Fault.In(result.Formula.Source); fault != "" {
		b.subitem("At fault: %s", markdown.Code(oneLine(fault)))
	}
	if leftOut := result.TraceLength() - len(result.Steps); leftOut > 0 {
		b.subitem("Counterexample, of whose %d steps %d are left out:", result.TraceLength(), leftOut)
	} else if len(result.Steps) > 0 {
		b.subitem("Counterexample:")
	}
	for i, step := range result.Steps {
		remark := ""
		if step.Number != i+1 { // Markdown numbers a list by itself
			remark = fmt.Sprintf(" (step %d)", step.Number)
		}
		if step.StartsLoop {
			remark += " (from here the steps repeat for ever)"
		}
		fmt.Fprintf(&b.page, "    %d. Line %d: %s%s\n", i+1, result.Model.Line(&result.Model.Edges[step.Edge]),
			markdown.Code(result.EdgeText(step)), remark)
	}
}

func (b *bundle) name(formula *syntax.Formula) string { return markdown.Code(b.Title(formula)) }

func (b *bundle) names(formulas []*syntax.Formula) []string {
	names := make([]string, len(formulas))
	for i, formula := range formulas {
		names[i] = b.name(formula)
	}
	return names
}
