// Package modality serves .modality files to the editor: models, rules and the verdicts between them.
package modality

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/ide/modality/outline"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/syntax"
)

// Language implements feature.Language.
type Language struct{ feature.Plain }

// New returns the language.
func New() *Language { return &Language{} }

// Serves takes a file by its extension, or by what the editor calls it.
func (*Language) Serves(file *workspace.File) bool {
	return project.IsModality(file.Path) || file.LanguageID == "modality"
}

// Parse returns the tree of a file version. All callers share it, so none may change it.
func Parse(file *workspace.File) *syntax.File {
	tree, _ := textOf(file).Parse()
	return tree
}

func syntaxFindings(file *workspace.File) []diag.Diagnostic {
	_, findings := textOf(file).Parse()
	return findings
}

// Format refuses a text with syntax errors, whose structure it could only guess.
func (*Language) Format(_ context.Context, doc feature.Document) (string, error) {
	formatted, findings := syntax.Format(doc.Text)
	if len(findings) > 0 {
		line, column := doc.Lines().Position(findings[0].Range.Start)
		return "", fmt.Errorf("cannot format a text with a syntax error: %d:%d: %s", line, column, findings[0].Message)
	}
	return formatted, nil
}

// Symbols lists the declarations, with the states of each model.
func (*Language) Symbols(_ context.Context, doc feature.Document) []feature.Symbol {
	return outline.Symbols(Parse(doc.File), strings.TrimSuffix(filepath.Base(doc.Path), filepath.Ext(doc.Path)))
}

// Folds covers blocks, brackets and comments.
func (*Language) Folds(_ context.Context, doc feature.Document) []feature.Fold {
	return outline.Folds(doc.Text, doc.Lines())
}

// Tokens colours each name by what it stands for, which no grammar can tell: keywords are contextual.
func (*Language) Tokens(_ context.Context, doc feature.Document) []feature.Token {
	return outline.Tokens(Parse(doc.File), SourceLines(doc.File), Mentions(doc.File))
}
