package theory

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// This file has what the validator knows of the stored data at a state, which it calls facts, and what it can prove
// from them. Facts are literals about data.

// Stored returns the fact that a path holds a value, as labels read it, or that it holds nothing. A number that the
// validator cannot reason with gives no fact.
func (t *Table) Stored(name string, value any, present bool) (fact Lit, known bool) {
	switch value := value.(type) {
	case bool:
		if path.Ext(name) == ".bool" {
			return t.Literal(labelAbout(name, "bool_"+strconv.FormatBool(value))), true
		}
	case json.Number:
		if !IsExact(value.String()) {
			return 0, false
		}
		if path.Ext(name) == ".num" {
			return t.Literal(labelAbout(name, "num_eq", syntax.Arg{Kind: syntax.NumberArg, Text: value.String()})), true
		}
	case string:
		if predicate.Of("text_eq").Params[0].Accepts(name) {
			return t.holdsText(name, value), true
		}
	}
	if present {
		return t.Literal(labelAbout(name, "state_exists")), true
	}
	return t.Literal(labelAbout(name, "state_exists")).Not(), true
}

// holdsText is the same atom as a label's text_eq, except that a text such as "/a" is not taken for a path.
func (t *Table) holdsText(name, text string) Lit {
	label := labelAbout(name, "text_eq", syntax.Arg{Kind: syntax.StringArg, Text: text})
	if !IsPath(text) && !strings.ContainsAny(text, "\"\n") {
		return t.Literal(label)
	}
	return Positive(t.add("="+name+`"`+text, label, fact{family: textValue, path: name, operands: []operand{{text: text}}}))
}

func labelAbout(path, name string, more ...syntax.Arg) syntax.Label {
	return syntax.Label{Name: syntax.Ident{Text: name}, Args: append([]syntax.Arg{{Kind: syntax.PathArg, Text: path}}, more...)}
}

// isBlank reports whether the validator knows nothing of a literal but its name. Of some atoms it knows what they imply,
// and so nothing of their denial.
func (t *Table) isBlank(lit Lit) bool {
	f := &t.atoms[lit.Atom()].fact
	return f.path == "" || lit.Negative() && t.kind == Network && (f.opaque || f.family == inRange)
}

// Mentions returns the paths whose values the validator looks up for a literal: all that it mentions, folders too.
func (t *Table) Mentions(lit Lit) []string {
	if t.isBlank(lit) {
		return nil
	}
	return t.atoms[lit.Atom()].reads()
}

// Reads returns the stored paths that a literal names exactly.
func (t *Table) Reads(lit Lit) []string {
	if f := &t.atoms[lit.Atom()].fact; f.family.isData() || f.family == signedBy || f.family == attests {
		return f.reads()
	}
	return nil
}

// ReadsState reports whether any fact could bear on some literals.
func (t *Table) ReadsState(lits []Lit) bool {
	return slices.ContainsFunc(lits, func(lit Lit) bool { return t.atoms[lit.Atom()].family.readsState() })
}

// Frames reports whether an edge's labels say that a path is not written.
func (t *Table) Frames(edge []Lit, name string) bool {
	return slices.ContainsFunc(edge, func(lit Lit) bool {
		f := &t.atoms[lit.Atom()].fact
		return lit.Negative() && f.family == modifiesUnder && Under(name, f.path)
	})
}

// Carried returns, sorted, the facts that still hold after a commit on an edge. Signatures never do.
func (t *Table) Carried(facts, edge []Lit) []Lit {
	carried := make([]Lit, 0, len(facts))
	isLost := func(o operand) bool { return o.path != "" && !t.Frames(edge, o.path) }
	for _, lits := range [][]Lit{facts, edge} {
		for _, lit := range lits {
			f := &t.atoms[lit.Atom()].fact
			if !f.family.isData() || t.isBlank(lit) || !t.Frames(edge, f.path) || slices.ContainsFunc(f.operands, isLost) {
				continue
			}
			if f.family == hasProperty {
				lit = t.Literal(labelAbout(f.path, "state_exists"))
			}
			carried = append(carried, lit)
		}
	}
	slices.Sort(carried)
	return slices.Compact(carried)
}

