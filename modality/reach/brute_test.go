package reach

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/syntax"
)

// bruteForce tries every commit of a finite set, with every set of signers, and shares no code with the search.
type bruteForce struct {
	actions []commit.Action
	most    int // actions in one commit, apart from a model
	keys    []commit.Key
	// atoms are those of the rules. A new model is the current one with a loop that says which of them a commit meets,
	// or else permissive.
	atoms      []syntax.Label
	permissive string
}

// each visits every commit that is accepted within some depth, with the contract before it, until visit returns false.
func (b bruteForce) each(ctx context.Context, start *history.State, depth int, visit func(*commit.Commit, *history.State) bool) {
	level, seen := []*history.State{start}, map[string]bool{}
	for range depth {
		var next []*history.State
		for _, state := range level {
			for _, c := range b.commits(state) {
				after, refusal := history.Step(ctx, state, history.Entry{Commit: c})
				if refusal != nil {
					continue
				}
				if !visit(&c, state) {
					return
				}
				if key := b.key(after); !seen[key] {
					seen[key] = true
					next = append(next, after)
				}
			}
		}
		level = next
	}
}

// key tells apart the first model, the permissive one and all others, which keeps the search small.
func (b bruteForce) key(state *history.State) string {
	var key strings.Builder
	fmt.Fprint(&key, state.States, state.Model.Source == b.permissive, strings.Contains(state.Model.Source, "// new"))
	for _, name := range state.Data.Paths() {
		value, _ := state.Data.Get(name)
		fmt.Fprint(&key, name, value)
	}
	return key.String()
}

func subsets[T any](items []T, most int) [][]T {
	all := [][]T{nil}
	for _, item := range items {
		for _, smaller := range all {
			if len(smaller) < most {
				all = append(all, append(slices.Clip(smaller), item))
			}
		}
	}
	return all
}

func (b bruteForce) commits(state *history.State) (commits []commit.Commit) {
	useful := slices.DeleteFunc(slices.Clone(b.keys), func(key commit.Key) bool { return state.Data.PathsOf(key) == nil })
	for _, body := range subsets(b.actions, b.most) {
		for _, signers := range subsets(useful, len(useful)) {
			commits = append(commits, commit.Commit{Body: body, Signers: signers})
			posting := func(model string) commit.Commit {
				return commit.Commit{Body: append(slices.Clip(body), commit.Action{Method: "model", Value: model}), Signers: signers}
			}
			probe, here := posting(""), state.StateNames()[0]
			loop := slices.Clone(b.atoms)
			for i := range loop {
				loop[i].Negative = !probe.Satisfies(loop[i], state.Data)
			}
			commits = append(commits, posting(strings.TrimSuffix(state.Model.Source, "}\n")+"// new\n"+edgeText(here, loop)+"}\n"))
			if b.permissive != "" {
				commits = append(commits, posting(b.permissive))
			}
		}
	}
	return commits
}

func edgeText(state string, labels []syntax.Label) string {
	return strings.TrimSuffix(state+" --> "+state+": "+syntax.LabelText(labels), ": ") + "\n"
}

func atomsOf(c terms) (atoms []syntax.Label) {
	file, _ := syntax.Parse(c.ruleText())
	for labels := range file.LabelLists() {
		for _, label := range labels {
			label.Negative = false
			if !slices.ContainsFunc(atoms, func(a syntax.Label) bool { return a.Atom() == label.Atom() }) {
				atoms = append(atoms, label)
			}
		}
	}
	return atoms
}

// permissiveModel has a loop for each choice of signs that the rules allow on its own.
func permissiveModel(ctx context.Context, c terms, atoms []syntax.Label) string {
	const opening = "model M {\ninitial empty\nempty --> open\n"
	var model strings.Builder
	model.WriteString(opening)
	for choice := range 1 << len(atoms) {
		loop := slices.Clone(atoms)
		for i := range loop {
			loop[i].Negative = choice&(1<<i) != 0
		}
		if _, refusal := history.Step(ctx, history.Empty(), c.firstCommit(opening+edgeText("open", loop)+"}\n")); refusal == nil {
			model.WriteString(edgeText("open", loop))
		}
	}
	return model.String() + "}\n"
}

