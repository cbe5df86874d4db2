package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/reach"
	"github.com/synthls/synthls/modality/scenario"
	"github.com/synthls/synthls/modality/syntax"
	"github.com/synthls/synthls/schema/jsondoc"
)

// MostMutants bounds the rules, parts of rules and labels that Mutate takes on.
const MostMutants = 5000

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
	verdicts := slices.DeleteFunc(slices.Clone(a.Verdicts), func(v *Verdict) bool { return v.Model != model || v.Rule.Query })
	var mutants []*Mutant
	for _, v := range verdicts {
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
	trials, jobs := make([]*trial, len(mutants)), make([]func(), len(mutants))
	for i, mutant := range mutants {
		jobs[i] = func() {
			t := a.newTrial(mutant, model, verdicts)
			mutant.Fate, mutant.By = t.fate(ctx)
			if mutant.Fate == Unnoticed {
				trials[i] = t
			}
		}
	}
	inParallel(ctx, jobs)
	a.findTests(ctx, slices.DeleteFunc(trials, func(t *trial) bool { return t == nil }), mutants)
	return mutants, ctx.Err()
}

// trial is a mutant made ready for tests. It shares all else with the analysis, which is far quicker than a new one.
type trial struct {
	*Analysis
	*Mutant
	verdicts        []*Verdict // on the governing model
	original, model *syntax.Model
	graph           *check.Graph
	// The text of the changed rule's file, and the rule in that.
	content string
	weaker  *syntax.Formula
	starts  map[*history.State]*history.State // by where a test begins today
}

func (a *Analysis) newTrial(m *Mutant, model *syntax.Model, verdicts []*Verdict) *trial {
	t := &trial{Analysis: a, Mutant: m, verdicts: verdicts, original: model, model: model, starts: map[*history.State]*history.State{}}
	if m.Rule != nil {
		t.content, t.graph = text.Apply(m.File.Content, []diag.Edit{m.Edit}), a.Graph(model)
		tree, _ := syntax.Parse(t.content) // a part has been replaced by another
		t.weaker = tree.Formulas[slices.Index(m.File.Tree.Formulas, m.Rule.Formula)]
		return t
	}
	changed := *model
	changed.Edges, changed.LabelSets = slices.Clone(model.Edges), append(slices.Clip(model.LabelSets), m.labels)
	changed.Edges[m.edge].LabelSet = int32(len(model.LabelSets))
	t.model, t.graph = &changed, check.NewGraph(&changed, a.Logic)
	return t
}

func (t *trial) fate(ctx context.Context) (Fate, string) {
	if rule := t.brokenRule(ctx); rule != nil {
		return BreaksRule, rule.Title
	}
	for _, file := range t.Tests {
		for _, test := range t.byFile[file].tests.parsed().Tests {
			if !test.FromEmpty && !t.run(ctx, test).Passed {
				return FailsTest, test.ID
			}
		}
	}
	for _, file := range t.Files() {
		if id := t.failingBlock(ctx, file); id != "" {
			return FailsTest, id
		}
	}
	return Unnoticed, ""
}

// brokenRule returns a rule that does not hold on the mutant's model, or nil.
func (t *trial) brokenRule(ctx context.Context) *Rule {
	bindings := map[string]*check.Binding{}
	for _, v := range t.likeliestFirst() {
		formula := v.Formula
		if v.Rule == t.Rule {
			formula = t.weaker
		}
		if v.binding == nil {
			if !t.graph.Check(ctx, formula, check.Options{At: t.At}).Passes() {
				return v.Rule
			}
			continue
		}
		if bindings[v.place.key] == nil {
			bindings[v.place.key] = t.bind(ctx, v)
		}
		if !bindings[v.place.key].Holds(ctx, formula) {
			return v.Rule
		}
	}
	return nil
}

// likeliestFirst returns the verdicts that the mutant may change, beginning with the rules that mention its label.
func (t *trial) likeliestFirst() []*Verdict {
	if t.Rule != nil {
		return slices.DeleteFunc(slices.Clone(t.verdicts), func(v *Verdict) bool { return v.Rule != t.Rule })
	}
	var likely, others []*Verdict
	atom := t.Edit.Range.In(t.original.Source)[1:]
	for _, v := range t.verdicts {
		if strings.Contains(v.Formula.Range.In(v.Formula.Source), atom) {
			likely = append(likely, v)
		} else {
			others = append(others, v)
		}
	}
	return append(likely, others...)
}

// bind places a rule on the mutant, where its commit may reach more states than it does today.
func (t *trial) bind(ctx context.Context, v *Verdict) *check.Binding {
	if t.Rule != nil {
		return v.binding
	}
	place := v.place.Place
	if today, err := t.Beginning(ctx); err == nil && t.Validated && (t.Log != nil || v.Rule.bindsAt == "") {
		entry, committed := t.Committed(v.Rule.File)
		if !committed {
			entry = today.Len() - 1
		}
		if arrival, found := t.begin(ctx, today).ArrivalOf(entry); found && !slices.Equal(arrival.States, place.States) {
			place.States, place.Openings = arrival.States, nil
		}
	}
	return t.graph.Bind(place)
}

