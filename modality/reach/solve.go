package reach

import (
	"slices"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
)

// solver chooses which atoms are true of one commit. It assumes that the commit does nothing that it need not, and so
// only ever branches on a ban that stands in its way.
type solver struct {
	world    *world
	assigned []truth // by atom
	trail    []lit   // the literals that are assigned, in order
	valued   []lit   // those of them that may decide other atoms which give a value
}

type truth int8

const (
	unassigned truth = 0
	yes        truth = 1
	no         truth = -1
)

func (s *space) truth(l lit) truth {
	t := s.assigned[l.Atom()]
	for i := len(s.valued) - 1; i >= 0 && t == unassigned && s.atom(l).givesValue(); i-- {
		t = s.atom(s.valued[i]).says(s.assigned[s.valued[i].Atom()], s.atom(l))
	}
	switch {
	case t != unassigned && l.Negative():
		return -t
	case t != unassigned:
		return t
	case !s.can(l):
		return no
	case !s.can(l.Not()):
		return yes
	}
	return unassigned
}

// assume makes literals true, with all that they imply. If it fails, the caller must still undo it.
func (s *space) assume(lits ...lit) bool {
	s.spend(len(lits))
	for _, l := range lits {
		if s.truth(l) == no {
			return false
		}
		if s.assigned[l.Atom()] != unassigned {
			continue
		}
		s.trail = append(s.trail, l)
		if a := s.atom(l); a.givesValue() && (a.bound != nil || !l.Negative()) {
			s.valued = append(s.valued, l)
		}
		s.assigned[l.Atom()] = no
		if l.Negative() {
			continue
		}
		s.assigned[l.Atom()] = yes
		if !s.assume(s.atom(l).implied...) {
			return false
		}
	}
	return true
}

// rulesOut reports whether what is assumed denies a write under a path, or under a folder above it.
func (s *space) rulesOut(l lit) bool {
	return s.assigned[l.Atom()] == no || slices.ContainsFunc(s.atom(l).implied, s.rulesOut)
}

// undo forgets what was assumed since the trail had a length.
func (s *space) undo(mark int) {
	for _, l := range s.trail[mark:] {
		s.assigned[l.Atom()] = unassigned
	}
	s.trail = s.trail[:mark]
	for len(s.valued) > 0 && s.assigned[s.valued[len(s.valued)-1].Atom()] == unassigned {
		s.valued = s.valued[:len(s.valued)-1]
	}
}

// supposing reports whether a test passes with some more literals true.
func (s *space) supposing(lits []lit, test func() bool) bool {
	defer s.undo(len(s.trail))
	return s.assume(lits...) && test()
}

// assumed returns the literals of a kind on the trail.
func (s *space) assumed(k kind) (lits []lit) {
	for _, l := range s.trail {
		if s.atom(l).kind == k {
			lits = append(lits, l)
		}
	}
	return lits
}

// solve looks for more literals to assume, so that no ban is met and finish succeeds. Finish may fail by naming a ban that
// is met after all.
func (s *space) solve(bans banSet, finish func() (done bool, met []lit)) bool {
	if !s.spend(2) {
		return false
	}
	again := func() bool { return s.solve(bans, finish) }
	either := func(first lit) bool {
		return s.supposing([]lit{first}, again) || s.supposing([]lit{first.Not()}, again)
	}
	ban, found := s.tightest(bans)
	if !found {
		if send := s.method("SEND"); s.truth(send) == unassigned && s.assumed(sent) != nil {
			return either(send.Not())
		}
		done, met := finish()
		if done {
			return true
		}
		ban = met
	}
	// It is more natural to get a signature than to work around a label.
	isOpen := func(l lit) bool { return s.truth(l) == unassigned }
	way := slices.IndexFunc(ban, func(l lit) bool { return isOpen(l) && s.atom(l).kind == signature })
	if way < 0 {
		way = slices.IndexFunc(ban, isOpen)
	}
	if way < 0 {
		return false
	}
	first := ban[way].Not()
	if s.atom(first).kind == signature && first.Negative() { // a count may leave too few others, which is best seen at once
		return s.supposing([]lit{first}, func() bool { return s.enoughMaySign() && again() }) || s.supposing([]lit{first.Not()}, again)
	}
	return either(first)
}

