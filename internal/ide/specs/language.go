// Package specs serves the JSON documents to the editor: specs, evaluations, compositions, desired-state contracts and
// evidence. What is valid is for schema and synth/spec to say; this package finds what is under the cursor.
package specs

import (
	"path/filepath"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/schema/jsondoc"
)

// Language implements feature.Language.
type Language struct{ feature.Plain }

// New returns the language.
func New() *Language { return &Language{} }

// Serves takes any *.synth.json, and any JSON whose "schema" names one of the formats.
func (*Language) Serves(file *workspace.File) bool { return FormatOf(file) != nil }

// Parse returns a file's tree.
var Parse = workspace.DeriveFromLatest(func(file *workspace.File, latest *jsondoc.Document) *jsondoc.Document {
	return latest.Reread(file.Text)
})

// FormatOf returns the format of a file, or nil if it is not served. A spec is taken for an evaluation once it has
// scenarios and yet neither programs nor candidates.
var FormatOf = workspace.Derive(func(file *workspace.File) *jsondoc.Format {
	name := strings.ToLower(filepath.Base(file.Path))
	if filepath.Ext(name) != ".json" && !strings.HasPrefix(file.LanguageID, "json") {
		return nil
	}
	switch declared := declaredSchema(file); {
	case strings.HasPrefix(declared, "bmo-change-composition"):
		return jsondoc.Composition
	case strings.HasPrefix(declared, "synthls-desired-state"):
		return jsondoc.DesiredState
	case strings.HasPrefix(declared, "synthls-evidence"):
		return jsondoc.Evidence
	case !strings.HasPrefix(declared, "bmo-change-") && !strings.HasSuffix(name, ".synth.json"):
		return nil
	}
	if root := Parse(file).Root(); root.Get("scenarios").Exists() && !root.Get("programs").Exists() && !root.Get("candidates").Exists() {
		return jsondoc.Evaluation
	}
	return jsondoc.Spec
})

var schemaMember = lazy.Regexp(`"schema"\s*:\s*"((?:bmo-change|synthls)-[a-z-]*)`)

// declaredSchema parses only a file that may be ours. One that cannot be parsed is searched instead, so that its owner
// hears why; dropping the NULs makes UTF-16 legible enough for that.
func declaredSchema(file *workspace.File) string {
	legible := strings.ReplaceAll(file.Text, "\x00", "")
	if !strings.Contains(legible, "bmo-change-") && !strings.Contains(legible, "synthls-") {
		return ""
	}
	doc := Parse(file)
	if declared := doc.Root().Get("schema"); declared.Exists() || !doc.Damaged() {
		return declared.Text()
	}
	if match := schemaMember().FindStringSubmatch(legible); match != nil {
		return match[1]
	}
	return ""
}

// requestOf returns the object that holds a document's lists of paths.
func requestOf(file *workspace.File) jsondoc.Value {
	if FormatOf(file) == jsondoc.Composition {
		return Parse(file).Root().Get("evaluation")
	}
	return Parse(file).Root()
}
