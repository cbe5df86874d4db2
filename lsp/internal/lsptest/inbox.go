package lsptest

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
)

// patience only turns a hang into a failure; no passing test waits it out.
const patience = 2 * time.Minute

// inbox records every notification and request from the server.
type inbox struct {
	choice    string
	meanwhile func()

	mu       sync.Mutex
	messages map[string][]json.RawMessage
	order    []string      // the method of each message
	arrived  chan struct{} // closed at the next message
}

func (i *inbox) receive(_ context.Context, request *jsonrpc2.Request) (any, error) {
	request = request.Clone()
	if request.Method() == "window/showMessageRequest" && i.meanwhile != nil {
		i.meanwhile()
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.messages == nil {
		i.messages = map[string][]json.RawMessage{}
	}
	i.messages[request.Method()] = append(i.messages[request.Method()], json.RawMessage(request.Params()))
	i.order = append(i.order, request.Method())
	if i.arrived != nil {
		close(i.arrived)
		i.arrived = nil
	}
	switch {
	case request.Method() == "workspace/applyEdit":
		return Object{"applied": true}, nil
	case request.Method() == "window/showDocument":
		return Object{"success": true}, nil
	case request.Method() == "window/showMessageRequest" && i.choice != "":
		return Object{"title": i.choice}, nil
	}
	return nil, nil
}

func (i *inbox) read(method string) ([]json.RawMessage, <-chan struct{}) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.arrived == nil {
		i.arrived = make(chan struct{})
	}
	return slices.Clip(i.messages[method]), i.arrived
}

func (i *inbox) failOnPanic(t testing.TB) {
	logged, _ := i.read("window/logMessage")
	for _, entry := range logged {
		if strings.Contains(string(entry), "internal error") {
			t.Errorf("the server panicked: %s", strings.ReplaceAll(string(entry), `\n`, "\n"))
		}
	}
}

// Received returns the parameters of every message of one method so far.
func Received[T any](e *Editor, method string) []T {
	e.t.Helper()
	raw, _ := e.inbox.read(method)
	decoded := make([]T, len(raw))
	for index, params := range raw {
		if len(params) > 0 {
			e.must(json.Unmarshal(params, &decoded[index]))
		}
	}
	return decoded
}

// Await returns the newest message of one method that matches, and waits if none has come.
func Await[T any](e *Editor, method string, matches func(T) bool) (found T) {
	e.t.Helper()
	e.Until(method, func() bool {
		for _, params := range slices.Backward(Received[T](e, method)) {
			found = params
			if matches(params) {
				return true
			}
		}
		return false
	})
	return found
}

// Until waits for a condition on the messages of one method.
func (e *Editor) Until(method string, holds func() bool) {
	e.t.Helper()
	deadline := time.After(patience)
	for {
		raw, arrived := e.inbox.read(method)
		if holds() {
			return
		}
		select {
		case <-arrived:
		case <-deadline:
			e.t.Fatalf("the awaited %s never came; received %s", method, raw)
		}
	}
}

// Order returns the order in which messages of the given methods have come.
func (e *Editor) Order(methods ...string) []string {
	e.inbox.mu.Lock()
	defer e.inbox.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(e.inbox.order), func(method string) bool { return !slices.Contains(methods, method) })
}

// Forget drops the messages received so far.
func (e *Editor) Forget() {
	e.inbox.failOnPanic(e.t)
	e.inbox.mu.Lock()
	defer e.inbox.mu.Unlock()
	e.inbox.messages, e.inbox.order = nil, nil
}

// Messages returns the texts shown to the user so far.
func (e *Editor) Messages() []string {
	e.t.Helper()
	var texts []string
	for _, shown := range Received[struct{ Message string }](e, "window/showMessage") {
		texts = append(texts, shown.Message)
	}
	return texts
}
