package lsp

import (
	"context"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/synthls/synthls/internal/diag"
)

// saves is the save boundary of one root.
type saves struct{}

func (*saves) close() error { return nil }

// watchContract is called once for each root, which other goroutines may already be using.
func (s *server) watchContract(*root) {}

// contractDiagnostics is called at every push and pull; call republish when its answer changes.
func (s *server) contractDiagnostics(*document) []diag.Diagnostic { return nil }

func (s *server) reserve(context.Context, uri.URI) (any, error) {
	return nil, jsonrpc2.ErrMethodNotFound
}

func (s *server) DidSave(_ context.Context, params *protocol.DidSaveTextDocumentParams) error {
	s.diskChanged(pathOf(params.TextDocument.URI))
	return nil
}

func (s *server) DidChangeWatchedFiles(_ context.Context, params *protocol.DidChangeWatchedFilesParams) error {
	s.diskChanged(translate(params.Changes, func(event protocol.FileEvent) string { return pathOf(event.URI) })...)
	return nil
}
