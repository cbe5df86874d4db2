//go:build unix && !linux

package sandbox

import (
	"fmt"
	"os"
	"syscall"
)

func self() (string, error) { return os.Executable() }

func (Namespaces) request(*syscall.SysProcAttr) {}

func enter(Cell) error { return nil }

// confine starts the command through the sandbox of macOS. In a profile the last rule that matches holds. Paths go in as
// parameters, so that none needs quoting.
func confine(cell Cell, program string, arguments []string, _ *findings) (string, []string, error) {
	if !cell.isSet() {
		return program, arguments, nil
	}
	const sandboxExec = "/usr/bin/sandbox-exec"
	profile, wrapped := "(version 1) (allow default)", []string{sandboxExec}
	add := func(folders []string, rules string) {
		for _, folder := range folders {
			name := fmt.Sprint("P", len(wrapped))
			wrapped = append(wrapped, "-D", name+"="+folder)
			profile += fmt.Sprintf(rules, fmt.Sprintf("(subpath (param %q))", name))
		}
	}
	add(cell.Hidden, " (deny file-write* %[1]s) (deny file-read-data (require-all %[1]s (vnode-type REGULAR-FILE)))")
	add(cell.ReadOnly, " (deny file-write* %[1]s) (allow file-read-data %[1]s)")
	add(cell.Writable, " (allow file-write* file-read-data %[1]s)")
	return sandboxExec, append(append(wrapped, "-p", profile, program), arguments[1:]...), nil
}

// endOrphans cannot find a process that has left its group.
func endOrphans() {}
