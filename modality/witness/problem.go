package witness

import (
	"encoding/binary"
	"slices"
	"sync"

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

	numbers    map[string]int // of guards and shapes, by content
	byShape    map[int]int    // closed nodes
	shapeCount int

	// These two are filled on demand, after the last rule is added.
	excluded map[theory.Lit][]int
	theory   func() [][2]theory.Lit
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
	unfolded   []int  // the "always" nodes that everywhere stands for
	moves      []wish // one for each + atom
}

func newProblem(kind theory.Kind) *problem {
	p := &problem{table: theory.New(kind), numbers: map[string]int{}, byShape: map[int]int{}}
	p.excluded, p.theory = map[theory.Lit][]int{}, sync.OnceValue(p.table.Clauses)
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
			r.moves = append(r.moves, wish{EveryMove, move, p.possible(move)})
		}
	}
	r.root = p.insert(lowered)
	p.takeApart(&r, r.root, &r.atStart)
	p.rules = append(p.rules, r)
	return nil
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
	parts := slices.DeleteFunc(slices.Clone(conjuncts), func(kid int) bool {
		step := p.nodes[kid]
		return step.op == core.Box && step.guard == anyLabels && step.kids[0] == id
	})
	if len(parts) == len(conjuncts) || slices.ContainsFunc(parts, func(kid int) bool { return kid == id || p.nodes[kid].open }) {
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
	labels = slices.Compact(slices.Sorted(slices.Values(labels)))
	key := []byte{'g'}
	for _, label := range labels {
		key = binary.AppendVarint(key, int64(label))
	}
	guard, known := p.numbers[string(key)]
	if !known {
		if guard = contradictory; p.table.Consistent(labels) {
			guard, p.guards = len(p.guards), append(p.guards, labels)
		}
		p.numbers[string(key)] = guard
	}
	return guard
}

// tooWide reports whether comparing every atom with every atom and guard would take too long to be interrupted.
func (p *problem) tooWide() bool {
	const mostPairs = 1 << 24
	return p.table.Len()*max(p.table.Len(), len(p.guards)) > mostPairs
}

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

// insertion adds one lowered formula. Two subformulas have the same shape if they differ only in variable names.
type insertion struct {
	*problem
	tree             core.Formula
	guard, ids       []int // by index in tree
	shape, negations []int
}

func (p *problem) insert(tree core.Formula) int {
	column := func() []int { return make([]int, len(tree)) }
	in := insertion{p, tree, column(), column(), column(), column()}
	for i, n := range tree {
		in.guard[i] = p.guardOf(n.Labels)
		if n.Op == core.Var {
			in.shape[i] = p.shapeOf(n.Op, n.Binder-i, nil, nil)
			in.negations[i] = in.shape[i]
			continue
		}
		in.shape[i] = p.shapeOf(n.Op, in.guard[i], n.Kids, in.shape)
		in.negations[i] = p.shapeOf(n.Op^1, in.guard[i], n.Kids, in.negations)
	}
	return in.node(tree.Root(), nil)
}

func (p *problem) shapeOf(op core.Op, detail int, kids, shapes []int) int {
	key := binary.AppendVarint([]byte{byte(op)}, int64(detail))
	for _, kid := range kids {
		key = binary.AppendVarint(key, int64(shapes[kid]))
	}
	shape, known := p.numbers[string(key)]
	if !known {
		shape, p.numbers[string(key)] = p.shapeCount, p.shapeCount
		p.shapeCount++
	}
	return shape
}

func (in insertion) node(i int, loops []int) int {
	n := in.tree[i]
	switch {
	case n.Op == core.Var:
		return in.ids[n.Binder]
	case n.Op == core.Box && (in.guard[i] == contradictory || in.tree[n.Kids[0]].Op == core.True):
		return trueNode
	case n.Op == core.Diamond && (in.guard[i] == contradictory || in.tree[n.Kids[0]].Op == core.False):
		return falseNode
	}
	id := len(in.nodes)
	if !n.Open {
		if shared, known := in.byShape[in.shape[i]]; known {
			return shared
		}
		in.byShape[in.shape[i]], loops = id, nil
	}
	if n.Op == core.Lfp {
		loops = append(slices.Clip(loops), id)
	}
	in.ids[i] = id
	kids := make([]int, len(n.Kids))
	in.nodes = append(in.nodes, node{n.Op, kids, in.guard[i], n.Open, loops, in.negations[i]})
	for k, kid := range n.Kids {
		kids[k] = in.node(kid, loops)
	}
	return id
}

// negation returns the node that is true exactly where a closed node is false, if the rules have one.
func (p *problem) negation(id int) (int, bool) {
	negation, known := p.byShape[p.nodes[id].opposite]
	return negation, known && !p.nodes[id].open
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
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(s, other))))
}
