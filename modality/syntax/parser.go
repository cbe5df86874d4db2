package syntax

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/syntax/scan"
)

// Code is the code of every diagnostic of this package.
const Code = "modality/syntax"

// The limits on input.
const (
	MaxSize    = 64 << 20 // bytes
	MaxNesting = 1000     // levels of operators, parentheses or arguments
)

// Parse reads a Modality text. The tree holds all that could be read; the parts near an error are marked Broken.
func Parse(source string) (*File, []Diagnostic) {
	file := &File{Text: source}
	if len(source) > MaxSize {
		return file, []Diagnostic{diag.New(diag.Error, Code, Range{},
			"this text has %d bytes; the limit for a Modality file is %d MiB", len(source), MaxSize>>20)}
	}
	if findings := text.CheckEncoding(source, Code); len(findings) > 0 {
		return file, findings
	}
	p := &parser{file: file, scanner: scan.New(source)}
	p.lines = sync.OnceValue(func() *text.Lines { return text.NewLines(source) })
	p.advance()
	p.declarations()
	findings := slices.Concat(p.findings, p.bareLines)
	diag.Sort(findings)
	return file, findings
}

// tokenStuck is what the parser sees between an error and its recovery.
const tokenStuck scan.Kind = math.MaxUint8

// parser descends recursively. After an error it sees only tokenStuck, so every production returns what it has without
// further checks, until the enclosing block recovers.
type parser struct {
	file     *File
	lines    func() *text.Lines
	scanner  scan.Scanner
	token    scan.Token
	previous Range // the last token consumed
	depth    int
	binders  map[string]*Expr

	stuckAt   scan.Kind // the real kind of token while it is tokenStuck
	errors    int       // reported or not
	findings  []Diagnostic
	bareLines []Diagnostic // these count towards no limit on findings, as each has its own fix
	stepHelp  bool         // the forms of a test step have been explained
	muted     bool         // the text is in another dialect, or has had its share of errors

	// Long models allocate from these, not once for each edge.
	edges  []Edge
	labels slab[Label]
	args   slab[Arg]
}

func (p *parser) advance() {
	p.previous = p.token.Range
	for startsLine := false; ; {
		token := p.scanner.Next()
		startsLine = startsLine || token.StartsLine
		switch token.Kind {
		case scan.Comment:
			p.file.Comments = append(p.file.Comments, token.Range)
		case scan.BareLine:
			p.bareLine(token.Range)
		default:
			p.token.Range, p.token.Kind, p.token.StartsLine = token.Range, token.Kind, startsLine
			return
		}
	}
}

// peek returns the token that lies distance tokens ahead, comments aside.
func (p *parser) peek(distance int) scan.Token {
	ahead, token := p.scanner, p.token
	for distance > 0 {
		token = ahead.Next()
		if token.Kind != scan.Comment && token.Kind != scan.BareLine {
			distance--
		}
	}
	return token
}

func (p *parser) textOf(t scan.Token) string { return t.Range.In(p.file.Text) }

func (p *parser) at(kind scan.Kind) bool { return p.token.Kind == kind }

// word returns the current token if it is a name, else "".
func (p *parser) word() string {
	if !p.at(scan.Name) {
		return ""
	}
	return p.textOf(p.token)
}

func (p *parser) accept(kind scan.Kind) bool {
	if !p.at(kind) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) acceptKeyword(word string) bool {
	if p.word() != word {
		return false
	}
	p.file.Keywords = append(p.file.Keywords, p.token.Range)
	p.advance()
	return true
}

func (p *parser) acceptSeparator(kind scan.Kind) bool {
	if !p.accept(kind) {
		return false
	}
	p.file.Separators = append(p.file.Separators, p.previous)
	return true
}

func (p *parser) expect(kind scan.Kind, what string) {
	if !p.accept(kind) {
		p.expected(what)
	}
}

func (p *parser) expectKeyword(word string) {
	if !p.acceptKeyword(word) {
		p.expected(fmt.Sprintf("%q", word), word)
	}
}

func (p *parser) take() Ident {
	ident := Ident{Text: p.textOf(p.token), Range: p.token.Range}
	p.advance()
	return ident
}

// name reads a name, but does not borrow one from the next line's edge or declaration to finish a half-typed line.
func (p *parser) name(what string) Ident {
	if !p.at(scan.Name) || p.token.StartsLine && (p.atEdge() || p.atDeclaration()) {
		p.expected(what)
		return Ident{Range: p.hole()}
	}
	return p.take()
}

func (p *parser) quoted(what string) Ident {
	if !p.at(scan.String) {
		p.expected(what)
		return Ident{Range: p.hole()}
	}
	ident := p.take()
	ident.Text = ident.Text[1 : len(ident.Text)-1]
	return ident
}

// hole is the place of something that is missing.
func (p *parser) hole() Range { return Range{Start: p.previous.End, End: p.previous.End} }

// since returns the range from start to the last token consumed.
func (p *parser) since(start int) Range {
	return Range{Start: min(start, p.previous.End), End: p.previous.End}
}

// enter counts a level of nesting. The caller lowers depth again whatever the result.
func (p *parser) enter() bool {
	p.depth++
	if p.depth > MaxNesting {
		p.fail(diag.New(diag.Error, Code, p.token.Range, "this is nested too deeply; the nesting limit is 1,000 levels"))
	}
	return !p.at(tokenStuck)
}

// slab builds lists, one at a time, in a few large allocations.
type slab[T any] struct {
	chunk []T
	start int // of the list being built
}

// add extends the current list, and returns its new item to be filled in.
func (s *slab[T]) add() *T {
	if len(s.chunk) == cap(s.chunk) {
		list := s.chunk[s.start:]
		s.chunk, s.start = append(make([]T, 0, max(min(2*len(s.chunk), 2048), 2*len(list), 1)), list...), 0
	}
	s.chunk = s.chunk[:len(s.chunk)+1]
	return &s.chunk[len(s.chunk)-1]
}

func (s *slab[T]) drop() { s.chunk = s.chunk[:len(s.chunk)-1] }

func (s *slab[T]) done() []T {
	list := slices.Clip(s.chunk[s.start:])
	s.start = len(s.chunk)
	if len(list) == 0 {
		return nil
	}
	return list
}
