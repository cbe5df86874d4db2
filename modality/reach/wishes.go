package reach

import (
	"encoding/json"
	"math/big"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
)

// wish is a change of the data that may help a later commit. It lists the ways to make it, best first.
type wish struct {
	about string // the path or folder
	ways  [][]write
	// beside says that keys may also be added beside whatever the commit must write in that folder anyway.
	beside int
}

// wishes returns the changes worth trying in the solver's world. With harm, a change counts even if it helps nobody.
func (s *space) wishes(harm bool) (wishes []wish) {
	for _, f := range s.folders {
		wishes = append(wishes, s.keyWishes(f)...)
	}
	for _, c := range s.cells {
		for _, value := range s.valuesWorthWriting(c, harm) {
			wishes = append(wishes, wish{about: c.path, ways: [][]write{{{path: c.path, value: value}}}})
		}
	}
	return wishes
}

// deletions asks to be rid of each value whose tests it can help to fail, of a second role of a key, and of the foreign
// keys that a label counts all of.
func (s *space) deletions() (wishes []wish) {
	for _, c := range s.cells {
		hinders := func(l lit) bool { return s.atom(l).kind == stored && s.atom(l).wanted[1] }
		key, isKey := s.world.Key(c.path)
		signsTwice := isKey && s.deniesSignature && len(s.world.PathsOf(key)) > 1
		if _, present := s.world.Get(c.path); present && (signsTwice || slices.ContainsFunc(c.readers, hinders)) {
			wishes = append(wishes, wish{about: c.path, ways: [][]write{{{path: c.path, value: deletion{}}}}})
		}
	}
	for _, f := range s.folders {
		if ways := s.waysToOust(f, deletion{}); ways != nil {
			wishes = append(wishes, wish{about: f.path, ways: ways})
		}
	}
	return wishes
}

// waysToOust writes a value over the foreign keys of a folder whose keys must all sign: over all at once, or over one.
func (s *space) waysToOust(f *folder, value any) (ways [][]write) {
	foreign := s.overForeignKeys(f, value)
	if !f.all || foreign == nil {
		return nil
	}
	ways = [][]write{foreign}
	for i := range foreign {
		ways = append(ways, foreign[i:i+1])
	}
	return ways
}

func (s *space) overForeignKeys(f *folder, value any) (writes []write) {
	for _, h := range s.world.keysUnder(f.path) {
		if !s.holds(h.key) {
			writes = append(writes, write{path: h.path, value: value})
		}
	}
	return writes
}

// keyWishes asks for enough keys under a folder, and for the place of each foreign one if a label counts them all.
func (s *space) keyWishes(f *folder) (wishes []wish) {
	if ways := s.waysToOust(f, newKey{}); ways != nil {
		wishes = append(wishes, wish{about: f.path, ways: ways})
	}
	if f.all && s.deniesSignature {
		wishes = append(wishes, s.oneKeyEverywhere(f)...)
	}
	if missing := s.keysMissing(f); missing > 0 && missing <= mostNewKeys {
		ways := [][]write{s.newKeysIn(f.path, missing)}
		if missing > 1 {
			ways = append(ways, ways[0][:1])
		}
		if foreign := s.overForeignKeys(f, newKey{}); isKeyPath(f.path) && foreign != nil {
			ways = slices.Insert(ways, 0, foreign[:1])
		}
		wishes = append(wishes, wish{about: f.path, ways: ways, beside: missing})
	}
	return wishes
}

// oneKeyEverywhere asks for the same key at each path of a folder, so that all of them sign and only one does.
func (s *space) oneKeyEverywhere(f *folder) []wish {
	keys := s.world.keysUnder(f.path)
	own := slices.IndexFunc(keys, func(h holding) bool { return s.holds(h.key) })
	if own < 0 || s.world.KeyCount(f.path) == 1 {
		return nil
	}
	value, _ := s.world.Get(keys[own].path)
	var writes []write
	for _, h := range keys {
		if h.key != keys[own].key {
			writes = append(writes, write{path: h.path, value: value})
		}
	}
	return []wish{{about: f.path, ways: [][]write{writes}}}
}

