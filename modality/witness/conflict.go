package witness

import "slices"

// minimalConflict drops rules from a refuted set while it stays refuted, and reports whether it showed every
// remaining rule to be needed.
func (s *search) minimalConflict(conflict ruleSet) (ruleSet, bool) {
	takeMany(conflict, func(spare ruleSet) bool {
		rest := conflict.without(spare)
		if len(rest) == len(conflict) || len(rest) == 0 {
			return len(rest) > 0
		}
		found := s.decide(rest, explainRounds)
		if found.refuted != nil {
			conflict = found.refuted
		}
		return found.refuted != nil
	})
	s.conflicts = slices.Insert(s.conflicts, 0, conflict) // recall tries the small ones first
	return conflict, len(conflict) == 1 || !slices.ContainsFunc(conflict, func(r int) bool {
		return s.recall(conflict.without(ruleSet{r})).witness == nil
	})
}

// bestCandidate returns a model of as many of the rules as it can, for a set that has no known witness.
func (s *search) bestCandidate() sample {
	loop := &model{problem: s.problem}
	loop.addEdge(0, 0, nil, nil)
	s.samples = slices.Insert(s.samples, 0, sample{loop, loop.satisfied(s.ctx)})

	all, kept := s.everyRule(), s.bestSample().satisfied
	takeMany(all.without(kept), func(more ruleSet) bool {
		found := s.decide(kept.with(more), explainRounds)
		if found.witness != nil {
			kept = kept.with(more)
		}
		return found.witness != nil
	})
	// No rule can be added to those, but giving up another one may make room for two.
	steps := maxCandidateSteps
	for spare := 1; spare < len(all)-len(s.bestSample().satisfied); spare++ {
		s.satisfyAllBut(spare, all, &steps)
	}
	return s.bestSample()
}

const maxCandidateSteps = 2_000

// satisfyAllBut looks for a witness of the rules with at most spare left out: one, at least, from each conflict.
func (s *search) satisfyAllBut(spare int, rules ruleSet, steps *int) bool {
	*steps--
	if *steps < 0 || s.ctx.Err() != nil {
		return false
	}
	conflict := s.recall(rules).refuted
	if conflict == nil {
		found := s.decide(rules, explainRounds)
		if found.refuted == nil {
			return found.witness != nil
		}
		conflict, _ = s.minimalConflict(found.refuted)
	}
	return spare > 0 && slices.ContainsFunc(conflict, func(r int) bool {
		return s.satisfyAllBut(spare-1, rules.without(ruleSet{r}), steps)
	})
}

func (s *search) bestSample() sample {
	return slices.MaxFunc(s.samples, func(a, b sample) int { return len(a.satisfied) - len(b.satisfied) })
}
