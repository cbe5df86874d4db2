package reach

import (
	"slices"
	"sync"

	"github.com/synthls/synthls/internal/base/sorted"
	"github.com/synthls/synthls/modality/internal/theory"
)

// gap is a kind of commit that one version would accept and the other refuse.
type gap struct {
	id gapID
	gate
	// reasons are the literals for which the other version refuses it. Missing are all that the most similar edge there
	// asks for and this one does not.
	reasons, missing []lit
}

// gapID is the same for a gap under every naming, and in all data.
type gapID struct {
	accepts version
	edge    int   // that it takes there, or anyModel
	duty    *duty // for anyModel: the ban of the other version
	reason  string
}

// way is an edge under one naming of its variables.
type way struct {
	edge, to int
	lits     []lit
	key      string // the same for the same literals
}

func keyOfLits(lits []lit) string {
	numbers := make([]int, len(lits))
	for i, l := range lits {
		numbers[i] = int(l)
	}
	slices.Sort(numbers)
	return numbersKey(slices.Compact(numbers))
}

// exits are the ways out of some states.
type exits struct {
	ways    []way
	targets map[string][]int // by the key of a way
	all     func() banSet
}

func (c *comparer) exitsOf(v *view, side version, states []int) exits {
	key := numbersKey(append([]int{int(side)}, states...))
	if known, isKnown := v.exits[key]; isKnown {
		c.spend(len(known.ways))
		return known
	}
	start, found := c.spaces[side].start, exits{targets: map[string][]int{}}
	for _, state := range states {
		for index := range start.Graph.Leaving(state) {
			edge := &start.Model.Edges[index]
			for _, lits := range v.edges[side][edge.LabelSet] {
				w := way{index, int(edge.To.Index), lits, keyOfLits(lits)}
				found.ways, found.targets[w.key] = append(found.ways, w), append(found.targets[w.key], w.to)
				c.spend(5 + len(lits))
			}
		}
	}
	found.all = sync.OnceValue(func() banSet { return c.banning(found.bans(func(way) bool { return true })) })
	v.exits[key] = found
	return found
}

func (e exits) bans(keep func(way) bool) (bans [][]lit) {
	for _, w := range e.ways {
		if keep(w) {
			bans = append(bans, w.lits)
		}
	}
	return bans
}

// edgeGaps splits the commits that take a way and none of the other version's by which label they miss of the way that
// is most like it. So an edge that was loosened twice is told of twice.
func (c *comparer) edgeGaps(accepts version, taken way, own, others exits) (gaps []gap) {
	if others.targets[taken.key] != nil {
		return nil
	}
	whole := gap{
		id:   gapID{accepts: accepts, edge: taken.edge},
		gate: gate{edge: taken.edge, lits: taken.lits, bans: others.all()},
	}
	nearest, missing := c.nearestWay(taken, others.ways)
	// A way that both versions have, and that is not much like this one, is no earlier form of it.
	if nearest == nil || own.targets[nearest.key] != nil && len(missing) >= 2 && len(taken.lits) >= len(nearest.lits) {
		return []gap{whole}
	}
	if i := slices.IndexFunc(missing, func(l lit) bool { return slices.Contains(taken.lits, l.Not()) }); i >= 0 {
		missing = missing[i : i+1] // every commit misses that one
	}
	hasVariables := c.hasVariables(accepts, taken.edge) || c.hasVariables(accepts.other(), nearest.edge)
	for _, l := range missing {
		g, label := whole, c.label(l)
		g.lits, g.reasons, g.missing = append(slices.Clip(g.lits), l.Not()), []lit{l.Not()}, missing
		g.id.reason = label.Name.Text
		for _, arg := range label.Args {
			name := unshadowed(arg.Text)
			if segments := theory.Segments(name); hasVariables && segments != nil { // the rest of the path depends on the naming
				name = segments[0]
			}
			g.id.reason += " " + name
		}
		gaps = append(gaps, g)
	}
	return gaps
}

func (c *comparer) hasVariables(side version, edge int) bool {
	model := c.spaces[side].start.Model
	return theory.Variables(model.Labels(&model.Edges[edge])) != nil
}

