package project

import "slices"

// Load reads the contract that has a layout.
func Load(source Source, layout *Layout) *Contract {
	folder := layout.Folder
	return keep(source, "contract "+folder, func(source Source) *Contract {
		l := loader{source, LayoutIn(source, folder)}
		c := &Contract{Layout: l.Layout, ModelFiles: l.all(l.Models, NewFile), RuleFiles: l.all(l.Rules, NewFile)}
		l.addLoose(c)
		c.Tests = l.all(l.Tests, Plain)
		c.Log, c.State = l.log(), l.state()
		c.Strays = l.strayFiles(c.State)
		l.addSources(c)
		c.byPath = map[string]*File{}
		for _, file := range slices.Concat(c.Files(), c.Tests) {
			c.byPath[file.Path] = file
		}
		return c
	})
}

// Of reads the contract of a Modality file, which is always among its files. A file that no folder takes in stands alone.
func Of(source Source, path string) *Contract {
	l := loader{source, LayoutOf(source, path)}
	if !l.IsLoose() {
		if whole := Load(source, l.Layout); whole.FileAt(path) != nil {
			return whole
		}
	}
	c := Alone(l.read(path, NewFile))
	c.Layout = l.Layout
	l.addSources(c)
	return c
}

// Alone returns the contract that is just one file.
func Alone(file *File) *Contract {
	return &Contract{RuleFiles: []*File{file}, Layout: &Layout{}, StandsAlone: true}
}

// loader reads the files of one folder.
type loader struct {
	source Source
	*Layout
}

// read stands an empty file in for one that cannot be read, so that it is not passed over in silence.
func (l loader) read(path string, as func(Identity, Text) *File) *File {
	text, err := l.source.Read(path)
	if err != nil {
		unread := Plain(l.identify(path), NewText(""))
		unread.Unread = err
		return unread
	}
	return as(l.identify(path), text)
}

func (l loader) all(paths []string, as func(Identity, Text) *File) (files []*File) {
	for _, path := range paths {
		files = append(files, l.read(path, as))
	}
	return files
}

// addLoose adds the files beside rules/ and model/ that belong to the contract. One with a model of its own, or none to
// be checked on, stands alone: a folder of unrelated files is no contract.
func (l loader) addLoose(c *Contract) {
	if !l.IsLoose() && len(l.Models) == 0 {
		return
	}
	for _, file := range l.all(l.Loose, NewFile) {
		switch {
		case len(file.Models()) == 0:
			c.RuleFiles = append(c.RuleFiles, file)
		case l.IsLoose():
			c.ModelFiles = append(c.ModelFiles, file)
		}
	}
}

func (l loader) addSources(c *Contract) {
	c.Sources = map[string]*File{}
	paired := map[string]bool{}
	for _, file := range c.WithRules() {
		if path := l.SourceOf(file.Path); path != "" {
			c.Sources[file.Path], paired[path] = l.read(path, Plain), true
		}
	}
	if !c.StandsAlone {
		c.Shared = l.all(only(l.Sources, func(path string) bool { return !paired[path] }), Plain)
	}
}

func (l loader) strayFiles(state *State) (strays []Stray) {
	for _, path := range l.strays {
		strays = append(strays, Stray{Name: l.Name(path)})
	}
	for _, path := range l.scratch {
		strays = append(strays, Stray{Name: l.Name(path), Scratch: true})
	}
	if state != nil {
		strays = append(strays, state.strays...)
	}
	return strays
}
