package syntax

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/syntax/scan"
)

const (
	maxFindings = 10   // more would be a flood: the first ones show what is wrong
	maxRepeats  = 3    // of one message
	maxErrors   = 1000 // after this many the text is not Modality, and reading on is a waste
)

func (p *parser) report(finding Diagnostic) {
	p.errors++
	repeats := 0
	for _, earlier := range p.findings {
		if earlier.Range.Start == finding.Range.Start {
			return
		}
		if earlier.Message == finding.Message {
			repeats++
		}
	}
	if p.muted || repeats == maxRepeats {
		return
	}
	if len(p.findings) == maxFindings-1 {
		finding.Message += " (later syntax errors are not shown)"
		p.muted = true
	}
	p.findings = append(p.findings, finding)
}

// fail reports an error and makes the parser stuck, unless it already is.
func (p *parser) fail(finding Diagnostic) {
	if !p.at(tokenStuck) {
		p.report(finding)
		p.stuckAt, p.token.Kind = p.token.Kind, tokenStuck
	}
}

// expected fails inside an item. If the item stops at the end of a line, that line is at fault and not the next.
func (p *parser) expected(what string, keywords ...string) {
	if p.at(tokenStuck) {
		return
	}
	finding := p.unexpected(what, keywords)
	if p.token.StartsLine && !p.at(scan.Invalid) && len(finding.Fixes) == 0 {
		finding.Range = p.previous
	}
	p.fail(finding)
}

// expectedItem fails where an item should start.
func (p *parser) expectedItem(what string, keywords ...string) { p.fail(p.unexpected(what, keywords)) }

func (p *parser) unexpected(what string, keywords []string) Diagnostic {
	found := p.textOf(p.token)
	switch p.token.Kind {
	case scan.End:
		return diag.New(diag.Error, Code, p.previous, "expected %s, found the end of the file", what)
	case scan.Invalid:
		return p.habit(invalid(found, p.token.Range, what))
	}
	finding := diag.New(diag.Error, Code, p.token.Range, "expected %s, found %s", what, quote(found))
	if meant := text.Suggest(p.word(), keywords); p.at(scan.Name) && meant != "" && meant != found {
		finding = finding.WithFix(fmt.Sprintf("Change to %q", meant), p.token.Range, meant)
	}
	return p.habit(finding)
}

func quote(token string) string {
	if strings.HasPrefix(token, `"`) {
		return "a string"
	}
	return fmt.Sprintf("%.40q", token)
}

// lookalikes are what word processors and web pages put in place of Modality's characters.
var lookalikes = map[string]string{
	"“": `"`, "”": `"`, "„": `"`, "–": "-", "—": "-", "−": "-", "→": "->",
	"\u00a0": " ", "µ": "μ", "∧": "&", "∨": "|", "¬": "!",
}

func invalid(found string, at Range, wanted string) Diagnostic {
	r, _ := utf8.DecodeRuneInString(found)
	switch plain, isLookalike := lookalikes[found]; {
	case r == '"':
		return diag.New(diag.Error, Code, at, "this string has no closing quote on its line")
	case r == '/':
		return diag.New(diag.Error, Code, Range{Start: at.Start, End: at.Start + 2}, `this comment has no closing "*/"`)
	case isLookalike:
		return diag.New(diag.Error, Code, at, "found the typographic character %#U; write '%s'", r, plain).
			WithFix(fmt.Sprintf("Change to '%s'", plain), at, plain)
	case unicode.IsLetter(r):
		return diag.New(diag.Error, Code, at,
			"found %q; names and paths use only A-Z, a-z, digits and _, so put other text in a quoted argument", found)
	}
	return diag.New(diag.Error, Code, at, "expected %s, found %q", wanted, found)
}

// bareLine reports a source line outside a comment. It hides nothing from the parser, so it breaks no block.
func (p *parser) bareLine(at Range) {
	p.file.BareLines = append(p.file.BareLines, at)
	if len(p.file.BareLines) <= maxErrors {
		p.bareLines = append(p.bareLines,
			diag.New(diag.Error, Code, at, "in a Modality file, source facts and assumptions belong in a // comment").
				WithFix("Turn the line into a comment", Range{Start: at.Start, End: at.Start}, "// "))
	}
}

// retired recognises the dialect that marked blocks with a colon and indentation. It gets one error, as all that
// follows would be noise.
func (p *parser) retired() bool {
	word, next := p.word(), p.peek(1)
	opensBlock := next.Kind == scan.Colon || next.Kind == scan.Name && p.peek(2).Kind == scan.Colon
	switch {
	case opensBlock && (word == "commit" || slices.Contains(declarationWords, word)):
	case word == "import" && next.Kind == scan.Name, word == "define" && p.textOf(next) == "#":
	default:
		return false
	}
	at := p.token.Range
	at.End = at.Start + len(strings.TrimRight(p.file.Text[at.Start:][:scan.LineLength(p.file.Text[at.Start:])], " \t"))
	p.fail(diag.New(diag.Error, Code, at,
		"this is the retired indentation dialect (`model X:`); write blocks with braces, as in `model X { a -> b [+GO] }`"))
	p.muted = true
	return true
}

