package check

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/core"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// evaluation is one formula being checked on one graph.
type evaluation struct {
	*Graph
	meter
	table     *theory.Table // the graph's atoms and the formula's
	nodes     core.Formula
	values    [][]bool   // by node and state
	counts    [][]bool   // by modal node and label set: whether such an edge counts for the node
	expansion *expansion // nil without path variables
	queue     []position // of the game being solved; the next one reuses it
}

func (e *evaluation) lower(expr *syntax.Expr, anyName bool) *core.Obstacle {
	nodes, obstacle := core.Lower(e.table, expr)
	for _, node := range nodes {
		if node.Op != core.State && node.Op != core.NotState {
			continue
		}
		if _, known := e.State(node.Name); !known && !anyName {
			return &core.Obstacle{Range: node.Source.Range, Message: e.NoSuchState(node.Name)}
		}
	}
	e.nodes, e.values, e.counts = nodes, make([][]bool, len(nodes)), make([][]bool, len(nodes))
	return obstacle
}

// evaluate returns where the formula holds. Kids come first, so a closed node finds theirs ready; an open node gets
// its values with those of the closed fixed point around it.
func (e *evaluation) evaluate() []bool {
	for i := 0; i < len(e.nodes) && e.spend(1); i++ {
		node := &e.nodes[i]
		if isModal(node.Op) {
			e.counts[i] = e.setsAllowing(node.Labels, node.Op == core.Diamond)
		}
		switch {
		case node.Open || e.err != nil:
		case isBinder(node.Op):
			if !e.reach(i) {
				e.solve(i)
			}
		case e.allocate(e.size()):
			e.values[i] = e.sweep(i)
		}
	}
	return e.values[e.nodes.Root()]
}

func isModal(op core.Op) bool  { return op == core.Box || op == core.Diamond }
func isBinder(op core.Op) bool { return op == core.Lfp || op == core.Gfp }

// isExistential reports whether one true kid or successor makes a node true. Otherwise one false one makes it false.
func isExistential(op core.Op) bool { return op == core.Or || op == core.Diamond }

// resolve returns the binder for a variable, and any other node itself.
func (e *evaluation) resolve(node int) int {
	if e.nodes[node].Op == core.Var {
		return e.nodes[node].Binder
	}
	return node
}

// setsAllowing says which edges count for a modality. The validator lets a box see all that it cannot rule out, and a
// diamond only what it can prove.
func (e *evaluation) setsAllowing(labels []theory.Lit, isDiamond bool) []bool {
	if len(labels) == 0 && (!isDiamond || e.situations == nil) {
		return e.used
	}
	allowing := make([]bool, len(e.sets))
	if !e.spend(len(labels)*len(labels)) || !e.table.Consistent(labels) {
		return allowing
	}
	for i, set := range e.sets {
		if !e.used[i] || !e.spend(2+4*len(set)*len(labels)) {
			continue
		}
		_, fits := e.premises(int32(i), labels)
		allowing[i] = fits && (!isDiamond || e.situations == nil || e.doubt(int32(i), labels) == nil)
	}
	return allowing
}

// usage returns that of the variables in a set of labels, and the label set that it is of.
func (e *evaluation) usage(set int32) (u usage, labelSet int32) {
	labelSet = set
	if e.situations != nil {
		labelSet = e.situations[set].labelSet
	}
	if e.usages != nil {
		u = e.usages[labelSet]
	}
	return u, labelSet
}

// instances is that of the expansion, with its work counted.
func (e *evaluation) instances(labelSet int32, others []theory.Lit, inData bool, visit func([]theory.Lit) bool) {
	const stepsPerLabel = 100
	before := e.expansion.left
	e.expansion.instances(e.table, labelSet, others, inData, visit)
	e.spend(stepsPerLabel * (before - e.expansion.left))
	if e.expansion.left < 0 {
		e.stop(errExpansion)
	}
}

// premises reports whether a set's labels can be true together with some others. If so it returns those labels, with names
// that make them fit, and the facts that bear on either.
func (e *evaluation) premises(set int32, others []theory.Lit) (own []theory.Lit, fits bool) {
	if u, labelSet := e.usage(set); u.holes != 0 {
		e.instances(labelSet, others, false, func(instance []theory.Lit) bool {
			own, fits = instance, true
			return false
		})
		return own, fits
	}
	own = e.sets[set]
	fits = e.table.Compatible(own, others)
	if !fits || e.situations == nil || !e.table.ReadsState(others) {
		return own, fits
	}
	known := e.table.About(slices.Clip(own), e.situations[set].facts, own, others)
	return known, len(known) == len(own) || e.table.Compatible(known, others)
}

