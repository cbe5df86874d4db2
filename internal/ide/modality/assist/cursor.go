// Package assist offers completions and signature help in Modality text. The text before the cursor is rarely whole,
// so the context comes from its tokens; parse trees only supply the names that are in use.
package assist

import (
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/syntax"
	"github.com/synthls/synthls/modality/syntax/scan"
)

// Cursor is a place in a text, with what may be written there.
type Cursor struct {
	text string
	// word is the name, path or value being typed. It is empty, at the cursor, if there is none.
	word    diag.Range
	history []token // the last few tokens before word
	frames  []frame // what is open at word, outermost first
}

type token struct {
	kind scan.Kind
	text string
	// label is set on the name of a label, and on the parenthesis that ends its arguments.
	label bool
}

func (t token) endsOperand() bool {
	return t.kind == scan.CloseParen || t.kind == scan.Name && !slices.Contains(operatorWords, t.text)
}

// scope is what a bracket holds.
type scope int

const (
	inFile scope = iota
	inModel
	inPart
	inRule
	inFormula
	inAction
	inTest
	inContract
	inCommit
	inCommitRule
	inFact

	// Those from here on are not braces.
	inLabels
	inArguments
	inGroup // any other parentheses
)

var blockScopes = map[string]scope{
	"model": inModel, "part": inPart, "rule": inRule, "formula": inFormula, "add_rule": inFormula, "action": inAction,
	"test": inTest, "contract": inContract, "commit": inCommit, "rule_for_this_commit": inCommitRule,
}

// frame is one open bracket.
type frame struct {
	scope     scope
	callee    string   // the name before a parenthesis
	arguments []string // the first token of each argument before the current one
	current   string
	variables []string // bound by the fixed points that begin in this frame
	labelling bool     // after the colon of an edge or the "do" of a commit
}

// At returns the cursor at offset in a .modality file, or, if that is in a comment, nil and the comment.
func At(text string, offset int) (*Cursor, diag.Range) {
	return read(text, diag.Range{End: len(text)}, offset, inFile)
}

// InFact returns the cursor at offset in the value of a "Source fact:" line, or nil if that is prose.
func InFact(text string, value diag.Range, offset int) *Cursor {
	if offset < value.Start || offset > value.End {
		return nil
	}
	if typed := strings.TrimSpace(value.In(text)); typed != "" && typed[0] != '+' && typed[0] != '-' {
		return nil
	}
	cursor, _ := read(text, value, offset, inFact)
	return cursor
}

func read(text string, within diag.Range, offset int, outermost scope) (*Cursor, diag.Range) {
	c := &Cursor{text: text, word: diag.Range{Start: offset, End: offset}, frames: []frame{{scope: outermost}}}
	for t := range scan.Tokens(within.In(text)) {
		at := diag.Range{Start: within.Start + t.Range.Start, End: within.Start + t.Range.End}
		if at.Start >= offset {
			break
		}
		spelling := at.In(text)
		switch {
		case t.Kind == scan.Comment || t.Kind == scan.BareLine || strings.HasPrefix(spelling, "/*"):
			if offset < at.End || offset == at.End && !isClosedComment(spelling) {
				return nil, at
			}
		case offset <= at.End && isWord(t.Kind):
			c.word = at
		case offset <= at.End && t.Kind == scan.Invalid && spelling[0] == '"':
			c.word.Start = at.Start // the rest of the line only seems to be part of this unclosed string
		case offset < at.End && t.Kind == scan.Arrow:
			c.push(token{kind: scan.Minus}) // a sign typed into <>
		default:
			c.push(token{kind: t.Kind, text: spelling})
		}
	}
	return c, diag.Range{}
}

func isClosedComment(spelling string) bool {
	return strings.HasPrefix(spelling, "/*") && strings.HasSuffix(spelling[2:], "*/")
}

func isWord(kind scan.Kind) bool {
	return kind == scan.Name || kind == scan.Path || kind == scan.String ||
		kind == scan.Number || kind == scan.Anchor
}

