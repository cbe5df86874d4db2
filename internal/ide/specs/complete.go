package specs

import (
	"context"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/schema/jsondoc"
)

// Complete offers the keys or values that fit at the cursor.
func (*Language) Complete(_ context.Context, doc feature.Document, offset int) []feature.Completion {
	return complete(completer{cursor: cursorAt(doc.File, offset), doc: doc})
}

func complete(c completer) []feature.Completion {
	offset := c.offset
	c.replace = diag.Range{Start: offset, End: offset}
	if token := c.token(); token.Raw() != "" {
		if token.Kind() >= jsondoc.Array || !token.Inside().Touches(offset) {
			return nil // beside something that is already written
		}
		c.replace, c.inQuotes = token.Range(), token.Raw()[0] == '"'
		if c.inQuotes && token.Inside().End == token.Range().End {
			c.replace.End = offset // with no closing quote, the rest of the line is not part of it
		}
	}
	switch {
	case !c.container.Exists():
		c.offerWholeDocument(false)
	case c.definition == nil:
	case c.onKey:
		c.offerKeys()
	default:
		c.offerValues()
	}
	if c.foreign != nil {
		c.offerForeignNames()
	}
	return c.offers
}

type completer struct {
	cursor
	doc      feature.Document
	foreign  *Foreign // nil in a document of this language
	replace  diag.Range
	inQuotes bool
	offers   []feature.Completion
}

// offer adds a completion whose text is whole JSON, quotes included, with the commas that part it from its neighbours.
func (c *completer) offer(completion feature.Completion, inserted template) {
	completion.Replace, completion.Also = c.replace, c.commaBefore()
	if c.inQuotes {
		completion.Filter = jsondoc.Quote(completion.Label)
	}
	if next := strings.TrimLeft(c.doc.Text[c.replace.End:], " \t\r\n"); next != "" && strings.ContainsAny(next[:1], `"{[`) {
		inserted += ","
	}
	if inside := c.token().Inside(); c.inQuotes && inside.End < c.replace.End && string(inserted) == completion.Filter {
		// An edit that took in the quotes would reach past a snippet's placeholder, and so end the snippet.
		inserted = inserted[1 : len(inserted)-1]
		completion.Replace, completion.Filter = inside, string(inserted)
	}
	completion.Text, completion.Snippet = inserted.render()
	c.offers = append(c.offers, completion)
}

// commaBefore returns the comma that the element before a new one lacks, as the last one always does.
func (c *completer) commaBefore() []diag.Edit {
	before := strings.TrimRight(c.doc.Text[:c.replace.Start], " \t\r\n")
	if !c.container.Exists() || len(before) == c.replace.Start || strings.ContainsAny(before[len(before)-1:], "{[,:") {
		return nil
	}
	return []diag.Edit{{Range: diag.Range{Start: len(before), End: len(before)}, NewText: ","}}
}

func (c *completer) offerKeys() {
	if c.field == "scenarios.inputs" {
		c.offerPaths()
	}
	if c.container == Parse(c.doc.File).Root() && strings.TrimSpace(c.container.Inside().In(c.doc.Text)) == "" {
		c.offerWholeDocument(true)
	}
	for _, required := range []bool{true, false} {
		for _, key := range c.definition.Keys {
			if written, _ := c.container.Member(key.Name); key.Required == required && (!written.Exists() || written == c.key) {
				c.offerKey(feature.Completion{Label: key.Name, Kind: feature.Property, Detail: summaryOf(key),
					Documentation: key.Description}, skeleton(key))
			}
		}
	}
}

// offerKey adds the value too, unless the key has a colon already.
func (c *completer) offerKey(completion feature.Completion, value template) {
	inserted := template(jsondoc.Quote(completion.Label))
	if !strings.HasPrefix(strings.TrimLeft(c.doc.Text[c.replace.End:], " \t"), ":") {
		inserted += ": " + value
	}
	c.offer(completion, inserted)
}

func (c *completer) offerValues() {
	for _, choice := range c.definition.Choices {
		c.offerString(feature.Completion{Label: choice.Value, Kind: feature.Member, Documentation: choice.Description})
	}
	switch {
	case c.definition.Type == "string" && c.foreign == nil:
		c.offerFromWorkspace()
	case c.inQuotes:
	case c.definition.Type == "boolean":
		c.offer(feature.Completion{Label: "true", Kind: feature.Keyword}, "true")
		c.offer(feature.Completion{Label: "false", Kind: feature.Keyword}, "false")
	case c.definition.Key("kind") != nil:
		for _, kind := range c.definition.Key("kind").Choices {
			c.offer(feature.Completion{Label: kind.Value, Kind: feature.Template, Documentation: kind.Description},
				objectSkeleton(c.definition, kind.Value))
		}
	case c.definition.Type == "object" || c.definition.Type == "array":
		inserted := skeleton(c.definition)
		label, _ := inserted.render()
		c.offer(feature.Completion{Label: label, Kind: feature.Template, Documentation: c.definition.Description}, inserted)
	}
}

func (c *completer) offerString(completion feature.Completion) {
	if c.onKey {
		c.offerKey(completion, `"`+stop("")+`"`)
	} else {
		c.offer(completion, template(jsondoc.Quote(completion.Label)))
	}
}

func (c *completer) offerWholeDocument(betweenBraces bool) {
	whole, inserted := feature.Completion{Label: "spec", Kind: feature.Template, Detail: "a new change-synthesis spec",
		Documentation: jsondoc.Spec.Definition().Description}, newSpec
	if c.foreign != nil {
		whole, inserted = c.foreign.whole()
	}
	if betweenBraces {
		inserted = inserted[len("{") : len(inserted)-len("}")]
	}
	c.offer(whole, inserted)
}
