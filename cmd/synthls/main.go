// Command synthls is a language server and command line for change-synthesis specs and Modality contracts.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

// errFindings makes the exit status 1 for a result that has already been printed.
var errFindings = errors.New("findings were reported")

// usageError is a command line that makes no sense, as opposed to a finding or a refusal.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() { os.Exit(exitStatus()) }

func exitStatus() int {
	// The first signal lets a command kill its checkers and write its report; a second one ends the process.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop)

	g := &globals{}
	command, err := rootCommand(g).ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if errors.Is(err, errFindings) {
		return 1
	}
	fmt.Fprintln(os.Stderr, err)
	if _, misused := errors.AsType[usageError](err); misused || !g.running {
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", command.CommandPath())
		return 2
	}
	return 1
}
