// Package measure runs a command on a set of files and returns what happened.
//
// The result is meant to be the one that the user would get by putting those files in the workspace and running the
// command by hand. Where that cannot be vouched for, the outcome is unknown and the result says why.
package measure

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/synthls/synthls/internal/base/process"
	"github.com/synthls/synthls/internal/base/sandbox"
	"github.com/synthls/synthls/internal/measure/runner"
)

// Command is one thing to run.
type Command struct {
	Args        []string      // no shell reads them
	Env         []string      // further variables
	Timeout     time.Duration // zero is none
	OutputLimit int           // zero is 64 KiB

	// PerTest asks the test runners that the command starts for a result for each test, and Only for just these tests.
	// A crash is then a failure, since it is often the very bug.
	PerTest bool
	Only    []runner.ID

	// The rest matters only in a work directory.

	// CacheKey differs wherever a test's result must not come from a cache.
	CacheKey string
	// MayChangeFiles lets the command rewrite the files that it is given, as one that builds or formats may.
	MayChangeFiles bool
	// Audit watches the command for refusals that it keeps quiet about, and for servers that it asks. It slows the command.
	Audit bool
}

// Result is what happened.
type Result struct {
	Outcome    Outcome
	Cause      Cause  // why the outcome is Unknown
	Detail     string // the cause in words
	ExitStatus *int   // nil if the command did not exit by itself
	Output     string // stdout and stderr together; past the limit, their beginning and end
	Truncated  bool
	Duration   time.Duration
	Tests      runner.Report // with PerTest

	// Audited is set if the system could make the audit. Server then names one that the command asked and had not started.
	Audited bool
	Server  string

	refused string // a path that the isolation was seen to keep from the command
}

// Outcome is what a command showed.
type Outcome string

// The outcomes. Unknown is never counted as either of the others.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Unknown Outcome = "unknown"
)

// Cause says why an outcome is Unknown.
type Cause string

// The causes. Reports store these names.
const (
	StartFailure     Cause = "start_failure"
	Timeout          Cause = "timeout"
	Canceled         Cause = "canceled"
	Killed           Cause = "killed"            // by a signal from elsewhere, so the command never gave its answer
	InputsChanged    Cause = "inputs_changed"    // it changed the files that it was to judge
	Isolated         Cause = "isolation"         // it needed something that its isolation keeps from it
	WorkspaceChanged Cause = "workspace_changed" // a real file changed while nothing kept the command from it
)

func (r *Result) doubt(cause Cause, detail string) {
	r.Outcome, r.Cause, r.Detail = Unknown, cause, detail
}

// HasFailures reports whether the command gave an answer that counts against the files.
func (r *Result) HasFailures() bool {
	return r.Outcome == Failed || r.Outcome == Passed && slices.ContainsFunc(r.Tests.Tests, func(t runner.Test) bool { return t.Outcome == runner.Failed })
}

func notStarted(err error) Result {
	return Result{Outcome: Unknown, Cause: StartFailure, Detail: err.Error()}
}

// InPlace runs a command on the real files in a folder, with the user's environment.
func InPlace(ctx context.Context, dir string, command Command) Result {
	at := site{dir: dir, environment: slices.Concat(userEnvironment(), []string{"PWD=" + dir}, command.Env)}
	if command.PerTest {
		var err error
		if at.scratch, err = os.MkdirTemp("", "synthls-"); err != nil {
			return notStarted(err)
		}
		defer os.RemoveAll(at.scratch)
		at.writtenXML = runner.WatchXML(func() runner.XMLFiles { return runner.ListXML(dir) })
	}
	return at.run(ctx, command)
}

// A site is all that surrounds one run of a command.
type site struct {
	dir         string // as the command sees it
	writtenXML  func() []string
	scratch     string // an empty folder for the test runners' reports
	environment []string
	cell        *sandbox.Cell // nil runs it without a supervisor
	listener    io.Writer     // if set, it gets the whole output
}

func (s site) run(ctx context.Context, command Command) Result {
	var listeners []io.Writer
	if s.listener != nil {
		listeners = append(listeners, s.listener)
	}
	var tests *runner.Listener
	if command.PerTest {
		var err error
		tests, err = runner.Listen(runner.Options{Root: s.dir, WrittenXML: s.writtenXML, Scratch: s.scratch, Env: s.environment, Only: command.Only})
		if err != nil {
			return notStarted(err)
		}
		s.environment, listeners = tests.Env(), append(listeners, tests)
	}
	start := process.Command{Args: command.Args, Dir: s.dir, Env: s.environment, Timeout: command.Timeout, OutputLimit: command.OutputLimit}
	start.Adjust = func(cmd *exec.Cmd) {
		both := io.MultiWriter(append(listeners, cmd.Stdout)...) // one writer makes one pipe, which keeps the order
		cmd.Stdout, cmd.Stderr = both, both
	}
	var ended sandbox.Result
	if s.cell == nil {
		ended.Result = process.Run(ctx, start)
	} else {
		ended = sandbox.Run(ctx, start, *s.cell)
	}
	result := resultOf(ended)
	if tests != nil {
		result.Tests = tests.Report()
		if signal := cmp.Or(ended.Signal, syscall.Signal(ended.ExitCode-signalled)); slices.Contains(crashes, signal) {
			result.Outcome, result.Cause, result.Detail, result.ExitStatus = Failed, "", "", new(signalled+int(signal))
		}
	}
	return result
}

// crashes are the signals that a program brings on itself.
var crashes = []syscall.Signal{syscall.SIGSEGV, syscall.SIGABRT, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGILL}

var causes = map[process.Outcome]Cause{
	process.NotStarted: StartFailure, process.TimedOut: Timeout, process.Canceled: Canceled, process.Killed: Killed,
}

// The statuses with which a shell speaks for a command that gave none.
const (
	notExecutable = 126
	notFound      = 127
	signalled     = 128 // plus the signal's number
	lastSignal    = 31
)

func resultOf(ended sandbox.Result) Result {
	result := Result{Outcome: Passed, Output: ended.Output, Truncated: ended.Truncated, Duration: ended.Duration,
		Audited: ended.Audited, Server: ended.Server, refused: ended.Refused}
	if ended.Outcome != process.Exited {
		result.doubt(causes[ended.Outcome], ended.Err.Error())
		return result
	}
	status := ended.ExitCode
	result.ExitStatus = &status
	switch {
	case status == notExecutable || status == notFound:
		result.doubt(StartFailure, fmt.Sprintf("exit status %d, which means that a program was not found or could not be run", status))
	case status > signalled && status <= signalled+lastSignal:
		result.doubt(Killed, fmt.Sprintf("exit status %d, which means that a program was ended by a signal (%s)",
			status, syscall.Signal(status-signalled)))
	case status != 0:
		result.Outcome = Failed
	}
	return result
}