// begin returns the mutant after the commits that lead to a state of today's contract.
func (t *trial) begin(ctx context.Context, today *history.State) *history.State {
	if t.starts[today] != nil {
		return t.starts[today]
	}
	start := history.Sketch(t.model, t.graph, today.Data).At(today.Place())
	if t.Validated {
		entries := today.Entries()
		for i, entry := range entries {
			for k, action := range entry.Body {
				if t.Rule != nil && action.Is("rule") && action.Value == t.File.Saved() {
					entries[i].Body = slices.Clone(entries[i].Body)
					entries[i].Body[k].Value = t.content
				}
			}
		}
		replayed, _ := history.Replay(ctx, t.model, t.graph, entries) // weaker labels refuse no commit, so only ctx can stop it
		start = cmp.Or(replayed, today)
	}
	t.starts[today] = start
	return start
}

func (t *trial) SearchFrom(start *history.State) *reach.Contract {
	if t.Validated {
		return reach.New(start)
	}
	formulas := make([]*syntax.Formula, len(t.verdicts))
	for i, v := range t.verdicts {
		formulas[i] = v.Formula
		if v.Rule == t.Rule {
			formulas[i] = t.weaker
		}
	}
	return reach.Sketch(start, formulas).Filed(func(formula *syntax.Formula) string { return cmp.Or(t.RuleOf(formula), t.Rule).fileFromStart() })
}

func (t *trial) run(ctx context.Context, test scenario.Test) scenario.Run {
	today, err := t.beginningOf(ctx, test)
	if err != nil {
		return test.NotRun(err)
	}
	return test.Ask(ctx, test.Run(ctx, t.begin(ctx, today), "", t.SearchFrom), t.SearchFrom)
}

// failingBlock returns the id of a test block of a file that fails on the mutant, or "". None can on a weaker rule.
func (t *trial) failingBlock(ctx context.Context, file *File) string {
	if t.Rule != nil || len(file.Tree.Tests) == 0 || file.Offline {
		return ""
	}
	scope, graph := t.scopeOf(append(t.Files(), file)), check.NewGraph(t.model, t.queryLogic())
	graphOf := scope.Graph
	scope.Graph = func(model *syntax.Model) *check.Graph {
		if model == t.model {
			return graph
		}
		return graphOf(model)
	}
	if scope.Models[t.model.Title()] == t.original {
		scope.Models[t.model.Title()] = t.model
	}
	for _, block := range file.Tree.Tests {
		if run := scenario.RunBlock(ctx, block, scope); !run.Passed {
			return run.ID
		}
	}
	return ""
}

// findTests gives each unnoticed mutant a test, or shows that it is harmless, as far as it can.
func (a *Analysis) findTests(ctx context.Context, trials []*trial, all []*Mutant) {
	search := a.searchOfAll(ctx)
	if search == nil {
		search, _ = a.Search(ctx) // without one the mutants are still listed
	}
	if search == nil || len(trials) == 0 {
		return
	}
	weakenings := make([]reach.Weakening, len(trials))
	for i, t := range trials {
		weakenings[i] = reach.Weakening{Edge: t.edge, Labels: t.labels}
		if t.Rule != nil {
			weakenings[i] = reach.Weakening{Rule: t.Rule.Formula, Weaker: t.weaker}
		}
	}
	results := search.Expose(ctx, weakenings, func(i int, run history.Run) bool { return trials[i].adopt(ctx, reach.TestCommits(run)) })
	for i, t := range trials {
		switch start := search.Start(); {
		case results[i] == reach.Impossible && slices.Equal(t.begin(ctx, start).States, start.States):
			t.Fate = Harmless
		case results[i] == reach.Unknown && t.Rule != nil && t.Validated:
			t.tryModels(ctx, search, all)
		}
	}
}

// adopt keeps some commits as the mutant's test if, read back from a file, they pass today and fail on the mutant.
func (t *trial) adopt(ctx context.Context, found []reach.TestCommit) bool {
	commits := scenario.Commits(found)
	last := &commits[len(commits)-1]
	if t.Rule != nil {
		last.Expect, last.RefusedBy = "", t.Rule.nameInTests()
	}
	content, _ := scenario.WithTests("", scenario.NewTest{Commits: commits}) // there is no file to be misread
	file := scenario.Parse(jsondoc.Parse(content))
	if diag.HasErrors(file.Errors) {
		return false
	}
	test := file.Tests[0]
	today, err := t.beginningOf(ctx, test)
	if _, misspelt := test.Misspelt(t.testing.vocabulary()); misspelt || err != nil {
		return false
	}
	if !test.Run(ctx, today, "", t.Analysis.SearchFrom).Passed || t.run(ctx, test).Passed {
		return false
	}
	t.Test = commits
	return true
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

// tryModels is for a rule that forbids no commit by its labels, but only some models. Those of other mutants may be such.
func (t *trial) tryModels(ctx context.Context, search *reach.Contract, all []*Mutant) {
	signers := sync.OnceValue(func() []string {
		return search.FewestNow(ctx, []syntax.Label{{Name: syntax.Ident{Text: "MODEL"}}}).Signers
	})
	for _, other := range all {
		if other.Rule != nil || other.Fate != BreaksRule || other.By != t.Rule.Title {
			continue
		}
		whole := t.original.Range
		posted := t.original.Source[whole.Start:other.Edit.Range.Start] + other.Edit.NewText + t.original.Source[other.Edit.Range.End:whole.End] + "\n"
		if t.adopt(ctx, []reach.TestCommit{{Body: []reach.TestAction{{Method: "model", Value: posted}}, SignedBy: signers()}}) {
			return
		}
	}
}
