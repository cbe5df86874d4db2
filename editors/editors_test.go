// Package editors_test drives the plugins in real editors, against a server built from this checkout.
package editors_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	_ "github.com/synthls/synthls/lsp" // A change to the server must invalidate cached results.
)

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
