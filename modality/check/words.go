package check

import (
	"cmp"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/modality/internal/core"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// mostListed keeps a message readable on a large model.
const mostListed = 8

func list(items []string) string { return english.And(english.Abridge(items, mostListed)) }

// route names the states along edges.
func (g *Graph) route(edges []int) string {
	names := []string{g.model.States[g.model.Edges[edges[0]].From.Index]}
	for i, edge := range edges {
		if i < mostListed || i == len(edges)-1 {
			names = append(names, g.model.States[g.model.Edges[edge].To.Index])
		} else if i == mostListed {
			names = append(names, "…")
		}
	}
	return strings.Join(names, " -> ")
}

// formulaText quotes the written formula that a node stands for.
func formulaText(node *core.Node) string {
	e := node.Source
	if node.Negated {
		e = &syntax.Expr{Op: syntax.OpNot, Operands: []*syntax.Expr{e}}
	}
	const longest = 120
	written := []rune(e.String())
	if len(written) > longest {
		written = append(written[:longest], '…')
	}
	return "`" + string(written) + "`"
}

func (e *evaluation) labelText(lits []theory.Lit) string { return syntax.LabelText(e.labels(lits)) }

func (e *evaluation) labels(lits []theory.Lit) []syntax.Label {
	labels := make([]syntax.Label, len(lits))
	for i, lit := range lits {
		labels[i] = e.table.Label(lit)
	}
	return labels
}

func (e *evaluation) isMove(lit theory.Lit) bool { return IsMove(e.table.Label(lit)) }

func (e *evaluation) conduct(lits []theory.Lit) string { return Conduct(e.labels(lits)) }

func verb(label syntax.Label) string {
	entry := predicate.Of(label.Name.Text)
	if len(label.Args) == 0 {
		return label.Name.Text
	}
	args := make([]string, len(label.Args))
	for i, arg := range label.Args {
		args[i] = arg.String()
	}
	return cmp.Or(entry.Phrase(args), "satisfy "+label.Atom())
}
