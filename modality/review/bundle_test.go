package review_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/synthls/synthls/modality/review"
)

const (
	signedPosts = "rule reviewed {\n  formula {\n    always([+POST -signed_by(/users/reviewer.id)] false)\n  }\n}\n"
	impossible  = "rule impossible { formula { false } }\n"
	postsSource = "F1: A reviewer signs each post.\n" +
		"Source fact: +sets(/posts/{post_id}/body)\n" +
		"Source fact: +sets(/posts/{post_id}/body\n" +
		"External assumption: signature verification rests on commit data.\n"
)

func file(name, text string) review.File {
	return review.File{Name: name, Link: "../" + name, Text: text}
}

func request(rules, source string) review.Request {
	r := review.Request{Rules: []review.File{file("rules.modality", rules)}}
	if source != "" {
		r.Source = new(file("source.txt", source))
	}
	return r
}

var verified = review.SearchOptions{Verify: true, Output: file("witness.modality", "")}

func synthesized(t *testing.T, r review.Request, options review.SearchOptions) (*review.Review, string) {
	t.Helper()
	made, err := review.Synthesize(t.Context(), r, options)
	return made, bundleOf(t, made, err)
}

func checked(t *testing.T, r review.Request, model, at string) (*review.Review, string) {
	t.Helper()
	made, err := review.Check(t.Context(), r, file("model.modality", model), at)
	return made, bundleOf(t, made, err)
}

func bundleOf(t *testing.T, made *review.Review, err error) string {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	bundle, err := made.Bundle(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	modelHeading := "Candidate Witness Model"
	if made.Outcome == review.Passed || made.Outcome == review.NotRun {
		modelHeading = "Witness Model"
	}
	want := []string{
		"Modality Synthesis Review Bundle", "Original Source", "Rule File", "Extracted Facts", "Source Clause Trace",
		"Source Facts", "Source Assumptions", "Review Checklist", "Extracted Formulas", "Parser Result", "Formula Lint",
		"Verifier Result", modelHeading, "Assumptions", "Known Gaps",
	}
	if diff := cmp.Diff(want, render(t, bundle).headings); diff != "" {
		t.Fatalf("headings (-want +got):\n%s", diff)
	}
	return bundle
}

// wantIn fails unless a section has each text. A text that starts with "!" must be absent.
func wantIn(t *testing.T, bundle, heading string, texts ...string) {
	t.Helper()
	_, section, _ := strings.Cut(bundle, "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(section, text) == absent {
			t.Errorf("%s, for %q (absent: %t):\n%s", heading, text, absent, section)
		}
	}
}

const postsChecklist = `
- Original source captured: yes
- Source-clause trace present: yes
- Prompt-to-facts trace: not automatic; compare each source clause with its formula yourself
- Source facts preserved: yes
- Source facts preserved count: 2
- Malformed source facts flagged: 1
- Path-write source facts flagged: 1
- External assumptions preserved: yes
- External assumptions preserved count: 1
- Commit evidence assumptions flagged: 1
- External-world assumptions flagged: 0
- Reviewer assumptions flagged: 0
- Parser-backed formulas: 1
- Verifier result: %s
- Assumptions section present: yes
- Known gaps section present: yes
`

func TestPassingBundle(t *testing.T) {
	made, bundle := synthesized(t, request(signedPosts, postsSource), verified)
	wantIn(t, bundle, "Original Source", postsSource, fmt.Sprintf("%x", sha256.Sum256([]byte(postsSource))))
	wantIn(t, bundle, "Rule File", signedPosts)
	wantIn(t, bundle, "Extracted Facts", "- Action labels:\n  - `+POST`\n- Predicate calls:\n  - `-signed_by(/users/reviewer.id)`\n"+
		"- External evidence predicates:\n  - none\n- Opaque witness atoms:\n  - none\n")
	wantIn(t, bundle, "Source Clause Trace", "\n- F1 source clause: A reviewer signs each post.\n", "`reviewed` (holds): `always(", "by position")
	wantIn(t, bundle, "Source Facts", "\n- Line 2 [path-write template]: `+sets(/posts/{post_id}/body)`\n",
		"\n- Line 3 [review warning: malformed source fact]: `+sets(/posts/{post_id}/body`\n", "unbalanced (")
	wantIn(t, bundle, "Source Assumptions", "\n- Line 4 [commit evidence boundary]: signature verification rests on commit data.\n")
	wantIn(t, bundle, "Review Checklist", fmt.Sprintf(postsChecklist, "passed"))
	wantIn(t, bundle, "Verifier Result", "\n- Status: passed (`--verify`)\n", "!error")
	wantIn(t, bundle, "Witness Model", made.Witness, "q0 --> q0: +POST +signed_by(/users/reviewer.id)", "```mermaid", "Dead ends")
	wantIn(t, bundle, "Known Gaps", "bounded explicit-state μ-calculus search")
}

