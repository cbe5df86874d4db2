package witness_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/internal/random"
	"github.com/synthls/synthls/modality/review"
	"github.com/synthls/synthls/modality/syntax"
	"github.com/synthls/synthls/modality/witness"
)

func rulesText(formulas ...string) string {
	var rules strings.Builder
	for i, formula := range formulas {
		fmt.Fprintf(&rules, "rule r%d { formula { %s } }\n", i+1, formula)
	}
	return rules.String()
}

func permissive(t testing.TB, rules string) *witness.Result {
	t.Helper()
	request := review.Request{Rules: []review.File{{Name: "rules.modality", Text: rules}}, Theory: check.Auto}
	found, err := review.Synthesize(t.Context(), request, review.SearchOptions{Permissive: true, Budget: time.Hour})
	if err != nil {
		t.Fatalf("%s%v", rules, err)
	}
	return found.Search
}

func TestPermissiveWitnesses(t *testing.T) {
	for _, c := range []struct {
		name, edges, note string
		rules             []string
	}{
		{"tiers", `
			q1 --> q1: +any_signed(/m) -SEND
			q1 --> q1: +threshold(2, /m)
			q1 --> q1: +sent_lte("usd", 100) +any_signed(/m)`, "",
			[]string{`always([-any_signed(/m)] false)`, `always([+SEND -sent_lte("usd", 100) -threshold(2, /m)] false)`}},
		{"order", `
			q1 --> q1: -CREATE
			q1 --> q2: +CREATE
			q2 --> q2: -CREATE`, "",
			[]string{`always([+CREATE] always([+CREATE] false))`}},
		{"a folder each", `
			q1 --> q1: -modifies(/data)
			q1 --> q1: +signed_by(/members/$k.id) -modifies(/data/!$k)`, "several names",
			[]string{`always([+modifies(/data/$k) -signed_by(/members/$k.id)] false)`}},
		{"a move that stays possible", `
			q1 --> q1: -SEND -modifies(/owner.id)
			q1 --> q1: +signed_by(/agent.id) -modifies(/owner.id)`, "write /owner.id:",
			[]string{`always(<+signed_by(/owner.id)> true)`, `always([+SEND -signed_by(/agent.id)] false)`}},
		{"a move that would end another", `
			q1 --> q1: -CREATE`, "could not keep r1",
			[]string{`always(<+SEND> true)`, `always([+CREATE] always([+SEND] false))`}},
		{"one or the other", `
			q1 --> q1: -SEND`, "in several ways",
			[]string{`always([+SEND] false) | always([+RECV] false)`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			found := permissive(t, rulesText(c.rules...))
			_, edges, _ := strings.Cut(found.Model, "q0 --> q1\n")
			want := strings.Fields(c.edges + " } }")
			notes := strings.Join(found.Unmet, "\n")
			if !found.Permissive || !slices.Equal(strings.Fields(edges), want) || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
				t.Errorf("%s\n%s\n%s", found.Summary(), notes, found.Model)
			}
		})
	}
}

func TestRulesWithNoPermissiveWitnessAreNamed(t *testing.T) {
	found := permissive(t, rulesText(`always([+SEND] false)`, `always([+modifies(/d/$k)] false)`, `<+SEND> true`))
	if found.Outcome != witness.OutOfTime || !strings.Contains(found.Summary(), "no model on which r3 can be proved") {
		t.Errorf("with a variable: %s", found.Summary())
	}
	found = permissive(t, rulesText(`always([+SEND] false)`, `<+SEND> true`))
	if found.Outcome != witness.NoWitness || len(found.Conflict) != 2 {
		t.Errorf("in conflict: %s", found.Summary())
	}
	found = permissive(t, rulesText(`<+CREATE> always([+SEND] false)`))
	if found.Outcome != witness.Found || found.Permissive || !strings.Contains(found.Unmet[0], "cannot meet r1") {
		t.Errorf("with a choice to make: %s %q", found.Summary(), found.Unmet)
	}
}

