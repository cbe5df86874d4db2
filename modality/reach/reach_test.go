package reach

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
)

const (
	byOwner = "+signed_by(/owner.id)"
	// frozenTerms goes on an edge, and noNewTerms among the rules.
	frozenTerms = " -MODEL -RULE -REPOST"
	noNewTerms  = "always([+MODEL] false & [+RULE] false & [+REPOST] false)"
)

// The solver may rule out two labels that give values only if no commit meets both, and for these it must.
func TestLabelsThatGiveValuesClashAsInRealCommits(t *testing.T) {
	s := New(terms{edges: []string{"+SEND"}}.start(t)).open(newMeter(t.Context(), questionBudget), nil)
	s.world = newWorld(s.stock, group{})
	var lits []lit
	for _, label := range labelsOf(t, `+sent_lte("usd", 1) +sent_lte("usd", 2) +sent_lte("usd", 3) +sent_eq("usd", 1) +sent_eq("usd", 2) `+
		`+sent_eq("usd", 3) +sent_lte("eur", 2) +sets(/a.text, "x") +sets(/a.text, "y") +sets(/b.text, "y")`) {
		lits = append(lits, s.literal(label), s.literal(label).Not())
	}
	actions := []commit.Action{send("usd", "shop", "1"), send("usd", "shop", "2"), send("usd", "shop", "4"), send("eur", "shop", "3"),
		post("/a.text", "x"), post("/a.text", "y"), post("/b.text", "y")}
	for _, a := range lits {
		for _, b := range lits {
			pair := []lit{a, b}
			want := slices.ContainsFunc(subsets(actions, 3), func(body []commit.Action) bool { return s.meets(&commit.Commit{Body: body}, pair, s.world.Data) })
			if got := s.supposing(pair, func() bool { return true }); got != want {
				t.Errorf("%s with %s: got %t", s.table.Label(a), s.table.Label(b), got)
			}
		}
	}
}

