package witness

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

const (
	// mostEdges bounds the edges from one state. Rules that have nothing to do with each other double them, each.
	mostEdges = 512
	unlimited = math.MaxInt
)

// way is an edge in the making.
type way struct {
	labels    []theory.Lit
	next      []int // the nodes that must hold after it
	addsRules bool
}

// demand is what one box asks of every edge: that it rule the labels out, or else lead to where a node holds.
type demand struct {
	labels []theory.Lit
	then   int
}

// nextStage stands for the rules that the next commit with a rule adds.
const nextStage = -1

// ways returns edges that between them take every commit which the boxes of a state allow.
func (c *construction) ways(from phase) []way {
	var demands []demand
	for _, id := range from.boxes {
		demands = append(demands, c.demandsOf(id)...)
	}
	ways := []way{{labels: c.framing}}
	if from.stage < len(c.stages) {
		ways[0].labels = nil
		demands = append(demands, demand{[]theory.Lit{c.table.Literal(syntax.Label{Name: syntax.Ident{Text: "RULE"}})}, nextStage})
	}
	slices.SortStableFunc(demands, func(a, b demand) int { return cmp.Compare(len(a.labels), len(b.labels)) })
	for _, d := range demands {
		if c.ctx.Err() != nil {
			return nil
		}
		ways = c.bounded(c.meet(ways, d))
	}
	for i := range ways {
		ways[i].labels = c.meaning.joinNames(ways[i].labels)
	}
	ways = c.meaning.widest(nil, ways)
	slices.SortStableFunc(ways, func(a, b way) int { return cmp.Or(slices.Compare(c.movesOf(a), c.movesOf(b)), asked(a)-asked(b)) })
	return ways
}

// movesOf returns the labels that say what an edge is for. Readers find them first, and edges in their order.
func (c *construction) movesOf(w way) []theory.Lit {
	return slices.DeleteFunc(slices.Sorted(slices.Values(w.labels)), func(label theory.Lit) bool { return !check.IsMove(c.table.Label(label)) })
}

// demandsOf takes a prohibition with a path variable apart. The rule speaks of every name, and an edge of one name and
// of all the others.
func (c *construction) demandsOf(box int) []demand {
	p := c.problem
	labels, then := p.guards[p.nodes[box].guard], p.nodes[box].kids[0]
	variants := [][]syntax.Label{p.labelsOf(labels)}
	for _, variable := range theory.Variables(variants[0]) {
		c.named = c.named.with(p.rulesWith(box))
		for _, variant := range variants {
			others := slices.Clone(variant)
			for i := range others {
				others[i] = theory.Substitute(others[i], theory.Names{variable: "!$" + variable})
			}
			variants = append(variants, others)
		}
	}
	demands := make([]demand, len(variants))
	for i, variant := range variants {
		demands[i] = demand{p.table.Literals(variant), then}
	}
	return demands
}

// meet splits each edge that the demand bears on.
func (c *construction) meet(ways []way, d demand) []way {
	var kept, split []way
	for _, w := range ways {
		if !c.table.Compatible(w.labels, d.labels) {
			kept = append(kept, w)
			continue
		}
		for _, label := range d.labels {
			if labels, possible := c.meaning.join(w.labels, label.Not()); possible {
				split = append(split, way{labels, w.next, w.addsRules})
			}
		}
		if d.then == falseNode {
			continue
		}
		if labels, possible := c.meaning.join(w.labels, d.labels...); possible && d.then == nextStage {
			split = append(split, way{labels, w.next, true})
		} else if possible {
			split = append(split, way{labels, append(slices.Clip(w.next), d.then), w.addsRules})
		}
	}
	return c.meaning.widest(kept, c.withinBound(split))
}

// bounded gives up the edges that ask for most, until few enough are left. Those for one move at a time go last.
func (c *construction) bounded(ways []way) []way {
	for len(ways) > mostEdges {
		c.mostAsked = asked(slices.MaxFunc(ways, func(a, b way) int { return asked(a) - asked(b) })) - 1
		ways = c.withinBound(ways)
	}
	return ways
}

func (c *construction) withinBound(ways []way) []way {
	return slices.DeleteFunc(ways, func(w way) bool { return asked(w) > c.mostAsked })
}

func asked(w way) (count int) {
	for _, label := range w.labels {
		if !label.Negative() {
			count++
		}
	}
	return count
}

// meaning relates labels in two ways. An edge must rule a commit out in a way that the chosen theory can prove, but is
// worth having only if it really can be taken.
type meaning struct {
	proof, real *theory.Table
	inReal      []theory.Lit // by atom of proof
	// The labels that edges have had are numbered, and each has the set of those that it really implies.
	numbers  map[theory.Lit]int
	numbered []theory.Lit // in real
	implied  []*big.Int
}

func newMeaning(proof *theory.Table) *meaning {
	kind := theory.Standard
	if proof.Kind() == theory.Opaque {
		kind = theory.Opaque
	}
	return &meaning{proof: proof, real: theory.New(kind), numbers: map[theory.Lit]int{}}
}

