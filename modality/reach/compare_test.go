package reach

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/syntax"
)

// edited returns the terms with some words replaced in their edges and rules.
func (c terms) edited(oldAndNew ...string) terms {
	replace := func(texts []string) (edited []string) {
		for _, text := range texts {
			edited = append(edited, strings.NewReplacer(oldAndNew...).Replace(text))
		}
		return edited
	}
	c.edges, c.rules = replace(c.edges), replace(c.rules)
	return c
}

// entryOf reads a commit as a test would.
func entryOf(written TestCommit, data *commit.Data) (entry history.Entry) {
	for _, name := range slices.Sorted(maps.Keys(written.Post)) {
		entry.Body = append(entry.Body, post(name, written.Post[name]))
	}
	for _, action := range written.Body {
		entry.Body = append(entry.Body, commit.Action(action))
	}
	for _, name := range written.SignedBy {
		key, _ := data.Key(name)
		entry.Signers = append(entry.Signers, key)
	}
	for _, key := range written.Signers {
		entry.Signers = append(entry.Signers, commit.KeyOf(key))
	}
	return entry
}

// compared also checks that each example, as it is printed, is accepted by one version and refused by the other.
func compared(t testing.TB, before, after *history.State) Comparison {
	t.Helper()
	found := Compare(t.Context(), New(before), New(after))
	accepts := func(state *history.State, example Example) bool {
		run := history.Run{From: state}
		for _, written := range example.Commits {
			run = run.Then(t.Context(), entryOf(written, run.End().Data))
		}
		return run.Refusal() == nil
	}
	for i, example := range slices.Concat(found.Allowed, found.Forbidden) {
		if isAllowed := i < len(found.Allowed); accepts(after, example) != isAllowed || accepts(before, example) == isAllowed {
			t.Errorf("%q does not tell the versions apart: %+v\n%s%s", example.Message, example.Commits, before.Model.Source, after.Model.Source)
		}
	}
	return found
}

func messagesOf(examples []Example) string {
	var messages []string
	for _, example := range examples {
		messages = append(messages, example.Message)
	}
	return strings.Join(messages, "; ")
}

