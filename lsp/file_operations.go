package lsp

import (
	"context"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// Files that are created, deleted or renamed through the editor cross the same boundary as saves.

func (s *server) WillCreateFiles(ctx context.Context, params *protocol.CreateFilesParams) (*protocol.WorkspaceEdit, error) {
	s.willWrite(ctx, "editor's creation", translate(params.Files, createdPath), nil)
	return nil, nil
}

func (s *server) DidCreateFiles(_ context.Context, params *protocol.CreateFilesParams) error {
	s.didWrite(translate(params.Files, createdPath)...)
	return nil
}

func (s *server) WillDeleteFiles(ctx context.Context, params *protocol.DeleteFilesParams) (*protocol.WorkspaceEdit, error) {
	s.willWrite(ctx, "editor's deletion", translate(params.Files, deletedPath), nil)
	return nil, nil
}

func (s *server) DidDeleteFiles(_ context.Context, params *protocol.DeleteFilesParams) error {
	s.didWrite(translate(params.Files, deletedPath)...)
	return nil
}

func (s *server) WillRenameFiles(ctx context.Context, params *protocol.RenameFilesParams) (*protocol.WorkspaceEdit, error) {
	paths, renames := renamedPaths(params.Files)
	s.willWrite(ctx, "editor's renaming", paths, renames)
	return nil, nil
}

func (s *server) DidRenameFiles(_ context.Context, params *protocol.RenameFilesParams) error {
	paths, _ := renamedPaths(params.Files)
	s.didWrite(paths...)
	return nil
}

func createdPath(file protocol.FileCreate) string { return pathOfText(file.URI) }
func deletedPath(file protocol.FileDelete) string { return pathOfText(file.URI) }

func renamedPaths(files []protocol.FileRename) (paths []string, renames map[string]string) {
	renames = map[string]string{}
	for _, file := range files {
		from, to := pathOfText(file.OldURI), pathOfText(file.NewURI)
		paths, renames[from] = append(paths, from, to), to
	}
	return paths, renames
}

// pathOfText is pathOf for the URIs that the protocol leaves as text. One that does not parse names no file.
func pathOfText(text string) string {
	address, _ := uri.Parse(text)
	return pathOf(address)
}