func (c *Cursor) top() *frame { return &c.frames[len(c.frames)-1] }

// before returns the nth token before the word, from 1.
func (c *Cursor) before(n int) token {
	if n > len(c.history) {
		return token{}
	}
	return c.history[len(c.history)-n]
}

func (c *Cursor) afterSign() bool {
	return c.before(1).kind == scan.Plus || c.before(1).kind == scan.Minus
}

// block returns the index of the innermost frame that is a pair of braces.
func (c *Cursor) block() int {
	i := len(c.frames) - 1
	for c.frames[i].scope >= inLabels {
		i--
	}
	return i
}

func (c *Cursor) blockScope() scope { return c.frames[c.block()].scope }

func (c *Cursor) push(t token) {
	top := c.top()
	if top.current == "" {
		top.current = t.text
	}
	switch t.kind {
	case scan.OpenBrace, scan.CloseBrace:
		c.brace(t)
	case scan.OpenParen:
		c.open(frame{scope: c.parenthesisScope(), callee: c.before(1).text})
	case scan.OpenBracket, scan.OpenAngle:
		if top.scope != inArguments {
			c.open(frame{scope: inLabels})
		}
	case scan.CloseParen:
		t.label = top.scope == inArguments
		c.close(inArguments, inGroup)
	case scan.CloseBracket, scan.CloseAngle:
		if c.blockScope() != inCommitRule { // where brackets list signers
			c.close(inLabels)
		}
	case scan.Comma:
		if len(top.arguments) == 0 && (top.callee == "lfp" || top.callee == "gfp") {
			top.variables = append(top.variables, top.current)
		}
		top.arguments, top.current = append(top.arguments, top.current), ""
	case scan.Dot:
		if binder := c.before(2).kind; binder == scan.Mu || binder == scan.Nu {
			top.variables = append(top.variables, c.before(1).text)
		}
	case scan.Arrow, scan.LongArrow:
		if c.blockScope() != inFormula { // a new edge ends whatever the last one left open
			c.frames = c.frames[:c.block()+1]
		}
		c.top().labelling = false
	case scan.Colon, scan.Semicolon:
		top.labelling = t.kind == scan.Colon
	case scan.Name:
		t.label = c.afterSign()
		if !t.label {
			top.labelling = t.text == "do" && top.scope == inCommit
		}
	}
	const remembered = 3
	c.history = append(c.history, t)
	if len(c.history) > remembered {
		c.history = slices.Delete(c.history, 0, 1)
	}
}

func (c *Cursor) open(f frame) {
	if len(c.frames) < syntax.MaxNesting {
		c.frames = append(c.frames, f)
	}
}

// close ends the innermost frame of one of the scopes, and any left open inside it, but never a block.
func (c *Cursor) close(scopes ...scope) {
	for i := len(c.frames) - 1; c.frames[i].scope >= inLabels; i-- {
		if slices.Contains(scopes, c.frames[i].scope) {
			c.frames = c.frames[:i]
			return
		}
	}
}

func (c *Cursor) brace(t token) {
	if c.frames[0].scope == inFact {
		return // part of a template, as in /posts/{id}/body
	}
	c.frames = c.frames[:c.block()+1]
	if t.kind == scan.CloseBrace {
		c.frames = c.frames[:max(1, len(c.frames)-1)]
		return
	}
	opened, named := blockScopes[c.before(2).text]
	if !named || c.before(1).kind != scan.Name {
		opened = blockScopes[c.before(1).text]
	}
	c.open(frame{scope: opened})
}

func (c *Cursor) parenthesisScope() scope {
	name := c.before(1)
	if name.kind == scan.Name && (name.label || !slices.Contains(operatorWords, name.text)) {
		return inArguments
	}
	return inGroup
}

var operatorWords = []string{"always", "eventually", "next", "not", "lfp", "gfp", "until", "and", "or", "implies"}
