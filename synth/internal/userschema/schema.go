// Package userschema validates JSON against a user's JSON Schema, as the standard asks.
//
// The library departs from it in a few places: its patterns are RE2, it lets an empty enum allow everything, and it
// is lax about some formats. So each schema is rewritten as it is loaded, and those keywords are judged here.
package userschema

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/synthls/synthls/internal/base/text"
)

const scheme = "capture"

// Schema is a compiled schema. It is not safe for concurrent use.
type Schema struct {
	files map[string]string
	path  string
	byID  map[string][]string // the files that declare each $id, once a reference has needed them

	patterns *patterns
	compiled *jsonschema.Schema
	keys     []string // of the document in hand
	usesKeys bool     // there is a patternProperties, so each document needs a compilation of its own
}

// Compile reads the schema at a path among files. A reference can reach only those files, by path or by $id.
func Compile(files map[string]string, path string) (*Schema, error) {
	s := &Schema{files: files, path: path, patterns: newPatterns()}
	return s, s.compile()
}

func (s *Schema) compile() (err error) {
	compiler := jsonschema.NewCompiler()
	compiler.LoadURL, compiler.Formats = s.load, s.formats()
	compiler.AssertFormat = true // newer drafts leave that to the validator, and whoever wrote a format means it
	compiler.RegisterExtension("synthls", nil, keywords{s.patterns})
	s.compiled, err = compiler.Compile((&url.URL{Scheme: scheme, Path: "/" + s.path}).String())
	return err
}

// Violations returns, sorted, where a JSON text breaks the schema, each as "#/pointer: message". An error means that
// it cannot tell.
func (s *Schema) Violations(ctx context.Context, document string) ([]string, error) {
	value, err := decode(document)
	if err != nil {
		return nil, err
	}
	s.patterns.begin(ctx)
	if s.usesKeys {
		s.keys = slices.Sorted(maps.Keys(keysIn(value, map[string]bool{})))
		if err := s.compile(); err != nil {
			return nil, err
		}
	}
	err = s.compiled.Validate(value)
	if s.patterns.doubt != nil {
		return nil, s.patterns.doubt
	}
	if violation, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return slices.Sorted(slices.Values(leaves(violation))), nil
	}
	return nil, err
}

// leaves returns the ends of the library's tree of errors, which are the ones that say what to change.
func leaves(violation *jsonschema.ValidationError) (found []string) {
	if len(violation.Causes) == 0 {
		return []string{fmt.Sprintf("#%s: %s", violation.InstanceLocation, violation.Message)}
	}
	for _, cause := range violation.Causes {
		found = append(found, leaves(cause)...)
	}
	return found
}

func decode(document string) (value any, err error) {
	decoder := json.NewDecoder(strings.NewReader(strings.TrimPrefix(document, text.BOM)))
	decoder.UseNumber()
	if err = decoder.Decode(&value); err == nil && decoder.More() {
		err = errors.New("text follows the JSON value")
	}
	return value, err
}

func keysIn(value any, keys map[string]bool) map[string]bool {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			keys[key] = true
			keysIn(member, keys)
		}
	case []any:
		for _, item := range value {
			keysIn(item, keys)
		}
	}
	return keys
}

func (s *Schema) load(address string) (io.ReadCloser, error) {
	path, err := s.locate(address)
	if err != nil {
		return nil, err
	}
	value, err := decode(s.files[path])
	if err == nil {
		err = s.rewrite(value)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	encoded, err := json.Marshal(value)
	return io.NopCloser(bytes.NewReader(encoded)), err
}

func (s *Schema) locate(address string) (string, error) {
	if target, err := url.Parse(address); err == nil && target.Scheme == scheme {
		address = strings.TrimPrefix(target.Path, "/")
		if _, captured := s.files[address]; captured {
			return address, nil
		}
	}
	switch declaring := s.declaring(address); len(declaring) {
	case 0:
		return "", fmt.Errorf("%s is not a captured file, nor the $id of one, and a validator fetches nothing", address)
	case 1:
		return declaring[0], nil
	default:
		return "", fmt.Errorf("both %s and %s have the $id %s", declaring[0], declaring[1], address)
	}
}

// declaring returns the files that have an $id, but for copies of the first.
func (s *Schema) declaring(id string) []string {
	if s.byID == nil {
		s.byID = map[string][]string{}
		for _, path := range slices.Sorted(maps.Keys(s.files)) {
			var head struct {
				ID     string `json:"$id"`
				Draft4 string `json:"id"`
			}
			if json.Unmarshal([]byte(strings.TrimPrefix(s.files[path], text.BOM)), &head) != nil {
				continue
			}
			declared := strings.TrimSuffix(cmp.Or(head.ID, head.Draft4), "#")
			if others := s.byID[declared]; others == nil || s.files[others[0]] != s.files[path] {
				s.byID[declared] = append(others, path)
			}
		}
	}
	return s.byID[id]
}
