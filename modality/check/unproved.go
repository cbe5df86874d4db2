package check

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// explainUnproved tells a rule that the validator only fails to prove from one that is false, and offers what it lacks.
func (b *Binding) explainUnproved(ctx context.Context, result *Result, budget int) {
	if !b.graph.textbook().Bind(b.Place).Holds(ctx, result.Formula) {
		return
	}
	result.Unproved = true
	const unproved = "it is true of the model, but the validator cannot prove it: "
	result.Message, result.PlaceMessage = unproved+result.Message, unproved+result.PlaceMessage
	if additions := b.framing(ctx, result.Formula, result.unknown, budget); additions != nil {
		var frames []string
		for _, addition := range additions {
			if !slices.Contains(frames, addition.Label.String()) {
				frames = append(frames, addition.Label.String())
			}
		}
		result.Detail = "It keeps track of a value only along edges that cannot change it: add " + list(frames) + " to them"
		title := fmt.Sprintf("Add %s to the edges: no commit can then change that, so the validator keeps track of it", list(frames))
		result.Fixes = slices.Insert(result.Fixes, 0, Fix{Title: title, Edits: Edits(b.graph.model, additions)})
	}
}

// unprovedLeaks has the labels that help a diamond, which they do only under the network theory: by naming a key, and by
// keeping a path in place.
func (b *Binding) unprovedLeaks(ctx context.Context, formula *syntax.Formula, leaks []Leak) []Leak {
	// What is false of the model itself comes first, since no frame can be seen to help until that is mended.
	plain := b.graph.textbook().Bind(b.Place).Leaks(ctx, formula)
	if plain != nil && !slices.ContainsFunc(plain, func(l Leak) bool { return l.Remedies == nil }) {
		return plain
	}
	var framed []Leak
	unknown := b.decide(ctx, formula, 0).unknown
	for _, addition := range b.framing(ctx, formula, unknown, 0) {
		frames := []Addition{addition}
		if folder := addition.Label.Args[0].Text; folder != unknown && theory.Under(unknown, folder) { // the other keys there may still change
			frames = append(frames, Addition{addition.Edge, frame(unknown)})
		}
		for _, leak := range leaks { // its own remedies may make the frame needless
			leak.Remedies, leak.Edges, leak.Unproved = slices.Concat(leak.Remedies, frames), []int{addition.Edge}, true
			framed = append(framed, leak)
		}
	}
	if framed != nil {
		return framed
	}
	for i := range leaks {
		leaks[i].Unproved = plain == nil || unknown != ""
		leaks[i].Remedies = append(leaks[i].Remedies, b.graph.naming(formula, slices.Concat(leaks[i].Wanted...))...)
	}
	return leaks
}

// naming returns the additions that make the model name a key which some labels ask for, since the validator follows no
// other. They go on an edge that only a first commit takes, and so rule out nothing: nobody can sign that.
func (g *Graph) naming(formula *syntax.Formula, wanted []syntax.Label) (additions []Addition) {
	if len(g.in.of(g.start)) > 0 || len(g.out.of(g.start)) == 0 {
		return nil
	}
	// A key that only stands for a path variable is left out: once the model named it, another would take its place.
	table, spelt := g.table.Extend(), map[string]bool{}
	for e := range formula.Expr.All() {
		for _, label := range e.Labels {
			spelt[theory.Key(label)] = theory.Placeholders(label) == nil
		}
	}
	for _, label := range wanted {
		if predicate.Of(label.Name.Text).Class == predicate.SignedBy && !label.Negative && spelt[theory.Key(label)] && table.Literal(label).Atom() >= g.table.Len() {
			additions = append(additions, Addition{int(g.out.of(g.start)[0].edge), theory.Opposite(label)})
		}
	}
	return additions
}

// mostFrames bounds the paths that one fix protects.
const mostFrames = 8

// framing keeps commits from writing the paths whose values the validator loses track of, until the rule holds. It returns
// nil if that does not help.
func (b *Binding) framing(ctx context.Context, formula *syntax.Formula, unknown string, budget int) []Addition {
	var frames []syntax.Label
	for unknown != "" && len(frames) < mostFrames {
		if folder := path.Dir(unknown); path.Ext(unknown) == ".id" && folder != "/" && !b.graph.isWritten(folder) {
			unknown = folder
		}
		frames = append(frames, frame(unknown))
		additions := b.frameAdditions(frames)
		if additions == nil {
			break
		}
		result := b.with(additions).decide(ctx, formula, budget)
		if result.Passes() {
			return b.needed(ctx, formula, additions)
		}
		unknown = result.unknown
	}
	return nil
}

// mostSpared bounds the edges of a model on which each addition is tried without, as each try is a whole check.
const mostSpared = 32

// needed leaves out the additions without which a formula still holds, such as those on edges that its runs avoid.
func (b *Binding) needed(ctx context.Context, formula *syntax.Formula, additions []Addition) []Addition {
	if len(b.graph.model.Edges) > mostSpared {
		return additions
	}
	for i := range slices.Backward(additions) {
		if rest := slices.Delete(slices.Clone(additions), i, i+1); b.with(rest).Holds(ctx, formula) {
			additions = rest
		}
	}
	return additions
}

// with returns the same place on the model with more labels.
func (b *Binding) with(additions []Addition) *Binding {
	model := *b.graph.model
	model.Edges, model.LabelSets = slices.Clone(model.Edges), slices.Clip(model.LabelSets)
	type change struct {
		set   int32
		label theory.Lit
	}
	table, sets, numbers := b.graph.table.Extend(), slices.Clip(b.graph.sets), map[change]int32{}
	for _, addition := range additions {
		edge := &model.Edges[addition.Edge]
		key := change{edge.LabelSet, table.Literal(addition.Label)}
		if _, known := numbers[key]; !known {
			numbers[key], sets = int32(len(sets)), append(sets, append(slices.Clip(sets[edge.LabelSet]), key.label))
			model.LabelSets = append(model.LabelSets, append(slices.Clip(model.LabelSets[edge.LabelSet]), addition.Label))
		}
		edge.LabelSet = numbers[key]
	}
	return newGraph(&model, table, slices.Clone(sets)).Bind(b.Place)
}

// isWritten reports whether some edge is there to write under a folder.
func (g *Graph) isWritten(folder string) bool {
	table := g.table.Extend()
	untouched := []theory.Lit{table.Literal(frame(folder))}
	return slices.ContainsFunc(g.sets, func(set []theory.Lit) bool { return !table.Compatible(set, untouched) })
}

// frameAdditions gives labels to each edge from the place on that lacks them and can take them.
func (b *Binding) frameAdditions(frames []syntax.Label) (additions []Addition) {
	g := b.graph
	table, reachable := g.table.Extend(), g.ReachableFrom(b.States)
	for i, edge := range g.model.Edges {
		for _, frame := range frames {
			own, lit := g.sets[edge.LabelSet], table.Literal(frame)
			if reachable[edge.From.Index] && g.Live(i) && !table.Entails(own, lit) && table.Compatible(own, []theory.Lit{lit}) {
				additions = append(additions, Addition{i, frame})
			}
		}
	}
	return additions
}
