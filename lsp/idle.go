package lsp

import (
	"context"
	"sync"
)

// idleMethod is the request that is answered once the server has nothing left to do. A test of a client awaits it
// before it checks that something has not happened.
const idleMethod = "synthls/idle"

// activity counts the pieces of work that are under way or due.
type activity struct {
	mu    sync.Mutex
	count int
	ended chan struct{} // closed when the count returns to zero
}

func (a *activity) begin() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.count == 0 {
		a.ended = make(chan struct{})
	}
	a.count++
}

func (a *activity) end() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.count--
	if a.count == 0 {
		close(a.ended)
	}
}

// wait returns at the first moment with no work, or when ctx ends.
func (a *activity) wait(ctx context.Context) {
	a.mu.Lock()
	ended := a.ended
	a.mu.Unlock()
	if ended == nil {
		return
	}
	select {
	case <-ended:
	case <-ctx.Done():
	}
}

// awaitIdle returns once all that the client has said is analysed, recorded and published.
func (s *server) awaitIdle(ctx context.Context) {
	s.activity.wait(ctx)
	for _, r := range s.openRoots() {
		select {
		case <-r.saves.begun:
			s.boundaryOf(r).Flush(ctx)
		case <-ctx.Done():
		}
	}
	s.activity.wait(ctx)
}
