package analysis

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/syntax"
)

// modelCache is a model with what is known of it. That goes by text, not by place, so it survives edits elsewhere in the
// same file.
type modelCache struct {
	prepared
	line     int
	progress *replayState         // nil if rules are not placed, or the model cannot be checked
	known    map[question]*answer // from the last analysis
	asked    map[question]*answer
}

// prepared is what was built from one version of a model. Its ranges and line numbers are that version's.
type prepared struct {
	graph, queries func() *check.Graph
	vocabulary     func() vocabulary
	reaches        *sync.Map // by the states that a rule binds at
	start          int
	replay         *history.State
	bindings       map[string]*check.Binding // by the key of their placement
}

// question is a formula, by the text of its block and its place in that, with where it binds.
type question struct {
	block  string
	offset int
	place  string
}

// answer is a result whose ranges count from the start of the rule's block and of the model.
type answer struct {
	check.Result
	steps   []Step
	later   string
	vacuity memo[*diag.Diagnostic]
	line    int // of the model, on which the line numbers in messages depend
}

// prepareModels gives each model a cache, which takes over from one of the same text in the earlier analysis.
func (a *Analysis) prepareModels(ctx context.Context, earlier *Analysis) {
	predecessor := earlier.cacheFinder()
	logic, queryLogic := a.Logic, a.queryLogic()
	for file := range a.byFile {
		for _, model := range file.Tree.AllModels() {
			s := &modelCache{line: file.Lines().Index(model.Range.Start), asked: map[question]*answer{}}
			s.start, s.bindings = model.Range.Start, map[string]*check.Binding{}
			s.graph = sync.OnceValue(func() *check.Graph { return check.NewGraph(model, logic) })
			s.vocabulary, s.reaches = sync.OnceValue(func() vocabulary { return vocabularyOf(model) }), new(sync.Map)
			s.queries = s.graph
			if queryLogic != logic {
				s.queries = sync.OnceValue(func() *check.Graph { return check.NewGraph(model, queryLogic) })
			}
			if old := predecessor(model); old != nil {
				s.known = old.asked
				if old.line == s.line {
					s.prepared = old.prepared
					s.bindings = maps.Clone(old.bindings)
				}
			}
			a.models[model] = s
			if a.Placed && s.graph().Problem() == "" && slices.Contains(file.Models(), model) {
				s.progress = a.replayStateOn(ctx, file, model, s)
			}
		}
	}
}

// cacheFinder returns a function that finds the cache of a model with the same text, or nil. The receiver may be nil.
func (a *Analysis) cacheFinder() func(*syntax.Model) *modelCache {
	byText := sync.OnceValue(func() map[string]*modelCache {
		models := map[string]*modelCache{}
		for model, s := range a.models {
			if !model.Broken {
				models[model.Range.In(model.Source)] = s
			}
		}
		return models
	})
	return func(model *syntax.Model) *modelCache {
		switch {
		case a == nil || model.Broken: // its error may lie outside its text
			return nil
		case a.models[model] != nil: // its file is unchanged, so its text need not be hashed
			return a.models[model]
		}
		return byText()[model.Range.In(model.Source)]
	}
}

// decide fills in the verdicts, and checks on all cores those that are not known.
func (a *Analysis) decide(ctx context.Context) error {
	var jobs []func()
	answers, questions := make([]*answer, len(a.Verdicts)), make([]question, len(a.Verdicts))
	for i, v := range a.Verdicts {
		s, block := a.models[v.Model], v.Rule.block()
		ask := a.asker(v, s)
		questions[i] = question{block.In(v.Formula.Source), v.Formula.Range.Start - block.Start, v.place.key + v.place.problem}
		if known := s.known[questions[i]]; known != nil && !v.Formula.Broken && (known.line == s.line || known.Passes()) {
			answers[i] = known
		} else {
			jobs = append(jobs, func() { answers[i] = s.answer(ctx, v, ask(ctx)) })
		}
	}
	inParallel(ctx, jobs)
	if err := ctx.Err(); err != nil {
		return err
	}
	for i, v := range a.Verdicts {
		if !v.Formula.Broken { // its error may lie outside its block
			a.models[v.Model].asked[questions[i]] = answers[i]
		}
		formula, model := v.Formula, v.Model
		v.Result, v.Steps, v.Later = moved(answers[i].Result, v.Rule.block().Start, model.Range.Start), answers[i].steps, answers[i].later
		v.Formula, v.Model, v.answer = formula, model, answers[i]
	}
	for _, s := range a.models {
		s.known = nil
	}
	return nil
}

// asker places a verdict's rule, and returns the way to check it there.
func (a *Analysis) asker(v *Verdict, s *modelCache) func(context.Context) check.Result {
	graph := s.graph
	if v.Rule.Query || s.progress == nil {
		if v.Rule.Query {
			graph, v.place.key = s.queries, "query"
		}
		return func(ctx context.Context) check.Result { return graph().Check(ctx, v.Formula, check.Options{At: a.At}) }
	}
	v.place = a.placeOf(v.Rule, s)
	if v.place.problem != "" {
		return func(context.Context) check.Result {
			return check.Result{Fault: v.Formula.Head(), Loop: -1, Message: v.place.problem}
		}
	}
	if s.bindings[v.place.key] == nil {
		s.bindings[v.place.key] = s.graph().Bind(v.place.Place)
	}
	v.binding = s.bindings[v.place.key]
	return func(ctx context.Context) check.Result { return v.binding.Check(ctx, v.Formula, 0) }
}

func (s *modelCache) answer(ctx context.Context, v *Verdict, result check.Result) *answer {
	kept := &answer{steps: stepsOf(result), line: s.line}
	if result.Verdict == check.Fails && v.place.assumed {
		kept.later = laterState(ctx, s.graph(), &result, v.place.Place)
	}
	// What is kept must not hold on to old versions of the files, or to a long trace.
	result.Formula, result.Model, result.Trace = nil, nil, nil
	kept.Result = moved(result, -v.Rule.block().Start, -s.start)
	return kept
}

// moved returns a result whose formula and model have moved by so many bytes.
func moved(result check.Result, formula, model int) check.Result {
	move := func(at diag.Range, by int) diag.Range { return diag.Range{Start: at.Start + by, End: at.End + by} }
	result.Fault, result.Place = move(result.Fault, formula), move(result.Place, model)
	moveFixes := func(fixes []check.Fix) []check.Fix {
		fixes = slices.Clone(fixes)
		for i, fix := range fixes {
			fixes[i].Edits = slices.Clone(fix.Edits)
			for k, edit := range fix.Edits {
				fixes[i].Edits[k].Range = move(edit.Range, model)
			}
		}
		return fixes
	}
	result.Fixes, result.Others = moveFixes(result.Fixes), slices.Clone(result.Others)
	for i, other := range result.Others {
		result.Others[i].Place, result.Others[i].Fixes = move(other.Place, model), moveFixes(other.Fixes)
	}
	return result
}
