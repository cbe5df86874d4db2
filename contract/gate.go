package contract

import (
	"context"
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/tree"
)

// A TicketStore is a Store that also offers tickets, as an [Owner] does.
type TicketStore interface {
	Store
	Reserve(ctx context.Context, request Request) (*Ticket, error)
	Resume(id string) (*Ticket, error)
	Recover(id string) (Recovered, error)
}

// An Effect is an admitted mutation, under whichever protocol its store speaks. Defer Abandon, write, and end it with
// one of Settle, Fail and Retire. [Ticket] documents each.
type Effect interface {
	ID() string
	Observe() error
	Settle() error
	Fail(cause error) error
	Retire() error
	Abandon()
	Changed() []string
}

// A Gate is how a tool that writes files reaches the contract. It uses tickets where the store has them, and opaque
// observation IDs where it has not. With no store it admits everything, unguarded.
type Gate struct {
	Root    string
	Exclude []string // as in Options
	Store   Store
}

// Admit reserves an effect, or refuses it.
func (g Gate) Admit(ctx context.Context, request Request) (Effect, error) {
	switch store := g.Store.(type) {
	case nil:
		return &intents{}, nil
	case TicketStore:
		return asEffect(store.Reserve(ctx, request))
	default:
		return g.reserveIntents(ctx, request)
	}
}

// Resume is [Owner.Resume]. A store without tickets has none to resume.
func (g Gate) Resume(id string) (Effect, error) {
	if store, ok := g.Store.(TicketStore); ok {
		return asEffect(store.Resume(id))
	}
	return nil, ErrNoTicket
}

// Recover is [Owner.Recover]. A store without tickets has none to recover.
func (g Gate) Recover(id string) (Recovered, error) {
	if store, ok := g.Store.(TicketStore); ok {
		return store.Recover(id)
	}
	return Recovered{}, ErrNoTicket
}

func asEffect(ticket *Ticket, err error) (Effect, error) {
	if err != nil {
		return nil, err
	}
	return ticket, nil
}

// intents is an effect on the opaque seam: a group of IDs, one for each file or one for the workspace. The store
// keeps no preimage, so the effect does. The zero value has nothing to settle.
type intents struct {
	store  Store
	tree   tree.Tree
	source string
	open   map[string]string // the name that each unsettled ID stands for
	before map[string]tree.Digest
	scan   *tree.Scan
	found  []string
}

func (g Gate) reserveIntents(ctx context.Context, request Request) (Effect, error) {
	e := &intents{store: g.Store, tree: tree.Tree{Root: g.Root, Exclude: g.Exclude}, source: request.Source}
	e.open, e.before = map[string]string{}, map[string]tree.Digest{}
	if request.Workspace {
		request.Paths = []string{WholeWorkspace}
	}
	for _, path := range request.Paths {
		e.open[newID("observation")] = e.tree.Name(path)
	}
	if err := g.Store.ReserveObservations(ctx, sortedNames(e.open)...); err != nil {
		return nil, err
	}
	for _, name := range e.open {
		e.before[name] = e.tree.Digest(name)
	}
	if request.Workspace {
		e.scan = e.tree.Scan()
	}
	return e, nil
}

func (e *intents) ID() string     { return "" }
func (e *intents) Observe() error { return nil } // The seam has no record of an observation short of aftercare.
func (e *intents) Abandon()       {}
func (e *intents) Settle() error  { return e.settle(ErrAftercare, "") }

func (e *intents) Changed() []string { return slices.Sorted(slices.Values(e.found)) }

func (e *intents) Fail(cause error) error { return e.settle(ErrEvidence, failedStep(cause)) }

func (e *intents) Retire() error {
	for _, name := range e.open {
		if len(e.changed(name)) > 0 {
			return fmt.Errorf("%w: %w", ErrAftercare, ErrEffect)
		}
	}
	return e.Settle()
}

func (e *intents) settle(failure error, doubt string) error {
	for id, name := range e.open {
		observation := Observation{ID: id, Source: e.source, Changed: e.changed(name), Doubt: doubt}
		if doubt != "" && len(observation.Changed) == 0 {
			observation.Changed = []string{name}
		}
		err := e.store.Aftercare(id, func(ingest func(Observation)) error {
			ingest(observation)
			return nil
		})
		if err != nil {
			return fmt.Errorf("%w: %w", failure, err)
		}
		delete(e.open, id)
		e.found = append(e.found, observation.Changed...)
	}
	return nil
}

func (e *intents) changed(name string) []string {
	switch {
	case e.scan != nil:
		return sortedNames(e.scan.Changes())
	case e.tree.Digest(name).Same(e.before[name]):
		return nil
	}
	return []string{name}
}
