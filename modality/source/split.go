package source

import (
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
)

// This file takes the facts of a line out of their cells, backticks and emphasis.

var (
	startsWithLabel = lazy.Regexp(`^` + markup + `[-+][A-Za-z_](?:\w|\\_)*(?:` + space + "*\\\\?\\(|[`*<,;]|" + space + `+[-+|]|$)`)
	cell            = lazy.Regexp(`(?:\\.?|[^|\\])+`)
	// marked is a value in backticks or emphasis, with what parts it from the next.
	marked = lazy.Regexp("^(?:[*_]*`+([^`]+)`+[*_]*|\\*+([^*]+)\\*+|__(.+?)__|_(.+)_|<\\w+>([^<]+)</\\w+>)" +
		`(?:[,;.&]|and\b|<br ?/?>|` + space + `)*`)
	escapes = strings.NewReplacer(`\_`, "_", `\+`, "+", `\-`, "-", `\{`, "{", `\}`, "}", `\(`, "(", `\)`, ")", `\|`, "|")
)

// factsIn returns a line for each fact in a value. In a row, a later cell is a remark unless it starts with a label.
func factsIn(src string, line Line) (facts []Line) {
	cells := [][]int{{0, len(line.Text)}}
	if line.inRow {
		cells = cell().FindAllStringIndex(line.Text, -1)
	}
	var values []Range
	for _, at := range cells {
		value, written := trimmed(src, line.Value.Start+at[0], line.Value.Start+at[1])
		if written != "" && (values == nil || startsWithLabel().MatchString(written)) {
			values = append(values, unmarked(src, value)...)
		}
	}
	for _, value := range values {
		line.Value, line.Text, line.sharesLine = value, escapes.Replace(value.In(src)), len(values) > 1
		facts = append(facts, line)
	}
	return facts
}

// unmarked returns what is inside the marks of a value that has nothing outside them, and otherwise the value itself.
func unmarked(src string, value Range) (inner []Range) {
	for start := value.Start; start < value.End; {
		found := marked().FindStringSubmatchIndex(src[start:value.End])
		if found == nil {
			return []Range{value}
		}
		group := 2
		for found[group] < 0 {
			group += 2
		}
		at, written := trimmed(src, start+found[group], start+found[group+1])
		if written == "" {
			return []Range{value}
		}
		inner, start = append(inner, at), start+found[1]
	}
	return inner
}
