package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/scenario"
	"github.com/synthls/synthls/modality/syntax"
	"github.com/synthls/synthls/schema/jsondoc"
)

// testing is what all the tests of a contract share.
type testing struct {
	obstacles  memo[[]Problem]
	stop       memo[string]
	passing    memo[[]bool]
	whole      memo[*Analysis]
	vocabulary func() *scenario.Vocabulary
	beginnings sync.Map // from the paths at which keys are made up to a *memo[beginning]
}

// testFile is the tests of one file.
type testFile struct {
	parsed func() *scenario.File // nil for a Modality file
	// played are the runs of their commits alone, and runs have the answers to their questions too.
	played, runs memo[[]scenario.Run]
}

func parseLater(file *File) func() *scenario.File {
	return sync.OnceValue(func() *scenario.File { return scenario.Parse(jsondoc.Parse(file.Content)) })
}

// TestErrors returns what keeps one of the contract's test files from being read as tests.
func (a *Analysis) TestErrors(file *File) []diag.Diagnostic {
	if parsed := a.byFile[file].tests.parsed; parsed != nil && file.Unread == nil {
		return parsed().Errors
	}
	return nil
}

// Runs returns what comes of the tests of one of the contract's files: a test file, or a Modality file with test blocks.
func (a *Analysis) Runs(ctx context.Context, file *File) []scenario.Run {
	if a.byFile[file].tests.parsed == nil {
		return a.played(ctx, file)
	}
	return a.byFile[file].tests.runs.get(ctx, func() []scenario.Run { return a.answered(ctx, file, a.played(ctx, file)) })
}

// answered adds to the runs of a file's tests what takes a search.
func (a *Analysis) answered(ctx context.Context, file *File, played []scenario.Run) []scenario.Run {
	runs := slices.Clone(played)
	for i, run := range played {
		runs[i] = a.byFile[file].tests.parsed().Tests[i].Ask(ctx, run, a.SearchFrom)
	}
	return runs
}

// played is Runs as far as it is quick enough for every keystroke.
func (a *Analysis) played(ctx context.Context, file *File) []scenario.Run {
	isTestFile := a.byFile[file].tests.parsed != nil
	if !isTestFile && (len(file.Tree.Tests) == 0 || a.Synthesized) {
		return nil
	}
	return a.byFile[file].tests.played.get(ctx, func() []scenario.Run {
		// A test is about all the rules, also where only some are under review.
		if a.Whole != nil && a.Whole.FileAt(file.Path) != nil {
			if whole := a.whole(ctx); whole != nil {
				return whole.played(ctx, a.Whole.FileAt(file.Path))
			}
			return nil
		}
		if isTestFile {
			return a.runTests(ctx, file, a.StopsValidator(ctx))
		}
		return a.runBlocks(ctx, file)
	})
}

// whole returns nil if ctx ends.
func (a *Analysis) whole(ctx context.Context) *Analysis {
	return a.testing.whole.get(ctx, func() *Analysis {
		whole, _ := Analyze(ctx, *a.Whole, Options{Theory: a.Theory})
		return whole
	})
}

// AllRuns returns those of every file.
func (a *Analysis) AllRuns(ctx context.Context) (runs []scenario.Run) {
	for _, file := range slices.Concat(a.Files(), a.Tests) {
		runs = append(runs, a.Runs(ctx, file)...)
	}
	return runs
}

func (a *Analysis) testFindings(ctx context.Context, file *File) []diag.Diagnostic {
	findings := slices.Clone(a.TestErrors(file))
	for i, run := range a.played(ctx, file) {
		if i >= len(file.Tree.Tests) || !file.Tree.Tests[i].Broken { // a syntax error has said why
			findings = append(append(findings, run.Findings...), run.Cautions()...)
		}
	}
	return findings
}

