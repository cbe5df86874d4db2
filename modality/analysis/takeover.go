package analysis

import (
	"context"
	"path"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/syntax"
)

// This file says what a stranger can do by posting a model. A new model judges its own commit, so no edge of the old one
// stands in the way. The model that is tried is the old one with a loop for just that commit: it replays the log, and
// whether it meets the rules can be read off them, with no second check.

// intrusion is an unsigned commit that posts a model, and perhaps writes a key.
type intrusion struct {
	commit.Commit
	data *commit.Data
}

func (a *Analysis) intrusionOn(model *syntax.Model, writes ...commit.Action) intrusion {
	return intrusion{commit.Commit{Body: append(writes, commit.Action{Method: "model"})}, a.models[model].progress.data}
}

// obstacle returns a part of a formula that the loop may make false, or nil. Positive says that the part must be true.
func (in *intrusion) obstacle(e *syntax.Expr, positive bool) *syntax.Expr {
	var countsLoop, needsFacts bool
	switch e.Op {
	case syntax.OpBox, syntax.OpDiamond, syntax.OpNext:
		countsLoop = (e.Op == syntax.OpBox) == positive
		needsFacts = !countsLoop
	case syntax.OpAlways, syntax.OpEventually:
		needsFacts = (e.Op == syntax.OpEventually) == positive
	case syntax.OpUntil, syntax.OpUntilCall:
		needsFacts = true
	case syntax.OpCommitted:
		return e
	}
	if needsFacts && len(in.Body) > 1 { // the validator no longer knows a key that the loop writes
		return e
	}
	if countsLoop {
		if missed, decided := in.Misses(e.Labels, in.data); missed == nil || !decided {
			return e
		}
	}
	for i, operand := range e.Operands {
		negated := e.Op == syntax.OpNot || e.Op == syntax.OpImplies && i == 0
		if found := in.obstacle(operand, positive != negated); found != nil {
			return found
		}
	}
	return nil
}

// rulesOn returns the verdicts that a new model must keep.
func (a *Analysis) rulesOn(model *syntax.Model) []*Verdict {
	return slices.DeleteFunc(slices.Clone(a.Verdicts), func(v *Verdict) bool { return v.Model != model || v.Rule.Query })
}

// ModelGuards returns the rules that may keep a commit without signatures from replacing a model. It reports false where
// no validator would judge such a commit.
func (a *Analysis) ModelGuards(model *syntax.Model) (guards []*Rule, replaceable bool) {
	if a.IsSketch || a.models[model].progress == nil {
		return nil, false
	}
	in := a.intrusionOn(model)
	for _, v := range a.rulesOn(model) {
		if v.Verdict == check.Undecided || in.obstacle(v.Formula.Expr, true) != nil {
			guards = append(guards, v.Rule)
		}
	}
	return guards, true
}

// takeover is a signature that a rule asks for, and whose key a stranger can write beside a new model.
type takeover struct {
	verdict   *Verdict // nil if there is none
	signature syntax.Label
	method    string
}

// findTakeover returns only the first, since one rule about +MODEL ends them all.
func (a *Analysis) findTakeover() takeover {
	const mostKeys = 8
	_, model, err := a.Governing()
	if err != nil || a.IsSketch || a.models[model].progress == nil {
		return takeover{}
	}
	verdicts, tried := a.rulesOn(model), map[string]bool{}
	admits := func(in intrusion) bool {
		return !slices.ContainsFunc(verdicts, func(v *Verdict) bool { return !v.Passes() || in.obstacle(v.Formula.Expr, true) != nil })
	}
	for _, v := range verdicts {
		for _, signature := range v.Rule.demandedKeys() {
			key, _ := keyPath(signature)
			if tried[key] || len(tried) == mostKeys {
				continue
			}
			tried[key] = true
			if path.Ext(key) != ".id" {
				key = path.Join(key, "stranger.id")
			}
			for _, method := range a.ungovernedWrites(key) {
				if admits(a.intrusionOn(model, commit.Action{Method: method, Path: key, Value: "a stranger"})) {
					return takeover{v, signature, method}
				}
			}
		}
	}
	return takeover{}
}

const codeReplaceable = "modality/replaceable-model"

// takeoverFindings is for reports. Most contracts earn it until their last rule is written, so it underlines nothing.
func (a *Analysis) takeoverFindings(context.Context) []Finding {
	t := a.takeover()
	if t.verdict == nil {
		return nil
	}
	key, _ := keyPath(t.signature)
	return []Finding{{File: t.verdict.Rule.File, Diagnostic: diag.New(diag.Info, codeReplaceable, t.signature.Range,
		"a new model judges its own commit, and no rule stops anyone from posting one that lets them %s their own key at %s; "+
			"add the rule always([+MODEL %s] false)", t.method, key, t.signature)}}
}
