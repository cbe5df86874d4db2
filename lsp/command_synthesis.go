package lsp

import (
	"context"
	"encoding/json"
	"path/filepath"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/ide/specs"
	"github.com/synthls/synthls/schema/jsondoc"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/run"
)

const (
	inspectCommand = "synthls.inspect"
	runCommand     = "synthls.run"
	compareCommand = "synthls.compare"
)

func (s *server) synthesisCommands() commandGroup {
	return commandGroup{offers: s.synthesisOffers, commands: map[string]command{
		inspectCommand: {readOnly: true, run: inspectSpec},
		runCommand:     {run: runSpec},
		compareCommand: {run: compareBranches},
		"synthls.pick": {run: pickCandidate},
		"synthls.refs": {readOnly: true, run: listRefs},
	}}
}

func (s *server) synthesisOffers(ctx context.Context, doc *document) []offer {
	if format := specs.FormatOf(doc.File); format == jsondoc.Evaluation {
		return []offer{{title: "Compare branches", command: compareCommand}}
	} else if format != jsondoc.Spec {
		return nil
	}
	offers := []offer{{title: "Inspect spec", command: inspectCommand}, {title: "Run synthesis", command: runCommand}}
	if a := s.appOf(doc); a != nil {
		if last, found := a.LastRun(doc.Path); found {
			return append(offers, outcomeOffers(doc, last, a.Caveat(ctx, last, specs.Decoded(doc.File)))...)
		}
	}
	return offers
}

// appOf returns nil for a document that has no workspace, or one that cannot be opened, of which the user has been told.
func (s *server) appOf(doc *document) *app.App {
	if !filepath.IsAbs(doc.Path) {
		return nil
	}
	r, err := s.rootOf(doc.Snapshot, doc.Path)
	if err != nil {
		return nil
	}
	return r.app
}

// outcomeOffers puts each candidate's result above it.
func outcomeOffers(doc *document, last app.LastRun, caveat string) (offers []offer) {
	for candidate, at := range specs.Candidates(doc.File) {
		outcome, measured := last.Outcomes[candidate]
		if measured {
			offers = append(offers, offer{title: candidate + " " + outcome.Summary + caveat, at: at})
		}
		if outcome.Tied {
			offers = append(offers, offer{title: "Run only " + candidate, command: runCommand, at: at,
				arguments: arguments{Candidate: candidate, Profile: last.Profile}})
		}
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
	return c.measureDocument(ctx, c.root.app.Synthesize)
}

type conductFunc func(context.Context, app.SynthesisRequest) (*report.Report, error)

func (c *call) measureDocument(ctx context.Context, conduct conductFunc) (any, error) {
	request, err := c.synthesisRequest()
	if err != nil {
		return nil, err
	}
	return c.measure(ctx, "Running "+filepath.Base(c.path), request, conduct)
}

// measure runs a request, with progress under a title, and opens the report.
func (c *call) measure(ctx context.Context, title string, request app.SynthesisRequest, conduct conductFunc) (any, error) {
	defer c.options.HoldingCapture()()
	for _, buffer := range c.snapshot.Buffers() {
		if relative, inside := c.root.app.Relative(buffer.Path); inside && c.snapshot.Unsaved(buffer.Path) {
			request.Unsaved = append(request.Unsaved, relative)
		}
	}
	request.InEditor = true
	request.Warn = func(warning string) { c.remark(protocol.MessageTypeWarning, "Synthesis: "+warning+".") }
	request.Progress = func(progress run.Progress) { c.reportProgress(progress.String(), progress.Done, progress.Total) }
	c.beginProgress(ctx, title)
	result, err := conduct(ctx, request)
	if result == nil {
		return nil, err
	}

	c.refresh(lensesView)
	if err == nil {
		kind := protocol.MessageTypeInfo
		if result.Disposition == report.BoundedResidual {
			kind = protocol.MessageTypeWarning
		}
		c.showResult(ctx, result.MarkdownPath(), kind, result.Summary())
	}
	return json.RawMessage(result.JSON()), err
}
