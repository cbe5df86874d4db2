package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/internal/write"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/reach"
	"github.com/synthls/synthls/modality/scenario"
)

// ReachRequest asks what some signers can get done to a contract.
type ReachRequest struct {
	Snapshot *workspace.Snapshot
	// Path is the contract's folder, or one of its files.
	Path    string
	Signers []string
	Goal    string
	Depth   int
	// SaveTest, if set, is the tests file to which a run is added.
	SaveTest string
}

// ReachReport is the answer.
type ReachReport struct {
	Result reach.Result `json:"result"`
	// Commits are those of the run, as a test has them.
	Commits []reach.TestCommit `json:"commits"`
	// Reason says why the result is unknown.
	Reason string `json:"reason,omitempty"`
	// Note says what the answer takes for granted.
	Note  string        `json:"note,omitempty"`
	Write *write.Result `json:"write,omitempty"`

	Steps []reach.Step `json:"-"`
}

// GoalError says that a request's goal or signers make no sense for the contract.
type GoalError struct{ error }

// Reach answers a request. A run is saved only if there is one.
func (a *App) Reach(ctx context.Context, request ReachRequest) (*ReachReport, error) {
	analysed, err := a.analyzeAt(ctx, request.Snapshot, request.Path)
	if err != nil {
		return nil, err
	}
	if err := checkSaveTest(analysed, request.SaveTest); err != nil {
		return nil, GoalError{err}
	}
	report := &ReachReport{Commits: []reach.TestCommit{}, Note: reachNote(analysed)}
	search, err := analysed.Search(ctx, request.Signers...)
	if err != nil {
		report.Reason = err.Error()
		return report, ctx.Err()
	}
	goal, err := search.ParseGoal(request.Goal)
	if err != nil {
		return nil, GoalError{err}
	}
	answer, err := search.Reach(ctx, reach.Question{Signers: request.Signers, Goal: goal, Depth: request.Depth})
	if err != nil {
		return nil, GoalError{err}
	}
	report.Result, report.Reason = answer.Result, answer.Reason
	report.Commits, report.Steps = reach.TestCommits(answer.Run), reach.Steps(answer.Run)
	if request.SaveTest != "" && answer.Result == reach.Reachable && ctx.Err() == nil {
		report.Write, err = a.saveRun(ctx, FromCurrentFolder(request.SaveTest), testName("reach "+request.Goal), answer.Run, true)
	}
	return report, errors.Join(err, ctx.Err())
}

func reachNote(a *analysis.Analysis) string {
	switch {
	case !a.Validated:
		return "No validator judges this contract, so only its model's edges count, and nobody posts a model or a rule."
	case a.Log == nil && a.State == nil:
		return "The contract has no state/ folder, so it holds only made-up keys: those that the model names, and the signers'."
	}
	return ""
}

var notInTestNames = lazy.Regexp(`[^a-z0-9]+`)

func testName(words string) string {
	return strings.Trim(notInTestNames().ReplaceAllString(strings.ToLower(words), "-"), "-")
}

// checkSaveTest says why tests cannot go into a file that the user has named, if any.
func checkSaveTest(a *analysis.Analysis, name string) error {
	switch path := FromCurrentFolder(name); {
	case name == "":
	case !project.IsTestFile(name):
		return fmt.Errorf("%s would not be read as tests, as its name does not end in .test.json", name)
	case !project.InLog(path) && (a.Layout.HoldsRecord(path) || a.Layout.HoldsRules(path)):
		return fmt.Errorf("%s would be posted with the next commit, and not read as tests; put it under tests/", name)
	}
	return nil
}

// saveRun adds a test to a file, which need not exist. Typed says that the user named the file.
func (a *App) saveRun(ctx context.Context, path, id string, run history.Run, typed bool) (*write.Result, error) {
	return a.saveTests(ctx, path, typed, func(content string) (string, error) {
		return scenario.WithTests(content, scenario.NewTest{ID: id, Commits: scenario.Commits(reach.TestCommits(run))})
	})
}

// saveTests is saveRun for any tests, which add puts into the file's text.
func (a *App) saveTests(ctx context.Context, path string, typed bool, add func(content string) (string, error)) (*write.Result, error) {
	if project.InLog(path) || project.InLog(pathset.Real(path)) {
		return nil, fmt.Errorf("%s is in a commit log, which only `modal` writes", a.shortName(path))
	}
	file := write.File{Path: path, New: true}
	content, err := workspace.ReadFile(path)
	if err == nil {
		file.Was, file.New = &content, false
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	file.Content, err = add(content)
	if err != nil {
		return nil, fmt.Errorf("%s was left as it is, since %w", a.shortName(path), err)
	}
	result, err := a.Writer().Write(ctx, write.Request{Source: "test", Files: []write.File{file}, AllowOutside: typed})
	if err != nil {
		return nil, err
	}
	return &result, nil
}

// SavedTest says where the run of a finding was saved.
type SavedTest struct {
	Path  string        `json:"path"`
	Write *write.Result `json:"write"`
}

// SaveFinding writes the run of one of the findings in a document to a new file in its contract's tests/ folder.
func (a *App) SaveFinding(ctx context.Context, doc feature.Document, id string) (*SavedTest, error) {
	runs := modality.FindingRuns(ctx, doc)
	i := slices.IndexFunc(runs, func(run modality.FindingRun) bool { return run.ID == id })
	if i < 0 {
		return nil, errors.Join(ctx.Err(), fmt.Errorf("%s has no finding %q with a run; it may have been mended", a.shortName(doc.Path), id))
	}
	name := testName(strings.TrimPrefix(id, "modality/"))
	folder := filepath.Join(modality.LayoutOf(doc.Snapshot, doc.Path).Folder, "tests")
	path := filepath.Join(folder, name+".test.json")
	for number := 2; ; number++ {
		if _, err := os.Lstat(path); err != nil && doc.Snapshot.Buffer(path) == nil {
			break
		}
		path = filepath.Join(folder, fmt.Sprintf("%s-%d.test.json", name, number))
	}
	result, err := a.saveRun(ctx, path, name, runs[i].Run, false)
	if err != nil {
		return nil, err
	}
	return &SavedTest{Path: a.shortName(path), Write: result}, nil
}
