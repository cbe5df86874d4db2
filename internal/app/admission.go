package app

import (
	"context"

	"github.com/synthls/synthls/internal/write"
	"github.com/synthls/synthls/synth/admission"
	"github.com/synthls/synthls/synth/report"
)

// Admission returns the controller of the workspace's signed contracts.
func (a *App) Admission(ctx context.Context) (*admission.Controller, error) {
	return a.stores.admission.get(func() (*admission.Controller, error) {
		return admission.OpenNamed(ctx, a.Config().DataDirectory, a.Root, a.sources.Name)
	})
}

// SignedRun is the evidence of a signed run, with what its apply did.
type SignedRun struct {
	*admission.Repair
	Write *write.Result `json:"write,omitempty"`
}

// RunSignedSynthesis runs the spec that a root pins, with the other settings of request. Repair is nil if nothing ran.
func (a *App) RunSignedSynthesis(ctx context.Context, root string, request SynthesisRequest) (SignedRun, error) {
	controller, err := a.Admission(ctx)
	if err != nil {
		return SignedRun{}, err
	}
	engine := &signedEngine{app: a, request: request}
	repair, err := controller.RunSynthesis(ctx, root, engine)
	return SignedRun{repair, engine.write}, err
}

// signedEngine is the ordinary use cases, as admission asks for them.
type signedEngine struct {
	app     *App
	request SynthesisRequest
	write   *write.Result
}

func (e *signedEngine) Synthesize(ctx context.Context, path, text string) (*report.Report, error) {
	e.request.Path, e.request.Text = path, text
	return e.app.Synthesize(ctx, e.request)
}

func (e *signedEngine) Apply(ctx context.Context, proposalID, authority string) error {
	if _, err := e.app.AcceptProposal(ctx, proposalID, authority); err != nil {
		return err
	}
	applied, err := e.app.ApplyProposal(ctx, proposalID, nil)
	if err == nil {
		e.write = &applied.Result
	}
	return err
}
