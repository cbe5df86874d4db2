package check

import (
	"fmt"
	"maps"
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
	mildest   Harm         // of denying the first of those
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
		v.own, v.free, v.mildest = alike.own, alike.free, alike.mildest
		return v
	}
	v.own, _ = e.premises(arcs[taken].set, forbidden)
	e.spend(len(forbidden) * (len(forbidden) + len(v.own)))
	for _, lit := range forbidden {
		if !e.table.Entails(v.own, lit) && !slices.Contains(v.free, lit) {
			v.free = append(v.free, lit)
		}
	}
	harms := map[theory.Lit]Harm{}
	for _, lit := range v.free {
		harms[lit] = v.harm(lit)
	}
	slices.SortStableFunc(v.free, func(a, b theory.Lit) int { return int(harms[a] - harms[b]) })
	if v.free != nil {
		v.mildest = harms[v.free[0]]
	}
	r.violations[key] = v
	return v
}

// harm classifies the label that denies a literal on the edge.
func (v violatingEdge) harm(denied theory.Lit) Harm {
	label, kind := v.table.Label(denied.Not()), v.table.Kind()
	if theory.IsSignature(label.Name.Text) { // the validator overlooks nothing that follows about signers, so spare the look
		kind = Standard
	}
	return HarmOn(v.written(), label, kind)
}

func (v violatingEdge) written() []syntax.Label { return v.model.LabelSets[v.edge.LabelSet] }

// ease ranks a false [L] false by its hardest edge: 0 if no label mends that, and most if forbidding a move does.
func (r *refutation) ease(claim int32) int {
	worst := ForbidsMove
	for _, reason := range r.reasonsOf(claim) {
		v := r.violatingEdge(claim, int(reason.edge))
		if len(v.free) == 0 || r.err != nil {
			return 0
		}
		worst = max(worst, v.mildest)
	}
	return int(RequiresMove-worst) + 1
}

func (v violatingEdge) leavesMoveOpen() bool {
	return len(v.free) > 0 && v.mildest == ForbidsMove && v.isMove(v.free[0])
}

// allowed says what a commit on the edge may do and, where the edge was not written for that, why.
func (v violatingEdge) allowed() string {
	if v.leavesMoveOpen() {
		return fmt.Sprintf("%s, as the edge leaves %s open", v.conduct(v.forbidden), v.table.Label(v.free[0]).Atom())
	}
	return v.conduct(v.forbidden)
}

// advice says why the edge allows the commit, and what to add.
func (v violatingEdge) advice() string {
	if len(v.forbidden) == 0 {
		return "The formula allows no commit there"
	}
	if len(v.free) == 0 {
		return "The edge's own labels demand that, so change them, start it at another state, or remove it"
	}
	_, remedy, possible := v.firstRemedy()
	switch {
	case !possible:
		return "The edge must rule that out for every name"
	case v.mildest == ChangesNothing:
		return fmt.Sprintf("The edge's labels imply %s, but the validator does not know that: add it", remedy)
	case v.leavesMoveOpen() && harmOf(remedy) == ForbidsMove:
		return fmt.Sprintf("What an edge does not mention is free: add %s to it", remedy)
	}
	return fmt.Sprintf("The edge leaves %s open: add %s to it", remedy.Atom(), remedy)
}

func (v violatingEdge) firstRemedy() (denied theory.Lit, remedy syntax.Label, possible bool) {
	for _, lit := range v.free {
		if remedies := v.remedies(lit); remedies != nil {
			return lit, remedies[0], true
		}
	}
	return denied, remedy, false
}

