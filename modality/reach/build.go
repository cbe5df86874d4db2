package reach

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/predicate"
)

// write is a value that a commit is to leave at a path.
type write struct {
	path   string
	value  any
	repost bool
}

// newKey stands for a key that the signers make as they write it.
type newKey struct{}

// deletion stands for the lack of a value that a DELETE leaves.
type deletion struct{}

func (w write) deletes() bool { return w.value == any(deletion{}) }

func isKeyPath(name string) bool { return path.Ext(name) == ".id" }

// literalsOf returns what is true of every commit that makes some writes.
func (s *space) literalsOf(writes []write) (lits []lit) {
	for _, w := range writes {
		if w.deletes() {
			lits = append(lits, s.method("DELETE"), s.modifies(w.path))
			continue
		}
		if w.repost {
			lits = append(lits, s.method("REPOST"), s.modifies(w.path))
			continue
		}
		lits = append(lits, s.postsUnder(w.path))
		post := &commit.Commit{Body: []commit.Action{{Method: "post", Path: w.path, Value: w.value}}}
		for _, l := range s.assigns[w.path] {
			if a := s.atom(l); a.class != predicate.PostsOwnKey && (w.value == any(newKey{}) || !post.Satisfies(a.label, s.world.Data)) {
				lits = append(lits, l.Not())
			}
		}
	}
	return lits
}

// commitThrough returns a real commit that passes a gate in the solver's world, meets some more literals and makes some
// writes, or nil. The last commit of a run changes what it touches, and an earlier one as little as it can.
func (s *space) commitThrough(g gate, lits []lit, writes []write, m means, isLast bool) (found *commit.Commit) {
	defer s.undo(len(s.trail))
	if !s.assume(g.lits...) || !s.assume(lits...) || !s.assume(s.literalsOf(writes)...) {
		return nil
	}
	s.solve(g.bans, func() (bool, []lit) {
		b := builder{space: s, attested: m.attested, isLast: isLast}
		if !s.spend(50) || !b.build(writes) {
			return false, nil
		}
		if ban, isMet := s.banMetBy(&b.Commit, g.bans); isMet {
			return false, ban
		}
		found = &b.Commit
		return true, nil
	})
	return found
}

// builder makes the smallest commit of which the assumed literals are true.
type builder struct {
	*space
	commit.Commit
	attested, isLast bool
	keysMade         int
}

func (b *builder) build(writes []write) bool {
	b.postAssigned(slices.DeleteFunc(slices.Clone(writes), write.deletes))
	for _, w := range writes {
		if w.deletes() {
			b.write("delete", w.path, nil)
		} else if !w.repost && !b.posts(w.path) {
			b.write("post", w.path, w.value)
		}
	}
	if !b.addMethods() {
		return false
	}
	for _, w := range writes {
		if w.repost {
			b.write("repost", w.path, w.value)
		}
	}
	b.touchPaths()
	for _, name := range []string{"post", "repost"} {
		if b.truth(b.method(strings.ToUpper(name))) == yes && !b.Has(name) {
			b.write(name, b.unnamed("", "note", ".text"), "x")
		}
	}
	signers, ok := b.signersFor(b.assumed(signature))
	b.Signers = append(signers, b.Signers...)
	b.spoilDenied()
	b.attest()
	return ok && b.meets(&b.Commit, b.trail, b.world.Data)
}

func (b *builder) posts(name string) bool {
	return slices.ContainsFunc(b.Body, func(a commit.Action) bool { return a.Path == name && a.Is("post") })
}

func (b *builder) write(method, name string, value any) {
	if value == any(newKey{}) {
		value = b.mint()
	}
	b.Body = append(b.Body, commit.Action{Method: method, Path: name, Value: value})
}

// mint returns a key that nobody has used.
func (b *builder) mint() string {
	for {
		b.keysMade++
		text := newName(b.keysMade)
		if key := commit.KeyOf(text); b.world.PathsOf(key) == nil && b.stock.PathsOf(key) == nil {
			b.minted[key] = true
			return text
		}
	}
}

// postAssigned makes the posts that labels spell out.
func (b *builder) postAssigned(writes []write) {
	lits := slices.DeleteFunc(b.assumed(assign), lit.Negative)
	slices.SortStableFunc(lits, func(x, y lit) int { return int(b.atom(x).class) - int(b.atom(y).class) })
	for _, l := range lits {
		a := b.atom(l)
		var value any = newKey{}
		if i := slices.IndexFunc(writes, func(w write) bool { return w.path == a.path && !w.repost }); i >= 0 {
			value = writes[i].value
		} else if a.class == predicate.Sets {
			value, _ = a.valueSet()
		} else if a.class == predicate.SetsFrom {
			value, _ = b.world.Get(a.reads[0])
		}
		if !b.posts(a.path) {
			b.write("post", a.path, value)
		}
		if a.class == predicate.PostsOwnKey {
			b.signWithPosted(a.path)
		}
	}
}

func (b *builder) signWithPosted(name string) {
	for _, action := range b.Body {
		if text, isText := action.Value.(string); isText && action.Path == name && b.holds(commit.KeyOf(text)) {
			b.Signers = append(b.Signers, commit.KeyOf(text))
		}
	}
}

// harmlessRule is posted by a commit that must add some rule.
const harmlessRule = "rule anything {\n  formula { true }\n}\n"

func (b *builder) addMethods() bool {
	sends, ok := b.sendsFor(b.assumed(sent))
	for _, l := range b.assumed(method) {
		switch name := strings.ToLower(b.atom(l).label.Name.Text); {
		case l.Negative(), name == "post", name == "repost", b.Has(name):
		case name == "send" && sends == nil:
			b.Body = append(b.Body, b.someSend())
		case name == "send":
			b.Body = append(b.Body, sends...)
		case name == "rule":
			b.Body = append(b.Body, commit.Action{Method: name, Value: harmlessRule})
		default: // a model gets its text once the whole run is known
			b.Body = append(b.Body, commit.Action{Method: name})
		}
	}
	return ok
}

