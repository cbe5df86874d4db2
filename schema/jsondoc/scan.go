package jsondoc

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/text"
)

// This file holds the recovery's view of single tokens. Whether one is sound is still for jsontext to say.

func (r *recovery) atEnd() bool { return r.offset == len(r.text) }

func (r *recovery) sees(anyOf string) bool {
	for i := 0; i < len(anyOf) && !r.atEnd(); i++ { // for so few bytes, much faster than IndexByte
		if anyOf[i] == r.text[r.offset] {
			return true
		}
	}
	return false
}

// seesKey reports whether a string and a colon come next.
func (r *recovery) seesKey() bool {
	if !r.sees(`"`) {
		return false
	}
	end, closed, _ := r.endOfString()
	for end < len(r.text) && (r.text[end] == ' ' || r.text[end] == '\t') {
		end++
	}
	return closed && end < len(r.text) && r.text[end] == ':'
}

func (r *recovery) take(length int) diag.Range {
	r.offset += length
	return diag.Range{Start: r.offset - length, End: r.offset}
}

func (r *recovery) nextCharacter() diag.Range {
	_, size := utf8.DecodeRuneInString(r.text[r.offset:])
	return diag.Range{Start: r.offset, End: r.offset + size}
}

func (r *recovery) restOfLine() diag.Range {
	length := strings.IndexAny(r.text[r.offset:], "\r\n")
	if length < 0 {
		length = len(r.text) - r.offset
	}
	return diag.Range{Start: r.offset, End: r.offset + length}
}

// found names what comes next, for a message.
func (r *recovery) found() string {
	switch {
	case r.atEnd():
		return "the end of the document"
	case r.seesKey():
		return "a key"
	}
	return fmt.Sprintf("%q", r.nextCharacter().In(r.text))
}

func (r *recovery) skipBlanks() {
	for !r.atEnd() {
		switch r.text[r.offset] {
		case ' ', '\t', '\r', '\n':
			r.offset++
		case '/', '#':
			if !r.comment() {
				return
			}
		default:
			return
		}
	}
}

func (r *recovery) comment() bool {
	rest := r.text[r.offset:]
	var comment diag.Range
	switch {
	case strings.HasPrefix(rest, "//") || rest[0] == '#':
		comment = r.restOfLine()
	case strings.HasPrefix(rest, "/*"):
		length := strings.Index(rest[2:], "*/")
		if length < 0 {
			r.damage(diag.New(diag.Error, "json/comment", r.restOfLine(),
				"JSON does not allow comments, and this one never ends; remove it"))
			r.offset = len(r.text)
			return true
		}
		comment = diag.Range{Start: r.offset, End: r.offset + length + len("/**/")}
	default:
		return false
	}
	r.offset = comment.End
	r.report(diag.New(diag.Error, "json/comment", comment, "JSON does not allow comments; remove this one").
		WithFix("Remove the comment", withLeadingBlanks(r.text, comment), ""))
	return true
}

// withLeadingBlanks widens a range over the spaces before it, and over the line break too if it stands alone on its line.
func withLeadingBlanks(text string, at diag.Range) diag.Range {
	before := strings.TrimRight(text[:at.Start], " \t")
	if at.End == len(text) || text[at.End] == '\r' || text[at.End] == '\n' {
		before = strings.TrimSuffix(strings.TrimSuffix(before, "\n"), "\r")
	}
	return diag.Range{Start: len(before), End: at.End}
}

// endOfString finds where the string at the offset ends, and whether it is free of escapes and control characters. One
// that is not closed ends before the punctuation that ends its line.
func (r *recovery) endOfString() (end int, closed, plain bool) {
	text, quote := r.text, r.text[r.offset]
	plain = true
	for end = r.offset + 1; end < len(text); end++ {
		c := text[end]
		if c == quote {
			return end + 1, true, plain
		}
		if c >= ' ' && c != '\\' {
			continue
		}
		if c == '\n' || c == '\r' {
			break
		}
		plain = false
		if c == '\\' && end+1 < len(text) && (text[end+1] == quote || text[end+1] == '\\') {
			end++
		}
	}
	return len(strings.TrimRight(text[:end], ",]} \t")), false, false
}

