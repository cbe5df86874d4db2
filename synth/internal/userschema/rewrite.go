package userschema

import (
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// ecmaPattern is where a rewritten schema has its "pattern".
const ecmaPattern = "synthls:pattern"

// rewrite takes from a schema what the library would get wrong. It leaves every subschema where it is, for a $ref.
func (s *Schema) rewrite(value any) error {
	schema, _ := value.(map[string]any)
	if list, ok := value.([]any); ok {
		return s.rewriteEach(slices.Values(list))
	}
	for keyword, member := range schema {
		var err error
		switch named, _ := member.(map[string]any); keyword {
		case "enum", "const", "default", "examples": // data, not schemas
		case "properties", "patternProperties", "definitions", "$defs", "dependencies", "dependentSchemas":
			err = s.rewriteEach(maps.Values(named))
		default:
			err = s.rewrite(member)
		}
		if err != nil {
			return err
		}
	}
	if pattern, ok := schema["pattern"].(string); ok {
		delete(schema, "pattern")
		schema[ecmaPattern] = pattern
	}
	if byPattern, ok := schema["patternProperties"].(map[string]any); ok {
		s.usesKeys = true
		var err error
		schema["patternProperties"], err = s.spellOut(byPattern)
		return err
	}
	return nil
}

func (s *Schema) rewriteEach(schemas iter.Seq[any]) error {
	for schema := range schemas {
		if err := s.rewrite(schema); err != nil {
			return err
		}
	}
	return nil
}

// spellOut replaces each pattern with the list of the document's keys that it matches. The library must match these
// itself, as additionalProperties depends on them.
func (s *Schema) spellOut(byPattern map[string]any) (map[string]any, error) {
	spelt := map[string]any{}
	for _, source := range slices.Sorted(maps.Keys(byPattern)) {
		pattern, err := s.patterns.compile(source)
		if err != nil {
			return nil, err
		}
		matched := []string{fmt.Sprintf("$%d", len(spelt))} // matches nothing, and keeps two equal lists apart
		for _, key := range s.keys {
			if s.patterns.matches(pattern, key) {
				matched = append(matched, regexp.QuoteMeta(key))
			}
		}
		spelt["^(?:"+strings.Join(matched, "|")+")$"] = byPattern[source]
	}
	return spelt, nil
}

// keywords judges "pattern" and an empty "enum".
type keywords struct{ patterns *patterns }

func (k keywords) Compile(_ jsonschema.CompilerContext, schema map[string]any) (jsonschema.ExtSchema, error) {
	if choices, ok := schema["enum"].([]any); ok && len(choices) == 0 {
		return judge(func(at jsonschema.ValidationContext, _ any) error {
			return at.Error("enum", "no value is allowed, as the enum is empty")
		}), nil
	}
	source, ok := schema[ecmaPattern].(string)
	if !ok {
		return nil, nil
	}
	pattern, err := k.patterns.compile(source)
	return judge(func(at jsonschema.ValidationContext, value any) error {
		if text, ok := value.(string); ok && !k.patterns.matches(pattern, text) {
			return at.Error("pattern", "does not match pattern '%s'", source)
		}
		return nil
	}), err
}

type judge func(jsonschema.ValidationContext, any) error

func (j judge) Validate(at jsonschema.ValidationContext, value any) error { return j(at, value) }
