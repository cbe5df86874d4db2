package theory

import (
	"slices"
	"strings"
)

// texts holds the paths that must hold a string, in classes that hold the same one. A literal is a member too, marked
// by a quote, and stands for its class.
type texts struct {
	parent map[string]string
	clash  bool // two literals are in one class
}

func (o operand) member() string {
	if o.path != "" {
		return o.path
	}
	return `"` + o.text
}

func (c *claims) texts() *texts {
	t := &texts{}
	for _, f := range c.asserted[textValue] {
		t.join(f.path, f.operands[0].member())
	}
	for _, family := range []family{substring, signedBy} {
		for _, f := range c.asserted[family] {
			t.join(f.path, f.path)
		}
	}
	return t
}

// class returns the member that stands for a path's class, or "" if the path need hold no string.
func (t *texts) class(member string) string {
	if strings.HasPrefix(member, `"`) {
		return member
	}
	parent := t.parent[member]
	if parent != "" && parent != member {
		parent = t.class(parent)
		t.parent[member] = parent
	}
	return parent
}

func (t *texts) join(a, b string) {
	if t.parent == nil {
		t.parent = map[string]string{}
	}
	for _, member := range []string{a, b} {
		if t.class(member) == "" {
			t.parent[member] = member
		}
	}
	switch a, b = t.class(a), t.class(b); {
	case a[0] != '"':
		t.parent[a] = b
	case b[0] != '"':
		t.parent[b] = a
	default:
		t.clash = t.clash || a != b
	}
}

func (t *texts) literal(path string) (string, bool) { return strings.CutPrefix(t.class(path), `"`) }

func (c *claims) textsHold(t *texts) bool {
	equal := func(f *fact) bool { return t.class(f.path) != "" && t.class(f.path) == t.class(f.operands[0].member()) }
	return !t.clash && !slices.ContainsFunc(c.denied[textValue], equal) &&
		!slices.ContainsFunc(c.asserted[substring], func(f *fact) bool { return c.rulesOut(t, f) }) &&
		!slices.ContainsFunc(c.denied[substring], func(f *fact) bool { return c.forces(t, f) })
}

// rulesOut reports whether the other claims make a substring test false.
func (c *claims) rulesOut(t *texts, test *fact) bool {
	passes, needle := test.entry.Match, test.operands[0].text
	if text, known := t.literal(test.path); known {
		return !passes(text, needle)
	}
	return test.entry.Anchored && slices.ContainsFunc(c.asserted[substring], func(other *fact) bool {
		return other.entry == test.entry && t.class(other.path) == t.class(test.path) &&
			!passes(other.operands[0].text, needle) && !passes(needle, other.operands[0].text)
	})
}

// forces reports whether the other claims make a substring test true.
func (c *claims) forces(t *texts, test *fact) bool {
	passes, needle := test.entry.Match, test.operands[0].text
	if text, known := t.literal(test.path); known || t.class(test.path) != "" && needle == "" {
		return passes(text, needle)
	}
	return slices.ContainsFunc(c.asserted[substring], func(other *fact) bool {
		return (other.entry == test.entry || !test.entry.Anchored) && t.class(other.path) == t.class(test.path) &&
			passes(other.operands[0].text, needle)
	})
}
