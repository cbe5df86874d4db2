package reach

import (
	"context"
	"iter"
	"slices"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/syntax"
)

// Weakening is a change after which a contract forbids less: of one rule if Rule is set, and otherwise of one edge.
type Weakening struct {
	Rule, Weaker *syntax.Formula
	Edge         int
	Labels       []syntax.Label // that the edge has afterwards
}

// Exposure is what the search comes to for a weakening.
type Exposure uint8

// The exposures.
const (
	OutOfReach Exposure = iota // no run was found to where it matters, or the budget was spent
	Unexposed                  // some were, and none of them shows it in the next commit
	Exposed
	Harmless // it is proved to let no further commit through
)

// The bounds of the search for all the weakenings of one contract.
const (
	exposeBudget    = probeBudget / 2
	budgetForEach   = probeBudget / 50
	mostForOne      = probeBudget / 10 // question about one weakening
	mostUnconfirmed = 8                // runs for one weakening
)

// suspect is a weakening for which no run has been found yet.
type suspect struct {
	Weakening
	index int
	// cases are, under each naming, the weaker edge's labels, or what the weaker rule always bans.
	cases [][]lit
	// dropped are the literals that an edge without variables loses.
	dropped []lit
	// rules has, by node, the rule and the weaker one as they bind there.
	rules       map[*node][2]Rules
	unconfirmed int
}

// exposer is a search for runs that tell a contract from its weakenings.
type exposer struct {
	*space
	everyone group
	means    means
	confirms func(index int, run history.Run) bool
	results  []Exposure

	// waiting has the suspects by the state that their edge leaves, and those about rules under anyModel.
	waiting map[int][]*suspect
	placeOf map[int][]place   // by state: where the signers may come on today's model
	leaving map[[2]int]banSet // the edges from one state to another, or to any
	runs    map[*node]history.Run
}

// Expose looks, for each weakening, for a run whose last commit the contract refuses, and the weaker one would not. It
// offers each such run to confirms.
func (c *Contract) Expose(ctx context.Context, weakenings []Weakening, confirms func(index int, run history.Run) bool) []Exposure {
	budget := exposeBudget + budgetForEach*len(weakenings)
	x := &exposer{
		space: c.open(newMeter(ctx, budget), nil), means: means{sameModel: true, attested: true}, confirms: confirms,
		results: make([]Exposure, len(weakenings)), waiting: map[int][]*suspect{}, placeOf: map[int][]place{},
		leaving: map[[2]int]banSet{}, runs: map[*node]history.Run{},
	}
	x.wantOpposites()
	var suspects []*suspect
	for i, w := range weakenings {
		suspects = append(suspects, x.suspect(i, w))
	}
	if x.problem != nil {
		return x.results
	}
	people := x.parties()
	x.everyone = people.group(people.everyone())
	x.sift(suspects)
	usually := x.deniesSignature
	x.meter, x.deniesSignature = newMeter(ctx, budget), true // with more keys, fewer than all of them can sign
	x.search(x.usualNodes(x.everyone, x.means))
	x.meter, x.deniesSignature = newMeter(ctx, budget), usually
	x.search(x.explore(x.everyone, x.means, DefaultDepth, false))
	return x.results
}

// wantOpposites has the search write data that closes an edge or meets a ban, which no signer would wish for.
func (s *space) wantOpposites() {
	for _, a := range s.atoms {
		if a.kind == stored || a.kind == sent {
			a.wanted = [2]bool{true, true}
		}
	}
}

func (x *exposer) suspect(index int, w Weakening) *suspect {
	found := &suspect{Weakening: w, index: index, rules: map[*node][2]Rules{}}
	switch {
	case w.Rule != nil:
		for _, labels := range check.LastingBans(w.Weaker.Expr) {
			found.cases = append(found.cases, x.ground(labels)...)
		}
	case x.sketch:
		found.cases = x.ground(w.Labels)
	default:
		found.cases = x.ground(append(slices.Clip(w.Labels), not(call("MODEL")))) // a new model judges its own commit
	}
	if w.Rule != nil {
		return found
	}
	if today := x.edges[x.start.Model.Edges[w.Edge].LabelSet]; len(today) == 1 && len(found.cases) == 1 {
		found.dropped = slices.DeleteFunc(slices.Clone(today[0]), func(l lit) bool { return slices.Contains(found.cases[0], l) })
	}
	return found
}

// sift leaves to the search the suspects that no proof clears.
func (x *exposer) sift(suspects []*suspect) {
	onThisModel, onAnyModel := x.prove(x.everyone, x.means), x.prove(x.everyone, means{})
	for _, at := range onThisModel.places {
		x.placeOf[at.state] = append(x.placeOf[at.state], at)
	}
	for _, w := range suspects {
		state, widens := anyModel, true
		if w.Rule == nil {
			state = int(x.start.Model.Edges[w.Edge].From.Index)
		}
		finished := x.err == nil && x.onItsOwn(func() {
			widens = w.Rule == nil && x.mayWidenEdge(onThisModel, w) || w.Rule != nil && x.mayWidenRule(onAnyModel, w)
		})
		if widens || !finished || x.problem != nil {
			x.waiting[state] = append(x.waiting[state], w)
		} else {
			x.results[w.index] = Harmless
		}
	}
}

// onItsOwn does some work for one suspect, and reports whether that finished. So one hard question does not use up the
// budget of all the others.
func (x *exposer) onItsOwn(work func()) bool {
	shared, own := x.meter, newMeter(x.ctx, mostForOne)
	x.meter = own
	work()
	x.meter = shared
	x.spend(min(mostForOne-own.left, budgetForEach))
	return own.err == nil
}