// questionFindings are about the tests that fail only for their "never" or "can".
func (a *Analysis) questionFindings(ctx context.Context, file *File) (findings []diag.Diagnostic) {
	played := a.played(ctx, file)
	for i, run := range a.Runs(ctx, file) {
		if i < len(played) && played[i].Passed {
			findings = append(findings, run.Findings...)
		}
	}
	return findings
}

// testProblems takes a test that could not run for a failure, unless that is only because the rest is in doubt.
func (a *Analysis) testProblems(ctx context.Context, restInDoubt bool) (problems []Problem) {
	for _, file := range slices.Concat(a.Files(), a.Tests) {
		for _, finding := range a.TestErrors(file) {
			if finding.Severity == diag.Error {
				finding.Message = file.Name + " cannot be read as tests: " + finding.Message
				problems = append(problems, Problem{Finding: Finding{file, finding, Tests}})
			}
		}
		for _, run := range a.Runs(ctx, file) {
			for _, finding := range run.Findings {
				doubt := finding.Code == scenario.CodeInvalid && (run.Undecided || restInDoubt)
				problems = append(problems, Problem{Finding: Finding{file, finding, Tests}, Doubt: doubt})
			}
		}
	}
	return problems
}

// runTests runs them on the model even if something stops a validator before them, as that is how a test shows a leak.
func (a *Analysis) runTests(ctx context.Context, file *File, stop string) (runs []scenario.Run) {
	tests := a.byFile[file].tests.parsed()
	if diag.HasErrors(tests.Errors) {
		return nil
	}
	for _, test := range tests.Tests {
		if run, misspelt := test.Misspelt(a.testing.vocabulary()); misspelt {
			runs = append(runs, run)
		} else if state, err := a.beginningOf(ctx, test); err != nil {
			runs = append(runs, test.NotRun(err))
		} else {
			runs = append(runs, test.Run(ctx, state, stop, a.SearchFrom))
		}
	}
	return runs
}

// StopsValidator returns the first reason, other than an edge, why a validator may refuse the contract's files, or "".
func (a *Analysis) StopsValidator(ctx context.Context) string {
	return a.testing.stop.get(ctx, func() string {
		file, model, err := a.Governing()
		if err != nil || !a.Validated {
			return ""
		}
		problems := a.problemsBeforeTests(ctx)
		for _, problem := range problems {
			if problem.Topic == Verdicts && problem.Verdict.Model == model {
				return problem.Message
			}
		}
		for _, problem := range problems {
			isPosted := problem.File == file || !slices.Contains(a.ModelFiles, problem.File) && a.byFile[problem.File].tests.parsed == nil
			if problem.Verdict == nil && isPosted {
				return problem.String()
			}
		}
		return ""
	})
}

// runsOnModel runs every test whatever the rules say of the model.
func (a *Analysis) runsOnModel(ctx context.Context) (runs []scenario.Run) {
	for _, file := range a.Files() {
		runs = append(runs, a.runBlocks(ctx, file)...)
	}
	for _, file := range a.Tests {
		runs = append(runs, a.answered(ctx, file, a.runTests(ctx, file, ""))...)
	}
	return runs
}

// passingTests reports which of runsOnModel pass. A repair keeps those.
func (a *Analysis) passingTests(ctx context.Context) []bool {
	return a.testing.passing.get(ctx, func() (passed []bool) {
		for _, run := range a.runsOnModel(ctx) {
			passed = append(passed, run.Passed)
		}
		return passed
	})
}

type beginning struct {
	state *history.State
	err   error
}

func (a *Analysis) beginningOf(ctx context.Context, test scenario.Test) (*history.State, error) {
	if test.FromEmpty {
		return history.Empty(), nil
	}
	isUnnamed := func(path string) bool { return !a.testing.vocabulary().NamesKey(path) }
	return a.Beginning(ctx, slices.DeleteFunc(test.SignerPaths(), isUnnamed)...)
}

func (a *Analysis) testVocabulary() *scenario.Vocabulary {
	var files []iter.Seq[syntax.Label]
	for _, file := range a.Files() {
		files = append(files, file.Labels())
	}
	return scenario.NewVocabulary(files...)
}

