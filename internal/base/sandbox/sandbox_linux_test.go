package sandbox

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/synthls/synthls/internal/base/process"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eachWay runs a test in every kind of cell that this user can have. The real folder has a file and a dependency.
func eachWay(t *testing.T, test func(t *testing.T, dir string, cell Cell)) {
	for name, way := range map[string]Namespaces{"plain": "", "unprivileged": Unprivileged, "privileged": Privileged} {
		t.Run(name, func(t *testing.T) {
			dir, cell := filepath.Join(t.TempDir(), "a,b:c"), Cell{Namespaces: way}
			must(t, errors.Join(os.MkdirAll(dir+"/deps/old", 0o755), os.WriteFile(dir+"/deps/old/lib", []byte("lib\n"), 0o644),
				os.WriteFile(dir+"/private", nil, 0o644)))
			if err := Run(t.Context(), process.Command{Dir: dir}, cell).Err; err != nil {
				t.Skip(err) // the tests of package measure insist on one of the ways
			}
			test(t, dir, cell)
		})
	}
}

func shell(dir, script string) process.Command {
	return process.Command{Dir: dir, Args: []string{"sh", "-c", script}}
}

func TestOutcomesAreThoseOfTheCommand(t *testing.T) {
	eachWay(t, func(t *testing.T, dir string, cell Cell) {
		for _, test := range []struct {
			command process.Command
			outcome process.Outcome
			status  int
		}{
			{shell(dir, "exit 7"), process.Exited, 7},
			{shell(dir, "kill -9 $$"), process.Killed, -1},
			{shell(dir, "kill -TERM 0"), process.Killed, -1},
			{process.Command{Dir: dir, Args: []string{"no-such-program"}}, process.NotStarted, -1},
			{process.Command{Dir: dir, Args: []string{"sleep", "60"}, Timeout: 200e6}, process.TimedOut, -1},
		} {
			if got := Run(t.Context(), test.command, cell); got.Outcome != test.outcome || got.ExitCode != test.status {
				t.Errorf("%q: %+v", test.command.Args, got)
			}
		}
	})
}

func TestMountsHideTheRealFolderAndThrowWritesAway(t *testing.T) {
	eachWay(t, func(t *testing.T, dir string, cell Cell) {
		if cell.Namespaces == "" {
			return
		}
		copied, layer := t.TempDir(), t.TempDir()
		t.Cleanup(func() { _ = exec.Command("chmod", "-R", "u+rwx", layer).Run() })
		must(t, os.Mkdir(copied+"/deps", 0o755))
		cell.Mounts = []Mount{{From: dir + "/deps", To: copied + "/deps", Layer: layer}, {From: copied, To: dir}}
		got := Run(t.Context(), shell(dir, `set -e; pwd; ls; cat deps/old/lib; echo more >>deps/old/lib
			rm -r deps/old; mkdir deps/old; ls deps/old; echo new >"$PWD/private"; grep CapAmb /proc/self/status`), cell)
		if want := dir + "\ndeps\nlib\nCapAmb:\t0000000000000000\n"; got.Output != want || got.ExitCode != 0 {
			t.Errorf("%+v", got)
		}
		for name, want := range map[string]string{"deps/old/lib": "lib\n", "private": ""} {
			if content, err := os.ReadFile(filepath.Join(dir, name)); string(content) != want || err != nil {
				t.Errorf("the real %s holds %q, %v", name, content, err)
			}
		}
	})
}

func TestADaemonEndsWithItsCommand(t *testing.T) {
	eachWay(t, func(t *testing.T, dir string, cell Cell) {
		pipe := filepath.Join(t.TempDir(), "pipe")
		must(t, syscall.Mkfifo(pipe, 0o600))
		held, err := os.OpenFile(pipe, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		must(t, err)
		defer held.Close()
		script := "exec 5>" + pipe + "; echo up >&5; setsid sh -c 'sleep 600 & : >started; wait' >&5 2>&5 & until test -e started; do :; done"
		must(t, Run(t.Context(), shell(dir, script), cell).Err)
		if said, err := io.ReadAll(held); string(said) != "up\n" || err != nil { // it would wait for a writer that lives
			t.Errorf("%q, %v", said, err)
		}
	})
}
