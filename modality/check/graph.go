package check

import (
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/synthls/synthls/modality/commit"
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

	sets    [][]theory.Lit // by label set, so the theory is asked once for all edges that are labelled alike
	live    []bool         // by label set: whether its labels can be true together
	used    []bool         // by label set: whether a live edge has it
	out, in adjacency

	usages   []usage // by label set; nil if the model has no path variables
	states   func() map[string]int
	textbook func() *Graph // the same model under Standard
	// index has the edges of a state by what they need. It does not know the labels of those that Weakened has changed.
	index    func(state int) *commit.Index
	weakened []int

	// These are set in a graph that is seen from a place, under Network.
	copies     []int32     // the states that have a copy; the copies are numbered after the model's states
	situations []situation // by set
}

func (g *Graph) size() int { return len(g.model.States) + len(g.copies) }

func (g *Graph) isCopy(state int32) bool { return int(state) >= len(g.model.States) }

// original returns the model's state that a state is, or is a copy of.
func (g *Graph) original(state int32) int32 {
	if g.isCopy(state) {
		return g.copies[int(state)-len(g.model.States)]
	}
	return state
}

// arrival returns where a rule that binds at one of the model's states is checked.
func (g *Graph) arrival(state int) int32 {
	if index := slices.Index(g.copies, int32(state)); index >= 0 {
		return int32(len(g.model.States) + index)
	}
	return int32(state)
}

func (g *Graph) name(state int32) string { return g.model.States[g.original(state)] }

// NewGraph prepares a model that syntax.Parse returned.
func NewGraph(model *syntax.Model, t Theory) *Graph {
	table := theory.New(t)
	table.Expect(len(model.LabelSets))
	return newGraph(model, table, make([][]theory.Lit, len(model.LabelSets)))
}

// newGraph takes the literals of each set of labels, or nil for those that it is to read.
func newGraph(model *syntax.Model, table *theory.Table, sets [][]theory.Lit) *Graph {
	g := &Graph{model: model, table: table, sets: sets}
	g.states = sync.OnceValue(func() map[string]int {
		states := make(map[string]int, len(model.States))
		for index, name := range model.States {
			states[name] = index
		}
		return states
	})
	g.textbook = sync.OnceValue(func() *Graph { return NewGraph(model, Standard) })
	var indexes sync.Map
	g.index = func(state int) *commit.Index {
		index, known := indexes.Load(state)
		if !known {
			index, _ = indexes.LoadOrStore(state, g.indexOf(state))
		}
		return index.(*commit.Index)
	}
	g.readLabels()
	links := make([]link, 0, len(model.Edges))
	for i := range model.Edges {
		if edge := &model.Edges[i]; g.live[edge.LabelSet] {
			links = append(links, link{edge.From.Index, arc{edge.To.Index, edge.LabelSet, int32(i)}})
		}
	}
	g.connect(bothWays(g.size(), links))
	g.findStart()
	if model.Broken {
		g.problem = fmt.Sprintf("model %s has a syntax error", model.Title())
	}
	return g
}

// readLabels asks the theory about each label set.
func (g *Graph) readLabels() {
	g.live = make([]bool, len(g.sets))
	for set, labels := range g.model.LabelSets {
		if len(labels) > core.MaxLabels {
			first := slices.IndexFunc(g.model.Edges, func(e syntax.Edge) bool { return int(e.LabelSet) == set })
			g.live[set], g.problem = true, fmt.Sprintf("%s has more than the limit of %d labels", g.EdgeName(first), core.MaxLabels)
			continue
		}
		if g.sets[set] == nil {
			g.sets[set] = g.table.Literals(labels)
		}
		g.live[set] = g.table.Admits(g.sets[set])
		if u := usageOf(labels); u.variables != nil {
			if g.usages == nil {
				g.usages = make([]usage, len(g.sets))
			}
			for i, label := range labels {
				if !hasHole(label) {
					u.unholed = append(u.unholed, g.sets[set][i])
				}
			}
			g.usages[set] = u
		}
	}
	if slices.ContainsFunc(g.usages, func(u usage) bool { return u.holes != 0 }) {
		g.readHoles()
	}
}

