package judge

import (
	"regexp"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
)

// rustTest is a test module or a test function, which Rust keeps in the file of the code.
type rustTest struct {
	start, end int    // from the line of its first attribute to the end of its last line
	key        string // its name, after those of the modules around it
	nested     bool
}

var (
	// rustToken matches what may hold a brace that is none, and then the punctuation that matters.
	rustToken = lazy.Regexp(`(?s)//[^\n]*|/\*|\b[bc]?r#*"|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.[^']*)'|#\[|\bmod\s+\w+\s*\{|[{}\[\];]`)
	rustItem  = lazy.Regexp(`\A(?:\s|//[^\n]*)*(?:pub(?:\([^)]*\))?\s+)?(?:async\s+)?(mod|fn)\s+(\w+)`)
	rustBlank = lazy.Regexp(`\A(?:\s|//[^\n]*)*#\[`)
	// A module that is also built for some feature is no mere test.
	rustMarks = map[string]func() *regexp.Regexp{
		"mod": lazy.Regexp(`#\[\s*cfg\s*\(\s*(?:all\s*\(\s*)?test\b`),
		"fn":  lazy.Regexp(`#\[\s*(?:\w+::)*test\b`),
	}
	commentEdge = lazy.Regexp(`/\*|\*/`)
)

// rustScanner yields the punctuation of a source text.
type rustScanner struct {
	source string
	at     int
}

// next returns the next token and leaves the scanner after it. At the end it returns "".
func (s *rustScanner) next() string {
	for {
		found := rustToken().FindStringIndex(s.source[s.at:])
		if found == nil {
			s.at = len(s.source)
			return ""
		}
		token := s.source[s.at+found[0] : s.at+found[1]]
		s.at += found[1]
		switch {
		case token == "/*":
			s.skipComment()
		case strings.ContainsRune(`/"'`, rune(token[0])):
		case strings.HasSuffix(token, `"`):
			_, rest, _ := strings.Cut(s.source[s.at:], `"`+strings.Repeat("#", strings.Count(token, "#")))
			s.at = len(s.source) - len(rest)
		default:
			return token
		}
	}
}

func (s *rustScanner) skipComment() {
	for depth := 1; depth > 0; {
		found := commentEdge().FindStringIndex(s.source[s.at:])
		switch {
		case found == nil:
			s.at = len(s.source)
			return
		case s.source[s.at+found[0]] == '/':
			depth++
		default:
			depth--
		}
		s.at += found[1]
	}
}

// skipGroup goes past the end of the attribute or the item that the scanner is in, depth brackets deep.
func (s *rustScanner) skipGroup(depth int, ends string) {
	for token := s.next(); token != ""; token = s.next() {
		last := token[len(token)-1:]
		switch last {
		case "{", "[":
			depth++
		case "}", "]":
			depth--
		}
		if depth <= 0 && strings.Contains(ends, last) {
			return
		}
	}
}

func rustTests(source string) (tests []rustTest) {
	s := &rustScanner{source: source}
	var around []string // for each open brace, the module that it opens or nothing
	for token := s.next(); token != ""; token = s.next() {
		switch {
		case strings.HasSuffix(token, "{"):
			around = append(around, strings.Join(strings.Fields(strings.TrimSuffix(token, "{")), " "))
		case token == "}" && len(around) > 0:
			around = around[:len(around)-1]
		case token == "#[":
			start := s.at - len(token)
			for s.skipGroup(1, "]"); rustBlank().MatchString(source[s.at:]); {
				s.skipGroup(0, "]")
			}
			if item := rustItem().FindStringSubmatch(source[s.at:]); item != nil && rustMarks[item[1]]().MatchString(source[start:s.at]) {
				s.skipGroup(0, "};")
				start, end := widenToLines(source, start, s.at)
				tests = append(tests, rustTest{start, end, strings.Join(around, "/") + "/" + item[2], len(around) > 0})
			}
		}
	}
	return tests
}

// widenToLines takes in the indentation before a stretch, and the line's end after it.
func widenToLines(source string, start, end int) (int, int) {
	rest := strings.TrimLeft(source[end:], " \t\r")
	if strings.HasPrefix(rest, "\n") {
		end = len(source) - len(rest) + 1
	}
	return len(strings.TrimRight(source[:start], " \t")), end
}

// withRustTests returns the code of one file with the tests of another.
func withRustTests(code, tests string) string {
	offered := rustTests(tests)
	unused := map[string][]string{}
	for _, test := range offered {
		unused[test.key] = append(unused[test.key], tests[test.start:test.end])
	}
	var combined strings.Builder
	use := func(key string) {
		if texts := unused[key]; len(texts) > 0 {
			combined.WriteString(texts[0])
			unused[key] = texts[1:]
		}
	}
	copied := 0
	for _, test := range rustTests(code) {
		combined.WriteString(code[copied:max(copied, test.start)])
		use(test.key)
		copied = test.end
	}
	combined.WriteString(code[copied:])
	for _, test := range offered {
		if !test.nested && len(unused[test.key]) > 0 { // at the top level, a nested one would not find its names
			combined.WriteString("\n")
			use(test.key)
		}
	}
	return combined.String()
}

func sameRustTests(a, b string) bool {
	return slices.EqualFunc(rustTests(a), rustTests(b), func(inA, inB rustTest) bool { return a[inA.start:inA.end] == b[inB.start:inB.end] })
}

// sameRustCode passes over the blank lines that come and go with a test.
func sameRustCode(a, b string) bool {
	lines := func(source string) []string {
		return slices.DeleteFunc(strings.Split(withRustTests(source, ""), "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	}
	return slices.Equal(lines(a), lines(b))
}
