// Package ledger keeps change contracts in a SQLite file, which any number of processes, workspaces and sessions share.
// It stores a session as a log of steps, beside the things that are too large for that log: the baseline, the kept texts
// and the obligations that are closed. It does not know what any of them means.
package ledger

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/synthls/synthls/internal/base/database"
)

// migrations is the ledger's format history. A released entry may never change.
//
// Storing a step is one append, which is what keeps a save close to the cost of its syncs, and a process reads only the
// rows past the last that it has seen.
var migrations = []string{"CREATE TABLE steps (id INTEGER PRIMARY KEY, session TEXT NOT NULL, step TEXT NOT NULL)", `
CREATE TABLE baselines (session TEXT PRIMARY KEY, files BLOB NOT NULL);
CREATE TABLE texts (
	id      INTEGER PRIMARY KEY,
	session TEXT NOT NULL,
	name    TEXT NOT NULL,
	of      TEXT NOT NULL,
	size    INTEGER NOT NULL,
	content BLOB NOT NULL,
	UNIQUE (session, name)
)`, `
ALTER TABLE texts ADD COLUMN base TEXT NOT NULL DEFAULT '';
CREATE TABLE closed (session TEXT, number INTEGER, obligation TEXT NOT NULL, PRIMARY KEY (session, number)) WITHOUT ROWID;
REPLACE INTO closed SELECT steps.session, each.key, each.value
	FROM steps, json_each(CASE WHEN json_valid(steps.step) THEN steps.step END, '$.obligations') AS each
	WHERE each.value ->> 'status' != 'pending' ORDER BY steps.id`}

// Version is the number of the format that is written.
func Version() int { return len(migrations) }

// A Follower is a process's copy of a session, which the ledger brings up to date.
type Follower interface {
	// Restart forgets all steps, as the ledger may now be another file.
	Restart()
	// Replay applies a step. An error means that the ledger is damaged.
	Replay(step []byte) error
	// CaughtUp follows the last step, and may call [Ledger.Baseline].
	CaughtUp() error
}

// A Step is what one transaction stores.
type Step struct {
	Encoded  []byte
	Whole    bool   // it stands for all the session's steps so far, which are dropped
	Baseline []byte // nil unless it is replaced
	Texts    map[string]Text
	Closed   map[int][]byte // obligations, by number
}

// A Ledger is one session's connection. It is for one goroutine at a time.
type Ledger struct {
	file
	slotLocks
	session string

	// These belong to one connection.
	preparedFor                                          *sql.DB
	version, selectNew, insert, insertText, insertClosed *sql.Stmt
	position                                             int64 // the last row that the follower has had
	tx                                                   *sql.Tx
}

// New returns the ledger under a data directory, for one session of one workspace. The first write creates the file.
// newLedger tells a user how to set a ledger aside, as in "start a new one with …".
func New(dataDirectory, root, session, newLedger string) *Ledger {
	key := SessionKey(root, session)
	return &Ledger{file: file{dataDirectory: dataDirectory, newLedger: newLedger}, slotLocks: newSlotLocks(Folder(dataDirectory), key), session: key}
}

// SessionKey keeps apart the workspaces that share a data directory, and is safe in a file name.
func SessionKey(root, session string) string {
	sum := sha256.Sum256([]byte(root + "\x00" + session))
	return fmt.Sprintf("%x", sum[:8])
}

// open connects, and restarts the follower on a new connection.
func (l *Ledger) open(f Follower, create bool) (err error) {
	if err := l.connect(create); err != nil || l.db != nil && l.db == l.preparedFor {
		return err
	}
	f.Restart()
	l.position = 0
	if l.db == nil {
		return nil
	}
	prepare := func(text string) (statement *sql.Stmt) {
		if err == nil {
			statement, err = l.db.Prepare(text)
		}
		return statement
	}
	l.version = prepare("PRAGMA user_version")
	l.selectNew = prepare("SELECT id, CASE session WHEN ? THEN step END FROM steps WHERE id > ? ORDER BY id")
	l.insert = prepare("INSERT INTO steps (session, step) VALUES (?, ?)")
	l.insertText = prepare(insertText)
	l.insertClosed = prepare("REPLACE INTO closed VALUES (?, ?, ?)")
	if err == nil {
		l.preparedFor = l.db
	}
	return database.Explain(err)
}

// Read brings a follower up to date.
func (l *Ledger) Read(f Follower) error {
	if err := l.open(f, false); err != nil || l.db == nil {
		return l.explain(err)
	}
	return l.explain(database.Explain(l.catchUp(f, l.selectNew)))
}

// Last returns the session's latest step, or nil, without reading the others.
func (l *Ledger) Last() (step []byte, err error) {
	if err := l.connect(false); err != nil || l.db == nil {
		return nil, l.explain(err)
	}
	err = l.db.QueryRow("SELECT step FROM steps WHERE session = ? ORDER BY id DESC LIMIT 1", l.session).Scan(&step)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return step, l.explain(database.Explain(err))
}