func TestWhatSignersCanReach(t *testing.T) {
	phases := terms{keys: "/buyer.id /seller.id", data: map[string]any{"/phase.text": "open"}, rules: []string{noNewTerms}, edges: []string{
		`+text_eq(/phase.text, "open") +sets(/phase.text, "paid") +signed_by(/buyer.id) -SEND -modifies(/buyer.id) -modifies(/seller.id)` + frozenTerms,
		`+text_eq(/phase.text, "paid") +sets(/phase.text, "sent") +signed_by(/seller.id) -SEND -modifies(/buyer.id) -modifies(/seller.id)` + frozenTerms,
		`+text_eq(/phase.text, "sent") +SEND +signed_by(/seller.id) -POST` + frozenTerms,
	}}
	handover := terms{keys: "/owner.id /heir.id /clerk.id", rules: []string{noNewTerms}, edges: []string{
		byOwner + frozenTerms, "+sets_from(/owner.id, /heir.id) -SEND -modifies(/heir.id)" + frozenTerms,
	}}
	flags, allSet := terms{edges: []string{"-SEND"}}, ""
	for i := range 10 {
		flags.rules = append(flags.rules, fmt.Sprintf("+SEND -bool_true(/flags/f%d.bool)", i))
		allSet += fmt.Sprintf(" +bool_true(/flags/f%d.bool)", i)
	}
	oneShot := terms{rules: []string{noNewTerms}, edges: []string{"open --> late: -SEND" + frozenTerms, "late --> late: +SEND" + frozenTerms + allSet}}
	turns := terms{keys: "/a.id /b.id", edges: []string{"+signed_by(/b.id) -signed_by(/a.id) -SEND -modifies(/b.id)"}, rules: []string{
		"-signed_by(/a.id) -signed_by(/b.id)", "always([+signed_by(/a.id)] [-signed_by(/b.id)] false)", "+SEND -state_exists(/go.bool)", "+modifies(/b.id)",
	}}
	for _, c := range []struct {
		name     string
		contract terms
		signers  string
		goal     string
		want     Result
		commits  int
	}{
		{"both parties go through the phases", phases, "/buyer.id /seller.id", "+SEND", Reachable, 3},
		{"the seller cannot begin them", phases, "/seller.id", "+SEND", Impossible, 0},
		{"the buyer cannot end them", phases, "/buyer.id", "+SEND", Impossible, 0},
		{"no phase is two phases", phases, "/buyer.id /seller.id", `+text_eq(/phase.text, "open") +SEND`, Impossible, 0},
		{"an heir takes over", handover, "/heir.id", "+SEND", Reachable, 2},
		{"a clerk can hand over, and gains nothing", handover, "/clerk.id", "+SEND", Impossible, 0},
		{"ten flags are set at once", flags, "", "+SEND", Reachable, 2},
		{"ten flags are set with the only chance", oneShot, "", "+SEND", Reachable, 2},
		{"one who needs two turns gets one", turns, "/a.id", "+SEND", Impossible, 0},
		{"one who may go twice gets both", turns, "/b.id", "+SEND", Reachable, 2},
		{"a rule that binds late", terms{keys: "/owner.id", edges: []string{"open --> late: -SEND", "late --> late: " + byOwner},
			rules: []string{"[+SEND] false", "[] always([-signed_by(/owner.id)] false)"}}, "", "+SEND", Reachable, 2},
		{"a new model keeps what must stay possible", terms{keys: "/owner.id", edges: []string{byOwner + " -modifies(/owner.id)"},
			rules: []string{"always(<" + byOwner + "> true)"}}, "", "+SEND", Reachable, 1},
		{"the validator will not let a needed key go", terms{keys: "/owner.id", edges: []string{byOwner + " -modifies(/owner.id)"},
			rules: []string{"always(<" + byOwner + "> true)"}}, "", "+modifies(/owner.id)", Impossible, 0},
		{"a key that is needed only at last", terms{keys: "/owner.id", edges: []string{byOwner + " -modifies(/owner.id)"},
			rules: []string{"always(eventually(<" + byOwner + "> true))"}}, "", "+modifies(/owner.id)", Unknown, 0},
		{"a key that is needed only now", terms{keys: "/owner.id", edges: []string{byOwner + " -modifies(/owner.id)"},
			rules: []string{"<" + byOwner + "> true"}}, "", "+modifies(/owner.id)", Reachable, 1},
		{"a second post hides the first from sets", terms{keys: "/owner.id", rules: []string{noNewTerms}, edges: []string{
			`-sets(/s.text, "go") -SEND` + frozenTerms, `+text_eq(/s.text, "go") +SEND` + frozenTerms}}, "", "+SEND", Reachable, 2},
		{"a limit holds", terms{data: map[string]any{"/limit.num": json.Number("50")}, rules: []string{noNewTerms}, edges: []string{
			`+sent_lte("usd", /limit.num) -POST` + frozenTerms}}, "", `-sent_lte("usd", 50)`, Impossible, 0},
		{"a limit can be met exactly", terms{data: map[string]any{"/limit.num": json.Number("50")}, rules: []string{noNewTerms}, edges: []string{
			`+sent_lte("usd", /limit.num) -POST` + frozenTerms}}, "", `-sent_lte("usd", 49)`, Reachable, 1},
		{"a name that only the goal has", terms{keys: "/members/a.id", rules: []string{"+modifies(/data/$k) -signed_by(/members/$k.id)"}, edges: []string{
			"+signed_by(/members/$k.id) -modifies(/data/!$k)"}}, "/members/a.id", "+modifies(/data/zed)", Reachable, 2},
		{"another member's folder", terms{keys: "/members/a.id /members/b.id", rules: []string{"+modifies(/members)", "+modifies(/data/$k) -signed_by(/members/$k.id)"},
			edges: []string{"+signed_by(/members/$k.id) -modifies(/data/!$k) -modifies(/members)"}}, "/members/a.id", "+modifies(/data/b)", Impossible, 0},
		{"one's own folder, under a new model", terms{keys: "/members/a.id /members/b.id", rules: []string{"+modifies(/data/$k) -signed_by(/members/$k.id)"},
			edges: []string{"-modifies(/data)"}}, "/members/a.id", "+modifies(/data/a)", Reachable, 1},
		{"a repost leaves a value of the wrong type", terms{edges: one("-SEND")}, "", "+state_exists(/f.bool) -bool_true(/f.bool) -bool_false(/f.bool)", Reachable, 2},
		{"a repost leaves no number", terms{edges: one("-SEND")}, "", "+state_exists(/n.num) -num_gt(/n.num, 5) -num_lte(/n.num, 5)", Reachable, 2},
		{"a repost leaves no key", terms{keys: "/m/a.id /m/b.id", edges: one("-SEND")}, "/m/b.id", "+all_signed(/m) +state_exists(/m/a.id) -signed_by(/m/a.id)", Reachable, 2},
		{"a delete lifts a lock", terms{data: map[string]any{"/lock.bool": true}, rules: one(noNewTerms), edges: []string{
			"-SEND -POST" + frozenTerms, "-bool_true(/lock.bool)" + frozenTerms}}, "", "+SEND", Reachable, 2},
		{"a delete undoes what is written once", terms{data: map[string]any{"/n.num": json.Number("1")}, edges: one("-SEND -modifies(/n.num)"),
			rules: []string{"+SEND +state_exists(/n.num)"}}, "", "+SEND", Reachable, 2},
		{"a delete ousts a member", terms{keys: "/m/a.id /m/b.id", edges: one("-SEND -POST -REPOST"),
			rules: []string{"+SEND -all_signed(/m)", "+post_to_path(/m)", "+REPOST"}}, "/m/a.id", "+SEND", Reachable, 2},
		{"a delete ends a second role", terms{keys: "/m/a.id", data: map[string]any{"/o.id": "key of /m/a.id"}, edges: one("-SEND -POST -REPOST -modifies(/o.id)"),
			rules: []string{"+POST", "+REPOST", "+modifies(/o.id)"}}, "/o.id", "+signed_by(/o.id) -any_signed(/m)", Reachable, 2},
		{"modifies sees a delete", terms{data: map[string]any{"/lock.bool": true}, edges: one("-SEND -modifies(/lock.bool)"),
			rules: []string{"+SEND +bool_true(/lock.bool)", "+modifies(/lock.bool)"}}, "", "+SEND", Impossible, 0},
		{"two sends pass the highest bound", terms{rules: one(noNewTerms), edges: one(`+sent_to("usd", "shop")` + frozenTerms)},
			"", `-sent_lte("usd", 18446744073709551615)`, Reachable, 1},
		{"a count with a sign", terms{keys: "/m/a.id", edges: one(`+threshold("+1", /m)`)}, "/m/a.id", `+SEND +threshold("+1", /m)`, Reachable, 1},
		{"an oracle must attest", terms{keys: "/oracles/o.id", rules: []string{noNewTerms}, edges: []string{
			`+oracle_attests(/oracles/o.id, "rain", "yes") -POST` + frozenTerms}}, "", "+SEND", Unknown, 0},
		{"an oracle is among the signers", terms{keys: "/oracles/o.id", rules: []string{noNewTerms}, edges: []string{
			`+oracle_attests(/oracles/o.id, "rain", "yes") -POST` + frozenTerms}}, "/oracles/o.id", "+SEND", Reachable, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			start, question := c.contract.start(t), Question{Signers: strings.Fields(c.signers), Goal: labelsOf(t, c.goal)}
			answer, err := New(start).Reach(t.Context(), question)
			if err != nil || answer.Result != c.want || len(answer.Run.Moves) != c.commits || (answer.Reason != "") != (c.want == Unknown) {
				t.Fatalf("want %v in %d commits, got %v %v %s %v", c.want, c.commits, answer.Result, Steps(answer.Run), answer.Reason, err)
			}
			if c.want == Reachable {
				confirm(t, start, answer.Run, question.Signers, question.Goal)
			}
			question.Depth = c.commits - 1
			if c.commits > 1 {
				if answer, _ := New(start).Reach(t.Context(), question); answer.Result != Unknown {
					t.Errorf("with too little depth, the result is %v", answer.Result)
				}
			}
		})
	}
}

