package modality

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/ide/specs"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/scenario"
	"github.com/synthls/synthls/schema/jsondoc"
)

const newTests = `{
  "schema": "synthls-tests/v1",
  "tests": [
    {"id": "|a-stranger-is-refused|", "commits": [
      {"post": {"|/note.text|": "hello"}, "signers": ["a stranger"], "expect": "|refused|"}
    ]}
  ]
}`

// Complete offers a template in an empty file, and then the format's keys and the contract's paths, actions and rules.
func (Tests) Complete(ctx context.Context, doc feature.Document, offset int) []feature.Completion {
	format := specs.Foreign{
		Format: jsondoc.Tests,
		Whole:  feature.Completion{Label: "tests", Kind: feature.Template, Detail: "a new file of tests", Text: newTests},
		Names: func(field string, onKey bool) []feature.Completion {
			if a := analysisOf(ctx, doc); a != nil && onKey == (field == "tests.commits.post") {
				return a.namesFor(field)
			}
			return nil
		},
	}
	return format.Complete(doc, offset)
}

func (a *analysed) namesFor(field string) (offers []feature.Completion) {
	var names []string
	kind := feature.Path
	switch field {
	case "tests.commits.signed_by", "tests.can.signed_by", "tests.never.signed_by":
		names = slices.DeleteFunc(a.paths(), func(name string) bool { return path.Ext(name) != ".id" })
	case "tests.commits.post", "tests.commits.body.path":
		names = a.paths()
	case "tests.commits.do":
		names, kind = a.actions(func(name string) string { return name }), feature.Event
	case "tests.commits.body.method":
		names, kind = a.actions(strings.ToLower), feature.Event
	case "tests.can.goal", "tests.never.goal":
		names, kind = a.actions(func(name string) string { return "+" + name }), feature.Event
	case "tests.commits.refused_by":
		names, kind = a.RuleNames(), feature.Type
	}
	for _, name := range names {
		offers = append(offers, feature.Completion{Label: name, Kind: kind})
	}
	return offers
}

// paths returns those that hold a value or that a label names, with a slash after each folder.
func (a *analysed) paths() []string {
	found := map[string]bool{}
	for _, name := range a.Data().Paths() {
		found[name] = true
	}
	for _, file := range a.Files() {
		for label := range file.Labels() {
			for _, arg := range label.Args {
				name, _, hasVariable := strings.Cut(arg.Text, "$")
				if hasVariable || path.Ext(name) == "" {
					name = strings.TrimRight(name, "/!") + "/"
				}
				if strings.HasPrefix(arg.Text, "/") {
					found[name] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// actions returns those that a sketch makes up, and then the commit methods.
func (a *analysed) actions(spelt func(string) string) (names []string) {
	for _, file := range a.Files() {
		for label := range file.Labels() {
			if project.IsMadeUp(label) {
				names = append(names, spelt(label.Name.Text))
			}
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for entry := range predicate.All() {
		if entry.Method {
			names = append(names, spelt(entry.Name))
		}
	}
	return names
}

// Drafts returns the tests of a document to which a commit can be added.
func Drafts(doc feature.Document) []scenario.Draft {
	if !IsTests(doc) {
		return nil
	}
	return scenario.Drafts(specs.Parse(doc.File))
}

// NextCommit is a move that a test can go on with.
type NextCommit struct {
	Title string
	// Edit adds it to the test. It is nil if no commit shows the move.
	Edit *diag.Edit
}

// NextCommits lists the moves from where a test has got to. One that is blocked is added as a commit that must be refused.
func NextCommits(ctx context.Context, doc feature.Document, draft scenario.Draft) (next analysis.Next, commits []NextCommit, err error) {
	test, err := draft.Test()
	a := analysisOf(ctx, doc)
	if err != nil || a == nil {
		return next, nil, errors.Join(err, ctx.Err())
	}
	next, err = a.NextAfter(ctx, test)
	for _, move := range next.Moves {
		c := NextCommit{Title: move.Move + ": " + move.Verdict()}
		if move.From != move.To {
			c.Title += " (to " + move.To + ")"
		}
		if len(move.Commits) == 1 {
			c.Edit = new(draft.With(move.Commits[0]))
		}
		commits = append(commits, c)
	}
	return next, commits, err
}
