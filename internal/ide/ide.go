// Package ide chooses the language of a file. The languages only read: nothing here writes a file or starts a
// command.
package ide

import (
	"context"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/ide/sources"
	"github.com/synthls/synthls/internal/ide/specs"
	"github.com/synthls/synthls/internal/workspace"
)

var languages = []feature.Language{modality.New(), modality.Tests{}, specs.New(), sources.Bundles{}, sources.New()}

// LanguageOf returns the language that serves file, or else feature.Plain.
var LanguageOf = workspace.Derive(func(file *workspace.File) feature.Language {
	for _, language := range languages {
		if language.Serves(file) {
			return language
		}
	}
	return feature.Plain{}
})

// LanguageFor is LanguageOf, but also knows a contract's test file by where it lies.
func LanguageFor(doc feature.Document) feature.Language {
	if !Serves(doc.File) && modality.IsTests(doc) {
		return modality.Tests{}
	}
	return LanguageOf(doc.File)
}

func isServed(doc feature.Document) bool { return LanguageFor(doc) != feature.Plain{} }

// Serves reports whether any language serves file.
func Serves(file *workspace.File) bool { return LanguageOf(file) != feature.Plain{} }

// Diagnose returns all that an editor shows for a document once the slow analysis is done too, and what it shows only in a lens.
func Diagnose(ctx context.Context, doc feature.Document) []diag.Diagnostic {
	language := LanguageFor(doc)
	findings := slices.Concat(language.Diagnostics(ctx, doc), language.SlowDiagnostics(ctx, doc), modality.Remarks(ctx, doc))
	diag.Sort(findings)
	return findings
}
