package witness

import (
	"context"
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/base/sorted"
	"github.com/synthls/synthls/modality/internal/core"
	"github.com/synthls/synthls/modality/internal/theory"
)

// plan says how to build a permissive model.
type plan struct {
	stages  []ruleSet // the rules that each of some commits adds
	method  method
	framing []theory.Lit // labels for every edge of the last stage
}

// method says how much of a rule shapes the model. The rest is only checked.
type method int

const (
	prohibitionsOnly method = iota
	avoidingDeadEnds        // also drop the edges after which a move that must stay possible would not be
	takingSides             // also meet "this or that" by keeping to the first of them that prohibits something
)

// construction is a model in which a state is the set of subformulas that must hold there.
type construction struct {
	*model
	ctx     context.Context
	meaning *meaning
	plan
	phases []phase
	byKey  map[string]int

	// These say what is left out: the rules that cost edges, that offered a choice, and that have a path variable; and
	// the most positive labels that an edge may have.
	guarded, sided, named ruleSet
	mostAsked             int
}

// phase is what one state must meet.
type phase struct {
	stage  int   // how many of the plan's stages have been added
	boxes  []int // nodes that decide its edges
	checks []int // nodes that must come out true of it
}

// build returns nil if the plan gives no model of the rules, or one that is too large.
func (p *permissive) build(plan plan) *construction {
	c := &construction{model: &model{problem: p.problem}, ctx: p.ctx, meaning: p.meaning, plan: plan, byKey: map[string]int{}, mostAsked: unlimited}
	c.state(1, c.roots(0))
	for from := 0; from < len(c.phases); from++ {
		for _, way := range c.ways(c.phases[from]) {
			stage, next := c.phases[from].stage, way.next
			if way.addsRules {
				stage, next = stage+1, slices.Concat(next, c.roots(stage))
			}
			c.addEdge(from, c.state(stage, next), c.movesOf(way), way.labels)
		}
		if len(c.phases) > p.options.mostStates() || p.ctx.Err() != nil {
			return nil
		}
	}
	if !c.dropFailingStates() {
		p.blame(p.formulas(c.guarded))
		return nil
	}
	return c
}

func (c *construction) roots(stage int) (roots []int) {
	for _, r := range c.stages[stage] {
		roots = append(roots, c.rules[r].root)
	}
	return roots
}

// state returns the number of the state at which these nodes hold.
func (c *construction) state(stage int, nodes []int) int {
	needs, seen := phase{stage: stage}, map[int]bool{}
	for _, id := range nodes {
		c.expand(id, &needs, seen)
	}
	slices.Sort(needs.boxes)
	slices.Sort(needs.checks)
	key := fmt.Sprint(needs)
	if c.method == prohibitionsOnly { // no state is dropped, so those with the same edges may as well be one
		key = fmt.Sprint(stage, needs.boxes)
	}
	if _, known := c.byKey[key]; !known {
		c.byKey[key] = len(c.phases)
		c.phases = append(c.phases, phase{stage: stage, boxes: needs.boxes})
	}
	state := &c.phases[c.byKey[key]]
	state.checks = sorted.Set(state.checks, needs.checks)
	return c.byKey[key]
}

func (c *construction) expand(id int, into *phase, seen map[int]bool) {
	if seen[id] || id == trueNode {
		return
	}
	seen[id] = true
	n := c.nodes[id]
	side := slices.IndexFunc(n.kids, c.prohibits)
	switch shapes := side >= 0 || c.method > prohibitionsOnly; {
	case n.op == core.And, n.op == core.Gfp && shapes:
		for _, kid := range n.kids {
			c.expand(kid, into, seen)
		}
	case n.op == core.Box && shapes:
		into.boxes = append(into.boxes, id)
	case n.op == core.Or && side >= 0 && c.method == takingSides:
		c.sided = c.sided.with(c.rulesWith(id))
		c.expand(n.kids[side], into, seen)
	default:
		into.checks = append(into.checks, id)
	}
}

// dropFailingStates removes the edges into states that fail a check, and reports whether the start passes.
func (c *construction) dropFailingStates() bool {
	for {
		values, reachable := c.evaluation(c.ctx), c.reachable()
		var failing stateSet
		for state, needs := range c.phases {
			for _, id := range needs.checks {
				if reachable.has(state) && !values.where(id).has(state) {
					failing |= 1 << state
					c.guarded = c.guarded.with(c.rulesWith(id))
				}
			}
		}
		if failing == 0 || failing.has(0) || c.method == prohibitionsOnly {
			return failing == 0
		}
		c.edges = slices.DeleteFunc(c.edges, func(e *edge) bool { return failing.has(e.to) })
	}
}

// prohibits reports whether a node can rule an edge out.
func (p *problem) prohibits(id int) bool { return p.reaches(id, falseNode, map[int]bool{}) }

func (p *problem) rulesWith(id int) ruleSet {
	return slices.DeleteFunc(p.everyRule(), func(r int) bool { return !p.reaches(p.rules[r].root, id, map[int]bool{}) })
}

func (p *problem) reaches(from, to int, seen map[int]bool) bool {
	if from == to || seen[from] {
		return from == to
	}
	seen[from] = true
	return slices.ContainsFunc(p.nodes[from].kids, func(kid int) bool { return p.reaches(kid, to, seen) })
}
