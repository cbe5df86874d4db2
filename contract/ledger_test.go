package contract

import (
	"bytes"
	"database/sql"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/synthls/synthls/contract/ledger"
)

const ledgerName = "ledger.db"

func (w *world) ledgerPath() string { return filepath.Join(w.data, "change-contracts", ledgerName) }

func ledgerOf(o *Owner) *ledger.Ledger { return o.storage.(*failing).storage.(*fileStorage).Ledger }

func (w *world) sql(statement string, args ...any) {
	w.t.Helper()
	db, err := sql.Open("sqlite", w.ledgerPath())
	w.must(err)
	defer db.Close()
	w.must(only(db.Exec(statement, args...)))
}

func (w *world) alterLedger(alter func([]byte) []byte) {
	content, err := os.ReadFile(w.ledgerPath())
	w.must(err)
	w.must(os.WriteFile(w.ledgerPath(), alter(content), 0o600))
}

func TestALedgerThatCannotBeUsedIsNamedAndReplaced(t *testing.T) {
	for name, test := range map[string]struct {
		harm  func(*world)
		cause string
	}{
		"garbage":   {func(w *world) { w.alterLedger(bytes.ToUpper) }, "damaged"},
		"emptied":   {func(w *world) { w.alterLedger(func([]byte) []byte { return nil }) }, "damaged"},
		"truncated": {func(w *world) { w.alterLedger(func(b []byte) []byte { return b[:len(b)/2] }) }, "damaged"},
		"zeroed pages": {func(w *world) {
			w.alterLedger(func(b []byte) []byte { clear(b[4096:]); return b })
		}, "damaged"},
		"bad row":        {func(w *world) { w.sql("UPDATE steps SET step = '{' WHERE id = 2") }, "damaged"},
		"lost row":       {func(w *world) { w.sql("DELETE FROM steps WHERE id = 2") }, "damaged"},
		"no table":       {func(w *world) { w.sql("DROP TABLE steps; PRAGMA user_version = 0") }, "damaged"},
		"deleted":        {func(w *world) { w.must(os.Remove(w.ledgerPath())) }, "deleted"},
		"folder deleted": {func(w *world) { w.must(os.RemoveAll(filepath.Dir(w.ledgerPath()))) }, "deleted"},
		"newer":          {func(w *world) { w.sql("PRAGMA user_version = 99") }, "newer version"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, true)
			o := w.open()
			w.save(o, "a", "one")
			w.leavePending(o, "b")
			w.must(o.Close())
			test.harm(w)

			o = w.open()
			status := o.Status()
			w.equal([]any{status.Ready, status.Saves, status.NeedsNewLedger}, []any{false, SavesUnguarded, true})
			for _, report := range []any{status.Message, only(o.Obligations()), w.tryWrite(o), only(o.Reconcile(false))} {
				w.says(report, "change contract persistence failed", w.ledgerPath(), test.cause, "--new-ledger")
			}

			harmed, _ := os.ReadFile(w.ledgerPath())
			done, err := o.Reconcile(true)
			w.must(err)
			w.says(done.SetAside, "the former ledger")
			kept, _ := filepath.Glob(filepath.Join(w.data, "*", "set-aside-*", ledgerName))
			if harmed != nil {
				w.equal(len(kept), 1)
			}
			w.wantObligations(o, "review . pending")
			w.must(w.tryWrite(o))
		})
	}
}

func TestASoundLedgerIsNotReplaced(t *testing.T) {
	w := newWorld(t, true)
	o := w.open()
	w.save(o, "a", "one")
	done, err := o.Reconcile(true)
	w.must(err)
	w.equal(done.SetAside, "")
	w.wantObligations(o, "review a pending")
}

func TestALedgerDeletedUnderARunningOwner(t *testing.T) {
	w := newWorld(t, true)
	running := w.open()
	w.save(running, "a", "one")
	ticket := w.reserve(running, "b")
	w.write("b", "two")
	w.must(os.RemoveAll(w.data))
	w.says(ticket.Settle(), "persist mutation aftercare", "deleted")

	w.save(w.open(), "d", "to a process that starts now, the data directory is new")
	w.is(ticket.Settle(), ErrStale)
	w.save(running, "c", "it follows the new ledger")
	w.wantObligations(w.open(), "review d pending", "review c pending")
}

