package lint

import (
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// demand is a conjunct, in a form that shows when another makes it needless.
type demand struct {
	expr       *syntax.Expr
	everywhere bool         // it is under always
	forbids    []theory.Lit // if it forbids commits, and some commit has these labels
	isBan      bool
	text       string // of any other conjunct that is short enough to compare
}

// demandsOf takes a formula apart at each & and always.
func (l *linter) demandsOf(e *syntax.Expr, everywhere bool, into []demand) []demand {
	const longestCompared = 500
	e = e.Unparen()
	if e.Op == syntax.OpAnd || e.Op == syntax.OpAlways {
		for _, operand := range e.Operands {
			into = l.demandsOf(operand, everywhere || e.Op == syntax.OpAlways, into)
		}
		return into
	}
	d := demand{expr: e, everywhere: everywhere}
	if labels, ok := prohibited(e); ok && len(labels) <= shortList {
		d.forbids = l.table.Literals(labels)
		d.isBan = l.table.Consistent(d.forbids)
	} else if e.Range.End-e.Range.Start <= longestCompared {
		d.text = e.String()
	}
	return append(into, d)
}

// covers reports whether d holds wherever wider does.
func (l *linter) covers(wider, d *demand) bool {
	switch {
	case d.everywhere && !wider.everywhere:
		return false
	case d.isBan && wider.isBan:
		return !slices.ContainsFunc(wider.forbids, func(lit theory.Lit) bool { return !l.table.Entails(d.forbids, lit) })
	}
	return d.text != "" && d.text == wider.text
}

// needless calls report for each group of demands that other groups cover, with the index and the demand of one of
// those. It goes backwards and forgets what it has reported, so that of two equal groups the first one stays.
func (l *linter) needless(groups [][]demand, report func(group, coverer int, by *demand)) {
	total := 0
	for _, group := range groups {
		total += len(group)
	}
	covering := func(i int, d *demand) (int, *demand) {
		if !l.afford(total) {
			return 0, nil
		}
		for other, group := range groups {
			for k := range group {
				if other != i && l.covers(&group[k], d) {
					return other, &group[k]
				}
			}
		}
		return 0, nil
	}
	for i, group := range slices.Backward(groups) {
		var coverer int
		var by *demand
		for k := range group {
			coverer, by = covering(i, &group[k])
			if by == nil {
				break
			}
		}
		if by != nil {
			report(i, coverer, by)
			groups[i] = nil
		}
	}
}

// operand is the place of a conjunct in its own &.
type operand struct {
	and   *syntax.Expr
	index int
}

func conjunctsOf(and *syntax.Expr, into []operand) []operand {
	for i, e := range and.Operands {
		if is(e, syntax.OpAnd) {
			into = conjunctsOf(e.Unparen(), into)
		} else {
			into = append(into, operand{and, i})
		}
	}
	return into
}

func (l *linter) redundantConjuncts(and *syntax.Expr) {
	const bytesPerComparison = 8 // nested conjunctions are read once for each level
	if !l.afford((and.Range.End - and.Range.Start) / bytesPerComparison) {
		return
	}
	conjuncts := conjunctsOf(and, nil)
	groups := make([][]demand, len(conjuncts))
	for i, c := range conjuncts {
		groups[i] = l.demandsOf(c.and.Operands[c.index], false, nil)
	}
	l.needless(groups, func(i, _ int, by *demand) {
		if !l.admit(redundantConjunct) {
			return
		}
		c := conjuncts[i]
		rangeOf := func(index int) diag.Range { return c.and.Operands[index].Range }
		l.report(redundantConjunct, rangeOf(c.index), "this adds nothing to %s", brief(by.expr.String())).
			see(by.expr.Range, "this covers it").fix("Remove it"+sameMeaning, removeListed(c.index, rangeOf))
	})
}

// subsumedRules compares only formulas that bind from the same commit.
func (l *linter) subsumedRules() {
	var anchors []string
	byAnchor := map[string][]*syntax.Formula{}
	for _, formula := range l.file.Formulas {
		if formula.Broken || check.IsQuery(l.file, formula) {
			continue
		}
		anchor := anchorOf(formula)
		if byAnchor[anchor] == nil {
			anchors = append(anchors, anchor)
		}
		byAnchor[anchor] = append(byAnchor[anchor], formula)
	}
	for _, anchor := range anchors {
		formulas := byAnchor[anchor]
		if len(formulas) < 2 {
			continue
		}
		groups := make([][]demand, len(formulas))
		for i, formula := range formulas {
			groups[i] = l.demandsOf(formula.Expr, false, nil)
		}
		l.needless(groups, func(i, coverer int, by *demand) { l.subsumedRule(formulas[i], formulas[coverer], by) })
	}
}

func anchorOf(formula *syntax.Formula) string {
	var anchors strings.Builder
	if formula.Rule != nil {
		for _, anchor := range formula.Rule.Anchors {
			anchors.WriteString(anchor.Text + " ")
		}
	}
	return anchors.String()
}

func (l *linter) subsumedRule(formula, coverer *syntax.Formula, by *demand) {
	if !l.admit(subsumedRule) {
		return
	}
	whole := formula.Range
	if formula.Rule != nil && len(formula.Rule.Formulas) == 1 {
		whole = formula.Rule.Range
	}
	l.report(subsumedRule, formula.Head(), "%s demands nothing that other rules, such as %s, do not already demand",
		brief(formula.Title()), brief(coverer.Title())).see(by.expr.Range, "this covers it").
		fix("Remove "+brief(formula.Title())+", which the other rules imply", l.removeItem(whole))
}
