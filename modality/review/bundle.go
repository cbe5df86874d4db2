package review

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/synthls/synthls/internal/markdown"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/source"
	"github.com/synthls/synthls/modality/syntax"
)

// Bundle returns the review as a Markdown page. The same review always gives the same page.
func (r *Review) Bundle(ctx context.Context) (string, error) {
	b := newBundle(r)
	b.WriteString("# " + title + "\n")
	b.paragraph("%s", b.headline())
	modelHeading := "Witness Model"
	if r.Outcome == Failed || r.Outcome == Undecided {
		modelHeading = "Candidate Witness Model"
	}
	for _, section := range []struct {
		heading string
		write   func()
	}{
		{"Original Source", b.originalSource},
		{"Rule File", b.ruleFiles},
		{"Extracted Facts", b.extractedFacts},
		{"Source Clause Trace", b.clauseTrace},
		{"Source Facts", b.sourceFacts},
		{"Source Assumptions", b.sourceAssumptions},
		{"Review Checklist", b.checklist},
		{"Extracted Formulas", b.extractedFormulas},
		{"Parser Result", b.parserResult},
		{"Formula Lint", func() { b.lints(ctx) }},
		{"Verifier Result", b.verifierResult},
		{modelHeading, b.witnessModel},
		{"Assumptions", b.assumptions},
		{"Known Gaps", b.knownGaps},
	} {
		b.paragraph("## %s", section.heading)
		section.write()
	}
	b.WriteString("\n---\n\n")
	return bundleSeal.apply(b.String()), ctx.Err()
}

// bundle is a page being written, with what several of its sections need.
type bundle struct {
	page
	*Review
	notes   []notes
	trace   source.Trace
	results map[*syntax.Formula][]Result
}

// notes are the structured lines of one file.
type notes struct {
	*source.Document
	file *File
}

func newBundle(r *Review) *bundle {
	b := &bundle{Review: r, results: map[*syntax.Formula][]Result{}}
	if r.source != nil {
		b.notes = append(b.notes, notes{source.Parse(r.source.Text), r.source})
	}
	for _, file := range b.authored() {
		comments := source.ParseContract(file.tree)
		b.trace.Add(file.tree, comments)
		b.notes = append(b.notes, notes{comments, file.File})
	}
	for _, result := range r.Results {
		b.results[result.Formula] = append(b.results[result.Formula], result)
	}
	return b
}

// authored returns the Modality files that people wrote. Rule files come first, as clauses count from them.
func (b *bundle) authored() []*contract {
	files := slices.DeleteFunc(slices.Clone(b.rules), func(c *contract) bool { return c == b.model })
	if !b.synthesized {
		files = append(files, b.model)
	}
	return files
}

func (b *bundle) headline() string {
	subject := "The model"
	if b.synthesized {
		subject = "The witness"
	}
	const caveat = " That says nothing of whether the rules capture what was meant: compare each clause with its formula."
	switch {
	case b.Outcome == NotRun:
		return "**A witness was found, but not verified.** Run again with `--verify` before relying on it."
	case b.Outcome == Undecided:
		return "**Undecided: nothing is proved or refuted.** This is not a contract approval. See Verifier Result."
	case b.Outcome == Failed && b.synthesized:
		return "**The search found no witness for these rules.** This is not a contract approval. See Verifier Result."
	case b.Outcome == Failed:
		return "**The model breaks its rules.** This is not a contract approval. See Verifier Result for each counterexample."
	case b.at != "":
		subject = "At state " + markdown.Code(b.at) + ", which need not be where it starts, the model"
	}
	if b.has(check.HoldsAfterFirstCommit) {
		return "**" + subject + " satisfies the rules, but some only after the first commit, which they do not bind.**" + caveat
	}
	return "**" + subject + " satisfies every rule.**" + caveat
}

// page builds Markdown. Formats are ours; whatever came from a user goes through package markdown first.
type page struct {
	strings.Builder
	inList bool
}

func (p *page) paragraph(format string, args ...any) {
	p.inList = false
	fmt.Fprintf(p, "\n"+format+"\n", args...)
}

func (p *page) item(format string, args ...any) {
	if !p.inList {
		p.WriteString("\n")
	}
	p.inList = true
	fmt.Fprintf(p, "- "+format+"\n", args...)
}

func (p *page) subitem(format string, args ...any) { fmt.Fprintf(p, "  - "+format+"\n", args...) }

func (p *page) fence(language, content string) {
	p.inList = false
	p.WriteString("\n" + markdown.Fence(language, content))
}

// origin says which file the line numbers after it are in. Read relies on its form.
func (p *page) origin(file *File) { p.paragraph("From %s:", file.mention()) }

// imitation finds the lines that a script, searching the page without parsing it, could take for results.
var imitation = regexp.MustCompile(`(?i)verifier result:|- status: .*--verify|(?:flagged|preserved(?: count)?|present|captured): *(?:\d|yes|no)`)

// quote records a file and shows its text. Read relies on the form of the record.
func (p *page) quote(role Role, file *File, language string) {
	content := plain(file.Text)
	if file.Link == "" {
		p.item("In no file; SHA-256 `%s`", Digest(content))
	} else {
		p.item("%s: %s, SHA-256 `%s`", role, file.mention(), Digest(content))
	}
	var imitations []string
	for index, line := range strings.Split(content, "\n") {
		if strings.Contains(line, ":") && imitation.MatchString(line) {
			imitations = append(imitations, strconv.Itoa(index+1))
		}
	}
	if imitations != nil {
		p.item("**Take care:** this text imitates the bundle's own lines (at %s). It is quoted, and no result.",
			series(abridged(imitations), "and"))
	}
	p.fence(language, content)
}