// readHoles finds out whether some naming lets a commit take each edge that has a hole.
func (g *Graph) readHoles() {
	x, table := newExpansion(g, nil, nil), g.table.Extend()
	for labelSet, u := range g.usages {
		if u.holes == 0 {
			continue
		}
		g.live[labelSet] = false
		x.instances(table, int32(labelSet), nil, false, func([]theory.Lit) bool {
			g.live[labelSet] = true
			return false
		})
		if x.left < 0 {
			g.live[labelSet], g.problem = true, errExpansion.Error()
		}
	}
}

func (g *Graph) connect(out, in adjacency) {
	g.used = make([]bool, len(g.sets))
	for _, a := range out.arcs {
		g.used[a.set] = true
	}
	g.out, g.in = out, in
}

func (g *Graph) findStart() {
	model := g.model
	switch {
	case len(model.Initials) > 0:
		g.start = model.Initials[len(model.Initials)-1].Index
	case len(model.Edges) == 0:
		g.start, g.problem = -1, fmt.Sprintf("model %s has no states", model.Title())
	default:
		g.start = FirstSource(model, model.Parts)
	}
}

// FirstSource returns the start of a model that has edges and no "initial": the first source of an edge that no edge
// enters, or else the first source. The edges of the given parts count as coming first.
func FirstSource(model *syntax.Model, parts []syntax.Part) int32 {
	entered := make([]bool, len(model.States))
	for i := range model.Edges {
		entered[model.Edges[i].To.Index] = true
	}
	first := int32(-1)
	for _, part := range append(slices.Clip(parts), syntax.Part{End: len(model.Edges)}) {
		for i := part.First; i < part.End; i++ {
			source := model.Edges[i].From.Index
			if !entered[source] {
				return source
			}
			if first < 0 {
				first = source
			}
		}
	}
	return first
}

// Start returns the index in the model's States of its start state, or -1 if it has no states.
func (g *Graph) Start() int { return int(g.start) }

// State returns the index of the state with the given name.
func (g *Graph) State(name string) (index int, known bool) {
	index, known = g.states()[name]
	return index, known
}

// Live reports whether any commit can take the model's edge with the given index.
func (g *Graph) Live(edge int) bool { return g.live[g.model.Edges[edge].LabelSet] }

// Problem returns why nothing can be decided on the model, or "".
func (g *Graph) Problem() string { return g.problem }

// Names returns the names of states.
func (g *Graph) Names(states []int) []string {
	names := make([]string, len(states))
	for i, state := range states {
		names[i] = g.model.States[state]
	}
	return names
}

// Leaving yields the live edges from a state, in source order.
func (g *Graph) Leaving(state int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, a := range g.out.of(int32(state)) {
			if !yield(int(a.edge)) {
				return
			}
		}
	}
}

// Candidates is Leaving without most of the edges that a commit cannot take, given the data before it.
func (g *Graph) Candidates(state int, c *commit.Commit, data *commit.Data) iter.Seq[int] {
	arcs := g.out.of(int32(state))
	if len(arcs) < commit.WorthIndexing {
		return g.Leaving(state)
	}
	edges := g.index(state).For(c, data)
	for i, position := range edges {
		edges[i] = int(arcs[position].edge)
	}
	for _, edge := range g.weakened {
		if at, found := slices.BinarySearch(edges, edge); !found && int(g.model.Edges[edge].From.Index) == state {
			edges = slices.Insert(edges, at, edge)
		}
	}
	return slices.Values(edges)
}

func (g *Graph) indexOf(state int) *commit.Index {
	var lists [][]commit.Need
	for _, a := range g.out.of(int32(state)) {
		lists = append(lists, commit.NeedsOf(g.model.LabelSets[a.set]))
	}
	return commit.NewIndex(lists)
}

// Reachable reports, by state, whether live edges lead there from the start.
func (g *Graph) Reachable() []bool {
	if g.start < 0 {
		return make([]bool, len(g.model.States))
	}
	return g.ReachableFrom([]int{int(g.start)})
}

// ReachableFrom is Reachable from any of some states.
func (g *Graph) ReachableFrom(states []int) []bool {
	reached := make([]bool, g.size())
	queue := make([]int32, 0, len(reached))
	for _, state := range states {
		reached[state], queue = true, append(queue, int32(state))
	}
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

// EdgeName tells an edge from its parallels by its line.
func (g *Graph) EdgeName(index int) string {
	edge := &g.model.Edges[index]
	return fmt.Sprintf("the edge %s -> %s (line %d)",
		g.model.States[edge.From.Index], g.model.States[edge.To.Index], g.model.Line(edge))
}
