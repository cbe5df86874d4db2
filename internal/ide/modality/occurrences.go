package modality

import (
	"context"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/ide/modality/names"
	"github.com/synthls/synthls/internal/workspace"
)

// Mentions returns the names of a .modality file or a source text.
var Mentions = workspace.Derive(func(file *workspace.File) names.Mentions {
	if isModality(file) {
		return names.InContract(Parse(file), SourceLines(file))
	}
	return names.InSource(SourceLines(file))
})

// Occurrences finds a name in all the files that are paired with the document, which may also be a source text.
func (*Language) Occurrences(_ context.Context, doc feature.Document, offset int) *feature.Occurrences {
	target, found := Mentions(doc.File).At(offset)
	if !found {
		return nil
	}
	var files []names.File
	for _, file := range family(doc) {
		broken := isModality(file) && diag.HasErrors(syntaxFindings(file))
		files = append(files, names.File{Path: file.Path, Mentions: Mentions(file), Broken: broken})
	}
	return names.Find(target, files)
}

// family returns the document with the other files of its contract and their source texts, as far as they can be read.
func family(doc feature.Document) []*workspace.File {
	files := []*workspace.File{doc.File}
	rules := tracedFile(doc)
	if rules == nil {
		return files
	}
	contract := ContractOf(feature.Document{File: rules, Snapshot: doc.Snapshot})
	seen := map[string]bool{doc.Path: true, "": true}
	for _, member := range contract.Files() {
		for _, path := range []string{member.Path, contract.Layout.SourceOf(member.Path)} {
			if seen[path] {
				continue
			}
			seen[path] = true
			if file, err := doc.Snapshot.File(path); err == nil {
				files = append(files, file)
			}
		}
	}
	return files
}
