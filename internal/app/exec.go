package app

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"syscall"
	"time"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/internal/base/shell"
)

// execGrace is how long an interrupted command has to end by itself.
const execGrace = 5 * time.Second

// ExecRequest is a command that the user typed. It runs in the current directory and environment.
type ExecRequest struct {
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// ExecResult is what was observed of a command.
type ExecResult struct {
	ExitStatus int      `json:"exit_status"` // 128 plus the number of the signal, if one ended it
	Changed    []string `json:"changed"`     // under the root, less ignored files; null when unguarded
	Elsewhere  string   `json:"elsewhere"`   // always "unknown"
	ContractStatus
}

// Exec runs a command under a ticket for the whole workspace. Whatever its exit status, what it changed is ingested.
func (a *App) Exec(ctx context.Context, request ExecRequest) (ExecResult, error) {
	source := "command " + shell.Brief(request.Args[:1]) // Its arguments may hold secrets, which a ledger would keep.
	effect, err := a.Gate().Admit(ctx, contract.Request{Source: source, Workspace: true})
	if err != nil {
		return ExecResult{}, err
	}
	defer effect.Abandon()

	// Unlike a checker, the command keeps the terminal and its process group, so that it can be interactive.
	command := exec.CommandContext(ctx, request.Args[0], request.Args[1:]...)
	command.Stdin, command.Stdout, command.Stderr = request.Stdin, request.Stdout, request.Stderr
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = execGrace
	if err := command.Start(); err != nil {
		// Should something else have changed files meanwhile, they are ingested rather than left to block.
		if retireErr := effect.Retire(); retireErr != nil {
			err = errors.Join(err, effect.Settle())
		}
		return ExecResult{}, err
	}
	if err := command.Wait(); command.ProcessState == nil {
		return ExecResult{}, err
	}
	if err := effect.Settle(); err != nil {
		return ExecResult{}, err
	}

	result := ExecResult{ExitStatus: command.ProcessState.ExitCode(), Elsewhere: "unknown"}
	if status, ok := command.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		result.ExitStatus = 128 + int(status.Signal())
	}
	result.ContractStatus = a.ContractStatus()
	if a.Config().ContractEnabled {
		result.Changed = append([]string{}, effect.Changed()...)
	}
	return result, nil
}