func TestChangesThatHide(t *testing.T) {
	const framed = " -modifies(/keys) -modifies(/policy) -MODEL -RULE"
	agent := terms{
		keys: "/keys/owner.id /keys/agent.id", data: map[string]any{"/policy/limit.num": json.Number("50"), "/policy/payee.text": "shop"},
		rules: []string{"+MODEL -signed_by(/keys/owner.id)"},
		edges: []string{"+signed_by(/keys/owner.id)",
			`+signed_by(/keys/agent.id) +SEND +sent_lte("usd", /policy/limit.num) +sent_to("usd", /policy/payee.text) -bool_true(/policy/paused.bool)` + framed},
	}
	phases := terms{keys: "/a.id /b.id", rules: []string{noNewTerms}, edges: []string{
		"open --> paid: +signed_by(/a.id) -SEND", "paid --> sent: +signed_by(/b.id) -SEND", "sent --> done: +SEND +signed_by(/a.id) +signed_by(/b.id)",
	}}.edited("-SEND", "-SEND"+frozenTerms, "+SEND", "+SEND"+frozenTerms)
	split := phases
	split.edges = append(slices.Clone(phases.edges[1:]), phases.edges[0]+" +POST", phases.edges[0]+" -POST")
	folders := terms{keys: "/members/a.id /members/b.id", rules: []string{"+MODEL"}, edges: []string{"+signed_by(/members/$k.id) -modifies(/data/!$k) -modifies(/members) -MODEL"}}
	club := treasury(5, 3, 3, 4)
	unanimous := terms{keys: "/m/a.id /m/b.id", edges: one("+all_signed(/m)"), rules: one("-all_signed(/m)")}
	for _, c := range []struct {
		name               string
		before, after      terms
		allowed, forbidden string // words of some example, or "" for a proof that there is none
	}{
		{"renamed states, and an edge split in two", phases, split.edited("paid", "funded"), "", ""},
		{"a label that follows from another", club, club.edited("+SEND +threshold(3,", "+SEND +any_signed(/members) +threshold(2, /members) +threshold(3,"), "", ""},
		{"a key that is only replaced", club, club.storing("/members/m04.id", "another"), "", ""},
		{"two keys that change places", agent, agent.storing("/keys/owner.id", "key of /keys/agent.id").storing("/keys/agent.id", "key of /keys/owner.id"), "", ""},
		{"the agent's key moved to the owner's path", agent, agent.storing("/keys/owner.id", "key of /keys/agent.id"), "agent replaces the model", "owner"},
		{"one member's key copied over another's", club, club.storing("/members/m04.id", "key of /members/m00.id"), "after 1 other commit", "m04"},
		{"a member in a subfolder", club, club.storing("/members/old/x.id", "x"), "x", ""},
		{"a value that a limit reads", agent, agent.storing("/policy/limit.num", json.Number("5000")), "agent sends 5000 usd to shop", ""},
		{"a payee", agent, agent.storing("/policy/payee.text", "thief"), "to thief", "to shop"},
		{"a limit that no longer follows its value", agent, agent.edited("/policy/limit.num", "50"), "after 1 other commit", "after 1 other commit"},
		{"a pause that no longer works", agent, agent.edited(" -bool_true(/policy/paused.bool)", ""), "while /policy/paused.bool is true", ""},
		{"a flag that can now be cleared", agent.storing("/spent.bool", true).edited("+SEND", "-modifies(/spent.bool)"), agent.storing("/spent.bool", true).edited(" +SEND", ""),
			"agent sets /spent.bool to false without owner", ""},
		{"a flag that could only be set", agent.edited("+SEND", `+sets(/spent.bool, "true")`), agent.edited("+SEND", "+post_to_path(/spent.bool)"),
			"agent sets /spent.bool to false without owner", ""},
		{"a second change behind a harmless one", agent, agent.edited(" -RULE", "", " -modifies(/keys)", ""), "changes /keys", ""},
		{"a new edge that mentions nothing", club, terms{keys: club.keys, rules: club.rules[3:4], edges: append(slices.Clone(club.edges), "+POST +signed_by(/members/m04.id) -MODEL")}, "m04 sends", ""},
		{"a guard loosened in a later phase", phases, phases.edited("+signed_by(/a.id) +signed_by(/b.id)", "+signed_by(/a.id)"), "without b, after 2 other commits", ""},
		{"a phase that is skipped", phases, phases.edited("open --> paid", "open --> sent"), "after 1 other commit", "after 1 other commit"},
		{"a repost past a guard on posts", agent, agent.edited("-modifies(/policy)", "-post_to_path(/policy)"), "by a repost", ""},
		{"a rule that binds one commit late", agent, agent.edited("+MODEL -signed_by(/keys/owner.id)", "[] always([+MODEL -signed_by(/keys/owner.id)] false)"), "anyone replaces the model", ""},
		{"a rule that today's model meets already", agent, agent.with(nil, "+modifies(/keys) -signed_by(/keys/owner.id)"), "", "without owner"},
		{"a rule that another implies", agent, agent.with(nil, "+MODEL +SEND -signed_by(/keys/owner.id)"), "", ""},
		{"the folders of others", folders, folders.edited(" -modifies(/data/!$k)", ""), "/data/", ""},
		{"a member who stays when the others' keys are spoilt", unanimous, unanimous.storing("/m/c.id", "c"), "c sends 1000000 usd", "a and b"},
		{"a member beside keys that stay keys", unanimous.with(nil, "+REPOST", "+DELETE").edited("+all_signed(/m)", "+all_signed(/m) -REPOST -DELETE"),
			unanimous.with(nil, "+REPOST", "+DELETE").edited("+all_signed(/m)", "+all_signed(/m) -REPOST -DELETE").storing("/m/c.id", "c"), "", "a and b"},
		{"a guard that only a delete gets past", agent.edited("+SEND", "+SEND +state_exists(/on.bool)").storing("/on.bool", true),
			agent.storing("/on.bool", true), "while /on.bool holds nothing", ""},
		{"a rule that lets go after some commit", agent, agent.edited("+MODEL -signed_by(/keys/owner.id)", "gfp(X, [+MODEL -signed_by(/keys/owner.id)] false & [-modifies(/go)] X)"),
			"anyone replaces the model", ""},
		{"a payee with a line break", agent, agent.storing("/policy/payee.text", "shop\nnewly allowed"), `to shop\nnewly`, "to shop"},
		{"a variable with another name", folders, folders.edited("$k", "$who"), "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			before, after := c.before.start(t), c.after.start(t)
			forward, backward := compared(t, before, after), compared(t, after, before)
			for _, lists := range [][2][]Example{{forward.Allowed, forward.Forbidden}, {backward.Forbidden, backward.Allowed}} {
				for i, want := range []string{c.allowed, c.forbidden} {
					if got := messagesOf(lists[i]); !strings.Contains(got, want) || want == "" && got != "" {
						t.Errorf("list %d: want %q, got %q", i, want, got)
					}
				}
			}
			if unknown := slices.Concat(forward.Unknown, backward.Unknown); unknown != nil {
				t.Errorf("unknown: %q", unknown)
			}
		})
	}
}

