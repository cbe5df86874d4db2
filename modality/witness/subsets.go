package witness

import "slices"

// The limits of trySubsets.
const (
	subsetsShare = 4 // what they may spend, in budgets of the whole
	suspectSteps = 20_000
)

// trySubsets looks for a few rules without a witness. That refutes the whole at a fraction of the cost, as the solver
// need not arrange the edges of the other rules in every way.
//
// Every model breaks a rule of every conflict. So the suspects are the fewest rules of which each known model breaks
// one. If they have a witness, it is extended to as many rules as come easily, which clears those. If they have none,
// they are a minimal conflict, and only that one hard question was put.
func (s *search) trySubsets(rules ruleSet, conflicts int) {
	var postponed []ruleSet
	for end := s.effort + subsetsShare*conflicts; s.worthTrying(rules, end); {
		few := s.suspects(rules, postponed)
		if few == nil || len(few) == len(rules) {
			return
		}
		g := s.goalOf(few)
		if found, _ := s.attempt(g, query{states: 1, conflicts: subsetsShare * conflicts}); found.witness != nil {
			s.extend(rules, end)
		} else if !found.settled() {
			s.suspect, postponed = g, append(postponed, few)
		}
	}
}

func (s *search) worthTrying(rules ruleSet, end int) bool {
	return s.effort < end && s.ctx.Err() == nil && !s.recall(rules).settled()
}

// extend adds rules to those that the latest sample satisfies, until the effort reaches end.
func (s *search) extend(rules ruleSet, end int) {
	takeMany(rules.without(s.latest().satisfied), func(more ruleSet) bool {
		if more.within(s.latest().satisfied) || !s.worthTrying(rules, end) {
			return true
		}
		wanted := rules.without(rules.without(s.latest().satisfied)).with(more)
		if len(wanted) == len(rules) { // that is the hard question
			return false
		}
		q := query{states: s.latest().model.reachable().count(), conflicts: quickConflicts}
		found, _ := s.attempt(newGoal(s.problem, wanted, nil), q)
		return found.witness != nil
	})
}

func (s *search) latest() sample { return s.samples[len(s.samples)-1] }

// suspects returns a smallest set of the rules that no sample satisfies and that includes no postponed set. It
// returns nil if there is none, or if finding one takes too long.
func (s *search) suspects(rules ruleSet, postponed []ruleSet) ruleSet {
	broken := []ruleSet{rules} // by sample
	for _, known := range s.samples {
		broken = append(broken, rules.without(known.satisfied))
	}
	slices.SortStableFunc(broken, func(a, b ruleSet) int { return len(a) - len(b) })

	steps := suspectSteps
	var complete func(few ruleSet, size int) ruleSet
	complete = func(few ruleSet, size int) ruleSet {
		isIncluded := func(hard ruleSet) bool { return hard.within(few) }
		steps--
		if steps < 0 || s.ctx.Err() != nil || slices.ContainsFunc(postponed, isIncluded) {
			return nil
		}
		missed := slices.IndexFunc(broken, func(set ruleSet) bool { return !slices.ContainsFunc(few, set.has) })
		if missed < 0 {
			return few
		}
		for i := 0; i < len(broken[missed]) && len(few) < size; i++ {
			if found := complete(few.with(broken[missed][i:i+1]), size); found != nil {
				return found
			}
		}
		return nil
	}
	for size := range len(rules) {
		if few := complete(nil, size+1); few != nil {
			return few
		}
	}
	return nil
}
