// Package markdown puts users' text on a Markdown page so that it stays text: it can open no element, and close none
// that holds it.
package markdown

import (
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"github.com/synthls/synthls/internal/base/lazy"
)

// markup finds what could be read as inline markup. Words joined by underscores are matched only to be passed over.
var markup = lazy.Regexp(`[\p{L}\p{N}]+(?:_+[\p{L}\p{N}]+)+|&#?\w+;|[\\` + "`" + `*_\[<~$]`)

// Text returns s for use within a line, after other text. Ordinary prose is unchanged, so it can be searched for.
func Text(s string) string { return escape(s, strings.Count(s, "$")) }

// quoted finds what a message puts in backticks, or in double quotes, where a backtick is a user's own.
var quoted = lazy.Regexp(`"[^"]*"|` + "`(?:\"[^\"]*\"|[^`\"])+`")

// Message is Text for a message of ours, in which backticks mark code.
func Message(s string) string {
	var out strings.Builder
	copied, dollars := 0, strings.Count(s, "$")
	for _, found := range quoted().FindAllStringIndex(s, -1) {
		if start, end := found[0], found[1]; s[start] == '`' && (start > copied || start == 0) { // two spans may not touch
			out.WriteString(escape(s[copied:start], dollars) + Code(s[start+1:end-1]))
			copied = end
		}
	}
	return out.String() + escape(s[copied:], dollars)
}

func escape(s string, dollars int) string {
	return markup().ReplaceAllStringFunc(visible(s), func(found string) string {
		switch {
		case found == "<":
			return "&lt;"
		case found[0] == '&':
			return "&amp;" + Text(found[1:])
		case len(found) > 1, found == "$" && dollars < 2: // it takes two to open a formula
			return found
		}
		return `\` + found
	})
}

// Code returns s as a code span.
func Code(s string) string {
	s = visible(s)
	delimiter := backticks(s, 1)
	switch {
	case s == "":
		s = " "
	case s[0] == '`' || s[len(s)-1] == '`' || s[0] == ' ' && s[len(s)-1] == ' ' && strings.Trim(s, " ") != "":
		s = " " + s + " " // a reader strips one space from each end
	}
	return delimiter + s + delimiter
}

// Fence returns s as a fenced block that ends with a line break.
func Fence(language, s string) string {
	if !strings.HasSuffix(s, "\n") {
		s += "\n"
	}
	fence := backticks(s, 3)
	return fence + language + "\n" + s + fence + "\n"
}

// Link returns a link to a relative, slash-separated path. The label is Markdown.
func Link(label, path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		segments[i] = strings.ReplaceAll(url.QueryEscape(segment), "+", "%20")
	}
	return "[" + label + "](" + strings.Join(segments, "/") + ")"
}

// LinkPath returns the path that Link made a destination from. A mistyped one stays as it is, and so names no file.
func LinkPath(destination string) string {
	if path, err := url.PathUnescape(destination); err == nil {
		return path
	}
	return destination
}

// backticks returns a run of at least the given length that is longer than any in s.
func backticks(s string, least int) string {
	run := 0
	for i := range len(s) {
		run++
		if s[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// visible spells out the characters that would break the line or reorder it.
func visible(s string) string {
	var out strings.Builder
	for _, char := range s {
		if char != '\t' && unicode.In(char, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(char), "'"))
		} else {
			out.WriteRune(char)
		}
	}
	return out.String()
}
