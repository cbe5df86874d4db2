// Package draft writes an evaluation for some branches, patches and workers, so that nobody has to type one.
package draft

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/synth/branch"
	"github.com/synthls/synthls/synth/spec"
	"github.com/synthls/synthls/synth/spec/scope"
	"github.com/synthls/synthls/synth/spec/specrules"
)

// Request is what an evaluation is drafted from.
type Request struct {
	Root, DataDir string
	Sources       []branch.Source
	Command       []string
}

// testGlobs are where the usual runners look for tests and their expected output, and the files that tell them which to run.
var testGlobs = strings.Fields(`
	**/*_test.* **/test_*.{py,c,cc,cpp,sh,rb,lua} **/*.test.* **/*.spec.* **/*_spec.* **/*Test.{java,kt,php} **/test.* **/tests.*
	**/*_tests.* **/*-test.* **/test-*.{js,cjs,mjs,ts,sh,py} **/__mocks__/** **/*_unittest.* **/*Tests.{java,kt,cs,swift} **/Tests/**
	**/*.bats **/features/**/*.feature **/spec/**/*Spec.* **/*.{expected,golden,snap,ambr} **/*.approved.* **/__fixtures__/**
	**/test/** **/tests/** **/testdata/** **/__tests__/** **/__snapshots__/** spec/**/*.rb **/t/**/*.t
	**/conftest.py **/pytest.ini **/jest.config.* **/vitest.config.* **/.mocharc.*`)

var runnerName = lazy.Regexp(`(?i)(^|[^a-z])(run)?(tests?|checks?|verify|judge|ci)([^a-z]|$)`)

// Open returns an evaluation that captures the whole workspace, lets any file change, and judges by the command's tests.
func Open(ctx context.Context, request Request) (*spec.Spec, error) {
	evaluation, _, err := outline(ctx, request, nil)
	return evaluation, err
}

// Fitted is Open for a person to read and edit. It names the files that the candidates change, the patterns of tests
// that match a file, and nothing more.
func Fitted(ctx context.Context, request Request) (*spec.Spec, error) {
	changed, err := changedPaths(ctx, request)
	if err != nil {
		return nil, err
	}
	evaluation, script, err := outline(ctx, request, changed)
	if err != nil {
		return nil, err
	}
	evaluation.MutationPaths = slices.DeleteFunc(slices.Clone(changed), func(name string) bool {
		return slices.Contains(evaluation.OraclePaths, name)
	})
	if len(evaluation.MutationPaths) == 0 {
		return nil, errors.New("the candidates change no file of the workspace that may change")
	}
	captured, err := capturedFiles(ctx, request, evaluation)
	if err != nil {
		return nil, err
	}
	globs := slices.DeleteFunc(evaluation.TestPaths, func(glob string) bool { return glob == script })
	evaluation.TestPaths = matching(globs, slices.Concat(captured, changed))
	if script != "" && !pathset.Covers(evaluation.TestPaths, script) {
		evaluation.TestPaths = append(evaluation.TestPaths, script)
	}
	return spec.DecodeEvaluation(string(evaluation.Canonical()))
}