// Carriers returns, sorted, the labels of an edge on which Carried depends.
func (t *Table) Carriers(edge []Lit) []Lit {
	carriers := t.Carried(nil, edge)
	for _, lit := range edge {
		if lit.Negative() && t.atoms[lit.Atom()].family == modifiesUnder {
			carriers = append(carriers, lit)
		}
	}
	slices.Sort(carriers)
	return carriers
}

// Facts has those of a state by the paths that they read, and by the folders above a key. It may be nil.
type Facts map[string][]Lit

// Index returns the Facts of a list.
func (t *Table) Index(lits []Lit) Facts {
	facts := Facts{}
	for _, lit := range lits {
		for _, name := range t.Reads(lit) {
			facts[name] = append(facts[name], lit)
			for isKey := path.Ext(name) == ".id"; isKey && len(name) > 1; facts[name] = append(facts[name], lit) {
				name = path.Dir(name)
			}
		}
	}
	return facts
}

// About returns the facts that could bear on some labels, directly or through each other. So a question about an edge
// costs no more where much else is known.
func (t *Table) About(facts Facts, labels ...[]Lit) (about []Lit) {
	if len(facts) == 0 {
		return nil
	}
	seen := map[string]bool{}
	visit := func(name string) {
		if name != "" && !seen[name] {
			seen[name], about = true, append(about, facts[name]...)
		}
	}
	follow := func(lit Lit) {
		if f := &t.atoms[lit.Atom()].fact; f.family.readsState() {
			visit(f.path)
			for _, o := range f.operands {
				visit(o.path)
			}
		}
	}
	for _, lits := range labels {
		for _, lit := range lits {
			follow(lit)
		}
	}
	for i := 0; i < len(about); i++ {
		follow(about[i])
	}
	slices.Sort(about)
	return slices.Compact(about)
}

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
		if f := &t.atoms[lit.Atom()].fact; f.opaque || f.family == inRange && lit.Negative() {
			return &Doubt{Label: t.Label(lit), why: "the validator cannot show that any commit meets %s"}
		}
	}
	return nil
}

// Doubtful returns nil if some commit has a consistent pool of labels, whatever data the facts leave possible.
func (t *Table) Doubtful(pool, facts []Lit) *Doubt {
	if doubt := t.Unprovable(pool); doubt != nil {
		return doubt
	}
	hasSigner := func(negative bool) bool {
		return slices.ContainsFunc(pool, func(lit Lit) bool { return lit.Negative() == negative && t.atoms[lit.Atom()].family.isSigners() })
	}
	for _, lit := range pool {
		f := &t.atoms[lit.Atom()].fact
		doubt := Doubt{Unknown: f.path}
		switch {
		case f.family.isData():
			if t.Entails(facts, lit) {
				continue
			}
			doubt.why = "the validator cannot tell that %s is still true there"
		case !f.family.readsState(), lit.Negative() && (f.family == attests || !hasSigner(false)):
			continue
		case f.family == signedBy || f.family == attests:
			if t.knownKeys(facts, f.path) > 0 {
				continue
			}
			doubt.why = "the validator cannot tell that the key for %s is still the same there"
		case lit.Negative() || hasSigner(true):
			doubt.Unknown, doubt.why = "", "the validator cannot weigh %s against the other signatures"
		case t.knownKeys(facts, f.path) < f.count:
			doubt.why = "the validator does not know enough keys there for %s, as it follows only those that the model names"
		default:
			continue
		}
		return &Doubt{t.Label(lit), doubt.Unknown, doubt.why}
	}
	return nil
}

// knownKeys counts the different keys that facts place under a path.
func (t *Table) knownKeys(facts []Lit, folder string) int {
	keys := map[string]bool{}
	for _, lit := range facts {
		f := &t.atoms[lit.Atom()].fact
		if !lit.Negative() && f.family == textValue && f.operands[0].path == "" && path.Ext(f.path) == ".id" && Under(f.path, folder) {
			keys[f.operands[0].text] = true
		}
	}
	return len(keys)
}
