package lint

import (
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// This file has the lints for formulas that try to say something of every commit, and fail to. The way to say it is
// to forbid the other commits, with [labels] false.

// cases is a condition on one commit: it has all the labels of at least one case. It is nil if there are too many.
type cases [][]syntax.Label

const mostCases = 8

// lacking is the condition that a commit does not have all the labels.
func lacking(labels []syntax.Label) cases {
	var missing cases
	for _, label := range labels {
		missing = append(missing, []syntax.Label{theory.Opposite(label)})
	}
	return missing
}

func both(these, those cases) cases {
	if len(these)*len(those) > mostCases {
		return nil
	}
	var product cases
	for _, first := range these {
		for _, second := range those {
			product = append(product, slices.Concat(first, second))
		}
	}
	return product
}

func either(these, those cases) cases {
	if these == nil || those == nil || len(these)+len(those) > mostCases {
		return nil
	}
	return slices.Concat(these, those)
}

// forbidden returns the formula that no commit meets the condition.
func (c cases) forbidden() string { return c.join("[", "] false", " & ") }

// possible returns the formula that some commit does.
func (c cases) possible() string { return c.join("<", "> true", " | ") }

func (c cases) join(opening, closing, operator string) string {
	parts := make([]string, len(c))
	for i, labels := range c {
		parts[i] = opening + syntax.LabelText(labels) + closing
	}
	return strings.Join(parts, operator)
}

// substitute puts the formula for some cases in the place of an expression.
func (l *linter) substitute(at place, c cases, formula string) diag.Edit {
	if len(c) > 1 && at.parent != nil && at.parent.Op != syntax.OpParen {
		formula = "(" + formula + ")"
	}
	return l.rewrite(at.Range, formula)
}

// isBare reports whether an expression is labels outside any modality, or a modality with no formula after it, or only
// combines such.
func isBare(e *syntax.Expr) bool {
	switch e.Op {
	case syntax.OpParen, syntax.OpNot, syntax.OpAnd, syntax.OpOr, syntax.OpImplies:
		return !slices.ContainsFunc(e.Operands, func(operand *syntax.Expr) bool { return !isBare(operand) })
	}
	return e.Op == syntax.OpAtom || e.IsModal() && e.X() == nil
}

// casesOf returns the commits of which a bare expression is true, or those of which it is false.
func casesOf(e *syntax.Expr, truth bool) cases {
	switch e.Op {
	case syntax.OpParen:
		return casesOf(e.X(), truth)
	case syntax.OpNot:
		return casesOf(e.X(), !truth)
	case syntax.OpAnd, syntax.OpOr, syntax.OpImplies:
		combine := either
		if (e.Op == syntax.OpAnd) == truth {
			combine = both
		}
		combined := casesOf(e.X(), truth != (e.Op == syntax.OpImplies))
		for _, operand := range e.Operands[1:] {
			combined = combine(combined, casesOf(operand, truth))
		}
		return combined
	}
	if truth {
		return cases{e.Labels}
	}
	return lacking(e.Labels)
}

// bareAtoms reports each largest bare expression.
func (l *linter) bareAtoms(at place) {
	if at.Op == syntax.OpParen || !isBare(at.Expr) {
		for _, operand := range at.Operands {
			l.bareAtoms(at.child(operand))
		}
		return
	}
	if !l.admit(bareAtom) {
		return
	}
	f := l.report(bareAtom, at.Range, "labels describe commits, not states, so outside a complete modality they cannot "+
		"be checked; write [labels] false to forbid commits, or <labels> true to say that one is possible")
	meeting, failing := casesOf(at.Expr, true), casesOf(at.Expr, false)
	if failing != nil && !at.IsModal() {
		f.fix("Require it of every commit: "+brief(failing.forbidden()), l.substitute(at, failing, failing.forbidden()))
	}
	if meeting != nil && at.Op != syntax.OpImplies {
		formula := meeting.possible()
		f.fix("Say that such a commit is possible: "+brief(formula), l.substitute(at, meeting, formula))
	}
	isCondition := at.parent != nil && at.parent.Op == syntax.OpImplies && at.parent.X() == at.Expr
	if isCondition || at.under() == syntax.OpEventually {
		slices.Reverse(f.Fixes)
	}
	if isCondition && len(meeting) == 1 && !isInfix(at.parent.Y()) {
		f.fix("Require the right side after each such commit", afterEach(at.parent.Expr, syntax.LabelText(meeting[0])))
	}
}

// guardedDiamond finds !<G> true | <G E> true, in any of its spellings and with any number of alternatives for E.
func (l *linter) guardedDiamond(at place) {
	var guards, options [][]syntax.Label
	if !sortAlternatives(at.Expr, &guards, &options) || len(guards) != 1 || len(guards[0]) == 0 || len(options) == 0 ||
		!l.afford(len(guards[0])*(at.Range.End-at.Range.Start)) {
		return
	}
	guard := l.table.Literals(guards[0])
	unproven := cases{guards[0]}
	for _, option := range options {
		lits := l.table.Literals(option)
		evidence := slices.DeleteFunc(slices.Clone(option), func(label syntax.Label) bool {
			return slices.Contains(guard, l.table.Literal(label))
		})
		for _, lit := range guard {
			if len(evidence) == 0 || !slices.Contains(lits, lit) && !areSignatures(option) {
				return
			}
		}
		unproven = both(unproven, lacking(evidence))
	}
	if !l.admit(guardedDiamond) {
		return
	}
	f := l.report(guardedDiamond, at.Range, "this does not forbid a %s commit without the other labels: it is enough "+
		"that some commit from the same state could have them", brief(syntax.LabelText(guards[0])))
	if unproven != nil {
		f.fix("Forbid such commits: "+brief(unproven.forbidden()), l.substitute(at, unproven, unproven.forbidden()))
	}
}

// sortAlternatives collects the labels of alternatives that say "no such commit" and of those that say "some such
// commit", and reports whether there is no other kind.
func sortAlternatives(e *syntax.Expr, none, some *[][]syntax.Label) bool {
	if labels, ok := prohibited(e); ok {
		*none = append(*none, labels)
		return true
	}
	if labels, ok := permitted(e); ok {
		*some = append(*some, labels)
		return true
	}
	e = e.Unparen()
	switch e.Op {
	case syntax.OpOr:
		return !slices.ContainsFunc(e.Operands, func(x *syntax.Expr) bool { return !sortAlternatives(x, none, some) })
	case syntax.OpImplies:
		labels, ok := permitted(e.X())
		*none = append(*none, labels)
		return ok && sortAlternatives(e.Y(), none, some)
	}
	return false
}

// permitted matches <labels> true.
func permitted(e *syntax.Expr) ([]syntax.Label, bool) {
	e = e.Unparen()
	return e.Labels, e.Op == syntax.OpDiamond && is(e.X(), syntax.OpTrue)
}

// prohibited matches [labels] false and !<labels> true.
func prohibited(e *syntax.Expr) ([]syntax.Label, bool) {
	e = e.Unparen()
	if e.Op == syntax.OpNot {
		return permitted(e.X())
	}
	return e.Labels, e.Op == syntax.OpBox && is(e.X(), syntax.OpFalse)
}
