// Package readout puts Modality formulas, edges and verdicts into English, for hovers and review bundles.
package readout

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/markdown"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// Formula reads a formula out as one English sentence, in Markdown. It follows the formula's structure and adds
// parentheses wherever English would leave a scope in doubt.
func Formula(formula *syntax.Expr) string { return english.Capitalize(statement(formula)) + "." }

func statement(e *syntax.Expr) string {
	e = e.Unparen()
	switch e.Op {
	case syntax.OpTrue:
		return "nothing is required"
	case syntax.OpFalse:
		return "the impossible is required"
	case syntax.OpName:
		if e.Binder != nil {
			return markdown.Code(e.Name.Text) + " holds again"
		}
		return "the contract is in state " + markdown.Code(e.Name.Text)
	case syntax.OpNot:
		if x := e.X().Unparen(); x.Op == syntax.OpDiamond && is(x.X(), syntax.OpTrue) {
			return "no " + commit(x.Labels) + " is allowed"
		}
		return "it is not so that " + operand(e.X())
	case syntax.OpAnd:
		return connected(e.Operands, "both", "all of these hold:", "and")
	case syntax.OpOr:
		if first := e.X().Unparen(); len(e.Operands) == 2 && first.Op == syntax.OpNot {
			return conditional(first.X(), e.Y())
		}
		return connected(e.Operands, "either", "at least one of these holds:", "or")
	case syntax.OpImplies:
		return conditional(e.X(), e.Y())
	case syntax.OpAlways:
		return "in every reachable state, " + statement(e.X())
	case syntax.OpEventually:
		return "the contract can, on some path, reach a state where " + statement(e.X())
	case syntax.OpNext:
		return "the contract can, on some path, step to a state where " + statement(e.X())
	case syntax.OpUntil, syntax.OpUntilCall:
		return until(e)
	case syntax.OpGfp:
		return fixedPoint(e, "may recur for ever")
	case syntax.OpLfp:
		return fixedPoint(e, "must stop recurring")
	case syntax.OpBad:
		return "(something unfinished)"
	}
	if e.X() == nil {
		return markdown.Code(e.String()) + " (which has no meaning on its own)"
	}
	return modal(e)
}

func fixedPoint(e *syntax.Expr, recurrence string) string {
	return fmt.Sprintf("%s holds, where %[1]s (which %s) means that %s", markdown.Code(e.Name.Text), recurrence, statement(e.X()))
}

func modal(e *syntax.Expr) string {
	if e.Op == syntax.OpBox {
		if is(e.X(), syntax.OpFalse) {
			return "no " + commit(e.Labels) + " is allowed"
		}
		return "after every " + commit(e.Labels) + ", " + statement(e.X())
	}
	allowed := "a " + commit(e.Labels) + " is allowed"
	if e.Op == syntax.OpCommitted && len(e.Labels) > 0 {
		allowed = "every possible commit " + conditions(e.Labels) + ", and such a commit is allowed"
	}
	if is(e.X(), syntax.OpTrue) {
		return allowed
	}
	return allowed + " and can lead to a state where " + statement(e.X())
}

func until(e *syntax.Expr) string {
	meanwhile := e.X()
	if e.Op == syntax.OpUntil && meanwhile.Op == syntax.OpAlways {
		return "on every path, " + operand(meanwhile.X()) + " for ever or until " + operand(e.Y())
	}
	if e.Op == syntax.OpUntil && meanwhile.Op == syntax.OpEventually {
		meanwhile = meanwhile.X()
	}
	return "the contract can, on some path, reach a state where " + operand(e.Y()) + ", through states where " + operand(meanwhile)
}

func conditional(premise, conclusion *syntax.Expr) string {
	return "if " + operand(premise) + ", then " + statement(conclusion)
}

func connected(operands []*syntax.Expr, ofTwo, ofMore, conjunction string) string {
	parts := make([]string, len(operands))
	for i, e := range operands {
		parts[i] = "(" + statement(e) + ")"
	}
	opening := ofMore
	if len(parts) == 2 {
		opening = ofTwo
	}
	return opening + " " + english.Series(parts, conjunction)
}

// operand is a statement that other words follow, so it needs parentheses unless its end is plain.
func operand(e *syntax.Expr) string {
	e = e.Unparen()
	if e.X() == nil || e.IsModal() && e.X().Unparen().X() == nil {
		return statement(e)
	}
	return "(" + statement(e) + ")"
}

func is(e *syntax.Expr, op syntax.Op) bool { return e != nil && e.Unparen().Op == op }

func commit(labels []syntax.Label) string {
	if len(labels) == 0 {
		return "commit"
	}
	return "commit that " + conditions(labels)
}

func conditions(labels []syntax.Label) string {
	parts := make([]string, len(labels))
	for i, label := range labels {
		parts[i] = condition(label)
	}
	return english.And(parts)
}

// Action returns what a commit does that has a label's atom, to follow "may", in Markdown. The sign is left aside.
func Action(label syntax.Label) string {
	if len(label.Args) == 0 {
		return "do " + markdown.Code(label.Atom())
	}
	args := make([]string, len(label.Args))
	for i, arg := range label.Args {
		args[i] = markdown.Code(arg.String())
	}
	return cmp.Or(predicate.Of(label.Name.Text).Phrase(args), "satisfy "+markdown.Code(label.Atom()))
}

// condition returns a label as words that follow "a commit that".
func condition(label syntax.Label) string {
	verb, rest, _ := strings.Cut(Action(label), " ")
	switch {
	case verb == "be" && label.Negative:
		verb = "is not"
	case verb == "be":
		verb = "is"
	case label.Negative:
		verb = "does not " + verb
	case verb == "do":
		verb = "does"
	case strings.HasSuffix(verb, "fy"):
		verb = strings.TrimSuffix(verb, "y") + "ies"
	default:
		verb += "s"
	}
	return verb + " " + rest
}

// Edge reads an edge out as Formula does a formula.
func Edge(model *syntax.Model, edge int) string {
	e := &model.Edges[edge]
	sentence := fmt.Sprintf("in state %s, any %s is allowed, whatever else it does, and leads to %s.",
		markdown.Code(model.States[e.From.Index]), commit(model.Labels(e)), markdown.Code(model.States[e.To.Index]))
	return english.Capitalize(quantified("some", model.Labels(e), sentence))
}

// EdgeText returns an edge on one line, as Modality text.
func EdgeText(model *syntax.Model, edge int) string {
	e := &model.Edges[edge]
	arrow := model.States[e.From.Index] + " --> " + model.States[e.To.Index]
	if e.LabelSet == 0 {
		return arrow
	}
	return arrow + ": " + syntax.LabelText(model.LabelSets[e.LabelSet])
}

// Verdict returns a verdict as words that follow the name of a formula.
func Verdict(verdict check.Verdict) string { return Verdicts(verdict, 1) }

// Verdicts is Verdict for one formula or more.
func Verdicts(verdict check.Verdict, formulas int) string {
	forms := map[check.Verdict][2]string{
		check.Holds:                 {"holds", "hold"},
		check.HoldsAfterFirstCommit: {"holds", "hold"},
		check.Fails:                 {"fails", "fail"},
		check.Undecided:             {"is undecided", "are undecided"},
	}
	return forms[verdict][min(formulas-1, 1)]
}
