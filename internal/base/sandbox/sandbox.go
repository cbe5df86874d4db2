// Package sandbox runs a command under a supervisor, so that nothing it starts outlives this process, even if this
// process is killed. It can also keep the command from some folders: on Linux by mounts or Landlock, and on macOS by the
// system's sandbox.
//
// It guards against accidents, not against a hostile command, which keeps the user's rights and network.
//
// Go runs no code between fork and exec, so the supervisor is this same program, started again under another name.
// Importing the package is enough to make a program able to be one.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"

	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/process"
)

// Cell says where a command runs. Its paths are absolute.
type Cell struct {
	// Lease is a file on which the command's processes hold a shared lock for as long as they live.
	Lease string

	Namespaces Namespaces
	Mounts     []Mount // made in order; they need namespaces

	Denial
	// KeepPackages also refuses, on Linux, to change Python's installed packages outside the Denial's writable folders,
	// wherever they lie. An environment that the command makes itself is its own.
	KeepPackages bool

	// Audit has the supervisor look at each file that the command opens and each connection that it makes, to fill in
	// the Result. That slows the command, and only Linux can do it.
	Audit bool
}

// Namespaces is a way to get mount and pid namespaces.
type Namespaces string

// The ways. The zero value makes none.
const (
	// Unprivileged goes through a user namespace, in which the user keeps their id.
	Unprivileged Namespaces = "unprivileged"
	// Privileged does not, because in one root could no longer read other users' files.
	Privileged Namespaces = "privileged"
)

// Mount shows the file or folder From in the place of To.
type Mount struct {
	From, To string
	ReadOnly bool
	// Layer, if set, is a folder that gets what is written, so that From stays as it is. The files are in its [Upper].
	Layer string
}

// Upper is the name of the folder in a Mount's Layer that holds the written files.
const Upper = "upper"

// Denial has the system refuse a command the use of some folders, whose paths have no links. The command can still list
// them. Each list outranks those before it.
type Denial struct{ Hidden, ReadOnly, Writable []string }

func (d Denial) isSet() bool { return len(d.Hidden)+len(d.ReadOnly) > 0 }

func holds(folders []string, path string) bool {
	for _, folder := range folders {
		if pathset.Under(folder, path) {
			return true
		}
	}
	return false
}

// protects reports whether a path lies in a folder that the command may not change.
func (d Denial) protects(path string) bool {
	return (holds(d.Hidden, path) || holds(d.ReadOnly, path)) && !holds(d.Writable, path)
}

// Result is what was observed of a command.
type Result struct {
	process.Result
	Signal syscall.Signal // the one that ended it, if any
	// Refused is the first path that the supervisor saw the Denial or a mount keep from the command.
	Refused string
	// Server is the first address that the command connected to at which a server on this machine already listened.
	Server string
	// Audited is set if the audit took place, so that an empty Server means something.
	Audited bool
}

// ProbeNamespaces returns a way to make a cell's mounts, or why there is none. It has to try: kernels, security modules
// and containers each refuse at a different step.
func ProbeNamespaces(ctx context.Context, cell Cell) (Namespaces, error) {
	if runtime.GOOS != "linux" {
		return "", errors.New("only Linux has mount namespaces")
	}
	ways := []Namespaces{Unprivileged}
	if os.Geteuid() == 0 {
		ways = []Namespaces{Privileged, Unprivileged}
	}
	var err error
	for _, cell.Namespaces = range ways {
		if err = Run(ctx, process.Command{}, cell).Err; err == nil {
			return cell.Namespaces, nil
		}
	}
	return "", fmt.Errorf("this system refuses namespaces: %w", err)
}

// ProbeDenial proves that a denial works: a shell under it can open a hidden file neither to read nor to write, and can
// create a file in a folder that is not hidden.
func ProbeDenial(ctx context.Context, denial Denial, hiddenFile, openFolder string) error {
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" {
		return errors.New("this system has no way to deny a command a folder")
	}
	const script = `if (: <"$1") 2>/dev/null || (: >>"$1") 2>/dev/null; then echo "$1 can still be opened"; exit 1; fi; : >probe`
	result := Run(ctx, process.Command{Args: []string{"/bin/sh", "-c", script, "sh", hiddenFile}, Dir: openFolder}, Cell{Denial: denial})
	if result.Err == nil && result.ExitCode != 0 {
		return errors.New(strings.TrimSpace(result.Output))
	}
	return result.Err
}
