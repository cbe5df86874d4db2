package history_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/syntax"
)

// posting returns a commit with the members of a JSON object. "model" and "rule" post texts, and the others values.
func posting(t testing.TB, object string, signers ...string) history.Entry {
	t.Helper()
	var values map[string]any
	if err := commit.Decode(object, &values); err != nil {
		t.Fatal(object, err)
	}
	entry := history.Entry{Name: "the commit"}
	for path, value := range values {
		if strings.HasPrefix(path, "/") {
			entry.Body = append(entry.Body, commit.Action{Method: "post", Path: path, Value: value})
		} else {
			entry.Body = append(entry.Body, commit.Action{Method: path, Value: value})
		}
	}
	for _, signer := range signers {
		entry.Signers = append(entry.Signers, commit.KeyOf(signer))
	}
	return entry
}

func opening(t testing.TB, data, edges, formula string) history.Entry {
	entry := posting(t, "{"+data+"}")
	entry.Body = append(entry.Body,
		commit.Action{Method: "model", Value: "model M { q0 -> q1\n" + edges + " }"},
		commit.Action{Method: "rule", Value: "rule r { formula { " + formula + " } }"})
	return entry
}

func outcome(refusal *history.Refusal) string {
	if refusal == nil {
		return "accepted"
	}
	return refusal.Kind.String()
}

