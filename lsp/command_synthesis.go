package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"sync"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/diag"
	"github.com/synthls/synthls/internal/ide/specs"
	"github.com/synthls/synthls/internal/jsondoc"
	"github.com/synthls/synthls/synth/run"
	"github.com/synthls/synthls/synth/spec"
)

const (
	inspectCommand = "synthls.inspect"
	runCommand     = "synthls.run"
)

func (s *server) synthesisCommands() commandGroup {
	return commandGroup{offers: s.synthesisOffers, commands: map[string]command{
		inspectCommand: {readOnly: true, run: inspectSpec},
		runCommand:     {run: runSpec},
	}}
}

// runs is what the editor remembers of the runs in one root: the last one of each spec, by path.
type runs struct{ last sync.Map }

type lastRun struct {
	text   string // of the spec
	report *run.Report
}

func (s *server) synthesisOffers(_ context.Context, doc *document) []offer {
	if specs.FormatOf(doc.File) != jsondoc.Spec {
		return nil
	}
	offers := []offer{{title: "Inspect spec", command: inspectCommand}, {title: "Run synthesis", command: runCommand}}
	for _, r := range s.openRoots() {
		if last, ok := r.runs.last.Load(doc.Path); ok {
			return append(offers, last.(lastRun).outcomes(doc)...)
		}
	}
	return offers
}

// outcomes puts each candidate's result above it, and that of the unchanged state above the list.
func (l lastRun) outcomes(doc *document) []offer {
	age := ""
	if doc.Text != l.text {
		age = " (before the spec was edited)"
	}
	var offers []offer
	show := func(candidate string, at diag.Range) {
		standing, measured := l.report.Standing(candidate)
		if !measured {
			return
		}
		offers = append(offers, offer{title: fmt.Sprintf("%s %s%s", candidate, standing, age), at: at})
		if standing.Place == run.Tied {
			offers = append(offers, offer{title: "Run only " + candidate, command: runCommand, at: at,
				arguments: arguments{Candidate: candidate, Profile: l.report.Resources.Profile}})
		}
	}
	key, candidates := specs.Parse(doc.File).Root().Member("candidates")
	if key.Exists() {
		show(spec.Unchanged, key.Range())
	}
	for candidate := range candidates.Items() {
		show(candidate.Get("id").Text(), candidate.Get("id").Range())
	}
	return offers
}

// synthesisRequest takes the spec from its buffer.
func (c *call) synthesisRequest() (app.SynthesisRequest, error) {
	file, err := c.snapshot.File(c.path)
	if err != nil {
		return app.SynthesisRequest{}, err
	}
	return app.SynthesisRequest{Path: c.path, Text: file.Text, Profile: c.Profile, Candidate: c.Candidate}, nil
}

func inspectSpec(ctx context.Context, c *call) (any, error) {
	request, err := c.synthesisRequest()
	if err != nil {
		return nil, err
	}
	inspection, err := app.InspectSpec(request)
	if err != nil {
		return nil, err
	}
	if c.Quiet {
		return inspection, nil
	}
	path, err := c.root.app.SaveInspection(inspection)
	if err == nil {
		c.showResult(ctx, path, protocol.MessageTypeInfo, "The spec is valid. Its digest is "+inspection.Digest+".")
	}
	return inspection, err
}

func runSpec(ctx context.Context, c *call) (any, error) {
	request, err := c.synthesisRequest()
	if err != nil {
		return nil, err
	}
	for _, buffer := range c.snapshot.Buffers() {
		if relative, inside := c.root.app.Relative(buffer.Path); inside && c.snapshot.Unsaved(buffer.Path) {
			request.Unsaved = append(request.Unsaved, relative)
		}
	}
	request.Warn = func(warning string) { c.tell(protocol.MessageTypeWarning, "Synthesis: "+warning+".") }
	request.Progress = func(progress run.Progress) { c.reportProgress(progress.String(), progress.Done, progress.Total) }
	c.beginProgress(ctx, "Running "+filepath.Base(c.path))
	report, err := c.root.app.Synthesize(ctx, request)
	if report == nil {
		return nil, err
	}

	c.root.runs.last.Store(c.path, lastRun{text: request.Text, report: report})
	c.refresh(lensesView)
	if err == nil {
		kind := protocol.MessageTypeInfo
		if report.Disposition == run.BoundedResidual {
			kind = protocol.MessageTypeWarning
		}
		c.showResult(ctx, report.MarkdownPath(), kind, report.Summary())
	}
	return json.RawMessage(report.JSON()), err
}
