package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/diag"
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

	actions := doc.quickFixes(findings, doc.fromRange(params.Range))
	for _, o := range s.offers(ctx, doc) {
		// Commands are not of the kind "source", which an editor may be set to run on save.
		action := &protocol.CodeAction{Title: o.title, Kind: new(protocol.CodeActionKind(o.command)), Command: doc.command(o)}
		if o.fixes != nil {
			action.Kind, action.Diagnostics = new(protocol.CodeActionKindQuickFix), []protocol.Diagnostic{doc.diagnostic(*o.fixes)}
		} else if o.command == "" || params.Context.TriggerKind == protocol.CodeActionTriggerKindAutomatic {
			continue // or there would be a light bulb on every line
		}
		actions = append(actions, action)
	}
	actions = slices.DeleteFunc(actions, func(a *protocol.CodeAction) bool { return !wanted(*a.Kind, params.Context.Only) })
	return translate(actions, func(a *protocol.CodeAction) protocol.CommandOrCodeAction { return a }), nil
}

// quickFixes offers the fixes of the findings at the selection, and after them those elsewhere on its lines: a
// cursor is rarely on the very characters at fault.
func (d *document) quickFixes(findings []diag.Diagnostic, selection diag.Range) []*protocol.CodeAction {
	lines := d.Lines()
	around := diag.Range{Start: lines.Range(lines.Index(selection.Start)).Start, End: lines.Range(lines.Index(selection.End)).End}
	var at, near []*protocol.CodeAction
	for _, finding := range findings {
		if !finding.Range.Meets(around) {
			continue
		}
		for index, fix := range finding.Fixes {
			action := &protocol.CodeAction{
				Title:       fix.Title,
				Kind:        new(protocol.CodeActionKindQuickFix),
				Diagnostics: []protocol.Diagnostic{d.diagnostic(finding)},
				IsPreferred: new(index == 0),
				Edit:        d.workspaceEdit(fix.Edits),
			}
			if finding.Range.Meets(selection) {
				at = append(at, action)
			} else {
				near = append(near, action)
			}
		}
	}
	return append(at, near...)
}

func wanted(kind protocol.CodeActionKind, only []protocol.CodeActionKind) bool {
	return len(only) == 0 || slices.ContainsFunc(only, func(family protocol.CodeActionKind) bool {
		return family == "" || strings.HasPrefix(string(kind)+".", string(family)+".")
	})
}
