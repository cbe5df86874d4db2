package modality

import (
	"context"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/markdown"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/scenario"
)

// Tests implements feature.Language for the *.test.json files of a contract.
type Tests struct{ feature.Plain }

// Serves wants the format's name too, as other tools also have files that end in .test.json.
func (Tests) Serves(file *workspace.File) bool {
	return project.IsTestFile(file.Path) && strings.Contains(strings.ReplaceAll(file.Text, "\x00", ""), "synthls-tests")
}

// IsTests is Tests.Serves, but also takes every such file that lies in a contract, so that none is passed over for what
// it lacks.
func IsTests(doc feature.Document) bool {
	return Tests{}.Serves(doc.File) || project.IsTestFile(doc.Path) && !LayoutOf(doc.Snapshot, doc.Path).IsEmpty()
}

// TestsOf returns what comes of the tests of a document, and what keeps it from being read as tests.
func TestsOf(ctx context.Context, doc feature.Document) (runs []scenario.Run, faults []diag.Diagnostic) {
	if !isModality(doc.File) && !IsTests(doc) {
		return nil, nil
	}
	if a := analysisOf(ctx, doc); a != nil {
		return a.Runs(ctx, a.file), a.TestErrors(a.file)
	}
	return nil, nil
}

// runsOf returns what comes of the tests of a *.test.json or .modality file.
func runsOf(ctx context.Context, doc feature.Document) []scenario.Run {
	if a := analysisOf(ctx, doc); a != nil {
		return a.Runs(ctx, a.file)
	}
	return nil
}

// Diagnostics reports what is wrong with the file, and each commit that does not end as expected.
func (Tests) Diagnostics(ctx context.Context, doc feature.Document) []diag.Diagnostic {
	return findingsOf(ctx, analysis.WhileTyping, doc)
}

// SlowDiagnostics reports the findings that need a search.
func (Tests) SlowDiagnostics(ctx context.Context, doc feature.Document) []diag.Diagnostic {
	return findingsOf(ctx, analysis.AfterPause, doc)
}

// Lenses say of each test whether it passes.
func (Tests) Lenses(ctx context.Context, doc feature.Document) (lenses []feature.Lens) {
	for _, run := range runsOf(ctx, doc) {
		title := "✗ does not pass"
		switch {
		case run.Passed:
			title = "✓ passes"
		case run.Undecided:
			title = "? undecided"
		}
		lenses = append(lenses, feature.Lens{Range: run.Range, Title: title})
	}
	return lenses
}

// Hints give the verdict on each commit, with the cause of a refusal as a tooltip.
func (Tests) Hints(ctx context.Context, doc feature.Document) (hints []feature.Hint) {
	for _, run := range runsOf(ctx, doc) {
		accepted := "accepted: "
		if run.Unreached != "" {
			accepted = "the model alone allows it: "
		}
		for _, step := range run.Commits {
			hint := feature.Hint{Offset: step.Range.End, Label: "refused", Tooltip: step.Cause}
			if step.Accepted {
				hint.Label = strings.TrimSuffix(accepted+strings.Join(step.States, " or "), ": ")
			}
			hints = append(hints, hint)
		}
	}
	return hints
}

// Hover explains the verdict on the commit under the cursor.
func (Tests) Hover(ctx context.Context, doc feature.Document, offset int) *feature.Hover {
	for _, run := range runsOf(ctx, doc) {
		for _, step := range run.Commits {
			if step.Range.Touches(offset) && !step.Accepted {
				return newHover(step.Range, []string{"**Refused**: " + markdown.Message(step.Cause)})
			}
		}
	}
	return nil
}
