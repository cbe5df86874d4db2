package patch

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
)

// Describes reports whether a diff in the form of Unified makes exactly these changes, and says nothing else. It
// follows the diff and makes none, so it holds whichever lines the diff's maker chose to pair.
func Describes(diff string, changes []Change) bool {
	rest := unread(diff)
	for _, change := range changes {
		if !rest.skip(header(change)) || !rest.skipHunks(change) {
			return false
		}
	}
	return rest == ""
}

// unread is what is left of a diff.
type unread string

func (u *unread) skip(prefix string) bool {
	rest, found := strings.CutPrefix(string(*u), prefix)
	*u = unread(rest)
	return found
}

var hunkHeader = lazy.Regexp(`^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@\n`)

func (u *unread) skipHunks(change Change) bool {
	if change.Before == change.After || u.skipBinary(change) {
		return true
	}
	if from, to := labels(change); !u.skip("--- " + from + "\n+++ " + to + "\n") {
		return false
	}
	before, after := side{rest: change.Before}, side{rest: change.After}
	for {
		hunk := hunkHeader().FindStringSubmatch(string(*u))
		if hunk == nil {
			return before.rest == after.rest
		}
		u.skip(hunk[0])
		if before.enter(hunk[1], hunk[2]) != after.enter(hunk[3], hunk[4]) {
			return false
		}
		for before.owed != 0 || after.owed != 0 {
			mark, line := u.line()
			if !strings.ContainsRune(" -+", mark) || mark != '+' && !before.take(line) || mark != '-' && !after.take(line) {
				return false
			}
		}
	}
}

// line reads one line of a hunk. Its mark is zero if there is none.
func (u *unread) line() (mark rune, line string) {
	marked := firstLine(string(*u))
	if len(marked) < 2 || !strings.HasSuffix(marked, "\n") {
		return 0, ""
	}
	u.skip(marked)
	if u.skip("\\ No newline at end of file\n") {
		marked = marked[:len(marked)-1]
	}
	return rune(marked[0]), marked[1:]
}

// side follows the hunks through the text before or after.
type side struct {
	rest   string
	passed int // lines
	owed   int // lines that the hunk has yet to show; negative if the hunk cannot be right
}

// enter goes to the start of a hunk, and returns the text on the way.
func (s *side) enter(start, count string) string {
	first, _ := strconv.Atoi(start) // too large a number becomes the largest, which no text reaches
	s.owed, _ = strconv.Atoi(cmp.Or(count, "1"))
	if s.owed > 0 { // an empty stretch is named by the line above it
		first--
	}
	from := s.rest
	for ; s.passed < first && s.rest != ""; s.passed++ {
		s.rest = s.rest[len(firstLine(s.rest)):]
	}
	if s.passed != first {
		s.owed = -1
	}
	return from[:len(from)-len(s.rest)]
}

func (s *side) take(line string) bool {
	if s.owed <= 0 || line == "" || line != firstLine(s.rest) {
		return false
	}
	s.rest, s.passed, s.owed = s.rest[len(line):], s.passed+1, s.owed-1
	return true
}

func firstLine(text string) string {
	return text[:cmp.Or(strings.IndexByte(text, '\n')+1, len(text))]
}
