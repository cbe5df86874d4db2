package source

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/syntax"
)

// Marker is the Fn of a comment such as "// F1" or "// F1, F2", which gives that clause to a formula.
type Marker struct {
	Range   Range
	ID      int
	Formula *syntax.Formula // nil if none is under the comment
}

var (
	markerList = lazy.Regexp(lead + `([Ff]\d{1,9}[a-z]?\b(?:(?:[,&/+]|and|` + space + `)+[Ff]\d{1,9}[a-z]?\b)*)`)
	markerName = lazy.Regexp(`[Ff]\d+`)
)

// ParseContract reads the structured lines of a Modality file: its line comments, and lines that lack their "//".
func ParseContract(file *syntax.File) *Document {
	document := &Document{text: file.Text, isCode: true}
	places := slices.Concat(file.Comments, file.BareLines)
	slices.SortFunc(places, func(a, b Range) int { return cmp.Compare(a.Start, b.Start) })
	var lines *text.Lines // most contracts never need it
	for _, place := range places {
		within := content(file.Text, place)
		if strings.HasPrefix(place.In(file.Text), "/*") || !mayNameKeyword(within.In(file.Text)) {
			continue
		}
		if lines == nil {
			lines = text.NewLines(file.Text)
		}
		index := lines.Index(place.Start)
		document.read(place, index+1)
		list, _ := match(markerList(), file.Text, within)
		for _, found := range markerName().FindAllStringIndex(list.Keyword.In(file.Text), -1) {
			at := Range{Start: list.Keyword.Start + found[0], End: list.Keyword.Start + found[1]}
			formula := formulaFrom(file, lines.Range(index).Start)
			document.Markers = append(document.Markers, Marker{Range: at, ID: clauseNamed(at.In(file.Text)).ID, Formula: formula})
		}
	}
	return document
}

// formulaFrom returns the first formula that reaches past the start of a line. So a comment may stand above its
// formula, inside it, or at the end of its last line.
func formulaFrom(file *syntax.File, lineStart int) *syntax.Formula {
	index := sort.Search(len(file.Formulas), func(i int) bool { return file.Formulas[i].Range.End > lineStart })
	if index == len(file.Formulas) {
		return nil
	}
	return file.Formulas[index]
}

// CheckContract returns the findings about the structured lines of a Modality file.
func CheckContract(file *syntax.File) []Diagnostic {
	document := ParseContract(file)
	findings := document.Diagnostics()
	if len(file.Formulas) > 0 { // in a model, a clause only says what an edge is for
		var trace Trace
		trace.Add(file, document)
		findings = append(findings, trace.Untraced(document)...)
	}
	return findings
}

// Trace says which formulas a clause belongs to: those under a "// Fn" comment, or else the nth. The zero value knows
// no formula.
type Trace struct {
	formulas []*syntax.Formula
	marked   map[int][]*syntax.Formula
}

// Add appends the formulas of a file, given what ParseContract read from it.
func (t *Trace) Add(file *syntax.File, comments *Document) {
	t.formulas = append(t.formulas, file.Formulas...)
	if t.marked == nil {
		t.marked = map[int][]*syntax.Formula{}
	}
	for _, marker := range comments.Markers {
		if known := t.marked[marker.ID]; marker.Formula != nil && (known == nil || known[len(known)-1] != marker.Formula) {
			t.marked[marker.ID] = append(known, marker.Formula)
		}
	}
}

// Formulas returns the formulas of clause Fid.
func (t *Trace) Formulas(id int) []*syntax.Formula {
	if t.IsMarked(id) {
		return t.marked[id]
	}
	if 1 <= id && id <= len(t.formulas) {
		return t.formulas[id-1 : id : id]
	}
	return nil
}

// IsMarked reports whether a comment, rather than position, decides where clause Fid belongs.
func (t *Trace) IsMarked(id int) bool { return t.marked[id] != nil }

// Untraced warns of each clause of document that belongs to no formula.
func (t *Trace) Untraced(document *Document) []Diagnostic {
	var findings []Diagnostic
	for _, clause := range document.Clauses {
		if t.Formulas(clause.ID) == nil {
			findings = append(findings, diag.New(diag.Warning, codeUntracedClause, clause.Keyword,
				"clause %[1]s has no formula, so nothing checks it; write one, or put // %[1]s above the one that covers it",
				clause.Name()))
		}
	}
	return findings
}
