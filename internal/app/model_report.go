package app

import (
	"github.com/synthls/synthls/internal/ide"
	"github.com/synthls/synthls/internal/write"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/review"
)

// ModelReport is what checking or synthesizing a model came to.
type ModelReport struct {
	Results  []ModelResult  `json:"results"`
	Verifier review.Outcome `json:"verifier"`
	Summary  string         `json:"summary"`

	Theory string `json:"theory"`
	// Sketch says why no network could run the contract.
	Sketch string `json:"sketch,omitempty"`
	// Findings has the errors and warnings that are no verdicts.
	Findings []ide.Finding `json:"findings,omitempty"`
	// Tests has each of the contract's tests. Findings say why one does not pass.
	Tests []ModelTest `json:"tests,omitempty"`
	// Conflict names rules of a whole contract that no small model satisfies together.
	Conflict []string `json:"conflict,omitempty"`

	Search  *SearchReport `json:"search,omitempty"`
	Witness string        `json:"witness,omitempty"`

	WitnessPath string        `json:"witness_path,omitempty"`
	BundlePath  string        `json:"bundle_path,omitempty"`
	Write       *write.Result `json:"write,omitempty"`
	// Unsaved lists the inputs that were taken from an editor's buffer and differ from the disk.
	Unsaved []string `json:"unsaved,omitempty"`
}

// ModelResult is the verdict of one formula on one model.
type ModelResult struct {
	Rule    string        `json:"rule"`
	Model   string        `json:"model"`
	Verdict check.Verdict `json:"verdict"`
	States  []string      `json:"states"`
	Trace   []TraceStep   `json:"trace"`
	// These count what States and Trace leave out.
	StatesOmitted int `json:"states_omitted,omitempty"`
	TraceOmitted  int `json:"trace_omitted,omitempty"`
	// Loop is the index of the step from which the trace repeats.
	Loop      *int     `json:"loop,omitempty"`
	Message   string   `json:"message,omitempty"`
	File      string   `json:"file"`
	ModelFile string   `json:"model_file"`
	BindsAt   []string `json:"binds_at"`
	// Note says what a rule that binds later than the next commit leaves free.
	Note string `json:"note,omitempty"`
	// Place is the formula's "path:line:column".
	Place string `json:"place"`
}

// ModelTest says whether one test passed.
type ModelTest struct {
	ID     string `json:"id"`
	Passed bool   `json:"passed"`
}

// TraceStep is one edge of a counterexample.
type TraceStep struct {
	From string `json:"from"`
	To   string `json:"to"`
	Line int    `json:"line"`
	Edge string `json:"edge"`
	Step int    `json:"step"`
	// Place is the edge's "path:line:column".
	Place string `json:"place"`
}

// SearchReport is how a witness search ended.
type SearchReport struct {
	Outcome   string   `json:"outcome"`
	MaxStates int      `json:"max_states"`
	Conflict  []string `json:"conflict,omitempty"`
	Unmet     []string `json:"unmet,omitempty"`
	// Permissive says that the witness allows all that the rules do, but for what Unmet names.
	Permissive bool `json:"permissive,omitempty"`
}

// Succeeded reports whether nothing failed or stayed undecided.
func (r *ModelReport) Succeeded() bool {
	return r.Verifier == review.Passed || r.Verifier == review.NotRun
}

// Announcements returns the lines that tell a person what was written. Scripts search for their wording.
func (r *ModelReport) Announcements() []string {
	if r.Write == nil || r.Write.Staged != "" {
		return nil
	}
	var lines []string
	if r.WitnessPath != "" {
		lines = append(lines, "Witness model written to "+r.WitnessPath)
	}
	switch {
	case r.BundlePath == "":
	case r.Succeeded():
		lines = append(lines, "Synthesis review bundle written to "+r.BundlePath)
	default:
		lines = append(lines, "Synthesis failure review bundle written to "+r.BundlePath)
	}
	return lines
}

func newModelReport(r *review.Review) *ModelReport {
	report := &ModelReport{Results: []ModelResult{}, Verifier: r.Outcome, Summary: r.Summary(), Witness: r.Witness}
	statesLeft := mostStatesListed
	for _, verdict := range r.Results {
		result := newModelResult(verdict, min(statesLeft, mostStatesOfOne))
		report.Results, statesLeft = append(report.Results, result), statesLeft-len(result.States)
	}
	report.Conflict, report.Theory, report.Sketch = analysis.Titles(r.Conflict), r.Theory().String(), r.Sketch()
	for _, found := range r.Findings {
		report.Findings = append(report.Findings, ide.LocateFinding(found.File.Name, found))
	}
	for _, run := range r.Tests {
		report.Tests = append(report.Tests, ModelTest{ID: run.ID, Passed: run.Passed})
	}
	if r.Search == nil {
		return report
	}
	report.Search = &SearchReport{Outcome: r.Search.Outcome.String(), MaxStates: r.Search.MaxStates, Unmet: r.Search.Unmet, Permissive: r.Search.Permissive}
	for _, formula := range r.Search.Conflict {
		report.Search.Conflict = append(report.Search.Conflict, r.Title(formula))
	}
	return report
}

// The limits on the names of states: in one result, and in a report.
const (
	mostStatesOfOne  = 10_000
	mostStatesListed = 200_000
)

func newModelResult(v *analysis.Verdict, mostStates int) ModelResult {
	result := ModelResult{
		Rule: v.Rule.Name, File: v.Rule.File.Name, Model: v.Model.Title(), ModelFile: v.ModelFile.Name, Verdict: v.Verdict,
		Message: v.Explanation(), BindsAt: []string{}, States: []string{}, Trace: []TraceStep{}, Place: v.Rule.File.Place(v.Formula.Head().Start),
		TraceOmitted: v.TraceLength() - len(v.Steps), Note: v.Lateness(),
	}
	for _, state := range v.BindsAt[:min(len(v.BindsAt), max(mostStates, 1))] {
		result.BindsAt = append(result.BindsAt, v.Model.States[state])
	}
	if mostStates > 0 {
		states := v.States()
		result.States = append(result.States, states[:min(len(states), mostStates)]...)
	}
	result.StatesOmitted = v.StateCount() - len(result.States)
	for i, step := range v.Steps {
		edge := &v.Model.Edges[step.Edge]
		result.Trace = append(result.Trace, TraceStep{
			Step: step.Number, From: v.Model.States[edge.From.Index], To: v.Model.States[edge.To.Index], Edge: v.EdgeText(step),
			Line: v.Model.Line(edge), Place: v.ModelFile.Place(edge.Range.Start),
		})
		if step.StartsLoop {
			result.Loop = &i
		}
	}
	return result
}
