package spec

import (
	"path"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/schema/jsondoc"
	"github.com/synthls/synthls/synth/spec/specrules"
)

// Decode reads a spec and checks all that can be checked without a workspace. If the text is not a valid spec the
// error is a *schema.Error, with every finding.
func Decode(source string) (*Spec, error) { return decode[Spec](source, jsondoc.Spec) }

// DecodeEvaluation is Decode for a spec that must not have programs or candidates.
func DecodeEvaluation(source string) (*Spec, error) { return decode[Spec](source, jsondoc.Evaluation) }

// DecodeComposition is Decode for a composition.
func DecodeComposition(source string) (*Composition, error) {
	return decode[Composition](source, jsondoc.Composition)
}

func decode[T any, P interface {
	*T
	cleanPaths()
}](source string, format *jsondoc.Format) (*T, error) {
	request := new(T)
	if err := specrules.Decode(source, format, request); err != nil {
		return nil, err
	}
	P(request).cleanPaths()
	return request, nil
}

func (c *Composition) cleanPaths() {
	for i := range c.Inputs {
		cleanList(&c.Inputs[i].Paths)
	}
	c.Evaluation.cleanPaths()
}

func (s *Spec) cleanPaths() {
	cleanList(&s.SourcePaths)
	cleanList(&s.MutationPaths)
	cleanList(&s.OraclePaths)
	cleanList(&s.TestPaths)
	cleanList(&s.ExcludePaths)
	cleanList(&s.DependencyPaths)
	for _, program := range s.Programs {
		for i := range program.Operations {
			clean(&program.Operations[i].Path)
		}
	}
	for i, scenario := range s.Scenarios {
		if scenario.Inputs != nil {
			s.Scenarios[i].Inputs = make(map[string]string, len(scenario.Inputs))
		}
		for file, content := range scenario.Inputs {
			s.Scenarios[i].Inputs[path.Clean(file)] = content
		}
	}
	if s.Constraints != nil {
		for _, rules := range [][]TextRule{s.Constraints.MustContain, s.Constraints.MustNotContain} {
			for i := range rules {
				clean(&rules[i].Path)
			}
		}
	}
	for i := range s.Validators {
		validator := &s.Validators[i]
		cleanList(&validator.Paths)
		cleanList(&validator.RulePaths)
		clean(&validator.SchemaPath)
	}
}

func clean(file *string) {
	if *file != "" {
		*file = path.Clean(*file)
	}
}

// cleanList also drops repeats, so that no file is counted twice.
func cleanList(entries *[]string) {
	seen := make(map[string]bool, len(*entries))
	for i := range *entries {
		clean(&(*entries)[i])
	}
	*entries = slices.DeleteFunc(*entries, func(entry string) bool {
		repeated := seen[entry]
		seen[entry] = true
		return repeated
	})
}

// encoding sorts map keys. Decoded text is always UTF-8; allowing other bytes only keeps Canonical from failing on a
// value that a program built.
var encoding = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Canonical returns the request as compact JSON with keys in a fixed order, defaults left out and numbers in their
// plainest form. It decodes to the same request.
func (s *Spec) Canonical() []byte { return canonical(s) }

// Digest returns the SHA-256 of Canonical in hexadecimal. Key order, spacing, a byte order mark and "$schema" do not
// affect it.
func (s *Spec) Digest() string { return manifest.Sum(s.Canonical()) }

// Canonical returns the composition in the form that Spec.Canonical describes.
func (c *Composition) Canonical() []byte { return canonical(c) }

// Digest returns the SHA-256 of Canonical in hexadecimal.
func (c *Composition) Digest() string { return manifest.Sum(c.Canonical()) }

func canonical(request any) []byte {
	encoded, err := json.Marshal(request, encoding)
	if err != nil {
		panic(err) // every value of these types has an encoding
	}
	return encoded
}
