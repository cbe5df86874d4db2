package reach

import (
	"fmt"
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
)

// threeCommits is a treasury in which one member can send in three commits, as each admits only one key.
func threeCommits(size int) terms {
	return terms{keys: members(size), rules: []string{"+SEND -threshold(3, /members)", "+MODEL -threshold(3, /members)", "+modifies(/members) +bool_true(/rest.bool)"},
		edges: []string{
			"open --> voting: +any_signed(/members) -SEND -modifies(/members) -MODEL",
			"voting --> open: +any_signed(/members) -SEND -bool_true(/rest.bool) -MODEL",
			"+threshold(3, /members) -modifies(/members)",
		}}
}

// BenchmarkAgainstBruteForce asks, at depth 3, whether some members of five can send. Brute force stops at the first run.
func BenchmarkAgainstBruteForce(b *testing.B) {
	goal := labelsOf(b, "+SEND")
	for _, c := range []struct {
		name    string
		terms   terms
		signers int
		want    Result
	}{{"reachable", threeCommits(5), 1, Reachable}, {"impossible", treasury(5, 3, 3, 3), 2, Impossible}} {
		start, signers := c.terms.start(b), strings.Fields(members(c.signers))
		b.Run(c.name+"/search", func(b *testing.B) {
			for b.Loop() {
				if answer, _ := New(start).Reach(b.Context(), Question{Signers: signers, Goal: goal, Depth: 3}); answer.Result != c.want {
					b.Fatal(answer.Result, answer.Reason)
				}
			}
		})
		brute := bruteForce{most: 2, keys: []commit.Key{"x", "y"}, atoms: atomsOf(c.terms), actions: []commit.Action{
			post("/note.text", "x"), post("/rest.bool", true), post("/members/x.id", "x"), post("/members/y.id", "y"), post("/members/m04.id", "x"),
			{Method: "repost", Path: "/members/y.id", Value: "y"}, send("usd", "shop", "50"),
		}}
		brute.permissive = permissiveModel(b.Context(), c.terms, brute.atoms)
		for _, name := range signers {
			brute.keys = append(brute.keys, commit.KeyOf("key of "+name))
		}
		b.Run(c.name+"/brute", func(b *testing.B) {
			for b.Loop() {
				found := false
				brute.each(b.Context(), start, 3, func(next *commit.Commit, before *history.State) bool {
					found = next.Takes(goal, before.Data)
					return !found
				})
				if found != (c.want == Reachable) {
					b.Fatal("brute force disagrees")
				}
			}
		})
	}
}

// grown returns a treasury in which fewer can admit than can send, with more rules, and more commits in its log.
func grown(b *testing.B, size, rules, commits int) *history.State {
	c := treasury(size, size*4/5, size*3/5, size*4/5)
	for i := len(c.rules); i < rules; i++ {
		c.rules = append(c.rules, fmt.Sprintf("+modifies(/books/b%d) -threshold(2, /members)", i))
	}
	c.edges[0] += " -modifies(/books)"
	state := c.start(b)
	for i := 1; i < commits; i++ {
		note := commit.Commit{Body: []commit.Action{post(fmt.Sprintf("/notes/n%d.text", i), "x")}, Signers: []commit.Key{"key of /members/m00.id"}}
		state, _ = history.Step(b.Context(), state, history.Entry{Commit: note})
	}
	return state
}

// BenchmarkGrowth has ten times the members, the rules or the log, for the smallest group that can send and for all findings.
func BenchmarkGrowth(b *testing.B) {
	goal := labelsOf(b, "+SEND")
	for _, size := range [][3]int{{5, 10, 100}, {50, 10, 100}, {5, 100, 100}, {5, 1000, 100}, {5, 10, 1000}, {5, 10, 10_000}} {
		start, name := grown(b, size[0], size[1], size[2]), fmt.Sprintf("members=%d,rules=%d,log=%d", size[0], size[1], size[2])
		b.Run("fewest/"+name, func(b *testing.B) {
			for b.Loop() {
				if quorum := fewest(b, start, goal, means{}); !quorum.Exact || len(quorum.Signers) != size[0]*3/5 {
					b.Fatal(quorum.Signers, quorum.Reason)
				}
			}
		})
		b.Run("findings/"+name, func(b *testing.B) {
			for b.Loop() {
				if got := codesOf(New(start).Findings(b.Context(), false)); got != "escalation" {
					b.Fatal(got)
				}
			}
		})
	}
}
