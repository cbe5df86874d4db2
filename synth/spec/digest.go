package spec

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synthls/synthls/internal/base/manifest"
)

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
