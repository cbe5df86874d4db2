package modality

import (
	"context"
	"fmt"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/markdown"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/reach"
	"github.com/synthls/synthls/modality/syntax"
)

// FindingRun is the run of a finding in a document.
type FindingRun struct {
	// ID is the finding's code and, after a space, the path that it is about.
	ID      string
	Finding diag.Diagnostic
	Run     history.Run
}

// FindingRuns returns those of a document, which may take a search.
func FindingRuns(ctx context.Context, doc feature.Document) []FindingRun {
	return findingRuns(ctx, doc, func(a *analysed) []analysis.Defeat { return a.Defeats(ctx) })
}

// ShownFindingRuns is FindingRuns, or nil if the search has not finished.
func ShownFindingRuns(ctx context.Context, doc feature.Document) []FindingRun {
	return findingRuns(ctx, doc, (*analysed).KnownDefeats)
}

func findingRuns(ctx context.Context, doc feature.Document, defeats func(*analysed) []analysis.Defeat) (runs []FindingRun) {
	if !isModality(doc.File) {
		return nil
	}
	a := analysisOf(ctx, doc)
	if a == nil || a.StandsAlone { // no tests file would belong to it
		return nil
	}
	for _, d := range defeats(a) {
		if d.File == a.file && d.Accepted == nil && len(d.Run.Moves) > 0 {
			runs = append(runs, FindingRun{strings.TrimSpace(d.Code + " " + d.About), d.Diagnostic, d.Run})
		}
	}
	return runs
}

// withDefeats puts before a hover the run of each finding at an offset. The hover may be nil.
func withDefeats(ctx context.Context, doc feature.Document, offset int, hover *feature.Hover) *feature.Hover {
	a := analysisOf(ctx, doc)
	if a == nil {
		return hover
	}
	var paragraphs []string
	var at diag.Range
	for _, d := range a.KnownDefeats() {
		if d.File == a.file && d.Range.Touches(offset) && d.Code != reach.CodeUndecided {
			at, paragraphs = d.Range, append(paragraphs, aboutDefeat(d)...)
		}
	}
	if hover != nil && paragraphs != nil {
		return newHover(hover.Range, append(paragraphs, "---", hover.Markdown))
	}
	if hover != nil {
		return hover
	}
	return newHover(at, paragraphs)
}

func aboutDefeat(d analysis.Defeat) []string {
	paragraphs := []string{"**" + strings.TrimPrefix(d.Code, "modality/") + "**: " + markdown.Message(d.Claim) + "."}
	var steps []string
	for i, step := range reach.Steps(d.Run) {
		steps = append(steps, fmt.Sprintf("%d. %s, %s", i+1, markdown.Code(step.Does), markdown.Text(step.Signers)))
	}
	if steps != nil {
		paragraphs = append(paragraphs, strings.Join(steps, "\n"))
	}
	if d.Accepted != nil {
		return append(paragraphs, "Accepted, for this reason: "+markdown.Text(d.Accepted.Reason))
	}
	entry := `{"code": ` + commit.Canonical(d.Code)
	if d.About != "" {
		entry += `, "about": ` + commit.Canonical(d.About)
	}
	if d.Signers > 0 {
		entry += fmt.Sprintf(`, "signers": %d`, d.Signers)
	}
	return append(paragraphs, "If you mean it, add "+markdown.Code(entry+`, "reason": "…"}`)+" to `accepted` in a tests file.")
}

// GraphFinding is the run of a finding, for the picture.
type GraphFinding struct {
	Rule    string `json:"rule"` // the code, without "modality/"
	Message string `json:"message"`
	// Edges are those that it takes before it posts a model of its own.
	Edges   []int    `json:"edges"`
	Commits []string `json:"commits"`
	// Minor marks one that is less than a warning, as all of a sketch's are.
	Minor bool `json:"minor,omitempty"`
}

func (a *analysed) graphFindings(ctx context.Context, model *syntax.Model) (findings []GraphFinding) {
	if _, governing, _ := a.Governing(); model != governing {
		return nil
	}
	for _, d := range a.Defeats(ctx) {
		minor := d.Severity != diag.Warning && d.Severity != diag.Error
		if d.Accepted != nil || minor && len(d.Run.Moves) == 0 {
			continue
		}
		shown := GraphFinding{
			Rule: strings.TrimPrefix(d.Code, "modality/"), Message: d.Claim, Minor: minor,
			Edges: reach.Edges(d.Run), Commits: []string{},
		}
		for _, step := range reach.Steps(d.Run) {
			shown.Commits = append(shown.Commits, step.String())
		}
		findings = append(findings, shown)
	}
	return findings
}
