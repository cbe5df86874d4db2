// Package scan cuts Modality text into tokens, for the parser and for editor features that must cope with any text.
package scan

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/text"
)

// Kind is the kind of a token. Keywords are contextual, so they are Name.
type Kind uint8

// The kinds of token.
const (
	End Kind = iota
	Invalid
	Comment
	BareLine // a source line that lacks its "//"
	Name
	String
	Path
	Number
	Anchor // $NAME, or a word that starts with a digit and is no number
	Arrow
	LongArrow
	Plus
	Minus
	OpenBrace
	CloseBrace
	OpenParen
	CloseParen
	OpenBracket
	CloseBracket
	OpenAngle
	CloseAngle
	Comma
	Colon
	Semicolon
	Dot
	Equals
	Not
	And
	Or
	Mu
	Nu
	Square
	Lozenge
)

// Token is one word, symbol or comment.
type Token struct {
	Range      diag.Range
	Kind       Kind
	StartsLine bool // a line break, or the start of the text, lies between it and the token before
}

// Tokens yields every token of source, comments and invalid characters included. It suits text that does not parse.
func Tokens(source string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		s := New(source)
		for t := s.Next(); t.Kind != End && yield(t); {
			t = s.Next()
		}
	}
}

// Scanner is a value: a copy of it looks ahead.
type Scanner struct {
	source  string
	offset  int
	started bool
}

// New returns a scanner at the start of source, past any byte order mark.
func New(source string) Scanner {
	return Scanner{source: source, offset: len(source) - len(strings.TrimPrefix(source, text.BOM))}
}

const (
	digit = 1 << iota
	letter
	pathMark
)

var classes = func() (table [256]uint8) {
	for class, members := range map[uint8]string{
		digit:    "0123456789",
		letter:   "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_",
		pathMark: "./$!-",
	} {
		for _, c := range []byte(members) {
			table[c] = class
		}
	}
	return table
}()

var punctuation = [256]Kind{
	'+': Plus, '{': OpenBrace, '}': CloseBrace, '(': OpenParen, ')': CloseParen,
	'[': OpenBracket, ']': CloseBracket, '<': OpenAngle, '>': CloseAngle, ',': Comma,
	':': Colon, ';': Semicolon, '.': Dot, '=': Equals, '!': Not, '&': And, '|': Or,
}

var symbols = map[rune]Kind{'μ': Mu, 'ν': Nu, '□': Square, '◇': Lozenge}

// SkipTo makes the next token the first from offset on.
func (s *Scanner) SkipTo(offset int) { s.offset = offset }

// Next returns the next token, and End for ever after the last.
func (s *Scanner) Next() Token {
	source, start, startsLine := s.source, s.offset, !s.started
	for ; start < len(source) && source[start] <= ' '; start++ {
		if c := source[start]; c == '\n' || c == '\r' {
			startsLine = true
		} else if c != ' ' && c != '\t' {
			break
		}
	}
	kind, length := End, 0
	switch rest := source[start:]; {
	case rest == "":
	case startsLine && isBareLine(rest):
		kind, length = BareLine, LineLength(rest)
	case punctuation[rest[0]] != End:
		kind, length = punctuation[rest[0]], 1
	case classes[rest[0]] == letter:
		kind, length = Name, skip(rest, 1, letter|digit)
	default:
		kind, length = otherToken(rest)
	}
	s.offset, s.started = start+length, true
	return Token{Range: diag.Range{Start: start, End: start + length}, Kind: kind, StartsLine: startsLine}
}

// otherToken returns the kind and length of a token that is neither a name nor punctuation.
func otherToken(rest string) (Kind, int) {
	switch c := rest[0]; {
	case c == '-':
		return dashToken(rest)
	case c == '/':
		return slashToken(rest)
	case c == '"':
		end := 1 + strings.IndexAny(rest[1:], "\"\r\n")
		if end == 0 || rest[end] != '"' {
			return Invalid, LineLength(rest)
		}
		return String, end + 1
	case classes[c] == digit:
		return numberToken(rest, 0)
	case c == '$':
		return Anchor, skip(rest, 1, letter|digit)
	}
	r, size := utf8.DecodeRuneInString(rest)
	if kind, known := symbols[r]; known {
		return kind, size
	}
	return Invalid, size
}

func dashToken(rest string) (Kind, int) {
	switch {
	case strings.HasPrefix(rest, "->"):
		return Arrow, 2
	case strings.HasPrefix(rest, "-->"):
		return LongArrow, 3
	case skip(rest, 1, digit) > 1:
		return numberToken(rest, 1)
	}
	return Minus, 1
}

func slashToken(rest string) (Kind, int) {
	switch {
	case strings.HasPrefix(rest, "//"):
		return Comment, LineLength(rest)
	case strings.HasPrefix(rest, "/*"):
		if end := strings.Index(rest[2:], "*/"); end >= 0 {
			return Comment, end + 4
		}
		return Invalid, len(rest)
	}
	return Path, skip(rest, 1, letter|digit|pathMark)
}

func numberToken(rest string, from int) (Kind, int) {
	end := skip(rest, from, digit)
	if word := skip(rest, end, letter|digit); word > end {
		return Anchor, word
	}
	if end < len(rest) && (rest[end] == '.' || rest[end] == '/') {
		if fraction := skip(rest, end+1, digit); fraction > end+1 {
			end = fraction
		}
	}
	return Number, end
}

func skip(rest string, from int, class uint8) int {
	for from < len(rest) && classes[rest[from]]&class != 0 {
		from++
	}
	return from
}

// LineLength returns the number of bytes before the first line break.
func LineLength(rest string) int {
	if end := strings.IndexAny(rest, "\r\n"); end >= 0 {
		return end
	}
	return len(rest)
}

var bareLine = lazy.Regexp(`(?i)^(?:(?:[-*+•]|\d+[.)])[ \t]*)?(?:source[ \t]+fact|external[ \t]+assumption)[ \t]*:`)

// isBareLine runs on every line, so it spares the pattern those that start like an edge or a label.
func isBareLine(line string) bool {
	switch c := line[0]; {
	case classes[c] == letter:
		if start := line[:min(len(line), 6)]; !strings.EqualFold(start, "source") && !strings.EqualFold(start, "extern") {
			return false
		}
	case c == '/' || c == '}' || c == ']' || (c == '+' || c == '-') && skip(line, 1, letter) > 1:
		return false
	}
	return bareLine().MatchString(line[:min(len(line), 64)])
}
