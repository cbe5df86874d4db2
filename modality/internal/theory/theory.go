// Package theory decides which labels are the same and which can be true together. The checker, the lints and the search
// all ask it, so they cannot disagree.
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
	Network              // knows what Modality's validator knows
	Auto                 // leaves the choice to package analysis; on its own, it is Standard
)

var kindNames = []string{Standard: "standard", Opaque: "opaque", Network: "network", Auto: "auto"}

func (k Kind) String() string { return kindNames[k] }

// Parse returns the theory of the given name.
func Parse(name string) (Kind, error) {
	if index := slices.Index(kindNames, name); index >= 0 {
		return Kind(index), nil
	}
	return Standard, fmt.Errorf("unknown theory %q: choose auto, network, standard or opaque", name)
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

// Table numbers atoms from 0, in order of first sight, and relates them. Only the methods that return new literals change it.
type Table struct {
	kind   Kind
	base   *Table
	atoms  []*atom
	number map[string]int
	key    []byte
	spare  []atom // they are allocated many at a time
	// Names are put in place of the variables of the labels that are added.
	Names Names
}

type atom struct {
	label syntax.Label // its first spelling
	meaning
}

// New returns a table with no atoms.
func New(kind Kind) *Table {
	if kind == Auto {
		kind = Standard
	}
	return &Table{kind: kind, number: map[string]int{}}
}

// Kind returns the table's theory.
func (t *Table) Kind() Kind { return t.kind }

// Extend returns a table that starts with the atoms of t and leaves t alone, so that several can share it. No more
// atoms may be added to t.
func (t *Table) Extend() *Table {
	return &Table{kind: t.kind, base: t, atoms: slices.Clip(t.atoms), number: map[string]int{}}
}

// Len returns the number of atoms.
func (t *Table) Len() int { return len(t.atoms) }

// Literal returns the literal of a label, and adds its atom if that is new.
func (t *Table) Literal(label syntax.Label) Lit {
	lit := Positive(t.intern(Substitute(label, t.Names)))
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
	t.key = appendKey(t.key[:0], Name(label.Name.Text), label.Args, t.kind != Network) // the validator compares what sets writes as text
	switch t.kind {
	case Standard:
		return t.add(label, readStandard)
	case Network:
		return t.add(label, readNetwork)
	}
	return t.add(label, func(syntax.Label) meaning { return meaning{} })
}

// add returns the number of the atom whose key is in t.key, and reads its label if it is new.
func (t *Table) add(label syntax.Label, read func(syntax.Label) meaning) int {
	for table := t; table != nil; table = table.base {
		if number, known := table.number[string(t.key)]; known {
			return number
		}
	}
	if len(t.spare) == 0 {
		t.spare = make([]atom, min(len(t.number)+2, 256))
	}
	added := &t.spare[0]
	added.label, added.meaning, t.spare = label, read(label), t.spare[1:]
	t.number[string(t.key)], t.atoms = len(t.atoms), append(t.atoms, added)
	return len(t.atoms) - 1
}

// Expect makes room for so many more atoms in a table that has none of its own yet.
func (t *Table) Expect(atoms int) {
	t.number, t.atoms = make(map[string]int, atoms), slices.Grow(t.atoms, atoms)
}

// Label returns a literal as its atom was first written.
func (t *Table) Label(lit Lit) syntax.Label {
	label := t.atoms[lit.Atom()].label
	label.Negative = lit.Negative()
	return label
}
