package theory

import "slices"

// Excludes reports whether two literals cannot both be true. A literal that can never be true excludes itself.
func (t *Table) Excludes(a, b Lit) bool {
	if a == b {
		return !t.Consistent([]Lit{a})
	}
	return !t.Compatible([]Lit{a}, []Lit{b})
}

// Implies reports whether b is true whenever a is.
func (t *Table) Implies(a, b Lit) bool { return t.Excludes(a, b.Not()) }

// Consistent reports whether the literals can be true together.
func (t *Table) Consistent(lits []Lit) bool {
	writes, made := make([]Lit, 0, 16), make([]Lit, 0, 16) // denials alone never clash, and a hole expands to very many
	readsState := false
	sorted := append(make([]Lit, 0, 16), lits...) // most lists fit on the stack
	slices.Sort(sorted)                           // opposites become neighbours
	sorted = slices.Compact(sorted)
	for i, lit := range sorted {
		m := t.atoms[lit.Atom()].family
		if i > 0 && lit == sorted[i-1].Not() || m == never && !lit.Negative() {
			return false
		}
		readsState = readsState || m.readsState()
		if m.isWrite() {
			writes = append(writes, lit)
			if !lit.Negative() {
				made = append(made, lit)
			}
		}
	}
	return t.Compatible(made, writes) && (!readsState || t.satisfiable(lits))
}

// Admits is Consistent as the validator asks it of one edge. It reads +sets as a post and -sets as a label that it knows
// nothing of, and so overlooks that the two clash.
func (t *Table) Admits(lits []Lit) bool {
	isOverlooked := func(lit Lit) bool { return lit.Negative() && t.atoms[lit.Atom()].family == sets }
	return t.Consistent(lits) || t.kind == Network && t.Consistent(slices.DeleteFunc(slices.Clone(lits), isOverlooked))
}

// Compatible reports whether two lists, each of them consistent, can be true together.
func (t *Table) Compatible(these, those []Lit) bool {
	related := false
	for _, a := range these {
		m := &t.atoms[a.Atom()].meaning
		for _, b := range those {
			switch other := &t.atoms[b.Atom()].meaning; {
			case a == b.Not(), m.family.isWrite() && other.family.isWrite() && writesClash(a, b, m, other):
				return false
			case !related && a != b && m.family.readsState() && other.family.readsState():
				related = m.bearsOn(other)
			}
		}
	}
	return !related || t.satisfiable(these, those)
}

func writesClash(a, b Lit, m, other *meaning) bool {
	switch {
	case a.Negative() && b.Negative():
		return false
	case b.Negative():
		return m.writeImplies(other)
	case a.Negative():
		return other.writeImplies(m)
	}
	return m.writeExcludes(other)
}

// Entails reports whether lit is true whenever all of a consistent list are.
func (t *Table) Entails(lits []Lit, lit Lit) bool {
	if m := t.atoms[lit.Atom()].family; m != never && !m.readsState() && !m.isWrite() { // nothing else bears on it
		return slices.Contains(lits, lit)
	}
	return !t.Compatible(lits, []Lit{lit.Not()}) || t.Excludes(lit.Not(), lit.Not())
}

// Clash returns, of literals that are not consistent, some of which none can be spared.
func (t *Table) Clash(lits []Lit) []Lit {
	clash := slices.Clone(lits)
	for i := range slices.Backward(lits) {
		if rest := slices.Delete(slices.Clone(clash), i, i+1); !t.Consistent(rest) {
			clash = rest
		}
	}
	return clash
}

// Crowding returns the most atoms that read the data of one path. With fewer than two, Clauses has all that the theory
// knows, unless a label counts signatures; with very many, listing the clauses is slow.
func (t *Table) Crowding() (most int) {
	readers := map[string]int{}
	for _, atom := range t.atoms {
		if !atom.family.readsState() {
			continue
		}
		if atom.family == signedCount || atom.family == allSigned {
			most = max(most, 2)
		}
		for _, path := range atom.reads() {
			readers[path]++
			most = max(most, readers[path])
		}
	}
	return most
}

// Clauses returns what the theory knows about pairs of the table's atoms: of each pair, at least one is true. Both halves
// may be the same. What takes three labels to see is left out.
func (t *Table) Clauses() [][2]Lit {
	var clauses [][2]Lit
	for i, first := range t.atoms {
		if first.family == unrelated {
			continue
		}
		a := Positive(i)
		if t.Excludes(a.Not(), a.Not()) {
			clauses = append(clauses, [2]Lit{a, a})
		}
		for j := range t.atoms {
			b := Positive(j)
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
