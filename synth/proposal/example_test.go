package proposal_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/synthls/synthls/synth/proposal"
	"github.com/synthls/synthls/synth/run"
	"github.com/synthls/synthls/synth/spec"
)

// A run's selection is retained, accepted and applied.
func Example() {
	ctx := context.Background()
	root, data := must(os.MkdirTemp("", "root")), must(os.MkdirTemp("", "data"))
	defer os.RemoveAll(root)
	defer os.RemoveAll(data)
	if err := os.WriteFile(filepath.Join(root, "web.conf"), []byte("port 80\n"), 0o644); err != nil {
		log.Panic(err)
	}
	store := must(proposal.Open(ctx, data))
	defer store.Close()

	engine := run.Engine{Root: root, DataDir: data, Resources: must(run.NewEnvelope("economy", run.Ceilings{}))}
	engine.Retain = func(ctx context.Context, kept run.Retention) error { return store.Retain(ctx, kept, "default") }
	report := must(engine.Run(ctx, "port.synth.json", must(spec.Decode(`{
		"schema": "bmo-change-synthesis/v1", "id": "port", "contract_ref": "OPS-1",
		"policy": "minimax_then_total_then_change", "source_paths": ["web.conf"], "mutation_paths": ["web.conf"],
		"programs": [{"id": "tls", "operations": [{"kind": "replace_text", "path": "web.conf", "old": "80", "new": "443"}]}],
		"candidates": [{"id": "secure", "programs": ["tls"]}], "scenarios": [{"id": "baseline"}],
		"checks": [{"id": "uses-tls", "command": ["grep", "-q", "443", "web.conf"], "required": true}]}`)), ""))

	fmt.Print(must(store.Verified(ctx, report.ProposalID)).Diff)
	fmt.Println(must(store.Accept(ctx, report.ProposalID, "")).Status)

	// This writer will do for one file. One for several must make all the changes or none.
	err := store.Apply(ctx, report.ProposalID, root, func(_ context.Context, p proposal.Retained, ready func() error) error {
		if err := ready(); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(root, p.Changes[0].Path), []byte(p.Changes[0].After), 0o644)
	})
	fmt.Println(must(store.Get(ctx, report.ProposalID)).Status, err)
	// Output:
	// diff --git a/web.conf b/web.conf
	// --- a/web.conf
	// +++ b/web.conf
	// @@ -1 +1 @@
	// -port 80
	// +port 443
	// accepted
	// applied <nil>
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}
