package modality

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/source"
	"github.com/synthls/synthls/modality/syntax"
)

// This file ties clauses to formulas. Its documents may be .modality files or source texts.

func isModality(file *workspace.File) bool { return New().Serves(file) }

// SourceLines returns the clauses, facts and assumptions of a source text, or of a .modality file's comments.
var SourceLines = workspace.Derive(func(file *workspace.File) *source.Document {
	if isModality(file) {
		return source.ParseContract(Parse(file))
	}
	return source.Parse(file.Text)
})

var traceOf = workspace.Derive(func(rules *workspace.File) *source.Trace {
	var trace source.Trace
	trace.Add(Parse(rules), SourceLines(rules))
	return &trace
})

// tracedFile returns the file that has the formulas of the document's clauses, or nil.
func tracedFile(doc feature.Document) *workspace.File {
	if isModality(doc.File) {
		return doc.File
	}
	for _, path := range RuleFilesOf(doc) {
		if file, err := doc.Snapshot.File(path); err == nil {
			return file
		}
	}
	return nil
}

// sourceFileOf returns the source text of a rule file, or nil.
func sourceFileOf(doc feature.Document) *workspace.File {
	path := LayoutOf(doc.Snapshot, doc.Path).SourceOf(doc.Path)
	if path == "" {
		return nil
	}
	file, _ := doc.Snapshot.File(path) // one that cannot be read says so when it is checked itself
	return file
}

// UntracedClauses warns of the clauses of a source text that its rule file has no formula for. It is silent while a
// syntax error may be hiding one.
func UntracedClauses(doc feature.Document) []diag.Diagnostic {
	rules := tracedFile(doc)
	if rules == nil || diag.HasErrors(syntaxFindings(rules)) {
		return nil
	}
	findings := traceOf(rules).Untraced(SourceLines(doc.File))
	for i := range findings {
		findings[i].Related = []diag.Related{{Path: rules.Path, Message: "the rules of this text"}}
	}
	return findings
}

// UntracedSharedClauses is UntracedClauses for a text that pairs with no file. It counts formulas as the contract's bundle does.
func UntracedSharedClauses(doc feature.Document) []diag.Diagnostic {
	contract := WholeContractOf(doc)
	isDocument := func(file *project.File) bool { return file.Path == doc.Path }
	if contract == nil || tracedFile(doc) != nil || !slices.ContainsFunc(contract.Shared, isDocument) || contract.Refusal() != nil {
		return nil
	}
	var trace source.Trace
	for _, file := range slices.Concat(contract.RuleFiles, contract.ModelFiles) {
		trace.Add(file.Tree, source.ParseContract(file.Tree))
	}
	return trace.Untraced(SourceLines(doc.File))
}

// ClauseHints shows after each clause of a source text the verdicts of its formulas.
func ClauseHints(ctx context.Context, doc feature.Document) []feature.Hint {
	rules := tracedFile(doc)
	if rules == nil {
		return nil
	}
	a := analysisOf(ctx, feature.Document{File: rules, Snapshot: doc.Snapshot})
	var hints []feature.Hint
	for _, clause := range SourceLines(doc.File).Clauses {
		for _, formula := range traceOf(rules).Formulas(clause.ID) {
			for _, v := range a.verdictsOf(formula) {
				label := withPlace(v.Rule.Name+" "+verdictWords[v.Verdict], v)
				hints = append(hints, feature.Hint{Offset: clause.Value.End, Label: label, Tooltip: v.Message})
			}
		}
	}
	return hints
}

// Links lead from each clause to its formulas, and back from the "// Fn" comment or, without one, the formula's name.
func (*Language) Links(_ context.Context, doc feature.Document) []feature.Link {
	rules := tracedFile(doc)
	if rules == nil {
		return nil
	}
	if rules == doc.File {
		return linksToClauses(doc)
	}
	var links []feature.Link
	for _, clause := range SourceLines(doc.File).Clauses {
		for _, formula := range traceOf(rules).Formulas(clause.ID) {
			links = append(links, feature.Link{
				Range: clause.Keyword, Path: rules.Path, Offset: formula.Head().Start, Tooltip: "Go to " + formula.Title(),
			})
		}
	}
	return links
}

func linksToClauses(doc feature.Document) []feature.Link {
	text := sourceFileOf(doc)
	if text == nil {
		return nil
	}
	places := map[int][]diag.Range{}
	for _, marker := range SourceLines(doc.File).Markers {
		places[marker.ID] = append(places[marker.ID], marker.Range)
	}
	var links []feature.Link
	for _, clause := range SourceLines(text).Clauses {
		at := places[clause.ID]
		if formulas := traceOf(doc.File).Formulas(clause.ID); at == nil && formulas != nil {
			at = []diag.Range{formulas[0].Head()}
		}
		for _, place := range at {
			links = append(links, feature.Link{
				Range: place, Path: text.Path, Offset: clause.Keyword.Start,
				Tooltip: "Go to " + clause.Name() + " in " + filepath.Base(text.Path),
			})
		}
	}
	return links
}

// clausesOf returns the clauses that a rule file's source text, or else its own comments, have.
func clausesOf(doc feature.Document, wanted func(source.Clause) bool) []source.Clause {
	for _, file := range []*workspace.File{sourceFileOf(doc), doc.File} {
		if file == nil {
			continue
		}
		clauses := slices.DeleteFunc(slices.Clone(SourceLines(file).Clauses), func(c source.Clause) bool { return !wanted(c) })
		if len(clauses) > 0 {
			return clauses
		}
	}
	return nil
}

func clausesOfFormula(doc feature.Document, formula *syntax.Formula) []source.Clause {
	return clausesOf(doc, func(c source.Clause) bool { return slices.Contains(traceOf(doc.File).Formulas(c.ID), formula) })
}
