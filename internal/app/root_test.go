package app

import (
	"path/filepath"
	"testing"

	"github.com/synthls/synthls/internal/base/pathset"
)

// On a disk that ignores case, this is what leads a root that is typed in another case to what was stored under that.
func TestRecordsAreFoundInAChosenDataDirectory(t *testing.T) {
	root, options := pathset.Real(t.TempDir()), Options{DataDirectory: t.TempDir(), KeepContract: true}
	if hasRecords(root, options) {
		t.Error("an empty data directory has records")
	}
	a := must(Open(root, options))
	must(a.Init(t.Context(), false))
	if err := a.Close(); err != nil {
		t.Fatal(err)
	}
	if !hasRecords(root, options) || hasRecords(filepath.Join(root, "other"), options) {
		t.Error("the records are not those of the root")
	}
}