// doubt returns why the validator does not count an edge for a diamond whose labels fit it, or nil.
func (e *evaluation) doubt(set int32, labels []theory.Lit) (doubt *theory.Doubt) {
	s, own := e.situations[set], e.sets[set]
	u, labelSet := e.usage(set)
	if s.data == nil || s.data.Uncertain {
		if u.holes != 0 {
			own, _ = e.premises(set, labels)
		}
		return e.table.Doubtful(slices.Concat(labels, own), s.facts)
	}
	inData := func(own []theory.Lit) *theory.Doubt {
		pool := slices.Concat(labels, own)
		if doubt := e.table.Unprovable(pool); doubt != nil {
			return doubt
		}
		return commit.Unshown(e.table, pool, s.data)
	}
	if u.variables == nil {
		return inData(own)
	}
	doubt = theory.NewDoubt(e.table.Label(own[0]), "no name that the model or the rule mentions lets a commit meet %s and the edge's other labels")
	e.instances(labelSet, labels, true, func(instance []theory.Lit) bool {
		if inData(instance) == nil {
			doubt = nil
		}
		return doubt != nil
	})
	return doubt
}

// sweep evaluates a node whose kids are known.
func (e *evaluation) sweep(index int) []bool {
	node := &e.nodes[index]
	decisive := isExistential(node.Op) || node.Op == core.False || node.Op == core.State
	value := filled(e.size(), !decisive)
	switch node.Op {
	case core.State, core.NotState:
		if state, known := e.State(node.Name); known {
			value[state], value[e.arrival(state)] = decisive, decisive
		}
	case core.And, core.Or:
		for _, kid := range node.Kids {
			for state, holds := range e.values[kid] {
				if holds == decisive {
					value[state] = decisive
				}
			}
		}
	case core.Box, core.Diamond:
		e.spend(len(e.out.arcs))
		counts, after := e.counts[index], e.values[node.Kids[0]]
		if !slices.Contains(after, decisive) || !slices.Contains(counts, true) {
			break
		}
		for state := range value {
			for _, a := range e.out.of(int32(state)) {
				if counts[a.set] && after[a.state] == decisive {
					value[state] = decisive
					break
				}
			}
		}
	}
	return value
}

func filled(n int, value bool) []bool {
	if value {
		return slices.Repeat([]bool{true}, n)
	}
	return make([]bool, n)
}

// reach evaluates a fixed point of the form of "always f" or "eventually f", and reports whether it has that form.
// Nearly every rule does, and one search backwards settles it at a fraction of the cost of a game.
func (e *evaluation) reach(binder int) bool {
	bodyIndex := e.nodes[binder].Kids[0]
	body, decisive := &e.nodes[bodyIndex], e.nodes[binder].Op == core.Lfp
	if len(body.Kids) != 2 || isExistential(body.Op) != decisive || e.nodes[body.Kids[0]].Open {
		return false
	}
	stepIndex := body.Kids[1]
	step := &e.nodes[stepIndex]
	if !isModal(step.Op) || isExistential(step.Op) != decisive || len(step.Labels) > 0 || e.resolve(step.Kids[0]) != binder {
		return false
	}
	n := e.size()
	if !e.allocate(6*n) || !e.spend(len(e.in.arcs)) {
		return true
	}
	whole, after := filled(n, !decisive), filled(n, !decisive)
	queue, counts := make([]int32, 0, n), e.counts[stepIndex]
	for state, value := range e.values[body.Kids[0]] {
		if value == decisive {
			whole[state], queue = decisive, append(queue, int32(state))
		}
	}
	for i := 0; i < len(queue); i++ {
		for _, a := range e.in.of(queue[i]) {
			if !counts[a.set] {
				continue
			}
			after[a.state] = decisive
			if whole[a.state] != decisive {
				whole[a.state], queue = decisive, append(queue, a.state)
			}
		}
	}
	e.values[binder], e.values[bodyIndex], e.values[stepIndex] = whole, whole, after
	return true
}

var (
	errBudget    = errors.New("the checker's budget was spent before it reached a verdict")
	errCancelled = errors.New("the check was stopped before it reached a verdict")
)

// meter counts work against a budget, and looks at the context every so often. Once err is set, whatever was being
// computed is worthless.
type meter struct {
	ctx      context.Context
	left     int
	nextLook int // the value of left at which to look again
	err      error
}

func newMeter(ctx context.Context, budget int) meter {
	budget = cmp.Or(budget, DefaultBudget)
	return meter{ctx: ctx, left: budget, nextLook: budget}
}

// spend reports whether work may go on.
func (m *meter) spend(steps int) bool {
	m.left -= steps
	return m.left > m.nextLook || m.look()
}

func (m *meter) stop(cause error) { m.err, m.nextLook = cmp.Or(m.err, cause), m.left }

// allocate charges for memory before it is taken.
func (m *meter) allocate(bytes int) bool { return m.spend(2 * bytes) }

func (m *meter) look() bool {
	switch {
	case m.err != nil:
	case m.ctx.Err() != nil:
		m.err = errCancelled
	case m.left < 0:
		m.err = errBudget
	default:
		m.nextLook = max(m.left-1<<16, -1)
	}
	return m.err == nil
}
