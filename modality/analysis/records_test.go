package analysis_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/project"
)

func byDefault(t *testing.T, contract analysis.Contract) *analysis.Analysis {
	t.Helper()
	a, err := analysis.Analyze(t.Context(), contract, analysis.Options{Theory: check.Auto})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// codesOf returns those of a contract's errors and warnings, sorted and each once.
func codesOf(t *testing.T, contract analysis.Contract) string {
	var codes []string
	for _, finding := range allFindings(t, byDefault(t, contract)) {
		if finding.Severity <= diag.Warning {
			codes = append(codes, strings.TrimPrefix(finding.Code, "modality/"))
		}
	}
	slices.Sort(codes)
	return strings.Join(slices.Compact(codes), " ")
}

func TestEachPostingOfARuleBindsWhereItsCommitArrived(t *testing.T) {
	const (
		rule   = "rule r { formula { always([+SEND] false) } }"
		other  = "rule other { formula { true } }"
		leaky  = "model M { q0 -> q1  q1 -> q2  q2 -> q2 [-SEND] }" // the rule holds from the second commit on
		closed = "model M { q0 -> q1  q1 -> q2 [-SEND]  q2 -> q2 [-SEND -RULE] }"
	)
	for name, c := range map[string]struct {
		model      string
		log, files []string // pairs of a name and a text; one commit for each
		want       string
	}{
		"one text at two paths":    {leaky, []string{"a", rule, "b", rule}, []string{"a", rule, "b", rule}, "rule-violated"},
		"one text twice at a path": {leaky, []string{"a", rule, "a", rule}, []string{"a", rule}, "rule-violated"},
		"twice, and both hold":     {closed, []string{"a", rule, "a", rule}, []string{"a", rule}, ""},
		"capitals and a folder":    {closed, []string{"Deep/A", rule, "b", other}, []string{"Deep/A", rule, "b", other}, ""},
		"renamed":                  {closed, []string{"a", rule, "b", other}, []string{"c", rule, "b", other}, "committed-rule pending-commit undecided"},
		"moved":                    {closed, []string{"a", rule, "b", other}, []string{"x/a", rule, "b", other}, "committed-rule pending-commit undecided"},
		"copied":                   {closed, []string{"a", rule, "b", other}, []string{"a", rule, "b", other, "c", rule}, "pending-commit undecided"},
		"back to an older text":    {closed, []string{"a", rule, "a", other}, []string{"a", rule}, "committed-rule pending-commit undecided"},
	} {
		log, contract := &history.Log{}, contractOf("model/default", c.model)
		for pair := range slices.Chunk(c.log, 2) {
			body := []commit.Action{{Method: "rule", Path: "/rules/" + pair[0] + ".modality", Value: pair[1]}, {Method: "model", Value: c.model}}
			log.Entries = append(log.Entries, history.Entry{Commit: commit.Commit{Body: body}, Name: fmt.Sprint("commit ", len(log.Entries))})
		}
		for pair := range slices.Chunk(c.files, 2) {
			identity := analysis.Identity{Name: "rules/" + pair[0] + ".modality", Path: pair[0], Stem: strings.ToLower(pair[0])}
			identity.PostedAs = "/" + identity.Name
			contract.RuleFiles = append(contract.RuleFiles, analysis.Parse(identity, pair[1]))
		}
		contract.Log = project.NewLog(log, nil)
		if got := codesOf(t, contract); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTheCommitThatPostsTheFilesMustOpenTheContract(t *testing.T) {
	const rule = "rule r { formula { always([+SEND] false) } }"
	source := project.Overlay(nil, ".", project.Texts(map[string]string{"state/a.id": "12D3KooWalice"}))
	posting := project.Load(source, project.LayoutIn(source, ".")).State
	for _, c := range []struct {
		opening, rule string
		state         *project.State
		want          string
	}{
		{"-MODEL -RULE -POST", rule, posting, "no-opening"},
		{"-RULE", rule, nil, "no-opening"},
		{"-modifies(/rules)", rule, nil, "no-opening"},
		{"+CREATE", rule, nil, "no-opening"},
		{"-POST", rule, posting, "no-opening"},
		{"+post_to_path(/b.id)", rule, posting, "no-opening"},
		{"+post_to_path(/b.id)", rule, nil, ""},
		{"+MODEL +RULE +posts_own_key(/a.id)", rule, posting, ""},
		{"-RULE", "// binds at q1\n" + rule, posting, ""},
	} {
		contract := contractOf("model/default", "model M { q0 -> q1 ["+c.opening+"]  q1 -> q1 [-SEND] }", "rules/r", c.rule)
		contract.State = c.state
		if got := codesOf(t, contract); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestARepairKeepsTheFirstCommitPossible(t *testing.T) {
	a := byDefault(t, contractOf("model/default", "model M { q0 -> q0 }", "rules/r", "rule r { formula { always([+MODEL] false) } }"))
	if _, err := a.Repairs(t.Context()); err == nil || !strings.Contains(err.Error(), "the commit that adds the rules") {
		t.Error(err)
	}
}

func TestAWarningOnACommittedRuleGoesOnceAnotherMakesUpForIt(t *testing.T) {
	const (
		model = "model M { q0 -> q1  q1 -> q1 [+signed_by(/a.id) +signed_by(/b.id)] }"
		first = "rule first { formula { always([+modifies(/model) -signed_by(/a.id)] false) } }"
	)
	for _, c := range []struct {
		later             string
		committed, warned bool
	}{
		{"always([+MODEL -signed_by(/a.id)] false)", true, false},
		{"always([-signed_by(/a.id)] false & true)", true, false},
		{"always([+MODEL -signed_by(/b.id)] false)", true, true},
		{"[+MODEL -signed_by(/a.id)] false", true, true},
		{"always([+MODEL -signed_by(/a.id)] false)", false, true},
	} {
		contract := contractOf("model/default", model, "rules/first", first, "rules/later", "rule later { formula { "+c.later+" } }")
		if c.committed {
			body := []commit.Action{
				{Method: "post", Path: "/a.id", Value: "a"}, {Method: "post", Path: "/b.id", Value: "b"},
				{Method: "rule", Path: "/rules/first.modality", Value: first}, {Method: "model", Value: model},
			}
			contract.Log = project.NewLog(&history.Log{Entries: []history.Entry{{Commit: commit.Commit{Body: body}}}}, nil)
		}
		findings := byDefault(t, contract).Findings(t.Context(), analysis.WhileTyping, contract.RuleFiles[0])
		if warned := slices.ContainsFunc(findings, func(d diag.Diagnostic) bool { return d.Code == "modality/path-guard" }); warned != c.warned {
			t.Errorf("%+v: got %+v", c, findings)
		}
	}
}
