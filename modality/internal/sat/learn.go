package sat

import "slices"

// mark is what conflict analysis knows about a variable.
type mark int8

const (
	unmarked mark = iota
	implied       // in the learnt clause, or a consequence of literals that are
	needed        // known not to follow from the learnt clause
)

// analysis is the scratch space of conflict analysis.
type analysis struct {
	marks  []mark // by variable
	marked []int32
	clause []Lit
	levels []int32
}

func (a *analysis) mark(v int32, m mark) {
	a.marks[v] = m
	a.marked = append(a.marked, v)
}

func (a *analysis) clear() {
	for _, v := range a.marked {
		a.marks[v] = unmarked
	}
	a.marked = a.marked[:0]
}

// learn turns a conflict into a clause, and jumps back to the level where that clause forces a literal.
func (s *Solver) learn(conflict clauseRef) {
	s.conflicts++
	if s.level() == 0 {
		s.refuted = true
		return
	}
	clause := s.resolve(conflict)
	rest := slices.DeleteFunc(clause[1:], func(l Lit) bool { return s.follows(l.variable(), 0) })
	clause = clause[:1+len(rest)]
	s.analysis.clear()
	s.order.decay()

	if len(clause) == 1 {
		s.backtrack(0)
		s.assign(clause[0], noClause)
		return
	}
	for i := 2; i < len(clause); i++ {
		if s.levelOf(clause[i]) > s.levelOf(clause[1]) {
			clause[1], clause[i] = clause[i], clause[1]
		}
	}
	ref := s.clauses.add(clause, s.glue(clause))
	s.watch(ref)
	s.backtrack(int(s.levelOf(clause[1])))
	s.assign(clause[0], ref)
}

// resolve replaces literals of the current level by their reasons until one is left, which it puts first.
func (s *Solver) resolve(conflict clauseRef) []Lit {
	a := &s.analysis
	a.clause = append(a.clause[:0], noLit)
	open := 0
	for at, reason := len(s.trail)-1, conflict; ; at-- {
		for _, l := range s.clauses.lits(reason) {
			v := l.variable()
			if a.marks[v] != unmarked || s.levelOf(l) == 0 {
				continue
			}
			a.mark(v, implied)
			s.order.bump(v)
			if int(s.levelOf(l)) == s.level() {
				open++
			} else {
				a.clause = append(a.clause, l)
			}
		}
		for a.marks[s.trail[at].variable()] == unmarked {
			at--
		}
		open--
		if open == 0 {
			a.clause[0] = s.trail[at].Not()
			return a.clause
		}
		reason = s.assignments[s.trail[at].variable()].reason
	}
}

// follows reports whether the value of v is a consequence of the other literals of the learnt clause.
func (s *Solver) follows(v int32, depth int) bool {
	const maxDepth = 100
	reason := s.assignments[v].reason
	if reason == noClause || depth > maxDepth {
		return false
	}
	a := &s.analysis
	for _, l := range s.clauses.lits(reason) {
		cause := l.variable()
		if cause == v || a.marks[cause] == implied || s.levelOf(l) == 0 {
			continue
		}
		if a.marks[cause] == needed {
			return false
		}
		if !s.follows(cause, depth+1) {
			a.mark(cause, needed)
			return false
		}
		a.mark(cause, implied)
	}
	return true
}

func (s *Solver) glue(clause []Lit) int {
	levels := s.analysis.levels[:0]
	for _, l := range clause {
		levels = append(levels, s.levelOf(l))
	}
	s.analysis.levels = levels
	slices.Sort(levels)
	return len(slices.Compact(levels))
}

// blame records the assumption that turned out false, with the assumptions that made it so.
func (s *Solver) blame(assumption Lit) {
	a := &s.analysis
	s.failed = append(s.failed, assumption)
	a.mark(assumption.variable(), implied)
	for _, l := range slices.Backward(s.trail) {
		if s.levelOf(l) == 0 {
			break
		}
		if a.marks[l.variable()] == unmarked {
			continue
		}
		reason := s.assignments[l.variable()].reason
		if reason == noClause {
			s.failed = append(s.failed, l)
			continue
		}
		for _, cause := range s.clauses.lits(reason) {
			a.mark(cause.variable(), implied)
		}
	}
	a.clear()
}

func (s *Solver) levelOf(l Lit) int32 { return s.assignments[l.variable()].level }
