package signing_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/reach"
	"github.com/synthls/synthls/modality/signing"
)

// terms is a contract in few words. Its model goes from empty to open with the first commit.
type terms struct {
	members int
	edges   []string // the labels of a loop at open, or a whole edge
	rules   []string // the labels of a ban, or a whole formula
	files   map[string]string
}

func (c terms) texts() map[string]string {
	var model, rules strings.Builder
	for _, edge := range c.edges {
		if !strings.Contains(edge, "-->") {
			edge = "open --> open: " + edge
		}
		model.WriteString("  " + edge + "\n")
	}
	for i, rule := range c.rules {
		if !strings.ContainsAny(rule, "[<") {
			rule = "always([" + rule + "] false)"
		}
		fmt.Fprintf(&rules, "rule r%d { formula { %s } }\n", i, rule)
	}
	texts := map[string]string{
		"model/default.modality": "model M {\n  initial empty\n  empty --> open\n" + model.String() + "}\n",
		"rules/terms.modality":   rules.String(),
	}
	for i := range c.members {
		texts[fmt.Sprintf("state/members/m%d.id", i)] = peerID(fmt.Sprint(i))
	}
	for name, content := range c.files {
		texts[name] = content
	}
	return texts
}

func analyse(t testing.TB, texts map[string]string) *analysis.Analysis {
	t.Helper()
	source := project.Overlay(nil, ".", project.Texts(texts))
	a, err := analysis.Analyze(t.Context(), *project.Load(source, project.LayoutIn(source, ".")), analysis.Options{Theory: check.Auto})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

const framed = " -modifies(/members) -MODEL -RULE"

// treasury has a few tests, and three of its members can do anything.
func treasury(members int) terms {
	return terms{
		members: members,
		edges:   []string{"+threshold(3, /members)", "+SEND +threshold(2, /members)" + framed},
		rules: []string{"-any_signed(/members)", "+SEND -threshold(2, /members)", "+modifies(/members) -threshold(3, /members)",
			"+MODEL -threshold(3, /members)", "+RULE -threshold(3, /members)"},
		files: map[string]string{"tests/some.test.json": `{"schema": "synthls-tests/v1", "tests": [
			{"id": "three-post", "commits": [{"post": {"/note.text": "x"}, "signed_by": ["/members/m0.id", "/members/m1.id", "/members/m2.id"]}]},
			{"id": "no-stranger", "commits": [{"post": {"/note.text": "x"}, "refused_by": "r0"}]}]}`},
	}
}

// with returns the terms with an edge for each number below a size.
func (c terms) with(size int, edge func(i int) string) terms {
	for i := range size {
		c.edges = append(c.edges, edge(i))
	}
	return c
}

// shapes are the ways in which a contract grows, each with the size that is multiplied by ten.
var shapes = []struct {
	name  string
	size  int
	terms func(size int) terms
}{
	{"edges-with-own-paths", 30, func(size int) terms {
		return treasury(5).with(size, func(i int) string {
			return fmt.Sprintf("+modifies(/books/b%d) +any_signed(/members) -SEND", i) + framed
		})
	}},
	{"edges-with-own-targets", 30, func(size int) terms {
		return treasury(5).with(size, func(i int) string {
			return fmt.Sprintf(`open --> s%d: +sets(/votes/v%[1]d.text, "yes") +any_signed(/members) -SEND`, i) + framed
		})
	}},
	{"chain", 30, func(size int) terms {
		return treasury(5).with(size, func(i int) string {
			return strings.Replace(fmt.Sprintf("s%d --> s%d: +POST +any_signed(/members) +signed_by(/members/m%d.id) -SEND", i, i+1, i%2), "s0 ", "open ", 1) + framed
		})
	}},
	{"members", 10, treasury},
	{"members-with-own-edges", 10, func(size int) terms {
		return treasury(size).with(size, func(i int) string {
			return fmt.Sprintf("+signed_by(/members/m%d.id) +any_signed(/members) +modifies(/notes/m%[1]d) -SEND", i) + framed
		})
	}},
	{"members-with-own-folders", 10, func(size int) terms {
		c := treasury(size)
		c.edges = append(c.edges, "+signed_by(/members/$k.id) +any_signed(/members) -modifies(/notes/!$k) -SEND"+framed)
		return c
	}},
	{"rules", 30, func(size int) terms {
		c := treasury(5)
		c.edges[1] += " -modifies(/books)"
		for i := range size {
			c.rules = append(c.rules, fmt.Sprintf("+modifies(/books/b%d) -threshold(3, /members)", i))
		}
		return c
	}},
}

// commands each start from the files, and return how many answers they leave unknown.
var commands = []struct {
	name string
	run  func(b *testing.B, now, base map[string]string) (unknown int, err error)
}{
	{"diff", func(b *testing.B, now, base map[string]string) (int, error) {
		diff, err := signing.Against(b.Context(), analyse(b, base), analyse(b, now))
		if err != nil || len(diff.NewlyAllowed) == 0 {
			b.Fatal(diff, err)
		}
		return len(diff.Unknown), nil
	}},
	{"powers", func(b *testing.B, now, _ map[string]string) (int, error) {
		powers, err := analyse(b, now).Powers(b.Context())
		return len(slices.DeleteFunc(powers, func(p reach.Power) bool {
			return (p.Now.Exact || p.Now.Result == reach.Impossible) && (p.Eventually.Exact || p.Eventually.Result == reach.Impossible)
		})), err
	}},
	{"next", func(b *testing.B, now, _ map[string]string) (int, error) {
		next, err := analyse(b, now).Next(b.Context())
		return len(slices.DeleteFunc(next.Moves, func(m reach.NextMove) bool { return m.Status != reach.MoveUnknown })), err
	}},
	{"mutate", func(b *testing.B, now, _ map[string]string) (int, error) {
		mutants, err := analyse(b, now).Mutate(b.Context())
		return len(slices.DeleteFunc(mutants, func(m *analysis.Mutant) bool { return m.Fate != analysis.Unnoticed || m.Test != nil })), err
	}},
}

var clock = time.Now

// BenchmarkSigningGrowth reports what ten times the size costs, as "growth". The base of the diff lacks the last edge.
func BenchmarkSigningGrowth(b *testing.B) {
	for _, shape := range shapes {
		for _, command := range commands {
			b.Run(shape.name+"/"+command.name, func(b *testing.B) {
				var now, base [2]map[string]string
				for i, size := range []int{shape.size, 10 * shape.size} {
					c := shape.terms(size)
					now[i] = c.texts()
					c.edges = c.edges[:len(c.edges)-1]
					base[i] = c.texts()
				}
				var took [2]time.Duration
				var unknown [2]int
				for b.Loop() {
					for i, rounds := range []int{10, 1} {
						began := clock()
						for range rounds {
							var err error
							unknown[i], err = command.run(b, now[i], base[i])
							if err != nil {
								b.Fatal(err)
							}
						}
						took[i] += clock().Sub(began) / time.Duration(rounds)
					}
				}
				b.ReportMetric(float64(took[1])/float64(took[0]), "growth")
				b.ReportMetric(took[1].Seconds()*1000/float64(b.N), "ms/large")
				b.ReportMetric(float64(unknown[0]+unknown[1]), "unknown")
			})
		}
	}
}
