package source

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/modality/syntax/scan"
)

// narrowestWrap is the least width, in characters, at which an editor is taken to have broken a line.
const narrowestWrap = 50

var (
	// ownItem is the start of a list item, heading, table row, fence or structured line, even an unfinished one.
	ownItem = lazy.Regexp(`^(?:` + bullet + space + "|[#|`~=-][#|`~= -]|" + `[Ff]\d+\b)`)
	// sentenceEnd allows for closing quotes and brackets after the stop.
	sentenceEnd = lazy.Regexp(`[.!?]["'”’)\]*_]*$`)
)

// unwrapped returns the text of a clause or assumption with the lines that plainly carry it on: those indented beyond
// its own, and those that start in lower case after a long line which stopped in mid-sentence.
// It also returns the last of them.
func unwrapped(src string, line Line, whole Range) (string, Range) {
	inComment, previous := isComment(src, whole), content(src, whole).In(src)
	margin, joined := indentation(previous), []string{line.Text}
	for below, more := lineAfter(src, whole); more && inComment == isComment(src, below); below, more = lineAfter(src, below) {
		next := content(src, below).In(src)
		words := strings.TrimSpace(next)
		if words == "" || ownItem().MatchString(words) || isStructured(next) || indentation(next) <= margin && !breaksOff(previous, words) {
			break
		}
		whole, previous, joined = below, next, append(joined, words)
	}
	return strings.Join(joined, " "), whole
}

func breaksOff(line, next string) bool {
	return startsInLowerCase(next) && isLong(line) && !sentenceEnd().MatchString(strings.TrimSpace(line))
}

// wraps is breaksOff for the lines under a keyword, where one sign is enough, as the next line is kept either way.
func wraps(line, next string) bool {
	return (startsInLowerCase(next) || isLong(line)) && !sentenceEnd().MatchString(line)
}

func isLong(line string) bool { return utf8.RuneCountInString(line) >= narrowestWrap }

func startsInLowerCase(line string) bool {
	first, _ := utf8.DecodeRuneInString(line)
	return unicode.IsLower(first)
}

func isStructured(line string) bool {
	_, kind := findKeyword(line, Range{End: len(line)})
	return kind != noKeyword
}

// indentation counts a tab as four spaces.
func indentation(line string) int {
	white := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return len(white) + 3*strings.Count(white, "\t")
}

// lineAfter returns the line after the one that ends where line does.
func lineAfter(src string, line Range) (Range, bool) {
	rest := strings.TrimPrefix(strings.TrimPrefix(src[line.End:], "\r"), "\n")
	start := len(src) - len(rest)
	return Range{Start: start, End: start + scan.LineLength(rest)}, rest != ""
}
