// Package schema holds the JSON Schemas of the documents that synthls accepts, and the error for one that it does not.
// A schema refers to no other, and describes only a document's form: the rules across fields are checked on decoding.
package schema

import (
	"embed"
	"fmt"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
)

// FS holds spec.schema.json, evaluation.schema.json, composition.schema.json, desired-state.schema.json,
// evidence.schema.json and tests.schema.json.
//
//go:embed *.schema.json
var FS embed.FS

// MaxBytes is the size of the largest document that is read.
const MaxBytes = 1 << 20

// Diagnostic is one finding. Its positions are byte offsets into the text.
type Diagnostic = diag.Diagnostic

// Error is a document's findings, of which at least one is an error.
type Error struct {
	Path     string // the document's file, for the caller to fill in
	Text     string
	Findings []Diagnostic
}

// Error lists the findings as "synthls check" does, one to a line.
func (e *Error) Error() string {
	lines := text.NewLines(e.Text)
	listed := make([]string, len(e.Findings))
	for i, finding := range e.Findings {
		line, column := lines.Position(finding.Range.Start)
		listed[i] = fmt.Sprintf("%d:%d: %s: %s [%s]", line, column, finding.Severity, finding.Message, finding.Code)
		if e.Path != "" {
			listed[i] = e.Path + ":" + listed[i]
		}
	}
	return strings.Join(listed, "\n")
}
