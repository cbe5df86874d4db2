package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// violatingEdge is an edge that a box counts. Denying any one of the box's labels that the edge leaves free ends that, and
// keeps the edge live.
type violatingEdge struct {
	*evaluation
	edge      *syntax.Edge
	own       []theory.Lit // the edge's labels
	forbidden []theory.Lit
	free      []theory.Lit // of forbidden, the least harmful to deny first
}

// violatingEdge describes one of the edges that make a box false.
func (r *refutation) violatingEdge(box int32, edge int) violatingEdge {
	e, at, forbidden := r.evaluation, r.claims[box], r.nodeOf(box).Labels
	arcs := e.out.of(at.state)
	first, _ := slices.BinarySearchFunc(arcs, edge, func(a arc, edge int) int { return int(a.edge) - edge })
	taken := first + slices.IndexFunc(arcs[first:], func(a arc) bool { return e.counts[at.node][a.set] })
	v := violatingEdge{evaluation: e, edge: &e.model.Edges[edge], forbidden: forbidden}
	key := [2]int32{at.node, arcs[taken].set}
	if alike, known := r.violations[key]; known {
		v.own, v.free = alike.own, alike.free
		return v
	}
	v.own, _ = e.premises(arcs[taken].set, forbidden)
	e.spend(len(forbidden) * (len(forbidden) + len(v.own)))
	for _, lit := range forbidden {
		if !e.table.Entails(v.own, lit) && !slices.Contains(v.free, lit) {
			v.free = append(v.free, lit)
		}
	}
	slices.SortStableFunc(v.free, func(a, b theory.Lit) int { return int(e.harm(a) - e.harm(b)) })
	r.violations[key] = v
	return v
}

// Harm is how much an added label takes from an edge's author.
type Harm int

// The kinds of label, the mildest first. Forbidding a move that the edge never named takes nothing, whereas adding
// signatures to every edge would make each step need all parties.
const (
	ForbidsMove Harm = iota
	AsksSignature
	NarrowsData
	RefusesSigner
	RequiresMove
)

// HarmOf classifies a label that is added to an edge.
func HarmOf(added syntax.Label) Harm {
	class := predicate.Of(added.Name.Text).Class
	switch isSignature := class.IsSignature() || class == predicate.Attests; {
	case isSignature && added.Negative:
		return RefusesSigner
	case isSignature:
		return AsksSignature
	case class.IsData():
		return NarrowsData
	case added.Negative:
		return ForbidsMove
	}
	return RequiresMove
}

// Consequence says what a label rules out once it is added to an edge.
func Consequence(added syntax.Label) string {
	switch HarmOf(added) {
	case ForbidsMove:
		return "no commit on this edge can then " + verb(added)
	case RefusesSigner:
		return "this edge then refuses commits with that signature"
	case NarrowsData:
		return fmt.Sprintf("this edge is then closed while %s is %t", added.Atom(), added.Negative)
	}
	return "every commit on this edge then needs it"
}

func (e *evaluation) harm(denied theory.Lit) Harm { return HarmOf(e.table.Label(denied.Not())) }

// ease ranks a false [L] false by its hardest edge: 0 if no label mends that, and most if forbidding a move does.
func (r *refutation) ease(claim int32) int {
	worst := ForbidsMove
	for _, reason := range r.reasonsOf(claim) {
		free := r.violatingEdge(claim, int(reason.edge)).free
		if len(free) == 0 || r.err != nil {
			return 0
		}
		worst = max(worst, r.harm(free[0]))
	}
	return int(RequiresMove-worst) + 1
}

func (v violatingEdge) leavesMoveOpen() bool { return len(v.free) > 0 && v.isMove(v.free[0]) }

// advice says why the edge allows the commit, and what to add.
func (v violatingEdge) advice() string {
	if len(v.forbidden) == 0 {
		return "The formula allows no commit there"
	}
	if len(v.free) == 0 {
		return "The edge's own labels demand that, so change them, start it at another state, or remove it"
	}
	remedy, possible := v.remedy(v.free[0])
	switch {
	case !possible:
		return "The edge must rule that out for every name"
	case v.leavesMoveOpen():
		return fmt.Sprintf("What an edge does not mention is free: add %s to it", remedy)
	}
	return fmt.Sprintf("The edge leaves %s open: add %s to it", remedy.Atom(), remedy)
}

