package source

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/synthls/synthls/internal/base/text"
)

// Parse reads a source text, plain or Markdown. Any text is acceptable: lines that are not structured are left alone.
func Parse(src string) *Document {
	document := &Document{text: masked(src)}
	lines := text.NewLines(src)
	read := map[int]Range{}
	for index := range lines.Count() {
		if keyword, inFull := document.read(lines.Range(index), index+1); inFull {
			read[index] = keyword
		}
	}
	document.noteLookalikes(lines, read)
	return document
}

// read adds what the keyword of a line stands for, and reports whether there is one that was read in full.
func (d *Document) read(whole Range, number int) (keyword Range, inFull bool) {
	line, kind := findKeyword(d.text, content(d.text, whole))
	if kind == noKeyword {
		return Range{}, false
	}
	line.Number, line.start = number, withoutBOM(d.text, whole).Start
	values, inFull := d.valuesOf(line, whole, kind)
	for _, value := range values {
		d.add(kind, value)
	}
	return line.Keyword, inFull && values != nil
}

func (d *Document) add(kind keywordKind, line Line) {
	switch kind {
	case factKeyword:
		for _, fact := range factsIn(d.text, line) {
			d.Facts = append(d.Facts, newFact(fact))
		}
	case assumptionKeyword:
		d.Assumptions = append(d.Assumptions, Assumption{Line: line, Boundary: boundaryOf(line.Text)})
	default:
		clause := clauseNamed(line.Keyword.In(d.text))
		clause.Line = line
		d.Clauses = append(d.Clauses, clause)
	}
}

// content drops a byte order mark and the slashes of a line comment.
func content(src string, line Range) Range {
	rest := withoutBOM(src, line).In(src)
	if comment, ok := strings.CutPrefix(strings.TrimLeft(rest, " \t"), "//"); ok {
		rest = strings.TrimLeft(comment, "/")
	}
	return Range{Start: line.End - len(rest), End: line.End}
}

func isComment(src string, line Range) bool { return content(src, line) != withoutBOM(src, line) }

func withoutBOM(src string, line Range) Range {
	return Range{Start: line.End - len(strings.TrimPrefix(line.In(src), text.BOM)), End: line.End}
}

func trimmed(src string, start, end int) (Range, string) {
	value := strings.TrimLeftFunc(src[start:max(start, end)], unicode.IsSpace)
	start = max(start, end) - len(value)
	value = strings.TrimRightFunc(value, unicode.IsSpace)
	return Range{Start: start, End: start + len(value)}, value
}

func clauseNamed(name string) Clause {
	part := strings.TrimLeft(name[1:], "0123456789")
	id, _ := strconv.Atoi(name[1 : len(name)-len(part)]) // the patterns of what is read allow nine digits
	return Clause{ID: id, Part: part}
}