func (m *meaning) really(lit theory.Lit) theory.Lit {
	for len(m.inReal) <= lit.Atom() {
		m.inReal = append(m.inReal, m.real.Literal(m.proof.Label(theory.Positive(len(m.inReal)))))
	}
	if lit.Negative() {
		return m.inReal[lit.Atom()].Not()
	}
	return m.inReal[lit.Atom()]
}

// join adds labels to an edge's, drops those that then say nothing, and reports whether a commit could meet them.
func (m *meaning) join(labels []theory.Lit, more ...theory.Lit) ([]theory.Lit, bool) {
	labels = slices.Clone(labels)
	for _, added := range more {
		if label := m.proof.Label(added); !label.Negative && hasHole(label) {
			return nil, false // it would ask that every other name sign, or be written
		}
		if !slices.ContainsFunc(labels, func(label theory.Lit) bool { return m.proof.Implies(label, added) }) {
			labels = slices.DeleteFunc(labels, func(label theory.Lit) bool { return m.proof.Implies(added, label) })
			labels = append(labels, added)
		}
	}
	meant := make([]theory.Lit, len(labels))
	for i, label := range labels {
		meant[i] = m.really(label)
	}
	return labels, m.proof.Consistent(labels) && m.real.Consistent(meant)
}

func hasHole(label syntax.Label) bool {
	return slices.ContainsFunc(theory.Placeholders(label), func(p theory.Placeholder) bool { return p.Hole })
}

// joinNames says "-modifies(/d)" for "-modifies(/d/$k) -modifies(/d/!$k)".
func (m *meaning) joinNames(labels []theory.Lit) []theory.Lit {
	for _, lit := range labels {
		label := m.proof.Label(lit)
		if !hasHole(label) || theory.Name(label.Name.Text) != "modifies" {
			continue
		}
		folder, variable, _ := strings.Cut(label.Args[0].Text, "/!$")
		if strings.ContainsAny(variable, "./") || !slices.Contains(labels, m.proof.Literal(notModifying(folder+"/$"+variable))) {
			continue
		}
		if joined, possible := m.join(labels, m.proof.Literal(notModifying(folder))); possible && folder != "" {
			labels = joined
		}
	}
	return labels
}

// number relates a label to all the earlier ones, the first time that an edge has it.
func (m *meaning) number(label theory.Lit) int {
	if number, known := m.numbers[label]; known {
		return number
	}
	number, meant := len(m.numbered), m.really(label)
	implied := new(big.Int).SetBit(new(big.Int), number, 1)
	for i, other := range m.numbered {
		if m.real.Implies(meant, other) {
			implied.SetBit(implied, i, 1)
		}
		if m.real.Implies(other, meant) {
			m.implied[i].SetBit(m.implied[i], number, 1)
		}
	}
	m.numbers[label], m.numbered, m.implied = number, append(m.numbered, meant), append(m.implied, implied)
	return number
}

// comparableWay is an edge with its labels, and all that they imply, as sets of their numbers.
type comparableWay struct {
	way
	own, implied *big.Int
}

func (m *meaning) comparable(ways []way) []comparableWay {
	all := make([]comparableWay, len(ways))
	for i, w := range ways {
		all[i] = comparableWay{w, new(big.Int), new(big.Int)}
		for _, label := range w.labels {
			all[i].own.SetBit(all[i].own, m.number(label), 1)
		}
	}
	for _, w := range all { // only now has every label its number
		for _, label := range w.labels {
			w.implied.Or(w.implied, m.implied[m.numbers[label]])
		}
	}
	return all
}

// widest adds edges to some of which none covers another, and leaves out each that another covers.
func (m *meaning) widest(kept, more []way) []way {
	if len(more) == 0 {
		return kept
	}
	all, settled := m.comparable(slices.Concat(kept, more)), len(kept)
	chosen := slices.Clone(all[:settled])
	for _, w := range all[settled:] {
		if slices.ContainsFunc(chosen, func(other comparableWay) bool { return other.covers(&w) }) {
			continue
		}
		rest := slices.DeleteFunc(chosen[settled:], func(other comparableWay) bool { return w.covers(&other) })
		chosen = append(chosen[:settled+len(rest)], w)
	}
	for _, w := range chosen[settled:] {
		kept = append(kept, w.way)
	}
	return kept
}

// covers reports whether an edge takes every commit of another, and asks no more afterwards.
func (w *comparableWay) covers(narrow *comparableWay) bool {
	implied := narrow.implied.Bits()
	for i, word := range slices.Backward(w.own.Bits()) { // edges differ most in what was added last
		if i >= len(implied) || word&^implied[i] != 0 {
			return false
		}
	}
	return w.addsRules == narrow.addsRules && !slices.ContainsFunc(w.next, func(id int) bool { return !slices.Contains(narrow.next, id) })
}
