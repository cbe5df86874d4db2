package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/random"
	"github.com/synthls/synthls/modality/syntax"
)

func TestAMarginAndAWeakenedGraphAgreeWithANewGraph(t *testing.T) {
	counts := map[check.Verdict]int{}
	for seed := range uint64(3000) {
		atoms := random.New(seed).Some(4, slices.Concat(random.Atoms()...))
		w := random.New(seed, append(atoms, "modifies(/m)", "modifies(/n.num)")...)
		formula := w.Pick(w.Formula(3), "always(["+w.Labels(2)+"] false)", "always(<"+w.Labels(1)+"> true)")
		file, _ := syntax.Parse(w.Model() + "\nformula f { " + formula + " }")
		model, setup, theory := file.Models[0], w.Setup(), []check.Theory{check.Network, check.Standard}[seed%4/3]
		graph := check.NewGraph(model, theory)
		place := check.Place{States: []int{graph.Start()}, Data: new(commit.Data).After(&setup)}
		if graph.Problem() != "" || !graph.Bind(place).Holds(t.Context(), file.Formulas[0]) {
			continue
		}
		margin := graph.Bind(place).Margin(t.Context(), file.Formulas[0])
		for edge := range model.Edges {
			for i := range model.Labels(&model.Edges[edge]) {
				labels := slices.Delete(slices.Clone(model.Labels(&model.Edges[edge])), i, i+1)
				changed, shared := graph.Weakened(edge, labels)
				want := check.NewGraph(changed, theory).Bind(place).Verdict(t.Context(), file.Formulas[0])
				quick := margin.Verdict(t.Context(), edge, labels)
				counts[quick]++
				if got := shared.Bind(place).Verdict(t.Context(), file.Formulas[0]); got != want || quick != check.Undecided && quick != want {
					t.Fatalf("seed %d, without label %d of edge %d: want %v, got %v and %v\n%s", seed, i, edge, want, got, quick, file.Text)
				}
			}
		}
	}
	if min(counts[check.Holds], counts[check.Fails], counts[check.Undecided]) < 10 {
		t.Errorf("too few have each answer: %v", counts)
	}
}

func TestTheCandidatesIncludeEveryEdgeThatACommitTakes(t *testing.T) {
	var taken, leftOut int
	for seed := range uint64(200) {
		w := random.New(seed, slices.Concat(random.Atoms()...)...)
		var edges strings.Builder
		for range 3 * commit.WorthIndexing {
			fmt.Fprintf(&edges, "s --> s: +%s %s\n", w.Pick(slices.Concat(random.Atoms()...)...), w.Labels(1))
		}
		file, _ := syntax.Parse("model M {\n" + edges.String() + "}")
		setup, graph := w.Setup(), check.NewGraph(file.Models[0], check.Network)
		model, graph := graph.Weakened(0, nil)
		c, data := w.Commit(3), new(commit.Data).After(&setup)
		candidates := slices.Collect(graph.Candidates(0, &c, data))
		for edge := range graph.Leaving(0) {
			switch takes, listed := c.Takes(model.Labels(&model.Edges[edge]), data), slices.Contains(candidates, edge); {
			case takes && !listed:
				t.Fatalf("seed %d: %v takes %s", seed, c, syntax.LabelText(model.Labels(&model.Edges[edge])))
			case takes:
				taken++
			case !listed:
				leftOut++
			}
		}
	}
	if min(taken, leftOut) < 500 {
		t.Errorf("only %d edges were taken, and %d left out", taken, leftOut)
	}
}
