package lint

import (
	"encoding/json"
	"math/big"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// This file has the lints for what the validator accepts, and then reads otherwise than its author would think.

// trailingSlash reports a path that ends in a slash, and whether there is one.
func (l *linter) trailingSlash(label *syntax.Label, entry predicate.Entry) bool {
	for i, arg := range label.Args[:min(len(label.Args), len(entry.Params))] {
		if entry.Params[i].Kind&predicate.Path == 0 || !theory.IsPath(arg.Text) || !strings.HasSuffix(arg.Text, "/") {
			continue
		}
		if !l.admit(trailingSlash) {
			return true
		}
		effect := "is true of no commit, so a rule about it guards nothing"
		if label.Negative {
			effect = "is true of every commit, so it forbids nothing"
		}
		f := l.report(trailingSlash, arg.Range, "to the validator, nothing lies under a path that ends in a slash: %s %s", brief(label.String()), effect)
		arg.Text = strings.TrimRight(arg.Text, "/")
		if arg.Text == "" {
			f.Message += "; name each folder that you mean"
		} else {
			f.fix("Remove the slash, so that it covers "+brief(arg.Text), replace(arg.Range, arg.String()))
		}
		return true
	}
	return false
}

// literals looks at the values in a call whose arguments are all of the right kind.
func (l *linter) literals(label *syntax.Label, entry predicate.Entry) {
	switch entry.Class {
	case predicate.Attests:
		l.oracle(label)
	case predicate.Sets:
		l.keySpelling(label)
		l.numberSpelling(label)
	case predicate.TextEquals:
		l.keySpelling(label)
	case predicate.Substring:
		l.needle(label)
	case predicate.Comparison, predicate.InRange:
		for _, bound := range label.Args[1:] {
			l.longNumber(bound)
		}
	}
}

func (l *linter) oracle(label *syntax.Label) {
	switch oracle := label.Args[0]; {
	case len(label.Args) == 2 && l.admit(uncheckedOracle):
		l.report(uncheckedOracle, label.Range, "without a third argument the validator compares neither the oracle nor the claim, "+
			"so anybody's attestation of anything meets this").
			fix(`Require the value "true", so that the attestation is checked`, insert(label.Args[1].Range.End, `, "true"`))
	case len(label.Args) > 2 && !commit.IsOracle(oracle.Text) && l.admit(neverHolds):
		oracle.Text = "/oracles" + oracle.Text[strings.LastIndexByte(oracle.Text, '/'):]
		l.report(neverHolds, label.Range, "%s never holds on a real commit: the validator takes attestations only from keys under /oracles", brief(label.Atom())).
			fix("Change to the path "+brief(oracle.Text)+", here only", replace(oracle.Range, oracle.String()))
	}
}

func (l *linter) keySpelling(label *syntax.Label) {
	literal := label.Args[1]
	if !strings.HasSuffix(label.Args[0].Text, ".id") || string(commit.KeyOf(literal.Text)) == literal.Text || !l.admit(keySpelling) {
		return
	}
	l.report(keySpelling, literal.Range, "the validator rewrites every key at an .id path to its Modality ID before it compares, "+
		"so this spelling never matches").
		fix("Write the same key as a Modality ID", replace(literal.Range, `"`+string(commit.KeyOf(literal.Text))+`"`))
}

// numberSpelling finds a number that sets compares as text with one that is always printed otherwise.
func (l *linter) numberSpelling(label *syntax.Label) {
	literal := label.Args[1]
	if !strings.HasSuffix(label.Args[0].Text, ".num") || !predicate.IsDecimal(theory.Value(literal)) {
		return
	}
	if printed := commit.Reprint(json.Number(theory.Value(literal))).String(); printed != theory.Value(literal) && printed != "" && l.admit(neverHolds) {
		l.report(neverHolds, label.Range, "%s never holds on a real commit: the validator compares texts, and prints that number as %s", brief(label.Atom()), printed).
			fix("Change to "+printed+", which real commits can satisfy", replace(literal.Range, `"`+printed+`"`))
	}
}

const opaqueEffect = "so it clashes with no other label, and no diamond counts an edge that has it"

// opaque returns the kind for a label that only the validator's theory stumbles over.
func (l *linter) opaque() kind {
	if l.Theory == check.Network {
		return opaqueLabel
	}
	return opaqueLabel.asHint()
}

func (l *linter) needle(label *syntax.Label) {
	switch needle := label.Args[1]; {
	case theory.IsPath(needle.Text) && l.admit(l.opaque()):
		l.report(l.opaque(), needle.Range, "this is read as text and not as a path, and the validator cannot reason about a text that starts with a slash, %s", opaqueEffect)
	case strings.HasSuffix(label.Args[0].Text, ".id") && strings.HasPrefix(needle.Text, "12D3KooW") && l.admit(keySpelling):
		l.report(keySpelling, needle.Range, "the validator rewrites every key at an .id path to its Modality ID before it compares, so no key has this part")
	}
}

func (l *linter) longNumber(bound syntax.Arg) {
	written := theory.Value(bound)
	if theory.IsPath(written) || theory.IsExact(written) || !l.admit(l.opaque()) {
		return
	}
	f := l.report(l.opaque(), bound.Range, "the validator cannot reason about a number with more than %d significant digits, %s", theory.ExactDigits, opaqueEffect)
	if value := theory.Decimal(written); value != nil {
		rounded, _ := new(big.Rat).SetString(new(big.Float).SetPrec(256).SetRat(value).Text('e', theory.ExactDigits-1))
		if places, _ := rounded.FloatPrec(); theory.IsExact(rounded.FloatString(places)) {
			f.fix("Round it to "+rounded.FloatString(places)+", which moves the bound", replace(bound.Range, rounded.FloatString(places)))
		}
	}
}

// surprisingStart finds a model that starts elsewhere than a reader from the top would think.
func (l *linter) surprisingStart(model *syntax.Model, start int) {
	name := model.States[start]
	for _, initial := range model.Initials {
		if int(initial.Index) != start && l.admit(surprisingStart) {
			l.report(surprisingStart, initial.Range(), "of several initial states the last one counts, so this model starts at %s", name).
				fix("Change to "+name+sameMeaning, replace(initial.Range(), name))
		}
	}
	if len(model.Initials) > 0 || len(model.Parts) == 0 {
		return
	}
	if seeming := model.States[check.FirstSource(model, nil)]; seeming != name && l.admit(surprisingStart) {
		first := min(model.Edges[0].Range.Start, model.Parts[0].Range.Start)
		initial := func(state string) diag.Edit { return insert(first, "initial "+state+model.GapBefore(first)) }
		l.report(surprisingStart, model.Head(), "the validator looks for the start among the edges of parts first, so this model starts at %s and not at %s", name, seeming).
			fix("Start at "+seeming, initial(seeming)).fix("Say that it starts at "+name+sameMeaning, initial(name))
	}
}
