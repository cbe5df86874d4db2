package lsp

import (
	"context"
	"path/filepath"

	"github.com/aymanbagabas/go-udiff"
	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide"
	"github.com/synthls/synthls/internal/ide/feature"
)

func (s *server) DocumentSymbol(ctx context.Context, params *protocol.DocumentSymbolParams) (protocol.DocumentSymbolResult, error) {
	doc := s.documentAt(ctx, params.TextDocument.URI)
	symbols := doc.language.Symbols(ctx, doc.Document)
	if s.editor.nestedSymbols {
		return protocol.DocumentSymbolSlice(translate(symbols, doc.symbol)), nil
	}
	return s.flatSymbols(ide.Flatten(doc.File, symbols), s.editor.documentSymbolKinds), nil
}

// Symbols answers workspace/symbol.
func (s *server) Symbols(ctx context.Context, params *protocol.WorkspaceSymbolParams) (protocol.WorkspaceSymbolResult, error) {
	return s.flatSymbols(ide.FindSymbols(ctx, s.snapshot(ctx), params.Query), s.editor.workspaceSymbolKinds), nil
}

func (d *document) symbol(symbol feature.Symbol) protocol.DocumentSymbol {
	return protocol.DocumentSymbol{
		Name:           symbol.Name,
		Detail:         optional(symbol.Detail),
		Kind:           symbolKind(symbol.Kind, d.server.editor.documentSymbolKinds),
		Range:          d.toRange(symbol.Range),
		SelectionRange: d.toRange(symbol.NameRange),
		Children:       translate(symbol.Children, d.symbol),
	}
}

func (s *server) flatSymbols(symbols []ide.FoundSymbol, declared []protocol.SymbolKind) protocol.SymbolInformationSlice {
	return translate(symbols, func(found ide.FoundSymbol) protocol.SymbolInformation {
		return protocol.SymbolInformation{
			BaseSymbolInformation: protocol.BaseSymbolInformation{
				Name: found.Name, Kind: symbolKind(found.Kind, declared), ContainerName: optional(found.Container),
			},
			Location: protocol.Location{URI: s.uriOf(found.File.Path), Range: s.mapper(found.File).toRange(found.NameRange)},
		}
	})
}

// FoldingRanges folds whole lines, and leaves a block's closing bracket in view.
func (s *server) FoldingRanges(ctx context.Context, params *protocol.FoldingRangeParams) ([]protocol.FoldingRange, error) {
	doc := s.documentAt(ctx, params.TextDocument.URI)
	folds := []protocol.FoldingRange{}
	for _, fold := range doc.language.Folds(ctx, doc.Document) {
		first, last := doc.Lines().Index(fold.Range.Start), doc.Lines().Index(fold.Range.End-1)
		kind := protocol.FoldingRangeKindComment
		if !fold.Comment {
			kind, last = "", last-1
		}
		if first < last {
			folds = append(folds, protocol.FoldingRange{StartLine: uint32(first), EndLine: uint32(last), Kind: kind})
		}
	}
	return folds, nil
}

// Formatting replaces only the lines that change, so that the cursor and marks stay where they were.
func (s *server) Formatting(ctx context.Context, params *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	doc := s.documentAt(ctx, params.TextDocument.URI)
	formatted, err := doc.language.Format(ctx, doc.Document)
	if err != nil {
		// Not an error of the request: that could stop a save, or bring up the client's log.
		s.tell(protocol.MessageTypeInfo, filepath.Base(doc.Path)+": "+err.Error())
		return []protocol.TextEdit{}, nil
	}
	return translate(udiff.Lines(doc.Text, formatted), func(edit udiff.Edit) protocol.TextEdit {
		return protocol.TextEdit{Range: doc.toRange(diag.Range{Start: edit.Start, End: edit.End}), NewText: edit.New}
	}), nil
}
