package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/modality/internal/core"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// explain gives a failed result its trace, places, words and fixes.
func (e *evaluation) explain(result *Result, at int32) {
	result.Fault, result.Place = result.Formula.Expr.Range, e.mention(e.original(at))
	r := e.refute(at)
	switch {
	case r == nil:
	case r.depth[0] != endless:
		r.explainEnding(result)
		result.unknown, result.Others = r.unknown, r.otherEdges(result.Place)
	default:
		r.explainLoop(result)
	}
	if result.Message == "" {
		result.Message = fmt.Sprintf("it is false at %s, and the check ended before a trace was found", e.name(at))
	}
	if result.PlaceMessage == "" {
		result.PlaceMessage = result.Message
	}
}

// mention returns the place that introduces a state.
func (g *Graph) mention(state int32) syntax.Range {
	if i := slices.IndexFunc(g.model.Initials, func(r syntax.StateRef) bool { return r.Index == state }); i >= 0 {
		return g.model.Initials[i].Range()
	}
	if i := slices.IndexFunc(g.model.Edges, func(e syntax.Edge) bool { return e.From.Index == state }); i >= 0 {
		return g.model.Edges[i].From.Range()
	}
	return g.model.Edges[slices.IndexFunc(g.model.Edges, func(e syntax.Edge) bool { return e.To.Index == state })].To.Range()
}

func (r *refutation) explainLoop(result *Result) {
	found, ok := r.lasso()
	if !ok {
		return
	}
	binder := r.nodeOf(found.binder)
	result.Trace, result.Fault = slices.Concat(found.stem, found.loop), binder.Source.Range
	if len(found.loop) == 0 {
		result.Message = fmt.Sprintf("at %s, %s rests on itself with no commit in between, so it is never fulfilled",
			r.stateOf(found.binder), formulaText(binder))
		return
	}
	closing := found.loop[len(found.loop)-1]
	result.Loop, result.Place = len(found.stem), r.model.Edges[closing].Range
	say := func(edge string) string {
		return fmt.Sprintf("commits can go round %s for ever, through %s, and %s is never fulfilled on the way",
			r.route(found.loop), edge, formulaText(binder))
	}
	result.Message, result.PlaceMessage = say(r.EdgeName(closing)), say("this edge")
}

func (r *refutation) explainEnding(result *Result) {
	trace, end := r.shortest()
	result.Trace, result.Fault = trace, r.nodeOf(end.whole).Source.Range
	if r.forbids(end.main) {
		r.explainCommit(result, end)
		return
	}
	why := r.cause(end.main)
	result.Detail = sentences(r.otherCauses(end))
	if len(trace) == 0 {
		result.Message = why
		return
	}
	if r.blameOpenMove(result, end, why) {
		return
	}
	last := trace[len(trace)-1]
	result.Place = r.model.Edges[last].Range
	if len(r.nodeOf(end.boxes[len(trace)-1]).Labels) == 0 && r.model.Edges[last].From.Index == r.model.Edges[last].To.Index {
		result.Message = why // a loop leads nowhere new
		return
	}
	result.Message = fmt.Sprintf("%s leads to %s, and %s", r.EdgeName(last), r.stateOf(end.main), why)
	result.PlaceMessage = fmt.Sprintf("this edge leads to %s, and %s", r.stateOf(end.main), why)
}

// blameOpenMove is for a demand that a move sets off, where the trace makes that move on an edge that only leaves it open.
func (r *refutation) blameOpenMove(result *Result, end ending, why string) bool {
	for step, box := range slices.Backward(end.boxes) {
		if len(r.nodeOf(box).Labels) == 0 {
			continue
		}
		edge := result.Trace[step]
		if open := r.violatingEdge(box, edge); open.leavesMoveOpen() {
			rest := fmt.Sprintf(" %s, and after that %s", open.allowed(), why)
			result.Message, result.PlaceMessage = "a commit on "+r.EdgeName(edge)+rest, "a commit on this edge"+rest
			result.Place, result.Fixes, result.Detail = r.model.Edges[edge].Range, r.fixesOf(box, open), sentences(result.Detail, open.advice())
			return true
		}
	}
	return false
}

