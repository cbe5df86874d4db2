package readout_test

import (
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/readout"
	"github.com/synthls/synthls/modality/syntax"
)

func TestFormula(t *testing.T) {
	for formula, want := range map[string]string{
		`always([+A -signed_by(/a.id)] false)`:       "In every reachable state, no commit that does A and is not signed by /a.id is allowed.",
		`eventually(<+sets(/s, "x") -A +p(1)> true)`: `The contract can, on some path, reach a state where a commit that sets /s to "x", does not do A and satisfies p(1) is allowed.`,
		`!<-modifies(/m)> true`:                      "No commit that does not modify /m is allowed.",
		`!<+A> true | <+B> true`:                     "If a commit that does A is allowed, then a commit that does B is allowed.",
		`always(a) -> !(b & c)`:                      "If (in every reachable state, the contract is in state a), then it is not so that (both (the contract is in state b) and (the contract is in state c)).",
		`a | b | false`:                              "At least one of these holds: (the contract is in state a), (the contract is in state b) or (the impossible is required).",
		`[] next(a)`:                                 "After every commit, the contract can, on some path, step to a state where the contract is in state a.",
		`[<+A +B>] true`:                             "Every possible commit does A and does B, and such a commit is allowed.",
		`a until b`:                                  "The contract can, on some path, reach a state where the contract is in state b, through states where the contract is in state a.",
		`eventually(a) until b`:                      "The contract can, on some path, reach a state where the contract is in state b, through states where the contract is in state a.",
		`always(a) until b`:                          "On every path, the contract is in state a for ever or until the contract is in state b.",
		`lfp(X, <> X)`:                               "X holds, where X (which must stop recurring) means that a commit is allowed and can lead to a state where X holds again.",
		`[+A] -> +b`:                                 "If [+A] (which has no meaning on its own), then +b (which has no meaning on its own).",
	} {
		tree, findings := syntax.Parse("formula f { " + formula + " }")
		if got := strings.ReplaceAll(readout.Formula(tree.Formulas[0].Expr), "`", ""); got != want || len(findings) > 0 {
			t.Errorf("%s %v\n got %s\nwant %s", formula, findings, got, want)
		}
	}
}

func TestABanReadsAsWhatAMoveNeeds(t *testing.T) {
	for formula, want := range map[string]string{
		`always([+SEND -sent_lte("usd", 100) -threshold(2, /members)] false)`: "sending more than 100 usd needs 2 of the members",
		`always([+modifies(/data/$k) -signed_by(/members/$k.id)] false)`:      "for every name $k, changing /data/$k needs the signature of /members/$k.id",
		`always([-any_signed(/board)] false & [+REPOST] false)`:               "every commit needs one of the keys under /board; no commit that does REPOST is ever allowed",
		`always([+RULE -POST -all_signed(/users) -signed_by(/a.id)] false)`:   "adding a rule, in a commit that does not do POST, needs all of the users or the signature of /a.id",
		`[+SEND -any_signed(/users)] false`:                                   "at first only, no commit that does SEND and is not signed by one of /users is allowed; later commits are free",
	} {
		tree, _ := syntax.Parse("formula f { " + formula + " }")
		if got := strings.ReplaceAll(readout.Says(tree.Formulas[0].Expr), "`", ""); got != want {
			t.Errorf("%s\n got %s\nwant %s", formula, got, want)
		}
	}
}
