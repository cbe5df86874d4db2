package modality

import (
	"context"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/modality/analysis"
)

func findingsOf(ctx context.Context, stage analysis.Stage, doc feature.Document) []diag.Diagnostic {
	if a := analysisOf(ctx, doc); a != nil {
		return a.Findings(ctx, stage, a.file)
	}
	return nil
}

// Diagnostics reports what the analysis of the document's contract finds in it, and stale bundles.
func (*Language) Diagnostics(ctx context.Context, doc feature.Document) []diag.Diagnostic {
	findings := append(findingsOf(ctx, analysis.WhileTyping, doc), StaleBundle(doc)...)
	diag.Sort(findings)
	return findings
}

// SlowDiagnostics reports the findings that need a search.
func (*Language) SlowDiagnostics(ctx context.Context, doc feature.Document) []diag.Diagnostic {
	return findingsOf(ctx, analysis.AfterPause, doc)
}

// Remarks returns what a report says of a document beyond its diagnostics.
func Remarks(ctx context.Context, doc feature.Document) []diag.Diagnostic {
	if !isModality(doc.File) && !IsTests(doc) {
		return nil
	}
	return findingsOf(ctx, analysis.InReports, doc)
}

// IsFailure reports whether a finding is that of a rule which fails.
func IsFailure(finding diag.Diagnostic) bool { return finding.Code == analysis.CodeViolated }

// RepairTitle is that of the fix which mends the whole model.
const RepairTitle = "Repair the model"

// WithFixes settles the fixes of the failed rules among findings. It drops those that would break the log or a test, and
// puts a repair of the whole model first, if there is one. That takes a search, so it is for the findings at the cursor,
// when fixes are asked for.
func WithFixes(ctx context.Context, doc feature.Document, findings []diag.Diagnostic) []diag.Diagnostic {
	if !slices.ContainsFunc(findings, IsFailure) {
		return findings
	}
	a := analysisOf(ctx, doc)
	if a == nil {
		return nil
	}
	findings = a.Vet(ctx, a.file, findings)
	repairs, err := a.Repairs(ctx)
	if err != nil || repairs == nil {
		return findings
	}
	fix := diag.Fix{Title: RepairTitle}
	for _, repair := range repairs {
		for _, edit := range repair.Edits() {
			if repair.File != a.file {
				edit.Path = repair.File.Path
			}
			fix.Edits = append(fix.Edits, edit)
		}
	}
	for i, finding := range findings {
		if IsFailure(finding) {
			findings[i].Fixes = slices.Concat([]diag.Fix{fix}, finding.Fixes)
		}
	}
	return findings
}
