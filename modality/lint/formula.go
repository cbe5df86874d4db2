package lint

import (
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/syntax"
)

// place is an expression with what surrounds it.
type place struct {
	*syntax.Expr
	parent  *place // nil at the top
	formula *syntax.Formula
}

func (p place) child(e *syntax.Expr) place { return place{e, &p, p.formula} }

// under returns the operator that the expression is an operand of, seen through parentheses, and OpBad at the top.
func (p place) under() syntax.Op {
	for outer := p.parent; outer != nil; outer = outer.parent {
		if outer.Op != syntax.OpParen {
			return outer.Op
		}
	}
	return syntax.OpBad
}

func (l *linter) formula(formula *syntax.Formula) {
	l.leadingNextBox(formula)
	if !check.IsQuery(l.file, formula) {
		l.startOnly(formula.Expr)
	}
	l.bareAtoms(place{formula.Expr, nil, formula})
	l.expression(place{formula.Expr, nil, formula})
}

func (l *linter) expression(at place) {
	l.calls(at.Labels)
	switch at.Op {
	case syntax.OpName:
		if at.Binder == nil {
			l.freeName(at)
		}
	case syntax.OpBox:
		l.labelSet(at.Labels, at.Operator, "this box is always true and forbids nothing")
		l.vacuousBox(at)
		l.pathGuard(at)
	case syntax.OpDiamond, syntax.OpCommitted:
		l.labelSet(at.Labels, at.Operator, "this diamond is always false")
	case syntax.OpAnd:
		if at.under() != syntax.OpAnd {
			l.redundantConjuncts(at.Expr)
		}
	case syntax.OpOr:
		l.implicationAmongAlternatives(at.Expr)
		if at.under() != syntax.OpOr {
			l.guardedDiamond(at)
		}
	case syntax.OpImplies:
		if at.under() != syntax.OpOr {
			l.guardedDiamond(at)
		}
		l.backwardEventually(at)
		l.implicationSugar(at)
	case syntax.OpAlways:
		l.signatureDiamond(at)
	case syntax.OpUntil:
		l.temporalUntil(at.Expr)
	}
	for _, operand := range at.Operands {
		l.expression(at.child(operand))
	}
}

func is(e *syntax.Expr, op syntax.Op) bool { return e != nil && e.Unparen().Op == op }

func isInfix(e *syntax.Expr) bool {
	return e.Op == syntax.OpAnd || e.Op == syntax.OpOr || e.Op == syntax.OpImplies || e.Op == syntax.OpUntil
}

// endsOpen reports whether an expression ends in a bare modality, which only -> may follow.
func endsOpen(e *syntax.Expr) bool {
	for end := e.Range.End; len(e.Operands) > 0; {
		e = e.Operands[len(e.Operands)-1]
		if e.Range.End != end {
			return false
		}
	}
	return e.IsModal()
}

func (l *linter) leadingNextBox(formula *syntax.Formula) {
	e := formula.Expr.Unparen()
	if formula.Rule == nil || e.Op != syntax.OpBox || len(e.Labels) > 0 || e.X() == nil ||
		is(e.X(), syntax.OpTrue) || is(e.X(), syntax.OpFalse) || !l.admit(leadingNextBox) {
		return
	}
	l.report(leadingNextBox, e.Operator, "a rule binds only from the commit after the one that adds it, and this [] "+
		"exempts one commit more, which anyone could use to replace the model").
		fix("Remove [], so that the rule binds one commit sooner", remove(e.Range.Start, e.X().Range.Start))
}

func (l *linter) vacuousBox(at place) {
	if !is(at.X(), syntax.OpTrue) || !l.admit(vacuousBoxGuard) {
		return
	}
	labels := syntax.LabelText(at.Labels)
	f := l.report(vacuousBoxGuard, at.Range,
		"[%s] true holds in every state of every model: it neither requires such a commit nor forbids one", brief(labels))
	falsehood := l.rewrite(at.X().Unparen().Range, "false")
	if len(at.Labels) > 0 && !slices.ContainsFunc(at.Labels, func(label syntax.Label) bool { return !label.Negative }) {
		// Forbidding the lack of a move would require the move, which is hardly what a minus sign was meant to do.
		ban := lacking(at.Labels)
		f.fix("Forbid such moves: "+brief(ban.forbidden()), l.substitute(at, ban, ban.forbidden())).
			fix("Require one of them of every commit: ["+brief(labels)+"] false", falsehood)
	} else {
		f.fix("Forbid such commits: ["+brief(labels)+"] false", falsehood)
	}
	f.fix("Say that such a commit is possible: <"+brief(labels)+"> true", replace(at.Operator, "<"+labels+">"))
	if outer := at.under(); outer == syntax.OpImplies || outer == syntax.OpNot || outer == syntax.OpEventually {
		slices.Reverse(f.Fixes) // here it stands for a condition
	}
}

