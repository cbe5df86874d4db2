package witness

import (
	"fmt"
	"slices"
	"testing"
)

// bystanders can all be satisfied, but give the solver many edges to arrange.
var bystanders = []string{
	"always([+POST -signed_by(/clerk.id)] false)", "eventually(<+N1> true)", "always(eventually(<+N2> true))",
	"always([+N3] eventually(<+N4> true))", "always([+N1 +N2] false)", "gfp(X, lfp(Y, <+N5> X | <> Y))",
}

var hiddenConflicts = map[string][]string{
	"reachable": {
		"always(eventually(<+A> true))", "always(<+A> true -> eventually(<+B> true))",
		"always(<+B> true -> eventually(<+C> true))", "eventually(always([+C] false))",
	},
	"inevitable": {
		inevitably("<+A> true"), "always(<+A> true -> " + inevitably("<+B> true") + ")",
		"always(<+B> true -> " + inevitably("<+C> true") + ")", "gfp(X, [+C] false & <> X)",
	},
	"recurring": {
		"eventually(<+A> true)", "always([+A] eventually(<+B> true))", "always([+B] eventually(<+A> true))",
		"!gfp(X, lfp(Y, <+B> X | <> Y))",
	},
}

func inevitably(goal string) string { return "lfp(Z, " + goal + " | <> true & [] Z)" }

// relay is a pipeline of 16 steps in which each step promises something about the next.
func relay(promise string) []string {
	rules := []string{"[<+STEP0>] true"}
	for i := range 16 {
		rules = append(rules, fmt.Sprintf("always([+STEP%d] "+promise+")", i, (i+1)%16))
		for earlier := range i {
			rules[0] += fmt.Sprintf(" & always([+STEP%d +STEP%d] false)", earlier, i)
		}
	}
	return rules
}

var relays = map[string][]string{
	"reachable":  relay("(eventually(<+STEP%[2]d> true) & [-STEP%[2]d] false)"),
	"inevitable": relay(inevitably("[<+STEP%d>] true")),
	"until":      relay("([<+STEP%[1]d>] true until [<+STEP%[2]d>] true)"),
}

// frugally searches, and fails if that takes more than a second or two of conflicts, however slow the machine.
func frugally(t *testing.T, bound int, texts []string) *Result {
	t.Helper()
	s := newSearch(t.Context(), problemOf(t, rulesOf(t, texts...)), Options{MaxStates: bound})
	result, shown := s.run(t.Context())
	result.States = shown.reachable().count()
	if s.effort > 50_000 {
		t.Errorf("the search took the effort of %d conflicts", s.effort)
	}
	return result
}

func TestLivenessConflictsAreFoundAmongBystanders(t *testing.T) {
	for name, conflict := range hiddenConflicts {
		t.Run(name, func(t *testing.T) {
			result := frugally(t, 8, slices.Concat(bystanders[:3], conflict, bystanders[3:]))
			if names(result.Conflict) != "r4 r5 r6 r7" || !result.Minimal {
				t.Error(result.Summary())
			}
		})
	}
}

func TestEventualitiesWasteNoStates(t *testing.T) {
	for name, rules := range relays {
		t.Run(name, func(t *testing.T) {
			if result := frugally(t, 16, rules); result.Outcome != Found || result.States != 16 {
				t.Error(result.Summary())
			}
		})
	}
}
