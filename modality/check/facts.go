package check

import (
	"encoding/binary"
	"slices"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/theory"
)

// The validator checks a rule from a copy of the state that its commit reaches. It knows the stored data there, and
// carries that knowledge, as facts, along the edges that do not overwrite it.

// situation is what the validator knows where an edge is taken.
type situation struct {
	labelSet int32 // of the model
	facts    *theory.Facts
	data     *commit.Data // only at a copy
}

// seenFrom returns the graph on which rules that bind at some states are checked. Each set of labels in it is one of the
// model's in one situation.
func (g *Graph) seenFrom(states []int, data *commit.Data) *Graph {
	if g.table.Kind() != Network || g.problem != "" {
		return g
	}
	view := *g
	view.table = g.table.Extend()
	for _, state := range states {
		view.copies = append(view.copies, int32(state))
	}
	// The validator first lets contradicted edges spoil the facts too, and so may know less; that order is kept.
	flow := newFlow(&view, g, data)
	for {
		flow.spread()
		if out, settled := flow.arcs(data); settled {
			view.connect(out, out.reversed())
			return &view
		}
	}
}

// memo keeps a value for each set of labels under each set of facts. It is asked for every edge, and most labels meet
// only one set of facts, so that one is kept out of the map.
type memo[V any] struct {
	first  []memoEntry[V] // by set of labels
	others map[memoKey]V
}

type memoEntry[V any] struct {
	known bool
	facts *theory.Facts
	value V
}

type memoKey struct {
	set   int32
	facts *theory.Facts
}

func (m *memo[V]) get(set int32, facts *theory.Facts, compute func() V) V {
	for int(set) >= len(m.first) {
		m.first = append(m.first, memoEntry[V]{})
	}
	first := &m.first[set]
	if !first.known {
		*first = memoEntry[V]{true, facts, compute()}
	}
	if first.facts == facts {
		return first.value
	}
	value, known := m.others[memoKey{set, facts}]
	if !known {
		if m.others == nil {
			m.others = map[memoKey]V{}
		}
		value = compute()
		m.others[memoKey{set, facts}] = value
	}
	return value
}

// flow finds the facts of each state: what all its ways in carry.
type flow struct {
	view, model *Graph
	space       *theory.FactSpace
	seed        *theory.Facts
	facts       []*theory.Facts // by state
	reached     []bool          // by state

	// Edges that carry alike share a number, of which 0 is for those that carry nothing.
	carrierOf []int32 // by set of labels
	carriers  [][]theory.Lit
	carried   memo[*theory.Facts]

	dropped map[[2]int32]bool // by state and set: the edges that contradict the facts of their source
	about   []theory.Lit
}

// contradicted stands for a set of labels that cannot hold together with the facts.
const contradicted = -1

func newFlow(view, model *Graph, data *commit.Data) *flow {
	f := &flow{view: view, model: model, carrierOf: make([]int32, len(model.sets)), carriers: [][]theory.Lit{nil}, dropped: map[[2]int32]bool{}}
	if model.usages != nil { // a model with variables gets no facts
		return f
	}
	seed := f.stored(data)
	possible, numbers := slices.Clone(seed), map[string]int32{"": 0}
	var key []byte
	for set, labels := range model.sets {
		carriers := view.table.Carriers(labels)
		key = key[:0]
		for _, lit := range carriers {
			key = binary.AppendVarint(key, int64(lit))
		}
		number, known := numbers[string(key)]
		if !known {
			number, f.carriers = int32(len(f.carriers)), append(f.carriers, carriers)
			numbers[string(key)], possible = number, append(possible, view.table.Gives(labels)...)
		}
		f.carrierOf[set] = number
	}
	f.space = view.table.NewFactSpace(possible)
	f.seed = f.space.Of(seed)
	return f
}

