package lsptest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/adrg/xdg"

	"github.com/synthls/synthls/lsp"
)

var scratch string

// Main runs a package's tests apart from the user's own configuration and data.
func Main(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "lsptest"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	// The go command keeps its settings under the user's configuration folder too.
	userConfig, _ := os.UserConfigDir()
	err = errors.Join(
		os.Setenv("GOENV", cmp.Or(os.Getenv("GOENV"), filepath.Join(userConfig, "go", "env"))),
		os.Setenv("XDG_CONFIG_HOME", filepath.Join(scratch, "config")),
		os.Setenv("XDG_DATA_HOME", filepath.Join(scratch, "data")),
	)
	if err != nil {
		log.Print(err)
	}
	xdg.Reload()
	m.Run()
}

// Checkout returns the root of the repository.
func Checkout() string { return checkout }

// checkout is found before any test changes directory, and not from this file's name, which -trimpath hides.
var checkout = func() string {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		log.Fatal(err)
	}
	return filepath.Dir(string(module))
}()

var build = sync.OnceValues(func() (string, error) {
	binary := filepath.Join(scratch, "synthls")
	if output, err := exec.Command("go", "build", "-C", Checkout(), "-o", binary, "./cmd/synthls").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return binary, nil
})

// Binary builds synthls, once for all tests.
func Binary(t testing.TB) string {
	t.Helper()
	binary, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

// CLI prepares a command line that shares the editor's workspace, data directory and configuration.
func (e *Editor) CLI(args ...string) *exec.Cmd {
	flags := []string{"--data-dir", e.DataDirectory}
	if e.ConfigFile != "" {
		flags = append(flags, "--config", e.ConfigFile)
	}
	command := exec.Command(Binary(e.t), append(flags, args...)...)
	command.Dir = e.Root
	return command
}

// launch starts the server on operating-system pipes, and returns its output.
func (e *Editor) launch(setup Setup) io.Reader {
	serverIn, input, err := os.Pipe()
	e.must(err)
	output, serverOut, err := os.Pipe()
	e.must(err)
	e.input = input
	e.t.Cleanup(func() { _ = output.Close() })
	closeServerEnds := func() { _ = errors.Join(serverIn.Close(), serverOut.Close()) }

	if len(setup.Server) > 0 {
		e.Command = exec.Command(setup.Server[0], setup.Server[1:]...)
	} else if setup.Process {
		e.Command = e.CLI("serve", "--stdio")
	}
	if e.Command != nil {
		e.Command.Stdin, e.Command.Stdout = serverIn, serverOut
		e.must(e.Command.Start())
		closeServerEnds()
		e.wait = sync.OnceValue(e.Command.Wait)
		return output
	}
	ended := make(chan error, 1)
	go func() {
		defer closeServerEnds()
		ended <- lsp.Serve(context.Background(), serverIn, serverOut,
			lsp.Options{DataDirectory: e.DataDirectory, ConfigFile: e.ConfigFile})
	}()
	e.wait = sync.OnceValue(func() error { return <-ended })
	return output
}
