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

// Table numbers atoms from 0, in order of first sight, and relates them. Only Literal, Literals and Stored change it.
type Table struct {
	kind   Kind
	base   *Table
	atoms  []*atom
	number map[string]int
	key    []byte
	// Names are put in place of the variables of the labels that are added.
	Names Names
}

type atom struct {
	label syntax.Label // its first spelling
	fact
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
	if number, known := t.find(t.key); known {
		return number
	}
	var f fact
	switch t.kind {
	case Standard:
		f = readStandard(label)
	case Network:
		f = readNetwork(label)
	}
	return t.add(string(t.key), label, f)
}

func (t *Table) find(key []byte) (int, bool) {
	for table := t; table != nil; table = table.base {
		if number, known := table.number[string(key)]; known {
			return number, true
		}
	}
	return 0, false
}

func (t *Table) add(key string, label syntax.Label, f fact) int {
	number, known := t.find([]byte(key))
	if !known {
		number = len(t.atoms)
		t.number[key], t.atoms = number, append(t.atoms, &atom{label, f})
	}
	return number
}

// Label returns a literal as its atom was first written.
func (t *Table) Label(lit Lit) syntax.Label {
	label := t.atoms[lit.Atom()].label
	label.Negative = lit.Negative()
	return label
}