// explainCommit explains a trace whose last edge allows a commit that the formula forbids.
func (r *refutation) explainCommit(result *Result, end ending) {
	edge := result.Trace[len(result.Trace)-1]
	violating := r.violatingEdge(end.main, edge)
	blamed, rest := end.main, " "+violating.allowed()
	result.Detail = sentences(r.otherCauses(end), violating.advice(), r.neighbours(end, edge), r.perCommit(end))
	// An edge that is used as intended is not to blame for a move that an earlier one leaves open.
	for step := len(end.boxes) - 2; step >= 0 && !violating.leavesMoveOpen() && len(r.nodeOf(end.main).Labels) > 0; step-- {
		if len(r.nodeOf(end.boxes[step]).Labels) == 0 {
			continue
		}
		if earlier := r.violatingEdge(end.boxes[step], result.Trace[step]); earlier.leavesMoveOpen() {
			rest = fmt.Sprintf(" %s, after which one on %s%s", earlier.allowed(), r.EdgeName(edge), rest)
			blamed, edge, violating, result.Detail = end.boxes[step], result.Trace[step], earlier, earlier.advice()
		}
	}
	result.Place, result.Fixes = r.model.Edges[edge].Range, r.fixesOf(blamed, violating)
	result.Message, result.PlaceMessage = "a commit on "+r.EdgeName(edge)+rest, "a commit on this edge"+rest
}

// mostOthers bounds the further edges that one failure marks.
const mostOthers = 200

// otherEdges returns those that break the formula whatever the commits before them were, apart from one that is shown.
func (r *refutation) otherEdges(shown syntax.Range) (others []ViolatingEdge) {
	queue, seen, marked := []int32{0}, make([]bool, len(r.claims)), map[int32]bool{}
	seen[0] = true
	for i := 0; i < len(queue) && r.err == nil; i++ {
		claim := queue[i]
		if r.bearsOnLeak(claim) && !r.forbids(claim) { // an alternative, or an earlier edge, shares the blame
			continue
		}
		for _, next := range r.reasonsOf(claim) {
			switch {
			case len(others) == mostOthers:
				return others
			case r.forbids(claim) && !marked[next.edge] && r.model.Edges[next.edge].Range != shown:
				marked[next.edge] = true
				v := r.violatingEdge(claim, int(next.edge))
				others = append(others, ViolatingEdge{v.edge.Range, "a commit on this edge " + v.allowed(), v.advice(), v.fixes()})
			case !r.forbids(claim) && !seen[next.claim]:
				seen[next.claim] = true
				queue = append(queue, next.claim)
			}
		}
	}
	return others
}

// sentences joins those that are not empty.
func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(sentence string) bool { return sentence == "" }), ". ")
}

// otherCauses says why the formula's other alternatives are no help.
func (r *refutation) otherCauses(end ending) string {
	others := slices.DeleteFunc(slices.Clone(end.causes), func(cause int32) bool {
		return cause == end.main || r.nodeOf(cause).Op == core.False
	})
	switch {
	case len(others) == 0:
		return ""
	case len(others) > 1:
		return fmt.Sprintf("The formula's %d other alternatives fail at %s too", len(others), r.stateOf(end.main))
	case r.forbids(end.main) && r.forbids(others[0]):
		where := "the same edge"
		if edge := r.step(others[0]).edge; edge != r.step(end.main).edge {
			where = r.EdgeName(int(edge))
		}
		return fmt.Sprintf("Also, a commit on %s %s; from %s the formula allows either, but not both",
			where, r.conduct(r.nodeOf(others[0]).Labels), r.stateOf(end.main))
	}
	return "Also, " + r.cause(others[0])
}

// neighbours warns that mending one edge is not enough, or that no labels can mend the state.
func (r *refutation) neighbours(end ending, edge int) string {
	var lines []string
	for _, reason := range r.reasonsOf(end.main) {
		other := int(reason.edge)
		if other == edge || r.err != nil {
			continue
		}
		if len(r.violatingEdge(end.main, other).free) == 0 {
			return fmt.Sprintf("But %s does the same by its own labels, so it must change too, or start at another state",
				r.EdgeName(other))
		}
		lines = append(lines, fmt.Sprint(r.model.Line(&r.model.Edges[other])))
	}
	switch len(lines) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("The edge from %s on line %s has the same fault", r.stateOf(end.main), lines[0])
	}
	return fmt.Sprintf("The edges from %s on lines %s have the same fault", r.stateOf(end.main), list(lines))
}

// perCommit points out a common slip: [A] false | [B] false where [A B] false was meant.
func (r *refutation) perCommit(end ending) string {
	for _, cause := range end.causes {
		if !r.forbids(cause) || !slices.ContainsFunc(r.nodeOf(cause).Labels, theory.Lit.Negative) {
			return ""
		}
	}
	if len(end.causes) < 2 {
		return ""
	}
	return "As written, all edges from a state must agree on one alternative; " +
		"one box with all the labels, as in [-A -B] false, would let each commit choose its own"
}

func (r *refutation) stateOf(claim int32) string { return r.name(r.claims[claim].state) }

