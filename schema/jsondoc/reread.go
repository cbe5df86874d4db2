package jsondoc

import (
	"slices"
	"sort"

	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/schema"
)

// Reread returns what Parse would for a later version of the document's text. After a keystroke it reads only the
// string, list or object that was typed in. The document may be nil.
func (d *Document) Reread(source string) *Document {
	if d == nil || len(d.findings) > 0 || len(source) > schema.MaxBytes {
		return Parse(source)
	}
	path := d.enclosing(difference(d.text, source))
	if len(path) < 2 {
		return Parse(source)
	}
	edited, parents := path[len(path)-1], path[:len(path)-1]
	at := edited.Range()
	part := &Document{text: source[at.Start : at.End+len(source)-len(d.text)]}
	if text.CheckEncoding(part.text, "") != nil || !part.readStrictly(0, maxDepth-len(parents)) ||
		repeatsKey(parents[len(parents)-1], edited, part.Root().Text()) {
		return Parse(source)
	}
	return &Document{text: source, nodes: spliced(edited, parents, part)}
}

// difference returns the part of before that after does not share with it at either end.
func difference(before, after string) (start, end int) {
	shorter := min(len(before), len(after))
	start = sort.Search(shorter, func(i int) bool { return before[:i+1] != after[:i+1] })
	shared := sort.Search(shorter-start, func(i int) bool { return before[len(before)-i-1:] != after[len(after)-i-1:] })
	return start, len(before) - shared
}

// enclosing returns the values, outermost first, whose quotes or brackets stand on both sides of a part of the text.
func (d *Document) enclosing(start, end int) (path []Value) {
	for index := int32(0); int(index) < len(d.nodes) && int(d.nodes[index].start) < start; {
		n := d.nodes[index]
		if n.kind >= String && end < int(n.end) {
			path = append(path, Value{d, index})
			index++
		} else {
			index = n.after
		}
	}
	return path
}

// repeatsKey reports whether edited is a key of the object, and another key has its new name.
func repeatsKey(object, edited Value, name string) bool {
	isKey, taken := false, false
	for key := range object.Members() {
		isKey = isKey || key == edited
		taken = taken || key != edited && key.Text() == name
	}
	return isKey && taken
}

// spliced returns the nodes of edited's document, with those of part in place of edited's own.
func spliced(edited Value, parents []Value, part *Document) []node {
	old, all := edited.node(), edited.doc.nodes
	nodes := slices.Concat(all[:edited.index], part.nodes, all[old.after:])
	moreBytes, moreNodes := int32(len(part.text))-(old.end-old.start), int32(len(nodes)-len(all))
	shift(nodes[edited.index:old.after+moreNodes], old.start, edited.index)
	shift(nodes[old.after+moreNodes:], moreBytes, moreNodes)
	for _, parent := range parents {
		nodes[parent.index].end += moreBytes
		nodes[parent.index].after += moreNodes
	}
	return nodes
}

func shift(nodes []node, bytes, places int32) {
	for i := range nodes {
		nodes[i].start += bytes
		nodes[i].end += bytes
		nodes[i].after += places
	}
}
