package scenario

import (
	"errors"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/reach"
	"github.com/synthls/synthls/schema/jsondoc"
)

// Draft is a test that is being written, and may have no commit yet.
type Draft struct {
	// Range is that of the whole test, and Head that of its id.
	Range, Head diag.Range
	ID          string

	value  jsondoc.Value
	source string
}

// Drafts returns the tests of a file that have an id. There are none while it is no well-formed JSON.
func Drafts(document *jsondoc.Document) (drafts []Draft) {
	if document.Damaged() {
		return nil
	}
	for value := range document.Root().Get("tests").Items() {
		id, commits := value.Get("id"), value.Get("commits")
		if id.Text() != "" && (!commits.Exists() || commits.Kind() == jsondoc.Array) {
			drafts = append(drafts, Draft{value.Range(), id.Range(), id.Text(), value, document.Text()})
		}
	}
	return drafts
}

// Test returns the commits so far.
func (d Draft) Test() (Test, error) {
	var f File
	test := f.test(d.value)
	if f.Errors != nil {
		return test, errors.New(f.Errors[0].Message)
	}
	return test, nil
}

// With returns the edit that adds a commit at the end.
func (d Draft) With(added reach.TestCommit) diag.Edit {
	commits := d.value.Get("commits")
	if commits.Len() > 0 {
		return commits.Append(compact(added))
	}
	line := d.source[strings.LastIndexAny(d.source[:d.Head.Start], "\r\n")+1:]
	margin := text.Newline(d.source) + line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	list := "[" + margin + "  " + compact(added) + margin + "]"
	if commits.Exists() {
		return diag.Edit{Range: commits.Range(), NewText: list}
	}
	return d.value.Append(`"commits": ` + list)
}

// End returns the contract after the commits of a run, or nil if it did not get that far.
func (r Run) End() *history.State { return r.end }
