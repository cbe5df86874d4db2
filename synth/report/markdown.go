package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/markdown"
	"github.com/synthls/synthls/internal/base/shell"
	"github.com/synthls/synthls/internal/measure"
	"github.com/synthls/synthls/synth/spec"
)

// MarkdownPath returns where the report for people lies: beside the one for programs.
func (r *Report) MarkdownPath() string { return filepath.Join(filepath.Dir(r.ReportPath), "report.md") }

// Markdown returns the report for people.
func (r *Report) Markdown() string { return r.markdown(false) }

// EditorMarkdown is Markdown for a reader in an editor, who has no use for the steps of the command line.
func (r *Report) EditorMarkdown() string { return r.markdown(true) }

func (r *Report) markdown(inEditor bool) string {
	page := &page{Report: r, inEditor: inEditor}
	page.line("# Synthesis report: %s\n", markdown.Code(r.SpecID))
	page.line("**%s.** %s\n", r.Disposition, markdown.Text(r.Summary()))
	page.nextStep()
	page.otherChoices()
	if len(r.Warnings) > 0 {
		page.line("## Warnings\n")
		for _, warning := range r.Warnings {
			page.line("- Note: %s", markdown.Text(warning))
		}
		page.line("")
	}
	if results := r.Results(); len(results) > 0 {
		if r.Tests != nil {
			page.testTable(results)
		} else {
			page.table(results)
		}
		page.line("## Why\n")
		for _, result := range results {
			page.line("- %s (%s): %s.", names(result.State), result.Place, markdown.Text(result.Why))
		}
		page.line("")
		if r.Tests != nil {
			page.tellingTests(results)
		}
		for _, result := range results {
			page.evidence(result.State)
		}
	}
	page.provenance()
	return page.text.String()
}

type page struct {
	*Report
	inEditor bool
	text     strings.Builder
}

func (p *page) line(format string, args ...any) { fmt.Fprintf(&p.text, format+"\n", args...) }

func (p *page) row(cells ...string) {
	for _, cell := range cells {
		p.text.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
	}
	p.line("|")
}

func names(s *State) string {
	var spans []string
	for _, candidate := range s.Candidates {
		spans = append(spans, markdown.Code(candidate))
	}
	return strings.Join(spans, " = ")
}

func (p *page) nextStep() {
	switch {
	case p.Disposition == CandidateReady:
		p.howToApply()
		if p.Merge != "" {
			p.line("To keep its commits and their authors, run %s instead.\n", markdown.Code(p.Merge))
		}
	case p.ProposalID != "":
		p.line("The worker's changes are held for inspection as proposal %s.\n", markdown.Code(p.ProposalID))
	case len(p.Tied) > 0 && p.Origin != OriginCompare && p.inEditor:
		p.line("Add a check that tells them apart, or choose one and run it alone, with the lens above it.\n")
	case len(p.Tied) > 0 && p.Origin != OriginCompare:
		p.line("Add a check that tells them apart, or choose one and run it alone, with `--candidate ID`.\n")
	}
}

func (p *page) howToApply() {
	if p.inEditor {
		p.line("No file has changed. Read the diff of proposal %s, and then accept and apply it.\n", markdown.Code(p.ProposalID))
		return
	}
	p.line("No file has changed. Apply the proposal with:\n")
	p.line("%s", markdown.Fence("sh", fmt.Sprintf("synthls workstream proposals diff %s\n"+
		"synthls workstream proposals accept %[1]s\nsynthls workstream proposals apply %[1]s", p.ProposalID)))
}

func (p *page) otherChoices() {
	var others []string
	for _, choice := range p.Choices {
		if choice.Candidate != p.Selected {
			others = append(others, markdown.Code(choice.Candidate))
		}
	}
	step := "`synthls synthesize pick CANDIDATE`"
	if p.inEditor {
		step = "Picking another branch"
	}
	if len(others) > 0 {
		p.line("%s makes a proposal of %s, with no new run.\n", step, english.Series(others, "or"))
	}
}

func (p *page) table(results []CandidateResult) {
	p.line("## Candidates\n")
	header := []string{"Candidate", "Result"}
	for _, scenario := range p.Scenarios {
		header = append(header, markdown.Code(scenario))
	}
	header = append(header, "Worst loss", "Total loss", "Changed paths", "Changed bytes")
	p.header(header...)
	for _, result := range results {
		s := result.State
		cells := []string{names(s), string(result.Place)}
		if result.Place == Won {
			cells[1] = "**won**"
		}
		if len(s.ChangedTests) > 0 {
			cells[1] += ", changes tests"
		}
		for _, scenario := range p.Scenarios {
			cells = append(cells, scenarioCell(s, scenario))
		}
		p.row(append(cells, s.Figures()...)...)
	}
	p.line("\nEach scenario shows its loss and the checks that did not pass. Eligible candidates are ordered by the last")
	p.line("four columns, from left to right.\n")
}

