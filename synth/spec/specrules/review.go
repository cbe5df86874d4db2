package specrules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/schema/jsondoc"
)

// These bound the work on a document that is wrong throughout. A fix or a suggestion costs a pass over a list.
const (
	maxFindings  = 1000
	maxAdvised   = 100
	maxSuggested = 200 // bytes of a word; to compare two takes time in the square of their length
)

// Review returns, in the order of the text, every finding about a document that needs no workspace: those of its
// format, and those of the rules across fields. The rules read the tree and not a decoded value, so that they still
// hold the sound parts of a faulty document to account.
func Review(doc *jsondoc.Document, format *jsondoc.Format) []diag.Diagnostic {
	if findings := wrongKind(doc, format); findings != nil {
		return findings
	}
	findings := format.Validate(doc)
	switch {
	case doc.Damaged() || format == jsondoc.Evidence:
	case format == jsondoc.DesiredState:
		findings = append(findings, reviewContract(doc)...)
	default:
		findings = append(findings, reviewRequest(doc, format)...)
	}
	diag.Sort(findings)
	return findings
}

// Decode fills into, a pointer to a struct with json tags, from a text. If Review finds an error in it, the result is
// a *schema.Error.
func Decode(source string, format *jsondoc.Format, into any) error {
	doc := jsondoc.Parse(source)
	return doc.Decode(Review(doc, format), into)
}

func reviewRequest(doc *jsondoc.Document, format *jsondoc.Format) []diag.Diagnostic {
	r := newReview(doc, format)
	if r == nil {
		return nil
	}
	r.checkLists()
	if format == jsondoc.Spec {
		r.checkCandidates(r.checkPrograms())
	}
	if format == jsondoc.Composition {
		r.checkInputs(doc.Root().Get("inputs"))
	}
	r.checkScenarios()
	r.checkChecks()
	r.checkConstraints()
	r.checkValidators()
	r.checkHardCondition()
	return r.findings
}

type review struct {
	request                      jsondoc.Value
	open                         bool // it is an evaluation
	source, mutation, oracle     *pathList
	tests, exclude, dependencies *pathList
	findings                     []diag.Diagnostic
}

// newReview returns nil if the document holds no request to speak of.
func newReview(doc *jsondoc.Document, format *jsondoc.Format) *review {
	request := doc.Root()
	if format == jsondoc.Composition {
		request = request.Get("evaluation")
	}
	if doc.Damaged() || request.Kind() != jsondoc.Object {
		return nil
	}
	r := &review{request: request, open: format != jsondoc.Spec}
	r.tests, r.exclude, r.dependencies = r.readList("test_paths"), r.readList("exclude_paths"), r.readList("dependency_paths")
	r.source, r.mutation, r.oracle = r.readList("source_paths"), r.readList("mutation_paths"), r.readList("oracle_paths")
	r.oracle.known = r.oracle.known || !r.oracle.value.Exists()
	return r
}

// finding is one that has just been reported, to which advice can still be added.
type finding struct {
	*diag.Diagnostic
	advised bool
}

func (r *review) fail(code string, at diag.Range, format string, args ...any) finding {
	return r.report(diag.New(diag.Error, "spec/"+code, at, format, args...))
}

func (r *review) warn(code string, at diag.Range, format string, args ...any) finding {
	return r.report(diag.New(diag.Warning, "spec/"+code, at, format, args...))
}

// report always keeps the first error, so that a flood of warnings cannot make a document valid.
func (r *review) report(d diag.Diagnostic) finding {
	if len(r.findings) >= maxFindings && (d.Severity != diag.Error || diag.HasErrors(r.findings)) {
		return finding{Diagnostic: &d}
	}
	r.findings = append(r.findings, d)
	return finding{&r.findings[len(r.findings)-1], len(r.findings) <= maxAdvised}
}

func (f finding) fix(title string, edits ...diag.Edit) finding {
	f.Fixes = append(f.Fixes, diag.Fix{Title: title, Edits: edits})
	return f
}

func (f finding) replace(value jsondoc.Value, replacement string) {
	quoted := jsondoc.Quote(replacement)
	f.fix("Change to "+quoted, diag.Edit{Range: value.Range(), NewText: quoted})
}

// suggest offers the known word that a string misspells, if there is one.
func (f finding) suggest(value jsondoc.Value, known func() []string) finding {
	if !f.advised || len(value.Raw()) > maxSuggested {
		return f
	}
	if meant := text.Suggest(value.Text(), known()); meant != "" {
		f.Message += fmt.Sprintf("; did you mean %q?", meant)
		f.replace(value, meant)
	}
	return f
}

func (f finding) remove(container, itemOrKey jsondoc.Value) {
	if f.advised {
		f.fix("Remove "+itemOrKey.Raw(), container.Remove(itemOrKey))
	}
}

func (f finding) addTo(list *pathList, entries ...string) {
	if !f.advised {
		return
	}
	title := fmt.Sprintf("Add %q to %s", entries[0], list.name)
	if len(entries) > 1 {
		title = fmt.Sprintf("Add these %d paths to %s", len(entries), list.name)
	}
	f.fix(title, list.add(entries))
}

func (f finding) see(other jsondoc.Value, message string) finding {
	f.Related = append(f.Related, diag.Related{Range: other.Range(), Message: message})
	return f
}

// checkIDs reports the ids that a list uses twice, and returns where each is first used.
func (r *review) checkIDs(list, noun string) map[string]jsondoc.Value {
	items := r.request.Get(list)
	ids := make(map[string]jsondoc.Value, items.Len())
	for item := range items.Items() {
		id := item.Get("id")
		if first, taken := ids[id.Text()]; taken {
			r.fail("duplicate-id", id.Range(), "duplicate %s id %q; give each %[1]s its own", noun, id.Text()).
				see(first, "first used here")
		} else if id.Text() != "" {
			ids[id.Text()] = id
		}
	}
	return ids
}

func sortedKeys[V any](m map[string]V) func() []string {
	return func() []string { return slices.Sorted(maps.Keys(m)) }
}

// kinds are the documents, by their "schema", and the commands that take them.
var kinds = map[string]struct{ noun, command string }{
	"bmo-change-synthesis/v1":   {"a spec or an evaluation", "synthesize run` or `import-local"},
	"bmo-change-composition/v1": {"a composition", "synthesize compose"},
	"synthls-desired-state/v1":  {"a desired-state contract", "protected-admission admit"},
	"synthls-evidence/v1":       {"evidence", "protected-admission record-evidence"},
}

// wrongKind finds a document that was given to another kind's command. To mend its fields one by one would ruin it.
func wrongKind(doc *jsondoc.Document, format *jsondoc.Format) []diag.Diagnostic {
	declared, wanted := doc.Root().Get("schema"), format.Definition().Key("schema").Choices[0].Value
	kind, known := kinds[declared.Text()]
	if !known || declared.Text() == wanted {
		return nil
	}
	return []diag.Diagnostic{diag.New(diag.Error, "schema/value", declared.Range(),
		"this is %s, which is for `synthls %s`; here %s is needed, with the schema %q",
		kind.noun, kind.command, kinds[wanted].noun, wanted)}
}
