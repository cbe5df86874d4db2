package lsp

import (
	"cmp"
	"context"
	"fmt"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/ide"
)

func (s *server) Completion(ctx context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	doc := s.documentAt(ctx, params.TextDocument.URI)
	offers, incomplete := ide.Complete(ctx, doc.Document, doc.offset(params.Position))
	list := &protocol.CompletionList{IsIncomplete: incomplete, Items: []protocol.CompletionItem{}}
	for index, offer := range offers {
		edit := &protocol.TextEdit{Range: doc.toRange(offer.Replace), NewText: cmp.Or(offer.Text, offer.Label)}
		item := protocol.CompletionItem{
			Label:         offer.Label,
			Kind:          completionKind(offer.Kind, s.editor.completionKinds),
			Documentation: documentation(s.editor.completionFormats, offer.Documentation),
			SortText:      protocol.NewOptional(fmt.Sprintf("%06d", index)),
			FilterText:    protocol.NewOptional(cmp.Or(offer.Filter, offer.Label)),
			TextEdit:      edit,
		}
		if offer.Snippet != "" && s.editor.snippets {
			edit.NewText, item.InsertTextFormat = offer.Snippet, protocol.InsertTextFormatSnippet
		}
		for _, also := range offer.Also {
			item.AdditionalTextEdits = append(item.AdditionalTextEdits, protocol.TextEdit{Range: doc.toRange(also.Range), NewText: also.NewText})
		}
		if offer.Detail != "" {
			item.Detail = protocol.NewOptional(offer.Detail)
		}
		list.Items = append(list.Items, item)
	}
	return list, nil
}
