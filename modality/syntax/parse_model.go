package syntax

import (
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/syntax/scan"
)

func (p *parser) topModel(b Block) *Block {
	model := p.model(b)
	p.file.Models = append(p.file.Models, model)
	return &model.Block
}

// modelParser reads one model's body, and numbers its states.
type modelParser struct {
	*parser
	model     *Model
	states    *stateTable
	labelSets map[string]seenList
}

func (p *parser) model(b Block) *Model {
	states := &stateTable{}
	if p.edges == nil {
		// Every edge has an arrowhead. The bound keeps a text of nothing but arrows from claiming gigabytes.
		p.edges = make([]Edge, 0, min(strings.Count(p.file.Text, ">"), 1<<20))
		states.reserve(cap(p.edges) / 2)
	}
	model := &Model{Block: b, Source: p.file.Text, LabelSets: [][]Label{nil}, lines: p.lines}
	m := modelParser{p, model, states, map[string]seenList{}}
	p.block(&m.model.Block, m.item, m.atItem)
	m.model.States = slices.Clip(m.states.names)
	m.model.Edges, p.edges = slices.Clip(p.edges), p.edges[len(p.edges):]
	return m.model
}

func (p *parser) atEdge() bool {
	if !p.at(scan.Name) {
		return false
	}
	// The usual spellings need no scanning.
	if rest := p.file.Text[p.token.Range.End:]; strings.HasPrefix(rest, " ->") || strings.HasPrefix(rest, " -->") {
		return true
	}
	next := p.peek(1).Kind
	return next == scan.Arrow || next == scan.LongArrow
}

func (m modelParser) atItem() bool { return m.atEdge() || m.word() == "initial" || m.word() == "part" }

func (m modelParser) item() {
	switch {
	case m.atEdge():
		m.edge()
	case m.acceptKeyword("initial"):
		if name := m.name("the name of the initial state"); name.Text != "" {
			m.model.Initials = append(m.model.Initials, m.state(name))
		}
		m.acceptSeparator(scan.Semicolon)
	case m.word() == "part":
		part := Part{Block: m.namedHeader(), First: len(m.edges)}
		m.block(&part.Block, m.partItem, m.atEdge)
		part.End = len(m.edges)
		m.model.Parts = append(m.model.Parts, part)
	default:
		m.noEdge(`an edge, "initial" or "part"`, "initial", "part")
	}
}

func (m modelParser) partItem() {
	if m.atEdge() {
		m.edge()
	} else {
		m.noEdge("an edge")
	}
}

// noEdge fails on a line that is no edge: at the arrow if a lone state starts it, else at its first word.
func (m modelParser) noEdge(what string, keywords ...string) {
	switch next := m.peek(1); {
	case m.at(scan.Name) && next.Kind == scan.Dot:
		m.fail(diag.New(diag.Error, Code, Range{Start: m.token.Range.Start, End: next.Range.End},
			"state names with a part in front (`p.a`) are a retired dialect; parts share their states, so write `a`"))
		m.muted = true
	case (m.at(scan.Number) || m.at(scan.Anchor)) && (next.Kind == scan.Arrow || next.Kind == scan.LongArrow):
		m.fail(diag.New(diag.Error, Code, m.token.Range, "the name of a state starts with a letter or _, as in q0"))
	case (m.at(scan.Arrow) || m.at(scan.LongArrow)) && !m.token.StartsLine && len(m.edges) > 0:
		m.fail(diag.New(diag.Error, Code, m.token.Range, "an edge has one arrow; write a -> b -> c as a -> b and b -> c"))
	case m.at(scan.Name) && (next.Kind != scan.Name || next.StartsLine):
		m.advance()
		m.expected(`"->" or "-->"`)
	default:
		m.expectedItem(what, keywords...)
	}
}

func (m modelParser) state(name Ident) StateRef {
	return StateRef{Index: m.states.index(name.Text), start: int32(name.Range.Start), end: int32(name.Range.End)}
}

func (m modelParser) edge() {
	from := m.take()
	edge := Edge{From: m.state(from), LongArrow: m.at(scan.LongArrow)}
	m.advance()
	arrow := m.previous
	to := m.name("the state that the edge leads to")
	if to.Text == "" {
		return
	}
	edge.To = m.state(to)
	switch {
	case m.accept(scan.OpenBracket):
		if edge.LongArrow {
			m.wrongArrow(arrow, "->", `labels in brackets go with "->"; after "-->" they follow a colon`)
		}
		edge.Bracketed = true
		m.edgeLabels(&edge, ']')
		m.closeLabels(scan.CloseBracket, `a label such as +POST, or "]"`)
	case m.accept(scan.Colon):
		if !edge.LongArrow {
			m.wrongArrow(arrow, "-->", `labels after a colon go with "-->"; after "->" they are in brackets`)
		}
		m.expectLabel()
		m.edgeLabels(&edge, '\n')
	case m.atLabel():
		m.expectedItem(`"[" or ":" before the labels`)
	}
	edge.Range = m.since(from.Range.Start)
	m.edges = append(m.edges, edge)
	m.acceptSeparator(scan.Semicolon)
}

func (p *parser) wrongArrow(arrow Range, right, message string) {
	p.report(diag.New(diag.Error, Code, arrow, "%s", message).WithFix(`Change the arrow to "`+right+`"`, arrow, right))
}
