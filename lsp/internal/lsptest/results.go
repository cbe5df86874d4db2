package lsptest

import (
	"slices"

	"go.lsp.dev/protocol"
)

// Diagnostic is a diagnostic as a client sees it.
type Diagnostic struct {
	Range              protocol.Range
	Severity           int
	Code, Message      string
	RelatedInformation []struct {
		Location protocol.Location
		Message  string
	}
}

// Published is one push of diagnostics.
type Published struct {
	URI         string
	Version     int
	Diagnostics []Diagnostic
}

// Command is a command as lenses and actions carry it.
type Command struct {
	Title     string   `json:"title"`
	Command   string   `json:"command"`
	Arguments []Object `json:"arguments"`
}

// Action is a code action.
type Action struct {
	Title, Kind string
	Diagnostics []Diagnostic
	Edit        struct{ Changes map[string][]Edit }
	Command     Command
}

// Lens is a code lens.
type Lens struct {
	Range   protocol.Range
	Command Command
}

// Pull asks for the diagnostics of a document.
func (e *Editor) Pull(name string) []Diagnostic {
	e.t.Helper()
	var report struct{ Items []Diagnostic }
	e.Request("textDocument/diagnostic", e.In(name), &report)
	if report.Items == nil {
		e.t.Fatal("the list of diagnostics is null")
	}
	return report.Items
}

// Pushed waits until the newest diagnostics of a document are for its present version and satisfy the condition,
// if there is one.
func (e *Editor) Pushed(name string, condition func([]Diagnostic) bool) (diagnostics []Diagnostic) {
	e.t.Helper()
	const method = "textDocument/publishDiagnostics"
	version := 0
	if open := e.buffers[e.URI(name)]; open != nil {
		version = open.version
	}
	e.Until(method, func() bool {
		for _, push := range slices.Backward(Received[Published](e, method)) {
			if push.URI == e.URI(name) {
				diagnostics = push.Diagnostics
				return push.Version == version && (condition == nil || condition(diagnostics))
			}
		}
		return false
	})
	return diagnostics
}

// Has is the condition that some diagnostic has the code.
func Has(code string) func([]Diagnostic) bool {
	return func(diagnostics []Diagnostic) bool {
		return slices.ContainsFunc(diagnostics, func(d Diagnostic) bool { return d.Code == code })
	}
}

// None is the condition that there are no diagnostics.
func None(diagnostics []Diagnostic) bool { return len(diagnostics) == 0 }

// Actions asks for the code actions at a text, as At finds it.
func (e *Editor) Actions(name, text string) (actions []Action) {
	e.t.Helper()
	params := e.At(name, text)
	params["range"] = Object{"start": params["position"], "end": params["position"]}
	params["context"] = Object{"diagnostics": []any{}}
	e.Request("textDocument/codeAction", params, &actions)
	return actions
}

// Lenses asks for the code lenses of a document.
func (e *Editor) Lenses(name string) (lenses []Lens) {
	e.t.Helper()
	e.Request("textDocument/codeLens", e.In(name), &lenses)
	return lenses
}

// Run executes the command of a lens or an action.
func (e *Editor) Run(command Command, result any) error {
	return e.Call("workspace/executeCommand", command, result)
}
