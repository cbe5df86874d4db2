package witness

import (
	"context"
	"fmt"
	"slices"

	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// Conflict budgets of the preferences, for each size that is tried.
const (
	wishConflicts   = 8_000 // halved whenever a wish spends it, so that many hard wishes cost little more than one
	quickConflicts  = 500   // the least, and also the budget for several wishes at once
	shrinkConflicts = 20_000
)

// preference is something that makes a witness easier to review. An earlier one is never given up for a later one.
type preference int

const (
	noDeadEnds preference = iota
	everyMove
	fewestStates
	nothingRemovable
)

// wish is a preference that the solver can be asked for: noDeadEnds, or everyMove for one move.
type wish struct {
	preference preference
	move       theory.Lit
	node       int // the diamond whose edge grants it
}

func (p *problem) wishesOf(rules ruleSet) []wish {
	wishes := []wish{{preference: noDeadEnds, node: anyMoveNode}}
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
	goal      *goal
	best      *model
	granted   []int // indexes into goal.wishes
	ruledOut  int   // for witnesses that grant those
	conflicts int   // the budget of the next wish
	unmet     [nothingRemovable + 1][]string
}

func (s *search) improvement(rules ruleSet, plain *model, conflicts int) *improvement {
	g := newGoal(s.problem, rules, s.wishesOf(rules))
	im := &improvement{search: s, goal: g, best: plain, conflicts: conflicts}
	var open []int
	for i, w := range g.wishes {
		if by := im.forbidder(w); by != nil {
			im.miss(everyMove, "No edge is for %s: %s forbids it.", s.table.Label(w.move), s.titles([]*syntax.Formula{by}))
		} else {
			open = append(open, i)
		}
	}
	takeMany(open, im.grant)
	return im
}

// forbidder returns a rule that bans a wished move outright, or nil.
func (im *improvement) forbidder(w wish) *syntax.Formula {
	if w.preference != everyMove || im.ctx.Err() != nil {
		return nil
	}
	avoidable := func(label theory.Lit) bool { return !im.table.Implies(w.move, label) }
	for _, r := range im.goal.chosen {
		for _, guard := range im.rules[r].bans {
			if !slices.ContainsFunc(im.guards[guard], avoidable) {
				return im.rules[r].formula
			}
		}
	}
	return nil
}

// bestWitness meets the preferences as far as their budgets allow. Only tidying goes on once solving is out of time.
func (s *search) bestWitness(tidying context.Context, plain finding) (*model, []string) {
	im := s.improvement(s.everyRule(), plain.witness, wishConflicts)
	im.ruledOut = max(im.ruledOut, plain.ruledOut)
	im.shrink(plain.goal)
	if !tidy(tidying, im.best, im.goal.chosen, im.grantedWishes()) {
		im.miss(nothingRemovable, "The witness may have needless edges or labels: time ran out while removing them.")
	}
	const mostNamed = 12
	if moves := im.unmet[everyMove]; len(moves) > mostNamed+1 {
		im.unmet[everyMove] = append(moves[:mostNamed], fmt.Sprintf("No edge is for %d more moves.", len(moves)-mostNamed))
	}
	return im.best, slices.Concat(im.unmet[:]...)
}

// rejectedCandidate takes less trouble, as it is only there to be read.
func (s *search) rejectedCandidate(tidying context.Context) *model {
	plain := s.bestCandidate()
	im := s.improvement(plain.satisfied, plain.model, quickConflicts)
	tidy(tidying, im.best, im.goal.chosen, im.grantedWishes())
	return im.best
}

func (im *improvement) grantedWishes() []wish {
	wishes := make([]wish, len(im.granted))
	for i, index := range im.granted {
		wishes[i] = im.goal.wishes[index]
	}
	return wishes
}

func (im *improvement) miss(which preference, format string, args ...any) {
	im.unmet[which] = append(im.unmet[which], fmt.Sprintf(format, args...))
}

// grant tries to add wishes to those granted so far.
func (im *improvement) grant(more []int) bool {
	q := query{states: im.best.reachable().count(), wishes: slices.Concat(im.granted, more), conflicts: im.conflicts}
	if len(more) > 1 {
		q.conflicts = quickConflicts
	}
	found := finding{witness: im.best}
	if slices.ContainsFunc(more, func(i int) bool { return !im.best.grants(im.goal.wishes[i]) }) {
		var spent bool
		found, spent = im.climb(im.goal, q)
		if spent && len(more) == 1 {
			im.conflicts = max(im.conflicts/2, quickConflicts)
		}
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
	case w.preference == noDeadEnds && refuted:
		im.miss(noDeadEnds, "The witness has a dead end, as has every witness of at most %s.", states(im.bound))
	case w.preference == noDeadEnds:
		im.miss(noDeadEnds, "The witness has a dead end: the budget ran out in the search for one without.")
	case refuted:
		im.miss(everyMove, "No edge is for %s: no witness of at most %s allows it and keeps the earlier preferences.",
			im.table.Label(w.move), states(im.bound))
	default:
		im.miss(everyMove, "No edge is for %s: the budget ran out in the search for one.", im.table.Label(w.move))
	}
}

// shrink asks for one state fewer until that is refuted. It asks the plain goal while that gives useful answers,
// since the wishes make a refutation harder.
func (im *improvement) shrink(plain *goal) {
	for fewer := im.best.reachable().count() - 1; fewer > im.ruledOut; fewer = im.best.reachable().count() - 1 {
		// The encoding, and so the cost of a conflict, grows with the square of the states.
		const usual = DefaultMaxStates * DefaultMaxStates
		g, q := plain, query{states: fewer, conflicts: shrinkConflicts * usual / max(usual, fewer*fewer)}
		if plain == nil {
			g, q.wishes = im.goal, im.granted
		}
		switch a := g.ask(im.ctx, q); {
		case a.refuted:
			return
		case a.witness == nil:
			im.miss(fewestStates, "The witness may not be minimal: the budget ran out in the search for one of %s.",
				states(fewer))
			return
		case plain != nil && slices.ContainsFunc(im.grantedWishes(), func(w wish) bool { return !a.witness.grants(w) }):
			plain = nil
		default:
			im.best = a.witness
		}
	}
}
