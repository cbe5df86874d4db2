package analysis

import (
	"cmp"
	"context"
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
)

// trial is a mutant being judged. It works out only what the change can bear on, and takes the rest from the analysis.
type trial struct {
	*mutation
	*Mutant
	// changed returns the mutant's model and its graph.
	changed  func() (*syntax.Model, *check.Graph)
	names    func() []string                   // of the changed rule
	starts   map[*history.State]*history.State // by where a test begins today
	diverted map[*history.State]bool           // by the same
}

func (m *mutation) try(mutant *Mutant) *trial {
	t := &trial{mutation: m, Mutant: mutant, starts: map[*history.State]*history.State{}, diverted: map[*history.State]bool{}}
	t.changed = sync.OnceValues(func() (*syntax.Model, *check.Graph) {
		if mutant.Rule != nil {
			return m.original, m.Graph(m.original)
		}
		return m.Graph(m.original).Weakened(mutant.weakening.Edge, mutant.weakening.Labels)
	})
	t.names = sync.OnceValue(func() []string { return reach.RuleNames(mutant.Rule.Formula, mutant.File.Name) })
	return t
}

func (t *trial) fate(ctx context.Context) (Fate, string) {
	if rule := t.brokenRule(ctx); rule != nil {
		return BreaksRule, rule.Title
	}
	for i := range t.tests {
		test := &t.tests[i]
		if t.bearsOn(i) && !t.passes(ctx, test.Test, test.played.From) {
			return FailsTest, test.ID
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
	doubtful, edge := t.likeliestFirst(), t.weakening
	if today, err := t.Beginning(ctx); t.Rule == nil && err == nil && !t.divertsLog(today) {
		all := doubtful
		doubtful = nil
		for _, v := range all {
			verdict := check.Undecided
			if v.binding != nil {
				verdict = t.margins[v]().Verdict(ctx, edge.Edge, edge.Labels)
			}
			if verdict == check.Fails {
				return v.Rule
			}
			if verdict == check.Undecided {
				doubtful = append(doubtful, v)
			}
		}
	}
	bindings := map[string]*check.Binding{}
	for _, v := range doubtful {
		formula := cmp.Or(t.weakening.Weaker, v.Formula)
		if v.binding == nil {
			if _, graph := t.changed(); !graph.Check(ctx, formula, check.Options{At: t.At}).Passes() {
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
		return slices.DeleteFunc(slices.Clone(t.Rule.Verdicts), func(v *Verdict) bool { return v.Model != t.original })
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
	if today, err := t.Beginning(ctx); err == nil && t.divertsLog(today) && (t.Log != nil || v.Rule.bindsAt == "") {
		entry, committed := t.Committed(v.Rule.File)
		if !committed {
			entry = today.Len() - 1
		}
		if arrival, found := t.begin(ctx, today).ArrivalOf(entry); found && !slices.Equal(arrival.States, place.States) {
			place.States, place.Openings = arrival.States, nil
		}
	}
	_, graph := t.changed()
	return graph.Bind(place)
}

// bearsOn reports whether a test may come out otherwise on the mutant.
func (t *trial) bearsOn(index int) bool {
	test := &t.tests[index]
	switch {
	case !test.plain:
		return true
	case t.Rule != nil:
		return slices.ContainsFunc(test.ruleNames, func(name string) bool { return slices.Contains(t.names(), name) })
	}
	_, isNear := slices.BinarySearch(t.nearTests, index)
	return isNear && t.diverts(test.played) || t.divertsLog(test.played.From)
}

// diverts reports whether a commit of a run takes the weaker edge, and does not take it today.
func (t *trial) diverts(run history.Run) bool {
	before, edge := run.From, t.weakening.Edge
	for _, move := range run.Moves {
		isTaken := move.Refusal == nil && slices.Contains(move.After.Edges, edge)
		if !isTaken && slices.Contains(before.States, int(t.original.Edges[edge].From.Index)) && move.Takes(t.weakening.Labels, before.Data) {
			return true
		}
		before = move.After
	}
	return false
}

func (t *trial) divertsLog(today *history.State) bool {
	diverts, known := t.diverted[today]
	if !known {
		diverts = t.Validated && t.diverts(t.logOf(today))
		t.diverted[today] = diverts
	}
	return diverts
}

// passes takes where the test begins today.
func (t *trial) passes(ctx context.Context, test scenario.Test, today *history.State) bool {
	if t.Rule != nil && test.OnlyFollowsEdges() { // then only "refused_by" reads the rule
		return test.Passes(ctx, today, func(start *history.State) *reach.Contract {
			return t.Analysis.SearchFrom(start).Replacing(t.Rule.Formula, t.weakening.Weaker)
		})
	}
	return test.Passes(ctx, t.begin(ctx, today), t.SearchFrom)
}

func (t *trial) onOwnModel(today *history.State) *history.State {
	moved := today.At(today.Place())
	moved.Model, moved.Graph = t.changed()
	return moved
}

// begin returns the mutant after the commits that lead to a state of today's contract.
func (t *trial) begin(ctx context.Context, today *history.State) *history.State {
	if t.starts[today] != nil {
		return t.starts[today]
	}
	start := t.onOwnModel(today)
	if t.Validated && (t.Rule != nil || t.divertsLog(today)) {
		entries := today.Entries()
		for i, entry := range entries {
			for k, action := range entry.Body {
				if t.Rule != nil && action.Is("rule") && action.Value == t.File.Saved() {
					entries[i].Body = slices.Clone(entries[i].Body)
					entries[i].Body[k].Value = text.Apply(t.File.Content, []diag.Edit{t.Edit})
				}
			}
		}
		replayed, _ := history.Replay(ctx, start.Model, start.Graph, entries) // weaker labels refuse no commit, so only ctx can stop it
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
			formulas[i] = t.weakening.Weaker
		}
	}
	return reach.Sketch(start, formulas).Filed(func(formula *syntax.Formula) string { return cmp.Or(t.RuleOf(formula), t.Rule).fileFromStart() })
}

// failingBlock returns the id of a test block of a file that fails on the mutant, or "". None can on a weaker rule.
func (t *trial) failingBlock(ctx context.Context, file *File) string {
	if t.Rule != nil || len(file.Tree.Tests) == 0 || file.Offline {
		return ""
	}
	changed, graph := t.models[t.original].queries().Weakened(t.weakening.Edge, t.weakening.Labels)
	scope := t.scopeOf(append(t.Files(), file))
	graphOf := scope.Graph
	scope.Graph = func(model *syntax.Model) *check.Graph {
		if model == changed {
			return graph
		}
		return graphOf(model)
	}
	if scope.Models[changed.Title()] == t.original {
		scope.Models[changed.Title()] = changed
	}
	for _, block := range file.Tree.Tests {
		if run := scenario.RunBlock(ctx, block, scope); !run.Passed {
			return run.ID
		}
	}
	return ""
}
