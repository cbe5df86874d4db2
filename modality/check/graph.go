package check

import (
	"fmt"
	"slices"
	"sync"

	"github.com/synthls/synthls/internal/text"
	"github.com/synthls/synthls/modality/internal/core"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// Graph is a model made ready for checking. It never changes, so checks may share it.
type Graph struct {
	model   *syntax.Model
	table   *theory.Table
	start   int32
	problem string // why nothing can be decided on this model

	// Edges that are labelled alike share one label set, so the theory is asked once for all of them.
	sets    [][]theory.Lit
	setOf   []int32 // by edge; dead if its labels contradict each other
	out, in adjacency

	lines  func() *text.Lines
	states func() map[string]int
}

const dead = -1

// arc is a live edge as seen from one end.
type arc struct {
	state int32 // at the other end
	set   int32
	edge  int32
}

// adjacency holds the arcs of all states in one array, each state's in source order.
type adjacency struct {
	first []int32
	arcs  []arc
}

func (a *adjacency) of(state int32) []arc { return a.arcs[a.first[state]:a.first[state+1]] }

// NewGraph prepares a model that syntax.Parse returned.
func NewGraph(model *syntax.Model, t Theory) *Graph {
	g := &Graph{model: model, table: theory.New(t), setOf: make([]int32, len(model.Edges))}
	g.lines = sync.OnceValue(func() *text.Lines { return text.NewLines(model.Source) })
	g.states = sync.OnceValue(func() map[string]int {
		states := make(map[string]int, len(model.States))
		for index, name := range model.States {
			states[name] = index
		}
		return states
	})
	g.link(g.readEdges())
	g.findStart()
	if model.Broken {
		g.problem = fmt.Sprintf("model %s has a syntax error", model.Title())
	}
	return g
}

// readEdges gives each edge its label set, and returns its two states.
func (g *Graph) readEdges() (ends [][2]int32) {
	g.sets, ends = [][]theory.Lit{nil}, make([][2]int32, len(g.model.Edges))
	written := map[string]int32{}
	for i := range g.model.Edges {
		edge := &g.model.Edges[i]
		if ends[i] = [2]int32{edge.From.Index, edge.To.Index}; len(edge.Labels) == 0 {
			continue
		}
		spelling := g.model.Source[edge.To.Range().End:edge.Range.End]
		set, known := written[spelling]
		if !known {
			set = g.addSet(i, edge.Labels)
			written[spelling] = set
		}
		g.setOf[i] = set
	}
	return ends
}

func (g *Graph) addSet(edge int, labels []syntax.Label) int32 {
	if len(labels) > core.MaxLabels {
		g.problem = fmt.Sprintf("%s has more than the limit of %d labels", g.edgeName(edge), core.MaxLabels)
		return 0
	}
	for _, label := range labels {
		if path := theory.Variable(label.Args); path != nil && g.problem == "" {
			g.problem = fmt.Sprintf("%s has a path variable in %s, and only fixed paths can be checked",
				g.edgeName(edge), path.Text)
		}
	}
	lits := g.table.Literals(labels)
	if !g.table.Consistent(lits) {
		return dead
	}
	g.sets = append(g.sets, lits)
	return int32(len(g.sets) - 1)
}

// link sorts the live edges by source and by target, by counting. Each first is kept one place ahead until it is done.
func (g *Graph) link(ends [][2]int32) {
	n := len(g.model.States)
	out, in := make([]int32, n+2), make([]int32, n+2)
	for i, end := range ends {
		if g.setOf[i] != dead {
			out[end[0]+2]++
			in[end[1]+2]++
		}
	}
	for state := range n {
		out[state+2] += out[state+1]
		in[state+2] += in[state+1]
	}
	g.out, g.in = adjacency{out[:n+1], make([]arc, out[n+1])}, adjacency{in[:n+1], make([]arc, in[n+1])}
	for i, end := range ends {
		if from, to, set := end[0], end[1], g.setOf[i]; set != dead {
			g.out.arcs[out[from+1]], g.in.arcs[in[to+1]] = arc{to, set, int32(i)}, arc{from, set, int32(i)}
			out[from+1]++
			in[to+1]++
		}
	}
}

func (g *Graph) findStart() {
	model := g.model
	switch {
	case len(model.Initials) > 0:
		g.start = model.Initials[0].Index
		for _, other := range model.Initials {
			if other.Index != g.start {
				g.problem = fmt.Sprintf("model %s names both %s and %s as initial; keep one",
					model.Title(), model.States[g.start], model.States[other.Index])
			}
		}
	case len(model.Edges) == 0:
		g.start, g.problem = -1, fmt.Sprintf("model %s has no states", model.Title())
	default:
		// Without "initial", states are numbered as edges mention them, and one that no edge enters is a source.
		entered := make([]bool, len(model.States))
		for i := range model.Edges {
			entered[model.Edges[i].To.Index] = true
		}
		g.start = int32(max(slices.Index(entered, false), 0))
	}
}

// Start returns the index in the model's States of its start state, or -1 if it has no states.
func (g *Graph) Start() int { return int(g.start) }

// State returns the index of the state with the given name.
func (g *Graph) State(name string) (index int, known bool) {
	index, known = g.states()[name]
	return index, known
}

// Live reports whether any commit can take the model's edge with the given index.
func (g *Graph) Live(edge int) bool { return g.setOf[edge] != dead }

// Reachable reports, by state, whether live edges lead there from the start.
func (g *Graph) Reachable() []bool {
	reached := make([]bool, len(g.model.States))
	if g.start < 0 {
		return reached
	}
	reached[g.start] = true
	queue := append(make([]int32, 0, len(reached)), g.start)
	for i := 0; i < len(queue); i++ {
		for _, a := range g.out.of(queue[i]) {
			if !reached[a.state] {
				reached[a.state] = true
				queue = append(queue, a.state)
			}
		}
	}
	return reached
}

// edgeName tells an edge from its parallels by its line.
func (g *Graph) edgeName(index int) string {
	edge := &g.model.Edges[index]
	return fmt.Sprintf("the edge %s -> %s (line %d)",
		g.model.States[edge.From.Index], g.model.States[edge.To.Index], g.lines().Index(edge.Range.Start)+1)
}
