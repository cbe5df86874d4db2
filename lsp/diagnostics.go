package lsp

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/synthls/synthls/internal/base/diag"
)

// Diagnostic answers a pull.
func (s *server) Diagnostic(ctx context.Context, params *protocol.DocumentDiagnosticParams,
) (protocol.DocumentDiagnosticReport, error) {
	path := pathOf(params.TextDocument.URI)
	doc, findings, open := s.awaitFindings(ctx, path)
	if !open {
		// An empty list would say that the file was checked.
		if _, err := s.snapshot(ctx).File(path); err != nil && filepath.IsAbs(path) && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		doc = s.documentAt(ctx, params.TextDocument.URI)
		findings = doc.language.Diagnostics(ctx, doc.Document)
	}
	report := &protocol.RelatedFullDocumentDiagnosticReport{}
	report.Kind, report.Items = string(protocol.DocumentDiagnosticReportKindFull), s.shownDiagnostics(doc, findings)
	return report, nil
}

// publish pushes what is true of path now: nothing while its analysis runs, and an empty list once it is closed. A
// client that pulls would show both, so it only has what it was told of the closed file taken back.
func (s *server) publish(path string, address uri.URI) {
	s.publishing.Lock()
	defer s.publishing.Unlock()
	params := &protocol.PublishDiagnosticsParams{URI: address, Diagnostics: []protocol.Diagnostic{}}
	a, open := s.latest(path)
	shownClosed := s.closed.shown[path]
	if open && !a.valid || !open && shownClosed || s.editor.pullsDiagnostics && !shownClosed {
		return
	}
	delete(s.closed.shown, path)
	if open && !s.editor.pullsDiagnostics {
		params.Version = protocol.NewOptional(a.doc.Version)
		params.Diagnostics = s.shownDiagnostics(s.newDocument(a.doc.Snapshot, a.doc.File), a.findings)
	}
	s.notify(protocol.MethodTextDocumentPublishDiagnostics, params)
}

// republish shows the diagnostics of all open documents again, after what contractDiagnostics says has changed.
func (s *server) republish() {
	s.background(func() {
		for _, buffer := range s.workspace.Snapshot().Buffers() {
			s.publish(buffer.Path, s.uriOf(buffer.Path))
		}
	})
	s.refresh(diagnosticsView)
}

func (s *server) shownDiagnostics(doc *document, findings []diag.Diagnostic) []protocol.Diagnostic {
	return translate(slices.Concat(s.contractDiagnostics(doc), findings), doc.diagnostic)
}

func (d *document) diagnostic(finding diag.Diagnostic) protocol.Diagnostic {
	translated := protocol.Diagnostic{
		Range:    d.toRange(finding.Range),
		Severity: protocol.DiagnosticSeverity(finding.Severity), // the same numbers
		Code:     protocol.String(finding.Code),
		Source:   protocol.NewOptional("synthls"),
		Message:  protocol.String(finding.Message),
	}
	if !d.server.editor.relatedInformation {
		return translated
	}
	for _, related := range finding.Related {
		translated.RelatedInformation = append(translated.RelatedInformation,
			protocol.DiagnosticRelatedInformation{Location: d.location(related.Path, related.Range), Message: related.Message})
	}
	return translated
}
