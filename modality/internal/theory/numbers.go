package theory

import (
	"maps"
	"math/big"
	"slices"

	"github.com/synthls/synthls/modality/predicate"
)

// order is a set of inequalities between stored numbers and constants, as a graph that leads from less to more.
// Numbers are dense, so it has a solution unless a cycle forces two things to be equal that must differ.
type order struct {
	nodes     map[string]int
	constants map[int]*big.Rat
	atMost    [][2]int
	distinct  [][2]int
}

// mostRangeSplits bounds the denied ranges that are tried on both sides. Any further ones are taken to be possible.
const mostRangeSplits = 8

func (c *claims) numbersHold() bool {
	if len(c.asserted[comparison])+len(c.asserted[inRange]) == 0 {
		return true
	}
	if len(c.asserted[comparison]) == 1 && len(c.asserted[inRange])+len(c.denied[comparison])+len(c.denied[inRange]) == 0 {
		m := c.asserted[comparison][0] // the commonest case needs no graph
		return m.path != m.operands[0].path || m.entry.Order&predicate.Equal != 0
	}
	o := order{nodes: map[string]int{}, constants: map[int]*big.Rat{}}
	for _, m := range c.asserted[comparison] {
		o.relate(m.entry.Order, o.node(operand{path: m.path}), o.node(m.operands[0]))
	}
	for _, m := range c.asserted[inRange] {
		o.relate(predicate.Greater|predicate.Equal, o.node(operand{path: m.path}), o.node(m.operands[0]))
		o.relate(predicate.Less|predicate.Equal, o.node(operand{path: m.path}), o.node(m.operands[1]))
	}
	// A denial costs nothing where one of its paths may hold no number.
	isFree := func(m *meaning) bool {
		return slices.ContainsFunc(m.reads(), func(path string) bool { _, forced := o.nodes[path]; return !forced })
	}
	for _, m := range c.denied[comparison] {
		if !isFree(m) {
			o.relate(m.entry.Order.Not(), o.node(operand{path: m.path}), o.node(m.operands[0]))
		}
	}
	var outside []*meaning
	if c.exact {
		outside = slices.DeleteFunc(slices.Clone(c.denied[inRange]), isFree)
	}
	return o.solvableOutside(outside[:min(len(outside), mostRangeSplits)])
}

func (o *order) node(term operand) int {
	key := term.path
	if key == "" {
		key = term.number.RatString()
	}
	node, known := o.nodes[key]
	if !known {
		node = len(o.nodes)
		o.nodes[key] = node
		if term.path == "" {
			o.constants[node] = term.number
		}
	}
	return node
}

func (o *order) relate(relation predicate.Order, a, b int) {
	if relation&predicate.Greater == 0 {
		o.atMost = append(o.atMost, [2]int{a, b})
	}
	if relation&predicate.Less == 0 {
		o.atMost = append(o.atMost, [2]int{b, a})
	}
	if relation&predicate.Equal == 0 {
		o.distinct = append(o.distinct, [2]int{a, b})
	}
}

// solvableOutside works on a copy, so that each side of a range is tried afresh.
func (o order) solvableOutside(ranges []*meaning) bool {
	if len(ranges) == 0 {
		return o.solvable()
	}
	for side, relation := range []predicate.Order{predicate.Less, predicate.Greater} {
		tried := o
		tried.relate(relation, o.node(operand{path: ranges[0].path}), o.node(ranges[0].operands[side]))
		if tried.solvableOutside(ranges[1:]) {
			return true
		}
	}
	return false
}

func (o order) solvable() bool {
	ascending := slices.SortedFunc(maps.Keys(o.constants), func(a, b int) int { return o.constants[a].Cmp(o.constants[b]) })
	for i := 1; i < len(ascending); i++ {
		o.relate(predicate.Less, ascending[i-1], ascending[i])
	}
	cycle := components(len(o.nodes), o.atMost)
	return !slices.ContainsFunc(o.distinct, func(pair [2]int) bool { return cycle[pair[0]] == cycle[pair[1]] })
}

// components numbers the strongly connected components of a graph, by Kosaraju's two searches.
func components(nodes int, edges [][2]int) []int {
	forwards, backwards := make([][]int, nodes), make([][]int, nodes)
	for _, edge := range edges {
		forwards[edge[0]], backwards[edge[1]] = append(forwards[edge[0]], edge[1]), append(backwards[edge[1]], edge[0])
	}
	var finished []int
	var visit func(node, mark int, next [][]int, marks []int)
	visit = func(node, mark int, next [][]int, marks []int) {
		if marks[node] == 0 {
			marks[node] = mark
			for _, other := range next[node] {
				visit(other, mark, next, marks)
			}
			finished = append(finished, node)
		}
	}
	seen, component := make([]int, nodes), make([]int, nodes)
	for node := range nodes {
		visit(node, 1, forwards, seen)
	}
	for _, node := range slices.Backward(finished[:nodes]) {
		visit(node, node+1, backwards, component)
	}
	return component
}
