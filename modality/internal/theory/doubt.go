package theory

import (
	"fmt"
	"slices"

	"github.com/synthls/synthls/modality/syntax"
)

// Doubt is why the validator cannot show that a commit with some labels exists.
type Doubt struct {
	Label syntax.Label
	// Unknown is a path whose value would settle it, if there is one.
	Unknown string
	why     string
}

func (d *Doubt) String() string { return fmt.Sprintf(d.why, d.Label) }

// NewDoubt returns the doubt about a label. The reason has one %s, for the label.
func NewDoubt(label syntax.Label, why string) *Doubt { return &Doubt{Label: label, why: why} }

// Unprovable returns a doubt about a label for which the validator never finds a commit, or nil.
func (t *Table) Unprovable(pool []Lit) *Doubt {
	for _, lit := range pool {
		if m := &t.atoms[lit.Atom()].meaning; m.opaque || m.family == inRange && lit.Negative() {
			return &Doubt{Label: t.Label(lit), why: "the validator cannot show that any commit meets %s"}
		}
	}
	return nil
}

// Doubtful returns nil if some commit has a consistent pool of labels, whatever data the facts leave possible.
func (t *Table) Doubtful(pool []Lit, facts *Facts) *Doubt {
	if doubt := t.Unprovable(pool); doubt != nil {
		return doubt
	}
	hasSigner := func(negative bool) bool {
		return slices.ContainsFunc(pool, func(lit Lit) bool { return lit.Negative() == negative && t.atoms[lit.Atom()].family.isSigners() })
	}
	for _, lit := range pool {
		m := &t.atoms[lit.Atom()].meaning
		doubt := Doubt{Unknown: m.path}
		switch {
		case m.family.isData():
			if t.Entails(t.About(nil, facts, []Lit{lit}), lit) {
				continue
			}
			doubt.why = "the validator cannot tell that %s is still true there"
		case !m.family.readsState(), lit.Negative() && (m.family == attests || !hasSigner(false)):
			continue
		case m.family == signedBy || m.family == attests:
			if facts.keyCount(m.path) > 0 {
				continue
			}
			doubt.why = "the validator cannot tell that the key for %s is still the same there"
		case lit.Negative() || hasSigner(true):
			doubt.Unknown, doubt.why = "", "the validator cannot weigh %s against the other signatures"
		case facts.keyCount(m.path) < m.count:
			doubt.why = "the validator does not know enough keys there for %s, as it follows only those that the model names"
		default:
			continue
		}
		return &Doubt{t.Label(lit), doubt.Unknown, doubt.why}
	}
	return nil
}
