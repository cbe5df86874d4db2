package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/ide/feature"
)

func (s *server) CodeLens(ctx context.Context, params *protocol.CodeLensParams) ([]protocol.CodeLens, error) {
	doc := s.documentAt(ctx, params.TextDocument.URI)
	lenses := translate(doc.language.Lenses(ctx, doc.Document), func(lens feature.Lens) protocol.CodeLens {
		return protocol.CodeLens{Range: doc.toRange(lens.Range), Command: protocol.Command{Title: lens.Title}}
	})
	// A narrow window should lose a command before a verdict.
	for _, o := range s.offers(ctx, doc) {
		if o.noLens {
			continue
		}
		lens, place := protocol.CodeLens{Range: doc.toRange(o.at), Command: doc.command(o)}, len(lenses)
		if o.urgent {
			place = 1 + slices.IndexFunc(lenses, func(other protocol.CodeLens) bool { return other.Range.Start.Line == lens.Range.Start.Line })
		}
		lenses = slices.Insert(lenses, place, lens)
	}
	keepOrder(lenses)
	return lenses, nil
}

// keepOrder has the lenses of a line begin in rising columns, since editors order them by that, and Neovim shuffles equals.
func keepOrder(lenses []protocol.CodeLens) {
	nextColumn := map[uint32]uint32{}
	for i := range lenses {
		start, end := &lenses[i].Range.Start, &lenses[i].Range.End
		start.Character = max(start.Character, nextColumn[start.Line])
		nextColumn[start.Line] = start.Character + 1
		if end.Line == start.Line {
			end.Character = max(end.Character, start.Character)
		}
	}
}

func (s *server) InlayHint(ctx context.Context, params *protocol.InlayHintParams) ([]protocol.InlayHint, error) {
	doc := s.documentAt(ctx, params.TextDocument.URI)
	visible := doc.fromRange(params.Range)
	hints := []protocol.InlayHint{}
	for _, hint := range doc.language.Hints(ctx, doc.Document) {
		if !visible.Touches(hint.Offset) {
			continue
		}
		translated := protocol.InlayHint{
			Position: doc.position(hint.Offset), Label: protocol.String(hint.Label), PaddingLeft: new(true),
		}
		if hint.Tooltip != "" {
			translated.Tooltip = protocol.String(hint.Tooltip)
		}
		hints = append(hints, translated)
	}
	return hints, nil
}
