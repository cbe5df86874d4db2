//go:build unix

package lsp_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/lsp/internal/lsptest"
)

// startEndlessRun returns once a checker that never ends is running, with a test of whether it still is, and the run's
// answer. The checker holds a pipe open, since its process id means nothing outside its namespace.
func startEndlessRun(t *testing.T, e *lsptest.Editor, start func() error) (running func() bool, answer <-chan error) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	e.Write("a.txt", "a")
	e.OpenText("busy.synth.json", strings.Replace(busySpec, "/dev/null", pipe, 1))
	answered := make(chan error, 1)
	go func() { answered <- start() }()
	held, err := os.Open(pipe)
	if err == nil {
		t.Cleanup(func() { _ = held.Close() })
		_, err = held.Read(make([]byte, 1))
	}
	if err != nil {
		t.Fatal(err)
	}
	return func() bool {
		descriptor := int(held.Fd())
		_ = syscall.SetNonblock(descriptor, true)
		_, err := syscall.Read(descriptor, make([]byte, 1))
		return err != nil // with no writer left, it is the end of the file
	}, answered
}

func TestStoppingARunKillsItsCheckers(t *testing.T) {
	const token = "run-1"
	for name, stop := range map[string]func(*lsptest.Editor){
		// initialize was request 1.
		"request cancel":    func(e *lsptest.Editor) { e.Notify("$/cancelRequest", object{"id": 2}) },
		"progress cancel":   func(e *lsptest.Editor) { e.Notify("window/workDoneProgress/cancel", object{"token": token}) },
		"the client dies":   func(e *lsptest.Editor) { _ = e.Disconnect() },
		"the client leaves": func(e *lsptest.Editor) { _ = e.Exit() },
		"SIGTERM":           func(e *lsptest.Editor) { _, _ = e.Command.Process.Signal(syscall.SIGTERM), e.Wait() },
	} {
		t.Run(name, func(t *testing.T) {
			e := lsptest.Start(t, lsptest.Setup{Process: true})
			running, answer := startEndlessRun(t, e, func() error {
				return e.Call("workspace/executeCommand", object{
					"command": "synthls.run", "arguments": []object{{"uri": e.URI("busy.synth.json")}}, "workDoneToken": token,
				}, nil)
			})
			e.OpenText("a.modality", "?")
			e.Pushed("a.modality", lsptest.Has(syntaxError)) // typing is not held up

			stop(e)
			if err := <-answer; strings.Contains(name, "cancel") {
				wantCode(t, err, protocol.CodeRequestCancelled)
			}
			if running() {
				t.Error("the checker still runs")
			}
		})
	}
}

func TestShutdownIsAnsweredAfterTheCommandsBeforeIt(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{})
	_, answer := startEndlessRun(t, e, func() error { return e.Execute("synthls.run", "busy.synth.json", nil, nil) })
	e.Notify("$/cancelRequest", object{"id": 2})
	e.Request("shutdown", nil, nil)
	if reports, _ := filepath.Glob(filepath.Join(e.DataDirectory, "change-synthesis/*/report.json")); len(reports) != 1 {
		t.Errorf("shutdown did not wait for the run's report: %v", reports)
	}
	<-answer
}

func TestAnUntrustedWorkspaceRunsNothing(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Example: "retry", Initialize: object{"initializationOptions": object{"trusted": false}}})
	e.Open("retry.synth.json")
	for _, command := range []string{"synthls.run", "synthls.reviewBundle", "synthls.proposal.apply", "synthls.contract.rerun"} {
		if err := e.Execute(command, "retry.synth.json", nil, nil); err == nil || !strings.Contains(err.Error(), "trusted workspace") {
			t.Errorf("%s: %v", command, err)
		}
	}
	offered := func(command string) bool {
		return slices.ContainsFunc(e.Actions("retry.synth.json", "{"), func(a lsptest.Action) bool { return a.Command.Command == command })
	}
	if offered("synthls.run") || !offered("synthls.inspect") {
		t.Errorf("offers: %+v", e.Actions("retry.synth.json", "{"))
	}
}

func TestAMisspeltArgumentIsRefused(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{})
	wantCode(t, e.Execute("synthls.proposal.apply", ".", object{"proposalId": "p"}, nil), jsonrpc2.InvalidParams)
	wantCode(t, e.Call("workspace/executeCommand", object{"command": "synthls.run"}, nil), jsonrpc2.InvalidParams)
}

func TestCommandsAreNotOfferedUnasked(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Example: "retry"})
	e.Open("retry.synth.json")
	for _, context := range []object{{"triggerKind": protocol.CodeActionTriggerKindAutomatic}, {"only": []string{"source"}}} {
		params := e.In("retry.synth.json")
		params["range"], params["context"], context["diagnostics"] = protocol.Range{}, context, []any{}
		var actions []lsptest.Action
		e.Request("textDocument/codeAction", params, &actions)
		if len(actions) > 0 {
			t.Errorf("%v: %+v", context, actions)
		}
	}
}
