package analysis

import (
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// isMadeUpFor reports whether other rules already forbid all that the fix of a warning would have a committed rule forbid.
// Nobody can edit that rule, so adding those was the only way to heed the warning.
func (a *Analysis) isMadeUpFor(file *File, warning diag.Diagnostic) bool {
	if warning.Severity != diag.Warning || len(warning.Fixes) == 0 {
		return false
	}
	fixed, _ := syntax.Parse(text.Apply(file.Content, warning.Fixes[0].Edits))
	table, own := theory.New(a.Logic), bans(file.Formulas())
	forbids := func(bans [][]syntax.Label, labels []syntax.Label) bool {
		return slices.ContainsFunc(bans, func(ban []syntax.Label) bool {
			return !slices.ContainsFunc(table.Literals(ban), func(lit theory.Lit) bool { return !table.Entails(table.Literals(labels), lit) })
		})
	}
	wanted := slices.DeleteFunc(bans(fixed.Formulas), func(labels []syntax.Label) bool { return forbids(own, labels) })
	others := bans(Formulas(slices.DeleteFunc(slices.Clone(a.Rules), func(rule *Rule) bool { return rule.Query })))
	return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(labels []syntax.Label) bool { return !forbids(others, labels) })
}

// bans returns the labels of each always([labels] false) that some formulas plainly require.
func bans(formulas []*syntax.Formula) (all [][]syntax.Label) {
	for _, formula := range formulas {
		if !formula.Broken {
			all = append(all, check.LastingBans(formula.Expr)...)
		}
	}
	return all
}