// cause says in one clause why a claim is false.
func (r *refutation) cause(claim int32) string {
	node, state := r.nodeOf(claim), r.stateOf(claim)
	switch node.Op {
	case core.State:
		return fmt.Sprintf("%s is not %s, which the formula requires there", state, node.Name)
	case core.NotState:
		return fmt.Sprintf("%s is a state that the formula excludes", state)
	case core.Box:
		edge := r.EdgeName(int(r.step(claim).edge))
		if r.forbids(claim) {
			return fmt.Sprintf("a commit on %s %s", edge, r.conduct(node.Labels))
		}
		return fmt.Sprintf("%s is false after %s", formulaText(&r.nodes[node.Kids[0]]), edge)
	case core.Diamond:
		return r.noMove(claim)
	case core.Lfp, core.Gfp:
		return r.noPath(node, state) + r.doubtWithin(int(r.claims[claim].node), r.arcsAfter(r.claims[claim].state))
	}
	return "the formula comes down to false at " + state
}

func (r *refutation) noMove(claim int32) string {
	node, at := r.nodeOf(claim), r.claims[claim]
	arcs, state := r.out.of(at.state), r.stateOf(claim)
	if doubt := r.doubtAmong(arcs, int(at.node)); doubt != "" {
		return doubt
	}
	switch {
	case !r.table.Consistent(node.Labels):
		return fmt.Sprintf("no commit can have %s, as these labels cannot be true together", r.labelText(node.Labels))
	case len(arcs) == 0 && len(node.Labels) == 0:
		return state + " is a dead end: no commit can follow"
	case !slices.ContainsFunc(arcs, func(a arc) bool { return r.counts[at.node][a.set] }):
		return fmt.Sprintf("no edge from %s allows %s", state, r.labelText(node.Labels))
	case len(node.Labels) == 0:
		return fmt.Sprintf("%s is false after every edge from %s", formulaText(&r.nodes[node.Kids[0]]), state)
	}
	return fmt.Sprintf("%s is false after every edge from %s that allows %s",
		formulaText(&r.nodes[node.Kids[0]]), state, r.labelText(node.Labels))
}

// doubtAmong says why the validator passes over an edge that fits a diamond, if it does.
func (r *refutation) doubtAmong(arcs []arc, diamond int) string {
	labels := r.nodes[diamond].Labels
	if r.situations == nil || !r.table.Consistent(labels) {
		return ""
	}
	for _, a := range arcs {
		if r.counts[diamond][a.set] || !r.spend(len(r.sets[a.set])) {
			continue
		}
		if _, fits := r.premises(a.set, labels); fits {
			doubt := r.doubt(a.set, labels)
			r.unknown = doubt.Unknown
			return fmt.Sprintf("%s does not count, as %s", r.EdgeName(int(a.edge)), doubt)
		}
	}
	return ""
}

// arcsAfter returns those that runs from a state can take, the farthest first: that is where knowledge has run out.
func (g *Graph) arcsAfter(state int32) []arc {
	arcs, seen := slices.Clone(g.out.of(state)), make([]bool, g.size())
	for i := 0; i < len(arcs); i++ {
		if next := arcs[i].state; !seen[next] && next != state {
			arcs, seen[next] = append(arcs, g.out.of(next)...), true
		}
	}
	slices.Reverse(arcs)
	return arcs
}

// doubtWithin is doubtAmong for the diamonds of a subformula.
func (r *refutation) doubtWithin(node int, arcs []arc) string {
	if r.nodes[node].Op == core.Diamond {
		if doubt := r.doubtAmong(arcs, node); doubt != "" {
			return "; " + doubt
		}
	}
	for _, kid := range r.nodes[node].Kids {
		if doubt := r.doubtWithin(kid, arcs); doubt != "" {
			return doubt
		}
	}
	return ""
}

func (r *refutation) noPath(binder *core.Node, state string) string {
	if op := binder.Source.Op; binder.Op == core.Lfp && (op == syntax.OpEventually || op == syntax.OpAlways) {
		goal := &r.nodes[r.nodes[binder.Kids[0]].Kids[0]]
		switch {
		case goal.Op == core.State:
			return fmt.Sprintf("no path from %s reaches %s", state, goal.Name)
		case goal.Op == core.Diamond && len(goal.Labels) > 0 && r.nodes[goal.Kids[0]].Op == core.True:
			return fmt.Sprintf("no path from %s reaches an edge that allows %s", state, r.labelText(goal.Labels))
		case goal.Op == core.Box && len(goal.Labels) > 0 && r.isMove(goal.Labels[0]) && r.nodes[goal.Kids[0]].Op == core.False:
			return fmt.Sprintf("no path from %s reaches a state where %s is true, and an edge leaves %s open unless it has %s",
				state, formulaText(goal), r.table.Label(goal.Labels[0]).Atom(), r.table.Label(goal.Labels[0].Not()))
		}
		return fmt.Sprintf("no path from %s reaches a state where %s is true", state, formulaText(goal))
	}
	return fmt.Sprintf("no path from %s fulfils %s", state, formulaText(binder))
}
