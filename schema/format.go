package schema

import (
	"embed"
	"fmt"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/santhosh-tekuri/jsonschema/v5"
	"github.com/shopspring/decimal"

	"github.com/synthls/synthls/internal/diag"
	"github.com/synthls/synthls/internal/text"
)

//go:embed *.schema.json
var files embed.FS

// Format is one kind of document, with its JSON Schema.
type Format struct {
	file       string
	compiled   func() *jsonschema.Schema
	definition func() *Definition
}

// The formats. A schema is compiled when it is first needed.
var (
	Spec         = newFormat("spec")
	Evaluation   = newFormat("evaluation")
	Composition  = newFormat("composition")
	DesiredState = newFormat("desired-state")
	Evidence     = newFormat("evidence")
)

func newFormat(name string) *Format {
	f := &Format{file: name + ".schema.json"}
	f.compiled = sync.OnceValue(func() *jsonschema.Schema {
		return jsonschema.MustCompileString("synthls:///"+f.file, f.Schema())
	})
	f.definition = sync.OnceValue(func() *Definition {
		root := Parse(f.Schema()).Root()
		return define(root, root.Get("definitions"))
	})
	return f
}

// Schema returns the format's JSON Schema, which refers to no other.
func (f *Format) Schema() string {
	source, err := files.ReadFile(f.file)
	if err != nil {
		panic(err) // the file is embedded
	}
	return string(source)
}

// Definition returns what the schema says of the whole document.
func (f *Format) Definition() *Definition { return f.definition() }

// Decode fills into, a pointer to a struct with json tags, from a text of this format. If the text is not valid the
// error is an *Error.
func (f *Format) Decode(source string, into any) error {
	d := Parse(source)
	return d.Decode(f.Validate(d), into)
}

// Decode fills into from the document, unless there is an error among the findings about it. It then returns an *Error.
func (d *Document) Decode(findings []Diagnostic, into any) error {
	if diag.HasErrors(findings) {
		return &Error{Text: d.text, Findings: findings}
	}
	return json.Unmarshal([]byte(strings.TrimPrefix(d.text, text.BOM)), into, wholeNumbers)
}

// wholeNumbers accepts 30.0 and 1e3 for an int, as JSON Schema does.
var wholeNumbers = json.WithUnmarshalers(json.UnmarshalFunc(func(raw []byte, whole *int) error {
	number, err := decimal.NewFromString(string(raw))
	*whole = int(number.IntPart())
	return err
}))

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