// keysMissing returns how many more keys under a folder could be of use. Where a label forbids a signature, the signers
// may have to do without their old keys, and with one to spare.
func (s *space) keysMissing(f *folder) int {
	held := map[commit.Key]bool{}
	for _, h := range s.world.keysUnder(f.path) {
		if s.minted[h.key] || s.holds(h.key) && !s.deniesSignature {
			held[h.key] = true
		}
	}
	if s.deniesSignature {
		return max(f.most+1-len(held), 0)
	}
	return max(f.most-len(held), 0)
}

func (s *space) newKeysIn(folder string, count int) (writes []write) {
	for i := 1; len(writes) < count; i++ {
		name := folder + "/" + newName(i) + ".id"
		if _, present := s.world.Get(name); !present {
			writes = append(writes, write{path: name, value: newKey{}})
		}
	}
	return writes
}

// waysThrough returns the ways to grant a wish through a gate, by posts and then by reposts.
func (s *space) waysThrough(g gate, w wish, m means) (ways [][]write) {
	if w.ways[0][0].deletes() {
		return w.ways
	}
	posts := w.ways
	if w.beside > 0 {
		var beside [][]write
		for _, name := range s.writtenUnder(g, w.about) {
			beside = append(beside, s.newKeysIn(strings.TrimSuffix(name, path.Ext(name)), w.beside), s.newKeysIn(name, w.beside))
		}
		posts = slices.Concat(posts[:1], beside, posts[1:])
	}
	for _, repost := range []bool{false, true} {
		for _, way := range posts {
			way = slices.Clone(way)
			for i := range way {
				way[i].repost = repost
			}
			if !slices.ContainsFunc(way, func(x write) bool { return !s.canWrite(x, m) }) {
				ways = append(ways, way)
			}
		}
	}
	return ways
}

func (s *space) canWrite(w write, m means) bool {
	return s.exploits(m, w.path, isKeyPath(w.path), w.repost) && (w.repost || w.value == any(newKey{}) || commit.CheckPost(w.path, w.value) == nil)
}

// writtenUnder returns the paths within a folder that a gate's edge names, or that a rule would let a commit write.
func (s *space) writtenUnder(g gate, folder string) (paths []string) {
	note := func(l lit) {
		if a := s.atom(l); a.class.Writes() && a.path != folder && theory.Under(a.path, folder) && !slices.Contains(paths, a.path) {
			paths = append(paths, a.path)
		}
	}
	for _, l := range g.lits {
		if !l.Negative() {
			note(l)
		}
	}
	for _, ban := range g.bans.all() {
		for _, l := range ban {
			if l.Negative() {
				note(l)
			}
		}
	}
	if g.edge == anyModel { // a rule with a variable guards the folder's own paths, and nothing below them
		paths = append(paths, folder+"/more")
	}
	return paths
}

// valuesWorthWriting returns one value for each way in which a write to a cell can change what labels say.
func (s *space) valuesWorthWriting(c *cell, harm bool) (found []any) {
	if c.readers == nil {
		return nil
	}
	data := s.world.Data
	current, _ := data.Get(c.path)
	readers := s.readersOf(c, nil)
	if key, isKey := data.Key(c.path); isKeyPath(c.path) && (!isKey || !s.holds(key) || s.deniesSignature && !s.minted[key]) {
		found = append(found, newKey{})
	}
	before := s.outlook(readers, c.path, current, data)
	seen := map[string]bool{before: true}
	for _, value := range s.candidates(c, readers) {
		after := s.outlook(readers, c.path, value, data.With(c.path, value))
		if !seen[after] && (harm || s.improves(readers, before, after)) {
			seen[after] = true
			found = append(found, value)
		}
	}
	return found
}

// readersOf returns the atoms that read a cell, and those that read a cell to which it may be copied.
func (s *space) readersOf(c *cell, visited []*cell) []lit {
	readers := slices.Clone(c.readers)
	for _, l := range c.readers {
		a := s.atom(l)
		if target := s.cellAt[a.path]; a.kind == assign && target != nil && !slices.Contains(visited, target) {
			readers = append(readers, s.readersOf(target, append(visited, c))...)
		}
	}
	return readers
}

// outlook has a letter for what each reader says of a value. A value that is copied or compared with a send is spelt out.
func (s *space) outlook(readers []lit, name string, value any, data *commit.Data) string {
	letters, spelt := make([]byte, len(readers)), ""
	for i, l := range readers {
		switch a := s.atom(l); {
		case a.kind == stored && slices.Contains(a.reads, name):
			letters[i] = 'f'
			if new(commit.Commit).Satisfies(a.label, data) {
				letters[i] = 't'
			}
		case a.kind == signature:
			if _, isKey := value.(string); !isKey && value != nil && s.deniesSignature {
				spelt = "no key"
			}
		default:
			spelt = commit.Canonical(value)
		}
	}
	s.spend(20 + 10*len(readers))
	return string(letters) + spelt
}

