package reach

import (
	"maps"
	"slices"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/predicate"
)

// stock is data with its keys listed by folder.
type stock struct {
	*commit.Data
	keys     map[string][]holding
	signers  map[*atom][]commit.Need
	keyNames map[string]int // by the name of a key's file: how many have it
}

// holding is a key and a path at which it is stored.
type holding struct {
	path string
	key  commit.Key
}

func newStock(data *commit.Data) *stock {
	return &stock{Data: data, keys: map[string][]holding{}, signers: map[*atom][]commit.Need{}}
}

func (s *stock) keysUnder(folder string) []holding {
	found, known := s.keys[folder]
	if !known {
		for name := range s.Under(folder) {
			if key, isKey := s.Key(name); isKey {
				found = append(found, holding{name, key})
			}
		}
		s.keys[folder] = found
	}
	return found
}

// keysOf returns the stored keys that a signature looks at.
func (s *stock) keysOf(a *atom) []holding {
	if a.countsKeys() {
		return s.keysUnder(a.path)
	}
	if key, isKey := s.Key(a.path); isKey {
		return []holding{{a.path, key}}
	}
	return nil
}

// signersOf returns the needs that those who give a signature may meet by that, at any path of their keys.
func (s *stock) signersOf(a *atom) []commit.Need {
	needs, known := s.signers[a]
	if !known {
		for _, h := range s.keysOf(a) {
			for _, name := range s.PathsOf(h.key) {
				needs = append(needs, commit.Signer(name))
			}
		}
		s.signers[a] = needs
	}
	return needs
}

// world is the data that a commit may find, and the keys that may sign it. The search for a run has worlds of real data.
// A proof adds to the data at the start whatever the signers could have written since.
type world struct {
	*stock
	group group
	// written has, by path, the other values that it may hold.
	written map[string]*values
	// packed has the folders to which the signers may have added any number of keys.
	packed map[string]bool

	known []possibility // by atom
}

// values are what may have been written at a path.
type values struct {
	some   map[string]any // by their JSON
	any    bool
	absent bool // it may have been deleted
	// illTyped says that a repost, whose value nobody checks, may have written it.
	illTyped bool
}

// possibility says which signs an atom can have.
type possibility uint8

const (
	canBeTrue possibility = 1 << iota
	canBeFalse
	decided
)

func newWorld(data *stock, g group) *world {
	return &world{stock: data, group: g, written: map[string]*values{}, packed: map[string]bool{}}
}

func (w *world) at(name string) *values {
	if w.written[name] == nil {
		w.written[name] = &values{some: map[string]any{}}
	}
	return w.written[name]
}

func (w *world) mayBeAnything(name string) bool { return w.written[name] != nil && w.written[name].any }

func (w *world) mayBeDeleted(name string) bool {
	return w.written[name] != nil && w.written[name].absent
}

// staysAKey is for a path that holds one at the start, and that is a cell.
func (w *world) staysAKey(name string) bool {
	return w.written[name] == nil || !w.written[name].absent && !w.written[name].illTyped
}

func (w *world) mayChangeKeys(folder string) bool {
	return w.packed[folder] || slices.ContainsFunc(w.keysUnder(folder), func(h holding) bool { return w.written[h.path] != nil })
}

// add lets a path hold more values, and reports whether any of them is new.
func (w *world) add(name string, more *values) bool {
	v := w.at(name)
	count, was := len(v.some), *v
	maps.Copy(v.some, more.some)
	v.any, v.absent, v.illTyped = v.any || more.any, v.absent || more.absent, v.illTyped || more.illTyped
	if len(v.some) == count && v.any == was.any && v.absent == was.absent && v.illTyped == was.illTyped {
		return false
	}
	w.forgetLimits()
	return true
}

func only(value any) *values { return &values{some: map[string]any{commit.Canonical(value): value}} }

func (w *world) pack(folder string) bool {
	if w.packed[folder] {
		return false
	}
	w.packed[folder] = true
	w.forgetLimits()
	return true
}

// forgetLimits is for a world that has grown, in which an atom that could have both signs still can.
func (w *world) forgetLimits() {
	for i, p := range w.known {
		if p != canBeTrue|canBeFalse|decided {
			w.known[i] = 0
		}
	}
}

// join adds all that another world allows, and reports whether any of it is new.
func (w *world) join(other *world) (grew bool) {
	if w == other {
		return false
	}
	for name, v := range other.written {
		grew = w.add(name, v) || grew
	}
	for folder := range other.packed {
		grew = w.pack(folder) || grew
	}
	return grew
}

// isExact reports whether an atom reads only what is as in the real data.
func (w *world) isExact(a *atom) bool {
	if len(w.written)+len(w.packed) == 0 {
		return true
	}
	if a.countsKeys() {
		return !w.packed[a.path] && !slices.ContainsFunc(w.keysOf(a), func(h holding) bool { return w.written[h.path] != nil })
	}
	return !slices.ContainsFunc(a.reads, func(name string) bool { return w.written[name] != nil })
}

