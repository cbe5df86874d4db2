package syntax

import (
	"strings"

	"github.com/synthls/synthls/internal/text"
)

// Format lays a text out with one item to a line and two spaces to a level. It changes only white space, so every
// comment and spelling stays, and so do the line breaks within a formula or a list of labels. A text with syntax
// errors is returned as it is, with those errors.
func Format(source string) (string, []Diagnostic) {
	file, findings := Parse(source)
	if len(findings) > 0 {
		return source, findings
	}
	f := formatter{source: source, roles: rolesOf(file), newline: text.Newline(source)}
	f.out.Grow(len(source))
	if strings.HasPrefix(source, text.BOM) {
		f.out.WriteString(text.BOM)
	}
	for token := range Tokens(source) {
		f.write(token)
	}
	if f.last.Kind != TokenEnd {
		f.out.WriteString(f.newline)
	}
	return f.out.String(), nil
}

// role is what only the tree can tell about a token.
type role uint8

const (
	startsItem role = iota + 1
	infixWord
	opensFreeBody   // a brace around a formula or labels, whose line breaks are the author's
	opensInlineBody // the same, and it stays on one line
)

// rolesOf returns the roles by offset.
func rolesOf(file *File) []role {
	roles := make([]role, len(file.Text))
	previous := ""
	for _, keyword := range file.Keywords {
		switch word := keyword.In(file.Text); word {
		case "initial", "part", "starting_at", "formula", "signed_by", "add_rule", "do", "model":
			if previous != "default" {
				roles[keyword.Start] = startsItem
			}
		case "and", "or", "implies":
			roles[keyword.Start] = infixWord
		}
		previous = keyword.In(file.Text)
	}
	for _, model := range file.AllModels() {
		for i := range model.Edges {
			roles[model.Edges[i].Range.Start] = startsItem
		}
	}
	for _, test := range file.Tests {
		for _, step := range test.Steps {
			roles[step.Range.Start] = startsItem
		}
	}
	for _, formula := range file.AllFormulas() {
		roles[formula.Body.Start] = opensFreeBody
		for e := range formula.Expr.All() {
			if e.Op == OpUntil {
				roles[e.Operator.Start] = infixWord
			}
		}
	}
	for _, rule := range file.CommitRules {
		roles[rule.Body.Start] = opensFreeBody
	}
	for _, action := range file.Actions {
		if roles[action.Body.Start] = opensInlineBody; lineBreaks(action.Body.In(file.Text)) > 0 {
			roles[action.Body.Start] = opensFreeBody
		}
	}
	return roles
}

func lineBreaks(s string) int { return max(strings.Count(s, "\n"), strings.Count(s, "\r")) }

type formatter struct {
	source  string
	roles   []role
	newline string
	out     strings.Builder

	last, lastCode Token // the second is no comment
	lastLeads      bool  // last is the first token of its line
	separated      bool  // a blank line already follows the last declaration
	indent         int   // of the current line
	open           []opening
}

// opening is a bracket of any kind that is not yet closed.
type opening struct {
	indent int  // of its line
	items  bool // it holds one item to a line
	inline bool
}

func (f *formatter) write(token Token) {
	inner := opening{indent: -1, items: true}
	if len(f.open) > 0 {
		inner = f.open[len(f.open)-1]
	}
	breaks := f.last.Kind == TokenEnd || f.breaksBefore(token, inner)
	switch {
	case f.last.Kind == TokenEnd:
	case breaks:
		f.startLine(token, inner)
	case f.spaceBefore(token):
		f.out.WriteByte(' ')
	}
	f.out.WriteString(strings.TrimRight(token.Range.In(f.source), " \t"))

	switch role := f.roles[token.Range.Start]; {
	case token.Kind == TokenOpenBrace:
		f.open = append(f.open, opening{indent: inner.indent + 1, items: role == 0, inline: role == opensInlineBody})
	case opens(token.Kind):
		f.open = append(f.open, opening{indent: f.indent})
	case closes(token.Kind):
		f.open, f.separated = f.open[:len(f.open)-1], false
	}
	if f.last, f.lastLeads = token, breaks; token.Kind != TokenComment {
		f.lastCode = token
	}
}

func opens(kind TokenKind) bool {
	return kind == TokenOpenBrace || kind == TokenOpenParen || kind == TokenOpenBracket || kind == TokenOpenAngle
}

func closes(kind TokenKind) bool {
	return kind == TokenCloseBrace || kind == TokenCloseParen || kind == TokenCloseBracket || kind == TokenCloseAngle
}

func (f *formatter) startsItem(token Token) bool {
	return f.roles[token.Range.Start] == startsItem ||
		f.lastCode.Kind == TokenEnd || f.lastCode.Kind == TokenOpenBrace || f.lastCode.Kind == TokenCloseBrace
}

func (f *formatter) breaksBefore(token Token, inner opening) bool {
	afterComment := f.last.Kind == TokenComment
	switch {
	case token.StartsLine && (afterComment || token.Kind == TokenComment):
		return true
	case token.Kind == TokenComment || inner.inline:
		return false
	case token.Kind == TokenCloseBrace:
		return f.last.Kind != TokenOpenBrace
	case f.startsItem(token):
		return !afterComment || !f.lastLeads
	}
	return token.StartsLine && token.Kind != TokenComma &&
		(!inner.items || token.Kind == TokenPlus || token.Kind == TokenMinus)
}

func (f *formatter) startLine(token Token, inner opening) {
	f.out.WriteString(f.newline)
	blank := lineBreaks(f.source[f.last.Range.End:token.Range.Start]) > 1 && !opens(f.last.Kind) && !closes(token.Kind)
	if len(f.open) == 0 && f.lastCode.Kind == TokenCloseBrace && !f.separated {
		blank, f.separated = true, true
	}
	if blank {
		f.out.WriteString(f.newline)
	}
	switch f.indent = inner.indent + 1; {
	case closes(token.Kind):
		f.indent--
	case inner.items && token.Kind != TokenComment && token.Kind != TokenOpenBrace && !f.startsItem(token):
		f.indent++ // the item goes on
	}
	f.out.WriteString(strings.Repeat("  ", f.indent))
}

func (f *formatter) spaceBefore(token Token) bool {
	if token.Kind == TokenComment {
		return true
	}
	switch token.Kind {
	case TokenComma, TokenSemicolon, TokenColon, TokenDot, TokenCloseParen, TokenCloseBracket, TokenCloseAngle:
		return false
	case TokenCloseBrace:
		return f.last.Kind != TokenOpenBrace
	case TokenOpenParen:
		if f.last.Kind == TokenName {
			return f.roles[f.last.Range.Start] == infixWord
		}
	}
	switch f.last.Kind {
	case TokenOpenParen, TokenOpenBracket, TokenOpenAngle, TokenPlus, TokenMinus, TokenNot, TokenDot,
		TokenMu, TokenNu, TokenSquare, TokenLozenge:
		return false
	}
	return true
}
