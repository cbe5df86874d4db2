package readout

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/modality/syntax"
)

// Rule is Formula for a whole rule. It puts common shapes into plain sentences, and says of a prohibition without always
// how little it binds.
func Rule(formula *syntax.Expr) string { return english.Capitalize(Says(formula)) + "." }

// Says is Rule for use within a sentence.
func Says(formula *syntax.Expr) string {
	var labels []syntax.Label
	for e := range formula.All() {
		labels = append(labels, e.Labels...)
	}
	return quantified("every", labels, cmp.Or(shape(formula.Unparen()), needs(formula), statement(formula)))
}

func shape(e *syntax.Expr) string {
	if labels := banned(e); labels != nil {
		return "at first only, no " + commit(labels) + " is allowed; later commits are free"
	}
	if b, a := before(e); b != nil {
		return fmt.Sprintf("no %s is allowed before one that %s", commit(b), conditions(a))
	}
	if e.Op == syntax.OpAnd && len(e.Operands) == 2 {
		a, b := again(e.X().Unparen())
		if second, first := again(e.Y().Unparen()); a != nil && same(a, first) && same(b, second) {
			return fmt.Sprintf("a %s and one that %s take turns", commit(a), conditions(b))
		}
	}
	if b, a := again(e); b != nil {
		return fmt.Sprintf("after a %s, no other such commit is allowed until one that %s", commit(b), conditions(a))
	}
	if e.Op != syntax.OpAlways {
		return ""
	}
	switch x := e.X().Unparen(); {
	case x.Op == syntax.OpBox && x.Labels != nil && is(x.X(), syntax.OpAlways) && banned(x.X().Unparen().X()) != nil:
		return fmt.Sprintf("after a %s, no %s is ever allowed", commit(x.Labels), commit(banned(x.X().Unparen().X())))
	case x.Op == syntax.OpEventually && is(x.X(), syntax.OpDiamond) && is(x.X().Unparen().X(), syntax.OpTrue):
		return "whatever happens, a " + commit(x.X().Unparen().Labels) + " stays possible, now or later"
	}
	return ""
}

// banned returns the L of [L] false.
func banned(e *syntax.Expr) []syntax.Label {
	e = e.Unparen()
	if e.Op == syntax.OpBox && is(e.X(), syntax.OpFalse) {
		return e.Labels
	}
	return nil
}

// before matches gfp(X, [B] false & [-A] X).
func before(e *syntax.Expr) (b, a []syntax.Label) {
	e = e.Unparen()
	if e == nil || e.Op != syntax.OpGfp || !is(e.X(), syntax.OpAnd) || len(e.X().Unparen().Operands) != 2 {
		return nil, nil
	}
	ban, step := e.X().Unparen().X(), e.X().Unparen().Y().Unparen()
	if banned(ban) == nil || step.Op != syntax.OpBox || len(step.Labels) != 1 || !step.Labels[0].Negative || step.X() == nil || step.X().Unparen().Binder != e {
		return nil, nil
	}
	awaited := step.Labels[0]
	awaited.Negative = false
	return banned(ban), []syntax.Label{awaited}
}

// again matches always([B] gfp(X, [B] false & [-A] X)), where the first box may also have -A.
func again(e *syntax.Expr) (b, a []syntax.Label) {
	if e.Op != syntax.OpAlways || !is(e.X(), syntax.OpBox) {
		return nil, nil
	}
	box := e.X().Unparen()
	b, a = before(box.X())
	if b == nil {
		return nil, nil
	}
	lacking := a[0]
	lacking.Negative = true
	if same(box.Labels, b) || same(box.Labels, append(slices.Clip(b), lacking)) {
		return b, a
	}
	return nil, nil
}

func same(a, b []syntax.Label) bool { return syntax.LabelText(a) == syntax.LabelText(b) }
