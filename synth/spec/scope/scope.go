// Package scope works out which files of a workspace a request captures. A run, an apply and the editor all ask it,
// so they cannot disagree.
package scope

import (
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/synthls/synthls/internal/base/disk"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/sorted"
)

// Scope is a request's lists of clean paths.
type Scope struct {
	Source, Mutation, Oracle, Tests, Exclude, Dependencies []string

	Read []string // the single files that scenarios, constraints and validators name
	// Open is true of an evaluation, whose mutation paths may be folders, globs, and files that do not exist yet.
	Open bool
}

// Files are what a request captures. The lists are sorted, and a file that two of them take in is in both.
type Files struct {
	Source, Oracle, Tests []string

	Real         map[string]string // the path without links, for each file that is reached through one
	Links        map[string]string // the target of each link
	Folders      []string
	Dependencies []string // the files and folders that dependency_paths names
}

// Listed returns, sorted, each file that one of the lists takes in.
func (f Files) Listed() []string { return sorted.Set(f.Source, f.Oracle, f.Tests) }

// All is Listed with the files that captured links lead to.
func (f Files) All() []string { return sorted.Set(slices.AppendSeq(f.Listed(), maps.Values(f.Real))) }

// Problem is an entry that a run would refuse.
type Problem struct {
	List  string // the key of the list that has it; empty for one of Read
	Entry string
	Cause *pathset.Error
}

// List lists the files. Folders and globs pass over each file or folder for which ignored, if set, is true.
func (s Scope) List(workspace fs.FS, ignored func(name string) bool) (Files, []Problem) {
	rules := s.Rules()
	l := listing{Scope: s, workspace: workspace, rules: rules,
		files:    Files{Real: map[string]string{}, Links: map[string]string{}},
		passOver: func(name string) bool { return rules.PassesOver(name) || ignored != nil && ignored(name) }}
	l.files.Source = l.list("source_paths", s.Source, func(entry string) bool { return s.Open && rules.Mutation.Covers(entry) })
	l.files.Oracle = l.list("oracle_paths", s.Oracle, func(string) bool { return false })
	l.files.Tests = l.list("test_paths", s.Tests, func(string) bool { return true })
	l.takeNamed()
	l.dropOtherSpellings()
	l.findDependencies()
	l.files.Folders = sorted.Set(l.files.Folders)
	return l.files, l.problems
}

type listing struct {
	Scope
	workspace fs.FS
	passOver  func(string) bool
	rules     Rules

	files    Files
	problems []Problem
}

func (l *listing) refuse(list, entry string, cause *pathset.Error) {
	l.problems = append(l.problems, Problem{list, entry, cause})
}

// list lets an entry take in nothing if a candidate may yet create it.
func (l *listing) list(name string, entries []string, mayBeCreated func(entry string) bool) []string {
	found := pathset.List(l.workspace, entries, l.passOver)
	for _, entry := range entries {
		if cause := found.Problems[entry]; cause != nil && (cause.Code != pathset.CodeMissing || !mayBeCreated(entry)) {
			l.refuse(name, entry, cause)
		}
	}
	l.keepLayout(found)
	return found.Files
}

func (l *listing) keepLayout(found pathset.Listing) {
	maps.Copy(l.files.Real, found.Real)
	maps.Copy(l.files.Links, found.Links)
	l.files.Folders = append(l.files.Folders, found.Folders...)
}

// takeNamed checks the single files that the request names, and takes in any that a folder or glob passed over.
func (l *listing) takeNamed() {
	captured := l.files.All()
	take := func(list, file string, mayBeAbsent bool) {
		if _, found := slices.BinarySearch(captured, file); found {
			return
		}
		switch info, err := fs.Stat(l.workspace, file); {
		case mayBeAbsent && (err != nil || info.IsDir()):
		case err != nil:
			l.refuse(list, file, pathset.Unreachable(l.workspace, file, err))
		case !info.Mode().IsRegular():
			l.refuse(list, file, pathset.Problem("not-a-file", "%q must name one regular file", file))
		case l.rules.Source.Covers(file):
			l.files.Source = append(l.files.Source, file)
			l.keepLayout(pathset.List(l.workspace, []string{file}, nil))
		case l.rules.Oracle.Covers(file):
			l.files.Oracle = append(l.files.Oracle, file)
			l.keepLayout(pathset.List(l.workspace, []string{file}, nil))
		case !mayBeAbsent:
			l.refuse(list, file, pathset.Problem("not-captured",
				"%q is not among the captured files; list it in source_paths by this name", file))
		}
	}
	for _, file := range l.Mutation {
		take("mutation_paths", file, l.Open)
		// Under its other name it could be an oracle.
		if direct, linked := l.files.Real[file]; linked && !l.Open {
			l.refuse("mutation_paths", file, pathset.Problem("not-a-file",
				"%q is a symlink, or lies behind one; name the file that may change by its real path, %q", file, direct))
		}
	}
	for _, file := range l.Read {
		take("", file, false)
	}
	for _, file := range l.files.Oracle {
		if direct, linked := l.files.Real[file]; linked && !l.Open && l.rules.Mutation.Covers(direct) {
			l.refuse("mutation_paths", direct, pathset.Problem("mutable-oracle",
				"the mutation path %q and the oracle %q are one file; capture it under one name", direct, file))
		}
	}
	l.files.Source, l.files.Oracle = sorted.Set(l.files.Source), sorted.Set(l.files.Oracle)
}

