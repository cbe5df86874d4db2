package witness

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/syntax"
)

func synthesisCorpus(t testing.TB) [][]*syntax.Formula {
	var cases [][]*syntax.Formula
	for line := range strings.Lines(corpusFile(t, "synthesis.jsonl")) {
		var entry struct{ Source string }
		if err := json.Unmarshal([]byte(line), &entry); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, parse(t, entry.Source).Formulas)
	}
	return cases
}

func corpusRules(t testing.TB, name string) []*syntax.Formula {
	return parse(t, corpusFile(t, name+".modality")).Formulas
}

const acme = "modality/current/acme/rules/governance"

func TestCorpusFormulasHaveWitnesses(t *testing.T) {
	for _, rules := range synthesisCorpus(t) {
		for _, bound := range []int{3, DefaultMaxStates} {
			if result := searchWithin(t, bound, rules); result.Outcome != Found || result.States > bound {
				t.Errorf("%s: %s", rules[0].Expr, result.Summary())
			}
		}
	}
}

func TestCorpusSearchesNeedExactlyTheirSize(t *testing.T) {
	for name, size := range map[string]int{
		"search/counter-8": 8, "search/counter-16": 16, "search/workflow-16": 16, acme: 5,
	} {
		result := searchWithin(t, max(size, DefaultMaxStates), corpusRules(t, name))
		if result.Outcome != Found || result.States != size || len(result.Unmet) > 0 {
			t.Errorf("%s: %s %v", name, result.Summary(), result.Unmet)
		}
	}
	if result := searchWithin(t, 7, corpusRules(t, "search/counter-8")); result.Outcome != NoWitness {
		t.Errorf("counter-8 within 7: %s", result.Summary())
	}
}

func TestCorpusConflict(t *testing.T) {
	result := searchWithin(t, 0, corpusRules(t, "search/conflict"))
	if result.Outcome != NoWitness || names(result.Conflict) != "r2 r4" || len(result.violated) != 1 {
		t.Errorf("%s; the candidate violates %s", result.Summary(), names(result.violated))
	}
}
