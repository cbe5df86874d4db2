package measure

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/adrg/xdg"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/sandbox"
	"github.com/synthls/synthls/internal/base/shell"
)

// daemonClients hand a path to a server outside the namespaces, which sees the real files there, not the copy.
var daemonClients = []string{"docker", "docker-compose", "podman", "nerdctl", "bazel", "bazelisk", "gradle", "gradlew", "mvnd"}

var namesDaemonClient = lazy.Regexp(`(?:^|[\s;&|(/])(` + strings.Join(daemonClients, "|") + `)(?:\s|$)`)

// decoys are the ways to such a server that this machine has. In the namespaces something stands in for each, so that its
// use is noticed.
type decoys struct{ clients, sockets []string }

func installedClients() (installed []string) {
	for _, client := range daemonClients {
		found, err := exec.LookPath(client)
		if err == nil {
			found, err = filepath.EvalSymlinks(found)
		}
		// A link to a launcher such as snap stays, since other programs start through that too.
		if err == nil && slices.Contains(daemonClients, filepath.Base(found)) && !slices.Contains(installed, found) {
			installed = append(installed, found)
		}
	}
	return installed
}

// containerSockets returns those through which a library, or a client that has no decoy, reaches Docker or Podman.
func containerSockets() (present []string) {
	for _, socket := range []string{
		strings.TrimPrefix(os.Getenv("DOCKER_HOST"), "unix://"), "/var/run/docker.sock", "/run/podman/podman.sock",
		filepath.Join(xdg.RuntimeDir, "docker.sock"), filepath.Join(xdg.RuntimeDir, "podman/podman.sock"),
		filepath.Join(xdg.Home, ".docker/desktop/docker.sock"),
	} {
		if info, err := os.Stat(socket); err == nil && info.Mode().Type() == os.ModeSocket && filepath.IsAbs(socket) {
			present = append(present, socket)
		}
	}
	return present
}

// lay has the cell show a script in place of each client, and in place of each socket one that hangs up until ctx ends.
// Both leave a trace when they are used.
func (d decoys) lay(ctx context.Context, at *slot, cell *sandbox.Cell) error {
	covered := slices.Concat(d.clients, d.sockets)
	if len(covered) == 0 {
		return nil
	}
	err := errors.Join(removeAll(at.decoys()), os.Mkdir(at.decoys(), 0o700))
	for index, way := range covered {
		decoy, trace := decoyAt(at, index)
		cell.Mounts = append(cell.Mounts, sandbox.Mount{From: decoy, To: way})
		if index < len(d.clients) {
			script := fmt.Sprintf("#!/bin/sh\n: >%s\nexit %d\n", shell.Join([]string{trace}), notExecutable)
			err = errors.Join(err, os.WriteFile(decoy, []byte(script), 0o700))
		} else {
			err = errors.Join(err, hangUpAt(ctx, decoy, trace))
		}
	}
	return err
}

func decoyAt(at *slot, index int) (decoy, trace string) {
	decoy = filepath.Join(at.decoys(), strconv.Itoa(index))
	return decoy, decoy + ".used"
}

func hangUpAt(ctx context.Context, socket, trace string) error {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	if err != nil {
		return err
	}
	listener.SetUnlinkOnClose(false) // by then the name may be the next check's
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for caller, err := listener.Accept(); err == nil; caller, err = listener.Accept() {
			_ = errors.Join(os.WriteFile(trace, nil, 0o600), caller.Close()) // the trace comes first, as the check may end at once
		}
	}()
	return nil
}

// complaint is empty unless the check used a decoy.
func (d decoys) complaint(at *slot) string {
	for index, way := range slices.Concat(d.clients, d.sockets) {
		_, trace := decoyAt(at, index)
		if _, err := os.Stat(trace); err != nil {
			continue
		}
		use := "connected to " + way
		if index < len(d.clients) {
			use = "called " + filepath.Base(way)
		}
		return "the check " + use + `, whose server would see the real files and not the copy; set options.synthesis_isolation to "off" to let it`
	}
	return ""
}
