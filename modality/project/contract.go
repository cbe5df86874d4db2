// Package project loads a Modality contract: its rules, models, source texts, state/, log and tests. There is one loader,
// over any [Source] of files, so the editor, the command line, review bundles and the modality validator all start from
// the same value.
package project

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// Contract is the files that are judged together. Nobody may change one that has been loaded: its methods return copies.
type Contract struct {
	// The rules of both lists accumulate.
	RuleFiles, ModelFiles []*File
	// Tests are the *.test.json files.
	Tests []*File
	// Sources has the text that each rule file was written from, by that file's Path. Shared are those of all the rules.
	Sources map[string]*File
	Shared  []*File
	// Log and State are nil if the contract has no .contract/ or state/ folder.
	Log    *Log
	State  *State
	Strays []Stray

	// Layout is that of the folder which the files are in. It is nil for a contract that was not loaded.
	Layout *Layout
	// StandsAlone says that the contract is one file, to which the rest of its folder means nothing.
	StandsAlone bool
	// Chosen says that the user named these files, so each formula is checked on each of ModelFiles, and on nothing else.
	// Otherwise files pair by name.
	Chosen bool
	// Whole is the folder's contract, if this is only a part of it.
	Whole *Contract

	byPath map[string]*File // nil in a copy
}

// Stray is a file under rules/ or state/ that is read as neither a rule nor data.
type Stray struct {
	Name string
	// Scratch says that it is an editor's, and so comes and goes while one types.
	Scratch bool
}

// Files returns the contract's Modality files, models first.
func (c *Contract) Files() []*File { return slices.Concat(c.ModelFiles, c.RuleFiles) }

// FileAt returns the Modality file or test file with a Path, or nil.
func (c *Contract) FileAt(path string) *File {
	if c.byPath != nil {
		return c.byPath[path]
	}
	for _, files := range [][]*File{c.ModelFiles, c.RuleFiles, c.Tests} {
		if i := slices.IndexFunc(files, func(file *File) bool { return file.Path == path }); i >= 0 {
			return files[i]
		}
	}
	return nil
}

// WithRules returns the files that have a formula, or an error that may hide one.
func (c *Contract) WithRules() (files []*File) {
	for i, file := range c.Files() {
		if len(file.Tree.Formulas) > 0 || i >= len(c.ModelFiles) && file.Refusal() != nil {
			files = append(files, file)
		}
	}
	return files
}

// Refusal returns the errors of the first Modality file that has any.
func (c *Contract) Refusal() error {
	for _, file := range c.Files() {
		if err := file.Refusal(); err != nil {
			return err
		}
	}
	return nil
}

// Folder returns the contract of the whole folder, or nil if there is none.
func (c *Contract) Folder() *Contract {
	switch {
	case c.Whole != nil:
		return c.Whole
	case c.Layout == nil || c.StandsAlone:
		return nil
	}
	return c
}

func (c *Contract) copy() *Contract {
	other := *c
	other.byPath = nil
	return &other
}

// Map returns the contract with each of its Modality files, tests and source texts passed through a function.
func (c *Contract) Map(change func(*File) *File) *Contract {
	all := func(files []*File) []*File {
		changed := slices.Clone(files)
		for i, file := range files {
			changed[i] = change(file)
		}
		return changed
	}
	mapped := c.copy()
	mapped.RuleFiles, mapped.ModelFiles, mapped.Tests, mapped.Shared = all(c.RuleFiles), all(c.ModelFiles), all(c.Tests), all(c.Shared)
	mapped.Sources = maps.Clone(c.Sources)
	for rule, source := range c.Sources {
		mapped.Sources[rule] = change(source)
	}
	if c.Whole != nil {
		mapped.Whole = c.Whole.Map(change)
	}
	return mapped
}

// Replace returns the contract with another version of one of its files.
func (c *Contract) Replace(old, edited *File) *Contract {
	return c.Map(func(file *File) *File {
		if file == old || file.Path != "" && file.Path == old.Path {
			return edited
		}
		return file
	})
}

// Part returns a contract of some models and rules, which need not be this one's, with this one's log and state. It keeps
// the tests if they are about one of the models.
func (c *Contract) Part(models, rules []*File) *Contract {
	part := c.copy()
	part.ModelFiles, part.RuleFiles, part.Whole = models, rules, c.Folder()
	governing, _, err := c.Governing()
	if err != nil || !slices.ContainsFunc(models, func(model *File) bool { return model.Path == governing.Path }) {
		part.Tests = nil
	}
	return part
}

