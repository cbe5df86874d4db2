package check

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// Harm is how much an added label takes from an edge's author.
type Harm int

// The kinds of label, the mildest first. Forbidding a move that the edge never named takes nothing, whereas a second
// signature takes the edge from the party whom it was written for.
const (
	ChangesNothing Harm = iota // the edge's own labels imply it, which the validator does not know
	ForbidsMove
	AsksSignature
	NarrowsData // or the amount, the receiver or the value of a move that the edge names
	AsksAnotherSigner
	RefusesSigner
	RequiresMove // or forbids the one that the edge is for
)

// harmOf classifies a label that is added to an edge with none.
func harmOf(added syntax.Label) Harm {
	class := predicate.Of(added.Name.Text).Class
	switch isSignature := class.IsSignature() || class == predicate.Attests; {
	case isSignature && added.Negative:
		return RefusesSigner
	case isSignature:
		return AsksSignature
	case class.IsData():
		return NarrowsData
	case added.Negative:
		return ForbidsMove
	}
	return RequiresMove
}

// HarmOn classifies a label that is added to an edge with some labels of its own.
func HarmOn(own []syntax.Label, added syntax.Label, t Theory) Harm {
	harm := harmOf(added)
	switch {
	case t == Network && implies(own, added):
		return ChangesNothing
	case harm == AsksSignature && slices.ContainsFunc(own, func(label syntax.Label) bool { return harmOf(label) == AsksSignature }):
		return AsksAnotherSigner
	case harm == ForbidsMove && added.Name.Text == "SEND" && slices.ContainsFunc(own, limitsSending):
		return RequiresMove // the ban would take away what the edge is for
	case harm == RequiresMove && slices.ContainsFunc(own, func(label syntax.Label) bool { return narrows(added, label) }):
		return NarrowsData
	}
	return harm
}

func limitsSending(label syntax.Label) bool {
	class := predicate.Of(label.Name.Text).Class
	return !label.Negative && (class == predicate.Sent || class == predicate.SentTo)
}

// narrows reports whether a positive label only says more about the move that another names.
func narrows(added, named syntax.Label) bool {
	class, namedClass := predicate.Of(added.Name.Text).Class, predicate.Of(named.Name.Text).Class
	switch {
	case named.Negative:
		return false
	case limitsSending(added):
		return named.Name.Text == "SEND" || limitsSending(named)
	}
	return class.Writes() && namedClass.Writes() && len(added.Args) > 0 && len(named.Args) > 0 &&
		theory.Under(added.Args[0].Text, named.Args[0].Text)
}

// implies reports whether a label is true of every real commit that meets some others.
func implies(own []syntax.Label, added syntax.Label) bool {
	if slices.ContainsFunc(own, func(label syntax.Label) bool { return boundImplies(label, added) }) {
		return true
	}
	if theory.Placeholders(added) != nil {
		return false
	}
	// This is asked for every failing edge, so labels that cannot matter are not read. A deed follows only from others
	// with the same sign, except that to set one value denies setting another.
	anySign := !isAboutDeed(added) || predicate.Of(added.Name.Text).Class == predicate.Sets
	own = slices.DeleteFunc(slices.Clone(own), func(label syntax.Label) bool {
		return isAboutDeed(label) != isAboutDeed(added) || !anySign && label.Negative != added.Negative
	})
	if len(own) == 0 && isAboutDeed(added) {
		return false
	}
	table := theory.New(Standard)
	return table.Entails(table.Literals(own), table.Literal(added))
}

func isAboutDeed(label syntax.Label) bool {
	return len(label.Args) == 0 || predicate.Of(label.Name.Text).Class.Writes()
}

// boundImplies is for two limits on the amount of one asset, which no theory relates.
func boundImplies(own, added syntax.Label) bool {
	entry, other := predicate.Of(own.Name.Text), predicate.Of(added.Name.Text)
	if own.Negative || entry.Class != predicate.Sent || other.Class != predicate.Sent || len(own.Args) != 2 || len(added.Args) != 2 ||
		own.Args[0].Text != added.Args[0].Text {
		return false
	}
	bound, isWhole := new(big.Int).SetString(own.Args[1].Text, 10)
	otherBound, isOtherWhole := new(big.Int).SetString(added.Args[1].Text, 10)
	if !isWhole || !isOtherWhole {
		return false
	}
	for _, near := range []*big.Int{bound, otherBound} {
		for _, step := range []int64{-1, 0, 1} {
			amount := new(big.Int).Add(near, big.NewInt(step))
			if amount.Sign() >= 0 && entry.Order.Admits(amount.Cmp(bound)) && other.Order.Admits(amount.Cmp(otherBound)) == added.Negative {
				return false
			}
		}
	}
	return true
}

// Consequence says what a label rules out once it is added to an edge with some labels of its own.
func Consequence(own []syntax.Label, added syntax.Label, t Theory) string {
	switch harm := harmOf(added); {
	case HarmOn(own, added, t) == ChangesNothing:
		return "this rules out nothing, and only helps the validator"
	case harm == ForbidsMove:
		return "no commit on this edge can then " + verb(added)
	case harm == RefusesSigner:
		return "this edge then refuses commits with that signature"
	case harm == NarrowsData:
		return fmt.Sprintf("this edge is then closed while %s is %t", added.Atom(), added.Negative)
	}
	return "every commit on this edge then needs it"
}
