package sat

import (
	"context"
	"math/bits"
)

// Status is the answer of Solve.
type Status int

// The answers. Unknown means that the budget or the context ended first.
const (
	Unknown Status = iota
	Satisfiable
	Unsatisfiable
)

const (
	restartUnit  = 100 // conflicts
	pollInterval = 32  // decisions between two looks at the context
)

// Solve looks for a model in which the assumptions are true, and gives up after budget conflicts.
// What it learns holds without the assumptions, so a later call continues where this one stopped.
func (s *Solver) Solve(ctx context.Context, budget int, assumptions ...Lit) Status {
	s.failed = s.failed[:0]
	end := s.conflicts + budget
	for restart := uint(1); s.conflicts < end && ctx.Err() == nil; restart++ {
		s.guide.followed = restart%2 == 1 && s.conflicts < guidedConflicts
		status := s.search(ctx, min(end, s.conflicts+restartUnit*luby(restart)), assumptions)
		s.backtrack(0)
		if status != Unknown {
			return status
		}
		if s.clauses.expendable > s.clauses.limit {
			s.forget()
		}
	}
	return Unknown
}

// Effort returns how much of their budgets all calls of Solve have spent.
func (s *Solver) Effort() int { return s.conflicts }

// search decides and learns until it has an answer or the count of conflicts reaches end.
func (s *Solver) search(ctx context.Context, end int, assumptions []Lit) Status {
	for decisions := 0; !s.refuted; {
		if conflict := s.propagate(); conflict != noClause {
			s.learn(conflict)
			continue
		}
		decisions++
		if s.conflicts >= end || decisions%pollInterval == 0 && ctx.Err() != nil {
			return Unknown
		}
		var decision Lit
		if s.level() < len(assumptions) {
			decision = assumptions[s.level()]
		} else if decision = s.nextDecision(); decision == noLit {
			s.model = append(s.model[:0], s.values...)
			return Satisfiable
		}
		if s.values[decision] == no {
			s.blame(decision)
			return Unsatisfiable
		}
		// An assumption that is already true still takes a level, so that levels and assumptions stay in step.
		s.levelStarts = append(s.levelStarts, len(s.trail))
		if s.values[decision] == unassigned {
			s.assign(decision, noClause)
		}
	}
	return Unsatisfiable
}

// luby returns the ith term, from 1, of 1 1 2 1 1 2 4 1 1 2 …
func luby(i uint) int {
	for i&(i+1) != 0 {
		i -= 1<<(bits.Len(i)-1) - 1
	}
	return int(i+1) / 2
}