func TestUnrelatedRulesKeepAnEdgeForEachMove(t *testing.T) {
	var formulas []string
	for i := range 40 {
		formulas = append(formulas, fmt.Sprintf("always([+modifies(/d%d) -signed_by(/k%[1]d.id)] false)", i))
	}
	found := permissive(t, rulesText(formulas...))
	if edges := strings.Count(found.Model, "q1 --> q1"); edges != 41 || !strings.Contains(strings.Join(found.Unmet, ""), "more than 1 condition") {
		t.Errorf("got %d edges, and %q", edges, found.Unmet)
	}
}

// prohibition forbids a commit with the last labels, right after commits with the earlier ones or, if lasting, ever after.
type prohibition struct {
	labels  []string
	lasting bool
}

func (p prohibition) String() string {
	formula := "false"
	for _, labels := range slices.Backward(p.labels) {
		formula = "[" + labels + "] " + formula
		if p.lasting {
			formula = "always(" + formula + ")"
		}
	}
	return "always(" + formula + ")"
}

// brokenBy reads the prohibition straight off a run, in which before has the data before each commit.
func (p prohibition) brokenBy(run []commit.Commit, before []*commit.Data) bool {
	meets := func(step, at int) bool {
		file, _ := syntax.Parse("model M { a --> a: " + p.labels[step] + " }")
		return run[at].Takes(file.Models[0].Labels(&file.Models[0].Edges[0]), before[at])
	}
	last := len(run) - 1
	if !meets(len(p.labels)-1, last) || len(p.labels) == 1 {
		return meets(len(p.labels)-1, last)
	}
	for at := range last {
		if (p.lasting || at == last-1) && meets(0, at) {
			return true
		}
	}
	return false
}

// A run that breaks no prohibition is one that some model of them accepts, so the witness must accept exactly those.
func TestAPermissiveWitnessAcceptsWhatTheRulesAllow(t *testing.T) {
	accepted, refused := 0, 0
	for seed := range uint64(150) {
		chooser := random.New(seed)
		w := random.New(seed, chooser.Some(5, slices.Concat(random.Atoms()[seed%3], random.Atoms()[3]))...)
		var prohibitions []prohibition
		var formulas []string
		for range 1 + w.IntN(3) {
			p := prohibition{labels: []string{w.Labels(3), w.Labels(2)}[:1+w.IntN(2)], lasting: w.IntN(2) == 0}
			prohibitions, formulas = append(prohibitions, p), append(formulas, p.String())
		}
		rules := rulesText(formulas...)
		found := permissive(t, rules)
		if !found.Permissive || len(found.Unmet) > 0 {
			t.Fatalf("%s%s %q", rules, found.Summary(), found.Unmet)
		}
		state, refusal := history.Step(t.Context(), history.Empty(), history.Entry{Commit: commit.Commit{Body: []commit.Action{
			{Method: "model", Value: found.Model}, {Method: "rule", Value: rules},
		}}})
		if refusal != nil {
			t.Fatalf("%s%s%v", rules, found.Model, refusal)
		}
		var run []commit.Commit
		before := []*commit.Data{{}}
		for range 25 {
			c := w.Commit(4)
			next, refusal := history.Step(t.Context(), state, history.Entry{Commit: c})
			if refusal != nil && refusal.Kind == history.BadAction {
				continue
			}
			broken := slices.ContainsFunc(prohibitions, func(p prohibition) bool { return p.brokenBy(append(run, c), before) })
			if broken != (refusal != nil) {
				t.Fatalf("%s%s\nafter %v, the commit %v breaks a rule: %t, and its refusal is %v", rules, found.Model, run, c, broken, refusal)
			}
			if broken {
				refused++
				continue
			}
			accepted++
			state, run, before = next, append(run, c), append(before, before[len(run)].After(&c))
		}
	}
	if accepted < 500 || refused < 500 {
		t.Errorf("only %d commits were accepted and %d refused", accepted, refused)
	}
}
