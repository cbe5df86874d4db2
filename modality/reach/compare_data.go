package reach

import (
	"maps"
	"slices"
	"strings"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// The solver knows one set of data, and two versions have two. So where they differ, what the earlier one stores is
// copied to a shadow of the path, and its labels read that. Both get the same writes, so differences only ever end.

// The folders of the shadows. They are no valid UTF-8, so no commit can name them.
const (
	shadowRoot   = "/\xff"
	shadowValues = shadowRoot + "values"
	shadowKeys   = shadowRoot + "keys"
)

func isShadow(name string) bool { return strings.HasPrefix(name, shadowRoot) }

// unshadowed returns the path of which a name is the shadow, or else that name.
func unshadowed(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, shadowValues), shadowKeys)
}

// pairKeys takes two keys for one signer if each version has one of them at the same paths. It does not if either
// turns up elsewhere for another reason, as when one member's key is copied over another's.
func (c *comparer) pairKeys() {
	old, now := c.spaces[earlier].start.Data, c.start.Data
	c.earlierKey, c.laterKey = map[commit.Key]commit.Key{}, map[commit.Key]commit.Key{}
	for _, name := range now.Paths() {
		was, wasKey := old.Key(name)
		is, isKey := now.Key(name)
		if wasKey && isKey && was != is && slices.Equal(old.PathsOf(was), now.PathsOf(is)) {
			c.earlierKey[is], c.laterKey[was] = was, is
		}
	}
	for count := -1; count != len(c.earlierKey); {
		count = len(c.earlierKey)
		for is, was := range c.earlierKey {
			if old.PathsOf(is) != nil && c.laterKey[is] == "" || now.PathsOf(was) != nil && c.earlierKey[was] == "" {
				delete(c.earlierKey, is)
				delete(c.laterKey, was)
			}
		}
	}
	keys := keysIn(now)
	c.anyone = groupOf(append(keys, renamed(keysIn(old), c.laterKey)...))
}

func keysIn(data *commit.Data) (keys []commit.Key) {
	for _, name := range data.Paths() {
		if key, isKey := data.Key(name); isKey {
			keys = append(keys, key)
		}
	}
	return keys
}

// differs reports whether the two versions store different things where a shadow stands for.
func (c *comparer) differs(shadow string, data [2]*commit.Data) bool {
	name := unshadowed(shadow)
	if strings.HasPrefix(shadow, shadowKeys) {
		was, _ := data[earlier].Key(name)
		is, _ := data[later].Key(name)
		return is != renamed([]commit.Key{was}, c.laterKey)[0]
	}
	was, wasPresent := data[earlier].Read(name)
	is, isPresent := data[later].Read(name)
	return wasPresent != isPresent || !commit.Equal(was, is)
}

func (c *comparer) startData() [2]*commit.Data {
	return [2]*commit.Data{c.spaces[earlier].start.Data, c.start.Data}
}

// shadowsRead returns, by argument, the shadow that an atom reads if the versions differ there.
func shadowsRead(a *atom) map[int]string {
	if a.kind == signature {
		return map[int]string{predicate.Of(a.label.Name.Text).Subject: shadowKeys + a.path}
	}
	read := map[int]string{}
	for i, arg := range a.label.Args {
		switch {
		case !theory.IsPath(arg.Text), a.kind == touch, a.kind == never, a.kind == assign && (a.reads == nil || i == 0):
		case a.class == predicate.Attests:
			read[i] = shadowKeys + theory.CleanPath(arg.Text)
		default:
			read[i] = shadowValues + theory.CleanPath(arg.Text)
		}
	}
	return read
}

func (c *comparer) findShadows() {
	old, data := c.spaces[earlier], c.startData()
	seen, candidates := map[int]bool{}, map[string]bool{}
	for _, cases := range slices.Concat(old.edges, slices.Collect(maps.Values(old.cases))) {
		for _, l := range slices.Concat(cases...) {
			if seen[l.Atom()] {
				continue
			}
			seen[l.Atom()] = true
			for _, shadow := range shadowsRead(c.atom(l)) {
				candidates[shadow] = true
			}
			if a := c.atom(l); a.countsKeys() {
				for _, h := range slices.Concat(old.stock.keysUnder(a.path), c.stock.keysUnder(a.path)) {
					candidates[shadowKeys+h.path] = true
				}
			}
		}
	}
	c.shadows = slices.DeleteFunc(slices.Sorted(maps.Keys(candidates)), func(shadow string) bool { return !c.differs(shadow, data) })
}

// merged returns the later version's data, with the earlier one's at the shadows.
func (c *comparer) merged(data [2]*commit.Data) *stock {
	var copies commit.Commit
	add := func(name string, value any) {
		copies.Body = append(copies.Body, commit.Action{Method: "post", Path: name, Value: value})
	}
	hasKeys := false
	for _, shadow := range c.shadows {
		if strings.HasPrefix(shadow, shadowKeys) {
			hasKeys = true
		} else if value, present := data[earlier].Get(unshadowed(shadow)); present {
			add(shadow, value)
		}
	}
	if hasKeys { // all of them, as a label counts a whole folder
		for _, name := range data[earlier].Paths() {
			if key, isKey := data[earlier].Key(name); isKey {
				add(shadowKeys+name, string(renamed([]commit.Key{key}, c.laterKey)[0]))
			}
		}
	}
	return newStock(data[later].After(&copies))
}

// view is the labels of both versions while they differ at some of the shadows.
type view struct {
	shadows []string
	edges   [2][][][]lit // by label set, and then by naming
	cases   [2]map[*duty][][]lit
	exits   map[string]exits // by the version and the states
}

