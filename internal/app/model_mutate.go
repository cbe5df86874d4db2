package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/internal/write"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/scenario"
)

// MutateRequest asks which changes to a contract its tests would miss.
type MutateRequest struct {
	Snapshot *workspace.Snapshot
	// Path is the contract's folder, or one of its files.
	Path string
	// Write adds the missing tests to the contract's tests/mutants.test.json, and SaveTest to another file.
	Write    bool
	SaveTest string
	// Confirm, if set, is shown the report before any test is written.
	Confirm func(*MutateReport) bool
}

// MutateReport is what became of each change.
type MutateReport struct {
	// Mutants counts all the changes. Each is in one of the three lists.
	Mutants   int            `json:"mutants"`
	Unnoticed []MutantReport `json:"unnoticed"`
	Harmless  []MutantReport `json:"harmless"`
	Noticed   []MutantReport `json:"noticed"`
	// TestFile is where the missing tests go.
	TestFile string        `json:"test_file,omitempty"`
	Write    *write.Result `json:"write,omitempty"`
}

// MutantReport is one change.
type MutantReport struct {
	Place  string        `json:"place"`
	Change string        `json:"change"`
	Rule   string        `json:"rule,omitempty"`
	Fate   analysis.Fate `json:"fate"`
	// By is the test or the rule that notices it.
	By string `json:"by,omitempty"`
	// Commits are those of a test that would, if one was found.
	Commits []scenario.Commit `json:"commits,omitempty"`

	deletesRule bool
}

// Mutate deletes or weakens each rule and label in turn, and writes the tests that are missing if asked to.
func (a *App) Mutate(ctx context.Context, request MutateRequest) (*MutateReport, error) {
	analysed, err := a.analyzeAt(ctx, request.Snapshot, request.Path)
	if err != nil {
		return nil, err
	}
	if err := checkSaveTest(analysed, request.SaveTest); err != nil {
		return nil, err
	}
	mutants, err := analysed.Mutate(ctx)
	if err != nil {
		return nil, err
	}
	report := newMutateReport(mutants)
	if len(report.MissingTests()) == 0 {
		return report, nil
	}
	var path string
	switch {
	case request.SaveTest != "":
		path = FromCurrentFolder(request.SaveTest)
	case !analysed.StandsAlone:
		path = filepath.Join(analysed.Layout.Folder, "tests", "mutants.test.json")
	case request.Write && request.Confirm == nil:
		return report, errors.New("no test was written: the file stands alone, so no tests file would belong to it")
	default:
		return report, nil
	}
	report.TestFile = a.shortName(path)
	if !request.Write && request.SaveTest == "" || request.Confirm != nil && !request.Confirm(report) {
		return report, nil
	}
	report.Write, err = a.saveTests(ctx, path, request.SaveTest != "", report.addTests)
	return report, err
}

func newMutateReport(mutants []*analysis.Mutant) *MutateReport {
	report := &MutateReport{Mutants: len(mutants), Unnoticed: []MutantReport{}, Harmless: []MutantReport{}, Noticed: []MutantReport{}}
	for _, m := range mutants {
		line, column := m.File.Lines().Position(m.Edit.Range.Start)
		entry := MutantReport{Place: fmt.Sprintf("%s:%d:%d", fromHere(m.File), line, column), Change: m.Change, Fate: m.Fate, By: m.By, Commits: m.Test}
		if m.Rule != nil {
			entry.Rule, entry.deletesRule = m.Rule.Title, m.Edit.Range == m.Rule.Formula.Expr.Range
		}
		switch m.Fate {
		case analysis.Unnoticed:
			report.Unnoticed = append(report.Unnoticed, entry)
		case analysis.Harmless:
			report.Harmless = append(report.Harmless, entry)
		case analysis.FailsTest, analysis.BreaksRule:
			report.Noticed = append(report.Noticed, entry)
		}
	}
	return report
}

// MissingTests returns the unnoticed changes that have a test, and of those that share one only the first.
func (r *MutateReport) MissingTests() (missing []MutantReport) {
	seen := map[string]bool{}
	for _, m := range r.Unnoticed {
		if written := commit.Canonical(m.Commits); m.Commits != nil && !seen[written] {
			seen[written], missing = true, append(missing, m)
		}
	}
	return missing
}

// asNeed turns "delete -SEND from a --> b" into "needs no SEND from a to b".
var asNeed = strings.NewReplacer("delete -", "needs no ", "delete +", "needs ", "-->", "to")

func (r *MutateReport) addTests(content string) (string, error) {
	var tests []scenario.NewTest
	for _, m := range r.MissingTests() {
		tests = append(tests, scenario.NewTest{ID: cmp.Or(m.Rule, testName(asNeed.Replace(m.Change))), Commits: m.Commits})
	}
	return scenario.WithTests(content, tests...)
}

func (r *MutateReport) isWritten() bool { return r.Write != nil && r.Write.Staged == "" }

// Covered reports whether the tests now notice every change that matters.
func (r *MutateReport) Covered() bool {
	return !slices.ContainsFunc(r.Unnoticed, func(m MutantReport) bool { return m.Commits == nil || !r.isWritten() })
}

// Summary returns the counts in one or two sentences.
func (r *MutateReport) Summary() string {
	byRules := 0
	for _, m := range r.Noticed {
		if m.Fate == analysis.BreaksRule {
			byRules++
		}
	}
	summary := fmt.Sprintf("Of %s, no test notices %d. Noticed by a test: %d. Noticed by a rule that then fails: %d. Harmless: %d.",
		english.Count(r.Mutants, "change"), len(r.Unnoticed), len(r.Noticed)-byRules, byRules, len(r.Harmless))
	if r.isWritten() {
		summary += fmt.Sprintf(" Wrote %s to %s.", english.Count(len(r.MissingTests()), "test"), r.TestFile)
	}
	return summary
}

// Text returns the report for people. A rule that can be deleted unnoticed stands for all the smaller changes to it.
func (r *MutateReport) Text() string {
	var out strings.Builder
	deletable, unnoticedIn := map[string]bool{}, map[string]int{}
	for _, m := range r.Unnoticed {
		unnoticedIn[m.Rule]++
	}
	for _, m := range r.Unnoticed {
		if deletable[m.Rule] && m.Commits != nil {
			continue
		}
		fmt.Fprintf(&out, "%s: no test notices if you %s", text.Visible(m.Place), text.Visible(m.Change))
		if m.deletesRule {
			deletable[m.Rule] = true
			if smaller := unnoticedIn[m.Rule] - 1; smaller > 0 {
				fmt.Fprintf(&out, ", nor %s to it", english.Count(smaller, "smaller change"))
			}
		}
		if m.Commits == nil {
			out.WriteString(" (and none was found that would)")
		}
		out.WriteByte('\n')
	}
	return out.String() + r.Summary() + "\n"
}
