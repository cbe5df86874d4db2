package theory

import (
	"cmp"
	"encoding/json"
	"math/bits"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/synthls/synthls/internal/base/sorted"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// A fact is a literal about the stored data that the validator knows to be true at a state of a model.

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
		if path.Ext(name) == ".id" || path.Ext(name) == ".text" {
			return t.holdsText(name, value), true
		}
	}
	fact = t.known(labelAbout(name, "state_exists"), meaning{family: exists, path: name})
	if !present {
		fact = fact.Not()
	}
	return fact, true
}

// holdsText is the same atom as a label's text_eq, except that a text such as "/a" is not taken for a path.
func (t *Table) holdsText(name, text string) Lit {
	label := labelAbout(name, "text_eq", syntax.Arg{Kind: syntax.StringArg, Text: text})
	m := meaning{family: textValue, path: name, operands: []operand{{text: text}}}
	if IsPath(text) || strings.ContainsAny(text, "\"\n") {
		t.key = append(t.key[:0], "="+name+`"`+text...)
		return Positive(t.add(label, func(syntax.Label) meaning { return m }))
	}
	return t.known(label, m)
}

// known is Literal for a label whose meaning need not be worked out.
func (t *Table) known(label syntax.Label, m meaning) Lit {
	t.key = appendKey(t.key[:0], label.Name.Text, label.Args, false)
	return Positive(t.add(label, func(syntax.Label) meaning { return m }))
}

func labelAbout(path, name string, more ...syntax.Arg) syntax.Label {
	args := append(make([]syntax.Arg, 0, 1+len(more)), syntax.Arg{Kind: syntax.PathArg, Text: path})
	return syntax.Label{Name: syntax.Ident{Text: name}, Args: append(args, more...)}
}

// isBlank reports whether the validator knows nothing of a literal but its name. Of some atoms it knows what they imply,
// and so nothing of their denial.
func (t *Table) isBlank(lit Lit) bool {
	m := &t.atoms[lit.Atom()].meaning
	return m.path == "" || lit.Negative() && t.kind == Network && (m.opaque || m.family == inRange)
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
	if m := &t.atoms[lit.Atom()].meaning; m.family.isData() || m.family == signedBy || m.family == attests {
		return m.reads()
	}
	return nil
}

// ReadsState reports whether any fact could bear on some literals.
func (t *Table) ReadsState(lits []Lit) bool {
	return slices.ContainsFunc(lits, func(lit Lit) bool { return t.atoms[lit.Atom()].family.readsState() })
}

// Frames reports whether an edge's labels say that a path is not written.
func (t *Table) Frames(edge []Lit, name string) bool {
	return slices.ContainsFunc(edge, func(lit Lit) bool { return t.isFrame(lit) && Under(name, t.atoms[lit.Atom()].path) })
}

func (t *Table) isFrame(lit Lit) bool {
	return lit.Negative() && t.atoms[lit.Atom()].family == modifiesUnder
}

// Gives returns, sorted, the facts that an edge's own labels leave behind: those about data that it does not write.
// Signatures never last.
func (t *Table) Gives(edge []Lit) (facts []Lit) {
	isLost := func(o operand) bool { return o.path != "" && !t.Frames(edge, o.path) }
	for _, lit := range edge {
		m := &t.atoms[lit.Atom()].meaning
		if !m.family.isData() || t.isBlank(lit) || !t.Frames(edge, m.path) || slices.ContainsFunc(m.operands, isLost) {
			continue
		}
		if m.family == hasProperty {
			lit = t.Literal(labelAbout(m.path, "state_exists"))
		}
		facts = append(facts, lit)
	}
	slices.Sort(facts)
	return slices.Compact(facts)
}

// Carriers returns, sorted, the labels of an edge that decide which facts hold after it. Without any, none do.
func (t *Table) Carriers(edge []Lit) []Lit {
	carriers := t.Gives(edge)
	for _, lit := range edge {
		if t.isFrame(lit) {
			carriers = append(carriers, lit)
		}
	}
	slices.Sort(carriers)
	return carriers
}

// FactSpace numbers all the facts that a model's states could have in the order of their paths. A set of them is then a row
// of bits, in which those under one folder stand together. It is not for concurrent use, though its Facts are.
type FactSpace struct {
	table     *Table
	lits      []Lit
	at, below map[string]span  // by path
	index     []int            // by literal
	byOperand map[string][]int // the facts that read a second path
	twoPaths  []int
	words     []uint64            // of the set being made
	sets      map[uint64][]*Facts // by hash
}

