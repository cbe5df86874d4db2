package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/measure"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

// A run's checks share one allowance of output, so that a report stays small however many there are.
const (
	outputPerRun      = 4 << 20
	maxOutputPerCheck = 32 << 10
	minOutputPerCheck = 256
)

// checker runs a trial's commands on copies of its capture. Each worker has a work directory, and may run beside the others.
type checker struct {
	workspace   *measure.Workspace
	dirs        []*measure.WorkDir
	report      *report.Report
	setup       []string // runs before each check
	timeout     int      // in seconds, for a check that sets none
	outputLimit int
}

// openChecker prepares for about so many runs of checks.
func (t *trial) openChecker(ctx context.Context, checks int) (*checker, error) {
	options := measure.Options{
		Root: t.Root, DataDir: t.DataDir, Files: t.source.Layout(), Dependencies: t.source.Dependencies, Passthrough: t.Passthrough,
		Listings: t.source.Listings, KeepIn: filepath.Join(filepath.Dir(t.report.ReportPath), "kept"),
	}
	if t.Unisolated {
		options.NoNamespaces = `options.synthesis_isolation is "off"`
	}
	for _, check := range t.request.Checks {
		options.Commands = append(options.Commands, check.Command)
	}
	if len(t.setup) > 0 {
		options.Commands = append(options.Commands, t.setup)
	}
	workspace, err := measure.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	c := &checker{workspace: workspace, report: t.report, setup: t.setup, timeout: t.limits.CheckTimeoutSeconds,
		outputLimit: min(max(outputPerRun/checks, minOutputPerCheck), maxOutputPerCheck)}
	for range workspace.Room(min(t.Resources.MaxParallelChecks, checks)) {
		dir, err := workspace.Claim()
		if err != nil {
			return nil, errors.Join(err, workspace.Close())
		}
		c.dirs = append(c.dirs, dir)
	}
	return c, nil
}

func (c *checker) workers() int { return len(c.dirs) }

// close removes the copies, and records how checks were isolated in the end.
func (c *checker) close() error {
	isolation := c.workspace.Isolation()
	c.report.Isolation, c.report.IsolationMeans, c.report.IsolationReason = report.NoNamespaces, string(isolation.Means), isolation.Reason
	if isolation.Means == measure.Namespaces {
		c.report.Isolation = report.Namespaces
	}
	return c.workspace.Close()
}

// run runs a command on the capture with some changes. If there is a set-up command and it does not pass, the result is
// its result. An error means that the run cannot go on.
func (c *checker) run(ctx context.Context, worker int, changes map[string]patch.Image, setup []string, command measure.Command) (measure.Result, error) {
	dir := c.dirs[worker]
	if err := dir.Lay(ctx, changes); err != nil {
		cause := measure.StartFailure
		if ctx.Err() != nil {
			cause = measure.Canceled
		}
		return measure.Result{Outcome: measure.Unknown, Cause: cause, Detail: err.Error()}, fmt.Errorf("the files could not be copied: %w", err)
	}
	command.OutputLimit = cmp.Or(command.OutputLimit, c.outputLimit)
	result := measure.Result{Outcome: measure.Passed}
	if len(setup) > 0 {
		building := command
		building.Args, building.MayChangeFiles, building.PerTest = setup, true, false
		result = dir.Run(ctx, building)
		if result.Outcome == measure.Failed {
			result.Output += "\nThe set-up command failed, so the check did not run.\n"
		}
	}
	if result.Outcome == measure.Passed {
		result = dir.Run(ctx, command)
	}
	if result.Cause == measure.WorkspaceChanged {
		return result, errors.New(result.Detail)
	}
	return result, nil
}

// task is one run of a check.
type task struct {
	check    *spec.Check
	scenario *spec.Scenario
	changes  map[string]patch.Image
	key      string // differs wherever the result must not come from a cache
	audit    bool
}

// unknown returns the evidence of a task that showed nothing.
func (t task) unknown(cause report.Cause, detail string) report.Evidence {
	return report.Evidence{Scenario: t.scenario.ID, Check: t.check.ID, Required: t.check.Required, Outcome: report.Unknown, Cause: cause, Detail: detail}
}

func (c *checker) commandOf(t task) measure.Command {
	command := measure.Command{Args: t.check.Command, CacheKey: fmt.Sprintf("%s %q", t.key, t.scenario.Inputs), Audit: t.audit,
		Timeout: time.Duration(cmp.Or(t.check.TimeoutSeconds, c.timeout)) * time.Second}
	for _, name := range slices.Sorted(maps.Keys(t.scenario.Env)) {
		command.Env = append(command.Env, name+"="+t.scenario.Env[name])
	}
	return command
}

// observe runs a task. An error means that the run cannot go on.
func (c *checker) observe(ctx context.Context, worker int, t task) (report.Evidence, error) {
	result, err := c.run(ctx, worker, t.changes, c.setup, c.commandOf(t))
	evidence := t.unknown(result.Cause, result.Detail)
	evidence.Outcome, evidence.ExitStatus, evidence.DurationMS = result.Outcome, result.ExitStatus, result.Duration.Milliseconds()
	evidence.Output, evidence.Truncated = result.Output, result.Truncated
	if result.Outcome == measure.Failed && !t.check.Required {
		evidence.Loss = t.check.FailureLoss
	}
	return evidence, err
}

// queue deals each worker one stretch of the jobs. Build caches are keyed by path, so without namespaces a state is
// best compiled by one worker, and by the same one when the run is repeated.
type queue[Job any] struct {
	mu        sync.Mutex
	stretches [][]*Job
}

func newQueue[Job any](jobs []*Job, workers int) *queue[Job] {
	q := &queue[Job]{}
	for worker := range workers {
		q.stretches = append(q.stretches, jobs[worker*len(jobs)/workers:(worker+1)*len(jobs)/workers])
	}
	return q
}

// take returns a worker's next job, or else the last job of the worker that has most left, or nil.
func (q *queue[Job]) take(worker int) (next *Job) {
	q.mu.Lock()
	defer q.mu.Unlock()
	longest := worker
	for other, stretch := range q.stretches {
		if len(stretch) > len(q.stretches[longest]) {
			longest = other
		}
	}
	switch own, others := q.stretches[worker], q.stretches[longest]; {
	case len(own) > 0:
		next, q.stretches[worker] = own[0], own[1:]
	case len(others) > 0:
		next, q.stretches[longest] = others[len(others)-1], others[:len(others)-1]
	}
	return next
}
