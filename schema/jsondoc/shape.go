package jsondoc

import (
	"encoding/binary"
	"encoding/json"
)

// A large document repeats a few shapes: a thousand checks differ in ids and commands, of which the schema asks only
// that they are not empty. The validator is far too slow to see every item on every keystroke, so it is shown one item
// of each shape, and what it says of that one holds for all of them. Nor is it shown a shape that it has just accepted.

// appendShape appends all that the schema can tell about a value. Values of equal shape are valid or invalid together,
// and at the same places.
func appendShape(shape []byte, v Value, d *Definition) []byte {
	kind := v.Kind()
	shape = append(shape, byte(kind))
	switch {
	case d == nil:
	case kind == String && d.textMatters:
		shape = appendText(shape, v.Raw())
	case kind == String:
		shape = append(shape, byte(min(len(v.Raw())-len(`""`), 1)))
	case kind == Number && d.plainlyWithinBounds(v.Raw()):
		shape = appendText(shape, "")
	case kind == Number:
		shape = appendText(shape, v.Raw())
	case kind == Array:
		for item := range v.Items() {
			shape = appendShape(shape, item, d.Item())
		}
		shape = append(shape, byte(Absent))
	case kind == Object:
		d = d.Of(v)
		for key, value := range v.Members() {
			name := key.Text()
			shape = appendShape(appendText(append(shape, byte(String)), name), value, d.Key(name))
		}
		shape = append(shape, byte(Absent))
	}
	return shape
}

func appendText(shape []byte, text string) []byte {
	return append(binary.AppendUvarint(shape, uint64(len(text))), text...)
}

// itemShapes is a set of shapes, each with the definition of the array that has it.
type itemShapes map[itemShape]bool

type itemShape struct {
	array *Definition
	shape string
}

// A sampler chooses the items of one document that the validator must see.
type sampler struct {
	accepted itemShapes // those of the last valid document; never changed
	seen     itemShapes
}

// eachShape calls visit for the items of an array that need a verdict, with the number of their shape in order of first
// appearance. The first item always does, so that no array seems empty.
func (s sampler) eachShape(array Value, d *Definition, visit func(item Value, number int)) {
	const passedOver = -1
	numbers, count := map[string]int{}, 0
	var shape []byte
	for item := range array.Items() {
		shape = appendShape(shape[:0], item, d.Item())
		number, known := numbers[string(shape)]
		if !known {
			key := itemShape{d, string(shape)}
			number = passedOver
			if count == 0 || !s.accepted[key] {
				number = count
				count++
			}
			numbers[key.shape], s.seen[key] = number, true
		}
		if number != passedOver {
			visit(item, number)
		}
	}
}

// sample returns a value as the validator takes it, with at most one item of each shape in every array.
func (s sampler) sample(v Value, d *Definition) any {
	switch kind := v.Kind(); {
	case d == nil:
		return nil
	case kind == Boolean:
		return v.IsTrue()
	case kind == Number:
		return json.Number(v.Raw())
	case kind == String:
		return v.Text()
	case kind == Array:
		items := []any{}
		s.eachShape(v, d, func(item Value, number int) {
			if number == len(items) {
				items = append(items, s.sample(item, d.Item()))
			}
		})
		return items
	case kind == Object:
		members, d := map[string]any{}, d.Of(v)
		for key, value := range v.Members() {
			if _, repeated := members[key.Text()]; !repeated {
				members[key.Text()] = s.sample(value, d.Key(key.Text()))
			}
		}
		return members
	}
	return nil
}
