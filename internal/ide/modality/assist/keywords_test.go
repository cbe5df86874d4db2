package assist

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/analysis"
)

// allows reports whether a formula holds of a contract that makes just these moves, and then repeats the last.
func allows(t *testing.T, formula, moves string) bool {
	var model strings.Builder
	steps := strings.Fields(moves)
	for i, move := range steps {
		fmt.Fprintf(&model, "s%d -> s%d [", i, min(i+1, len(steps)-1))
		for _, label := range []string{"A", "B", "MOVE"} {
			fmt.Fprintf(&model, " %s%s", map[bool]string{true: "+", false: "-"}[label == strings.TrimSuffix(move, "!")], label)
		}
		if strings.HasSuffix(move, "!") {
			model.WriteString(" +signed_by(/signer.id)")
		}
		model.WriteString("]\n")
	}
	file := analysis.Parse(analysis.Identity{Name: "a", Path: "a"}, fmt.Sprintf("model M {\n%s}\nrule r { formula { %s } }", &model, formula))
	a, err := analysis.Analyze(t.Context(), analysis.Contract{RuleFiles: []*analysis.File{file}}, analysis.Options{})
	if err != nil || len(a.Verdicts) != 1 {
		t.Fatalf("%s: %v, %v", formula, err, file.Refusal())
	}
	return a.Verdicts[0].Passes()
}

func TestTemplatesMeanWhatTheirTitlesSay(t *testing.T) {
	// An o is any other move, and ! marks one that is signed.
	runs := map[string]struct{ kept, broken string }{
		"forbid a move":                                 {"o o", "o o MOVE o"},
		"require a signature for a move":                {"o MOVE! o", "o MOVE! MOVE o"},
		"no B before A":                                 {"o A B B o", "o o B A o"},
		"no B again until A":                            {"o B A o B o", "o B A B o B o"},
		"never B after A":                               {"B B A o", "o o A o B o"},
		"A and B take turns":                            {"o A o B A o", "o A B o B o"},
		"A always stays possible":                       {"o o A", "o A o"},
		"a move is possible now":                        {"MOVE o", "o o MOVE"},
		"a move is possible now, and cannot be refused": {"MOVE o", "o o MOVE"},
	}
	for _, offer := range templates {
		if run, known := runs[offer.Label]; !known || !allows(t, offer.Text, run.kept) || allows(t, offer.Text, run.broken) {
			t.Errorf("%q, written %s, does not tell %q from %q", offer.Label, offer.Text, run.kept, run.broken)
		}
	}
}

func TestAKeywordAddsNothingThatIsThereAlready(t *testing.T) {
	for _, test := range []struct {
		marked, label string
		bare          bool
	}{
		{"formula f { alw‸(true) }", "always", true},
		{"formula f { alw‸ next(true) }", "always", false},
		{"formula f { alw‸ }", "always", false},
		{"rul‸ r { formula { true } }", "rule", true},
		{"rul‸\nrule r { formula { true } }", "rule", false},
		{"rule r { form‸ { true } }", "formula", true},
		{"rule r { start‸ $ROOT }", "starting_at", true},
	} {
		offers := complete(test.marked)
		if snippet := offers[slices.Index(labelsOf(offers), test.label)].Snippet; (snippet == "") != test.bare {
			t.Errorf("%q gets %q", test.marked, snippet)
		}
	}
}
