package reach

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
)

// group is some people who act together, by their keys. The zero value is a stranger.
type group struct {
	keys map[commit.Key]bool
	// most, if set, makes it stand for every group of so many of those keys. A proof about it holds for them all.
	most int
	name string // the same for the same keys
}

func groupOf(keys []commit.Key) group {
	g := group{keys: map[commit.Key]bool{}}
	var name strings.Builder
	for _, key := range keys {
		g.keys[key] = true
		name.WriteString(string(key) + "\x00")
	}
	g.name = name.String()
	return g
}

func (g group) anyOf(size int) group {
	return group{g.keys, size, fmt.Sprint(size, "\x00\x00", g.name)}
}

// parties are the stored keys that some label looks at, in classes. Those of one class are alike to every label, so
// only their number in a group matters.
type parties [][]commit.Key

// headcount says how many of each class are in a group. Those are the first ones.
type headcount []int

func (h headcount) size() (size int) {
	for _, count := range h {
		size += count
	}
	return size
}

func (p parties) everyone() headcount {
	all := make(headcount, len(p))
	for i, class := range p {
		all[i] = len(class)
	}
	return all
}

func (p parties) keys(h headcount) (keys []commit.Key) {
	for i, count := range h {
		keys = append(keys, p[i][:count]...)
	}
	return keys
}

func (p parties) group(h headcount) group { return groupOf(p.keys(h)) }

// subgroups yields the groups of one size within another.
func (h headcount) subgroups(size int) iter.Seq[headcount] {
	return func(yield func(headcount) bool) {
		chosen := make(headcount, len(h))
		var choose func(class, wanted, available int) bool
		choose = func(class, wanted, available int) bool {
			if wanted == 0 {
				clear(chosen[class:])
				return yield(slices.Clone(chosen))
			}
			available -= h[class]
			for count := min(wanted, h[class]); count >= max(wanted-available, 0); count-- {
				chosen[class] = count
				if !choose(class+1, wanted-count, available) {
					return false
				}
			}
			return true
		}
		if size <= h.size() {
			choose(0, size, h.size())
		}
	}
}

// above yields the groups of one size that lie within one and have all of another, which may be nil.
func (h headcount) above(floor headcount, size int) iter.Seq[headcount] {
	return func(yield func(headcount) bool) {
		if size < floor.size() {
			return
		}
		rest := slices.Clone(h)
		for class, count := range floor {
			rest[class] -= count
		}
		for chosen := range rest.subgroups(size - floor.size()) {
			for class, count := range floor {
				chosen[class] += count
			}
			if !yield(chosen) {
				return
			}
		}
	}
}

// required returns those whom a goal's edge names as signers, if it is for the very next commit. Each is a class of one.
func (s *space) required(p parties, m means, aim *goal) (floor headcount) {
	if !aim.onEdge || !m.oneCommit {
		return nil
	}
	cases := s.edges[s.start.Model.Edges[aim.edge].LabelSet]
	if len(cases) != 1 {
		return nil
	}
	floor = make(headcount, len(p))
	for _, l := range cases[0] {
		if key, isKey := s.stock.Key(s.atom(l).path); isKey && s.atom(l).class == predicate.SignedBy && !l.Negative() {
			floor[slices.IndexFunc(p, func(class []commit.Key) bool { return slices.Contains(class, key) })] = 1
		}
	}
	return floor
}

func (s *space) parties() (classes parties) {
	var holdings []holding
	for _, f := range s.folders {
		holdings = append(holdings, s.stock.keysUnder(f.path)...)
	}
	for _, c := range s.cells {
		if key, isKey := s.stock.Key(c.path); isKey {
			holdings = append(holdings, holding{c.path, key})
		}
	}
	slices.SortFunc(holdings, func(a, b holding) int { return strings.Compare(a.path, b.path) })
	profiles := s.profiles()
	seen, classOf := map[commit.Key]bool{}, map[string]int{}
	for _, h := range holdings {
		if seen[h.key] {
			continue
		}
		seen[h.key] = true
		profile := profiles(h.key)
		class, known := classOf[profile]
		if !known {
			class, classOf[profile], classes = len(classes), len(classes), append(classes, nil)
		}
		classes[class] = append(classes[class], h.key)
	}
	return classes
}

