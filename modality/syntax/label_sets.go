package syntax

import (
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/syntax/scan"
)

// A large model has many edges and few distinct lists of labels. Each such label set is parsed, stored and later judged
// once, however many edges have it.

// Labels returns the labels of one of the model's edges, with their places on that edge.
func (m *Model) Labels(edge *Edge) []Label {
	labels := m.LabelSets[edge.LabelSet]
	if edge.shift == 0 {
		return labels
	}
	labels = slices.Clone(labels)
	for i := range labels {
		label := &labels[i]
		label.Range, label.Name.Range = shifted(label.Range, edge.shift), shifted(label.Name.Range, edge.shift)
		label.Args = shiftedArgs(label.Args, edge.shift)
	}
	return labels
}

func shifted(r Range, by int32) Range { return Range{Start: r.Start + int(by), End: r.End + int(by)} }

func shiftedArgs(args []Arg, by int32) []Arg {
	args = slices.Clone(args)
	for i := range args {
		args[i].Range, args[i].Args = shifted(args[i].Range, by), shiftedArgs(args[i].Args, by)
	}
	return args
}

// seenList is what the parser remembers of the text of a label list.
type seenList struct {
	index     int32 // into Model.LabelSets
	lastToken int   // its length: an error at the end of a line points there
	// skippable is set if the text has nothing, such as a comment, that the tree records at every occurrence.
	skippable bool
}

// longestSkipped keeps the search for a list's end from being quadratic in a text without line breaks.
const longestSkipped = 1024

// edgeLabels reads the labels of an edge, which end before the character closing.
func (m modelParser) edgeLabels(edge *Edge, closing byte) {
	start, labelSets := m.token.Range.Start, len(m.model.LabelSets)
	index, skipped := m.skipKnownLabels(closing)
	if !skipped {
		index = m.readLabels()
	}
	edge.LabelSet = index
	if 0 < index && int(index) < labelSets {
		edge.shift = int32(start - m.model.LabelSets[index][0].Range.Start)
	}
}

// skipKnownLabels passes over a list that an earlier edge has too, without scanning it.
func (m modelParser) skipKnownLabels(closing byte) (index int32, skipped bool) {
	start := m.token.Range.Start
	rest := m.file.Text[start:]
	length := strings.IndexByte(rest[:min(len(rest), longestSkipped)], closing)
	if length < 0 || !m.atLabel() {
		return 0, false
	}
	for rest[length-1] <= ' ' || rest[length-1] == ';' {
		length--
	}
	known := m.labelSets[rest[:length]]
	if !known.skippable {
		return 0, false
	}
	scanner, token := m.scanner, m.token
	m.token.Range.End = start + length
	m.scanner.SkipTo(start + length)
	if closing == '\n' { // the next line may carry the list on
		switch m.peek(1).Kind {
		case scan.Plus, scan.Minus, scan.Comma, scan.OpenParen:
			m.scanner, m.token = scanner, token
			return 0, false
		}
	}
	m.token.Range.Start = m.token.Range.End - known.lastToken
	m.advance()
	return known.index, true
}

// readLabels parses a list, and returns the index of its label set.
func (m modelParser) readLabels() int32 {
	start, errors, separators := m.token.Range.Start, m.errors, len(m.file.Separators)
	labels := m.labelList()
	if labels == nil {
		return 0
	}
	index := int32(len(m.model.LabelSets))
	written := m.since(start).In(m.file.Text)
	if m.errors == errors {
		if known, isKnown := m.labelSets[written]; isKnown {
			return known.index
		}
		plain := len(m.file.Separators) == separators && !strings.ContainsAny(written, "*\r\n")
		m.labelSets[written] = seenList{index, m.previous.End - m.previous.Start, plain}
	}
	m.model.LabelSets = append(m.model.LabelSets, labels)
	return index
}

// AddLabels returns the edit that adds labels to one of the model's edges, in the edge's own style.
func (m *Model) AddLabels(edge *Edge, more []Label) diag.Edit {
	added, at := LabelText(more), edge.Range.End
	switch labels := m.Labels(edge); {
	case len(labels) > 0:
		last := labels[len(labels)-1].Range
		gap := m.GapBefore(last.Start)
		at, added = last.End, gap+added
		if gap != " " {
			at = m.pastComment(edge, at)
		}
	case edge.Bracketed:
		at--
	case edge.LongArrow:
		added = ": " + added
	default:
		added = " [" + added + "]"
	}
	return diag.Edit{Range: Range{Start: at, End: at}, NewText: added}
}

// GapBefore returns what to put between the item at offset and one after it: a new line if it has a line of its own.
func (m *Model) GapBefore(offset int) string {
	before := strings.TrimRight(m.Source[:offset], " \t")
	if strings.HasSuffix(before, "\n") || strings.HasSuffix(before, "\r") {
		return text.Newline(m.Source) + m.Source[len(before):offset]
	}
	return " "
}

// pastComment moves from the end of a label past a comment on its line, so that the comment stays with that label.
func (m *Model) pastComment(edge *Edge, offset int) int {
	rest := m.Source[offset:edge.Range.End] // empty unless a bracket is still to come
	if strings.HasPrefix(strings.TrimLeft(rest, " \t"), "//") {
		return offset + strings.IndexAny(rest, "\r\n")
	}
	return offset
}
