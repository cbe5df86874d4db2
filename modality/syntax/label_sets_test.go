package syntax_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/synthls/synthls/modality/syntax"
)

// An edge whose labels were skipped must be what it is when it stands alone at the same place.
func TestEdgesLabelledAlikeKeepTheirOwnPlaces(t *testing.T) {
	lists := []string{
		"+A", "+A -B", "+A, -B", "+A\n -B", "+A\n, -B", "+A\n(x)", "+A /* c */ -B", "+A // c\n -B", "+AB", "+A(x)",
		`+A("]", f(/p, 1))`, "+A -B ", "+A\r\n-B",
	}
	forms := []string{"a -> b [@]\n", "a -> b [ @ ]; ", "a --> b: @\n", "a --> b: @;\r\n", "a --> b: @ ", "a --> b: @ // d\n"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		source, alone := "model M {\n", []string{}
		for range 30 {
			edge := strings.Replace(forms[random.IntN(len(forms))], "@", lists[random.IntN(len(lists))], 1)
			alone = append(alone, "model M {"+strings.Repeat(" ", len(source)-len("model M {"))+edge+"}")
			source += edge
		}
		file := parse(t, source+"}")
		var comments, separators []syntax.Range
		for i, text := range alone {
			single := parse(t, text)
			comments, separators = append(comments, single.Comments...), append(separators, single.Separators...)
			model, edge := file.Models[0], &file.Models[0].Edges[i]
			want := []any{single.Models[0].Edges[0].Range, single.Models[0].LabelSets[1]}
			if diff := cmp.Diff(want, []any{edge.Range, model.Labels(edge)}); diff != "" {
				t.Fatalf("edge %d of %q: %s", i, source, diff)
			}
		}
		if diff := cmp.Diff([]any{comments, separators}, []any{file.Comments, file.Separators}); diff != "" {
			t.Fatalf("%q: %s", source, diff)
		}
		if labelSets := len(file.Models[0].LabelSets); labelSets > len(lists) {
			t.Fatalf("%d labelSets in %q", labelSets, source)
		}
	}
}