// mayWidenEdge reports whether a weaker edge may take a commit that no edge between the same states takes today. Only
// false is certain.
func (x *exposer) mayWidenEdge(p *proof, w *suspect) bool {
	edge := x.start.Model.Edges[w.Edge]
	return slices.ContainsFunc(x.placeOf[int(edge.From.Index)], func(at place) bool {
		x.world = p.worlds[at]
		return slices.ContainsFunc(w.cases, func(lits []lit) bool { return x.possible(x.edgesBetween(at.state, int(edge.To.Index)), lits...) })
	})
}

// mayWidenRule reports whether a rule may refuse a commit, under some model, that the weaker one does not. Only false is
// certain. In a sketch nobody posts a model, so what a rule asks to stay possible refuses nothing.
func (x *exposer) mayWidenRule(p *proof, w *suspect) bool {
	if x.doubt != "" || !x.sketch && !isAllDuties(w.Rule) {
		return true
	}
	kept := x.banning(w.cases)
	for _, d := range x.ahead {
		if d.bans && isSameRule(d.rule.formula, w.Rule) && slices.ContainsFunc(p.places, func(at place) bool {
			x.world = p.worlds[at]
			return slices.ContainsFunc(x.cases[d], func(lits []lit) bool { return x.possible(kept, lits...) })
		}) {
			return true
		}
	}
	return false
}

// edgesBetween returns as bans the edges from one state to another, or to any if that is anyModel.
func (x *exposer) edgesBetween(from, to int) banSet {
	if _, known := x.leaving[[2]int{from, anyModel}]; !known {
		byTarget := map[int][][]lit{anyModel: nil}
		for index := range x.start.Graph.Leaving(from) {
			edge := x.start.Model.Edges[index]
			for _, target := range []int{anyModel, int(edge.To.Index)} {
				byTarget[target] = append(byTarget[target], x.edges[edge.LabelSet]...)
			}
		}
		for target, cases := range byTarget {
			x.leaving[[2]int{from, target}] = x.banning(cases)
		}
	}
	return x.leaving[[2]int{from, to}]
}

func (x *exposer) search(nodes iter.Seq[*node]) {
	if len(x.waiting) == 0 {
		return
	}
	for n := range nodes {
		if n.depth >= DefaultDepth {
			continue
		}
		x.enter(n, x.everyone)
		for _, state := range append([]int{anyModel}, n.state.States...) {
			x.waiting[state] = slices.DeleteFunc(x.waiting[state], func(w *suspect) bool { return x.settles(n, w) })
			if len(x.waiting[state]) == 0 {
				delete(x.waiting, state)
			}
		}
		if len(x.waiting) == 0 {
			return
		}
	}
}

// settles reports whether the search for a suspect ends at a node.
func (x *exposer) settles(n *node, w *suspect) bool {
	x.results[w.index] = Unexposed
	if len(w.dropped) > 0 && !slices.ContainsFunc(w.dropped, func(l lit) bool { return x.can(l.Not()) }) {
		return false // in this data the edge loses nothing
	}
	var last *commit.Commit
	if !x.onItsOwn(func() { last = x.exposing(n, w) }) {
		x.results[w.index] = OutOfReach
		return true
	}
	if last == nil {
		return false
	}
	run := x.runTo(&node{parent: n, commit: last, depth: n.depth + 1, state: n.state})
	if len(run.Moves) > n.depth && run.Moves[n.depth].Refusal != nil && x.confirms(w.index, run) {
		x.results[w.index] = Exposed
		return true
	}
	w.unconfirmed++
	return w.unconfirmed == mostUnconfirmed
}

// runTo is play for runs that mostly begin alike.
func (x *exposer) runTo(n *node) history.Run {
	if n.parent == nil {
		return history.Run{From: x.start}
	}
	run, known := x.runs[n.parent]
	if !known {
		run = x.runTo(n.parent)
		x.runs[n.parent] = run
	}
	if run.Refusal() != nil {
		return run
	}
	return run.Then(x.ctx, x.entryOf(n, ""))
}

// exposing returns a commit that only a weakening lets through at a node, or nil.
func (x *exposer) exposing(n *node, w *suspect) *commit.Commit {
	if w.Rule == nil {
		var today banSet
		for _, state := range n.state.States {
			today = append(today, x.edgesBetween(state, anyModel)...)
		}
		return x.commitAvoiding(today, w.cases, x.means)
	}
	var cases [2][][]lit
	for i, rules := range x.rulesAt(n, w) {
		for _, d := range rules.now.bans {
			cases[i] = append(cases[i], x.ground(d.labels)...)
		}
	}
	own, kept := cases[0], x.banning(cases[1])
	// A commit that breaks no other rule says best what this one is for.
	if c := x.commitAvoiding(slices.Concat(kept, x.bansOf(n.duties).without(own)), own, x.means); c != nil {
		return c
	}
	return x.commitAvoiding(kept, own, x.means)
}

func (x *exposer) rulesAt(n *node, w *suspect) [2]Rules {
	both, known := w.rules[n]
	switch {
	case known:
	case n.parent == nil:
		isOwn := func(formula *syntax.Formula, _ string) bool { return isSameRule(formula, w.Rule) }
		both = [2]Rules{*x.rulesThat(isOwn), *x.Replacing(w.Rule, w.Weaker).rulesThat(isOwn)}
	default:
		both = x.rulesAt(n.parent, w)
		for i := range both {
			both[i].Follow(history.Entry{Commit: *n.commit}, n.parent.data)
		}
	}
	x.spend(50)
	w.rules[n] = both
	return both
}

func (s *space) commitAvoiding(bans banSet, cases [][]lit, m means) *commit.Commit {
	for _, lits := range cases {
		if c := s.commitThrough(gate{bans: bans}, lits, nil, m, true); c != nil {
			return c
		}
	}
	return nil
}
