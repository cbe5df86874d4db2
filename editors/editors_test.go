// Package editors_test drives the plugins in real editors, against a server built from this checkout.
package editors_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	_ "github.com/synthls/synthls/lsp" // A change to the server must invalidate cached results.
)

// TestNeovim runs each scenario of nvim/test in a workspace and an editor of its own.
func TestNeovim(t *testing.T) { playScenarios(t, "nvim") }

// TestOldestNeovim does the same in the oldest version that the plugin supports.
func TestOldestNeovim(t *testing.T) { playScenarios(t, "nvim-0.11") }

func playScenarios(t *testing.T, nvim string) {
	require(t, nvim, "git", "ps")
	server := buildServer(t)
	plugin := t.TempDir()
	copyTree(t, plugin, "nvim")
	runner := []string{nvim, "--clean", "-l", filepath.Join(plugin, "test", "run.lua")}

	scenarios := strings.Fields(run(t, plugin, nil, runner...))
	if len(scenarios) == 0 {
		t.Fatal("the runner lists no scenario")
	}
	for _, scenario := range scenarios {
		t.Run(scenario, func(t *testing.T) {
			t.Parallel()
			workspace, env := newUser(t, server)
			run(t, workspace, env, append(runner, scenario)...)
		})
	}
}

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

// require skips the test if a program is missing, except in CI, where a skip would hide that nothing ran.
func require(t *testing.T, programs ...string) {
	t.Helper()
	if runtime.GOOS == "windows" || testing.Short() {
		t.Skip("real editors are not driven on Windows or with -short")
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			if os.Getenv("CI") != "" {
				t.Fatalf("%s is not on PATH, and CI is set", program)
			}
			t.Skipf("%s is not on PATH: .ci/run installs it", program)
		}
	}
}

// run runs a command that must succeed, with additions to the environment, and returns what it printed.
func run(t *testing.T, dir string, env []string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, output)
	}
	return string(output)
}

// buildServer returns the path of a new synthls binary, built as users build it.
func buildServer(t *testing.T) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "synthls")
	run(t, "..", nil, "go", "build", "-ldflags=-s -w", "-o", binary, "./cmd/synthls")
	return binary
}

// copyTree copies a folder. Reading it here also tells Go's test cache that the result depends on it.
func copyTree(t *testing.T, to, from string) {
	t.Helper()
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		t.Fatal(err)
	}
}

// newUser returns a git repository holding testdata/workspace, and the environment of a user with no
// configuration and server on PATH. The path has a space and an accent, as real ones do.
func newUser(t *testing.T, server string) (workspace string, env []string) {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	env = []string{
		"PATH=" + filepath.Dir(server) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + home,
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
	for _, kind := range []string{"CONFIG", "DATA", "STATE", "CACHE"} {
		env = append(env, "XDG_"+kind+"_HOME="+filepath.Join(home, kind))
	}

	copyTree(t, filepath.Join(home, "signed-club"), "../examples/club") // A contract with a log and a pending commit.
	workspace = filepath.Join(home, "café project")
	copyTree(t, workspace, "testdata/workspace")
	run(t, workspace, env, "git", "init", "--initial-branch=main")
	run(t, workspace, env, "git", "add", ".")
	run(t, workspace, env, "git", "commit", "--message=Start")
	return workspace, env
}
