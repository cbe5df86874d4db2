package proposal

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/synthls/synthls/internal/base/database"
	"github.com/synthls/synthls/synth/internal/store"
)

// ErrNotFound is wrapped by the error for an id that the store does not hold.
var ErrNotFound = errors.New("no such proposal")

// Store holds the proposals of one data directory. Goroutines and processes may share it.
type Store struct {
	db      *sql.DB
	dataDir string
	owner   string // empty for a store that sees every workspace's proposals
}

// Open opens the store in a data directory, creating it if need be.
func Open(ctx context.Context, dataDir string) (*Store, error) {
	db, err := store.Open(ctx, dataDir)
	if err != nil {
		return nil, fmt.Errorf("proposal store: %w", err)
	}
	return &Store{db: db, dataDir: dataDir}, nil
}

// OpenFor is Open for one of the workspaces that may share the data directory. It sees no proposal of the others.
func OpenFor(ctx context.Context, dataDir, root string) (*Store, error) {
	return OpenNamed(ctx, dataDir, root, root)
}

// OpenNamed is OpenFor for a workspace whose records are filed under a name, such as the root that it had before it moved.
func OpenNamed(ctx context.Context, dataDir, root, name string) (*Store, error) {
	s, err := Open(ctx, dataDir)
	if err == nil {
		s.owner = store.OwnerNamed(dataDir, root, name)
	}
	return s, err
}

// HasRecords reports whether a data directory holds a proposal or a signer under this very spelling of a root.
func HasRecords(ctx context.Context, dataDir, root string) (has bool) {
	if !Exists(dataDir) {
		return false
	}
	s, err := Open(ctx, dataDir)
	if err != nil {
		return false
	}
	defer s.Close()
	const query = `SELECT EXISTS (SELECT 1 FROM proposals WHERE owner = ?1 UNION ALL SELECT 1 FROM signers WHERE owner = ?1)`
	return s.db.QueryRowContext(ctx, query, root).Scan(&has) == nil && has
}

// Exists reports whether a data directory has a store, so that a reader need not create one.
func Exists(dataDir string) bool {
	_, err := os.Stat(store.Path(dataDir))
	return !errors.Is(err, os.ErrNotExist)
}

// Close releases the store.
func (s *Store) Close() error { return s.db.Close() }

// Filter narrows a list. An empty field matches every proposal.
type Filter struct {
	SpecPath  string
	SessionID string
}

// List returns proposals, newest first.
func (s *Store) List(ctx context.Context, filter Filter) ([]Proposal, error) {
	return store.Records[Proposal](ctx, s.db, selectProposals+`
		AND ?2 IN ('', spec_path) AND ?3 IN ('', session) ORDER BY seq DESC`, s.owner, filter.SpecPath, filter.SessionID)
}

// Measuring returns the proposals that may yet be applied and whose preimage holds one of the paths, newest first.
func (s *Store) Measuring(ctx context.Context, paths []string) ([]Proposal, error) {
	list, err := json.Marshal(paths)
	if err != nil {
		return nil, err
	}
	return store.Records[Proposal](ctx, s.db, selectProposals+`
		AND status IN (?, ?) AND id IN (
			SELECT proposal FROM preimages WHERE path IN (SELECT value FROM json_each(?)))
		ORDER BY seq DESC`, s.owner, ReadyForHuman, Accepted, string(list))
}

// Get returns a proposal with its events, oldest first.
func (s *Store) Get(ctx context.Context, id string) (History, error) {
	var history History
	err := database.Transact(ctx, s.db, func(tx *sql.Tx) (err error) {
		history, err = s.loadHistory(ctx, tx, id)
		return err
	})
	return history, err
}

const selectProposals = `SELECT json_set(facts, '$.id', id, '$.status', status) FROM proposals
	WHERE (?1 = '' OR owner IN ('', ?1))`

func (s *Store) loadProposal(ctx context.Context, from store.Reader, id string) (Proposal, error) {
	found, err := store.Records[Proposal](ctx, from, selectProposals+` AND id = ?2`, s.owner, id)
	if err != nil {
		return Proposal{}, err
	}
	if len(found) == 0 {
		return Proposal{}, fmt.Errorf("%w: %q; `synthls workstream proposals list` shows those of this workspace", ErrNotFound, id)
	}
	return found[0], nil
}

func (s *Store) loadHistory(ctx context.Context, tx *sql.Tx, id string) (history History, err error) {
	if history.Proposal, err = s.loadProposal(ctx, tx, id); err != nil {
		return History{}, err
	}
	history.Events, err = store.Records[Event](ctx, tx, `SELECT event FROM events WHERE proposal = ? ORDER BY seq`, id)
	if err != nil {
		return History{}, err
	}
	if len(history.Events) > 0 {
		history.Digests = history.Events[0].Digests
	}
	history.Artifacts, err = store.Records[Artifact](ctx, tx, `
		SELECT json_object('name', name, 'bytes', octet_length(content)) FROM artifacts WHERE proposal = ? ORDER BY rowid`, id)
	return history, err
}

// lockDecisions keeps other decisions out until unlock. A transaction would not do: an apply spans several, and a
// proposal must not be rejected while its files are being written.
func (s *Store) lockDecisions(ctx context.Context) (unlock func(), err error) {
	lock := flock.New(store.Path(s.dataDir) + ".decide")
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock the proposal store: %w", err)
	}
	return func() { _ = lock.Close() }, nil
}
