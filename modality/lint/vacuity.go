package lint

import (
	"slices"

	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// This file has the lints for rules that can pass and yet protect little, as far as one file shows that.

// startOnly finds a prohibition that stands in a rule with no always around it.
func (l *linter) startOnly(e *syntax.Expr) {
	e = e.Unparen()
	if e.Op == syntax.OpAnd {
		for _, operand := range e.Operands {
			l.startOnly(operand)
		}
	} else if labels, isBan := prohibited(e); isBan && len(labels) > 0 && (l.Impossible == nil || !l.Impossible(labels)) && l.admit(startOnly) {
		l.report(startOnly, e.Range, "without always, this binds only the next commit, and every later one %s", brief(check.Conduct(labels))).
			fix("Make it bind every commit, with always", l.rewrite(syntax.Range{Start: e.Range.Start, End: e.Range.Start}, "always("), insert(e.Range.End, ")"))
	}
}

// signatureDiamond finds always(<+any_signed(p)> true), and the same with several signers as alternatives.
func (l *linter) signatureDiamond(at place) {
	var guards, options [][]syntax.Label
	if !sortAlternatives(at.X(), &guards, &options) || guards != nil {
		return
	}
	var unsigned []syntax.Label
	for _, option := range options {
		if len(option) != 1 || !areSignatures(option) {
			return
		}
		unsigned = append(unsigned, theory.Opposite(option[0]))
	}
	// Of one named signer, "can always sign" is a thing worth saying.
	if len(unsigned) == 1 && predicate.Of(unsigned[0].Name.Text).Class == predicate.SignedBy || !l.admit(guardedDiamond) {
		return
	}
	ban := cases{unsigned}.forbidden()
	l.report(guardedDiamond, at.X().Unparen().Range, "this forbids no unsigned commit: it is enough that some commit could be signed").
		fix("Require a signature of every commit: "+brief(ban), replace(at.X().Unparen().Range, ban))
}

func areSignatures(labels []syntax.Label) bool {
	return !slices.ContainsFunc(labels, func(label syntax.Label) bool { return label.Negative || !theory.IsSignature(label.Name.Text) })
}

var methodsByPath = map[string]string{"/model": "MODEL", "/rules": "RULE"}

// pathGuard finds a box that guards a model or a rule by its path, which such an action need not have.
func (l *linter) pathGuard(at place) {
	for _, label := range at.Labels {
		if label.Negative || predicate.Of(label.Name.Text).Class != predicate.ModifiesUnder || len(label.Args) != 1 {
			continue
		}
		method := methodsByPath[theory.CleanPath(label.Args[0].Text)]
		if method != "" && !l.forbidsMethod(method) && l.admit(pathGuard) {
			l.report(pathGuard, label.Range, "a %s action need not have a path, so %s does not catch it; only +%[1]s does", method, label.Atom()).
				fix("Change to +"+method+", which catches every such action", replace(label.Range, "+"+method))
		}
	}
}

func (l *linter) forbidsMethod(method string) bool {
	for _, formula := range l.file.Formulas {
		for e := range formula.Expr.All() {
			if slices.ContainsFunc(e.Labels, func(label syntax.Label) bool { return !label.Negative && label.Name.Text == method }) {
				return true
			}
		}
	}
	return false
}

// mistypedStart reports a start that no edge mentions, and whether it is one. All the other states are then stranded
// through no fault of their own.
func (l *linter) mistypedStart(model *syntax.Model, start int) bool {
	mentions := func(edge syntax.Edge) bool { return int(edge.From.Index) == start || int(edge.To.Index) == start }
	if len(model.Edges) == 0 || slices.ContainsFunc(model.Edges, mentions) {
		return false
	}
	if l.admit(unreachableState) {
		at, others := model.Initials[len(model.Initials)-1].Range(), slices.Delete(slices.Clone(model.States), start, start+1)
		meant := text.Suggest(model.States[start], others[:min(len(others), 1000)])
		f := l.report(unreachableState, at, "no edge mentions the start, %s, so no commit is possible and every prohibition holds", model.States[start])
		if meant != "" {
			f.Message += "; did you mean " + meant + "?"
		} else {
			meant = model.States[model.Edges[0].From.Index]
		}
		f.fix("Start at "+meant, replace(at, meant))
	}
	return true
}
