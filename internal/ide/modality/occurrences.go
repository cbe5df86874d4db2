package modality

import (
	"context"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/ide/modality/names"
	"github.com/synthls/synthls/internal/ide/specs"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/project"
)

// Mentions returns the names of a .modality file, a test file or a source text.
var Mentions = workspace.Derive(func(file *workspace.File) names.Mentions {
	switch {
	case isModality(file):
		return names.InContract(Parse(file), SourceLines(file))
	case project.IsTestFile(file.Path):
		return names.InTests(specs.Parse(file))
	}
	return names.InSource(SourceLines(file))
})

// Occurrences finds a name in all the files of the document's contract. The document may also be a source text.
func (*Language) Occurrences(ctx context.Context, doc feature.Document, offset int) *feature.Occurrences {
	return occurrences(ctx, doc, offset)
}

// Occurrences finds a path, an action or a rule in all the files of the tests' contract.
func (Tests) Occurrences(ctx context.Context, doc feature.Document, offset int) *feature.Occurrences {
	return occurrences(ctx, doc, offset)
}

func occurrences(ctx context.Context, doc feature.Document, offset int) *feature.Occurrences {
	target, found := Mentions(doc.File).At(offset)
	if !found {
		return nil
	}
	f := familyOf(doc)
	uses := names.Find(target, f.files)
	result := &feature.Occurrences{Range: target.Range, Places: uses.Places()}
	if !uses.IsFixed() {
		result.Rename = func(newName string) (feature.Renaming, error) { return f.rename(ctx, uses, newName) }
	}
	return result
}

// family is a document with all the files in which its names mean the same.
type family struct {
	doc      feature.Document
	contract *project.Contract
	files    []names.File
}

// contractSpokenOf returns the contract whose names a document uses. It is empty for a source text that has no rules.
func contractSpokenOf(doc feature.Document) *project.Contract {
	if project.IsTestFile(doc.Path) {
		return ContractOf(doc)
	}
	if rules := tracedFile(doc); rules != nil {
		return ContractOf(feature.Document{File: rules, Snapshot: doc.Snapshot})
	}
	return &project.Contract{}
}

func familyOf(doc feature.Document) family {
	f, paths := family{doc: doc, contract: contractSpokenOf(doc)}, []string{doc.Path}
	for _, member := range slices.Concat(f.contract.Files(), f.contract.Shared, f.contract.Tests) {
		paths = append(paths, member.Path)
		if source := f.contract.Sources[member.Path]; source != nil {
			paths = append(paths, source.Path)
		}
	}
	seen := map[string]bool{}
	for i, path := range paths {
		if !seen[path] && (i == 0 || path != "") {
			f.files = append(f.files, f.read(path))
		}
		seen[path] = true
	}
	return f
}

func (f family) read(path string) names.File {
	file := f.doc.File
	if path != f.doc.Path {
		var err error
		if file, err = f.doc.Snapshot.File(path); err != nil {
			return names.File{Path: path, Broken: true}
		}
	}
	isTests := project.IsTestFile(path)
	broken := isModality(file) && diag.HasErrors(syntaxFindings(file)) || isTests && specs.Parse(file).Damaged()
	return names.File{Path: path, Mentions: Mentions(file), Broken: broken, IsTests: isTests}
}
