package assist

import (
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/modality/syntax"
	"github.com/synthls/synthls/modality/syntax/scan"
)

// Complete returns what may be written at the cursor, the likeliest first. The files supply the names in use.
func (c *Cursor) Complete(files []*syntax.File) []feature.Completion {
	offers := c.offers(vocabulary{cursor: c, files: files})
	for i := range offers {
		offers[i].Replace = c.word
		if offers[i].Kind == feature.Keyword && c.isFollowedBy(offers[i]) {
			offers[i].Snippet = ""
		}
	}
	return offers
}

// construct matches what a keyword's snippet adds to it: arguments, a block, or an anchor.
var construct = lazy.Regexp(`^[ \t]*(?:\w+[ \t]*)??([({$])`)

// isFollowedBy reports whether the rest of a keyword's construct is there already, as in alw‸(true).
func (c *Cursor) isFollowedBy(keyword feature.Completion) bool {
	written := construct().FindStringSubmatch(c.text[c.word.End:])
	if written == nil {
		return false
	}
	if strings.HasPrefix(keyword.Snippet, keyword.Label+"(") {
		return strings.TrimSpace(written[0]) == "("
	}
	return written[1] != "("
}

func (c *Cursor) offers(words vocabulary) []feature.Completion {
	top := c.top()
	if c.blockScope() == inTest {
		return c.inTest(words)
	}
	if top.scope == inArguments {
		return words.arguments(top)
	}
	takesLabels := top.scope == inLabels || top.scope == inAction || top.labelling ||
		top.scope == inFact && len(c.history) <= 1
	mayStartEdge := top.labelling && c.before(1).label && c.startsLine()
	switch {
	case c.afterSign() && (takesLabels || c.blockScope() == inFormula && !c.before(2).endsOperand()):
		return words.labels("")
	case c.afterSign():
		return nil // the start of an arrow
	case takesLabels && !mayStartEdge:
		return words.labels("+")
	}
	switch scope := c.blockScope(); scope {
	case inModel, inPart:
		return c.inModel(words)
	case inFormula:
		return c.inFormula(words)
	default:
		return c.inDeclaration(scope)
	}
}

func (c *Cursor) startsLine() bool {
	before := strings.TrimRight(c.text[:c.word.Start], " \t")
	return strings.HasSuffix(before, "\n") || strings.HasSuffix(before, "\r")
}

func (c *Cursor) inModel(words vocabulary) []feature.Completion {
	switch last := c.before(1); {
	case last.kind == scan.Arrow || last.kind == scan.LongArrow || last.text == "initial":
		return words.states()
	case last.kind == scan.Name && !c.startsLine():
		return nil // an arrow, labels or a part's name come next
	}
	return append(words.states(), keywords[c.blockScope()]...)
}

func (c *Cursor) inFormula(words vocabulary) []feature.Completion {
	last, top := c.before(1), c.top()
	if last.kind == scan.Mu || last.kind == scan.Nu ||
		len(top.arguments) == 0 && (top.callee == "lfp" || top.callee == "gfp") {
		return nil // the name of a new variable
	}
	if last.endsOperand() {
		return slices.Clone(connectives)
	}
	var variables offerList
	for _, open := range slices.Backward(c.frames[c.block():]) {
		for _, name := range open.variables {
			variables.add(feature.Completion{Label: name, Kind: feature.Variable, Detail: "fixed-point variable"})
		}
	}
	return slices.Concat(variables.offers, keywords[inFormula], templates, words.states())
}

func (c *Cursor) inTest(words vocabulary) []feature.Completion {
	switch last := c.before(1); {
	case c.top().scope == inArguments:
		return words.declared(c.top().callee)
	case last.kind == scan.Equals:
		return []feature.Completion{keyword("clone", "clone($1)", "a copy of a model")}
	case last.kind == scan.Dot && c.before(3).text == "assert":
		return []feature.Completion{keyword("satisfies", "satisfies($1)", "a formula holds")}
	case last.kind == scan.Dot:
		return []feature.Completion{keyword("commit", "commit($1)", "take a step")}
	}
	return slices.Clone(keywords[inTest])
}

func (c *Cursor) inDeclaration(within scope) []feature.Completion {
	last := c.before(1).text
	if _, naming := blockScopes[last]; naming || last == "signed_by" {
		return nil
	}
	if offers, leads := followers[last]; leads && within != inFact {
		return slices.Clone(offers)
	}
	return slices.Clone(keywords[within])
}
