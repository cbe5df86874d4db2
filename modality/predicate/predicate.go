// Package predicate has one row for each of Modality's standard predicates and commit methods: its arguments, what it
// reads and writes, and its English. No other package keeps a list of their names.
package predicate

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Status says what a validator of real commits makes of a name.
type Status int

// The statuses.
const (
	Enforced     Status = iota
	NeverHolds          // accepted in a rule, but false for every commit
	OfflineOnly         // known to the offline prover alone
	Undocumented        // evaluated, but no document promises so
)

// Evidence is a set of the things that a predicate reads.
type Evidence int

// The kinds of evidence.
const (
	Commit Evidence = 1 << iota
	State
	Signatures
	External // a fact from outside the contract, which no proof covers
)

func (e Evidence) String() string {
	var names []string
	for i, name := range []string{"the commit", "the state before the commit", "signatures", "outside evidence"} {
		if e&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " and ")
}

// Class is the kind of test that a predicate makes. The theory and the judge of real commits go by it, not by the name.
type Class uint8

// The classes. A commit method has none, and neither has a name that the validator does not evaluate.
const (
	None Class = iota

	// Where a commit writes.
	Sets
	SetsFrom
	PostsOwnKey
	PostsUnder
	ModifiesUnder

	// What is stored before it.
	Exists
	HasProperty
	Flag
	Comparison
	InRange
	TextEquals
	Substring

	// Who signed it, of the keys that are stored.
	SignedBy
	AnySigned
	AllSigned
	Threshold

	// What it brings from outside.
	Attests
	EmittedBy
	MinedHeaders

	// What it does with assets, and with the numbers that count them.
	Sent
	SentTo
	PaysSenders
	PaysMemo
	Tracks
	KeepsProduct
	KeepsProductPerShare
)

// Writes reports whether the class is true only of a commit that writes at or under its subject.
func (c Class) Writes() bool { return Sets <= c && c <= ModifiesUnder }

// Posts is Writes for the classes that a repost does not meet.
func (c Class) Posts() bool { return Sets <= c && c <= PostsUnder }

// IsData reports whether the class depends on nothing but what is stored before the commit.
func (c Class) IsData() bool { return Exists <= c && c <= Substring }

// IsSignature reports whether the class is about who signed.
func (c Class) IsSignature() bool { return SignedBy <= c && c <= Threshold }

// Order is a set of the ways in which one number may compare with another.
type Order uint8

// The orders.
const (
	Less Order = 1 << iota
	Equal
	Greater
)

// Admits reports whether the set has the result of a comparison, which is -1, 0 or +1.
func (o Order) Admits(comparison int) bool { return o&(1<<(comparison+1)) != 0 }

// Not returns the other orders.
func (o Order) Not() Order { return o ^ (Less | Equal | Greater) }

// Entry describes one standard name.
type Entry struct {
	Name    string
	Class   Class
	Params  []Param
	Subject int    // the argument that is the path which it is about
	Method  bool   // a kind of action in a commit, such as POST
	Open    bool   // any further arguments are allowed
	Exact   bool   // a further argument makes it false
	AliasOf string // the name of which this is another spelling
	Status  Status
	Reads   Evidence
	Meaning string // one sentence of plain text, which names parameters as the signature does
	Instead string // for a name that never holds, what to do about it
	// Verb completes "a commit may …", with {0}, {1} and so on for the arguments.
	Verb string

	Variables bool   // the validator reads path variables in its arguments
	NoStep    string // for a method that commits lack when they take an edge, why

	Gas int // what a network charges for each call or action, where that is more than the least

	Order Order                          // of Comparison and Sent: how the number must compare with the bound
	Value bool                           // of Flag: what must be stored
	Match func(text, needle string) bool // of Substring
	// Anchored says of Substring that the needle has one place in the text, so two needles clash unless one has the other.
	Anchored bool
}

// Of returns the entry that a name or its alias stands for. An unknown name gets one with no Name and no Class.
func Of(name string) *Entry {
	if entry := meanings[name]; entry != nil {
		return entry
	}
	return &unknown
}

var unknown Entry

var meanings = func() map[string]*Entry {
	index := map[string]*Entry{}
	for i, entry := range catalogue {
		index[entry.Name] = cmp.Or(index[entry.AliasOf], &catalogue[i])
	}
	return index
}()

// Typed reports whether the entry reads a value of one type at its subject, so that the path's ending matters.
func (e Entry) Typed() bool {
	return !slices.Contains([]Class{PostsUnder, ModifiesUnder, Exists, AnySigned, AllSigned, Threshold}, e.Class)
}

// Phrase returns Verb for some arguments, or "" if it has none for so many.
func (e Entry) Phrase(args []string) string {
	if len(args) != strings.Count(e.Verb, "{") {
		return ""
	}
	var pairs []string
	for i, arg := range args {
		pairs = append(pairs, fmt.Sprintf("{%d}", i), arg)
	}
	return strings.NewReplacer(pairs...).Replace(e.Verb)
}