func TestBundleWithoutAWitness(t *testing.T) {
	for _, options := range []review.SearchOptions{verified, {}} {
		made, bundle := synthesized(t, request(impossible, postsSource), options)
		if made.Witness != "" || strings.Contains(bundle, "passed") || strings.Contains(bundle, "witness.modality") {
			t.Errorf("witness %q in:\n%s", made.Witness, bundle)
		}
		wantIn(t, bundle, "Review Checklist", fmt.Sprintf(postsChecklist, "failed"))
		wantIn(t, bundle, "Verifier Result", "- Status: failed (`--verify`)", "no satisfying witness was found by bounded μ-calculus search",
			"Verifier error: No model of at most 8 states satisfies impossible", "`impossible` **fails**")
		wantIn(t, bundle, "Candidate Witness Model", "model Contract {", "```mermaid")
		wantIn(t, bundle, "Known Gaps", "bounded explicit-state μ-calculus search")
	}
}

func TestBundleSaysWhatWasNotSupplied(t *testing.T) {
	_, bundle := synthesized(t, request(impossible, ""), verified)
	wantIn(t, bundle, "Original Source", "Not supplied")
	wantIn(t, bundle, "Source Facts", "None supplied")
	wantIn(t, bundle, "Source Assumptions", "None supplied")
	wantIn(t, bundle, "Review Checklist", "captured: no", "trace present: no", "facts preserved: no", "assumptions preserved: no", "!: 2")
}

func TestOnlyAProofIsAPass(t *testing.T) {
	made, bundle := synthesized(t, request(signedPosts, ""), review.SearchOptions{})
	if made.Witness == "" || strings.Contains(bundle, "passed") || strings.Contains(bundle, "(holds)") {
		t.Errorf("without verification:\n%s", bundle)
	}
	wantIn(t, bundle, "Review Checklist", "Verifier result: not run\n")

	const bare = "rule bare { formula { always(+a implies +b) & ready } }"
	_, bundle = synthesized(t, request(bare, ""), verified)
	wantIn(t, bundle, "Review Checklist", "Verifier result: undecided\n")
	wantIn(t, bundle, "Verifier Result", "rules.modality:1:30: bare is undecided")
	wantIn(t, bundle, "Extracted Facts", "- Opaque witness atoms:\n  - `+a`\n  - `+b`\n  - `ready`\n")

	_, bundle = checked(t, request(signedPosts+bare, ""), "model M { a -> a [-POST] }", "")
	wantIn(t, bundle, "Verifier Result", "Status: undecided", "`bare` **is undecided**", "not shown to satisfy `bare`.")

	const turns = "rule turns { formula { [+B] false & <+A> <+B> true } }"
	_, bundle = synthesized(t, request(turns, " \n"), review.SearchOptions{Verify: true, Budget: -time.Second})
	wantIn(t, bundle, "Review Checklist", "Verifier result: undecided\n", "captured: no")
	wantIn(t, bundle, "Verifier Result", "ran out of time", "!no satisfying witness")
}

func TestBundleOfAPersonsModel(t *testing.T) {
	const model = "model Posts { initial a\n  a -> b [+OPEN -POST]\n  b -> b [+EDIT]\n  lost -> a\n}\n"
	_, bundle := checked(t, request(signedPosts, postsSource), model, "")
	wantIn(t, bundle, "Review Checklist", fmt.Sprintf(postsChecklist, "failed"))
	wantIn(t, bundle, "Verifier Result", "    1. Line 2: `a --> b: +OPEN -POST`\n    2. Line 3: `b --> b: +EDIT`\n",
		"At fault: `[+POST -signed_by(/users/reviewer.id)] false`")
	wantIn(t, bundle, "Candidate Witness Model", "b --> b: ⚠ +EDIT")
	wantIn(t, bundle, "Formula Lint", "From [`model.modality`]", "on line 4, `modality/unreachable-state`")
}

func TestBundleStatesTheLimitsOfAPass(t *testing.T) {
	const model = "model M { a -> b  b -> b [-POST] }\nrule later { starting_at $PARENT formula { always([+POST] false) } }\ncontract c { }"
	made, bundle := checked(t, review.Request{}, model, "")
	if made.Outcome != review.Passed || !strings.Contains(bundle, "**The model satisfies every rule.**") {
		t.Errorf("outcome %s:\n%s", made.Outcome, bundle)
	}
	wantIn(t, bundle, "Verifier Result", "`later` holds. It binds at `b`.")
	wantIn(t, bundle, "Known Gaps", "does not bind that commit", "take no part")

	_, bundle = checked(t, review.Request{}, model, "b")
	wantIn(t, bundle, "Known Gaps", "for state `b` only")
}

