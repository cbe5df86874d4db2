package lsp

import (
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/workspace"
)

func TestPositionsAreClamped(t *testing.T) {
	const sample = "a😀b\r\né\rz"
	for _, test := range []struct {
		utf8            bool
		line, character uint32
		rest            string
	}{
		{false, 0, 3, "b\r\né\rz"},
		{true, 0, 5, "b\r\né\rz"},
		{false, 0, 2, "😀b\r\né\rz"},
		{true, 0, 3, "😀b\r\né\rz"},
		{false, 0, 99, "\r\né\rz"},
		{true, 1, 1 << 31, "\rz"},
		{false, 2, 0, "z"},
		{false, 99, 0, ""},
	} {
		m := &mapper{file: &workspace.File{Text: sample}, utf8: test.utf8}
		if got := sample[m.offset(protocol.Position{Line: test.line, Character: test.character}):]; got != test.rest {
			t.Errorf("%+v: the rest is %q", test, got)
		}
	}
}

// FuzzMapper checks conversions in any order against counting from the start, and that they round-trip.
func FuzzMapper(f *testing.F) {
	f.Add("a😀b\r\né\rz\n", []byte{9, 1, 5, 0, 12, 7, 3}, false)
	f.Add("\uFEFFé\r\r\n\n", []byte{5, 3, 8, 6}, true)
	f.Add("\xf0\x9f\xff\x80a", []byte{4, 1, 2}, false)
	f.Fuzz(func(t *testing.T, text string, offsets []byte, inUTF8 bool) {
		m := &mapper{file: &workspace.File{Text: text}, utf8: inUTF8}
		for _, raw := range offsets {
			offset := int(raw) % (len(text) + 1)
			position := m.position(offset)
			settled := m.offset(position)
			if settled > offset || offset-settled >= utf8.UTFMax {
				t.Fatalf("offset %d came back as %d", offset, settled)
			}
			before := text[:settled]
			line := strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
			inLine := before[strings.LastIndexAny(before, "\r\n")+1:]
			column := len(utf16.Encode([]rune(inLine)))
			if inUTF8 {
				column = len(inLine)
			}
			if int(position.Line) != line || int(position.Character) != column {
				t.Fatalf("offset %d is at %+v, want %d:%d", offset, position, line, column)
			}
		}
	})
}