// Facts is a set of facts. Equal sets are the same value, and nil is the empty one.
type Facts struct {
	space     *FactSpace
	words     []uint64
	keyCounts sync.Map // by folder
}

// NewFactSpace takes every fact that will be needed, in any order.
func (t *Table) NewFactSpace(lits []Lit) *FactSpace {
	pathOf := func(lit Lit) string { return t.atoms[lit.Atom()].path }
	s := &FactSpace{table: t, index: make([]int, 2*t.Len()), byOperand: map[string][]int{}, sets: map[uint64][]*Facts{}}
	s.lits = sorted.Set(lits)
	s.at, s.below = make(map[string]span, len(s.lits)), map[string]span{}
	extend := func(spans map[string]span, name string, i int) {
		known, isKnown := spans[name]
		if !isKnown {
			known.first = i
		}
		spans[name] = span{known.first, i + 1}
	}
	rank := func(lit Lit) Lit { // what settles a path comes first
		if t.settles(lit) {
			return -1
		}
		return lit
	}
	slices.SortFunc(s.lits, func(a, b Lit) int {
		if order := strings.Compare(pathOf(a), pathOf(b)); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
	})
	for i, lit := range s.lits {
		name := pathOf(lit)
		s.index[lit] = i
		extend(s.at, name, i)
		for slash := strings.LastIndexByte(name, '/'); slash > 0; slash = strings.LastIndexByte(name[:slash], '/') {
			extend(s.below, name[:slash], i)
		}
		for _, o := range t.atoms[lit.Atom()].operands {
			if o.path != "" {
				s.byOperand[o.path], s.twoPaths = append(s.byOperand[o.path], i), append(s.twoPaths, i)
			}
		}
	}
	return s
}

// settles reports whether a fact says all that there is to know of its path, so that others add nothing.
func (t *Table) settles(lit Lit) bool {
	m := &t.atoms[lit.Atom()].meaning
	if lit.Negative() {
		return m.family == exists
	}
	return m.family == boolValue || (m.family == textValue || m.family == comparison && m.entry.Order == predicate.Equal) && m.operands[0].path == ""
}

// span is the facts from one number up to another.
type span struct{ first, end int }

// under returns the facts about a path, and those about what lies below it.
func (s *FactSpace) under(folder string) [2]span { return [2]span{s.at[folder], s.below[folder]} }

// mask returns the bits of one word that lie in the span.
func (s span) mask(word int) uint64 {
	return ^uint64(0) << max(s.first-64*word, 0) & (^uint64(0) >> max(64*(word+1)-s.end, 0))
}

func (s *FactSpace) intern(words []uint64) *Facts {
	var hash, some uint64
	for _, word := range words {
		hash, some = bits.RotateLeft64(hash^word, 29)*0x9e3779b97f4a7c15, some|word
	}
	if some == 0 {
		return nil
	}
	for _, known := range s.sets[hash] {
		if slices.Equal(known.words, words) {
			return known
		}
	}
	facts := &Facts{space: s, words: slices.Clone(words)}
	s.sets[hash] = append(s.sets[hash], facts)
	return facts
}

// Of returns the set of some facts.
func (s *FactSpace) Of(lits []Lit) *Facts {
	words := s.scratch()
	for _, lit := range lits {
		words[s.index[lit]/64] |= 1 << (s.index[lit] % 64)
	}
	return s.intern(words)
}

// After returns the facts that hold after a commit on an edge, which is given by its Carriers.
func (s *FactSpace) After(before *Facts, carriers []Lit) *Facts {
	words := s.scratch()
	for _, lit := range carriers {
		if before == nil || !s.table.isFrame(lit) {
			continue
		}
		for _, span := range s.under(s.table.atoms[lit.Atom()].path) {
			for word := span.first / 64; 64*word < span.end; word++ {
				words[word] |= before.words[word] & span.mask(word)
			}
		}
	}
	isLost := func(o operand) bool { return o.path != "" && !s.table.Frames(carriers, o.path) }
	for _, i := range s.twoPaths {
		if words[i/64]>>(i%64)&1 == 1 && slices.ContainsFunc(s.table.atoms[s.lits[i].Atom()].operands, isLost) {
			words[i/64] &^= 1 << (i % 64)
		}
	}
	for _, lit := range carriers {
		i := s.index[lit]
		if !s.table.isFrame(lit) {
			words[i/64] |= 1 << (i % 64)
		}
	}
	return s.intern(words)
}

