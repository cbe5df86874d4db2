package reach

// The moves of a contract are many, and the ways to them mostly the same. So the runs that usually serve are laid out once
// for each group, and only a move that none of them leads to gets a search of its own.

// usualRuns has the nodes that a group comes to by commits that do no more than their edges ask for.
type usualRuns struct {
	nodes []*node
	seen  map[string]bool
	// widened says that it also has those that come after one first write of something else.
	widened bool
}

// mostUsualNodes bounds the nodes that follow from one beginning.
const mostUsualNodes = 64

// fewestFor is fewest, for which the usual runs are tried first. If the smallest group that the proof lets through has
// no run, it looks among larger ones only where a usual run shows that everyone together can.
func (s *census) fewestFor(m means, aim *goal) (h headcount, answer Answer, exact bool) {
	everyone := s.people.everyone()
	if m.oneCommit {
		return s.fewest(s.people, everyone, m, aim)
	}
	h, allowed := s.smallest(everyone, func(h headcount) bool { return s.allows(s.prove(s.people.group(h), m), aim) })
	if !allowed {
		h = everyone
	}
	exact = s.err == nil
	answer = s.askFor(s.people.group(h), m, aim)
	if answer.Result == Unknown && s.byUsualRun(s.people.group(everyone), m, aim).Result == Reachable {
		return s.fewest(s.people, everyone, m, aim)
	}
	return h, answer, exact
}

// askFor is ask, for which the usual runs are tried first.
func (s *census) askFor(g group, m means, aim *goal) Answer {
	if s.allows(s.prove(g, m), aim) {
		if answer := s.byUsualRun(g, m, aim); answer.Result == Reachable {
			return answer
		}
	}
	return s.ask(g, m, aim, DefaultDepth)
}

func (s *census) byUsualRun(g group, m means, aim *goal) Answer {
	if m.oneCommit {
		return Answer{}
	}
	runs := s.usual[g.name]
	if runs == nil {
		runs = &usualRuns{seen: map[string]bool{}}
		s.usual[g.name] = runs
		s.followPlainly(runs, s.root(), g, m)
	}
	for i := 0; s.err == nil; i++ {
		if i == len(runs.nodes) && !runs.widened {
			s.widen(runs, g, m)
		}
		if i == len(runs.nodes) {
			break
		}
		for end := range s.endings(runs.nodes[i], g, m, aim) {
			run, err := s.replay(end, false)
			if err != nil {
				return Answer{}
			}
			return Answer{Result: Reachable, Run: run}
		}
	}
	return Answer{}
}

func (s *census) followPlainly(runs *usualRuns, from *node, g group, m means) {
	first := len(runs.nodes)
	add := func(n *node) {
		if n == nil {
			return
		}
		if fingerprint := s.fingerprint(n, g); !runs.seen[fingerprint] {
			runs.seen[fingerprint], runs.nodes = true, append(runs.nodes, n)
		}
	}
	add(from)
	for i := first; i < min(len(runs.nodes), first+mostUsualNodes) && s.err == nil; i++ {
		for _, next := range s.onEdges(runs.nodes[i], g, m, func(gate) [][]write { return [][]write{nil} }) {
			add(next)
		}
	}
}

func (s *census) widen(runs *usualRuns, g group, m means) {
	root := s.root()
	s.enter(root, g)
	runs.widened = true
	for _, w := range s.wishes(false) {
		if after := s.onEdges(root, g, m, func(through gate) [][]write { return s.waysThrough(through, w, m) }); after != nil {
			s.followPlainly(runs, after[len(after)-1], g, m)
		}
	}
}

// onEdges returns, for each edge from a node, the node after a commit that takes it and makes the first writes that it can.
func (s *census) onEdges(n *node, g group, m means, choices func(gate) [][]write) (found []*node) {
	s.enter(n, g)
	for _, through := range s.gatesOf(n) {
		if through.edge == anyModel || !s.possible(through.bans, through.lits...) {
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
