package lsp

import (
	"cmp"
	"context"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/ide/feature"
)

func (s *server) CodeLens(ctx context.Context, params *protocol.CodeLensParams) ([]protocol.CodeLens, error) {
	doc := s.documentAt(ctx, params.TextDocument.URI)
	lenses := translate(doc.language.Lenses(ctx, doc.Document), func(lens feature.Lens) protocol.CodeLens {
		return protocol.CodeLens{Range: doc.toRange(lens.Range), Command: protocol.Command{Title: lens.Title}}
	})
	// Editors order a line's lenses by column, and a narrow window should lose a command before a verdict.
	verdictOnLine := map[uint32]protocol.Range{}
	for _, lens := range lenses {
		verdictOnLine[lens.Range.Start.Line] = lens.Range
	}
	for _, o := range s.offers(ctx, doc) {
		if !o.noLens {
			at := doc.toRange(o.at)
			lenses = append(lenses, protocol.CodeLens{Range: cmp.Or(verdictOnLine[at.Start.Line], at), Command: doc.command(o)})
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
