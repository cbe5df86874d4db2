package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Visible returns text that a terminal shows and does not act on. Control characters, and those that reorder a line,
// become escapes such as \u001b, which also mean the same in a JSON string. Tabs and line breaks stay.
func Visible(text string) string {
	var visible strings.Builder
	copied := 0
	for i, r := range text {
		var escape string
		width := utf8.RuneLen(r)
		switch {
		case ' ' <= r && r <= '~', r == '\n', r == '\t', strings.HasPrefix(text[i:], "\r\n"):
			continue
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			escape = fmt.Sprintf(`\u%04x`, r)
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD"):
			escape, width = fmt.Sprintf(`\x%02x`, text[i]), 1
		default:
			continue
		}
		visible.WriteString(text[copied:i] + escape)
		copied = i + width
	}
	if copied == 0 {
		return text
	}
	return visible.String() + text[copied:]
}

// Excerpt shortens a text to so many characters for a message, and marks the cut.
func Excerpt(text string, most int) string {
	if short := fmt.Sprintf("%.*s", most, text); short != text {
		return short + "…"
	}
	return text
}
