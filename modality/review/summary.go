package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/readout"
	"github.com/synthls/synthls/modality/scenario"
	"github.com/synthls/synthls/modality/syntax"
	"github.com/synthls/synthls/modality/witness"
)

// Summary says in plain text what came of the review.
func (r *Review) Summary() string {
	if r.subject.OtherRules == nil {
		return r.findingsInWords()
	}
	return r.findingsInWords() + " These are only some of the contract's rules: those of " +
		english.Some(namesOf(r.subject.OtherRules, func(f File) string { return f.Name })) + " were left out."
}

func namesOf(files []File, name func(File) string) []string {
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = name(file)
	}
	return names
}

func (r *Review) findingsInWords() string {
	switch {
	case r.obstacle != "":
		return r.obstacle
	case r.Search == nil:
		return r.tally()
	case r.Search.Outcome == witness.NoWitness:
		return "No satisfying witness found by bounded μ-calculus search. " + r.Search.Summary()
	case r.Search.Outcome == witness.OutOfTime || r.Outcome == NotRun:
		return r.Search.Summary()
	}
	return r.Search.Summary() + " " + r.tally()
}

func (r *Review) tally() string {
	counts, models := map[check.Verdict]int{}, map[*syntax.Model]bool{}
	for _, result := range r.Results {
		if result.Passes() {
			counts[check.Holds]++
		} else {
			counts[result.Verdict]++
		}
		models[result.Model] = true
	}
	var parts []string
	for _, verdict := range []check.Verdict{check.Fails, check.Undecided, check.Holds} {
		if counts[verdict] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[verdict], readout.Verdicts(verdict, counts[verdict])))
		}
	}
	onModels := ""
	if len(models) > 1 {
		onModels = " on " + english.Count(len(models), "model")
	}
	checked := slices.DeleteFunc(slices.Clone(r.analysis.Rules), func(rule *analysis.Rule) bool { return rule.Verdicts == nil })
	tally := "No formula was checked."
	if len(checked) > 0 {
		tally = fmt.Sprintf("Checked %s: %s.", english.Count(len(checked), "formula")+onModels, english.And(parts))
	}
	tally += r.gaps()
	if refusal := r.refusal(); refusal != nil {
		tally += fmt.Sprintf(" The validator would refuse the contract: %s.", refusal.Message)
	}
	tally += r.testTally()
	if r.Conflict != nil {
		tally += fmt.Sprintf(" No model of at most %d states satisfies %s: the rules conflict, or need a larger one.",
			witness.DefaultMaxStates, english.And(abridged(analysis.Titles(r.Conflict))))
	}
	if unchecked := r.addedRules(); unchecked > 0 {
		tally += " Not checked: " + english.Count(unchecked, "add_rule formula") + " in a contract block."
	}
	return tally + r.emptyRules()
}

// testTally says how many tests pass, and why the first that does not fails to.
func (r *Review) testTally() (words string) {
	if len(r.Tests) > 0 {
		failing := slices.DeleteFunc(slices.Clone(r.Tests), func(run scenario.Run) bool { return run.Passed })
		words = fmt.Sprintf(" %d of %s passed.", len(r.Tests)-len(failing), english.Count(len(r.Tests), "test"))
	}
	if problem := r.problem(analysis.Tests, analysis.Texts); problem != nil {
		words += " " + problem.String() + "."
	}
	return words
}

// gaps has a sentence for each file whose rules lack a verdict.
func (r *Review) gaps() string {
	var sentences []string
	for _, problem := range r.Problems {
		if problem.Topic == analysis.Coverage {
			sentences = append(sentences, " "+problem.File.Name+": "+problem.Message+".")
		}
	}
	if extra := len(sentences) - maxListed; extra > 0 {
		sentences = append(sentences[:maxListed], fmt.Sprintf(" So it is with %d more.", extra))
	}
	return strings.Join(sentences, "")
}

// emptyRules has a sentence for each rule that gets no verdict because it has no formula.
func (r *Review) emptyRules() string {
	var sentences strings.Builder
	for _, file := range r.authored() {
		for _, rule := range file.Tree.Rules {
			if len(rule.Formulas) == 0 {
				sentences.WriteString(" Rule " + rule.Title() + " has no formula.")
			}
		}
	}
	return sentences.String()
}

// addedRules counts the formulas of contract blocks. They bind from a commit of the log on, so they get no verdict.
func (r *Review) addedRules() (count int) {
	for _, file := range r.authored() {
		count += len(file.Tree.AllFormulas()) - len(file.Tree.Formulas)
	}
	return count
}
