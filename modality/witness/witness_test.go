package witness

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/synthls/synthls/modality/check"
)

func edgesOf(model string) string {
	var edges []string
	for line := range strings.Lines(model) {
		if strings.Contains(line, "-->") {
			edges = append(edges, strings.TrimSpace(line))
		}
	}
	return strings.Join(edges, "; ")
}

func TestPreferences(t *testing.T) {
	for _, test := range []struct {
		name, rule, edges, unmet string
	}{
		{"no rule to speak of", "true", "q0 --> q0", ""},
		{"a move to an edge", strings.Join(signatures(2), " & "),
			"q0 --> q0: +MOVE0 +signed_by(/users/u0.id) -MOVE1; q0 --> q0: +MOVE1 +signed_by(/users/u1.id) -MOVE0", ""},
		{"moves that come together", "always([+A -B] false & [+B -A] false)", "q0 --> q0: +A +B", ""},
		{"a state more for a move", "[+A] false", "q0 --> q1: -A; q1 --> q0: +A", ""},
		{"an edge that only leads to a move", "[+A] false & <> [+A] false", "q0 --> q0: -A; q0 --> q1: -A; q1 --> q0: +A", ""},
		{"labels that the theory implies", `always([+sets(/s, "a") +sets(/s, "b")] false)`,
			`q0 --> q0: +sets(/s, "a"); q0 --> q0: +sets(/s, "b")`, ""},
		{"a forbidden move", "always([+DELETE] false)", "q0 --> q0: -DELETE", "No edge is for +DELETE: r1 forbids it."},
		{"a move that two bans rule out", "always([+A -B] false & [+A +B] false)", "q0 --> q0: +B -A", "+A: no witness of at most 8"},
		{"a forced dead end", "<+END> [] false", "q0 --> q1: +END", "has a dead end, as has every witness"},
		{"no edge at all", "[] false", "", "has a dead end"},
		{"a variable outside any modality", "gfp(X, X & [] X & <+A> true)", "q0 --> q0: +A", ""},
	} {
		result := searchWithin(t, 0, rulesOf(t, test.rule))
		if unmet := fmt.Sprint(result.Unmet); edgesOf(result.Model) != test.edges || result.Outcome != Found ||
			!strings.Contains(unmet, test.unmet) || test.unmet == "" && result.Unmet != nil {
			t.Errorf("%s: %s, %s", test.name, edgesOf(result.Model), unmet)
		}
	}
}

func TestWitnessesNeedExactlyTheirSize(t *testing.T) {
	for size, rules := range map[int][]string{8: counter(3), 16: counter(4), 10: pipeline(10), 5: pigeons(5)} {
		if result := searchWithin(t, 100, rulesOf(t, rules...)); result.States != size || result.Unmet != nil {
			t.Errorf("want %d states: %s %v", size, result.Summary(), result.Unmet)
		}
		result := searchWithin(t, size-1, rulesOf(t, rules...))
		if result.Outcome != NoWitness || result.RuledOut != size-1 || !result.Minimal {
			t.Errorf("within %d states: %s", size-1, result.Summary())
		}
	}
}

func TestConflictsAndCandidates(t *testing.T) {
	for _, test := range []struct {
		rules    []string
		conflict string
		violated []string // any one of these
	}{
		{[]string{"false"}, "r1", []string{"r1"}},
		{[]string{"<+A> true", "lfp(X, <> X)"}, "r2", []string{"r2"}},
		{recurring, "r2 r4", []string{"r2", "r4"}},
		{[]string{"<+A> true", "<+C> true", "[+A -B] false", "[+B] false"}, "r1 r3 r4", []string{"r1", "r3", "r4"}},
		// Giving up the first rule saves two others.
		{[]string{"<+A +B +C> true", "[+A] false & <+D> true", "[+B] false & <+D> true"}, "r1 r3", []string{"r1"}},
	} {
		rules := rulesOf(t, test.rules...)
		result := searchWithin(t, 0, rules)
		if result.Outcome != NoWitness || names(result.Conflict) != test.conflict || !result.Minimal ||
			!slices.Contains(test.violated, names(result.violated)) {
			t.Errorf("%q: %s The candidate violates %s.", test.rules, result.Summary(), names(result.violated))
		}
		if got := names(Conflict(t.Context(), rules, Options{Budget: patient})); got != test.conflict {
			t.Errorf("%q: Conflict gives %s", test.rules, got)
		}
	}
	if result := searchWithin(t, 1_000_000, rulesOf(t, "<+A> <+B> true", "[] [] false")); result.Outcome != NoWitness {
		t.Errorf("a refutation that holds for every size: %s", result.Summary())
	}
	result := searchWithin(t, 1_000_000, rulesOf(t, "false"))
	if edgesOf(result.Model) != "q0 --> q0" || result.Summary() != "No model of at most 1000000 states satisfies r1." {
		t.Errorf("%s\n%s", result.Summary(), result.Model)
	}
}