// backwardEventually finds "this move is possible -> eventually(that move is)".
func (l *linter) backwardEventually(at place) {
	guard, later := at.X().Unparen(), at.Y().Unparen()
	namesMove := func(e *syntax.Expr) bool {
		return e.IsModal() && (e.X() == nil || is(e.X(), syntax.OpTrue)) &&
			slices.ContainsFunc(e.Labels, func(label syntax.Label) bool { return !label.Negative })
	}
	if later.Op != syntax.OpEventually || !namesMove(guard) {
		return
	}
	goal := later.X().Unparen()
	if !namesMove(goal) || goal.Op == syntax.OpBox || !l.admit(backwardEventuallyOrdering) {
		return
	}
	first := syntax.LabelText(guard.Labels)
	l.report(backwardEventuallyOrdering, later.Range, "eventually looks ahead: this says that %s can still come, not "+
		"that it came before %s; for that, test what it wrote, as in [%[2]s -bool_true(/done.bool)] false",
		brief(syntax.LabelText(goal.Labels)), brief(first)).
		fix("Look ahead on purpose: require it after each such commit", afterEach(at.Expr, first))
}

// afterEach turns "condition -> X" into "[labels] X", for an X that needs no parentheses.
func afterEach(implication *syntax.Expr, labels string) diag.Edit {
	return replace(diag.Range{Start: implication.Range.Start, End: implication.Y().Range.Start}, "["+labels+"] ")
}

func (l *linter) implicationSugar(at place) {
	// Bare atoms have a rewriting of their own.
	if isBare(at.X()) || isBare(at.Y()) || endsOpen(at.X()) || !l.admit(implicationSugar) {
		return
	}
	left, right := at.X(), at.Y()
	opening, closing := "!", ""
	var inner []diag.Edit
	if isInfix(left) {
		opening, inner = "!(", append(inner, insert(left.Range.End, ")"))
	}
	inner = append(inner, replace(at.Operator, "|"))
	if right.Op == syntax.OpImplies {
		closing, inner = ")", append(inner, insert(right.Range.Start, "("))
	}
	if at.parent != nil && at.parent.Op == syntax.OpImplies {
		opening, closing = "("+opening, closing+")"
	}
	edits := slices.Insert(inner, 0, insert(left.Range.Start, opening))
	if closing != "" {
		edits = append(edits, insert(right.Range.End, closing))
	}
	l.report(implicationSugar, at.Operator, "A %s B is short for !A | B, which makes plain that it also holds "+
		"wherever A does not", at.Operator.In(l.file.Text)).fix("Write it as !A | B"+sameMeaning, edits...)
}

// implicationAmongAlternatives finds a | b -> c, which most logics would read as (a | b) -> c.
func (l *linter) implicationAmongAlternatives(or *syntax.Expr) {
	for i, operand := range or.Operands {
		if operand.Op != syntax.OpImplies {
			continue
		}
		asRead := enclose(operand.Range.Start, operand.Range.End)
		if i == 0 && l.admit(mixedPrecedence.asHint()) {
			l.report(mixedPrecedence.asHint(), operand.Operator, "| binds more loosely than ->, so a -> b | c is "+
				"(a -> b) | c, which happens to mean the same as a -> (b | c)").
				fix("Add the parentheses"+sameMeaning, asRead...)
		} else if i > 0 && l.admit(mixedPrecedence) {
			f := l.report(mixedPrecedence, operand.Operator,
				"| binds more loosely than ->, so a | b -> c is a | (b -> c), and not (a | b) -> c").
				fix("Write a | (b -> c)"+sameMeaning, asRead...)
			if !endsOpen(operand.X()) {
				f.fix("Write (a | b) -> c, so that every alternative is a condition",
					enclose(or.Range.Start, operand.X().Range.End)...)
			}
		}
	}
}

// temporalUntil finds always(p) until q and eventually(p) until q, which are operators of their own.
func (l *linter) temporalUntil(until *syntax.Expr) {
	left := until.X()
	reading := map[syntax.Op]string{
		syntax.OpAlways:     "always(p) until q means that on all paths p holds until q does, or for ever",
		syntax.OpEventually: "eventually(p) until q means just p until q",
	}[left.Op]
	if reading != "" && l.admit(mixedPrecedence.asHint()) {
		l.report(mixedPrecedence.asHint(), until.Operator, "without parentheses around the left side, %s", reading).
			fix("Make the whole left side the operand of a plain until", enclose(left.Range.Start, left.Range.End)...)
	}
}

func (l *linter) emptyRules() {
	for _, rule := range l.file.Rules {
		if len(rule.Formulas) == 0 && !rule.Broken && l.admit(emptyRule) {
			l.report(emptyRule, rule.Head(), "rule %s has no formula, so it requires nothing", brief(rule.Title()))
		}
	}
}
