// Package sources serves the texts around a contract: those that rules are written from, and review bundles. What it
// shares with the comments of .modality files is in package modality.
package sources

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/ide/modality/outline"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/review"
	"github.com/synthls/synthls/modality/source"
)

// Language implements feature.Language for source texts.
type Language struct {
	feature.Plain
	contracts *modality.Language
}

// New returns the language.
func New() *Language { return &Language{contracts: modality.New()} }

var proseLanguages = []string{"plaintext", "text", "markdown"}

// Serves takes a text that is named like a source, and any text or Markdown file with a source line, but no bundle.
// Under source/, a line that only looks like one is enough.
func (*Language) Serves(file *workspace.File) bool {
	if !project.IsProse(file.Path) && !slices.Contains(proseLanguages, file.LanguageID) || review.IsBundle(file.Text) {
		return false
	}
	underSource := strings.Contains(strings.ToLower(filepath.ToSlash(file.Path)), "/source/")
	return isSource(file) || underSource && modality.SourceLines(file).Unread != nil
}

// isSource reports whether a text's own name or lines show it to be one.
func isSource(file *workspace.File) bool {
	return strings.EqualFold(filepath.Ext(file.Path), ".txt") && strings.EqualFold(filepath.Base(filepath.Dir(file.Path)), "source") ||
		strings.HasSuffix(file.Path, "-source.txt") || !modality.SourceLines(file).IsEmpty()
}

// Diagnostics reports malformed facts, lines that were not read, clauses without a formula, and stale bundles.
func (*Language) Diagnostics(_ context.Context, doc feature.Document) []diag.Diagnostic {
	if !isSource(doc.File) && modality.WholeContractOf(doc) == nil {
		return nil // many a folder is called source
	}
	if foreign := text.CheckEncoding(doc.Text, source.CodeEncoding); foreign != nil {
		return foreign
	}
	findings := slices.Concat(modality.SourceLines(doc.File).Diagnostics(), modality.UntracedClauses(doc),
		modality.UntracedSharedClauses(doc), modality.StaleBundle(doc))
	diag.Sort(findings)
	return findings
}

// Complete offers labels, predicates and paths in a fact.
func (l *Language) Complete(ctx context.Context, doc feature.Document, offset int) []feature.Completion {
	return l.contracts.Complete(ctx, doc, offset)
}

// Signature shows the parameters of a standard predicate in a fact.
func (l *Language) Signature(ctx context.Context, doc feature.Document, offset int) *feature.Signature {
	return l.contracts.Signature(ctx, doc, offset)
}

// Hover gives the label of a fact or assumption, and the formula of a clause.
func (l *Language) Hover(ctx context.Context, doc feature.Document, offset int) *feature.Hover {
	return l.contracts.Hover(ctx, doc, offset)
}

// Occurrences finds a fact's label or path in the rules and the model too.
func (l *Language) Occurrences(ctx context.Context, doc feature.Document, offset int) *feature.Occurrences {
	return l.contracts.Occurrences(ctx, doc, offset)
}

// Symbols lists the clauses, facts and assumptions.
func (*Language) Symbols(_ context.Context, doc feature.Document) []feature.Symbol {
	return outline.LineSymbols(modality.SourceLines(doc.File))
}

// Tokens colours the lines that a bundle will pick up, so that one it would miss stands out.
func (*Language) Tokens(_ context.Context, doc feature.Document) []feature.Token {
	return outline.LineTokens(modality.SourceLines(doc.File), modality.Mentions(doc.File))
}

// Hints shows the verdict of each clause's formula.
func (*Language) Hints(ctx context.Context, doc feature.Document) []feature.Hint {
	return modality.ClauseHints(ctx, doc)
}

// Links lead from a clause to its formula.
func (l *Language) Links(ctx context.Context, doc feature.Document) []feature.Link {
	return l.contracts.Links(ctx, doc)
}
