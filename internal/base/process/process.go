// Package process runs a command so that nothing it starts outlives it and its output cannot exhaust memory.
package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

const (
	defaultOutputLimit = 64 << 10

	// pipeGrace bounds the wait for a grandchild that holds the output pipe open.
	pipeGrace = 500 * time.Millisecond
)

// Command is an argument vector; no shell reads it.
type Command struct {
	Args        []string
	Dir         string
	Env         []string      // nil inherits this process's environment
	Timeout     time.Duration // zero is none
	OutputLimit int           // zero is 64 KiB

	// Adjust, if set, may change the command just before it starts, and how it is stopped.
	Adjust func(*exec.Cmd)
}

// Outcome says how a command ended. Only Exited is an answer from the command itself.
type Outcome int

// The outcomes.
const (
	Exited Outcome = iota
	NotStarted
	TimedOut
	Canceled
	Killed // by a crash, or from elsewhere, as by the kernel when memory runs out
)

// Result is what was observed of one command.
type Result struct {
	Outcome   Outcome
	ExitCode  int    // -1 unless Exited
	Err       error  // the cause, unless Exited
	Output    string // stdout and stderr together; past the limit, their beginning and end
	Truncated bool
	Duration  time.Duration
}

// Run runs the command in a process group of its own, or on Windows a job object, and kills that before it returns.
func Run(ctx context.Context, command Command) Result {
	if len(command.Args) == 0 {
		return Result{Outcome: NotStarted, ExitCode: -1, Err: errors.New("the command is empty")}
	}
	limited := ctx
	if command.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, command.Timeout)
		defer cancel()
	}
	output := newCappedOutput(command.OutputLimit)
	cmd := exec.CommandContext(limited, command.Args[0], command.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = command.Dir, command.Env, output, output, pipeGrace
	group := newGroup(cmd)
	cmd.Cancel = group.kill
	if command.Adjust != nil {
		command.Adjust(cmd)
	}
	interrupted, stop := false, cmd.Cancel
	cmd.Cancel = func() error {
		interrupted = true
		return stop()
	}

	started := time.Now()
	err := group.start()
	ran := err == nil
	if ran {
		err = cmd.Wait()
	}
	group.close()
	result := Result{ExitCode: -1, Output: output.String(), Truncated: output.dropped > 0, Duration: time.Since(started)}
	switch {
	case ran && !interrupted && cmd.ProcessState != nil && cmd.ProcessState.Exited():
		result.Outcome, result.Err = interpret(cmd.ProcessState.ExitCode())
		if result.Outcome == Exited {
			result.ExitCode = cmd.ProcessState.ExitCode()
		}
	case ctx.Err() != nil:
		result.Outcome, result.Err = Canceled, context.Cause(ctx)
	case limited.Err() != nil:
		result.Outcome, result.Err = TimedOut, fmt.Errorf("timed out after %s", command.Timeout)
	case !ran:
		result.Outcome, result.Err = NotStarted, err
	default:
		result.Outcome, result.Err = Killed, err
	}
	return result
}

// MakeHome prepares a home folder and a temporary folder for a command. It returns the variables that point programs
// to them, with those that this system's programs cannot do without.
func MakeHome(home, temp string) ([]string, error) {
	if err := errors.Join(os.MkdirAll(home, 0o700), os.MkdirAll(temp, 0o700)); err != nil {
		return nil, err
	}
	environment, err := systemEnvironment(home, temp)
	return append(environment, "HOME="+home, "TMPDIR="+temp), err
}

// cappedOutput keeps the beginning and the end of a stream: compilers explain first, test runners last.
type cappedOutput struct {
	half       int
	head, tail []byte
	dropped    int64
}

func newCappedOutput(limit int) *cappedOutput {
	return &cappedOutput{half: cmp.Or(limit, defaultOutputLimit) / 2}
}

func (o *cappedOutput) Write(chunk []byte) (int, error) {
	room := min(o.half-len(o.head), len(chunk))
	o.head = append(o.head, chunk[:room]...)
	o.tail = append(o.tail, chunk[room:]...)
	if excess := len(o.tail) - o.half; excess > 0 {
		o.dropped += int64(excess)
		o.tail = o.tail[:copy(o.tail, o.tail[excess:])]
	}
	return len(chunk), nil
}

func (o *cappedOutput) String() string {
	gap := ""
	if o.dropped > 0 {
		gap = fmt.Sprintf("\n… %d bytes left out …\n", o.dropped)
	}
	return strings.ToValidUTF8(string(o.head)+gap+string(o.tail), "\uFFFD")
}
