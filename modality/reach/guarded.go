package reach

import (
	"slices"
	"strings"
)

// isGuarded reports whether some rule says who may make a post, or a repost, at a path.
func (s *space) isGuarded(name string, repost bool) bool {
	if s.guarded == nil {
		s.listGuarded()
	}
	if repost && s.guarded[s.method("REPOST")] {
		return true
	}
	for folder := name; folder != ""; folder = folder[:strings.LastIndexByte(folder, '/')] {
		if s.guarded[s.modifies(folder)] || !repost && s.guarded[s.postsUnder(folder)] {
			return true
		}
	}
	return false
}

// isMethodGuarded reports whether some rule says who may use a method.
func (s *space) isMethodGuarded(name string) bool {
	if s.guarded == nil {
		s.listGuarded()
	}
	return s.guarded[s.method(name)]
}

// listGuarded finds the actions that are all that some ban is about.
func (s *space) listGuarded() {
	s.guarded = map[lit]bool{}
	for _, d := range s.ahead {
		for _, ban := range s.cases[d] {
			actions := slices.DeleteFunc(slices.Clone(ban), func(l lit) bool { return l.Negative() || !s.atom(l).isAction() })
			if len(actions) == 2 { // POST adds nothing to a label about posts, and makes modifies one
				if i := slices.Index(actions, s.method("POST")); i >= 0 && s.atom(actions[1-i]).kind == touch {
					actions = []lit{s.postsUnder(s.atom(actions[1-i]).path)}
				}
			}
			if d.bans && len(actions) == 1 {
				s.guarded[actions[0]] = true
			}
		}
	}
}
