package modality

import (
	"cmp"
	"context"
	"strings"

	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/syntax"
)

// Picture is what an editor needs to draw the models of a file.
type Picture struct {
	Models []Graph `json:"-"`
	// Errors has the first of each file that may hide a part of the models, or one of their rules.
	Errors []string `json:"errors,omitempty"`
	// Outcome, Summary and Problems are those of the whole contract, whichever part of it is drawn.
	Outcome  analysis.Outcome `json:"outcome,omitempty"`
	Summary  string           `json:"summary,omitempty"`
	Problems []Problem        `json:"-"`
}

// Problem is a reason why a contract does not pass. One in a text that only the log has lacks Path and Line.
type Problem struct {
	Message string `json:"message"`
	Code    string `json:"code"`
	Path    string `json:"-"`
	Line    int    `json:"line,omitempty"`
}

// mostProblems is more than a picture has room for.
const mostProblems = 20

// Graph is a model as a picture needs it.
type Graph struct {
	Name            string           `json:"name"`
	Path            string           `json:"-"`
	Initial         string           `json:"initial"`
	States          []string         `json:"states"`
	Edges           []GraphEdge      `json:"edges"`
	Counterexamples []Counterexample `json:"counterexamples"`
	Rules           []GraphRule      `json:"rules"`
	// Current has the states that the commit log has reached, and Runs the way that each test takes.
	Current []string         `json:"current,omitempty"`
	Runs    []Counterexample `json:"runs,omitempty"`
	// Findings has the runs that defeat the contract.
	Findings []GraphFinding `json:"findings,omitempty"`
}

// GraphRule is how the model fares under one rule.
type GraphRule struct {
	Rule    string        `json:"rule"`
	Verdict check.Verdict `json:"verdict"`
	Message string        `json:"message,omitempty"`
	BindsAt []string      `json:"binds_at"`
	Note    string        `json:"note,omitempty"`  // for a rule that binds later than the next commit
	Query   bool          `json:"query,omitempty"` // a formula beside the model, which asks and binds nobody
}

// GraphEdge is one edge, with its 1-based line.
type GraphEdge struct {
	From   string   `json:"from"`
	To     string   `json:"to"`
	Labels []string `json:"labels"`
	Line   int      `json:"line"`
}

// Counterexample is the run that breaks a rule, as indexes into Graph.Edges.
type Counterexample struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
	Edges   []int  `json:"edges"`
	Omitted int    `json:"edges_omitted,omitempty"` // from the middle of a long run
	Steps   []int  `json:"steps,omitempty"`         // the number of each edge's step, if some are omitted
	Passed  bool   `json:"passed,omitempty"`        // only a test's run can have
}

// PictureOf returns the models in or paired with a .modality file, a source text or a bundle, or else the model that
// governs the contract of another file. A model has the counterexamples of all its rules; any other file gets those of its own.
func PictureOf(ctx context.Context, doc feature.Document) (picture Picture) {
	doc.File = picturedFile(doc)
	if doc.File == nil {
		return picture
	}
	a := analysisOf(ctx, doc)
	if a == nil {
		return picture
	}
	files := a.ModelsOf(a.file)
	if len(a.file.Models()) > 0 && len(a.RulesIn(a.file)) == 0 {
		files = []*analysis.File{a.file}
	}
	runs := a.runs(ctx)
	for _, file := range files {
		if file.Logged == nil {
			picture.Models = append(picture.Models, a.graphsIn(ctx, file, runs)...)
		}
	}
	report := a.Report(ctx)
	picture.Errors, picture.Outcome, picture.Summary = a.errors(), report.Outcome, report.Summary()
	for _, problem := range report.Problems[:min(len(report.Problems), mostProblems)] {
		shown := Problem{Message: problem.Message, Code: problem.Code, Path: problem.File.Path}
		if shown.Path != "" {
			shown.Line = problem.File.Lines().Index(problem.Range.Start) + 1
		}
		picture.Problems = append(picture.Problems, shown)
	}
	return picture
}