func post(name string, value any) commit.Action {
	return commit.Action{Method: "post", Path: name, Value: value}
}

// theme is a part of a tiny contract: what a commit can do, what it may need for that, and the actions that bear on them.
type theme struct {
	deeds, needs []string
	actions      []commit.Action
}

var themes = []theme{
	{[]string{"modifies(/m)", "post_to_path(/m)"}, []string{"any_signed(/m)", "threshold(2, /m)", "all_signed(/m)", "signed_by(/m/a.id)"},
		[]commit.Action{post("/m/x.id", "x"), post("/m/b.id", "y"), {Method: "repost", Path: "/m/a.id", Value: "x"}}},
	{[]string{"modifies(/o.id)", "sets_from(/o.id, /m/a.id)", "posts_own_key(/o.id)"}, []string{"signed_by(/o.id)", "signed_by(/m/a.id)"},
		[]commit.Action{post("/o.id", "x"), post("/o.id", "key of /m/a.id")}},
	{[]string{"modifies(/f.bool)", `sets(/f.bool, "true")`}, []string{"bool_true(/f.bool)", "state_exists(/f.bool)"},
		[]commit.Action{post("/f.bool", false), post("/f.bool", true)}},
	{[]string{`sets(/s.text, "a")`, `sets(/s.text, "b")`, "modifies(/s.text)", "REPOST"}, []string{`text_eq(/s.text, "a")`, `text_eq(/s.text, "b")`},
		[]commit.Action{post("/s.text", "a"), post("/s.text", "b"), {Method: "repost", Path: "/s.text", Value: "b"}}},
	{[]string{"SEND", "modifies(/n.num)"}, []string{`sent_lte("usd", 10)`, `sent_lte("usd", /n.num)`, "num_gt(/n.num, 5)"},
		[]commit.Action{post("/n.num", json.Number("100")), send("usd", "shop", "3"), send("usd", "shop", "50")}},
	{[]string{"modifies(/d/$k)"}, []string{"signed_by(/m/$k.id)", "any_signed(/m)"},
		[]commit.Action{post("/d/a/1.text", "x"), post("/d/b/1.text", "x"), post("/m/b.id", "y")}},
}

// tinyContract returns a contract that the validator accepts, goals to ask about, and the actions that bear on them.
func tinyContract(ctx context.Context, r *rand.Rand) (c terms, goals []string, actions []commit.Action) {
	pick := func(from []string) string { return from[r.IntN(len(from))] }
	sign := func(usual, rare string) string { return pick([]string{usual, usual, usual, rare}) }
	flip := strings.NewReplacer("+", "-", "-", "+").Replace
	for {
		deeds, needs := []string{"MODEL"}, []string(nil)
		c, goals, actions = terms{keys: "/m/a.id /m/b.id /o.id", data: map[string]any{"/s.text": "open", "/n.num": json.Number("4")}}, nil, nil
		for _, i := range []int{r.IntN(2), 2 + r.IntN(len(themes)-2)} {
			deeds = append(deeds, themes[i].deeds...)
			needs = append(needs, themes[i].needs...)
			actions = append(actions, themes[i].actions...)
		}
		var bans [][]string
		for range 1 + r.IntN(3) {
			ban := []string{"+" + pick(deeds), sign("-", "+") + pick(needs)}
			if r.IntN(3) == 0 {
				ban = append(ban[r.IntN(2):], "-"+pick(slices.Concat(needs, deeds)))
			}
			bans = append(bans, ban)
			c.rules = append(c.rules, strings.Join(ban, " "))
		}
		switch r.IntN(8) {
		case 0:
			c.rules = append(c.rules, fmt.Sprintf("always([+%s] [-%s] false)", pick(deeds), pick(needs)))
		case 1:
			c.rules = append(c.rules, fmt.Sprintf("always([+%s] false | [+%s] false)", pick(deeds), pick(deeds)))
		case 2:
			c.rules = append(c.rules, fmt.Sprintf("eventually(<+%s> true)", pick(deeds)))
		case 3, 4, 5:
			bans = append(bans, []string{"+MODEL"})
			c.rules = append(c.rules, "+MODEL")
		}
		for range 1 + r.IntN(3) {
			labels := []string{sign("+", "-") + pick(needs), sign("-", "+") + pick(deeds)}
			for _, ban := range bans {
				labels = append(labels, flip(pick(ban)))
			}
			if strings.Contains(strings.Join(labels, ""), "$k") {
				labels = append(labels, "-modifies(/d/!$k)")
			}
			c.edges = append(c.edges, pick([]string{"", "", "", "open --> late: ", "late --> late: "})+strings.Join(labels, " "))
		}
		for range 6 {
			goals = append(goals, "+"+pick(deeds)+pick([]string{"", " " + sign("+", "-") + pick(needs)}), "+"+pick(needs)+" "+sign("+", "-")+pick(needs))
		}
		if _, refusal := history.Step(ctx, history.Empty(), c.firstCommit(c.model())); refusal == nil && len(atomsOf(c)) <= 6 {
			return c, goals, actions
		}
	}
}

