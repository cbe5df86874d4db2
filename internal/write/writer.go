// Package write is the one way in which synthls writes to a workspace. A write is confined to the root, reserved
// with the change contract, and journaled, so that it changes all of its files or none even if the process is killed.
package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/internal/base/database"
)

// Options connect a writer to its workspace.
type Options struct {
	Root          string // absolute, with symbolic links resolved
	Name          string // under which the journal files the workspace, if it has moved since; Root if empty
	DataDirectory string
	SessionID     string

	Staging        bool // hold direct writes as diffs
	AutoCheckpoint bool // commit each write with git

	// Gate returns the way to a session's contract. Recovery works in the session of the write that it finishes.
	Gate func(sessionID string) contract.Gate
	// Ripple, if set, names what depends on root-relative paths.
	Ripple func(ctx context.Context, paths []string) []Dependent
	// SettleProposal records how a proposal's apply ended; conflict is nil if it ended well. It may be told twice.
	SettleProposal func(ctx context.Context, id string, conflict error) error
}

// Writer writes to one workspace. Goroutines and processes take turns through a lock in the data directory.
type Writer struct {
	Options
	// step is told of each durable step, so that tests can kill the process there.
	step func(name string)
}

// New returns a writer. It holds nothing open between calls.
func New(options Options) *Writer { return &Writer{Options: options, step: func(string) {}} }

// turn is a writer's use of the lock, the journal and the workspace.
type turn struct {
	*Writer
	journal journal
	tree    tree
	notes   []string // what recovery did
}

// takeTurn runs work alone. An interrupted write is finished first, as nothing may build on half of one.
func (w *Writer) takeTurn(ctx context.Context, work func(*turn) error) error {
	journal, err := openJournal(ctx, w.journalPath(), cmp.Or(w.Name, w.Root))
	if err != nil {
		return err
	}
	defer journal.close()
	lock := flock.New(filepath.Join(w.DataDirectory, "writes.turn"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("wait for another write: %w", err)
	}
	defer lock.Close()
	tree, err := openTree(w.Root)
	if err != nil {
		return err
	}
	defer tree.close()

	t := &turn{Writer: w, journal: journal, tree: tree}
	t.releaseClaims(ctx)
	defer t.releaseClaims(context.WithoutCancel(ctx))
	if err := t.finishInterrupted(ctx); err != nil {
		return err
	}
	return work(t)
}

// Probe returns what would keep a write from being journaled, if anything. It takes no turn and leaves nothing behind.
func (w *Writer) Probe(ctx context.Context) error {
	folder := w.DataDirectory
	for _, err := os.Lstat(folder); err != nil && folder != filepath.Dir(folder); _, err = os.Lstat(folder) {
		folder = filepath.Dir(folder)
	}
	if err := database.TryWriting(folder); err != nil {
		return journalFault(fmt.Errorf("%s: %w", w.DataDirectory, err))
	}
	return w.peek(ctx, func(j journal) error {
		_, err := j.db.ExecContext(ctx, "DELETE FROM claims WHERE false") // fails if the file is read-only
		return journalFault(err)
	})
}

// HasRecords reports whether the journal holds a write of this workspace.
func (w *Writer) HasRecords(ctx context.Context) (has bool) {
	_ = w.peek(ctx, func(j journal) error { // One that cannot be read holds nothing that is known.
		return j.db.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM writes WHERE root = ?)", j.root).Scan(&has)
	})
	return has
}

// peek reads the journal without the lock, and without creating it.
func (w *Writer) peek(ctx context.Context, read func(journal) error) error {
	if !w.HasJournal() {
		return nil
	}
	journal, err := openJournal(ctx, w.journalPath(), cmp.Or(w.Name, w.Root))
	if err != nil {
		return err
	}
	defer journal.close()
	return read(journal)
}

// HasJournal reports whether any workspace has written through this data directory.
func (w *Writer) HasJournal() bool {
	_, err := os.Stat(w.journalPath())
	return !errors.Is(err, os.ErrNotExist)
}

func (w *Writer) journalPath() string { return filepath.Join(w.DataDirectory, "writes.db") }