// picturedFile returns the .modality file that stands for a document, or nil.
func picturedFile(doc feature.Document) *workspace.File {
	if file := tracedFile(doc); file != nil {
		return file
	}
	contract := cmp.Or(WholeContractOf(doc), ContractAround(doc.Snapshot, doc.Path))
	if contract == nil || contract.Layout.IsLoose() {
		return nil
	}
	chosen, _, err := contract.Governing()
	if err != nil {
		chosen = contract.Files()[0]
	}
	file, _ := doc.Snapshot.File(chosen.Path) // one that cannot be read has no picture
	return file
}

// errors looks at all the contract's files, since what a broken one pairs with is not known.
func (a *analysed) errors() (messages []string) {
	for _, file := range a.Files() {
		if err := file.Refusal(); err != nil {
			first, _, _ := strings.Cut(err.Error(), "\n")
			messages = append(messages, first)
		}
	}
	if a.TooLarge != "" {
		messages = append(messages, "the contract is too large to check: "+a.TooLarge)
	}
	return messages
}

// runs returns the way of each of the contract's tests, by the model that it begins on.
func (a *analysed) runs(ctx context.Context) map[*syntax.Model][]Counterexample {
	runs := map[*syntax.Model][]Counterexample{}
	for _, run := range a.AllRuns(ctx) {
		shown := Counterexample{Rule: run.ID, Message: "it passes", Edges: append([]int{}, run.Edges...), Passed: run.Passed}
		if !run.Passed {
			shown.Message = run.Findings[0].Message
		}
		runs[run.Model] = append(runs[run.Model], shown)
	}
	return runs
}

func (a *analysed) graphsIn(ctx context.Context, file *analysis.File, runs map[*syntax.Model][]Counterexample) []Graph {
	counterexamples, rules := map[*syntax.Model][]Counterexample{}, map[*syntax.Model][]GraphRule{}
	for _, v := range a.VerdictsOn(file) {
		if file != a.file && v.Rule.File != a.file {
			continue
		}
		rules[v.Model] = append(rules[v.Model], GraphRule{
			Rule: v.Rule.Title, Verdict: v.Verdict, Message: v.Message, Query: v.Rule.Query,
			BindsAt: append([]string{}, a.Graph(v.Model).Names(v.BindsAt)...), Note: v.Lateness(),
		})
		if v.Verdict != check.Fails || v.Rule.Query {
			continue
		}
		run := Counterexample{Rule: v.Rule.Title, Message: v.Message, Edges: []int{}, Omitted: v.TraceLength() - len(v.Steps)}
		for _, step := range v.Steps {
			run.Edges = append(run.Edges, step.Edge)
			if run.Omitted > 0 {
				run.Steps = append(run.Steps, step.Number)
			}
		}
		counterexamples[v.Model] = append(counterexamples[v.Model], run)
	}
	var graphs []Graph
	for _, model := range file.Models() {
		graph := Graph{
			Name: model.Title(), Path: file.Path, States: append([]string{}, model.States...),
			Edges:           make([]GraphEdge, len(model.Edges)),
			Counterexamples: append([]Counterexample{}, counterexamples[model]...),
			Rules:           append([]GraphRule{}, rules[model]...),
			Current:         a.Current(model), Runs: runs[model], Findings: a.graphFindings(ctx, model),
		}
		if start := a.Graph(model).Start(); start >= 0 {
			graph.Initial = model.States[start]
		}
		for i, edge := range model.Edges {
			graph.Edges[i] = GraphEdge{
				From: model.States[edge.From.Index], To: model.States[edge.To.Index],
				Labels: []string{}, Line: file.Lines().Index(edge.Range.Start) + 1,
			}
			for _, label := range model.LabelSets[edge.LabelSet] {
				graph.Edges[i].Labels = append(graph.Edges[i].Labels, label.String())
			}
		}
		graphs = append(graphs, graph)
	}
	return graphs
}
