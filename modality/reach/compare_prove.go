package reach

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/internal/core"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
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
}

func (c *comparer) exitsOf(v *view, side version, states []int) exits {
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
func (c *comparer) edgeGaps(accepts version, taken way, others exits) (gaps []gap) {
	if others.targets[taken.key] != nil {
		return nil
	}
	whole := gap{
		id:   gapID{accepts: accepts, edge: taken.edge},
		gate: gate{edge: taken.edge, lits: taken.lits, bans: others.bans(func(way) bool { return true })},
	}
	nearest, missing := c.nearestWay(taken, others.ways)
	if nearest == nil {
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

func (v *view) bans(side version, now *duties) (bans [][]lit) {
	for _, d := range now.bans {
		bans = append(bans, v.cases[side][d]...)
	}
	return bans
}

// ruleGaps returns a gap for each ban that only the other version has. Unless the model has been replaced already, the
// commit must do that.
func (c *comparer) ruleGaps(v *view, accepts version, now [2]*duties, replaced bool) (gaps []gap) {
	bans, shared := v.bans(accepts, now[accepts]), map[string]bool{}
	for _, ban := range bans {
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
	laws     [][]lit
	found    []gap
	isFound  map[gapID]bool
}

// listDoubts finds the gaps that cannot be ruled out. If it fails, it keeps those that were known, and there may be more.
func (c *comparer) listDoubts(thorough bool) error {
	c.refill()
	p := &prover{comparer: c, thorough: thorough, laws: c.keyLaws(), isFound: map[gapID]bool{}}
	anything := c.prospects(nil)
	onThisModel := anything
	if thorough {
		bound, reached := newWorld(c.stock, c.anyone), c.prove(c.anyone, means{sameModel: true})
		for _, w := range reached.worlds {
			bound.join(w)
		}
		if c.err == nil {
			onThisModel = c.prospects(bound)
		}
		c.refill()
	}
	for _, accepts := range []version{later, earlier} {
		p.followEdges(accepts, onThisModel)
		if c.withModels {
			p.followRules(accepts, anything)
		}
	}
	if c.err == nil || !thorough {
		c.doubts = p.found
	}
	return c.err
}

func (p *prover) mayBe(bans [][]lit, lits ...lit) bool {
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
		pair := append([]int{state}, slices.Compact(slices.Sorted(slices.Values(others)))...)
		if key := numbersKey(pair); !seen[key] {
			seen[key], queue = true, append(queue, pair)
		}
	}
	for _, state := range p.spaces[accepts].start.States {
		arrive(state, p.spaces[accepts.other()].start.States)
	}
	for ; len(queue) > 0 && p.err == nil; queue = queue[1:] {
		for _, at := range prospects {
			p.world = at.world
			others := p.exitsOf(at.view, accepts.other(), queue[0][1:])
			for _, taken := range p.exitsOf(at.view, accepts, queue[0][:1]).ways {
				p.consider(p.edgeGaps(accepts, taken, others))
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
		avoided := others.bans(func(w way) bool { return !slices.Contains(states, w.to) })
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
			p.world = at.world
			p.consider(p.ruleGaps(at.view, accepts, from.now, from.replaced))
			p.eachOutcome(at.view, from.now, func(next [2]*duties, bans [][]lit, lits []lit) {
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
func (p *prover) eachOutcome(v *view, now [2]*duties, visit func(next [2]*duties, bans [][]lit, lits []lit)) {
	triggers := slices.Concat(now[earlier].triggers, now[later].triggers)
	if len(triggers) > mostTargets {
		p.err = errBudget
		return
	}
	for choice := 0; choice < 1<<len(triggers) && p.spend(20); choice++ {
		var met [2][]*duty
		var lits []lit
		bans := slices.Concat(v.bans(earlier, now[earlier]), v.bans(later, now[later]))
		for i, trigger := range triggers {
			side := later
			if i < len(now[earlier].triggers) {
				side = earlier
			}
			cases := v.cases[side][trigger]
			if choice&(1<<i) == 0 {
				bans = append(bans, cases...)
			} else {
				met[side], lits = append(met[side], trigger), append(lits, cases[0]...)
			}
		}
		visit([2]*duties{p.spaces[earlier].book.following(now[earlier], met[earlier]), p.book.following(now[later], met[later])}, bans, lits)
	}
}

// dutiesThatMatter leaves out those that both versions have and read alike. The one that accepts keeps such duties as
// bring no triggers, since they cost little and rule gaps out.
func (c *comparer) dutiesThatMatter(accepts version) (now [2]*duties) {
	shared, triggering := c.sharedDuties(), map[*rule]bool{}
	for _, d := range c.spaces[accepts].ahead {
		triggering[d.rule] = triggering[d.rule] || len(d.labels) > 0 && !d.bans
	}
	for side, s := range c.spaces {
		now[side] = s.book.set(slices.DeleteFunc(slices.Clone(s.now().all), func(d *duty) bool {
			return shared[d] && (version(side) != accepts || triggering[d.rule])
		}))
	}
	return now
}

func (c *comparer) sharedDuties() map[*duty]bool {
	old, v, readsShadow := c.spaces[earlier], c.viewOf(c.shadows), map[*rule]bool{}
	for _, d := range old.ahead {
		readsShadow[d.rule] = readsShadow[d.rule] || !slices.EqualFunc(old.cases[d], v.cases[earlier][d], slices.Equal)
	}
	texts := map[*rule]string{}
	nameOf := func(d *duty) string {
		if texts[d.rule] == "" {
			texts[d.rule] = d.rule.formula.Expr.String()
		}
		return texts[d.rule] + "\x00" + syntax.LabelText(d.labels) + "\x00" + numbersKey(d.boxes)
	}
	byName, shared := map[string][]*duty{}, map[*duty]bool{}
	for _, d := range old.now().all {
		if !readsShadow[d.rule] {
			byName[nameOf(d)] = append(byName[nameOf(d)], d)
		}
	}
	for _, d := range c.now().all {
		for _, twin := range byName[nameOf(d)] {
			shared[d], shared[twin] = true, true
		}
	}
	return shared
}

// inexactRules names the rules of only one version that demand more of a new model than their duties say.
func (c *comparer) inexactRules() (unknown []string) {
	if !c.withModels {
		return nil
	}
	var formulas [2][]*syntax.Formula
	meanings := [2]map[string]bool{{}, {}}
	for side, s := range c.spaces {
		for _, index := range slices.Sorted(maps.Keys(s.book.formulas)) {
			formulas[side] = append(formulas[side], s.book.formulas[index]...)
		}
		for _, formula := range formulas[side] {
			meanings[side][Normalized(formula.Expr)] = true
		}
	}
	for _, side := range []version{earlier, later} {
		for _, formula := range formulas[side] {
			if !meanings[side.other()][Normalized(formula.Expr)] && !isAllDuties(formula) {
				unknown = append(unknown, text.Visible(fmt.Sprintf("which later models are %s, as the rule %s says more than which commits are refused",
					side.other().newly(), formula.Title())))
			}
		}
	}
	return unknown
}

// isAllDuties reports whether the rulebook passes over nothing in a formula.
func isAllDuties(formula *syntax.Formula) bool {
	r := &rule{formula: formula, table: theory.New(theory.Network)}
	nodes, obstacle := core.Lower(r.table, formula.Expr)
	if obstacle != nil {
		return false
	}
	r.nodes = nodes
	for i, node := range nodes {
		switch {
		case node.Op == core.Diamond, node.Op == core.Lfp, node.Op == core.Or && r.either(node.Kids, nil) == nil:
			return false
		case node.Op == core.Box && nodes[node.Kids[0]].Op != core.False && theory.Variables(r.labelsOf(i)) != nil:
			return false
		}
	}
	return true
}

// Normalized returns a text that is the same for formulas which differ only in parentheses, in spelling, or in the order
// of their labels and of what they join.
func Normalized(e *syntax.Expr) string {
	e = e.Unparen()
	var labels, operands []string
	for _, label := range e.Labels {
		labels = append(labels, fmt.Sprintf("%t %q", label.Negative, theory.Key(label)))
	}
	for _, operand := range e.Operands {
		operands = append(operands, Normalized(operand))
	}
	if labels == nil && operands == nil {
		return e.String()
	}
	slices.Sort(labels)
	if e.Op == syntax.OpAnd || e.Op == syntax.OpOr {
		slices.Sort(operands)
	}
	return fmt.Sprintf("%d %s[%s](%s)", e.Op, e.Name.Text, strings.Join(labels, " "), strings.Join(operands, ", "))
}
