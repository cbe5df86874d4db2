//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// A group is a command with all that it starts: here, a process group.
type group struct{ cmd *exec.Cmd }

func newGroup(cmd *exec.Cmd) *group {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return &group{cmd}
}

func (g *group) start() error { return g.cmd.Start() }

func (g *group) kill() error { return syscall.Kill(-g.cmd.Process.Pid, syscall.SIGKILL) }

func (g *group) close() {
	if g.cmd.Process != nil {
		_ = g.kill() // fails when, as usual, the group is already empty
	}
}

// interpret takes every exit status for the command's own, as a crash gives none.
func interpret(int) (Outcome, error) { return Exited, nil }

func systemEnvironment(_, _ string) ([]string, error) { return nil, nil }
