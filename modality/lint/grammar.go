package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
	"github.com/synthls/synthls/modality/syntax/scan"
)

// Package syntax reads more than the validator's grammar does. This file finds the difference, and the edits that remove it.

// Role says how a text reaches the validator, which has one grammar for models and another for rules.
type Role uint8

// The roles.
const (
	NotPosted Role = iota
	AsModel
	AsRules
)

// CodeRefused is the code of what the validator refuses on sight.
const CodeRefused = "modality/refused"

// Refusals returns, as errors, what the validator refuses on sight in a text that a commit posts. The first fix of each
// mends all that another spelling can.
func Refusals(file *syntax.File, role Role) []diag.Diagnostic {
	flaws := flawsOf(file, role)
	all, mendable := mendAll(flaws)
	var findings []diag.Diagnostic
	for _, f := range flaws[:min(len(flaws), mostOfAKind)] {
		finding := diag.New(diag.Error, CodeRefused, f.at, "the validator refuses %s", f.what)
		if f.edits != nil && mendable > 1 {
			finding.Fixes = append(finding.Fixes, all)
		}
		if f.edits != nil {
			finding.Fixes = append(finding.Fixes, diag.Fix{Title: f.remedy, Edits: joined(f.edits)})
		}
		findings = append(findings, finding)
	}
	if more := len(flaws) - mostOfAKind; more > 0 {
		findings[mostOfAKind-1].Message += notShown(more)
	}
	return findings
}

// portability gives the same as hints, for a text that is not posted.
func (l *linter) portability() {
	flaws := flawsOf(l.file, NotPosted)
	all, mendable := mendAll(flaws)
	for _, f := range flaws {
		if !l.admit(notPortable) {
			continue
		}
		finding := l.report(notPortable, f.at, "the parser of modality-org/modality rejects %s", f.what)
		if f.edits != nil {
			finding.Fixes = append(finding.Fixes, diag.Fix{Title: f.remedy, Edits: joined(f.edits)})
		}
		if f.edits != nil && mendable > 1 {
			finding.Fixes = append(finding.Fixes, all)
		}
	}
}

// flaw is one thing that the validator's grammar lacks. The edits of different flaws never overlap.
type flaw struct {
	at           diag.Range
	what, remedy string
	edits        []diag.Edit
}

func mendAll(flaws []flaw) (fix diag.Fix, mendable int) {
	var edits []diag.Edit
	for _, f := range flaws {
		if f.edits != nil {
			edits, mendable = append(edits, f.edits...), mendable+1
		}
	}
	return diag.Fix{Title: fmt.Sprintf("Mend all %d spellings that the validator refuses", mendable), Edits: joined(edits)}, mendable
}

// joined sorts edits and makes one of those that touch, since editors disagree about the order of such edits.
func joined(edits []diag.Edit) (result []diag.Edit) {
	byPlace := func(a, b diag.Edit) int { return cmp.Or(a.Range.Start-b.Range.Start, a.Range.End-b.Range.End) }
	for _, edit := range slices.SortedStableFunc(slices.Values(edits), byPlace) {
		if last := len(result) - 1; last >= 0 && edit.Range.Start <= result[last].Range.End {
			result[last].Range.End, result[last].NewText = max(result[last].Range.End, edit.Range.End), result[last].NewText+edit.NewText
		} else {
			result = append(result, edit)
		}
	}
	return result
}

type grammar struct {
	file  *syntax.File
	role  Role
	flaws []flaw
	// readsAsRules says that the grammar of rule files applies outside formulas: any word is a name, and // may follow code.
	readsAsRules bool
	renamed      map[string]int // by keyword: its flaw
}

