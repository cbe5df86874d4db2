package specs

import (
	"strings"

	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/schema/jsondoc"
)

// Foreign is a JSON format that another language serves, and that is completed as a spec is.
type Foreign struct {
	Format *jsondoc.Format
	// Whole is offered in an empty document. Its Text is an object, with each placeholder between two bars.
	Whole feature.Completion
	// Names returns the strings that fit at a field such as "tests.commits.do": its values or, for a map, its keys.
	Names func(field string, onKey bool) []feature.Completion
}

// Complete offers the keys or values that fit at the cursor.
func (f *Foreign) Complete(doc feature.Document, offset int) []feature.Completion {
	return complete(completer{cursor: cursorIn(f.Format, doc.File, offset), doc: doc, foreign: f})
}

func (f *Foreign) whole() (feature.Completion, template) {
	return f.Whole, template(strings.ReplaceAll(f.Whole.Text, "|", marker))
}

func (c *completer) offerForeignNames() {
	for _, name := range c.foreign.Names(c.field, c.onKey) {
		c.offerUnlisted(name)
	}
}
