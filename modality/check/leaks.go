package check

import (
	"context"
	"maps"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/internal/core"
	"github.com/synthls/synthls/modality/syntax"
)

// Addition is a label for one of a model's edges.
type Addition struct {
	Edge  int
	Label syntax.Label
}

// Leak is one way in which a formula fails. Adding labels ends it only if one of the remedies is among them, unless
// it is Unproved or Partial.
type Leak struct {
	Remedies []Addition
	// Edges are those that the formula's labels match on the way.
	Edges []int
	// Wanted has the labels of the diamonds that are false on the way. A label that was added against them may be the cause.
	Wanted [][]syntax.Label
	// Unproved says that the leak may be there only because the validator knows too little.
	Unproved bool
	// Partial says that other labels than the remedies may end it too.
	Partial bool
}

// mostLeaks bounds those of one formula that are found at a time.
const mostLeaks = 2000

// Leaks returns ways in which a formula fails: one for each edge that allows a commit which it forbids, and at least one.
func (b *Binding) Leaks(ctx context.Context, formula *syntax.Formula) []Leak {
	searching := *b
	searching.mode = listLeaks
	result := searching.decide(ctx, formula, 0)
	if b.graph.table.Kind() != Network || result.Verdict != Fails || slices.ContainsFunc(result.leaks, func(l Leak) bool { return l.Wanted == nil }) {
		return result.leaks
	}
	return b.unprovedLeaks(ctx, formula, result.leaks)
}

func (r *refutation) leaks() []Leak {
	// Claims were made breadth first, so the first to rest on each is on a shortest way to it.
	parents := slices.Repeat([]reason{{claim: -1}}, len(r.claims))
	for claim := range int32(len(r.claims)) {
		for _, next := range r.reasonsOf(claim) {
			if next.claim != 0 && parents[next.claim].claim < 0 {
				parents[next.claim] = reason{claim, next.edge}
			}
		}
	}
	// A way leaves out the claims that add nothing to a leak, or each edge of a long chain would walk all of it again.
	for claim := 1; claim < len(parents); claim++ {
		// An Or follows all its reasons as they are, so the claim right below one stays on the way.
		if parent := parents[claim].claim; parent > 0 && !r.bearsOnLeak(parent) && r.nodeOf(parents[parent].claim).Op != core.Or {
			parents[claim] = parents[parent]
		}
	}
	var leaks []Leak
	for claim := range int32(len(r.claims)) {
		for _, last := range r.reasonsOf(claim) {
			if !r.forbids(claim) || len(leaks) == mostLeaks || r.err != nil {
				break
			}
			way := map[int32]reason{claim: last}
			for at := claim; at != 0; at = parents[at].claim {
				way[parents[at].claim] = reason{at, parents[at].edge}
			}
			leaks = append(leaks, r.leakAlong(way))
		}
	}
	if leaks == nil {
		leaks = append(leaks, r.leakAlong(nil))
	}
	return leaks
}

// bearsOnLeak reports whether a claim that has reasons does more than lead on to one of them.
func (r *refutation) bearsOnLeak(claim int32) bool {
	node := r.nodeOf(claim)
	return node.Op == core.Or || node.Op == core.Box && (len(node.Labels) > 0 || r.forbids(claim))
}

// leakAlong gathers what keeps the formula false, following a given reason where one is enough.
func (r *refutation) leakAlong(way map[int32]reason) (leak Leak) {
	seen, queue := map[int32]bool{0: true}, []int32{0}
	for i := 0; i < len(queue) && r.spend(8); i++ {
		claim := queue[i]
		node, reasons := r.nodeOf(claim), r.reasonsOf(claim)
		if len(reasons) == 0 {
			leak.Wanted = append(leak.Wanted, r.diamondsIn(int(r.claims[claim].node))...)
			continue
		}
		if node.Op != core.Or {
			chosen, given := way[claim]
			if !given {
				chosen = r.step(claim)
			}
			reasons = []reason{chosen}
		}
		if node.Op == core.Box && r.bearsOnLeak(claim) {
			r.addRemedies(&leak, claim, int(reasons[0].edge))
		}
		for _, next := range reasons {
			if !seen[next.claim] {
				seen[next.claim], queue = true, append(queue, next.claim)
			}
		}
	}
	return leak
}

// addRemedies requires a move of an edge only where the rule asks for that move outright, and not to steer a run.
func (r *refutation) addRemedies(leak *Leak, box int32, edge int) {
	leak.Edges = append(leak.Edges, edge)
	v := r.violatingEdge(box, edge)
	leak.Partial = leak.Partial || r.expansion != nil && v.free != nil // path variables can be named in more ways than are tried
	for _, lit := range v.free {
		for _, label := range v.remedies(lit) {
			if r.forbids(box) || harmOf(label) != RequiresMove || v.harm(lit) != RequiresMove {
				leak.Remedies = append(leak.Remedies, Addition{edge, label})
			} else {
				leak.Partial = true
			}
		}
	}
}

func (r *refutation) diamondsIn(node int) (wanted [][]syntax.Label) {
	if r.nodes[node].Op == core.Diamond {
		wanted = append(wanted, r.labels(r.nodes[node].Labels))
	}
	for _, kid := range r.nodes[node].Kids {
		wanted = append(wanted, r.diamondsIn(kid)...)
	}
	return wanted
}

// Edits returns the edits of a model's text that make additions.
func Edits(model *syntax.Model, additions []Addition) (edits []diag.Edit) {
	byEdge := map[int][]syntax.Label{}
	for _, addition := range additions {
		byEdge[addition.Edge] = append(byEdge[addition.Edge], addition.Label)
	}
	for _, edge := range slices.Sorted(maps.Keys(byEdge)) {
		edits = append(edits, model.AddLabels(&model.Edges[edge], byEdge[edge]))
	}
	return edits
}
