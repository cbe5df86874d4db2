//go:build unix

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
)

const supervisorName = "synthls-supervisor"

// The files that a supervisor inherits.
const (
	lifelineFD = 3
	answerFD   = 4 // gets the answer, or why the command could not start
)

// answerFormat has the command's wait status, and then the supervisor's findings.
const answerFormat = "%d %t %q %q"

// findings are what a supervisor learns from watching its command. [Result] explains them.
type findings struct {
	mu              sync.Mutex
	audited         bool
	refused, server string
}

// It must be init: a test, or a program that uses synthls as a library, has a main of its own.
func init() {
	if len(os.Args) == 0 || os.Args[0] != supervisorName {
		return
	}
	syscall.CloseOnExec(lifelineFD)
	syscall.CloseOnExec(answerFD)
	answer := os.NewFile(answerFD, "answer")
	runtime.LockOSThread() // what confines the command is put on this thread, and must not spread to new ones
	var found findings
	if status, err := supervise(readOrder(os.Args[1:]), &found); err != nil {
		fmt.Fprint(answer, err)
	} else {
		found.mu.Lock()
		fmt.Fprintf(answer, answerFormat, int(status), found.audited, found.refused, found.server)
	}
	syscall.Exit(0)
}

func supervise(o order, found *findings) (syscall.WaitStatus, error) {
	files := []uintptr{0, 1, 2}
	if o.cell.Lease != "" {
		lease, err := takeLease(o.cell.Lease)
		if err != nil {
			return 0, err
		}
		if o.cell.Namespaces == "" { // a process that gets away then keeps the lease
			files = append(files, uintptr(lease))
		}
	}
	if err := enter(o.cell); err != nil || len(o.command) == 0 {
		return 0, err
	}
	if err := os.Chdir(o.dir); err != nil {
		return 0, err
	}
	program, err := exec.LookPath(o.command[0])
	if err != nil {
		return 0, err
	}
	program, arguments, err := confine(o.cell, program, o.command, found)
	if err != nil {
		return 0, err
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGINT, syscall.SIGTERM) // as from `pkill synthls`
	leader, err := syscall.ForkExec(program, arguments,
		&syscall.ProcAttr{Env: os.Environ(), Files: files, Sys: &syscall.SysProcAttr{Setpgid: true}})
	if err != nil {
		return 0, fmt.Errorf("start %s: %w", o.command[0], err)
	}
	go func() {
		_, _ = os.NewFile(lifelineFD, "lifeline").Read(make([]byte, 1))
		stop <- syscall.SIGHUP
	}()
	go func() {
		<-stop
		_ = syscall.Kill(leader, syscall.SIGKILL)
	}()
	status, err := waitFor(leader)
	_ = syscall.Kill(-leader, syscall.SIGKILL) // fails when, as usual, the group is already empty
	endOrphans()
	return status, err
}

func takeLease(path string) (int, error) {
	lease, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CREAT|syscall.O_CLOEXEC, 0o600)
	if err == nil {
		err = syscall.Flock(lease, syscall.LOCK_SH)
	}
	if err != nil {
		return 0, fmt.Errorf("lock %s: %w", path, err)
	}
	return lease, nil
}

// waitFor also reaps the orphans that end meanwhile.
func waitFor(leader int) (status syscall.WaitStatus, err error) {
	for {
		ended, err := syscall.Wait4(-1, &status, 0, nil)
		if ended == leader || err != nil && !errors.Is(err, syscall.EINTR) {
			return status, err
		}
	}
}
