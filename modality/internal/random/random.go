// Package random writes seeded Modality text for property tests.
package random

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Writer draws formulas and models over a few atoms.
type Writer struct {
	*rand.Rand
	atoms []string
}

// New returns a writer whose output depends on the seed alone.
func New(seed uint64, atoms ...string) Writer {
	return Writer{rand.New(rand.NewPCG(seed, 0)), atoms}
}

// Pick returns one of the choices.
func (w Writer) Pick(choices ...string) string { return choices[w.IntN(len(choices))] }

// Labels returns up to most labels, which may repeat or contradict each other.
func (w Writer) Labels(most int) string {
	var labels []string
	for range w.IntN(most + 1) {
		if len(w.atoms) > 0 {
			labels = append(labels, w.Pick("+", "+", "-")+w.Pick(w.atoms...))
		}
	}
	return strings.Join(labels, " ")
}

// Formula returns a closed formula that can be decided.
func (w Writer) Formula(depth int) string { return w.formula(depth, nil) }

// formula may use the variables, which is why negations start afresh without them.
func (w Writer) formula(depth int, variables []string) string {
	if depth == 0 {
		leaves := []string{"<" + w.Labels(2) + "> true", "[" + w.Labels(2) + "] false", w.Pick("true", "false")}
		return w.Pick(slices.Concat(leaves, variables, variables)...)
	}
	operand := func() string { return w.formula(depth-1-w.IntN(2)*w.IntN(depth), variables) }
	switch w.IntN(12) {
	case 0:
		return "!" + w.formula(depth-1, nil)
	case 1, 2, 3:
		return "(" + operand() + w.Pick(" & ", " & ", " | ", " | ", " until ") + operand() + ")"
	case 4:
		return "(" + w.formula(depth-1, nil) + " -> " + operand() + ")"
	case 5, 6:
		return "<" + w.Labels(1) + "> " + operand()
	case 7:
		return "[" + w.Labels(1) + "] " + operand()
	case 8:
		return "[<" + w.Labels(1) + ">] " + operand()
	case 9:
		return w.Pick("always", "eventually") + "(" + operand() + ")"
	}
	name := fmt.Sprint("X", len(variables))
	return w.Pick("lfp", "gfp") + "(" + name + ", " + w.formula(depth-1, append(slices.Clip(variables), name)) + ")"
}

// Model returns a model called M of up to four states, which starts at s0.
func (w Writer) Model() string {
	var edges strings.Builder
	states := 1 + w.IntN(4)
	for range 1 + w.IntN(2*states) {
		fmt.Fprintf(&edges, "  s%d -> s%d [%s]\n", w.IntN(states), w.IntN(states), w.Labels(3))
	}
	return "model M {\n  initial s0\n" + edges.String() + "}\n"
}
