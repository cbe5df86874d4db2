package config

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/synthls/synthls/internal/base/lazy"
)

const curlyQuotes = "“”„‟‘’‚‛«»"

// The library shows a character by its first byte, as in U+00E2 'â' for a curly quote.
var shownByte = lazy.Regexp(`U\+00[0-9A-F]{2}( '.')?`)

// syntaxError words the library's complaint about an offset in terms of the character that is really there.
func (f file) syntaxError(offset int, complaint string) error {
	complaint = strings.TrimPrefix(complaint, "toml: ")
	if strings.Contains(complaint, "already") { // a key that is set twice
		return f.errorAtOffset(offset, complaint)
	}
	// A string that a curly quote was meant to close runs on, and fails later in its line.
	start := strings.LastIndexByte(f.text[:offset], '\n') + 1
	if curly := strings.IndexAny(f.text[start:offset], curlyQuotes); curly >= 0 && !strings.HasPrefix(complaint, "invalid escape") &&
		isPlain(f.text[offset:]) {
		offset = start + curly
	}
	found, _ := utf8.DecodeRuneInString(f.text[offset:])
	switch {
	case strings.HasPrefix(complaint, "invalid escape"):
		complaint = `a backslash starts an escape between double quotes; write \\, or use single quotes`
	case strings.ContainsRune(curlyQuotes, found):
		complaint = fmt.Sprintf(`%c (%U) is a curly quote; write a straight one, " or '`, found, found)
	case found == '\u00a0' || found == '\u202f':
		complaint = fmt.Sprintf("there is a no-break space (%U) here; write a plain space", found)
	case found > unicode.MaxASCII && unicode.IsSpace(found):
		complaint = fmt.Sprintf("there is an unusual space (%U) here; write a plain space", found)
	case found > unicode.MaxASCII && !unicode.IsPrint(found):
		complaint = fmt.Sprintf("there is an invisible character (%U) here; delete it", found)
	case !isPlain(f.text[offset:]):
		complaint = fmt.Sprintf("%c (%U) may stand only between quotes or in a comment", found, found)
	case strings.HasSuffix(complaint, "at start of value") && unicode.IsLetter(found):
		complaint = "a value that is not true, false or a number needs quotes around it"
	default:
		complaint = shownByte().ReplaceAllLiteralString(complaint, fmt.Sprintf("%q", found))
	}
	return f.errorAtOffset(offset, complaint)
}

// isPlain reports whether a text is empty or starts with an ASCII character.
func isPlain(text string) bool { return text == "" || text[0] <= unicode.MaxASCII }