// isExactOrDeleted reports whether each path that an atom reads is as in the real data, or else empty.
func (w *world) isExactOrDeleted(a *atom) bool {
	return !slices.ContainsFunc(a.reads, func(name string) bool {
		v := w.written[name]
		return v != nil && (v.any || len(v.some) > 0)
	})
}

// holds reports whether the signers have a key: it is one of theirs, or one that they made.
func (s *space) holds(key commit.Key) bool { return s.world.group.keys[key] || s.minted[key] }

// can reports whether a literal, taken alone, can be true in the solver's world.
func (s *space) can(l lit) bool {
	w := s.world
	if l.Atom() >= len(w.known) {
		w.known = append(w.known, make([]possibility, len(s.atoms)-len(w.known))...)
	}
	if w.known[l.Atom()] == 0 {
		w.known[l.Atom()] = s.possibility(s.atom(l)) | decided
	}
	return w.known[l.Atom()]&(canBeTrue<<(l&1)) != 0
}

func trueIf(possible bool) possibility {
	if possible {
		return canBeTrue | canBeFalse
	}
	return canBeFalse
}

func (s *space) possibility(a *atom) (p possibility) {
	w := s.world
	switch a.kind {
	case never:
		return canBeFalse
	case method:
		return trueIf(a.label.Name.Text != "GENESIS" || s.sketch || len(s.entries) == 0)
	case assign:
		return trueIf(a.reads == nil || w.mayExist(a.reads[0]))
	case signature:
		return trueIf(s.canSign(a))
	case stored:
		return s.dataAllows(a)
	default:
		return canBeTrue | canBeFalse
	}
}

func (w *world) mayExist(name string) bool {
	_, present := w.Get(name)
	return present || w.written[name] != nil
}

func (s *space) dataAllows(a *atom) (p possibility) {
	w := s.world
	if a.class == predicate.Exists {
		_, present := w.Get(a.path)
		if w.mayExist(a.path) {
			p = canBeTrue
		}
		if !present || w.mayBeDeleted(a.path) {
			p |= canBeFalse
		}
		return p
	}
	listed := s.eachData(w.Data, a.reads, func(data *commit.Data) {
		if new(commit.Commit).Satisfies(a.label, data) {
			p |= canBeTrue
		} else {
			p |= canBeFalse
		}
	})
	if !listed {
		return canBeTrue | canBeFalse
	}
	return p
}

// eachData visits the data with each choice of values for some paths, and reports whether those could be listed.
func (s *space) eachData(data *commit.Data, paths []string, visit func(*commit.Data)) bool {
	if len(paths) == 0 {
		visit(data)
		return s.spend(20)
	}
	v := s.world.written[paths[0]]
	if v != nil && v.any || !s.eachData(data, paths[1:], visit) {
		return false
	}
	if v == nil {
		return true
	}
	if v.absent && !s.eachData(data.Without(paths[0]), paths[1:], visit) {
		return false
	}
	for _, value := range v.some {
		if !s.eachData(data.With(paths[0], value), paths[1:], visit) {
			return false
		}
	}
	return true
}

// mayHold reports whether the key at a path may be one of the signers'.
func (s *space) mayHold(h holding) bool {
	if h.key != "" && s.holds(h.key) {
		return true
	}
	v := s.world.written[h.path]
	if v == nil || v.any {
		return v != nil
	}
	for _, value := range v.some {
		if text, isText := value.(string); isText && s.holds(commit.KeyOf(text)) {
			return true
		}
	}
	return false
}

func (s *space) canSign(a *atom) bool {
	keys := s.world.keysOf(a)
	s.spend(1 + len(keys))
	switch {
	case !a.countsKeys():
		key, _ := s.world.Key(a.path)
		return s.mayHold(holding{a.path, key})
	case a.count == allKeys:
		stays := func(h holding) bool { return !s.mayHold(h) && !s.world.mayBeDeleted(h.path) }
		return (keys != nil || s.world.packed[a.path]) && !slices.ContainsFunc(keys, stays) && !s.world.outnumbers(keys)
	case s.world.packed[a.path]:
		return true
	case s.world.group.most > 0 && a.count > s.world.group.most:
		return false
	}
	held := map[commit.Key]bool{}
	for _, h := range keys {
		if s.holds(h.key) {
			held[h.key] = true
		}
		if len(held) >= a.count {
			return true
		}
	}
	return false
}

// outnumbers reports whether more of some keys are sure to stay than the group has members.
func (w *world) outnumbers(keys []holding) bool {
	if w.group.most == 0 {
		return false
	}
	staying := map[commit.Key]bool{}
	for _, h := range keys {
		if w.written[h.path] == nil {
			staying[h.key] = true
		}
	}
	return len(staying) > w.group.most
}
