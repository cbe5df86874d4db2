package repair_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/internal/random"
)

var (
	moves   = []string{"SEND", "CREATE", "modifies(/d)", "post_to_path(/d/x.num)"}
	signers = []string{"signed_by(/m/a.id)", "signed_by(/m/b.id)", "any_signed(/m)"}
)

// contract is one that a test can take labels from and add labels to. Its first edge opens it.
type contract struct {
	theory check.Theory
	edges  []edge
	rules  []string
}

type edge struct {
	from, to int
	labels   []string
}

func (c contract) model() string {
	var edges strings.Builder
	for _, e := range c.edges {
		fmt.Fprintf(&edges, "  s%d -> s%d [%s]\n", e.from, e.to, strings.Join(e.labels, " "))
	}
	if c.theory == check.Network {
		// The validator follows only the keys that a model names, and stripping is not to change which those are.
		return "model M {\n  initial first\n  first -> s0 [-signed_by(/m/a.id) -signed_by(/m/b.id)]\n" + edges.String() + "}\n"
	}
	return "model M {\n  initial s0\n" + edges.String() + "}\n"
}

func (c contract) String() string { return c.model() + strings.Join(c.rules, "\n") }

func (c contract) analyze(t *testing.T, model string) *analysis.Analysis {
	var rules strings.Builder
	for i, rule := range c.rules {
		fmt.Fprintf(&rules, "rule r%d { formula { %s } }\n", i, rule)
	}
	a, err := analysis.Analyze(t.Context(), analysis.Contract{
		ModelFiles: []*analysis.File{analysis.Parse(analysis.Identity{Name: "model", Stem: "default"}, model)},
		RuleFiles:  []*analysis.File{analysis.Parse(analysis.Identity{Name: "rules", Stem: "rules"}, rules.String())},
	}, analysis.Options{Theory: c.theory})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// isSound reports whether every rule holds on a model, and every edge of it is live.
func (c contract) isSound(t *testing.T, model string) bool {
	a := c.analyze(t, model)
	parsed := a.ModelFiles[0].Models()[0]
	for i := range parsed.Edges {
		if !a.Graph(parsed).Live(i) {
			return false
		}
	}
	return !a.Has(check.Fails) && !a.Has(check.Undecided)
}

func randomRule(w random.Writer) string {
	two, signer := w.Some(2, moves), w.Some(2, signers)
	return strings.NewReplacer("$A", two[0], "$B", two[1], "$K", signer[0], "$L", signer[1]).Replace(w.Pick(
		"always([+$A -$K] false)", "always([+$A -$K] false)", "always([+$A -$K -$L] false)", "always([+$A +$B] false)",
		"always([+$A] always([+$B] false))", "always([+$A] [+$B -$K] false)", "gfp(X, [+$B] false & [-$A] X)", "[+$A] false",
		"always([+$A] <+$B> true)", "always(eventually(<+$A> true))", "eventually(<+$A +$K> true)", "always([+$A] false | [+$B] false)",
	))
}

// soundContract has one move on each edge, and those of some random rules that hold of it.
func soundContract(t *testing.T, w random.Writer, theory check.Theory, edges, rules int) contract {
	c := contract{theory: theory}
	for reached := 1; len(c.edges) < edges; {
		e := edge{from: w.IntN(reached), to: w.IntN(reached + 1)}
		reached = max(reached, e.to+1)
		move := w.Pick(moves...)
		e.labels = []string{"+" + move, "+" + w.Pick(signers...), "-modifies(/m)"}
		for _, other := range moves {
			implied := other == move || other == "modifies(/d)" && strings.HasPrefix(move, "post")
			if !implied && w.IntN(8) > 0 {
				e.labels = append(e.labels, "-"+other)
			}
		}
		c.edges = append(c.edges, e)
	}
	for range 4 * rules {
		c.rules = append(c.rules, randomRule(w))
		if len(c.rules) > rules || !c.isSound(t, c.model()) {
			c.rules = c.rules[:len(c.rules)-1]
		}
	}
	return c
}

// stripped leaves each edge its move, and few of its other labels.
func (c contract) stripped(w random.Writer) contract {
	c.edges = slices.Clone(c.edges)
	for i, e := range c.edges {
		c.edges[i].labels = slices.DeleteFunc(slices.Clone(e.labels), func(label string) bool { return label != e.labels[0] && w.IntN(4) > 0 })
	}
	return c
}

// repaired returns the number of labels that a repair adds, after checking its result.
func (c contract) repaired(t *testing.T) int {
	repairs, err := c.analyze(t, c.model()).Repairs(t.Context())
	if err != nil {
		t.Errorf("%s\n%v", c, err)
	}
	if len(repairs) == 0 {
		return 0
	}
	if model := text.Apply(c.model(), repairs[0].Edits()); !c.isSound(t, model) {
		t.Errorf("%s\nis not mended by\n%s", c, model)
	}
	return len(repairs[0].Additions)
}

func forEachTheory(t *testing.T, test func(*testing.T, check.Theory)) {
	for _, theory := range []check.Theory{check.Standard, check.Network} {
		t.Run(theory.String(), func(t *testing.T) { test(t, theory) })
	}
}

func TestRepairMendsASoundContractThatLostItsLabels(t *testing.T) {
	forEachTheory(t, func(t *testing.T, theory check.Theory) {
		added := 0
		for seed := range uint64(150) {
			w := random.New(seed)
			added += soundContract(t, w, theory, 2+w.IntN(6), 6).stripped(w).repaired(t)
		}
		t.Log(added)
		if added < 500 {
			t.Errorf("only %d labels were added", added)
		}
	})
}

// fitting returns the labels that keep what an edge is for: those that forbid a move, and a signature where a rule asks
// it of the edge's own move.
func (c contract) fitting(e edge) (labels []string) {
	asks := func(parts ...string) bool {
		return slices.ContainsFunc(c.rules, func(rule string) bool {
			return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(rule, part) })
		})
	}
	for _, move := range moves {
		if asks(move) && e.labels[0] != "+"+move {
			labels = append(labels, "-"+move)
		}
	}
	for _, signer := range signers {
		if asks("always(["+e.labels[0]+" -", "-"+signer) {
			labels = append(labels, "+"+signer)
		}
	}
	if c.theory == check.Network && asks("<") {
		labels = append(labels, "-modifies(/m)")
	}
	return slices.DeleteFunc(labels, func(label string) bool { return slices.Contains(e.labels, label) })
}

