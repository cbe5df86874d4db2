package analysis

import (
	"context"
	"slices"

	"github.com/synthls/synthls/modality/reach"
)

// This file has what it takes to tell a signer about a contract.

// Powers returns who can do what once the pending commit is made. It fails if a validator might never come that far.
func (a *Analysis) Powers(ctx context.Context) ([]reach.Power, error) {
	search, err := a.Search(ctx, a.DraftKeys()...)
	if err != nil {
		return nil, err
	}
	return search.Powers(ctx)
}

// Entire returns the analysis of the whole contract, if this is of a part with the same governing model, and else the
// receiver. It returns nil if ctx ends.
func (a *Analysis) Entire(ctx context.Context) *Analysis {
	if a.Whole == nil || a.Synthesized {
		return a
	}
	own, _, err := a.Governing()
	governing, _, wholeErr := a.Whole.Governing()
	if err != nil || wholeErr != nil || own.Path != governing.Path || a.hasRulesOfItsOwn() {
		return a
	}
	return a.whole(ctx)
}

func (a *Analysis) hasRulesOfItsOwn() bool {
	return slices.ContainsFunc(a.Given.RuleFiles, func(file *File) bool { return a.Whole.FileAt(file.Path) == nil })
}

// StepsToBinding returns the fewest edges that lead from the model's start to where the rule binds.
func (a *Analysis) StepsToBinding(v *Verdict) (steps int) {
	graph := a.Graph(v.Model)
	level, seen := []int{graph.Start()}, map[int]bool{graph.Start(): true}
	for ; len(level) > 0 && !slices.Contains(level, v.BindsAt[0]); steps++ {
		var next []int
		for _, state := range level {
			for edge := range graph.Leaving(state) {
				if to := int(v.Model.Edges[edge].To.Index); !seen[to] {
					seen[to], next = true, append(next, to)
				}
			}
		}
		level = next
	}
	return steps
}
