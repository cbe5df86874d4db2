package specs

import (
	"strings"

	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/schema/jsondoc"
)

// cursor says what an offset points at: a key of container, or else a value in it.
type cursor struct {
	offset    int
	container jsondoc.Value // absent at the outermost level
	onKey     bool
	key       jsondoc.Value // the key under the cursor, or that of the value under it
	value     jsondoc.Value // absent, or empty, where none is written yet

	// definition is that of the value, or of the container if the cursor is on a key.
	definition *jsondoc.Definition
	// field joins the keys that lead there, as in "programs.operations.path". It leaves out a composition's
	// "evaluation", and the key under the cursor.
	field string
}

// token returns the key or value under the cursor.
func (c cursor) token() jsondoc.Value {
	if c.onKey {
		return c.key
	}
	return c.value
}

func cursorAt(file *workspace.File, offset int) cursor {
	format := FormatOf(file)
	if format == jsondoc.Evaluation {
		format = jsondoc.Spec // it may be a spec whose programs are yet to come
	}
	return cursorIn(format, file, offset)
}

func cursorIn(format *jsondoc.Format, file *workspace.File, offset int) cursor {
	c := cursor{offset: offset, value: Parse(file).Root(), definition: format.Definition()}
	for c.value.Kind() >= jsondoc.Array && c.value.Inside().Touches(offset) && !c.onKey {
		c.container = c.value
		if c.container.Kind() == jsondoc.Array {
			c.enterArray()
		} else {
			c.enterObject(file.Text)
		}
	}
	return c
}

func (c *cursor) enterArray() {
	c.key, c.value, c.definition = jsondoc.Value{}, jsondoc.Value{}, c.definition.Item()
	for item := range c.container.Items() {
		if item.Range().Touches(c.offset) {
			c.value = item
		}
	}
}

func (c *cursor) enterObject(text string) {
	c.onKey, c.key, c.value, c.definition = true, jsondoc.Value{}, jsondoc.Value{}, c.definition.Of(c.container)
	for key, value := range c.container.Members() {
		if key.Range().Touches(c.offset) {
			c.key, c.value = key, value
			return
		}
		if key.Range().End > c.offset {
			return
		}
		awaited := value.Raw() == "" && strings.TrimSpace(text[key.Range().End:c.offset]) == ":"
		if awaited || value.Raw() != "" && c.offset <= value.Range().End {
			c.onKey, c.key, c.value, c.definition = false, key, value, c.definition.Key(key.Text())
			if c.field != "" || key.Text() != "evaluation" {
				c.field = strings.TrimPrefix(c.field+"."+key.Text(), ".")
			}
			return
		}
	}
}