// stored returns the value, or absence, of each path that the model's labels mention.
func (f *flow) stored(data *commit.Data) (facts []theory.Lit) {
	if data.Uncertain {
		return nil
	}
	f.view.table.Expect(f.model.table.Len())
	seenLit, seenPath := make([]bool, 2*f.model.table.Len()), make(map[string]bool, f.model.table.Len())
	for _, lit := range slices.Concat(f.model.sets...) {
		if seenLit[lit] {
			continue
		}
		seenLit[lit] = true
		for _, path := range f.model.table.Mentions(lit) {
			if seenPath[path] {
				continue
			}
			seenPath[path] = true
			value, present := data.Read(path)
			if fact, known := f.view.table.Stored(path, value, present); known {
				facts = append(facts, fact)
			}
		}
	}
	return facts
}

// arcs gives the view its sets, and returns its edges. They are settled unless one more has had to be dropped.
func (f *flow) arcs(data *commit.Data) (out adjacency, settled bool) {
	view, before := f.view, len(f.dropped)
	view.sets, view.situations = make([][]theory.Lit, 0, len(f.model.sets)), make([]situation, 0, len(f.model.sets))
	room := len(f.model.out.arcs)
	for _, state := range view.copies {
		room += len(f.model.out.of(state))
	}
	out = adjacency{make([]int32, view.size()+1), make([]arc, 0, room)}
	var sets [2]memo[int32] // by whether the source is a copy
	for from := range int32(view.size()) {
		facts, known, stored := f.facts[from], &sets[0], (*commit.Data)(nil)
		if view.isCopy(from) {
			known, stored = &sets[1], data
		}
		for _, a := range f.arcsOf(from) {
			set := known.get(a.set, facts, func() int32 { return f.situate(situation{a.set, facts, stored}) })
			if set == contradicted {
				f.dropped[[2]int32{from, a.set}] = true
			} else {
				out.arcs = append(out.arcs, arc{a.state, set, a.edge})
			}
		}
		out.first[from+1] = int32(len(out.arcs))
	}
	return out, len(f.dropped) == before
}

// situate adds a set to the view. Facts that clash among themselves belong to no run, and rule out nothing.
func (f *flow) situate(s situation) int32 {
	view, labels := f.view, f.model.sets[s.labelSet]
	f.about = view.table.About(f.about[:0], s.facts, labels)
	if !view.table.Compatible(f.about, labels) && view.table.Consistent(f.about) {
		return contradicted
	}
	view.sets, view.situations = append(view.sets, labels), append(view.situations, s)
	return int32(len(view.sets) - 1)
}

// spread starts from all that the copies know, and forgets until every edge that is not dropped agrees.
func (f *flow) spread() {
	size, model := f.view.size(), f.view.model
	f.facts, f.reached = make([]*theory.Facts, size), make([]bool, size)
	if f.space == nil {
		return
	}
	queue, waiting := make([]int32, 0, size), make([]bool, size)
	enqueue := func(state int32) {
		if !waiting[state] {
			waiting[state], queue = true, append(queue, state)
		}
	}
	for state := len(model.States); state < size; state++ {
		f.facts[state], f.reached[state] = f.seed, true
		enqueue(int32(state))
	}
	// People mostly write edges in the order in which they are taken, so in that order few states are visited twice.
	for i := range model.Edges {
		enqueue(model.Edges[i].From.Index)
	}
	for i := 0; i < len(queue); i++ {
		from := queue[i]
		waiting[from] = false
		if !f.reached[from] {
			continue
		}
		for _, a := range f.arcsOf(from) {
			known, reached := f.facts[a.state], f.reached[a.state]
			if reached && known == nil || len(f.dropped) > 0 && f.dropped[[2]int32{from, a.set}] {
				continue
			}
			kept := f.carry(a.set, f.facts[from])
			if reached && kept != known {
				kept = f.space.Common(known, kept)
			}
			if !reached || kept != known {
				f.facts[a.state], f.reached[a.state] = kept, true
				enqueue(a.state)
			}
		}
	}
}

func (f *flow) arcsOf(state int32) []arc { return f.model.out.of(f.view.original(state)) }

// carry returns the facts after an edge, whether or not it can be taken.
func (f *flow) carry(set int32, facts *theory.Facts) *theory.Facts {
	number := f.carrierOf[set]
	if number == 0 {
		return nil
	}
	return f.carried.get(number, facts, func() *theory.Facts { return f.space.After(facts, f.carriers[number]) })
}
