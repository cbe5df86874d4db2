package sandbox

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// self still starts this program after an upgrade has replaced its file.
func self() (string, error) { return "/proc/self/exe", nil }

func (n Namespaces) request(attributes *syscall.SysProcAttr) {
	if n == "" {
		return
	}
	attributes.Cloneflags = unix.CLONE_NEWNS | unix.CLONE_NEWPID
	if n == Privileged {
		return
	}
	attributes.Cloneflags |= unix.CLONE_NEWUSER
	attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
	attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
	// An overlay works with the rights of whoever mounted it.
	attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN}
}

// enter makes the cell's mounts. Like confine, it runs in the supervisor, on the thread that will start the command.
func enter(cell Cell) error {
	if cell.Namespaces == "" {
		return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	}
	if err := mountAll(cell); err != nil {
		return err
	}
	return unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
}

// confine puts the cell's denial and audit in force, and returns what to start.
func confine(cell Cell, program string, arguments []string, found *findings) (string, []string, error) {
	if cell.isSet() {
		if err := cell.landlock(); err != nil {
			return "", nil, err
		}
	}
	intercept(cell, found)
	return program, arguments, nil
}

// endOrphans kills the daemons that have become the supervisor's children, and then theirs. In a pid namespace the
// kernel would do it, but only after the supervisor has let go of the lease.
func endOrphans() {
	for {
		if _, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); errors.Is(err, syscall.ECHILD) {
			return
		}
		killed := 0
		for _, child := range children() {
			if syscall.Kill(child, syscall.SIGKILL) == nil {
				_, _ = syscall.Wait4(child, nil, 0, nil)
				killed++
			}
		}
		if killed == 0 {
			return // what is left belongs to another user, as under sudo
		}
	}
}

func children() (found []int) {
	parent := []byte(strconv.Itoa(os.Getpid()))
	processes, _ := filepath.Glob("/proc/[0-9]*") // the pattern is sound
	for _, folder := range processes {
		stat, _ := os.ReadFile(folder + "/stat") // it may have ended
		// After the name, in brackets, come the state and the parent.
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 && bytes.Equal(fields[1], parent) {
			child, _ := strconv.Atoi(filepath.Base(folder))
			found = append(found, child)
		}
	}
	return found
}