// remedy returns the label that denies a literal. It must not have a name that was made up for a path variable, so a
// write is forbidden for the whole folder.
func (e *evaluation) remedy(denied theory.Lit) (syntax.Label, bool) {
	label := e.table.Label(denied.Not())
	for i, arg := range label.Args {
		segments := theory.Segments(arg.Text)
		made := slices.IndexFunc(segments, func(segment string) bool {
			return e.expansion != nil && slices.Contains(e.expansion.strangers, theory.Stem(segment))
		})
		if made < 0 {
			continue
		}
		if made == 0 || i > 0 || !label.Negative || !predicate.Of(label.Name.Text).Class.Writes() {
			return label, false
		}
		return frame("/" + strings.Join(segments[:made], "/")), true
	}
	return label, true
}

func frame(path string) syntax.Label {
	kind := syntax.PathArg
	if strings.ContainsAny(path, "- ") {
		kind = syntax.StringArg
	}
	return syntax.Label{Negative: true, Name: syntax.Ident{Text: "modifies"}, Args: []syntax.Arg{{Kind: kind, Text: path}}}
}

// fixesOf offers each label that mends an edge. The first has a twin for all the edges with the same fault.
func (r *refutation) fixesOf(box int32, v violatingEdge) []Fix {
	var fixes []Fix
	for _, lit := range v.free[:min(len(v.free), mostListed)] {
		remedy, possible := v.remedy(lit)
		if !possible {
			continue
		}
		fixes = append(fixes, Fix{
			Title: fmt.Sprintf("Add %s: %s", remedy, Consequence(remedy)),
			Edits: []diag.Edit{v.model.AddLabels(v.edge, []syntax.Label{remedy})},
		})
		if len(fixes) == 1 {
			if edits := r.sameFault(box, lit, remedy); len(edits) > 1 {
				fixes = append(fixes, Fix{Title: fmt.Sprintf("Add %s to all %d edges with this fault", remedy, len(edits)), Edits: edits})
			}
		}
	}
	if split, possible := v.split(); possible {
		fixes = append(fixes, split)
	}
	return fixes
}

// mostEdits bounds the edges that one fix changes.
const mostEdits = 1000

// sameFault adds a remedy to each edge that the same box counts, and for which it is the mildest too.
func (r *refutation) sameFault(box int32, denied theory.Lit, remedy syntax.Label) (edits []diag.Edit) {
	seen, fits := map[int32]bool{}, map[int32]bool{} // by edge, and by label set
	for claim := range int32(len(r.claims)) {
		if r.claims[claim].node != r.claims[box].node {
			continue
		}
		for _, reason := range r.reasonsOf(claim) {
			edge := &r.model.Edges[reason.edge]
			if _, known := fits[edge.LabelSet]; !known {
				free := r.violatingEdge(claim, int(reason.edge)).free
				fits[edge.LabelSet] = len(free) > 0 && free[0] == denied
			}
			if fits[edge.LabelSet] && !seen[reason.edge] {
				seen[reason.edge] = true
				if len(edits) == mostEdits {
					return nil
				}
				edits = append(edits, r.model.AddLabels(edge, []syntax.Label{remedy}))
			}
		}
	}
	return edits
}

// split keeps the move possible on a second edge, under the condition that the formula sets.
func (v violatingEdge) split() (Fix, bool) {
	other := slices.IndexFunc(v.free, func(lit theory.Lit) bool { return !v.isMove(lit) })
	if other < 1 || v.expansion != nil {
		return Fix{}, false
	}
	move, condition := v.free[0], v.free[other].Not()
	if !v.table.Consistent(append(slices.Clip(v.own), move, condition)) {
		return Fix{}, false
	}
	source, at := v.model.Source, v.edge.Range
	rewritten := func(lits ...theory.Lit) string {
		edit := v.model.AddLabels(v.edge, v.labels(lits))
		return source[at.Start:edit.Range.Start] + edit.NewText + source[edit.Range.End:at.End]
	}
	return Fix{
		Title: fmt.Sprintf("Split the edge: a commit may then %s only with %s, and other commits are as before",
			verb(v.table.Label(move)), v.table.Label(condition)),
		Edits: []diag.Edit{{Range: at, NewText: rewritten(move.Not()) + v.model.GapBefore(at.Start) + rewritten(move, condition)}},
	}, true
}
