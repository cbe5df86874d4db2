package modality

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/markdown"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/ide/modality/names"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/readout"
	"github.com/synthls/synthls/modality/syntax"
)

// Hover explains a label, a state, a source line, or a formula with its verdicts. The document may be a source text.
func (*Language) Hover(ctx context.Context, doc feature.Document, offset int) *feature.Hover {
	if hover := hoverLine(ctx, doc, offset); hover != nil || !isModality(doc.File) {
		return hover
	}
	return withDefeats(ctx, doc, offset, hoverCode(ctx, doc, offset))
}

func hoverCode(ctx context.Context, doc feature.Document, offset int) *feature.Hover {
	if mention, found := Mentions(doc.File).At(offset); found {
		if about := aboutName(ctx, doc, mention); about != nil {
			return newHover(mention.Range, about)
		}
	}
	tree := Parse(doc.File)
	for _, formula := range tree.AllFormulas() {
		if formula.Range.Touches(offset) {
			return hoverFormula(ctx, doc, formula, offset)
		}
	}
	for _, rule := range tree.Rules {
		if rule.Range.Start <= offset && offset <= rule.Body.Start {
			var about []string
			for _, formula := range rule.Formulas {
				about = append(about, aboutFormula(ctx, doc, formula)...)
			}
			return newHover(headOrKeyword(&rule.Block, offset), about)
		}
	}
	for _, model := range tree.AllModels() {
		if model.Range.Touches(offset) {
			return withFailures(ctx, doc, hoverModel(ctx, doc, model, offset))
		}
	}
	return nil
}

func newHover(at diag.Range, paragraphs []string) *feature.Hover {
	if len(paragraphs) == 0 {
		return nil
	}
	return &feature.Hover{Range: at, Markdown: strings.Join(paragraphs, "\n\n")}
}

func headOrKeyword(block *syntax.Block, offset int) diag.Range {
	if block.Keyword.Touches(offset) {
		return block.Keyword
	}
	return block.Head()
}

func codeBlock(code string) string { return strings.TrimSuffix(markdown.Fence("modality", code), "\n") }

func aboutName(ctx context.Context, doc feature.Document, mention names.Mention) []string {
	switch mention.Kind {
	case names.Label, names.Predicate:
		return aboutLabel(mention)
	case names.State:
		a := analysisOf(ctx, doc)
		if a == nil {
			return nil
		}
		if model, inModel := mention.Scope.(*syntax.Model); inModel {
			return aboutState(model, a.Graph(model), mention.Text)
		}
		var about []string
		for _, file := range a.ModelsOf(a.file) {
			for _, model := range file.Models() {
				about = append(about, aboutState(model, a.Graph(model), mention.Text)...)
			}
		}
		return about
	case names.Variable:
		binder := mention.Scope.(*syntax.Expr)
		return []string{codeBlock(binder.String()), "A fixed-point variable. " + readout.Formula(binder)}
	}
	return nil
}

func aboutLabel(mention names.Mention) []string {
	name := markdown.Code(mention.Text)
	if entry, standard := predicate.Lookup(mention.Text); standard {
		return []string{codeBlock(entry.Signature()), entry.Markdown()}
	}
	if mention.Kind == names.Predicate {
		return []string{name + " is no standard predicate. The checker treats each call of it as a label of its own."}
	}
	return []string{fmt.Sprintf("Action label %s. An edge that has neither `+%[2]s` nor `-%[2]s` allows it.", name, mention.Text)}
}

// maxHoverEdges keeps the hover of a busy state on the screen.
const maxHoverEdges = 12

func aboutState(model *syntax.Model, graph *check.Graph, name string) []string {
	state := slices.Index(model.States, name)
	if state < 0 {
		return nil
	}
	heading := fmt.Sprintf("State %s of model %s", markdown.Code(name), markdown.Code(model.Title()))
	switch {
	case graph.Start() == state:
		heading += ", where it starts"
	case !graph.Reachable()[state]:
		heading += ", which cannot be reached from the start"
	}
	var leaving []string
	for index := range model.Edges {
		if int(model.Edges[index].From.Index) == state && graph.Live(index) {
			leaving = append(leaving, readout.EdgeText(model, index))
		}
	}
	if leaving == nil {
		return []string{heading + ". No commit is allowed here."}
	}
	if extra := len(leaving) - maxHoverEdges; extra > 0 {
		leaving = append(leaving[:maxHoverEdges], fmt.Sprintf("// and %d more", extra))
	}
	return []string{heading + ". It allows:", codeBlock(strings.Join(leaving, "\n"))}
}

