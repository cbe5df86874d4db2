package lsp

import (
	"context"
	"path/filepath"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/workspace"
)

// pathOf returns the name by which the workspace knows a URI. Only a file URI gives an absolute path.
func pathOf(address uri.URI) string {
	if !address.IsFile() {
		return string(address)
	}
	if address == "file://" || address == "file:///" {
		return "untitled:" // what Neovim calls a buffer with no name
	}
	return filepath.Clean(address.FsPath())
}

// uriOf is the inverse of pathOf.
func (s *server) uriOf(path string) uri.URI {
	if spelling, ok := s.spellings.Load(path); ok {
		return spelling.(uri.URI)
	}
	if !filepath.IsAbs(path) {
		return uri.URI(path)
	}
	return uri.File(path)
}

// document is the file that one request is about, with the means to translate places in it and its neighbours.
type document struct {
	feature.Document
	*mapper
	language feature.Language

	server     *server
	neighbours map[string]*mapper
}

// documentAt returns the buffer or else the saved text. A file that cannot be read is empty and in no language, so
// that features find nothing in it.
func (s *server) documentAt(ctx context.Context, address uri.URI) *document {
	snapshot, path := s.snapshot(ctx), pathOf(address)
	file, err := snapshot.File(path)
	if _, lost := s.lost.Load(path); lost || err != nil {
		doc := s.newDocument(snapshot, &workspace.File{Path: path})
		doc.language = feature.Plain{}
		return doc
	}
	return s.newDocument(snapshot, file)
}

func (s *server) newDocument(snapshot *workspace.Snapshot, file *workspace.File) *document {
	return &document{
		Document:   feature.Document{File: file, Snapshot: snapshot},
		mapper:     s.mapper(file),
		language:   ide.LanguageFor(feature.Document{File: file, Snapshot: snapshot}),
		server:     s,
		neighbours: map[string]*mapper{},
	}
}

// mapperOf returns the mapper of a path from an analysis, where an empty one means the document itself.
func (d *document) mapperOf(path string) *mapper {
	if path == "" || path == d.Path {
		return d.mapper
	}
	if d.neighbours[path] == nil {
		file, err := d.Snapshot.File(path)
		if err != nil {
			file = &workspace.File{Path: path} // its start is the only place in it
		}
		d.neighbours[path] = d.server.mapper(file)
	}
	return d.neighbours[path]
}

func (d *document) location(path string, at diag.Range) protocol.Location {
	if path != "" && at == (diag.Range{}) {
		return protocol.Location{URI: d.server.uriOf(path)} // the file as a whole, which need not be read
	}
	m := d.mapperOf(path)
	return protocol.Location{URI: d.server.uriOf(m.file.Path), Range: m.toRange(at)}
}

// workspaceEdit names the versions it was made for where the client allows, so that it cannot land on other text.
func (d *document) workspaceEdit(edits []diag.Edit) *protocol.WorkspaceEdit {
	changes := map[uri.URI][]protocol.TextEdit{}
	versioned := map[uri.URI]*protocol.TextDocumentEdit{}
	var inOrder []protocol.DocumentChange
	for _, edit := range edits {
		m := d.mapperOf(edit.Path)
		address := d.server.uriOf(m.file.Path)
		if versioned[address] == nil {
			versioned[address] = &protocol.TextDocumentEdit{}
			versioned[address].TextDocument.URI = address
			if d.Snapshot.Buffer(m.file.Path) != nil {
				versioned[address].TextDocument.Version = new(m.file.Version)
			}
			inOrder = append(inOrder, versioned[address])
		}
		translated := protocol.TextEdit{Range: m.toRange(edit.Range), NewText: edit.NewText}
		changes[address] = append(changes[address], translated)
		versioned[address].Edits = append(versioned[address].Edits, &translated)
	}
	if d.server.editor.versionedEdits {
		return &protocol.WorkspaceEdit{DocumentChanges: inOrder}
	}
	return &protocol.WorkspaceEdit{Changes: changes}
}

// optional leaves an empty text out of a message.
func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// translate maps a list, and never returns nil: Neovim rejects null where it expects a list.
func translate[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for index, item := range items {
		converted[index] = convert(item)
	}
	return converted
}