func TestWhatTheValidatorCanProveOfAFirstCommit(t *testing.T) {
	const (
		keys   = `"/m/a.id": "1", "/m/b.id": "2", "/m/c.id": "3"`
		bobCan = "always(<+signed_by(/m/b.id)> true)"
	)
	for name, c := range map[string]struct{ data, edges, formula, want string }{
		"a frame":                      {"", "q1 -> q1 [-modifies(/m)]", "always([+modifies(/m/a.id)] false)", "accepted"},
		"a frame with a final slash":   {"", "q1 -> q1 [-modifies(/m/)]", "always([+modifies(/m/a.id)] false)", "rule_fails"},
		"a frame with two first ones":  {"", `q1 -> q1 [-modifies("//m")]`, "always([+modifies(/m/a.id)] false)", "accepted"},
		"a frame of the root":          {"", `q1 -> q1 [-modifies("/")]`, "always([+modifies(/m)] false)", "rule_fails"},
		"a write to the root":          {"", `q1 -> q1 [+modifies("/")]`, `always([+modifies("/")] false)`, "rule_fails"},
		"signers under the root":       {"", `q1 -> q1 [+any_signed("/")]`, "true", "bad_model"},
		"signers under a final slash":  {keys, "q1 -> q1 [+any_signed(/m/)]", "<> true", "rule_fails"},
		"a key that a frame names":     {keys, "q1 -> q1 [-modifies(/m/b.id)]", bobCan, "accepted"},
		"a key in a framed folder":     {keys, "q1 -> q1 [-modifies(/m)]", bobCan, "rule_fails"},
		"a key that sets names":        {keys, "q1 -> q1 [-modifies(/m)] q2 -> q2 [+sets(/m/b.id, x)]", bobCan, "accepted"},
		"a key that -sets names":       {keys, "q1 -> q1 [-modifies(/m)] q2 -> q2 [-sets(/m/b.id, x)]", bobCan, "rule_fails"},
		"a key that a count names":     {keys, "q1 -> q1 [-modifies(/m)] q2 -> q2 [-any_signed(/m/b.id)]", bobCan, "accepted"},
		"a count of none":              {"", "q1 -> q1", "always(<+threshold(0, /m)> true)", "accepted"},
		"a property is not carried":    {`"/j.json": {"a": 1}`, "q1 -> q2 [+has_property(/j.json, a) -modifies(/j.json)] q2 -> q3", "[] [-has_property(/j.json, a)] false", "rule_fails"},
		"but that it exists is":        {`"/j.json": {"a": 1}`, "q1 -> q2 [+has_property(/j.json, a) -modifies(/j.json)] q2 -> q3", "[] [-state_exists(/j.json)] false", "accepted"},
		"a finite fraction":            {"", "q1 -> q1 [+num_gt(/x.num, 1/4)]", "always([-num_gt(/x.num, 0.2)] false)", "accepted"},
		"an endless fraction":          {"", "q1 -> q1 [+num_gt(/x.num, 1/3)]", "true", "bad_model"},
		"a quoted fraction":            {"", `q1 -> q1 [+num_gt(/x.num, "1/4")]`, "true", "bad_model"},
		"loose numbers":                {"", `q1 -> q1 [+num_gt(/x.num, "+5") +num_lt(/x.num, "6.")]`, `always([-num_gt(/x.num, ".5")] false)`, "accepted"},
		"15 digits":                    {"", "q1 -> q1 [+num_gt(/x.num, 123456789012345000)]", "always([-num_gt(/x.num, 1)] false)", "accepted"},
		"16 digits":                    {"", "q1 -> q1 [+num_gt(/x.num, 1234567890123456)]", "always([-num_gt(/x.num, 1)] false)", "rule_fails"},
		"16 digits and their denial":   {"", "q1 -> q1 [+num_gt(/x.num, 1234567890123456)]", "always([-num_gt(/x.num, 1234567890123456)] false)", "accepted"},
		"a short stored number":        {`"/x.num": 19.90`, "q1 -> q1", "<+num_gt(/x.num, 1)> true", "accepted"},
		"a long stored number":         {`"/x.num": 1234567890123456`, "q1 -> q1", "<+modifies(/x.num)> true", "rule_fails"},
		"a stored exponent":            {`"/x.num": 0.000001`, "q1 -> q1 [-modifies(/x.num)]", "always([+num_gt(/x.num, 1)] false)", "rule_fails"},
		"a needle with a slash":        {"", `q1 -> q1 [+text_contains(/t.text, "/ab")]`, `always([-text_contains(/t.text, "a")] false)`, "rule_fails"},
		"the first key fills a count":  {keys, "q1 -> q1", "<+signed_by(/m/a.id) +any_signed(/m) -threshold(2, /m)> true", "accepted"},
		"a later key does not":         {keys, "q1 -> q1", "<+signed_by(/m/b.id) +any_signed(/m) -threshold(2, /m)> true", "rule_fails"},
		"a forbidden key is skipped":   {keys, "q1 -> q1", "<+threshold(2, /m) -signed_by(/m/a.id)> true", "accepted"},
		"an absent oracle, in a box":   {"", "q1 -> q1 [+oracle_attests(/oracles/o.id, a, b) -modifies(/oracles)]", "always([] false)", "rule_fails"},
		"and in a diamond":             {"", "q1 -> q1 [+oracle_attests(/oracles/o.id, a, b)]", "<> true", "rule_fails"},
		"an asset's wrong argument":    {"", "q1 -> q1 [+sent_eq(gold, many) +tracks(/t.text)]", "true", "accepted"},
		"a variable in sets_from":      {"", "q1 -> q1 [+sets_from(/m/$k.id, /a.id)]", "true", "bad_model"},
		"a typed hole inside a path":   {"", "q1 -> q1 [-bool_true(/p/!$k/busy.bool)]", "true", "bad_model"},
		"two names for one variable":   {"", "q1 -> q1 [+modifies(/m/a) +modifies(/m/b) -modifies(/m/!$k)]", "true", "bad_model"},
		"a variable without an ending": {"", "q1 -> q1 [+signed_by(/m/$k)]", "true", "bad_model"},
		"a bare true":                  {"", "q1 -> q1 [+sets(/done.bool, true)]", "true", "bad_model"},
		"a comment after an edge":      {"", "q1 -> q1 // for ever\n", "true", "bad_model"},
		"a comment in a formula":       {"", "q1 -> q1", "// why\n true", "bad_rule"},
		"the last initial":             {"", "initial q1 initial q0", "[] false", "accepted"},
		"parts come first":             {"", "part p { b0 -> b1  b1 -> b1 }", "[] false", "rule_fails"},
		"a later theory's type":        {`"/n.natural": 1`, "", "true", "bad_action"},
		"too much gas":                 {`"/t.text": "` + strings.Repeat("x", 420_000) + `"`, "", "true", "out_of_gas"},
		"nearly too much":              {`"/t.text": "` + strings.Repeat("x", 410_000) + `"`, "", "true", "accepted"},
	} {
		if _, refusal := history.Step(t.Context(), history.Empty(), opening(t, c.data, c.edges, c.formula)); outcome(refusal) != c.want {
			t.Errorf("%s: want %s, got %s: %v", name, c.want, outcome(refusal), refusal.Err())
		}
	}
}

