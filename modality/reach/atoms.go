package reach

import (
	"encoding/json"
	"math/big"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

type lit = theory.Lit

// kind says what decides an atom.
type kind uint8

const (
	opaque    kind = iota // the search does not reason about it, so a proof lets it be true or false
	never                 // it is false of every commit
	method                // the commit has such an action
	touch                 // the commit has an action under a path
	assign                // what the commit posts to exactly one path
	stored                // the data before the commit
	signature             // who signs
	sent                  // what is sent of an asset
)

// atom is a label without a sign or variables.
type atom struct {
	label syntax.Label
	kind  kind
	class predicate.Class
	path  string   // that it is about
	reads []string // the paths whose values it reads; for a folder of keys, none
	count int      // of a signature: how many keys it asks for, or allKeys
	bound *big.Int // of an amount, if the label writes it out
	// need is what a commit must have for the atom to be true, if hasNeed is set.
	need    commit.Need
	hasNeed bool
	// implied are true of every commit of which the atom is.
	implied []lit
	// wanted says, for the atom and its negation, whether that can help a commit to be accepted.
	wanted [2]bool
}

const allKeys = -1

// isAction reports whether the atom is false of a commit that does nothing.
func (a *atom) isAction() bool { return a.kind == method || a.kind == touch || a.kind == assign }

func (a *atom) countsKeys() bool { return a.kind == signature && a.class != predicate.SignedBy }

func classOf(label syntax.Label) predicate.Class { return predicate.Of(label.Name.Text).Class }

// subjectOf returns the path that a label is about, or "".
func subjectOf(label syntax.Label) string {
	entry := predicate.Of(label.Name.Text)
	if class := entry.Class; len(label.Args) <= entry.Subject || !class.Writes() && !class.IsData() && !class.IsSignature() {
		return ""
	}
	return theory.CleanPath(label.Args[entry.Subject].Text)
}

var barePath = lazy.Regexp(`^(/[A-Za-z0-9_.$!]+)+$`)

// call returns a label, in a spelling that the validator reads.
func call(name string, args ...string) syntax.Label {
	label := syntax.Label{Name: syntax.Ident{Text: name}}
	for _, text := range args {
		kind := syntax.StringArg
		if barePath().MatchString(text) {
			kind = syntax.PathArg
		} else if _, err := strconv.ParseUint(text, 10, 64); err == nil {
			kind = syntax.NumberArg
		}
		label.Args = append(label.Args, syntax.Arg{Kind: kind, Text: text})
	}
	return label
}

func not(label syntax.Label) syntax.Label { return theory.Opposite(label) }

func (s *space) atom(l lit) *atom { return s.atoms[l.Atom()] }

// literal returns the number of a label that has no variables.
func (s *space) literal(label syntax.Label) lit {
	l := s.table.Literal(label)
	if l.Atom() == len(s.atoms) {
		label.Negative = false
		a := s.read(label)
		a.need, a.hasNeed = commit.NeedOf(label)
		s.atoms = append(s.atoms, a)
		s.assigned = append(s.assigned, unassigned)
		s.relate(theory.Positive(l.Atom()))
	}
	return l
}

func (s *space) read(label syntax.Label) *atom {
	entry := predicate.Of(label.Name.Text)
	a := &atom{label: label, class: entry.Class, path: subjectOf(label)}
	switch name, class := label.Name.Text, entry.Class; {
	case len(label.Args) == 0 && name == strings.ToUpper(name):
		a.kind = method
	case !entry.Fits(theory.Values(label)):
		a.class = predicate.None
		if !s.sketch { // a sketch's tests may give anything as evidence
			a.kind = never
		}
	case class == predicate.ModifiesUnder || class == predicate.PostsUnder:
		a.kind = touch
	case class.Writes():
		a.kind = assign
		if class == predicate.SetsFrom {
			a.reads = []string{theory.CleanPath(label.Args[1].Text)}
		}
	case class.IsData():
		a.kind = stored
		a.reads = pathsAmong(label.Args[1:], a.path)
	case class.IsSignature():
		a.kind = signature
		a.count = keysAskedFor(label)
		if class == predicate.SignedBy {
			a.reads = []string{a.path}
		} else if a.count == 0 {
			a.kind = opaque
		}
	case class == predicate.Sent || class == predicate.SentTo:
		a.kind = sent
		a.reads = pathsAmong(label.Args[1:])
		if class == predicate.Sent {
			a.bound, _ = new(big.Int).SetString(theory.Value(label.Args[1]), 10)
		}
	}
	return a
}

func pathsAmong(args []syntax.Arg, paths ...string) []string {
	for _, arg := range args {
		if name := theory.CleanPath(arg.Text); theory.Segments(arg.Text) != nil && !slices.Contains(paths, name) {
			paths = append(paths, name)
		}
	}
	return paths
}

// keysAskedFor returns 0 for a count that is no positive whole number.
func keysAskedFor(label syntax.Label) int {
	switch classOf(label) {
	case predicate.AllSigned:
		return allKeys
	case predicate.Threshold:
		return max(theory.Count(theory.Value(label.Args[0])), 0)
	default:
		return 1
	}
}

// relate notes what a new atom implies, and which data it depends on.
func (s *space) relate(l lit) {
	a := s.atom(l)
	switch a.kind {
	case touch:
		if parent := a.path[:strings.LastIndexByte(a.path, '/')]; parent != "" && parent != "/" {
			a.implied = append(a.implied, s.literal(call(a.label.Name.Text, parent)))
		}
		if a.class == predicate.PostsUnder {
			a.implied = append(a.implied, s.modifies(a.path), s.method("POST"))
		}
	case assign:
		a.implied = append(a.implied, s.postsUnder(a.path))
		s.assigns[a.path] = append(s.assigns[a.path], l)
	case signature:
		if a.countsKeys() {
			s.countKeys(l)
		}
	case opaque, never, method, stored, sent:
	}
	for _, name := range a.reads {
		s.cell(name).readers = append(s.cell(name).readers, l)
	}
}

// givesValue reports whether the atom writes out what is posted to a path, or how much is sent of an asset.
func (a *atom) givesValue() bool { return a.class == predicate.Sets || a.bound != nil }

// says returns what follows for another atom from the truth of one. Both give a value.
func (a *atom) says(own truth, other *atom) truth {
	switch {
	case a.class != other.class:
	case a.class == predicate.Sets:
		if own == yes && a.path == other.path && a.need != other.need {
			return no
		}
	case a.label.Args[0].Text == other.label.Args[0].Text:
		order := a.bound.Cmp(other.bound)
		switch {
		case own == yes && other.isCap() && order <= 0:
			return yes
		case own == yes && order < 0, own == yes && !a.isCap() && order > 0, own == no && a.isCap() && order >= 0:
			return no
		}
	}
	return unassigned
}

// isCap tells "at most" from "exactly", for an atom with a bound.
func (a *atom) isCap() bool { return a.label.Name.Text == "sent_lte" }

// valueSet returns a value that meets an atom of sets, and whether it is the only one.
func (a *atom) valueSet() (value any, only bool) {
	text := theory.Value(a.label.Args[1])
	switch path.Ext(a.path) {
	case ".text", ".md", ".id", ".wasm":
		return text, true
	case ".bool":
		if text == "true" || text == "false" {
			return text == "true", true
		}
	case ".num":
		if theory.Decimal(text) != nil && json.Valid([]byte(text)) {
			return json.Number(text), true
		}
	}
	return text, false
}

func (s *space) method(name string) lit { return s.named(name, "") }

func (s *space) modifies(name string) lit { return s.named("modifies", name) }

func (s *space) postsUnder(name string) lit { return s.named("post_to_path", name) }

// named is literal for the labels that the search itself keeps asking for.
func (s *space) named(name, arg string) lit {
	l, known := s.byName[[2]string{name, arg}]
	if !known {
		if arg == "" {
			l = s.literal(call(name))
		} else {
			l = s.literal(call(name, arg))
		}
		s.byName[[2]string{name, arg}] = l
	}
	return l
}

// cell is a path whose value matters to some label.
type cell struct {
	path     string
	isKey    bool
	modified lit // that a commit modifies it
	readers  []lit
}

func (s *space) cell(name string) *cell {
	if s.cellAt[name] == nil {
		s.cellAt[name] = &cell{path: name, isKey: isKeyPath(name), modified: s.modifies(name)}
		s.cells = append(s.cells, s.cellAt[name])
		clear(s.proofs) // they say nothing of it
	}
	return s.cellAt[name]
}

// folder is a path under which some label counts keys.
type folder struct {
	path string
	most int  // the highest count that a label asks for
	all  bool // some label asks for all of them
}

func (s *space) countKeys(l lit) {
	a := s.atom(l)
	f := s.folderAt[a.path]
	if f == nil {
		f = &folder{path: a.path, most: 1}
		s.folderAt[a.path] = f
		s.folders = append(s.folders, f)
		clear(s.proofs)
		for _, h := range s.stock.keysUnder(a.path) {
			if len(s.stock.PathsOf(h.key)) > 1 { // its holder can leave the folder and still sign
				s.cell(h.path)
			}
		}
	}
	f.most = max(f.most, a.count)
	if a.count == allKeys && !f.all {
		f.all = true
		for _, h := range s.stock.keysUnder(a.path) { // each must be replaced before its holder can be done without
			s.cell(h.path)
		}
	}
}
