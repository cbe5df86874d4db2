package check

import (
	"github.com/synthls/synthls/modality/syntax"
)

// Allowing returns the edges, from the reachable states, that some commit with the labels can take. Path variables count
// as names of their own.
func (g *Graph) Allowing(reachable []bool, labels []syntax.Label) (edges []int) {
	table := g.table.Extend()
	wanted := table.Literals(labels)
	if !table.Consistent(wanted) {
		return nil
	}
	allows := make([]bool, len(g.sets))
	for set := range allows {
		allows[set] = g.live[set] && table.Compatible(g.sets[set], wanted)
	}
	for i := range g.model.Edges {
		if edge := &g.model.Edges[i]; allows[edge.LabelSet] && reachable[edge.From.Index] {
			edges = append(edges, i)
		}
	}
	return edges
}

// Allows reports whether Allowing would return an edge.
func (g *Graph) Allows(reachedLabelSets []bool, labels []syntax.Label) bool {
	table := g.table.Extend()
	wanted := table.Literals(labels)
	for set, reached := range reachedLabelSets {
		if reached && table.Compatible(g.sets[set], wanted) {
			return table.Consistent(wanted)
		}
	}
	return false
}

// ReachedLabelSets reports, by label set, whether a live edge from a reachable state has it.
func (g *Graph) ReachedLabelSets(reachable []bool) []bool {
	reached := make([]bool, len(g.sets))
	for i := range g.model.Edges {
		if edge := &g.model.Edges[i]; reachable[edge.From.Index] {
			reached[edge.LabelSet] = g.live[edge.LabelSet]
		}
	}
	return reached
}

// Conduct says what a commit with some labels may do, as in "may POST without signed_by(/a.id)".
func Conduct(labels []syntax.Label) string {
	var does, with, without []string
	for _, label := range labels {
		switch {
		case label.Negative:
			without = append(without, label.Atom())
		case IsMove(label):
			does = append(does, verb(label))
		default:
			with = append(with, label.Atom())
		}
	}
	if len(does) == 0 {
		does = []string{"be made"}
	}
	phrase := "may " + list(does)
	if len(with) > 0 {
		phrase += " with " + list(with)
	}
	if len(without) > 0 {
		phrase += " without " + list(without)
	}
	return phrase
}

// IsMove reports whether a label says what a commit does, and not who signs it, what is stored, or what it lacks.
func IsMove(label syntax.Label) bool { return harmOf(label) == RequiresMove }
