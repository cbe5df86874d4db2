package app

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/synthls/synthls/internal/write"
	"github.com/synthls/synthls/synth/admission"
	"github.com/synthls/synthls/synth/proposal"
)

// stores are what the app keeps in its data directory, apart from the change contract.
type stores struct {
	proposals lazyStore[*proposal.Store]
	admission lazyStore[*admission.Controller]
}

func (s *stores) close() error { return errors.Join(s.proposals.close(), s.admission.close()) }

// Proposals returns the proposal store, which it creates if need be.
func (a *App) Proposals(ctx context.Context) (*proposal.Store, error) {
	return a.stores.proposals.get(func() (*proposal.Store, error) {
		return proposal.OpenNamed(ctx, a.Config().DataDirectory, a.Root, a.sources.Name)
	})
}

// Writer returns the one way to write to the workspace.
func (a *App) Writer() *write.Writer {
	config := a.Config()
	return write.New(write.Options{
		Root:           a.Root,
		Name:           a.sources.Name,
		DataDirectory:  config.DataDirectory,
		SessionID:      a.SessionID,
		Staging:        config.Staged,
		AutoCheckpoint: config.AutoCheckpoint,
		Gate:           a.SessionGate,
		Ripple:         a.Ripple,
		SettleProposal: a.settleProposal,
	})
}

func (a *App) settleProposal(ctx context.Context, id string, conflict error) error {
	store, err := a.Proposals(ctx)
	if err != nil {
		return err
	}
	// If the store has been deleted there is nothing to mark, and that must not block every later write.
	if err := store.Settle(ctx, id, conflict); !errors.Is(err, proposal.ErrNotFound) {
		return err
	}
	return nil
}

// lazyStore opens a store on first use. Unlike sync.OnceValues it tries again after a failure, which the user may mend.
type lazyStore[T io.Closer] struct {
	mu     sync.Mutex
	store  T
	opened bool
}

func (l *lazyStore[T]) get(open func() (T, error)) (store T, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.opened {
		l.store, err = open()
		l.opened = err == nil
	}
	return l.store, err
}

func (l *lazyStore[T]) close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.opened {
		return nil
	}
	l.opened = false
	return l.store.Close()
}
