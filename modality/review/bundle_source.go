package review

import (
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/markdown"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/readout"
	"github.com/synthls/synthls/modality/source"
	"github.com/synthls/synthls/modality/syntax"
)

// This file writes the sections about what people said: their text, its clauses, facts and assumptions.

func (b *bundle) originalSource() {
	for _, file := range b.sources() {
		b.quote(SourceFile, b.cite(file), "text")
	}
	if b.sources() == nil {
		b.item("Not supplied. Give the text that the rules were written from with `--source-file` or `--source-text`.")
	}
}

func (b *bundle) clauseTrace() {
	defer b.unreadLines()
	traced := map[*syntax.Formula]bool{}
	seen := map[string]map[string]bool{}
	found := eachLine(b, func(n notes) []source.Clause { return n.Clauses }, func(n notes, clause source.Clause) {
		file := n.file.Name
		b.item("%s source clause: %s", clause.Name(), markdown.Text(clause.Text))
		how := "traced by position, as no `// " + clause.Name() + "` comment marks a formula"
		if n.trace.IsMarked(clause.ID) {
			how = "traced by the `// " + clause.Name() + "` comment"
		}
		formulas := n.trace.Formulas(clause.ID)
		if formulas == nil {
			how = "**warning:** it has no formula, so nothing checks it"
		}
		b.subitem("On line %d; %s.", clause.Number, how)
		if seen[file] == nil {
			seen[file] = map[string]bool{}
		} else if seen[file][clause.Name()] {
			b.subitem("**Warning:** the number %s is repeated.", clause.Name())
		}
		seen[file][clause.Name()] = true
		for _, formula := range formulas {
			traced[formula] = true
			b.subitem("Formula %s%s: %s", b.name(formula), b.verdicts(formula), markdown.Code(formula.Expr.String()))
			b.subitem("It says: %s", readout.Rule(formula.Expr))
		}
	})
	if !found {
		b.item("No source clauses were supplied. A line such as `F1: …` is shown here beside its formula.")
		return
	}
	var untraced []string
	for _, formula := range b.formulas() {
		if !traced[formula] {
			untraced = append(untraced, b.name(formula))
		}
	}
	if untraced != nil {
		b.paragraph("No clause accounts for %s.", english.Series(untraced, "or"))
	}
	b.paragraph("The trace is preserved for review. It is not natural-language extraction: " +
		"only a reader can tell whether a formula says what its clause says.")
}

func (b *bundle) unreadLines() {
	eachLine(b, func(n notes) []source.Range { return n.Unread }, func(n notes, at source.Range) {
		b.item("Warning on line %d: it looks like a clause, a fact or an assumption, and was not read as one.",
			strings.Count(project.Normalized(n.file.Text[:at.End]), "\n"))
	})
}

func (b *bundle) sourceFacts() {
	found := eachLine(b, func(n notes) []source.Fact { return n.Facts }, func(_ notes, fact source.Fact) {
		b.item("Line %d [%s]: %s", fact.Number, fact.Shape, markdown.Code(fact.Text))
		if fact.Shape == source.Malformed {
			b.subitem("Kept for audit, but no evidence until it is fixed. Cause: %s.", markdown.Text(fact.Cause))
		}
	})
	if found {
		b.paragraph("Reviewers supplied these facts. Nothing here infers or proves them.")
	} else {
		b.item("None supplied: no `Source fact:` lines were supplied with the source or the rules.")
	}
}

func (b *bundle) sourceAssumptions() {
	found := eachLine(b, func(n notes) []source.Assumption { return n.Assumptions }, func(_ notes, line source.Assumption) {
		b.item("Line %d [%s]: %s", line.Number, line.Boundary, markdown.Text(line.Text))
	})
	if found {
		b.paragraph("These are outside the proof. They are preserved so that whoever signs accepts them knowingly.")
	} else {
		b.item("None supplied: no `External assumption:` lines were supplied with the source or the rules.")
	}
}

// eachLine writes one kind of note, file by file, and reports whether there was any.
func eachLine[L any](b *bundle, linesOf func(notes) []L, write func(notes, L)) (found bool) {
	for _, n := range b.notes {
		for index, line := range linesOf(n) {
			found = true
			if index == 0 {
				b.origin(n.file)
			}
			write(n, line)
		}
	}
	return found
}

// verdicts returns words such as " holds", or nothing if the verifier did not run.
func (b *bundle) verdicts(formula *syntax.Formula) string {
	var phrases []string
	if b.Outcome == NotRun {
		return ""
	}
	verdicts := b.analysis.RuleOf(formula).Verdicts
	for _, result := range verdicts {
		words := readout.Verdict(result.Verdict)
		if len(verdicts) > 1 {
			words += " on " + markdown.Code(result.Model.Title())
		} else if b.synthesized && b.Witness == "" {
			words += " on the rejected candidate"
		}
		phrases = append(phrases, words)
	}
	if phrases == nil {
		return ""
	}
	return " (" + strings.Join(abridged(phrases), ", ") + ")"
}

// checklist writes the lines that reviewers' scripts search for. Their wording is interface.
func (b *bundle) checklist() {
	var facts, assumptions int
	shapes, boundaries := map[source.Shape]int{}, map[source.Boundary]int{}
	for _, n := range b.notes {
		facts, assumptions = facts+len(n.Facts), assumptions+len(n.Assumptions)
		for _, fact := range n.Facts {
			shapes[fact.Shape]++
		}
		for _, assumption := range n.Assumptions {
			boundaries[assumption.Boundary]++
		}
	}
	hasText := func(file *project.File) bool { return strings.TrimSpace(project.Normalized(file.Content)) != "" }
	yes := map[bool]string{true: "yes", false: "no"}
	b.item("Original source captured: %s", yes[slices.ContainsFunc(b.sources(), hasText)])
	b.item("Source-clause trace present: %s", yes[slices.ContainsFunc(b.notes, func(n notes) bool { return n.Clauses != nil })])
	b.item("Prompt-to-facts trace: not automatic; compare each source clause with its formula yourself")
	b.item("Source facts preserved: %s", yes[facts > 0])
	b.item("Source facts preserved count: %d", facts)
	b.item("Malformed source facts flagged: %d", shapes[source.Malformed])
	b.item("Path-write source facts flagged: %d", shapes[source.PathWrite])
	b.item("External assumptions preserved: %s", yes[assumptions > 0])
	b.item("External assumptions preserved count: %d", assumptions)
	b.item("Commit evidence assumptions flagged: %d", boundaries[source.CommitEvidence])
	b.item("External-world assumptions flagged: %d", boundaries[source.ExternalWorld])
	b.item("Reviewer assumptions flagged: %d", boundaries[source.ReviewerAssumption])
	b.item("Parser-backed formulas: %d", len(b.formulas()))
	b.item("Verifier result: %s", b.Outcome)
	b.item("Assumptions section present: yes")
	b.item("Known gaps section present: yes")
}
