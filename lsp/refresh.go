package lsp

import (
	"context"
	"time"
)

// views is a set of things that a client shows and can be asked to fetch again.
type views uint32

const (
	diagnosticsView views = 1 << iota
	lensesView
	hintsView
)

// refreshDelay gathers requests, because each makes the client fetch again for every document.
const refreshDelay = 20 * time.Millisecond

// refresh asks the client to fetch views again that changed without an edit of their own document.
func (s *server) refresh(changed views) {
	changed &= s.editor.refreshes
	if changed == 0 || s.staleViews.Or(uint32(changed)) != 0 {
		return
	}
	s.background(func() {
		time.Sleep(refreshDelay)
		wanted := views(s.staleViews.Swap(0))
		for view, request := range map[views]func(context.Context) error{
			diagnosticsView: s.client.DiagnosticRefresh,
			lensesView:      s.client.CodeLensRefresh,
			hintsView:       s.client.InlayHintRefresh,
		} {
			if wanted&view != 0 {
				s.background(func() { _ = request(s.lifetime) }) // a client that declines fetches at its next edit
			}
		}
	})
}
