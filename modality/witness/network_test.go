package witness_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/internal/random"
	"github.com/synthls/synthls/modality/review"
	"github.com/synthls/synthls/modality/syntax"
	"github.com/synthls/synthls/modality/witness"
)

func TestWitnessOfTheManual(t *testing.T) {
	page, err := os.ReadFile("../../docs/witness-search.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("```modality\n([^`]*)```").FindAllStringSubmatch(string(page), -1)
	request := review.Request{Rules: []review.File{{Name: "rules.modality", Text: blocks[0][1]}}, Theory: check.Auto}
	found, err := review.Synthesize(t.Context(), request, review.SearchOptions{Permissive: true, Budget: time.Hour})
	if err != nil {
		t.Fatal(err)
	}
	if found.Search.Outcome != witness.Found || found.Search.Model != blocks[1][1] || found.Search.Unmet != nil {
		t.Errorf("%s %v\n%s", found.Search.Summary(), found.Search.Unmet, found.Search.Model)
	}
}

func randomRules(seed uint64) string {
	w := random.New(seed, random.New(seed).Some(4, []string{
		"POST", "MODEL", "RULE", "modifies(/m)", "modifies(/d)", "post_to_path(/d/x.num)", `sets(/d/f.bool, "true")`, "signed_by(/m/a.id)",
		"signed_by(/m/b.id)", "signed_by(/mx.id)", "any_signed(/m)", "all_signed(/m)", "threshold(2, /m)", "bool_true(/d/f.bool)", "num_gt(/d/x.num, 1)",
	})...)
	var rules strings.Builder
	for i := range 1 + w.IntN(3) {
		formula := w.Pick(w.Formula(2), "always(["+w.Labels(3)+"] false)", "always(["+w.Labels(2)+"] ["+w.Labels(2)+"] false)", "always(<"+w.Labels(2)+"> true)")
		fmt.Fprintf(&rules, "rule r%d { formula { %s } }\n", i, formula)
	}
	return rules.String()
}

// firstCommit posts a model, its rules, and the keys that the model names. Nobody signs it.
func firstCommit(model, rules string) history.Entry {
	first := commit.Commit{Body: []commit.Action{{Method: "model", Value: model}, {Method: "rule", Value: rules}}}
	file, _ := syntax.Parse(model)
	keys := commit.AssumeKeys(file.Models[0].LabelSets)
	for _, path := range keys.Paths() {
		key, _ := keys.Get(path)
		first.Body = append(first.Body, commit.Action{Method: "post", Path: path, Value: key})
	}
	return history.Entry{Commit: first, Name: "the first commit"}
}

func TestNetworkWitnessesCanBeCommitted(t *testing.T) {
	outcomes := map[witness.Outcome]int{}
	for seed := range uint64(400) {
		rules := randomRules(seed)
		request := review.Request{Rules: []review.File{{Name: "rules.modality", Text: rules}}, Theory: check.Network}
		found, err := review.Synthesize(t.Context(), request, review.SearchOptions{MaxStates: 3, Budget: time.Hour})
		if err != nil {
			t.Fatalf("%s%v", rules, err)
		}
		outcomes[found.Search.Outcome]++
		if found.Search.Outcome != witness.Found {
			continue
		}
		if _, err := history.Step(t.Context(), history.Empty(), firstCommit(found.Witness, rules)); err != nil {
			t.Errorf("%s%s\nthe first commit is refused: %v", rules, found.Witness, err)
		}
		checked, err := review.Check(t.Context(), request, review.File{Name: "witness.modality", Text: found.Witness}, "")
		if err != nil || checked.Outcome != review.Passed {
			t.Errorf("%s%s\nthe check does not pass: %v", rules, found.Witness, err)
		}
	}
	t.Log(outcomes)
	if outcomes[witness.Found] < 200 {
		t.Errorf("too few witnesses: %v", outcomes)
	}
}
