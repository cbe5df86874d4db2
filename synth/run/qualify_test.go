package run_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/run"
	"github.com/synthls/synthls/synth/spec"
)

func TestConstraintsAndOperationsDisqualifyBeforeAnyCheck(t *testing.T) {
	f := newFixture(t, map[string]string{"b": ""})
	f.spec["mutation_paths"] = []string{"a", "b"}
	f.spec["limits"] = object{"max_file_bytes": 50, "max_source_bytes": 70}
	f.spec["constraints"] = object{"source": object{"id": "policy", "version": "3"}, "max_changed_paths": 1, "max_changed_bytes": 20,
		"must_contain": []any{object{"path": "a", "text": "new\n"}}, "must_not_contain": []any{object{"path": "a", "text": "TODO"}}}
	f.require("runs", "true")
	f.candidate("at-the-limit", write("a", "0123456789\nnew\r\n"))
	f.candidate("bytes", write("a", "0123456789abcnew\n"))
	f.candidate("paths", write("a", "new\n"), write("b", "b"))
	f.candidate("forbidden", write("a", "new\nTODO"))
	f.candidate("large-file", write("a", strings.Repeat("x", 51)))
	f.candidate("large-total", write("a", strings.Repeat("x", 40)), write("b", strings.Repeat("x", 40)))
	f.candidate("inapplicable", write("a", "new\n"), object{"kind": "replace_text", "path": "a", "old": "old", "new": ""})

	report := f.run()
	f.expectCauses(report, map[string]string{
		"at-the-limit": "", spec.Unchanged: `must_contain: a lacks "new\n"`,
		"bytes": "max_changed_bytes is 20, and it changes 21", "paths": "max_changed_paths is 1, and it changes 2",
		"forbidden": `must_not_contain: a has "TODO"`, "large-file": "max_file_bytes", "large-total": "max_source_bytes",
		"inapplicable": `operation 2 (replace_text) cannot apply: the text "old" is not found in a`,
	})
	for _, state := range report.States {
		if len(state.Evidence) > 0 != state.Eligible || state.Complete != state.Eligible {
			t.Errorf("%v has evidence %v", state.Candidates, state.Evidence)
		}
	}
	if report.Selected != "at-the-limit" || report.ConstraintSource.Version != "3" {
		t.Error(string(report.JSON()))
	}
}

func TestValidators(t *testing.T) {
	schemas := map[string]string{
		"my schemas/main.json": "\uFEFF" + `{"properties": {"n": {"$ref": "number.json"}}}`, "my schemas/number.json": `{"maximum": 5}`,
	}
	for kind, findings := range map[string]map[string]string{
		"go_parse":  {"package p;var  x int": "", "package p\nfunc {": "a:2:6: expected"},
		"go_format": {"package p\n": "", "\uFEFFpackage p\r\n": "", "package p\n\nvar  x int\n": "a:3:5: gofmt", "var x int\n": "expected 'package'"},
		"json": {"[1]": "", "\uFEFF{}\r\n": "", "{\n\"a\": }": "a:2:", "": "has no value", "1 2": "a:1:3: invalid JSON: text follows",
			`{"a": 1, "a": 2}`: "duplicate", "[1": "unexpected EOF"},
		"json_schema": {`{"n": 5}`: "", `{"n": 5.00000000000000000001}`: "a#/n: must be <= 5", "{": "invalid JSON"},
	} {
		f := newFixture(t, schemas)
		validator := f.add("validators", object{"id": "v", "kind": kind, "paths": []string{"a"}, "blocking": true})
		if kind == "json_schema" {
			validator["schema_path"] = "my schemas/main.json"
		}
		want := map[string]string{}
		for content, finding := range findings {
			id := fmt.Sprint(kind, len(want))
			f.candidate(id, write("a", content))
			want[id] = finding
		}
		f.expectCauses(f.run(), want)
	}
}

func TestASchemaIsNotHeldToItself(t *testing.T) {
	f := newFixture(t, map[string]string{"schema.json": `{"required": ["port"]}`})
	f.add("validators", object{"id": "v", "kind": "json_schema", "paths": []string{"*"}, "schema_path": "schema.json", "blocking": true})
	f.candidate("sound", write("a", `{"port": 1}`))
	f.candidate("empty", write("a", "{}"))
	f.expectCauses(f.run(), map[string]string{"sound": "", "empty": "a#: missing properties"})
}

func TestASchemaReadsOnlyCapturedFiles(t *testing.T) {
	outside := t.TempDir()
	writeFiles(t, outside, map[string]string{"any.json": "{}"})
	for _, schema := range []string{`{"$ref": "file://` + outside + `/any.json"}`, `{"$ref": "../../..` + outside + `/any.json"}`, `{"type": 1}`} {
		f := newFixture(t, map[string]string{"schema.json": schema})
		f.add("validators", object{"id": "v", "kind": "json_schema", "paths": []string{"a"}, "schema_path": "schema.json", "blocking": true})
		f.candidate("new", write("a", "{}"))
		f.expectCauses(f.run(), map[string]string{"new": `blocking validator "v" is unknown: a: the schema schema.json cannot be used`})
	}
}

func TestCoverageIsApartFromBlocking(t *testing.T) {
	f := newFixture(t, map[string]string{"notes": "", "rules": "the rules", "same": "untouched"})
	f.spec["mutation_paths"] = []string{"a", "notes"}
	f.add("validators", object{"id": "v", "kind": "modality", "paths": []string{"a", "same"}, "rule_paths": []string{"rules"},
		"required_coverage": true})
	f.add("validators", object{"id": "idle", "kind": "json", "paths": []string{"*.json"}})
	var examined []string
	f.CheckModel = func(_ context.Context, model run.File, rules []run.File, files run.Files) ([]string, error) {
		notes, _ := files.Read("notes")
		examined = append(examined, model.Text+notes)
		if model.Text == "hard" || rules[0].Text != "the rules" {
			return nil, errors.New("undecided")
		}
		return []string{"a finding"}, nil
	}
	f.candidate("covered", write("a", "new"))
	f.candidate("beyond", write("notes", "new"))
	f.candidate("undecided", write("a", "hard"))

	result := f.run()
	f.expectCauses(result, map[string]string{"covered": "", "beyond": "did not examine notes", "undecided": "did not examine a"})
	if got := f.state(result, "covered").Validations[0]; got.Outcome != report.Failed || got.Examined != 2 {
		t.Errorf("a finding that does not block must still be reported: %+v", got)
	}
	if !slices.Contains(examined, "untouched") || !slices.Contains(examined, "untouchednew") {
		t.Errorf("an unchanged model should be examined with each candidate's other files: %q", examined)
	}
	if !strings.Contains(fmt.Sprint(result.Warnings), `"idle" matches no captured file`) {
		t.Errorf("warnings = %q", result.Warnings)
	}
}

func TestAValidatorThatExaminesNothingProvesNothing(t *testing.T) {
	f := newFixture(t, nil)
	f.add("validators", object{"id": "v", "kind": "json", "paths": []string{"*.jsn"}, "blocking": true})
	f.candidate("new", write("a", "{"))
	result := f.run()
	f.expectCauses(result, map[string]string{"new": `"v" is unknown`})
	if outcome := f.state(result, "new").Validations[0].Outcome; outcome != report.Unknown {
		t.Errorf("the outcome is %s", outcome)
	}

	f.require("runs", "true")
	f.expectCauses(f.run(), map[string]string{"new": `"v" is unknown`})
}
