package check

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/core"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// A path variable on an edge means some name, and in a rule every name. The validator writes both out, over the names that
// labels mention and some strangers. Three observations give the same answers from a few of those copies.
//
//   - Making two names one can only add clashes between labels. So a stranger is the best name for an edge's variable, and
//     the worst for a variable that a rule has only in boxes.
//   - The exception is a hole, !$k, which stops clashing with the name that $k takes. So a variable that stands where a hole
//     does must also try the names that other labels have in that place.
//   - A diamond can gain from any name, through the data. But names that the model and the data treat alike need only one
//     of them tried.

// MaxExpansion bounds the labels that one check writes out for the variables of edges, and ten times the ways in which
// it names those of a rule.
const MaxExpansion = 1_000_000

var errExpansion = fmt.Errorf("its path variables and the model's would expand to more than the limit of %d labels", MaxExpansion)

// positions is a set of places in a path, by the number of segments before them.
type positions uint64

func positionOf(index int) positions { return 1 << min(index, 63) }

// usage says where the variables of some labels stand, and where their holes do.
type usage struct {
	variables map[string]positions
	holes     positions
	unholed   []theory.Lit // of an edge: its labels that have no hole
}

func hasHole(label syntax.Label) bool {
	return slices.ContainsFunc(theory.Placeholders(label), func(p theory.Placeholder) bool { return p.Hole })
}

func usageOf(labels []syntax.Label) (u usage) {
	for _, label := range labels {
		for _, p := range theory.Placeholders(label) {
			if u.variables == nil {
				u.variables = map[string]positions{}
			}
			u.variables[p.Variable] |= positionOf(p.Position)
			if p.Hole {
				u.holes |= positionOf(p.Position)
			}
		}
	}
	return u
}

// eachSegment visits the segments of labels that are no variables or holes.
func eachSegment(labels []syntax.Label, visit func(segment string, at positions)) {
	for _, label := range labels {
		for _, arg := range label.Args {
			if !theory.IsPath(arg.Text) {
				continue
			}
			index := 0
			for segment := range strings.SplitSeq(arg.Text[1:], "/") {
				if theory.Stem(segment) != "" && !theory.IsPlaceholder(segment) {
					visit(segment, positionOf(index))
				}
				index++
			}
		}
	}
}

