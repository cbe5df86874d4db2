package syntax

import "iter"

// Op is the kind of an expression.
type Op uint8

// The kinds of expression.
const (
	OpBad        Op = iota // where a syntax error left a hole
	OpTrue                 // true
	OpFalse                // false
	OpName                 // Name: a variable if Binder is set, else a state
	OpAtom                 // Labels[0], outside any modality
	OpParen                // (X)
	OpNot                  // !X
	OpAnd                  // two or more operands
	OpOr                   // two or more operands
	OpImplies              // X -> Y
	OpUntil                // X until Y
	OpUntilCall            // until(X, Y)
	OpAlways               // always X
	OpEventually           // eventually X
	OpNext                 // next X
	OpDiamond              // <Labels> X
	OpBox                  // [Labels] X
	OpCommitted            // [<Labels>] X
	OpLfp                  // lfp(Name, X)
	OpGfp                  // gfp(Name, X)
)

// Expr is a formula as it was written. Parentheses are nodes, so always(p) is OpAlways over OpParen. A bare modality
// has no operand.
type Expr struct {
	Op       Op
	Range    Range
	Operator Range // the first operator or keyword; for a modality, its brackets and labels
	Name     Ident
	Binder   *Expr // the OpLfp or OpGfp that binds an OpName
	Labels   []Label
	Operands []*Expr
}

// X returns the first operand, or nil.
func (e *Expr) X() *Expr {
	if len(e.Operands) == 0 {
		return nil
	}
	return e.Operands[0]
}

// Y returns the second operand of an operator that has one.
func (e *Expr) Y() *Expr { return e.Operands[1] }

// IsModal reports whether the expression is <L> X, [L] X or [<L>] X, or one of them bare.
func (e *Expr) IsModal() bool { return e.Op == OpDiamond || e.Op == OpBox || e.Op == OpCommitted }

// Unparen returns the expression without its outer parentheses.
func (e *Expr) Unparen() *Expr {
	for e != nil && e.Op == OpParen {
		e = e.X()
	}
	return e
}

// All yields the expression and everything in it, parents first, in source order.
func (e *Expr) All() iter.Seq[*Expr] {
	return func(yield func(*Expr) bool) { e.each(yield) }
}

func (e *Expr) each(yield func(*Expr) bool) bool {
	if !yield(e) {
		return false
	}
	for _, operand := range e.Operands {
		if !operand.each(yield) {
			return false
		}
	}
	return true
}

// PathTo returns the expressions that touch offset, outermost first.
func (e *Expr) PathTo(offset int) []*Expr {
	var path []*Expr
	for candidates := []*Expr{e}; len(candidates) > 0; {
		next := candidates[0]
		candidates = candidates[1:]
		if next.Range.Touches(offset) {
			path, candidates = append(path, next), next.Operands
		}
	}
	return path
}
