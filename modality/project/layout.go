package project

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// LogFolder is where `modal` keeps a contract's commits.
const LogFolder = ".contract"

// IsModality reports whether a path has the extension of Modality files, in any letter case.
func IsModality(path string) bool { return strings.EqualFold(filepath.Ext(path), ".modality") }

// IsProse reports whether a path has the extension of a plain or Markdown text.
func IsProse(path string) bool {
	return slices.Contains([]string{".txt", ".md", ".markdown"}, strings.ToLower(filepath.Ext(path)))
}

// IsTestFile reports whether a path is named like the tests of a contract.
func IsTestFile(path string) bool { return strings.HasSuffix(strings.ToLower(path), ".test.json") }

// InLog reports whether a path is spelt as one in a commit log. Some file systems ignore letter case.
func InLog(path string) bool {
	return slices.Contains(strings.Split(strings.ToLower(path), string(filepath.Separator)), LogFolder)
}

// IsPassedOver reports whether a name is that of a hidden file or folder, or of a folder of dependencies.
func IsPassedOver(name string) bool { return strings.HasPrefix(name, ".") || name == "node_modules" }

// role is what a subfolder of a contract holds.
type role string

const (
	rulesRole   role = "rules"
	modelRole   role = "model"
	sourceRole  role = "source"
	reviewRole  role = "review"
	stateRole   role = "state"
	repostsRole role = "reposts"
	testsRole   role = "tests"
)

func roleOf(folder string) role {
	switch name := role(strings.ToLower(filepath.Base(folder))); name {
	case "models":
		return modelRole
	case rulesRole, modelRole, sourceRole, reviewRole, stateRole, repostsRole, testsRole:
		return name
	}
	return ""
}

func hasRoles(source Source, folder string, roles ...role) bool {
	_, subfolders := source.List(folder)
	return !slices.ContainsFunc(roles, func(wanted role) bool {
		return !slices.ContainsFunc(subfolders, func(subfolder string) bool { return roleOf(subfolder) == wanted })
	})
}

// Layout lists the files of a contract's folder, without reading them. The lists are shared: none may be changed.
type Layout struct {
	Folder string
	// Rules and Models are the .modality files at any depth under rules/ and model/. Loose ones lie in Folder itself.
	Rules, Models, Loose []string
	// Sources are the texts under source/, and Attachments its other files, such as a PDF.
	Sources, Attachments []string
	// Tests are the *.test.json files in Folder, and under tests/ and model/.
	Tests []string

	strays, scratch []string            // under rules/
	folders         map[role]string     // as they are spelt on disk
	texts           map[string]string   // the paths of possible source texts, by stem or textKey
	partners        map[string][]string // the Modality files that have a file for their source text or bundle
}

// LayoutOf returns the layout of the contract that a file lies in, whether or not the file exists or is a part of it.
func LayoutOf(source Source, path string) *Layout {
	folder := filepath.Dir(path)
	if IsTestFile(path) {
		return LayoutIn(source, folderOfTests(source, folder))
	}
	if !IsModality(path) {
		if holder, found := folderOfRecords(source, folder); found {
			return LayoutIn(source, holder)
		}
	}
	return LayoutIn(source, contractFolder(source, folder))
}

// LayoutAt returns the layout that a user means by naming a folder: its own, or that of the contract that it is a part of.
func LayoutAt(source Source, folder string) *Layout {
	if roleOf(folder) == "" || hasRoles(source, folder, rulesRole) {
		return LayoutIn(source, folder)
	}
	if holder := filepath.Dir(folder); hasRoles(source, holder, modelRole) && !source.IsRoot(folder) {
		return LayoutIn(source, holder)
	}
	return LayoutIn(source, contractFolder(source, folder))
}

// contractFolder finds the contract of the files in a folder. Folders such as rules/model/ make that ambiguous, so
// the nearest one that has both rules and models wins, and otherwise the nearest that has rules.
func contractFolder(source Source, folder string) string {
	var withRules string
	for inner := folder; inner != filepath.Dir(inner) && !source.IsRoot(inner); inner = filepath.Dir(inner) {
		role := roleOf(inner)
		if inner == folder && role == "" && hasRoles(source, folder, modelRole, rulesRole) {
			return folder
		}
		if role != "" && hasRoles(source, filepath.Dir(inner), modelRole, rulesRole) {
			return filepath.Dir(inner)
		}
		if role == rulesRole && withRules == "" {
			withRules = filepath.Dir(inner)
		}
	}
	switch role := roleOf(folder); {
	case withRules != "":
		return withRules
	case role != "" && role != testsRole && !holdsRecords(folder) && !hasRoles(source, folder, modelRole):
		return filepath.Dir(folder)
	}
	return folder
}

