package review

import (
	"maps"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/markdown"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/readout"
	"github.com/synthls/synthls/modality/syntax"
)

// This file writes the sections about what the rules say.

func (b *bundle) ruleFiles() {
	for _, rules := range b.withFormulas() {
		b.quote(RuleFile, b.cite(rules), "modality")
	}
}

// vocabulary is what the formulas mention. Each set holds Modality text.
type vocabulary struct{ actions, predicates, external, opaque map[string]bool }

func vocabularyOf(formulas []*syntax.Formula) vocabulary {
	v := vocabulary{map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for _, formula := range formulas {
		for e := range formula.Expr.All() {
			if e.Op == syntax.OpAtom || e.Op == syntax.OpName && e.Binder == nil {
				v.opaque[e.String()] = true
			}
			for _, label := range e.Labels {
				v.add(label)
			}
		}
	}
	return v
}

func (v vocabulary) add(label syntax.Label) {
	if len(label.Args) == 0 {
		v.actions[label.String()] = true
		return
	}
	v.predicates[label.String()] = true
	// No validator can answer for a predicate that the catalogue lacks, so its evidence must come from outside too.
	if entry, known := predicate.Lookup(label.Name.Text); !known || entry.Reads&predicate.External != 0 {
		v.external[label.String()] = true
	}
}

func (b *bundle) extractedFacts() {
	b.paragraph("The parser read these from the formulas. Nothing was inferred from prose.")
	v := vocabularyOf(b.formulas())
	b.factList("Action labels", v.actions)
	b.factList("Predicate calls", v.predicates)
	b.factList("External evidence predicates", v.external)
	b.factList("Opaque witness atoms", v.opaque)
}

func (b *bundle) factList(heading string, facts map[string]bool) {
	b.item("%s:", heading)
	for _, fact := range slices.Sorted(maps.Keys(facts)) {
		b.subitem("%s", markdown.Code(fact))
	}
	if len(facts) == 0 {
		b.subitem("none")
	}
}

func (b *bundle) extractedFormulas() {
	for _, rules := range b.withFormulas() {
		b.origin(b.cite(rules))
		for _, formula := range rules.Tree.Formulas {
			b.item("On line %d, %s%s: %s", rules.Lines().Index(formula.Head().Start)+1, b.name(formula),
				b.verdicts(formula), markdown.Code(formula.Expr.String()))
			b.subitem("%s", readout.Rule(formula.Expr))
		}
	}
}

func (b *bundle) parserResult() {
	b.item("Parsed formulas: %d", len(b.formulas()))
	b.item("Syntax errors: none (a file that has one gets no bundle)")
}

func (b *bundle) formulaLint() {
	found := eachLine(b, func(n notes) []diag.Diagnostic { return n.lints }, func(n notes, finding diag.Diagnostic) {
		b.item("%s on line %d, `%s`: %s", english.Capitalize(finding.Severity.String()), n.lines.Index(finding.Range.Start)+1,
			finding.Code, markdown.Message(finding.Message))
	})
	if !found {
		b.item("No findings.")
	}
}
