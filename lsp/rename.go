package lsp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.lsp.dev/protocol"
)

func (s *server) PrepareRename(ctx context.Context, params *protocol.PrepareRenameParams) (protocol.PrepareRenameResult, error) {
	doc, occurrences := s.occurrencesAt(ctx, params.TextDocumentPositionParams)
	if occurrences.Rename == nil {
		return nil, nil
	}
	return new(doc.toRange(occurrences.Range)), nil
}

func (s *server) Rename(ctx context.Context, params *protocol.RenameParams) (*protocol.WorkspaceEdit, error) {
	doc, occurrences := s.occurrencesAt(ctx, params.TextDocumentPositionParams)
	if occurrences.Rename == nil {
		return nil, errors.New("there is nothing here that can be renamed")
	}
	renaming, err := occurrences.Rename(params.NewName)
	if err != nil {
		return nil, err
	}
	edit := doc.workspaceEdit(renaming.Edits)
	for _, from := range slices.Sorted(maps.Keys(renaming.Moves)) {
		if !s.editor.renamesFiles {
			return nil, fmt.Errorf("%s would have to be renamed too, which this editor cannot do for a server", from)
		}
		edit.DocumentChanges = append(edit.DocumentChanges, &protocol.RenameFile{Kind: "rename", OldURI: s.uriOf(from), NewURI: s.uriOf(renaming.Moves[from])})
	}
	return edit, nil
}