func TestClausesAndFactsOfEveryFile(t *testing.T) {
	const rules = "// Source fact: +GO\nformula first { true }\n// F7\n" +
		"formula second { <+oracle_attests(/o.id, \"x\") +custom(1)> true }\nformula third { !<+G> true | <+G +E> true }\n"
	_, bundle := synthesized(t, request(rules, "F7: marked\nF1: counted\nF1: again\nF9: lost\nSource fact: -GO"), verified)
	wantIn(t, bundle, "Source Clause Trace", "marked\n  - On line 1; traced by the `// F7` comment.\n  - Formula `second`",
		"F1 source clause: again", "the number F1 is repeated", "lost\n  - On line 4; **warning:** it has no formula",
		"No clause accounts for `third`.")
	wantIn(t, bundle, "Source Facts", "source.txt):\n\n- Line 5 [action label]: `-GO`", "rules.modality):\n\n- Line 1 [action label]: `+GO`")
	wantIn(t, bundle, "Extracted Facts", "- External evidence predicates:\n  - `+custom(1)`\n  - `+oracle_attests(/o.id, \"x\")`\n")
	wantIn(t, bundle, "Formula Lint", "on line 5, `modality/guarded-diamond`")
	if opening, _, _ := strings.Cut(bundle, "\n## "); !strings.Contains(opening, "2 warnings about the source's clauses and facts") ||
		!strings.Contains(opening, "But see 5 findings") {
		t.Errorf("the opening hides the warnings:\n%s", opening)
	}
}

func TestSavingOnAnotherSystemChangesNothing(t *testing.T) {
	_, want := synthesized(t, request(signedPosts, postsSource), verified)
	for _, newline := range []string{"\r\n", "\r"} {
		resaved := func(s string) string { return "\uFEFF" + strings.ReplaceAll(strings.TrimSpace(s), "\n", newline) }
		_, got := synthesized(t, request(resaved(signedPosts), resaved(postsSource)), verified)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestRefusals(t *testing.T) {
	const model = "model M { draft -> done }"
	for _, c := range []struct{ rules, source, model, at, want string }{
		{"rule r {\n formula { <+A true } }", "", model, "", "rules.modality:2:"},
		{"formula f { lfp(X, !X) }", "", model, "", "modality/negated-variable"},
		{"// nothing", "", model, "", "rules.modality has no rule or formula"},
		{signedPosts, "F\x001\x00", model, "", "save it as UTF-8"},
		{signedPosts, "", signedPosts, "", "model.modality declares no model"},
		{signedPosts, "", model, "draf", `did you mean "draft"?`},
		{signedPosts, "", model, "elsewhere", "it has draft, done"},
	} {
		_, err := review.Check(t.Context(), request(c.rules, c.source), file("model.modality", c.model), c.at)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	if _, err := review.Check(t.Context(), review.Request{}, file("m", model), ""); !errors.Is(err, review.ErrNoRules) {
		t.Errorf("a model without rules: %v", err)
	}
}

func TestGeneratedFilesAreKnownUntilEdited(t *testing.T) {
	made, bundle := synthesized(t, request(signedPosts, postsSource), verified)
	for content, isUntouched := range map[string]func(string) bool{made.Witness: review.IsUntouchedWitness, bundle: review.IsUntouchedBundle} {
		for _, same := range []string{content, "\uFEFF" + strings.ReplaceAll(content, "\n", "\r\n"), strings.TrimSpace(content), content + "\n"} {
			if !isUntouched(same) {
				t.Errorf("counts as edited: %q", same)
			}
		}
		for _, edited := range []string{"", "// mine\n" + content, content + "// mine\n", strings.Replace(content, "POST", "PUT", 1)} {
			if isUntouched(edited) {
				t.Errorf("counts as untouched: %q", edited)
			}
		}
	}
	if !review.IsBundle("\uFEFF"+bundle+"signed") || review.IsBundle("Notes\n"+bundle) || review.IsUntouchedWitness(bundle) {
		t.Error("a bundle is known by its title alone")
	}
}

func TestReadFindsRecordsAndCitations(t *testing.T) {
	r := request(signedPosts, postsSource)
	r.Source.Link = "../é `(1)` 100%.txt"
	made, bundle := synthesized(t, r, verified)
	index := review.Read(strings.ReplaceAll(bundle, "\n", "\r\n"))
	var got []string
	for i, record := range index.Records {
		got = append(got, fmt.Sprint(record.Role, " ", record.Link, " ", record.Matches([]string{postsSource, signedPosts, made.Witness}[i])))
		if record.Matches("other") {
			t.Errorf("%s matches any text", record.Link)
		}
	}
	for _, citation := range index.Citations {
		got = append(got, fmt.Sprint(citation.Link, ":", citation.Line))
	}
	source := r.Source.Link
	want := []string{
		"Source file " + source + " true", "Rule file ../rules.modality true", "Witness file ../witness.modality true",
		source + ":1", source + ":2", source + ":3", source + ":4", "../rules.modality:1",
	}
	if !slices.Equal(got, want) {
		t.Error(cmp.Diff(want, got))
	}
}
