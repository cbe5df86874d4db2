package project

import (
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/syntax"
)

// Text is one version of a file's content. Its copies share what is worked out from it, so a source that returns the
// same Text again saves that work.
type Text struct {
	Content string
	// Marked says that the saved file begins with a byte order mark, which Content lacks, as an editor's buffer does.
	Marked bool

	derived *derived
}

type derived struct {
	parse func() (*syntax.File, []diag.Diagnostic)
	lines func() *text.Lines
	// These are the last files that were made of the text.
	parsed, plain atomic.Pointer[File]
}

// NewText returns the text of a buffer.
func NewText(content string) Text {
	return Text{Content: content, derived: &derived{
		parse: sync.OnceValues(func() (*syntax.File, []diag.Diagnostic) { return syntax.Parse(content) }),
		lines: sync.OnceValue(func() *text.Lines { return text.NewLines(content) }),
	}}
}

// SavedText returns the text of a file with these bytes.
func SavedText(saved string) Text {
	content, marked := strings.CutPrefix(saved, text.BOM)
	t := NewText(content)
	t.Marked = marked
	return t
}

// Saved returns the bytes that the text has, or would have, on disk.
func (t Text) Saved() string {
	if t.Marked && !strings.HasPrefix(t.Content, text.BOM) {
		return text.BOM + t.Content
	}
	return t.Content
}

// Parse returns what syntax.Parse does. All callers share that, so none may change it.
func (t Text) Parse() (*syntax.File, []diag.Diagnostic) { return t.derived.parse() }

// Lines returns the line index.
func (t Text) Lines() *text.Lines { return t.derived.lines() }

// Identity says which file a text is.
type Identity struct {
	Name string // as messages show it
	Path string // as its source, and findings in other files, refer to it
	Stem string // what it pairs by: its path below rules/ or model/, in lower case and without the extension
	// PostedAs is the path under which `modal commit --all` posts it, or "" if that command does not look at it.
	PostedAs string
}

// IsInRules reports whether the file lies in a contract's rules/, where `modal commit --all` takes it for a rule.
func (i Identity) IsInRules() bool {
	return strings.HasPrefix(i.PostedAs, "/rules/") && IsModality(i.PostedAs)
}

// File is one text of a contract. It never changes, so contracts may share it.
type File struct {
	Identity
	Text
	// Tree is empty for a file that is not Modality text, such as a test file.
	Tree *syntax.File
	// Errors are those that the text has on its own, whatever the rest of the contract says.
	Errors []diag.Diagnostic
	// Unread is why the text could not be had. It is then empty.
	Unread error
	// Logged is set for a text that is only in the commit log. It has no Path.
	Logged *history.Posted
	// Offline says that it is written for Modality's offline prover, and so gets no verdict.
	Offline bool
}

// Parse reads Modality text.
func Parse(identity Identity, content string) *File { return NewFile(identity, NewText(content)) }

// NewFile is Parse for a text that may have been parsed already.
func NewFile(identity Identity, t Text) *File {
	return t.asFile(&t.derived.parsed, identity, func(file *File) {
		tree, findings := t.Parse()
		file.Tree = tree
		file.Errors = offlineDialect(file, findings)
		file.Offline = file.Errors != nil
		if !file.Offline {
			file.Errors = slices.Concat(findings, check.ValidateFormulas(tree))
		}
	})
}

var noTree, _ = syntax.Parse("")

// Plain returns a file that is not Modality text.
func Plain(identity Identity, t Text) *File {
	return t.asFile(&t.derived.plain, identity, func(file *File) { file.Tree = noTree })
}

// asFile returns the same File for as long as the text and its identity stay the same, which is how an analysis knows
// that it need not look again.
func (t Text) asFile(kept *atomic.Pointer[File], identity Identity, fill func(*File)) *File {
	last := kept.Load()
	if last != nil && last.Identity == identity && last.Marked == t.Marked {
		return last
	}
	file := &File{Identity: identity, Text: t}
	fill(file)
	if !kept.CompareAndSwap(last, file) {
		return t.asFile(kept, identity, fill)
	}
	return file
}

// Named returns the file with another name for messages.
func (f *File) Named(name string) *File {
	named := *f
	named.Name = name
	return &named
}

