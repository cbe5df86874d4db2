package theory

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// family is what a theory knows an atom to be about.
type family uint8

const (
	unrelated family = iota
	never

	// What a commit writes. Each implies the next, but for the last, which only the first two imply.
	sets
	postsUnder
	modifiesUnder
	post

	// What is stored before the commit.
	exists
	hasProperty
	boolValue
	comparison
	inRange
	textValue
	substring

	// Who signed, of the keys that are stored.
	signedBy
	signedCount
	allSigned
	attests
)

func (m family) isWrite() bool   { return sets <= m && m <= post }
func (m family) isData() bool    { return exists <= m && m <= substring }
func (m family) isSigners() bool { return signedBy <= m && m <= allSigned }

// readsState reports whether a family takes more than pairs of labels to decide.
func (m family) readsState() bool { return m >= exists }

// meaning is an atom as a theory reads it.
type meaning struct {
	family   family
	entry    *predicate.Entry
	path     string
	operands []operand
	count    int  // of signedCount; allSigned needs one key too
	opaque   bool // the validator knows at most what it implies, so it cannot show that a commit meets it
}

// operand is another path, or else a literal.
type operand struct {
	path   string
	text   string
	number *big.Rat
}

func (m *meaning) subject() operand { return operand{path: m.path} }

func (m *meaning) readsPath(path string) bool {
	return m.path == path || slices.ContainsFunc(m.operands, func(o operand) bool { return o.path == path })
}

// reads returns the stored paths that an atom about data depends on.
func (m *meaning) reads() []string {
	paths := []string{m.path}
	for _, o := range m.operands {
		if o.path != "" {
			paths = append(paths, o.path)
		}
	}
	return paths
}

var families = [...]family{
	predicate.Sets: sets, predicate.SetsFrom: sets, predicate.PostsOwnKey: sets, predicate.PostsUnder: postsUnder,
	predicate.ModifiesUnder: modifiesUnder, predicate.Exists: exists, predicate.HasProperty: hasProperty, predicate.Flag: boolValue,
	predicate.Comparison: comparison, predicate.InRange: inRange, predicate.TextEquals: textValue, predicate.Substring: substring,
	predicate.SignedBy: signedBy, predicate.AnySigned: signedCount, predicate.Threshold: signedCount, predicate.AllSigned: allSigned,
}

// readStandard reads a label for what it means. One that has no standard meaning bears on nothing.
func readStandard(label syntax.Label) meaning {
	entry, args := predicate.Of(label.Name.Text), Values(label)
	if entry.Name == "POST" && len(args) == 0 {
		return meaning{family: post}
	}
	if int(entry.Class) >= len(families) || entry.Class == predicate.None || len(args) != len(entry.Params) || !IsPath(args[entry.Subject]) {
		return meaning{}
	}
	m := read(entry, args)
	isNumberless := func(o operand) bool { return o.path == "" && o.number == nil }
	switch {
	case m.family == sets && (hasTerm(label.Args) || entry.Class != predicate.Sets || IsPath(args[1])):
		m.operands = nil // the value is not known
	case hasTerm(label.Args), m.family == signedBy && !entry.Fits(args), m.count < 0, m.family == substring && IsPath(args[1]),
		(m.family == comparison || m.family == inRange) && slices.ContainsFunc(m.operands, isNumberless):
		return meaning{}
	}
	return m
}

// readNetwork reads a label as the validator's theory does, which takes for false whatever the validator does not evaluate.
func readNetwork(label syntax.Label) meaning {
	entry, args := predicate.Of(label.Name.Text), Values(label)
	switch {
	case len(args) == 0:
		return readStandard(label)
	case entry.Class == predicate.Attests:
		return meaning{family: attests, path: CleanPath(args[0])}
	case int(entry.Class) >= len(families): // it has no declared arguments, so wrong ones are not seen either
		return meaning{opaque: true}
	case entry.Class == predicate.Sets && len(args) == 1: // only its path is declared
		args = append(args, "")
	}
	if !entry.Fits(args) {
		return meaning{family: never}
	}
	args = args[:len(entry.Params)]
	m := read(entry, args)
	isLong := func(o operand) bool { return o.path == "" && !IsExact(o.text) }
	switch {
	case m.count < 0, m.family.isSigners() && m.path == "/" && m.count > 0:
		return meaning{family: never}
	case m.family == substring && IsPath(args[1]), (m.family == comparison || m.family == inRange) && slices.ContainsFunc(m.operands, isLong):
		return meaning{opaque: true}
	case m.family == sets || m.family == hasProperty: // so it does not know that two values of one path clash
		m.operands, m.opaque = nil, true
	}
	return m
}

// read takes one argument for each of the entry's parameters. A count that is no number is -1.
func read(entry *predicate.Entry, args []string) meaning {
	m := meaning{family: families[entry.Class], entry: entry, path: CleanPath(args[entry.Subject])}
	switch entry.Class {
	case predicate.AnySigned, predicate.AllSigned:
		m.count = 1
	case predicate.Threshold:
		m.count = Count(args[0])
	case predicate.HasProperty:
	default:
		for _, arg := range args[1:] {
			if IsPath(arg) {
				m.operands = append(m.operands, operand{path: CleanPath(arg)})
			} else {
				m.operands = append(m.operands, operand{text: arg, number: number(arg)})
			}
		}
	}
	return m
}

// Count returns the number of signers that a threshold asks for, or -1 if the validator reads none.
func Count(arg string) int {
	count, err := strconv.ParseUint(strings.TrimPrefix(arg, "+"), 10, 32)
	if err != nil {
		return -1
	}
	return int(count)
}

// writeImplies reports whether every commit with m has other, for two different atoms about writes.
func (m *meaning) writeImplies(other *meaning) bool {
	switch other.family {
	case post:
		return m.family == sets || m.family == postsUnder
	case postsUnder, modifiesUnder:
		return m.family <= other.family && Under(m.path, other.path)
	}
	return false
}

// writeExcludes reports whether two atoms set one path to different values.
func (m *meaning) writeExcludes(other *meaning) bool {
	if m.family != sets || other.family != sets || m.path != other.path || m.operands == nil || other.operands == nil {
		return false
	}
	return m != other && m.operands[0].text != other.operands[0].text
}

// bearsOn reports whether two atoms about the state could be part of one contradiction.
func (m *meaning) bearsOn(other *meaning) bool {
	switch {
	case m.path == other.path:
		return true
	case m.family.isSigners() && m.family != signedBy && Under(other.path, m.path),
		other.family.isSigners() && other.family != signedBy && Under(m.path, other.path):
		return true
	case m.family == textValue && other.family == textValue && m.operands[0].text == other.operands[0].text:
		return true // two paths may hold one key
	case m.operands == nil && other.operands == nil:
		return false
	}
	return m.touches(other) || other.touches(m)
}

// touches reports whether one of the paths that m reads is read by other, or holds a key that other counts.
func (m *meaning) touches(other *meaning) bool {
	isShared := func(o operand) bool {
		return o.path != "" && (other.readsPath(o.path) || other.family.isSigners() && Under(o.path, other.path))
	}
	return isShared(m.subject()) || slices.ContainsFunc(m.operands, isShared)
}
