package lsp

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/workspace"
)

// backgroundPause lets the start, and each edit, be answered before the files that are not open are looked at.
const backgroundPause = 400 * time.Millisecond

// closedFiles is what the background check of the files that are not open has yet to hear of.
type closedFiles struct {
	wake     chan struct{} // of capacity one
	activity *activity     // counts a background check from the moment that it is due

	mu        sync.Mutex
	changes   map[ide.Change]bool
	interrupt context.CancelFunc

	reads atomic.Pointer[[]*workspace.Reads] // what the findings rest on
	shown map[string]bool                    // the paths whose findings the client has; server.publishing guards it
}

func newClosedFiles(activity *activity) *closedFiles {
	return &closedFiles{
		wake: make(chan struct{}, 1), activity: activity,
		changes: map[ide.Change]bool{}, interrupt: func() {}, shown: map[string]bool{},
	}
}

// note has the background check consider changes. An edit also interrupts it, so that typing never waits for it.
func (c *closedFiles) note(changes ...ide.Change) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, change := range changes {
		c.changes[change] = true
		if !change.OnDisk {
			c.interrupt()
		}
	}
	c.activity.begin()
	select {
	case c.wake <- struct{}{}:
	default:
		c.activity.end() // one is due already
	}
}

// take returns the changes since it was last called. The next edit calls interrupt.
func (c *closedFiles) take(interrupt context.CancelFunc) (changes map[ide.Change]bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	changes, c.changes, c.interrupt = c.changes, map[ide.Change]bool{}, interrupt
	return changes
}

// checkClosedFiles keeps their findings in the editor's list, for as long as the server lives.
func (s *server) checkClosedFiles() {
	check := ide.BackgroundCheck{Diagnose: s.diagnose, Report: s.publishClosed}
	for {
		select {
		case <-s.lifetime.Done():
			return
		case <-s.closed.wake:
		}
		ctx, interrupt := context.WithCancel(s.lifetime)
		if s.activity.pause(ctx, backgroundPause) {
			changes := s.closed.take(interrupt)
			check.Update(ctx, s.workspace.Snapshot(), changes)
			s.closed.reads.Store(new(check.Reads()))
		}
		interrupt()
		s.activity.end()
	}
}

// publishClosed pushes to every client, since one that pulls asks only about what it has open.
func (s *server) publishClosed(doc feature.Document, findings []diag.Diagnostic) {
	s.publishing.Lock()
	defer s.publishing.Unlock()
	if _, open := s.latest(doc.Path); open || len(findings) == 0 && !s.closed.shown[doc.Path] {
		return
	}
	s.closed.shown[doc.Path] = len(findings) > 0
	s.notify(protocol.MethodTextDocumentPublishDiagnostics, &protocol.PublishDiagnosticsParams{
		URI: s.uriOf(doc.Path), Diagnostics: translate(findings, s.newDocument(doc.Snapshot, doc.File).diagnostic),
	})
}
