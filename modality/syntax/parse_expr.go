package syntax

import "slices"

func (p *parser) expr() *Expr { return p.chain(OpOr, TokenOr, "or", p.implication) }

func (p *parser) conjunction() *Expr { return p.chain(OpAnd, TokenAnd, "and", p.until) }

// chain reads operands joined by one operator into one node, so that length costs no depth.
func (p *parser) chain(op Op, symbol TokenKind, word string, operand func() *Expr) *Expr {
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
	if !p.accept(TokenArrow) && !p.acceptKeyword("implies") {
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
	if p.at(TokenOpenParen) {
		return []*Expr{p.unary()}
	}
	return []*Expr{p.nested(p.unary)}
}

var (
	prefixSymbols = map[TokenKind]Op{TokenNot: OpNot, TokenSquare: OpAlways, TokenLozenge: OpEventually}
	prefixWords   = map[string]Op{"not": OpNot, "always": OpAlways, "eventually": OpEventually, "next": OpNext}
	callWords     = map[string]Op{"lfp": OpLfp, "gfp": OpGfp, "until": OpUntilCall}
	operandStarts = []TokenKind{
		TokenName, TokenOpenParen, TokenNot, TokenOpenAngle, TokenOpenBracket, TokenPlus, TokenMinus,
		TokenMu, TokenNu, TokenSquare, TokenLozenge,
	}
)

func (p *parser) atOperand() bool { return slices.Contains(operandStarts, p.token.Kind) }

func (p *parser) unary() *Expr {
	e := &Expr{Operator: p.token.Range}
	switch p.token.Kind {
	case TokenOpenParen:
		p.parenthesised(e, p.expr)
	case TokenNot, TokenSquare, TokenLozenge:
		e.Op = prefixSymbols[p.token.Kind]
		p.advance()
		e.Operands = p.operand()
	case TokenMu, TokenNu:
		if e.Op = OpGfp; p.at(TokenMu) {
			e.Op = OpLfp
		}
		p.advance()
		p.bind(e, TokenDot, `"."`, func() *Expr { return p.operand()[0] })
	case TokenOpenAngle, TokenOpenBracket:
		p.modal(e)
	case TokenPlus, TokenMinus:
		p.bareAtom(e)
	case TokenName:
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
	p.expect(TokenCloseParen, `an operator or ")"`)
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
	case callWords[word] != OpBad && next.Kind == TokenOpenParen:
		p.acceptKeyword(word)
		p.call(e, callWords[word])
	case next.Kind == TokenOpenParen && p.takesFormula():
		p.expectedItem("always, eventually, next, not, until, lfp or gfp before a formula in parentheses",
			"always", "eventually", "next", "until", "lfp", "gfp")
	case next.Kind == TokenOpenParen:
		p.bareAtom(e)
	default:
		e.Op, e.Name, e.Binder = OpName, p.take(), p.binders[word]
	}
}

// takesFormula reports whether the parenthesis after the current name holds what only a formula can start with.
func (p *parser) takesFormula() bool {
	first := p.peek(2).Kind
	return first != TokenName && slices.Contains(operandStarts, first)
}

// continuesOperator reports whether a word such as "next" is an operator before this token, and not a state.
func (p *parser) continuesOperator(next Token) bool {
	switch p.textOf(next) {
	case "and", "or", "implies":
		return false
	case "until":
		return p.peek(2).Kind == TokenOpenParen
	}
	return next.Kind == TokenInvalid || slices.Contains(operandStarts, next.Kind)
}

func (p *parser) call(e *Expr, op Op) {
	e.Op = op
	p.advance()
	if op == OpUntilCall {
		left := p.nested(p.expr)
		p.expect(TokenComma, `"," and the second operand of until`)
		e.Operands = []*Expr{left, p.nested(p.expr)}
	} else {
		p.bind(e, TokenComma, `","`, func() *Expr { return p.nested(p.expr) })
	}
	p.expect(TokenCloseParen, `an operator or ")"`)
}

// bind reads a fixed point's variable, the separator, and the body in which the variable is in scope.
func (p *parser) bind(e *Expr, separator TokenKind, what string, body func() *Expr) {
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
	boxed := p.accept(TokenOpenBracket)
	angled := p.accept(TokenOpenAngle)
	e.Op, e.Labels = OpBox, p.labelList()
	if angled {
		e.Op = OpDiamond
		p.closeLabels(TokenCloseAngle, `a label such as +POST, or ">"`)
	}
	if boxed && angled {
		e.Op = OpCommitted
		p.expect(TokenCloseBracket, `"]"`)
	} else if boxed {
		p.closeLabels(TokenCloseBracket, `a label such as +POST, or "]"`)
	}
	e.Operator = p.since(e.Operator.Start)
	if !p.at(TokenArrow) && p.word() != "implies" {
		e.Operands = p.operand()
	}
}
