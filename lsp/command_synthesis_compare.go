package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/shell"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/internal/ide/specs"
	"github.com/synthls/synthls/schema/jsondoc"
	"github.com/synthls/synthls/synth/branch"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/run"
)

// comparisonArguments are the arguments of synthls.compare and synthls.pick.
type comparisonArguments struct {
	Refs           []string  `json:"refs,omitempty"`
	CommandLine    string    `json:"command_line,omitempty"`
	Setup          string    `json:"setup,omitempty"`
	TestsFrom      oneOrMore `json:"tests_from,omitempty"`
	TimeoutSeconds uint32    `json:"timeout_seconds,omitempty"`
	Fresh          bool      `json:"fresh,omitempty"`
	ReportPath     string    `json:"report_path,omitempty"`
}

// oneOrMore is a list of names, of which a single one may be given bare.
type oneOrMore []string

func (names *oneOrMore) UnmarshalJSON(encoded []byte) error {
	var one string
	if json.Unmarshal(encoded, &one) != nil {
		return json.Unmarshal(encoded, (*[]string)(names))
	}
	if one != "" {
		*names = []string{one}
	}
	return nil
}

func listRefs(ctx context.Context, c *call) (any, error) {
	list, err := c.root.app.ListRefs(ctx)
	if err != nil {
		return nil, err
	}
	return list, nil
}

func compareBranches(ctx context.Context, c *call) (_ any, err error) {
	if len(c.Refs) == 0 && !c.Quiet {
		c.Refs, err = c.askForRefs(ctx)
		if c.Refs == nil {
			return nil, err
		}
	}
	comparison := run.Comparison{TestsFrom: c.TestsFrom, Setup: shell.Line(c.Setup), Fresh: c.Fresh,
		Timeout: time.Duration(c.TimeoutSeconds) * time.Second}
	for _, ref := range c.Refs {
		comparison.Sources = append(comparison.Sources, branch.Source{Kind: branch.Ref, Name: ref})
	}
	command := shell.Line(c.CommandLine)
	if command == nil && c.isOnEvaluation() {
		return c.measureDocument(ctx, func(ctx context.Context, request app.SynthesisRequest) (*report.Report, error) {
			return c.root.app.Compare(ctx, request, comparison)
		})
	}
	if command == nil {
		command, err = c.askForCommand(ctx)
		if command == nil {
			return nil, err
		}
	}
	return c.measure(ctx, "Comparing branches", app.SynthesisRequest{Profile: c.Profile},
		func(ctx context.Context, request app.SynthesisRequest) (*report.Report, error) {
			return c.root.app.CompareByCommand(ctx, request, command, comparison)
		})
}

func (c *call) isOnEvaluation() bool {
	file, err := c.snapshot.File(c.path)
	return err == nil && specs.FormatOf(file) == jsondoc.Evaluation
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

// askForCommand proposes the project's test command. It returns nil unless the user agrees.
func (c *call) askForCommand(ctx context.Context) ([]string, error) {
	line, err := c.root.app.ProposeTestCommand(ctx)
	switch {
	case err != nil:
		return nil, err
	case line == "":
		return nil, errors.New("no test command was found for this project; give one as command_line")
	case c.Quiet:
		return nil, fmt.Errorf("nothing was run, since no command_line was given; this project's seems to be: %s", line)
	}
	const agree = "Run it"
	choice, err := c.client.ShowMessageRequest(ctx, &protocol.ShowMessageRequestParams{Type: protocol.MessageTypeInfo,
		Message: fmt.Sprintf("Run `%s` on each branch's code, with your rights?", text.Visible(line)),
		Actions: []protocol.MessageActionItem{{Title: agree}, {Title: "Cancel"}}})
	if err != nil || choice == nil || choice.Title != agree {
		return nil, err
	}
	return shell.Line(line), nil
}

func pickCandidate(ctx context.Context, c *call) (any, error) {
	picked, err := c.root.app.Pick(ctx, c.Candidate, c.ReportPath)
	if err != nil {
		return nil, err
	}
	c.refresh(lensesView)
	c.tell(protocol.MessageTypeInfo, picked.Headline())
	return json.RawMessage(picked.JSON()), nil
}
