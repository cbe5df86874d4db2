package history

import (
	"slices"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/syntax"
)

// State is a contract after some commits. It never changes, so any number of goroutines may go on from it, and the
// states that follow share most of its memory.
type State struct {
	// Model and Graph are nil until a model is posted. Until then anything goes.
	Model *syntax.Model
	Graph *check.Graph
	// States are those of the model that the contract may be in, sorted.
	States []int
	// Edges are those of the model that the last commit took.
	Edges []int
	Data  *commit.Data

	last     *link
	arrivals []Arrival
	sketch   bool
	texts    *texts
}

// link is a commit with all those before it.
type link struct {
	Entry
	index  int
	parent *link
	gas    textGas
}

func (l *link) next(entry Entry) *link {
	if l == nil {
		return &link{Entry: entry, gas: textGas{}.after(&entry.Commit)}
	}
	return &link{Entry: entry, index: l.index + 1, parent: l, gas: l.gas.after(&entry.Commit)}
}

// Arrival is where the rules that one commit added bind on a model.
type Arrival struct {
	check.Place
	Entry Entry
	Index int // how many commits came before
}

// Empty returns a contract with no commit.
func Empty() *State { return &State{Data: &commit.Data{}, texts: &texts{}} }

// Start returns a contract with no commit that a model already governs. The model must have states.
func Start(model *syntax.Model, graph *check.Graph) *State {
	s := Empty()
	s.Model, s.Graph, s.States = model, graph, []int{graph.Start()}
	return s
}

// Sketch is Start for a model that no network could run. Step only follows its edges, and reads no posted model or rule.
func Sketch(model *syntax.Model, graph *check.Graph, data *commit.Data) *State {
	s := Start(model, graph)
	s.Data, s.sketch = data, true
	return s
}

// At returns the same contract as if it were in other states of its model, with other data.
func (s *State) At(place check.Place) *State {
	moved := *s
	moved.States, moved.Data, moved.Edges = place.States, place.Data, nil
	return &moved
}

// Place returns where a rule would bind if the last commit had added it.
func (s *State) Place() check.Place { return check.Place{States: s.States, Data: s.Data} }

// Len returns the number of commits so far.
func (s *State) Len() int {
	if s.last == nil {
		return 0
	}
	return s.last.index + 1
}

// Entries returns the commits so far, oldest first.
func (s *State) Entries() []Entry {
	entries := make([]Entry, s.Len())
	for l := s.last; l != nil; l = l.parent {
		entries[l.index] = l.Entry
	}
	return entries
}

// Arrivals returns one for each commit that added a rule, oldest first.
func (s *State) Arrivals() []Arrival { return slices.Clip(s.arrivals) }

// ArrivalOf returns where the rules bind that were added by the commit with an index.
func (s *State) ArrivalOf(index int) (place check.Place, found bool) {
	i, found := slices.BinarySearchFunc(s.arrivals, index, func(a Arrival, index int) int { return a.Index - index })
	if !found {
		return place, false
	}
	return s.arrivals[i].Place, true
}

// StateNames returns the names of States. The list is empty, and not nil, without a model.
func (s *State) StateNames() []string {
	if s.Model == nil {
		return []string{}
	}
	return s.Graph.Names(s.States)
}