// nearestWay returns the one of some ways that is most like another, and those of its literals that the other lacks.
func (c *comparer) nearestWay(to way, among []way) (nearest *way, missing []lit) {
	has, least := map[lit]bool{}, 0
	for _, l := range to.lits {
		has[l] = true
	}
	for i, w := range among {
		distance := len(to.lits)
		for _, l := range w.lits {
			switch {
			case has[l]:
				distance--
			case has[l.Not()]:
				distance += 4
			default:
				distance++
			}
		}
		if nearest == nil || distance < least {
			nearest, least = &among[i], distance
		}
		c.spend(len(w.lits))
	}
	if nearest == nil {
		return nil, nil
	}
	return nearest, slices.DeleteFunc(slices.Clone(nearest.lits), func(l lit) bool { return has[l] })
}

// ruleBans returns what the rules of both versions forbid the next commit.
func (c *comparer) ruleBans(v *view, now [2]*duties) banSet {
	return slices.Concat(c.bansIn(v.cases[earlier], now[earlier]), c.bansIn(v.cases[later], now[later]))
}

// ruleGaps returns a gap for each ban that only the other version has. Unless the model has been replaced already, the
// commit must do that.
func (c *comparer) ruleGaps(v *view, accepts version, now [2]*duties, replaced bool) (gaps []gap) {
	bans, shared := c.bansIn(v.cases[accepts], now[accepts]), map[string]bool{}
	for _, ban := range bans.all() {
		shared[keyOfLits(ban)] = true
	}
	for _, d := range now[accepts.other()].bans {
		for _, lits := range v.cases[accepts.other()][d] {
			c.spend(5 + len(lits))
			if shared[keyOfLits(lits)] {
				continue
			}
			g := gap{id: gapID{accepts: accepts, edge: anyModel, duty: d}, gate: gate{edge: anyModel, lits: lits, bans: bans}, reasons: lits}
			if !replaced {
				g.lits = append(slices.Clip(lits), c.method("MODEL"))
			}
			gaps = append(gaps, g)
		}
	}
	return gaps
}

// prover lists the gaps that some run may come to.
type prover struct {
	*comparer
	// thorough has it work out all the states that a commit leads to, where otherwise it trusts an edge that is the same.
	thorough bool
	laws     banSet // of the prospect that is the solver's world
	found    []gap
	isFound  map[gapID]bool
}

// listDoubts finds the gaps that cannot be ruled out. If it fails, it keeps those that were known, and there may be more.
func (c *comparer) listDoubts(thorough bool) error {
	c.refill()
	p := &prover{comparer: c, thorough: thorough, isFound: map[gapID]bool{}}
	onAnyModel := c.prospects(nil)
	onThisModel := onAnyModel
	if thorough {
		onThisModel = c.prospectsBy(means{sameModel: true}, onThisModel)
		onAnyModel = c.prospectsBy(means{}, onAnyModel)
	}
	for _, accepts := range []version{later, earlier} {
		p.followEdges(accepts, onThisModel)
		if c.withModels {
			p.followRules(accepts, onAnyModel)
		}
	}
	if c.err == nil || !thorough {
		c.doubts = p.found
	}
	return c.err
}

// prospectsBy narrows some prospects to what the later version lets runs write, if that can be worked out.
func (c *comparer) prospectsBy(m means, widest []prospect) []prospect {
	defer c.refill()
	bound := newWorld(c.stock, c.anyone)
	for _, w := range c.prove(c.anyone, m).worlds {
		bound.join(w)
	}
	if c.err != nil {
		return widest
	}
	return c.prospects(bound)
}

func (p *prover) mayBe(bans banSet, lits ...lit) bool {
	if p.laws != nil {
		bans = slices.Concat(bans, p.laws)
	}
	return p.possible(bans, lits...)
}

func (p *prover) consider(gaps []gap) {
	for _, g := range gaps {
		if !p.isFound[g.id] && p.mayBe(g.bans, g.lits...) {
			p.isFound[g.id], p.found = true, append(p.found, g)
		}
	}
}

// followEdges pairs each state of one version with the states that the other may be in after the same commits.
func (p *prover) followEdges(accepts version, prospects []prospect) {
	var queue [][]int // the state, and then the other's
	seen := map[string]bool{}
	arrive := func(state int, others []int) {
		pair := append([]int{state}, sorted.Set(others)...)
		if key := numbersKey(pair); !seen[key] {
			seen[key], queue = true, append(queue, pair)
		}
	}
	for _, state := range p.spaces[accepts].start.States {
		arrive(state, p.spaces[accepts.other()].start.States)
	}
	for ; len(queue) > 0 && p.err == nil; queue = queue[1:] {
		for _, at := range prospects {
			p.world, p.laws = at.world, at.laws
			own, others := p.exitsOf(at.view, accepts, queue[0][:1]), p.exitsOf(at.view, accepts.other(), queue[0][1:])
			for _, taken := range own.ways {
				p.consider(p.edgeGaps(accepts, taken, own, others))
				for _, states := range p.fewestTargets(taken, others) {
					arrive(taken.to, states)
				}
			}
		}
	}
}