var tinyContracts = flag.Int("contracts", 20, "how many tiny contracts to compare with brute force")

func TestTheSearchAgreesWithBruteForce(t *testing.T) {
	counts := map[Result]int{}
	for seed := range uint64(*tinyContracts) {
		r := rand.New(rand.NewPCG(seed, 23))
		c, goals, actions := tinyContract(t.Context(), r)
		signers := [][]string{nil, {"/m/a.id"}, {"/m/a.id"}, {"/o.id"}, {"/m/a.id", "/m/b.id"}}[r.IntN(5)]
		b := bruteForce{actions: actions, most: 2, keys: []commit.Key{"x", "y"}, atoms: atomsOf(c)}
		b.permissive = permissiveModel(t.Context(), c, b.atoms)
		for _, name := range signers {
			b.keys = append(b.keys, commit.KeyOf("key of "+name))
		}
		start, found, parsed := c.start(t), map[string]bool{}, map[string][]syntax.Label{}
		for _, goal := range goals {
			parsed[goal] = labelsOf(t, goal)
		}
		visits := 0
		b.each(t.Context(), start, 3, func(c *commit.Commit, before *history.State) bool {
			for _, goal := range goals {
				found[goal] = found[goal] || c.Takes(parsed[goal], before.Data)
			}
			visits++
			return visits < 1000
		})
		for _, goal := range goals {
			answer, err := New(start).Reach(t.Context(), Question{Signers: signers, Goal: parsed[goal]})
			counts[answer.Result]++
			if err != nil || found[goal] && answer.Result != Reachable {
				t.Errorf("seed %d: brute force finds that %v can meet %s, and the search says %v: %s %v\n%s%s",
					seed, signers, goal, answer.Result, answer.Reason, err, c.model(), c.ruleText())
			}
			if answer.Result == Reachable {
				confirm(t, start, answer.Run, signers, parsed[goal])
			}
		}
	}
	total := counts[Reachable] + counts[Impossible] + counts[Unknown]
	t.Logf("of %d questions, %d are reachable, %d impossible and %d unknown", total, counts[Reachable], counts[Impossible], counts[Unknown])
	if counts[Unknown] > total/20 || min(counts[Reachable], counts[Impossible]) < total/5 {
		t.Errorf("too many questions are unknown, or too few have each answer: %v", counts)
	}
}

// confirm checks that a run is accepted, meets its goal, and is signed by nobody but the signers and their new keys.
func confirm(t testing.TB, start *history.State, run history.Run, signers []string, goal []syntax.Label) {
	t.Helper()
	state := start
	for i, move := range run.Moves {
		for _, key := range move.Signers {
			if paths := start.Data.PathsOf(key); paths != nil && !slices.ContainsFunc(paths, func(p string) bool { return slices.Contains(signers, p) }) {
				t.Fatalf("%v is signed by %v, and the signers are %v", Steps(run), paths, signers)
			}
		}
		if i == len(run.Moves)-1 && !move.Takes(goal, state.Data) {
			t.Fatalf("%v does not end in %s", Steps(run), syntax.LabelText(goal))
		}
		var refusal *history.Refusal
		state, refusal = history.Step(t.Context(), state, move.Entry)
		if refusal != nil {
			t.Fatalf("%v is refused: %v", Steps(run), refusal)
		}
	}
	if state == start {
		t.Fatal("the run has no commit")
	}
}
