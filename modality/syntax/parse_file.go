package syntax

import (
	"slices"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/modality/syntax/scan"
)

var declarationWords = []string{
	"model", "rule", "formula", "action", "test", "contract", "export", "rule_for_this_commit",
}

// atDeclaration looks for the shape of a declaration, since its keyword alone may be a state's name.
func (p *parser) atDeclaration() bool {
	word := p.word()
	if !slices.Contains(declarationWords, word) {
		return false
	}
	next := p.peek(1)
	if word == "export" {
		return p.textOf(next) == "default"
	}
	return next.Kind == scan.OpenBrace || next.Kind == scan.Name && p.peek(2).Kind == scan.OpenBrace
}

func (p *parser) declarations() {
	var last *Block
	for !p.at(scan.End) && p.errors < maxErrors {
		start := p.token.Range.Start
		if block := p.declaration(); block != nil {
			last = block
		} else if last != nil {
			last.Broken = true // a stray brace may have ended it early
		}
		for p.at(tokenStuck) {
			p.recover(start, never)
			if p.at(scan.CloseBrace) {
				start = p.token.Range.Start
				p.stuckAt, p.token.Kind = p.token.Kind, tokenStuck
			}
		}
	}
	for _, rule := range p.file.Rules {
		for _, formula := range rule.Formulas {
			formula.Broken = rule.Broken
		}
	}
}

// declaration returns the block that it read, or nil if none starts here.
func (p *parser) declaration() *Block {
	if p.retired() {
		return nil
	}
	switch p.word() {
	case "model":
		return p.topModel(p.namedHeader())
	case "rule":
		return p.rule(p.namedHeader())
	case "export":
		return p.export()
	case "formula":
		formula := p.formula(p.namedHeader())
		p.file.Formulas = append(p.file.Formulas, formula)
		return &formula.Block
	case "action":
		action := &Action{Block: p.namedHeader()}
		p.single(&action.Block, func() { action.Labels = p.someLabels() })
		p.file.Actions = append(p.file.Actions, action)
		return &action.Block
	case "test":
		return p.test()
	case "contract":
		return p.contract()
	case "rule_for_this_commit":
		return p.commitRule()
	}
	p.expectedItem("model, rule, formula, action, test or contract", declarationWords...)
	return nil
}

// header reads the keyword that opens a block.
func (p *parser) header() Block {
	p.acceptKeyword(p.word())
	return Block{Keyword: p.previous, Name: Ident{Range: p.hole()}}
}

func (p *parser) namedHeader() Block {
	b := p.header()
	b.Name = p.name("a name")
	return b
}

func (p *parser) optionallyNamedHeader() Block {
	b := p.header()
	if p.at(scan.Name) {
		b.Name = p.name(`a name or "{"`)
	}
	return b
}

func (p *parser) export() *Block {
	b := p.header()
	p.expectKeyword("default")
	isModel := p.acceptKeyword("model")
	if !isModel && !p.acceptKeyword("rule") {
		p.expected(`"model" or "rule"`, "model", "rule")
		return nil
	}
	b.Keyword, b.Name.Range = p.since(b.Keyword.Start), p.hole()
	if isModel {
		return p.topModel(b)
	}
	return p.rule(b)
}

// single reads braces around exactly one item.
func (p *parser) single(b *Block, item func()) {
	before, opening := p.errors, p.token.Range
	b.Body = p.hole()
	if p.accept(scan.OpenBrace) {
		item()
		if !p.at(scan.CloseBrace) && !p.at(scan.End) && !p.atDeclaration() {
			p.expectedItem(`"}"`)
		}
		if p.at(tokenStuck) {
			p.recover(opening.Start, never)
		}
		p.close(opening)
		b.Body = p.since(opening.Start)
	} else {
		p.expected(`"{"`)
	}
	b.Range = p.since(b.Keyword.Start)
	b.Broken = p.at(tokenStuck) || p.errors > before
}

func (p *parser) formula(b Block) *Formula {
	formula := &Formula{Block: b, Source: p.file.Text, Expr: &Expr{Range: p.hole()}}
	p.single(&formula.Block, func() {
		formula.Expr = p.expr()
		if p.at(scan.Name) && !p.atDeclaration() || p.atOperand() && !p.at(scan.Name) {
			p.expectedItem(`an operator such as "&", or "}"`)
		}
	})
	return formula
}

func (p *parser) rule(b Block) *Block {
	rule := &Rule{Block: b}
	p.block(&rule.Block, func() {
		switch {
		case p.acceptKeyword("starting_at"):
			p.anchor(rule)
		case p.word() == "formula":
			formula := p.formula(p.optionallyNamedHeader())
			formula.Rule = rule
			rule.Formulas = append(rule.Formulas, formula)
		default:
			p.expectedItem(`"formula { … }" or "starting_at"`, "formula", "starting_at")
		}
	}, func() bool { return p.word() == "formula" || p.word() == "starting_at" })
	p.file.Rules = append(p.file.Rules, rule)
	p.file.Formulas = append(p.file.Formulas, rule.Formulas...)
	return &rule.Block
}

// anchorPattern takes a hash in hexadecimal, or in any alphabet if it is too long to be a word.
var anchorPattern = lazy.Regexp(`^(\$PARENT|\$ROOT|(0x)?[0-9A-Fa-f]+|[0-9A-Za-z]{32,})$`)

func (p *parser) anchor(rule *Rule) {
	if !anchorPattern().MatchString(p.textOf(p.token)) {
		p.expected("$PARENT, $ROOT or a commit hash")
		return
	}
	rule.Anchors = append(rule.Anchors, p.take())
}
