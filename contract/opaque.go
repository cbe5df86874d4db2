package contract

import (
	"context"
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/base/tree"
)

// A Store is the older seam for durable mutations, which knows an effect only by an opaque ID. A [Gate] falls back to
// it unless the store is or embeds an [Owner]. It has no notion of a holder, so an intent is pending from the start.
type Store interface {
	// ReserveObservations records a pending intent for every ID, or for none. An ID can be used only once, ever.
	ReserveObservations(ctx context.Context, ids ...string) error
	// Aftercare retires an intent if callback ingests the observation with that ID. Otherwise it stays pending.
	Aftercare(id string, callback func(ingest func(Observation)) error) error
}

// An Observation is what became of an effect that was reserved by ID.
type Observation struct {
	ID      string
	Source  string
	Changed []string // absolute or relative to the root
	Doubt   string   // why the files need a closer look, if they do
}

// ReserveObservations implements [Store].
func (o *Owner) ReserveObservations(ctx context.Context, ids ...string) error {
	return o.mutate(ctx, true, func(d *draft) error {
		for _, id := range ids {
			if id == "" {
				return fmt.Errorf("%w: an observation ID cannot be empty", ErrAdmission)
			}
			if d.usedIDs[id] || d.base.usedIDs[id] {
				return refusal(ErrDuplicateID, "%s", id)
			}
			d.usedIDs[id] = true
		}
		d.Intents = append(d.Intents, ids...)
		return nil
	})
}

// Aftercare implements [Store].
func (o *Owner) Aftercare(id string, callback func(ingest func(Observation)) error) error {
	var observed *Observation
	// The callback runs outside the step, so that it may ask the owner things.
	failure := callback(func(observation Observation) {
		if observation.ID == id {
			observed = &observation
		}
	})
	return o.update(id, func(d *draft) error {
		switch {
		case !slices.Contains(d.Intents, id):
			return ErrIntentMissing
		case failure != nil:
			return failure
		case observed == nil:
			return ErrNotIngested
		}
		d.nextEpoch()
		d.Active = true
		d.observe(report{seen: o.tree.Digests(o.names(observed.Changed)), ticket: &reservation{Source: observed.Source}, doubt: observed.Doubt})
		d.Intents = slices.DeleteFunc(d.Intents, func(open string) bool { return open == id })
		return nil
	})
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