// folderOfTests returns the folder that holds the tests/ above a folder, or else the folder itself.
func folderOfTests(source Source, folder string) string {
	for inner := folder; inner != filepath.Dir(inner) && !source.IsRoot(inner) && !hasRoles(source, inner, modelRole); inner = filepath.Dir(inner) {
		if roleOf(inner) == testsRole {
			return filepath.Dir(inner)
		}
	}
	return folder
}

// folderOfRecords returns the contract whose state/, reposts/ or log a folder is in.
func folderOfRecords(source Source, folder string) (string, bool) {
	for inner := folder; inner != filepath.Dir(inner) && !source.IsRoot(inner); inner = filepath.Dir(inner) {
		if holdsRecords(inner) && !LayoutIn(source, filepath.Dir(inner)).IsEmpty() {
			return filepath.Dir(inner), true
		}
	}
	return "", false
}

func holdsRecords(folder string) bool {
	return roleOf(folder) == stateRole || roleOf(folder) == repostsRole || filepath.Base(folder) == LogFolder
}

// LayoutIn returns the layout of the contract whose folder is given.
func LayoutIn(source Source, folder string) *Layout {
	return keep(source, "layout "+folder, func(source Source) *Layout {
		l := &Layout{Folder: folder, folders: map[role]string{}, texts: map[string]string{}, partners: map[string][]string{}}
		files, subfolders := source.List(folder)
		visible := only(files, func(file string) bool { return !IsPassedOver(filepath.Base(file)) && !source.IsScratch(file) })
		l.Loose, l.Tests = only(visible, IsModality), only(visible, IsTestFile)
		l.noteTexts(visible)
		for _, subfolder := range subfolders {
			l.addFolder(source, subfolder)
		}
		for _, file := range slices.Concat(l.Rules, l.Loose) {
			for _, partner := range []string{l.SourceOf(file), l.BundleOf(file)} {
				l.partners[partner] = append(l.partners[partner], file)
			}
		}
		return l
	})
}

func (l *Layout) addFolder(source Source, folder string) {
	role := roleOf(folder)
	// Of two spellings, `modal` reads the one in lower case. The other could be a decoy that hides a change.
	if role != "" && (l.folders[role] == "" || filepath.Base(folder) == string(role)) {
		l.folders[role] = folder
	}
	switch role {
	case rulesRole:
		found := walkAll(source, folder)
		l.Rules = append(l.Rules, only(found.files, IsModality)...)
		l.strays = append(l.strays, only(found.files, func(file string) bool { return !IsModality(file) })...)
		l.scratch = append(l.scratch, found.scratch...)
		l.noteTexts(found.files)
	case modelRole:
		files := walk(source, folder, IsPassedOver).files
		l.Models = append(l.Models, only(files, IsModality)...)
		l.Tests = append(l.Tests, only(files, IsTestFile)...)
		l.noteTexts(files)
	case testsRole:
		l.Tests = append(l.Tests, only(walk(source, folder, IsPassedOver).files, IsTestFile)...)
	case sourceRole:
		for _, file := range walk(source, folder, IsPassedOver).files {
			if IsProse(file) {
				l.Sources, l.texts[l.stem(file)] = append(l.Sources, file), file
			} else {
				l.Attachments = append(l.Attachments, file)
			}
		}
	}
}

func only(paths []string, wanted func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !wanted(path) })
}

// noteTexts notes the files that may be the source text of a Modality file beside them.
func (l *Layout) noteTexts(files []string) {
	for _, file := range files {
		if strings.EqualFold(filepath.Ext(file), ".txt") {
			l.texts[textKey(file)] = file
		}
	}
}

// textKey begins with a character that no stem has.
func textKey(file string) string {
	return "\x00" + strings.ToLower(strings.TrimSuffix(file, filepath.Ext(file)))
}

// IsEmpty reports whether the folder has no Modality file, and so is no contract.
func (l *Layout) IsEmpty() bool { return len(l.Rules)+len(l.Models)+len(l.Loose) == 0 }

// IsLoose reports whether the folder has no file under rules/ or model/. Its own files are then one contract only when
// someone names the folder, or writes tests in it.
func (l *Layout) IsLoose() bool { return len(l.Rules)+len(l.Models) == 0 }

// HoldsRecord reports whether a path lies in the contract's state/, reposts/ or log.
func (l *Layout) HoldsRecord(path string) bool {
	top, _, _ := strings.Cut(l.Name(path), "/")
	return holdsRecords(top)
}

