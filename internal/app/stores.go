package app

import (
	"context"
	"io"
	"sync"

	"github.com/synthls/synthls/synth/proposal"
)

// stores are what the app keeps in its data directory, apart from the change contract.
type stores struct {
	proposals lazy[*proposal.Store]
}

func (s *stores) close() error { return s.proposals.close() }

// Proposals returns the proposal store, which it creates if need be.
func (a *App) Proposals(ctx context.Context) (*proposal.Store, error) {
	return a.stores.proposals.get(func() (*proposal.Store, error) { return proposal.Open(ctx, a.Config().DataDirectory) })
}

// lazy opens a store on first use. Unlike sync.OnceValues it tries again after a failure, which the user may mend.
type lazy[T io.Closer] struct {
	mu     sync.Mutex
	store  T
	opened bool
}

func (l *lazy[T]) get(open func() (T, error)) (store T, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.opened {
		l.store, err = open()
		l.opened = err == nil
	}
	return l.store, err
}

func (l *lazy[T]) close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.opened {
		return nil
	}
	l.opened = false
	return l.store.Close()
}
