// Package store is the one SQLite file that holds proposals and signed contracts.
package store

import (
	"context"
	"database/sql"
	"path/filepath"
	"time"

	"github.com/synthls/synthls/internal/base/database"
	"github.com/synthls/synthls/internal/base/pathset"
)

// Path returns the store's file in a data directory.
func Path(dataDir string) string { return filepath.Join(dataDir, "proposals.db") }

// Open opens the store of a data directory, creating it if need be.
func Open(ctx context.Context, dataDir string) (*sql.DB, error) {
	return database.Open(ctx, Path(dataDir), migrations)
}

// Owner names a workspace among those that share a data directory. One that holds its data directory is named from
// there, so that the two can be moved together.
func Owner(dataDir, root string) string {
	if inside := pathset.Inside(root, dataDir); inside != "" {
		return "holds " + inside
	}
	return pathset.Real(root)
}

// OwnerNamed is Owner for a workspace that may have moved, and so be filed under another name than its root.
func OwnerNamed(dataDir, root, name string) string {
	if pathset.Inside(root, dataDir) != "" || name == root {
		return Owner(dataDir, root)
	}
	return name
}

// Now returns the present time as rows hold it.
func Now() string { return time.Now().UTC().Format(time.RFC3339) }

// A released migration never changes; testdata holds a store of each version.
var migrations = []string{`
CREATE TABLE proposals (
	seq       INTEGER PRIMARY KEY,
	id        TEXT NOT NULL UNIQUE,
	status    TEXT NOT NULL,
	spec_path TEXT NOT NULL,
	session   TEXT NOT NULL,
	facts     TEXT NOT NULL -- JSON, fixed when the proposal is retained
);
CREATE TABLE events (
	seq      INTEGER PRIMARY KEY,
	proposal TEXT NOT NULL REFERENCES proposals (id),
	event    TEXT NOT NULL -- JSON
);
CREATE INDEX events_by_proposal ON events (proposal);
CREATE TABLE artifacts (
	proposal TEXT NOT NULL REFERENCES proposals (id),
	name     TEXT NOT NULL,
	content  TEXT NOT NULL,
	PRIMARY KEY (proposal, name)
);
CREATE TABLE changes (
	proposal TEXT NOT NULL REFERENCES proposals (id),
	path     TEXT NOT NULL,
	before   TEXT NOT NULL,
	after    TEXT NOT NULL,
	created  INTEGER NOT NULL,
	PRIMARY KEY (proposal, path)
);
CREATE TABLE preimages ( -- an index of the reports, for finding who measured a file
	path     TEXT NOT NULL,
	proposal TEXT NOT NULL REFERENCES proposals (id),
	PRIMARY KEY (path, proposal)
) WITHOUT ROWID;

CREATE TABLE signers (
	role TEXT NOT NULL,
	key  BLOB NOT NULL, -- SSH wire format
	PRIMARY KEY (role, key)
);
CREATE TABLE roots (
	id        TEXT PRIMARY KEY,
	document  BLOB NOT NULL,
	signature BLOB NOT NULL
);
CREATE TABLE evidence (
	seq       INTEGER PRIMARY KEY,
	root      TEXT NOT NULL REFERENCES roots (id),
	document  BLOB NOT NULL,
	signature BLOB NOT NULL
);
CREATE TABLE repairs (
	seq    INTEGER PRIMARY KEY,
	root   TEXT NOT NULL REFERENCES roots (id),
	record TEXT NOT NULL -- JSON
);
CREATE TABLE decisions (
	seq    INTEGER PRIMARY KEY,
	root   TEXT NOT NULL REFERENCES roots (id),
	record TEXT NOT NULL -- JSON, with the residuals
)`, `
ALTER TABLE changes ADD COLUMN deleted  INTEGER NOT NULL DEFAULT 0;
ALTER TABLE changes ADD COLUMN old_mode TEXT NOT NULL DEFAULT '';
ALTER TABLE changes ADD COLUMN new_mode TEXT NOT NULL DEFAULT '';

-- Version 1 did not say whose a row is. Its rows keep the empty owner, and every workspace sees them.
ALTER TABLE proposals ADD COLUMN owner TEXT NOT NULL DEFAULT '';
ALTER TABLE signers RENAME TO unowned_signers;
CREATE TABLE signers (
	owner TEXT NOT NULL,
	role  TEXT NOT NULL,
	key   BLOB NOT NULL, -- SSH wire format
	PRIMARY KEY (owner, role, key)
);
INSERT INTO signers SELECT '', role, key FROM unowned_signers;
DROP TABLE unowned_signers`}
