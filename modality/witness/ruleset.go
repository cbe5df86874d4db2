package witness

import (
	"slices"

	"github.com/synthls/synthls/modality/syntax"
)

// ruleSet is a sorted list of indexes into problem.rules.
type ruleSet []int

func (p *problem) everyRule() ruleSet {
	all := make(ruleSet, len(p.rules))
	for i := range all {
		all[i] = i
	}
	return all
}

func (p *problem) formulas(set ruleSet) []*syntax.Formula {
	formulas := make([]*syntax.Formula, len(set))
	for i, r := range set {
		formulas[i] = p.rules[r].formula
	}
	return formulas
}

func (s ruleSet) has(r int) bool {
	_, found := slices.BinarySearch(s, r)
	return found
}

func (s ruleSet) within(other ruleSet) bool {
	return !slices.ContainsFunc(s, func(r int) bool { return !other.has(r) })
}

func (s ruleSet) without(other ruleSet) ruleSet { return slices.DeleteFunc(slices.Clone(s), other.has) }

func (s ruleSet) with(other ruleSet) ruleSet {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(s, other))))
}
