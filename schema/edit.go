package schema

import "strings"

// Append returns the edit that adds items to an array, or members to an object, laid out like the last one.
func (v Value) Append(added ...string) Edit {
	elements := v.elements()
	if len(elements) == 0 {
		start := v.Inside().Start
		return Edit{Range: Range{Start: start, End: start}, NewText: strings.Join(added, ", ")}
	}
	last := elements[len(elements)-1]
	before := v.doc.text[:last.Start]
	separator := before[len(strings.TrimRight(before, " \t\r\n")):]
	if line := strings.LastIndexByte(separator, '\n'); line < 0 {
		separator = " "
	} else {
		separator = separator[len(strings.TrimSuffix(separator[:line], "\r")):]
	}
	return Edit{Range: Range{Start: last.End, End: last.End}, NewText: "," + separator + strings.Join(added, ","+separator)}
}

// Remove returns the edit that takes an item, or the member of a key, out of v together with its comma.
func (v Value) Remove(itemOrKey Value) Edit {
	elements := v.elements()
	for i, element := range elements {
		switch {
		case element.Start != itemOrKey.Range().Start:
		case i > 0:
			return Edit{Range: Range{Start: elements[i-1].End, End: element.End}}
		case len(elements) > 1:
			return Edit{Range: Range{Start: element.Start, End: elements[1].Start}}
		}
	}
	return Edit{Range: v.Inside()}
}

// elements returns the range of each item, or of each key with its value.
func (v Value) elements() []Range {
	var elements []Range
	for item := range v.Items() {
		elements = append(elements, item.Range())
	}
	for key, value := range v.Members() {
		elements = append(elements, Range{Start: key.Range().Start, End: value.Range().End})
	}
	return elements
}
