package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/markdown"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/reach"
	"github.com/synthls/synthls/modality/syntax"
)

// This file writes the table of who can do what. An edge allows what it does not mention, which is the thing that a reader
// of the model is most likely to miss.

const mostMoves = 50

func (b *bundle) powers(model *syntax.Model) {
	graph := b.analysis.Graph(model)
	reachable := graph.Reachable()
	if moves := b.movesOf(model); moves != nil {
		b.paragraph("Who can do what:")
		b.paragraph("| Move | Possible at | Signatures needed |\n|---|---|---|")
		for _, move := range moves[:min(len(moves), mostMoves)] {
			rows := b.rowsOfNewModel(model, move)
			if rows == nil {
				rows = rowsOf(model, move, graph.Allowing(reachable, []syntax.Label{move}))
			}
			for _, row := range rows {
				fmt.Fprintf(b, "| %s | %s | %s |\n", cell(markdown.Code(move.String())), cell(row[0]), cell(row[1]))
			}
		}
		if len(moves) > mostMoves {
			b.paragraph("The table leaves out %s.", english.Count(len(moves)-mostMoves, "move"))
		}
	}
	var deadEnds []string
	for state, reached := range reachable {
		if reached && len(slices.Collect(graph.Leaving(state))) == 0 {
			deadEnds = append(deadEnds, markdown.Code(model.States[state]))
		}
	}
	if deadEnds == nil {
		deadEnds = []string{"none"}
	}
	b.paragraph("Dead ends, after which no commit is possible: %s.", english.And(abridged(deadEnds)))
}

// cell keeps a bar in a user's string from ending a cell.
func cell(content string) string { return strings.ReplaceAll(content, "|", `\|`) }

// movesOf returns each move and written path that the rules or the model mention, in order of first mention.
func (b *bundle) movesOf(model *syntax.Model) (moves []syntax.Label) {
	var lists [][]syntax.Label
	for _, formula := range b.formulas() {
		for e := range formula.Expr.All() {
			lists = append(lists, e.Labels)
		}
	}
	lists = append(lists, model.LabelSets...)
	if b.analysis.Validated { // whoever can do these can change the contract itself
		lists = append(lists, []syntax.Label{{Name: syntax.Ident{Text: "MODEL"}}, {Name: syntax.Ident{Text: "RULE"}}})
	}
	seen := map[string]bool{}
	for _, labels := range lists {
		for _, label := range labels {
			if label.Negative = false; check.IsMove(label) && theory.Placeholders(label) == nil && !seen[theory.Key(label)] {
				seen[theory.Key(label)], moves = true, append(moves, label)
			}
		}
	}
	return moves
}

// rowsOfNewModel is for +MODEL and +RULE, on which today's edges have no say when a new model comes with them.
func (b *bundle) rowsOfNewModel(model *syntax.Model, move syntax.Label) [][2]string {
	name := move.Name.Text
	if !b.analysis.Validated || name != "MODEL" && name != "RULE" {
		return nil
	}
	const where = "wherever the rules allow, since a new model judges its own commit"
	switch quorum := b.fewestNow(model, move); {
	case quorum.Result == reach.Impossible:
		return [][2]string{{"not now, whoever signs", "no signatures are enough"}}
	case quorum.Result == reach.Unknown || !quorum.Exact:
		return [][2]string{{where, "only those that a rule asks for"}}
	case quorum.Signers == nil:
		return [][2]string{{where, "**none**"}}
	default:
		paths := make([]string, len(quorum.Signers))
		for i, path := range quorum.Signers {
			paths[i] = markdown.Code(path)
		}
		return [][2]string{{where, fmt.Sprintf("%d, such as %s", len(paths), english.And(abridged(paths)))}}
	}
}

// rowsOf groups the edges that allow a move by the signatures that they need, and by whether they name it.
func rowsOf(model *syntax.Model, move syntax.Label, edges []int) (rows [][2]string) {
	var order [][2]string
	states, bySpelling := map[[2]string][]int32{}, map[int32][2]string{}
	for _, index := range edges {
		edge := &model.Edges[index]
		group, known := bySpelling[edge.LabelSet]
		if !known {
			group = groupOf(model.LabelSets[edge.LabelSet], move)
			bySpelling[edge.LabelSet] = group
		}
		if states[group] == nil {
			order = append(order, group)
		}
		states[group] = append(states[group], edge.From.Index)
	}
	for _, group := range order[:min(len(order), maxListed)] {
		slices.Sort(states[group])
		names := make([]string, len(slices.Compact(slices.Clone(states[group]))))
		for i, state := range slices.Compact(states[group])[:min(len(names), maxListed)] {
			names[i] = markdown.Code(model.States[state])
		}
		rows = append(rows, [2]string{english.And(abridged(names)) + group[0], group[1]})
	}
	switch {
	case rows == nil:
		return [][2]string{{"nowhere", ""}}
	case len(order) > maxListed:
		return append(rows, [2]string{"elsewhere", english.Count(len(order)-maxListed, "other set")})
	}
	return rows
}

func groupOf(labels []syntax.Label, move syntax.Label) [2]string {
	remark := ", **without being named**"
	var signatures, conditions []string
	for _, label := range labels {
		switch {
		case theory.Key(label) == theory.Key(move):
			remark = ""
		case theory.IsSignature(label.Name.Text):
			if !label.Negative {
				signatures = append(signatures, markdown.Code(label.Atom()))
			}
		case len(label.Args) > 0 && !check.IsMove(syntax.Label{Name: label.Name, Args: label.Args}):
			conditions = append(conditions, markdown.Code(label.String()))
		}
	}
	if conditions != nil {
		remark += ", if " + english.And(abridged(conditions))
	}
	if signatures == nil {
		return [2]string{remark, "**none**"}
	}
	return [2]string{remark, english.And(abridged(signatures))}
}
