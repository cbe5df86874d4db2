package specs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/schema/jsondoc"
	"github.com/synthls/synthls/synth/spec/specrules"
	"github.com/synthls/synthls/synth/transform/godecl"
)

// Occurrences finds a program's id, and each mention of it by a candidate.
func (*Language) Occurrences(_ context.Context, doc feature.Document, offset int) *feature.Occurrences {
	c := cursorAt(doc.File, offset)
	id := c.value.Text()
	if c.onKey || c.field != "programs.id" && c.field != "candidates.programs" || id == "" || !c.value.Range().Touches(offset) {
		return nil
	}
	root := Parse(doc.File).Root()
	found := &feature.Occurrences{Range: c.value.Inside()}
	add := func(value jsondoc.Value, isDefinition bool) {
		if value.Text() == id {
			found.Places = append(found.Places, feature.Place{Range: value.Inside(), Definition: isDefinition})
		}
	}
	for program := range root.Get("programs").Items() {
		add(program.Get("id"), true)
	}
	for candidate := range root.Get("candidates").Items() {
		for mention := range candidate.Get("programs").Items() {
			add(mention, false)
		}
	}
	found.Rename = func(name string) (renaming feature.Renaming, err error) {
		switch {
		case Parse(doc.File).Damaged():
			return renaming, errors.New("mend the JSON first: until then, a mention of this program could be missed")
		case name == "":
			return renaming, errors.New("a program's id cannot be empty")
		case name != id && programsByID(root)[name].Exists():
			return renaming, fmt.Errorf("another program has the id %q", name)
		}
		quoted := jsondoc.Quote(name)
		for _, place := range found.Places {
			renaming.Edits = append(renaming.Edits, diag.Edit{Range: place.Range, NewText: quoted[1 : len(quoted)-1]})
		}
		return renaming, nil
	}
	return found
}

// Links lead from each path to its file, and from a function's name to its declaration.
func (*Language) Links(_ context.Context, doc feature.Document) []feature.Link {
	f := openFiles(doc)
	if f == nil {
		return nil
	}
	defer f.close()
	root := Parse(doc.File).Root()
	paths := append(specrules.Paths(requestOf(doc.File)), root.Get("synthesis_profile").Get("spec_path"))
	for input := range root.Get("inputs").Items() {
		paths = slices.AppendSeq(paths, input.Get("paths").Items())
	}
	links := functionLinks(f, root)
	for _, value := range paths {
		if target := f.locate(value.Text()); target != "" {
			links = append(links, feature.Link{Range: value.Inside(), Path: target})
		}
	}
	slices.SortFunc(links, func(a, b feature.Link) int { return cmp.Compare(a.Range.Start, b.Range.Start) })
	return links
}

func functionLinks(f *files, root jsondoc.Value) []feature.Link {
	var links []feature.Link
	declared := map[string]map[string]int{} // the offset of each function, by file
	for program := range root.Get("programs").Items() {
		for operation := range program.Get("operations").Items() {
			name, file := operation.Get("function"), operation.Get("path").Text()
			if !name.Exists() {
				continue
			}
			if declared[file] == nil {
				declared[file] = map[string]int{}
				content, _ := f.read(file)
				for _, function := range godecl.Functions(content) {
					declared[file][function.Name] = function.Range.Start
				}
			}
			if offset, found := declared[file][name.Text()]; found {
				links = append(links, feature.Link{Range: name.Inside(), Path: f.locate(file), Offset: offset})
			}
		}
	}
	return links
}
