package witness

import (
	"encoding/binary"
	"slices"

	"github.com/synthls/synthls/modality/internal/core"
)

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
