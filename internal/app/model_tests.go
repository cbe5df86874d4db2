package app

import (
	"context"
	"errors"
	"slices"

	"github.com/synthls/synthls/internal/ide"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/scenario"
)

// TestReport is what came of the tests of some contracts.
type TestReport struct {
	Tests []TestResult `json:"tests"`
}

// TestResult is one test's run, with why it did not pass.
type TestResult struct {
	scenario.Run
	File     string        `json:"file"`
	Failures []ide.Finding `json:"failures,omitempty"`
}

// Passed reports whether every test did.
func (r TestReport) Passed() bool {
	return !slices.ContainsFunc(r.Tests, func(test TestResult) bool { return !test.Passed })
}

// TestModels runs the test files and test blocks among paths, and under the folders among them. A file that cannot be
// read is an error, and so is finding no test at all.
func TestModels(ctx context.Context, snapshot *workspace.Snapshot, paths []string) (TestReport, error) {
	report, seen := TestReport{}, map[string]bool{}
	visit := func(path string, named bool) error {
		if seen[FromCurrentFolder(path)] || !named && !project.IsModality(path) && !project.IsTestFile(path) {
			return nil
		}
		seen[FromCurrentFolder(path)] = true
		results, err := testFile(ctx, snapshot, path, named)
		report.Tests = append(report.Tests, results...)
		return err
	}
	for _, path := range paths {
		var err error
		if isFolder(path) {
			err = ide.Walk(path, func(path string) error { return visit(path, false) })
		} else {
			err = visit(path, true)
		}
		if err != nil {
			return TestReport{}, err
		}
	}
	if report.Tests == nil {
		return report, errors.New(`nothing to test: there is no test block, and no *.test.json file with "schema": "synthls-tests/v1"`)
	}
	return report, nil
}

func testFile(ctx context.Context, snapshot *workspace.Snapshot, path string, named bool) (results []TestResult, err error) {
	file, err := snapshot.File(FromCurrentFolder(path))
	if err != nil {
		return nil, err
	}
	doc, isTestFile := feature.Document{File: file, Snapshot: snapshot}, !project.IsModality(path)
	if isTestFile && !named && !modality.IsTests(doc) || !isTestFile && len(modality.Parse(file).Tests) == 0 {
		return nil, nil
	}
	contract := modality.ContractOf(doc)
	analysed := modality.Analyze(ctx, snapshot, contract)
	if analysed == nil {
		return nil, ctx.Err()
	}
	var problems []error
	for _, finding := range ide.Locate(path, file, analysed.TestErrors(contract.FileAt(file.Path))) {
		problems = append(problems, errors.New(finding.String()))
	}
	for _, run := range analysed.Runs(ctx, contract.FileAt(file.Path)) {
		results = append(results, TestResult{Run: run, File: path, Failures: ide.Locate(path, file, run.Findings)})
	}
	return results, errors.Join(append(problems, ctx.Err())...)
}
