package lsp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/write"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/scenario"
)

const (
	nextCommand      = "synthls.next"
	addCommitCommand = "synthls.addCommit"
	mutateCommand    = "synthls.mutate"
	repairCommand    = "synthls.repair"
)

func (s *server) stepCommands() commandGroup {
	return commandGroup{
		commands: map[string]command{
			nextCommand: {readOnly: true, run: showNextMoves}, addCommitCommand: {readOnly: true, run: addCommit},
			mutateCommand: {run: mutate}, repairCommand: {run: repairModel},
		},
		offers: stepOffers,
	}
}

func stepOffers(_ context.Context, doc *document) (offers []offer) {
	if !doc.HasLocation() {
		return nil
	}
	drafts := modality.Drafts(doc.Document)
	if drafts == nil && (!project.IsModality(doc.Path) || modality.WholeContractOf(doc.Document) == nil) {
		return nil
	}
	for _, draft := range drafts {
		offers = append(offers, offer{title: "Add a commit", command: addCommitCommand, arguments: arguments{ID: draft.ID}, at: draft.Head, noAction: true})
	}
	return append(offers,
		offer{title: "Show the next moves", command: nextCommand, noLens: true},
		offer{title: "Show who can do what", command: powersCommand, noLens: true},
		offer{title: "Find what the tests miss", command: mutateCommand, noLens: drafts == nil})
}

// showText opens a text that is kept outside the workspace.
func (c *call) showText(ctx context.Context, name, content string, kind protocol.MessageType, message string) error {
	if c.Quiet {
		return nil
	}
	path, err := c.root.app.KeepView(name, content)
	if err == nil {
		c.showResult(ctx, path, kind, message)
	}
	return err
}

func showNextMoves(ctx context.Context, c *call) (any, error) {
	c.beginProgress(ctx, "Listing the next moves")
	report, err := c.root.app.NextMoves(ctx, c.snapshot, c.path)
	if err != nil {
		return nil, err
	}
	return report, c.showText(ctx, "next-moves.txt", report.Text(), protocol.MessageTypeInfo,
		fmt.Sprintf("The contract is at %s, with %s.", english.Series(english.Abridge(report.States, 5), "or"), english.Count(len(report.Moves), "move")))
}

// addCommitActions offers each move from where the test at a selection has got to. That takes a search, so it is only for
// when the user asks.
func (d *document) addCommitActions(ctx context.Context, selection diag.Range) (actions []*protocol.CodeAction) {
	drafts := modality.Drafts(d.Document)
	i := slices.IndexFunc(drafts, func(draft scenario.Draft) bool { return draft.Range.Meets(selection) })
	if i < 0 {
		return nil
	}
	_, commits, _ := modality.NextCommits(ctx, d.Document, drafts[i]) // the command says why there are none
	for _, next := range commits {
		if next.Edit != nil {
			actions = append(actions, &protocol.CodeAction{
				Title: "Add a commit: " + next.Title, Kind: new(protocol.CodeActionKind(addCommitCommand)), Edit: d.workspaceEdit([]diag.Edit{*next.Edit}),
			})
		}
	}
	return actions
}

func addCommit(ctx context.Context, c *call) (any, error) {
	file, err := c.snapshot.File(c.path)
	if err != nil {
		return nil, err
	}
	doc := c.newDocument(c.snapshot, file)
	drafts := modality.Drafts(doc.Document)
	i := slices.IndexFunc(drafts, func(draft scenario.Draft) bool { return draft.ID == c.ID })
	if i < 0 {
		return nil, fmt.Errorf("the file has no test called %q, or is no well-formed JSON", c.ID)
	}
	next, commits, err := modality.NextCommits(ctx, doc.Document, drafts[i])
	if err != nil || c.Quiet {
		return next, err
	}
	states := english.Series(english.Abridge(next.States, 5), "or")
	if commits == nil {
		return next, fmt.Errorf("test %s has reached %s, which no edge leaves", c.ID, states)
	}
	question := &protocol.ShowMessageRequestParams{Type: protocol.MessageTypeInfo, Message: fmt.Sprintf("Add a commit to %s, which has reached %s:", c.ID, states)}
	for number, commit := range commits { // the answer is a title, so no two may be the same
		question.Actions = append(question.Actions, protocol.MessageActionItem{Title: fmt.Sprintf("%d. %s", number+1, commit.Title)})
	}
	choice, err := c.client.ShowMessageRequest(ctx, question)
	chosen := slices.IndexFunc(question.Actions, func(item protocol.MessageActionItem) bool { return item.Title == orZero(choice).Title })
	if err != nil || chosen < 0 {
		return next, err
	}
	switch now, _ := c.workspace.Snapshot().File(c.path); {
	case commits[chosen].Edit == nil:
		return next, errors.New("no commit was found that shows this move: " + commits[chosen].Title)
	case now == nil || now.Text != file.Text:
		return next, errors.New("the file has changed meanwhile, so no commit was added")
	case !c.editor.appliesEdits:
		return next, errors.New("this editor takes no edit from a command; use the code action Add a commit instead")
	}
	return next, c.applyEdit(ctx, doc.workspaceEdit([]diag.Edit{*commits[chosen].Edit}))
}

