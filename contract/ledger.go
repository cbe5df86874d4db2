package contract

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/synthls/synthls/internal/database"
)

// migrations is the ledger's format history. A released entry may never change.
//
// The table is a map from a session's keys to JSON values: its one head, and each obligation, file and used
// observation ID. A row carries the revision that last wrote it, so a process reads only what is new to it.
var migrations = []string{`
	CREATE TABLE entries (
		session  TEXT NOT NULL,
		kind     TEXT NOT NULL,
		key      TEXT NOT NULL,
		revision INTEGER NOT NULL,
		value    TEXT NOT NULL,
		PRIMARY KEY (session, kind, key)
	) WITHOUT ROWID;
	CREATE INDEX entries_by_revision ON entries (session, revision)`,
}

// NewFileOwner returns an owner whose contract is in a SQLite ledger under dataDirectory, which any number of
// processes, workspaces and sessions can share. The first write creates the ledger.
func NewFileOwner(dataDirectory string, options Options) *Owner {
	owner := newOwner(options, nil)
	owner.storage = newLedger(dataDirectory, sessionKey(options.Root, owner.session))
	owner.advice += ", in an editor or with `synthls contract reconcile`" // which can see only a ledger
	return owner
}

// sessionKey keeps apart the workspaces that share a data directory, and is safe in a file name.
func sessionKey(root, session string) string {
	sum := sha256.Sum256([]byte(root + "\x00" + session))
	return fmt.Sprintf("%x", sum[:8])
}

// ledger is the storage of a file owner.
type ledger struct {
	ledgerFile
	slotLocks
	session string
	// The statements are prepared once for each connection: compiling them would cost a fifth of a save.
	preparedFor                *sql.DB
	version, selectNew, insert *sql.Stmt
}

// open connects, and starts the state afresh on a new connection, which may be to another file.
func (l *ledger) open(s *state, create bool) error {
	if err := l.connect(create); err != nil || l.db != nil && l.db == l.preparedFor {
		return err
	}
	if *s = newState(); l.db == nil {
		return nil
	}
	for statement, text := range map[**sql.Stmt]string{
		&l.version:   "PRAGMA user_version",
		&l.selectNew: "SELECT kind, key, value FROM entries WHERE session = ? AND revision > ?",
		&l.insert:    "INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?)",
	} {
		var err error
		if *statement, err = l.db.Prepare(text); err != nil {
			return database.Explain(err)
		}
	}
	l.preparedFor = l.db
	return nil
}

func newLedger(dataDirectory, session string) *ledger {
	l := &ledger{ledgerFile: ledgerFile{dataDirectory: dataDirectory}, session: session}
	l.slotLocks = newSlotLocks(LedgerFolder(dataDirectory), session)
	return l
}

func (l *ledger) read(s *state) error {
	if err := l.open(s, false); err != nil || l.db == nil {
		return l.explain(err)
	}
	return l.explain(database.Explain(l.catchUp(s, l.selectNew)))
}

func (l *ledger) write(s *state, step func() *change) error {
	if err := l.open(s, true); err != nil {
		return l.explain(err)
	}
	return l.explain(database.Transact(context.Background(), l.db, func(tx *sql.Tx) error {
		// A newer version may have upgraded the ledger since it was opened.
		var version int
		if err := tx.Stmt(l.version).QueryRow().Scan(&version); err != nil {
			return err
		}
		if version > len(migrations) {
			return database.ErrNewer
		}
		if err := l.catchUp(s, tx.Stmt(l.selectNew)); err != nil {
			return err
		}
		if next := step(); next != nil {
			return l.store(tx.Stmt(l.insert), next)
		}
		return nil
	}))
}

func (l *ledger) catchUp(s *state, selectNew *sql.Stmt) error {
	rows, err := selectNew.Query(l.session, s.Revision)
	if err != nil {
		return err
	}
	defer rows.Close()
	news, count := newChange(head{}), 0
	for ; rows.Next(); count++ {
		var kind, key string
		var value []byte
		if err := rows.Scan(&kind, &key, &value); err != nil {
			return err
		}
		if err := news.decode(kind, key, value); err != nil {
			return fmt.Errorf("%w: %s %s: %w", database.ErrDamaged, kind, key, err)
		}
	}
	switch err := rows.Err(); {
	case err != nil || count == 0:
		return err
	case news.Revision <= s.Revision: // Every step writes the head.
		return fmt.Errorf("%w: the session's head is missing", database.ErrDamaged)
	}
	s.apply(news)
	return nil
}

func (c *change) decode(kind, key string, value []byte) (err error) {
	switch kind {
	case "head":
		err = json.Unmarshal(value, &c.head)
	case "obligation":
		var o obligation
		err = json.Unmarshal(value, &o)
		c.obligations[o.Number] = o
	case "file":
		var f file
		err = json.Unmarshal(value, &f)
		c.files[key] = f
	case "observation":
		c.usedIDs[key] = true
	default:
		err = errors.New("unknown kind of entry")
	}
	return err
}

func (l *ledger) store(insert *sql.Stmt, c *change) (err error) {
	put := func(kind, key string, value any) {
		var encoded []byte
		if err == nil {
			encoded, err = json.Marshal(value)
		}
		if err == nil {
			_, err = insert.Exec(l.session, kind, key, c.Revision, string(encoded))
		}
	}
	put("head", "", c.head)
	for number, o := range c.obligations {
		put("obligation", strconv.Itoa(number), o)
	}
	for name, f := range c.files {
		put("file", name, f)
	}
	for id := range c.usedIDs {
		put("observation", id, true)
	}
	return err
}

func (l *ledger) reopen(replace bool) (setAside string, err error) {
	if err = l.disconnect(); err == nil {
		err = l.verify()
	}
	if err == nil {
		err = l.read(new(newState()))
		l.preparedFor = nil // so that the owner reads its own state afresh too
	}
	if replace && unusable(err) {
		setAside, err = l.setAside()
	}
	return setAside, l.explain(err)
}

func (l *ledger) close() error {
	l.unlockAll()
	return l.disconnect()
}