// stateFolders returns those of state/ and reposts/ that exist.
func (l *Layout) stateFolders() []string {
	return only([]string{l.folders[stateRole], l.folders[repostsRole]}, func(folder string) bool { return folder != "" })
}

// Extent returns slash paths within the folder that take in every file on which the outcome rests, or would if it were
// made. In them, "*" stands for the start of a name, and "**" for any folders.
func (l *Layout) Extent() []string {
	extent := []string{"*.modality", "*.test.json", LogFolder + "/**/*"}
	for holder, endings := range map[role][]string{
		rulesRole: {""}, stateRole: {""}, repostsRole: {""}, modelRole: {".modality", ".test.json"}, testsRole: {".test.json"},
	} {
		for _, ending := range endings {
			extent = append(extent, l.Name(l.output(holder, ""))+"/**/*"+ending)
		}
	}
	return extent
}

// HoldsRules reports whether a path lies in the contract's rules/.
func (l *Layout) HoldsRules(path string) bool {
	top, _, _ := strings.Cut(l.Name(path), "/")
	return roleOf(top) == rulesRole
}

// MayBeRecord reports, by its spelling alone, whether HoldsRecord could be true of a path.
func MayBeRecord(path string) bool {
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(path), "/"), holdsRecords)
}

// MayBeInRules reports, by its spelling alone, whether a path could lie in the rules/ of some contract.
func MayBeInRules(path string) bool {
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(path), "/"), func(name string) bool { return roleOf(name) == rulesRole })
}

// Name returns a file's slash path within the contract.
func (l *Layout) Name(file string) string {
	relative, err := filepath.Rel(l.Folder, file)
	if err != nil {
		return filepath.Base(file)
	}
	return filepath.ToSlash(relative)
}

// identify says how the contract knows a file.
func (l *Layout) identify(file string) Identity {
	identity := Identity{Name: l.Name(file), Path: file, Stem: l.stem(file)}
	switch top, inner, nested := strings.Cut(identity.Name, "/"); {
	case !nested:
	case roleOf(top) == rulesRole:
		identity.PostedAs = "/rules/" + inner
	case roleOf(top) == modelRole && identity.Stem == "default":
		identity.PostedAs = modelPath
	case roleOf(top) == stateRole:
		identity.PostedAs = "/" + inner
	case roleOf(top) == repostsRole:
		identity.PostedAs = "/reposts/" + inner
	}
	return identity
}

// stem returns the name by which a file pairs with others: X for rules/X.modality, in lower case.
func (l *Layout) stem(file string) string { return strings.ToLower(l.stemAsSpelt(file)) }

func (l *Layout) stemAsSpelt(file string) string {
	name := l.Name(file)
	if _, inner, nested := strings.Cut(name, "/"); nested {
		name = inner
	}
	return strings.TrimSuffix(name, path.Ext(name))
}

// SourceOf returns the source text of a rule file, or "".
func (l *Layout) SourceOf(rule string) string {
	if len(l.texts) == 0 {
		return ""
	}
	keys := []string{l.stem(rule), path.Base(l.stem(rule)), textKey(rule)}
	if subject, ok := strings.CutSuffix(textKey(rule), "-rule"); ok {
		keys = append(keys, subject+"-source")
	}
	for _, key := range keys {
		if source := l.texts[key]; source != "" {
			return source
		}
	}
	return ""
}

// RulesOf returns the Modality files whose source text or own bundle is the file at path.
func (l *Layout) RulesOf(path string) []string { return slices.Clip(l.partners[path]) }

// WitnessOf returns where a model that is synthesized for one rule file goes, whether or not it exists.
func (l *Layout) WitnessOf(rule string) string {
	return l.output(modelRole, l.stemAsSpelt(rule)+".modality")
}

// BundleOf returns where the review bundle of one rule file goes.
func (l *Layout) BundleOf(rule string) string { return l.output(reviewRole, l.stemAsSpelt(rule)+".md") }

// Witness returns where a model that is synthesized for all the rules goes.
func (l *Layout) Witness() string { return l.output(modelRole, "default.modality") }

// Bundle returns where the review bundle of the whole contract goes.
func (l *Layout) Bundle() string { return l.output(reviewRole, "contract.md") }

func (l *Layout) output(holder role, name string) string {
	if folder := l.folders[holder]; folder != "" {
		return filepath.Join(folder, filepath.FromSlash(name))
	}
	return filepath.Join(l.Folder, string(holder), filepath.FromSlash(name))
}
