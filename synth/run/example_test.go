package run_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/synthls/synthls/synth/run"
	"github.com/synthls/synthls/synth/spec"
)

func ExampleEngine_Run() {
	root, err := os.MkdirTemp("", "root")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(root)
	request, decodeErr := spec.Decode(`{
		"schema": "bmo-change-synthesis/v1", "id": "port", "contract_ref": "OPS-1",
		"policy": "minimax_then_total_then_change", "source_paths": ["web.conf"], "mutation_paths": ["web.conf"],
		"programs": [{"id": "tls", "operations": [{"kind": "replace_text", "path": "web.conf", "old": "80", "new": "443"}]}],
		"candidates": [{"id": "secure", "programs": ["tls"]}], "scenarios": [{"id": "baseline"}],
		"checks": [{"id": "listens", "command": ["grep", "-q", "port", "web.conf"], "required": true},
			{"id": "uses-tls", "command": ["grep", "-q", "443", "web.conf"], "failure_loss": 5}]}`)
	resources, resourcesErr := run.NewEnvelope("economy", run.Ceilings{})
	writeErr := os.WriteFile(filepath.Join(root, "web.conf"), []byte("port 80\n"), 0o644)
	if err := errors.Join(decodeErr, resourcesErr, writeErr); err != nil {
		log.Panic(err)
	}

	engine := run.Engine{Root: root, DataDir: filepath.Join(root, "data"), Resources: resources}
	engine.Retain = func(_ context.Context, kept run.Retention) error {
		fmt.Printf("%s would hold %q\n", kept.Changes[0].Path, kept.Changes[0].After)
		return nil
	}
	report, err := engine.Run(context.Background(), "port.synth.json", request, "")
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(report.Disposition, "-", report.Reason)
	// Output:
	// web.conf would hold "port 443\n"
	// candidate_ready - secure beats unchanged on worst-case loss, 0 against 5
}
