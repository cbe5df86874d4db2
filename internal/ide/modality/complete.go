package modality

import (
	"context"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/ide/modality/assist"
	"github.com/synthls/synthls/modality/source"
	"github.com/synthls/synthls/modality/syntax"
)

// Complete offers what suits the cursor, with the names that the document and the files paired with it use.
// The document may also be a source text, in which only "Source fact:" lines get offers.
func (*Language) Complete(_ context.Context, doc feature.Document, offset int) []feature.Completion {
	cursor := cursorAt(doc, offset)
	if cursor == nil {
		return nil
	}
	var trees []*syntax.File
	if isModality(doc.File) {
		trees = append(trees, Parse(doc.File))
	}
	for _, file := range contractSpokenOf(doc).Files() {
		if file.Path != doc.Path {
			trees = append(trees, file.Tree)
		}
	}
	return cursor.Complete(trees)
}

// Signature describes the call around the cursor, in the same places as Complete.
func (*Language) Signature(_ context.Context, doc feature.Document, offset int) *feature.Signature {
	if cursor := cursorAt(doc, offset); cursor != nil {
		return cursor.Signature()
	}
	return nil
}

// cursorAt returns nil in prose.
func cursorAt(doc feature.Document, offset int) *assist.Cursor {
	var prose diag.Range
	if isModality(doc.File) {
		var cursor *assist.Cursor
		cursor, prose = assist.At(doc.Text, offset)
		if cursor != nil {
			return cursor
		}
	} else {
		prose = doc.Lines().Range(doc.Lines().Index(offset))
	}
	value, isFact := source.FactValue(doc.Text, prose)
	if !isFact {
		return nil
	}
	value.End = prose.End // the cursor may be in the spaces after the value
	return assist.InFact(doc.Text, value, offset)
}
