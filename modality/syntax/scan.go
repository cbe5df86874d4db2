package syntax

import (
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/synthls/synthls/internal/text"
)

// TokenKind is the kind of a token. Keywords are contextual, so they are TokenName.
type TokenKind uint8

// The kinds of token.
const (
	TokenEnd TokenKind = iota
	TokenInvalid
	TokenComment
	TokenBareLine // a source line that lacks its "//"
	TokenName
	TokenString
	TokenPath
	TokenNumber
	TokenAnchor // $NAME, or a word that starts with a digit and is no number
	TokenArrow
	TokenLongArrow
	TokenPlus
	TokenMinus
	TokenOpenBrace
	TokenCloseBrace
	TokenOpenParen
	TokenCloseParen
	TokenOpenBracket
	TokenCloseBracket
	TokenOpenAngle
	TokenCloseAngle
	TokenComma
	TokenColon
	TokenSemicolon
	TokenDot
	TokenEquals
	TokenNot
	TokenAnd
	TokenOr
	TokenMu
	TokenNu
	TokenSquare
	TokenLozenge

	tokenStuck // what the parser sees between an error and its recovery
)

// Token is one word, symbol or comment.
type Token struct {
	Range      Range
	Kind       TokenKind
	StartsLine bool // a line break, or the start of the text, lies between it and the token before
}

// Tokens yields every token of source, comments and invalid characters included. It suits text that does not parse.
func Tokens(source string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		s := newScanner(source)
		for t := s.next(); t.Kind != TokenEnd && yield(t); {
			t = s.next()
		}
	}
}

// scanner is a value: a copy of it looks ahead.
type scanner struct {
	source  string
	offset  int
	started bool
}

func newScanner(source string) scanner {
	return scanner{source: source, offset: len(source) - len(strings.TrimPrefix(source, text.BOM))}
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

var punctuation = [256]TokenKind{
	'+': TokenPlus, '{': TokenOpenBrace, '}': TokenCloseBrace, '(': TokenOpenParen, ')': TokenCloseParen,
	'[': TokenOpenBracket, ']': TokenCloseBracket, '<': TokenOpenAngle, '>': TokenCloseAngle, ',': TokenComma,
	':': TokenColon, ';': TokenSemicolon, '.': TokenDot, '=': TokenEquals, '!': TokenNot, '&': TokenAnd, '|': TokenOr,
}

var symbols = map[rune]TokenKind{'μ': TokenMu, 'ν': TokenNu, '□': TokenSquare, '◇': TokenLozenge}

func (s *scanner) next() Token {
	source, start, startsLine := s.source, s.offset, !s.started
	for ; start < len(source) && source[start] <= ' '; start++ {
		if c := source[start]; c == '\n' || c == '\r' {
			startsLine = true
		} else if c != ' ' && c != '\t' {
			break
		}
	}
	kind, length := TokenEnd, 0
	switch rest := source[start:]; {
	case rest == "":
	case startsLine && isBareLine(rest):
		kind, length = TokenBareLine, lineLength(rest)
	case punctuation[rest[0]] != TokenEnd:
		kind, length = punctuation[rest[0]], 1
	case classes[rest[0]] == letter:
		kind, length = TokenName, skip(rest, 1, letter|digit)
	default:
		kind, length = otherToken(rest)
	}
	s.offset, s.started = start+length, true
	return Token{Range: Range{Start: start, End: start + length}, Kind: kind, StartsLine: startsLine}
}

// otherToken returns the kind and length of a token that is neither a name nor punctuation.
func otherToken(rest string) (TokenKind, int) {
	switch c := rest[0]; {
	case c == '-':
		return dashToken(rest)
	case c == '/':
		return slashToken(rest)
	case c == '"':
		end := 1 + strings.IndexAny(rest[1:], "\"\r\n")
		if end == 0 || rest[end] != '"' {
			return TokenInvalid, lineLength(rest)
		}
		return TokenString, end + 1
	case classes[c] == digit:
		return numberToken(rest, 0)
	case c == '$':
		return TokenAnchor, skip(rest, 1, letter|digit)
	}
	r, size := utf8.DecodeRuneInString(rest)
	if kind, known := symbols[r]; known {
		return kind, size
	}
	return TokenInvalid, size
}

func dashToken(rest string) (TokenKind, int) {
	switch {
	case strings.HasPrefix(rest, "->"):
		return TokenArrow, 2
	case strings.HasPrefix(rest, "-->"):
		return TokenLongArrow, 3
	case skip(rest, 1, digit) > 1:
		return numberToken(rest, 1)
	}
	return TokenMinus, 1
}

func slashToken(rest string) (TokenKind, int) {
	switch {
	case strings.HasPrefix(rest, "//"):
		return TokenComment, lineLength(rest)
	case strings.HasPrefix(rest, "/*"):
		if end := strings.Index(rest[2:], "*/"); end >= 0 {
			return TokenComment, end + 4
		}
		return TokenInvalid, len(rest)
	}
	return TokenPath, skip(rest, 1, letter|digit|pathMark)
}

func numberToken(rest string, from int) (TokenKind, int) {
	end := skip(rest, from, digit)
	if word := skip(rest, end, letter|digit); word > end {
		return TokenAnchor, word
	}
	if end < len(rest) && (rest[end] == '.' || rest[end] == '/') {
		if fraction := skip(rest, end+1, digit); fraction > end+1 {
			end = fraction
		}
	}
	return TokenNumber, end
}

func skip(rest string, from int, class uint8) int {
	for from < len(rest) && classes[rest[from]]&class != 0 {
		from++
	}
	return from
}

func lineLength(rest string) int {
	if end := strings.IndexAny(rest, "\r\n"); end >= 0 {
		return end
	}
	return len(rest)
}

var bareLine = regexp.MustCompile(`(?i)^(?:(?:[-*+•]|\d+[.)])[ \t]*)?(?:source[ \t]+fact|external[ \t]+assumption)[ \t]*:`)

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
	return bareLine.MatchString(line[:min(len(line), 64)])
}