// Lookup returns the entry for a name.
func Lookup(name string) (Entry, bool) {
	entry, known := byName[name]
	return entry, known
}

// All yields every entry, the most used first.
func All() iter.Seq[Entry] { return slices.Values(catalogue) }

var byName = func() map[string]Entry {
	index := map[string]Entry{}
	for _, entry := range catalogue {
		index[entry.Name] = entry
	}
	return index
}()

// Required returns how many arguments a call needs at least.
func (e Entry) Required() int {
	if first := slices.IndexFunc(e.Params, func(p Param) bool { return p.Optional }); first >= 0 {
		return first
	}
	return len(e.Params)
}

// Signature returns the form of a call, such as "oracle_attests(oracle, claim, value?)".
func (e Entry) Signature() string {
	var names []string
	for _, param := range e.Params {
		names = append(names, param.Label())
	}
	if e.Open {
		names = append(names, "…")
	}
	if len(names) == 0 {
		return e.Name
	}
	return e.Name + "(" + strings.Join(names, ", ") + ")"
}

// Markdown documents the entry: its meaning, its parameters, what it reads, and any catch.
func (e Entry) Markdown() string {
	paragraphs := []string{e.Meaning}
	var params []string
	for _, param := range e.Params {
		params = append(params, fmt.Sprintf("- `%s`: %s", param.Label(), param.Expects()))
	}
	if len(params) > 0 {
		paragraphs = append(paragraphs, strings.Join(params, "\n"))
	}
	if e.AliasOf != "" {
		paragraphs = append(paragraphs, "Another spelling of `"+e.AliasOf+"`.")
	}
	switch e.Status {
	case NeverHolds:
		paragraphs = append(paragraphs, "**Never holds on a real commit:** "+e.Instead+".")
	case OfflineOnly:
		paragraphs = append(paragraphs, "**Only the offline prover evaluates this.**")
	case Undocumented:
		paragraphs = append(paragraphs, "**Undocumented:** validators may stop accepting it.")
	case Enforced:
		paragraphs = append(paragraphs, "Reads "+e.Reads.String()+".")
	}
	return strings.Join(paragraphs, "\n\n")
}

// Kind is a set of the forms that an argument may take.
type Kind int

// The forms of argument.
const (
	Path Kind = 1 << iota
	WholeNumber
	Number
	Text // anything at all, since quoted and bare arguments are equal
)

// Param describes one argument of a predicate.
type Param struct {
	Name     string
	Kind     Kind
	Suffixes []string // the endings that a path may have; none means any
	Optional bool
}

// Label returns the name as a signature shows it.
func (p Param) Label() string {
	if p.Optional {
		return p.Name + "?"
	}
	return p.Name
}

// Expects says in words what the parameter accepts, such as "a number or a path ending in .num".
func (p Param) Expects() string {
	var forms []string
	for i, form := range []string{"a path", "a whole number", "a number", "a value"} {
		if p.Kind&(1<<i) != 0 {
			forms = append(forms, form)
		}
	}
	slices.Reverse(forms) // a path comes last, next to its endings
	if len(p.Suffixes) > 0 {
		return strings.Join(forms, " or ") + " ending in " + strings.Join(p.Suffixes, " or ")
	}
	return strings.Join(forms, " or ")
}

// IsDecimal reports whether the validator reads a text as a number: digits with a sign and a point, both optional.
func IsDecimal(text string) bool {
	if strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+") {
		text = text[1:]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	return len(whole)+len(fraction) > 0 && isDigits(whole) && isDigits(fraction)
}

func isDigits(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// Accepts reports whether an argument, without its quotes, suits the parameter.
func (p Param) Accepts(argument string) bool {
	switch {
	case strings.HasPrefix(argument, "/") && p.Kind != Text:
		hasEnding := func(suffix string) bool { return strings.HasSuffix(argument, suffix) }
		return p.Kind&Path != 0 && (len(p.Suffixes) == 0 || slices.ContainsFunc(p.Suffixes, hasEnding))
	case p.Kind&WholeNumber != 0:
		_, err := strconv.ParseUint(strings.TrimPrefix(argument, "+"), 10, 64)
		return err == nil
	}
	return p.Kind&Text != 0 || p.Kind&Number != 0 && IsDecimal(argument)
}

// Fits reports whether the validator finds the arguments that it needs, each of the right kind. If not, the predicate is
// false of every commit. Most predicates pass over spare arguments.
func (e Entry) Fits(args []string) bool {
	if e.Class == None || len(args) < e.Required() || len(args) > len(e.Params) && e.Exact {
		return false
	}
	for i, param := range e.Params[:min(len(args), len(e.Params))] {
		if !param.Accepts(args[i]) {
			return false
		}
	}
	return true
}