// block reads braces around items, and recovers from an error in an item at the next line where resumes holds.
func (p *parser) block(b *Block, item func(), resumes func() bool) {
	before, stuck := p.errors, p.at(tokenStuck)
	opening := p.token.Range
	b.Body = p.hole()
	if p.accept(scan.OpenBrace) {
		p.items(item, resumes)
		p.close(opening)
		b.Body = p.since(opening.Start)
	} else {
		p.expected(`"{"`)
	}
	b.Range = p.since(b.Keyword.Start)
	b.Broken = stuck || p.errors > before
}

func (p *parser) items(item func(), resumes func() bool) {
	for !p.at(scan.CloseBrace) && !p.at(scan.End) && p.errors < maxErrors {
		if !resumes() && p.atDeclaration() {
			return
		}
		start := p.token.Range.Start
		item()
		if p.at(tokenStuck) {
			p.recover(start, resumes)
		}
	}
}

// close reads the brace that ends a block. It is missed silently if the last error may have swallowed it.
func (p *parser) close(opening Range) {
	if p.accept(scan.CloseBrace) {
		return
	}
	if n := len(p.findings); n > 0 && p.findings[n-1].Range.Start >= opening.Start {
		p.errors++
		return
	}
	p.report(diag.New(diag.Error, Code, opening, `this "{" has no closing "}"`))
}

// recover skips to the brace that ends the current block, to a declaration, or to a line where resumes holds. It
// always moves past start, where the faulty item began.
func (p *parser) recover(start int, resumes func() bool) {
	p.token.Kind = p.stuckAt
	for open := 0; !p.at(scan.End); p.advance() {
		if p.token.Range.Start > start {
			if open == 0 && (p.at(scan.CloseBrace) || p.token.StartsLine && resumes()) {
				return
			}
			if p.token.StartsLine && p.atDeclaration() && (open == 0 || p.atMargin()) {
				return
			}
		}
		if p.at(scan.OpenBrace) {
			open++
		} else if p.at(scan.CloseBrace) && open > 0 {
			open--
		}
	}
}

func (p *parser) atMargin() bool {
	before := p.file.Text[p.token.Range.Start-1]
	return before == '\n' || before == '\r'
}

func never() bool { return false }

// habit recognises, at an unexpected token, what people bring along from other languages. It adds the way to say it in
// Modality to the finding, with a fix where that is plain.
func (p *parser) habit(finding Diagnostic) Diagnostic {
	if p.at(tokenStuck) {
		return finding
	}
	const farthest = 200 // so that a text of one huge line is not searched at every error
	source, at := p.file.Text, p.token.Range
	rest, before := source[at.Start:min(at.Start+farthest, len(source))], p.previous.In(source)
	joined := p.previous.End == at.Start
	teach := func(lesson string) Diagnostic {
		finding.Message += "; " + lesson
		return finding
	}
	change := func(lesson string, wrong Range, right string) Diagnostic {
		return teach(lesson).WithFix(fmt.Sprintf("Change to '%s'", right), wrong, right)
	}
	next := func(length int) Range { return Range{Start: at.Start, End: at.Start + length} }
	switch {
	case joined && (p.at(scan.And) || p.at(scan.Or)) && before == p.textOf(p.token):
		return change("write "+before+" only once", Range{Start: p.previous.Start, End: at.End}, before)
	case strings.HasPrefix(rest, "=>"):
		return change(`the arrow is "->"`, next(2), "->")
	case rest[0] == '#':
		return change(`a comment starts with "//"`, at, "//")
	case rest[0] == '\'':
		const lesson = "a string has double quotes"
		if content, _, closed := strings.Cut(rest[1:scan.LineLength(rest)], "'"); closed && !strings.Contains(content, `"`) {
			return change(lesson, next(len(content)+2), `"`+content+`"`)
		}
		return teach(lesson)
	case joined && p.at(scan.OpenBrace) && strings.HasPrefix(before, "/"):
		return teach("a template such as {id} belongs in a Source fact, and a label needs a fixed path")
	case joined && p.at(scan.Minus) && startsWithName(before) && startsWithName(rest[1:]):
		return change(`a name has "_" in place of a hyphen`, at, "_")
	case p.at(scan.CloseParen) && before == "(":
		return teach("with nothing inside, leave the parentheses out")
	}
	return finding
}

func startsWithName(source string) bool {
	scanner := scan.New(source)
	first := scanner.Next()
	return first.Kind == scan.Name && first.Range.Start == 0
}
