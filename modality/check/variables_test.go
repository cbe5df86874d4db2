package check_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/core"
	"github.com/synthls/synthls/modality/internal/random"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// writtenOut decides a rule as the validator's documents describe: each edge is copied for every naming of its variables,
// and the rule must hold under every naming of its own.
type writtenOut struct {
	model           *syntax.Model
	kind            check.Theory
	data            *commit.Data
	names, segments []string
}

func newWrittenOut(model *syntax.Model, rule []syntax.Label, kind check.Theory, data *commit.Data) writtenOut {
	names, segments, endings, most := map[string]bool{}, map[string]bool{}, map[string]bool{}, 0
	for _, labels := range model.LabelSets {
		most = max(most, len(theory.Variables(labels)))
	}
	for i := range most + len(theory.Variables(rule)) {
		names[fmt.Sprint("~", i)] = true
	}
	for _, label := range slices.Concat(rule, slices.Concat(model.LabelSets...)) {
		for _, p := range theory.Placeholders(label) {
			if !p.Hole {
				endings[p.Suffix] = true
			}
		}
		for _, arg := range label.Args {
			for _, segment := range theory.Segments(arg.Text) {
				if !theory.IsPlaceholder(segment) {
					segments[segment], names[theory.Stem(segment)] = true, true
				}
			}
		}
	}
	for name := range names {
		for ending := range endings {
			segments[name+ending] = true
		}
	}
	return writtenOut{model, kind, data, slices.Sorted(maps.Keys(names)), slices.Sorted(maps.Keys(segments))}
}

func (w writtenOut) everyNaming(labels []syntax.Label, visit func(theory.Names) bool) bool {
	return theory.Assignments(theory.Variables(labels), func(string) []string { return w.names }, theory.Names{}, visit)
}

// copies returns the consistent copies of each label set.
func (w writtenOut) copies(table *theory.Table) [][][]theory.Lit {
	copies := make([][][]theory.Lit, len(w.model.LabelSets))
	for i, labels := range w.model.LabelSets {
		w.everyNaming(labels, func(names theory.Names) bool {
			var lits []theory.Lit
			for _, label := range labels {
				theory.Instances(label, names, func(theory.Placeholder) []string { return w.segments }, func(instance syntax.Label) bool {
					lits = append(lits, table.Literal(instance))
					return true
				})
			}
			if table.Consistent(lits) {
				copies[i] = append(copies[i], lits)
			}
			return true
		})
	}
	return copies
}

// holds evaluates at the start, for formulas whose only fixed point is always. A model with variables has no facts.
func (w writtenOut) holds(table *theory.Table, copies [][][]theory.Lit, nodes core.Formula) bool {
	counts := func(node core.Node, labelSet int32, first bool) bool {
		return table.Consistent(node.Labels) && slices.ContainsFunc(copies[labelSet], func(own []theory.Lit) bool {
			switch pool := slices.Concat(node.Labels, own); {
			case !table.Compatible(own, node.Labels):
				return false
			case node.Op == core.Box || w.kind != check.Network:
				return true
			case first:
				return table.Unprovable(pool) == nil && commit.Unshown(table, pool, w.data) == nil
			default:
				return table.Doubtful(pool, nil) == nil
			}
		})
	}
	type visit struct {
		node  int
		state int32
		first bool
	}
	var at func(v visit, seen []visit) bool
	at = func(v visit, seen []visit) bool {
		node := nodes[v.node]
		kid := func(k int) bool { return at(visit{k, v.state, v.first}, seen) }
		switch node.Op {
		case core.Gfp:
			return slices.Contains(seen, v) || at(visit{node.Kids[0], v.state, v.first}, append(slices.Clip(seen), v))
		case core.Var:
			return kid(node.Binder)
		case core.And:
			return !slices.ContainsFunc(node.Kids, func(k int) bool { return !kid(k) })
		case core.Or:
			return slices.ContainsFunc(node.Kids, kid)
		case core.Box, core.Diamond:
			wanted := node.Op == core.Diamond
			return wanted == slices.ContainsFunc(w.model.Edges, func(e syntax.Edge) bool {
				return e.From.Index == v.state && counts(node, e.LabelSet, v.first) && at(visit{node.Kids[0], e.To.Index, false}, seen) == wanted
			})
		}
		return node.Op == core.True
	}
	return at(visit{nodes.Root(), 0, true}, nil)
}

