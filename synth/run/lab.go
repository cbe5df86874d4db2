package run

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/synthls/synthls/internal/measure"
	"github.com/synthls/synthls/synth/judge"
)

// lab runs the checks with per_test for the judge.
type lab struct {
	*trial
	resultStore
	checker *checker
	checks  []testCheck

	mu       sync.Mutex // guards the rest
	progress Progress
	// unaudited is true for the digest of files on which a check has failed, and false once a repeat has been watched for
	// anything that the isolation kept from it.
	unaudited map[string]bool
}

func (t *trial) openLab(ctx context.Context, checks []testCheck, states int) (*lab, error) {
	c, err := t.openChecker(ctx, max(states, 3)*len(checks))
	if err != nil {
		return nil, err
	}
	l := &lab{trial: t, checker: c, checks: checks, unaudited: map[string]bool{}}
	if t.comparison != nil {
		l.resultStore = t.openResults(checks, c.workspace)
		if t.comparison.Fresh {
			l.Forget()
		}
	}
	return l, nil
}

func (l *lab) close() error { return l.checker.close() }

// Run implements [judge.Lab].
func (l *lab) Run(ctx context.Context, requests []judge.Request, alone bool) ([]judge.Run, error) {
	workers := min(l.checker.workers(), len(requests))
	if alone {
		workers = 1
	}
	runs := make([]judge.Run, len(requests))
	var places []*int
	for index := range requests {
		places = append(places, &index)
	}
	l.progress.Total += len(requests) * len(l.checks)
	l.progress.StatesLeft, l.progress.Alone = len(requests), workers == 1
	queue := newQueue(places, workers)
	group, running := errgroup.WithContext(ctx)
	for worker := range workers {
		group.Go(func() error {
			for index := queue.take(worker); index != nil && running.Err() == nil; index = queue.take(worker) {
				checks, err := l.runChecks(running, worker, requests[*index])
				if err != nil {
					return err
				}
				runs[*index] = judge.Run{Checks: checks, Beside: workers > 1}
			}
			return nil
		})
	}
	err := group.Wait()
	return runs, cmp.Or(context.Cause(ctx), err)
}

func (l *lab) runChecks(ctx context.Context, worker int, request judge.Request) (runs []judge.CheckRun, err error) {
	for index, check := range l.checks {
		files, command := l.prepare(check, request.Files)
		if request.Only != nil {
			command.Only = request.Only[index]
		}
		l.update(func(p *Progress) {
			p.Candidate, p.Scenario, p.Check, p.Again = request.Candidate, check.scenario.ID, check.ID, request.Earlier > 0
			command.Audit = l.unaudited[request.Digest]
		})
		result, err := l.checker.run(ctx, worker, files, l.setup, command)
		if err != nil {
			return nil, errors.Join(err, context.Cause(ctx))
		}
		l.update(func(p *Progress) {
			p.Done++
			if _, failedBefore := l.unaudited[request.Digest]; result.HasFailures() && (command.Audit || !failedBefore) {
				l.unaudited[request.Digest] = !command.Audit
			}
		})
		runs = append(runs, checkRunOf(result))
	}
	l.update(func(p *Progress) { p.StatesLeft-- })
	return runs, nil
}

// prepare returns the files and the command for a check in its scenario.
func (l *lab) prepare(check testCheck, files judge.Files) (judge.Files, measure.Command) {
	files = maps.Clone(files)
	for path, input := range check.scenario.Inputs {
		files[l.source.RealPath(path)] = textImage(input)
	}
	// The judge asks only for what it wants measured anew, so no runner may answer from its cache.
	command := l.checker.commandOf(task{check: check.Check, scenario: check.scenario, key: rand.Text()})
	command.PerTest = true
	return files, command
}

func (l *lab) update(change func(*Progress)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.progress)
	if l.Progress != nil {
		l.Progress(l.progress)
	}
}

func checkRunOf(result measure.Result) judge.CheckRun {
	run := judge.CheckRun{Report: result.Tests, ExitStatus: result.ExitStatus,
		Output: result.Output, Truncated: result.Truncated, DurationMS: result.Duration.Milliseconds()}
	if result.Outcome == measure.Unknown {
		run.Unknown, run.Cause, run.TimedOut = result.Detail, string(result.Cause), result.Cause == measure.Timeout
	}
	return run
}