// touchPaths adds an action under each path that needs one and has none.
func (b *builder) touchPaths() {
	lits := slices.DeleteFunc(b.assumed(touch), lit.Negative)
	slices.SortStableFunc(lits, func(x, y lit) int { // one action does for all the folders above it, and a post for modifies
		return 2*(len(b.atom(y).path)-len(b.atom(x).path)) + int(b.atom(x).class-predicate.PostsUnder) - int(b.atom(y).class-predicate.PostsUnder)
	})
	for _, l := range lits {
		if b.meets(&b.Commit, []lit{l}, b.world.Data) {
			continue
		}
		under := b.atom(l).path
		name, value := b.somethingUnder(under)
		switch {
		case b.mayPost(under):
			b.write("post", name, value)
		case b.truth(b.method("REPOST")) != no:
			b.write("repost", name, value)
		default:
			b.carry(name)
		}
	}
}

func (b *builder) mayPost(name string) bool {
	defer b.undo(len(b.trail))
	return b.assume(b.postsUnder(name))
}

// carry gives a path to an action that writes nothing, which modifies counts all the same.
func (b *builder) carry(name string) {
	if i := slices.IndexFunc(b.Body, func(a commit.Action) bool { return a.Path == "" }); i >= 0 {
		b.Body[i].Path = name
		return
	}
	for _, method := range []string{"RECV", "CREATE"} {
		if b.truth(b.method(method)) != no {
			b.Body = append(b.Body, commit.Action{Method: strings.ToLower(method), Path: name})
			return
		}
	}
}

// somethingUnder returns a path that can be posted, at or under another, and a value for it.
func (b *builder) somethingUnder(under string) (name string, value any) {
	name = under
	if commit.CheckPost(name, someValue(name)) != nil && !isKeyPath(name) {
		name = b.unnamed(under, "note", ".text")
		if b.folderAt[under] != nil && b.isLast {
			name = b.unnamed(under, "", ".id")
		}
	}
	if value, present := b.world.Get(name); present && !b.isLast && commit.CheckPost(name, value) == nil {
		return name, value
	}
	return name, b.tellingValue(name)
}

// tellingValue returns a value that shows what a post at a path can do: one that no label denies, and else one that is not
// stored there already. Otherwise the power to clear a flag would be told as the power to set it again.
func (b *builder) tellingValue(name string) any {
	value := someValue(name)
	if isKeyPath(name) {
		return value
	}
	isDenied := func(value any) bool {
		post := &commit.Commit{Body: []commit.Action{{Method: "post", Path: name, Value: value}}}
		return slices.ContainsFunc(b.assigns[name], func(l lit) bool { return b.truth(l) == no && post.Satisfies(b.atom(l).label, b.world.Data) })
	}
	stored, present := b.world.Get(name)
	if other := otherValue(name, value); (isDenied(value) || present && commit.Equal(stored, value)) && !isDenied(other) {
		return other
	}
	return value
}

// unnamed returns a path in a folder that no label names. With no stem, it also holds nothing.
func (b *builder) unnamed(folder, stem, ending string) string {
	for i := 1; ; i++ {
		name := folder + "/" + newName(i) + ending
		if stem != "" && i == 1 {
			name = folder + "/" + stem + ending
		}
		_, present := b.world.Get(name)
		if l, named := b.byName[[2]string{"modifies", name}]; (stem != "" || !present) && (!named || b.truth(l) != no) {
			return name
		}
	}
}

func someValue(name string) any {
	switch path.Ext(name) {
	case ".id":
		return newKey{}
	case ".bool":
		return true
	case ".num":
		return json.Number("1")
	case ".date":
		return "2000-01-01"
	case ".datetime":
		return "2000-01-01T00:00:00Z"
	}
	return "x"
}

// otherValue returns a value for a path that differs from a given one.
func otherValue(name string, value any) any {
	switch other := someValue(name); {
	case isKeyPath(name) || !commit.Equal(other, value):
		return other
	case other == true:
		return false
	case other == json.Number("1"):
		return json.Number("2")
	default:
		return strings.NewReplacer("x", "y", "2000", "2001").Replace(other.(string))
	}
}

// spoilDenied makes false each denied atom about what is posted to a path, by first posting something else there.
func (b *builder) spoilDenied() {
	for _, l := range b.assumed(assign) {
		if name := b.atom(l).path; l.Negative() && b.posts(name) && !b.meets(&b.Commit, []lit{l}, b.world.Data) {
			first := slices.IndexFunc(b.Body, func(a commit.Action) bool { return a.Path == name && a.Is("post") })
			b.write("post", name, otherValue(name, b.Body[first].Value))
			b.Body = slices.Insert(b.Body[:len(b.Body)-1], first, b.Body[len(b.Body)-1])
		}
	}
}

// attest adds the attestations of each oracle that is among the signers, or of all if those are taken for granted. In a
// sketch, that goes for the predicates that it makes up as well.
func (b *builder) attest() {
	for _, l := range b.assumed(opaque) {
		a := b.atom(l)
		if l.Negative() || a.class != predicate.Attests && a.class != predicate.None {
			continue
		}
		if b.attested || a.class == predicate.Attests && b.canAttest(a) {
			b.Evidence = append(b.Evidence, a.label)
		}
	}
}

func (b *builder) canAttest(a *atom) bool {
	key, isKey := b.world.Key(a.label.Args[0].Text)
	return isKey && b.holds(key) || len(a.label.Args) < 3 // the validator then takes anyone's attestation
}