// profiles returns a function that is equal for keys that could change places. Those lie in the same folders, under
// names that no label has and, if there are variables, that have the same data elsewhere.
func (s *space) profiles() func(commit.Key) string {
	named := map[string]bool{}
	for _, labels := range s.lists {
		for _, label := range labels {
			for _, arg := range label.Args {
				named[string(commit.KeyOf(arg.Text))] = true
				for _, segment := range theory.Segments(arg.Text) {
					named[theory.Stem(segment)] = true
				}
			}
		}
	}
	byStem := map[string][]string{}
	if s.names != nil {
		for _, name := range s.stock.Paths() {
			for _, segment := range theory.Segments(name) {
				byStem[theory.Stem(segment)] = append(byStem[theory.Stem(segment)], name)
			}
		}
	}
	return func(key commit.Key) string {
		paths := s.stock.PathsOf(key)
		stem := theory.Stem(path.Base(paths[0]))
		if len(paths) > 1 || named[stem] || named[string(key)] {
			return paths[0]
		}
		var profile strings.Builder
		profile.WriteString("in " + path.Dir(paths[0]))
		for _, name := range byStem[stem] {
			profile.WriteString("\x00" + strings.ReplaceAll(name, "/"+stem, "/\x00"))
			if name != paths[0] {
				value, _ := s.stock.Get(name)
				profile.WriteString(commit.Canonical(value))
			}
		}
		return profile.String()
	}
}

// smallest returns a smallest group within another that passes a test, which more signers never make fail.
func (s *space) smallest(within headcount, passes func(headcount) bool) (found headcount, ok bool) {
	return s.smallestOf(within, within.subgroups, passes)
}

// smallestOf is smallest for a caller that knows which groups of each size are worth a try.
func (s *space) smallestOf(within headcount, ofSize func(int) iter.Seq[headcount], passes func(headcount) bool) (found headcount, ok bool) {
	if !passes(within) {
		return nil, false
	}
	found = within
	for least := 0; least < found.size() && s.err == nil; {
		size := (least + found.size() - 1) / 2
		if least < 4 { // most moves need few signers, and there are fewer kinds of small group
			size = least
		}
		before := found.size()
		for candidate := range ofSize(size) {
			if passes(candidate) {
				found = candidate
			}
			if found.size() < before || !s.spend(10+len(candidate)) {
				break
			}
		}
		if found.size() == before {
			least = size + 1
		}
	}
	return found, true
}

// fewClasses is the number up to which each kind of group gets a proof of its own.
const fewClasses = 4

// smallestAllowed returns a smallest group within another that the proof lets reach a goal.
func (s *space) smallestAllowed(p parties, within headcount, m means, aim *goal) (found headcount, ok bool) {
	floor, all := s.required(p, m, aim), s.groupOf(p, within)
	ofSize := func(size int) iter.Seq[headcount] {
		if len(p) > fewClasses && size > floor.size() && !s.allows(s.prove(all.anyOf(size), m), aim) {
			return slices.Values([]headcount{})
		}
		return within.above(floor, size)
	}
	return s.smallestOf(within, ofSize, func(h headcount) bool { return s.allows(s.prove(s.groupOf(p, h), m), aim) })
}

// groupOf is that of the parties, kept for the next question. In one space, a class keeps its number.
func (s *space) groupOf(p parties, h headcount) group {
	var present []int
	for class, count := range h {
		if count > 0 {
			present = append(present, class, count)
		}
	}
	key := numbersKey(present)
	g, known := s.groups[key]
	if !known {
		g = p.group(h)
		s.groups[key] = g
	}
	return g
}

// fewest returns a smallest group within another that reaches a goal. Exact says that no smaller one can.
func (s *space) fewest(p parties, within headcount, m means, aim *goal) (h headcount, answer Answer, exact bool) {
	h, allowed := s.smallestAllowed(p, within, m, aim)
	if !allowed {
		h = within
	}
	answer = s.ask(s.groupOf(p, h), m, aim, DefaultDepth)
	if answer.Result != Unknown || s.err != nil {
		return h, answer, s.err == nil
	}
	// The proof lets a group through for which no run is found. A larger one may have one.
	unknown := answer
	larger, found := s.smallest(within, func(candidate headcount) bool {
		if candidate.size() < h.size() {
			return false
		}
		next := s.ask(p.group(candidate), m, aim, DefaultDepth)
		if next.Result == Reachable {
			answer = next
		}
		return next.Result == Reachable
	})
	if !found {
		return h, unknown, false
	}
	return larger, answer, larger.size() == h.size()
}