func flawsOf(file *syntax.File, role Role) []flaw {
	g := &grammar{file: file, role: role, renamed: map[string]int{}}
	g.readsAsRules = role == AsRules || role == NotPosted && len(file.Models) == 0 && len(file.Rules)+len(file.Formulas) > 0
	if role != NotPosted {
		g.blocks()
	}
	for i, model := range file.AllModels() {
		if !model.Broken {
			g.model(model, i == 0)
		}
	}
	for _, formula := range file.AllFormulas() {
		if !formula.Broken {
			g.formula(formula)
		}
	}
	g.scripts()
	for _, rule := range file.Rules {
		g.anchors(rule)
	}
	for _, separator := range file.Separators {
		g.separator(separator)
	}
	for i := range file.Comments {
		g.comment(i)
	}
	slices.SortStableFunc(g.flaws, func(a, b flaw) int { return a.at.Start - b.at.Start })
	return g.flaws
}

func (g *grammar) add(at diag.Range, what, remedy string, edits ...diag.Edit) {
	g.flaws = append(g.flaws, flaw{at, what, remedy, edits})
}

// blocks finds those that do not belong in a file of its role.
func (g *grammar) blocks() {
	file := g.file
	if strings.HasPrefix(file.Text, text.BOM) {
		g.add(diag.Range{End: len(text.BOM)}, "a byte order mark", "Remove the byte order mark"+sameMeaning, remove(0, len(text.BOM)))
	}
	if g.role == AsModel {
		for _, rule := range file.Rules {
			g.add(rule.Keyword, "a rule in a model file; move it to a file in rules/", "")
		}
		return
	}
	others := slices.Concat(
		blocksOf(file.Models, func(m *syntax.Model) *syntax.Block { return &m.Block }),
		blocksOf(file.Actions, func(a *syntax.Action) *syntax.Block { return &a.Block }),
		blocksOf(file.Tests, func(t *syntax.Test) *syntax.Block { return &t.Block }),
		blocksOf(file.Contracts, func(c *syntax.Contract) *syntax.Block { return &c.Block }),
		blocksOf(file.CommitRules, func(r *syntax.CommitRule) *syntax.Block { return &r.Block }))
	for _, block := range others {
		g.add(block.Keyword, "a rule file that holds anything but rules and formulas; move this block to another folder", "")
	}
	if len(others)+len(file.Rules)+len(file.Formulas) == 0 {
		g.add(diag.Range{}, "a rule file that holds no rule", "")
	}
	for _, rule := range file.Rules {
		if len(rule.Formulas) == 0 && !rule.Broken {
			g.add(rule.Head(), "a rule without a formula", "")
		}
	}
}

// keywords are no names in a model file or a formula.
var keywords = []string{
	"action", "add_rule", "always", "and", "assert", "clone", "commit", "contract", "default", "do", "eventually", "export",
	"false", "formula", "gfp", "implies", "initial", "lfp", "model", "next", "not", "or", "part", "rule_for_this_commit",
	"satisfies", "signed_by", "signed_by_n", "test", "true", "until",
}

func isKeyword(word string) bool {
	if len(word) < 2 || word[len(word)-1] < 'a' { // as generated names, such as q17, mostly are
		return false
	}
	_, found := slices.BinarySearch(keywords, word)
	return found
}

// name looks at one mention of a name that the author is free to change. All mentions of a keyword make one flaw.
func (g *grammar) name(word string, at diag.Range) {
	if !isKeyword(word) {
		return
	}
	index, known := g.renamed[word]
	if !known {
		fresh := word + "_"
		for strings.Contains(g.file.Text, fresh) {
			fresh += "_"
		}
		g.renamed[word] = len(g.flaws)
		g.add(at, "the keyword "+word+" as a name", "Rename it to "+fresh+" in this file", replace(at, fresh))
		return
	}
	f := &g.flaws[index]
	f.edits = append(f.edits, replace(at, f.edits[0].NewText))
}

