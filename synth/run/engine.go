// Package run measures the candidates of a request and selects among them. It reads the workspace and never writes
// to it: checkers run on copies, and what is selected is handed over to be kept as a proposal.
package run

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/synth/capture"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
	"github.com/synthls/synthls/synth/transform"
)

// Engine runs decoded requests against one workspace.
//
// Run, Compose, Import and Compare return no report if they refuse a request, which happens before anything is written or
// started. Otherwise they return the report, with an error too if the run could not be finished.
type Engine struct {
	Root        string // the workspace
	FiledUnder  string // the name of its records, if it has moved since; Root if empty
	DataDir     string // absolute; gets reports under change-synthesis and working copies under scratch
	Resources   report.Envelope
	Passthrough []string // environment variables that checkers inherit
	Unisolated  bool     // checks run without namespaces even where those can be had
	Unsaved     []string // root-relative files that differ in an editor; capturing one earns a warning

	// InEditor has the report for people name an editor's steps, and not the command line's.
	InEditor bool
	// Retain keeps a proposal. It is required.
	Retain func(context.Context, Retention) error
	// CheckModel serves the modality validator, whose outcome is unknown without it.
	CheckModel ModelChecker
	// ModelInputs, if set, returns what CheckModel reads for a model, captured or not, as capture.Summarize takes it.
	ModelInputs func(model string, files Files) []string
	// Progress, if set, is called as each check starts and ends, by one goroutine at a time.
	Progress func(Progress)
	// Warn, if set, gets each of the report's warnings as it arises.
	Warn func(warning string)
}

// Retention is all that a proposal keeps of a run.
type Retention struct {
	ProposalID string
	Held       bool   // an import that did not qualify; Report.Reason says why
	SpecPath   string // as the request gave it
	Spec       []byte // canonical, so its SHA-256 is Report.SpecDigest; a composition for OriginCompose
	Report     *report.Report
	ReportJSON []byte         // the bytes of the file at Report.ReportPath
	Changes    []patch.Change // sorted by path
	// Dependencies are those that the result rests on, as they were before the first check.
	Dependencies manifest.Manifest
}

// Run measures a spec's candidates, or only the one named, beside the unchanged state. The path is only recorded.
func (e *Engine) Run(ctx context.Context, path string, request *spec.Spec, only string) (*report.Report, error) {
	t := e.newTrial(report.OriginRun, path, request, request.Canonical())
	t.report.NarrowedTo = only
	candidates, err := narrow(request.Candidates, only)
	if err != nil {
		return nil, t.refuse(err)
	}
	return t.conduct(ctx, func(context.Context) ([]recipe, error) {
		var recipes []recipe
		for _, candidate := range candidates {
			recipes = append(recipes, declaredRecipe(candidate.ID, request.Operations(candidate), t.source))
		}
		return recipes, nil
	})
}

func narrow(candidates []spec.Candidate, only string) ([]spec.Candidate, error) {
	if only == "" {
		return candidates, nil
	}
	var ids []string
	for _, candidate := range candidates {
		if candidate.ID == only {
			return []spec.Candidate{candidate}, nil
		}
		ids = append(ids, candidate.ID)
	}
	if only == spec.Unchanged {
		return nil, nil
	}
	if likely := text.Suggest(only, ids); likely != "" {
		return nil, fmt.Errorf("the spec has no candidate %q; did you mean %q?", only, likely)
	}
	return nil, fmt.Errorf("the spec has no candidate %q; it has %q", only, ids)
}

func declaredRecipe(id string, operations []spec.Operation, source *capture.Capture) recipe {
	byPath := map[string][]int{}
	for index, op := range operations {
		byPath[op.Path] = append(byPath[op.Path], index)
	}
	return recipe{id: id, paths: slices.Sorted(maps.Keys(byPath)), make: func(ctx context.Context, path string) (patch.Image, error) {
		content := source.Image(path).Content
		for _, index := range byPath[path] {
			err := context.Cause(ctx)
			if err != nil {
				return patch.Image{}, err
			}
			if content, err = transform.Apply(content, operations[index]); err != nil {
				return patch.Image{}, fmt.Errorf("operation %d (%s) cannot apply: %w", index+1, operations[index].Kind, err)
			}
		}
		return textImage(content), nil
	}}
}