// Edited returns a later version of a Modality file.
func (f *File) Edited(content string) *File {
	t := NewText(content)
	t.Marked = f.Marked
	return NewFile(f.Identity, t)
}

// BaseName returns the file's name without its folder and extension.
func (f *File) BaseName() string {
	name := path.Base(f.Name)
	return strings.TrimSuffix(name, path.Ext(name))
}

// Place returns "name:line:column" for an offset.
func (f *File) Place(offset int) string {
	line, column := f.Lines().Position(offset)
	return fmt.Sprintf("%s:%d:%d", f.Name, line, column)
}

// Refusal returns the file's errors, a line for each, or nil if it has none.
func (f *File) Refusal() error {
	refusals := []error{f.Unread}
	for _, finding := range f.Errors {
		if finding.Severity == diag.Error {
			refusals = append(refusals, fmt.Errorf("%s: error: %s [%s]", f.Place(finding.Range.Start), finding.Message, finding.Code))
		}
	}
	return errors.Join(refusals...)
}

// Models returns the file's own models or, if it is nothing but contract blocks, theirs.
func (f *File) Models() []*syntax.Model {
	switch {
	case f.Offline:
		return nil
	case f.Logged != nil: // of a posted text, only the first governs
		return f.Tree.Models[:min(len(f.Tree.Models), 1)]
	case len(f.Tree.Models)+len(f.Tree.Formulas) > 0:
		return f.Tree.Models
	}
	return f.Tree.AllModels()
}

// Formulas returns those that get a verdict.
func (f *File) Formulas() []*syntax.Formula {
	if f.Offline {
		return nil
	}
	return f.Tree.Formulas
}

// IsQuery reports whether one of the file's formulas only asks about its model. The validator takes every formula of a
// posted rule for a rule.
func (f *File) IsQuery(formula *syntax.Formula) bool {
	return f.Logged == nil && check.IsQuery(f.Tree, formula)
}

// HasRules reports whether the file has a formula that is no query.
func (f *File) HasRules() bool {
	return slices.ContainsFunc(f.Formulas(), func(formula *syntax.Formula) bool { return !f.IsQuery(formula) })
}

// Head returns the place for what concerns the whole file: its first model or formula, or else its start.
func (f *File) Head() diag.Range {
	if models := f.Models(); len(models) > 0 {
		return models[0].Head()
	}
	if formulas := f.Formulas(); len(formulas) > 0 {
		return formulas[0].Head()
	}
	return diag.Range{}
}

// Labels yields those of the file's models and rules. It leaves out the labels of queries, which bind nobody.
func (f *File) Labels() iter.Seq[syntax.Label] {
	var lists [][]syntax.Label
	for _, model := range f.Models() {
		lists = append(lists, model.LabelSets...)
	}
	for _, formula := range f.Formulas() {
		if check.IsQuery(f.Tree, formula) {
			continue
		}
		for e := range formula.Expr.All() {
			lists = append(lists, e.Labels)
		}
	}
	return func(yield func(syntax.Label) bool) {
		for _, labels := range lists {
			for _, label := range labels {
				if !yield(label) {
					return
				}
			}
		}
	}
}

const codeOffline = "modality/offline-dialect"

var (
	offlineTerms       = []string{"len", "value", "min", "max", "plus", "minus", "concat"}
	offlineDeclaration = lazy.Regexp(`^(invariant|decreases)\b`)
)

// offlineDialect returns the one finding of a file that is written for Modality's offline prover, or nil.
func offlineDialect(file *File, syntaxErrors []diag.Diagnostic) []diag.Diagnostic {
	finding := func(at diag.Range, word string) []diag.Diagnostic {
		return []diag.Diagnostic{diag.New(diag.Error, codeOffline, at,
			"%s belongs to the dialect of Modality's offline prover, which no network accepts and synthls does not check", word)}
	}
	for _, syntaxError := range syntaxErrors {
		if word := offlineDeclaration().FindString(file.Content[syntaxError.Range.Start:]); word != "" {
			return finding(syntaxError.Range, word)
		}
	}
	for label := range file.Labels() {
		for _, arg := range label.Args {
			if len(arg.Args) > 0 && slices.Contains(offlineTerms, arg.Text) {
				return finding(arg.Range, arg.Text+"(…)")
			}
		}
	}
	return nil
}