// model checks the labels of the first more closely, as that is the one which governs.
func (g *grammar) model(model *syntax.Model, governs bool) {
	g.name(model.Name.Text, model.Name.Range)
	for _, part := range model.Parts {
		g.name(part.Name.Text, part.Name.Range)
	}
	for _, initial := range model.Initials {
		g.name(model.States[initial.Index], initial.Range())
	}
	hasKeyword := slices.ContainsFunc(model.States, isKeyword)
	flawless := make([]bool, len(model.LabelSets))
	for i := range model.Edges {
		edge := &model.Edges[i]
		if hasKeyword {
			g.name(model.States[edge.From.Index], edge.From.Range())
			g.name(model.States[edge.To.Index], edge.To.Range())
		}
		before := len(g.flaws)
		if !flawless[edge.LabelSet] {
			g.labels(model.Labels(edge), governs)
			flawless[edge.LabelSet] = len(g.flaws) == before
		}
		if edge.Bracketed && edge.LabelSet == 0 {
			g.emptyBrackets(edge)
		}
	}
}

func (g *grammar) emptyBrackets(edge *syntax.Edge) {
	source, after, end := g.file.Text, edge.To.Range().End, edge.Range.End
	opening := after
	for token := range scan.Tokens(source[after:end]) {
		if token.Kind == scan.OpenBracket {
			opening += token.Range.Start
		}
	}
	gap := ""
	if end < len(source) && isWordByte(source[end]) {
		gap = " "
	}
	g.add(diag.Range{Start: opening, End: end}, "[] on an edge", "Remove the brackets"+sameMeaning,
		remove(len(strings.TrimRight(source[:opening], " \t")), opening+1), replace(diag.Range{Start: end - 1, End: end}, gap))
}

func (g *grammar) formula(formula *syntax.Formula) {
	if formula.Rule == nil && !g.readsAsRules {
		g.name(formula.Name.Text, formula.Name.Range)
	}
	for e := range formula.Expr.All() {
		g.name(e.Name.Text, e.Name.Range)
		g.labels(e.Labels, formula.Rule != nil || g.readsAsRules)
		switch isTemporal := e.Op == syntax.OpAlways || e.Op == syntax.OpEventually || e.Op == syntax.OpNext; {
		case isTemporal && e.X().Op != syntax.OpParen && !endsOpen(e):
			gap := diag.Range{Start: e.Operator.End, End: e.X().Range.Start}
			if strings.Trim(gap.In(g.file.Text), " \t") != "" {
				gap.End = gap.Start // a comment or a line break stays
			}
			g.add(e.Operator, e.Operator.In(g.file.Text)+" without parentheses", "Add the parentheses"+sameMeaning,
				replace(gap, "("), insert(e.X().Range.End, ")"))
		case g.role != NotPosted && (e.Op == syntax.OpAtom || e.IsModal() && e.X() == nil):
			g.add(e.Range, "a label that is not in a modality with a formula after it, as in [+POST] false", "")
		}
	}
}

// scripts looks at the blocks that the validator parses in a model file, and then passes over.
func (g *grammar) scripts() {
	for _, action := range g.file.Actions {
		g.name(action.Name.Text, action.Name.Range)
		g.labels(action.Labels, false)
	}
	for _, test := range g.file.Tests {
		g.name(test.Name.Text, test.Name.Range)
		for _, step := range test.Steps {
			g.name(step.Variable.Text, step.Variable.Range)
			if step.Kind != syntax.CommitInline {
				g.name(step.Operand.Text, step.Operand.Range)
			}
		}
	}
	for _, contract := range g.file.Contracts {
		g.name(contract.Name.Text, contract.Name.Range)
		for _, commit := range contract.Commits {
			g.labels(commit.Labels, false)
		}
	}
}

