package ledger

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/synthls/synthls/internal/base/database"
	"github.com/synthls/synthls/internal/base/disk"
)

const ledgerName = "ledger.db"

// ErrGone says that a ledger which once existed no longer does.
var ErrGone = errors.New("it is missing: it was deleted or moved from a folder that had one")

// Folder returns the folder of a data directory that holds its ledger.
func Folder(dataDirectory string) string {
	return filepath.Join(dataDirectory, "change-contracts")
}

// Exists reports whether a data directory holds a ledger, or has lost one.
func Exists(dataDirectory string) bool {
	f := file{dataDirectory: dataDirectory}
	_, ledgerErr := os.Lstat(f.path())
	_, markerErr := os.Lstat(f.marker())
	return ledgerErr == nil || markerErr == nil
}

// file is the connection to the ledger, and the knowledge of what can befall a file.
type file struct {
	dataDirectory string
	newLedger     string // how a user sets the ledger aside
	db            *sql.DB
	identity      fs.FileInfo
}

func (f *file) path() string { return filepath.Join(Folder(f.dataDirectory), ledgerName) }

// marker is made once the ledger is. It lies outside the ledger's folder, so that it outlives the deletion of either.
func (f *file) marker() string { return Folder(f.dataDirectory) + ".created" }

// connect leaves db open on the file that is at the path now. If there never was one, and create is false, db is nil.
func (f *file) connect(create bool) error {
	// SQLite would go on writing to a deleted file, and acknowledge commits that no one can ever read.
	if f.db != nil {
		if info, err := os.Stat(f.path()); err == nil && os.SameFile(info, f.identity) {
			return nil
		}
		if err := f.disconnect(); err != nil {
			return err
		}
	}
	_, err := os.Stat(f.marker()) // before the ledger, which another process may be creating
	marked := err == nil
	known := marked || f.identity != nil // The marker may have gone with the whole data directory.
	switch info, err := os.Stat(f.path()); {
	case errors.Is(err, fs.ErrNotExist) && known:
		return ErrGone
	case errors.Is(err, fs.ErrNotExist) && !create:
		return nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w: %w", database.ErrUnwritable, err)
	case err == nil && marked && info.Size() == 0:
		return fmt.Errorf("%w: the file is empty", database.ErrDamaged)
	}
	steps := migrations
	if marked { // A ledger that has lost its table is not a new one.
		steps = append([]string{"SELECT * FROM steps"}, migrations[1:]...)
	}
	if f.db, err = database.Open(context.Background(), f.path(), steps); err != nil {
		return cause(err) // explain names the file
	}
	if f.identity, err = os.Stat(f.path()); err == nil && !marked {
		err = os.WriteFile(f.marker(), nil, 0o600)
	}
	if err == nil && f.identity.Mode().Perm()&0o077 != 0 { // It holds the user's texts.
		for _, suffix := range []string{"", "-wal", "-shm"} {
			_ = os.Chmod(f.path()+suffix, f.identity.Mode().Perm()&^0o077) // its folder is private in any case
		}
	}
	if err != nil {
		return errors.Join(fmt.Errorf("%w: %w", database.ErrUnwritable, err), f.disconnect())
	}
	return nil
}

func (f *file) disconnect() error {
	db := f.db
	f.db = nil
	if db == nil {
		return nil
	}
	return db.Close()
}

// verify reads every page, and so finds damage in other sessions' rows too.
func (f *file) verify() error {
	if err := f.connect(false); err != nil || f.db == nil {
		return err
	}
	var verdict string
	if err := f.db.QueryRow("PRAGMA integrity_check(1)").Scan(&verdict); err != nil {
		return database.Explain(err)
	}
	if verdict != "ok" {
		return fmt.Errorf("%w: %s", database.ErrDamaged, verdict)
	}
	return nil
}

// Unusable reports whether only a new ledger, or a newer synthls, can help.
func Unusable(err error) bool {
	// The statements are fixed, so one that SQLite cannot compile has met tables that are not the ledger's.
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && failure.Code() == sqlite3.SQLITE_ERROR {
		return true
	}
	return errors.Is(err, ErrGone) || errors.Is(err, database.ErrDamaged) || errors.Is(err, database.ErrNewer)
}

// setAside moves what is left of the ledger into a folder of its own, and says where.
func (f *file) setAside() (string, error) {
	if err := f.disconnect(); err != nil {
		return "", err
	}
	outcome := "the former ledger was gone"
	aside := filepath.Join(Folder(f.dataDirectory), "set-aside-"+time.Now().UTC().Format("20060102")+"-"+strings.ToLower(rand.Text()[:16]))
	// The log goes first: left behind, it would be replayed into the new ledger.
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if _, err := os.Lstat(f.path() + suffix); err != nil {
			continue
		}
		if err := os.MkdirAll(aside, 0o700); err != nil {
			return "", err
		}
		if err := os.Rename(f.path()+suffix, filepath.Join(aside, ledgerName+suffix)); err != nil {
			return "", err
		}
		outcome = "the former ledger was set aside in " + aside
	}
	if err := os.Remove(f.marker()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	f.identity = nil
	return outcome, nil
}

// ledgerError names the ledger, the cause and the way out.
type ledgerError struct{ error }

func (e ledgerError) Unwrap() error { return e.error }

func (f *file) explain(err error) error {
	if _, explained := errors.AsType[ledgerError](err); explained || err == nil {
		return err
	}
	if errors.Is(err, database.ErrUnwritable) {
		// SQLite says only "disk I/O error" of a disk too full to open the ledger on.
		err = cmp.Or(tryWriting(Folder(f.dataDirectory)), err)
	}
	advice := "mend that, then reconcile"
	switch {
	case errors.Is(err, database.ErrNewer):
		advice = "upgrade synthls, or set the ledger aside with " + f.newLedger
	case Unusable(err):
		if !errors.Is(err, ErrGone) && !errors.Is(err, database.ErrDamaged) {
			err = fmt.Errorf("%w: %w", database.ErrDamaged, err)
		}
		advice = "start a new one with " + f.newLedger
	case errors.Is(err, disk.ErrFull):
		advice = "free some space, then reconcile"
	}
	return ledgerError{fmt.Errorf("ledger %s: %w; %s", f.path(), err, advice)}
}

// tryWriting returns the operating system's reason, if any, for refusing a file in folder.
func tryWriting(folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return database.Unwritable(err)
	}
	return database.TryWriting(folder)
}

// cause drops the path from a file error.
func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
