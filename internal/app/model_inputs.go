package app

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/review"
)

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// modelInputs turns the paths that a user typed into a contract, whose files it names as the user would.
type modelInputs struct {
	source project.Source
	// loaded has the contract of each path.
	loaded []*project.Contract
	typed  map[string]string // the files that were named, by their absolute paths
	folder string            // the last that was named
}

func newModelInputs(snapshot *workspace.Snapshot) *modelInputs {
	return &modelInputs{source: modality.Source(snapshot), typed: map[string]string{}}
}

// load returns the contract in a folder, or else that of a file together with that file.
func (in *modelInputs) load(path string) (contract *project.Contract, file *project.File, err error) {
	absolute := FromCurrentFolder(path)
	if isFolder(path) {
		contract, in.folder = project.Load(in.source, project.LayoutAt(in.source, absolute)), path
		if len(contract.Files()) == 0 && !isFolder(filepath.Join(contract.Layout.Folder, project.LogFolder)) {
			return nil, nil, fmt.Errorf("%s holds no contract: there is no .modality file in it, or under its rules/ or model/", path)
		}
	} else {
		contract, in.typed[absolute] = project.Of(in.source, absolute), path
		file = contract.FileAt(absolute)
		if file.Unread != nil {
			return nil, nil, file.Unread
		}
	}
	in.loaded = append(in.loaded, contract)
	return contract, file, nil
}

// choose returns a contract of a model file, unless that is "", and of the rules at some paths. A folder stands for all
// the rules of its contract, and brings their source texts. The log, state and tests are those of the first path.
func (in *modelInputs) choose(model string, rulePaths []string) (*project.Contract, error) {
	var models, rules, shared []*project.File
	sources, taken := map[string]*project.File{}, map[string]bool{}
	take := func(into *[]*project.File, files ...*project.File) {
		for _, file := range files {
			if target := pathset.Real(file.Path); !taken[target] {
				*into, taken[target] = append(*into, file), true
			}
		}
	}
	if model != "" { // first, so that naming it as a rule file too changes nothing
		_, file, err := in.load(model)
		if err != nil {
			return nil, err
		}
		take(&models, file)
	}
	for _, path := range rulePaths {
		contract, file, err := in.load(path)
		switch {
		case err != nil:
			return nil, err
		case file != nil:
			take(&rules, file)
		case contract.WithRules() == nil:
			return nil, fmt.Errorf("%s has no rule or formula", path)
		default:
			take(&rules, contract.WithRules()...)
			take(&shared, contract.Shared...)
			maps.Copy(sources, contract.Sources)
		}
	}
	chosen := in.loaded[0].Choose(models, rules)
	chosen.Sources, chosen.Shared = sources, shared
	return chosen, nil
}

// name spells an absolute path as the user spelt that file, or its folder.
func (in *modelInputs) name(path string) string {
	if typed, named := in.typed[path]; named {
		path = filepath.Clean(typed)
	} else if relative, err := filepath.Rel(FromCurrentFolder(in.folder), path); err == nil && !filepath.IsAbs(in.folder) {
		path = filepath.Join(in.folder, relative)
	}
	return filepath.ToSlash(path)
}

// chosenTheory returns the theory of a name that a user gave, or the configured one if that is "".
func (a *App) chosenTheory(name string) (check.Theory, error) {
	return check.ParseTheory(cmp.Or(name, a.Config().ModalityTheory))
}

// name returns what the report and the bundle call the file at an absolute path.
func (j *reviewJob) name(path string) string {
	if j.paired {
		return j.app.shortName(path)
	}
	return j.in.name(path)
}

func (j *reviewJob) named(file *project.File) *project.File {
	if file.Path == "" {
		return file
	}
	return file.Named(j.name(file.Path))
}

// link returns the way from the bundle to an absolute path.
func (j *reviewJob) link(path string) string {
	link, _ := filepath.Rel(filepath.Dir(FromCurrentFolder(j.Bundle)), path) // there is none to another drive
	return filepath.ToSlash(link)
}

