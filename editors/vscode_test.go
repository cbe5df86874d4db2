package editors_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// TestVSCode packages the extension, installs it in code-server and runs vscode/test in Chromium.
func TestVSCode(t *testing.T) {
	require(t, "code-server", "chromium-headless-shell", "node", "npm", "git", "pgrep")
	if _, err := os.Stat("vscode/node_modules"); err != nil {
		run(t, "vscode", nil, "npm", "ci")
	}
	// Go's test cache sees only what this process opens; of a folder, it notes each entry's size and time.
	for _, folder := range []string{".", "src", "webview", "scripts", "syntaxes", "snippets", "test", "test/scenes"} {
		if _, err := os.ReadDir(filepath.Join("vscode", folder)); err != nil {
			t.Fatal(err)
		}
	}

	server := buildServer(t)
	vsix := filepath.Join(t.TempDir(), "synthls.vsix")
	run(t, "vscode", nil, "npm", "run", "package", "--", "--server", server, "--out", vsix)
	run(t, "vscode", nil, "npm", "run", "build:test")

	tests, err := filepath.Abs("vscode/out/test")
	if err != nil {
		t.Fatal(err)
	}
	// A window's work is one long chain of messages, so a second one uses the time in which the first waits.
	var played atomic.Int32
	t.Run("windows", func(t *testing.T) {
		for _, window := range []string{"editing", "saving"} {
			t.Run(window, func(t *testing.T) {
				t.Parallel()
				template, env := newUser(t, server) // Each scene gets a copy.
				report := run(t, template, append(env, "SYNTHLS_VSIX="+vsix),
					"node", "--enable-source-maps", "--test-reporter=spec", filepath.Join(tests, window+".test.js"))
				played.Add(int32(strings.Count(report, "✔")))
				t.Log(report)
			})
		}
	})
	if played.Load() == 0 {
		t.Errorf("no scene has passed; SYNTHLS_SCENES is %q", os.Getenv("SYNTHLS_SCENES"))
	}
}