// Common returns the facts that two sets share.
func (s *FactSpace) Common(a, b *Facts) *Facts {
	if a == nil || b == nil {
		return nil
	}
	words := s.scratch()
	for i := range words {
		words[i] = a.words[i] & b.words[i]
	}
	return s.intern(words)
}

func (s *FactSpace) scratch() []uint64 {
	if s.words == nil {
		s.words = make([]uint64, (len(s.lits)+63)/64)
	}
	clear(s.words)
	return s.words
}

// each visits the facts of a span until visit returns false.
func (f *Facts) each(span span, visit func(Lit) bool) bool {
	for word := span.first / 64; 64*word < span.end; word++ {
		for rest := f.words[word] & span.mask(word); rest != 0; rest &= rest - 1 {
			if !visit(f.space.lits[64*word+bits.TrailingZeros64(rest)]) {
				return false
			}
		}
	}
	return true
}

// Lits returns all the facts.
func (f *Facts) Lits() (lits []Lit) {
	if f != nil {
		f.each(span{0, len(f.space.lits)}, func(lit Lit) bool { lits = append(lits, lit); return true })
	}
	return lits
}

// keys returns facts that place so many different keys under a folder, or as many as there are.
func (f *Facts) keys(folder string, wanted int) (lits []Lit) {
	seen := map[string]bool{}
	for _, span := range f.space.under(folder) {
		f.each(span, func(lit Lit) bool {
			m := &f.space.table.atoms[lit.Atom()].meaning
			if !lit.Negative() && m.family == textValue && m.operands[0].path == "" && m.subject().isKey() && !seen[m.operands[0].text] {
				seen[m.operands[0].text], lits = true, append(lits, lit)
			}
			return len(lits) < wanted
		})
	}
	return lits
}

// keyCount returns how many different keys are known to lie under a folder.
func (f *Facts) keyCount(folder string) int {
	if f == nil {
		return 0
	}
	count, known := f.keyCounts.Load(folder)
	if !known {
		count = len(f.keys(folder, len(f.space.lits)))
		f.keyCounts.Store(folder, count)
	}
	number, _ := count.(int)
	return number
}

// About appends the facts that could bear on some labels, directly or through each other. So a question about an edge
// costs no more where much else is known.
func (t *Table) About(about []Lit, facts *Facts, labels ...[]Lit) []Lit {
	if facts == nil {
		return about
	}
	s, start, seen := facts.space, len(about), make([]string, 0, 8)
	visit := func(name string) {
		if name == "" || slices.Contains(seen, name) {
			return
		}
		seen = append(seen, name)
		if !facts.each(s.at[name], func(lit Lit) bool { about = append(about, lit); return !t.settles(lit) }) {
			return
		}
		for _, i := range s.byOperand[name] {
			if facts.words[i/64]>>(i%64)&1 == 1 {
				about = append(about, s.lits[i])
			}
		}
	}
	follow := func(lit Lit) {
		if m := &t.atoms[lit.Atom()].meaning; m.family.isData() || m.family == signedBy {
			visit(m.path)
			for _, o := range m.operands {
				visit(o.path)
			}
		}
	}
	for _, lits := range labels {
		for _, lit := range lits {
			follow(lit)
			if !lit.Negative() && t.atoms[lit.Atom()].family == allSigned {
				about = append(about, t.signersAgainst(facts, t.atoms[lit.Atom()].path, labels)...)
			}
		}
	}
	for i := start; i < len(about); i++ {
		follow(about[i])
	}
	return about
}

// signersAgainst returns enough of the keys under a folder, all of which signed, to break each denied count that they can.
func (t *Table) signersAgainst(facts *Facts, folder string, labels [][]Lit) (keys []Lit) {
	for _, lit := range slices.Concat(labels...) {
		switch m := &t.atoms[lit.Atom()].meaning; {
		case !lit.Negative() || m.family != signedCount && m.family != allSigned:
		case Under(m.path, folder):
			keys = append(keys, facts.keys(m.path, m.count)...)
		case Under(folder, m.path):
			keys = append(keys, facts.keys(folder, m.count)...)
		}
	}
	return keys
}
