package source

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/synthls/synthls/internal/base/lazy"
)

// The parts of a line before its value. People number a keyword, put it in a list, a heading or a table, and mark it up.
const (
	space     = `[\t\p{Zs}]`
	tag       = `</?[A-Za-z][^<>]*>`
	markup    = "(?:[*_`\\\\]|" + tag + `)*`
	bullet    = `(?:[-*+–—>•◦‣▪·●\x{F0B7}]|\(?\d{1,9}\\?[.)]|\[[ xX]\])` // U+F0B7 is Word's bullet
	ordinal   = `(?:\d{1,9}|[A-Za-z]|[ivx]+|[IVXL]+)`
	lettered  = `\(?` + ordinal + `\\?[.)]`
	numbering = `(?:` + lettered + `|(?:§?\d{1,9}|` + ordinal + `\.\d{1,9})(?:\.\d{1,9})*)` + markup + space
	noun      = `(?:C(?i:lause)|R(?i:equirement|ule)|A(?i:rticle)|S(?i:ection)|I(?i:tem))` + space // in lower case, it is mid-sentence
	lead      = `^(?:` + markup + `(?:` + space + `|` + bullet + `|` + numbering + `|` + noun + `|[#|§]))*` + markup
	number    = `[Ff]\d{1,9}(?:\.\d{1,9})*[a-z]?`
	factWords = `(?i:source` + space + `+facts?)`

	assumptionWords = `(?i:external` + space + `+assumptions?)`
	// closing ends the markup of a keyword, but is not the start of the value's own.
	closing = "(?:(?:[*_`]|" + tag + `)+(?:` + space + `|$))?`
)

// keywordKind is a way for a line to begin.
type keywordKind int

const (
	noKeyword keywordKind = iota
	factKeyword
	assumptionKeyword
	clauseKeyword
	clauseHeading // in a heading, nothing need follow the keyword
)

var keywordPatterns = [...]func() *regexp.Regexp{
	factKeyword:       keyword(factWords),
	assumptionKeyword: keyword(assumptionWords),
	clauseKeyword: lazy.Regexp(lead + `[(\[]?(` + number + `)` + markup +
		`(?:[)\]]` + markup + space + `*[-:.–—|]?|` + space + `*[-:.–—|]|\*\*|__|</\w+>)` + closing),
	clauseHeading: lazy.Regexp(`^` + space + `*#` + lead[1:] + `(` + number + `)` + markup + `(?:` + space + `|$)`),
}

var (
	// keywordCell is a later cell of a table's row that holds a keyword and no more.
	keywordCell = lazy.Regexp(`\|` + space + `*` + markup + `(?:` + number + `|` + factWords + `|` + assumptionWords + `)` +
		markup + `[:.]?` + markup + space + `*\|`)
	// runsOn finds that what passed for the stop or dash after a number is part of "F2.1" or "F1-F3".
	runsOn = lazy.Regexp(`^(?:\.\d|[-–][Ff]\d)`)

	listItem    = lazy.Regexp(`^(?:` + space + `*(?:` + bullet + `|` + lettered + `)` + space + `+)+`)
	closingTags = lazy.Regexp(`(?:</\w+>)+$`)
)

func keyword(words string) func() *regexp.Regexp {
	return lazy.Regexp(lead + `(` + words + markup + space + `*(?:[:|]|$))` + closing)
}

// FactValue returns the range after "Source fact:" on the line or line comment at within, even if it is still empty.
func FactValue(src string, within Range) (Range, bool) {
	line, ok := match(keywordPatterns[factKeyword](), src, content(src, within))
	return line.Value, ok && strings.HasSuffix(line.Keyword.In(src), ":")
}

// findKeyword returns the keyword that opens a line or else fills a cell of it, with its kind.
func findKeyword(src string, within Range) (Line, keywordKind) {
	if !mayNameKeyword(within.In(src)) {
		return Line{}, noKeyword
	}
	line, kind := openingKeyword(src, within)
	if kind == noKeyword {
		if cell := keywordCell().FindStringIndex(within.In(src)); cell != nil {
			return openingKeyword(src, Range{Start: within.Start + cell[0], End: within.End})
		}
	}
	return line, kind
}

func openingKeyword(src string, within Range) (Line, keywordKind) {
	kinds := []keywordKind{factKeyword, assumptionKeyword, clauseKeyword, clauseHeading}
	if !mayNameWords(within.In(src)) {
		kinds = kinds[2:]
	}
	for _, kind := range kinds {
		line, ok := match(keywordPatterns[kind](), src, within)
		if ok && (kind != clauseKeyword || !runsOn().MatchString(src[line.Keyword.End:within.End])) {
			return line, kind
		}
	}
	return Line{}, noKeyword
}

// mayNameKeyword spares most prose the patterns.
func mayNameKeyword(line string) bool {
	for i := range len(line) - 1 {
		if line[i]|' ' == 'f' && strings.IndexByte("0123456789-", line[i+1]) >= 0 {
			return true
		}
	}
	return mayNameWords(line)
}

func mayNameWords(line string) bool {
	line = strings.ToLower(line)
	return strings.Contains(line, "fact") || strings.Contains(line, "assumption")
}

func match(pattern *regexp.Regexp, src string, within Range) (Line, bool) {
	written := within.In(src)
	found := pattern.FindStringSubmatchIndex(written)
	if found == nil {
		return Line{}, false
	}
	before, value := written[:found[1]], strings.TrimRightFunc(written[found[1]:], unicode.IsSpace)
	start, marks := within.Start+len(before), before[len(listItem().FindString(before)):]
	line := Line{Keyword: Range{Start: within.Start + found[2], End: within.Start + found[3]}, inRow: strings.Contains(before, "|")}
	// What opened before the value and has not closed yet closes at one of its ends: a table's row, a tag, or emphasis.
	if line.inRow {
		value = strings.TrimRight(value, "| \t")
	}
	if strings.Count(marks, "<") > 2*strings.Count(marks, "</") {
		value = closingTags().ReplaceAllString(value, "")
	}
	for _, mark := range []string{"**", "__", "*", "_", "`"} {
		if strings.Count(marks, mark)%2 == 0 {
			continue
		}
		if rest, closes := strings.CutPrefix(value, mark); closes {
			value, start = rest, start+len(mark)
		} else {
			value = strings.TrimSuffix(value, mark)
		}
	}
	line.Value, line.Text = trimmed(src, start, start+len(value))
	if line.Text == "" {
		line.Value = Range{Start: within.End, End: within.End}
	}
	return line, true
}
