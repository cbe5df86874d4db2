// Package outline gives an editor the shape of a text: its symbols, folds and colours. It reads one file at a time.
package outline

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/modality/source"
	"github.com/synthls/synthls/modality/syntax"
)

// Symbols returns the declarations of a Modality file. A rule without a name is called after the file.
func Symbols(tree *syntax.File, fileName string) []feature.Symbol {
	var all []feature.Symbol
	for _, model := range tree.Models {
		all = append(all, modelSymbol(model))
	}
	for _, rule := range tree.Rules {
		all = append(all, ruleSymbol(rule, fileName))
	}
	for _, formula := range tree.Formulas {
		if formula.Rule == nil {
			all = append(all, symbol(&formula.Block, "formula", feature.Type, formula.Expr.String()))
		}
	}
	for _, action := range tree.Actions {
		all = append(all, symbol(&action.Block, "action", feature.Event, syntax.LabelText(action.Labels)))
	}
	for _, test := range tree.Tests {
		all = append(all, symbol(&test.Block, "test", feature.Function, "test"))
	}
	for _, contract := range tree.Contracts {
		all = append(all, contractSymbol(contract))
	}
	for _, rule := range tree.CommitRules {
		all = append(all, symbol(&rule.Block, "rule_for_this_commit", feature.Type, ""))
	}
	return inOrder(all)
}

func symbol(block *syntax.Block, unnamed string, kind feature.Kind, detail string) feature.Symbol {
	return feature.Symbol{
		Name: cmp.Or(block.Name.Text, unnamed), Detail: detail, Kind: kind, Range: block.Range, NameRange: block.Head(),
	}
}

// modelSymbol lists each state where it is first mentioned, in a part if that is in one.
func modelSymbol(model *syntax.Model) feature.Symbol {
	whole := symbol(&model.Block, "default", feature.Namespace, "model")
	refs := slices.Clone(model.Initials)
	for i := range model.Edges {
		refs = append(refs, model.Edges[i].From, model.Edges[i].To)
	}
	slices.SortStableFunc(refs, func(a, b syntax.StateRef) int { return cmp.Compare(a.Range().Start, b.Range().Start) })
	var parts []feature.Symbol
	for i := range model.Parts {
		parts = append(parts, symbol(&model.Parts[i].Block, "part", feature.Namespace, "part"))
	}
	listed, next := make([]bool, len(model.States)), 0
	for _, ref := range refs {
		if listed[ref.Index] {
			continue
		}
		listed[ref.Index] = true
		at, parent := ref.Range(), &whole
		for next < len(parts) && parts[next].Range.End <= at.Start {
			next++
		}
		if next < len(parts) && parts[next].Range.Start <= at.Start {
			parent = &parts[next]
		}
		parent.Children = append(parent.Children,
			feature.Symbol{Name: model.States[ref.Index], Detail: "state", Kind: feature.Member, Range: at, NameRange: at})
	}
	whole.Children = inOrder(append(whole.Children, parts...))
	return whole
}

func ruleSymbol(rule *syntax.Rule, fileName string) feature.Symbol {
	whole := symbol(&rule.Block, cmp.Or(fileName, "default"), feature.Type, "rule")
	for index, formula := range rule.Formulas {
		if len(rule.Formulas) == 1 && formula.Name.Text == "" {
			whole.Detail = formula.Expr.String()
		} else {
			whole.Children = append(whole.Children,
				symbol(&formula.Block, fmt.Sprintf("formula %d", index+1), feature.Type, formula.Expr.String()))
		}
	}
	return whole
}

func contractSymbol(contract *syntax.Contract) feature.Symbol {
	whole := symbol(&contract.Block, "contract", feature.Namespace, "contract")
	for index, commit := range contract.Commits {
		entry := symbol(&commit.Block, fmt.Sprintf("commit %d", index+1), feature.Event, syntax.LabelText(commit.Labels))
		for _, model := range commit.Models {
			entry.Children = append(entry.Children, modelSymbol(model))
		}
		for _, rule := range commit.Rules {
			entry.Children = append(entry.Children, symbol(&rule.Block, "add_rule", feature.Type, rule.Expr.String()))
		}
		entry.Children = inOrder(entry.Children)
		whole.Children = append(whole.Children, entry)
	}
	return whole
}

// LineSymbols returns the clauses, facts and assumptions of a source text.
func LineSymbols(lines *source.Document) []feature.Symbol {
	var all []feature.Symbol
	add := func(line source.Line, name, detail string, kind feature.Kind, nameRange diag.Range) {
		all = append(all, feature.Symbol{Name: name, Detail: detail, Kind: kind, Range: line.Range(), NameRange: nameRange})
	}
	for _, clause := range lines.Clauses {
		add(clause.Line, clause.Name(), clause.Text, feature.Type, clause.Keyword)
	}
	for _, fact := range lines.Facts {
		add(fact.Line, fact.Text, string(fact.Shape), feature.Function, fact.Value)
	}
	for _, assumption := range lines.Assumptions {
		add(assumption.Line, assumption.Text, string(assumption.Boundary), feature.String, assumption.Value)
	}
	return inOrder(all)
}

func inOrder(symbols []feature.Symbol) []feature.Symbol {
	slices.SortStableFunc(symbols, func(a, b feature.Symbol) int { return cmp.Compare(a.Range.Start, b.Range.Start) })
	return symbols
}
