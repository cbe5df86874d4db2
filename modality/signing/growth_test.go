package signing_test

import (
	"fmt"
	"maps"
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
	maps.Copy(texts, c.files)
	return texts
}

// versions returns the contract, and a base for its diff that lacks the last edge.
func (c terms) versions() (now, base map[string]string) {
	now = c.texts()
	c.edges = c.edges[:len(c.edges)-1]
	return now, c.texts()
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

// withoutSendingRule returns a treasury in which the further edges say who may send.
func (c terms) withoutSendingRule() terms {
	c.edges, c.rules = slices.Delete(c.edges, 1, 2), slices.Delete(c.rules, 1, 2)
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
	{"edges-with-own-flags", 20, func(size int) terms {
		c := treasury(5).with(size, func(i int) string {
			return fmt.Sprintf("+bool_true(/flags/f%d.bool) +modifies(/books/b%[1]d) +any_signed(/members) -SEND -modifies(/flags)", i) + framed
		})
		for i := range size {
			c.files[fmt.Sprintf("state/flags/f%d.bool", i)] = "true"
		}
		return c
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
	{"departments", 10, func(size int) terms { // each has a head, an asset, a folder, a rule and two edges
		const head, chair = "+signed_by(/members/m%[1]d.id)", "signed_by(/members/m0.id)"
		c := terms{members: size + 1, edges: []string{"+" + chair + " -SEND"}, rules: []string{"+modifies(/members) -" + chair, "+MODEL -" + chair, "+RULE -" + chair}}
		for i := 1; i <= size; i++ {
			c.rules = append(c.rules, fmt.Sprintf("+modifies(/books/b%[1]d) -signed_by(/members/m%[1]d.id) -", i)+chair)
			c.edges = append(c.edges, fmt.Sprintf(head+" +modifies(/books/b%[1]d) -SEND +", i)+chair+framed,
				fmt.Sprintf(head+` +SEND +sent_lte("a%[1]d", 1%[1]d) -modifies(/books)`, i)+framed)
		}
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
	{"tiers", 20, func(size int) terms {
		return treasury(5).with(size, func(i int) string {
			return fmt.Sprintf(`+SEND +sent_lte("usd", %d) +any_signed(/members) +signed_by(/members/m%d.id)`, 10*i+10, i%5) + framed
		}).withoutSendingRule()
	}},
	{"payees", 20, func(size int) terms {
		return treasury(5).with(size, func(i int) string {
			return fmt.Sprintf(`+SEND +sent_to("usd", "shop%d") +sent_lte("usd", 100) +any_signed(/members)`, i) + framed
		}).withoutSendingRule()
	}},
	{"parts-of-one-rule", 20, func(size int) terms {
		c, parts := treasury(5), make([]string, size)
		for i := range parts {
			parts[i] = fmt.Sprintf("[+modifies(/books/b%d) -threshold(3, /members)] false", i)
		}
		c.edges[1] += " -modifies(/books)"
		c.rules = append(c.rules, "always("+strings.Join(parts, " & ")+")")
		return c
	}},
	{"phases-in-data", 20, func(size int) terms {
		c := treasury(5).with(size, func(i int) string {
			return fmt.Sprintf(`+text_eq(/phase.text, "p%d") +sets(/phase.text, "p%d") +any_signed(/members) -SEND -REPOST`, i, i+1) + framed
		})
		c.files["state/phase.text"] = "p0"
		return c
	}},
}

// commands each start from the files, and return how many answers they leave unknown.
var commands = []struct {
	name string
	run  func(b testing.TB, now, base map[string]string) (unknown int, err error)
}{
	{"diff", func(b testing.TB, now, base map[string]string) (int, error) {
		diff, err := signing.Against(b.Context(), analyse(b, base), analyse(b, now))
		if err != nil || len(diff.NewlyAllowed) == 0 {
			b.Fatal(diff, err)
		}
		return len(diff.Unknown), nil
	}},
	{"powers", func(b testing.TB, now, _ map[string]string) (int, error) {
		powers, err := analyse(b, now).Powers(b.Context())
		return len(slices.DeleteFunc(powers, func(p reach.Power) bool {
			return (p.Now.Exact || p.Now.Result == reach.Impossible) && (p.Eventually.Exact || p.Eventually.Result == reach.Impossible)
		})), err
	}},
	{"next", func(b testing.TB, now, _ map[string]string) (int, error) {
		next, err := analyse(b, now).Next(b.Context())
		return len(slices.DeleteFunc(next.Moves, func(m reach.NextMove) bool { return m.Status != reach.MoveUnknown })), err
	}},
	{"mutate", func(b testing.TB, now, _ map[string]string) (int, error) {
		mutants, err := analyse(b, now).Mutate(b.Context())
		return len(slices.DeleteFunc(mutants, func(m *analysis.Mutant) bool { return m.Fate != analysis.Unnoticed || m.Test != nil })), err
	}},
}

// BenchmarkSigningGrowth reports what ten times the size costs, as "growth".
func BenchmarkSigningGrowth(b *testing.B) {
	for _, shape := range shapes {
		for _, command := range commands {
			b.Run(shape.name+"/"+command.name, func(b *testing.B) {
				var now, base [2]map[string]string
				for i, size := range []int{shape.size, 10 * shape.size} {
					now[i], base[i] = shape.terms(size).versions()
				}
				var took [2]time.Duration
				var unknown [2]int
				for b.Loop() {
					for i, rounds := range []int{10, 1} {
						began := time.Now()
						for range rounds {
							var err error
							unknown[i], err = command.run(b, now[i], base[i])
							if err != nil {
								b.Fatal(err)
							}
						}
						took[i] += time.Since(began) / time.Duration(rounds)
					}
				}
				b.ReportMetric(float64(took[1])/float64(took[0]), "growth")
				b.ReportMetric(took[1].Seconds()*1000/float64(b.N), "ms/large")
				b.ReportMetric(float64(unknown[0]+unknown[1]), "unknown")
			})
		}
	}
}

// A contract with many edges, rules or parties takes other ways through the search than a small one.
func TestLargeContractsLeaveNothingUnknown(t *testing.T) {
	for _, shape := range shapes {
		now, base := shape.terms(40).versions()
		for _, command := range commands {
			if unknown, err := command.run(t, now, base); unknown > 0 || err != nil {
				t.Errorf("%s of %s: %d unknown, %v", command.name, shape.name, unknown, err)
			}
		}
	}
}

func TestPartiesWhoAreAllNamedGetExactAnswers(t *testing.T) {
	c := treasury(40).with(40, func(i int) string {
		return fmt.Sprintf("+signed_by(/members/m%d.id) +signed_by(/members/m%d.id) +any_signed(/members) -SEND", i, (i+7)%40) + framed
	})
	a := analyse(t, c.texts())
	next, err := a.Next(t.Context())
	if err != nil || next.Moves[32].Message != "m30 and m37" {
		t.Errorf("got %+v, %v", next.Moves[32], err)
	}
	powers, err := a.Powers(t.Context())
	members := slices.IndexFunc(powers, func(p reach.Power) bool { return p.Move == "change the members" })
	if need := powers[members].Eventually; err != nil || !need.Exact || *need.Count != 3 {
		t.Errorf("got %+v, %v", need, err)
	}
}

func TestEachChangeGetsATestOrIsProvedHarmless(t *testing.T) {
	const sale = `+sent_eq("usd", /terms/price.num) +SEND +signed_by(/members/m0.id) -modifies(/terms)` + framed
	for _, c := range []struct {
		terms  terms
		change string
		want   analysis.Fate
	}{
		{terms{2, []string{"+all_signed(/members)", sale}, []string{"+MODEL -all_signed(/members)"}, map[string]string{"state/terms/price.num": "70"}},
			"delete +SEND from open --> open", analysis.Unnoticed},
		{terms{1, []string{"+all_signed(/members)"}, []string{"+SEND -all_signed(/members)"}, nil},
			"change -all_signed(/members) to -any_signed(/members) in the rule r0", analysis.Unnoticed},
		{terms{1, []string{"+all_signed(/members) -modifies(/members)"}, []string{"+SEND -all_signed(/members)", "+modifies(/members)"}, nil},
			"delete the rule r1", analysis.Unnoticed},
		{terms{1, []string{"+signed_by(/members/m0.id) -modifies(/members)"}, []string{"always(<+signed_by(/members/m0.id)> true)"}, nil}, "delete the rule r0", analysis.Unnoticed},
		{terms{1, []string{"-modifies(/off.bool)"}, []string{"+bool_true(/off.bool)", "+modifies(/off.bool)"}, map[string]string{"state/off.bool": "false"}},
			"delete the rule r0", analysis.Harmless},
		{terms{0, []string{"open --> a: +ASK -PAY", "open --> b: +PAY", "a --> open: +DROP"}, []string{"[] eventually(<+PAY> true)"}, nil},
			"delete -PAY from open --> a", analysis.Unnoticed},
		{terms{0, []string{"+PAY"}, []string{"always(eventually(<+PAY> true))"}, nil}, "delete the rule r0", analysis.Harmless},
	} {
		mutants, err := analyse(t, c.terms.texts()).Mutate(t.Context())
		i := slices.IndexFunc(mutants, func(m *analysis.Mutant) bool { return m.Change == c.change })
		if i < 0 {
			t.Errorf("%s: there is no such mutant: %v", c.change, err)
		} else if m := mutants[i]; m.Fate != c.want || (m.Test != nil) != (c.want == analysis.Unnoticed) {
			t.Errorf("%s of %q: want %s, got %s with %+v", c.change, c.terms.edges, c.want, m.Fate, m.Test)
		}
	}
}

func TestARuleThatBindsLaterHidesNoChange(t *testing.T) {
	c := terms{members: 1, edges: []string{"open --> a: -SEND", "a --> b: -SEND", "b --> b: -SEND"}, rules: []string{"+RULE +SEND"},
		files: map[string]string{"rules/late.modality": "// binds at b\nrule late { formula { always([+SEND] false) } }\n"}}
	base := c.texts()
	c.rules = []string{"+RULE +SEND +POST"}
	diff, err := signing.Against(t.Context(), analyse(t, base), analyse(t, c.texts()))
	if err != nil || len(diff.NewlyAllowed)+len(diff.Unknown) == 0 {
		t.Errorf("got %v, %v", diff, err)
	}
}
