package reach

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/internal/theory"
)

// Step is one commit of a run, in words.
type Step struct {
	Does    string // such as "post /members/new1.id"
	Signers string // such as "signed by alice"
}

func (s Step) String() string { return s.Does + ", " + s.Signers }

// Steps returns a run in words, which are safe to print in a terminal.
func Steps(run history.Run) (steps []Step) {
	before := run.From
	for _, move := range run.Moves {
		step := Step{describeBody(&move.Commit), "unsigned"}
		if move.Refusal != nil {
			step.Does = "refused: " + step.Does
		}
		paths, texts := signersOf(run, before, move)
		if names := append(shortNames(paths, run.From.Data), texts...); len(names) > 0 {
			step.Signers = "signed by " + strings.Join(english.Abridge(names, mostNamed), ", ")
		}
		for _, evidence := range move.Evidence {
			step.Signers += ", with " + evidence.Atom()
		}
		steps = append(steps, Step{OneLine(step.Does), OneLine(step.Signers)})
		before = move.After
	}
	return steps
}

var lineBreaks = strings.NewReplacer("\r", `\r`, "\n", `\n`)

// OneLine returns words that are safe to print, and in which a stored value cannot pass for a further line.
func OneLine(words string) string { return text.Visible(lineBreaks.Replace(words)) }

// Outline returns a run on one line, such as "(1) post /a.id, unsigned; (2) SEND, signed by new1".
func Outline(run history.Run) string {
	const mostSteps = 5
	var parts []string
	for i, step := range Steps(run) {
		if len(run.Moves) == 1 {
			return step.String()
		}
		parts = append(parts, fmt.Sprintf("(%d) %s", i+1, step))
	}
	return strings.Join(english.Abridge(parts, mostSteps), "; ")
}

// mostNamed bounds the signers and the actions that one step lists.
const mostNamed = 8

func describeBody(c *commit.Commit) string {
	var parts []string
	for i, action := range c.Body {
		part := describeAction(action)
		if i > 0 && action.Is("post") && c.Body[i-1].Is("post") {
			part = strings.TrimPrefix(part, "post ")
		}
		parts = append(parts, part)
	}
	if parts == nil {
		return "an empty commit"
	}
	return strings.Join(english.Abridge(parts, mostNamed), ", ")
}

func describeAction(action commit.Action) string {
	fields, _ := action.Value.(map[string]any)
	switch {
	case action.Is("post") || action.Is("repost"):
		if action.Value == theory.Stem(path.Base(action.Path)) {
			return action.Method + " " + action.Path
		}
		return fmt.Sprintf("%s %s = %s", action.Method, action.Path, text.Excerpt(commit.Canonical(action.Value), 60))
	case action.Is("send") && fields != nil:
		return fmt.Sprintf("SEND %v %v to %v", fields["amount"], fields["asset_id"], fields["to_contract"])
	case action.Is("model"):
		return "a new MODEL"
	case action.Value == freezingRule:
		return "the RULE always([] false)"
	case action.Path != "":
		return strings.ToUpper(action.Method) + " at " + action.Path
	}
	return strings.ToUpper(action.Method)
}

// signersOf returns the paths of the keys that sign a commit and were there before the run, and the text of the others.
func signersOf(run history.Run, before *history.State, move history.Move) (paths, texts []string) {
	for _, key := range move.Signers {
		if now := before.Data.PathsOf(key); now != nil && run.From.Data.PathsOf(key) != nil {
			paths = append(paths, now[0])
			continue
		}
		for _, data := range []*commit.Data{before.Data, before.Data.After(&move.Commit)} {
			if at := data.PathsOf(key); at != nil {
				value, _ := data.Get(at[0])
				texts = append(texts, fmt.Sprint(value))
				break
			}
		}
	}
	slices.Sort(paths)
	return paths, slices.Compact(texts)
}

// shortNames calls each key by its file's name, unless that is no name or another key has it too.
func shortNames(paths []string, data *commit.Data) []string { return newStock(data).shortNames(paths) }

func (s *stock) shortNames(paths []string) (names []string) {
	if paths != nil && s.keyNames == nil {
		s.keyNames = map[string]int{}
		for _, name := range s.Paths() {
			if isKeyPath(name) {
				s.keyNames[path.Base(name)]++
			}
		}
	}
	for _, name := range paths {
		if base := path.Base(name); s.keyNames[base] == 1 && strings.Trim(base, "0123456789") != ".id" {
			name = strings.TrimSuffix(base, ".id")
		}
		names = append(names, name)
	}
	return names
}

// TestCommit is a commit as a tests file has it.
type TestCommit struct {
	Post     map[string]any `json:"post,omitempty"`
	Body     []TestAction   `json:"body,omitempty"`
	SignedBy []string       `json:"signed_by,omitempty"`
	Signers  []string       `json:"signers,omitempty"`
	Evidence []string       `json:"evidence,omitempty"`
	Expect   string         `json:"expect,omitempty"`
}

// TestAction is an action as a tests file has it.
type TestAction struct {
	Method string `json:"method"`
	Path   string `json:"path,omitempty"`
	Value  any    `json:"value,omitzero"`
}

// TestCommits returns a run as the commits of a test that passes. The list is empty, and not nil, if there is no run.
func TestCommits(run history.Run) []TestCommit {
	commits, before := []TestCommit{}, run.From
	for _, move := range run.Moves {
		c := TestCommit{Post: map[string]any{}}
		for _, action := range move.Body {
			c.Body = append(c.Body, TestAction(action))
			if action.Is("post") {
				c.Post[action.Path] = action.Value
			}
		}
		if len(c.Post) == len(c.Body) {
			c.Body = nil
		} else {
			c.Post = nil
		}
		c.SignedBy, c.Signers = signersOf(run, before, move)
		for _, evidence := range move.Evidence {
			c.Evidence = append(c.Evidence, evidence.Atom())
		}
		if move.Refusal != nil {
			c.Expect = "refused"
		}
		commits = append(commits, c)
		before = move.After
	}
	return commits
}

// Edges returns the edges that a run takes on the model that it begins with.
func Edges(run history.Run) []int {
	edges := []int{}
	for _, move := range run.Moves {
		if move.Refusal == nil && move.After.Model == run.From.Model {
			edges = append(edges, move.After.Edges...)
		}
	}
	return edges
}
