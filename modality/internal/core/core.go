// Package core lowers a written formula to the modal μ-calculus in negation normal form. This is the one place that
// says what always, until and the other operators mean.
package core

import (
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// Op is the kind of a node. Each is next to its dual.
type Op uint8

// The kinds of node.
const (
	True Op = iota
	False
	State    // true only at the state Name
	NotState // true everywhere else
	And      // two or more kids
	Or
	Box     // the kid holds after every edge that Labels can be true on
	Diamond // after some such edge
	Gfp     // its variable does occur in the kid
	Lfp
	Var // stands for the node Binder
)

// Node is one subformula.
type Node struct {
	Op     Op
	Kids   []int        // each is below this node's own index
	Labels []theory.Lit // in written order; they may contradict each other
	Name   string
	Binder int  // above this node's own index
	Open   bool // it has a variable that is bound outside it

	// Source is the written expression that the node is, or is part of the meaning of. If Negated, the node belongs to
	// the meaning of its negation.
	Source  *syntax.Expr
	Negated bool
}

// Formula is a tree: every node but the last, which is the root, is the kid of exactly one other.
type Formula []Node

// Root returns the index of the whole formula.
func (f Formula) Root() int { return len(f) - 1 }

// Cause is why a formula has no meaning that could be checked.
type Cause uint8

// The causes.
const (
	SyntaxError Cause = iota
	BareAtom
	BareModality
	PathVariable
	NegatedVariable
	TooManyLabels
)

// MaxLabels bounds one list of labels, as their consistency is checked in pairs.
const MaxLabels = 10_000

// Obstacle is a part of a formula that keeps it from being decided.
type Obstacle struct {
	Cause   Cause
	Range   syntax.Range
	Message string
}

func (o *Obstacle) Error() string { return o.Message }
