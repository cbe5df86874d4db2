package source

import (
	"regexp"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
)

// Assumption is an "External assumption:" line: something that the contract relies on and no check proves.
type Assumption struct {
	Line
	Boundary Boundary
}

// Boundary says where the evidence for an assumption has to come from.
type Boundary string

// The boundaries, as bundles label them.
const (
	ExternalWorld      Boundary = "external-world boundary"
	CommitEvidence     Boundary = "commit evidence boundary"
	ReviewerAssumption Boundary = "reviewer assumption"
)

var (
	externalWorld = naming(`dns`, `https?\b`, `ca polic(?:y|ies)`, `webpki`, `web pki`, `cryptographic soundness`,
		`payment settlement`, `physical deliver(?:y|ies)`)
	commitEvidence = naming(`commit data\b`, `signature verification`, `path identit(?:y|ies)`)
)

// naming matches any of the phrases at the start of a word, however its words are spaced or hyphenated.
func naming(phrases ...string) func() *regexp.Regexp {
	return lazy.Regexp(`(?i)\b(?:` + strings.ReplaceAll(strings.Join(phrases, "|"), " ", `[\t\p{Zs}\p{Pd}]+`) + `)`)
}

func boundaryOf(assumption string) Boundary {
	switch {
	case externalWorld().MatchString(assumption):
		return ExternalWorld
	case commitEvidence().MatchString(assumption):
		return CommitEvidence
	}
	return ReviewerAssumption
}
