// Package sat is a conflict-driven clause-learning solver for the witness search.
//
// It exists because the search needs what no available library offers together: assumptions, conflict budgets,
// prompt cancellation and solvers that run side by side. The same calls always give the same answers and models.
package sat

import "slices"

// Lit is a variable or its negation.
type Lit int32

// The constants. AddClause folds them away, so an encoding can use them like any other literal.
const (
	True Lit = iota
	False
)

// noLit stands where no literal does.
const noLit Lit = -1

// Not returns the negation of l.
func (l Lit) Not() Lit { return l ^ 1 }

func (l Lit) variable() int32 { return int32(l >> 1) }

type truth int8

const (
	unassigned truth = iota
	yes
	no
)

// assignment says when and why a variable got its value.
type assignment struct {
	level  int32
	reason clauseRef
}

// Solver holds a growing set of clauses and what it has learnt about them. It is for one goroutine at a time.
type Solver struct {
	clauses clauseStore
	watches [][]watcher // by literal: the clauses to visit when it becomes false
	refuted bool        // the clauses contradict each other without any assumption

	values      []truth      // by literal
	assignments []assignment // by variable
	trail       []Lit        // true literals in the order of assignment
	levelStarts []int        // where each decision level begins in trail
	propagated  int          // how much of trail has had its consequences drawn

	order     order
	guide     guide
	analysis  analysis
	conflicts int

	model  []truth
	failed []Lit
	added  []Lit // scratch space of AddClause
}

// New returns a solver without clauses.
func New() *Solver {
	s := &Solver{clauses: newClauseStore(), order: order{increment: 1}}
	s.assign(s.NewVar(), noClause)
	return s
}

// NewVar returns the positive literal of a new variable. Left to itself, the solver first tries it false.
func (s *Solver) NewVar() Lit {
	l := Lit(len(s.values))
	s.values = append(s.values, unassigned, unassigned)
	s.watches = append(s.watches, nil, nil)
	s.assignments = append(s.assignments, assignment{})
	s.analysis.marks = append(s.analysis.marks, unmarked)
	s.order.add(l.Not())
	return l
}

// AddClause requires that at least one of the literals is true.
func (s *Solver) AddClause(lits ...Lit) {
	open := s.added[:0]
	for _, l := range lits {
		switch s.values[l] {
		case yes:
			return
		case unassigned:
			open = append(open, l)
		}
	}
	s.added = open
	slices.Sort(open)
	open = slices.Compact(open)
	for i := 1; i < len(open); i++ {
		if open[i] == open[i-1].Not() {
			return
		}
	}
	switch len(open) {
	case 0:
		s.refuted = true
	case 1:
		s.assign(open[0], noClause)
		s.refuted = s.refuted || s.propagate() != noClause
	default:
		s.watch(s.clauses.add(open, 0))
	}
}

// Value reports whether l is true in the model that the last satisfiable Solve found.
func (s *Solver) Value(l Lit) bool { return s.model[l] == yes }

// Failed reports whether the last unsatisfiable Solve needed the assumption l for its refutation.
func (s *Solver) Failed(l Lit) bool { return slices.Contains(s.failed, l) }

// Bytes estimates the memory that the solver holds, so that a caller can give up on a problem that is too large.
func (s *Solver) Bytes() int {
	const perVariable, perWord = 100, 10 // a word of a clause has its share of the watchers
	return perVariable*len(s.assignments) + perWord*len(s.clauses.words)
}

func (s *Solver) level() int { return len(s.levelStarts) }

func (s *Solver) assign(l Lit, reason clauseRef) {
	s.values[l], s.values[l.Not()] = yes, no
	s.assignments[l.variable()] = assignment{level: int32(s.level()), reason: reason}
	s.trail = append(s.trail, l)
}

// backtrack undoes every assignment above the level.
func (s *Solver) backtrack(level int) {
	if s.level() <= level {
		return
	}
	start := s.levelStarts[level]
	s.guide.done = 0
	for _, l := range s.trail[start:] {
		s.values[l], s.values[l.Not()] = unassigned, unassigned
		s.order.release(l)
	}
	s.trail, s.levelStarts, s.propagated = s.trail[:start], s.levelStarts[:level], start
}
