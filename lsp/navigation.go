package lsp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide/feature"
)

// occurrencesAt returns no places if the cursor is on no name.
func (s *server) occurrencesAt(ctx context.Context, at protocol.TextDocumentPositionParams) (*document, feature.Occurrences) {
	doc := s.documentAt(ctx, at.TextDocument.URI)
	return doc, orZero(doc.language.Occurrences(ctx, doc.Document, doc.offset(at.Position)))
}

func (s *server) Definition(ctx context.Context, params *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	doc, occurrences := s.occurrencesAt(ctx, params.TextDocumentPositionParams)
	locations := protocol.LocationSlice{}
	for _, place := range occurrences.Places {
		if place.Definition {
			locations = append(locations, doc.location(place.Path, place.Range))
		}
	}
	if len(locations) > 0 {
		return locations, nil
	}
	cursor := doc.offset(params.Position)
	for _, link := range doc.language.Links(ctx, doc.Document) {
		if link.Range.Touches(cursor) {
			locations = append(locations, doc.linkTarget(link))
		}
	}
	return locations, nil
}

func (s *server) References(ctx context.Context, params *protocol.ReferenceParams) ([]protocol.Location, error) {
	doc, occurrences := s.occurrencesAt(ctx, params.TextDocumentPositionParams)
	locations := []protocol.Location{}
	for _, place := range occurrences.Places {
		if !place.Definition || params.Context.IncludeDeclaration {
			locations = append(locations, doc.location(place.Path, place.Range))
		}
	}
	return locations, nil
}

func (s *server) DocumentHighlight(ctx context.Context, params *protocol.DocumentHighlightParams,
) ([]protocol.DocumentHighlight, error) {
	doc, occurrences := s.occurrencesAt(ctx, params.TextDocumentPositionParams)
	highlights := []protocol.DocumentHighlight{}
	for _, place := range occurrences.Places {
		if place.Path != "" && place.Path != doc.Path {
			continue
		}
		kind := protocol.DocumentHighlightKindRead
		if place.Definition {
			kind = protocol.DocumentHighlightKindWrite
		}
		highlights = append(highlights, protocol.DocumentHighlight{Range: doc.toRange(place.Range), Kind: kind})
	}
	return highlights, nil
}

func (s *server) DocumentLink(ctx context.Context, params *protocol.DocumentLinkParams) ([]protocol.DocumentLink, error) {
	doc := s.documentAt(ctx, params.TextDocument.URI)
	return translate(doc.language.Links(ctx, doc.Document), func(link feature.Link) protocol.DocumentLink {
		target := doc.linkTarget(link)
		if link.Offset > 0 {
			start := target.Range.Start
			// A link's target has no range; this fragment is how VS Code names a position.
			target.URI += uri.URI(fmt.Sprintf("#L%d,%d", start.Line+1, start.Character+1))
		}
		if !s.editor.linkTooltips {
			link.Tooltip = ""
		}
		return protocol.DocumentLink{Range: doc.toRange(link.Range), Target: &target.URI, Tooltip: optional(link.Tooltip)}
	}), nil
}

func (d *document) linkTarget(link feature.Link) protocol.Location {
	return d.location(link.Path, diag.Range{Start: link.Offset, End: link.Offset})
}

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