func TestALedgerUpgradedUnderARunningOwner(t *testing.T) {
	w := newWorld(t, true)
	o := w.open()
	w.save(o, "a", "one")
	w.sql(fmt.Sprint("PRAGMA user_version = ", ledger.Version()+1))
	w.says(w.tryWrite(o), "newer version")
}

func TestAFullDisk(t *testing.T) {
	w := newWorld(t, true)
	o := w.open()
	var names []string
	for i := range 100 {
		names = append(names, fmt.Sprint(i))
	}
	ticket := w.reserve(o, names...)
	for _, name := range names {
		w.write(name, name)
	}
	// SQLite reports this limit as it does a full disk, and forgets it with the connection.
	w.must(ledgerOf(o).Pragma("max_page_count = 1"))
	w.says(ticket.Settle(), "persist mutation aftercare", "the disk is full", "free some space")
	w.says(w.tryWrite(o), "change contract snapshot write failed:")
	w.says(w.tryWrite(w.open()), pendingRefusal)

	w.reconcile(o)
	w.equal(o.Status().PendingObligations, len(names))
}

func TestAnUnwritableDataDirectory(t *testing.T) {
	w := newWorld(t, true)
	obstacle := filepath.Dir(w.ledgerPath()) // Unlike permission bits, a file in the way stops root too.
	w.must(os.WriteFile(obstacle, nil, 0o600))
	o := w.open()
	w.says(w.tryWrite(o), "change contract snapshot write failed:", "cannot be written", "not a directory")
	w.says(only(o.Reconcile(true)), "cannot be written")

	w.must(os.Remove(obstacle))
	w.says(w.tryWrite(o), "change contract snapshot write failed:")
	w.reconcile(o)
	w.must(w.tryWrite(o))
}

func TestLookingCreatesNoLedger(t *testing.T) {
	w := newWorld(t, true)
	o := w.open()
	w.equal(o.Status().Ready, true)
	w.is(only(o.Preflight()), ErrNoContract)
	w.is(only(o.Rerun(t.Context(), RerunOptions{})), ErrNoContract)
	w.is(only(o.Reconcile(true)), ErrNoContract)
	w.equal(ledger.Exists(w.data), false)
}

func TestSessionsAndWorkspacesKeepApart(t *testing.T) {
	w := newWorld(t, true)
	w.leavePending(w.open(), "a")
	for _, options := range []Options{{Root: w.root, Session: "../other"}, {Root: t.TempDir()}} {
		other := NewFileOwner(w.data, options)
		w.must(w.tryWrite(other))
		w.must(other.Close())
	}
	w.says(w.tryWrite(w.open()), pendingRefusal)
}

func TestOwnersShareALedgerWithoutLossOrFalseAlarm(t *testing.T) {
	const owners, saves = 3, 30
	w := newWorld(t, true)
	var group sync.WaitGroup
	for i := range owners {
		o := w.open()
		group.Go(func() {
			for j := range saves {
				w.save(o, fmt.Sprint(i, "/", j), "new")
				if status := o.Status(); !status.Ready {
					t.Error(status.Message)
				}
			}
		})
	}
	group.Wait()
	w.equal(w.open().Status().PendingObligations, owners*saves)
}

func TestFoldingTheLogLosesNothing(t *testing.T) {
	w := newWorld(t, true)
	o, behind := w.open(), w.open()
	neighbour := NewFileOwner(w.data, Options{Root: w.root, Session: "other"})
	defer neighbour.Close()
	w.save(neighbour, "theirs", "new")
	w.save(o, "a", "new")
	w.wantObligations(behind, "review a pending")
	w.must(only(o.ReviewAll(t.Context())))
	w.save(o, "a", "newer")
	held := w.reserve(o, "b")

	w.must(ledgerOf(o).Pragma("synchronous = OFF"))
	for range 1000 {
		w.must(held.Observe())
	}
	db, err := sql.Open("sqlite", w.ledgerPath())
	w.must(err)
	defer db.Close()
	var size int
	w.must(db.QueryRow("SELECT sum(length(step)) FROM steps").Scan(&size))
	if size > 2*smallLogBytes {
		t.Errorf("%d bytes of steps are left", size)
	}
	for _, reader := range []*Owner{behind, w.open()} {
		w.equal(reader.Status(), o.Status())
		w.wantObligations(reader, "review a satisfied", "review a pending")
	}
	w.must(only(neighbour.Reconcile(false))) // which reads its session afresh
	w.wantObligations(neighbour, "review theirs pending")
}

