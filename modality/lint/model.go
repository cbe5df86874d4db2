package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

func (l *linter) model(model *syntax.Model, graph *check.Graph) {
	if graph.Start() >= 0 {
		l.surprisingStart(model, graph.Start())
	}
	flawless := make([]bool, len(model.LabelSets))
	for i := range model.Edges {
		edge := &model.Edges[i]
		if !flawless[edge.LabelSet] {
			before, labels := l.found, model.Labels(edge)
			l.calls(labels)
			if graph.Live(i) && !hasOpposites(labels) {
				l.repeatedLabel(labels)
			} else {
				l.deadEdge(model, edge, graph.Live(i))
			}
			flawless[edge.LabelSet] = l.found == before
		}
	}
	if reachable := graph.Reachable(); slices.Contains(reachable, false) && !l.mistypedStart(model, graph.Start()) {
		l.unreachableStates(model, model.States[graph.Start()], reachable)
	}
}

// canLoseEdges reports whether the model's start is independent of its edges.
func canLoseEdges(model *syntax.Model) bool { return len(model.Initials) > 0 }

// hasOpposites finds the one clash that the validator overlooks: a label about what is posted, with both signs.
func hasOpposites(labels []syntax.Label) bool {
	return slices.ContainsFunc(labels, func(denial syntax.Label) bool {
		return denial.Negative && predicate.Of(denial.Name.Text).Class.Posts() && slices.ContainsFunc(labels, func(other syntax.Label) bool {
			return !other.Negative && other.Name.Text == denial.Name.Text && slices.Equal(theory.Values(other), theory.Values(denial))
		})
	})
}

func (l *linter) deadEdge(model *syntax.Model, edge *syntax.Edge, overlooked bool) {
	if !l.admit(deadEdge) {
		return
	}
	clash := l.clashIn(model.Labels(edge))
	f := l.report(deadEdge, edge.Range, "no commit can take this edge: %s", clash)
	if l.Theory == check.Network && !overlooked {
		f.Severity, f.Message = diag.Error, f.Message+"; the validator refuses a model with such an edge"
	}
	l.offerToResolve(f, clash, "so that commits can take the edge")
	if canLoseEdges(model) {
		f.fix("Remove the edge, which allows nothing", l.removeItem(edge.Range))
	}
}

// unreachableStates reports each stranded part of a model once, at the state where it begins.
func (l *linter) unreachableStates(model *syntax.Model, start string, reachable []bool) {
	leaving := make([][]*syntax.Edge, len(model.States))
	entered := make([]bool, len(model.States))
	mention := make([]diag.Range, len(model.States))
	for i := range slices.Backward(model.Edges) {
		edge := &model.Edges[i]
		mention[edge.To.Index], mention[edge.From.Index] = edge.To.Range(), edge.From.Range()
		if from := edge.From.Index; !reachable[from] {
			leaving[from] = append(leaving[from], edge)
			entered[edge.To.Index] = entered[edge.To.Index] || edge.To.Index != from
		}
	}
	explained := slices.Clone(reachable)
	for _, onCycle := range []bool{false, true} {
		for first := range model.States {
			if explained[first] || entered[first] && !onCycle || mention[first] == (diag.Range{}) {
				continue
			}
			stranded := []int32{int32(first)}
			explained[first] = true
			var edges []*syntax.Edge
			for i := 0; i < len(stranded); i++ {
				for _, edge := range leaving[stranded[i]] {
					edges = append(edges, edge)
					if !explained[edge.To.Index] {
						explained[edge.To.Index], stranded = true, append(stranded, edge.To.Index)
					}
				}
			}
			if l.admit(unreachableState) {
				f := l.report(unreachableState, mention[first], "no commits lead from the start, %s, to %s%s",
					start, model.States[first], alsoStranded(len(stranded)-1))
				l.offerToReconnect(f, model, reachable, int32(first), edges)
			}
		}
	}
}

func alsoStranded(count int) string {
	switch count {
	case 0:
		return ""
	case 1:
		return " or to the state after it"
	}
	return fmt.Sprintf(" or to the %d states after it", count)
}

func (l *linter) offerToReconnect(f *finding, model *syntax.Model, reachable []bool, first int32, edges []*syntax.Edge) {
	var respelt, removed []diag.Edit
	meant := l.stateMeantBy(model, reachable, model.States[first])
	for _, edge := range slices.SortedFunc(slices.Values(edges), func(a, b *syntax.Edge) int {
		return a.Range.Start - b.Range.Start
	}) {
		removed = append(removed, l.removeItem(edge.Range))
		for _, end := range []syntax.StateRef{edge.From, edge.To} {
			if end.Index == first {
				respelt = append(respelt, replace(end.Range(), meant))
			}
		}
	}
	if meant != "" && len(respelt) > 0 {
		f.Message += "; did you mean " + meant + "?"
		f.fix("Change to "+meant+", so that commits can take these edges", respelt...)
	}
	if canLoseEdges(model) && len(removed) > 0 {
		f.fix("Remove the edges from here on, which no commit reaches", removed...)
	}
}

// stateMeantBy returns the reachable state that a name misspells, or "". Numbered names are all close to each other.
func (l *linter) stateMeantBy(model *syntax.Model, reachable []bool, name string) string {
	numbered := strings.TrimRight(name, "0123456789") != name
	if len(name) < 4 || numbered || !l.afford(costOfSpelling*len(reachable)) {
		return ""
	}
	var known []string
	for state, reached := range reachable {
		if reached {
			known = append(known, model.States[state])
		}
	}
	return text.Suggest(name, known)
}
