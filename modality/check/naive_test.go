package check_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/syntax"
)

// naive is a textbook evaluator that shares nothing with the checker but the parser. It iterates fixed points on sets
// of states, and tries every commit over a few atoms.
type naive struct {
	model  *syntax.Model
	theory check.Theory
}

// states is a set, by bit.
type states uint64

var atoms = []string{"A", "POST", "signed_by(/a.id)", `sets(/p, "x")`, `sets(/p, "y")`}

func (n naive) together(labels ...syntax.Label) bool {
	var required, forbidden int
	for _, label := range labels {
		bit := 1 << slices.Index(atoms, label.Atom())
		if label.Negative {
			forbidden |= bit
		} else {
			required |= bit
		}
	}
	for commit := range 1 << len(atoms) {
		post, x, y := commit&2 != 0, commit&8 != 0, commit&16 != 0
		possible := n.theory == check.Opaque || (!x || !y) && (post || !x && !y)
		if possible && commit&required == required && commit&forbidden == 0 {
			return true
		}
	}
	return false
}

func (n naive) counts(edge syntax.Edge, labels []syntax.Label) bool {
	return n.together(slices.Concat(n.model.Labels(&edge), labels)...)
}

func (n naive) all() states { return 1<<len(n.model.States) - 1 }

func (n naive) diamond(labels []syntax.Label, after states) (before states) {
	for _, edge := range n.model.Edges {
		if after>>edge.To.Index&1 == 1 && n.counts(edge, labels) {
			before |= 1 << edge.From.Index
		}
	}
	return before
}

func (n naive) box(labels []syntax.Label, after states) states {
	return n.all() &^ n.diamond(labels, n.all()&^after)
}

func iterate(from states, step func(states) states) states {
	for next := step(from); next != from; next = step(from) {
		from = next
	}
	return from
}

func (n naive) eval(e *syntax.Expr, variables map[string]states) states {
	of := func(e *syntax.Expr) states { return n.eval(e, variables) }
	switch e.Op {
	case syntax.OpTrue:
		return n.all()
	case syntax.OpName:
		if value, bound := variables[e.Name.Text]; bound {
			return value
		}
		return 1 << slices.Index(n.model.States, e.Name.Text)
	case syntax.OpParen:
		return of(e.X())
	case syntax.OpNot:
		return n.all() &^ of(e.X())
	case syntax.OpAnd:
		return of(e.X()) & of(e.Y())
	case syntax.OpOr:
		return of(e.X()) | of(e.Y())
	case syntax.OpImplies:
		return n.all()&^of(e.X()) | of(e.Y())
	case syntax.OpDiamond, syntax.OpNext:
		return n.diamond(e.Labels, of(e.X()))
	case syntax.OpBox:
		return n.box(e.Labels, of(e.X()))
	case syntax.OpCommitted:
		value := n.diamond(e.Labels, of(e.X()))
		for _, label := range e.Labels {
			label.Negative = !label.Negative
			value &= n.box([]syntax.Label{label}, 0)
		}
		return value
	case syntax.OpAlways:
		return n.unless(of(e.X()), 0)
	case syntax.OpEventually:
		return n.until(n.all(), of(e.X()))
	case syntax.OpUntil, syntax.OpUntilCall:
		if left := e.X(); e.Op == syntax.OpUntil && left.Op == syntax.OpAlways {
			return n.unless(of(left.X()), of(e.Y()))
		} else if e.Op == syntax.OpUntil && left.Op == syntax.OpEventually {
			return n.until(of(left.X()), of(e.Y()))
		}
		return n.until(of(e.X()), of(e.Y()))
	case syntax.OpLfp, syntax.OpGfp:
		inner := map[string]states{}
		maps.Copy(inner, variables)
		return iterate(map[syntax.Op]states{syntax.OpGfp: n.all()}[e.Op], func(value states) states {
			inner[e.Name.Text] = value
			return n.eval(e.X(), inner)
		})
	}
	return 0
}

func (n naive) until(p, q states) states {
	return iterate(0, func(x states) states { return q | p&n.diamond(nil, x) })
}

func (n naive) unless(p, q states) states {
	return iterate(n.all(), func(x states) states { return q | p&n.box(nil, x) })
}

func (n naive) names(set states) []string {
	names := []string{}
	for index, name := range n.model.States {
		if set>>index&1 == 1 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// generator writes random models and formulas.
type generator struct{ *rand.Rand }

func newGenerator(seed int) generator { return generator{rand.New(rand.NewPCG(uint64(seed), 0))} }

func (g generator) pick(items ...string) string { return items[g.IntN(len(items))] }

func (g generator) labels(most int) string {
	labels := make([]string, g.IntN(most+1))
	for i := range labels {
		labels[i] = g.pick("+", "-") + g.pick(atoms...)
	}
	return strings.Join(labels, " ")
}

// model always has the states q0, which is initial, and q1.
func (g generator) model() string {
	n := 2 + g.IntN(6)
	var out strings.Builder
	fmt.Fprintf(&out, "model M {\n  initial q0\n  q%d -> q1\n", g.IntN(n))
	for range g.IntN(3 * n) {
		fmt.Fprintf(&out, "  q%d -> q%d [%s]\n", g.IntN(n), g.IntN(n), g.labels(3))
	}
	return out.String() + "}\n"
}

// formula may use the variables in usable. Those in negated become usable under one more negation.
func (g generator) formula(depth int, usable, negated []string) string {
	if depth == 0 {
		return g.pick(slices.Concat([]string{"true", "false", "q0", "q1"}, usable, usable, usable)...)
	}
	same := func() string { return g.formula(depth-1-g.IntN(min(depth, 2)), usable, negated) }
	flipped := func() string { return g.formula(depth-1, negated, usable) }
	switch g.IntN(12) {
	case 0:
		return "!" + flipped()
	case 1:
		return "(" + flipped() + " -> " + same() + ")"
	case 2, 3, 4:
		return "(" + same() + g.pick(" & ", " | ", " & ", " | ", " until ") + same() + ")"
	case 5, 6, 7:
		return fmt.Sprintf(g.pick("<%s> ", "[%s] ", "<%s> ", "[%s] ", "[<%s>] "), g.labels(2)) + same()
	case 8:
		return g.pick("always(", "eventually(", "next(", "until(q0, ") + same() + ")"
	}
	name := g.pick("X", "Y", "Z")
	shadowed := slices.DeleteFunc(slices.Clone(negated), func(other string) bool { return other == name })
	return g.pick("lfp(", "gfp(") + name + ", " + g.formula(depth-1, append(slices.Clip(usable), name), shadowed) + ")"
}

// alternating nests fixed points that all depend on each other, which formula rarely does.
func (g generator) alternating() string {
	names := []string{"W", "X", "Y", "Z"}[g.IntN(3):]
	step := func(name string) string { return fmt.Sprintf(g.pick("<%s> ", "[%s] "), g.labels(1)) + name }
	body := g.formula(1, names, nil)
	for _, index := range g.Perm(len(names)) {
		body = "(" + step(names[index]) + g.pick(" & ", " | ") + body + ")"
	}
	flip := g.IntN(2)
	for i, name := range names {
		body = []string{"lfp(", "gfp("}[(i+flip)%2] + name + ", " + body + ")"
	}
	return body
}
