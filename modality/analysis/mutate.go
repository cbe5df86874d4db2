package analysis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/reach"
	"github.com/synthls/synthls/modality/scenario"
	"github.com/synthls/synthls/modality/syntax"
	"github.com/synthls/synthls/schema/jsondoc"
)

// MostMutants bounds the rules, parts of rules and labels that Mutate takes on.
const MostMutants = 5000

// mutation is what all the mutants of a contract share.
type mutation struct {
	*Analysis
	original *syntax.Model
	verdicts []*Verdict // on that model
	margins  map[*Verdict]func() *check.Margin
	tests    []playedTest
	logs     sync.Map // from where a test begins to a function that returns the run which leads there
}

// playedTest is a test with what its commits do today.
type playedTest struct {
	scenario.Test
	played    history.Run
	ruleNames []string
	plain     bool // it only follows edges
}

// Mutate tries the contract's tests on each mutant, and looks for the test that each unnoticed one lacks. A mutant is
// taken to have been the contract all along, so a log does not stand in its way. The contract must pass.
func (a *Analysis) Mutate(ctx context.Context) ([]*Mutant, error) {
	file, model, err := a.Governing()
	if err != nil {
		return nil, err
	}
	if report := a.Report(ctx).Binding(); report.Outcome != Passed {
		return nil, errors.Join(ctx.Err(), errors.New("the tests can be judged only once the contract passes: "+report.Summary()))
	}
	m := a.newMutation(ctx, model)
	var mutants []*Mutant
	for _, v := range m.verdicts {
		if v.Rule.File.Logged == nil {
			mutants = append(mutants, ruleMutants(v.Rule)...)
		}
	}
	for edge := 0; edge < len(model.Edges) && len(mutants) <= MostMutants; edge++ {
		mutants = append(mutants, labelMutants(file, model, edge)...)
	}
	if len(mutants) > MostMutants {
		return nil, fmt.Errorf("the contract has more than the limit of %d rules, parts of rules and labels to change", MostMutants)
	}
	m.findNearTests(mutants)
	jobs := make([]func(), len(mutants))
	for i, mutant := range mutants {
		jobs[i] = func() {
			if mutant.Rule != nil {
				mutant.readRule()
			}
			mutant.Fate, mutant.By = m.try(mutant).fate(ctx)
		}
	}
	inParallel(ctx, jobs)
	m.findTests(ctx, mutants)
	return mutants, ctx.Err()
}

func (a *Analysis) newMutation(ctx context.Context, model *syntax.Model) *mutation {
	m := &mutation{Analysis: a, original: model, margins: map[*Verdict]func() *check.Margin{}}
	for _, v := range a.Verdicts {
		if v.Model == model && !v.Rule.Query {
			m.verdicts = append(m.verdicts, v)
			m.margins[v] = sync.OnceValue(func() *check.Margin { return v.binding.Margin(ctx, v.Formula) })
		}
	}
	for _, file := range a.Tests {
		for i, run := range a.runTests(ctx, file, "") {
			if test := a.byFile[file].tests.parsed().Tests[i]; !test.FromEmpty {
				m.tests = append(m.tests, playedTest{test, run.Played, test.RuleNames(), test.OnlyFollowsEdges()})
			}
		}
	}
	return m
}

// findNearTests gives each mutant of an edge the tests in which some commit may take that, which are seldom many.
func (m *mutation) findNearTests(mutants []*Mutant) {
	leaving, needs := map[int][]*Mutant{}, map[int][][]commit.Need{}
	for _, mutant := range mutants {
		if mutant.Rule == nil {
			state := int(m.original.Edges[mutant.weakening.Edge].From.Index)
			leaving[state], needs[state] = append(leaving[state], mutant), append(needs[state], commit.NeedsOf(mutant.weakening.Labels))
		}
	}
	indexes := map[int]*commit.Index{}
	for i, test := range m.tests {
		before := test.played.From
		for k := 0; k < len(test.played.Moves) && test.plain; k++ {
			move := &test.played.Moves[k]
			for _, state := range before.States {
				if indexes[state] == nil {
					indexes[state] = commit.NewIndex(needs[state])
				}
				for _, position := range indexes[state].For(&move.Commit, before.Data) {
					if mutant := leaving[state][position]; len(mutant.nearTests) == 0 || mutant.nearTests[len(mutant.nearTests)-1] != i {
						mutant.nearTests = append(mutant.nearTests, i)
					}
				}
			}
			before = move.After
		}
	}
}

// logOf returns the commits that lead to where a test begins.
func (m *mutation) logOf(start *history.State) history.Run {
	kept, _ := m.logs.LoadOrStore(start, sync.OnceValue(func() history.Run {
		run := history.Run{From: history.Start(start.Model, start.Graph)}
		for _, entry := range start.Entries() {
			after, _ := run.End().Follow(entry) // it has been replayed before
			run.Moves = append(run.Moves, history.Move{Entry: entry, After: after})
		}
		return run
	}))
	return kept.(func() history.Run)()
}

// mostComparisons bounds the mutants that get a comparison of their own, which costs far more than the search that they share.
const mostComparisons = 12

