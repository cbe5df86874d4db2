package scenario

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/readout"
	"github.com/synthls/synthls/modality/syntax"
)

const codeUnknownName = "modality/unknown-name"

// Scope has what the names in a test block may mean.
type Scope struct {
	Models     map[string]*syntax.Model
	Actions    map[string]*syntax.Action
	Formulas   map[string][]*syntax.Formula // a rule's name stands for all its formulas
	Vocabulary *Vocabulary
	Theory     check.Theory
	Graph      func(*syntax.Model) *check.Graph
}

// RunBlock runs a test block. Its commits are lists of labels, with no data or keys behind them: one has the positive
// labels that it lists and what those imply, and nothing else.
func RunBlock(ctx context.Context, block *syntax.Test, scope Scope) Run {
	run := Run{ID: block.Title(), Range: block.Head(), Passed: true, Commits: []Step{}}
	if block.Broken {
		run.fail(CodeInvalid, block.Head(), "test %s cannot run: it has a syntax error", run.ID)
	}
	scope.resolve(&run, block)
	if !run.Passed {
		return run
	}
	walks := map[string]*history.State{}
	for _, step := range block.Steps {
		name, walk := step.Operand.Text, walks[step.Variable.Text]
		switch step.Kind {
		case syntax.Clone:
			model := scope.Models[name]
			if problem := scope.Graph(model).Problem(); problem != "" {
				run.fail(CodeInvalid, step.Range, "test %s cannot run: %s", run.ID, problem)
				return run
			}
			walks[step.Variable.Text] = history.Start(model, scope.Graph(model))
			run.Model = cmp.Or(run.Model, model)
		case syntax.Assert:
			scope.assert(ctx, &run, walk, step)
		default:
			next, refusal := scope.commit(walk, scope.labelsOf(step))
			walks[step.Variable.Text] = cmp.Or(next, walk)
			if recorded := run.record(walks[step.Variable.Text], step.Range, refusal); !recorded.Accepted {
				run.fail(CodeFailed, step.Range, "this commit of test %s is refused: %s", run.ID, recorded.Cause)
			}
		}
	}
	return run
}

func (s Scope) labelsOf(step syntax.Step) []syntax.Label {
	if step.Kind == syntax.CommitNamed {
		return s.Actions[step.Operand.Text].Labels
	}
	return parseLabels(step.Operand.Text)
}

// resolve reports every name of a block that means nothing.
func (s Scope) resolve(run *Run, block *syntax.Test) {
	cloned := map[string]bool{}
	for _, step := range block.Steps {
		if step.Kind == syntax.Clone {
			cloned[step.Variable.Text] = true
		}
		require(run, step.Variable, "cloned model", cloned)
		switch step.Kind {
		case syntax.Clone:
			require(run, step.Operand, "model", s.Models)
		case syntax.CommitNamed:
			require(run, step.Operand, "action", s.Actions)
		case syntax.Assert:
			require(run, step.Operand, "formula or rule", s.Formulas)
		case syntax.CommitInline:
			if strings.TrimSpace(step.Operand.Text) != "" && s.labelsOf(step) == nil {
				run.fail(CodeInvalid, step.Operand.Range, `an action is a list of labels, such as "+PAY -REFUND"`)
			}
			for _, label := range s.labelsOf(step) {
				name := label.Name.Text
				if len(label.Args) == 0 && !s.Vocabulary.hasAction(name) && s.Vocabulary.actionMeantBy(name) != "" {
					run.fail(CodeInvalid, step.Operand.Range, "no model or rule mentions %s; did you mean %s?", name, s.Vocabulary.actionMeantBy(name))
				}
			}
		}
	}
}

func require[T any](run *Run, name syntax.Ident, what string, known map[string]T) {
	if _, found := known[name.Text]; found {
		return
	}
	run.fail(codeUnknownName, name.Range, "no %s is called %s", what, name.Text)
	if meant := text.Suggest(name.Text, slices.Sorted(maps.Keys(known))); meant != "" {
		run.offer(meant, name.Range, meant)
	}
}

func (s Scope) commit(walk *history.State, labels []syntax.Label) (*history.State, error) {
	table := theory.New(s.Theory)
	has := slices.DeleteFunc(table.Literals(labels), theory.Lit.Negative)
	if !table.Consistent(table.Literals(labels)) {
		return nil, fmt.Errorf("no commit can have %s", syntax.LabelText(labels))
	}
	next, refusal := walk.Move(func(labels []syntax.Label) []syntax.Label {
		return slices.DeleteFunc(slices.Clone(labels), func(label syntax.Label) bool {
			return table.Entails(has, theory.Positive(table.Literal(label).Atom())) != label.Negative
		})
	})
	return next, refusal.Err()
}

func (s Scope) assert(ctx context.Context, run *Run, walk *history.State, step syntax.Step) {
	binding := walk.Graph.Bind(walk.Place())
	for _, formula := range s.Formulas[step.Operand.Text] {
		if result := binding.Check(ctx, formula, 0); !result.Passes() {
			run.fail(CodeFailed, step.Range, "%s %s at %s: %s", step.Operand.Text, readout.Verdict(result.Verdict),
				strings.Join(walk.Graph.Names(walk.States), " or "), result.Message)
		}
	}
}
