// Package transform makes the operations of a spec on a file's text. An operation changes only its own bytes: the Go
// ones find their place in the syntax tree and then splice the original, because printing a tree again would move
// comments, change line endings and reformat code that nobody asked about.
package transform

import (
	"fmt"
	"strings"

	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/synth/spec"
)

// Error says why an operation cannot apply.
type Error struct {
	Field      string // the operation's JSON key at fault; it may be one that is absent and needed
	Message    string
	Suggestion string // a likelier value for Field, or ""
}

func (e *Error) Error() string { return e.Message }

func fault(field, format string, args ...any) *Error {
	return &Error{Field: field, Message: fmt.Sprintf(format, args...)}
}

// suggest names the known word that the faulty one most likely misspells.
func (e *Error) suggest(word string, known []string) *Error {
	e.Suggestion = text.Suggest(word, known)
	if e.Suggestion != "" {
		e.Message += fmt.Sprintf("; did you mean %q?", e.Suggestion)
	}
	return e
}

// Apply returns content, the text of the operation's file, with the operation made. Its error is an *Error.
func Apply(content string, op spec.Operation) (string, error) {
	if text.CheckEncoding(content, "") != nil {
		return "", fault("path", "%s is not UTF-8 text; save it as UTF-8", op.Path)
	}
	switch op.Kind {
	case spec.ReplaceFile:
		return op.Content, nil
	case spec.ReplaceText:
		return replaceText(content, op)
	case spec.GoReturnLiteral:
		return editGo(content, op, returnLiteral)
	case spec.GoImportAdd:
		return editImports(content, op, addImport)
	case spec.GoImportRemove:
		return editImports(content, op, removeImport)
	}
	return "", fault("kind", "unsupported transformation backend: no operation is called %q", op.Kind)
}

func replaceText(content string, op spec.Operation) (string, error) {
	if op.Old == "" {
		return "", fault("old", "old is empty; write the text to replace")
	}
	old, replacement := op.Old, op.New
	if !strings.Contains(old+replacement, "\r") {
		old, replacement = withLineEndings(old, content), withLineEndings(replacement, content)
	}
	found, wanted := strings.Count(content, old), max(op.Count, 1)
	switch {
	case found == 0:
		return "", fault("old", "the text %s is not found in %s", excerpt(op.Old), op.Path)
	case found != wanted && op.Count == 0:
		return "", fault("old", `the text %s occurs %d times in %s; lengthen it until it occurs once, or set "count": %d`,
			excerpt(op.Old), found, op.Path, found)
	case found != wanted:
		return "", fault("count", "count is %d, but %s has %d of the text %s", wanted, op.Path, found, excerpt(op.Old))
	case found == 1 && strings.Index(content, old) != strings.LastIndex(content, old):
		return "", fault("old", "the text %s occurs in %s at places that overlap; lengthen it until it occurs once",
			excerpt(op.Old), op.Path)
	case len(content)+found*(len(replacement)-len(old)) > spec.MaxFileBytes:
		return "", fault("new", "%s would grow past the limit of %d bytes for one file", op.Path, spec.MaxFileBytes)
	}
	return strings.ReplaceAll(content, old, replacement), nil
}

// withLineEndings lets one spec, written with "\n", serve a checkout whose lines all end in CRLF.
func withLineEndings(fragment, content string) string {
	if lines := strings.Count(content, "\n"); lines == 0 || lines != strings.Count(content, "\r\n") {
		return fragment
	}
	return strings.ReplaceAll(strings.ReplaceAll(fragment, "\r\n", "\n"), "\n", "\r\n")
}

func excerpt(fragment string) string { return fmt.Sprintf("%q", text.Excerpt(fragment, 60)) }
