package contract

import "context"

// A ticketStore is a Store that also offers tickets, as an [Owner] does.
type ticketStore interface {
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
	case ticketStore:
		return asEffect(store.Reserve(ctx, request))
	default:
		return g.reserveIntents(ctx, request)
	}
}

// Resume is [Owner.Resume]. A store without tickets has none to resume.
func (g Gate) Resume(id string) (Effect, error) {
	if store, ok := g.Store.(ticketStore); ok {
		return asEffect(store.Resume(id))
	}
	return nil, ErrNoTicket
}

// Recover is [Owner.Recover]. A store without tickets has none to recover.
func (g Gate) Recover(id string) (Recovered, error) {
	if store, ok := g.Store.(ticketStore); ok {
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
