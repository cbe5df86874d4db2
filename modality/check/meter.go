package check

import (
	"cmp"
	"context"
	"errors"
)

var (
	errBudget    = errors.New("the checker's budget was spent before it reached a verdict")
	errCancelled = errors.New("the check was stopped before it reached a verdict")
)

// meter counts work against a budget, and looks at the context every so often. Once err is set, whatever was being
// computed is worthless.
type meter struct {
	ctx      context.Context
	left     int
	nextLook int // the value of left at which to look again
	err      error
}

func newMeter(ctx context.Context, budget int) meter {
	budget = cmp.Or(budget, DefaultBudget)
	return meter{ctx: ctx, left: budget, nextLook: budget}
}

// spend reports whether work may go on.
func (m *meter) spend(steps int) bool {
	m.left -= steps
	return m.left > m.nextLook || m.look()
}

func (m *meter) stop(cause error) { m.err, m.nextLook = cmp.Or(m.err, cause), m.left }

// allocate charges for memory before it is taken.
func (m *meter) allocate(bytes int) bool { return m.spend(2 * bytes) }

func (m *meter) look() bool {
	switch {
	case m.err != nil:
	case m.ctx.Err() != nil:
		m.err = errCancelled
	case m.left < 0:
		m.err = errBudget
	default:
		m.nextLook = max(m.left-1<<16, -1)
	}
	return m.err == nil
}