// mostTargets bounds the states of which every combination is tried.
const mostTargets = 12

// fewestTargets returns the smallest sets of states to which a commit that takes a way may lead the other version. A
// larger set would only accept more.
func (p *prover) fewestTargets(taken way, others exits) (sets [][]int) {
	if same := others.targets[taken.key]; same != nil && !p.thorough {
		return [][]int{same}
	}
	var targets []int
	for _, w := range others.ways {
		if !slices.Contains(targets, w.to) && p.mayBe(nil, slices.Concat(taken.lits, w.lits)...) {
			targets = append(targets, w.to)
		}
	}
	if len(targets) <= 1 || len(targets) > mostTargets {
		return slices.Collect(slices.Chunk(targets, 1))
	}
	var found []int
	for choice := 1; choice < 1<<len(targets) && p.spend(len(found)); choice++ {
		if slices.ContainsFunc(found, func(smaller int) bool { return choice&smaller == smaller }) {
			continue
		}
		states := chosenOf(targets, choice)
		avoided := p.banning(others.bans(func(w way) bool { return !slices.Contains(states, w.to) }))
		if slices.ContainsFunc(others.ways, func(w way) bool {
			return slices.Contains(states, w.to) && p.mayBe(avoided, slices.Concat(taken.lits, w.lits)...)
		}) {
			found, sets = append(found, choice), append(sets, states)
		}
	}
	return sets
}

// chosenOf returns the items whose bits are set in a number.
func chosenOf[T any](items []T, bits int) (chosen []T) {
	for i, item := range items {
		if bits&(1<<i) != 0 {
			chosen = append(chosen, item)
		}
	}
	return chosen
}

// followRules is for the runs that post a model, in which only the rules hold the signers back.
func (p *prover) followRules(accepts version, prospects []prospect) {
	type point struct {
		now      [2]*duties
		replaced bool
	}
	first := point{now: p.dutiesThatMatter(accepts)}
	queue, seen := []point{first}, map[point]bool{first: true}
	for ; len(queue) > 0 && p.err == nil && len(first.now[accepts.other()].all) > 0; queue = queue[1:] {
		from := queue[0]
		for _, at := range prospects {
			p.world, p.laws = at.world, at.laws
			p.consider(p.ruleGaps(at.view, accepts, from.now, from.replaced))
			p.eachOutcome(at.view, from.now, func(next [2]*duties, bans banSet, lits []lit) {
				for _, to := range []point{{next, from.replaced}, {next, true}} {
					if to.replaced != from.replaced {
						lits = append(lits, p.method("MODEL"))
					}
					if !seen[to] && p.mayBe(bans, lits...) {
						seen[to], queue = true, append(queue, to)
					}
				}
			})
		}
	}
}

// eachOutcome visits, for each choice of the triggers that a commit meets, the duties after it and what it must be like.
func (p *prover) eachOutcome(v *view, now [2]*duties, visit func(next [2]*duties, bans banSet, lits []lit)) {
	triggers := slices.Concat(now[earlier].triggers, now[later].triggers)
	if len(triggers) > mostTargets {
		p.err = errBudget
		return
	}
	always := p.ruleBans(v, now)
	for choice := 0; choice < 1<<len(triggers) && p.spend(20); choice++ {
		var met [2][]*duty
		var lits []lit
		bans := slices.Clip(always)
		for i, trigger := range triggers {
			side := later
			if i < len(now[earlier].triggers) {
				side = earlier
			}
			cases := v.cases[side][trigger]
			if choice&(1<<i) == 0 {
				bans = append(bans, p.banning(cases)...)
			} else {
				met[side], lits = append(met[side], trigger), append(lits, cases[0]...)
			}
		}
		visit([2]*duties{p.spaces[earlier].book.following(now[earlier], met[earlier]), p.book.following(now[later], met[later])}, bans, lits)
	}
}
