package lsp

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"golang.org/x/sync/singleflight"

	"github.com/synthls/synthls/internal/workspace"
)

// server is one connection. Notifications run in order on the reading goroutine, and so may never wait for the
// client. Requests run concurrently, each on the snapshot that was current when it arrived.
type server struct {
	protocol.UnimplementedServer

	options  Options
	lifetime context.Context
	stop     context.CancelFunc
	tasks    tasks
	activity activity
	requests sync.WaitGroup // those that run concurrently
	phase    atomic.Int32

	conn   jsonrpc2.Conn
	client protocol.Client
	editor editor // written once, by initialize

	workspace  *workspace.Workspace
	spellings  sync.Map // path → the URI of an open document, exactly as the client wrote it
	lost       sync.Map // paths of open documents whose text is no longer known
	roots      roots
	analyses   analyses
	pictures   pictures
	closed     *closedFiles
	publishing sync.Mutex // keeps an older list of diagnostics from overtaking a newer one
	staleViews atomic.Uint32
	running    sync.Map // progress token → the context.CancelFunc of a running command
	runs       singleflight.Group
}

// background runs work that ends by itself off the reading goroutine. The server is not idle until it has.
func (s *server) background(work func()) {
	s.activity.begin()
	started := s.daemon(func() {
		defer s.activity.end()
		work()
	})
	if !started {
		s.activity.end()
	}
}

// daemon starts a goroutine, unless the server is stopping. Serve waits for it, so it must end with s.lifetime.
func (s *server) daemon(work func()) (started bool) {
	if !s.tasks.begin() {
		return false
	}
	go func() {
		defer s.tasks.end()
		_ = s.contain(func() error { work(); return nil }) // contain logs a panic, and nobody waits for an answer
	}()
	return true
}

// contain turns a panic into an error, so that a fault ends one piece of work and not the session.
func (s *server) contain(work func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = jsonrpc2.Errorf(jsonrpc2.InternalError, "internal error in synthls: %v", fault)
			s.logf("%v\n%s", err, debug.Stack())
		}
	}()
	return work()
}

// notify sends a notification. A failure means that the client is gone, which ends Serve.
func (s *server) notify(method string, params any) { _ = s.conn.Notify(s.lifetime, method, params) }

// tell shows the user a message.
func (s *server) tell(kind protocol.MessageType, message string) {
	s.notify(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: kind, Message: message})
}

func (s *server) logf(format string, args ...any) {
	s.notify(protocol.MethodWindowLogMessage,
		&protocol.LogMessageParams{Type: protocol.MessageTypeError, Message: fmt.Sprintf(format, args...)})
}

// tasks is a wait group that may be joined at any time, and refuses once it is being waited for.
type tasks struct {
	mu      sync.Mutex
	closed  bool
	running sync.WaitGroup
}

func (t *tasks) begin() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.closed {
		t.running.Add(1)
	}
	return !t.closed
}

func (t *tasks) end() { t.running.Done() }

func (t *tasks) closeAndWait() {
	t.mu.Lock()
	t.closed = true
	t.mu.Unlock()
	t.running.Wait()
}
