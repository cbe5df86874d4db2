package syntax

import "strings"

// String returns the label as Modality text, with its sign.
func (l Label) String() string {
	if l.Negative {
		return "-" + l.Atom()
	}
	return "+" + l.Atom()
}

// Atom returns the label as Modality text, without its sign.
func (l Label) Atom() string { return l.Name.Text + argumentText(l.Args) }

// String returns the argument as Modality text.
func (a Arg) String() string {
	if a.Kind == StringArg {
		return `"` + a.Text + `"`
	}
	return a.Text + argumentText(a.Args)
}

func argumentText(args []Arg) string {
	if len(args) == 0 {
		return ""
	}
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = arg.String()
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

// LabelText returns labels as Modality text, separated by spaces.
func LabelText(labels []Label) string {
	texts := make([]string, len(labels))
	for i, label := range labels {
		texts[i] = label.String()
	}
	return strings.Join(texts, " ")
}

// String returns the formula on one line, without comments. It keeps the parentheses of the tree and adds those that
// a tree built by hand needs.
func (e *Expr) String() string {
	var out printer
	out.expr(e, orLevel)
	return out.String()
}

// The levels of precedence, loosest first.
const (
	orLevel = iota
	impliesLevel
	andLevel
	untilLevel
	unaryLevel
)

var spelling = map[Op]string{
	OpBad: "?", OpTrue: "true", OpFalse: "false", OpNot: "!", OpAnd: " & ", OpOr: " | ", OpImplies: " -> ",
	OpUntil: " until ", OpAlways: "always", OpEventually: "eventually", OpNext: "next", OpLfp: "lfp(", OpGfp: "gfp(",
}

var infixLevel = map[Op]int{OpOr: orLevel, OpImplies: impliesLevel, OpAnd: andLevel, OpUntil: untilLevel}

var brackets = map[Op][2]string{OpDiamond: {"<", ">"}, OpBox: {"[", "]"}, OpCommitted: {"[<", ">]"}}

type printer struct{ strings.Builder }

func (p *printer) expr(e *Expr, least int) {
	if level, infix := infixLevel[e.Op]; infix {
		if level < least {
			p.enclosed("(", e)
		} else {
			p.infix(e, level)
		}
		return
	}
	switch e.Op {
	case OpName:
		p.WriteString(e.Name.Text)
	case OpAtom:
		p.WriteString(e.Labels[0].String())
	case OpParen:
		p.enclosed("(", e.X())
	case OpNot:
		p.WriteString("!")
		p.expr(e.X(), unaryLevel)
	case OpUntilCall:
		p.WriteString("until(")
		p.expr(e.X(), orLevel)
		p.enclosed(", ", e.Y())
	case OpAlways, OpEventually, OpNext:
		p.WriteString(spelling[e.Op])
		if _, infix := infixLevel[e.X().Op]; !infix && e.X().Op != OpParen {
			p.WriteString(" ")
		}
		p.expr(e.X(), unaryLevel)
	case OpLfp, OpGfp:
		p.enclosed(spelling[e.Op]+e.Name.Text+", ", e.X())
	case OpDiamond, OpBox, OpCommitted:
		p.WriteString(brackets[e.Op][0] + LabelText(e.Labels) + brackets[e.Op][1])
		if e.X() != nil {
			p.WriteString(" ")
			p.expr(e.X(), unaryLevel)
		}
	default:
		p.WriteString(spelling[e.Op])
	}
}

func (p *printer) enclosed(opening string, e *Expr) {
	p.WriteString(opening)
	p.expr(e, orLevel)
	p.WriteString(")")
}

func (p *printer) infix(e *Expr, level int) {
	for i, operand := range e.Operands {
		if i > 0 {
			p.WriteString(spelling[e.Op])
		}
		if i > 0 && (e.Op == OpImplies || e.Op == OpUntil) {
			p.expr(operand, level) // these group to the right
		} else {
			p.expr(operand, level+1)
		}
	}
}
