package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/readout"
)

// Outcome is what is said of a contract as a whole.
type Outcome string

// The outcomes.
const (
	// Passed says that every rule holds, the validator would accept the files, and every test ran and passed.
	Passed Outcome = "passed"
	// Failed says that one of those is known to be false.
	Failed Outcome = "failed"
	// Undecided says neither.
	Undecided Outcome = "undecided"
)

// Report has the one outcome of a contract.
type Report struct {
	Outcome Outcome
	// Problems are all that keep it from passing. Those that make it fail come first.
	Problems []Problem
}

// Problem is a finding that keeps a contract from passing.
type Problem struct {
	Finding
	// Doubt says that it leaves something unknown, and refutes nothing.
	Doubt bool
	// Verdict is set if the problem is one.
	Verdict *Verdict
}

// Report judges the contract. If ctx ends, the outcome is undecided.
func (a *Analysis) Report(ctx context.Context) Report {
	report := a.report.get(ctx, func() Report {
		problems := a.problemsBeforeTests(ctx)
		tests := a.testProblems(ctx, newReport(problems).Outcome == Undecided)
		return newReport(slices.Concat(problems, tests, a.lackOfRules()))
	})
	if ctx.Err() != nil {
		return Report{Outcome: Undecided}
	}
	return report
}

// CodeNoRule marks the problem of a contract without a formula. It proves nothing, so it must not count as a pass.
const CodeNoRule = "modality/no-rule"

func (a *Analysis) lackOfRules() []Problem {
	if len(a.Rules) > 0 {
		return nil
	}
	finding := diag.New(diag.Info, CodeNoRule, diag.Range{}, "there is no rule to check")
	return []Problem{{Finding: Finding{cmp.Or(a.home(), logFolder), finding, Coverage}, Doubt: true}}
}

// logFolder stands for a contract that has no file.
var logFolder = Parse(Identity{Name: project.LogFolder}, "")

func newReport(problems []Problem) Report {
	failures := slices.DeleteFunc(slices.Clone(problems), func(p Problem) bool { return p.Doubt })
	doubts := slices.DeleteFunc(slices.Clone(problems), func(p Problem) bool { return !p.Doubt })
	report := Report{Outcome: Passed, Problems: slices.Concat(failures, doubts)}
	if len(failures) > 0 {
		report.Outcome = Failed
	} else if len(doubts) > 0 {
		report.Outcome = Undecided
	}
	return report
}

// Only returns the report as it would be with just some of its problems.
func (r Report) Only(counts func(Problem) bool) Report {
	if r.Outcome != Passed && r.Problems == nil { // it was cut short
		return r
	}
	return newReport(slices.DeleteFunc(slices.Clone(r.Problems), func(p Problem) bool { return !counts(p) }))
}

// Binding returns the report without the queries of a file that stands alone, which is no contract.
func (r Report) Binding() Report {
	return r.Only(func(p Problem) bool { return p.Topic != Queries || p.Severity == diag.Error })
}

// Summary says in one sentence what the outcome is, and why.
func (r Report) Summary() string {
	switch {
	case r.Outcome == Passed:
		return "The contract passes."
	case r.Problems == nil:
		return "The contract has not been judged."
	}
	cause := r.Problems[0].Message
	if v := r.Problems[0].Verdict; v != nil {
		cause = fmt.Sprintf("%s %s on model %s", v.Rule.Title, readout.Verdict(v.Verdict), v.Model.Title())
	}
	words := "The contract does not pass: " + cause
	if r.Outcome == Undecided {
		words = "The contract is undecided: " + cause
	}
	if len(r.Problems) > 1 {
		words += " (and " + english.Count(len(r.Problems)-1, "more problem") + ")"
	}
	if strings.HasSuffix(words, "?") {
		return words
	}
	return words + "."
}

// problemsBeforeTests goes by the verdicts themselves, as their findings are abridged, and shown in two files each.
func (a *Analysis) problemsBeforeTests(ctx context.Context) []Problem {
	return a.testing.obstacles.get(ctx, func() (problems []Problem) {
		found := a.collect(ctx, func(pass Pass) bool {
			return !pass.Advisory && !slices.Contains([]Topic{Verdicts, Queries, Tests}, pass.Topic)
		})
		for _, finding := range found {
			if finding.Severity == diag.Error || finding.Code == codeNoModel {
				problems = append(problems, Problem{Finding: finding, Doubt: finding.Topic == Coverage})
			}
		}
		if a.Validated && len(a.Files()) == 0 && a.Log != nil && a.Log.Err != nil {
			problems = append(problems, Problem{Finding: Finding{logFolder, a.logFinding(diag.Range{}), Validator}})
		}
		for _, v := range a.Verdicts {
			if !v.Passes() {
				problems = append(problems, a.problemOf(v))
			}
		}
		return problems
	})
}

func (a *Analysis) problemOf(v *Verdict) Problem {
	finding := diag.New(diag.Error, codeUndecided, v.Formula.Head(), "%s", v.doubt())
	if v.Verdict == check.Fails {
		finding.Code, finding.Message = CodeViolated, fmt.Sprintf("%s fails on model %s: %s", v.Rule.Title, v.Model.Title(), v.Message)
	}
	problem := Problem{Finding: Finding{v.Rule.File, finding, Verdicts}, Doubt: v.Verdict != check.Fails, Verdict: v}
	if v.Rule.Query {
		problem.Topic, problem.Severity = Queries, a.querySeverity()
	}
	return problem
}
