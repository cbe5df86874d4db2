// Package scenario runs the tests of a contract: the commits of *.test.json files, and test blocks.
package scenario

import (
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
	"github.com/synthls/synthls/schema/jsondoc"
)

// The codes of the findings about tests.
const (
	CodeFailed  = "modality/test-failed"
	CodeInvalid = "modality/test-invalid"
)

// File is a parsed *.test.json.
type File struct {
	Tests []Test
	// Accepted are the findings that the author means.
	Accepted []Acceptance
	// Errors keep all of its tests from running.
	Errors []diag.Diagnostic
}

// Test is a series of commits, a question about what can be reached after them, or both.
type Test struct {
	ID        string
	Range     diag.Range // of the id
	FromEmpty bool

	commits  []written
	question *question
}

// written is a commit of a test. The keys at its paths are only known once the commits before it have run.
type written struct {
	commit.Commit
	at       diag.Range
	signedBy []jsondoc.Value
	// The names of its actions, under "do" and in "body".
	done, methods []jsondoc.Value
	models        []jsondoc.Value // the texts that it posts as such
	refused       bool            // as expected
	refusedBy     jsondoc.Value
}

// Parse reads a test file.
func Parse(document *jsondoc.Document) *File {
	f := &File{Errors: jsondoc.Tests.Validate(document)}
	if diag.HasErrors(f.Errors) {
		return f
	}
	taken := map[string]bool{}
	for value := range document.Root().Get("tests").Items() {
		test := f.test(value)
		if taken[test.ID] {
			f.refuse(value.Get("id"), "another test of this file is called %s", value.Get("id").Raw())
		}
		test.question = f.question(value)
		f.Tests, taken[test.ID] = append(f.Tests, test), true
	}
	for item := range document.Root().Get("accepted").Items() {
		f.Accepted = append(f.Accepted, f.acceptance(item))
	}
	if f.Tests == nil && f.Accepted == nil {
		f.refuse(document.Root().Get("schema"), `a tests file needs "tests" or "accepted"`)
	}
	return f
}

func (f *File) refuse(at jsondoc.Value, format string, args ...any) {
	f.Errors = append(f.Errors, diag.New(diag.Error, CodeInvalid, at.Range(), format, args...))
}

// test reads all but the question.
func (f *File) test(value jsondoc.Value) Test {
	test := Test{ID: value.Get("id").Text(), Range: value.Get("id").Range(), FromEmpty: value.Get("from").Exists()}
	for item := range value.Get("commits").Items() {
		test.commits = append(test.commits, f.commit(item))
	}
	return test
}

func (f *File) commit(item jsondoc.Value) written {
	w := written{at: item.Range(), refusedBy: item.Get("refused_by")}
	w.refused = item.Get("expect").Text() == "refused" || w.refusedBy.Exists()
	if w.refused && item.Get("expect").Text() == "accepted" {
		f.refuse(item.Get("expect"), `a commit with "refused_by" cannot be expected to be accepted`)
	}
	for path, value := range item.Get("post").Members() {
		w.Body = append(w.Body, commit.Action{Method: "post", Path: path.Text(), Value: decoded(value)})
	}
	for action := range item.Get("do").Items() {
		w.done = append(w.done, action)
		w.Body = append(w.Body, commit.Action{Method: strings.TrimPrefix(action.Text(), "+")})
	}
	for action := range item.Get("body").Items() {
		w.methods = append(w.methods, action.Get("method"))
		if strings.EqualFold(action.Get("method").Text(), "model") {
			w.models = append(w.models, action.Get("value"))
		}
		if kind := action.Get("path").Kind(); kind != jsondoc.Absent && kind != jsondoc.Null && kind != jsondoc.String {
			f.refuse(action.Get("path"), "a path is a string, or null")
		}
		w.Body = append(w.Body,
			commit.Action{Method: action.Get("method").Text(), Path: action.Get("path").Text(), Value: decoded(action.Get("value"))})
	}
	for signer := range item.Get("signers").Items() {
		w.Signers = append(w.Signers, commit.KeyOf(signer.Text()))
	}
	w.signedBy = slices.Collect(item.Get("signed_by").Items())
	for evidence := range item.Get("evidence").Items() {
		labels := parseLabels("+" + strings.TrimPrefix(evidence.Text(), "+"))
		if len(labels) != 1 {
			f.refuse(evidence, `evidence is one predicate, such as oracle_attests(/oracle.id, delivered)`)
		} else if isShownByCommit(labels[0]) {
			f.refuse(evidence, "evidence is for assets, programs and attestations; write who signs and what is posted in the commit itself")
		}
		w.Evidence = append(w.Evidence, labels...)
	}
	return w
}

// isShownByCommit reports whether a label is about methods, signers, writes or stored data. To take such a one on trust would
// let a test pass with a commit that no validator accepts.
func isShownByCommit(label syntax.Label) bool {
	entry := predicate.Of(label.Name.Text)
	class := entry.Class
	return entry.Method || entry.Fits(theory.Values(label)) && (class.IsSignature() || class.Writes() || class.IsData())
}

func decoded(value jsondoc.Value) (content any) {
	_ = commit.Decode(value.Raw(), &content) // it has been read as JSON, or is absent
	return content
}

// parseLabels returns nil for a text that is no list of labels.
func parseLabels(labels string) []syntax.Label {
	file, findings := syntax.Parse("action a { " + labels + " }")
	if len(findings) > 0 || len(file.Actions) != 1 {
		return nil
	}
	return file.Actions[0].Labels
}

// SignerPaths returns the paths in signed_by at which the test posts no key of its own first.
func (t Test) SignerPaths() (paths []string) {
	posted := &commit.Data{}
	for _, w := range t.commits {
		posted = posted.After(&w.Commit)
		for _, path := range w.signedBy {
			if _, own := posted.Get(path.Text()); !own {
				paths = append(paths, path.Text())
			}
		}
	}
	if t.question != nil {
		for _, path := range t.question.signedBy {
			if _, own := posted.Get(path.Text()); !own {
				paths = append(paths, path.Text())
			}
		}
	}
	return paths
}
