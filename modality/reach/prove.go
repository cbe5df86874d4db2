package reach

import (
	"slices"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/predicate"
)

// proof has, for each place that some signers may come to, all the data that they may find there. What can be written
// only grows, so it is a fixed point, and it covers runs of any length.
type proof struct {
	means  means
	places []place // in the order in which they were found
	worlds map[place]*world
	// open has, by place, the gates that some commit may pass. It is filled as goals need it.
	open map[place]*gates
}

func newProof(m means) *proof {
	return &proof{means: m, worlds: map[place]*world{}, open: map[place]*gates{}}
}

type proofKey struct {
	group string
	means means
}

// means is what a run may use. The zero value allows everything that the validator does.
type means struct {
	sameModel bool // no new model is posted
	oneCommit bool
	// gains says from which writes of keys the run may profit.
	gains gains
	// limit is a path from whose writes it may profit only if no rule is about them.
	limit string
	// attested says that oracles attest whatever is needed. A proof always assumes so.
	attested bool
	// deleting says that the search tries DELETE too. A proof always allows for it.
	deleting bool
}

type gains uint8

const (
	anyKey       gains = iota
	unguardedKey       // one whose write no rule is about
	noKey
)

// exploits reports whether a run may profit from a post, or a repost, at a path.
func (s *space) exploits(m means, name string, isKey, repost bool) bool {
	if name == m.limit {
		return !s.isGuarded(name, repost)
	}
	return !isKey || m.gains == anyKey || m.gains == unguardedKey && !s.isGuarded(name, repost)
}

// prove returns what a group may reach. It proves nothing if the meter has run out.
func (s *space) prove(g group, m means) *proof {
	key := proofKey{g.name, m}
	if p := s.proofs[key]; p != nil {
		return p
	}
	p := s.spread(newWorld(s.stock, g), m)
	if s.err == nil {
		s.proofs[key] = p
	}
	return p
}

// spread finds the fixed point from a world at the start.
func (s *space) spread(first *world, m means) *proof {
	p := newProof(m)
	var queue []place
	waiting := map[place]bool{}
	arrive := func(at place, with *world) {
		isNew := p.worlds[at] == nil
		if isNew {
			p.worlds[at] = newWorld(first.stock, first.group)
			p.places = append(p.places, at)
			s.spend(50 + len(s.atoms)/8)
		}
		s.spend(2 * len(with.written))
		if (p.worlds[at].join(with) || isNew) && !waiting[at] {
			waiting[at] = true
			queue = append(queue, at)
		}
	}
	for _, state := range s.start.States {
		arrive(place{state, s.now()}, first)
	}
	for ; len(queue) > 0 && s.err == nil && !m.oneCommit; queue = queue[1:] {
		at := queue[0]
		waiting[at] = false
		for g := range s.gatesAt(at).all() {
			if g.edge == anyModel && m.sameModel {
				continue
			}
			s.world = p.worlds[at]
			if gained := s.writable(g, m, p.worlds[g.to]); gained != nil {
				arrive(g.to, p.worlds[at])
				arrive(g.to, gained)
			}
		}
	}
	return p
}

// writable returns what a commit through a gate may write, beyond what its target allows already. It returns nil if no
// commit passes the gate.
func (s *space) writable(g gate, m means, target *world) *world {
	defer s.undo(len(s.trail))
	if !s.assume(g.lits...) || !s.possible(g.bans) {
		return nil
	}
	gained := newWorld(s.stock, s.world.group)
	for _, c := range s.cells {
		if c.isKey && m.gains == noKey || s.rulesOut(c.modified) {
			continue
		}
		if s.mayDelete(g.bans, c, target) {
			gained.add(c.path, &values{absent: true})
		}
		if target != nil && target.mayBeAnything(c.path) && (!c.isKey || target.written[c.path].illTyped) {
			continue
		}
		if v := s.valuesWritten(g.bans, c.path, m); v != nil {
			gained.add(c.path, v)
		}
	}
	// Whoever can write a path can as well write a key below it, which every label that covers the one covers too.
	for _, f := range s.folders {
		if (target == nil || !target.packed[f.path]) && (s.exploits(m, f.path, true, false) && s.possible(g.bans, s.postsUnder(f.path)) ||
			s.exploits(m, f.path, true, true) && s.possible(g.bans, s.method("REPOST"), s.modifies(f.path))) {
			gained.pack(f.path)
		}
	}
	return gained
}

