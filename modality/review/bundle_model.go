package review

import (
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/english"
	"github.com/synthls/synthls/internal/markdown"
	"github.com/synthls/synthls/internal/readout"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
	"github.com/synthls/synthls/modality/witness"
)

// This file writes the sections about the model, and what was proved of it.

// maxDrawnEdges is where Mermaid, as sites set it up, refuses to draw.
const maxDrawnEdges = 500

func (b *bundle) verifierResult() {
	if b.Outcome == NotRun {
		b.item("Status: not run (`--verify` was not given)")
		return
	}
	b.item("Status: %s (`--verify`)", b.Outcome)
	switch {
	case b.Outcome == Passed:
		b.item("%s", markdown.Text(b.Summary()))
	case b.Search != nil && b.Search.Outcome == witness.NoWitness:
		b.item("Outcome: no satisfying witness was found by bounded μ-calculus search.")
		b.item("Verifier error: %s", markdown.Text(b.Search.Summary()))
		if b.Search.Minimal {
			b.item("A minimal set of rules without a witness: %s", english.And(b.names(b.Search.Conflict)))
		}
	case b.synthesized:
		b.item("Verifier error: %s", markdown.Message(b.Summary()))
	default:
		b.item("%s", markdown.Text(b.Summary()))
		b.item("Verifier error: the model is not shown to satisfy %s.", english.Series(abridged(b.unproved()), "or"))
	}
	if b.at != "" {
		b.item("Checked at state %s (`--at`).", markdown.Code(b.at))
	}
	var model *syntax.Model
	for _, result := range b.Results {
		if model != result.Model {
			model = result.Model
			b.paragraph("Against %s:", b.describe(model))
		}
		b.result(result)
	}
}

func (b *bundle) unproved() []string {
	return b.names(slices.DeleteFunc(b.formulas(), func(formula *syntax.Formula) bool {
		return !slices.ContainsFunc(b.results[formula], func(r Result) bool {
			return r.Verdict == check.Fails || r.Verdict == check.Undecided
		})
	}))
}

func (b *bundle) describe(model *syntax.Model) string {
	switch {
	case !b.synthesized:
		return "model " + markdown.Code(model.Title()) + " of " + b.model.mention()
	case b.Witness == "":
		return "the rejected candidate"
	}
	return "the witness"
}

func (b *bundle) result(result Result) {
	name := b.name(result.Formula)
	if result.Verdict == check.Holds {
		b.item("%s holds.", name)
		return
	}
	b.item("%s **%s**: %s", name, readout.Verdict(result.Verdict), markdown.Message(result.Message))
	if result.Verdict != check.Fails {
		return
	}
	if fault := result.Fault.In(result.Formula.Source); fault != "" {
		b.subitem("At fault: %s", markdown.Code(oneLine(fault)))
	}
	if len(result.Trace) > 0 {
		b.subitem("Counterexample:")
	}
	for step, edge := range result.Trace {
		loop := ""
		if step == result.Loop {
			loop = " (from here the steps repeat for ever)"
		}
		fmt.Fprintf(&b.page, "    %d. Line %d: %s%s\n", step+1, result.Model.Line(&result.Model.Edges[edge]),
			markdown.Code(readout.EdgeText(result.Model, edge)), loop)
	}
}

func (b *bundle) witnessModel() {
	switch {
	case b.model == nil:
		b.item("None: the rules could not be searched.")
		return
	case !b.synthesized:
		b.paragraph("This model was given for review, not synthesized for it.")
		b.quote(ModelFile, b.model.File, "modality")
	case b.Witness == "":
		b.paragraph("The verifier **rejected** this candidate. It shows how far the search came, and was not written to a file.")
		b.fence("modality", b.model.Text)
	default:
		b.paragraph("The rules are the authority. This is one model that satisfies them: see that it allows only what was meant.")
		b.quote(WitnessFile, b.model.File, "modality")
	}
	atFault := map[Range]bool{}
	for _, result := range b.Results {
		if result.Verdict == check.Fails {
			atFault[result.Place] = true
		}
	}
	for _, model := range b.model.models() {
		if len(b.model.models()) > 1 {
			b.paragraph("Model %s:", markdown.Code(model.Title()))
		}
		b.diagram(model, atFault)
		b.moves(model)
	}
	if b.Witness != "" && b.Search.Unmet != nil {
		b.paragraph("Preferences that the search could not meet:")
		for _, unmet := range b.Search.Unmet {
			b.item("Unmet: %s", markdown.Message(unmet))
		}
	}
}

func (b *bundle) diagram(model *syntax.Model, atFault map[Range]bool) {
	if len(model.Edges) > maxDrawnEdges {
		b.paragraph("With %d edges, it is too large to draw here; `synthls model mermaid` prints the diagram.", len(model.Edges))
		return
	}
	b.fence("mermaid", mermaid(model, atFault))
	if slices.ContainsFunc(model.Edges, func(edge syntax.Edge) bool { return atFault[edge.Range] }) {
		b.paragraph("%s marks an edge that breaks a rule.", faultMark)
	}
}

// moves says where each action of the rules can happen. An edge allows what it does not mention, which is the thing
// that a reader of the model is most likely to miss.
func (b *bundle) moves(model *syntax.Model) {
	actions := positiveActions(b.formulas())
	if actions == nil {
		return
	}
	b.paragraph("Where the actions that the rules mention can happen:")
	graph, table := check.NewGraph(model, b.theory), theory.New(b.theory)
	reachable := graph.Reachable()
	literals := make([][]theory.Lit, len(model.Spellings))
	for index, labels := range model.Spellings {
		literals[index] = table.Literals(labels)
	}
	for _, action := range actions {
		var named, free []string
		wanted := table.Literal(action)
		for index := range model.Edges {
			edge := &model.Edges[index]
			own := literals[edge.Spelling]
			if !graph.Live(index) || !reachable[edge.From.Index] || !table.Compatible(own, []theory.Lit{wanted}) {
				continue
			}
			step := fmt.Sprintf("`%s --> %s` (line %d)",
				model.States[edge.From.Index], model.States[edge.To.Index], model.Line(edge))
			if slices.Contains(own, wanted) {
				named = append(named, step)
			} else {
				free = append(free, step)
			}
		}
		b.item("%s: %s", markdown.Code(action.String()), whereAllowed(named, free))
	}
}

func whereAllowed(named, free []string) string {
	list := func(steps []string) string { return english.And(abridged(steps)) }
	switch {
	case named == nil && free == nil:
		return "nowhere"
	case free == nil:
		return "only on " + list(named)
	case named == nil:
		return "**without being named**, on " + list(free)
	}
	return "on " + list(named) + "; and **without being named**, on " + list(free)
}

// positiveActions returns each action that the formulas mention with a plus sign, in order of first mention.
func positiveActions(formulas []*syntax.Formula) []syntax.Label {
	var actions []syntax.Label
	seen := map[string]bool{}
	for _, formula := range formulas {
		for e := range formula.Expr.All() {
			for _, label := range e.Labels {
				if !label.Negative && len(label.Args) == 0 && !seen[label.Name.Text] {
					seen[label.Name.Text] = true
					actions = append(actions, label)
				}
			}
		}
	}
	return actions
}

func (b *bundle) name(formula *syntax.Formula) string { return markdown.Code(b.Title(formula)) }

func (b *bundle) names(formulas []*syntax.Formula) []string {
	names := make([]string, len(formulas))
	for i, formula := range formulas {
		names[i] = b.name(formula)
	}
	return names
}