func (c *comparer) viewOf(shadows []string) *view {
	key := strings.Join(shadows, "\x00")
	if c.views[key] != nil {
		return c.views[key]
	}
	v, moved := &view{shadows: shadows, exits: map[string]exits{}}, map[lit]lit{}
	for side, s := range c.spaces {
		read := func(cases [][]lit) (all [][]lit) {
			for _, lits := range cases {
				lits = slices.Clone(lits)
				for i, l := range lits {
					if version(side) == earlier && len(shadows) > 0 {
						if _, known := moved[l]; !known {
							moved[l] = c.shadowed(l, shadows)
						}
						lits[i] = moved[l]
					}
				}
				c.spend(len(lits))
				all = append(all, lits)
			}
			return all
		}
		v.cases[side] = map[*duty][][]lit{}
		for _, cases := range s.edges {
			v.edges[side] = append(v.edges[side], c.withoutModels(read(cases)))
		}
		for _, d := range s.ahead {
			v.cases[side][d] = read(s.cases[d])
		}
	}
	c.views[key] = v
	return v
}

// withoutModels leaves of an edge what bears on a commit that posts no model. Today's edges judge no other.
func (c *comparer) withoutModels(cases [][]lit) [][]lit {
	if !c.withModels {
		return cases
	}
	model := c.method("MODEL")
	cases = slices.DeleteFunc(cases, func(lits []lit) bool { return slices.Contains(lits, model) })
	for i, lits := range cases {
		cases[i] = append(slices.DeleteFunc(lits, func(l lit) bool { return l == model.Not() }), model.Not())
	}
	return cases
}

// shadowed returns a literal of the earlier version as it reads while the two differ at some shadows.
func (c *comparer) shadowed(l lit, shadows []string) lit {
	a, label := c.atom(l), c.label(l)
	label.Args = slices.Clone(label.Args)
	for i, read := range shadowsRead(a) {
		if slices.ContainsFunc(shadows, func(shadow string) bool { return shadow == read || a.countsKeys() && theory.Under(shadow, read) }) {
			label.Args[i] = syntax.Arg{Kind: syntax.PathArg, Text: read}
		}
	}
	return c.literal(label)
}

// keyLaws returns what no commit can meet, where one version has all the keys of a folder that the other has, and more.
// The same writes to both keep that so. A bound, if given, has all that commits can write.
func (c *comparer) keyLaws(bound *world) (bans [][]lit) {
	data := c.startData()
	for i := range len(c.atoms) {
		a := c.atoms[i]
		if !a.countsKeys() || !isShadow(a.path) {
			continue
		}
		twin := a.label
		twin.Args = slices.Clone(twin.Args)
		twin.Args[predicate.Of(twin.Name.Text).Subject].Text = unshadowed(a.path)
		lits := [2]lit{theory.Positive(i), c.literal(twin)}
		for _, fewer := range []version{earlier, later} {
			hasOwnKey := func(shadow string) bool {
				_, isKey := data[fewer].Key(unshadowed(shadow))
				return isKey && theory.Under(shadow, a.path)
			}
			stays := func(h holding) bool { return bound != nil && bound.staysAKey(h.path) }
			switch folder := unshadowed(a.path); {
			case slices.ContainsFunc(c.shadows, hasOwnKey):
			case a.count != allKeys:
				bans = append(bans, []lit{lits[fewer], lits[fewer.other()].Not()})
			case slices.ContainsFunc(c.spaces[fewer].stock.keysUnder(folder), stays):
				bans = append(bans, []lit{lits[fewer.other()], lits[fewer].Not()})
			default: // all_signed is false of a folder that has lost its last key
				someone := c.literal(call("any_signed", [...]string{a.path, folder}[fewer]))
				bans = append(bans, []lit{lits[fewer.other()], lits[fewer].Not(), someone})
			}
		}
	}
	return bans
}

// prospect is a view with all the data that a commit may find while it lasts.
type prospect struct {
	*view
	world *world
	laws  banSet
}

// mostShadows bounds the differences of which every combination is told apart.
const mostShadows = 5

// prospects returns one for each choice of the differences that commits may have ended. A bound, if given, has all that
// those commits can write.
func (c *comparer) prospects(bound *world) (all []prospect) {
	start, laws := c.merged(c.startData()), c.banning(c.keyLaws(bound))
	prospectOf := func(shadows []string, exact bool) prospect {
		p, unwritten := prospect{view: c.viewOf(shadows), world: newWorld(start, c.anyone), laws: laws}, map[string]bool{}
		for _, shadow := range shadows {
			unwritten[unshadowed(shadow)] = exact
		}
		for _, cell := range c.cells {
			switch {
			case unwritten[unshadowed(cell.path)]:
			case bound == nil || isShadow(cell.path):
				p.world.add(cell.path, &values{any: true, absent: true})
			case bound.written[cell.path] != nil:
				p.world.add(cell.path, bound.written[cell.path])
			}
		}
		for _, f := range c.folders {
			if bound == nil || bound.mayChangeKeys(unshadowed(f.path)) {
				p.world.pack(f.path)
			}
		}
		return p
	}
	if len(c.shadows) > mostShadows {
		return []prospect{prospectOf(c.shadows, false)}
	}
	choices := [][]string{nil}
	for _, shadow := range c.shadows {
		for _, fewer := range choices {
			choices = append(choices, append(slices.Clip(fewer), shadow))
			c.viewOf(choices[len(choices)-1]) // before any world is made, since a view may bring new cells
		}
	}
	for _, shadows := range slices.Backward(choices) {
		all = append(all, prospectOf(shadows, true))
	}
	return all
}
