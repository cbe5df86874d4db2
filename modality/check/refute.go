package check

import (
	"math"

	"github.com/synthls/synthls/modality/internal/core"
)

// refutation is the graph of reasons why a formula is false at a state. A claim is a subformula that is false at a
// state, and its reasons are the false claims that it rests on. One reason is enough for & and []; | needs them all.
// A claim that no single run can show, such as "every successor fails", has no reasons: a trace ends there.
type refutation struct {
	*evaluation
	claims  []position // the first is the formula at the state in question
	first   []int32    // by claim, into reasons
	reasons []reason

	depth []int32 // by claim: the fewest edges that show it
	via   []int32 // by claim: the reason that gave it its depth

	violations map[[2]int32]violatingEdge // by box and set of labels
	unknown    string                     // as in Result
}

// reason leads to a claim, across an edge of the model if it belongs to a box.
type reason struct{ claim, edge int32 }

const (
	noEdge  = -1
	endless = math.MaxInt32 // the depth of a claim that only a loop shows
)

func (r *refutation) reasonsOf(claim int32) []reason {
	return r.reasons[r.first[claim]:r.first[claim+1]]
}

func (r *refutation) nodeOf(claim int32) *core.Node { return &r.nodes[r.claims[claim].node] }

// refute returns nil if the budget does not last.
func (e *evaluation) refute(state int32) *refutation {
	// There is room for a failing "always", which makes three claims of each state.
	claims := 3*e.size() + 4
	r := &refutation{
		evaluation: e, claims: make([]position, 0, claims), first: make([]int32, 0, claims+1),
		reasons: make([]reason, 0, claims+len(e.out.arcs)), violations: map[[2]int32]violatingEdge{},
	}
	numbers := make([][]int32, len(e.nodes)) // by node and state: the claim, plus one
	add := func(node int, state, edge int32) {
		node = e.resolve(node)
		if e.values[node][state] {
			return
		}
		if numbers[node] == nil {
			if !e.allocate(4 * e.size()) {
				return
			}
			numbers[node] = make([]int32, e.size())
		}
		if numbers[node][state] == 0 {
			r.claims = append(r.claims, position{int32(node), state})
			numbers[node][state] = int32(len(r.claims))
		}
		r.reasons = append(r.reasons, reason{numbers[node][state] - 1, edge})
	}
	add(e.nodes.Root(), state, noEdge)
	r.reasons = r.reasons[:0]
	universal := e.recursThroughBox()
	for i := 0; i < len(r.claims); i++ {
		claim, before := r.claims[i], len(r.reasons)
		r.first = append(r.first, int32(before))
		switch node := &e.nodes[claim.node]; {
		case node.Op == core.Diamond, isBinder(node.Op) && !node.Open && !universal[claim.node]:
		case node.Op == core.Box:
			for _, a := range e.out.of(claim.state) {
				if e.counts[claim.node][a.set] {
					add(node.Kids[0], a.state, a.edge)
				}
			}
		default:
			for _, kid := range node.Kids {
				add(kid, claim.state, noEdge)
			}
		}
		if !e.allocate(32 + 12*(len(r.reasons)-before)) {
			break
		}
	}
	if e.err != nil {
		return nil
	}
	r.first = append(r.first, int32(len(r.reasons)))
	r.measure()
	return r
}

// recursThroughBox reports, by node, whether a box lies between it and a variable. A fixed point without one is about
// some path, so no run shows it false.
func (e *evaluation) recursThroughBox() []bool {
	through := make([]bool, len(e.nodes))
	for i, node := range e.nodes {
		for _, kid := range node.Kids {
			through[i] = through[i] || e.nodes[kid].Open && (node.Op == core.Box || through[kid])
		}
	}
	return through
}

