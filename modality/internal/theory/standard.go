package theory

import (
	"math/big"
	"strings"

	"github.com/synthls/synthls/modality/syntax"
)

// family is what the standard theory knows an atom to be about. Within the writes, each implies the next.
type family uint8

const (
	unrelated family = iota
	sets
	postsUnder
	modifiesUnder
	post
	someSigned // a signature predicate that shows a key at or under its path to have signed
	anySigned
	textValue
	boolValue
	numberIn
)

// fact is an atom as the standard theory reads it.
type fact struct {
	family    family
	path      string
	value     string // of sets, textValue and boolValue
	literal   bool   // value is known, and not a reference to something else
	low, high bound  // of numberIn
}

// bound is one end of an interval. It is infinite without a value.
type bound struct {
	value  *big.Rat
	strict bool
}

func read(name string, args []syntax.Arg) fact {
	switch {
	case name == "POST" && len(args) == 0:
		return fact{family: post}
	case name == "threshold" && len(args) == 2 && isFixedPath(args[1]):
		if n := number(args[0]); n != nil && n.Cmp(big.NewRat(1, 1)) >= 0 {
			return fact{family: someSigned, path: args[1].Text}
		}
	case len(args) == 1 && isFixedPath(args[0]):
		return readUnary(name, args[0].Text)
	case len(args) == 2 && isFixedPath(args[0]) && (name == "sets" || name == "text_eq"):
		return readValue(name, args)
	case len(args) > 1 && isFixedPath(args[0]):
		return readComparison(name, args[0].Text, args[1:])
	}
	return fact{}
}

func isFixedPath(arg syntax.Arg) bool { return isPath(arg) && !strings.Contains(arg.Text, "$") }

func readUnary(name, path string) fact {
	f := fact{path: path}
	switch name {
	case "sets":
		f.family = sets
	case "post_to_path":
		f.family = postsUnder
	case "modifies":
		f.family = modifiesUnder
	case "signed_by":
		if strings.HasSuffix(path, ".id") {
			f.family = someSigned
		}
	case "all_signed":
		f.family = someSigned
	case "any_signed":
		f.family = anySigned
	case "bool_true", "bool_false":
		f.family, f.value, f.literal = boolValue, name, true
	}
	return f
}

func readValue(name string, args []syntax.Arg) fact {
	value := args[1]
	f := fact{family: textValue, path: args[0].Text, value: value.Text, literal: !isPath(value) && len(value.Args) == 0}
	if name == "sets" {
		f.family = sets
	}
	return f
}

func readComparison(name, path string, limits []syntax.Arg) fact {
	f := fact{family: numberIn, path: path}
	first, last := number(limits[0]), number(limits[len(limits)-1])
	switch {
	case first == nil || last == nil:
		return fact{}
	case name == "amount_in_range" && len(limits) == 2, name == "num_eq" && len(limits) == 1:
		f.low.value, f.high.value = first, last
	case len(limits) == 1 && (name == "num_gt" || name == "num_gte"):
		f.low = bound{first, name == "num_gt"}
	case len(limits) == 1 && (name == "num_lt" || name == "num_lte"):
		f.high = bound{first, name == "num_lt"}
	default:
		return fact{}
	}
	return f
}

// implies reports whether every commit with f has g, for two different atoms. It is transitive as it stands, so no
// clause depends on which other atoms a contract happens to mention.
func (f *fact) implies(g *fact) bool {
	switch g.family {
	case post:
		return f.family == sets || f.family == postsUnder
	case postsUnder, modifiesUnder:
		return sets <= f.family && f.family <= g.family && under(f.path, g.path)
	case anySigned:
		return (f.family == someSigned || f.family == anySigned) && under(f.path, g.path)
	case numberIn:
		return f.family == numberIn && f.path == g.path && f.low.within(g.low, +1) && f.high.within(g.high, -1)
	}
	return false
}

// excludes reports whether no commit has both f and g, which may be the same atom.
func (f *fact) excludes(g *fact) bool {
	if f.family != g.family || f.path != g.path {
		return false
	}
	if f.family == numberIn {
		return gap(f.high, g.low) || gap(g.high, f.low) || gap(f.high, f.low) || gap(g.high, g.low)
	}
	return f != g && f.literal && g.literal && f.value != g.value
}

// under reports whether path is parent or lies below it, by whole segments.
func under(path, parent string) bool {
	rest, found := strings.CutPrefix(path, strings.TrimRight(parent, "/"))
	return found && (rest == "" || rest[0] == '/')
}

// within reports whether b is at least as tight as outer. Inwards is +1 for lower bounds and -1 for upper ones.
func (b bound) within(outer bound, inwards int) bool {
	if b.value == nil || outer.value == nil {
		return outer.value == nil
	}
	order := b.value.Cmp(outer.value) * inwards
	return order > 0 || order == 0 && (b.strict || !outer.strict)
}

// gap reports whether no number is both up to high and from low.
func gap(high, low bound) bool {
	if high.value == nil || low.value == nil {
		return false
	}
	order := high.value.Cmp(low.value)
	return order < 0 || order == 0 && (high.strict || low.strict)
}
