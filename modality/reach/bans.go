package reach

import (
	"math/big"
	"slices"

	"github.com/synthls/synthls/modality/commit"
)

// banSet is the lists of literals that a commit must not meet. Sets are joined as slices are, and share their parts.
type banSet []*banList

// banList is some bans. If they are many, it has them by the action or the signer that each needs, since the solver's
// commits have none that they need not have.
type banList struct {
	bans    [][]lit
	index   *commit.Index
	leftOut [][]lit
}

// fewBans is the number up to which the solver is quicker without an index.
const fewBans = 3 * commit.WorthIndexing

func (s *space) banning(bans [][]lit) banSet {
	if len(bans) == 0 {
		return nil
	}
	list := &banList{bans: bans}
	if len(bans) > fewBans {
		list.bans = s.highestCapsFirst(bans)
		needs := make([][]commit.Need, len(bans))
		for i, ban := range list.bans {
			for _, l := range ban {
				if a := s.atom(l); !l.Negative() && a.hasNeed && !a.countsKeys() {
					needs[i] = append(needs[i], a.need)
				}
			}
		}
		if index := commit.NewIndex(needs); index.IsSelective() {
			list.index = index
		}
		s.spend(2 * len(bans))
	}
	return banSet{list}
}

// highestCapsFirst spares the solver a step for each cap on an amount, since what exceeds one exceeds the lower ones.
func (s *space) highestCapsFirst(bans [][]lit) [][]lit {
	none := new(big.Int)
	capOf := func(ban []lit) *big.Int {
		if i := slices.IndexFunc(ban, func(l lit) bool { return !l.Negative() && s.atom(l).bound != nil }); i >= 0 {
			return s.atom(ban[i]).bound
		}
		return none
	}
	return slices.SortedStableFunc(slices.Values(bans), func(a, b []lit) int { return capOf(b).Cmp(capOf(a)) })
}

func (set banSet) all() (bans [][]lit) {
	for _, list := range set {
		bans = append(bans, list.kept(list.bans)...)
	}
	return bans
}

func (set banSet) without(bans [][]lit) (rest banSet) {
	for _, list := range set {
		rest = append(rest, &banList{list.bans, list.index, slices.Concat(list.leftOut, bans)})
	}
	return rest
}

func (list *banList) kept(bans [][]lit) [][]lit {
	if list.leftOut == nil {
		return bans
	}
	return slices.DeleteFunc(slices.Clone(bans), func(ban []lit) bool {
		return slices.ContainsFunc(list.leftOut, func(other []lit) bool { return slices.Equal(ban, other) })
	})
}

// among returns the bans at the positions that a look-up gives, or all if there is no index.
func (list *banList) among(lookUp func() []int) [][]lit {
	if list.index == nil {
		return list.kept(list.bans)
	}
	var bans [][]lit
	for _, position := range lookUp() {
		bans = append(bans, list.bans[position])
	}
	return list.kept(bans)
}

// inReach returns the bans that a commit may meet if it has only the actions and signatures that are assumed.
func (s *space) inReach(list *banList) [][]lit {
	return list.among(func() []int {
		var needs []commit.Need
		for _, l := range s.trail {
			a := s.atom(l)
			if l.Negative() || !a.hasNeed {
				continue
			}
			needs = append(needs, a.need)
			if a.kind == signature && list.index.HasSigners() {
				needs = append(needs, s.world.signersOf(a)...)
			}
		}
		s.spend(len(needs))
		return list.index.Given(slices.Values(needs))
	})
}

// banMetBy returns one that a real commit meets in the solver's world, if there is one.
func (s *space) banMetBy(c *commit.Commit, set banSet) (ban []lit, found bool) {
	for _, list := range set {
		for _, ban := range list.among(func() []int { return list.index.For(c, s.world.Data) }) {
			if s.meets(c, ban, s.world.Data) {
				return ban, true
			}
		}
	}
	return nil, false
}

// bansOf returns what the rules forbid the next commit.
func (s *space) bansOf(now *duties) banSet {
	set, known := s.bans[now]
	if !known {
		set = s.bansIn(s.cases, now)
		s.bans[now] = set
	}
	return set
}

func (s *space) bansIn(cases map[*duty][][]lit, now *duties) banSet {
	var bans [][]lit
	for _, d := range now.bans {
		bans = append(bans, cases[d]...)
	}
	return s.banning(bans)
}
