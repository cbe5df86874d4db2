package report

import (
	"cmp"
	"slices"

	"github.com/synthls/synthls/internal/base/markdown"
	"github.com/synthls/synthls/internal/base/text"
)

// testTable is the table of candidates for a run that judged each test.
func (p *page) testTable(results []CandidateResult) {
	p.line("## Candidates\n")
	p.header("Candidate", "Result", "Fixes", "Breaks", "Not run", "Files", "Bytes")
	for _, result := range results {
		place := string(result.Place)
		if result.Place == Won || result.Place == Picked {
			place = "**" + place + "**"
		}
		p.row(append([]string{names(result.State), place}, result.State.TestFigures()...)...)
	}
	p.line("\nThe tests are counted against those of `unchanged`. Files and bytes leave out changes to tests.\n")
}

func (p *page) header(cells ...string) {
	p.row(cells...)
	p.row(slices.Repeat([]string{"---"}, len(cells))...)
}

// tellingTests shows the tests that told the candidates apart, and what each printed as it failed.
func (p *page) tellingTests(results []CandidateResult) {
	if len(p.Tests.Telling) == 0 {
		return
	}
	results = slices.DeleteFunc(slices.Clone(results), func(result CandidateResult) bool { return result.State.Tests == nil })
	header := []string{"Test", "From"}
	for _, result := range results {
		header = append(header, names(result.State))
	}
	p.line("## Tests that told the candidates apart\n")
	p.header(header...)
	for _, test := range p.Tests.Telling {
		cells := []string{p.title(test), "the workspace"}
		if test.From != "" {
			cells[1] = markdown.Code(test.From)
		}
		for _, result := range results {
			cells = append(cells, cmp.Or(test.Outcomes[result.State.Name()], "not tried"))
		}
		p.row(cells...)
	}
	p.line("")
	for _, test := range p.Tests.Telling {
		var outputs []string
		printedBy := map[string]string{}
		for _, result := range results {
			if output := test.Output[result.State.Name()]; printedBy[output] != "" {
				printedBy[output] += ", " + names(result.State)
			} else if output != "" {
				outputs, printedBy[output] = append(outputs, output), names(result.State)
			}
		}
		for _, output := range outputs {
			p.line("%s failed with %s:\n", p.title(test), printedBy[output])
			p.line("%s", markdown.Fence("text", output))
		}
	}
}

func (p *page) title(test TellingTest) string {
	title := markdown.Code(text.Visible(test.Name))
	if test.Suite != "" {
		title += " in " + markdown.Code(text.Visible(test.Suite))
	}
	if len(p.Scenarios) > 1 {
		title += ", scenario " + markdown.Code(test.Scenario)
	}
	return title
}
