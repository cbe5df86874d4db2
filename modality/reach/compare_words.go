package reach

import (
	"cmp"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/commit"
)

// tell puts into words a commit that falls into a gap, such as "bob and carol send 500 usd without alice".
func (c *comparer) tell(t twins, g gap, last *commit.Commit) string {
	names := c.namesOfSigners(t, g.id.accepts, last.Signers)
	deeds := c.deedsOf(last)
	for i := range deeds {
		if len(last.Signers) < 2 {
			deeds[i] = thirdPerson(deeds[i])
		}
	}
	message := cmp.Or(english.And(english.Abridge(names, mostNamed)), "anyone") + " " + english.And(english.Abridge(deeds, mostNamed))
	if len(deeds) > 1 && slices.ContainsFunc(g.reasons, func(l lit) bool { return isDeed(l, c.atom(l)) }) {
		message += " in one commit"
	}
	var circumstances strings.Builder
	for _, l := range g.reasons {
		circumstances.WriteString(c.circumstance(t, l))
	}
	return message + circumstances.String()
}

// withMissingSignatures returns the reasons of a gap and, unless those are about signers, the signatures with which the
// other version would have let a commit take some edge.
func (c *comparer) withMissingSignatures(g gap, made *commit.Commit) []lit {
	isSignature := func(l lit) bool { return c.atom(l).kind == signature }
	if g.edge == anyModel || slices.ContainsFunc(g.reasons, isSignature) {
		return g.reasons
	}
	var lacking []lit
	isMet := func(l lit) bool { return c.meets(made, []lit{l}, c.world.Data) }
	for _, lits := range g.bans.all() {
		if slices.ContainsFunc(lits, func(l lit) bool { return !isSignature(l) && !isMet(l) }) {
			continue
		}
		if missed := slices.DeleteFunc(slices.Clone(lits), isMet); len(missed) == 1 {
			lacking = append(lacking, missed[0])
		}
	}
	// Where any of several people would have done, none of them is the reason.
	if lacking == nil || !c.atom(lacking[0]).countsKeys() && slices.ContainsFunc(lacking, func(l lit) bool { return l != lacking[0] && !c.atom(l).countsKeys() }) {
		return g.reasons
	}
	return append(slices.Clip(g.reasons), lacking[0].Not())
}

func (c *comparer) namesOfSigners(t twins, accepts version, keys []commit.Key) (names []string) {
	var paths, replaced []string
	made := 0
	for _, key := range keys {
		at, was := t[later].data.PathsOf(key), t[earlier].data.PathsOf(key)
		switch {
		case c.minted[key] || at == nil && was == nil:
			made++
		case at != nil && (accepts == later || was == nil):
			paths = append(paths, at[0])
		case at == nil && t[later].data.KeyCount(was[0]) > 0:
			replaced = append(replaced, was[0])
		default:
			paths = append(paths, was[0])
		}
	}
	slices.Sort(paths)
	names = shortNames(paths, t[accepts].data)
	for _, name := range shortNames(replaced, t[earlier].data) {
		names = append(names, "the old key of "+name)
	}
	if made > 0 {
		names = append(names, english.Count(made, "new key"))
	}
	return names
}

func thirdPerson(deed string) string {
	verb, rest, _ := strings.Cut(deed, " ")
	if verb == "do" {
		return "does " + rest
	}
	return verb + "s " + rest
}

// circumstance returns the words that a reason adds to what a commit does and who signs it, if any.
func (c *comparer) circumstance(t twins, l lit) string {
	switch a := c.atom(l); {
	case isShadow(a.path): // the lists of keys and values have said what changed there
	case a.kind == signature && l.Negative() && !a.countsKeys():
		return " without " + shortNames([]string{a.path}, t[later].data)[0]
	case a.kind == signature && l.Negative() && a.count != 1:
		return " without " + countOf(a.count, a.path)
	case a.kind == stored && !c.differs(shadowValues+a.path, t.data()):
		if value, present := t[later].data.Get(a.path); present {
			return " while " + a.path + " is " + text.Excerpt(commit.Canonical(value), 60)
		}
		return " while " + a.path + " holds nothing"
	case a.kind == opaque && l.Negative():
		return " without " + strings.NewReplacer(shadowValues, "", shadowKeys, "").Replace(a.label.Atom())
	}
	return ""
}
