package lsp

import (
	"context"

	"go.lsp.dev/protocol"
)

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