// outline also returns the script with which the command starts the tests, if it has one.
func outline(ctx context.Context, request Request, changed []string) (evaluation *spec.Spec, script string, err error) {
	if len(request.Command) == 0 {
		return nil, "", errors.New("the command is empty")
	}
	evaluation = &spec.Spec{
		Schema: spec.Schema, ID: "compare-" + filepath.Base(request.Root), Policy: spec.Policy,
		SourcePaths: []string{"."}, MutationPaths: []string{"."}, TestPaths: slices.Clone(testGlobs), ExcludePaths: nestedWorkers(request),
		Scenarios: []spec.Scenario{{ID: "baseline"}},
		Checks:    []spec.Check{{ID: "tests", Command: request.Command, Required: true, PerTest: true}},
	}
	var names []string
	for _, source := range request.Sources {
		names = append(names, source.Name)
	}
	evaluation.ContractRef = cmp.Or(strings.Join(names, ", "), "none")
	named := slices.DeleteFunc(evaluation.Checks[0].Words(), func(word string) bool { return !isFile(request.Root, word) })
	program := path.Clean(request.Command[0])
	if strings.Contains(request.Command[0], "/") && isFile(request.Root, program) && !isDependency(ctx, request.Root, program) {
		evaluation.OraclePaths = []string{program}
	}
	// Any other script may well be the program under repair.
	script = specrules.Script(request.Command, named)
	if runnerName().MatchString(path.Base(script)) {
		evaluation.TestPaths = append(evaluation.TestPaths, script)
	} else {
		script = ""
	}
	if slices.Contains(evaluation.Checks[0].Words(), "unittest") {
		evaluation.TestPaths = append(evaluation.TestPaths, "**/test*.py") // To other runners, a testing.py is code.
	}
	products, err := buildProducts(ctx, request.Root, append(changed, program))
	evaluation.ExcludePaths = append(evaluation.ExcludePaths, products...)
	return evaluation, script, err
}

func isFile(root, name string) bool {
	info, err := os.Stat(filepath.Join(root, name))
	return filepath.IsLocal(name) && err == nil && info.Mode().IsRegular()
}

// isDependency is true of a program in a folder that is not captured, such as .venv or an ignored build.
func isDependency(ctx context.Context, root, program string) bool {
	ignores := git.NewIgnores(ctx, root)
	for folder := path.Dir(program); folder != "."; folder = path.Dir(folder) {
		if ignores.Has(folder) || scope.IsToolFolder(path.Base(folder)) {
			return true
		}
	}
	return false
}

func nestedWorkers(request Request) (folders []string) {
	for _, source := range request.Sources {
		if nested := pathset.Inside(request.Root, absolute(source.Name)); source.Kind == branch.Worker && nested != "" && nested != "." {
			folders = append(folders, nested)
		}
	}
	return folders
}

func absolute(name string) string {
	resolved, _ := filepath.Abs(name) // without a current folder, reading the worker says so
	return resolved
}

// changedPaths leaves out what no spec can name. A candidate that changes such a path is told so when it is compared.
func changedPaths(ctx context.Context, request Request) ([]string, error) {
	reader := &branch.Reader{Root: request.Root, DataDir: request.DataDir}
	defer reader.Close()
	rules := scope.Scope{Source: []string{"."}, Exclude: nestedWorkers(request)}.Rules()
	var changed []string
	for _, source := range request.Sources {
		change, err := reader.Read(ctx, source, branch.Selection{PassOver: rules.PassesOver})
		if err != nil {
			return nil, err
		}
		changed = append(changed, change.Paths()...)
	}
	changed = slices.DeleteFunc(changed, func(name string) bool {
		return !filepath.IsLocal(name) || name == "." || !utf8.ValidString(name) || !rules.TakesIn(name) ||
			strings.ContainsFunc(name, func(c rune) bool { return strings.ContainsRune(`\*?`, c) || unicode.IsControl(c) })
	})
	slices.Sort(changed)
	return slices.Compact(changed), nil
}

func capturedFiles(ctx context.Context, request Request, evaluation *spec.Spec) ([]string, error) {
	root, err := os.OpenRoot(request.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	ignores := git.NewIgnores(ctx, request.Root, pathset.Inside(request.Root, request.DataDir))
	files, err := evaluation.Capture(root.FS(), ignores.Has)
	return files.All(), errors.Join(err, ignores.Err())
}

// matching returns the globs that take in one of the files.
func matching(globs, files []string) []string {
	set, used := pathset.NewSet(globs), map[string]bool{}
	for _, file := range files {
		for glob := range set.Covering(file) {
			used[glob] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(globs), func(glob string) bool { return !used[glob] })
}
