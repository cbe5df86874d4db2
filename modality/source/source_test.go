package source_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/source"
)

// summary lists a document's lines as "number [label] text".
func summary(document *source.Document) []string {
	var lines []string
	for _, clause := range document.Clauses {
		lines = append(lines, fmt.Sprintf("%d [%s] %s", clause.Number, clause.Name(), clause.Text))
	}
	for _, fact := range document.Facts {
		lines = append(lines, fmt.Sprintf("%d [%s] %s", fact.Number, fact.Shape, fact.Text))
	}
	for _, assumption := range document.Assumptions {
		lines = append(lines, fmt.Sprintf("%d [%s] %s", assumption.Number, assumption.Boundary, assumption.Text))
	}
	return lines
}

func TestLinesAsPeopleTypeThem(t *testing.T) {
	const clean = "F1: Posts need a reviewer.\nSource fact: +sets(/posts/{id}/body)\nSome prose.\nExternal assumption: DNS works.\n"
	want := []string{"1 [F1] Posts need a reviewer.", "2 [path-write template] +sets(/posts/{id}/body)", "4 [external-world boundary] DNS works."}
	prefixed := func(prefix string) string { return prefix + strings.ReplaceAll(clean, "\n", "\n"+prefix) }
	replaced := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, src := range map[string]string{
		"clean":            clean,
		"BOM":              text.BOM + clean,
		"CRLF":             replaced("\n", "\r\n"),
		"CR":               replaced("\n", "\r"),
		"no final newline": strings.TrimSpace(clean),
		"trailing space":   replaced("\n", " \t\n"),
		"indented":         prefixed("\t  "),
		"hyphens":          prefixed("- "),
		"stars":            prefixed("  * "),
		"pluses":           prefixed("+ "),
		"round bullets":    prefixed("•\t"),
		"tight hyphens":    prefixed("-"),
		"Word bullets":     prefixed("\uf0b7\t"),
		"enumerated":       prefixed("(1) "),
		"italic":           replaced("Source fact:", "*Source fact:*"),
		"numbered":         prefixed("12. "),
		"quoted task":      prefixed("> - [x] "),
		"comments":         prefixed("// "),
		"other case":       replaced("F1", "f1", "Source fact", "SOURCE FACT", "External assumption", "external Assumption"),
		"bold":             replaced("F1:", "**F1**:", "Source fact:", "**Source fact:**", "External assumption:", "__External assumption__:"),
		"no-break spaces":  replaced(": ", "\u00a0:\u00a0", "Source fact", "Source\u00a0fact"),
		"no space":         replaced(": ", ":"),
		"clause hyphen":    replaced("F1:", "F1 -"),
		"clause dash":      replaced("F1:", "F1 –"),
		"clause stop":      replaced("F1:", "F01."),
	} {
		if diff := cmp.Diff(want, summary(source.Parse(src))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestProseIsLeftAlone(t *testing.T) {
	document := source.Parse("See Source fact: +A\nSource fact:\nF1\nF1:\n\nF: x\nF1 is a race\nFigure 1: x\n")
	if !document.IsEmpty() {
		t.Errorf("found %q", summary(document))
	}
}

func TestShapes(t *testing.T) {
	for value, want := range map[string]source.Shape{
		`the body is required`:           source.ReviewerText,
		`sets(/a`:                        source.ReviewerText,
		`— as agreed (see “terms”`:       source.ReviewerText,
		`+POST`:                          source.ActionLabel,
		`-sets`:                          source.ActionLabel,
		`+sets(/posts/{post_id}/body)`:   source.PathWrite,
		`-post_to(/a, "x")`:              source.PathWrite,
		`+posts_to( "/a", 1 )`:           source.PathWrite,
		`+sets(/a, "it’s (so – {, odd")`: source.PathWrite,
		`+sets(/a, "")`:                  source.PathWrite,
		`+sets(/a, it's)`:                source.PathWrite,
		`+sets(/a, [1, 2])`:              source.PathWrite,
		`+sets(/a, on hold)`:             source.PathWrite,
		`+sets(/café)`:                   source.PathWrite,
		`+sets(body, /a)`:                source.PredicateCall,
		`+post_to_path(/a)`:              source.PredicateCall,
		`-signed_by(/users/a.id)`:        source.PredicateCall,
		`+wasm(/p.wasm, hash(/a), -3)`:   source.PredicateCall,
	} {
		document := source.Parse("Source fact: " + value)
		if got := document.Facts[0].Shape; got != want || len(document.Diagnostics()) > 0 {
			t.Errorf("%s is %q with %v, want %q", value, got, document.Diagnostics(), want)
		}
	}
}

func TestMalformedFacts(t *testing.T) {
	for _, c := range []struct{ value, faulty, cause, fixed string }{
		{`+sets(/posts/{post_id}/body`, `(/posts/{post_id}/body`, "unbalanced (", `+sets(/posts/{post_id}/body)`},
		{`+sets(/a.`, `(/a.`, "unbalanced (", `+sets(/a)`},
		{`+sets(/a, `, `(/a,`, "unbalanced (", `+sets(/a)`},
		{`+sets(`, `(`, "unbalanced (", ``},
		{`+sets(/a))`, `)`, "unbalanced )", `+sets(/a)`},
		{`+sets/a)`, `/a)`, "no opening (", `+sets(/a)`},
		{`+signed_by /u/a.id`, `/u/a.id`, "not in parentheses", `+signed_by(/u/a.id)`},
		{`+signed_by: alice.`, `: alice.`, "not in parentheses", `+signed_by(alice)`},
		{`+sets /p/{id} "a b"`, `/p/{id} "a b"`, "not in parentheses", `+sets(/p/{id}, "a b")`},
		{`+threshold 2, /users`, `2, /users`, "not in parentheses", `+threshold(2, /users)`},
		{`+own[/a]`, `[/a]`, "not in parentheses", `+own(/a)`},
		{`+signed_by the buyer`, `the buyer`, "not in parentheses", ``},
		{`+sets /a +POST`, `/a +POST`, "not in parentheses", ``},
		{`+sets(/posts/{id/body)`, `{id`, "unbalanced {", `+sets(/posts/{id}/body)`},
		{`+sets(/posts/{id`, `{id`, "unbalanced {", `+sets(/posts/{id})`},
		{`+sets(/posts/id}/body)`, `}`, "unbalanced }", `+sets(/posts/{id}/body)`},
		{`+sets(/posts/{id}}/body)`, `}`, "unbalanced }", `+sets(/posts/{id}/body)`},
		{`+sets(/a, "paid)`, `"paid`, "unbalanced quote", `+sets(/a, "paid")`},
		{`+sets(/a, 'paid)`, `'paid`, "unbalanced quote", `+sets(/a, 'paid')`},
		{`+sets(/a, paid")`, `"`, "unbalanced quote", ``},
		{`+sets()`, `()`, "empty arguments", ``},
		{`+sets(/a, , 1)`, `, ,`, "empty argument", `+sets(/a, 1)`},
		{`+sets(, 1)`, `(,`, "empty argument", ``},
		{`+`, `+`, "no name", ``},
		{`+(/a)`, `+(/a)`, "no name", ``},
		{`- signed_by(/a.id)`, `- `, "no name", `-signed_by(/a.id)`},
		{`+sets(/a).`, `.`, "text after the call", `+sets(/a)`},
		{`+sets(/a) always`, `always`, "text after the call", ``},
		{`+POST is forbidden`, `is forbidden`, "text after the call", ``},
		{`+signed_by(/a.id]`, `]`, "unbalanced ]", `+signed_by(/a.id)`},
		{`+signed_by(/a.id])`, `]`, "unbalanced ]", `+signed_by(/a.id)`},
		{`+signed_by(/a.id)]`, `]`, "unbalanced ]", `+signed_by(/a.id)`},
		{`+signed_by([/a.id)`, `[`, "unbalanced [", ``},
		{`+signed_by(/a.id must sign`, `(/a.id must sign`, "unbalanced (", ``},
		{`+signed_by(/a.id must sign)`, `must`, "no comma", ``},
		{`+signed_by(alice must sign`, `(alice must sign`, "unbalanced (", ``},
		{`+signed_by(/a.id, always`, `(/a.id, always`, "unbalanced (", ``},
		{`+signed_by(/a.id +POST`, `(/a.id +POST`, "unbalanced (", ``},
		{`+signed_by(/a.id /b.id)`, `/b.id`, "no comma", ``},
		{`+signed_by(/a.id!`, `(/a.id!`, "unbalanced (", ``},
		{`+sets(/a.text "x")`, `"x"`, "no comma", `+sets(/a.text, "x")`},
		{`+sets(/a.text"x")`, `"x"`, "no comma", `+sets(/a.text, "x")`},
		{`+sets(/a.num 5`, `(/a.num 5`, "unbalanced (", `+sets(/a.num, 5)`},
		{`+threshold(2 /users)`, `/users`, "no comma", `+threshold(2, /users)`},
		{`+sets(/a, "paid) must hold`, `"paid) must hold`, "unbalanced quote", ``},
		{`+sets(/posts/{post-id/body)`, `{post`, "unbalanced {", ``},
		{`+wasm(/p.wasm, hash(/a, 3)`, `(/p.wasm, hash(/a, 3)`, "unbalanced (", ``},
		{`+POST, +signed_by(/a.id)`, `, +signed_by(/a.id)`, "text after", "+POST\r\n- Source fact: +signed_by(/a.id)"},
		{`+POST +signed_by(/a.id)`, `+signed_by(/a.id)`, "text after the call", "+POST\r\n- Source fact: +signed_by(/a.id)"},
		{`+CAFÉ`, `É`, "only ASCII letters", ``},
		{`+sets(/a, “paid”)`, `“`, "typographic quote", `+sets(/a, "paid")`},
		{`+sets(/a, "paid”)`, `”`, "typographic quote", `+sets(/a, "paid")`},
		{`–signed_by(/a.id)`, `–`, "typographic dash", `-signed_by(/a.id)`},
		{`+num_gt(/a, −3)`, `−`, "typographic dash", `+num_gt(/a, -3)`},
	} {
		const before, after = "😀 intro\r\n- Source fact: ", "\r\nmore\r\n"
		src := before + c.value + after
		findings := source.Parse(src).Diagnostics()
		if len(findings) != 1 {
			t.Errorf("%s: %d findings", c.value, len(findings))
			continue
		}
		finding, fixed := findings[0], ""
		if len(finding.Fixes) > 0 {
			fixed = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(text.Apply(src, finding.Fixes[0].Edits), before), after))
		}
		if finding.Code != "source/malformed-fact" || finding.Severity.String() != "warning" ||
			!strings.HasPrefix(finding.Message, "review warning: malformed source fact: ") ||
			!strings.Contains(finding.Message, c.cause) || finding.Range.In(src) != c.faulty || fixed != c.fixed {
			t.Errorf("%s: %q on %q, fixed to %q", c.value, finding.Message, finding.Range.In(src), fixed)
		}
	}
}

func TestBoundaries(t *testing.T) {
	for assumption, want := range map[string]source.Boundary{
		"signature verification and path identity evidence come from commit data.": source.CommitEvidence,
		"Path-identity is stable":                     source.CommitEvidence,
		"commit data says that DNS control was shown": source.ExternalWorld,
		"served over HTTPS":                           source.ExternalWorld,
		"http-01 challenges are honest":               source.ExternalWorld,
		"the CA policy allows it":                     source.ExternalWorld,
		"WebPKI trust":                                source.ExternalWorld,
		"Cryptographic soundness of the hash":         source.ExternalWorld,
		"payment  settlement is final":                source.ExternalWorld,
		"physical delivery happens":                   source.ExternalWorld,
		"our Africa policy and the commit database":   source.ReviewerAssumption,
		"reviewers are awake":                         source.ReviewerAssumption,
	} {
		if got := source.Parse("External assumption: " + assumption).Assumptions[0].Boundary; got != want {
			t.Errorf("%s: got %q, want %q", assumption, got, want)
		}
	}
}

func TestRepeatedClauseIsKeptAndCanBeRenumbered(t *testing.T) {
	const src = "F1: a\nF2: b\nf1: c\n"
	document := source.Parse(src)
	findings := document.Diagnostics()
	if len(document.Clauses) != 3 || len(findings) != 1 || findings[0].Code != "source/repeated-clause" {
		t.Fatalf("clauses %q, findings %v", summary(document), findings)
	}
	if got := text.Apply(src, findings[0].Fixes[0].Edits); got != "F1: a\nF2: b\nF3: c\n" {
		t.Errorf("renumbered to %q", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"Source fact: +sets(/posts/{post_id}/body", "\uFEFF- source fact: –a(“b”, {c\r\nF1: x\rF1. y",
		"Source fact: +a(b(\"c), 'd',,) e", "// **External assumption:** DNS", "Source fact: +a,\u00a0+a(", "Source fact: +a(\xff}",
	} {
		f.Add(seed)
	}
	f.Fuzz(checkFindings)
}

func TestFixesOfScrambledFacts(t *testing.T) {
	pieces := rapid.SampledFrom(strings.Split(`+a(|+a|-|–|(|)|{|}|,|"|'|“| |`+"\u00a0"+`|/|a|.|;`, "|"))
	values := rapid.SliceOfN(pieces, 1, 8)
	for seed := range 5000 {
		checkFindings(t, "Source fact: "+strings.Join(values.Example(seed), ""))
	}
}

func TestScrambledMarkdownKeepsItsRanges(t *testing.T) {
	pieces := rapid.SampledFrom(strings.Split("F1,F2a,Source facts,External assumption,:,.,|,### ,- ,**,*,_,`,```,<b>,</b>,<!--,-->,<div>,"+
		"+A,+a(,\\,// ,é, ,\n,\n,\n,\r", ","))
	texts := rapid.SliceOfN(pieces, 2, 16)
	for seed := range 5000 {
		src := strings.Join(texts.Example(seed), "")
		document := source.Parse(src)
		for _, finding := range document.Diagnostics() {
			if faulty := finding.Range.In(src); faulty == "" || strings.ContainsAny(faulty, "\r\n") {
				t.Fatalf("in %q, %s is on %q", src, finding.Message, faulty)
			}
		}
		for _, fact := range document.Facts {
			if fact.Text == "" || fact.Value.Start < fact.Keyword.End {
				t.Fatalf("in %q, the fact is %+v", src, fact)
			}
		}
	}
}

func TestAFactIsSplitInItsOwnMarkup(t *testing.T) {
	for src, want := range map[string]string{
		"Source fact: `+A +B`":          "Source fact: `+A`\nSource fact: `+B`",
		"Source facts:\n- +A\n- +B +C":  "Source facts:\n- +A\n- +B\n- +C",
		"| Source fact | +A +B | why |": "| Source fact | +A | why |\n| Source fact | +B | why |",
	} {
		if got := text.Apply(src, source.Parse(src).Diagnostics()[0].Fixes[0].Edits); got != want {
			t.Errorf("%q is fixed to %q", src, got)
		}
	}
}

// checkFindings holds that findings lie on characters of one line, and that every fix leaves one finding fewer.
func checkFindings(t *testing.T, src string) {
	document := source.Parse(src)
	for _, fact := range document.Facts {
		if fact.Value.In(src) != fact.Text || (fact.Shape == source.Malformed) != (fact.Cause != "") {
			t.Fatalf("inconsistent fact %+v", fact)
		}
	}
	findings := document.Diagnostics()
	for _, finding := range findings {
		if faulty := finding.Range.In(src); faulty == "" || strings.ContainsAny(faulty, "\r\n") {
			t.Fatalf("%s is on %q", finding.Message, faulty)
		}
		for _, fix := range finding.Fixes {
			if left := source.Parse(text.Apply(src, fix.Edits)).Diagnostics(); len(left) != len(findings)-1 {
				t.Fatalf("in %q, %q leaves %v", src, fix.Title, left)
			}
		}
	}
}
