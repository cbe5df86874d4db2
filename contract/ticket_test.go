package contract

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestLifecycle(t *testing.T) {
	bothOwners(t, func(_ *testing.T, w *world, o *Owner) {
		ticket := w.reserve(o, "a", filepath.Join(w.root, "untouched"))
		w.write("a", "new")
		w.must(ticket.Observe())
		w.equal(o.Status().Epoch, int64(1))
		w.says(only(o.Obligations()), "no active change contract for this session")

		w.must(ticket.Commit())
		w.equal(ticket.Changed(), []string{"a"})
		w.wantObligations(o, "review a pending")
		w.must(w.tryWrite(o))
	})
}

func TestReplayIsANoOp(t *testing.T) {
	bothOwners(t, func(t *testing.T, w *world, o *Owner) {
		ticket := w.reserve(o, "a")
		w.write("a", "one")
		w.must(ticket.Settle())
		w.must(only(o.ReviewAll(t.Context())))
		before := o.Status()

		w.write("a", "two")
		w.must(errors.Join(ticket.Observe(), ticket.Commit(), ticket.Settle(), ticket.Retire(), ticket.Fail(errInjected)))
		w.is(only(o.Recover(ticket.ID())), ErrNoTicket)
		w.equal(o.Status(), before)
	})
}

func TestOnlyTheOriginalTicketSettles(t *testing.T) {
	bothOwners(t, func(_ *testing.T, w *world, o *Owner) {
		original := w.reserve(o, "a")
		w.write("a", "new")
		for _, forged := range []*Ticket{new(*original), {}} {
			w.is(forged.Settle(), ErrNotHolder)
			w.is(forged.Retire(), ErrNotHolder)
			w.is(forged.Extend([]string{"b"}, 0), ErrNotHolder)
			forged.Abandon()
		}
		w.is(only(o.Resume(original.ID())), ErrBusy)
		w.is(only(o.Recover(original.ID())), ErrBusy)
		w.is(only(o.Resume("call-17")), ErrNoTicket)
		w.equal(w.reconcile(o).Committed, []Recovered{})
		w.equal(o.Status().Tickets, []OpenTicket{{original.ID(), "edit", []string{"a"}, false}})

		original.Abandon()
		heir, err := o.Resume(original.ID())
		w.must(err)
		w.is(original.Settle(), ErrNotHolder)
		w.must(heir.Settle())
		w.wantObligations(o, "review a pending")
	})
}

func TestCommitNeedsACurrentObservation(t *testing.T) {
	bothOwners(t, func(_ *testing.T, w *world, o *Owner) {
		ticket := w.reserve(o, "a")
		w.write("a", "one")
		w.says(ticket.Commit(), "persist mutation aftercare: aftercare did not ingest the reserved observation")
		w.says(w.tryWrite(o), pendingRefusal)

		w.must(ticket.Observe())
		w.write("a", "two")
		w.must(o.RecordUnreserved([]string{"a"}))
		w.is(ticket.Commit(), ErrStale)
		w.must(ticket.Settle())
		w.must(w.tryWrite(o))
	})
}

func TestRetiringNeedsProofOfNoEffect(t *testing.T) {
	bothOwners(t, func(_ *testing.T, w *world, o *Owner) {
		w.must(w.reserve(o, "a").Retire())
		w.equal(o.Status().Active, false)

		ticket := w.reserve(o, "a")
		w.write("a", "new")
		w.is(ticket.Retire(), ErrEffect)
		w.says(w.tryWrite(o), pendingRefusal, "the edit of a was never settled; reconcile it")
	})
}

func TestInFlightThenPending(t *testing.T) {
	bothOwners(t, func(_ *testing.T, w *world, o *Owner) {
		ticket := w.reserve(o, "a")
		w.write("a", "new")
		w.equal(o.Status().Ready, true)
		w.is(w.tryWrite(o), ErrBusy)
		w.save(o, "b", "an editor's save is never refused for it")

		w.skew = 2 * time.Hour
		w.equal(o.Status().Saves, SavesRefused)
		w.says(w.tryWrite(o), pendingRefusal)
		w.must(ticket.Settle())
		w.equal(o.Status().Ready, true)
	})
}

