package reach

import (
	"context"
	"errors"
)

// Work is counted in steps of about a tenth of a microsecond, and never in time, so that an answer repeats.
const (
	questionBudget = 20_000_000 // for a question that someone asked
	probeBudget    = 1_000_000  // for each question behind a finding
	codeBudget     = 2_000_000  // for all of those behind one code

	mostNodes   = 20_000  // that one search keeps
	mostLabels  = 200_000 // of a contract whose path variables are written out
	mostNewKeys = 1000    // that one commit adds to a folder
	mostReplays = 8       // runs that the validator may refuse before a search gives up
)

var (
	errBudget    = errors.New("the search used up its budget")
	errCancelled = errors.New("the search was stopped")
	errTooLarge  = errors.New("with its path variables written out, the contract has more than the limit of 200,000 labels")
	errUncertain = errors.New("a program has written data that the log does not show")
)

// meter counts work against a budget. Once err is set, whatever was being computed proves nothing.
type meter struct {
	ctx      context.Context
	left     int
	nextLook int // the value of left at which to look at the context again
	err      error
}

func newMeter(ctx context.Context, budget int) *meter {
	return &meter{ctx: ctx, left: budget, nextLook: budget}
}

// spend reports whether work may go on.
func (m *meter) spend(steps int) bool {
	m.left -= steps
	if m.left > m.nextLook || m.err != nil {
		return m.err == nil
	}
	switch {
	case m.ctx.Err() != nil:
		m.err = errCancelled
	case m.left < 0:
		m.err = errBudget
	default:
		m.nextLook = max(m.left-1<<12, -1)
	}
	return m.err == nil
}
