package syntax

import (
	"slices"

	"github.com/synthls/synthls/modality/syntax/scan"
)

func (p *parser) expr() *Expr { return p.chain(OpOr, scan.Or, "or", p.implication) }

func (p *parser) conjunction() *Expr { return p.chain(OpAnd, scan.And, "and", p.until) }

// chain reads operands joined by one operator into one node, so that length costs no depth.
func (p *parser) chain(op Op, symbol scan.Kind, word string, operand func() *Expr) *Expr {
	first := operand()
	if !p.at(symbol) && p.word() != word {
		return first
	}
	e := &Expr{Op: op, Operator: p.token.Range, Operands: []*Expr{first}}
	for p.accept(symbol) || p.acceptKeyword(word) {
		e.Operands = append(e.Operands, operand())
	}
	e.Range = p.since(first.Range.Start)
	return e
}

func (p *parser) implication() *Expr {
	left := p.conjunction()
	if !p.accept(scan.Arrow) && !p.acceptKeyword("implies") {
		return left
	}
	return p.binary(OpImplies, left, p.implication)
}

func (p *parser) until() *Expr {
	left := p.unary()
	if !p.acceptKeyword("until") {
		return left
	}
	return p.binary(OpUntil, left, p.until)
}

func (p *parser) binary(op Op, left *Expr, right func() *Expr) *Expr {
	e := &Expr{Op: op, Operator: p.previous}
	e.Operands = []*Expr{left, p.nested(right)}
	e.Range = p.since(left.Range.Start)
	return e
}

// nested reads an operand one level down.
func (p *parser) nested(read func() *Expr) *Expr {
	defer func() { p.depth-- }()
	if !p.enter() {
		return &Expr{Range: p.hole()}
	}
	return read()
}

// operand reads what follows a prefix operator. With parentheses, as in always(p), the two are one level.
func (p *parser) operand() []*Expr {
	if p.at(scan.OpenParen) {
		return []*Expr{p.unary()}
	}
	return []*Expr{p.nested(p.unary)}
}

var (
	prefixSymbols = map[scan.Kind]Op{scan.Not: OpNot, scan.Square: OpAlways, scan.Lozenge: OpEventually}
	prefixWords   = map[string]Op{"not": OpNot, "always": OpAlways, "eventually": OpEventually, "next": OpNext}
	callWords     = map[string]Op{"lfp": OpLfp, "gfp": OpGfp, "until": OpUntilCall}
	operandStarts = []scan.Kind{
		scan.Name, scan.OpenParen, scan.Not, scan.OpenAngle, scan.OpenBracket, scan.Plus, scan.Minus,
		scan.Mu, scan.Nu, scan.Square, scan.Lozenge,
	}
)

func (p *parser) atOperand() bool { return slices.Contains(operandStarts, p.token.Kind) }

func (p *parser) unary() *Expr {
	e := &Expr{Operator: p.token.Range}
	switch p.token.Kind {
	case scan.OpenParen:
		p.parenthesised(e, p.expr)
	case scan.Not, scan.Square, scan.Lozenge:
		e.Op = prefixSymbols[p.token.Kind]
		p.advance()
		e.Operands = p.operand()
	case scan.Mu, scan.Nu:
		e.Op = OpGfp
		if p.at(scan.Mu) {
			e.Op = OpLfp
		}
		p.advance()
		p.bind(e, scan.Dot, `"."`, func() *Expr { return p.operand()[0] })
	case scan.OpenAngle, scan.OpenBracket:
		p.modal(e)
	case scan.Plus, scan.Minus:
		p.bareAtom(e)
	case scan.Name:
		p.named(e)
	default:
		p.expected("a formula")
	}
	e.Range = p.since(e.Operator.Start)
	if e.Op == OpBad {
		e.Operator = e.Range
	}
	return e
}

func (p *parser) parenthesised(e *Expr, inner func() *Expr) {
	p.advance()
	e.Op, e.Operands = OpParen, []*Expr{p.nested(inner)}
	p.expect(scan.CloseParen, `an operator or ")"`)
}

func (p *parser) bareAtom(e *Expr) {
	if labels := make([]Label, 1); p.label(&labels[0]) {
		e.Op, e.Labels = OpAtom, labels
	}
}

func (p *parser) named(e *Expr) {
	word, next := p.word(), p.peek(1)
	switch {
	case p.token.StartsLine && p.atDeclaration():
		p.expected("a formula")
	case p.acceptKeyword("true"):
		e.Op = OpTrue
	case p.acceptKeyword("false"):
		e.Op = OpFalse
	case prefixWords[word] != OpBad && p.continuesOperator(next):
		p.acceptKeyword(word)
		e.Op, e.Operands = prefixWords[word], p.operand()
	case callWords[word] != OpBad && next.Kind == scan.OpenParen:
		p.acceptKeyword(word)
		p.call(e, callWords[word])
	case next.Kind == scan.OpenParen && p.takesFormula():
		p.expectedItem("always, eventually, next, not, until, lfp or gfp before a formula in parentheses",
			"always", "eventually", "next", "until", "lfp", "gfp")
	case next.Kind == scan.OpenParen:
		p.bareAtom(e)
	default:
		e.Op, e.Name, e.Binder = OpName, p.take(), p.binders[word]
	}
}

// takesFormula reports whether the parenthesis after the current name holds what only a formula can start with.
func (p *parser) takesFormula() bool {
	first := p.peek(2).Kind
	return first != scan.Name && slices.Contains(operandStarts, first)
}

// continuesOperator reports whether a word such as "next" is an operator before this token, and not a state.
func (p *parser) continuesOperator(next scan.Token) bool {
	switch p.textOf(next) {
	case "and", "or", "implies":
		return false
	case "until":
		return p.peek(2).Kind == scan.OpenParen
	}
	return next.Kind == scan.Invalid || slices.Contains(operandStarts, next.Kind)
}

func (p *parser) call(e *Expr, op Op) {
	e.Op = op
	p.advance()
	if op == OpUntilCall {
		left := p.nested(p.expr)
		p.expect(scan.Comma, `"," and the second operand of until`)
		e.Operands = []*Expr{left, p.nested(p.expr)}
	} else {
		p.bind(e, scan.Comma, `","`, func() *Expr { return p.nested(p.expr) })
	}
	p.expect(scan.CloseParen, `an operator or ")"`)
}

// bind reads a fixed point's variable, the separator, and the body in which the variable is in scope.
func (p *parser) bind(e *Expr, separator scan.Kind, what string, body func() *Expr) {
	e.Name = p.name("the name of a variable")
	p.expect(separator, what)
	if p.binders == nil {
		p.binders = map[string]*Expr{}
	}
	outer := p.binders[e.Name.Text]
	p.binders[e.Name.Text] = e
	e.Operands = []*Expr{body()}
	p.binders[e.Name.Text] = outer
}

func (p *parser) modal(e *Expr) {
	boxed := p.accept(scan.OpenBracket)
	angled := p.accept(scan.OpenAngle)
	e.Op, e.Labels = OpBox, p.labelList()
	if angled {
		e.Op = OpDiamond
		p.closeLabels(scan.CloseAngle, `a label such as +POST, or ">"`)
	}
	if boxed && angled {
		e.Op = OpCommitted
		p.expect(scan.CloseBracket, `"]"`)
	} else if boxed {
		p.closeLabels(scan.CloseBracket, `a label such as +POST, or "]"`)
	}
	e.Operator = p.since(e.Operator.Start)
	if !p.at(scan.Arrow) && p.word() != "implies" {
		e.Operands = p.operand()
	}
}
