package reach

import "iter"

// The questions about a contract are many, and the ways to their answers mostly the same. So the runs that usually serve
// are laid out once for each group, and only a question that none of them settles gets a search of its own.

// usualRuns has the nodes that a group comes to by commits that do no more than their edges ask for, from the start and
// then from one first write of something else. It grows only as far as it is read.
type usualRuns struct {
	nodes []*node
	seen  map[string]bool
	// followed counts the nodes whose edges have been tried or passed over, and room those that the present beginning has left.
	followed, room int
	wishes         []wish // that are still to be a beginning
}

// mostUsualNodes bounds the nodes that are followed from one beginning, beyond one for each state.
const mostUsualNodes = 64

func (s *space) usualNodes(g group, m means) iter.Seq[*node] {
	runs := s.usual[g.name]
	if runs == nil {
		runs = &usualRuns{seen: map[string]bool{}}
		s.usual[g.name] = runs
		s.begin(runs, s.root(), g)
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

func (s *space) begin(runs *usualRuns, from *node, g group) {
	runs.followed, runs.room = len(runs.nodes), mostUsualNodes+len(s.start.Model.States)
	s.keep(runs, from, g)
}

func (s *space) keep(runs *usualRuns, n *node, g group) {
	if fingerprint := s.fingerprint(n, g); !runs.seen[fingerprint] {
		runs.seen[fingerprint], runs.nodes = true, append(runs.nodes, n)
	}
}

// extend takes one step towards more nodes, and reports whether there was one left to take.
func (s *space) extend(runs *usualRuns, g group, m means) bool {
	root := runs.nodes[0]
	switch {
	case runs.followed < len(runs.nodes) && runs.room > 0:
		from := runs.nodes[runs.followed]
		runs.followed++
		runs.room--
		for _, next := range s.onEdges(from, g, m, func(gate) [][]write { return [][]write{nil} }) {
			s.keep(runs, next, g)
		}
	case runs.wishes == nil:
		s.enter(root, g)
		runs.wishes = append([]wish{}, s.wishes(false)...)
	case len(runs.wishes) > 0:
		w := runs.wishes[0]
		runs.wishes = runs.wishes[1:]
		if after := s.onEdges(root, g, m, func(through gate) [][]write { return s.waysThrough(through, w, m) }); after != nil {
			s.begin(runs, after[len(after)-1], g)
		}
	default:
		return false
	}
	return true
}

// onEdges returns, for each edge from a node, the node after a commit that takes it and makes the first writes that it can.
func (s *space) onEdges(n *node, g group, m means, choices func(gate) [][]write) (found []*node) {
	s.enter(n, g)
	for _, through := range s.gatesOf(n).onEdges {
		if !s.possible(through.bans, through.lits...) {
			continue
		}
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