func TestVariablesAgreeWithWritingThemOut(t *testing.T) {
	atoms := []string{
		"signed_by(/m/$k.id)", "signed_by(/m/$j.id)", "signed_by(/m/a.id)", "signed_by(/m/b.id)", "modifies(/m/$k)", "modifies(/m/$j)",
		"modifies(/m/a)", "modifies(/m/b)", "modifies(/m/$k/$j)", "modifies(/m/a/b)", "post_to_path(/m/$j.id)", "state_exists(/m/$k.id)",
		"any_signed(/m)", "modifies(/$j/a)", "num_gt(/m/$k/n.num, 1)",
	}
	holes := []string{"", "-modifies(/m/!$k)", "-modifies(/m/!$k)", "-modifies(/m/$k/!$j)", "-signed_by(/m/!$k.id)", "-modifies(/m/!$j)", "+state_exists(/m/!$k.id)"}
	verdicts, dead := map[check.Verdict]int{}, 0
	for seed := range uint64(500) {
		w := random.New(seed)
		w = random.New(seed, w.Some(5, atoms)...)
		var edges strings.Builder
		edges.WriteString("  s0 -> s1 [+signed_by(/m/$k.id) " + w.Pick(holes...) + "]\n")
		for range 1 + w.IntN(3) {
			fmt.Fprintf(&edges, "  s%d -> s%d [%s %s]\n", w.IntN(2), w.IntN(2), w.Labels(3), w.Pick(holes...))
		}
		if w.IntN(2) == 0 { // parties that are alike in the model
			edges.WriteString("  s0 -> s0 [+signed_by(/m/c.id) -modifies(/m/c)]\n  s0 -> s0 [+signed_by(/m/d.id) -modifies(/m/d)]\n")
		}
		part := func() string {
			return w.Pick("["+w.Labels(3)+"] false", "<"+w.Labels(2)+"> true", "["+w.Labels(2)+"] ["+w.Labels(2)+"] false")
		}
		source := "model M {\n  initial s0\n" + edges.String() + "}\nformula f { " +
			w.Pick(part(), "always("+part()+")", "always("+part()+" | "+part()+")", part()+" | "+part()) + " }"
		file, kind, data := parse(t, source), []check.Theory{check.Standard, check.Network, check.Network, check.Opaque}[seed%4], &commit.Data{}
		for _, name := range w.Some(w.IntN(5), []string{"a", "b", "c", "d"}) {
			data = data.With("/m/"+name+".id", w.Pick(name, name, "shared"))
		}
		var rule []syntax.Label
		for e := range file.Formulas[0].Expr.All() {
			rule = append(rule, e.Labels...)
		}
		naive, table, graph := newWrittenOut(file.Models[0], rule, kind, data), theory.New(kind), check.NewGraph(file.Models[0], kind)
		copies := naive.copies(table)
		for i, edge := range file.Models[0].Edges {
			if live := copies[edge.LabelSet] != nil; live != graph.Live(i) {
				t.Fatalf("seed %d, %s: edge %d should be live: %t\n%s", seed, kind, i, live, source)
			} else if !live {
				dead++
			}
		}
		want := naive.everyNaming(rule, func(names theory.Names) bool {
			named := table.Extend()
			named.Names = names
			nodes, _ := core.Lower(named, file.Formulas[0].Expr)
			return naive.holds(named, copies, nodes)
		})
		result := graph.Bind(check.Place{States: []int{0}, Data: data}).Check(t.Context(), file.Formulas[0], 0)
		verdicts[result.Verdict]++
		if result.Verdict == check.Undecided || result.Passes() != want {
			t.Fatalf("seed %d, %s, with %v: it %s, and should hold: %t\n%s", seed, kind, data.Paths(), result.Verdict, want, source)
		}
	}
	if min(verdicts[check.Holds], verdicts[check.Fails]) < 60 || dead < 20 {
		t.Errorf("too little was tried: %v, and %d dead edges", verdicts, dead)
	}
}

// A model without variables has facts, which tell names apart. The rule must then hold with each name written into its text.
func TestARulesVariablesAgreeWithEachNameOnAModelWithFacts(t *testing.T) {
	atoms := []string{"signed_by(/m/?.id)", "state_exists(/m/?.id)", "modifies(/m/?)", "bool_true(/m/?/on.bool)", "any_signed(/m)", "threshold(2, /m)"}
	verdicts := map[bool]int{}
	for seed := range uint64(300) {
		w := random.New(seed, atoms...)
		edges, data := "", &commit.Data{}
		for range 1 + w.IntN(2) {
			edge := fmt.Sprintf("s%d -> s%d [%s %s]\n", w.IntN(2), w.IntN(2), w.Labels(2), w.Pick("-modifies(/m)", "-modifies(/m)", "-modifies(/m/?.id)", ""))
			for _, name := range w.Some(2+w.IntN(2), []string{"a", "b", "c"}) {
				edges += strings.ReplaceAll(edge, "?", name)
			}
		}
		for _, name := range w.Some(2+w.IntN(2), []string{"a", "b", "c"}) {
			data = data.With("/m/"+name+".id", w.Pick(name, name, "shared")).With("/m/"+name+"/on.bool", w.IntN(4) > 0)
		}
		labels := func() string {
			return strings.ReplaceAll(w.Labels(1), "?", "$k") + " " + strings.ReplaceAll(w.Labels(1), "?", w.Pick("$j", "$k"))
		}
		rule := w.Pick("", "always") + "([" + labels() + "] false | " + w.Pick("false", "<"+labels()+"> true", "<"+labels()+"> true") + ")"
		binding := check.NewGraph(parse(t, "model M { initial s0\n"+edges+"}").Models[0], check.Network).Bind(check.Place{States: []int{0}, Data: data})
		holds := func(rule string) bool {
			return binding.Holds(t.Context(), parse(t, "formula f { "+rule+" }").Formulas[0])
		}
		names := slices.DeleteFunc([]string{"a", "b", "c"}, func(name string) bool { return !strings.Contains(edges, "/m/"+name) })
		want := theory.Assignments([]string{"k", "j"}, func(string) []string { return append(names, "x", "y") }, theory.Names{}, func(n theory.Names) bool {
			return holds(strings.NewReplacer("$k", n["k"], "$j", n["j"]).Replace(rule))
		})
		verdicts[want]++
		if holds(rule) != want {
			t.Fatalf("seed %d, with %v: %s should hold: %t\n%s", seed, data.Paths(), rule, want, edges)
		}
	}
	if min(verdicts[true], verdicts[false]) < 50 {
		t.Errorf("too little was tried: %v", verdicts)
	}
}

