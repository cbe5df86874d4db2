package run_test

import (
	"os"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
)

func TestTheReportForPeopleExplainsEveryCandidate(t *testing.T) {
	f := newFixture(t, nil)
	f.add("scenarios", object{"id": "storm", "env": object{"STORM": "1"}})
	f.candidate("steady", write("a", "steady\n"))
	f.candidate("risky", write("a", "risky\n"))
	f.candidate("lost", object{"kind": "replace_text", "path": "a", "old": "absent", "new": ""})
	f.require("changed", "! grep -q old a")
	f.penalise("slow", "2", "! grep -q steady a")
	f.penalise("falls", "3", `test -z "$STORM" || ! grep -q risky a || { echo fell over; exit 7; }`)

	stored, err := os.ReadFile(f.run().MarkdownPath())
	must(t, err)
	for _, want := range []string{
		"| Candidate | Result | `baseline` | `storm` | Worst loss | Total loss | Changed paths | Changed bytes |\n",
		"| `steady` | **won** | 2 (`slow` failed) | 2 (`slow` failed) | 2 | 4 | 1 | 11 |\n" +
			"| `risky` | lost | 0 | 3 (`falls` failed) | 3 | 3 | 1 | 10 |\n",
		"| `lost` | ineligible | not run | not run | unknown | unknown | unknown | unknown |\n",
		"- `steady` (won): steady beats risky on worst-case loss, 2 against 3.\n",
		"- `risky` (lost): behind steady on worst-case loss, 3 against 2.\n",
		`- ` + "`unchanged`" + ` (ineligible): required check "changed" failed in scenario "baseline" (and 1 more).`,
		"Check `falls` in `storm`: failed with exit status 7, for a loss of 3.\n\n```text\nfell over\n```\n",
		"proposals accept " + f.kept[0].ProposalID,
	} {
		if !strings.Contains(string(stored), want) {
			t.Errorf("the report lacks %q:\n%s", want, stored)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = "a|b `c` <img src=x> [d](e) *f*"
	f := newFixture(t, map[string]string{hostile: ""})
	f.spec["id"], f.spec["contract_ref"], f.spec["scenarios"] = hostile, hostile, []any{object{"id": hostile}}
	f.candidate(hostile, write("a", "new\n"))
	f.candidate("other", object{"kind": "replace_text", "path": "a", "old": hostile, "new": ""})
	f.require("changed", "grep -q new a")
	f.penalise(hostile, "1", "printf '```\\n# heading\\n<img src=x>\\n'; exit 1")

	var page strings.Builder
	reader := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithRendererOptions(html.WithUnsafe()))
	stored, err := os.ReadFile(f.run().MarkdownPath())
	must(t, err)
	must(t, reader.Convert(stored, &page))
	for element, want := range map[string]int{"<img": 0, "<em>": 0, "<a href": 1, "<h1>": 1, "<td>": 3 * 7, "<td>8</td>": 1} {
		if got := strings.Count(page.String(), element); got != want {
			t.Errorf("%d of %s, want %d:\n%s", got, element, want, &page)
		}
	}
}