// Beginning returns the contract as a test finds it: after the log and the pending commit, on the governing model. A
// contract with neither a log nor state/ is given a key at each path that its model names, and at each of keyPaths.
func (a *Analysis) Beginning(ctx context.Context, keyPaths ...string) (*history.State, error) {
	if a.Log != nil || a.State != nil {
		keyPaths = nil
	}
	kept, _ := a.testing.beginnings.LoadOrStore(strings.Join(keyPaths, "\x00"), new(memo[beginning]))
	found := kept.(*memo[beginning]).get(ctx, func() (b beginning) {
		b.state, b.err = a.begin(keyPaths)
		return b
	})
	return found.state, cmp.Or(ctx.Err(), found.err)
}

func (a *Analysis) begin(keyPaths []string) (*history.State, error) {
	if err := a.Refusal(); err != nil {
		return nil, err
	}
	file, model, err := a.Governing()
	if err != nil {
		return nil, err
	}
	if problem := a.Graph(model).Problem(); problem != "" {
		return nil, errors.New(problem)
	}
	state, pending := history.Start(model, a.Graph(model)), a.Pending(file)
	if a.Log != nil {
		progress := a.models[model].progress
		if err := cmp.Or(a.Log.Err, progress.replayErr); err != nil {
			return nil, err
		}
		state = progress.replay
	} else if a.State == nil {
		pending.Body = append(pending.Body, assumedPosts(model, keyPaths)...)
	}
	if !a.Validated {
		data := a.Data().After(&pending.Commit)
		return history.Sketch(model, state.Graph, data).At(check.Place{States: state.States, Data: data}), nil
	}
	if len(pending.Body) == 0 {
		return state, nil
	}
	state, refusal := state.Follow(pending)
	if refusal != nil {
		return nil, fmt.Errorf("the commit that would post these files is refused: %w", refusal)
	}
	return state, nil
}

// assumedPosts stand in for a state/ folder.
func assumedPosts(model *syntax.Model, keyPaths []string) (posts []commit.Action) {
	keys := commit.NamedKeys(model.LabelSets)
	for _, path := range keyPaths {
		keys = keys.Assume(path)
	}
	for _, path := range keys.Paths() {
		key, _ := keys.Get(path)
		posts = append(posts, commit.Action{Method: "post", Path: path, Value: key})
	}
	return posts
}

// runBlocks runs the test blocks of a Modality file. A name means what it does in that file, or else in any other.
func (a *Analysis) runBlocks(ctx context.Context, file *File) (runs []scenario.Run) {
	if len(file.Tree.Tests) == 0 || file.Offline {
		return nil
	}
	scope := a.scopeOf(append(a.Files(), file))
	for _, block := range file.Tree.Tests {
		runs = append(runs, scenario.RunBlock(ctx, block, scope))
	}
	return runs
}

func (a *Analysis) scopeOf(files []*File) scenario.Scope {
	scope := scenario.Scope{
		Models: map[string]*syntax.Model{}, Actions: map[string]*syntax.Action{}, Formulas: map[string][]*syntax.Formula{},
		Vocabulary: a.testing.vocabulary(), Theory: a.queryLogic(),
		Graph: func(model *syntax.Model) *check.Graph { return a.models[model].queries() },
	}
	for _, file := range files {
		for _, model := range file.Models() {
			scope.Models[model.Title()] = model
		}
		for _, action := range file.Tree.Actions {
			scope.Actions[action.Title()] = action
		}
		for _, rule := range a.RulesIn(file) {
			scope.Formulas[rule.Name] = []*syntax.Formula{rule.Formula}
			if rule.Formula.Name.Text != "" {
				scope.Formulas[rule.Formula.Name.Text] = []*syntax.Formula{rule.Formula}
			}
			if whole := rule.Formula.Rule; whole != nil && whole.Name.Text != "" {
				scope.Formulas[whole.Name.Text] = whole.Formulas
			}
		}
	}
	return scope
}