// measure finds the depths, by a breadth-first search back from the claims that need no reason.
func (r *refutation) measure() {
	first, users := r.reversed()
	r.depth, r.via = make([]int32, len(r.claims)), make([]int32, len(r.claims))
	missing := make([]int32, len(r.claims))
	var layer, next []int32
	for claim := range int32(len(r.claims)) {
		r.depth[claim], missing[claim] = endless, 1
		if reasons := len(r.reasonsOf(claim)); reasons == 0 {
			layer = append(layer, claim)
		} else if r.nodeOf(claim).Op == core.Or {
			missing[claim] = int32(reasons)
		}
	}
	for depth := int32(0); len(layer) > 0; depth, layer, next = depth+1, next, layer[:0] {
		for i := 0; i < len(layer); i++ {
			claim := layer[i]
			r.depth[claim] = depth
			for _, user := range users[first[claim]:first[claim+1]] {
				missing[user]--
				if missing[user] != 0 {
					continue
				}
				r.via[user] = claim
				if r.nodeOf(user).Op == core.Box {
					next = append(next, user)
				} else {
					layer = append(layer, user)
				}
			}
		}
	}
}

// reversed lists, for each claim, those that rest on it.
func (r *refutation) reversed() (first, users []int32) {
	first, users = make([]int32, len(r.claims)+2), make([]int32, len(r.reasons))
	for _, reason := range r.reasons {
		first[reason.claim+2]++
	}
	for claim := range r.claims {
		first[claim+2] += first[claim+1]
	}
	for user := range int32(len(r.claims)) {
		for _, reason := range r.reasonsOf(user) {
			users[first[reason.claim+1]] = user
			first[reason.claim+1]++
		}
	}
	return first, users
}

// ending is where a finite trace ends: the claims that all fail at its last state, or before its last edge.
type ending struct {
	whole  int32   // the claim that they make up together
	causes []int32 // the alternatives that it offers
	main   int32   // the one that the trace shows
	boxes  []int32 // by step of the trace: the claim that takes it
}

// shortest returns a shortest trace for a formula of finite depth.
func (r *refutation) shortest() (trace []int, end ending) {
	seen := make([]int32, len(r.claims))
	for claim := int32(0); ; {
		for op := r.nodeOf(claim).Op; op != core.Or && op != core.Box && len(r.reasonsOf(claim)) > 0; {
			claim = r.via[claim]
			op = r.nodeOf(claim).Op
		}
		end = ending{whole: claim, boxes: end.boxes, causes: r.alternatives(end.causes[:0], claim, seen, int32(len(trace)+1))}
		end.main = r.mostTelling(end.causes, r.depth[claim])
		if r.depth[end.main] == 0 {
			return trace, end
		}
		step := r.step(end.main)
		end.boxes = append(end.boxes, end.main)
		trace = append(trace, int(step.edge))
		if r.forbids(end.main) {
			return trace, end
		}
		claim = step.claim
	}
}

// alternatives appends the claims at the same state that must all be false for this one to be.
func (r *refutation) alternatives(found []int32, claim int32, seen []int32, stamp int32) []int32 {
	if seen[claim] == stamp {
		return found
	}
	seen[claim] = stamp
	switch op, reasons := r.nodeOf(claim).Op, r.reasonsOf(claim); {
	case op == core.Box || len(reasons) == 0:
		return append(found, claim)
	case op == core.Or:
		for _, reason := range reasons {
			found = r.alternatives(found, reason.claim, seen, stamp)
		}
		return found
	}
	return r.alternatives(found, r.via[claim], seen, stamp)
}

// mostTelling picks among the causes of the given depth the one that is easiest to mend.
func (r *refutation) mostTelling(causes []int32, depth int32) int32 {
	best, bestEase := int32(0), -1
	for _, cause := range causes {
		if r.depth[cause] != depth {
			continue
		}
		ease := 0
		if depth == 1 && r.forbids(cause) {
			ease = r.ease(cause)
		}
		if ease > bestEase {
			best, bestEase = cause, ease
		}
	}
	return best
}

// step returns the first edge that shows a box false as soon as any does.
func (r *refutation) step(box int32) reason {
	reasons := r.reasonsOf(box)
	best := reasons[0]
	for _, reason := range reasons {
		if r.depth[reason.claim] < r.depth[best.claim] {
			best = reason
		}
	}
	return best
}

// forbids reports whether a claim is [L] false, which blames the commit itself and not where it leads.
func (r *refutation) forbids(claim int32) bool {
	node := r.nodeOf(claim)
	return node.Op == core.Box && r.nodes[node.Kids[0]].Op == core.False
}
