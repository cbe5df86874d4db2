package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/syntax"
)

func blocksOf[T any](items []T, block func(T) *syntax.Block) []*syntax.Block {
	blocks := make([]*syntax.Block, len(items))
	for i, item := range items {
		blocks[i] = block(item)
	}
	return blocks
}

func (l *linter) duplicateNames() {
	file := l.file
	// Verdicts name rules and top-level formulas alike, so the two share their names.
	checked := blocksOf(file.Rules, func(r *syntax.Rule) *syntax.Block { return &r.Block })
	formulaBlock := func(f *syntax.Formula) *syntax.Block { return &f.Block }
	for _, formula := range file.Formulas {
		if formula.Rule == nil {
			checked = append(checked, &formula.Block)
		}
	}
	slices.SortFunc(checked, func(a, b *syntax.Block) int { return a.Range.Start - b.Range.Start })
	l.distinct(checked)
	l.distinct(blocksOf(file.Models, func(m *syntax.Model) *syntax.Block { return &m.Block }))
	l.distinct(blocksOf(file.Actions, func(a *syntax.Action) *syntax.Block { return &a.Block }))
	l.distinct(blocksOf(file.Tests, func(t *syntax.Test) *syntax.Block { return &t.Block }))
	l.distinct(blocksOf(file.Contracts, func(c *syntax.Contract) *syntax.Block { return &c.Block }))
	for _, rule := range file.Rules {
		l.distinct(blocksOf(rule.Formulas, formulaBlock))
	}
	for _, model := range file.AllModels() {
		l.distinct(blocksOf(model.Parts, func(p syntax.Part) *syntax.Block { return &p.Block }))
	}
}

func (l *linter) distinct(blocks []*syntax.Block) {
	if len(blocks) < 2 {
		return
	}
	isDefault := func(b *syntax.Block) bool { return strings.HasPrefix(b.Keyword.In(l.file.Text), "export") }
	first := map[string]*syntax.Block{}
	for _, block := range slices.Backward(blocks) {
		if block.Name.Text != "" || isDefault(block) {
			first[block.Title()] = block
		}
	}
	for _, block := range blocks {
		earlier := first[block.Title()]
		if earlier == block || block.Name.Text == "" && !isDefault(block) || !l.admit(duplicateName) {
			continue
		}
		fresh := block.Title()
		for n := 2; first[fresh] != nil; n++ {
			fresh = fmt.Sprintf("%s_%d", block.Title(), n)
		}
		first[fresh] = block
		edit := replace(block.Name.Range, fresh)
		keyword := block.Keyword.In(l.file.Text)
		if isDefault(block) {
			edit = replace(block.Keyword, keyword[strings.LastIndexAny(keyword, " \t\r\n/")+1:]+" "+fresh)
		}
		l.report(duplicateName, block.Head(), "%s is declared more than once, so reports cannot tell which is meant",
			brief(block.Title())).see(earlier.Head(), "the first declaration").fix("Rename this one to "+brief(fresh), edit)
	}
}

// modelWithState returns the first model, of this file or else of those paired with it, that has the state.
func (l *linter) modelWithState(name string) *syntax.Model {
	if l.states == nil {
		l.states = map[string]*syntax.Model{}
		for _, model := range slices.Backward(slices.Concat(l.file.AllModels(), l.Models)) {
			for _, state := range model.States {
				l.states[state] = model
			}
		}
	}
	return l.states[name]
}

// freeName lints a name that no fixed point binds.
func (l *linter) freeName(at place) {
	name := at.Name.Text
	if model := l.modelWithState(name); model != nil {
		leak, advice := witnessNodeLeak, "a rule outlives its model, so it should speak of commits, as in [+MOVE] false"
		if check.IsQuery(l.file, at.formula) {
			leak, advice = leak.asHint(), "that suits a query, but this formula should not become a rule"
		}
		if l.admit(leak) {
			l.report(leak, at.Range, "%s is a state of model %s; %s", brief(name), brief(model.Title()), advice)
		}
		return
	}
	if !l.admit(bareWitnessProp) {
		return
	}
	f := l.report(bareWitnessProp, at.Range, "%s is read as the name of a state, and no known model has one so named; "+
		"to speak of commits, write <+%[1]s> true or [+%[1]s] false", brief(name))
	if meant := text.Suggest(name, l.namesAt(at)); meant != "" {
		f.fix("Change to "+meant, replace(at.Range, meant))
	}
	f.fix(fmt.Sprintf("Say that a %s commit is possible", brief(name)), l.rewrite(at.Range, "<+"+name+"> true"))
}

func (l *linter) namesAt(at place) []string {
	names := []string{"true", "false"}
	for outer := at.parent; outer != nil; outer = outer.parent {
		if outer.Op == syntax.OpLfp || outer.Op == syntax.OpGfp {
			names = append(names, outer.Name.Text)
		}
	}
	if l.afford(costOfSpelling * len(l.states)) {
		names = append(names, slices.Sorted(maps.Keys(l.states))...)
	}
	return names
}