// mayDelete reports whether a commit that meets the assumed literals may empty a cell that its target takes to be full.
// Only a value that was there at the start matters, since a world keeps that a path was empty then.
func (s *space) mayDelete(bans banSet, c *cell, target *world) bool {
	if _, present := s.world.Get(c.path); !present || s.ignoresDeletes || target != nil && target.mayBeDeleted(c.path) {
		return false
	}
	return s.possible(bans, s.method("DELETE"), c.modified)
}

// valuesWritten returns what a commit that meets the assumed literals may leave at a path, or nil if it cannot write
// there. A denial of sets limits nothing: the last of two different posts stays, and sets is false of the pair.
func (s *space) valuesWritten(bans banSet, name string, m means) *values {
	if !s.possible(bans, s.modifies(name)) {
		return nil
	}
	isKey := isKeyPath(name)
	if s.exploits(m, name, isKey, true) && s.possible(bans, s.method("REPOST"), s.modifies(name)) {
		return &values{any: true, illTyped: true}
	}
	mayPost := s.exploits(m, name, isKey, false)
	if !mayPost && m.gains != unguardedKey {
		return nil
	}
	free := []lit{s.postsUnder(name)}
	for _, l := range s.assigns[name] {
		free = append(free, l.Not())
	}
	if mayPost && s.possible(bans, free...) {
		return &values{any: true}
	}
	written := newWorld(s.stock, s.world.group)
	for _, l := range s.assigns[name] {
		// A rule may allow a copy, and leave its source open to anyone.
		if (mayPost || s.atom(l).class == predicate.SetsFrom) && s.possible(bans, l) {
			written.add(name, s.valuesAssigned(s.atom(l), written))
		}
	}
	return written.written[name]
}

func (s *space) valuesAssigned(a *atom, into *world) *values {
	if a.class == predicate.SetsFrom {
		if more := s.world.written[a.reads[0]]; more != nil {
			into.add(a.path, &values{some: more.some, any: more.any})
		}
		if value, present := s.world.Get(a.reads[0]); present {
			return only(value)
		}
		return &values{}
	}
	if a.class == predicate.Sets && !s.sketch { // a sketch checks no types
		if value, isOnly := a.valueSet(); isOnly {
			return only(value)
		}
	}
	return &values{any: true}
}

// allows reports whether the last commit of some run may meet a goal. Only false is certain, and only while the meter
// has not run out.
func (s *space) allows(p *proof, aim *goal) bool {
	for _, at := range p.places {
		if aim.onEdge && at.state != int(s.start.Model.Edges[aim.edge].From.Index) {
			continue
		}
		s.world = p.worlds[at]
		if aim.signs != nil {
			if s.can(*aim.signs) {
				return true
			}
			continue
		}
		list := s.gatesAt(at)
		if !aim.onEdge && len(list.onEdges) >= commit.WorthIndexing {
			list = s.openGates(p, at)
		}
		for through := range s.gatesTo(aim, list, p.means) {
			if s.passes(through, aim) {
				return true
			}
		}
	}
	return false
}

// openGates is for the solver's world being that of the place.
func (s *space) openGates(p *proof, at place) *gates {
	if list := p.open[at]; list != nil {
		return list
	}
	list := &gates{}
	for through := range s.gatesAt(at).all() {
		if s.possible(through.bans, through.lits...) {
			list.add(through)
		}
	}
	if s.err == nil {
		p.open[at] = list
	}
	return list
}

func (s *space) passes(through gate, aim *goal) bool {
	return s.supposing(through.lits, func() bool {
		return slices.ContainsFunc(aim.cases, func(lits []lit) bool { return s.possible(through.bans, lits...) })
	})
}
