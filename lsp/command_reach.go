package lsp

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/ide/modality"
)

const saveTestCommand = "synthls.saveTest"

func (s *server) reachCommands() commandGroup {
	return commandGroup{
		commands: map[string]command{saveTestCommand: {run: saveTest}},
		offers:   func(context.Context, *document) []offer { return nil }, // saveTestActions offers it, and only at a finding
	}
}

// saveTestActions offers to save the run of each finding on the lines of a selection.
func (d *document) saveTestActions(ctx context.Context, selection diag.Range) (actions []*protocol.CodeAction) {
	if !d.server.editor.trusted || !d.HasLocation() {
		return nil
	}
	lines := d.Lines()
	wholeLines := diag.Range{Start: lines.Range(lines.Index(selection.Start)).Start, End: lines.Range(lines.Index(selection.End)).End}
	for _, run := range modality.ShownFindingRuns(ctx, d.Document) {
		if !run.Finding.Range.Meets(wholeLines) {
			continue
		}
		title := "Save as a test"
		if actions != nil {
			title += " (" + strings.TrimPrefix(run.ID, "modality/") + ")"
		}
		actions = append(actions, &protocol.CodeAction{
			Title: title, Kind: new(protocol.CodeActionKindQuickFix), Diagnostics: []protocol.Diagnostic{d.diagnostic(run.Finding)},
			Command: d.command(offer{title: title, command: saveTestCommand, arguments: arguments{ID: run.ID}}),
		})
	}
	return actions
}

func saveTest(ctx context.Context, c *call) (any, error) {
	file, err := c.snapshot.File(c.path)
	if err != nil {
		return nil, err
	}
	saved, err := c.root.app.SaveFinding(ctx, feature.Document{File: file, Snapshot: c.snapshot}, c.ID)
	if err != nil {
		return nil, err
	}
	for _, path := range saved.Write.Written {
		c.diskChanged(c.root.clientPath(path))
	}
	if saved.Write.Staged == "" {
		c.showResult(ctx, saved.Path, protocol.MessageTypeInfo, `The test shows the run as the contract takes it today. Once that is mended, mark the commit that must fail with "expect": "refused".`)
	}
	if notes := saved.Write.Notes(); notes != nil {
		c.tell(protocol.MessageTypeInfo, strings.Join(notes, "\n"))
	}
	return saved, nil
}
