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
	spelling int32
	facts    theory.Facts
	data     *commit.Data // only at a copy
}

// seenFrom returns the graph on which rules that bind at some states are checked. Each set of labels in it is one
// spelling in one situation.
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
	flow := newFlow(&view, g)
	seed := flow.number(view.seed(g, data))
	for {
		flow.spread(seed)
		if out, settled := flow.arcs(data); settled {
			view.connect(out, out.reversed())
			return &view
		}
	}
}

// memo keeps a number for each set of labels under each list of facts. It is asked for every edge, and most sets meet
// only one list, so that one is kept out of the map.
type memo struct {
	first  []struct{ facts, value int32 } // by set; facts is one more than the list's number, so that zero means none
	others map[[2]int32]int32
}

func (m *memo) get(set, facts int32, compute func() int32) int32 {
	for int(set) >= len(m.first) {
		m.first = append(m.first, struct{ facts, value int32 }{})
	}
	first := &m.first[set]
	if facts = max(facts, 0) + 1; first.facts == 0 {
		first.facts, first.value = facts, compute()
	}
	if first.facts == facts {
		return first.value
	}
	value, known := m.others[[2]int32{set, facts}]
	if !known {
		if value = compute(); m.others == nil {
			m.others = map[[2]int32]int32{}
		}
		m.others[[2]int32{set, facts}] = value
	}
	return value
}

// seed returns the value, or absence, of each path that the model's labels mention.
func (g *Graph) seed(model *Graph, data *commit.Data) (facts []theory.Lit) {
	if model.usages != nil || data.Uncertain {
		return nil
	}
	seen := map[string]bool{}
	for _, lit := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(model.sets...)))) {
		for _, path := range model.table.Mentions(lit) {
			if seen[path] {
				continue
			}
			seen[path] = true
			value, present := data.Read(path)
			if fact, known := g.table.Stored(path, value, present); known {
				facts = append(facts, fact)
			}
		}
	}
	slices.Sort(facts)
	return slices.Compact(facts)
}

// flow finds the facts of each state: what all its ways in carry. Lists of facts are numbered, as few differ.
type flow struct {
	view, model *Graph
	lists       [][]theory.Lit // the first is empty
	numbers     map[string]int32
	facts       []int32 // by state
	carriers    []int32 // by set: the list of those of its labels that decide what it carries
	indexes     map[int32]theory.Facts

	dropped map[[2]int32]bool // by state and set: the edges that contradict the facts of their source

	carried, shared memo
}

// unreached is the facts of a state that no run comes to.
const unreached = -1

// contradicted stands for a set of labels that cannot hold together with the facts.
const contradicted = -1

func newFlow(view, model *Graph) *flow {
	f := &flow{view: view, model: model, numbers: map[string]int32{}, indexes: map[int32]theory.Facts{}, dropped: map[[2]int32]bool{}}
	f.number(nil)
	f.carriers = make([]int32, len(model.sets))
	for set := 0; set < len(model.sets) && model.usages == nil; set++ {
		f.carriers[set] = f.number(view.table.Carriers(model.sets[set]))
	}
	return f
}

// arcs gives the view its sets, and returns its edges. They are settled unless one more has had to be dropped.
func (f *flow) arcs(data *commit.Data) (out adjacency, settled bool) {
	view, before := f.view, len(f.dropped)
	view.sets, view.situations = nil, nil
	room := len(f.model.out.arcs)
	for _, state := range view.copies {
		room += len(f.model.out.of(state))
	}
	out = adjacency{make([]int32, view.size()+1), make([]arc, 0, room)}
	var sets [2]memo // by whether the source is a copy
	for from := range int32(view.size()) {
		facts, known, stored := f.facts[from], &sets[0], (*commit.Data)(nil)
		if view.isCopy(from) {
			known, stored = &sets[1], data
		}
		for _, a := range f.arcsOf(from) {
			set := known.get(a.set, facts, func() int32 { return f.situate(f.model.sets[a.set], situation{a.set, f.index(facts), stored}) })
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
func (f *flow) situate(labels []theory.Lit, s situation) int32 {
	view := f.view
	if about := view.table.About(s.facts, labels); !view.table.Compatible(about, labels) && view.table.Consistent(about) {
		return contradicted
	}
	view.sets, view.situations = append(view.sets, labels), append(view.situations, s)
	return int32(len(view.sets) - 1)
}

// spread starts from all that the copies know, and forgets until every edge that is not dropped agrees.
func (f *flow) spread(seed int32) {
	size, model := f.view.size(), f.view.model
	f.facts = slices.Repeat([]int32{unreached}, size)
	queue, waiting := make([]int32, 0, size), make([]bool, size)
	enqueue := func(state int32) {
		if !waiting[state] {
			waiting[state], queue = true, append(queue, state)
		}
	}
	for state := len(model.States); state < size; state++ {
		f.facts[state] = seed
		enqueue(int32(state))
	}
	// People mostly write edges in the order in which they are taken, so in that order few states are visited twice.
	for i := range model.Edges {
		enqueue(model.Edges[i].From.Index)
	}
	for i := 0; i < len(queue); i++ {
		from := queue[i]
		if waiting[from] = false; f.facts[from] == unreached {
			continue
		}
		for _, a := range f.arcsOf(from) {
			if f.facts[a.state] == 0 || len(f.dropped) > 0 && f.dropped[[2]int32{from, a.set}] {
				continue
			}
			if kept := f.common(f.facts[a.state], f.carry(a.set, f.facts[from])); kept != f.facts[a.state] {
				f.facts[a.state] = kept
				enqueue(a.state)
			}
		}
	}
}

func (f *flow) arcsOf(state int32) []arc { return f.model.out.of(f.view.original(state)) }

func (f *flow) number(facts []theory.Lit) int32 {
	key := make([]byte, 0, 256)
	for _, lit := range facts {
		key = binary.AppendVarint(key, int64(lit))
	}
	number, known := f.numbers[string(key)]
	if !known {
		number = int32(len(f.lists))
		f.numbers[string(key)], f.lists = number, append(f.lists, facts)
	}
	return number
}

// carry returns the facts after an edge, whether or not it can be taken.
func (f *flow) carry(set, facts int32) int32 {
	carriers := f.carriers[set]
	if carriers == 0 {
		return 0
	}
	return f.carried.get(carriers, facts, func() int32 { return f.number(f.view.table.Carried(f.lists[facts], f.lists[carriers])) })
}

func (f *flow) index(facts int32) theory.Facts {
	if facts > 0 && f.indexes[facts] == nil {
		f.indexes[facts] = f.view.table.Index(f.lists[facts])
	}
	return f.indexes[facts]
}

func (f *flow) common(a, b int32) int32 {
	if a == unreached || a == b || b == 0 {
		return b
	}
	return f.shared.get(a, b, func() int32 {
		return f.number(slices.DeleteFunc(slices.Clone(f.lists[a]), func(lit theory.Lit) bool {
			_, shared := slices.BinarySearch(f.lists[b], lit)
			return !shared
		}))
	})
}
