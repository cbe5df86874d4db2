package run_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/measure"
	"github.com/synthls/synthls/internal/measure/measuretest"
)

func TestACheckThatAsksAServerOutsideDecidesNothing(t *testing.T) {
	const ask = "import sys, urllib.request as web\nsys.exit(b'broken' in web.urlopen(sys.argv[1]).read())\n"
	inBothSettings(t, map[string]string{"ask.py": ask}, func(t *testing.T, f *fixture) {
		server := httptest.NewServer(http.FileServer(http.Dir(f.Root)))
		defer server.Close()
		f.candidate("broken", write("a", "new, and broken\n"))
		f.require("fixed", "grep -q new a")
		f.require("elsewhere", "true")
		if result := f.run(); result.Selected != "broken" || len(result.Warnings) != 1 {
			t.Errorf("a check that merely examines nothing: %s", result.JSON())
		}
		f.require("served", "python3 ask.py "+server.URL+"/a")
		f.expectCauses(f.run(), map[string]string{"broken": "it asked the server at localhost:"})
	})
}

// unprotected returns a fixture whose file "real" holds the path of the workspace.
func unprotected(t *testing.T, files map[string]string) *fixture {
	f := newFixture(t, files)
	f.Unisolated = true
	writeFiles(t, f.Root, map[string]string{"real": f.Root})
	return f
}

func TestUnprotectedChecksThatReadTheRealFilesDecideNothing(t *testing.T) {
	t.Parallel()
	if !measuretest.WithoutLandlock(t) {
		return
	}
	f := unprotected(t, map[string]string{"b": "old\n", "notes.md": ""})
	f.spec["mutation_paths"] = []string{"a", "b", "notes.md"}
	f.candidate("unread", write("b", "broken\n"))
	f.candidate("half-read", write("a", "new\n"), write("b", "broken\n"))
	f.candidate("read", write("a", "new\n"), write("notes.md", "no check reads these notes\n"))
	f.require("mixed", `grep -q new a && grep -q old "$(cat real)/b"`)
	result := f.run()
	f.expectCauses(result, map[string]string{"unread": "no check noticed when the changed files", "half-read": "no check noticed when b was", "read": ""})
	if result.IsolationMeans != "canary" || result.Selected != "read" {
		t.Errorf("%s", result.JSON())
	}
}

func TestAnUnprotectedWriteToTheWorkspaceStopsTheRun(t *testing.T) {
	t.Parallel()
	if !measuretest.WithoutLandlock(t) {
		return
	}
	f := unprotected(t, map[string]string{"notes": "uncommitted\n"})
	f.candidate("new", write("a", "new\n"))
	f.require("absolute", `cp a "$(cat real)/notes"`)
	result, err := f.try(t.Context())
	kept := filepath.Join(filepath.Dir(result.ReportPath), "kept", "notes")
	expectError(t, err, "the real workspace changed", kept)
	if content, _ := os.ReadFile(kept); string(content) != "uncommitted\n" {
		t.Errorf("%s holds %q", kept, content)
	}
}

func TestAQuietRefusalDoesNotCountAgainstACandidate(t *testing.T) {
	t.Parallel()
	measuretest.Need(t, measure.Landlock)
	f := unprotected(t, nil)
	f.candidate("new", write("a", "new\n"))
	f.require("absolute", `grep -qs new "$(cat real)/a"`)
	result := f.run()
	if evidence := f.state(result, "new").Evidence[0]; evidence.Cause != measure.Isolated || result.IsolationMeans != "landlock" {
		t.Errorf("%s", result.JSON())
	}
}

func TestAQuietRefusalIsFoundThoughTheRunnerExitsWell(t *testing.T) {
	t.Parallel()
	measuretest.Need(t, measure.Landlock)
	f := unprotected(t, nil)
	f.candidate("new", write("a", "new\n"))
	f.require("tap", `echo 1..2; grep -q new a || printf "not "; echo ok 1; grep -qs . "$(cat real)/a" || printf "not "; echo ok 2`)["per_test"] = true
	if result := f.run(); result.Selected != "" || !strings.Contains(string(result.JSON()), "the check was refused") {
		t.Errorf("%s", result.JSON())
	}
}
