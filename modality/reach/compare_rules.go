package reach

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/core"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// This file says which rules of two versions need comparing, and which of them the proof cannot speak for.

// dutiesThatMatter leaves out those that both versions have and read alike. The one that accepts keeps such duties as
// bring no triggers, since they cost little and rule gaps out.
func (c *comparer) dutiesThatMatter(accepts version) (now [2]*duties) {
	shared, triggering := c.sharedDuties(), map[*rule]bool{}
	for _, d := range c.spaces[accepts].ahead {
		triggering[d.rule] = triggering[d.rule] || len(d.labels) > 0 && !d.bans
	}
	for side, s := range c.spaces {
		now[side] = s.book.set(slices.DeleteFunc(slices.Clone(s.now().all), func(d *duty) bool {
			return shared[d] && (version(side) != accepts || triggering[d.rule])
		}))
	}
	return now
}

// rulesReadingShadows returns those of the earlier version that read something else in the later one.
func (c *comparer) rulesReadingShadows() map[*rule]bool {
	old, v, reading := c.spaces[earlier], c.viewOf(c.shadows), map[*rule]bool{}
	for _, d := range old.ahead {
		reading[d.rule] = reading[d.rule] || !slices.EqualFunc(old.cases[d], v.cases[earlier][d], slices.Equal)
	}
	return reading
}

// rulesByName names the rules that follow a path variable from one commit to later ones, which the proof does not, where
// the two versions may differ in that: by the data that such a rule reads, or by the commits that have set it off.
func (c *comparer) rulesByName() (unknown []string) {
	if !c.withModels {
		return nil
	}
	doubted, reading := map[string]bool{}, c.rulesReadingShadows()
	for _, d := range c.spaces[earlier].ahead {
		if reading[d.rule] && d.next != nil && theory.Variables(d.labels) != nil {
			doubted[d.rule.formula.Title()] = true
		}
	}
	setOff := [2]map[string]string{c.spaces[earlier].commitsMetByName(), c.commitsMetByName()}
	for _, side := range []version{earlier, later} {
		for title, commits := range setOff[side] {
			if setOff[side.other()][title] != commits {
				doubted[title] = true
			}
		}
	}
	for _, title := range slices.Sorted(maps.Keys(doubted)) {
		unknown = append(unknown, text.Visible("what a new model may do, as the rule "+title+" follows a path variable over several commits"))
	}
	return unknown
}

// commitsMetByName returns, by the title of a rule, a text for the past commits that have met such a trigger of it.
func (s *space) commitsMetByName() map[string]string {
	met, data := map[string]string{}, &commit.Data{}
	if !slices.ContainsFunc(s.past, func(now *duties) bool { return now.byName != nil }) {
		return met
	}
	for i := range s.entries {
		entry := &s.entries[i]
		for _, d := range s.past[i].byName {
			if entry.Takes(d.labels, data) {
				met[d.rule.formula.Title()] += fmt.Sprint(i, commit.Canonical(entry.Body), entry.Signers)
			}
		}
		data = data.After(&entry.Commit)
	}
	return met
}

func (c *comparer) sharedDuties() map[*duty]bool {
	old, readsShadow := c.spaces[earlier], c.rulesReadingShadows()
	texts := map[*rule]string{}
	nameOf := func(d *duty) string {
		if texts[d.rule] == "" {
			texts[d.rule] = d.rule.formula.Expr.String()
		}
		return texts[d.rule] + "\x00" + syntax.LabelText(d.labels) + "\x00" + numbersKey(d.boxes)
	}
	byName, shared := map[string][]*duty{}, map[*duty]bool{}
	for _, d := range old.now().all {
		if !readsShadow[d.rule] {
			byName[nameOf(d)] = append(byName[nameOf(d)], d)
		}
	}
	for _, d := range c.now().all {
		for _, twin := range byName[nameOf(d)] {
			shared[d], shared[twin] = true, true
		}
	}
	return shared
}

// inexactRules names the rules of only one version that demand more of a new model than their duties say.
func (c *comparer) inexactRules() (unknown []string) {
	if !c.withModels {
		return nil
	}
	var formulas [2][]*syntax.Formula
	meanings := [2]map[string]bool{{}, {}}
	for side, s := range c.spaces {
		for _, index := range slices.Sorted(maps.Keys(s.book.formulas)) {
			formulas[side] = append(formulas[side], s.book.formulas[index]...)
		}
		for _, formula := range formulas[side] {
			meanings[side][Normalized(formula.Expr)] = true
		}
	}
	for _, side := range []version{earlier, later} {
		for _, formula := range formulas[side] {
			if !meanings[side.other()][Normalized(formula.Expr)] && !isAllDuties(formula) {
				unknown = append(unknown, text.Visible(fmt.Sprintf("which later models are %s, as the rule %s says more than which commits are refused",
					side.other().newly(), formula.Title())))
			}
		}
	}
	return unknown
}

// isAllDuties reports whether the rulebook passes over nothing in a formula.
func isAllDuties(formula *syntax.Formula) bool {
	r := &rule{formula: formula, table: theory.New(theory.Network)}
	nodes, obstacle := core.Lower(r.table, formula.Expr)
	if obstacle != nil {
		return false
	}
	r.nodes = nodes
	for i, node := range nodes {
		switch {
		case node.Op == core.Diamond, node.Op == core.Lfp, node.Op == core.Or && r.either(node.Kids, nil) == nil:
			return false
		case node.Op == core.Box && nodes[node.Kids[0]].Op != core.False && theory.Variables(r.labelsOf(i)) != nil:
			return false
		}
	}
	return true
}

// Normalized returns a text that is the same for formulas which differ only in parentheses, in spelling, or in the order
// of their labels and of what they join.
func Normalized(e *syntax.Expr) string {
	e = e.Unparen()
	var labels, operands []string
	for _, label := range e.Labels {
		key := theory.Key(label)
		if classOf(label) == predicate.Sets { // the validator compares what it writes as text, so that 1.0 is not 1
			key += strings.Join(theory.Values(label), "\n")
		}
		labels = append(labels, fmt.Sprintf("%t %q", label.Negative, key))
	}
	for _, operand := range e.Operands {
		operands = append(operands, Normalized(operand))
	}
	if labels == nil && operands == nil {
		return e.String()
	}
	if e.Op == syntax.OpUntil && (e.X().Op == syntax.OpAlways || e.X().Op == syntax.OpEventually) {
		labels = append(labels, "joined") // without parentheses, those are a part of the operator
	}
	slices.Sort(labels)
	if e.Op == syntax.OpAnd || e.Op == syntax.OpOr {
		slices.Sort(operands)
	}
	return fmt.Sprintf("%d %s[%s](%s)", e.Op, e.Name.Text, strings.Join(labels, " "), strings.Join(operands, ", "))
}
