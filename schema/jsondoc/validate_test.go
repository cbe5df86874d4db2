package jsondoc

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"pgregory.net/rapid"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/schema"
)

const soundSpec = `{"schema": "bmo-change-synthesis/v1", "id": "i", "contract_ref": "c", "policy": "minimax_then_total_then_change",
"source_paths": ["a", "b"], "mutation_paths": ["a"],
"programs": [{"id": "p", "operations": [{"kind": "replace_text", "path": "a", "old": "x", "new": "y"},
  {"kind": "replace_text", "path": "a", "old": "y", "new": "z"}, {"kind": "go_import_add", "path": "a", "import": "os"}]}],
"candidates": [{"id": "c", "programs": ["p"]}], "scenarios": [{"id": "s"}, {"id": "t", "inputs": {"b/~ %": ""}}],
"checks": [{"id": "k", "command": ["true"], "required": true}, {"id": "l", "command": ["true"], "failure_loss": 1, "timeout_seconds": 5},
  {"id": "m", "command": ["true"], "failure_loss": 2, "timeout_seconds": 6}],
"constraints": {"source": {"id": "o", "version": "1"}, "max_changed_paths": 1},
"validators": [{"id": "v", "kind": "json", "paths": ["b"]}], "limits": {"max_candidates": 2}}`

func TestSchemaFindingsSayWhatToWrite(t *testing.T) {
	for _, c := range []struct{ old, new, at, message, fixed string }{
		{`"id": "i"`, `"ID": "i"`, `"ID"`, `unknown field "ID"; did you mean "id"?`, `"id": "i"`},
		{`"timeout_seconds": 5`, `"timeout": 5`, `"timeout"`, `did you mean "timeout_seconds"?`, `"timeout_seconds": 5`},
		{`"kind": "go_import_add"`, `"knd": "go_import_add"`, `"knd"`, `did you mean "kind"?`, `"kind": "go_import_add"`},
		{`"max_changed_paths"`, `"max_changed_path"`, `"max_changed_path"`, `did you mean`, `"max_changed_paths"`},
		{`"new": "z"`, `"new": "z", "content": ""`, `"content"`, `for kind "replace_text"; remove it, or write "count"`, `"new": "z"}`},
		{`, "import": "os"`, ``, `{`, `missing required field "import". The import path`, `"path": "a", "import": ""}`},
		{`, "version": "1"`, ``, `"source"`, `missing required field "version"`, `"version": ""`},
		{`, "max_changed_paths": 1`, `, "must_contain": []`, `"constraints"`, "constrain nothing", ""},
		{`"go_import_add"`, `"go_import_ad"`, `"go_import_ad"`, `unsupported transformation backend`, `"go_import_add"`},
		{`"go_import_add"`, `"patch"`, `"patch"`, `write "replace_file", "replace_text",`, ""},
		{`synthesis/v1`, `synthesis/v2`, `"bmo-change-synthesis/v2"`, `unknown schema`, `synthesis/v1`},
		{`"version": "1"`, `"version": 1`, `1`, `"version" must be a string, not 1`, `"version": "1"`},
		{`true}`, `"true"}`, `"true"`, `"required" must be true or false, not a string`, `true}`},
		{`"failure_loss": 2`, `"failure_loss": "2"`, `"2"`, `must be a number`, `"failure_loss": 2`},
		{`"mutation_paths": ["a"]`, `"mutation_paths": "a"`, `"a"`, `must be a list`, `"mutation_paths": ["a"]`},
		{`["true"]`, `"go test"`, `"go test"`, `for example ["go", "test", "./..."]`, ""},
		{`"b/~ %": ""`, `"b/~ %": {}`, `{}`, `"b/~ %" must be a string, not an object`, ""},
		{`"b/~ %": ""`, `"": 1`, `1`, `"" must be a string, not 1`, `"": "1"`},
		{`"b"]`, `""]`, `""`, `this item of "source_paths" must not be empty`, ""},
		{`["p"]`, `[]`, `[]`, `"programs" needs at least one item`, ""},
		{`"failure_loss": 2`, `"failure_loss": -1e-390`, `-1e-390`, `must be at least 0`, ""},
		{`"timeout_seconds": 6`, `"timeout_seconds": 121`, `121`, `must be at most 120`, ""},
		{`"timeout_seconds": 6`, `"timeout_seconds": 6.5`, `6.5`, `must be a whole number`, ""},
		{`"max_candidates": 2`, `"max_candidates": 0`, `0`, `must be at least 1; write a positive number`, ""},
		{`{"max_candidates": 2}`, `null`, `null`, `"limits" must be an object, not null`, ""},
		{soundSpec, `[]`, `[]`, `the document must be an object, not a list`, ""},
	} {
		source := strings.Replace(soundSpec, c.old, c.new, 1)
		findings := Spec.Validate(Parse(source))
		if len(findings) != 1 || findings[0].Range.In(source) != c.at || !strings.Contains(findings[0].Message, c.message) {
			t.Errorf("%s: got %v", c.new, findings)
		} else if fixes := findings[0].Fixes; (fixes == nil) != (c.fixed == "") ||
			fixes != nil && !strings.Contains(text.Apply(source, fixes[0].Edits), c.fixed) {
			t.Errorf("%s: got the fixes %v", c.new, fixes)
		}
	}
}

