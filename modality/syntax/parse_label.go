package syntax

import (
	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/syntax/scan"
)

func (p *parser) atLabel() bool { return p.at(scan.Plus) || p.at(scan.Minus) }

func (p *parser) expectLabel() {
	if !p.atLabel() {
		p.noLabel("a label such as +POST")
	}
}

func (p *parser) someLabels() []Label {
	p.expectLabel()
	return p.labelList()
}

func (p *parser) labelList() []Label {
	for p.atLabel() {
		if label := p.labels.add(); !p.label(label) {
			p.labels.drop()
		}
		if p.acceptSeparator(scan.Comma) && !p.atLabel() {
			p.noLabel("a label after the comma")
		}
	}
	return p.labels.done()
}

func (p *parser) closeLabels(closing scan.Kind, what string) {
	if !p.accept(closing) {
		p.noLabel(what)
	}
}

// noLabel fails where a label could stand. A name there has most likely lost its sign.
func (p *parser) noLabel(what string) {
	if !p.at(scan.Name) || p.atEdge() || p.word() == "true" || p.word() == "false" ||
		p.token.StartsLine && (p.atDeclaration() || p.word() == "part" || p.word() == "initial") {
		p.expected(what)
		return
	}
	at, name := p.token.Range, p.word()
	p.fail(diag.New(diag.Error, Code, at, "a label needs a sign: +%.40s requires it, -%.40[1]s forbids it", name).
		WithFix("Require it: +"+name, at, "+"+name).
		WithFix("Forbid it: -"+name, at, "-"+name))
}

// label reads an atom and the sign before it, if there is one. It reports whether the atom has a name.
func (p *parser) label(label *Label) bool {
	start := p.token.Range.Start
	label.Negative = p.at(scan.Minus)
	if p.atLabel() {
		p.advance()
		label.Name = p.name("a name after the sign")
	} else {
		label.Name = p.take()
	}
	label.Args = p.arguments()
	label.Range = p.since(start)
	return label.Name.Text != ""
}

func (p *parser) arguments() []Arg {
	if !p.accept(scan.OpenParen) {
		return nil
	}
	args := p.argumentList()
	p.expect(scan.CloseParen, `"," or ")"`)
	return args
}

func (p *parser) argumentList() []Arg {
	for more := true; more; more = p.accept(scan.Comma) {
		if arg, ok := p.argument(); ok {
			*p.args.add() = arg
		}
	}
	return p.args.done()
}

func (p *parser) argument() (Arg, bool) {
	arg := Arg{Range: p.token.Range, Text: p.textOf(p.token)}
	switch p.token.Kind {
	case scan.String:
		arg.Kind, arg.Text = StringArg, arg.Text[1:len(arg.Text)-1]
	case scan.Path:
		arg.Kind = PathArg
	case scan.Number:
		arg.Kind = NumberArg
	case scan.Name:
		if p.name("an argument").Text == "" {
			return arg, false
		}
		if p.at(scan.OpenParen) {
			outer := p.args // its list is not done
			p.args = (slab[Arg]{})
			if p.enter() {
				arg.Args = p.arguments()
			}
			p.args, p.depth = outer, p.depth-1
		}
		arg.Range = p.since(arg.Range.Start)
		return arg, true
	default:
		p.expected("an argument: a path, a string, a number or a name")
		return arg, false
	}
	p.advance()
	return arg, true
}