func (s *space) improves(readers []lit, before, after string) bool {
	for i, l := range readers {
		if wanted := s.atom(l).wanted; before[i] != after[i] && (after[i] == 't' && wanted[0] || after[i] == 'f' && wanted[1]) {
			return true
		}
	}
	return before[len(readers):] != after[len(readers):]
}

// candidates returns the constants that a cell is compared with, their neighbours, and something else.
func (s *space) candidates(c *cell, readers []lit) (values []any) {
	var texts []string
	var start, middle, end string
	object := map[string]any{}
	for _, l := range readers {
		a := s.atom(l)
		if a.kind == assign || a.kind == signature {
			continue
		}
		for i := range a.label.Args {
			text := s.argument(a, i)
			if (i > 0 || a.kind == stored && a.path != c.path) && theory.CleanPath(a.label.Args[i].Text) != c.path {
				texts = append(texts, text)
			}
		}
		needle := a.label.Args[len(a.label.Args)-1].Text
		switch {
		case a.class == predicate.HasProperty:
			values = append(values, withProperty(map[string]any{}, needle))
			withProperty(object, needle)
		case a.class != predicate.Substring:
		case !predicate.Of(a.label.Name.Text).Anchored:
			middle += needle
		case predicate.Of(a.label.Name.Text).Match(needle+"\x00", needle):
			start = needle
		default:
			end = needle
		}
		if a.kind == sent {
			texts = append(texts, s.constantsOfSends(a.class)...)
		}
		if a.class == predicate.Sent && a.wanted == [2]bool{true, true} {
			texts = append(texts, "0") // which is what a commit with no SEND sends
		}
	}
	for _, l := range s.assigns[c.path] {
		if a := s.atom(l); a.class == predicate.Sets {
			texts = append(texts, a.label.Args[1].Text)
		}
	}
	switch path.Ext(c.path) {
	case ".bool":
		values = []any{true, false}
	case ".num":
		values = numbersAround(texts)
	case ".text", ".id":
		for _, text := range texts {
			values = append(values, text, text+"x", "x"+text)
		}
		values = append(values, start+middle+end, start+"x"+end, start+middle+"x", "x"+middle+end, "other")
	default:
		values = append(values, object, otherValue(c.path, nil))
	}
	return append(values, []any{}) // no test is true of a value of the wrong type, which a repost can leave
}

// constantsOfSends returns the amounts, or the receivers, that labels write out.
func (s *space) constantsOfSends(class predicate.Class) (texts []string) {
	for _, a := range s.atoms {
		if a.kind == sent && a.class == class && a.reads == nil {
			texts = append(texts, a.label.Args[1].Text)
		}
	}
	return texts
}

func withProperty(object map[string]any, dotted string) map[string]any {
	inner := object
	for key := range strings.SplitSeq(dotted, ".") {
		if inner[key] == nil {
			inner[key] = map[string]any{}
		}
		inner = inner[key].(map[string]any)
	}
	return object
}

// numbersAround returns a large number, the given ones, and one in each gap that they leave.
func numbersAround(texts []string) []any {
	var bounds []*big.Rat
	for _, text := range texts {
		if bound := number(text); bound != nil {
			bounds = append(bounds, bound)
		}
	}
	slices.SortFunc(bounds, func(a, b *big.Rat) int { return b.Cmp(a) })
	numbers, one := []*big.Rat{big.NewRat(plenty, 1)}, big.NewRat(1, 1)
	for _, bound := range bounds {
		numbers = append(numbers, new(big.Rat).Add(bound, one), bound, new(big.Rat).Sub(bound, one))
	}
	for i := 1; i < len(bounds); i++ {
		sum := new(big.Rat).Add(bounds[i-1], bounds[i])
		numbers = append(numbers, sum.Quo(sum, big.NewRat(2, 1)))
	}
	values := make([]any, len(numbers))
	for i, number := range numbers {
		digits, _ := number.FloatPrec()
		values[i] = json.Number(number.FloatString(digits))
	}
	return values
}
