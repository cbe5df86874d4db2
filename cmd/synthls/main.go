// Command synthls is a language server and command line for change-synthesis specs and Modality contracts.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/synthls/synthls/internal/base/disk"
)

// exitCode ends a command whose result has already been printed.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("exit status ", int(c)) }

const errFindings exitCode = 1

// usageError is a command line that makes no sense, as opposed to a finding or a refusal.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	postponeCollection()
	os.Exit(exitStatus())
}

func exitStatus() int {
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // Asking for it would undo nohup.
		endings = append(endings, syscall.SIGHUP)
	}
	// The first signal lets a command kill its checkers and write its report; a second one ends the process.
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	defer stop()
	context.AfterFunc(ctx, stop)

	g := &globals{}
	command, err := rootCommand(g).ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	fmt.Fprintln(stderr, disk.Explain(err))
	if _, misused := errors.AsType[usageError](err); misused || g.ctx == nil {
		fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", command.CommandPath())
		return 2
	}
	return 1
}