func TestARuleAboutWhatStaysPossibleIsNotCalledHarmless(t *testing.T) {
	c := terms{keys: "/owner.id", edges: []string{byOwner + " -modifies(/owner.id)"}}
	found := compared(t, c.start(t), c.with(nil, "always(<"+byOwner+"> true)").start(t))
	if len(found.Unknown) != 1 || !strings.Contains(found.Unknown[0], "newly forbidden") {
		t.Errorf("got %+v", found)
	}
}

func TestRulesAreTheSameOnlyIfTheyMeanTheSame(t *testing.T) {
	normalized := func(formula string) string {
		file, findings := syntax.Parse("formula f { " + formula + " }")
		if findings != nil {
			t.Fatal(findings)
		}
		return Normalized(file.Formulas[0].Expr)
	}
	for pair, want := range map[[2]string]bool{
		{"always([+SEND -POST] false & [+RULE] false)", "always(([+RULE] false) & [-POST +SEND] false)"}: true,
		{"[+num_gt(/n.num, 1.0)] false", "[+num_gt(/n.num, 1)] false"}:                                   true,
		{"[+sets(/n.num, 1.0)] false", "[+sets(/n.num, 1)] false"}:                                       false,
		{"always([+SEND] false) until <+POST> true", "(always([+SEND] false)) until <+POST> true"}:       false,
	} {
		if got := normalized(pair[0]) == normalized(pair[1]); got != want {
			t.Errorf("%q: the same is %t", pair, got)
		}
	}
}

func TestARuleThatFollowsANameIsNotCalledUnchanged(t *testing.T) {
	c := terms{
		data: map[string]any{"/limit.num": json.Number("5")}, edges: one("-SEND"),
		rules: one(`always([+modifies(/claims/$k)] always([+SEND -sent_lte("usd", /limit.num) -signed_by(/m/$k.id)] false))`),
	}
	start := c.start(t)
	claimed := history.Play(t.Context(), start, history.Entry{Commit: commit.Commit{Body: []commit.Action{post("/claims/a/1.text", "x")}}}).End()
	for name, after := range map[string]*history.State{"a higher limit": c.storing("/limit.num", json.Number("9")).start(t), "a claim": claimed} {
		if found := compared(t, start, after); !strings.Contains(strings.Join(found.Unknown, ""), "follows a path variable") {
			t.Errorf("%s: got %+v", name, found)
		}
	}
	if found := compared(t, claimed, claimed); found.Unknown != nil {
		t.Errorf("with no change: %q", found.Unknown)
	}
}

// changedAtRandom makes one small change, which often means nothing.
func changedAtRandom(r *rand.Rand, c terms, goals []string) terms {
	c.edges, c.rules = slices.Clone(c.edges), slices.Clone(c.rules)
	edge, rule, labels := r.IntN(len(c.edges)), r.IntN(len(c.rules)), goals[r.IntN(len(goals))]
	switch r.IntN(11) {
	case 0:
		c.edges[edge] += " " + labels
	case 1:
		c.edges = append(c.edges, c.edges[edge]+" "+labels)
	case 2:
		c.edges[edge] = strings.Replace(c.edges[edge], "+", "-", 1)
	case 3:
		c.edges[edge] = c.edges[edge][:max(strings.LastIndex(c.edges[edge], " -"), strings.LastIndex(c.edges[edge], " +"))]
	case 4:
		c.rules = slices.Delete(c.rules, rule, rule+1)
	case 5:
		c.rules = append(c.rules, labels)
	case 6:
		return c.storing("/n.num", json.Number("60")).storing("/s.text", "a").storing("/f.bool", true)
	case 7:
		return c.storing([]string{"/m/c.id", "/m/b.id", "/o.id"}[r.IntN(3)], "key of /m/a.id")
	case 8:
		c.edges[edge] += []string{" +state_exists(/s.text)", " +all_signed(/m)", " -any_signed(/m)", " +num_lt(/n.num, 5)"}[r.IntN(4)]
	case 9:
		c.keys = strings.Replace(c.keys, "/m/b.id", "", 1)
	default:
		return c.storing("/m/c.id", "y")
	}
	return c
}

