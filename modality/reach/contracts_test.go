package reach

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/syntax"
)

// terms is a contract that a test writes in few words. Its model goes from empty to open with the first commit.
type terms struct {
	edges []string // the labels of a loop at open, or a whole edge
	rules []string // the labels of a ban, or a whole formula
	keys  string   // paths, each of which holds a key of its own
	data  map[string]any
}

func (c terms) model() string {
	var model strings.Builder
	model.WriteString("model M {\n  initial empty\n  empty --> open\n")
	for _, edge := range c.edges {
		if !strings.Contains(edge, "-->") {
			edge = "open --> open: " + edge
		}
		model.WriteString("  " + edge + "\n")
	}
	return model.String() + "}\n"
}

func (c terms) ruleText() string {
	var rules strings.Builder
	for i, rule := range c.rules {
		if !strings.ContainsAny(rule, "[<") {
			rule = "always([" + rule + "] false)"
		}
		fmt.Fprintf(&rules, "rule r%d { formula { %s } }\n", i, rule)
	}
	return rules.String()
}

func (c terms) firstCommit(model string) history.Entry {
	var body []commit.Action
	for name := range strings.FieldsSeq(c.keys) {
		body = append(body, commit.Action{Method: "post", Path: name, Value: "key of " + name})
	}
	for _, name := range slices.Sorted(maps.Keys(c.data)) {
		body = append(body, commit.Action{Method: "post", Path: name, Value: c.data[name]})
	}
	if c.rules != nil {
		body = append(body, commit.Action{Method: "rule", Value: c.ruleText()})
	}
	return history.Entry{Commit: commit.Commit{Body: append(body, commit.Action{Method: "model", Value: model})}, Name: "the first commit"}
}

func (c terms) start(t testing.TB) *history.State {
	t.Helper()
	state, refusal := history.Step(t.Context(), history.Empty(), c.firstCommit(c.model()))
	if refusal != nil {
		t.Fatalf("%v\n%s%s", refusal, c.model(), c.ruleText())
	}
	return state
}

func labelsOf(t testing.TB, written string) []syntax.Label {
	t.Helper()
	file, findings := syntax.Parse("action a { " + written + " }")
	if len(findings) > 0 {
		t.Fatalf("%s: %v", written, findings)
	}
	return file.Actions[0].Labels
}

func members(count int) (paths string) {
	for i := range count {
		paths += fmt.Sprintf(" /members/m%02d.id", i)
	}
	return paths
}

// treasury asks for some number of its members to send, to admit, and to change the terms.
func treasury(size, send, admit, amend int) terms {
	need := func(count int) string { return fmt.Sprintf("threshold(%d, /members)", count) }
	return terms{
		keys: members(size),
		edges: []string{
			"+any_signed(/members) -SEND -modifies(/members) -MODEL -RULE",
			"+SEND +" + need(send) + " -modifies(/members) -MODEL -RULE",
			"+modifies(/members) +" + need(admit) + " -SEND -MODEL -RULE",
			"+" + need(amend) + " -SEND -modifies(/members)",
		},
		rules: []string{"-any_signed(/members)", "+SEND -" + need(send), "+modifies(/members) -" + need(admit), "+MODEL -" + need(amend), "+RULE -" + need(amend)},
	}
}

// quorum is a smallest group that can reach a goal.
type quorum struct {
	Answer
	Signers []string
	Exact   bool
}

func fewest(t testing.TB, start *history.State, goal []syntax.Label, m means) quorum {
	s := New(start).open(newMeter(t.Context(), questionBudget), goal)
	people := s.parties()
	h, answer, exact := s.fewest(people, people.everyone(), m, s.goal(goal))
	return quorum{answer, s.pathsOf(people.keys(h)), exact}
}
