package sat

import (
	"cmp"
	"slices"
)

// clauseRef is the offset of a clause in the store.
type clauseRef int32

const noClause clauseRef = -1

// clauseStore keeps every clause in one array, which holds no pointers and so costs the garbage collector nothing.
// A clause is its length, its glue, and then its literals, of which the first two are watched.
//
// The glue of a learnt clause is the number of decision levels it spanned: the lower, the more useful it tends to be.
// Given clauses have none.
type clauseStore struct {
	words []Lit
	// expendable counts the learnt clauses that may be forgotten, which happens when it passes limit.
	expendable, limit int
}

const (
	headerWords = 2
	keptGlue    = 2 // clauses up to this glue are never forgotten
	firstLimit  = 2000
	limitGrowth = 300
)

func newClauseStore() clauseStore { return clauseStore{limit: firstLimit} }

func (c *clauseStore) add(lits []Lit, glue int) clauseRef {
	ref := clauseRef(len(c.words))
	c.words = append(append(c.words, Lit(len(lits)), Lit(glue)), lits...)
	if glue > keptGlue {
		c.expendable++
	}
	return ref
}

func (c *clauseStore) lits(ref clauseRef) []Lit {
	start := int(ref) + headerWords
	return c.words[start : start+int(c.words[ref])]
}

func (c *clauseStore) glue(ref clauseRef) int { return int(c.words[ref+1]) }

func (c *clauseStore) all(yield func(clauseRef) bool) {
	for ref := 0; ref < len(c.words) && yield(clauseRef(ref)); {
		ref += headerWords + int(c.words[ref])
	}
}

// watcher is an entry of a watch list. While the blocker is true the clause is satisfied and need not be read.
type watcher struct {
	blocker Lit
	// clause is complemented for a clause of two literals, of which the blocker is the whole rest.
	clause clauseRef
}

func (s *Solver) watch(ref clauseRef) {
	lits := s.clauses.lits(ref)
	if len(lits) == 2 {
		ref = ^ref
	}
	s.watches[lits[0]] = append(s.watches[lits[0]], watcher{lits[1], ref})
	s.watches[lits[1]] = append(s.watches[lits[1]], watcher{lits[0], ref})
}

// propagate assigns every literal that the trail forces, and returns a clause that has become false, if any.
func (s *Solver) propagate() clauseRef {
	for s.propagated < len(s.trail) {
		falsified := s.trail[s.propagated].Not()
		s.propagated++
		if conflict := s.visitWatchers(falsified); conflict != noClause {
			return conflict
		}
	}
	return noClause
}

func (s *Solver) visitWatchers(falsified Lit) clauseRef {
	watchers, values, kept := s.watches[falsified], s.values, 0
next:
	for i, w := range watchers {
		if values[w.blocker] == yes {
			watchers[kept] = w
			kept++
			continue
		}
		ref := ^w.clause
		if w.clause >= 0 {
			ref = w.clause
			lits := s.clauses.lits(ref)
			w.blocker = lits[0] ^ lits[1] ^ falsified // the other watched literal
			if values[w.blocker] != yes {
				for k := 2; k < len(lits); k++ {
					if l := lits[k]; values[l] != no {
						lits[0], lits[1], lits[k] = w.blocker, l, falsified
						s.watches[l] = append(s.watches[l], w)
						continue next
					}
				}
			}
		}
		watchers[kept] = w
		kept++
		switch values[w.blocker] {
		case unassigned:
			s.assign(w.blocker, ref)
		case no:
			s.watches[falsified] = append(watchers[:kept], watchers[i+1:]...)
			return ref
		}
	}
	s.watches[falsified] = watchers[:kept]
	return noClause
}

// forget drops the less useful half of the learnt clauses. It runs at level 0, where no reason is ever read again,
// so clauses are free to move.
func (s *Solver) forget() {
	store := &s.clauses
	var learnt []clauseRef
	for ref := range store.all {
		if store.glue(ref) > keptGlue {
			learnt = append(learnt, ref)
		}
	}
	slices.SortFunc(learnt, func(a, b clauseRef) int {
		return cmp.Or(cmp.Compare(store.glue(b), store.glue(a)), cmp.Compare(a, b))
	})
	dropped := learnt[:len(learnt)/2]
	slices.Sort(dropped)

	for l := range s.watches {
		s.watches[l] = s.watches[l][:0]
	}
	old := *store
	*store = clauseStore{words: make([]Lit, 0, len(old.words)), limit: old.limit + limitGrowth}
	for ref := range old.all {
		if len(dropped) > 0 && dropped[0] == ref {
			dropped = dropped[1:]
		} else if lits := old.lits(ref); !slices.ContainsFunc(lits, s.isTrue) {
			s.watch(store.add(lits, old.glue(ref)))
		}
	}
}

func (s *Solver) isTrue(l Lit) bool { return s.values[l] == yes }
