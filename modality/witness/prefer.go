package witness

import (
	"context"
	"fmt"
	"slices"

	"github.com/synthls/synthls/modality/internal/theory"
)

// Conflict budgets of the preferences, for each size that is tried.
const (
	batchConflicts  = 1_000
	wishConflicts   = 10_000
	shrinkConflicts = 20_000
)

// wish is a preference that the solver can be asked for: NoDeadEnds, or EveryMove for one move.
type wish struct {
	preference Preference
	move       theory.Lit
	node       int // the diamond whose edge grants it
}

func (p *problem) wishesOf(rules ruleSet) []wish {
	wishes := []wish{{preference: NoDeadEnds, node: anyMoveNode}}
	seen := map[theory.Lit]bool{}
	for _, r := range rules {
		for _, w := range p.rules[r].moves {
			if !seen[w.move] {
				seen[w.move] = true
				wishes = append(wishes, w)
			}
		}
	}
	return wishes
}

// improvement trades a plain witness for better ones, a preference at a time.
type improvement struct {
	*search
	goal     *goal
	best     *model
	granted  []int // indexes into goal.wishes
	ruledOut int   // for witnesses that grant those
	unmet    []Unmet
}

// improve returns the best witness that the budgets allow. Only tidying goes on after the time for solving is up.
func (s *search) improve(tidying context.Context, rules ruleSet, plain finding) (*model, []Unmet) {
	im := improvement{search: s, best: plain.witness, ruledOut: plain.ruledOut}
	im.goal = newGoal(s.problem, rules, s.wishesOf(rules))
	indexes := make([]int, len(im.goal.wishes))
	for i := range indexes {
		indexes[i] = i
	}
	takeMany(indexes, im.grant)
	im.shrink()

	var granted []wish
	for _, i := range im.granted {
		granted = append(granted, im.goal.wishes[i])
	}
	if !tidy(tidying, im.best, rules, granted) {
		im.miss(NothingRemovable, "The witness may have needless edges or labels: time ran out while removing them.")
	}
	return im.best, im.unmet
}

func (im *improvement) miss(preference Preference, format string, args ...any) {
	im.unmet = append(im.unmet, Unmet{preference, fmt.Sprintf(format, args...)})
}

// grant tries to add wishes to those granted so far.
func (im *improvement) grant(more []int) bool {
	q := query{states: im.best.reachable().count(), wishes: slices.Concat(im.granted, more), conflicts: wishConflicts}
	if len(more) > 1 {
		q.conflicts = batchConflicts
	}
	found := finding{witness: im.best}
	if slices.ContainsFunc(more, func(i int) bool { return !im.best.grants(im.goal.wishes[i]) }) {
		found, _ = im.climb(im.goal, q)
	}
	if found.witness != nil {
		im.best, im.granted, im.ruledOut = found.witness, q.wishes, max(im.ruledOut, found.ruledOut)
	} else if len(more) == 1 {
		im.refuse(im.goal.wishes[more[0]], found.ruledOut >= im.bound)
	}
	return found.witness != nil
}

func (im *improvement) refuse(w wish, refuted bool) {
	switch {
	case w.preference == NoDeadEnds && refuted:
		im.miss(NoDeadEnds, "The witness has a dead end, as has every witness of at most %s.", states(im.bound))
	case w.preference == NoDeadEnds:
		im.miss(NoDeadEnds, "The witness has a dead end: the budget ran out in the search for one without.")
	case refuted:
		im.miss(EveryMove, "No edge is for %s: no witness of at most %s allows it and keeps the earlier preferences.",
			im.table.Label(w.move), states(im.bound))
	default:
		im.miss(EveryMove, "No edge is for %s: the budget ran out in the search for one.", im.table.Label(w.move))
	}
}

// shrink asks for one state fewer until that is refuted.
func (im *improvement) shrink() {
	for size := im.best.reachable().count(); size-1 > im.ruledOut; size = im.best.reachable().count() {
		switch a := im.goal.ask(im.ctx, query{states: size - 1, wishes: im.granted, conflicts: shrinkConflicts}); {
		case a.witness != nil:
			im.best = a.witness
		case a.refuted:
			return
		default:
			im.miss(FewestStates, "The witness may not be minimal: the budget ran out in the search for one of %s.",
				states(size-1))
			return
		}
	}
}
