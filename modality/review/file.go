package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/markdown"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/source"
	"github.com/synthls/synthls/modality/syntax/scan"
)

// File is a text that a caller has in hand, or only names.
type File struct {
	Name string // as messages and the bundle show it
	Link string // a slash-separated path from the bundle's folder; empty for a text that is in no file
	Text string
}

func (f File) identity() project.Identity { return project.Identity{Name: f.Name, Path: f.Link} }

func (f File) parse() *project.File { return project.Parse(f.identity(), f.Text) }

// mention names the file in Markdown, as a link if it has one.
func (f File) mention() string {
	if f.Link == "" {
		return markdown.Code(f.Name)
	}
	return markdown.Link(markdown.Code(f.Name), f.Link)
}

func requireUTF8(file *project.File) error {
	for _, finding := range text.CheckEncoding(file.Content, source.CodeEncoding) {
		return fmt.Errorf("%s: error: %s [%s]", file.Place(finding.Range.Start), finding.Message, finding.Code)
	}
	return file.Unread
}

func requireModel(file *project.File) error {
	if err := file.Refusal(); err != nil || len(file.Models()) > 0 {
		return err
	}
	return fmt.Errorf("%s declares no model", file.Name)
}

// cite returns a file of the contract as the bundle shows it.
func (r *Review) cite(file *project.File) File {
	cited := File{Name: file.Name, Text: file.Content}
	if file.Path != "" {
		cited.Link = r.subject.Link(file.Path)
	}
	return cited
}

func (r *Review) mention(file *project.File) string { return r.cite(file).mention() }

func hasFormulas(file *project.File) bool { return len(file.Tree.Formulas) > 0 }

// withFormulas has the rules that are only in the log too.
func (r *Review) withFormulas() []*project.File {
	return slices.DeleteFunc(r.analysis.Files(), func(file *project.File) bool { return !hasFormulas(file) })
}

// withModels returns the model files, and in a whole contract also the rule files that have models of their own.
func withModels(c *project.Contract) []*project.File {
	if c.Chosen {
		return c.ModelFiles
	}
	return slices.DeleteFunc(c.Files(), func(file *project.File) bool { return len(file.Models()) == 0 })
}

// authored returns the Modality files that people wrote. Rule files come first, as clauses count from them.
func (r *Review) authored() []*project.File {
	return slices.Concat(r.subject.Contract.RuleFiles, r.subject.Contract.ModelFiles)
}

// commonSources returns the source texts of all the rules.
func (r *Review) commonSources() []*project.File {
	if r.subject.Source != nil {
		return []*project.File{r.subject.Source}
	}
	return r.subject.Contract.Shared
}

// sourceOf returns the text that one rule file alone was written from, or nil.
func (r *Review) sourceOf(file *project.File) *project.File {
	if r.subject.Source != nil {
		return nil
	}
	return r.subject.Contract.Sources[file.Path]
}

// sources returns the source texts, each once.
func (r *Review) sources() []*project.File {
	texts, seen := slices.Clone(r.commonSources()), map[string]bool{}
	for _, file := range r.subject.Contract.Files() {
		if source := r.sourceOf(file); source != nil && !seen[source.Path] {
			texts, seen[source.Path] = append(texts, source), true
		}
	}
	return texts
}

// maxListed bounds lists that grow with the model and are only there to give an idea.
const maxListed = 12

func abridged(items []string) []string { return english.Abridge(items, maxListed) }

// oneLine returns Modality text without its comments and line breaks.
func oneLine(code string) string {
	var out strings.Builder
	end := 0
	for token := range scan.Tokens(code) {
		if token.Kind == scan.Comment {
			continue
		}
		if token.Range.Start > end && end > 0 {
			out.WriteString(" ")
		}
		out.WriteString(token.Range.In(code))
		end = token.Range.End
	}
	return out.String()
}
