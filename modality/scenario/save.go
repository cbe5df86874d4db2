package scenario

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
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

// NewTest is a test that is to be added to a file.
type NewTest struct {
	ID      string
	Commits []Commit
}

// WithTests returns the text of a tests file with more tests. The file may be empty. A test gets a number after its id if
// that is taken.
func WithTests(content string, tests ...NewTest) (string, error) {
	body, marked := strings.CutPrefix(content, text.BOM)
	if strings.TrimSpace(body) == "" {
		return fmt.Sprintf(emptyFile, testsText(tests, nil)), nil
	}
	document := jsondoc.Parse(body)
	file := Parse(document)
	if diag.HasErrors(file.Errors) {
		return "", errors.New("it cannot be read as tests: " + file.Errors[0].Message)
	}
	added, into := testsText(tests, file.Tests), document.Root().Get("tests")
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

func testsText(tests []NewTest, beside []Test) string {
	uses, texts := map[string]int{}, make([]string, len(tests))
	for _, test := range beside {
		uses[test.ID] = 1
	}
	for i, test := range tests {
		wanted := cmp.Or(test.ID, "run")
		id := wanted
		for uses[id] > 0 {
			uses[wanted]++
			id = fmt.Sprint(wanted, "-", uses[wanted])
		}
		uses[id], texts[i] = 1, testText(id, test.Commits)
	}
	return strings.Join(texts, ",\n    ")
}

// testText has one commit on each line.
func testText(id string, commits []Commit) string {
	var lines []string
	for _, c := range commits {
		lines = append(lines, compact(c))
	}
	return fmt.Sprintf("{\"id\": %s, \"commits\": [\n      %s\n    ]}", compact(id), strings.Join(lines, ",\n      "))
}

func compact(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it holds only what was JSON before
	return strings.TrimSpace(out.String())
}
