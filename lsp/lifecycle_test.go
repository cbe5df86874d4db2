package lsp_test

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"

	"github.com/synthls/synthls/lsp/internal/lsptest"
)

type object = lsptest.Object

func TestMain(m *testing.M) { lsptest.Main(m) }

func wantCode(t *testing.T, err error, code jsonrpc2.Code) {
	t.Helper()
	if wire, ok := errors.AsType[*jsonrpc2.Error](err); !ok || wire.Code != code {
		t.Errorf("got %#v, want code %d", err, code)
	}
}

func TestLifecycleIsEnforced(t *testing.T) {
	e := lsptest.Connect(t, lsptest.Setup{})
	e.OpenText("early.modality", "model {")
	wantCode(t, e.Call("textDocument/hover", e.At("early.modality", "model"), nil), jsonrpc2.ServerNotInitialized)

	initialize := object{"processId": nil, "rootUri": nil, "capabilities": object{}}
	e.Request("initialize", initialize, nil)
	wantCode(t, e.Call("initialize", initialize, nil), jsonrpc2.InvalidRequest)
	if got := e.Pull("early.modality"); len(got) > 0 {
		t.Errorf("a notification before initialize took effect: %v", got)
	}

	e.Request("shutdown", nil, nil)
	wantCode(t, e.Call("textDocument/diagnostic", e.In("early.modality"), nil), jsonrpc2.InvalidRequest)
}

func TestExitStatus(t *testing.T) {
	if err := lsptest.Start(t, lsptest.Setup{Process: true}).Exit(); err != nil {
		t.Errorf("after shutdown and exit: %v", err)
	}

	abrupt := lsptest.Start(t, lsptest.Setup{Process: true})
	abrupt.Notify("exit", nil)
	for _, err := range []error{abrupt.Wait(), lsptest.Start(t, lsptest.Setup{Process: true}).Disconnect()} {
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
			t.Errorf("without shutdown: %v, want status 1", err)
		}
	}
}

func TestUnknownAndMalformedMessagesEndNothing(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{})
	e.Notify("$/unknown", object{})
	e.Notify("$/unknown", nil)
	e.Notify("$/cancelRequest", object{"id": []int{1}})
	e.Notify("textDocument/didOpen", object{"textDocument": 7})
	e.Notify("textDocument/didChange", object{"textDocument": object{"uri": "untitled:never", "version": 2}, "contentChanges": []any{}})

	wantCode(t, e.Call("unknown/request", object{}, nil), jsonrpc2.MethodNotFound)
	wantCode(t, e.Call("unknown/request", nil, nil), jsonrpc2.MethodNotFound)
	wantCode(t, e.Call("textDocument/hover", nil, nil), jsonrpc2.InvalidParams)
	wantCode(t, e.Call("synthls/reserve", nil, nil), jsonrpc2.InvalidParams)
	wantCode(t, e.Call("textDocument/hover", object{"position": "here"}, nil), jsonrpc2.InvalidParams)
	wantCode(t, e.Execute("synthls.unknown", ".", nil, nil), jsonrpc2.InvalidParams)
}

func TestBrokenConfigurationIsToldOnceAndLeavesDiagnostics(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: "-- .synthls.toml --\n[options]\nsandbox_mod = 'staged'\n"})
	e.OpenText("a.modality", "")
	e.OpenText("b.modality", "")
	e.Until("window/showMessage", func() bool { return len(e.Messages()) > 0 })
	e.Pushed("b.modality", nil)
	if got := e.Messages(); len(got) != 1 || !strings.Contains(got[0], ".synthls.toml:2:1: unknown key options.sandbox_mod") {
		t.Errorf("messages: %q", got)
	}
}

// pushed returns the diagnostics that were last pushed for a file, once the server is idle.
func pushed(e *lsptest.Editor, name string) (last []lsptest.Diagnostic) {
	e.Request("synthls/idle", nil, nil)
	for _, push := range lsptest.Received[lsptest.Published](e, "textDocument/publishDiagnostics") {
		if push.URI == e.URI(name) {
			last = push.Diagnostics
		}
	}
	return last
}

func TestIdleComesAfterSlowFindingsAndClosedFiles(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: "-- closed/notes.md --\nSource fact: +sets(/a\n"})
	if found := pushed(e, "closed/notes.md"); !lsptest.Has(malformedFact)(found) {
		t.Errorf("the closed file has %v", found)
	}
	e.OpenText("c.modality", "rule a { formula { always(<+X> true) } }\nrule b { formula { always([+X] false) } }\n")
	if found := pushed(e, "c.modality"); !strings.Contains(fmt.Sprint(found), "conflict") {
		t.Errorf("the open file has %v", found)
	}
}

func TestAFolderThatOneEventRemovesAndAddsStays(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: "-- notes.md --\nSource fact: +sets(/a\n"})
	e.Notify("workspace/didChangeWorkspaceFolders", object{"event": object{
		"removed": []object{{"uri": e.URI("."), "name": "old"}}, "added": []object{{"uri": e.URI("."), "name": "new"}},
	}})
	if found := pushed(e, "notes.md"); !lsptest.Has(malformedFact)(found) {
		t.Errorf("the folder's closed file has %v", found)
	}
}

// A new watch begins by announcing the readiness, so an announcement shows that the earlier watch had ended.
func TestARootIsWatchedOnlyWhileTheEditorHasAFolderOrAFileOfIt(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: "-- .synthls.toml --\n-- notes.md --\n"})
	change := func(kind string) {
		e.Notify("workspace/didChangeWorkspaceFolders", object{"event": object{kind: []object{{"uri": e.URI("."), "name": "w"}}}})
	}
	settle := func() {
		e.Request("synthls/idle", nil, nil)
		e.Forget()
	}
	announced := func() { lsptest.Await(e, "synthls/readiness", func(object) bool { return true }) }

	settle()
	change("removed")
	change("added")
	announced()

	e.Open("notes.md")
	settle()
	change("removed")
	e.Close("notes.md")
	e.Open("notes.md")
	announced()
}