// describe says how the bundle names an output, and where it finds it.
func (j *reviewJob) describe(path string) review.File {
	j.in.typed[FromCurrentFolder(path)] = path
	return review.File{Name: j.name(FromCurrentFolder(path)), Link: j.link(FromCurrentFolder(path))}
}

// subject adds to a contract the theory, the source text that was named, and the files that are left out.
func (j *reviewJob) subject(contract *project.Contract, at string) (subject review.Subject, err error) {
	subject = review.Subject{Contract: contract.Map(j.named), At: at, Configured: j.Theory == "", Link: j.link}
	subject.Theory, err = j.app.chosenTheory(j.Theory)
	if err != nil {
		return subject, err
	}
	subject.Source, err = j.namedSource()
	if err != nil {
		return subject, err
	}
	j.noteInputs(contract, subject.Source)
	j.addLeftOut(&subject, contract)
	return subject, nil
}

func (j *reviewJob) namedSource() (*project.File, error) {
	switch {
	case j.SourceText != nil:
		return project.Plain(project.Identity{Name: "--source-text"}, project.NewText(*j.SourceText)), nil
	case j.SourceFile != "":
		identity := project.Identity{Name: filepath.ToSlash(filepath.Clean(j.SourceFile)), Path: FromCurrentFolder(j.SourceFile)}
		text, err := j.in.source.Read(identity.Path)
		if err != nil {
			return nil, err
		}
		return project.Plain(identity, text), nil
	}
	return nil, nil
}

func (j *reviewJob) noteInputs(contract *project.Contract, source *project.File) {
	inputs := slices.Concat(contract.Files(), contract.Tests)
	if source != nil {
		inputs = append(inputs, source)
	} else {
		for _, file := range contract.Files() {
			inputs = append(inputs, contract.Sources[file.Path])
		}
		inputs = append(inputs, contract.Shared...)
	}
	j.inputs = map[string]bool{}
	for _, file := range inputs {
		if file != nil && file.Path != "" {
			j.inputs[file.Path] = true
		}
	}
	j.realInputs = sync.OnceValue(func() map[string]bool {
		targets := map[string]bool{}
		for path := range j.inputs {
			targets[pathset.Real(path)] = true
		}
		return targets
	})
}

// isInput takes an absolute path, and sees through links.
func (j *reviewJob) isInput(path string) bool {
	return j.inputs[path] || j.realInputs()[pathset.Real(path)]
}

// addLeftOut names the files that belong with those under review and are not among them.
func (j *reviewJob) addLeftOut(subject *review.Subject, reviewed *project.Contract) {
	rules, neighbours, met := map[string]bool{}, map[string]bool{}, map[*project.Contract]bool{}
	note := func(into map[string]bool, files []*project.File) {
		for _, file := range files {
			into[file.Path] = true
		}
	}
	for _, contract := range j.in.loaded {
		if met[contract] {
			continue
		}
		met[contract] = true
		note(rules, contract.WithRules())
		note(neighbours, contract.Shared)
		if !contract.StandsAlone {
			for _, path := range contract.Layout.Attachments {
				neighbours[path] = true
			}
		}
		for _, file := range reviewed.Files() {
			if contract.FileAt(file.Path) == file {
				note(neighbours, contract.PairedWith(file))
			}
		}
	}
	maps.DeleteFunc(neighbours, func(path string, _ bool) bool { return rules[path] })
	subject.OtherRules, subject.Neighbours = j.leftOut(rules), j.leftOut(neighbours)
}

func (j *reviewJob) leftOut(paths map[string]bool) (files []review.File) {
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		if !j.isInput(path) {
			files = append(files, review.File{Name: j.app.shortName(path), Link: j.link(path)})
		}
	}
	return files
}

// shortName returns a path relative to the root if it lies inside.
func (a *App) shortName(path string) string {
	if relative, inside := a.Relative(path); inside {
		return relative
	}
	return path
}
