package judge

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/base/pathset"
)

// Layout says which files of the workspace are tests.
type Layout struct {
	IsTest    func(path string) bool
	TestFiles []string // those that the workspace has
	// InlineTestFiles are its files of code for which [MayHoldTests] is true.
	InlineTestFiles []string
	// Scripts are the files that the checks' commands name.
	Scripts []string
	// Image returns a file of the workspace.
	Image func(path string) patch.Image
}

// configuration is the files that say how a project is built and tested.
var configuration = pathset.NewSet(strings.Fields(`
	**/{Makefile,makefile,GNUmakefile,justfile,Justfile,Rakefile,Taskfile.yml,meson.build,BUILD,BUILD.bazel,configure,configure.ac,Makefile.am}
	**/{CMakeLists.txt,CMakePresets.json} **/*.{mk,cmake,bzl,gradle,gradle.kts,csproj} **/{pom.xml,gradle.properties} **/.mvn/**
	**/{package.json,.npmrc,.babelrc,.nycrc,deno.json} **/tsconfig*.json **/*.config.{js,cjs,mjs,ts,mts,json} **/.mocharc.*
	**/{pyproject.toml,setup.cfg,setup.py,tox.ini,pytest.ini,.pytest.ini,noxfile.py,conftest.py,sitecustomize.py,.coveragerc}
	**/{Cargo.toml,build.rs,go.mod,go.work,.rspec,phpunit.xml,composer.json} **/.cargo/**`))

func isConfiguration(change patch.Change) bool { return configuration.Covers(change.Path) }

func configurationOf(changes []patch.Change) []string {
	return slices.DeleteFunc(patch.Paths(changes), func(name string) bool { return !configuration.Covers(name) })
}

// MayHoldTests reports whether a file of code may have tests in it too.
func MayHoldTests(name string) bool { return path.Ext(name) == ".rs" }

// Split parts changes into those to code and those to tests. A Rust file may be in both, each time with the other part
// as the workspace has it.
func (l Layout) Split(changes []patch.Change) (code, tests []patch.Change) {
	for _, change := range changes {
		switch {
		case l.IsTest(change.Path):
			tests = append(tests, change)
		case !MayHoldTests(change.Path) || change.Deleted || sameRustTests(change.Before, change.After):
			code = append(code, change)
		default:
			codePart, testPart := change, change
			codePart.After, testPart.After = withRustTests(change.After, change.Before), withRustTests(change.Before, change.After)
			tests = append(tests, testPart)
			if change.Created || !sameRustCode(change.Before, change.After) {
				code = append(code, codePart)
			}
		}
	}
	return code, tests
}

func newTestSet(from string, changes []patch.Change) *testSet {
	return &testSet{from: from, changes: changes, digest: patch.Digest(changes)}
}

func (j *judge) isCommon(set *testSet) bool {
	return slices.ContainsFunc(j.common, func(common *testSet) bool { return common.digest == set.digest })
}

// bringsTests reports whether a candidate has tests of its own, besides those that judge everybody.
func (j *judge) bringsTests(e *entry) bool { return len(e.own.changes) > 0 && !j.isCommon(e.own) }

func filesOf(changes []patch.Change) Files {
	files := Files{}
	for _, change := range changes {
		files[change.Path] = change.New()
	}
	return files
}

// combine returns a candidate's code with a set of tests.
func (j *judge) combine(e *entry, set *testSet) Files {
	if set.digest == e.own.digest {
		return filesOf(e.Changes)
	}
	files := filesOf(e.code)
	for _, change := range e.own.changes {
		if e.keepsNewTests && change.Created && j.Layout.IsTest(change.Path) {
			files[change.Path] = change.New()
		}
	}
	for _, change := range set.changes {
		switch host, changed := files[change.Path]; {
		case j.Layout.IsTest(change.Path) || !changed && !change.Created:
			files[change.Path] = change.New()
		case host.Exists: // Rust tests, which go wherever their file does
			host.Content = withRustTests(host.Content, change.After)
			files[change.Path] = host
		}
	}
	return files
}

// changesTo returns, sorted, how files differ from the workspace.
func (l Layout) changesTo(files Files) (changes []patch.Change) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if before := l.Image(name); !files[name].Fits(before) {
			changes = append(changes, patch.Between(name, before, files[name]))
		}
	}
	return changes
}

// imageIn returns a file of the workspace once some files have replaced its own.
func (l Layout) imageIn(files Files, name string) patch.Image {
	if image, replaced := files[name]; replaced {
		return image
	}
	return l.Image(name)
}

// testFilesIn returns the test files of the workspace once some files have replaced its own.
func (l Layout) testFilesIn(files Files) []string {
	names := slices.DeleteFunc(slices.AppendSeq(slices.Clone(l.TestFiles), maps.Keys(files)), func(name string) bool {
		image, replaced := files[name]
		return replaced && !image.Exists || !l.IsTest(name)
	})
	slices.Sort(names)
	return slices.Compact(names)
}
