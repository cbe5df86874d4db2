package lsp_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/synthls/synthls/lsp/internal/lsptest"
)

const unsigned = "model M {\n  a -> a [+POST -signed_by(/users/a.id)]\n}\nrule r { formula { always([+X] false) } }\n"

func startDeclaring(t *testing.T, capabilities object) *lsptest.Editor {
	e := lsptest.Start(t, lsptest.Setup{Initialize: object{"capabilities": capabilities}})
	e.OpenText("a.modality", unsigned)
	return e
}

func TestAClientThatDeclaresNothingGetsOnlyTheFirstVersionOfTheProtocol(t *testing.T) {
	e := startDeclaring(t, object{})
	if e.Capabilities["renameProvider"] != true || e.Capabilities["diagnosticProvider"] != nil {
		t.Errorf("offered %v", e.Capabilities)
	}
	later := regexp.MustCompile(`"kind":(19|2\d|"markdown"|"quickfix"|"synthls)|"label":\[|"relatedInformation"|` +
		`"documentation":\{|"isPreferred"|"insertTextFormat"|"children"|\*\*|` + "```")
	for method, cursor := range map[string]string{
		"hover": "alw‸ays", "signatureHelp": "signed_by(‸", "completion": "+PO‸", "codeAction": "a -> a", "documentSymbol": "M", "diagnostic": "M",
	} {
		params := e.At("a.modality", cursor)
		params["range"] = object{"start": params["position"], "end": params["position"]}
		if method == "codeAction" {
			params["context"] = object{"diagnostics": []any{}}
		}
		var answer json.RawMessage
		e.Request("textDocument/"+method, params, &answer)
		if later.Match(answer) || len(answer) < 20 {
			t.Errorf("%s has %q: %s", method, later.Find(answer), answer)
		}
	}
}

func TestAClientWithoutLiteralActionsGetsFixesAsCommands(t *testing.T) {
	e := startDeclaring(t, object{"workspace": object{"applyEdit": true}})
	e.OpenText("notes.md", "Source fact: +signed_by /u/a.id\n")
	params := e.At("notes.md", "/u")
	params["range"], params["context"] = object{"start": params["position"], "end": params["position"]}, object{"diagnostics": []any{}}
	var commands []lsptest.Command
	e.Request("textDocument/codeAction", params, &commands)
	if len(commands) != 1 {
		t.Fatalf("the fix is not alone: %+v", commands)
	}
	if err := e.Run(commands[0], nil); err != nil {
		t.Fatal(err)
	}
	asked := lsptest.Received[lsptest.Action](e, "workspace/applyEdit")
	e.Apply("notes.md", asked[0].Edit.Changes[e.URI("notes.md")])
	if e.Text("notes.md") != "Source fact: +signed_by(/u/a.id)\n" {
		t.Errorf("got %q", e.Text("notes.md"))
	}
}

func TestAClientThatCannotBeAskedToPullAgainGetsPushes(t *testing.T) {
	e := startDeclaring(t, pulling)
	e.OpenText("c.modality", "rule a { formula { always(<+X> true) } }\nrule b { formula { always([+X] false) } }\n")
	e.Pushed("c.modality", func(found []lsptest.Diagnostic) bool { return strings.Contains(fmt.Sprint(found), "conflict") })
	if offered := e.Capabilities["diagnosticProvider"]; offered != nil {
		t.Errorf("it would also pull, and show all twice: %v", offered)
	}
}

func TestContractCommandsStayOutOfAPluginsMenu(t *testing.T) {
	for _, wanted := range []bool{true, false} {
		e := lsptest.Start(t, lsptest.Setup{Files: signedPosts, Initialize: object{"initializationOptions": object{"contract_actions": wanted}}})
		e.Open(ruleFile)
		actions := e.Actions(ruleFile, "rule")
		if slices.ContainsFunc(actions, func(a lsptest.Action) bool { return strings.HasPrefix(a.Kind, "synthls.contract.") }) != wanted {
			t.Errorf("contract_actions %t: %+v", wanted, actions)
		}
	}
}

func TestAWholeNameClosesTheList(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{})
	for typed, open := range map[string]bool{"SHI": true, "SHIP": false, "PAY": true, "PAY_OUT": false} {
		e.OpenText("a.modality", "model M { a -> a [+SHIP +PAY +PAY_OUT] }\nformula f { <+"+typed+"> true }")
		var list struct {
			IsIncomplete bool
			Items        []any
		}
		e.Request("textDocument/completion", e.At("a.modality", "‸> true"), &list)
		if (len(list.Items) > 0) != open || !list.IsIncomplete {
			t.Errorf("after %s: %+v", typed, list)
		}
	}
}

func TestTheServerEndsWithItsClientsProcess(t *testing.T) {
	client := exec.CommandContext(t.Context(), "sleep", "600")
	if err := client.Start(); err != nil {
		t.Skip(err)
	}
	named := lsptest.Start(t, lsptest.Setup{Initialize: object{"processId": client.Process.Pid}})
	flagged := lsptest.Start(t, lsptest.Setup{Server: named.CLI("serve", fmt.Sprint("--clientProcessId=", client.Process.Pid)).Args})
	_, _ = client.Process.Kill(), client.Wait()
	if named.Wait() == nil || flagged.Wait() == nil {
		t.Error("the server ended as if it had been shut down")
	}
}

func TestADoubleClickRunsOnce(t *testing.T) {
	gate := filepath.Join(t.TempDir(), "gate")
	waits := fmt.Sprintf("until [ -e '%s' ]; do sleep 0.05; done; ! grep green", gate)
	e := lsptest.Start(t, lsptest.Setup{Files: strings.Replace(colourFiles, "! grep green", waits, 1)})
	var first, second json.RawMessage
	var clicks errgroup.Group
	clicks.Go(func() error { return e.Execute("synthls.run", colourSpec, object{"candidate": "blue"}, &first) })
	clicks.Go(func() error { return e.Execute("synthls.run", colourSpec, object{"candidate": "blue"}, &second) })
	lsptest.Await(e, "$/progress", func(p struct{ Value struct{ Kind string } }) bool { return p.Value.Kind == "report" })
	e.Sync()
	if err := errors.Join(os.WriteFile(gate, nil, 0o600), clicks.Wait()); err != nil {
		t.Fatal(err)
	}
	var list struct{ Proposals []any }
	if err := e.Execute("synthls.proposal.list", ".", nil, &list); err != nil || len(list.Proposals) != 1 || string(first) != string(second) {
		t.Errorf("%d proposals, %v", len(list.Proposals), err)
	}
}
