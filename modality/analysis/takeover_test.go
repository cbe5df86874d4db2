package analysis_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
)

func TestWaysToTakeOverAKey(t *testing.T) {
	const (
		signed = "q1 -> q1 [+signed_by(/a.id) -modifies(/a.id)]"
		vault  = "[+modifies(/vault) -signed_by(/a.id)] false"
		posts  = "[+POST -signed_by(/a.id)] false"
		models = " & [+MODEL -signed_by(/a.id)] false"
	)
	for name, c := range map[string]struct {
		edges, rule string
		want        string // in the warning
		method      string // by which a stranger writes the key beside a new model
	}{
		"a repost": {signed + " q1 -> q1 [+REPOST -POST -MODEL]", posts + models, "can REPOST its own key", ""},
		"a repost past a rule about posts": {
			signed + " q1 -> q1 [-post_to_path(/a.id) -modifies(/vault) -MODEL]", vault + models + " & [+post_to_path(/a.id)] false", "can REPOST its own key", ""},
		"no repost reaches the key":    {signed + " q1 -> q1 [+REPOST -POST -MODEL -modifies(/a.id)]", posts + models, "", ""},
		"a new model":                  {signed, vault, "lets them POST", "post"},
		"a new model and a repost":     {signed, posts, "lets them REPOST", "repost"},
		"a path guards no model":       {signed, vault + " & [+modifies(/model) -signed_by(/a.id)] false", "lets them POST", "post"},
		"a rule guards the model":      {signed, vault + models, "", ""},
		"a negated diamond guards it":  {signed, vault + " & !<+MODEL -signed_by(/a.id)> true", "", ""},
		"a rule guards the key":        {signed, vault + " & [+modifies(/a.id)] false", "", ""},
		"every commit is signed":       {signed, "[-signed_by(/a.id)] false", "", ""},
		"a rule needs the key's value": {signed, vault + " & <+signed_by(/a.id)> true", "", ""},
	} {
		model, rule := "model M { q0 -> q1 "+c.edges+" }", "rule r { formula { always("+c.rule+") } }"
		a := byDefault(t, contractOf("model/default", model, "rules/r", rule))
		var found []string
		for _, warning := range a.About(t.Context(), analysis.Lints) {
			if warning.Code == "modality/key-overwrite" || warning.Code == "modality/replaceable-model" {
				found = append(found, warning.Message)
			}
		}
		if a.Report(t.Context()).Outcome != analysis.Passed || len(found) != min(len(c.want), 1) || !strings.Contains(fmt.Sprint(found), c.want) {
			t.Errorf("%s: want %q, got %q", name, c.want, found)
		}
		if c.method == "" {
			continue
		}
		// The validator must agree that it can be done.
		loop := "q1 -> q1 [+MODEL -modifies(/vault) -modifies(/model) " + map[string]string{"repost": "-POST"}[c.method] + "] }"
		run := history.Run{From: history.Empty()}
		for _, body := range [][]commit.Action{
			{{Method: "post", Path: "/a.id", Value: "alice"}, {Method: "rule", Value: rule}, {Method: "model", Value: model}},
			{{Method: c.method, Path: "/a.id", Value: "eve"}, {Method: "model", Value: strings.TrimSuffix(model, "}") + loop}},
		} {
			run = run.Then(t.Context(), history.Entry{Commit: commit.Commit{Body: body}})
		}
		if refusal := run.Refusal(); refusal != nil {
			t.Errorf("%s: %v", name, refusal)
		}
	}
}
