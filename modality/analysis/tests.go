package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/scenario"
	"github.com/synthls/synthls/modality/syntax"
)

// RunTests runs those of a *.test.json file on the contract.
func (a *Analysis) RunTests(ctx context.Context, tests *scenario.File) []scenario.Run {
	return a.runTests(ctx, tests, a.stopsValidator(ctx))
}

// runTests runs them on the model even if something stops a validator before them, as that is how a test shows a leak.
func (a *Analysis) runTests(ctx context.Context, tests *scenario.File, stop string) (runs []scenario.Run) {
	if diag.HasErrors(tests.Errors) {
		return nil
	}
	for _, test := range tests.Tests {
		if validator, err := a.beginning(ctx, test); err != nil {
			runs = append(runs, test.NotRun(err))
		} else {
			runs = append(runs, test.Run(ctx, validator, stop))
		}
	}
	return runs
}

// stopsValidator returns the first reason, other than an edge, why a validator may refuse the contract's files, or "".
func (a *Analysis) stopsValidator(ctx context.Context) string {
	file, model, err := a.Governing()
	if err != nil || a.Logic != check.Network {
		return ""
	}
	for _, v := range a.VerdictsOn(file) {
		switch {
		case v.Model != model || v.Rule.Query || v.Passes():
		case v.Verdict == check.Fails:
			return fmt.Sprintf("%s fails on model %s: %s", v.Rule.Title, model.Title(), v.Message)
		default:
			return v.doubt()
		}
	}
	for _, gap := range slices.Concat(a.Gaps(), a.Objections(ctx)) {
		if gap.File == file || !slices.Contains(a.ModelFiles, gap.File) { // no other model is posted
			return gap.File.Place(gap.Range.Start) + ": " + gap.Message
		}
	}
	return ""
}

// AllRuns runs the contract's test blocks and test files.
func (a *Analysis) AllRuns(ctx context.Context) []scenario.Run {
	if len(a.Tests) == 0 {
		return a.allRuns(ctx, "")
	}
	return a.allRuns(ctx, a.stopsValidator(ctx))
}

func (a *Analysis) allRuns(ctx context.Context, stop string) (runs []scenario.Run) {
	for _, file := range a.Files() {
		runs = append(runs, a.RunBlocks(ctx, file)...)
	}
	for _, tests := range a.Tests {
		runs = append(runs, a.runTests(ctx, tests, stop)...)
	}
	return runs
}

// passingTests reports, in the order of AllRuns, which pass on the model whatever the rules say of it. A repair keeps those.
func (a *Analysis) passingTests(ctx context.Context) []bool {
	return a.passing.get(ctx, func() (passed []bool) {
		for _, run := range a.allRuns(ctx, "") {
			passed = append(passed, run.Passed)
		}
		return passed
	})
}

// Governing returns the model that commits are judged by: the first of model/default, or of the only file with one.
func (a *Analysis) Governing() (*File, *syntax.Model, error) {
	files := a.pairing().byStem["default"]
	if files == nil {
		files = a.ModelFiles
	}
	if len(files) == 0 {
		files = slices.DeleteFunc(a.Files(), func(file *File) bool { return len(file.Models()) == 0 })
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

// beginning returns the contract as it is before a test.
func (a *Analysis) beginning(ctx context.Context, test scenario.Test) (*history.State, error) {
	if test.FromEmpty {
		return history.Empty(), nil
	}
	if err := a.refusedFile(); err != nil {
		return nil, err
	}
	file, model, err := a.Governing()
	if err != nil {
		return nil, err
	}
	if problem := a.Graph(model).Problem(); problem != "" {
		return nil, errors.New(problem)
	}
	state, pending := history.Start(model, a.Graph(model)), a.pending(file)
	if a.Log != nil {
		c := a.subjects[model].course
		if err := cmp.Or(a.Log.Err, c.replayErr, ctx.Err()); err != nil {
			return nil, err
		}
		state = c.replay
	} else if a.State == nil {
		pending.Body = append(pending.Body, assumedPosts(model, test)...)
	}
	if a.Logic != check.Network {
		data := state.Data.After(&pending.Commit)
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

// assumedPosts stand in for a state/ folder: each key that the model or the test names is there.
func assumedPosts(model *syntax.Model, test scenario.Test) (posts []commit.Action) {
	keys := commit.NamedKeys(model.Spellings)
	for _, path := range test.SignerPaths() {
		keys = keys.Assume(path)
	}
	for _, path := range keys.Paths() {
		key, _ := keys.Get(path)
		posts = append(posts, commit.Action{Method: "post", Path: path, Value: key})
	}
	return posts
}

// RunBlocks runs the test blocks of one of the contract's files. A name means what it does in that file, or else in any other.
func (a *Analysis) RunBlocks(ctx context.Context, file *File) []scenario.Run {
	return a.byFile[file].blocks.get(ctx, func() (runs []scenario.Run) {
		if len(file.Tree.Tests) == 0 || file.offline {
			return nil
		}
		scope := scenario.Scope{
			Models: map[string]*syntax.Model{}, Actions: map[string]*syntax.Action{}, Formulas: map[string][]*syntax.Formula{},
			Theory: a.queryTheory(), Graph: func(model *syntax.Model) *check.Graph { return a.subjects[model].queries() },
		}
		for _, other := range append(a.Files(), file) {
			for _, model := range other.Models() {
				scope.Models[model.Title()] = model
			}
			for _, action := range other.Tree.Actions {
				scope.Actions[action.Title()] = action
			}
			for _, rule := range a.RulesIn(other) {
				scope.Formulas[rule.Name] = []*syntax.Formula{rule.Formula}
				if rule.Formula.Name.Text != "" {
					scope.Formulas[rule.Formula.Name.Text] = []*syntax.Formula{rule.Formula}
				}
				if whole := rule.Formula.Rule; whole != nil && whole.Name.Text != "" {
					scope.Formulas[whole.Name.Text] = whole.Formulas
				}
			}
		}
		for _, block := range file.Tree.Tests {
			runs = append(runs, scenario.RunBlock(ctx, block, scope))
		}
		return runs
	})
}