// Choose is Part for files that a user has named.
func (c *Contract) Choose(models, rules []*File) *Contract {
	part := c.Part(models, rules)
	part.Chosen = true
	return part
}

// Governing returns the model that commits are judged by: the first of model/default, or of the only file with one.
func (c *Contract) Governing() (*File, *syntax.Model, error) {
	files := slices.DeleteFunc(slices.Clone(c.ModelFiles), func(file *File) bool { return file.Stem != "default" })
	if len(files) == 0 {
		files = c.ModelFiles
	}
	if len(files) == 0 {
		files = slices.DeleteFunc(c.Files(), func(file *File) bool { return len(file.Models()) == 0 })
	}
	switch {
	case len(files) == 0:
		return nil, nil, errors.New("the contract has no model")
	case len(files) > 1:
		return nil, nil, errors.New("the contract has several models; name the one that governs model/default.modality")
	case files[0].Refusal() != nil || len(files[0].Models()) == 0:
		return nil, nil, fmt.Errorf("%s holds no model that can be read", files[0].Name)
	}
	return files[0], files[0].Models()[0], nil
}

// Pairing returns a function that gives the files on whose models the rules of a file are checked.
func (c *Contract) Pairing() func(*File) []*File {
	byStem := map[string][]*File{}
	for _, model := range c.ModelFiles {
		byStem[model.Stem] = append(byStem[model.Stem], model)
	}
	return func(file *File) (found []*File) {
		if c.Chosen {
			return c.ModelFiles
		}
		if len(file.Tree.Models) > 0 && file.Logged == nil {
			found = append(found, file)
		}
		for _, model := range slices.Concat(byStem[file.Stem], byStem[path.Base(file.Stem)], byStem["default"]) {
			if model != file && !slices.Contains(found, model) {
				found = append(found, model)
			}
		}
		if found != nil {
			return found
		}
		if others := c.OtherModels(file); len(others) == 1 {
			return others
		}
		return nil
	}
}

// ModelsOf is Pairing for one file.
func (c *Contract) ModelsOf(file *File) []*File { return c.Pairing()(file) }

// PairedWith returns the source text and the model files of one of the contract's rule files.
func (c *Contract) PairedWith(file *File) []*File {
	if source := c.Sources[file.Path]; source != nil {
		return append([]*File{source}, c.ModelsOf(file)...)
	}
	return c.ModelsOf(file)
}

// OtherModels returns the model files apart from one.
func (c *Contract) OtherModels(file *File) []*File {
	return slices.DeleteFunc(slices.Clone(c.ModelFiles), func(model *File) bool { return model == file })
}

// RulesOf returns the other files that have rules for the models of a file.
func (c *Contract) RulesOf(model *File) []*File {
	if !slices.Contains(c.ModelFiles, model) {
		return nil
	}
	modelsOf := c.Pairing()
	return slices.DeleteFunc(c.Files(), func(file *File) bool {
		return file == model || file.Logged != nil || !file.HasRules() || !slices.Contains(modelsOf(file), model)
	})
}

// Sketch says that a contract uses an action that is no commit method, so that no network could run it as it stands.
type Sketch struct {
	Action syntax.Label // the first such
	File   *File
	// BySlips says that every such action is one slip away from a method.
	BySlips bool
}

func (s *Sketch) String() string {
	return fmt.Sprintf("This contract is a sketch: %s is no commit method, so `modal commit` could not run it.", s.Action.Name.Text)
}

// Sketch returns nil for a contract that a network could run, and for one with a log, which a network has run.
func (c *Contract) Sketch() (sketch *Sketch) {
	if c.Log != nil {
		return nil
	}
	for _, file := range c.Files() {
		for label := range file.Labels() {
			switch {
			case !IsMadeUp(label):
			case MethodMeantBy(label.Name.Text) == "":
				return &Sketch{Action: label, File: file}
			case sketch == nil:
				sketch = &Sketch{Action: label, File: file, BySlips: true}
			}
		}
	}
	return sketch
}

// IsMadeUp reports whether a label is an action that Modality does not know.
func IsMadeUp(label syntax.Label) bool {
	if len(label.Args) > 0 {
		return false
	}
	_, known := predicate.Lookup(label.Name.Text)
	return !known
}

// MethodMeantBy returns the commit method that a name is one slip away from, or "".
func MethodMeantBy(name string) string {
	for entry := range predicate.All() {
		if entry.Method && text.IsSlip(name, entry.Name) {
			return entry.Name
		}
	}
	return ""
}