func TestTheLogHasABearingOnLaterModels(t *testing.T) {
	c := terms{keys: "/owner.id", rules: []string{`always([+sets(/closed.bool, "true")] always([+SEND] false))`},
		edges: []string{byOwner + " -modifies(/closed.bool)", "open --> closed: " + byOwner + " +modifies(/closed.bool)", "closed --> closed: -SEND"}}
	closing := history.Entry{Commit: commit.Commit{Body: []commit.Action{post("/closed.bool", true)}, Signers: []commit.Key{"key of /owner.id"}}}
	run := history.Play(t.Context(), c.start(t), closing)
	for state, want := range map[*history.State]Result{run.From: Reachable, run.End(): Impossible} {
		if answer, _ := New(state).Reach(t.Context(), Question{Goal: labelsOf(t, "+SEND")}); answer.Result != want || run.Refusal() != nil {
			t.Errorf("after %d commits: want %v, got %v %s", state.Len(), want, answer.Result, answer.Reason)
		}
	}
}

var everyTreasury = flag.Bool("every-treasury", false, "try all thresholds, and not a sample")

// Each treasury has three forms: a rule guards the keys, only the model does, or sending takes everyone's signature.
func TestTheSmallestGroupThatCanSendIsExact(t *testing.T) {
	goal := labelsOf(t, "+SEND")
	check := func(c terms, now, ever int) {
		t.Helper()
		start := c.start(t)
		for want, quorum := range map[*int]quorum{&now: fewest(t, start, goal, means{oneCommit: true}), &ever: fewest(t, start, goal, means{})} {
			if quorum.Result != Reachable || !quorum.Exact || len(quorum.Signers) != *want {
				t.Fatalf("want %d signers, got %v %v %s\n%s", *want, quorum.Result, quorum.Signers, quorum.Reason, c.ruleText())
			}
			confirm(t, start, quorum.Run, quorum.Signers, goal)
		}
	}
	for size := 3; size <= 9; size++ {
		for n := range size * size * size {
			send, admit, amend := 1+n%size, 1+n/size%size, 1+n/size/size
			c := treasury(size, send, admit, amend)
			if n%3 == 0 || *everyTreasury {
				check(c, send, min(send, admit))
			}
			if n%7 == 1 || *everyTreasury {
				check(c.replacingRule(2, "-any_signed(/members)"), send, min(send, admit, amend))
			}
			if n%7 == 2 || *everyTreasury {
				c.edges[1] = "+SEND +all_signed(/members) +any_signed(/members) -modifies(/members) -MODEL -RULE"
				check(c.replacingRule(1, "+SEND -all_signed(/members)"), size, admit)
			}
		}
	}
}

