package witness

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/synthls/synthls/internal/base/sorted"
	"github.com/synthls/synthls/modality/internal/core"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// problem holds all rules as one graph, in which equal subformulas are one node and a variable is an edge back to
// its binder.
type problem struct {
	table  *theory.Table
	rules  []rule
	nodes  []node
	guards [][]theory.Lit // the distinct label lists of modalities, each sorted and consistent

	hasVariables bool

	numbers    map[string]int // of guards and shapes, by content
	byShape    map[int]int    // closed nodes
	shapeCount int

	effort int // spent so far on encoding and solving, in conflicts

	// These are filled on demand, after the last rule is added.
	excluded map[theory.Lit][]int
	theory   func() [][2]theory.Lit
	crowding func() int
}

type node struct {
	op    core.Op
	kids  []int
	guard int
	open  bool // it has a variable that is bound outside it
	// loops lists the least fixed points, outermost first, whose recursion may pass through this node.
	loops []int
	// opposite is the shape of a closed node's negation.
	opposite int
}

// The nodes and the guard that every problem starts with.
const (
	trueNode = iota
	falseNode
	anyMoveNode // <> true
	anyLabels   = 0
)

// rule is a formula taken apart into what the start state must satisfy and what every reachable state must.
// The latter needs no fixed point, which makes the commonest rules by far the cheapest.
type rule struct {
	formula    *syntax.Formula
	root       int
	atStart    []int
	everywhere []int
	bans       []int  // the guards L of those that are [L] false
	unfolded   []int  // the "always" nodes that everywhere stands for
	moves      []wish // one for each + atom
}

func newProblem(kind theory.Kind) *problem {
	p := &problem{table: theory.New(kind), numbers: map[string]int{}, byShape: map[int]int{}}
	p.excluded, p.theory = map[theory.Lit][]int{}, sync.OnceValue(p.table.Clauses)
	p.crowding = sync.OnceValue(p.table.Crowding)
	p.guardOf(nil)
	p.insert(core.Formula{{Op: core.True}})
	p.insert(core.Formula{{Op: core.False}})
	p.possible()
	return p
}

func (p *problem) add(formula *syntax.Formula) error {
	if formula.Broken {
		return &UndecidedError{formula, formula.Head(), "it has a syntax error"}
	}
	lowered, obstacle := core.Lower(p.table, formula.Expr)
	if obstacle != nil {
		return &UndecidedError{formula, obstacle.Range, obstacle.Message}
	}
	r := rule{formula: formula}
	for e := range formula.Expr.All() {
		if e.Op == syntax.OpName && e.Binder == nil {
			return &UndecidedError{formula, e.Range, e.Name.Text + " is a state's name or a typo, and the states of a " +
				"witness have no names of their own; say which commits are allowed, as in [+MOVE] false"}
		}
		for _, move := range slices.DeleteFunc(p.table.Literals(e.Labels), theory.Lit.Negative) {
			r.moves = append(r.moves, wish{everyMove, move, p.possible(move)})
		}
	}
	r.root = p.insert(lowered)
	p.takeApart(&r, r.root, &r.atStart)
	for _, id := range r.everywhere {
		if n := p.nodes[id]; n.op == core.Box && n.kids[0] == falseNode {
			r.bans = append(r.bans, n.guard)
		}
	}
	p.rules = append(p.rules, r)
	p.hasVariables = p.hasVariables || hasVariable(formula)
	return nil
}

func hasVariable(formula *syntax.Formula) bool {
	for e := range formula.Expr.All() {
		if len(theory.Variables(e.Labels)) > 0 {
			return true
		}
	}
	return false
}

func (p *problem) takeApart(r *rule, id int, into *[]int) {
	parts, always := p.invariants(id)
	switch {
	case always:
		r.unfolded, into = append(r.unfolded, id), &r.everywhere
	case p.nodes[id].op == core.And:
		parts = p.nodes[id].kids
	default:
		*into = append(*into, id)
	}
	for _, part := range parts {
		p.takeApart(r, part, into)
	}
}

// invariants returns a, b, … for a node of the form gfp(X, a & b & … & [] X) in which they do not mention X.
func (p *problem) invariants(id int) ([]int, bool) {
	if p.nodes[id].op != core.Gfp || p.nodes[p.nodes[id].kids[0]].op != core.And {
		return nil, false
	}
	conjuncts := p.nodes[p.nodes[id].kids[0]].kids
	parts := slices.DeleteFunc(slices.Clone(conjuncts), func(kid int) bool { return p.isAfterEveryEdge(kid, id) })
	recurs := func(kid int) bool { return kid == id || p.nodes[kid].open }
	if len(parts) == len(conjuncts) || slices.ContainsFunc(parts, recurs) {
		return nil, false
	}
	return parts, true
}

// possible returns the node of <labels> true.
func (p *problem) possible(labels ...theory.Lit) int {
	return p.insert(core.Formula{{Op: core.True}, {Op: core.Diamond, Kids: []int{0}, Labels: labels}})
}

// contradictory is the guard of labels that no commit has together.
const contradictory = -1

func (p *problem) guardOf(labels []theory.Lit) int {
	labels = sorted.Set(labels)
	key := []byte{'g'}
	for _, label := range labels {
		key = binary.AppendVarint(key, int64(label))
	}
	guard, known := p.numbers[string(key)]
	if !known {
		guard = contradictory
		if p.table.Consistent(labels) {
			guard, p.guards = len(p.guards), append(p.guards, labels)
		}
		p.numbers[string(key)] = guard
	}
	return guard
}

// tooWide reports whether comparing every atom with every atom and guard would take too long to be interrupted.
func (p *problem) tooWide() bool {
	const mostPairs, mostOnOnePath = 1 << 24, 200
	return p.table.Len()*max(p.table.Len(), len(p.guards)) > mostPairs || p.crowding() > mostOnOnePath
}

// crowded reports whether some labels may clash only in threes or more.
func (p *problem) crowded() bool { return p.crowding() > 1 }

// excludedBy returns the guards that cannot be true together with the label.
func (p *problem) excludedBy(label theory.Lit) []int {
	guards, known := p.excluded[label]
	if !known {
		for guard, labels := range p.guards {
			if !p.table.Compatible(labels, []theory.Lit{label}) {
				guards = append(guards, guard)
			}
		}
		p.excluded[label] = guards
	}
	return guards
}

// ruleSet is a sorted list of indexes into problem.rules.
type ruleSet []int

func (p *problem) everyRule() ruleSet {
	all := make(ruleSet, len(p.rules))
	for i := range all {
		all[i] = i
	}
	return all
}

func (p *problem) formulas(set ruleSet) []*syntax.Formula {
	formulas := make([]*syntax.Formula, len(set))
	for i, r := range set {
		formulas[i] = p.rules[r].formula
	}
	return formulas
}

func (s ruleSet) has(r int) bool {
	_, found := slices.BinarySearch(s, r)
	return found
}

func (s ruleSet) within(other ruleSet) bool {
	return !slices.ContainsFunc(s, func(r int) bool { return !other.has(r) })
}

func (s ruleSet) without(other ruleSet) ruleSet { return slices.DeleteFunc(slices.Clone(s), other.has) }

func (s ruleSet) with(other ruleSet) ruleSet {
	return sorted.Set(s, other)
}
