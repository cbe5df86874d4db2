package lsp_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/lsp/internal/lsptest"
)

const packable = `
-- model/default.modality --
model Treasury {
  initial empty
  empty --> open
  open --> open: +POST +any_signed(/members) -SEND -MODEL -RULE
  open --> open: +threshold(2, /members)
}
-- rules/treasury.modality --
rule two_to_send { formula { always([+SEND -threshold(2, /members)] false) } }
rule two_for_terms { formula { always([+MODEL -threshold(2, /members)] false & [+RULE -threshold(2, /members)] false) } }
-- state/members/alice.id --
"12D3KooWalice"
-- state/members/bob.id --
"12D3KooWbob"
-- tests/alone.test.json --
{"schema": "synthls-tests/v1", "tests": [{"id": "alone", "never": {"signed_by": ["/members/alice.id"], "goal": "+SEND"}}]}
`

func TestAFindingShowsItsRunAndIsMended(t *testing.T) {
	const model, rules, tests = "model/default.modality", "rules/treasury.modality", "tests/alone.test.json"
	e := lsptest.Start(t, lsptest.Setup{Files: packable})
	codesOf := func(name string) (codes []string) {
		e.Request("synthls/idle", nil, nil)
		for _, diagnostic := range e.Pull(name) {
			codes = append(codes, diagnostic.Code)
		}
		return codes
	}
	for _, name := range []string{model, rules, tests} {
		e.Open(name)
	}
	if got := slices.Concat(codesOf(rules), codesOf(tests)); !slices.Equal(got, []string{"modality/escalation", "modality/test-failed"}) {
		t.Fatalf("got %v", got)
	}

	var hover struct{ Contents struct{ Value string } }
	e.Request("textDocument/hover", e.At(rules, "threshold"), &hover)
	for _, want := range []string{"post /members/new1.id", "2. ", "signed by alice, new1", `"about": "/members", "signers": 1`} {
		if !strings.Contains(hover.Contents.Value, want) {
			t.Errorf("the hover lacks %q:\n%s", want, hover.Contents.Value)
		}
	}

	var picture struct {
		Models []struct {
			Findings []struct {
				Rule    string
				Edges   []int
				Commits []string
			}
		}
	}
	e.Request("synthls/modelGraph", lsptest.Object{"uri": e.URI(model)}, &picture)
	if shown := picture.Models[0].Findings; len(shown) != 1 || shown[0].Rule != "escalation" || !slices.Equal(shown[0].Edges, []int{1, 2}) || len(shown[0].Commits) != 2 {
		t.Errorf("the picture has %+v", shown)
	}

	actions := e.Actions(rules, "threshold")
	if len(actions) < 2 || !strings.HasPrefix(actions[0].Title, "Add the rule") || actions[1].Title != "Save as a test" {
		t.Fatalf("the actions are %+v", actions)
	}
	for _, want := range []string{"tests/escalation-members.test.json", "tests/escalation-members-2.test.json"} {
		var saved struct{ Path string }
		if err := e.Run(actions[1].Command, &saved); err != nil || saved.Path != want {
			t.Fatalf("saved to %q: %v", saved.Path, err)
		}
		if out, err := e.CLI("model", "test", want).CombinedOutput(); err != nil {
			t.Errorf("the saved test does not pass: %s", out)
		}
	}

	for _, name := range []string{model, rules} {
		e.Apply(name, actions[0].Edit.Changes[e.URI(name)])
	}
	if got := slices.Concat(codesOf(model), codesOf(rules), codesOf(tests)); got != nil {
		t.Errorf("after the fix there is still %v:\n%s%s", got, e.Text(model), e.Text(rules))
	}
	if err := e.Run(actions[1].Command, nil); err == nil || !strings.Contains(err.Error(), "may have been mended") {
		t.Errorf("saving a finding that is gone: %v", err)
	}
}

func TestALockoutIsMendedInTheStateFile(t *testing.T) {
	const model, phase = "model/default.modality", "state/phase.text"
	e := lsptest.Start(t, lsptest.Setup{Files: `
-- model/default.modality --
model M {
  empty --> open
  open --> open: +text_eq(/phase.text, "open") +signed_by(/owner.id) -modifies(/phase.text)
}
-- rules/r.modality --
rule owner_only { formula { always([-signed_by(/owner.id)] false & [+modifies(/phase.text)] false) } }
-- state/owner.id --
"12D3KooWowner"
-- state/phase.text --
open
`})
	e.Open(model)
	e.Request("synthls/idle", nil, nil)
	actions := e.Actions(model, "text_eq")
	if len(actions) == 0 || len(actions[0].Edit.Changes[e.URI(phase)]) != 1 || actions[0].Edit.Changes[e.URI(phase)][0].NewText != `"open"` {
		t.Errorf("the actions are %+v", actions)
	}
}
