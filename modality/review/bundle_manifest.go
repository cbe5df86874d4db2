package review

import (
	"path"
	"slices"

	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/base/markdown"
	"github.com/synthls/synthls/modality/project"
)

// How a bundle names the folder of its contract. Read relies on these, and on the form of the lines below them.
const (
	wholeFolder = "The contract in"
	partFolder  = "A part of the contract in"
)

// contractFiles records all that the outcome rests on, whether or not the bundle quotes it.
func (b *bundle) contractFiles() {
	judged := b.analysis.Given
	whole := judged.Folder()
	if whole == nil && !b.subject.Configured {
		return
	}
	b.paragraph("## Contract Files")
	b.paragraph("The outcome rests on what is recorded here. If any of it changes, `synthls check` says that this bundle is stale.")
	if b.subject.Configured {
		b.item("Configured theory: `%s`", b.subject.Theory)
	}
	if whole == nil {
		return
	}
	scope, entries, folder := wholeFolder, whole.Manifest(), b.subject.Link(whole.Layout.Folder)
	if judged != whole && len(judged.Tests) == 0 { // tests run on the whole contract
		scope, entries = partFolder, withoutUnused(entries, judged)
	}
	b.item("%s %s", scope, markdown.Link("this folder", folder))
	for _, entry := range entries {
		b.subitem("%s, SHA-256 `%s`", File{Name: entry.Path, Link: path.Join(folder, entry.Path)}.mention(), entry.Digest)
	}
}

// withoutUnused drops the Modality files that are left out of a part.
func withoutUnused(entries manifest.Manifest, part *project.Contract) manifest.Manifest {
	unused, whole := map[string]bool{}, part.Whole
	for _, file := range whole.Files() {
		unused[whole.Layout.Name(file.Path)] = true
	}
	for _, file := range part.Files() {
		delete(unused, whole.Layout.Name(file.Path))
	}
	return slices.DeleteFunc(entries, func(entry manifest.Entry) bool { return unused[entry.Path] })
}
