// Package lsptest is a scripted editor that speaks real JSON-RPC to the server. It waits on events, never on time.
package lsptest

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"
	"golang.org/x/tools/txtar"
)

// Object is JSON written in place.
type Object = map[string]any

// Setup describes a workspace and a client. The zero value is an empty workspace and a client that gets diagnostics
// by push, counts in UTF-16, and can show documents and progress.
type Setup struct {
	// Example names a folder of examples/ to copy.
	Example string
	// Files is a txtar archive, written over the example.
	Files string
	// Root and DataDirectory are fresh folders unless given, as they are to share them with another editor.
	Root, DataDirectory string
	// Config is the text of a pinned configuration file.
	Config string
	// Initialize replaces parameters of the initialize request; Capabilities replaces groups of capabilities, but
	// only adds to "textDocument".
	Initialize, Capabilities Object
	// Process runs the server as a child process that can be killed, rather than in the test.
	Process bool
	// Server is the command line of another language server to run instead, for comparison.
	Server []string
	// Choose is the action with which the user answers every question. Without it they dismiss them.
	Choose string
	// Meanwhile, if set, is what the user does while a question is open.
	Meanwhile func(*Editor)
}

// Editor is a connected client. Its methods take root-relative names, or URIs, and fail the test on an error.
type Editor struct {
	Root, DataDirectory, ConfigFile string
	// Command is the server's process, if Setup asked for one.
	Command *exec.Cmd
	// Launched is when the workspace was ready and the server was started.
	Launched time.Time
	// Capabilities are the server's.
	Capabilities Object

	t       testing.TB
	conn    jsonrpc2.Conn
	inbox   inbox
	buffers map[string]*buffer
	input   io.WriteCloser
	wait    func() error
}

// Start returns an initialized editor, which leaves when the test ends.
func Start(t testing.TB, setup Setup) *Editor {
	t.Helper()
	e := Connect(t, setup)
	refreshing := Object{"refreshSupport": true}
	capabilities := Object{
		"window": Object{"workDoneProgress": true, "showDocument": Object{"support": true}},
		"workspace": Object{
			"diagnostics": refreshing, "codeLens": refreshing, "inlayHint": refreshing,
			"didChangeWatchedFiles": Object{"dynamicRegistration": true},
		},
	}
	maps.Copy(capabilities, setup.Capabilities)
	features := Object{
		"codeAction":         Object{"codeActionLiteralSupport": Object{"codeActionKind": Object{"valueSet": []string{"quickfix"}}}, "isPreferredSupport": true},
		"hover":              Object{"contentFormat": []string{"markdown"}},
		"publishDiagnostics": Object{"relatedInformation": true},
		"signatureHelp":      Object{"signatureInformation": Object{"parameterInformation": Object{"labelOffsetSupport": true}}},
	}
	more, _ := capabilities["textDocument"].(Object)
	maps.Copy(features, more)
	capabilities["textDocument"] = features
	params := Object{"processId": nil, "rootUri": uri.File(e.Root), "capabilities": capabilities}
	maps.Copy(params, setup.Initialize)

	var result struct{ Capabilities Object }
	e.Request("initialize", params, &result)
	e.Capabilities = result.Capabilities
	e.Notify("initialized", Object{})
	return e
}

// Connect is Start without the initialize request.
func Connect(t testing.TB, setup Setup) *Editor {
	t.Helper()
	e := &Editor{Root: setup.Root, DataDirectory: setup.DataDirectory, t: t, buffers: map[string]*buffer{}}
	e.inbox.choice = setup.Choose
	if setup.Meanwhile != nil {
		e.inbox.meanwhile = func() { setup.Meanwhile(e) }
	}
	if e.Root == "" {
		e.Root = filepath.Join(t.TempDir(), "work")
		e.must(os.Mkdir(e.Root, 0o755))
	}
	if e.DataDirectory == "" {
		e.DataDirectory = t.TempDir()
	}
	if setup.Config != "" {
		e.ConfigFile = filepath.Join(t.TempDir(), "pinned.toml")
		e.must(os.WriteFile(e.ConfigFile, []byte(setup.Config), 0o600))
	}
	if setup.Example != "" {
		e.must(os.CopyFS(e.Root, os.DirFS(filepath.Join(Checkout(), "examples", setup.Example))))
	}
	for _, file := range txtar.Parse([]byte(setup.Files)).Files {
		e.Write(file.Name, string(file.Data))
	}

	e.Launched = time.Now()
	output := e.launch(setup)
	e.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(struct {
		io.Reader
		io.WriteCloser
	}{output, e.input}), jsonrpc2.WithCodec(codec{}))
	e.conn.Go(context.Background(), e.inbox.receive)
	t.Cleanup(func() {
		_ = e.Disconnect() // a test that cares how the server ends has looked already
		e.inbox.failOnPanic(t)
	})
	return e
}

// Call sends a request, decodes its result into result if that is not nil, and returns the server's error.
func (e *Editor) Call(method string, params, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_, err := e.conn.Call(ctx, method, params, result)
	return err
}

// Request is Call for a request that must succeed.
func (e *Editor) Request(method string, params, result any) {
	e.t.Helper()
	if err := e.Call(method, params, result); err != nil {
		e.t.Fatalf("%s: %v", method, err)
	}
}

// Notify sends a notification.
func (e *Editor) Notify(method string, params any) {
	e.t.Helper()
	e.must(e.conn.Notify(context.Background(), method, params))
}

// Execute runs a command on a file, or on the root if name is ".".
func (e *Editor) Execute(command, name string, arguments Object, result any) error {
	argument := Object{"uri": e.URI(name)}
	maps.Copy(argument, arguments)
	return e.Call("workspace/executeCommand", Object{"command": command, "arguments": []any{argument}}, result)
}

// Sync returns once the server has handled every notification sent so far.
func (e *Editor) Sync() {
	e.t.Helper()
	e.Request("textDocument/foldingRange", e.In("untitled:sync"), nil)
}

// Exit leaves as the protocol asks, and returns how the server ended.
func (e *Editor) Exit() error {
	e.t.Helper()
	e.Request("shutdown", nil, nil)
	e.Notify("exit", nil)
	return e.Wait()
}

// Disconnect leaves as a dying editor does, and returns how the server ended.
func (e *Editor) Disconnect() error {
	_ = e.input.Close() // it may be closed already
	return e.Wait()
}

// Wait returns how the server ended.
func (e *Editor) Wait() error { return e.wait() }

// SendRaw writes bytes past the framing.
func (e *Editor) SendRaw(bytes string) {
	e.t.Helper()
	_, err := io.WriteString(e.input, bytes)
	e.must(err)
}

func (e *Editor) must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

// codec is the standard library's, so that a fault in the server's encoder cannot cancel out.
type codec struct{}

func (codec) Marshal(value any) ([]byte, error)      { return json.Marshal(value) }
func (codec) Unmarshal(data []byte, value any) error { return json.Unmarshal(data, value) }
