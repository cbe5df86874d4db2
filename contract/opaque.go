package contract

import (
	"context"
	"fmt"
	"slices"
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
		d.ingest(o.tree.Digests(o.names(observed.Changed)), "by the "+observed.Source, observed.Doubt)
		d.Intents = slices.DeleteFunc(d.Intents, func(open string) bool { return open == id })
		return nil
	})
}
