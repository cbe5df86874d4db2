package lsp

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/markdown"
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

func (s *server) Hover(ctx context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	doc := s.documentAt(ctx, params.TextDocument.URI)
	hover := doc.language.Hover(ctx, doc.Document, doc.offset(params.Position))
	if hover == nil {
		return nil, nil
	}
	return &protocol.Hover{Contents: markup(s.editor.hoverFormats, hover.Markdown), Range: new(doc.toRange(hover.Range))}, nil
}

func (s *server) SignatureHelp(ctx context.Context, params *protocol.SignatureHelpParams) (*protocol.SignatureHelp, error) {
	doc := s.documentAt(ctx, params.TextDocument.URI)
	signature := doc.language.Signature(ctx, doc.Document, doc.offset(params.Position))
	if signature == nil {
		return nil, nil
	}
	// Offsets are better than names, since two parameters may have the same name.
	parameters := translate(signature.Parameters, func(parameter diag.Range) protocol.ParameterInformation {
		if !s.editor.parameterOffsets {
			return protocol.ParameterInformation{Label: protocol.String(parameter.In(signature.Label))}
		}
		return protocol.ParameterInformation{Label: protocol.ParameterInformationLabelTuple{
			doc.width(signature.Label[:parameter.Start]), doc.width(signature.Label[:parameter.End]),
		}}
	})
	return &protocol.SignatureHelp{
		Signatures: []protocol.SignatureInformation{
			{Label: signature.Label, Documentation: documentation(s.editor.signatureFormats, signature.Documentation), Parameters: parameters},
		},
		ActiveSignature: new(uint32),
		ActiveParameter: protocol.NewNullable(uint32(signature.Active)),
	}, nil
}

// markup gives Markdown in the first of a client's formats, or as plain text if it names none.
func markup(formats []protocol.MarkupKind, page string) *protocol.MarkupContent {
	if slices.Index(formats, protocol.MarkupKindMarkdown) == 0 {
		return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: page}
	}
	return &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: markdown.Plain(page)}
}

// documentation is markup for a place where a client that names no format knows only strings.
func documentation(formats []protocol.MarkupKind, page string) protocol.InlayHintTooltip {
	switch {
	case page == "":
		return nil
	case len(formats) == 0:
		return protocol.String(markdown.Plain(page))
	}
	return markup(formats, page)
}