// ownFolders has parties who each write under their own name, and an edge for each of them besides.
func ownFolders(variables, parties int, rule string) string {
	path := "/d" + "/$a/$b/$c"[:3*variables]
	var edges strings.Builder
	edges.WriteString("  q1 --> q1: +POST +modifies(" + path + ") +signed_by(/parties/$a.id) -modifies(/d/!$a) -modifies(/parties)\n")
	for i := range parties {
		fmt.Fprintf(&edges, "  q1 --> q1: +POST +signed_by(/parties/p%d.id) -modifies(/d) -modifies(/parties)\n", i)
	}
	return "model M {\n  initial q1\n" + edges.String() + "}\nformula f { " + strings.ReplaceAll(rule, "PATH", path) + " }"
}

const (
	onlyOwn    = "always([+modifies(PATH) -signed_by(/parties/$a.id)] false)"
	canWrite   = "always(<+modifies(PATH) +signed_by(/parties/$a.id)> true)"
	neverTwice = "always([+modifies(PATH)] always([+modifies(PATH)] false))"
)

func TestVariablesAreDecidedWithManyParties(t *testing.T) {
	for rule, want := range map[string]check.Verdict{onlyOwn: check.Holds, canWrite: check.Holds, neverTwice: check.Fails} {
		for variables := 1; variables <= 3; variables++ {
			file := parse(t, ownFolders(variables, 100, rule))
			kind := map[bool]check.Theory{true: check.Standard, false: check.Network}[rule == canWrite]
			if result := check.Model(t.Context(), file.Models[0], file.Formulas, kind, check.Options{Budget: 1 << 22})[0]; result.Verdict != want {
				t.Errorf("%s, with %d variables, %s: %s", rule, variables, result.Verdict, result.Message)
			}
		}
	}
}

func TestAStoppedCheckOfVariablesIsUndecided(t *testing.T) {
	file := parse(t, ownFolders(3, 10, onlyOwn))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if result := check.Model(ctx, file.Models[0], file.Formulas, check.Network, check.Options{})[0]; !strings.Contains(result.Message, "stopped") {
		t.Errorf("%s: %s", result.Verdict, result.Message)
	}
}

func TestVariablesPastTheLimitAreUndecided(t *testing.T) {
	var labels strings.Builder
	for i := range 12 {
		fmt.Fprintf(&labels, "+modifies(/m/$k%d) ", i)
	}
	file := parse(t, "model M { a -> a [+POST] } formula f { <"+labels.String()+"> true }")
	result := check.Model(t.Context(), file.Models[0], file.Formulas, check.Standard, check.Options{})[0]
	if result.Verdict != check.Undecided || !strings.Contains(result.Message, fmt.Sprint(check.MaxExpansion)) {
		t.Errorf("%s: %s", result.Verdict, result.Message)
	}
}

// BenchmarkVariables reports a check with three variables and 100 parties, and what ten times the parties cost.
func BenchmarkVariables(b *testing.B) {
	for name, rule := range map[string]string{"box": onlyOwn, "diamond": canWrite} {
		b.Run(name, func(b *testing.B) {
			run := func(parties int) func() {
				file := parse(b, ownFolders(3, parties, rule))
				return func() { check.Model(b.Context(), file.Models[0], file.Formulas, check.Network, check.Options{}) }
			}
			runSmall, runLarge := run(100), run(1000)
			var small, large best
			for b.Loop() {
				small.time(runSmall)
				large.time(runLarge)
			}
			b.ReportMetric(float64(small)/1e6, "ms/100-parties")
			b.ReportMetric(large.over(small), "growth/10x-parties")
		})
	}
}
