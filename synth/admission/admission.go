// Package admission owns the parent outcome. It admits signed contracts, keeps the signed results of verifiers, and
// decides from those alone whether an objective is met: neither a selected candidate nor an applied repair counts.
//
// It only verifies. People sign with the SSH keys that they already have. Documents are stored with their signatures
// and verified again on every use, so the store is not trusted to say what was signed.
package admission

import (
	"context"
	"database/sql"
	"time"

	"github.com/synthls/synthls/internal/base/database"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/synth/internal/store"
)

// Controller acts on the signed contracts of one workspace. Several processes may share its store.
type Controller struct {
	db        *sql.DB
	workspace string
	dataDir   string
	owner     string // of its rows in the store
	now       func() time.Time
}

// Open returns the controller of the workspace at an absolute path. Its records are in dataDir, with the proposals.
func Open(ctx context.Context, dataDir, workspace string) (*Controller, error) {
	return OpenNamed(ctx, dataDir, workspace, workspace)
}

// OpenNamed is Open for a workspace whose records are filed under a name, such as the path that it had before it moved.
func OpenNamed(ctx context.Context, dataDir, workspace, name string) (*Controller, error) {
	db, err := store.Open(ctx, dataDir)
	if err != nil {
		return nil, err
	}
	return &Controller{db: db, workspace: workspace, dataDir: dataDir, owner: store.OwnerNamed(dataDir, workspace, name), now: time.Now}, nil
}

// Close releases the store.
func (c *Controller) Close() error { return c.db.Close() }

// Record is all that is stored about a root, each list oldest first. Its decisions are history: only Decide speaks
// for the present.
type Record struct {
	Root
	// SourceDigest is that of the contract's source now, or empty if it cannot be read.
	SourceDigest string     `json:"source_digest"`
	Repairs      []Repair   `json:"repairs"`
	Evidence     []Receipt  `json:"evidence"`
	Decisions    []Decision `json:"decisions"`
}

// Record returns what is stored about a root, and stores nothing.
func (c *Controller) Record(ctx context.Context, id string) (Record, error) {
	record := Record{Evidence: []Receipt{}}
	err := database.Transact(ctx, c.db, func(tx *sql.Tx) (err error) {
		if record.Root, err = c.storedRoot(ctx, tx, id); err != nil {
			return err
		}
		receipts, _, err := storedReceipts(ctx, tx, record.Root)
		if err != nil {
			return err
		}
		record.Evidence = append(record.Evidence, receipts...)
		record.Repairs, err = store.Records[Repair](ctx, tx, `SELECT record FROM repairs WHERE root = ? ORDER BY seq`, record.storeKey)
		if err != nil {
			return err
		}
		record.Decisions, err = store.Records[Decision](ctx, tx, `SELECT record FROM decisions WHERE root = ? ORDER BY seq`, record.storeKey)
		return err
	})
	if err != nil {
		return Record{}, err
	}
	if pathset.SameFolder(record.Contract.Workspace, c.workspace) {
		record.SourceDigest, _ = c.sourceDigest(ctx, c.db, record.Contract) // a decision says why there is none
	}
	return record, nil
}