func TestTheoryDecidesWhatCanBeTrueTogether(t *testing.T) {
	rules := rulesOf(t, `<+sets(/a/b.text, "x")> true`, "[+modifies(/a)] false")
	for theory, want := range map[check.Theory]Outcome{check.Standard: NoWitness, check.Opaque: Found} {
		if result, err := Search(t.Context(), rules, Options{Theory: theory, Budget: patient}); err != nil || result.Outcome != want {
			t.Errorf("%s: %+v, %v", theory, result, err)
		}
	}
}

func TestUndecidedFormulasAreNotSearched(t *testing.T) {
	for formula, fault := range map[string]string{
		"always(+A)": "+A", "always(tru)": "tru", "lfp(X, !X)": "X",
	} {
		rules := rulesOf(t, "<+A> true", formula, "[+A] false")
		_, err := Search(t.Context(), rules, Options{})
		if undecided, ok := errors.AsType[*UndecidedError](err); !ok || undecided.Range.In(rules[1].Source) != fault {
			t.Errorf("%s: %v", formula, err)
		}
		if got := names(Conflict(t.Context(), rules, Options{Budget: patient})); got != "r1 r3" {
			t.Errorf("beside %s, the conflict is %q", formula, got)
		}
	}
}

func TestOutOfTimeIsNeitherWitnessNorConflict(t *testing.T) {
	rules, options := rulesOf(t, pigeons(21)...), Options{MaxStates: 20, Budget: 200 * time.Millisecond}
	result, err := Search(t.Context(), rules, options)
	if err != nil || result.Outcome != OutOfTime || result.RuledOut >= 20 || result.Conflict != nil || result.violated == nil ||
		!strings.Contains(result.Summary(), "ran out of time") {
		t.Errorf("%+v, %v", result, err)
	}
	if conflict := Conflict(t.Context(), rules, options); conflict != nil {
		t.Errorf("a conflict of %s", names(conflict))
	}
}

func TestSizeLimitIsNoRefutation(t *testing.T) {
	cases := map[string][]string{"atoms": append(signatures(2100), "<+GO> true")}
	if soaking() {
		cases["states"] = counter(7)
	}
	for name, rules := range cases {
		result := searchWithin(t, 200, rulesOf(t, rules...))
		if result.Outcome != OutOfTime || !strings.Contains(result.Summary(), "size limit") {
			t.Errorf("too many %s: %s", name, result.Summary())
		}
	}
}

// countdown is a context that ends once it has been asked so many times.
type countdown struct {
	context.Context
	left *atomic.Int64
}

func (c countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

// Whenever the time runs out, what has been established by then must be true.
func TestEveryMomentOfRunningOutIsHonest(t *testing.T) {
	for want, texts := range map[Outcome][]string{Found: append(pipeline(3), signatures(2)...), NoWitness: recurring} {
		rules := rulesOf(t, texts...)
		for moment := int64(0); ; moment += 1 + moment/8 {
			ctx := countdown{t.Context(), new(atomic.Int64)}
			ctx.left.Store(moment)
			result, shown := newSearch(ctx, problemOf(t, rules), Options{}).run(ctx)
			result.Model = shown.text("Contract", "", false)
			if err := result.recheck(t.Context(), rules, Options{}); err != nil ||
				result.Outcome != want && result.Outcome != OutOfTime || want == Found && result.RuledOut > 2 ||
				result.Minimal && names(result.Conflict) != "r2 r4" {
				t.Fatalf("at moment %d: %+v, %v", moment, result, err)
			}
			if ctx.left.Load() >= 0 {
				break
			}
		}
	}
}

func TestCancellationIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	if _, err := Search(ctx, rulesOf(t, pigeons(21)...), Options{MaxStates: 20, Budget: patient}); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v", err)
	}
}

func TestSearchesSideBySideAgree(t *testing.T) {
	rules := rulesOf(t, slices.Concat(pipeline(5), signatures(3), recurring[:3])...)
	models := make([]string, 4)
	var group sync.WaitGroup
	for i := range models {
		group.Go(func() {
			if result, err := Search(t.Context(), rules, Options{Budget: patient}); err == nil && result.Outcome == Found {
				models[i] = result.Model
			}
		})
	}
	group.Wait()
	if models[0] == "" || len(slices.Compact(models)) != 1 {
		t.Errorf("the searches gave %q", models)
	}
}

func TestManyMovesWithoutAnEdgeAreCounted(t *testing.T) {
	var bans []string
	for letter := 'A'; letter <= 'Z'; letter++ {
		bans = append(bans, "always([+DO_"+string(letter)+"] false)")
	}
	if unmet := searchWithin(t, 2, rulesOf(t, bans...)).Unmet; len(unmet) != 13 || unmet[12] != "No edge is for 14 more moves." {
		t.Errorf("got %q", unmet)
	}
}
