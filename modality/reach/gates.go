package reach

import (
	"iter"
	"slices"

	"github.com/synthls/synthls/modality/commit"
)

// place is where a contract is, apart from its data.
type place struct {
	state  int // of today's model, or anyModel
	duties *duties
}

// anyModel is the state of a contract whose model the signers have replaced. They can have written the new one to allow
// whatever they do next, so only the rules hold them back.
const anyModel = -1

// gate is one way for a commit to be accepted at a place.
type gate struct {
	edge int // of today's model, or anyModel
	lits []lit
	bans banSet
	to   place
}

// gates are some of those of one place.
type gates struct {
	onEdges, onNewModel []gate

	// The rest is filled when a goal is first put to many gates. The numbers are into onEdges.
	byEdge map[int][]int
	byDeed map[lit][]int
	shared []lit // by all of them
}

func (list *gates) all() iter.Seq[gate] {
	return func(yield func(gate) bool) {
		for _, part := range [][]gate{list.onEdges, list.onNewModel} {
			for _, through := range part {
				if !yield(through) {
					return
				}
			}
		}
	}
}

func (list *gates) add(through gate) {
	if through.edge == anyModel {
		list.onNewModel = append(list.onNewModel, through)
	} else {
		list.onEdges = append(list.onEdges, through)
	}
}

// mostTriggers bounds the triggers that are told apart at one place. The others are taken never to be met.
const mostTriggers = 4

// gatesAt returns a gate for each edge and for a new model, and for each choice of the triggers that a commit meets.
func (s *space) gatesAt(at place) *gates {
	if list := s.gates[at]; list != nil {
		return list
	}
	list, triggers := &gates{}, at.duties.triggers[:min(len(at.duties.triggers), mostTriggers)]
	for choice := range 1 << len(triggers) {
		var met []*duty
		var unmet [][]lit
		for i, trigger := range triggers {
			if choice&(1<<i) != 0 {
				met = append(met, trigger)
			} else {
				unmet = append(unmet, s.cases[trigger]...)
			}
		}
		next, avoided := s.book.following(at.duties, met), s.banning(unmet)
		replaced := gate{edge: anyModel, bans: slices.Concat(s.bansOf(at.duties), avoided), to: place{anyModel, next}}
		if at.state != anyModel {
			replaced.lits = []lit{s.method("MODEL")}
			for index := range s.start.Graph.Leaving(at.state) {
				edge := &s.start.Model.Edges[index]
				for _, lits := range s.edges[edge.LabelSet] {
					list.add(gate{index, lits, avoided, place{int(edge.To.Index), next}})
				}
			}
		}
		if !s.sketch {
			list.add(replaced)
		}
	}
	s.spend(20*(len(list.onEdges)+len(list.onNewModel)) + 10*len(at.duties.all))
	s.gates[at] = list
	return list
}

// gatesOf returns the gates of all the places where a node may be.
func (s *space) gatesOf(n *node) *gates {
	if n.state == nil {
		return s.gatesAt(place{anyModel, n.duties})
	}
	first := s.gatesAt(place{n.state.States[0], n.duties})
	if len(n.state.States) == 1 {
		return first
	}
	list := &gates{onNewModel: first.onNewModel}
	for _, state := range n.state.States {
		list.onEdges = append(list.onEdges, s.gatesAt(place{state, n.duties}).onEdges...)
	}
	return list
}

// gatesTo yields the gates through which a commit may meet a goal in the solver's world.
func (s *space) gatesTo(aim *goal, list *gates, m means) iter.Seq[gate] {
	return func(yield func(gate) bool) {
		for through := range s.edgesTo(aim, list) {
			if aim.admits(through, m) && !yield(through) {
				return
			}
		}
		for _, through := range list.onNewModel {
			if aim.admits(through, m) && !yield(through) {
				return
			}
		}
	}
}

// edgesTo spares each goal a look at all of many edges. It begins with those that name what the goal does.
func (s *space) edgesTo(aim *goal, list *gates) iter.Seq[gate] {
	if len(list.onEdges) < commit.WorthIndexing {
		return slices.Values(list.onEdges)
	}
	s.index(list)
	return func(yield func(gate) bool) {
		likeliest := list.byEdge[aim.edge]
		if !aim.onEdge {
			if !slices.ContainsFunc(aim.cases, func(lits []lit) bool { return s.possible(nil, slices.Concat(list.shared, lits)...) }) {
				return
			}
			likeliest = nil
			if deed := slices.IndexFunc(aim.cases[0], func(l lit) bool { return list.byDeed[l] != nil }); deed >= 0 {
				likeliest = list.byDeed[aim.cases[0][deed]]
			}
		}
		for _, i := range likeliest {
			if !yield(list.onEdges[i]) {
				return
			}
		}
		for i := 0; i < len(list.onEdges) && !aim.onEdge; i++ {
			if _, tried := slices.BinarySearch(likeliest, i); !tried && !yield(list.onEdges[i]) {
				return
			}
		}
	}
}

func (s *space) index(list *gates) {
	if list.byEdge != nil {
		return
	}
	list.byEdge, list.byDeed, list.shared = map[int][]int{}, map[lit][]int{}, slices.Clone(list.onEdges[0].lits)
	for i, through := range list.onEdges {
		list.byEdge[through.edge] = append(list.byEdge[through.edge], i)
		list.shared = slices.DeleteFunc(list.shared, func(l lit) bool { return !slices.Contains(through.lits, l) })
		for _, l := range through.lits {
			if isDeed(l, s.atom(l)) {
				list.byDeed[l] = append(list.byDeed[l], i)
			}
		}
	}
}