func TestARefusalSaysWhatStoppedTheCommit(t *testing.T) {
	const guarded = "q1 -> q1 [+signed_by(/a.id) -modifies(/a.id)]"
	run := history.Play(t.Context(), history.Empty(),
		opening(t, `"/a.id": "ann"`, guarded, "always([-signed_by(/a.id)] false)"),
		posting(t, `{"/a.id": "eve"}`, "eve"),
		posting(t, `{"model": "model M { q0 -> q1  q1 -> q1 }"}`, "eve"),
		posting(t, `{"model": "model M { q0 -> q0 [-RULE] }"}`, "ann"),
		posting(t, `{"/n.num": 1}`, "ann"))
	var got []string
	for _, move := range run.Moves {
		got = append(got, outcome(move.Refusal))
	}
	if want := "[accepted no_edge rule_fails no_replay accepted]"; fmt.Sprint(got) != want || run.End().Len() != 2 {
		t.Fatalf("got %s and %d commits, want %s", got, run.End().Len(), want)
	}
	if nearest, _ := run.Refusal().Nearest(); nearest.Edge != 1 || syntax.LabelText(nearest.Labels) != "+signed_by(/a.id) -modifies(/a.id)" {
		t.Errorf("the nearest edge is %+v", nearest)
	}
	if broken := run.Moves[2].Refusal; broken.Rule.Formula.Title() != "r" || broken.Commit != 0 || !strings.Contains(broken.Error(), "without signed_by(/a.id)") {
		t.Errorf("%+v: %[1]v", broken)
	}
}

func TestStepsFromOneStateDoNotMeet(t *testing.T) {
	from := history.Play(t.Context(), history.Empty(), opening(t, `"/m/a.id": "ann"`, "q1 -> q1", "true")).End()
	var steps sync.WaitGroup
	for i := range 8 {
		entry := posting(t, fmt.Sprintf(`{"/m/k%d.id": "key %[1]d", "rule": "formula f { true }", "model": "model N { q0 -> q0 }"}`, i))
		steps.Go(func() {
			next, refusal := history.Step(t.Context(), from, entry)
			if refusal != nil || next.Data.KeyCount("/m") != 2 || len(next.Arrivals()) != 2 || !next.Data.HasKey("/m", commit.KeyOf(fmt.Sprint("key ", i))) {
				t.Errorf("step %d: %v", i, refusal.Err())
			}
		})
	}
	steps.Wait()
	if from.Data.KeyCount("/m") != 1 || from.Len() != 1 || from.Model.Title() != "M" {
		t.Errorf("the state has changed: %+v", from)
	}
}

func TestOnlyANewRuleMayNotNameAState(t *testing.T) {
	first := opening(t, "", "q1 -> q1", "always(q1)")
	if _, refusal := history.Step(t.Context(), history.Empty(), first); outcome(refusal) != "rule_fails" {
		t.Errorf("a new rule: %s", outcome(refusal))
	}
	unchecked := history.Play(t.Context(), history.Empty(), posting(t, `{"model": "model M { q0 -> q1  q1 -> q1 }"}`)).End()
	logged, _ := unchecked.Follow(first)
	for model, want := range map[string]string{"q0 -> q1  q1 -> q1": "accepted", "q0 -> q2  q2 -> q2": "rule_fails"} {
		if _, refusal := history.Step(t.Context(), logged, posting(t, `{"model": "model N { `+model+` }"}`)); outcome(refusal) != want {
			t.Errorf("%s: %v", model, refusal.Err())
		}
	}
}

// BenchmarkStep reports one signed post, and what it costs in a contract with a hundred times the keys.
func BenchmarkStep(b *testing.B) {
	for _, keys := range []int{100, 10_000} {
		b.Run(fmt.Sprint(keys, "-keys"), func(b *testing.B) {
			first := opening(b, "", "q1 -> q1 [+threshold(2, /m) -modifies(/d)]  q1 -> q1 [+signed_by(/m/$k.id) -modifies(/d/!$k) -modifies(/m)]", "true")
			for i := range keys {
				first.Body = append(first.Body, commit.Action{Method: "post", Path: fmt.Sprintf("/m/p%d.id", i), Value: fmt.Sprint("key", i)})
			}
			first.GasLimit = 1 << 30
			state, entry := history.Play(b.Context(), history.Empty(), first).End(), posting(b, `{"/d/p7/note.text": "hello"}`, "key7")
			for b.Loop() {
				if _, refusal := history.Step(b.Context(), state, entry); refusal != nil {
					b.Fatal(refusal)
				}
			}
		})
	}
}
