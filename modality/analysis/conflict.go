package analysis

import (
	"context"
	"slices"
	"time"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/modality/syntax"
	"github.com/synthls/synthls/modality/witness"
)

const (
	codeNoWitness = "modality/no-witness"
	searchBudget  = 2 * time.Second
)

// Conflict returns the fewest rules, from any of the contract's files, that no small model satisfies together. It is
// the one slow question, so it is put only when asked for. A search that runs out of time finds nothing.
func (a *Analysis) Conflict(ctx context.Context) []*Rule {
	return a.conflict.get(ctx, func() []*Rule {
		rules := slices.DeleteFunc(slices.Clone(a.Rules), func(rule *Rule) bool {
			// Rules that bind at different places may ask for opposite things.
			_, committed := a.Committed(rule.File)
			return rule.Query || a.Placed && (rule.bindsAt != "" || committed)
		})
		if len(rules) == 0 || a.TooLarge != "" || oneModelSatisfies(rules) {
			return nil
		}
		var conflict []*Rule
		for _, formula := range witness.Conflict(ctx, Formulas(rules), witness.Options{Budget: searchBudget, Theory: a.Logic}) {
			conflict = append(conflict, a.RuleOf(formula))
		}
		if oneModelSatisfies(conflict) {
			return nil
		}
		return conflict
	})
}

// Formulas returns the formula of each rule.
func Formulas(rules []*Rule) []*syntax.Formula {
	formulas := make([]*syntax.Formula, len(rules))
	for i, rule := range rules {
		formulas[i] = rule.Formula
	}
	return formulas
}

// Titles returns the title of each rule.
func Titles(rules []*Rule) []string {
	titles := make([]string, len(rules))
	for i, rule := range rules {
		titles[i] = rule.Title
	}
	return titles
}

// oneModelSatisfies reports whether the user's own model is a witness, which it may be at any size.
func oneModelSatisfies(rules []*Rule) bool {
	satisfied := map[*syntax.Model]int{}
	for _, rule := range rules {
		for _, v := range rule.Verdicts {
			if v.Passes() {
				satisfied[v.Model]++
				if satisfied[v.Model] == len(rules) {
					return true
				}
			}
		}
	}
	return false
}

// conflictFindings are warnings, as a larger model might satisfy the rules.
func (a *Analysis) conflictFindings(ctx context.Context) (findings []Finding) {
	conflict := a.Conflict(ctx)
	for _, rule := range conflict {
		findings = append(findings, Finding{File: rule.File, Diagnostic: conflictFinding(conflict, rule)})
	}
	return findings
}

func conflictFinding(conflict []*Rule, rule *Rule) diag.Diagnostic {
	const mostNamed = 20
	finding := diag.New(diag.Warning, codeNoWitness, rule.Formula.Head(),
		"no witness: no model of at most %d states satisfies %s", witness.DefaultMaxStates, rule.Title)
	others := slices.DeleteFunc(slices.Clone(conflict), func(other *Rule) bool { return other == rule })
	for _, other := range others[:min(len(others), mostNamed)] {
		finding.Related = append(finding.Related,
			diag.Related{Path: pathFrom(rule.File, other.File), Range: other.Formula.Head(), Message: "conflicts with " + other.Title})
	}
	if len(others) > 0 {
		finding.Message += " together with " + english.And(english.Abridge(Titles(others), mostNamed)) +
			"; these rules conflict, or need a larger model"
	}
	return finding
}
