package scenario

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/reach"
	"github.com/synthls/synthls/schema/jsondoc"
)

const emptyFile = "{\n  \"schema\": \"synthls-tests/v1\",\n  \"tests\": [\n    %s\n  ]\n}\n"

// Commit is a commit as a tests file has it.
type Commit struct {
	reach.TestCommit
	RefusedBy string `json:"refused_by,omitempty"`
}

// Commits returns those of a run, which name no rule.
func Commits(run []reach.TestCommit) []Commit {
	commits := make([]Commit, len(run))
	for i, c := range run {
		commits[i].TestCommit = c
	}
	return commits
}

// WithTest returns the text of a tests file with one more test. The file may be empty. The test gets a number after its id
// if that is taken.
func WithTest(content, id string, commits []Commit) (string, error) {
	body, marked := strings.CutPrefix(content, text.BOM)
	if strings.TrimSpace(body) == "" {
		return fmt.Sprintf(emptyFile, testText(id, commits)), nil
	}
	document := jsondoc.Parse(body)
	file := Parse(document)
	if diag.HasErrors(file.Errors) {
		return "", errors.New("it cannot be read as tests: " + file.Errors[0].Message)
	}
	unused := id
	for i := 2; slices.ContainsFunc(file.Tests, func(t Test) bool { return t.ID == unused }); i++ {
		unused = fmt.Sprint(id, "-", i)
	}
	added, into := testText(unused, commits), document.Root().Get("tests")
	if !into.Exists() {
		added = "\"tests\": [" + added + "]"
		into = document.Root()
	}
	edited := text.Apply(body, []diag.Edit{into.Append(strings.ReplaceAll(added, "\n", text.Newline(body)))})
	if marked {
		edited = text.BOM + edited
	}
	return edited, nil
}

// testText has one commit on each line.
func testText(id string, commits []Commit) string {
	var lines []string
	for _, c := range commits {
		lines = append(lines, compact(c))
	}
	return fmt.Sprintf("{\"id\": %s, \"commits\": [\n      %s\n    ]}", compact(cmp.Or(id, "run")), strings.Join(lines, ",\n      "))
}

func compact(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it holds only what was JSON before
	return strings.TrimSpace(out.String())
}