func TestNextListsTheMovesOfOneCommit(t *testing.T) {
	moves, err := New(treasury(3, 2, 4, 3).start(t)).Next(t.Context())
	var got []string
	for _, move := range moves {
		got = append(got, fmt.Sprint(move.Status, " ", len(move.Signers)))
	}
	if want := "[open 1 open 2 blocked 0 open 3]"; fmt.Sprint(got) != want || err != nil {
		t.Errorf("want %s, got %v: %v", want, got, err)
	}
}

func TestASearchThatCannotFinishProvesNothing(t *testing.T) {
	contract, question := New(treasury(5, 3, 3, 3).start(t)), Question{Goal: labelsOf(t, "+SEND")}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if answer, _ := contract.Reach(stopped, question); answer.Result != Unknown {
		t.Errorf("a search that was stopped says %v", answer.Result)
	}
	question.Signers = strings.Fields(members(2))
	weak := New(treasury(5, 3, 2, 3).start(t))
	g, _ := weak.groupAt(question.Signers)
	for budget := 1; budget < 20_000; budget += 1 + budget/8 {
		s := weak.open(newMeter(t.Context(), budget), question.Goal)
		if answer := s.ask(g, means{}, s.goal(question.Goal), DefaultDepth); answer.Result == Impossible {
			t.Fatalf("with a budget of %d, what can be done is impossible", budget)
		}
	}
	huge := terms{keys: members(70), edges: []string{"+signed_by(/members/$a.id) +signed_by(/members/$b.id) +signed_by(/members/$c.id)"}}
	if answer, _ := New(huge.start(t)).Reach(t.Context(), question); answer.Result != Unknown || !strings.Contains(answer.Reason, "limit") {
		t.Errorf("past the limit: %v %s", answer.Result, answer.Reason)
	}
}

func TestAGoalWithASlipIsRefused(t *testing.T) {
	contract := New(treasury(3, 2, 2, 2).start(t))
	for goal, want := range map[string]string{
		"": "list of labels", "SEND": "each with its sign", "+SNED": "did you mean SEND", "+send": "did you mean SEND", "+modifies": "is written modifies(path)",
		"+signed_by(/members)": "ending in .id", "+SEND } model x {": "list of labels", "+SEND\nb --> c": "list of labels", "+SEND -modifies(/members)": "",
	} {
		if _, err := contract.ParseGoal(goal); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: want %q, got %v", goal, want, err)
		}
	}
}