// findTests gives each unnoticed mutant a test, or shows that it is harmless, as far as it can.
func (m *mutation) findTests(ctx context.Context, all []*Mutant) {
	unnoticed := slices.DeleteFunc(slices.Clone(all), func(mutant *Mutant) bool { return mutant.Fate != Unnoticed })
	search := m.searchOfAll(ctx)
	if search == nil {
		search, _ = m.Search(ctx) // without one the mutants are still listed
	}
	if search == nil || len(unnoticed) == 0 {
		return
	}
	weakenings := make([]reach.Weakening, len(unnoticed))
	for i, mutant := range unnoticed {
		weakenings[i] = mutant.weakening
	}
	results := search.Expose(ctx, weakenings, func(i int, run history.Run) bool { return m.try(unnoticed[i]).adoptRun(ctx, run) })
	compared := 0
	for i, mutant := range unnoticed {
		t, start := m.try(mutant), search.Start()
		if results[i] != reach.Exposed && t.Rule != nil && t.Validated {
			t.tryModels(ctx, search, all)
		}
		switch {
		case t.Test != nil:
		case results[i] == reach.Harmless && (t.Rule != nil || slices.Equal(t.begin(ctx, start).States, start.States)):
			t.Fate = Harmless
		case t.Rule == nil && (results[i] != reach.OutOfReach || t.divertsLog(start)) && compared < mostComparisons:
			compared++
			t.compare(ctx, search)
		}
	}
}

// adoptRun is adopt for a run whose last commit is refused.
func (t *trial) adoptRun(ctx context.Context, run history.Run) bool {
	commits := scenario.Commits(reach.TestCommits(run))
	last := len(commits) - 1
	// A weaker edge accepts what was accepted before, so only the last commit needs a look. But where keys are made up, the
	// whole test decides which ones.
	if t.Rule != nil || last == 0 || t.Log == nil && t.State == nil {
		return t.adopt(ctx, commits)
	}
	test, isRead := t.readBack(commits[last:])
	before := run.Moves[last-1].After
	if !isRead || !test.Passes(ctx, before, t.Analysis.SearchFrom) || test.Passes(ctx, t.onOwnModel(before), t.SearchFrom) {
		return false
	}
	t.Test = commits
	return true
}

// adopt keeps some commits as the mutant's test if, read back from a file, they pass today and fail on the mutant.
func (t *trial) adopt(ctx context.Context, commits []scenario.Commit) bool {
	last := &commits[len(commits)-1]
	last.Expect = "refused"
	if t.Rule != nil {
		last.Expect, last.RefusedBy = "", t.Rule.nameInTests()
	}
	test, isRead := t.readBack(commits)
	if !isRead {
		return false
	}
	today, err := t.beginningOf(ctx, test)
	if err != nil || !test.Passes(ctx, today, t.Analysis.SearchFrom) || t.passes(ctx, test, today) {
		return false
	}
	t.Test = commits
	return true
}

func (m *mutation) readBack(commits []scenario.Commit) (test scenario.Test, ok bool) {
	content, _ := scenario.WithTests("", scenario.NewTest{Commits: commits}) // there is no file to be misread
	file := scenario.Parse(jsondoc.Parse(content))
	if diag.HasErrors(file.Errors) {
		return test, false
	}
	_, misspelt := file.Tests[0].Misspelt(m.testing.vocabulary())
	return file.Tests[0], !misspelt
}

// compare is for an edge that may only lead a commit to further states, so that the difference shows later, or never.
func (t *trial) compare(ctx context.Context, today *reach.Contract) {
	found := reach.Compare(ctx, today, t.SearchFrom(t.begin(ctx, today.Start())))
	if found.Allowed == nil && found.Unknown == nil {
		t.Fate = Harmless
	}
	for _, example := range found.Allowed {
		if t.adopt(ctx, scenario.Commits(example.Commits)) {
			return
		}
	}
}

// tryModels is for a rule that forbids no commit by its labels, but only some models. Those of other mutants may be such.
func (t *trial) tryModels(ctx context.Context, search *reach.Contract, all []*Mutant) {
	signers := sync.OnceValue(func() []string { return search.SignersFor(ctx, []syntax.Label{{Name: syntax.Ident{Text: "MODEL"}}}) })
	for _, other := range all {
		if other.Rule != nil || other.Fate != BreaksRule || other.By != t.Rule.Title {
			continue
		}
		whole := t.original.Range
		posted := t.original.Source[whole.Start:other.Edit.Range.Start] + other.Edit.NewText + t.original.Source[other.Edit.Range.End:whole.End] + "\n"
		if t.adopt(ctx, scenario.Commits([]reach.TestCommit{{Body: []reach.TestAction{{Method: "model", Value: posted}}, SignedBy: signers()}})) {
			return
		}
	}
}

// nameInTests returns the name by which "refused_by" knows a rule.
func (r *Rule) nameInTests() string { return reach.RuleNames(r.Formula, r.File.Name)[0] }

// RuleNames returns those that "refused_by" may have.
func (a *Analysis) RuleNames() (names []string) {
	for _, rule := range a.Rules {
		if !rule.Query {
			names = append(names, rule.nameInTests())
		}
	}
	return names
}