func mutate(ctx context.Context, c *call) (any, error) {
	c.beginProgress(ctx, "Trying the tests on each change")
	var shown bool
	var unshown error
	show := func(report *app.MutateReport) {
		kind := protocol.MessageTypeWarning
		if report.Covered() {
			kind = protocol.MessageTypeInfo
		}
		shown, unshown = true, c.showText(ctx, "what-the-tests-miss.txt", report.Text(), kind, report.Summary())
	}
	request := app.MutateRequest{Snapshot: c.snapshot, Path: c.path, Write: !c.Quiet}
	request.Confirm = func(report *app.MutateReport) bool {
		show(report)
		return c.confirm(ctx, fmt.Sprintf("Add %s to %s?", english.Count(len(report.MissingTests()), "missing test"), report.TestFile), "Add")
	}
	report, err := c.root.app.Mutate(ctx, request)
	if err != nil {
		return nil, err
	}
	if !shown {
		show(report)
	}
	c.showWritten(ctx, report.Write, report.Summary())
	return report, unshown
}

// repairModel is for a repair that the editor cannot make as a plain edit: there is none, or its file is not open.
func repairModel(ctx context.Context, c *call) (any, error) {
	c.beginProgress(ctx, "Repairing the model")
	var unshown error
	request := app.RepairRequest{Snapshot: c.snapshot, Path: c.path, Write: !c.Quiet}
	if around := modality.ContractAround(c.snapshot, c.path); around != nil && !project.IsModality(c.path) {
		request.Path = around.Layout.Folder
	}
	request.Confirm = func(report *app.RepairReport) bool {
		var effects strings.Builder
		for _, added := range report.Added {
			fmt.Fprintln(&effects, added)
		}
		for _, warning := range report.Warnings {
			fmt.Fprintln(&effects, warning)
		}
		labels := english.Count(len(report.Added), "label")
		unshown = c.showText(ctx, "repair.diff", effects.String()+"\n"+report.Diff, protocol.MessageTypeInfo, "With "+labels+" added, every rule holds.")
		return unshown == nil && c.confirm(ctx, "Add the "+labels+" of this diff to the model?", "Repair")
	}
	report, err := c.root.app.RepairModel(ctx, request)
	if err != nil {
		return nil, err
	}
	if len(report.Added) == 0 {
		c.tell(protocol.MessageTypeInfo, "Every rule holds already.")
	}
	c.showWritten(ctx, report.Write, "The model is repaired.")
	return report, unshown
}

// showWritten opens the file of a write, which may be nil.
func (c *call) showWritten(ctx context.Context, result *write.Result, message string) {
	if result == nil {
		return
	}
	for _, path := range result.Written {
		c.diskChanged(c.root.clientPath(path))
	}
	if result.Staged == "" && len(result.Written) > 0 {
		c.showResult(ctx, result.Written[0], protocol.MessageTypeInfo, message)
	}
	if notes := result.Notes(); notes != nil {
		c.tell(protocol.MessageTypeInfo, strings.Join(notes, "\n"))
	}
}

const explainTitle = "Explain why the model cannot be repaired"

// repairAction takes the place of the fix "Repair the model" where that would edit a file unseen, or where there is none.
// It returns nil if the fix will do.
func (d *document) repairAction(failure diag.Diagnostic) *protocol.CodeAction {
	if !modality.IsFailure(failure) || !d.HasLocation() {
		return nil
	}
	title := explainTitle
	if len(failure.Fixes) > 0 && failure.Fixes[0].Title == modality.RepairTitle {
		if !slices.ContainsFunc(failure.Fixes[0].Edits, func(edit diag.Edit) bool { return edit.Path != "" && d.Snapshot.Buffer(edit.Path) == nil }) {
			return nil
		}
		title = modality.RepairTitle + "…"
	}
	return &protocol.CodeAction{Title: title, Kind: new(protocol.CodeActionKindQuickFix), Command: d.command(offer{title: title, command: repairCommand})}
}
