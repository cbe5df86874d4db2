package jsondoc

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/schema"
)

// The limits of a document, besides schema.MaxBytes.
const (
	maxDepth = 1000

	// Exact arithmetic on a number such as 1e999999999 would never end.
	maxNumberLength = 400
)

// Parse reads JSON, with or without a byte order mark. It never fails: what is wrong with the text is among the
// findings of Format.Validate, and the tree holds as much as could be made out.
func Parse(source string) *Document {
	d := &Document{text: source}
	if len(source) > schema.MaxBytes {
		return d.refuse(diag.New(diag.Error, "json/too-large", diag.Range{},
			"this document is larger than the limit of 1 MiB (%d bytes)", schema.MaxBytes))
	}
	if foreign := text.CheckEncoding(source, "json/encoding"); foreign != nil {
		return d.refuse(foreign[0])
	}
	start := len(source) - len(strings.TrimPrefix(source, text.BOM))
	d.nodes = make([]node, 0, 1+strings.Count(source, ",")+strings.Count(source, ":")+
		strings.Count(source, "[")+strings.Count(source, "{"))
	if !d.readStrictly(start, maxDepth) {
		d.nodes = d.nodes[:0]
		d.recover(start)
	}
	return d
}

func (d *Document) refuse(why diag.Diagnostic) *Document {
	d.nodes, d.findings, d.damaged = nil, []diag.Diagnostic{why}, true
	return d
}

// readStrictly builds the tree from jsontext's tokens, and reports whether the text is sound. The library stops at the
// first fault, so explaining faults is left to recover.
func (d *Document) readStrictly(start, deepest int) bool {
	decoder := jsontext.NewDecoder(strings.NewReader(d.text[start:]))
	offset := func() int32 { return int32(start) + int32(decoder.InputOffset()) }
	var open []int32
	for {
		index := int32(len(d.nodes))
		switch first := decoder.PeekKind(); first {
		case '{', '[':
			if _, err := decoder.ReadToken(); err != nil || len(open) == deepest {
				return false
			}
			open = append(open, index)
			d.nodes = append(d.nodes, node{start: offset() - 1, kind: kindOf(byte(first))})
		case '}', ']':
			if _, err := decoder.ReadToken(); err != nil {
				return false
			}
			closed := &d.nodes[open[len(open)-1]]
			closed.end, closed.after, open = offset(), index, open[:len(open)-1]
		default:
			value, err := decoder.ReadValue()
			end := offset()
			raw := d.text[int(end)-len(value) : end]
			if err != nil || first == '0' && !inRange(raw) {
				return false
			}
			d.nodes = append(d.nodes, node{start: end - int32(len(raw)), end: end, after: index + 1,
				kind: kindOf(raw[0]), irregular: strings.IndexByte(raw, '\\') >= 0})
		}
		if len(open) == 0 {
			_, err := decoder.ReadToken()
			return errors.Is(err, io.EOF)
		}
	}
}

// kindOf returns the kind of the sound value that starts with a byte.
func kindOf(first byte) Kind {
	switch first {
	case '"':
		return String
	case '{':
		return Object
	case '[':
		return Array
	case 't', 'f':
		return Boolean
	case 'n':
		return Null
	}
	return Number
}

// inRange reports whether a number would be short enough if it were written out with no exponent.
func inRange(number string) bool {
	e := strings.IndexAny(number, "eE")
	if e < 0 {
		return len(number) <= maxNumberLength
	}
	exponent, err := strconv.ParseInt(number[e+1:], 10, 16)
	return err == nil && e+len(".")+int(max(exponent, -exponent)) <= maxNumberLength
}
