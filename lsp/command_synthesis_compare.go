package lsp

import (
	"context"
	"errors"
	"fmt"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/synth/branch"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/run"
)

func listRefs(ctx context.Context, c *call) (any, error) {
	list, err := c.root.app.ListRefs(ctx)
	if err != nil {
		return nil, err
	}
	return list, nil
}

func compareBranches(ctx context.Context, c *call) (any, error) {
	if len(c.Refs) == 0 && !c.Quiet {
		var err error
		if c.Refs, err = c.askForRefs(ctx); c.Refs == nil {
			return nil, err
		}
	}
	comparison := run.Comparison{TestsFrom: c.TestsFrom}
	for _, ref := range c.Refs {
		comparison.Sources = append(comparison.Sources, branch.Source{Kind: branch.Ref, Name: ref})
	}
	return c.measure(ctx, func(ctx context.Context, request app.SynthesisRequest) (*report.Report, error) {
		return c.root.app.Compare(ctx, request, comparison)
	})
}

// askForRefs serves an editor that has no picker of ours. The protocol allows one choice, so it offers the newest
// branches, together and singly. It returns nil if the user declines.
func (c *call) askForRefs(ctx context.Context) ([]string, error) {
	const most = 8
	list, err := c.root.app.ListRefs(ctx)
	if err != nil {
		return nil, err
	}
	if len(list.Refs) == 0 {
		return nil, errors.New("no branch has commits that the workspace lacks, so there is nothing to compare")
	}
	var names []string
	actions := []protocol.MessageActionItem{{Title: "All of these"}} // no branch has a space in its name
	for _, ref := range list.Refs[:min(len(list.Refs), most)] {
		names, actions = append(names, ref.Name), append(actions, protocol.MessageActionItem{Title: ref.Name})
	}
	choice, err := c.client.ShowMessageRequest(ctx, &protocol.ShowMessageRequestParams{Type: protocol.MessageTypeInfo,
		Message: fmt.Sprintf("Which to compare: %s? The checks run each branch's code.", english.And(names)), Actions: actions})
	switch {
	case err != nil || choice == nil || choice.Title == "":
		return nil, err
	case choice.Title == actions[0].Title:
		return names, nil
	}
	return []string{choice.Title}, nil
}
