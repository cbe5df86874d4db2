package userschema_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/synthls/synthls/synth/internal/userschema"
)

func outcome(t *testing.T, schema, document string) string {
	compiled, err := userschema.Compile(map[string]string{
		"s.json": schema, "dir/t.json": `{"$id": "https://example.invalid/t.json", "type": "string"}`,
		"one.json": `{"$id": "urn:twice"}`, "two.json": `{"$id": "urn:twice", "type": "null"}`,
	}, "s.json")
	var violations []string
	if err == nil {
		violations, err = compiled.Violations(t.Context(), document)
	}
	switch {
	case err != nil:
		return "unknown"
	case violations != nil:
		return "failed"
	}
	return "passed"
}

func TestKeywords(t *testing.T) {
	const lookahead = `{"patternProperties": {"^(?!x-)": {"type": "number"}, "^none": false}, "additionalProperties": {"type": "string"}}`
	for _, test := range [][3]string{
		{`{"enum": []}`, `1`, "failed"},
		{`{"not": {"enum": []}}`, `1`, "passed"},
		{`{"format": "date"}`, `"no"`, "failed"},
		{`{"format": "uri"}`, `1`, "passed"},
		{`{"format": "of-our-own"}`, `"any"`, "passed"},
		{`{"$schema": "http://json-schema.org/draft-07/schema#", "format": "date"}`, `"no"`, "failed"},
		{`{"$schema": "http://json-schema.org/draft-04/schema#", "pattern": "^(?!a)"}`, `"a"`, "failed"},
		{`{"properties": {"format": {"type": "null"}, "enum": {"pattern": "^(?=a)"}}}`, `{"format": 1}`, "failed"},
		{`{"properties": {"enum": {"pattern": "^(?=a)"}}}`, `{"enum": "a"}`, "passed"},
		{`{"const": {"pattern": "a", "format": "b"}}`, `{"pattern": "a", "format": "b"}`, "passed"},
		{`{"propertyNames": {"pattern": "^(?!_)"}}`, `{"_a": 1}`, "failed"},
		{lookahead, `{"a.b": 1, "x-a": "s"}`, "passed"},
		{lookahead, `{"a.b": "s"}`, "failed"},
		{lookahead, `{"x-a": 1}`, "failed"},
		{`{"$ref": "dir/t.json"}`, `1`, "failed"},
		{`{"$id": "https://example.invalid/s.json", "$ref": "t.json"}`, `1`, "failed"},
		{`{"$ref": "https://example.invalid/t.json"}`, `"s"`, "passed"},
		{`{"$ref": "https://example.invalid/absent.json"}`, `1`, "unknown"},
		{`{"$ref": "urn:twice"}`, `1`, "unknown"},
		{`{"not": {"pattern": "^(a+)+$"}}`, `"` + strings.Repeat("a", 50) + `!"`, "unknown"},
	} {
		if got := outcome(t, test[0], test[1]); got != test[2] {
			t.Errorf("%s on %s: %s, want %s", test[0], test[1], got, test[2])
		}
	}
}

// The answers are those of JavaScript's RegExp with the u flag. What it refuses is unknown.
func TestPatterns(t *testing.T) {
	for _, test := range [][3]string{
		{`^\S+$`, "a\u00a0b", "failed"}, {`^\s$`, "\uFEFF", "passed"}, {`^\s$`, "\u0085", "failed"}, {`^[^\s]$`, "\u2003", "failed"},
		{`^a$`, "a\n", "failed"}, {`^.$`, "\u2028", "failed"}, {`^.$`, "😀", "passed"}, {`^[.]$`, "a", "failed"},
		{`^\d$`, "٣", "failed"}, {`^\w$`, "é", "failed"}, {`a\b`, "aé", "passed"}, {`^[\b]$`, "\b", "passed"},
		{`^\p{Letter}+$`, "éa", "passed"}, {`^\p{Script=Greek}$`, "λ", "passed"}, {`^\P{Lu}$`, "É", "failed"},
		{`^\u{1F600}$`, "😀", "passed"}, {`^\uD83D\uDE00$`, "😀", "passed"}, {`^\cC$`, "\x03", "passed"},
		{`(?<!a)b`, "ab", "failed"}, {`^(?<x>.)\k<x>$`, "aa", "passed"}, {`^(.)\1$`, "ab", "failed"},
		{`^[^]$`, "\n", "passed"}, {`[]`, "a", "failed"}, {`^[(?i[]+$`, "(?[", "passed"},
		{`(?i)a`, "A", "unknown"}, {`\Aa`, "a", "unknown"}, {`(`, "a", "unknown"},
	} {
		pattern, _ := json.Marshal(test[0])
		text, _ := json.Marshal(test[1])
		if got := outcome(t, `{"pattern": `+string(pattern)+`}`, string(text)); got != test[2] {
			t.Errorf("%s on %q: %s, want %s", test[0], test[1], got, test[2])
		}
	}
}

func TestEveryStandardFormatIsChecked(t *testing.T) {
	for format, texts := range map[string][2]string{
		"date": {"2024-02-29", "2023-02-29"}, "time": {"23:20:50Z", "25:00:00Z"}, "date-time": {"2024-01-02T03:04:05+01:00", "2024-01-02"},
		"duration": {"P1DT2H", "2 hours"}, "uuid": {"2eb8aa08-aa98-11ea-b4aa-73b441d16380", "2eb8aa08"},
		"email": {"a@example.org", "a.example.org"}, "idn-email": {"é@bücher.example", "é"},
		"hostname": {"a.example", "a_b.example"}, "idn-hostname": {"bücher.example", "bü cher.example"},
		"ipv4": {"192.0.2.1", "+192.0.2.1"}, "ipv6": {"2001:db8::1", "2001:db8:::1"},
		"uri": {"https://example.org/a%20b?c#d", "https://example.org/a b"}, "uri-reference": {"../a", "../é"},
		"iri": {"https://example.org/é", "é"}, "iri-reference": {"../é", "<é>"}, "uri-template": {"https://{host}/a{?b,c*}", "/{a"},
		"json-pointer": {"/a~1b", "a"}, "relative-json-pointer": {"1/a", "/a"}, "regex": {"^(?!a)", "(?i)a"},
	} {
		for index, want := range []string{"passed", "failed"} {
			text, _ := json.Marshal(texts[index])
			if got := outcome(t, `{"format": "`+format+`"}`, string(text)); got != want {
				t.Errorf("%s as %s: %s", text, format, got)
			}
		}
	}
}
