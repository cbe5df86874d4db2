package jsondoc

import (
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/santhosh-tekuri/jsonschema/v5"
	"github.com/shopspring/decimal"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/schema"
)

// Format is one kind of document, with its JSON Schema.
type Format struct {
	file       string
	compiled   func() *jsonschema.Schema
	definition func() *Definition

	lastAccepted atomic.Value // the itemShapes of the last document that was valid
}

// The formats. A schema is compiled when it is first needed.
var (
	Spec         = newFormat("spec")
	Evaluation   = newFormat("evaluation")
	Composition  = newFormat("composition")
	DesiredState = newFormat("desired-state")
	Evidence     = newFormat("evidence")
	Tests        = newFormat("tests")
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

// Prepare compiles the schema, for a caller who has a moment before the first document comes.
func (f *Format) Prepare() {
	f.compiled()
	f.definition()
}

// Schema returns the format's JSON Schema, which refers to no other.
func (f *Format) Schema() string {
	source, err := schema.FS.ReadFile(f.file)
	if err != nil {
		panic(err) // the file is embedded
	}
	return string(source)
}

// Definition returns what the schema says of the whole document.
func (f *Format) Definition() *Definition { return f.definition() }

// Decode fills into, a pointer to a struct with json tags, from the document. If there is an error among the findings
// about it, it returns a *schema.Error.
func (d *Document) Decode(findings []diag.Diagnostic, into any) error {
	if diag.HasErrors(findings) {
		return &schema.Error{Text: d.text, Findings: findings}
	}
	return json.Unmarshal([]byte(strings.TrimPrefix(d.text, text.BOM)), into, wholeNumbers)
}

// wholeNumbers accepts 30.0 and 1e3 for an int, as JSON Schema does.
var wholeNumbers = json.WithUnmarshalers(json.UnmarshalFunc(func(raw []byte, whole *int) error {
	number, err := decimal.NewFromString(string(raw))
	*whole = int(number.IntPart())
	return err
}))