// withFailures adds to the hover of an edge why it breaks rules, at a length that a diagnostic has no room for.
func withFailures(ctx context.Context, doc feature.Document, hover *feature.Hover) *feature.Hover {
	a := analysisOf(ctx, doc)
	if hover == nil || a == nil {
		return hover
	}
	shown := 0
	for _, v := range a.VerdictsOn(a.file) {
		if v.Verdict == check.Fails && !v.Rule.Query && v.Place == hover.Range && shown < maxHoverEdges {
			hover.Markdown += "\n\n" + markdown.Code(v.Rule.Title) + " **fails**: " + markdown.Message(v.Explanation())
			shown++
		}
	}
	return hover
}

func hoverModel(ctx context.Context, doc feature.Document, model *syntax.Model, offset int) *feature.Hover {
	if offset > model.Body.Start {
		for index := range model.Edges {
			if edge := &model.Edges[index]; edge.Range.Touches(offset) {
				return newHover(edge.Range, []string{readout.Edge(model, index)})
			}
		}
		return nil
	}
	about := fmt.Sprintf("Model %s. States: %d. Edges: %d.", markdown.Code(model.Title()), len(model.States), len(model.Edges))
	if a := analysisOf(ctx, doc); a != nil && a.Graph(model).Start() >= 0 {
		about += " It starts at " + markdown.Code(model.States[a.Graph(model).Start()]) + "."
	}
	return newHover(headOrKeyword(&model.Block, offset), []string{about})
}

// hoverFormula reads out the part under the cursor, if that is not all of it, and then the whole.
func hoverFormula(ctx context.Context, doc feature.Document, formula *syntax.Formula, offset int) *feature.Hover {
	whole := aboutFormula(ctx, doc, formula)
	if offset <= formula.Body.Start {
		return newHover(headOrKeyword(&formula.Block, offset), whole)
	}
	path := formula.Expr.PathTo(offset)
	if len(path) == 0 {
		return nil
	}
	for _, e := range slices.Backward(path) {
		if e.X() != nil && e.Op != syntax.OpParen && e != formula.Expr.Unparen() {
			return newHover(e.Range, slices.Concat([]string{codeBlock(e.String()), readout.Formula(e), "---"}, whole))
		}
	}
	return newHover(formula.Expr.Range, whole)
}

func aboutFormula(ctx context.Context, doc feature.Document, formula *syntax.Formula) []string {
	about := reading(ctx, doc, formula)
	for _, clause := range clausesOfFormula(doc, formula) {
		about = append(about, aboutClause(clause))
	}
	return about
}

// reading gives a formula of the document in English, with its verdicts.
func reading(ctx context.Context, doc feature.Document, formula *syntax.Formula) []string {
	a, name := analysisOf(ctx, doc), formula.Title()
	if a != nil && a.RuleOf(formula) != nil {
		name = a.RuleOf(formula).Name
	}
	about := []string{markdown.Code(name) + ": " + readout.Rule(formula.Expr)}
	verdicts := a.verdictsOf(formula)
	for _, v := range verdicts {
		line := "**" + markdown.Text(summary(v)) + "**"
		if v.Message != "" {
			line += ": " + markdown.Message(v.Explanation())
		}
		about = append(about, line)
		if len(v.BindsAt) > 0 && !v.Rule.Query {
			about = append(about, bindingOf(v))
		}
	}
	if verdicts == nil && ctx.Err() == nil {
		about = append(about, "Not checked: it has no model.")
	}
	return about
}

func bindingOf(v *analysis.Verdict) string {
	var states []string
	for _, state := range v.BindsAt {
		states = append(states, markdown.Code(v.Model.States[state]))
	}
	return "It binds at " + english.Some(states) + ": it says nothing of the commits that lead there."
}
