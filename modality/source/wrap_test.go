package source_test

import (
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/source"
	"github.com/synthls/synthls/modality/syntax"
)

func TestAClauseTakesTheLinesThatPlainlyCarryItOn(t *testing.T) {
	const long = "Every post that is accepted must have the signature"
	for src, want := range map[string]string{
		"F1: One.\n    Two\n\tthree\nFour":       "One. Two three",
		"\ufeff- F1: One\r\n  two\r\n\r\n  four": "One two",
		"F1: " + long + "\nof a reviewer.\nmore": long + " of a reviewer.",
		"F1: " + long + ".\nnotes follow":        long + ".",
		"F1: " + long + "\nNotes":                long,
		"F1:\n  One\n  two":                      "One two",
		"F1: Short\nnotes follow":                "Short",
		"  F1: One\n  two":                       "One",
		"F1: One\n  - an item":                   "One",
		"F1: One\n  Source fact: +POST":          "One",
		"F1: One\n  F2:":                         "One",
		"F1: One\n  // a comment":                "One",
	} {
		if got := source.Parse(src).Clauses[0].Text; got != want {
			t.Errorf("%q gives %q", src, got)
		}
	}
}

func TestCommentsWrapOnlyOntoComments(t *testing.T) {
	file, _ := syntax.Parse("  // F1: One\n  //   two\n  // three\n// F2: Four\n    formula f { true }")
	if clauses := source.ParseContract(file).Clauses; clauses[0].Text != "One two" || clauses[1].Text != "Four" {
		t.Errorf("%+v", clauses)
	}
}

func TestAnAssumptionIsLabelledByAllItsLines(t *testing.T) {
	got := source.Parse("External assumption:\n  the bank sees to payment\n  settlement.").Assumptions[0]
	if got.Boundary != source.ExternalWorld || !strings.HasSuffix(got.Text, "payment settlement.") {
		t.Errorf("%+v", got)
	}
}
