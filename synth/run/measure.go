package run

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/synthls/synthls/synth/spec"
)

// measurement runs the jobs of a trial.
type measurement struct {
	*trial
	checker *checker
	meter   *meter
	jobs    []*job

	colliding map[*spec.Check]bool // these failed only beside other checks
	flaky     bool                 // some check has both passed and failed
}

// measure runs every check of every qualified state. It never stops at a failure, so that the evidence is the same
// in whatever order the checks end.
func (t *trial) measure(ctx context.Context) (err error) {
	m := &measurement{trial: t, jobs: t.jobs(), colliding: map[*spec.Check]bool{}}
	t.byStatus = m
	if len(m.jobs) == 0 || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if m.checker, err = t.openChecker(ctx, len(m.jobs)); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, m.checker.close()) }()
	m.meter = newMeter(m.jobs, m.Progress)
	steps := []func(context.Context) error{m.runAll, m.confirm, m.settle}
	for _, step := range steps {
		if err := step(ctx); err != nil || ctx.Err() != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
	}
	return nil
}

func (m *measurement) runAll(ctx context.Context) error { return m.runSideBySide(ctx, m.jobs) }

func (m *measurement) runSideBySide(ctx context.Context, jobs []*job) error {
	queue := newQueue(jobs, m.checker.workers())
	group, ctx := errgroup.WithContext(ctx)
	for worker := range m.checker.workers() {
		group.Go(func() error {
			for j := queue.take(worker); j != nil && ctx.Err() == nil; j = queue.take(worker) {
				j.beside = m.checker.workers() > 1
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
	next, err := m.taskOf(ctx, j)
	if err != nil {
		return err
	}
	m.meter.start(j, !j.beside)
	defer m.meter.finish(j)
	evidence, err := m.checker.observe(ctx, worker, next)
	j.count(evidence)
	return err
}

func (m *measurement) firstJob(wanted func(*job) bool) *job {
	if index := slices.IndexFunc(m.jobs, wanted); index >= 0 {
		return m.jobs[index]
	}
	return nil
}
