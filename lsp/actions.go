package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide/modality"
)

func (s *server) CodeAction(ctx context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	doc := s.documentAt(ctx, params.TextDocument.URI)
	analysed, findings, open := s.awaitFindings(ctx, doc.Path)
	switch {
	case !open:
		findings = doc.language.Diagnostics(ctx, doc.Document)
	case analysed.File != doc.File:
		return nil, protocol.ErrContentModified
	default:
		doc = analysed // a fix may edit another file, as the analysis saw it
	}

	selection := doc.fromRange(params.Range)
	actions := append(doc.quickFixes(ctx, findings, selection), doc.saveTestActions(ctx, selection)...)
	if params.Context.TriggerKind != protocol.CodeActionTriggerKindAutomatic && wanted(addCommitCommand, params.Context.Only) {
		actions = append(actions, doc.addCommitActions(ctx, selection)...)
	}
	// The change contract's many commands concern no line. They must not bury a fix that does.
	withContract := len(params.Context.Only) > 0 || s.editor.wantsContractActions && len(actions) == 0
	for _, o := range s.offers(ctx, doc) {
		// Commands are not of the kind "source", which an editor may be set to run on save.
		action := &protocol.CodeAction{Title: o.title, Kind: new(protocol.CodeActionKind(o.command)), Command: doc.command(o)}
		switch {
		case o.fixes != nil:
			action.Kind = new(protocol.CodeActionKindQuickFix)
			action.Diagnostics = []protocol.Diagnostic{doc.diagnostic(*o.fixes)}
		case o.command == "" || o.noAction || params.Context.TriggerKind == protocol.CodeActionTriggerKindAutomatic:
			continue // or there would be a light bulb on every line
		case (strings.HasPrefix(o.command, contractPrefix) || o.command == initCommand) && !withContract:
			continue
		}
		actions = append(actions, action)
	}
	actions = slices.DeleteFunc(actions, func(a *protocol.CodeAction) bool { return !wanted(*a.Kind, params.Context.Only) })
	if !s.editor.literalActions {
		return doc.asCommands(actions), nil
	}
	return translate(actions, func(a *protocol.CodeAction) protocol.CommandOrCodeAction { return a }), nil
}

// quickFixes offers the fixes of the findings at the selection, and after them those elsewhere on its lines: a
// cursor is rarely on the very characters at fault.
func (d *document) quickFixes(ctx context.Context, findings []diag.Diagnostic, selection diag.Range) []*protocol.CodeAction {
	lines := d.Lines()
	first, last := lines.Range(lines.Index(selection.Start)), lines.Range(lines.Index(selection.End))
	var at, near []diag.Diagnostic
	for _, finding := range findings {
		if finding.Range.Meets(selection) {
			at = append(at, finding)
		} else if finding.Range.Meets(diag.Range{Start: first.Start, End: last.End}) {
			near = append(near, finding)
		}
	}

	var actions []*protocol.CodeAction
	byFix := map[string]*protocol.CodeAction{} // One fix may mend several findings, and is offered once.
	var repair *protocol.CodeAction
	for _, finding := range modality.WithFixes(ctx, d.Document, append(at, near...)) {
		if instead := d.repairAction(finding); instead != nil {
			repair = cmp.Or(repair, instead)
			repair.Diagnostics = append(repair.Diagnostics, d.diagnostic(finding))
			finding.Fixes = slices.DeleteFunc(slices.Clone(finding.Fixes), func(fix diag.Fix) bool { return fix.Title == modality.RepairTitle })
		}
		for index, fix := range finding.Fixes {
			key := fmt.Sprintf("%#v", fix)
			if byFix[key] == nil {
				byFix[key] = &protocol.CodeAction{Title: fix.Title, Kind: new(protocol.CodeActionKindQuickFix), Edit: d.workspaceEdit(fix.Edits)}
				if d.server.editor.preferredActions {
					byFix[key].IsPreferred = new(index == 0 && (repair == nil || repair.Title == explainTitle))
				}
				actions = append(actions, byFix[key])
			}
			byFix[key].Diagnostics = append(byFix[key].Diagnostics, d.diagnostic(finding))
		}
	}
	switch {
	case repair == nil || !d.server.editor.trusted:
		return actions
	case repair.Title == explainTitle:
		return append(actions, repair)
	}
	return slices.Insert(actions, 0, repair)
}

func wanted(kind protocol.CodeActionKind, only []protocol.CodeActionKind) bool {
	return len(only) == 0 || slices.ContainsFunc(only, func(family protocol.CodeActionKind) bool {
		return family == "" || strings.HasPrefix(string(kind)+".", string(family)+".")
	})
}

// applyFixCommand carries a quick fix to a client that knows code actions only as commands.
const applyFixCommand = "synthls.applyFix"

// asCommands leaves out the fixes if the client cannot be asked to edit.
func (d *document) asCommands(actions []*protocol.CodeAction) []protocol.CommandOrCodeAction {
	commands := []protocol.CommandOrCodeAction{}
	for _, action := range actions {
		if action.Edit == nil {
			commands = append(commands, &action.Command)
		} else if edit, err := protocol.Marshal(action.Edit); err == nil && d.server.editor.appliesEdits {
			commands = append(commands, new(d.command(offer{title: action.Title, command: applyFixCommand, arguments: arguments{Edit: edit}})))
		}
	}
	return commands
}

func applyFix(ctx context.Context, c *call) (any, error) {
	var params protocol.ApplyWorkspaceEditParams
	if err := protocol.Unmarshal(c.Edit, &params.Edit); err != nil || !c.editor.appliesEdits {
		return nil, invalidParams(`%s takes the "edit" of a code action, from a client that declares applyEdit`, applyFixCommand)
	}
	return nil, c.applyEdit(ctx, &params.Edit)
}

func (c *call) applyEdit(ctx context.Context, edit *protocol.WorkspaceEdit) error {
	result, err := c.client.ApplyEdit(ctx, &protocol.ApplyWorkspaceEditParams{Edit: *edit})
	if err == nil && !orZero(result).Applied {
		err = errors.New(or(orZero(result).FailureReason, "the editor did not make the edit"))
	}
	return err
}