var comparedPairs = flag.Int("pairs", 60, "how many pairs of tiny contracts to compare")

func TestRandomRunsAgreeWhereNoChangeIsReported(t *testing.T) {
	counts := map[string]int{}
	for seed := range uint64(*comparedPairs) {
		r := rand.New(rand.NewPCG(seed, 25))
		original, goals, actions := tinyContract(t.Context(), r)
		for _, name := range []string{"/m/a.id", "/m/b.id", "/s.text"} {
			actions = append(actions, commit.Action{Method: []string{"delete", "repost"}[r.IntN(2)], Path: name, Value: []any{}})
		}
		versions := [2]terms{original, changedAtRandom(r, original, goals)}
		after, refusal := history.Step(t.Context(), history.Empty(), versions[later].firstCommit(versions[later].model()))
		if refusal != nil {
			continue
		}
		starts := [2]*history.State{original.start(t), after}
		found := compared(t, starts[earlier], starts[later])
		if found.Unknown != nil {
			counts["unknown"]++
			t.Logf("seed %d: %q\n%s%s%s%s", seed, found.Unknown, original.model(), original.ruleText(), versions[later].model(), versions[later].ruleText())
			continue
		}
		lists := [2][]Example{found.Forbidden, found.Allowed}
		counts[fmt.Sprint("changed ", lists[earlier] != nil || lists[later] != nil)]++
		for accepts, run := range disagreements(t, r, versions, starts, actions) {
			if lists[accepts] == nil {
				t.Errorf("seed %d: nothing is %s, and yet: %v\n%s%s%s%s", seed, accepts.newly(), Steps(run),
					original.model(), original.ruleText(), versions[later].model(), versions[later].ruleText())
			}
		}
	}
	t.Log(counts)
	if decided := counts["changed true"] + counts["changed false"]; counts["unknown"] > decided/6 || min(counts["changed true"], counts["changed false"]) < decided/6 {
		t.Errorf("too many pairs are unknown, or too few have each answer: %v", counts)
	}
}

// disagreements returns, for each version, a random run that only it accepts. Where the rules are plain bans, a commit
// may also post the model that allows all that its version's rules do.
func disagreements(t *testing.T, r *rand.Rand, versions [2]terms, starts [2]*history.State, actions []commit.Action) map[version]history.Run {
	var models []string
	if !strings.ContainsAny(strings.Join(slices.Concat(versions[earlier].rules, versions[later].rules), ""), "[<$") {
		for _, c := range versions {
			model := permissiveModel(t.Context(), c, atomsOf(c))
			if _, refusal := history.Step(t.Context(), history.Empty(), c.firstCommit(model)); refusal == nil {
				models = append(models, model)
			}
		}
	}
	found, bodies := map[version]history.Run{}, subsets(actions, 2)
	signers := subsets([]commit.Key{"key of /m/a.id", "key of /m/b.id", "key of /o.id", "x", "y"}, 5)
	for range 20 {
		runs := [2]history.Run{{From: starts[earlier]}, {From: starts[later]}}
		for range 30 {
			made, postsModel := commit.Commit{Body: bodies[r.IntN(len(bodies))], Signers: signers[r.IntN(len(signers))]}, len(models) == 2 && r.IntN(8) == 0
			var next [2]history.Run
			for v, run := range runs {
				entry := history.Entry{Commit: made}
				if postsModel {
					entry.Body = append(slices.Clip(made.Body), commit.Action{Method: "model", Value: models[v]})
				}
				next[v] = run.Then(t.Context(), entry)
			}
			switch was, is := next[earlier].Refusal() == nil, next[later].Refusal() == nil; {
			case was && is:
				runs = next
			case was:
				found[earlier] = next[earlier]
			case is:
				found[later] = next[later]
			}
		}
	}
	return found
}
