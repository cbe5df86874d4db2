package analysis

import (
	"context"
	"errors"

	"github.com/synthls/synthls/modality/reach"
	"github.com/synthls/synthls/modality/scenario"
)

// Next is what the next commit can do.
type Next struct {
	States []string         `json:"states"`
	Moves  []reach.NextMove `json:"moves"`
	// Unreached is why a validator may never come this far. The moves are then those of the model alone.
	Unreached string `json:"unreached,omitempty"`
}

// Next lists the moves from where a test begins.
func (a *Analysis) Next(ctx context.Context) (Next, error) {
	search := a.searchOfAll(ctx)
	if search == nil {
		start, err := a.Beginning(ctx)
		if err != nil {
			return Next{}, err
		}
		search = a.SearchFrom(start)
	}
	return a.nextIn(ctx, search)
}

// NextAfter lists the moves from where the commits of a test end.
func (a *Analysis) NextAfter(ctx context.Context, test scenario.Test) (Next, error) {
	start, err := a.beginningOf(ctx, test)
	if err != nil {
		return Next{}, err
	}
	run := test.Run(ctx, start, "", a.SearchFrom)
	switch end := run.End(); {
	case end == nil:
		return Next{}, errors.New(run.Findings[len(run.Findings)-1].Message)
	case end.Model == nil:
		return Next{}, errors.New("the test has posted no model yet, so any commit is accepted")
	default:
		return a.nextIn(ctx, test.Search(end, a.SearchFrom))
	}
}

func (a *Analysis) nextIn(ctx context.Context, search *reach.Contract) (Next, error) {
	moves, err := search.Next(ctx)
	return Next{States: search.Start().StateNames(), Moves: moves, Unreached: a.StopsValidator(ctx)}, err
}
