package witness

import (
	"context"
	"slices"

	"github.com/synthls/synthls/modality/internal/theory"
)

// tidier strips a witness of all that neither the rules nor the granted wishes need. The witness is valid after every
// step, so stopping early only leaves it longer.
type tidier struct {
	*model
	ctx        context.Context
	rules      ruleSet
	noDeadEnds bool
	moves      map[theory.Lit]bool // each must stay on some edge
	forbidden  map[int]bool        // guards for which no edge may count
}

// tidy reports whether it finished.
func tidy(ctx context.Context, m *model, rules ruleSet, granted []wish) bool {
	t := tidier{model: m, ctx: ctx, rules: rules, moves: map[theory.Lit]bool{}, forbidden: map[int]bool{}}
	for _, w := range granted {
		if w.preference == noDeadEnds {
			t.noDeadEnds = true
		} else {
			t.moves[w.move] = true
		}
	}
	for _, r := range rules {
		for _, guard := range m.rules[r].bans {
			t.forbidden[guard] = true
		}
	}
	// The solver makes atoms true by chance. Left so, they would pass for moves and merge unrelated edges.
	for changed := true; changed; {
		changed = t.changeLabels(t.deny)
	}
	for changed := true; changed; {
		changed = t.removeEdges()
		changed = t.changeLabels(t.remove) || changed
	}
	return ctx.Err() == nil
}

func (t tidier) isFor(e *edge, label theory.Lit) bool {
	return t.moves[label] && slices.Contains(e.purpose, label)
}

func (t tidier) rulesHold() bool {
	v := t.evaluation(t.ctx)
	return !slices.ContainsFunc(t.rules, func(r int) bool { return !v.satisfies(r) })
}

// named reports whether a label is no move, or else stands on one of the edges other than except.
func (t tidier) named(label theory.Lit, except *edge) bool {
	return !t.moves[label] || slices.ContainsFunc(t.edges, func(e *edge) bool { return e != except && e.has(label) })
}

// removeEdges tries the edges that are for no move first, and later edges before earlier ones.
func (t tidier) removeEdges() (changed bool) {
	var plain, purposeful []*edge
	for _, e := range slices.Backward(t.edges) {
		if slices.ContainsFunc(e.purpose, func(label theory.Lit) bool { return t.moves[label] }) {
			purposeful = append(purposeful, e)
		} else {
			plain = append(plain, e)
		}
	}
	for _, e := range append(plain, purposeful...) {
		if t.ctx.Err() == nil && slices.Contains(t.edges, e) && t.removeEdge(e) {
			changed = true
		}
	}
	return changed
}

// removeEdge takes with it the edges that it alone led to.
func (t tidier) removeEdge(gone *edge) bool {
	before := t.edges
	t.edges = slices.DeleteFunc(slices.Clone(before), func(e *edge) bool { return e == gone })
	reachable := t.reachable()
	t.edges = slices.DeleteFunc(t.edges, func(e *edge) bool { return !reachable.has(e.from) })
	losesMove := slices.ContainsFunc(before, func(e *edge) bool {
		return (e == gone || !reachable.has(e.from)) &&
			slices.ContainsFunc(e.labels, func(label theory.Lit) bool { return !t.named(label, nil) })
	})
	if losesMove || t.noDeadEnds && t.hasDeadEnd() || !t.rulesHold() {
		t.edges = before
		return false
	}
	return true
}

// changeLabels tries a change on every label that is not the move its edge is for. Positive labels come first, so that
// an edge rather says which moves it is not than takes on what they require.
func (t tidier) changeLabels(change func(*edge, theory.Lit) bool) (changed bool) {
	for _, e := range t.edges {
		positive := slices.DeleteFunc(slices.Clone(e.labels), theory.Lit.Negative)
		negative := slices.DeleteFunc(slices.Clone(e.labels), func(label theory.Lit) bool { return !label.Negative() })
		for _, label := range append(positive, negative...) {
			if t.ctx.Err() == nil && !t.isFor(e, label) && t.named(label, e) && change(e, label) {
				changed = true
			}
		}
	}
	return changed
}

func (t tidier) remove(e *edge, label theory.Lit) bool {
	opened := t.dropLabel(e, label)
	if len(opened) == 0 || t.allowed(e, opened) {
		return true
	}
	t.addLabel(e, label)
	return false
}

// deny turns a positive label into its opposite.
func (t tidier) deny(e *edge, label theory.Lit) bool {
	if label.Negative() {
		return false
	}
	opened := t.dropLabel(e, label)
	if !t.table.Entails(e.labels, label) {
		t.addLabel(e, label.Not())
		if t.allowed(e, opened) {
			return true
		}
		t.dropLabel(e, label.Not())
	}
	t.addLabel(e, label)
	return false
}

// allowed reports whether the rules hold now that the edge may count for more guards.
func (t tidier) allowed(e *edge, opened []int) bool {
	return !slices.ContainsFunc(opened, func(guard int) bool { return t.forbidden[guard] && e.countsFor(guard) }) &&
		t.rulesHold()
}
