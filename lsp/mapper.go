package lsp

import (
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/workspace"
)

// mapper owns every conversion between byte offsets and LSP positions in one file. It is not safe for concurrent use.
type mapper struct {
	file *workspace.File
	utf8 bool

	// The last conversion. Counting on from it keeps many ranges on one long line from taking quadratic time.
	lastOffset int
	last       protocol.Position
}

func (s *server) mapper(file *workspace.File) *mapper {
	return &mapper{file: file, utf8: s.editor.utf8}
}

// offset clamps as the protocol says: past the end of a line is its end, and past the last line is the end of the
// text. A position inside a character means its start.
func (m *mapper) offset(position protocol.Position) int {
	lines := m.file.Lines()
	if int(position.Line) >= lines.Count() {
		return len(m.file.Text)
	}
	line := lines.Range(int(position.Line))
	if m.utf8 {
		return m.characterStart(min(line.Start+int(position.Character), line.End))
	}
	left := int(position.Character)
	for index, character := range line.In(m.file.Text) {
		left -= utf16.RuneLen(character)
		if left < 0 {
			return line.Start + index
		}
	}
	return line.End
}

func (m *mapper) position(offset int) protocol.Position {
	lines := m.file.Lines()
	index := lines.Index(offset)
	line := lines.Range(index)
	offset = m.characterStart(max(min(offset, line.End), line.Start))

	if m.last.Line != uint32(index) {
		m.lastOffset, m.last = line.Start, protocol.Position{Line: uint32(index)}
	}
	if offset >= m.lastOffset {
		m.last.Character += m.width(m.file.Text[m.lastOffset:offset])
	} else {
		m.last.Character -= m.width(m.file.Text[offset:m.lastOffset])
	}
	m.lastOffset = offset
	return m.last
}

func (m *mapper) width(text string) uint32 {
	if m.utf8 {
		return uint32(len(text))
	}
	units := 0
	for _, character := range text {
		units += utf16.RuneLen(character)
	}
	return uint32(units)
}

func (m *mapper) characterStart(offset int) int {
	text := m.file.Text
	for start := offset; start >= 0 && start > offset-utf8.UTFMax && start < len(text); start-- {
		if _, size := utf8.DecodeRuneInString(text[start:]); start < offset && start+size > offset {
			return start
		}
	}
	return offset
}

func (m *mapper) toRange(r diag.Range) protocol.Range {
	return protocol.Range{Start: m.position(r.Start), End: m.position(r.End)}
}

func (m *mapper) fromRange(r protocol.Range) diag.Range {
	start, end := m.offset(r.Start), m.offset(r.End)
	return diag.Range{Start: min(start, end), End: max(start, end)}
}
