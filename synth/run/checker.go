package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/process"
	"github.com/synthls/synthls/internal/base/sandbox"
	"github.com/synthls/synthls/internal/measure"
	"github.com/synthls/synthls/synth/internal/digest"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

// A run's checks share one allowance of output, so that a report stays small however many there are.
const (
	outputPerRun      = 4 << 20
	maxOutputPerCheck = 32 << 10
	minOutputPerCheck = 256
)

// checker runs one check on one copy, and says what that shows. It is safe for concurrent use on different benches.
type checker struct {
	setting     setting
	environment []string
	timeout     int // in seconds, for a check that sets none
	outputLimit int
	sourceKey   string // identifies all of the capture that a test could see
	goTests     bool
	cargoShares bool
	decoys      decoys
}

func newChecker(t *trial, where setting, checks int) *checker {
	return &checker{
		setting: where, environment: inheritedEnvironment(t.Root, t.Passthrough), timeout: t.limits.CheckTimeoutSeconds,
		outputLimit: min(max(outputPerRun/checks, minOutputPerCheck), maxOutputPerCheck),
		sourceKey:   digest.Of(fmt.Sprint(t.source.Captured, t.source.Links, t.source.Folders, t.source.Dependencies)),
		goTests:     slices.ContainsFunc(t.source.All(), isGoTest),
		cargoShares: cargoSharesOutput(),
		decoys:      decoysFor(t.report.Isolation),
	}
}

func isGoTest(path string) bool { return strings.HasSuffix(path, "_test.go") }

// task is one run of a check.
type task struct {
	check    *spec.Check
	scenario *spec.Scenario
	files    variant
	key      string // differs wherever the result must not come from a cache
}

// unknown returns the evidence of a task that showed nothing.
func (t task) unknown(cause report.Cause, detail string) report.Evidence {
	return report.Evidence{Scenario: t.scenario.ID, Check: t.check.ID, Required: t.check.Required, Outcome: report.Unknown, Cause: cause, Detail: detail}
}

// observe runs a task. An error means that the run cannot go on.
func (c *checker) observe(ctx context.Context, b *bench, t task) (report.Evidence, error) {
	ctx, done := context.WithCancel(ctx)
	defer done()
	links := c.setting.links(b)
	dir, cell := c.setting.place(b)
	err := b.lay(ctx, t.files, links)
	if err == nil {
		err = errors.Join(c.setting.surround(b), c.decoys.lay(ctx, b, cell.View))
	}
	if err != nil {
		return t.unknown(measure.StartFailure, err.Error()), fmt.Errorf("check %q could not be prepared: %w", t.check.ID, err)
	}
	result := sandbox.Run(ctx, process.Command{
		Args: t.check.Command, Dir: dir, Env: c.environmentOf(b, t), OutputLimit: c.outputLimit,
		Timeout: time.Duration(cmp.Or(t.check.TimeoutSeconds, c.timeout)) * time.Second,
	}, cell)

	evidence := t.unknown(noAnswer(result))
	evidence.DurationMS, evidence.Output, evidence.Truncated = result.Duration.Milliseconds(), result.Output, result.Truncated
	if result.Outcome == process.Exited {
		evidence.ExitStatus = &result.ExitCode
	}
	if err := c.setting.harm(); err != nil {
		evidence.Cause, evidence.Detail = measure.WorkspaceChanged, err.Error()
		return evidence, err
	}
	if complaint := c.decoys.complaint(b); complaint != "" {
		evidence.Cause, evidence.Detail = measure.StartFailure, complaint
	}
	if evidence.Cause != "" {
		return evidence, nil
	}
	altered, err := b.altered(ctx, t.files, links)
	switch {
	case err != nil:
		evidence.Cause, evidence.Detail = measure.Canceled, "the run ended before the check's inputs were compared"
	case len(altered) > 0:
		evidence.Cause, evidence.Detail = measure.InputsChanged, "the checker changed captured inputs: "+english.Some(altered)+
			"; if that is build output, list it in exclude_paths"
	case result.ExitCode == 0:
		evidence.Outcome = report.Passed
	case t.check.Required:
		evidence.Outcome = report.Failed
	default:
		evidence.Outcome, evidence.Loss = report.Failed, t.check.FailureLoss
	}
	return evidence, err
}

func (c *checker) environmentOf(b *bench, t task) []string {
	environment := b.environment(c.environment, t.scenario.Env)
	if c.cargoShares {
		environment = append(environment, "CARGO_TARGET_DIR="+b.home()+"/target", "CARGO_BUILD_BUILD_DIR="+b.home()+"/target", "RUSTC_WRAPPER=")
	}
	if c.goTests || slices.ContainsFunc(slices.Collect(maps.Keys(t.files.replaced)), isGoTest) {
		environment = keyGoTestCache(environment, fmt.Sprintf("%s %s %q", c.sourceKey, t.key, t.scenario.Inputs))
	}
	return environment
}

var causes = map[process.Outcome]report.Cause{
	process.NotStarted: measure.StartFailure, process.TimedOut: measure.Timeout, process.Canceled: measure.Canceled, process.Killed: measure.Killed,
}

// The statuses with which a shell speaks for a command that gave none.
const (
	notExecutable = 126
	notFound      = 127
	signalled     = 128 // plus the signal's number
	lastSignal    = 31
)

// noAnswer says why a result is neither a pass nor a failure. The cause is empty if it is one of them.
func noAnswer(result process.Result) (report.Cause, string) {
	switch status := result.ExitCode; {
	case result.Outcome != process.Exited:
		return causes[result.Outcome], result.Err.Error()
	case status == notExecutable || status == notFound:
		return measure.StartFailure, fmt.Sprintf("exit status %d, which means that a program was not found or could not be run", status)
	case status > signalled && status <= signalled+lastSignal:
		return measure.Killed, fmt.Sprintf("exit status %d, which means that a program was ended by a signal (%s)",
			status, syscall.Signal(status-signalled))
	}
	return "", ""
}
