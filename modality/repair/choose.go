package repair

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/internal/theory"
)

type outcome int

const (
	cheapest   outcome = iota
	sufficient         // the search for a cheaper choice was cut short
	unsettled          // it was cut short before any was found
	unsolvable
)

// mostSteps bounds the search within one group of edges.
const mostSteps = 50_000

// choose returns the fewest labels that meet demands, and of those the mildest. Edges that share no demand are settled apart.
func (s *search) choose(ctx context.Context, demands []*demand) (chosen []option, worst outcome) {
	for _, group := range groups(demands) {
		c := &choice{search: s, ctx: ctx, bestCost: math.MaxInt, added: map[int][]theory.Lit{}, barred: map[option]bool{}}
		c.prepare(group)
		c.extend(nil, 0, c.needs)
		switch cut := c.steps > mostSteps || ctx.Err() != nil; {
		case c.bestCost == math.MaxInt && !cut:
			return nil, unsolvable
		case c.bestCost == math.MaxInt:
			worst = unsettled
		case cut:
			worst = max(worst, sufficient)
		}
		chosen = append(chosen, c.best...)
	}
	return chosen, worst
}

func groups(demands []*demand) (all [][]*demand) {
	leader := map[int]int{}
	var find func(edge int) int
	find = func(edge int) int {
		if next, follows := leader[edge]; follows && next != edge {
			leader[edge] = find(next)
			return leader[edge]
		}
		return edge
	}
	first := func(d *demand) int {
		return find(append(slices.Concat(d.causes, d.remedies), option{edge: -1})[0].edge)
	}
	for _, d := range demands {
		for _, o := range slices.Concat(d.causes, d.remedies) {
			leader[find(o.edge)] = first(d)
		}
	}
	index := map[int]int{}
	for _, d := range demands {
		if _, known := index[first(d)]; !known {
			index[first(d)], all = len(all), append(all, nil)
		}
		all[index[first(d)]] = append(all[index[first(d)]], d)
	}
	return all
}

// choice is a branch-and-bound search for one group.
type choice struct {
	*search
	ctx   context.Context
	needs []need
	steps int

	added    map[int][]theory.Lit // by edge
	barred   map[option]bool      // by an earlier branch, which has tried them
	best     []option
	bestCost int
}

// need is a demand with the labels that meet it: its remedies, and those of others that imply one.
type need struct {
	*demand
	options []option // those that it tolerates
	harsher []option // are never added for its sake, but meet it if another need has brought them
}

func (c *choice) prepare(group []*demand) {
	offered := map[int][]theory.Lit{}
	for _, d := range group {
		for _, o := range d.remedies {
			if c.harms[o] <= d.tolerated && !slices.Contains(offered[o.edge], o.lit) {
				offered[o.edge] = append(offered[o.edge], o.lit)
			}
		}
	}
	for _, d := range group {
		n := need{demand: d}
		for _, o := range d.remedies {
			into := &n.options
			if c.harms[o] > d.tolerated {
				into = &n.harsher
			}
			for _, lit := range offered[o.edge] {
				if (lit == o.lit || c.table.Implies(lit, o.lit)) && !slices.Contains(*into, option{o.edge, lit}) {
					*into = append(*into, option{o.edge, lit})
				}
			}
		}
		slices.SortStableFunc(n.options, func(a, b option) int { return c.cost(a) - c.cost(b) })
		c.needs = append(c.needs, n)
	}
	slices.SortStableFunc(c.needs, func(a, b need) int { return int(b.tolerated - a.tolerated) })
}

// A label outweighs any difference in harm, and that outweighs how much of the path tree a label covers.
const (
	labelCost = 1 << 20
	harmCost  = 8
)

func (c *choice) cost(o option) int {
	depth := 0
	if args := c.table.Label(o.lit).Args; len(args) > 0 && c.harms[o] == check.ForbidsMove {
		depth = min(strings.Count(args[0].Text, "/"), harmCost-1)
	}
	return labelCost + harmCost*int(c.harms[o]) - max(depth-1, 0)
}

func (c *choice) has(o option) bool { return slices.Contains(c.added[o.edge], o.lit) }

func (c *choice) extend(chosen []option, cost int, needs []need) {
	c.steps++
	if c.steps > mostSteps || c.ctx.Err() != nil {
		return
	}
	needs = slices.DeleteFunc(slices.Clone(needs), func(n need) bool {
		return slices.ContainsFunc(n.options, c.has) || slices.ContainsFunc(n.harsher, c.has)
	})
	tightest, atLeast, found := c.survey(needs)
	switch {
	case cost+atLeast >= c.bestCost:
		return
	case !found:
		c.best, c.bestCost = slices.Clone(chosen), cost
		return
	}
	for _, o := range tightest {
		before := c.added[o.edge]
		c.added[o.edge] = append(slices.Clip(before), o.lit)
		if c.table.Consistent(slices.Concat(c.labelsOf(o.edge), c.added[o.edge])) { // no edge may die
			c.extend(append(chosen, o), cost+c.cost(o), needs)
		}
		c.added[o.edge], c.barred[o] = before, true
	}
	for _, o := range tightest {
		delete(c.barred, o)
	}
}

// survey returns the options of the next need to settle, and a bound on the cost of meeting them all: that of needs which
// share no label. The next is the one with the fewest options among the harshest, whose labels may meet the others too.
func (c *choice) survey(needs []need) (tightest []option, atLeast int, found bool) {
	counted, harshest := map[option]bool{}, check.Harm(0)
	isBarred := func(o option) bool { return c.barred[o] }
	for _, n := range needs {
		if slices.ContainsFunc(n.causes, func(o option) bool { return !c.has(o) }) {
			continue
		}
		options := slices.DeleteFunc(slices.Clone(n.options), isBarred)
		if !found || n.tolerated == harshest && len(options) < len(tightest) {
			tightest, harshest, found = options, n.tolerated, true
		}
		if n.tolerated < harshest {
			options = slices.DeleteFunc(slices.Concat(options, n.harsher), isBarred)
		}
		if len(options) == 0 {
			return nil, 0, true
		}
		if !slices.ContainsFunc(options, func(o option) bool { return counted[o] }) {
			atLeast += c.cost(options[0])
			for _, o := range options {
				counted[o] = true
			}
		}
	}
	return tightest, atLeast, found
}
