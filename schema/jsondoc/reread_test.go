package jsondoc

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func TestRereadingGivesWhatParsingGives(t *testing.T) {
	const sound = "\uFEFF" + `{"a": [1, {"a": "é", "ab": [], "b": {"": null}}, "x\n"], "ab": {"b": [[true], "a"]}, "b": 2.5}`
	typed := []string{"", "", "a", "b", `\u0061`, "1", " ", `"`, `\`, ",", "]", "[]", `"a": 1`, `, "b"`, `": 1, "`, "], [",
		"\x00", "\xc3", "é", "1e999", strings.Repeat("[", maxDepth-2) + strings.Repeat("]", maxDepth-2)}
	random, stayedSound := rand.New(rand.NewPCG(1, 2)), 0
	for range 4000 {
		doc := Parse(sound)
		for range 3 {
			start := random.IntN(len(doc.text) + 1)
			end := min(start+random.IntN(3), len(doc.text))
			edited := doc.text[:start] + typed[random.IntN(len(typed))] + doc.text[end:]
			got, want := doc.Reread(edited), Parse(edited)
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("from %q to %q:\n got %+v\nwant %+v", doc.text, edited, got, want)
			}
			if len(got.findings) == 0 {
				doc = got
				stayedSound++
			}
		}
	}
	if stayedSound < 1000 {
		t.Errorf("only %d edits left the document sound", stayedSound)
	}
}

func TestRereadingCountsTheDepthAroundTheEdit(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	if Parse(nested(5)).Reread(nested(maxDepth)).Damaged() || !Parse(nested(5)).Reread(nested(maxDepth+1)).Damaged() {
		t.Error("the limit of depth is not where Parse has it")
	}
}
