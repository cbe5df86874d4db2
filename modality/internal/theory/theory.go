// Package theory decides which labels are the same and which can be true together. All that it knows are clauses of
// two literals, so the checker, the lints and the search cannot disagree.
package theory

import (
	"fmt"
	"slices"

	"github.com/synthls/synthls/modality/syntax"
)

// Kind chooses how much is known about predicates.
type Kind uint8

// The theories.
const (
	Standard Kind = iota // knows how the standard predicates bear on each other
	Opaque               // knows only that +p excludes -p
)

func (k Kind) String() string { return [...]string{Standard: "standard", Opaque: "opaque"}[k] }

// Parse returns the theory of the given name.
func Parse(name string) (Kind, error) {
	for _, kind := range []Kind{Standard, Opaque} {
		if name == kind.String() {
			return kind, nil
		}
	}
	return Standard, fmt.Errorf("unknown theory %q: choose standard or opaque", name)
}

// Lit is an atom's number, doubled, plus one if the atom is negated.
type Lit int32

// Positive returns the literal that asserts an atom.
func Positive(atom int) Lit { return Lit(atom << 1) }

// Atom returns the number of the literal's atom.
func (l Lit) Atom() int { return int(l >> 1) }

// Negative reports whether the literal denies its atom.
func (l Lit) Negative() bool { return l&1 == 1 }

// Not returns the opposite literal.
func (l Lit) Not() Lit { return l ^ 1 }

// Table numbers atoms from 0, in order of first sight, and relates them. Only Literal and Literals change it.
type Table struct {
	kind   Kind
	base   *Table
	atoms  []*atom
	number map[string]int
	key    []byte
}

type atom struct {
	label syntax.Label // its first spelling
	fact
}

// New returns a table with no atoms.
func New(kind Kind) *Table { return &Table{kind: kind, number: map[string]int{}} }

// Extend returns a table that starts with the atoms of t and leaves t alone, so that several can share it. No more
// atoms may be added to t.
func (t *Table) Extend() *Table {
	return &Table{kind: t.kind, base: t, atoms: slices.Clip(t.atoms), number: map[string]int{}}
}

// Len returns the number of atoms.
func (t *Table) Len() int { return len(t.atoms) }

// Literal returns the literal of a label, and adds its atom if that is new.
func (t *Table) Literal(label syntax.Label) Lit {
	lit := Positive(t.intern(label))
	if label.Negative {
		return lit.Not()
	}
	return lit
}

// Literals returns the literals of labels, in their order.
func (t *Table) Literals(labels []syntax.Label) []Lit {
	lits := make([]Lit, len(labels))
	for i, label := range labels {
		lits[i] = t.Literal(label)
	}
	return lits
}

func (t *Table) intern(label syntax.Label) int {
	name := Name(label.Name.Text)
	t.key = appendKey(t.key[:0], name, label.Args, true)
	for table := t; table != nil; table = table.base {
		if number, known := table.number[string(t.key)]; known {
			return number
		}
	}
	added := &atom{label: label}
	if t.kind == Standard {
		added.fact = read(name, label.Args)
	}
	t.number[string(t.key)] = len(t.atoms)
	t.atoms = append(t.atoms, added)
	return len(t.atoms) - 1
}

// Label returns a literal as its atom was first written.
func (t *Table) Label(lit Lit) syntax.Label {
	label := t.atoms[lit.Atom()].label
	label.Negative = lit.Negative()
	return label
}

// Excludes reports whether two literals cannot both be true. A literal that can never be true excludes itself.
func (t *Table) Excludes(a, b Lit) bool {
	if a == b.Not() {
		return true
	}
	f, g := &t.atoms[a.Atom()].fact, &t.atoms[b.Atom()].fact
	switch {
	case f.family == unrelated || g.family == unrelated || a.Negative() && b.Negative():
		return false
	case b.Negative():
		return f.implies(g)
	case a.Negative():
		return g.implies(f)
	}
	return f.excludes(g)
}

// Implies reports whether b is true whenever a is.
func (t *Table) Implies(a, b Lit) bool { return t.Excludes(a, b.Not()) }

// Consistent reports whether the literals can be true together.
func (t *Table) Consistent(lits []Lit) bool {
	if len(lits) > 16 {
		// A long list is mostly plain atoms, which clash only with their opposites: their neighbours once sorted.
		lits = slices.Compact(slices.Sorted(slices.Values(lits)))
		for i := 1; i < len(lits); i++ {
			if lits[i] == lits[i-1].Not() {
				return false
			}
		}
		lits = slices.DeleteFunc(lits, func(l Lit) bool { return t.atoms[l.Atom()].family == unrelated })
	}
	for i := range lits {
		if !t.Compatible(lits[i:i+1], lits[i:]) {
			return false
		}
	}
	return true
}

// Compatible reports whether two lists, each of them consistent, can be true together.
func (t *Table) Compatible(these, those []Lit) bool {
	for _, a := range these {
		for _, b := range those {
			if t.Excludes(a, b) {
				return false
			}
		}
	}
	return true
}

// Entails reports whether lit is true whenever all of a consistent list are.
func (t *Table) Entails(lits []Lit, lit Lit) bool {
	return t.Excludes(lit.Not(), lit.Not()) || !t.Compatible(lits, []Lit{lit.Not()})
}

// Clauses returns all that the theory knows about the table's atoms: of each pair, at least one is true. The set is
// closed under resolution, and making every atom false satisfies it. Both halves of a pair may be the same.
func (t *Table) Clauses() [][2]Lit {
	var clauses [][2]Lit
	for i, first := range t.atoms {
		if first.family == unrelated {
			continue
		}
		for j := range t.atoms {
			a, b := Positive(i), Positive(j)
			if i <= j && t.Excludes(a, b) {
				clauses = append(clauses, [2]Lit{a.Not(), b.Not()})
			}
			if i != j && t.Implies(a, b) {
				clauses = append(clauses, [2]Lit{a.Not(), b})
			}
		}
	}
	return clauses
}
