package syntax

import (
	"strings"

	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/syntax/scan"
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
	for token := range scan.Tokens(source) {
		f.write(token)
	}
	if f.last.Kind != scan.End {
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
		roles[action.Body.Start] = opensInlineBody
		if lineBreaks(action.Body.In(file.Text)) > 0 {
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

	last, lastCode scan.Token // the second is no comment
	lastLeads      bool       // last is the first token of its line
	separated      bool       // a blank line already follows the last declaration
	indent         int        // of the current line
	open           []opening
}

// opening is a bracket of any kind that is not yet closed.
type opening struct {
	indent int  // of its line
	items  bool // it holds one item to a line
	inline bool
}

func (f *formatter) write(token scan.Token) {
	inner := opening{indent: -1, items: true}
	if len(f.open) > 0 {
		inner = f.open[len(f.open)-1]
	}
	breaks := f.last.Kind == scan.End || f.breaksBefore(token, inner)
	switch {
	case f.last.Kind == scan.End:
	case breaks:
		f.startLine(token, inner)
	case f.spaceBefore(token):
		f.out.WriteByte(' ')
	}
	f.out.WriteString(strings.TrimRight(token.Range.In(f.source), " \t"))

	switch role := f.roles[token.Range.Start]; {
	case token.Kind == scan.OpenBrace:
		f.open = append(f.open, opening{indent: inner.indent + 1, items: role == 0, inline: role == opensInlineBody})
	case opens(token.Kind):
		f.open = append(f.open, opening{indent: f.indent})
	case closes(token.Kind):
		f.open, f.separated = f.open[:len(f.open)-1], false
	}
	f.last, f.lastLeads = token, breaks
	if token.Kind != scan.Comment {
		f.lastCode = token
	}
}

func opens(kind scan.Kind) bool {
	return kind == scan.OpenBrace || kind == scan.OpenParen || kind == scan.OpenBracket || kind == scan.OpenAngle
}

func closes(kind scan.Kind) bool {
	return kind == scan.CloseBrace || kind == scan.CloseParen || kind == scan.CloseBracket || kind == scan.CloseAngle
}

func (f *formatter) startsItem(token scan.Token) bool {
	return f.roles[token.Range.Start] == startsItem ||
		f.lastCode.Kind == scan.End || f.lastCode.Kind == scan.OpenBrace || f.lastCode.Kind == scan.CloseBrace
}

func (f *formatter) breaksBefore(token scan.Token, inner opening) bool {
	afterComment := f.last.Kind == scan.Comment
	switch {
	case token.StartsLine && (afterComment || token.Kind == scan.Comment):
		return true
	case token.Kind == scan.Comment || inner.inline:
		return false
	case token.Kind == scan.CloseBrace:
		return f.last.Kind != scan.OpenBrace
	case f.startsItem(token):
		return !afterComment || !f.lastLeads
	}
	return token.StartsLine && token.Kind != scan.Comma &&
		(!inner.items || token.Kind == scan.Plus || token.Kind == scan.Minus)
}

func (f *formatter) startLine(token scan.Token, inner opening) {
	f.out.WriteString(f.newline)
	blank := lineBreaks(f.source[f.last.Range.End:token.Range.Start]) > 1 && !opens(f.last.Kind) && !closes(token.Kind)
	if len(f.open) == 0 && f.lastCode.Kind == scan.CloseBrace && !f.separated {
		blank, f.separated = true, true
	}
	if blank {
		f.out.WriteString(f.newline)
	}
	f.indent = inner.indent + 1
	switch {
	case closes(token.Kind):
		f.indent--
	case inner.items && token.Kind != scan.Comment && token.Kind != scan.OpenBrace && !f.startsItem(token):
		f.indent++ // the item goes on
	}
	f.out.WriteString(strings.Repeat("  ", f.indent))
}

func (f *formatter) spaceBefore(token scan.Token) bool {
	if token.Kind == scan.Comment {
		return true
	}
	switch token.Kind {
	case scan.Comma, scan.Semicolon, scan.Colon, scan.Dot, scan.CloseParen, scan.CloseBracket, scan.CloseAngle:
		return false
	case scan.CloseBrace:
		return f.last.Kind != scan.OpenBrace
	case scan.OpenParen:
		if f.last.Kind == scan.Name {
			return f.roles[f.last.Range.Start] == infixWord
		}
	}
	switch f.last.Kind {
	case scan.OpenParen, scan.OpenBracket, scan.OpenAngle, scan.Plus, scan.Minus, scan.Not, scan.Dot,
		scan.Mu, scan.Nu, scan.Square, scan.Lozenge:
		return false
	}
	return true
}
