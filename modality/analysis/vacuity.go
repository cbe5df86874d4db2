package analysis

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/syntax"
)

// This file finds rules that pass and protect less than they seem to.

// The codes of the findings that make a pass mean little, whichever package makes them.
const (
	codeVacuous     = "modality/vacuous-rule"
	codeUnreachable = "modality/unreachable-state"
)

// Vacuity returns the findings that say that a rule, or a part of a model, is idle.
func (a *Analysis) Vacuity(ctx context.Context) []Finding {
	return a.withCodes(ctx, codeVacuous, codeUnreachable)
}

// reachedPart is the part of a model that a verdict is about.
type reachedPart struct {
	graph     *check.Graph
	states    []bool
	labelSets []bool
}

func (a *Analysis) reachOf(v *Verdict) reachedPart {
	s := a.models[v.Model]
	key := fmt.Sprint(v.BindsAt)
	known, ok := s.reaches.Load(key)
	if !ok {
		states := s.graph().ReachableFrom(v.BindsAt)
		known, _ = s.reaches.LoadOrStore(key, reachedPart{s.graph(), states, s.graph().ReachedLabelSets(states)})
	}
	return known.(reachedPart)
}

// noModelAllows reports whether a file's rules are checked on models, none of which has a commit with some labels.
func (a *Analysis) noModelAllows(file *File, labels []syntax.Label) (none bool) {
	for _, rule := range a.RulesIn(file) {
		for _, v := range rule.Verdicts {
			if v.Verdict == check.Undecided {
				return false
			}
			if r := a.reachOf(v); r.graph.Allows(r.labelSets, labels) {
				return false
			}
			none = true
		}
	}
	return none
}

func (a *Analysis) vacuityFindings(ctx context.Context, file *File) (findings []diag.Diagnostic) {
	for _, rule := range a.RulesIn(file) {
		for _, v := range rule.Verdicts {
			if v.Verdict == check.Undecided || rule.Query || len(findings) >= mostOfAKind {
				continue
			}
			if finding := v.answer.vacuity.get(ctx, func() *diag.Diagnostic { return a.vacuity(v) }); finding != nil {
				findings = append(findings, v.inBlock(*finding))
			}
		}
	}
	return findings
}

// inBlock takes a finding whose ranges count from the start of the rule's block to where that is now.
func (v *Verdict) inBlock(finding diag.Diagnostic) diag.Diagnostic {
	move := func(at diag.Range) diag.Range {
		return diag.Range{Start: at.Start + v.Rule.block().Start, End: at.End + v.Rule.block().Start}
	}
	fixes := finding.Fixes
	finding.Range, finding.Fixes = move(finding.Range), nil
	for _, fix := range fixes {
		finding = finding.WithFix(fix.Title, move(fix.Edits[0].Range), fix.Edits[0].NewText)
	}
	return finding
}

// vacuity returns the first sign that a rule would hold whatever it said. A slip counts in a failing rule too, since a
// repair would copy it into the model. The ranges count from the rule's block.
func (a *Analysis) vacuity(v *Verdict) *diag.Diagnostic {
	local := func(at diag.Range) diag.Range {
		return diag.Range{Start: at.Start - v.Rule.block().Start, End: at.End - v.Rule.block().Start}
	}
	r := a.reachOf(v)
	for e := range v.Formula.Expr.All() {
		for _, label := range e.Labels {
			if meant, found := slipFor(label, a.models[v.Model].vocabulary()); found {
				at := local(diag.Range{Start: label.Name.Range.Start, End: label.Range.End})
				finding := diag.New(diag.Warning, codeVacuous, at, "model %s never mentions %s; did you mean %s?",
					v.Model.Title(), label.Atom(), meant.Atom()).WithFix("Change to "+meant.Atom(), at, meant.Atom())
				return &finding
			}
		}
		// A real contract's rules bind its later models too, so what today's model never does is no reason to drop one.
		guard, at := guardOf(e)
		if a.IsSketch && guard != nil && v.Passes() && theory.Variables(guard) == nil && !r.graph.Allows(r.labelSets, guard) {
			finding := diag.New(diag.Warning, codeVacuous, local(at), "this would hold whatever it said: no commit that model %s allows %s",
				v.Model.Title(), check.Conduct(guard))
			return &finding
		}
	}
	return nil
}

// guardOf returns the commits on which an expression sets a condition, and where it names them. An outright ban has none.
func guardOf(e *syntax.Expr) ([]syntax.Label, diag.Range) {
	switch {
	case e.Op == syntax.OpImplies || e.Op == syntax.OpOr && e.X().Unparen().Op == syntax.OpNot:
		premise := e.X().Unparen()
		if e.Op == syntax.OpOr {
			premise = premise.X().Unparen()
		}
		if premise.Op == syntax.OpDiamond {
			return premise.Labels, premise.Operator
		}
	case e.Op != syntax.OpBox || e.X() == nil:
	case e.X().Unparen().Op != syntax.OpFalse:
		if slices.ContainsFunc(e.Labels, func(label syntax.Label) bool { return !label.Negative }) {
			return e.Labels, e.Operator
		}
	default:
		moves := slices.DeleteFunc(slices.Clone(e.Labels), func(label syntax.Label) bool { return !check.IsMove(label) })
		if len(moves) > 0 && slices.ContainsFunc(e.Labels, func(label syntax.Label) bool { return label.Negative }) {
			return moves, e.Operator
		}
	}
	return nil, diag.Range{}
}

// vocabulary is the atoms of a model, each once.
type vocabulary struct {
	labels []syntax.Label
	keys   map[string]bool
}

func vocabularyOf(model *syntax.Model) vocabulary {
	v := vocabulary{keys: map[string]bool{}}
	for _, labels := range model.LabelSets {
		for _, label := range labels {
			if key := theory.Key(label); !v.keys[key] {
				v.keys[key], v.labels = true, append(v.labels, label)
			}
		}
	}
	return v
}

// slipFor returns the model's label that one which it lacks misspells in just one word.
func slipFor(label syntax.Label, known vocabulary) (syntax.Label, bool) {
	const mostCompared = 2000
	if known.keys[theory.Key(label)] {
		return label, false
	}
	for _, other := range known.labels[:min(len(known.labels), mostCompared)] {
		if len(other.Args) != len(label.Args) || len(label.Args) > 0 && other.Name.Text != label.Name.Text || len(label.Args) == 0 && !project.IsMadeUp(label) {
			continue
		}
		written, meant := words(label), words(other)
		var differing []int
		for i := range min(len(written), len(meant)) {
			if written[i] != meant[i] {
				differing = append(differing, i)
			}
		}
		if len(written) == len(meant) && len(differing) == 1 && text.IsSlip(written[differing[0]], meant[differing[0]]) {
			return other, true
		}
	}
	return label, false
}

func words(label syntax.Label) []string {
	all := []string{label.Name.Text}
	for _, arg := range label.Args {
		all = append(all, strings.FieldsFunc(arg.Text, func(r rune) bool { return r == '/' || r == '.' })...)
	}
	return all
}
