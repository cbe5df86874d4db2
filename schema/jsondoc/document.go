// Package jsondoc reads JSON strictly and with positions, and holds it to the JSON Schemas of package schema. It knows
// the form of each document, and nothing of what its fields mean together.
package jsondoc

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/lazy"
)

// Kind is the JSON type of a value.
type Kind uint8

// The kinds. Absent is that of the zero Value; Broken stands for text that is not JSON, or for a value left out.
const (
	Absent Kind = iota
	Broken
	Null
	Boolean
	Number
	String
	Array
	Object
)

// Document is a JSON text with the position of every value. It never changes once parsed.
type Document struct {
	text     string
	nodes    []node // in the order of the text; an object's children are key, value, key, value
	findings []diag.Diagnostic
	damaged  bool
}

// node holds no pointer, so the collector never looks inside a tree.
type node struct {
	start, end int32
	after      int32 // the index that follows the node's last descendant
	kind       Kind
	irregular  bool // a string whose text is not simply what stands between two quotes
	unclosed   bool
}

// Text returns the text that was parsed.
func (d *Document) Text() string { return d.text }

// Damaged reports whether the text was refused or its brackets and quotes do not pair up. What Root holds is then a
// guess: good enough to complete a word, but not to find fault with.
func (d *Document) Damaged() bool { return d.damaged }

// Root returns the outermost value, which is absent if the text was refused.
func (d *Document) Root() Value {
	if len(d.nodes) == 0 {
		return Value{}
	}
	return Value{d, 0}
}

// Value is a value or key in a Document. The zero Value is absent, and every method accepts it, so that a chain of
// look-ups needs no checks on the way.
type Value struct {
	doc   *Document
	index int32
}

func (v Value) node() node {
	if v.doc == nil {
		return node{}
	}
	return v.doc.nodes[v.index]
}

// Kind returns the value's JSON type.
func (v Value) Kind() Kind { return v.node().kind }

// Exists reports whether the value is not absent.
func (v Value) Exists() bool { return v.doc != nil }

// Range returns where the value stands, quotes and brackets included.
func (v Value) Range() diag.Range {
	n := v.node()
	return diag.Range{Start: int(n.start), End: int(n.end)}
}

// Inside returns where the value stands, without its quotes or brackets.
func (v Value) Inside() diag.Range {
	inside := v.Range()
	if v.Kind() >= String && strings.IndexByte(`"'[{`, v.doc.text[inside.Start]) >= 0 {
		inside.Start++
		if !v.node().unclosed {
			inside.End--
		}
	}
	return inside
}

// Raw returns the value as it is written.
func (v Value) Raw() string {
	if v.doc == nil {
		return ""
	}
	return v.Range().In(v.doc.text)
}

// Text returns a string's text, and "" for any other value.
func (v Value) Text() string {
	n := v.node()
	if n.kind != String {
		return ""
	}
	if !n.irregular {
		return v.doc.text[n.start+1 : n.end-1]
	}
	if unquoted, err := jsontext.AppendUnquote(nil, v.Raw()); err == nil {
		return string(unquoted)
	}
	return v.Inside().In(v.doc.text)
}

// Offsets returns where each byte of a string's Text stands in the document, and then where the text ends.
func (v Value) Offsets() (offsets []int) {
	inside := v.Inside()
	for _, at := range stringPiece().FindAllStringIndex(inside.In(v.doc.text), -1) {
		start := inside.Start + at[0]
		piece := v.doc.text[start : inside.Start+at[1]]
		if piece[0] == '\\' {
			unquoted, _ := jsontext.AppendUnquote(nil, `"`+piece+`"`) // a bad escape gives no text
			offsets = append(offsets, slices.Repeat([]int{start}, len(unquoted))...)
			continue
		}
		for i := range len(piece) {
			offsets = append(offsets, start+i)
		}
	}
	for len(offsets) <= len(v.Text()) {
		offsets = append(offsets, inside.End)
	}
	return offsets
}

// stringPiece matches plain text, or one escape with the second half of its surrogate pair.
var stringPiece = lazy.Regexp(`[^\\]+|\\u[dD][89abAB]..\\u....|\\u....|\\.`)

// IsTrue reports whether the value is true.
func (v Value) IsTrue() bool { return v.Kind() == Boolean && v.Raw() == "true" }

// Int returns a number's whole part, held to the range of 32 bits, and zero for any other value.
func (v Value) Int() int {
	if v.Kind() != Number {
		return 0
	}
	number, _ := strconv.ParseFloat(v.Raw(), 64) // out of range, it is infinite
	return int(max(min(number, math.MaxInt32), math.MinInt32))
}

// Items returns the items of an array, and nothing for any other value.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		n := v.node()
		if n.kind != Array {
			return
		}
		for i := v.index + 1; i < n.after && yield(Value{v.doc, i}); {
			i = v.doc.nodes[i].after
		}
	}
}

// Members returns the keys and values of an object, and nothing for any other value.
func (v Value) Members() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		n := v.node()
		if n.kind != Object {
			return
		}
		for i := v.index + 1; i < n.after && yield(Value{v.doc, i}, Value{v.doc, i + 1}); {
			i = v.doc.nodes[i+1].after
		}
	}
}

// Len counts an array's items.
func (v Value) Len() int {
	count := 0
	for range v.Items() {
		count++
	}
	return count
}

// Get returns the value of an object's key.
func (v Value) Get(name string) Value {
	_, value := v.Member(name)
	return value
}

// Member returns an object's key of the given name, and its value.
func (v Value) Member(name string) (key, value Value) {
	if v.Kind() != Object {
		return Value{}, Value{}
	}
	// Every rule looks keys up, so this goes through the nodes itself. The length rules out most keys.
	nodes := v.doc.nodes
	for i, after := v.index+1, nodes[v.index].after; i < after; i = nodes[i+1].after {
		if n := &nodes[i]; (n.irregular || int(n.end-n.start) == len(name)+len(`""`)) && (Value{v.doc, i}).Text() == name {
			return Value{v.doc, i}, Value{v.doc, i + 1}
		}
	}
	return Value{}, Value{}
}

// Quote returns text as a JSON string.
func Quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // on an error, bad bytes have become U+FFFD
	return string(quoted)
}
