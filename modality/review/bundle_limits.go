package review

import (
	"maps"
	"slices"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/markdown"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/witness"
)

// This file writes the sections about what the review leaves unproved.

func (b *bundle) assumptions() {
	b.item("An edge stands for every commit that fits its labels: what it does not mention is free.")
	switch b.Theory() {
	case check.Opaque:
		b.item("Labels are compared under the `opaque` theory, which knows only that `+p` excludes `-p`.")
	case check.Network:
		b.item("Rules are judged under the `network` theory, as Modality's validator judges them, from where each binds.")
	default:
		b.item("Labels are compared under the `standard` theory, which knows how the standard predicates bear on each " +
			"other: for one, a path cannot be set to two values at once.")
	}
	b.item("Whether a predicate is true of a real commit is decided when that commit is validated, not here.")
	var external []string
	for _, call := range slices.Sorted(maps.Keys(vocabularyOf(b.formulas()).external)) {
		external = append(external, markdown.Code(call))
	}
	if external != nil {
		b.item("Evidence from outside the contract has to be trusted for %s.", english.And(external))
	}
	if slices.ContainsFunc(b.notes, func(n notes) bool { return n.Assumptions != nil }) {
		b.item("Everything under Source Assumptions is taken on trust.")
	}
}

func (b *bundle) knownGaps() {
	b.item("Nothing proves that the formulas are all that the source text means, or that the source text is complete.")
	b.item("`eventually`, `next` and `until` say what can happen on some path. They oblige nobody to do it.")
	switch {
	case b.Search == nil:
	case b.Search.Kept:
		b.item("The existing model was kept, so the bounded explicit-state μ-calculus search did not run.")
	case b.Search.Permissive:
		b.item("The witness was built to allow what the rules allow, without the bounded explicit-state μ-calculus search. " +
			"Whatever no rule forbids is open to anyone.")
	case b.Search.Outcome == witness.Found:
		b.item("The witness comes from a bounded explicit-state μ-calculus search of up to %s. "+
			"Other models satisfy the same rules, and some may allow more.", english.Count(b.Search.MaxStates, "state"))
	case b.Search.Outcome == witness.NoWitness:
		b.item("The bounded explicit-state μ-calculus search covers models of up to %s; a larger one may exist. "+
			"Revise the rules, write a model yourself, or raise `--max-states`.", english.Count(b.Search.MaxStates, "state"))
	default:
		b.item("The bounded explicit-state μ-calculus search did not finish, so a witness of up to %s may exist. "+
			"Write a model yourself or, if time ran out, raise `--timeout`.", english.Count(b.Search.MaxStates, "state"))
	}
	if b.obstacle != "" {
		b.item("The bounded explicit-state μ-calculus search did not start.")
	}
	if !b.synthesized {
		b.item("The verdicts are about the models shown here. " +
			"No witness from the bounded explicit-state μ-calculus search stands in for them.")
	}
	if b.has(check.HoldsAfterFirstCommit) {
		b.item("The rules come with the first commit. A rule does not bind that commit, which may break it.")
	}
	if b.subject.At != "" {
		b.item("The verdicts are for state %s only.", markdown.Code(b.subject.At))
	}
	for _, file := range b.authored() {
		if tree := file.Tree; len(tree.Contracts)+len(tree.CommitRules) > 0 {
			b.item("The `contract` and `rule_for_this_commit` blocks of %s take no part in this review.", markdown.Code(file.Name))
		}
	}
	for _, file := range slices.Concat(b.subject.OtherRules, b.subject.Neighbours) {
		if !slices.Contains(b.recorded, file.Link) { // Read relies on the form of this line
			b.item("Left out: %s belongs with these rules, but was not part of this review.", file.mention())
		}
	}
}
