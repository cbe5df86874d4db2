package editors_test

import (
	"os"
	"path/filepath"
	"testing"
)

// TestVSCode packages the extension, installs it in code-server and runs vscode/test in Chromium.
func TestVSCode(t *testing.T) {
	require(t, "code-server", "chromium", "node", "npm", "git", "pgrep")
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
	template, env := newUser(t, server) // Each scene gets a copy.
	t.Log(run(t, template, append(env, "SYNTHLS_VSIX="+vsix), "node", "--enable-source-maps", "--test-reporter=spec", filepath.Join(tests, "editor.test.js")))
}
