package lsp_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/lsp/internal/lsptest"
)

const phases = `
-- model/default.modality --
model Deal {
  initial empty
  empty --> open
  open --> paid: +SEND +signed_by(/parties/buyer.id)
  paid --> done: +modifies(/receipt.text) +signed_by(/parties/seller.id)
}
-- rules/deal.modality --
rule parties_only { formula { always([-any_signed(/parties)] false) } }
-- state/parties/buyer.id --
"12D3KooWbuyer"
-- state/parties/seller.id --
"12D3KooWseller"
`

const dealModel, dealRules, dealTests = "model/default.modality", "rules/deal.modality", "tests/deal.test.json"

func actionCalled(t *testing.T, actions []lsptest.Action, prefix string) lsptest.Action {
	t.Helper()
	i := slices.IndexFunc(actions, func(a lsptest.Action) bool { return strings.HasPrefix(a.Title, prefix) })
	if i < 0 {
		t.Fatalf("no action begins with %q: %+v", prefix, actions)
	}
	return actions[i]
}

func TestAddACommitStepsThroughAContract(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{
		Files: phases, Choose: "1. send an asset: open to buyer (to paid)", Capabilities: object{"workspace": object{"applyEdit": true}},
	})
	e.OpenText(dealTests, `{"schema": "synthls-tests/v1", "tests": [{"id": "walk"}]}`)
	lenses := e.Lenses(dealTests)
	lens := slices.IndexFunc(lenses, func(l lsptest.Lens) bool { return l.Command.Title == "Add a commit" })
	if lens < 0 {
		t.Fatalf("the lenses are %+v", lenses)
	}
	if err := e.Run(lenses[lens].Command, nil); err != nil {
		t.Fatal(err)
	}
	type applied struct {
		Edit struct{ Changes map[string][]lsptest.Edit }
	}
	e.Apply(dealTests, lsptest.Await(e, "workspace/applyEdit", func(applied) bool { return true }).Edit.Changes[e.URI(dealTests)])
	e.Apply(dealTests, actionCalled(t, e.Actions(dealTests, "walk"), "Add a commit: change /receipt.text: open to seller").Edit.Changes[e.URI(dealTests)])

	var picture struct {
		Models []struct {
			Runs []struct {
				Edges  []int
				Passed bool
			}
		}
	}
	e.Request("synthls/modelGraph", object{"uri": e.URI(dealTests)}, &picture)
	if got := fmt.Sprint(picture.Models); got != "[{[{[1 2] true}]}]" {
		t.Errorf("the picture has %s for\n%s", got, e.Text(dealTests))
	}
	if err := e.Run(lenses[lens].Command, nil); err == nil || !strings.Contains(err.Error(), "done, which no edge leaves") {
		t.Errorf("at the end: %v", err)
	}
}

func TestANewTestFileCompletes(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: phases})
	type item struct {
		Label    string
		TextEdit lsptest.Edit
	}
	complete := func(at object, want string) item {
		var list struct{ Items []item }
		e.Request("textDocument/completion", at, &list)
		i := slices.IndexFunc(list.Items, func(i item) bool { return i.Label == want })
		if i < 0 {
			t.Fatalf("%s is not among %+v", want, list.Items)
		}
		return list.Items[i]
	}
	e.OpenText(dealTests, "")
	start := e.In(dealTests)
	start["position"] = object{"line": 0, "character": 0}
	e.Apply(dealTests, []lsptest.Edit{complete(start, "tests").TextEdit})
	if findings := e.Pull(dealTests); len(findings) > 0 {
		t.Errorf("the template has %+v", findings)
	}
	e.Replace(dealTests, `"expect": "refused"`, `"signed_by": [""], "do": [""], "refused_by": "", ""`)
	for at, want := range map[string]string{
		`"signed_by": ["‸`: "/parties/buyer.id", `"do": ["‸`: "SEND", `"refused_by": "‸`: "parties_only", `"", "‸"}`: "evidence", `{"/‸note`: "/receipt.text",
	} {
		complete(e.At(dealTests, at), want)
	}
}

func TestTheMissingTestsAreWrittenOnlyIfTheUserAgrees(t *testing.T) {
	for _, choice := range []string{"Cancel", "Add"} {
		e := lsptest.Start(t, lsptest.Setup{Files: phases, Choose: choice})
		e.Open(dealRules)
		if err := e.Run(actionCalled(t, e.Actions(dealRules, "parties_only"), "Find what the tests miss").Command, nil); err != nil {
			t.Fatal(err)
		}
		if out, err := e.CLI("model", "mutate", ".").CombinedOutput(); (err == nil) != (choice == "Add") {
			t.Errorf("after %s: %v\n%s", choice, err, out)
		}
	}
}

func TestARepairOfAClosedFileIsShownFirst(t *testing.T) {
	const rule = "rule buyer_sends { formula { always([+SEND -signed_by(/parties/buyer.id)] false) } }\n"
	for _, choice := range []string{"Cancel", "Repair"} {
		e := lsptest.Start(t, lsptest.Setup{Files: phases + "-- rules/send.modality --\n" + rule, Choose: choice})
		e.Open("rules/send.modality")
		repair := e.Actions("rules/send.modality", "buyer_sends")[0]
		if err := e.Run(repair.Command, nil); repair.Title != "Repair the model…" || err != nil {
			t.Fatalf("%+v: %v", repair, err)
		}
		if order := e.Order("window/showDocument", "window/showMessageRequest"); order[0] != "window/showDocument" {
			t.Errorf("the question came before the diff: %v", order)
		}
		if strings.Contains(e.Read(dealModel), "-SEND") != (choice == "Repair") {
			t.Errorf("after %s the model is\n%s", choice, e.Read(dealModel))
		}

		e.Replace("rules/send.modality", " -signed_by(/parties/buyer.id)", "")
		why := actionCalled(t, e.Actions("rules/send.modality", "buyer_sends"), "Explain why")
		if err := e.Run(why.Command, nil); err == nil || !strings.Contains(err.Error(), "because of the edge open -> paid") {
			t.Errorf("the explanation is %v", err)
		}
	}
}

func TestEveryEdgeThatBreaksARuleIsMarked(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{})
	e.OpenText("a.modality", `model M {
  a -> b [+ORDER]
  b -> c [+SHIP]
  c -> d [+PAY +signed_by(/a.id)]
  d -> d [+CLOSE -PAY -REFUND]
}
rule signed { formula { always([+PAY -signed_by(/a.id)] false) } }
rule signed_too { formula { always([+PAY -signed_by(/a.id) -signed_by(/b.id)] false) } }
rule refunds { formula { always([+REFUND] eventually(a)) } }
`)
	var marked []string
	for _, finding := range e.Pull("a.modality") {
		if finding.Code == "modality/rule-violated" && strings.Contains(finding.Message, "as the edge leaves") {
			marked = append(marked, e.Covered("a.modality", finding.Range))
		}
	}
	if want := []string{"a -> b [+ORDER]", "b -> c [+SHIP]", "signed", "signed_too", "refunds"}; !slices.Equal(marked, want) {
		t.Errorf("marked %q in %+v", marked, e.Pull("a.modality"))
	}
	actions := e.Actions("a.modality", "+ORDER")
	if later := slices.DeleteFunc(actions, func(a lsptest.Action) bool { return !strings.HasPrefix(a.Title, "Say that") }); len(later) != 1 {
		t.Errorf("want one offer to bind later, got %+v", later)
	}
}
