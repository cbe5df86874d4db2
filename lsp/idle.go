package lsp

import (
	"context"
	"sync"
	"time"
)

// idleMethod is the request that is answered once the server has nothing left to do. A test of a client awaits it
// before it checks that something has not happened.
const idleMethod = "synthls/idle"

// activity counts the pieces of work that are under way or due.
type activity struct {
	mu    sync.Mutex
	count int
	ended chan struct{} // closed when the count returns to zero
	// awaited takes a value from wait, and so lets work that is only pausing go on at once.
	awaited chan struct{}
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
	for ended != nil {
		select {
		case a.awaited <- struct{}{}:
		case <-ended:
			return
		case <-ctx.Done():
			return
		}
	}
}

// pause lets changes gather for a while, unless a client is awaiting their outcome. It reports false if ctx ends.
func (a *activity) pause(ctx context.Context, while time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-a.awaited:
	case <-time.After(while):
	}
	return ctx.Err() == nil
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
