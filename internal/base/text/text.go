// Package text holds what every reader of users' files shares: lines, encoding, edits and spelling suggestions.
package text

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/synthls/synthls/internal/base/diag"
)

// Lines indexes the lines of a text. As in LSP, a line ends at LF, CRLF or a lone CR.
type Lines struct {
	text   string
	starts []int
}

// NewLines indexes text.
func NewLines(text string) *Lines {
	starts := make([]int, 1, strings.Count(text, "\n")+1)
	offset := 0
	for line := range strings.Lines(text) {
		// Searching a whole line at a time is several times faster than looking at each byte.
		rest := strings.TrimSuffix(line, "\r\n")
		for at := offset; strings.IndexByte(rest, '\r') >= 0; {
			width := strings.IndexByte(rest, '\r') + 1
			at, rest = at+width, rest[width:]
			starts = append(starts, at)
		}
		offset += len(line)
		if text[offset-1] == '\n' {
			starts = append(starts, offset)
		}
	}
	return &Lines{text: text, starts: starts}
}

// Count returns the number of lines. A final line break starts one more, empty line.
func (l *Lines) Count() int { return len(l.starts) }

// Index returns the 0-based line that holds offset.
func (l *Lines) Index(offset int) int { return max(sort.SearchInts(l.starts, offset+1)-1, 0) }

// Range returns the 0-based line without its line break.
func (l *Lines) Range(index int) diag.Range {
	start, end := l.starts[index], len(l.text)
	if index+1 < len(l.starts) {
		end = start + len(strings.TrimRight(l.text[start:l.starts[index+1]], "\r\n"))
	}
	return diag.Range{Start: start, End: end}
}

// Position returns the 1-based line and column of offset as people count them: in characters, without a BOM.
func (l *Lines) Position(offset int) (line, column int) {
	index := l.Index(offset)
	before := l.text[l.starts[index]:offset]
	if index == 0 {
		before = strings.TrimPrefix(before, BOM)
	}
	return index + 1, utf8.RuneCountInString(before) + 1
}

// Newline returns the line break that text uses, so that inserted lines match their neighbours.
func Newline(text string) string {
	if end := strings.IndexByte(text, '\n'); end > 0 && text[end-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// Apply returns text with the edits made. Their ranges refer to the original and must not overlap.
func Apply(text string, edits []diag.Edit) string {
	ordered := slices.SortedStableFunc(slices.Values(edits), func(a, b diag.Edit) int {
		return cmp.Compare(a.Range.Start, b.Range.Start)
	})
	var result strings.Builder
	copied := 0
	for _, edit := range ordered {
		result.WriteString(text[copied:edit.Range.Start])
		result.WriteString(edit.NewText)
		copied = edit.Range.End
	}
	result.WriteString(text[copied:])
	return result.String()
}

// BOM is the byte order mark that some editors put before UTF-8 text.
const BOM = "\uFEFF"

// CheckEncoding returns an error with the given code if text is not UTF-8. A NUL counts as foreign, because UTF-16
// without a byte order mark is otherwise valid UTF-8.
func CheckEncoding(text, code string) []diag.Diagnostic {
	if utf8.ValidString(text) && !strings.Contains(text, "\x00") {
		return nil
	}
	offset := strings.IndexAny(text, "\x00\uFFFD")
	return []diag.Diagnostic{diag.New(diag.Error, code, diag.Range{Start: offset, End: offset + 1},
		"this file is not UTF-8 text (UTF-16 and Latin-1 are the usual causes); save it as UTF-8")}
}
