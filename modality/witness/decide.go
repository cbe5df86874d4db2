package witness

import (
	"cmp"
	"context"
	"math"
	"slices"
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
	ctx   context.Context
	bound int

	samples   []sample
	conflicts []ruleSet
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
	return &search{problem: p, ctx: ctx, bound: cmp.Or(max(options.MaxStates, 0), DefaultMaxStates)}
}

// decide works on the rules, with ever larger budgets, until it has an answer or the rounds or the time are spent.
func (s *search) decide(rules ruleSet, rounds int) finding {
	found := s.recall(rules)
	if found.settled() || s.tooWide() {
		return found
	}
	g := newGoal(s.problem, rules, nil)
	for conflicts := firstRoundConflicts; rounds > 0 && s.ctx.Err() == nil; rounds-- {
		climbed, worthRetrying := s.climb(g, query{states: found.ruledOut + 1, conflicts: conflicts})
		climbed.ruledOut = max(climbed.ruledOut, found.ruledOut)
		if found = climbed; found.witness != nil {
			s.samples = append(s.samples, sample{found.witness, found.witness.satisfied(s.ctx)})
			break
		}
		if found.ruledOut >= s.bound {
			found.refuted = rules
			s.conflicts = append(s.conflicts, rules)
			break
		}
		if found.refuted = s.refuteFew(rules, conflicts); found.refuted != nil {
			found.ruledOut = s.bound
			break
		}
		if !worthRetrying {
			break
		}
		conflicts = min(conflicts, math.MaxInt32/roundGrowth) * roundGrowth
	}
	return found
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
	for top := min(s.bound, largestSize); q.states <= top; q.states = min(2*q.states, top) {
		q.generalise = q.states < s.bound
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

// refuteFew looks for one rule, or two, without a witness. That refutes the whole at a fraction of the cost, as the
// solver need not arrange the edges of the other rules in every way.
func (s *search) refuteFew(rules ruleSet, conflicts int) ruleSet {
	refuted := func(few ...int) bool {
		if len(few) >= len(rules) || s.recall(few).witness != nil {
			return false
		}
		found, _ := s.climb(newGoal(s.problem, few, nil), query{states: 1, conflicts: conflicts})
		if found.witness != nil {
			s.samples = append(s.samples, sample{found.witness, found.witness.satisfied(s.ctx)})
		}
		return found.ruledOut >= s.bound
	}
	for _, r := range rules {
		if s.ctx.Err() == nil && refuted(r) {
			return ruleSet{r}
		}
	}
	for i, first := range rules {
		for _, second := range rules[i+1:] {
			if s.ctx.Err() != nil {
				return nil
			}
			if refuted(first, second) {
				return ruleSet{first, second}
			}
		}
	}
	return nil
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
