package check

import (
	"slices"

	"github.com/synthls/synthls/modality/internal/core"
)

// lasso is a run that puts off a least fixed point for ever: a stem, then a loop on which that fixed point is the
// outermost one.
type lasso struct {
	stem, loop []int
	binder     int32 // a claim
}

// lassoEffort bounds the search for a shorter lasso once one is known, as the shortest of all takes quadratic time.
const lassoEffort = 1 << 18

// lasso returns a shortest lasso for a formula of endless depth, or false if the budget does not last.
func (r *refutation) lasso() (best lasso, found bool) {
	stems, loops := r.newSearch(), r.newSearch()
	stems.run(0, func(claim int32) bool { return r.depth[claim] == endless }, endless)
	components := map[int32][]int32{}
	shortest, giveUpAt := int32(endless), 0
	for _, claim := range slices.Insert(stems.order, 0, 0) {
		stem, binder := stems.distanceFromStart(claim), r.claims[claim].node
		if stem >= shortest || r.left < giveUpAt || !r.spend(1) {
			break
		}
		if r.nodes[binder].Op != core.Lfp {
			continue
		}
		if components[binder] == nil {
			components[binder] = r.components(binder)
		}
		component := components[binder]
		if r.err != nil || !loops.run(claim, func(c int32) bool { return component[c] == component[claim] }, shortest-stem) {
			continue
		}
		if !found {
			giveUpAt = r.left - lassoEffort
		}
		best, found = lasso{loop: loops.edgesTo(claim), binder: claim}, true
		shortest = stem + int32(len(best.loop))
	}
	if found && best.binder != 0 {
		best.stem = stems.edgesTo(best.binder)
	}
	return best.tightened(), found
}

// tightened starts the loop earlier while the stem ends as the loop does. The run stays the same.
func (l lasso) tightened() lasso {
	run, start := slices.Concat(l.stem, l.loop), len(l.stem)
	for len(l.loop) > 0 && start > 0 && run[start-1] == run[len(run)-1] {
		run, start = run[:len(run)-1], start-1
	}
	return lasso{stem: run[:start], loop: run[start:], binder: l.binder}
}

// search is a breadth-first search along reasons that counts only edges. It can be run many times at the cost of what
// each run visits.
type search struct {
	*refutation
	start    int32
	order    []int32 // the claims reached, nearest first; the start is among them only if it is reached again
	reached  []bool
	distance []int32
	from     []reason
}

func (r *refutation) newSearch() *search {
	n := len(r.claims)
	return &search{refutation: r, reached: make([]bool, n), distance: make([]int32, n), from: make([]reason, n)}
}

// run visits the allowed claims that are fewer than limit edges away, and reports whether start is one of them.
func (s *search) run(start int32, allowed func(int32) bool, limit int32) bool {
	for _, claim := range s.order {
		s.reached[claim] = false
	}
	s.start, s.order = start, s.order[:0]
	layer, boxes := []int32{start}, []int32(nil)
	expand := func(claim, distance int32) {
		s.spend(1 + len(s.reasonsOf(claim)))
		for _, next := range s.reasonsOf(claim) {
			if !s.reached[next.claim] && allowed(next.claim) {
				s.reached[next.claim], s.distance[next.claim] = true, distance
				s.from[next.claim] = reason{claim, next.edge}
				s.order, layer = append(s.order, next.claim), append(layer, next.claim)
			}
		}
	}
	for distance := int32(0); len(layer) > 0; distance++ {
		for i := 0; i < len(layer); i++ {
			if s.nodeOf(layer[i]).Op == core.Box {
				boxes = append(boxes, layer[i])
			} else {
				expand(layer[i], distance)
			}
		}
		layer = layer[:0]
		if distance+1 < limit {
			for _, box := range boxes {
				expand(box, distance+1)
			}
		}
		boxes = boxes[:0]
	}
	return s.reached[start]
}

func (s *search) distanceFromStart(claim int32) int32 {
	if claim == s.start {
		return 0
	}
	return s.distance[claim]
}

// edgesTo returns the edges on the way to a claim that was reached.
func (s *search) edgesTo(claim int32) []int {
	var edges []int
	for arrived := false; !arrived; arrived = claim == s.start {
		if edge := s.from[claim].edge; edge != noEdge {
			edges = append(edges, int(edge))
		}
		claim = s.from[claim].claim
	}
	slices.Reverse(edges)
	return edges
}

// components numbers, from 1, the strongly connected components of the endless claims that lie within a fixed point.
// It is Gabow's path-based algorithm, with its own stack since a model's paths can be very long.
func (r *refutation) components(binder int32) []int32 {
	if !r.allocate(4*len(r.claims)) || !r.spend(len(r.reasons)) {
		return nil
	}
	type frame struct{ claim, next int32 }
	var (
		component, place = make([]int32, len(r.claims)), make([]int32, len(r.claims)) // place is in open, plus one
		open, roots      []int32
		path             []frame
	)
	meet := func(claim int32) {
		switch {
		case r.depth[claim] != endless || r.claims[claim].node > binder || component[claim] != 0:
		case place[claim] == 0:
			open = append(open, claim)
			place[claim] = int32(len(open))
			roots, path = append(roots, place[claim]), append(path, frame{claim, r.first[claim]})
		default:
			for roots[len(roots)-1] > place[claim] {
				roots = roots[:len(roots)-1]
			}
		}
	}
	for claim := range int32(len(r.claims)) {
		for meet(claim); len(path) > 0; {
			top := &path[len(path)-1]
			if top.next < r.first[top.claim+1] {
				top.next++
				meet(r.reasons[top.next-1].claim)
				continue
			}
			if root := place[top.claim]; root == roots[len(roots)-1] {
				for _, member := range open[root-1:] {
					component[member] = top.claim + 1
				}
				open, roots = open[:root-1], roots[:len(roots)-1]
			}
			path = path[:len(path)-1]
		}
	}
	return component
}