func TestAnEvaluationHasNoPrograms(t *testing.T) {
	var at []string
	for _, finding := range Evaluation.Validate(Parse(soundSpec)) {
		at = append(at, finding.Range.In(soundSpec))
		if !strings.Contains(finding.Message, "must not contain programs or candidates") {
			t.Error(finding.Message)
		}
	}
	if !slices.Equal(at, []string{`"programs"`, `"candidates"`}) {
		t.Errorf("findings at %v", at)
	}
}

func TestDecode(t *testing.T) {
	const contract = text.BOM + `{"$schema": "x", "schema": "synthls-desired-state/v1", "id": "caf\u00e9", "workspace": "/w",
  "not_after": "2031-05-06T07:08:09+02:00", "objective": "o", "obligations": [{"id": "a"}], "source_paths": ["."]}`
	var into struct {
		ID string `json:"id"`
	}
	decode := func(source string) error {
		doc := Parse(source)
		return doc.Decode(DesiredState.Validate(doc), &into)
	}
	if err := decode(contract); err != nil || into.ID != "café" {
		t.Fatalf("got %v, %v", into, err)
	}
	// RFC 3339 allows the last two, but a time.Time cannot be read from them.
	for _, clock := range []string{"", "T25:08:09Z", "t07:08:09z", "T23:59:60Z"} {
		refusal, ok := errors.AsType[*schema.Error](decode(strings.Replace(contract, "T07:08:09+02:00", clock, 1)))
		if !ok {
			t.Fatalf("the time %q was accepted", clock)
		}
		refusal.Path = "c.json"
		want := `c.json:2:16: error: "not_after" must be a date and time with a zone, such as "2030-01-01T00:00:00Z" [schema/value]`
		if refusal.Error() != want {
			t.Errorf("got %s", refusal)
		}
	}
}

func TestAContractsPathsStayInTheWorkspace(t *testing.T) {
	for path, allowed := range map[string]bool{
		".": true, "./a/": true, ".a/..b/**/*.go": true, "é x": true,
		"": false, "/a": false, "..": false, "a/../b": false, `a\b`: false,
	} {
		findings := DesiredState.Validate(Parse(`{"schema": "synthls-desired-state/v1", "id": "i", "workspace": "/w", "objective": "o",
			"not_after": "2031-05-06T07:08:09Z", "obligations": [{"id": "a"}], "source_paths": ["a", ` + Quote(path) + `]}`))
		if (findings == nil) != allowed {
			t.Errorf("%q: %v", path, findings)
		}
	}
}

func TestADocumentWrongThroughoutHasBoundedFindings(t *testing.T) {
	for _, item := range []string{`1,`, `/**/`, `{"x":1},`, `a `} {
		findings := Spec.Validate(Parse(`{"checks": [` + strings.Repeat(item, 100_000) + `{}]}`))
		if len(findings) < maxFindings || len(findings) > maxFindings+10 {
			t.Errorf("%s: %d findings", item, len(findings))
		}
	}
}

