// Package synthtest gives the tests of the stores a small workspace and real runs on it.
package synthtest

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/synthls/synthls/synth/internal/store"
	"github.com/synthls/synthls/synth/proposal"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/run"
	"github.com/synthls/synthls/synth/spec"
)

// SpecPath is where the workspace has Spec.
const SpecPath = "fix.synth.json"

const evaluation = `{
  "schema": "bmo-change-synthesis/v1", "id": "fix", "contract_ref": "FIX-1", "policy": "minimax_then_total_then_change",
  "source_paths": ["a.txt", "b.txt", "kept.txt"], "mutation_paths": ["a.txt", "b.txt"], "oracle_paths": ["oracle.txt"],
  "scenarios": [{"id": "baseline"}],
  "checks": [{"id": "is-new", "command": ["grep", "-q", "new", "a.txt"], "required": true}]`

// Spec selects the candidate "both", which turns "old" into "new" in a.txt and b.txt.
const Spec = evaluation + `,
  "programs": [{"id": "renew", "operations": [
    {"kind": "replace_text", "path": "a.txt", "old": "old", "new": "new"},
    {"kind": "replace_text", "path": "b.txt", "old": "old", "new": "new"}]}],
  "candidates": [{"id": "both", "programs": ["renew"]}]
}`

// Workspace is a root with its data directory and proposal store. Its methods fail the test on an error.
type Workspace struct {
	*testing.T
	Root, Data string
	Store      *proposal.Store
	Engine     *run.Engine
}

// New returns a fresh workspace.
func New(t *testing.T) *Workspace {
	w := &Workspace{T: t, Root: t.TempDir(), Data: t.TempDir()}
	for name, content := range map[string]string{
		"a.txt": "old a\n", "b.txt": "\uFEFFold\r\nb", "kept.txt": "", "oracle.txt": "oracle\n", SpecPath: Spec,
	} {
		w.Put(name, content)
	}
	resources, err := run.NewEnvelope("economy", run.Ceilings{})
	w.OK(err)
	w.Store, err = proposal.OpenFor(t.Context(), w.Data, w.Root)
	w.OK(err)
	t.Cleanup(func() { w.OK(w.Store.Close()) })
	w.Engine = &run.Engine{Root: w.Root, DataDir: w.Data, Resources: resources}
	w.Engine.Retain = func(ctx context.Context, kept run.Retention) error {
		return w.Store.Retain(ctx, kept, "default")
	}
	return w
}

// OK fails the test on an error.
func (w *Workspace) OK(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// Refused fails the test unless the error has all the parts.
func (w *Workspace) Refused(err error, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			w.Fatalf("error = %v, want one with %q", err, part)
		}
	}
}

// Put writes a file of the root.
func (w *Workspace) Put(name, content string) {
	w.OK(os.WriteFile(filepath.Join(w.Root, name), []byte(content), 0o644))
}

// Read returns a file of the root.
func (w *Workspace) Read(name string) string {
	content, err := os.ReadFile(filepath.Join(w.Root, name))
	w.OK(err)
	return string(content)
}

// Synthesize runs a spec.
func (w *Workspace) Synthesize(ctx context.Context, _, text string) (*report.Report, error) {
	request, err := spec.Decode(text)
	w.OK(err)
	return w.Engine.Run(ctx, SpecPath, request, "")
}

// Propose runs Spec, and returns the id of its proposal.
func (w *Workspace) Propose() string {
	report, err := w.Synthesize(w.Context(), SpecPath, Spec)
	w.OK(err)
	return report.ProposalID
}

// Import imports a worker's a.txt, which qualifies if it says "new", and returns the id of the proposal.
func (w *Workspace) Import(content, revisionOf string) string {
	worker := w.TempDir()
	w.OK(os.CopyFS(worker, os.DirFS(w.Root)))
	w.OK(os.WriteFile(filepath.Join(worker, "a.txt"), []byte(content), 0o644))
	request, err := spec.DecodeEvaluation(evaluation + "}")
	w.OK(err)
	report, err := w.Engine.Import(w.Context(), "evaluation.json", request,
		run.Worker{Dir: worker, Producer: "worker", RevisionOf: revisionOf})
	if report == nil { // a held import has a report beside its error
		w.Fatal(err)
	}
	return report.ProposalID
}

// Apply accepts a proposal and applies it with Write.
func (w *Workspace) Apply(ctx context.Context, id, authority string) error {
	if _, err := w.Store.Accept(ctx, id, authority); err != nil {
		return err
	}
	return w.Store.Apply(ctx, id, w.Root, w.Write)
}

// Write is the plainest proposal.WriteFunc.
func (w *Workspace) Write(_ context.Context, p proposal.Retained, ready func() error) error {
	if err := ready(); err != nil {
		return err
	}
	for _, change := range p.Changes {
		w.Put(change.Path, change.After)
	}
	return nil
}

// Alter runs a statement on the store behind its back.
func (w *Workspace) Alter(statement string, args ...any) {
	w.Helper()
	db, err := sql.Open("sqlite", store.Path(w.Data))
	w.OK(err)
	defer db.Close()
	_, err = db.Exec(statement, args...)
	w.OK(err)
}