func scenarioCell(s *State, scenario string) string {
	if len(s.Evidence) == 0 && !s.Complete {
		return "not run"
	}
	loss := s.Losses[scenario].String()
	var notes []string
	for _, evidence := range s.Evidence {
		if evidence.Scenario != scenario || evidence.Outcome == Passed {
			continue
		}
		if evidence.Outcome == Unknown {
			loss = "unknown"
		}
		notes = append(notes, markdown.Code(evidence.Check)+" "+string(evidence.Outcome)+withTests(evidence))
	}
	if len(notes) == 0 {
		return loss
	}
	return fmt.Sprintf("%s (%s)", loss, strings.Join(notes, ", "))
}

// evidence shows all that did not pass, but for checks that a canceled run never started.
func (p *page) evidence(s *State) {
	validations := slices.DeleteFunc(slices.Clone(s.Validations), func(v Validation) bool { return v.Outcome == Passed })
	checks := slices.DeleteFunc(slices.Clone(s.Evidence), func(e Evidence) bool {
		shownAbove := e.PerTest && e.Outcome == Failed && (s.Eligible || s.Tests.NotRun.Count == 0) && len(p.Tests.Telling) > 0
		return e.Outcome == Passed || shownAbove || e.Cause == measure.Canceled && e.Output == ""
	})
	if len(validations)+len(checks) == 0 {
		return
	}
	p.line("## What did not pass for %s\n", names(s))
	for _, validation := range validations {
		p.line("Validator %s: %s.\n", markdown.Code(validation.Validator), validation.Outcome)
		p.line("%s", markdown.Fence("text", strings.Join(validation.Findings, "\n")))
	}
	for _, evidence := range checks {
		p.line("Check %s in %s%s: %s.\n", markdown.Code(evidence.Check), markdown.Code(evidence.Scenario), withTests(evidence),
			describe(evidence))
		if evidence.Output != "" {
			p.line("%s", markdown.Fence("text", evidence.Output))
		}
	}
}

func withTests(evidence Evidence) string {
	if evidence.OwnTests {
		return " with its own tests"
	}
	return ""
}

func describe(evidence Evidence) string {
	switch {
	case evidence.Outcome == Unknown:
		return fmt.Sprintf("unknown (%s)", markdown.Text(evidence.Detail))
	case evidence.PerTest:
		return fmt.Sprintf("failed, with exit status %d", *evidence.ExitStatus)
	case evidence.Required:
		return fmt.Sprintf("required, and failed with exit status %d", *evidence.ExitStatus)
	}
	return fmt.Sprintf("failed with exit status %d, for a loss of %s", *evidence.ExitStatus, evidence.Loss)
}

func (p *page) provenance() {
	p.line("## What was measured\n")
	p.line("Still unknown: %s. A selection is not the verification of the parent goal.\n", p.Unknown)
	constraints := spec.ConstraintSource{}
	if p.ConstraintSource != nil {
		constraints = *p.ConstraintSource
	}
	for _, fact := range [][2]string{
		{"Contract", p.ContractRef},
		{"Narrowed to", p.NarrowedTo},
		{"Producer", p.Producer},
		{"Revision of", p.RevisionOf},
		{"Constraints from", constraints.ID},
		{"Constraints version", constraints.Version},
		{"Source", english.Some(p.SourcePaths)},
		{"Oracles", english.Some(p.OraclePaths)},
		{"Tests", english.Some(p.TestPaths)},
		{"Tests from", p.TestsFrom},
		{"Setup", shell.Join(p.Setup)},
		{"Test runners", strings.Join(cmp.Or(p.Tests, &Tests{}).Runners, ", ")},
		{"Seen by checks, but not measured", english.Some(p.NotMeasured)},
		{"Isolation", string(p.Isolation)},
		{"Means of isolation", p.IsolationMeans},
		{"Why there were no namespaces", p.IsolationReason},
		{"Resource profile", p.Resources.Profile},
		{"Backend", p.Backend},
		{"Spec digest", p.SpecDigest},
		{"Source digest", p.SourceDigest},
	} {
		if fact[1] != "" {
			p.line("- %s: %s", fact[0], markdown.Code(fact[1]))
		}
	}
	p.line("- Every figure and output: %s", markdown.Link("report.json", "report.json"))
}