func TestAWriteWaitsForATicketInFlight(t *testing.T) {
	bothOwners(t, func(_ *testing.T, w *world, o *Owner) {
		o.patience = time.Hour
		ticket := w.reserve(o, "a")
		admitted := make(chan error)
		go func() { admitted <- w.tryWrite(o) }()
		time.Sleep(3 * retryEvery)
		w.must(ticket.Settle())
		w.must(<-admitted)
	})
}

func TestWhileBlockedListingWorksAndDecidingDoesNot(t *testing.T) {
	bothOwners(t, func(t *testing.T, w *world, o *Owner) {
		w.save(o, "a", "one")
		w.leavePending(o, "b")
		w.wantObligations(o, "review a pending")
		w.must(only(o.Preflight()))
		w.says(only(o.Waive(t.Context(), "ob-1", "why")), pendingRefusal)
		w.says(only(o.ReviewAll(t.Context())), pendingRefusal)
		w.says(only(o.Rerun(t.Context(), RerunOptions{})), pendingRefusal)

		w.write("b", "repeating the edit retires nothing")
		w.must(o.RecordUnreserved([]string{"b"}))
		w.says(w.tryWrite(o), pendingRefusal)
	})
}

func TestReconcileSaysWhatItCouldNotKnow(t *testing.T) {
	bothOwners(t, func(_ *testing.T, w *world, o *Owner) {
		w.is(only(o.Reconcile(false)), ErrNoContract)

		w.reserve(o, "unwritten").Abandon()
		w.equal(w.reconcile(o).Committed[0].Uncertain, false)

		w.must(w.leavePending(o, "observed").Observe())
		w.equal(w.reconcile(o).Committed[0].Uncertain, false)

		w.must(w.leavePending(o, "moved").Observe())
		w.must(os.Remove(filepath.Join(w.root, "moved"))) // back to its preimage
		w.equal(w.reconcile(o).Committed[0].Uncertain, true)

		w.leavePending(o, "unobserved")
		w.equal(w.reconcile(o).Committed[0].Uncertain, true)

		w.save(o, "moved", "a later save does not erase the doubt")
		list := w.wantObligations(o, "review observed pending", "review moved pending", "review unobserved pending")
		w.says(list[1].Explanation, "uncertain")
		w.says(list[2].Explanation, "uncertain")
	})
}

func TestAWriteAfterItsTicketWasReconciledIsUnreserved(t *testing.T) {
	bothOwners(t, func(_ *testing.T, w *world, o *Owner) {
		ticket := w.reserve(o, "a", "untouched")
		w.skew = 2 * time.Hour
		w.reconcile(o)
		w.write("a", "late")
		w.must(ticket.Settle())
		w.wantObligations(o, "unreserved_write a pending")
	})
}

func TestStickyFaults(t *testing.T) {
	const blocked = "change contract snapshot write failed: change contract persistence failed"
	bothOwners(t, func(_ *testing.T, w *world, o *Owner) {
		ticket := w.reserve(o, "a")
		w.write("a", "new")
		setBroken(o, true)
		w.says(ticket.Settle(), "persist mutation aftercare", blocked, errInjected.Error())
		setBroken(o, false)
		w.says(w.tryWrite(o), blocked, pendingRefusal)
		w.equal(o.Status().Saves, SavesUnguarded)
		w.must(ticket.Settle()) // which clears its own fault
		w.must(w.tryWrite(o))

		ticket = w.reserve(o, "b")
		setBroken(o, true)
		w.write("c", "new")
		w.says(o.RecordUnreserved([]string{"c"}), blocked)
		setBroken(o, false)
		w.must(ticket.Settle()) // and no other
		w.says(w.tryWrite(o), blocked)
		w.says(o.RecordUnreserved([]string{"c"}), blocked)
		w.equal(w.reconcile(o).Reopened, true)
		w.must(w.tryWrite(o))
	})
}

