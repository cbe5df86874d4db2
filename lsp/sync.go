package lsp

import (
	"context"
	"fmt"
	"path/filepath"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/synthls/synthls/internal/workspace"
)

// synchronize handles didOpen and didChange, with the two things that need the raw message.
func (s *server) synchronize(ctx context.Context, request *jsonrpc2.Request, standard jsonrpc2.Handler) error {
	// The library canonicalises URIs, and a client may know a document only by its own spelling.
	if request.Method() == protocol.MethodTextDocumentDidOpen {
		if spelling, path, ok := rawDocument(request); ok {
			s.spellings.Store(path, spelling)
		}
	}
	_, err := standard(ctx, request)
	if err == nil {
		return nil
	}
	// After a lost edit our text is not the user's, and a fix or a format computed on it would damage theirs.
	if _, path, ok := rawDocument(request); ok {
		s.lost.Store(path, true)
		s.closeBuffer(path)
		s.tell(protocol.MessageTypeError,
			fmt.Sprintf("synthls could not read an edit of %s; close and reopen the file", filepath.Base(path)))
	}
	return err
}

func rawDocument(request *jsonrpc2.Request) (spelling uri.URI, path string, ok bool) {
	var params struct {
		TextDocument struct {
			URI string `json:"uri"`
		} `json:"textDocument"`
	}
	if protocol.Unmarshal(request.Params(), &params) != nil {
		return "", "", false
	}
	canonical, err := uri.Parse(params.TextDocument.URI)
	return uri.URI(params.TextDocument.URI), pathOf(canonical), err == nil && params.TextDocument.URI != ""
}

func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	item := params.TextDocument
	file := &workspace.File{Path: pathOf(item.URI), Text: item.Text, LanguageID: string(item.LanguageID), Version: item.Version}
	s.lost.Delete(file.Path)
	s.setBuffer(file)
	if file.HasLocation() {
		s.background(func() { s.noteOpened(file.Path, file.Text) })
	}
	return nil
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	file := s.workspace.Snapshot().Buffer(pathOf(params.TextDocument.URI))
	if file == nil {
		s.logf("ignored an edit of %s, which is not open", params.TextDocument.URI)
		return nil
	}
	version := params.TextDocument.Version
	if len(params.ContentChanges) == 0 {
		file = file.Edited(file.Text, version)
	}
	for _, change := range params.ContentChanges {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			file = file.Edited(change.Text, version)
		case *protocol.TextDocumentContentChangePartial:
			replaced := s.mapper(file).fromRange(change.Range)
			file = file.Edited(file.Text[:replaced.Start]+change.Text+file.Text[replaced.End:], version)
		}
	}
	s.setBuffer(file)
	return nil
}

func (s *server) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	path := pathOf(params.TextDocument.URI)
	s.lost.Delete(path)
	s.closeBuffer(path)
	s.spellings.Delete(path)
	s.releaseRoots(path)
	return nil
}
