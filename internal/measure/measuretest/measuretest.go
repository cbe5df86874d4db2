// Package measuretest helps tests that need a means of isolation.
package measuretest

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/synthls/synthls/internal/measure"
)

// Need skips a test on a machine where a means does not work. In CI on Linux it fails the test, so that isolation cannot
// stop working unnoticed.
func Need(t testing.TB, means measure.Means) {
	t.Helper()
	options := measure.Options{Root: t.TempDir(), DataDir: t.TempDir(), Files: measure.Files{"file": {Mode: fs.ModePerm}}}
	if means != measure.Namespaces {
		options.NoNamespaces = "the test wants none"
	}
	if err := os.WriteFile(filepath.Join(options.Root, "file"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	workspace, err := measure.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	defer workspace.Close()
	switch found := workspace.Isolation(); {
	case found.Means == means:
	case os.Getenv("CI") == "true" && runtime.GOOS == "linux":
		t.Fatalf("isolation by %s does not start: %s", means, found.Reason)
	default:
		t.Skipf("no isolation by %s: %s", means, found.Reason)
	}
}

// NeedProgram skips a test on a machine that lacks a program. In CI it fails the test.
func NeedProgram(t testing.TB, name string) {
	t.Helper()
	switch _, err := exec.LookPath(name); {
	case err == nil:
	case os.Getenv("CI") == "true":
		t.Fatal(err)
	default:
		t.Skip(err)
	}
}