// bruteForce returns the model with up to so many fitting labels that make it sound, or "". It takes them from
// those that are left for one edge, and from those of the later edges.
func (c contract) bruteForce(t *testing.T, most, edge int, left []string) string {
	switch {
	case most > 0 && len(left) > 0:
		with := c
		with.edges = slices.Clone(c.edges)
		with.edges[edge].labels = append(slices.Clip(c.edges[edge].labels), left[0])
		if model := with.bruteForce(t, most-1, edge, left[1:]); model != "" {
			return model
		}
		return c.bruteForce(t, most, edge, left[1:])
	case most > 0 && edge+1 < len(c.edges):
		return c.bruteForce(t, most, edge+1, c.fitting(c.edges[edge+1]))
	case c.isSound(t, c.model()):
		return c.model()
	}
	return ""
}

func TestRepairAddsNoMoreLabelsThanBruteForce(t *testing.T) {
	forEachTheory(t, func(t *testing.T, theory check.Theory) {
		compared := 0
		for seed := range uint64(150) {
			w := random.New(seed)
			c := soundContract(t, w, theory, 1+w.IntN(3), 3).stripped(w)
			if added := c.repaired(t); added > 1 && added < 6 {
				compared++
				if c.bruteForce(t, added-1, -1, nil) != "" {
					t.Errorf("%s\nrepair adds %d labels, and fewer suffice:\n%s", c, added, c.bruteForce(t, added-1, -1, nil))
				}
			}
		}
		t.Log(compared)
		if compared < 50 {
			t.Errorf("only %d repairs were compared", compared)
		}
	})
}
