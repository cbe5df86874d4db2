package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

const composed = "composed"

// AcceptedChanges returns the verified changes of a proposal, or an error if it is not an accepted one.
type AcceptedChanges func(ctx context.Context, proposalID string) ([]patch.Change, error)

// Compose qualifies files of accepted proposals together, as one candidate. Finding that they do not qualify is an
// error here, since the caller asked for this one change.
func (e *Engine) Compose(
	ctx context.Context, path string, request *spec.Composition, accepted AcceptedChanges,
) (*report.Report, error) {
	t := e.newTrial(report.OriginCompose, path, &request.Evaluation, request.Canonical())
	t.report.SpecID, t.report.Inputs = request.ID, request.Inputs
	parts, err := gather(ctx, request, accepted)
	if err != nil {
		return nil, t.refuse(err)
	}
	result, err := t.conduct(ctx, func(context.Context) ([]recipe, error) {
		files := map[string]patch.Image{}
		for _, part := range parts {
			if !part.Old().Fits(t.source.Image(part.Path)) {
				return nil, fmt.Errorf("conflict: %s has changed since proposal %s was measured", part.Path, part.proposal)
			}
			files[part.Path] = part.New()
		}
		return []recipe{t.vetted(composed, files, nil)}, nil
	})
	if err == nil && result.Disposition == report.BoundedResidual {
		err = t.retainedAt(shortfall(result, composed))
	}
	return result, err
}

// part is a change, and the proposal that it comes from.
type part struct {
	patch.Change
	proposal string
}

func gather(ctx context.Context, request *spec.Composition, accepted AcceptedChanges) ([]part, error) {
	var parts []part
	rules := request.Evaluation.Scope().Rules()
	for _, input := range request.Inputs {
		changes, err := accepted(ctx, input.ProposalID)
		if err != nil {
			return nil, err
		}
		offered := patch.Paths(changes)
		for _, path := range input.Paths {
			index := slices.Index(offered, path)
			if index < 0 {
				return nil, fmt.Errorf("proposal %s does not change %s; it changes %s",
					input.ProposalID, path, english.Some(offered))
			}
			if !rules.Mutation.Covers(path) && !rules.Tests.Covers(path) {
				return nil, fmt.Errorf("%s, from proposal %s, is not among the evaluation's mutation_paths",
					path, input.ProposalID)
			}
			if parts, err = join(parts, part{changes[index], input.ProposalID}); err != nil {
				return nil, err
			}
		}
	}
	return parts, nil
}

func join(parts []part, next part) ([]part, error) {
	index := slices.IndexFunc(parts, func(earlier part) bool { return earlier.Path == next.Path })
	if index < 0 {
		return append(parts, next), nil
	}
	switch earlier := parts[index]; {
	case earlier.Before != next.Before || earlier.Created != next.Created:
		return nil, fmt.Errorf("conflict: proposals %s and %s were measured on different preimages of %s",
			earlier.proposal, next.proposal, next.Path)
	case earlier.New() != next.New():
		return nil, fmt.Errorf("conflict: proposals %s and %s give %s different content",
			earlier.proposal, next.proposal, next.Path)
	}
	return parts, nil
}
