package witness

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/synthls/synthls/modality/syntax"
)

// Conflict budgets. Each round of decide spends several times as much on a size as the round before.
const (
	firstRoundConflicts = 2_000
	roundGrowth         = 4

	untilTheEnd   = math.MaxInt // rounds for the question that the user asked
	explainRounds = 3           // rounds for each question that explains the answer
)

// search decides sets of rules, and remembers the answers: a witness serves every subset of the rules that it
// satisfies, and a refutation every superset.
type search struct {
	*problem
	ctx    context.Context
	bound  int
	titles func([]*syntax.Formula) string

	samples   []sample
	conflicts []ruleSet
	suspect   *goal // the last set that trySubsets could not settle, with what the solver has learnt of it
}

// sample is a model with the rules that it satisfies.
type sample struct {
	model     *model
	satisfied ruleSet
}

// finding is what is known about a set of rules: a witness, a subset without one within the bound, or neither.
type finding struct {
	witness  *model
	refuted  ruleSet
	ruledOut int   // no witness has this many states or fewer
	goal     *goal // where the witness was found, if it is new
}

func (f finding) settled() bool { return f.witness != nil || f.refuted != nil }

func newSearch(ctx context.Context, p *problem, options Options) *search {
	return &search{problem: p, ctx: ctx, bound: cmp.Or(max(options.MaxStates, 0), DefaultMaxStates), titles: options.titles}
}

// decide works on the rules, with ever larger budgets, until it has an answer or the rounds or the time are spent.
func (s *search) decide(rules ruleSet, rounds int) finding {
	found := s.recall(rules)
	if found.settled() || s.tooWide() {
		return found
	}
	g := s.goalOf(rules)
	for conflicts := firstRoundConflicts; rounds > 0 && s.ctx.Err() == nil; rounds-- {
		climbed, worthRetrying := s.attempt(g, query{states: found.ruledOut + 1, conflicts: conflicts})
		climbed.ruledOut = max(climbed.ruledOut, found.ruledOut)
		found = climbed
		if found.settled() {
			break
		}
		s.trySubsets(rules, conflicts)
		if known := s.recall(rules); known.settled() {
			known.ruledOut = max(known.ruledOut, found.ruledOut)
			return known
		}
		if !worthRetrying {
			break
		}
		conflicts = min(conflicts, math.MaxInt32/roundGrowth) * roundGrowth
	}
	return found
}

func (s *search) goalOf(rules ruleSet) *goal {
	if s.suspect != nil && slices.Equal(s.suspect.chosen, rules) {
		return s.suspect
	}
	return newGoal(s.problem, rules, nil)
}

// attempt climbs, and remembers what that settles.
func (s *search) attempt(g *goal, q query) (found finding, spent bool) {
	switch found, spent = s.climb(g, q); {
	case found.witness != nil:
		s.samples = append(s.samples, sample{found.witness, found.witness.satisfied(s.ctx)})
	case found.ruledOut >= s.bound:
		found.refuted = g.chosen
		s.conflicts = slices.Insert(s.conflicts, 0, g.chosen)
	}
	return found, spent
}

func (s *search) recall(rules ruleSet) finding {
	for _, known := range s.samples {
		if rules.within(known.satisfied) {
			return finding{witness: known.model}
		}
	}
	for _, conflict := range s.conflicts {
		if conflict.within(rules) {
			return finding{refuted: conflict, ruledOut: s.bound}
		}
	}
	return finding{}
}

// climb puts the query for ever more states, up to the bound.
// Refuting a size just too small is the costly part, so a size that spends its budget is passed over; the second
// result says whether one did.
func (s *search) climb(g *goal, q query) (found finding, spent bool) {
	budget := q.conflicts
	for top := min(s.bound, largestSize); q.states <= top; q.states = min(2*q.states, top) {
		q.generalise = q.states < s.bound
		q.conflicts = budget
		if q.states < top { // only the largest size is sure to settle the question
			q.conflicts = min(budget, max(budget/roundGrowth, firstRoundConflicts))
		}
		switch a := g.ask(s.ctx, q); {
		case a.witness != nil:
			found.witness, found.goal = a.witness, g
			return found, spent
		case a.anySize:
			return finding{ruledOut: s.bound}, false
		case a.tooLarge:
			return found, spent
		case a.refuted:
			found.ruledOut, spent = q.states, false
		default:
			spent = true
		}
		if q.states == top {
			break
		}
	}
	return found, spent
}

// takeMany offers accept all the items at once, and each half in turn of what it refuses. That has the result of
// offering them one by one, in far fewer steps when few are refused.
func takeMany[S ~[]E, E any](items S, accept func(S) bool) {
	if len(items) > 0 && !accept(items) && len(items) > 1 {
		half := len(items) / 2
		takeMany(slices.Clip(items[:half]), accept)
		takeMany(items[half:], accept)
	}
}
