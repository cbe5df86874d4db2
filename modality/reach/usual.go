package reach

import (
	"iter"
	"slices"
)

// The questions about a contract are many, and the ways to their answers mostly the same. So the runs that usually serve
// are laid out once for each group, and only a question that none of them settles gets a search of its own.

// usualRuns has the nodes that a group comes to by commits that do no more than their edges ask for, from the start and
// then from one first write of something else. It grows only as far as it is read.
type usualRuns struct {
	nodes []*node
	seen  map[string]bool
	// frontier has the nodes whose edges are to be tried next, and room says how many the present beginning has left.
	frontier []*node
	room     int
	// wishes are the first writes that are still to be made, and beginnings the nodes after those that have been.
	wishes     []wish
	beginnings []*node
}

// mostUsualNodes bounds the nodes that are followed from one beginning, beyond one for each edge.
const mostUsualNodes = 64

func (s *space) usualNodes(g group, m means) iter.Seq[*node] {
	runs := s.usual[g.name]
	if runs == nil {
		runs = &usualRuns{seen: map[string]bool{}, room: mostUsualNodes + len(s.start.Model.Edges)}
		runs.frontier, s.usual[g.name] = s.keep(runs, g, s.root()), runs
	}
	return func(yield func(*node) bool) {
		for i := 0; s.err == nil; i++ {
			for i == len(runs.nodes) {
				if s.err != nil || !s.extend(runs, g, m) {
					return
				}
			}
			if !yield(runs.nodes[i]) {
				return
			}
		}
	}
}

// keep returns those of some nodes that are new.
func (s *space) keep(runs *usualRuns, g group, nodes ...*node) (added []*node) {
	for _, n := range nodes {
		if fingerprint := s.fingerprint(n, g); !runs.seen[fingerprint] {
			runs.seen[fingerprint], added = true, append(added, n)
		}
	}
	runs.nodes = append(runs.nodes, added...)
	return added
}

// extend takes one step towards more nodes, and reports whether there was one left to take.
func (s *space) extend(runs *usualRuns, g group, m means) bool {
	root := runs.nodes[0]
	switch {
	case len(runs.frontier) > 0 && runs.room > 0:
		after := s.onEdges(runs.frontier[0], g, m, func(gate) [][]write { return [][]write{nil} })
		runs.frontier, runs.room = append(runs.frontier[1:], s.keep(runs, g, after...)...), runs.room-1
	case runs.wishes == nil:
		s.enter(root, g)
		runs.wishes = append([]wish{}, s.wishes(false)...)
	case len(runs.wishes) > 0:
		w := runs.wishes[0]
		runs.wishes = runs.wishes[1:]
		if after := s.onEdges(root, g, m, func(through gate) [][]write { return s.waysThrough(through, w, m) }); after != nil {
			runs.beginnings = append(runs.beginnings, s.keep(runs, g, after[len(after)-1])...)
		}
	case len(runs.beginnings) > 0:
		runs.frontier, runs.beginnings = []*node{runs.beginnings[0]}, runs.beginnings[1:]
		runs.room = mostUsualNodes + len(s.start.Model.Edges)
	default:
		return false
	}
	return true
}

// onEdges returns, for each edge from a node, the node after a commit that takes it and makes the first writes that it can.
func (s *space) onEdges(n *node, g group, m means, choices func(gate) [][]write) (found []*node) {
	s.enter(n, g)
	if n.open == nil {
		all := s.gatesOf(n)
		isClosed := func(through gate) bool { return !s.possible(through.bans, through.lits...) && s.err == nil }
		n.open = &gates{onEdges: slices.DeleteFunc(slices.Clone(all.onEdges), isClosed), onNewModel: all.onNewModel}
	}
	for _, through := range n.open.onEdges {
		for _, writes := range choices(through) {
			if c := s.commitThrough(through, nil, writes, m, false); c != nil {
				if next := s.then(n, c, false); next != nil {
					found = append(found, next)
					break
				}
			}
		}
	}
	return found
}
