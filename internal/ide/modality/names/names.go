// Package names finds what each name in a contract or its source text stands for, and where else that is named.
package names

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/source"
	"github.com/synthls/synthls/modality/syntax"
)

// Kind is what a name stands for, in the words of a message.
type Kind string

// The kinds.
const (
	State     Kind = "state"
	Variable  Kind = "variable"
	Label     Kind = "action label"
	Predicate Kind = "predicate"
	Path      Kind = "path"
	Model     Kind = "model"
	Part      Kind = "part"
	Formula   Kind = "rule or formula"
	Action    Kind = "action"
	Script    Kind = "test or contract"
	Clone     Kind = "test variable"
)

// Mention is one use of a name.
type Mention struct {
	Kind  Kind
	Text  string
	Range diag.Range
	// Scope is the node that the name belongs to, or nil if it means the same in all paired files.
	Scope any
	// Declares is set where a name is introduced. Labels and paths need no declaration; a model's edges have it set.
	Declares bool
}

// Mentions are in the order of their text.
type Mentions []Mention

// At returns the mention that a cursor touches.
func (all Mentions) At(offset int) (Mention, bool) {
	index := sort.Search(len(all), func(i int) bool { return all[i].Range.Start > offset }) - 1
	if index < 0 || !all[index].Range.Touches(offset) {
		return Mention{}, false
	}
	return all[index], true
}

// InSource returns the names in the facts of a text.
func InSource(lines *source.Document) Mentions {
	var all Mentions
	all.facts(lines)
	return all
}

// InContract returns the names in a Modality file and in the facts of its comments.
func InContract(tree *syntax.File, comments *source.Document) Mentions {
	var all Mentions
	all.facts(comments)
	for _, comment := range tree.Comments {
		if state, binds := analysis.BindsAt(tree.Text, comment); binds {
			all.add(State, syntax.Ident{Text: state.In(tree.Text), Range: state}, nil, false)
		}
	}
	for _, model := range tree.AllModels() {
		all.model(model)
	}
	for _, rule := range tree.Rules {
		all.add(Formula, rule.Name, nil, true)
	}
	for _, formula := range tree.AllFormulas() {
		if formula.Rule == nil {
			all.add(Formula, formula.Name, nil, true)
		} else {
			all.add(Formula, formula.Name, formula.Rule, true)
		}
		all.expr(formula.Expr)
	}
	for _, action := range tree.Actions {
		all.add(Action, action.Name, nil, true)
		all.labels(action.Labels, false)
	}
	for _, test := range tree.Tests {
		all.test(tree.Text, test)
	}
	for _, contract := range tree.Contracts {
		all.add(Script, contract.Name, contract, true)
		for _, commit := range contract.Commits {
			all.labels(commit.Labels, false)
		}
	}
	for _, rule := range tree.CommitRules {
		all.expr(rule.Signers)
	}
	slices.SortStableFunc(all, func(a, b Mention) int { return cmp.Compare(a.Range.Start, b.Range.Start) })
	return all
}

func (all *Mentions) add(kind Kind, name syntax.Ident, scope any, declares bool) {
	if name.Text != "" {
		*all = append(*all, Mention{Kind: kind, Text: name.Text, Range: name.Range, Scope: scope, Declares: declares})
	}
}

func (all *Mentions) model(model *syntax.Model) {
	all.add(Model, model.Name, nil, true)
	for _, part := range model.Parts {
		all.add(Part, part.Name, model, true)
	}
	state := func(ref syntax.StateRef) {
		all.add(State, syntax.Ident{Text: model.States[ref.Index], Range: ref.Range()}, model, true)
	}
	for _, initial := range model.Initials {
		state(initial)
	}
	for i := range model.Edges {
		state(model.Edges[i].From)
		state(model.Edges[i].To)
		all.labels(model.Labels(&model.Edges[i]), true)
	}
}

func (all *Mentions) expr(root *syntax.Expr) {
	for e := range root.All() {
		switch {
		case e.Op == syntax.OpLfp || e.Op == syntax.OpGfp:
			all.add(Variable, e.Name, e, true)
		case e.Op == syntax.OpName && e.Binder != nil:
			all.add(Variable, e.Name, e.Binder, false)
		case e.Op == syntax.OpName:
			all.add(State, e.Name, nil, false)
		}
		all.labels(e.Labels, false)
	}
}

func (all *Mentions) labels(labels []syntax.Label, onEdge bool) {
	for _, label := range labels {
		if len(label.Args) == 0 {
			all.add(Label, label.Name, nil, onEdge)
		} else {
			all.add(Predicate, label.Name, nil, onEdge)
			all.paths(label.Args, onEdge)
		}
	}
}

func (all *Mentions) paths(args []syntax.Arg, onEdge bool) {
	for _, arg := range args {
		at := arg.Range
		if arg.Kind == syntax.StringArg { // a quoted path is the same path
			at = diag.Range{Start: at.Start + 1, End: at.Start + 1 + len(arg.Text)}
		}
		if strings.HasPrefix(arg.Text, "/") {
			all.add(Path, syntax.Ident{Text: arg.Text, Range: at}, nil, onEdge)
		}
		all.paths(arg.Args, onEdge)
	}
}

func (all *Mentions) test(text string, test *syntax.Test) {
	all.add(Script, test.Name, test, true)
	operands := map[syntax.StepKind]Kind{syntax.Clone: Model, syntax.CommitNamed: Action, syntax.Assert: Formula}
	for _, step := range test.Steps {
		all.add(Clone, step.Variable, test, step.Kind == syntax.Clone)
		if step.Kind == syntax.CommitInline {
			all.loose(step.Operand.Range.In(text), step.Operand.Range.Start)
		} else {
			all.add(operands[step.Kind], step.Operand, nil, false)
		}
	}
}

func (all *Mentions) facts(lines *source.Document) {
	for _, fact := range lines.Facts {
		if fact.Shape != source.ReviewerText {
			all.loose(fact.Text, fact.Value.Start)
		}
	}
}
