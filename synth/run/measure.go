package run

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/synthls/synthls/internal/measure"
	"github.com/synthls/synthls/synth/report"
)

// measurement runs the jobs of a trial.
type measurement struct {
	*trial
	checker *checker
	meter   *meter
	jobs    []*job
	benches []*bench // one for each worker; the first also serves what is run alone
}

// measure runs every check of every qualified state. It never stops at a failure, so that the evidence is the same
// in whatever order the checks end.
func (t *trial) measure(ctx context.Context) (err error) {
	sweepBenches(t.DataDir)
	m := &measurement{trial: t, jobs: t.jobs()}
	if len(m.jobs) == 0 || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	defer func() {
		for _, b := range m.benches {
			err = errors.Join(err, b.release())
		}
	}()
	if err := m.setUp(ctx); err != nil {
		return err
	}
	steps := []func(context.Context) error{m.runAll, m.confirm}
	if t.report.Isolation == report.NoNamespaces {
		steps = append(steps, m.control, m.confirm) // what the control takes back may leave other failures to decide
	}
	for _, step := range steps {
		if err := step(ctx); err != nil || ctx.Err() != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
	}
	return nil
}

func (m *measurement) setUp(ctx context.Context) error {
	for range min(m.Resources.MaxParallelChecks, len(m.jobs)) {
		b, err := claimBench(m.DataDir, m.Root)
		if err != nil {
			return err
		}
		m.benches = append(m.benches, b)
	}
	where, err := m.chooseSetting(ctx, m.benches[0])
	m.checker, m.meter = newChecker(m.trial, where, len(m.jobs)), newMeter(m.jobs, m.Progress)
	return err
}

func (m *measurement) runAll(ctx context.Context) error {
	queue := newQueue(m.jobs, len(m.benches))
	group, ctx := errgroup.WithContext(ctx)
	for worker := range m.benches {
		group.Go(func() error {
			for j := queue.take(worker); j != nil && ctx.Err() == nil; j = queue.take(worker) {
				j.beside = len(m.benches) > 1
				if err := m.run(ctx, worker, j); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// run measures a job and records its evidence.
func (m *measurement) run(ctx context.Context, worker int, j *job) error {
	evidence, err := m.observe(ctx, worker, j, m.taskOf(j))
	if j.runs++; evidence.Outcome == report.Failed {
		j.failures++
	}
	j.record(evidence)
	return err
}

func (m *measurement) observe(ctx context.Context, worker int, j *job, t task) (report.Evidence, error) {
	m.meter.start(j)
	defer m.meter.finish(j)
	if spoilt := m.benches[worker]; spoilt.inUse() {
		fresh, err := claimBench(m.DataDir, m.Root)
		if err != nil {
			return t.unknown(measure.StartFailure, err.Error()), err
		}
		m.benches[worker] = fresh
		_ = spoilt.release() // what its process writes later is for a sweep
	}
	return m.checker.observe(ctx, m.benches[worker], t)
}

func (m *measurement) firstJob(wanted func(*job) bool) *job {
	if index := slices.IndexFunc(m.jobs, wanted); index >= 0 {
		return m.jobs[index]
	}
	return nil
}