var writeFixture = flag.Bool("write-fixture", false, "write the ledger fixture of the present format, if there is none")

// TestEveryReleasedFormatOpens reads ledgers that earlier versions wrote. Never regenerate one: add the next.
func TestEveryReleasedFormatOpens(t *testing.T) {
	const fixtureSession = "fixture" // in place of the key of a workspace on the machine that wrote it
	for version := 1; version <= ledger.Version(); version++ {
		fixture := fmt.Sprintf("testdata/ledger-v%d.db", version)
		if _, err := os.Stat(fixture); err != nil && *writeFixture {
			w := newWorld(t, true)
			fillFixture(w)
			w.rekey(fixtureSession, version)
			w.sql("VACUUM INTO ?", fixture)
		}

		w := newWorld(t, true)
		content, err := os.ReadFile(fixture)
		w.must(err)
		w.must(os.Mkdir(filepath.Dir(w.ledgerPath()), 0o700))
		w.must(os.WriteFile(w.ledgerPath(), content, 0o600))
		w.rekey(ledger.SessionKey(w.root, defaultSession), version)
		w.scope = AllFiles
		w.write("a.go", "saved")
		w.write("found", "at the start")
		w.write("café.txt", "observed")
		w.write("b.go", "unreserved")

		o := w.open()
		w.says(w.tryWrite(o), pendingRefusal, "café.txt")
		w.equal(w.reconcile(o).Committed[0].Uncertain, false)
		w.must(only(o.RecordWatched([]string{"b.go"})))
		w.is(o.ReserveObservations(t.Context(), "used"), ErrDuplicateID)
		w.wantObligations(o, "review a.go satisfied", "validation go failed", "unreserved_write b.go waived",
			"validation go pending", "review café.txt pending")

		// Format 1 has no baseline and kept no text. It gets a baseline, which adds nothing to what is owed.
		w.must(o.Compare(t.Context()))
		w.equal(o.Status().PendingObligations, 2)
		w.write("a.go", "edited")
		w.write("found", "edited")
		diff, err := o.Diff(t.Context(), "", "")
		w.must(err)
		w.equal([]string{diff.Files[0].Before, diff.Files[1].After, diff.Files[2].Before}, []string{map[int]string{2: "saved", 3: "saved"}[version], "observed", "at the start"})
	}
}

func (w *world) rekey(session string, version int) {
	w.sql("UPDATE steps SET session = ?", session)
	if version > 1 {
		w.sql("UPDATE baselines SET session = ?1; UPDATE texts SET session = ?1", session)
	}
	if version > 2 {
		w.sql("UPDATE closed SET session = ?", session)
	}
}

func fillFixture(w *world) {
	w.scope = AllFiles
	ctx, o := w.t.Context(), w.open()
	w.write("found", "at the start")
	w.must(o.Init(ctx))
	w.surfaces = []Surface{{ID: "go", Paths: []string{"*.go"}, Commands: [][]string{{"false"}}}}
	w.save(o, "a.go", "saved")
	w.must(only(o.ReviewAll(ctx)))
	w.must(only(o.Rerun(ctx, RerunOptions{})))
	w.write("b.go", "unreserved")
	w.must(o.RecordUnreserved([]string{"b.go"}))
	w.must(only(o.Waive(ctx, "ob-3", "generated")))
	w.must(o.ReserveObservations(ctx, "used"))
	w.must(o.Aftercare("used", ingesting(Observation{ID: "used"})))
	for o.state.Revision < 200 { // so that the fixture has a whole step
		w.must(w.tryWrite(o))
	}
	ticket := w.reserve(o, "café.txt")
	w.write("café.txt", "observed")
	w.must(ticket.Observe())
	w.must(o.Close())
}