// namesAt returns the names that labels have at some positions, sorted.
func namesAt(labels []syntax.Label, wanted positions) (names []string) {
	eachSegment(labels, func(segment string, at positions) {
		if at&wanted != 0 {
			names = append(names, theory.Stem(segment))
		}
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// expansion writes out the variables of one model and one rule.
type expansion struct {
	graph *Graph
	rule  []syntax.Label
	data  *commit.Data

	names     map[string]positions // that the labels mention
	segments  []string             // all that a hole can stand for
	strangers []string
	spare     []string // the segments of one more stranger, which no variable takes
	alike     [][]string
	alikeFor  map[positions][][]string
	// inexact has the segments of the paths that hold too long a number. Even a write there keeps a diamond from counting.
	inexact []string
	left    int // of MaxExpansion
}

func newExpansion(g *Graph, rule []syntax.Label, data *commit.Data) *expansion {
	x := &expansion{graph: g, rule: rule, data: data, names: map[string]positions{}, left: MaxExpansion}
	segments, endings, holeEndings := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, labels := range append(slices.Clip(g.model.LabelSets), rule) {
		eachSegment(labels, func(segment string, at positions) {
			segments[segment] = true
			x.names[theory.Stem(segment)] |= at
		})
		for _, label := range labels {
			for _, p := range theory.Placeholders(label) {
				endings[p.Suffix], holeEndings[p.Suffix] = endings[p.Suffix] || !p.Hole, true
			}
		}
	}
	strangers := 1
	for _, u := range g.usages {
		strangers = max(strangers, 1+len(u.variables))
	}
	for i := 1; len(x.strangers) < strangers+len(theory.Variables(rule)); i++ {
		if name := fmt.Sprint("someone", i); x.names[name] == 0 {
			x.strangers = append(x.strangers, name)
		}
	}
	x.segments = slices.Sorted(maps.Keys(segments))
	spare := x.strangers[len(x.strangers)-1]
	for _, ending := range slices.Sorted(maps.Keys(holeEndings)) {
		// To the validator, a hole whose ending no other label has stands for nothing.
		if endings[ending] || slices.ContainsFunc(x.segments, func(segment string) bool { return strings.HasSuffix(segment, ending) }) {
			x.spare = append(x.spare, spare+ending)
		}
	}
	names := slices.Concat(x.strangers, slices.Sorted(maps.Keys(x.names)))
	for _, ending := range slices.Sorted(maps.Keys(endings)) {
		for _, name := range names {
			if endings[ending] && !segments[name+ending] {
				x.segments = append(x.segments, name+ending)
			}
		}
	}
	return x
}

// choice is a variable with the names that it must try besides a stranger.
type choice struct {
	variable string
	// groups has names that are alike, so of each group only one that is not yet in play is tried.
	groups [][]string
	// reuses says to try the names that are in play too.
	reuses bool
}

// assign names variables in turn, and calls visit after each, which says whether to go on to the next. Strangers come
// first, as a failure is best told of one.
func (x *expansion) assign(choices []choice, inPlay []string, names theory.Names, visit func(complete bool) (deeper, more bool)) bool {
	if len(choices) == 0 {
		return true
	}
	c := choices[0]
	defer delete(names, c.variable)
	var candidates []string
	for _, group := range append([][]string{x.strangers}, c.groups...) {
		if free := slices.IndexFunc(group, func(name string) bool { return !slices.Contains(inPlay, name) }); free >= 0 {
			candidates = append(candidates, group[free])
		}
	}
	fresh := len(candidates)
	if c.reuses {
		candidates = append(candidates, inPlay...)
	}
	for i, name := range candidates {
		names[c.variable] = name
		next := inPlay
		if i < fresh {
			next = append(slices.Clip(inPlay), name)
		}
		if deeper, more := visit(len(choices) == 1); !more || deeper && !x.assign(choices[1:], next, names, visit) {
			return false
		}
	}
	return true
}

// namings returns the ways to name a rule's variables under which it must hold. It fails if there are too many.
func (x *expansion) namings(formula *syntax.Formula) ([]theory.Names, error) {
	table := theory.New(Opaque)
	nodes, _ := core.Lower(table, formula.Expr) // any obstacle shows again under the first naming
	inDiamond := map[string]bool{}
	for _, node := range nodes {
		for _, lit := range node.Labels {
			for _, p := range theory.Placeholders(table.Label(lit)) {
				inDiamond[p.Variable] = inDiamond[p.Variable] || node.Op == core.Diamond
			}
		}
	}
	holes, nearHoles := positions(0), slices.Clone(x.rule)
	for labelSet, u := range x.graph.usages {
		if u.holes != 0 {
			holes, nearHoles = holes|u.holes, append(nearHoles, x.graph.model.LabelSets[labelSet]...)
		}
	}
	var excepted [][]string
	for _, name := range namesAt(nearHoles, holes) {
		excepted = append(excepted, []string{name})
	}
	own := usageOf(x.rule)
	var first, later []choice
	for _, variable := range slices.Sorted(maps.Keys(own.variables)) {
		switch at := own.variables[variable]; {
		case inDiamond[variable]:
			first = append(first, choice{variable, x.alikeAt(at), true})
		case at&holes != 0:
			later = append(later, choice{variable, excepted, true})
		default:
			later = append(later, choice{variable: variable})
		}
	}
	if own.variables == nil {
		return []theory.Names{nil}, nil
	}
	choices, names, count := slices.Concat(first, later), theory.Names{}, 0
	if !x.assign(choices, nil, names, func(bool) (bool, bool) { count++; return true, count <= MaxExpansion/10 }) {
		return nil, errExpansion
	}
	var all []theory.Names
	x.assign(choices, nil, names, func(complete bool) (bool, bool) {
		if complete {
			all = append(all, maps.Clone(names))
		}
		return true, true
	})
	return all, nil
}

// instances visits an edge's labels under each naming that lets them be true together with some others, until visit returns
// false. With inData, the namings and the holes cover all that the data could tell apart.
func (x *expansion) instances(table *theory.Table, labelSet int32, others []theory.Lit, inData bool, visit func([]theory.Lit) bool) {
	labels, u := x.graph.model.LabelSets[labelSet], x.graph.usages[labelSet]
	if !table.Compatible(u.unholed, others) {
		return // under strangers' names, and so under any
	}
	asked := make([]syntax.Label, len(others))
	for i, lit := range others {
		asked[i] = table.Label(lit)
	}
	var choices []choice
	for _, variable := range slices.Sorted(maps.Keys(u.variables)) {
		c := choice{variable: variable, reuses: inData || u.variables[variable]&u.holes != 0}
		if inData {
			c.groups = x.alikeAt(u.variables[variable])
		}
		choices = append(choices, c)
	}
	names, inPlay := theory.Names{}, namesAt(slices.Concat(labels, asked), ^positions(0))
	if !inData {
		excepted := namesAt(slices.Concat(labels, asked), u.holes)
		inPlay = slices.DeleteFunc(inPlay, func(name string) bool { return x.names[name] != 0 && !slices.Contains(excepted, name) })
	}
	x.assign(choices, inPlay, names, func(complete bool) (deeper, more bool) {
		own := x.instance(table, labels, asked, names, inData)
		fits := x.left >= 0 && table.Consistent(own) && table.Compatible(own, others)
		return fits, x.left >= 0 && (!fits || !complete || visit(own))
	})
}

// instance writes out the labels whose variables all have names. A hole needs only the segments that other labels have,
// and a stranger's for all the rest.
func (x *expansion) instance(table *theory.Table, labels, others []syntax.Label, names theory.Names, inData bool) (own []theory.Lit) {
	var written, holed []syntax.Label
	for _, label := range labels {
		placeholders := theory.Placeholders(label)
		switch {
		case slices.ContainsFunc(placeholders, func(p theory.Placeholder) bool { return names[p.Variable] == "" }):
		case hasHole(label):
			holed = append(holed, label)
		case placeholders == nil:
			written = append(written, label)
		default:
			written = append(written, theory.Substitute(label, names))
		}
	}
	x.left -= len(labels)
	own = table.Literals(written)
	for _, label := range holed {
		written = append(written, theory.Substitute(label, names))
	}
	everySegment := func(theory.Placeholder) []string { return x.segments }
	nearSegments := func(p theory.Placeholder) []string {
		segments := slices.Clone(x.spare)
		if inData {
			segments = append(segments, x.inexact...)
		}
		eachSegment(slices.Concat(written, others), func(segment string, at positions) {
			if at == positionOf(p.Position) && !slices.Contains(segments, segment) {
				segments = append(segments, segment)
			}
		})
		return segments
	}
	for _, label := range holed {
		fillings := nearSegments
		if inData && !predicate.Of(label.Name.Text).Class.Writes() {
			fillings = everySegment
		}
		theory.Instances(label, names, fillings, func(instance syntax.Label) bool {
			own = append(own, table.Literal(instance))
			x.left--
			return x.left >= 0
		})
	}
	return own
}

// alikeAt returns, in groups that are alike, the names that a variable at some positions can tell from a stranger. Another
// variable can take its name to other positions.
func (x *expansion) alikeAt(own positions) (groups [][]string) {
	if x.alikeFor == nil {
		x.alikeFor = map[positions][][]string{}
		x.groupNames()
	}
	if known, isKnown := x.alikeFor[own]; isKnown {
		return known
	}
	at := own
	usages := append(slices.Clip(x.graph.usages), usageOf(x.rule))
	for before := positions(0); before != at; {
		before = at
		for _, u := range usages {
			for _, other := range u.variables {
				if other&at != 0 {
					at |= other
				}
			}
		}
	}
	for _, group := range x.alike {
		if x.names[group[0]]&at != 0 {
			groups = append(groups, group)
		}
	}
	x.alikeFor[own] = groups
	return groups
}

// groupNames puts together names whose edges and data read the same once the name is blanked out, so that swapping two
// changes nothing.
func (x *expansion) groupNames() {
	model, traits := x.graph.model, map[string][]string{}
	for _, name := range namesAt(x.rule, ^positions(0)) {
		traits[name] = []string{name}
	}
	blanked := make([]map[string]string, len(model.LabelSets)) // by label set and name
	for labelSet, labels := range model.LabelSets {
		blanked[labelSet] = map[string]string{}
		for _, name := range namesAt(labels, ^positions(0)) {
			var text []string
			for _, label := range labels {
				text = append(text, fmt.Sprint(label.Negative, label.Name.Text))
				for _, arg := range label.Args {
					text = append(text, blank(arg.Text, name), fmt.Sprint(arg.Kind, arg.Args))
				}
			}
			blanked[labelSet][name] = strings.Join(text, "\n")
		}
	}
	for i := range model.Edges {
		edge := &model.Edges[i]
		for name, text := range blanked[edge.LabelSet] {
			traits[name] = append(traits[name], fmt.Sprint(edge.From.Index, " ", edge.To.Index, " ", text))
		}
	}
	if x.data != nil {
		x.addStored(traits)
	}
	index := map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(x.names)) {
		key := strings.Join(slices.Sorted(slices.Values(traits[name])), "\x00")
		if _, known := index[key]; !known {
			index[key], x.alike = len(x.alike), append(x.alike, nil)
		}
		x.alike[index[key]] = append(x.alike[index[key]], name)
	}
}

func (x *expansion) addStored(traits map[string][]string) {
	keysDiffer := slices.ContainsFunc(slices.Concat(append(slices.Clip(x.graph.model.LabelSets), x.rule)...), tellsKeysApart)
	for _, path := range x.data.Paths() {
		value, _ := x.data.Read(path)
		if number, isNumber := value.(json.Number); isNumber && !theory.IsExact(number.String()) {
			isUnknown := func(segment string) bool { return !slices.Contains(x.segments, segment) }
			x.inexact = append(x.inexact, slices.DeleteFunc(theory.Segments(path), isUnknown)...)
		}
		if key, isKey := x.data.Key(path); isKey && !keysDiffer && len(x.data.PathsOf(key)) == 1 {
			value = map[string]any{"a key of its own": true}
		}
		for i, segment := range theory.Segments(path) {
			if name := theory.Stem(segment); x.names[name] != 0 {
				x.names[name] |= positionOf(i)
				traits[name] = append(traits[name], blank(path, name)+" "+commit.Canonical(value))
			}
		}
	}
}

// tellsKeysApart reports whether a label reads the text of a key, or can depend on the order in which the validator picks
// signers.
func tellsKeysApart(label syntax.Label) bool {
	class := predicate.Of(label.Name.Text).Class
	readsKey := slices.ContainsFunc(label.Args, func(arg syntax.Arg) bool { return strings.HasSuffix(arg.Text, ".id") })
	return readsKey && (class == predicate.TextEquals || class == predicate.Substring) || label.Negative && class.IsSignature() && class != predicate.SignedBy
}

// blank returns a path with a mark in place of a name.
func blank(path, name string) string {
	segments := theory.Segments(path)
	if segments == nil {
		return path
	}
	for i, segment := range segments {
		if theory.Stem(segment) == name {
			segments[i] = "\x01" + segment[len(name):]
		}
	}
	return "/" + strings.Join(segments, "/")
}
