package repair_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/check"
)

func TestWhatARepairAdds(t *testing.T) {
	const ownFolder = "always([+modifies(/d/$k) -signed_by(/m/$k.id)] false)"
	for _, c := range []struct{ name, edges, rules, want string }{
		{"no ban beside a signature that covers the move", "a -> a [+SEND]",
			"always([+SEND -signed_by(/a.id)] false);always([+CREATE -signed_by(/a.id)] false)", "[{1 +signed_by(/a.id)}]"},
		{"a ban, although one signature would do for both moves", "a -> a [+POST]",
			"always([+SEND -signed_by(/a.id)] false);always([+CREATE -signed_by(/a.id)] false)", "[{1 -SEND} {1 -CREATE}]"},
		{"a frame only on the way to the move", "a -> b [-SEND]  b -> c [+signed_by(/k/a.id)]  a -> d [-SEND]",
			"eventually(<+SEND +signed_by(/k/a.id)> true)", "[{1 -modifies(/k/a.id)}]"},
		{"the name of a key, where it rules out nothing", "a -> a [+SEND]",
			"always(<+signed_by(/k/a.id)> true)", "[{0 -signed_by(/k/a.id)} {1 -modifies(/k/a.id)}]"},
		{"a condition on the data before a second signer", "a -> a [+signed_by(/agent.id)]",
			"always([+bool_true(/paused.bool) -signed_by(/owner.id)] false)", "[{1 -bool_true(/paused.bool)}]"},
		{"a limit before a second signer", "a -> a [+SEND +signed_by(/agent.id)]",
			"always([+SEND -sent_lte(usd, 50) -signed_by(/owner.id)] false)", "[{1 +sent_lte(usd, 50)}]"},
		{"a limit that a lower one implies, before any signer", "a -> a [+SEND +sent_lte(usd, 100)]",
			"always([+SEND -sent_lte(usd, 1000) -threshold(3, /m)] false)", "[{1 +sent_lte(usd, 1000)}]"},
		{"a signer, where the edge's limit is the higher one", "a -> a [+SEND +sent_lte(usd, 1000)]",
			"always([+SEND -sent_lte(usd, 100) -threshold(3, /m)] false)", "[{1 +threshold(3, /m)}]"},
		{"a receiver, and no ban, on an edge that has only a limit", "a -> a [+sent_lte(usd, 100) +signed_by(/agent.id)]",
			"always([+SEND -sent_to(usd, shop)] false)", "[{1 +sent_to(usd, shop)}]"},
		{"a signer, and no ban, on such an edge", "a -> a [+sent_lte(usd, 100) +signed_by(/agent.id)]",
			"always([+SEND -signed_by(/owner.id)] false)", "[{1 +signed_by(/owner.id)}]"},
		{"a ban on such an edge, if nothing else will do", "a -> a [+sent_lte(usd, 100)]", "always([+SEND] false)", "[{1 -SEND}]"},
		{"every other name", "a -> a [+modifies(/d/$u) +signed_by(/m/$u.id)]", ownFolder, "[{1 -modifies(/d/!$u)}]"},
		{"a name for an edge that has none", "a -> a [+modifies(/d)]", ownFolder, "[{1 +signed_by(/m/$k.id)} {1 -modifies(/d/!$k)}]"},
		{"the whole folder, on an edge that is not for it", "a -> a [+SEND]", ownFolder, "[{1 -modifies(/d)}]"},
		{"no claim about path variables", "a -> a [+modifies(/d/$u) +modifies(/d/$v) -signed_by(/m/$u.id)]", ownFolder, "no labels were found"},
		{"no claim about labels that were not tried", "a -> a [+SEND]",
			"always(<+any_signed(/k)> true)", "no labels were found with which the validator can prove r0"},
		{"no end of names for a path variable", "a -> b [+signed_by(/k/$u.id)]  b -> b",
			"always(<+signed_by(/k/$u.id)> true)", "no labels were found with which the validator can prove r0"},
	} {
		a := contract{theory: check.Network, rules: strings.Split(c.rules, ";")}.analyze(t, "model M { first -> a  "+c.edges+" }")
		repairs, err := a.Repairs(t.Context())
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(repairs[0].Additions)
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
