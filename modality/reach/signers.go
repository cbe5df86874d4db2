package reach

import (
	"slices"

	"github.com/synthls/synthls/modality/commit"
)

// quota is a signature as a bound on how many keys of a set sign.
type quota struct {
	count  int
	denied bool // fewer than count must sign
	signed int
	left   int // the keys of the set that may still be chosen
}

// pool is the signers' keys that lie in the same sets, and so are alike.
type pool struct {
	keys   []commit.Key
	quotas []int
}

// signersFor returns keys of the signers that meet literals about signatures, in the world's real data.
func (s *space) signersFor(lits []lit) ([]commit.Key, bool) {
	quotas, within := make([]quota, len(lits)), map[commit.Key][]int{}
	var keys []commit.Key
	for i, l := range lits {
		a, distinct := s.atom(l), map[commit.Key]bool{}
		for _, h := range s.world.keysOf(a) {
			if !distinct[h.key] && s.holds(h.key) {
				if within[h.key] == nil {
					keys = append(keys, h.key)
				}
				within[h.key] = append(within[h.key], i)
				quotas[i].left++
			}
			distinct[h.key] = true
		}
		quotas[i].count = a.count
		quotas[i].denied = l.Negative()
		if a.count == allKeys {
			quotas[i].count = max(len(distinct), 1)
		}
		s.spend(4 + 2*len(distinct))
	}
	var pools []*pool
	byQuotas := map[string]*pool{}
	for _, minted := range []bool{false, true} { // old keys sign before new ones
		for _, key := range keys {
			if s.minted[key] != minted {
				continue
			}
			name := numbersKey(within[key])
			if byQuotas[name] == nil {
				byQuotas[name] = &pool{quotas: within[key]}
				pools = append(pools, byQuotas[name])
			}
			byQuotas[name].keys = append(byQuotas[name].keys, key)
		}
	}
	slices.SortStableFunc(pools, func(a, b *pool) int { return len(a.quotas) - len(b.quotas) })
	return s.draw(pools, quotas)
}

// draw takes from each pool the fewest keys with which the later pools can still fill every quota.
func (s *space) draw(pools []*pool, quotas []quota) ([]commit.Key, bool) {
	isBroken := func(q quota) bool { return q.denied && q.signed >= q.count || !q.denied && q.signed+q.left < q.count }
	if !s.spend(len(quotas)) || slices.ContainsFunc(quotas, isBroken) {
		return nil, false
	}
	if len(pools) == 0 {
		return nil, true
	}
	first, after := pools[0], slices.Clone(quotas)
	for taken := range len(first.keys) + 1 {
		for _, i := range first.quotas {
			after[i].signed, after[i].left = quotas[i].signed+taken, quotas[i].left-len(first.keys)
		}
		if rest, ok := s.draw(pools[1:], after); ok {
			return slices.Concat(rest, first.keys[:taken]), true
		}
	}
	return nil, false
}
