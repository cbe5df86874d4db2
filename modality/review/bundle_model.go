package review

import (
	"slices"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/markdown"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/syntax"
)

// This file writes the section that shows the model.

// maxDrawnEdges is where Mermaid, as sites set it up, refuses to draw.
const maxDrawnEdges = 500

func (b *bundle) witnessModel() {
	switch {
	case b.obstacle != "":
		b.item("None: the rules could not be searched.")
		return
	case !b.synthesized:
		b.paragraph("This model was given for review, not synthesized for it.")
		for _, file := range withModels(b.analysis.Contract) {
			b.quote(ModelFile, b.cite(file), "modality")
		}
	case b.Witness == "":
		b.paragraph("The verifier **rejected** this candidate. It shows how far the search came, and was not written to a file.")
		b.fence("modality", b.candidate.Text)
	default:
		b.paragraph("The rules are the authority. This is one model that satisfies them: see that it allows only what was meant.")
		b.quote(WitnessFile, b.candidate, "modality")
	}
	atFault := map[*syntax.Model]map[Range]bool{}
	var models []*syntax.Model
	for _, file := range withModels(b.analysis.Contract) {
		for _, model := range file.Models() {
			models, atFault[model] = append(models, model), map[Range]bool{}
		}
	}
	for _, result := range b.Results {
		if result.Verdict == check.Fails {
			atFault[result.Model][result.Place] = true
		}
	}
	for _, model := range models {
		if len(models) > 1 {
			b.paragraph("Model %s:", markdown.Code(model.Title()))
		}
		b.diagram(model, atFault[model])
		if b.analysis.TooLarge == "" {
			b.deadEnds(model)
		}
	}
	if b.Witness != "" && b.Search.Unmet != nil {
		b.paragraph("Where the witness falls short:")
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
	drawing := mermaid(model, atFault)
	if tooLong(drawing) {
		b.paragraph("Its labels are too long for Mermaid, so the diagram gives each edge's line instead.")
		drawing = outline(model, atFault)
	}
	if tooLong(drawing) {
		b.paragraph("Even so it is too large to draw here; `synthls model mermaid` prints the diagram.")
		return
	}
	b.fence("mermaid", drawing)
	if slices.ContainsFunc(model.Edges, func(edge syntax.Edge) bool { return atFault[edge.Range] }) {
		b.paragraph("%s marks an edge that breaks a rule.", faultMark)
	}
}

func (b *bundle) deadEnds(model *syntax.Model) {
	graph := b.analysis.Graph(model)
	var states []string
	for state, reached := range graph.Reachable() {
		if reached && len(slices.Collect(graph.Leaving(state))) == 0 {
			states = append(states, markdown.Code(model.States[state]))
		}
	}
	if states == nil {
		states = []string{"none"}
	}
	b.paragraph("Dead ends, after which no commit is possible: %s.", english.And(abridged(states)))
}
