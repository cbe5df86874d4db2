package check_test

import (
	"testing"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/internal/theory"
)

func TestALabelChangesNothingJustWhereAnotherImpliesIt(t *testing.T) {
	atoms := parse(t, `action a { +POST +SEND +sets(/d/s.text, "a") +sets(/d/s.text, "b") +sets_from(/d/s.text, /t.text) +post_to_path(/d)
		+modifies(/d) +modifies(/d/s.text) +text_eq(/d/s.text, "a") +state_exists(/d/s.text) +signed_by(/d/k.id) +any_signed(/d) }`).Actions[0].Labels
	labels := atoms
	for _, atom := range atoms {
		labels = append(labels, theory.Opposite(atom))
	}
	table := theory.New(theory.Standard)
	for i, own := range labels {
		for _, added := range labels {
			want := table.Implies(table.Literal(own), table.Literal(added))
			if got := check.HarmOn(labels[i:i+1], added, check.Network) == check.ChangesNothing; got != want {
				t.Errorf("%s, on an edge with %s, changes nothing: got %v", added, own, got)
			}
		}
	}
}
