package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The writer's own tests kill it at every step. This one shows that any command of the real program recovers.
func TestApplyKilledMidwayEndsWhole(t *testing.T) {
	const files = 100
	root, home := t.TempDir(), t.TempDir()
	write := func(path, content string) {
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	countNew := func() (count int) {
		for i := range files {
			if content, _ := os.ReadFile(filepath.Join(root, fmt.Sprintf("%03d.txt", i))); string(content) == "new" {
				count++
			}
		}
		return count
	}
	var paths, operations []string
	for i := range files {
		write(filepath.Join(root, fmt.Sprintf("%03d.txt", i)), "old")
		paths = append(paths, fmt.Sprintf(`"%03d.txt"`, i))
		operations = append(operations, fmt.Sprintf(`{"kind": "replace_file", "path": %s, "content": "new"}`, paths[i]))
	}
	write(filepath.Join(home, "config.toml"), "[options]\nchange_contract_store_mode = \"file\"\n")
	write(filepath.Join(root, "all.synth.json"), fmt.Sprintf(`{"schema": "bmo-change-synthesis/v1", "id": "all",
		"contract_ref": "ALL", "policy": "minimax_then_total_then_change", "source_paths": [%[1]s], "mutation_paths": [%[1]s],
		"programs": [{"id": "p", "operations": [%[2]s]}], "candidates": [{"id": "c", "programs": ["p"]}], "scenarios": [{"id": "s"}],
		"checks": [{"id": "new", "command": ["grep", "-q", "new", "000.txt"], "required": true}]}`,
		strings.Join(paths, ","), strings.Join(operations, ",")))

	t.Setenv("XDG_CONFIG_HOME", home)
	command := func(args ...string) *exec.Cmd {
		return exec.Command("synthls", append([]string{
			"--cwd", root, "--data-dir", home, "--config", filepath.Join(home, "config.toml"),
		}, args...)...)
	}
	var result struct {
		ProposalID string `json:"proposal_id"`
		Status     string
		Ready      bool
	}
	run := func(args ...string) {
		output, err := command(args...).Output()
		if err != nil || json.Unmarshal(output, &result) != nil {
			t.Fatalf("%v: %v\n%s", args, err, output)
		}
	}
	run("synthesize", "run", "all.synth.json")
	run("workstream", "proposals", "accept", result.ProposalID, "--json")

	apply := command("workstream", "proposals", "apply", result.ProposalID)
	if err := apply.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- apply.Wait() }()
	for first := []byte(nil); string(first) != "new" && len(ended) == 0; {
		first, _ = os.ReadFile(filepath.Join(root, "000.txt"))
	}
	_ = apply.Process.Kill() // it may have finished
	t.Logf("%v, with %d of %d files written", <-ended, countNew(), files)

	run("contract", "status", "--json")
	entries, _ := os.ReadDir(root)
	if written := countNew(); written != files || len(entries) != files+1 || !result.Ready {
		t.Errorf("%d files are new, the root has %d entries, and ready is %t", written, len(entries), result.Ready)
	}
	run("workstream", "proposals", "get", result.ProposalID, "--json")
	if result.Status != "applied" {
		t.Errorf("status = %s", result.Status)
	}
}
