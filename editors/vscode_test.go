package editors_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestVSCode packages the extension, installs it in code-server and runs vscode/test in Chromium.
func TestVSCode(t *testing.T) {
	require(t, "code-server", "chromium", "node", "npm", "git", "pgrep")
	if _, err := os.Stat("vscode/node_modules"); err != nil {
		run(t, "vscode", nil, "npm", "ci")
	}
	// Go's test cache sees only what this process opens; of a folder, it notes each entry's size and time.
	for _, folder := range []string{".", "src", "webview", "scripts", "syntaxes", "snippets", "test"} {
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
	for attempt := 1; ; attempt++ {
		workspace, env := newUser(t, server)
		env = append(env, "SYNTHLS_VSIX="+vsix)
		output, err := try(t, workspace, env, "node", "--test-reporter=spec", filepath.Join(tests, "editor.test.js"))
		t.Log(output)
		if err == nil {
			return
		}
		// VS Code waits 1.5 s for a reservation. If the machine stalls for longer, the save rightly goes through
		// unguarded and the story cannot go on. No other failure gets a second attempt.
		if attempt == 3 || !strings.Contains(output, "a reservation missed its deadline") {
			t.Fatal(err)
		}
	}
}
