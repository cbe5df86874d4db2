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

func (f family) isWrite() bool   { return sets <= f && f <= post }
func (f family) isData() bool    { return exists <= f && f <= substring }
func (f family) isSigners() bool { return signedBy <= f && f <= allSigned }

// readsState reports whether a family takes more than pairs of labels to decide.
func (f family) readsState() bool { return f >= exists }

// fact is an atom as a theory reads it.
type fact struct {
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

// reads returns the stored paths that a fact about data depends on.
func (f *fact) reads() []string {
	paths := []string{f.path}
	for _, o := range f.operands {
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
func readStandard(label syntax.Label) fact {
	entry, args := predicate.Of(label.Name.Text), Values(label)
	if entry.Name == "POST" && len(args) == 0 {
		return fact{family: post}
	}
	if int(entry.Class) >= len(families) || entry.Class == predicate.None || len(args) != len(entry.Params) || !IsPath(args[entry.Subject]) {
		return fact{}
	}
	f := read(entry, args)
	isNumberless := func(o operand) bool { return o.path == "" && o.number == nil }
	switch {
	case f.family == sets && (hasTerm(label.Args) || entry.Class != predicate.Sets || IsPath(args[1])):
		f.operands = nil // the value is not known
	case hasTerm(label.Args), f.family == signedBy && !entry.Fits(args), f.count < 0, f.family == substring && IsPath(args[1]),
		(f.family == comparison || f.family == inRange) && slices.ContainsFunc(f.operands, isNumberless):
		return fact{}
	}
	return f
}

// readNetwork reads a label as the validator's theory does, which takes for false whatever the validator does not evaluate.
func readNetwork(label syntax.Label) fact {
	entry, args := predicate.Of(label.Name.Text), Values(label)
	switch {
	case len(args) == 0:
		return readStandard(label)
	case entry.Class == predicate.Attests:
		return fact{family: attests, path: CleanPath(args[0])}
	case int(entry.Class) >= len(families): // it has no declared arguments, so wrong ones are not seen either
		return fact{opaque: true}
	case entry.Class == predicate.Sets && len(args) == 1: // only its path is declared
		args = append(args, "")
	}
	if !entry.Fits(args) {
		return fact{family: never}
	}
	args = args[:len(entry.Params)]
	f := read(entry, args)
	isLong := func(o operand) bool { return o.path == "" && !IsExact(o.text) }
	switch {
	case f.count < 0, f.family.isSigners() && f.path == "/" && f.count > 0:
		return fact{family: never}
	case f.family == substring && IsPath(args[1]), (f.family == comparison || f.family == inRange) && slices.ContainsFunc(f.operands, isLong):
		return fact{opaque: true}
	case f.family == sets || f.family == hasProperty: // so it does not know that two values of one path clash
		f.operands, f.opaque = nil, true
	}
	return f
}

// read takes one argument for each of the entry's parameters. A count that is no number is -1.
func read(entry *predicate.Entry, args []string) fact {
	f := fact{family: families[entry.Class], entry: entry, path: CleanPath(args[entry.Subject])}
	switch entry.Class {
	case predicate.AnySigned, predicate.AllSigned:
		f.count = 1
	case predicate.Threshold:
		f.count = Count(args[0])
	case predicate.HasProperty:
	default:
		for _, arg := range args[1:] {
			if IsPath(arg) {
				f.operands = append(f.operands, operand{path: CleanPath(arg)})
			} else {
				f.operands = append(f.operands, operand{text: arg, number: number(arg)})
			}
		}
	}
	return f
}

// Count returns the number of signers that a threshold asks for, or -1 if the validator reads none.
func Count(arg string) int {
	count, err := strconv.ParseUint(strings.TrimPrefix(arg, "+"), 10, 32)
	if err != nil {
		return -1
	}
	return int(count)
}

// writeImplies reports whether every commit with f has g, for two different atoms about writes.
func (f *fact) writeImplies(g *fact) bool {
	switch g.family {
	case post:
		return f.family == sets || f.family == postsUnder
	case postsUnder, modifiesUnder:
		return f.family <= g.family && Under(f.path, g.path)
	}
	return false
}

// writeExcludes reports whether two atoms set one path to different values.
func (f *fact) writeExcludes(g *fact) bool {
	if f.family != sets || g.family != sets || f.path != g.path || f.operands == nil || g.operands == nil {
		return false
	}
	return f != g && f.operands[0].text != g.operands[0].text
}

// bearsOn reports whether two facts about the state could be part of one contradiction.
func (f *fact) bearsOn(g *fact) bool {
	switch {
	case f.path == g.path:
		return true
	case f.family.isSigners() && f.family != signedBy && Under(g.path, f.path),
		g.family.isSigners() && g.family != signedBy && Under(f.path, g.path):
		return true
	case f.family == textValue && g.family == textValue && f.operands[0].text == g.operands[0].text:
		return true // two paths may hold one key
	case f.operands == nil && g.operands == nil:
		return false
	}
	return slices.ContainsFunc(f.reads(), func(path string) bool {
		return slices.Contains(g.reads(), path) || g.family.isSigners() && Under(path, g.path)
	}) || f.family.isSigners() && slices.ContainsFunc(g.reads(), func(path string) bool { return Under(path, f.path) })
}