// labels takes judged to mean that the validator goes on to read them, and does not only parse them.
func (g *grammar) labels(labels []syntax.Label, judged bool) {
	for _, label := range labels {
		name := label.Name.Text
		if isKeyword(name) && (name != "signed_by" || len(label.Args) == 0) {
			g.add(label.Name.Range, "the keyword "+name+" as a label", "")
		}
		for _, arg := range label.Args {
			g.argument(arg, judged || name == "signed_by")
		}
		if judged && g.role != NotPosted && !predicate.Of(name).Variables && theory.Placeholders(label) != nil {
			g.add(label.Range, "a path variable in "+brief(name), "")
		}
	}
}

func (g *grammar) argument(arg syntax.Arg, judged bool) {
	quote := func(what string) {
		g.add(arg.Range, what, "Put it in quotes"+sameMeaning, replace(arg.Range, `"`+arg.Text+`"`))
	}
	switch isBoolean := arg.Text == "true" || arg.Text == "false"; {
	case len(arg.Args) > 0:
		if judged {
			g.add(arg.Range, "a call inside an argument", "")
		}
		for _, inner := range arg.Args {
			g.argument(inner, false)
		}
	case arg.Kind == syntax.NameArg && isKeyword(arg.Text) && (judged || !isBoolean):
		quote(arg.Text + " as an argument without quotes")
	case arg.Kind == syntax.PathArg && strings.Contains(arg.Text, "-"):
		quote("hyphens in a bare path")
	case arg.Kind == syntax.PathArg && arg.Text == "/":
		quote("a bare / as a path")
	case arg.Kind == syntax.NumberArg && strings.Contains(arg.Text, "/") && !isFraction(arg.Text):
		g.add(arg.Range, "a fraction with a zero below the line, or with more than 38 digits above or below it", "")
	case arg.Kind == syntax.StringArg && g.role == AsRules && (len(arg.Text)-len(strings.TrimRight(arg.Text, `\`)))%2 == 1:
		g.add(arg.Range, "a string in a rule that ends in a backslash", "")
	}
}

func isFraction(written string) bool {
	const widest = 38
	top, bottom, _ := strings.Cut(written, "/")
	top, bottom = strings.TrimLeft(top, "-0"), strings.TrimLeft(bottom, "0")
	return bottom != "" && max(len(top), len(bottom)) <= widest
}

func (g *grammar) anchors(rule *syntax.Rule) {
	for i, anchor := range rule.Anchors {
		if i > 0 {
			keywords := g.file.Keywords
			after, _ := slices.BinarySearchFunc(keywords, anchor.Range.Start, func(k diag.Range, start int) int { return k.Start - start })
			g.add(anchor.Range, "a second starting_at in one rule", "Remove it", g.erase(keywords[after-1]), g.erase(anchor.Range))
		} else if anchor.Text != "$PARENT" {
			g.add(anchor.Range, "any anchor but $PARENT, as a rule always binds from the commit that adds it", "Change to $PARENT",
				replace(anchor.Range, "$PARENT"))
		}
	}
}

func (g *grammar) separator(at diag.Range) {
	what, name := "commas between labels", "comma"
	if at.In(g.file.Text) == ";" {
		what, name = "semicolons", "semicolon"
	}
	gap := " "
	if rest := g.file.Text[at.End:]; rest != strings.TrimLeft(rest, " \t\r\n") {
		gap = ""
	}
	g.add(at, what, "Remove the "+name+sameMeaning, replace(at, gap))
}

// erase removes a token with the space before it, and keeps its neighbours apart.
func (g *grammar) erase(at diag.Range) diag.Edit {
	at.Start = len(strings.TrimRight(g.file.Text[:at.Start], " \t"))
	if rest := g.file.Text[at.End:]; rest != "" && rest == strings.TrimLeft(rest, " \t\r\n") {
		return replace(at, " ")
	}
	return replace(at, "")
}

// lineAround returns what stands before and after a range on its first and last lines.
func (g *grammar) lineAround(at diag.Range) (before, after string) {
	source := g.file.Text
	before = strings.TrimPrefix(source[strings.LastIndexAny(source[:at.Start], "\r\n")+1:at.Start], text.BOM)
	return before, source[at.End : at.End+scan.LineLength(source[at.End:])]
}

// ruleAround returns the formula of a rule that has an offset between its braces, or nil.
func (g *grammar) ruleAround(offset int) *syntax.Formula {
	formulas := g.file.Formulas
	next, _ := slices.BinarySearchFunc(formulas, offset, func(f *syntax.Formula, offset int) int { return f.Body.End - 1 - offset })
	if next < len(formulas) && formulas[next].Body.Start < offset && (g.readsAsRules || formulas[next].Rule != nil) {
		return formulas[next]
	}
	return nil
}

// comment moves one, if it must, to lines of its own: above the line that it is on, or above the formula that it is in.
func (g *grammar) comment(index int) {
	at, source := g.file.Comments[index], g.file.Text
	before, after := g.lineAround(at)
	isBlock, followsCode, formula := source[at.Start+1] == '*', strings.TrimSpace(before) != "", g.ruleAround(at.Start)
	what, anchor := "", at.Start
	switch {
	case formula != nil:
		what, anchor = "a comment inside a formula", formula.Range.Start
	case isBlock:
		what = "block comments"
	case followsCode && !g.readsAsRules:
		what = "a comment after code on the same line"
	case strings.HasPrefix(source[at.End:], "\r") && !strings.HasPrefix(source[at.End:], "\r\n"):
		g.add(at, "a comment that ends in a carriage return alone", "End it with a line feed"+sameMeaning, insert(at.End+1, "\n"))
		return
	default:
		return
	}
	newline := text.Newline(source)
	if newline == "\r" {
		newline = "\n"
	}
	lead, _ := g.lineAround(diag.Range{Start: anchor, End: anchor})
	indent := lead[:len(lead)-len(strings.TrimLeft(lead, " \t"))]
	lines := asLineComments(at.In(source), newline, indent)
	if formula == nil && !followsCode {
		if strings.TrimSpace(after) != "" {
			lines += newline + indent
			at.End += len(after) - len(strings.TrimLeft(after, " \t"))
		}
		g.add(g.file.Comments[index], what, "Write it with //"+sameMeaning, replace(at, lines))
		return
	}
	removal := g.erase(at)
	if !followsCode && strings.TrimSpace(after) == "" { // its line goes with it
		removal = remove(len(strings.TrimSuffix(strings.TrimSuffix(source[:at.Start-len(before)], "\n"), "\r")), at.End+len(after))
	}
	lines += newline + indent
	if first := anchor - len(lead) + len(indent); g.isInsideComment(first) || g.ruleAround(first) != nil {
		lines = newline + indent + lines // the line's start is taken, so it is broken here
	} else {
		anchor = first
	}
	g.add(at, what, "Move it to a line of its own"+sameMeaning, insert(anchor, lines), removal)
}

func (g *grammar) isInsideComment(offset int) bool {
	comments := g.file.Comments
	next, _ := slices.BinarySearchFunc(comments, offset, func(c diag.Range, offset int) int { return c.End - 1 - offset })
	return next < len(comments) && comments[next].Start <= offset
}

// asLineComments keeps the indentation of a block comment's later lines, unless they have less than the first will.
func asLineComments(comment, newline, indent string) string {
	body, isBlock := strings.CutPrefix(comment, "/*")
	if !isBlock {
		return comment
	}
	body = strings.TrimRight(strings.TrimSuffix(body, "*/"), " \t\r\n")
	lines, rewritten := text.NewLines(body), ""
	for i := range lines.Count() {
		line := lines.Range(i).In(body)
		words := strings.TrimLeft(line, " \t")
		if i == 0 {
			rewritten = "//" + line
		} else {
			rewritten += newline + max(indent, line[:len(line)-len(words)]) + strings.TrimRight("// "+words, " ")
		}
	}
	return rewritten
}
