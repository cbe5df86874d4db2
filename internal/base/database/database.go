// Package database opens the SQLite files that editors and the command line share across processes.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/synthls/synthls/internal/base/disk"
)

// The causes that a user can act on. Errors from Open, Transact and Explain wrap one of these, or
// [disk.ErrFull], where it applies.
var (
	ErrNewer      = errors.New("it was written by a newer version of synthls")
	ErrDamaged    = errors.New("it is damaged")
	ErrUnwritable = errors.New("it cannot be written")
)

// An early checkpoint lets the log be reused, and syncing a file is cheaper when it has not grown. On macOS only
// a full sync empties the drive's own cache; other systems ignore that setting.
const options = "_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)" +
	"&_pragma=synchronous(FULL)&_pragma=fullfsync(1)&_pragma=foreign_keys(1)&_pragma=wal_autocheckpoint(128)"

// Open opens or creates the database at path and brings it up to date. migrations[i] takes format version i to
// i+1, so a released migration may never change. An error is an *fs.PathError.
func Open(ctx context.Context, path string, migrations []string) (*sql.DB, error) {
	db, err := open(ctx, path, migrations)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: disk.ExplainAt(filepath.Dir(path), err)}
	}
	return db, nil
}

func open(ctx context.Context, path string, migrations []string) (*sql.DB, error) {
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return nil, unwritable(err)
	}
	// SQLite does not wait for another process while it switches a new file to WAL.
	opening := flock.New(path + ".lock")
	if err := opening.Lock(); err != nil {
		return nil, unwritable(err)
	}
	defer opening.Close()

	if err := makePrivate(path); err != nil {
		return nil, unwritable(err)
	}

	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	// One connection queues this process's writers fairly; SQLite's busy handler only polls.
	db.SetMaxOpenConns(1)
	if err := Transact(ctx, db, func(tx *sql.Tx) error { return migrate(ctx, tx, migrations) }); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// makePrivate keeps a database from other users, as it holds the text of files that may be private. SQLite gives the
// files that it adds the same mode. It never opens one that exists: closing it would drop this process's locks.
func makePrivate(path string) error {
	created, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		return created.Close()
	}
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	for _, name := range []string{path, path + "-wal", path + "-shm"} {
		if info, err := os.Stat(name); err == nil && info.Mode().Perm()&0o077 != 0 {
			_ = os.Chmod(name, info.Mode().Perm()&^0o077) // one that another user owns is theirs to share
		}
	}
	return nil
}

func migrate(ctx context.Context, tx *sql.Tx, migrations []string) error {
	var version int
	if err := tx.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version < 0 {
		return fmt.Errorf("%w: format version %d", ErrDamaged, version)
	}
	if version > len(migrations) {
		return fmt.Errorf("%w (format %d; this one reads up to %d)", ErrNewer, version, len(migrations))
	}
	for ; version < len(migrations); version++ {
		step := fmt.Sprintf("%s;\nPRAGMA user_version = %d", migrations[version], version+1)
		if _, err := tx.ExecContext(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

// Transact runs work in a write transaction, which it commits only if work succeeds.
func Transact(ctx context.Context, db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return Explain(err)
	}
	defer tx.Rollback() //nolint:errcheck // after a commit there is nothing to roll back
	if err := work(tx); err != nil {
		return Explain(err)
	}
	return Explain(tx.Commit())
}

// Explain puts the cause in plain words before an SQLite error. Other errors pass unchanged.
func Explain(err error) error {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	var cause error
	switch failure.Code() & 0xff {
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		cause = ErrDamaged
	case sqlite3.SQLITE_FULL:
		cause = disk.ErrFull
	case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM, sqlite3.SQLITE_IOERR:
		cause = ErrUnwritable
	}
	if cause == nil || errors.Is(err, cause) {
		return err
	}
	return fmt.Errorf("%w: %w", cause, err)
}

// makeFolder creates a private folder and those above it. SQLite syncs the folder of a new file, but a power cut could
// still take that folder itself away.
func makeFolder(path string) error {
	parent := filepath.Dir(path)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || parent == path {
		return os.MkdirAll(path, 0o700)
	}
	if err := makeFolder(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	if folder, err := os.Open(parent); err == nil {
		_ = folder.Sync() // Windows and some network file systems cannot
		return folder.Close()
	}
	return nil
}

// TryWriting returns the operating system's reason, if any, for refusing a file in folder.
func TryWriting(folder string) error {
	probe, err := os.CreateTemp(folder, ".synthls-probe-*.tmp")
	if err != nil {
		return Unwritable(err)
	}
	defer os.Remove(probe.Name())
	_, err = probe.Write(make([]byte, 64<<10))
	if err = errors.Join(err, probe.Close()); err != nil {
		return Unwritable(err)
	}
	return nil
}

// Unwritable puts disk.ErrFull or ErrUnwritable before a file error, and drops its path.
func Unwritable(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return unwritable(err)
}

func unwritable(err error) error {
	if err = disk.Explain(err); errors.Is(err, disk.ErrFull) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnwritable, err)
}
