package lint

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/syntax"
	"github.com/synthls/synthls/modality/syntax/scan"
)

func TestWhatTheValidatorRefusesOnSight(t *testing.T) {
	const none = "no fix"
	model := func(items string) string { return "model M {\n  " + items + "\n}\n" }
	rule := func(formula string) string { return "rule r {\n  formula { " + formula + " }\n}\n" }
	for _, c := range []struct {
		role          Role
		source, fixed string // the second is empty if nothing is refused
	}{
		{AsModel, model("// whole\n  rule -> starting_at [+sets(/a.bool, \"true\") +signed_by(/a.id)]") + "formula q {\n  // fine\n  true }", ""},
		{AsModel, model("a -> b // why"), model("// why\n  a -> b")},
		{AsModel, model("a -> b /* why */ [+A, +B];"), model("// why\n  a -> b [+A +B]")},
		{AsModel, text.BOM + model("a -> b []"), model("a -> b")},
		{AsModel, "model M {\r\n  /* one\r\n     two */\r\n}", "model M {\r\n  // one\r\n     // two\r\n}"},
		{AsModel, "// one\rmodel M { }", "// one\r\nmodel M { }"},
		{AsModel, model("a -> b [+sets(/a.bool, true) -modifies(/) -modifies(/a-b) +text_eq(/t.text, next)]"),
			model(`a -> b [+sets(/a.bool, "true") -modifies("/") -modifies("/a-b") +text_eq(/t.text, "next")]`)},
		{AsModel, model("initial do  do -> clone  clone -> do"), model("initial do_  do_ -> clone_  clone_ -> do_")},
		{AsModel, "model test { part default { } }", "model test_ { part default_ { } }"},
		{AsModel, model("a -> b [+commit]"), none},
		{AsModel, model("a -> b [+signed_by]"), none},
		{AsModel, model("a -> b [+text_eq(/t.text, upper(/u.text))]"), none},
		{AsModel, model("a -> b [+num_gt(/n.num, 1/0)]"), none},
		{AsModel, model("a -> b [+tracks(/m/$k.num, gold)]"), none},
		{AsModel, model("a -> b") + rule("true"), none},
		{AsModel, model("a -> b") + "formula q { <+sets(/a.bool, true)> true } test { m = clone(M) }", ""},
		{AsRules, "rule next { // why\n  starting_at $PARENT formula do { true } } // so\nformula test { true }", ""},
		{AsRules, rule("always [+A] false // why\n"), "rule r {\n  // why\n  formula { always([+A] false)\n }\n}\n"},
		{AsRules, rule("□ true & gfp(do, [] do)"), rule("□(true) & gfp(do_, [] do_)")},
		{AsRules, "/* why */ " + rule("true"), "// why\n" + rule("true")},
		{AsRules, "rule r { starting_at $ROOT starting_at $PARENT formula { true } }", "rule r { starting_at $PARENT formula { true } }"},
		{AsRules, "formula f { <+sets(/a.bool, false)> true }", `formula f { <+sets(/a.bool, "false")> true }`},
		{AsRules, rule(`<+text_eq(/t.text, "a\")> true`), none},
		{AsRules, rule("always(+A)"), none},
		{AsRules, "// nothing yet\n", none},
		{AsRules, "rule r { }", none},
		{AsRules, rule("true") + model(""), none},
		{AsRules, rule("true") + "test { }", none},
	} {
		got := ""
		if refusals := Refusals(parse(t, c.source), c.role); len(refusals) > 0 && refusals[0].Fixes == nil {
			got = none
		} else if len(refusals) > 0 {
			got = text.Apply(c.source, refusals[0].Fixes[0].Edits)
		}
		if got != c.fixed {
			t.Errorf("%q\n got %q\nwant %q", c.source, got, c.fixed)
		}
	}
}

func TestOneFixMendsEverySpellingAndKeepsEveryComment(t *testing.T) {
	sources := map[Role]string{
		AsModel: "model M { initial do ; do -> b [ ] ; part next { b --> do : +A , -modifies(/a-b) b -> b [ +sets(/a.bool, true) ] } } formula q { always next do }",
		AsRules: "rule r { starting_at $ROOT starting_at $PARENT formula { always eventually < +A , +B > true } formula { [ -modifies(/) ] false } } formula f { next true }",
	}
	gaps := []string{" ", " ", " ", " ", "\n  ", "\r\n", " // note\n", "\n// note\n", " /* note */ ", "\n /* note\n note */ ", " /* note *//* note */\n"}
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		for _, role := range []Role{AsModel, AsRules} {
			var source strings.Builder
			for word := range strings.FieldsSeq(sources[role]) {
				source.WriteString(word + gaps[random.IntN(len(gaps))])
			}
			if _, errors := syntax.Parse(source.String()); errors != nil {
				continue // a line break has parted an edge
			}
			fixed := text.Apply(source.String(), Refusals(parse(t, source.String()), role)[0].Fixes[0].Edits)
			if left := Refusals(parse(t, fixed), role); left != nil || notes(fixed) != notes(source.String()) {
				t.Fatalf("%s\nbecomes\n%s\n%v", source.String(), fixed, left)
			}
		}
	}
}

func notes(source string) (count int) {
	for _, token := range slices.Collect(scan.Tokens(source)) {
		if token.Kind == scan.Comment {
			count += strings.Count(token.Range.In(source), "note")
		}
	}
	return count
}

func TestSurprises(t *testing.T) {
	const (
		base58   = `"12D3KooW9pte76rpnggcLYkFaawuTEs5DC5axHkg3cK3cewGxxHd"`
		modality = `"imqi74tdhtmdyqjol7kx3ddwo7ejsms6rcmzlob5g5dmvnrocbaacjeaiajaazfab"`
	)
	for _, e := range []example{
		{trailingSlash, "-modifies(«/members/»)", []string{"-modifies(/members)"}},
		{trailingSlash, `+threshold(2, «"/my-board/"»)`, []string{`+threshold(2, "/my-board")`}},
		{trailingSlash, `-modifies(«"/"»)`, nil},
		{keySpelling, "+sets(/a.id, «" + base58 + "»)", []string{"+sets(/a.id, " + modality + ")"}},
		{uncheckedOracle, `«+oracle_attests(/oracles/o.id, "paid")»`, []string{`+oracle_attests(/oracles/o.id, "paid", "true")`}},
		{neverHolds, "«+oracle_attests(/users/o.id, a, b)»", []string{"+oracle_attests(/oracles/o.id, a, b)"}},
		{neverHolds, "«+sets(/price.num, 19.90)»", []string{`+sets(/price.num, "19.9")`}},
		{opaqueLabel.asHint(), "+num_lt(/n.num, «1234567890123456789»)", []string{"+num_lt(/n.num, 1234567890123460000)"}},
		{opaqueLabel.asHint(), `+text_starts_with(/t.text, «"/srv"»)`, nil},
		{predicateArguments, "+num_lt(/n.num, «1/3»)", nil},
	} {
		e.verify(t, "model M { a -> a [%s] }")
	}
	for _, e := range []example{
		{surprisingStart, "model M { initial «a» initial b  b -> a }", []string{"model M { initial b initial b  b -> a }"}},
		{surprisingStart, "model «M» { a -> c part p { b -> c } }",
			[]string{"model M { initial a a -> c part p { b -> c } }", "model M { initial b a -> c part p { b -> c } }"}},
	} {
		e.verify(t, "%s")
	}
}
