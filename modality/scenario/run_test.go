package scenario_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/scenario"
	"github.com/synthls/synthls/schema/jsondoc"
)

func TestRunsFromAnEmptyContract(t *testing.T) {
	text := func(method, source string) string {
		return `"body": [{"method": "` + method + `", "value": ` + strconv.Quote(source) + `}]`
	}
	opening := `{"post": {"/ann.id": "A"}, ` + text("model", "model M { q0 -> q1  q1 -> q1 [+signed_by(/ann.id)] }") + "},"
	const ann = `"signed_by": ["/ann.id"]`
	rule := "{" + ann + "," + text("rule", "rule r { formula { always([-signed_by(/ann.id)] false) } }") + "},"
	weaken := "{" + ann + "," + text("model", "model M { q0 -> q1  q1 -> q1 }") + "}"
	for commits, want := range map[string]string{
		`{"post": {"/a.num": 1}, ` + ann + `}`:                                "",
		`{"post": {"/a.num": 1}}`:                                             "does not meet +signed_by(/ann.id)",
		`{"post": {"/a.num": 1}, ` + ann + `, "expect": "refused"}`:           "should be refused, and is accepted on the edge q1 -> q1",
		`{"post": {"/a.num": "1"}, ` + ann + `}`:                              "must hold a number",
		`{"signed_by": ["/anne.id"], "expect": "refused"}`:                    "no key is stored at /anne.id",
		`{"post": {"/ann.id": "B"}, "signers": ["B"]}`:                        "does not meet",
		`{"post": {"/ann.id": "B"}, ` + ann + `}, {"signers": ["A"]}`:         "commit 3 of test t is refused",
		`{"post": {"/ann.id": "B"}, "expect": "refused"}, {"signers": ["A"]}`: "",
		weaken:        "",
		rule + weaken: "the rule r of commit 2 of the test fails",
		"{" + ann + "," + text("model", "model M { q0 -> q0 [+signed_by(/ann.id)] }") + "}":                                                     "commit 1 of the test no longer replays",
		"{" + ann + `, "post": {"/ann.id": "B"}, "expect": "refused",` + text("rule", "rule r { formula { false } }") + `}, {"signers": ["A"]}`: "",
	} {
		file := scenario.Parse(jsondoc.Parse(`{"schema": "synthls-tests/v1", "tests": [{"id": "t", "from": "empty", "commits": [` + opening + commits + `]}]}`))
		if file.Errors != nil {
			t.Fatal(commits, file.Errors)
		}
		run := file.Tests[0].Run(t.Context(), history.Empty(), "", nil)
		if run.Passed != (want == "") || want != "" && !strings.Contains(run.Findings[0].Message, want) {
			t.Errorf("%s: got %v, want %q", commits, run.Findings, want)
		}
	}
}

func TestEvidenceIsOnlyForWhatACommitCannotShow(t *testing.T) {
	for evidence, allowed := range map[string]bool{
		"signed_by(/ann.id)": false, "threshold(2, /members)": false, "bool_true(/a.bool)": false, "modifies(/a)": false, "SEND": false,
		"oracle_attests(/oracles/o.id, rain, yes)": true, "sent_lte(usd, 5)": true, "weather_is(fine)": true,
	} {
		file := scenario.Parse(jsondoc.Parse(`{"schema": "synthls-tests/v1", "tests": [{"id": "t", "commits": [{"evidence": ["` + evidence + `"]}]}]}`))
		if (file.Errors == nil) != allowed {
			t.Errorf("%s: got %v", evidence, file.Errors)
		}
	}
}