func TestEvidenceOfAFailedStep(t *testing.T) {
	bothOwners(t, func(_ *testing.T, w *world, o *Owner) {
		ticket := w.reserve(o, "a")
		w.write("a", "new")
		setBroken(o, true)
		w.says(ticket.Fail(errors.New("the formatter crashed")), "persist failed direct mutation evidence")
		w.equal(o.Status().Tickets[0].Pending, true)

		setBroken(o, false)
		w.must(ticket.Fail(errors.New("the formatter crashed")))
		w.says(w.wantObligations(o, "review a pending")[0].Explanation, "the formatter crashed")
	})
}

func TestRestart(t *testing.T) {
	bothOwners(t, func(_ *testing.T, w *world, o *Owner) {
		w.save(o, "a", "one")
		ticket := w.reserve(o, "b")
		w.write("b", "two")
		w.must(ticket.Observe())
		w.must(o.Close())

		o = w.open()
		if !w.file {
			w.is(only(o.Obligations()), ErrNoContract)
			w.must(w.tryWrite(o))
			return
		}
		w.says(w.tryWrite(o), pendingRefusal)
		w.wantObligations(o, "review a pending")
		recovered, err := o.Recover(ticket.ID())
		w.must(err)
		w.equal(recovered, Recovered{ID: ticket.ID(), Source: "edit", Paths: []string{"b"}})
		w.wantObligations(o, "review a pending", "review b pending")
	})
}

func TestWorkspaceTicket(t *testing.T) {
	bothOwners(t, func(t *testing.T, w *world, o *Owner) {
		for _, name := range []string{"kept", "rewritten", "edited", "deleted", "saved"} {
			w.write(name, "old")
		}
		w.write(".gitignore", "build/\n")
		ticket, err := o.Reserve(t.Context(), Request{Source: "command", Workspace: true})
		w.must(err)
		w.write("rewritten", "old")
		w.write("edited", "new")
		w.write("deep/created", "")
		w.write("build/output", "ignored")
		w.write(".git/index", "never counts")
		w.must(os.Remove(filepath.Join(w.root, "deleted")))
		w.save(o, "saved", "by an editor, meanwhile")
		undecided, err := o.RecordWatched([]string{"edited"})
		w.must(err)
		w.equal(undecided, []string{"edited"})

		w.must(ticket.Settle())
		w.equal(ticket.Changed(), []string{"deep/created", "deleted", "edited"})
		w.must(only(o.RecordWatched(undecided)))
		list := w.wantObligations(o,
			"review saved pending", "review deep/created pending", "review deleted pending", "review edited pending")
		w.says(list[2].Explanation, "deleted by the command", "outside the workspace are unknown")
	})
}

func TestManyFilesOfOneEffectShareAReview(t *testing.T) {
	w := newWorld(t, false)
	o := w.open()
	ticket, err := o.Reserve(t.Context(), Request{Source: "command", Workspace: true})
	w.must(err)
	for i := range manyFiles + 1 {
		w.write(fmt.Sprint(i), "generated")
	}
	w.must(ticket.Settle())
	w.wantObligations(o, "review . pending")
	report, err := o.Preflight()
	w.must(err)
	w.equal(len(report.Paths), manyFiles+1)
}

func TestInterruptedCommandLeavesTheWorkspaceInDoubt(t *testing.T) {
	bothOwners(t, func(t *testing.T, w *world, o *Owner) {
		w.write("before", "old")
		ticket, err := o.Reserve(t.Context(), Request{Source: "command", Workspace: true})
		w.must(err)
		w.write("during", "new")
		ticket.Abandon()
		w.equal(w.reconcile(o).Committed[0].Uncertain, true)
		w.wantObligations(o, "review . pending", "review during pending")
	})
}
