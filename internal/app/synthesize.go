package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synthls/synthls/internal/app/config"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/schema"
	"github.com/synthls/synthls/synth/proposal"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/run"
	"github.com/synthls/synthls/synth/spec"
)

// SynthesisRequest is a spec, a composition or an evaluation, as text, and how to run it.
type SynthesisRequest struct {
	Path      string // absolute; it is named in errors and proposals, and never read
	Text      string
	Profile   string   // empty is the configured one
	Candidate string   // if set, Synthesize measures only this one
	Unsaved   []string // root-relative files that differ in the editor
	InEditor  bool
	Progress  func(run.Progress)
	Warn      func(warning string)
}

// Inspection is a valid spec and its digest.
type Inspection struct {
	Digest string     `json:"digest"`
	Spec   *spec.Spec `json:"spec"`
}

// InspectSpec validates a spec. It needs no workspace.
func InspectSpec(request SynthesisRequest) (Inspection, error) {
	decoded, err := decodeRequest(request, spec.Decode)
	if err != nil {
		return Inspection{}, err
	}
	return Inspection{Digest: decoded.Digest(), Spec: decoded}, nil
}

// SaveInspection writes an inspection to the data directory, for an editor to open, and returns its path.
func (a *App) SaveInspection(inspection Inspection) (string, error) {
	encoded, err := json.Marshal(inspection, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return "", err
	}
	return a.KeepView("spec-"+inspection.Digest[:12]+".json", string(encoded)+"\n")
}

// SynthesisLimits returns the ceilings in force under a profile; an empty one is the configured one.
func (a *App) SynthesisLimits(profile string) (report.Envelope, error) {
	return a.Config().Envelope(profile)
}

// Ceilings is a workspace.CeilingsFunc. A configuration that cannot be read has none, and is reported elsewhere.
func (o Options) Ceilings(root string) (profile string, most map[string]int) {
	loaded, loadErr := config.Load(o.sources(root))
	envelope, err := loaded.Envelope("")
	if loadErr != nil || err != nil {
		return "", nil
	}
	return envelope.Profile, map[string]int{
		"max_source_bytes": envelope.MaxSourceBytes, "max_candidates": envelope.MaxCandidates, "max_check_runs": envelope.MaxCheckRuns,
		"check_timeout_seconds": envelope.CheckTimeoutSeconds, "run_timeout_seconds": envelope.RunTimeoutSeconds,
	}
}

// Synthesize runs a spec. Like Compose and ImportLocal, it may return a report together with an error.
func (a *App) Synthesize(ctx context.Context, request SynthesisRequest) (*report.Report, error) {
	decoded, err := decodeRequest(request, spec.Decode)
	if err != nil {
		if _, notEvaluation := spec.DecodeEvaluation(request.Text); notEvaluation == nil {
			err = fmt.Errorf("%w\nAs it stands it is an evaluation, which is for `synthls synthesize compare` or `import-local`", err)
		}
		return nil, err
	}
	engine, err := a.synthesisEngine(request)
	if err != nil {
		return nil, fmt.Errorf("synthesis refused: %w", err)
	}
	began := time.Now()
	result, err := engine.Run(ctx, a.recordedSpecPath(request.Path), decoded, request.Candidate)
	if result != nil {
		if err := a.keepLastRun(request.Path, began, result); err != nil && request.Warn != nil {
			request.Warn("an editor will not show the outcomes of this run: " + err.Error())
		}
	}
	return result, err
}

// Compose qualifies files of accepted proposals together.
func (a *App) Compose(ctx context.Context, request SynthesisRequest) (*report.Report, error) {
	decoded, err := decodeRequest(request, spec.DecodeComposition)
	if err != nil {
		return nil, err
	}
	engine, err := a.synthesisEngine(request)
	if err != nil {
		return nil, fmt.Errorf("composition refused: %w", err)
	}
	return engine.Compose(ctx, a.recordedSpecPath(request.Path), decoded, a.acceptedChanges)
}

// ImportLocal qualifies the changes in a worker's directory.
func (a *App) ImportLocal(ctx context.Context, request SynthesisRequest, worker run.Worker) (*report.Report, error) {
	decoded, err := decodeRequest(request, spec.DecodeEvaluation)
	if err != nil {
		return nil, err
	}
	engine, err := a.synthesisEngine(request)
	if err == nil && worker.RevisionOf != "" {
		var store *proposal.Store
		if store, err = a.Proposals(ctx); err == nil {
			err = store.CheckRevisable(ctx, worker.RevisionOf)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("local worker import refused: %w", err)
	}
	return engine.Import(ctx, a.recordedSpecPath(request.Path), decoded, worker)
}

func decodeRequest[T any](request SynthesisRequest, decode func(string) (T, error)) (T, error) {
	decoded, err := decode(request.Text)
	if invalid, ok := errors.AsType[*schema.Error](err); ok {
		invalid.Path = request.Path
	}
	return decoded, err
}

func (a *App) recordedSpecPath(path string) string {
	relative, _ := a.Relative(path)
	return cmp.Or(relative, path)
}

func (a *App) synthesisEngine(request SynthesisRequest) (*run.Engine, error) {
	resources, err := a.SynthesisLimits(request.Profile)
	if err != nil {
		return nil, err
	}
	if err := a.checkSessionExists(); err != nil {
		return nil, err
	}
	settings := a.Config()
	return &run.Engine{
		Root: a.Root, FiledUnder: a.sources.Name, DataDir: settings.DataDirectory, Resources: resources, Passthrough: settings.EnvPassthrough,
		Unisolated: settings.Unisolated, Retain: a.retainProposal, CheckModel: a.checkCandidateModel, ModelInputs: a.candidateModelInputs,
		Unsaved: request.Unsaved, InEditor: request.InEditor, Progress: request.Progress, Warn: request.Warn,
	}, nil
}

// checkSessionExists keeps a misspelt --session-id from hiding a proposal in a session that nobody looks at.
func (a *App) checkSessionExists() error {
	if a.SessionID == DefaultSession {
		return nil
	}
	used, err := a.SessionUsed(a.SessionID)
	if err != nil || used {
		return err
	}
	advice := "--session-id attaches only to one that has been used"
	if !a.Config().FileStore {
		advice = `only with change_contract_store_mode = "file" does a session outlive its process`
	}
	return fmt.Errorf("there is no session %q in this workspace; %s", a.SessionID, advice)
}

func (a *App) retainProposal(ctx context.Context, kept run.Retention) error {
	store, err := a.Proposals(ctx)
	if err != nil {
		return err
	}
	return store.Retain(ctx, kept, a.SessionID)
}

func (a *App) acceptedChanges(ctx context.Context, id string) ([]patch.Change, error) {
	store, err := a.Proposals(ctx)
	if err != nil {
		return nil, err
	}
	retained, err := store.Verified(ctx, id)
	if err == nil && retained.Status != proposal.Accepted {
		return nil, fmt.Errorf("proposal %s is %s, and only accepted proposals can be composed", id, retained.Status)
	}
	return retained.Changes, err
}