// remedies returns the labels that deny a literal, the best first. None may have a name that was made up for a path
// variable. So a write is forbidden for the whole folder, or for every name but the edge's own.
func (v violatingEdge) remedies(denied theory.Lit) (remedies []syntax.Label) {
	label := v.table.Label(denied.Not())
	if !slices.ContainsFunc(label.Args, func(arg syntax.Arg) bool { return v.madeUp(theory.Segments(arg.Text)) >= 0 }) {
		return []syntax.Label{label}
	}
	segments := theory.Segments(label.Args[0].Text)
	made := v.madeUp(segments)
	if made < 0 || !label.Negative || !predicate.Of(label.Name.Text).Class.Writes() {
		return v.forOwnName(label)
	}
	variables := theory.Variables(v.written())
	folder := frame("/" + strings.Join(segments[:made], "/"))
	keepsEdge := made > 0 && v.table.Compatible(v.own, []theory.Lit{v.table.Literal(folder)})
	if variables == nil && keepsEdge {
		return []syntax.Label{folder}
	}
	if variables == nil {
		variables = v.variablesCalled(theory.Stem(segments[made]))
	}
	if v.madeUp(segments[made+1:]) >= 0 {
		segments = segments[:made+1]
	}
	ending := strings.TrimPrefix(segments[made], theory.Stem(segments[made]))
	for _, variable := range variables {
		segments[made] = "!$" + variable + ending
		if others := frame("/" + strings.Join(segments, "/")); !v.has(others) {
			remedies = append(remedies, others)
		}
	}
	if keepsEdge {
		remedies = append(remedies, folder)
	}
	return remedies
}

// madeUp returns the index of the first segment whose name stands for a path variable, or -1.
func (v violatingEdge) madeUp(segments []string) int {
	return slices.IndexFunc(segments, func(segment string) bool {
		return v.expansion != nil && slices.Contains(v.expansion.strangers, theory.Stem(segment))
	})
}

// variablesCalled returns those of the rule that stand for a name.
func (v violatingEdge) variablesCalled(name string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(v.table.Names)), func(variable string) bool { return v.table.Names[variable] != name })
}

func (v violatingEdge) has(label syntax.Label) bool {
	return slices.ContainsFunc(v.written(), func(own syntax.Label) bool { return own.String() == label.String() })
}

// forOwnName puts the edge's variable in place of a made-up name. That helps only once a hole has shut out all other names.
func (v violatingEdge) forOwnName(label syntax.Label) (remedies []syntax.Label) {
	for _, own := range v.written() {
		for _, hole := range theory.Placeholders(own) {
			names := map[string]bool{}
			renamed := label
			renamed.Args = slices.Clone(label.Args)
			for i, arg := range label.Args {
				segments := theory.Segments(arg.Text)
				for made := v.madeUp(segments); made >= 0; made = v.madeUp(segments) {
					name := theory.Stem(segments[made])
					names[name], segments[made] = true, "$"+hole.Variable+segments[made][len(name):]
					renamed.Args[i].Text = "/" + strings.Join(segments, "/")
				}
			}
			if hole.Hole && len(names) == 1 && !v.has(renamed) {
				remedies = append(remedies, renamed)
			}
		}
	}
	return remedies
}

func frame(path string) syntax.Label {
	kind := syntax.PathArg
	if strings.ContainsAny(path, "- ") {
		kind = syntax.StringArg
	}
	return syntax.Label{Negative: true, Name: syntax.Ident{Text: "modifies"}, Args: []syntax.Arg{{Kind: kind, Text: path}}}
}

// fixes offers each label that mends the edge.
func (v violatingEdge) fixes() (fixes []Fix) {
	for _, lit := range v.free[:min(len(v.free), mostListed)] {
		if remedies := v.remedies(lit); remedies != nil {
			fixes = append(fixes, Fix{
				Title: fmt.Sprintf("Add %s: %s", remedies[0], Consequence(v.written(), remedies[0], v.table.Kind())),
				Edits: []diag.Edit{v.model.AddLabels(v.edge, remedies[:1])},
			})
		}
	}
	if split, possible := v.split(); possible {
		fixes = append(fixes, split)
	}
	return fixes
}

// fixesOf gives the first of an edge's fixes a twin for all the edges with the same fault.
func (r *refutation) fixesOf(box int32, v violatingEdge) []Fix {
	fixes := v.fixes()
	if denied, remedy, possible := v.firstRemedy(); possible && fixes != nil {
		if edits := r.sameFault(box, denied, remedy); len(edits) > 1 {
			return slices.Insert(fixes, 1, Fix{Title: fmt.Sprintf("Add %s to all %d edges with this fault", remedy, len(edits)), Edits: edits})
		}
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
				lit, own, possible := r.violatingEdge(claim, int(reason.edge)).firstRemedy()
				fits[edge.LabelSet] = possible && lit == denied && own.String() == remedy.String()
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
