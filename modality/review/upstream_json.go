package review

import (
	"encoding/json"

	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// These are a model as Modality's own tools write it in JSON.
type (
	jsonModel struct {
		Name        string           `json:"name"`
		Parts       []jsonPart       `json:"parts"`
		State       any              `json:"state"` // always null
		Initial     string           `json:"initial,omitempty"`
		Transitions []jsonTransition `json:"transitions,omitempty"`
	}
	jsonPart struct {
		Name        string           `json:"name"`
		Transitions []jsonTransition `json:"transitions"`
	}
	jsonTransition struct {
		From       string         `json:"from"`
		To         string         `json:"to"`
		Properties []jsonProperty `json:"properties"`
	}
	jsonProperty struct {
		Sign   string `json:"sign"`
		Name   string `json:"name"`
		Source any    `json:"source"`
	}
)

// modelJSON wraps the model in an object if there are declarations of formulas to go with it.
func modelJSON(model *syntax.Model, declarations []string) (string, error) {
	written := jsonModel{Name: model.Title(), Parts: []jsonPart{}}
	for _, initial := range model.Initials {
		written.Initial = model.States[initial.Index]
	}
	loose := 0
	for _, part := range model.Parts {
		written.Transitions = append(written.Transitions, transitions(model, loose, part.First)...)
		written.Parts = append(written.Parts, jsonPart{part.Name.Text, transitions(model, part.First, part.End)})
		loose = part.End
	}
	written.Transitions = append(written.Transitions, transitions(model, loose, len(model.Edges))...)
	var whole any = written
	if len(declarations) > 0 {
		whole = map[string]any{"model": written, "formula_declarations": declarations}
	}
	encoded, err := json.MarshalIndent(whole, "", "  ")
	return string(encoded) + "\n", err
}

func transitions(model *syntax.Model, first, end int) []jsonTransition {
	list := []jsonTransition{}
	for i := first; i < end; i++ {
		edge, properties := &model.Edges[i], []jsonProperty{}
		for _, label := range model.Labels(edge) {
			properties = append(properties, property(label))
		}
		list = append(list, jsonTransition{model.States[edge.From.Index], model.States[edge.To.Index], properties})
	}
	return list
}

func property(label syntax.Label) jsonProperty {
	p := jsonProperty{Sign: "Plus", Name: label.Name.Text, Source: "Static"}
	if label.Negative {
		p.Sign = "Minus"
	}
	if len(label.Args) == 0 {
		return p
	}
	if theory.Name(p.Name) == "sets" {
		p.Name = "post_to"
	}
	values := theory.Values(label)
	args := map[string]any{"args": values}
	if len(values) == 1 {
		args = map[string]any{"arg": values[0]}
	}
	p.Source = map[string]any{"Predicate": map[string]any{"path": "/_code/modal/" + p.Name + ".wasm", "args": args}}
	return p
}
