package theory

import (
	"slices"

	"github.com/synthls/synthls/modality/predicate"
)

// claims are literals about the stored data and its keys, sorted by what they claim. A missing value makes every atom
// false, so only the positive ones force anything to be there.
type claims struct {
	asserted, denied [attests + 1][]*fact // by family
	exact            bool                 // decide what the validator leaves open, too
}

// satisfiable reports whether some stored data and some signatures make the literals about them true.
func (t *Table) satisfiable(lists ...[]Lit) bool {
	if !t.mayClash(lists) {
		return true
	}
	c := claims{exact: t.kind == Standard}
	for _, lits := range lists {
		for _, lit := range lits {
			switch f := &t.atoms[lit.Atom()].fact; {
			case !f.family.readsState():
			case lit.Negative():
				c.denied[f.family] = append(c.denied[f.family], f)
			default:
				c.asserted[f.family] = append(c.asserted[f.family], f)
			}
		}
	}
	texts := c.texts()
	return c.existenceHolds() && c.booleansHold() && c.numbersHold() && c.textsHold(texts) && c.signaturesHold(texts)
}

// mayClash rules out the two commonest cases: denials alone, which an empty store meets unless one denies a threshold of
// zero, and signatures that are all asked for.
func (t *Table) mayClash(lists [][]Lit) bool {
	var demands, restricts bool
	for _, lits := range lists {
		for _, lit := range lits {
			if f := &t.atoms[lit.Atom()].fact; f.family.readsState() {
				demands = demands || !lit.Negative() || f.family == signedCount && f.count == 0
				restricts = restricts || lit.Negative() || f.family.isData()
			}
		}
	}
	return demands && restricts
}

func (c *claims) existenceHolds() bool {
	if c.denied[exists] == nil {
		return true
	}
	stored := map[string]bool{}
	for family, facts := range c.asserted {
		for _, f := range facts {
			for _, path := range f.reads() {
				stored[path] = stored[path] || family != int(signedCount) && family != int(allSigned) && family != int(attests)
			}
		}
	}
	return !slices.ContainsFunc(c.denied[exists], func(f *fact) bool { return stored[f.path] })
}

func (c *claims) booleansHold() bool {
	values := map[string]*predicate.Entry{}
	for _, f := range c.asserted[boolValue] {
		if other, known := values[f.path]; known && other != f.entry {
			return false
		}
		values[f.path] = f.entry
	}
	return !slices.ContainsFunc(c.denied[boolValue], func(f *fact) bool { return values[f.path] == f.entry })
}