// dropOtherSpellings keeps each file under the name that its folder lists. A candidate may be about to rename Util.txt
// to util.txt, and a disk that ignores case already answers to both.
func (l *listing) dropOtherSpellings() {
	listed, spellings := l.files.Listed(), map[string]int{}
	for _, file := range listed {
		spellings[disk.Fold(file)]++
	}
	if len(spellings) == len(listed) {
		return
	}
	folders := map[string]map[string]bool{}
	isListed := func(name string) bool {
		folder := path.Dir(name)
		if folders[folder] == nil {
			folders[folder] = map[string]bool{}
			entries, _ := fs.ReadDir(l.workspace, folder) // the file was found in it
			for _, entry := range entries {
				folders[folder][entry.Name()] = true
			}
		}
		return folders[folder][path.Base(name)]
	}
	isOther := func(file string) bool {
		for name := file; name != "." && spellings[disk.Fold(file)] > 1; name = path.Dir(name) {
			if !isListed(name) {
				return true
			}
		}
		return false
	}
	for _, list := range []*[]string{&l.files.Source, &l.files.Oracle, &l.files.Tests} {
		*list = slices.DeleteFunc(*list, isOther)
	}
}

// findDependencies never looks inside one, since it may hold very many files.
func (l *listing) findDependencies() {
	var globs, found []string
	for _, entry := range l.Dependencies {
		if _, err := fs.Lstat(l.workspace, entry); err == nil {
			found = append(found, entry)
		} else if pathset.IsGlob(entry) {
			globs = append(globs, entry)
		} else {
			l.refuse("dependency_paths", entry, pathset.Unreachable(l.workspace, entry, err))
		}
	}
	wanted := pathset.NewSet(l.Dependencies)
	pathset.List(l.workspace, globs, func(name string) bool {
		matches := wanted.Matches(name)
		if matches {
			found = append(found, name)
		}
		return matches
	})
	l.files.Dependencies = pathset.Outermost(found)
	for _, file := range l.files.Listed() {
		if dependency := pathset.Holder(l.files.Dependencies, file); dependency != "" {
			for entry := range wanted.Covering(dependency) {
				l.refuse("dependency_paths", entry, pathset.Problem("captured-dependency",
					"%q is captured, and also lies in the dependency %q, which is not; choose one", file, dependency))
				return
			}
		}
	}
}

// caches are rewritten by the very checks that read them, and a folder outside git has no file that says to ignore them.
var caches = []string{"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"}

// Rules answer for one path, which need not exist, what a scope's lists say of it.
type Rules struct {
	Source, Mutation, Oracle, Tests *pathset.Set

	leftOut *pathset.Set
}

// Rules indexes the lists.
func (s Scope) Rules() Rules {
	return Rules{pathset.NewSet(s.Source), pathset.NewSet(s.Mutation), pathset.NewSet(s.Oracle), pathset.NewSet(s.Tests),
		pathset.NewSet(slices.Concat(s.Exclude, s.Dependencies))}
}

// PassesOver reports whether folders and globs leave out a file or folder, whatever git says.
func (r Rules) PassesOver(name string) bool {
	return slices.Contains(caches, path.Base(name)) || r.leftOut.Matches(name)
}

// TakesIn reports whether a file would be captured if it were there.
func (r Rules) TakesIn(file string) bool {
	for name := file; name != "."; name = path.Dir(name) {
		if r.PassesOver(name) {
			return false
		}
	}
	return r.Source.Covers(file) || r.Oracle.Covers(file) || r.Tests.Covers(file)
}