func (r *recovery) quoted() Value {
	end, closed, plain := r.endOfString()
	at := r.take(end - r.offset)
	raw := at.In(r.text)
	value := r.add(node{kind: String, irregular: !plain, unclosed: !closed}, at)
	switch {
	case !closed:
		r.damage(diag.New(diag.Error, codeSyntax, at,
			`this string has no closing quote on its line; write a line break as \n and a backslash as \\`))
	case raw[0] == '\'':
		r.report(diag.New(diag.Error, codeSyntax, at, "JSON strings take double quotes").
			WithFix("Use double quotes", at, `"`+requote.Replace(raw[1:len(raw)-1])+`"`))
	case !plain && !jsontext.Value(raw).IsValid():
		r.report(explainString(raw, at))
		r.nodes[value.index].kind = Broken
	}
	return value
}

var (
	requote = strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `\'`, `'`, `"`, `\"`)
	toSlash = strings.NewReplacer(`\\`, `/`, `\/`, `/`, `\"`, `\"`, `\`, `/`)
	escape  = lazy.Regexp(`\\(["\\/bfnrt]|u[0-9a-fA-F]{4})?|[\x00-\x1f]`)
)

// explainString says why jsontext refused a closed string.
func explainString(raw string, at diag.Range) diag.Diagnostic {
	strayBackslash := false
	escaped := escape().ReplaceAllStringFunc(raw, func(match string) string {
		if len(match) > 1 {
			return match
		}
		strayBackslash = strayBackslash || match == `\`
		return strings.Trim(Quote(match), `"`)
	})
	switch {
	case strayBackslash:
		return diag.New(diag.Error, "json/backslash", at,
			`a backslash starts an escape in JSON; write a path with forward slashes, and any other backslash as \\`).
			WithFix("Use forward slashes", at, toSlash.Replace(raw)).WithFix("Escape the backslashes", at, escaped)
	case escaped != raw:
		return diag.New(diag.Error, codeSyntax, at, `a string cannot hold a control character; write a tab as \t`).
			WithFix("Escape the control characters", at, escaped)
	}
	return diag.New(diag.Error, codeSyntax, at, `a \u escape in this string is half of a surrogate pair`)
}

// word takes text up to the next punctuation or comment, and at least one byte.
func (r *recovery) word() diag.Range {
	start := r.offset
	for r.offset++; !r.atEnd() && !r.sees(" \t\r\n,:[]{}\""); r.offset++ {
		if rest := r.text[r.offset:]; strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*") {
			break
		}
	}
	return diag.Range{Start: start, End: r.offset}
}

func (r *recovery) key() Value {
	if r.sees(`"'`) {
		return r.quoted()
	}
	at := r.word()
	r.report(needsQuotes("a key", at.In(r.text), at))
	return r.add(node{kind: String, irregular: true}, at)
}

func (r *recovery) bareValue() {
	at := r.word()
	word, kind := at.In(r.text), Broken
	switch lower := strings.ToLower(word); {
	case jsontext.Value(word).IsValid() && (kindOf(word[0]) != Number || inRange(word)):
		kind = kindOf(word[0])
	case jsontext.Value(word).IsValid():
		r.report(diag.New(diag.Error, "json/number-range", at,
			"written out, this number is longer than the limit of %d digits", maxNumberLength))
	case lower == "true" || lower == "false" || lower == "null":
		r.report(diag.New(diag.Error, codeSyntax, at, "write %s in lower case", lower).WithFix("Write "+lower, at, lower))
	case slices.Contains([]string{"", "nan", "infinity"}, strings.Trim(lower, "+-.0123456789_")):
		r.report(diag.New(diag.Error, codeSyntax, at, "%s is not a JSON number; write one such as 40 or 0.5", excerpt(word)))
	default:
		r.report(needsQuotes("a value", word, at))
	}
	r.add(node{kind: kind}, at)
}

func needsQuotes(expected, word string, at diag.Range) diag.Diagnostic {
	if first, _ := utf8.DecodeRuneInString(word); first == '\u00A0' || first == '\uFEFF' || first == '\u200B' {
		invisible := diag.Range{Start: at.Start, End: at.End - len(strings.TrimLeft(word, string(first)))}
		return diag.New(diag.Error, codeSyntax, invisible, "the invisible character %U is not a space in JSON", first).
			WithFix("Replace it with a space", invisible, " ")
	}
	return diag.New(diag.Error, codeSyntax, at, "expected %s, found %s; text takes straight double quotes", expected, excerpt(word)).
		WithFix("Put it in double quotes", at, Quote(strings.Trim(word, "“”‘’")))
}

// excerpt shortens a user's text for a message.
func excerpt(written string) string { return text.Excerpt(written, 60) }
