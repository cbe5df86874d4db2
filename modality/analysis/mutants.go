package analysis

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/reach"
	"github.com/synthls/synthls/modality/scenario"
	"github.com/synthls/synthls/modality/syntax"
)

// Fate is what becomes of a mutant.
type Fate string

// The fates.
const (
	Unnoticed  Fate = "unnoticed"
	FailsTest  Fate = "fails_test"
	BreaksRule Fate = "breaks_rule" // so the contract would not pass, whatever its tests
	Harmless   Fate = "harmless"    // it is proved to let no further commit through
)

// Mutant is a contract in which one rule, or one label of the governing model, is deleted or weakened.
type Mutant struct {
	File *File
	Edit diag.Edit
	// Change says what is different, as in "delete the rule audit".
	Change string
	// Rule is the one that is changed, or nil.
	Rule *Rule
	Fate Fate
	// By is the test or the rule that notices.
	By string
	// Test has, for one that is unnoticed, the commits of a test that passes today and fails on it. None may have been found.
	Test []scenario.Commit

	weakening reach.Weakening
	nearTests []int // in order
}

// ruleMutants deletes a rule by having it say "true", and then does the same to each of its parts.
func ruleMutants(rule *Rule) []*Mutant {
	formula := rule.Formula
	mutant := func(at diag.Range, instead, change string) *Mutant {
		return &Mutant{File: rule.File, Rule: rule, Edit: diag.Edit{Range: at, NewText: instead}, Change: change}
	}
	mutants := []*Mutant{mutant(formula.Expr.Range, "true", "delete the rule "+rule.Title)}
	// It stops at a negation, below which a weaker part would make a stronger rule.
	var visit func(e *syntax.Expr)
	visit = func(e *syntax.Expr) {
		operands := e.Operands
		switch e.Op {
		case syntax.OpNot:
			return
		case syntax.OpImplies:
			operands = operands[1:]
		case syntax.OpAnd:
			for _, part := range operands {
				mutants = append(mutants, mutant(part.Range, "true", fmt.Sprintf("delete %s from the rule %s", part, rule.Title)))
			}
		case syntax.OpBox:
			for _, label := range e.Labels {
				if weaker, exists := weakened(label); exists && label.Negative {
					mutants = append(mutants, mutant(label.Range, weaker.String(), fmt.Sprintf("change %s to %s in the rule %s", label, weaker, rule.Title)))
				}
			}
		default:
		}
		for _, operand := range operands {
			visit(operand)
		}
	}
	visit(formula.Expr)
	return mutants
}

// readRule fills in the weaker formula of a mutant of a rule.
func (m *Mutant) readRule() {
	formula, block := m.Rule.Formula, m.Rule.block()
	// A part stands in the place of another, so there is no syntax error.
	tree, _ := syntax.Parse(formula.Source[block.Start:m.Edit.Range.Start] + m.Edit.NewText + formula.Source[m.Edit.Range.End:block.End])
	m.weakening = reach.Weakening{Rule: formula, Weaker: tree.Formulas[0]}
	if formula.Rule != nil {
		m.weakening.Weaker = tree.Formulas[slices.Index(formula.Rule.Formulas, formula)]
	}
}

func labelMutants(file *File, model *syntax.Model, index int) (mutants []*Mutant) {
	edge := &model.Edges[index]
	labels, name := model.Labels(edge), model.States[edge.From.Index]+" --> "+model.States[edge.To.Index]
	for i, label := range labels {
		mutants = append(mutants, &Mutant{
			File: file, Edit: diag.Edit{Range: label.Range}, Change: fmt.Sprintf("delete %s from %s", label, name),
			weakening: reach.Weakening{Edge: index, Labels: slices.Delete(slices.Clone(labels), i, i+1)},
		})
		if weaker, exists := weakened(label); exists && !label.Negative {
			mutants = append(mutants, &Mutant{
				File: file, Edit: diag.Edit{Range: label.Range, NewText: weaker.String()}, Change: fmt.Sprintf("change %s to %s on %s", label, weaker, name),
				weakening: reach.Weakening{Edge: index, Labels: slices.Replace(slices.Clone(labels), i, i+1, weaker)},
			})
		}
	}
	return mutants
}

// weakened returns a label whose atom is true of a few more commits: one signer fewer, or a limit that is off by one.
func weakened(label syntax.Label) (weaker syntax.Label, exists bool) {
	entry, argument, step := predicate.Of(label.Name.Text), 1, int64(1)
	isLimit := entry.Class == predicate.Sent || entry.Class == predicate.Comparison
	switch {
	case entry.Class == predicate.AllSigned:
		label.Name.Text = "any_signed"
		return label, true
	case entry.Class == predicate.Threshold:
		argument, step = 0, -1
	case isLimit && entry.Order&predicate.Greater != 0:
		step = -1
	case !isLimit || entry.Order&predicate.Less == 0:
		return label, false
	}
	if len(label.Args) != 2 {
		return label, false
	}
	number, isWhole := new(big.Int).SetString(label.Args[argument].Text, 10)
	if !isWhole || number.Add(number, big.NewInt(step)).Sign() <= 0 {
		return label, false
	}
	label.Args = slices.Clone(label.Args)
	label.Args[argument].Text = number.String()
	return label, true
}
