package database

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

var migrations = []string{
	"CREATE TABLE notes (body TEXT); INSERT INTO notes VALUES ('kept')",
	"ALTER TABLE notes ADD COLUMN stars INTEGER DEFAULT 3",
}

func TestOpenMigratesOlderAndRefusesNewer(t *testing.T) {
	folder := "a b#%é"
	if runtime.GOOS != "windows" {
		folder += "?"
	}
	path := filepath.Join(t.TempDir(), folder, "store.db")
	old, err := Open(t.Context(), path, migrations[:1])
	if err != nil {
		t.Fatal(err)
	}
	old.Close()
	if _, err := os.Stat(path); err != nil {
		t.Fatal(err)
	}

	current, err := Open(t.Context(), path, migrations)
	if err != nil {
		t.Fatal(err)
	}
	var row string
	if err := current.QueryRow("SELECT body || stars FROM notes").Scan(&row); err != nil || row != "kept3" {
		t.Errorf("row = %q, %v", row, err)
	}
	current.Close()

	if _, err := Open(t.Context(), path, migrations[:1]); !errors.Is(err, ErrNewer) {
		t.Errorf("an older reader got %v", err)
	}
}

func TestOpenNamesDamage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	if err := os.WriteFile(path, []byte(strings.Repeat("not a database ", 100)), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(t.Context(), path, migrations); !errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
}
