package app

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/synthls/synthls/synth/spec"
)

const folderSpec = `{"schema": "bmo-change-synthesis/v1", "id": "s", "contract_ref": "C", "policy": "minimax_then_total_then_change",
	"source_paths": ["src"], "mutation_paths": ["src/a"], "scenarios": [{"id": "baseline"}],
	"programs": [{"id": "p", "operations": [{"kind": "replace_text", "path": "src/a", "old": "old", "new": "new"}]}],
	"candidates": [{"id": "c", "programs": ["p"]}], "checks": [{"id": "k", "command": ["grep", "new", "src/a"], "required": true}]}`

func TestALastRunSaysWhatHasChangedSince(t *testing.T) {
	ok := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	a, err := Open(t.TempDir(), Options{DataDirectory: t.TempDir()})
	ok(err)
	defer a.Close()
	ok(errors.Join(os.Mkdir(a.Absolute("src"), 0o755), os.WriteFile(a.Absolute("src/a"), []byte("old"), 0o644)))
	path := filepath.Join(a.Root, "s.synth.json")
	request, err := spec.Decode(folderSpec)
	ok(err)
	want := func(caveat string) {
		t.Helper()
		last, found := a.LastRun(path)
		if got := a.Caveat(t.Context(), last, request); !found || got != caveat || last.Outcomes["c"].Summary == "" {
			t.Errorf("got %q for %+v, want %q", got, last, caveat)
		}
	}
	_, err = a.Synthesize(t.Context(), SynthesisRequest{Path: path, Text: folderSpec})
	ok(err)
	want("")
	ok(os.WriteFile(a.Absolute("src/b"), nil, 0o644))
	want(" (before src/b was created)")
	ok(errors.Join(os.Remove(a.Absolute("src/b")), os.Chmod(a.Absolute("src/a"), 0o755)))
	want(" (before src/a was last written)")
	ok(os.Chmod(a.Absolute("src/a"), 0o644))
	want("")

	// As earlier releases stored it.
	for since, caveat := range map[time.Duration]string{time.Hour: "", -time.Hour: " (before src/a was last written)"} {
		ok(writePrivately(a.lastRunPath(path), fmt.Appendf(nil, `{"schema": "synthls-last-run/v1", "at": %q, "spec_digest": %q,
			"profile": "economy", "captured": ["src/a"], "outcomes": {"c": {"summary": "won", "tied": false}}}`,
			time.Now().Add(since).Format(time.RFC3339), request.Digest())))
		want(caveat)
	}
}
