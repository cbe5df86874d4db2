package lsp

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/ide/feature"
)

func (s *server) CodeLens(ctx context.Context, params *protocol.CodeLensParams) ([]protocol.CodeLens, error) {
	doc := s.documentAt(ctx, params.TextDocument.URI)
	lenses := translate(doc.language.Lenses(ctx, doc.Document), func(lens feature.Lens) protocol.CodeLens {
		return protocol.CodeLens{Range: doc.toRange(lens.Range), Command: protocol.Command{Title: lens.Title}}
	})
	for _, o := range s.offers(ctx, doc) {
		if !o.noLens {
			lenses = append(lenses, protocol.CodeLens{Range: doc.toRange(o.at), Command: doc.command(o)})
		}
	}
	return lenses, nil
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