// The validator sees only one item of each shape. It must come to what it would have said of the whole document.
func TestSamplingLosesNoFault(t *testing.T) {
	values := []any{"", "x", "replace_file", "json", true, nil, []any{}, []any{""}, map[string]any{},
		json.Number("0"), json.Number("1.0"), json.Number("0.5"), json.Number("-1"), json.Number("120"), json.Number("121"), json.Number("1e2")}
	rapid.Check(t, func(t *rapid.T) {
		decode := func(source []byte) (whole any) {
			decoder := json.NewDecoder(strings.NewReader(string(source)))
			decoder.UseNumber()
			if err := decoder.Decode(&whole); err != nil {
				t.Fatal(err)
			}
			return whole
		}
		var spoil func(value any) any
		spoil = func(value any) any {
			switch value := value.(type) {
			case map[string]any:
				for _, key := range slices.Sorted(maps.Keys(value)) {
					value[key] = spoil(value[key])
				}
			case []any:
				for i := range value {
					value[i] = spoil(value[i])
				}
			default:
				if rapid.IntRange(0, 30).Draw(t, "spoil") == 17 {
					return rapid.SampledFrom(values).Draw(t, "value")
				}
			}
			return value
		}
		source, _ := json.Marshal(spoil(decode([]byte(soundSpec))))
		doc := Parse(string(source))
		Spec.lastAccepted.Store(itemShapes{})
		if rapid.Bool().Draw(t, "after a valid document") {
			Spec.Validate(Parse(soundSpec))
		}

		want, got := map[diag.Range]bool{}, map[diag.Range]bool{}
		if failure, failed := errors.AsType[*jsonschema.ValidationError](Spec.compiled().Validate(decode(source))); failed {
			for _, fault := range faults(failure) {
				if !strings.HasSuffix(fault.KeywordLocation, "/required") && !strings.HasSuffix(fault.KeywordLocation, "/additionalProperties") {
					want[valueAt(doc.Root(), fault.InstanceLocation).Range()] = true
				}
			}
		}
		for _, finding := range Spec.Validate(doc) {
			if !strings.HasSuffix(finding.Code, "-key") {
				got[finding.Range] = true
			}
		}
		if !maps.Equal(got, want) {
			t.Fatalf("%s\nfaults at %v, want %v", source, got, want)
		}
	})
}

func valueAt(value Value, pointer string) Value {
	for _, step := range strings.Split(pointer, "/")[1:] {
		if value.Kind() == Array {
			value = slices.Collect(value.Items())[Parse(step).Root().Int()]
		} else {
			value = value.Get(pointerStep(step))
		}
	}
	return value
}

// Shapes preserve only these keywords: one such as uniqueItems, or a minItems of 2, would be lost in a sample.
func TestSchemasUseOnlyWhatShapesPreserve(t *testing.T) {
	var check func(t *testing.T, schema Value)
	check = func(t *testing.T, schema Value) {
		for key, value := range schema.Members() {
			switch key.Text() {
			case "$schema", "title", "description", "examples", "$comment",
				"type", "required", "enum", "pattern", "minimum", "maximum":
			case "$ref":
				if !strings.HasPrefix(value.Text(), "#/definitions/") {
					t.Errorf("%s is not self-contained", value.Raw())
				}
			case "minLength", "minItems":
				if value.Raw() != "1" {
					t.Errorf("%s is %s", key.Raw(), value.Raw())
				}
			case "items", "additionalProperties", "if", "then", "not":
				check(t, value)
			case "allOf", "anyOf", "properties", "definitions":
				for item := range value.Items() {
					check(t, item)
				}
				for _, member := range value.Members() {
					check(t, member)
				}
			default:
				t.Errorf("the keyword %s is not known to be preserved", key.Raw())
			}
		}
	}
	for _, format := range []*Format{Spec, Evaluation, Composition, DesiredState, Evidence, Tests} {
		t.Run(format.file, func(t *testing.T) {
			format.compiled()
			check(t, Parse(format.Schema()).Root())
			checkDescribed(t, format.Definition())
		})
	}
}

func checkDescribed(t *testing.T, d *Definition) {
	if d == nil {
		return
	}
	for _, object := range append(slices.Collect(maps.Values(d.variants)), d) {
		for _, key := range object.Keys {
			if key.Description == "" || key.Example() == "" {
				t.Errorf("%s has no description or no type", key.Name)
			}
			if object.Key(key.Name) != key { // A shape that one kind has accepted would pass for the other.
				t.Errorf("%s is defined again for some kind", key.Name)
			}
			checkDescribed(t, key)
		}
	}
	checkDescribed(t, d.Each)
}