// Write brings a follower up to date, calls next, and durably stores the step that it returns, if any. No other process
// writes in between.
func (l *Ledger) Write(f Follower, next func() (*Step, error)) error {
	if err := l.open(f, true); err != nil {
		return l.explain(err)
	}
	var position int64
	err := database.Transact(context.Background(), l.db, func(tx *sql.Tx) error {
		l.tx = tx
		defer func() { l.tx = nil }()
		// A newer version may have upgraded the ledger since it was opened.
		var version int
		if err := tx.Stmt(l.version).QueryRow().Scan(&version); err != nil {
			return err
		}
		if version > len(migrations) {
			return database.ErrNewer
		}
		if err := l.catchUp(f, tx.Stmt(l.selectNew)); err != nil {
			return err
		}
		step, err := next()
		if step != nil && err == nil {
			position, err = l.store(step)
		}
		return err
	})
	if err == nil {
		l.position = max(l.position, position)
	}
	return l.explain(err)
}

func (l *Ledger) catchUp(f Follower, selectNew *sql.Stmt) error {
	rows, err := selectNew.Query(l.session, l.position)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var id int64
		var encoded sql.Null[[]byte] // null for another session's step
		if err := rows.Scan(&id, &encoded); err != nil {
			return err
		}
		if encoded.Valid {
			if err := f.Replay(encoded.V); err != nil {
				return fmt.Errorf("%w: step %d: %w", database.ErrDamaged, id, err)
			}
		}
		l.position = id
	}
	if err := rows.Err(); err != nil {
		return err
	}
	return f.CaughtUp()
}

func (l *Ledger) store(step *Step) (id int64, err error) {
	if step.Baseline != nil {
		if _, err := l.tx.Exec("REPLACE INTO baselines VALUES (?, ?)", l.session, step.Baseline); err != nil {
			return 0, err
		}
	}
	if err := l.storeTexts(step.Texts); err != nil {
		return 0, err
	}
	if len(step.Closed) > 0 {
		insert := l.tx.Stmt(l.insertClosed)
		for _, number := range slices.Sorted(maps.Keys(step.Closed)) {
			if _, err := insert.Exec(l.session, number, string(step.Closed[number])); err != nil {
				return 0, err
			}
		}
	}
	result, err := l.tx.Stmt(l.insert).Exec(l.session, string(step.Encoded))
	if err != nil {
		return 0, err
	}
	id, err = result.LastInsertId()
	if err == nil && step.Whole { // The highest row stays, so no ID is ever used twice.
		_, err = l.tx.Exec("DELETE FROM steps WHERE session = ? AND id < ?", l.session, id)
	}
	return id, err
}

// queryRow asks within the transaction that is under way, as there is only one connection.
func (l *Ledger) queryRow(query string, args ...any) *sql.Row {
	if l.tx != nil {
		return l.tx.QueryRow(query, args...)
	}
	return l.db.QueryRow(query, args...)
}

// Baseline returns the stored baseline, or "".
func (l *Ledger) Baseline() (encoded string, err error) {
	err = l.queryRow("SELECT files FROM baselines WHERE session = ?", l.session).Scan(&encoded)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return encoded, err
}

// Closed shows visit each closed obligation, oldest first. An error from visit means that the ledger is damaged.
func (l *Ledger) Closed(visit func(obligation []byte) error) error {
	if l.db == nil {
		return nil
	}
	query := l.db.Query
	if l.tx != nil {
		query = l.tx.Query
	}
	rows, err := query("SELECT obligation FROM closed WHERE session = ? ORDER BY number", l.session)
	if err != nil {
		return l.explain(database.Explain(err))
	}
	defer rows.Close()
	for rows.Next() {
		var encoded []byte
		if err := rows.Scan(&encoded); err != nil {
			return l.explain(err)
		}
		if err := visit(encoded); err != nil {
			return l.explain(fmt.Errorf("%w: %w", database.ErrDamaged, err))
		}
	}
	return l.explain(database.Explain(rows.Err()))
}

// Reopen drops the connection and checks the stored data afresh, replaying it to probe. With replace, it sets aside a
// ledger that can no longer be used, and says so.
func (l *Ledger) Reopen(probe Follower, replace bool) (setAside string, err error) {
	if err = l.disconnect(); err == nil {
		err = l.verify()
	}
	if err == nil {
		err = l.Read(probe)
		l.preparedFor = nil // so that the real follower is restarted too
	}
	if replace && Unusable(err) {
		setAside, err = l.setAside()
	}
	return setAside, l.explain(err)
}

// Pragma sets one of SQLite's options, until the connection is dropped.
func (l *Ledger) Pragma(setting string) error {
	_, err := l.db.Exec("PRAGMA " + setting)
	return err
}

// Close releases the file and all locks.
func (l *Ledger) Close() error {
	l.unlockAll()
	return l.disconnect()
}
