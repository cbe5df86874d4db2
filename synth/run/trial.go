package run

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/synth/capture"
	"github.com/synthls/synthls/synth/judge"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
	"github.com/synthls/synthls/synth/spec/scope"
)

const reportName = "report.json"

// trial is one run, from the request to the report.
type trial struct {
	*Engine
	request   *spec.Spec
	retention Retention
	report    *report.Report
	limits    spec.Limits
	rules     scope.Rules
	source    *capture.Capture
	states    []*state // the unchanged state is first

	comparison *Comparison // nil for the other origins
	setup      []string    // a command to run before each check
	testsFrom  []judge.Candidate
	verdict    *judge.Verdict
	byStatus   *measurement // of the checks without per_test

	// commonTests turn the workspace's tests into those that rank every state, for the checks without per_test.
	commonTests       []patch.Change
	commonTestsDigest string
}

// proposer turns what an origin supplies into candidates, once the source is captured. Its error refuses the request.
type proposer func(context.Context) ([]recipe, error)

var subjects = map[report.Origin]string{
	report.OriginRun: "synthesis", report.OriginCompose: "composition", report.OriginImport: "local worker import", report.OriginCompare: "comparison",
}

func (e *Engine) newTrial(origin report.Origin, path string, request *spec.Spec, canonical []byte) *trial {
	record := &report.Report{
		Schema: report.Schema, Origin: origin, Backend: report.Backend, Policy: request.Policy, Resources: e.Resources,
		SpecID: request.ID, ContractRef: request.ContractRef, SpecDigest: manifest.Sum(canonical),
		Unknown: "behavior outside the declared checks and scenarios",
	}
	if request.Constraints != nil {
		record.ConstraintSource = &request.Constraints.Source
	}
	for _, scenario := range request.Scenarios {
		record.Scenarios = append(record.Scenarios, scenario.ID)
	}
	return &trial{Engine: e, request: request, report: record, rules: request.Scope().Rules(),
		retention: Retention{SpecPath: path, Spec: canonical, Report: record}}
}

func (t *trial) refuse(cause error) error {
	return fmt.Errorf("%s refused: %w", subjects[t.report.Origin], cause)
}

func (t *trial) retainedAt(cause error) error {
	if t.report.Origin == report.OriginImport {
		return fmt.Errorf("%s %s: %w (report: %s)", subjects[report.OriginImport], t.report.Disposition, cause, t.report.ReportPath)
	}
	return fmt.Errorf("%s retained at %s: %w", subjects[t.report.Origin], t.report.ReportPath, cause)
}

func (t *trial) conduct(ctx context.Context, propose proposer) (*report.Report, error) {
	var err error
	if t.comparison != nil {
		t.limits = t.comparison.limitsFor(t.request)
	} else if t.limits, err = admit(t.Resources, t.request); err != nil {
		return nil, t.refuse(err)
	}
	allowed := time.Duration(t.limits.RunTimeoutSeconds) * time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, allowed, fmt.Errorf("the run timed out after %s", allowed))
	defer cancel()

	// Everything that can refuse happens in memory, before there is a run directory.
	failure := t.readSource(ctx)
	if errors.As(failure, new(capture.OversizedError)) {
		return nil, t.refuse(failure)
	}
	if failure == nil {
		if err := t.plan(ctx, propose); err != nil {
			return nil, t.refuse(err)
		}
	}
	if err := t.makeRunDirectory(); err != nil {
		return nil, t.refuse(err)
	}
	if failure == nil {
		t.qualify(ctx)
		failure = t.measure(ctx)
		if failure == nil {
			failure = t.judgeByTests(ctx)
		}
		failure = errors.Join(failure, t.source.Err())
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		failure = fmt.Errorf("the run was canceled: %w", context.Cause(ctx))
	}
	t.decide(failure)

	// What was measured is recorded even if the caller has stopped waiting.
	failure = errors.Join(failure, t.record(context.WithoutCancel(ctx)))
	if failure != nil {
		return t.report, t.retainedAt(failure)
	}
	return t.report, nil
}

func (t *trial) makeRunDirectory() error {
	folder := filepath.Join(t.DataDir, runsFolder, time.Now().UTC().Format("20060102T150405Z-")+randomName())
	t.report.ReportPath = filepath.Join(folder, reportName)
	return os.MkdirAll(folder, 0o700)
}

func randomName() string { return strings.ToLower(rand.Text()[:10]) }

func (t *trial) decide(failure error) {
	for _, s := range t.states {
		t.conclude(s)
		t.report.States = append(t.report.States, s.State)
	}
	if failure != nil {
		t.report.Abandon(failure)
		return
	}
	t.report.Rank()
	if t.verdict != nil && t.verdict.Withheld != "" {
		t.report.Abandon(errors.New(t.verdict.Withheld))
	}
	t.remark()
	t.report.Conclude()
}

// record writes the report and hands over the proposal that it names.
func (t *trial) record(ctx context.Context) error {
	if t.comparison != nil {
		if err := t.writeChoices(ctx); err != nil {
			t.warn("no candidate can be picked later: %v", err)
		}
	}
	kept := t.stateToRetain()
	if kept == nil {
		return t.writeReport()
	}
	changes, err := kept.changes(ctx)
	if err != nil {
		return t.withdraw(err)
	}
	return t.retain(ctx, changes)
}

func (t *trial) retain(ctx context.Context, changes []patch.Change) error {
	t.report.ProposalID = "p-" + randomName()
	t.retention.ProposalID, t.retention.Held = t.report.ProposalID, t.report.Disposition != report.CandidateReady
	t.retention.Changes = changes
	err := t.writeReport()
	if err == nil {
		err = t.Retain(ctx, t.retention)
	}
	if err != nil {
		return t.withdraw(err)
	}
	return nil
}

func (t *trial) withdraw(cause error) error {
	err := fmt.Errorf("the proposal could not be kept: %w", cause)
	t.report.Abandon(err)
	return errors.Join(err, t.writeReport())
}

// stateToRetain returns the winner, or the changes of an import that is to be held, or nil.
func (t *trial) stateToRetain() *state {
	for _, s := range t.states {
		if s.Has(t.report.Selected) || t.report.Origin == report.OriginImport && !s.Has(spec.Unchanged) {
			return s
		}
	}
	return nil
}

func (t *trial) writeReport() error {
	t.retention.ReportJSON = t.report.JSON()
	page := t.report.Markdown
	if t.InEditor {
		page = t.report.EditorMarkdown
	}
	return errors.Join(
		os.WriteFile(t.report.ReportPath, t.retention.ReportJSON, 0o600),
		os.WriteFile(t.report.MarkdownPath(), []byte(page()), 0o600),
	)
}
