package reach

import (
	"slices"
	"strings"

	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
)

// isGuarded reports whether some rule says who may make a post, or a repost, at a path.
func (s *space) isGuarded(name string, repost bool) bool {
	if repost && s.isMethodGuarded("REPOST") {
		return true
	}
	for folder := name; folder != ""; folder = folder[:strings.LastIndexByte(folder, '/')] {
		if s.guardsOf(s.modifies(folder)) != nil || !repost && s.guardsOf(s.postsUnder(folder)) != nil {
			return true
		}
	}
	return false
}

// isMethodGuarded reports whether some rule says who may use a method.
func (s *space) isMethodGuarded(name string) bool { return s.guardsOf(s.method(name)) != nil }

// guardsOf returns the bans that are about one action.
func (s *space) guardsOf(action lit) [][]lit {
	if s.guarded == nil {
		s.listGuarded()
	}
	return s.guarded[action]
}

// listGuarded finds the actions that are all that some lasting ban is about. A rule that waits for some data says nothing
// of who may use a method until then, whereas one about a path may well let the first comer write it.
func (s *space) listGuarded() {
	s.guarded = map[lit][][]lit{}
	lasting := map[*duty]bool{}
	for _, d := range s.ahead {
		for _, next := range d.next {
			lasting[next] = true
		}
	}
	for _, d := range s.ahead {
		if !d.bans || !lasting[d] && !s.sketch {
			continue
		}
		for _, ban := range s.cases[d] {
			action, found := s.soleAction(ban)
			waits := slices.ContainsFunc(ban, func(l lit) bool { return s.atom(l).kind == stored })
			if found && (!waits || s.atom(action).kind != method) {
				s.guarded[action] = append(s.guarded[action], ban)
			}
		}
	}
}

func (s *space) soleAction(ban []lit) (action lit, found bool) {
	actions := slices.DeleteFunc(slices.Clone(ban), func(l lit) bool { return !isDeed(l, s.atom(l)) })
	// POST adds nothing to a label about posts, and makes modifies one.
	if i := slices.Index(actions, s.method("POST")); i >= 0 && len(actions) == 2 && s.atom(actions[1-i]).kind == touch {
		return s.postsUnder(s.atom(actions[1-i]).path), true
	}
	if len(actions) != 1 {
		return action, false
	}
	return actions[0], true
}

// guardsItself reports whether a rule plainly lets nobody write the keys of a signature without giving that signature.
func (s *space) guardsItself(sig lit) bool {
	a := s.atom(sig)
	_, isKey := s.stock.Key(a.path)
	isAsStrong := func(l lit) bool {
		other := s.atom(l)
		return l == sig.Not() || l.Negative() && other.class == predicate.AllSigned && isKey && !a.countsKeys() && theory.Under(a.path, other.path)
	}
	for folder := a.path; folder != ""; folder = folder[:strings.LastIndexByte(folder, '/')] {
		for _, ban := range s.guardsOf(s.modifies(folder)) {
			if !slices.ContainsFunc(ban, func(l lit) bool { return l != s.modifies(folder) && !isAsStrong(l) }) {
				return true
			}
		}
	}
	return false
}
