package contract

import (
	"os"
	"strings"
	"testing"

	"github.com/synthls/synthls/contract/ledger"
	"github.com/synthls/synthls/internal/base/database"
	"github.com/synthls/synthls/internal/base/disk"
)

const pendingIntent = "change contract mutation admission: change contract mutation requires reconciliation"

func ingesting(observation Observation) func(func(Observation)) error {
	return func(ingest func(Observation)) error {
		ingest(observation)
		return nil
	}
}

func TestOpaqueObservationIDs(t *testing.T) {
	bothOwners(t, func(t *testing.T, w *world, o *Owner) {
		w.says(o.Aftercare("one", ingesting(Observation{ID: "one"})), "change contract mutation intent missing")
		w.is(o.ReserveObservations(t.Context(), "one", "two", "one"), ErrDuplicateID)
		w.must(o.ReserveObservations(t.Context(), "one", "two")) // so the refused group had reserved none
		w.says(w.tryWrite(o), pendingIntent)

		w.write("a", "new")
		w.says(o.Aftercare("one", ingesting(Observation{ID: "two"})), "aftercare did not ingest the reserved observation")
		w.is(o.Aftercare("one", func(func(Observation)) error { return errInjected }), errInjected)
		w.must(o.Aftercare("one", ingesting(Observation{ID: "one", Source: "edit", Changed: []string{"a"}})))
		w.says(o.ReserveObservations(t.Context(), "three"), pendingIntent)
		w.must(o.Aftercare("two", ingesting(Observation{ID: "two"})))
		w.wantObligations(o, "review a pending")

		if w.file {
			o = w.open()
		}
		w.is(o.ReserveObservations(t.Context(), "three", "one"), ErrDuplicateID)
		w.must(o.ReserveObservations(t.Context(), "three"))
		w.reconcile(o)
		w.wantObligations(o, "review a pending", "review . pending")
		w.must(w.tryWrite(o))
	})
}

func TestAnOpaqueIDIsNoTicket(t *testing.T) {
	bothOwners(t, func(_ *testing.T, w *world, o *Owner) {
		id := w.leavePending(o, "a").ID()
		w.is(o.Aftercare(id, ingesting(Observation{ID: id})), ErrIntentMissing)
		w.says(w.tryWrite(o), pendingRefusal)
	})
}

func TestTheGateUsesTheProtocolThatTheStoreHas(t *testing.T) {
	for refusal, store := range map[string]func(*Owner) Store{
		pendingRefusal: func(o *Owner) Store { return o },
		pendingIntent:  func(o *Owner) Store { return struct{ Store }{o} },
	} {
		bothOwners(t, func(t *testing.T, w *world, o *Owner) {
			gate := Gate{Root: w.root, Store: store(o)}
			admit := func(request Request) Effect {
				effect, err := gate.Admit(t.Context(), request)
				w.must(err)
				return effect
			}
			edit := Request{Source: "edit", Paths: []string{"a", "b"}}
			w.must(admit(edit).Retire())

			effect := admit(edit)
			w.write("a", "new")
			w.must(effect.Settle())
			w.must(effect.Settle())
			w.equal(effect.Changed(), []string{"a"})

			effect = admit(Request{Source: "command", Workspace: true})
			w.write("c", "new")
			w.must(effect.Settle())
			w.must(admit(Request{Source: "edit", Paths: []string{"d"}}).Fail(errInjected))
			w.wantObligations(o, "review a pending", "review c pending", "review d pending")

			effect = admit(edit)
			w.write("b", "new")
			w.is(effect.Retire(), ErrEffect)
			w.says(only(gate.Admit(t.Context(), edit)), refusal)
		})
	}
}

func TestAGateWithNoStoreAdmitsUnguarded(t *testing.T) {
	w := newWorld(t, false)
	effect, err := Gate{Root: w.root}.Admit(t.Context(), Request{Paths: []string{"a"}})
	w.must(err)
	w.write("a", "new")
	w.must(effect.Settle())
	w.is(only(Gate{}.Resume(effect.ID())), ErrNoTicket)
}

func TestEveryRefusalIsInTheManual(t *testing.T) {
	page, err := os.ReadFile("../docs/refusals.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, refusal := range []error{
		ErrAdmission, ErrPendingTicket, ErrPendingIntent, ErrBusy, ErrAftercare, ErrEvidence, ErrNotIngested, ErrStale,
		ErrEffect, ErrNotHolder, ErrNoTicket, ErrIntentMissing, ErrDuplicateID, ErrPersistence, ErrNoContract, ErrOutdated,
		ledger.ErrGone,
		database.ErrDamaged, disk.ErrFull, database.ErrNewer, database.ErrUnwritable,
	} {
		if start := refusal.Error()[:strings.IndexAny(refusal.Error()+",", ",:")]; !strings.Contains(string(page), "`"+start) {
			t.Errorf("docs/refusals.md lacks %q", start)
		}
	}
}