// enoughMaySign reports whether each count of signers can do without those who are assumed not to sign.
func (s *space) enoughMaySign() bool {
	for _, l := range s.trail {
		counted := s.atom(l)
		if l.Negative() || !counted.countsKeys() || !s.world.isExact(counted) {
			continue
		}
		left := s.world.KeyCount(counted.path)
		asked, absent := counted.count, map[commit.Key]bool{}
		if asked == allKeys {
			asked = left
		}
		for _, other := range s.trail {
			if a := s.atom(other); other.Negative() && a.class == predicate.SignedBy && theory.Under(a.path, counted.path) && s.world.isExact(a) {
				for _, h := range s.world.keysOf(a) {
					absent[h.key] = true
				}
			}
		}
		s.spend(len(absent))
		if left-len(absent) < asked {
			return false
		}
	}
	return true
}

// tightest returns, of the bans that the commit meets unless more is assumed, one with the fewest ways out.
func (s *space) tightest(bans banSet) (tightest []lit, found bool) {
	fewest := 0
	for _, list := range bans {
		inReach := s.inReach(list)
		s.spend(len(inReach) / 4)
		for _, ban := range inReach {
			if ways := s.waysOut(ban); ways >= 0 && (!found || ways < fewest) {
				tightest, fewest, found = ban, ways, true
				if ways <= 1 {
					return tightest, true
				}
			}
		}
	}
	return tightest, found
}

// waysOut returns -1 for a ban that is not in the way.
func (s *space) waysOut(ban []lit) (ways int) {
	for _, l := range ban {
		switch t := s.truth(l); {
		case t == no, t == unassigned && !l.Negative() && s.atom(l).isAction():
			return -1
		case t == unassigned:
			ways++
		}
	}
	return ways
}

// possible reports whether some commit may meet what is assumed, some more literals, and no ban. Only false is certain.
func (s *space) possible(bans banSet, lits ...lit) bool {
	return s.supposing(lits, func() bool {
		return s.solve(bans, func() (bool, []lit) { return s.mayHoldTogether(), nil })
	})
}

// mayHoldTogether looks for a clash among literals that are each possible alone.
func (s *space) mayHoldTogether() bool {
	var exactSends, exactSignatures, changing []lit
	denied := false
	s.spend(len(s.trail))
	for _, l := range s.trail {
		switch a := s.atom(l); {
		case a.kind != sent && a.kind != signature && a.kind != stored:
		case a.kind == sent && !l.Negative() && s.world.isExactOrDeleted(a): // it is false of a deleted value
			exactSends = append(exactSends, l)
		case !s.world.isExact(a):
			if a.kind != sent {
				changing = append(changing, l)
			}
		case a.kind == sent:
			exactSends = append(exactSends, l)
		case a.kind == signature:
			exactSignatures = append(exactSignatures, l)
			denied = denied || l.Negative()
		}
	}
	if _, ok := s.sendsFor(exactSends); !ok {
		return false
	}
	if most := s.world.group.most; most > 0 && s.namedSigners(exactSignatures) > most {
		return false
	}
	if denied {
		if _, ok := s.signersFor(exactSignatures); !ok {
			return false
		}
	}
	if changing == nil {
		return true
	}
	s.spend(20 * len(changing))
	return s.table.Consistent(append(exactSignatures, changing...)) && s.valuesAgree(changing)
}

// namedSigners counts the different keys that some signatures ask for one by one.
func (s *space) namedSigners(signatures []lit) int {
	var keys []commit.Key
	for _, l := range signatures {
		if key, isKey := s.world.Key(s.atom(l).path); isKey && !l.Negative() && !s.atom(l).countsKeys() && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return len(keys)
}

// valuesAgree reports whether, for each path, one of its values meets all the literals that read it.
func (s *space) valuesAgree(lits []lit) bool {
	for i, first := range lits {
		a := s.atom(first)
		if a.kind != stored || len(a.reads) != 1 {
			continue
		}
		alike := slices.DeleteFunc(slices.Clone(lits[i:]), func(l lit) bool {
			return s.atom(l).kind != stored || s.atom(l).class == predicate.Exists || !slices.Equal(s.atom(l).reads, a.reads)
		})
		if len(alike) < 2 {
			continue
		}
		agree := false
		listed := s.eachData(s.world.Data, a.reads, func(data *commit.Data) {
			agree = agree || s.meets(&commit.Commit{}, alike, data)
		})
		if listed && !agree {
			return false
		}
	}
	return true
}

// meets reports whether literals are true of a real commit.
func (s *space) meets(c *commit.Commit, lits []lit, data *commit.Data) bool {
	for _, l := range lits {
		s.spend(3 + len(c.Body) + len(c.Signers))
		if !c.Satisfies(s.table.Label(l), data) {
			return false
		}
	}
	return true
}
