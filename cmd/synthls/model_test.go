package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/adrg/xdg"
)

// TestModelCheckAgreesWithTheCorpus runs the command in this process, which makes a thousand cases quick.
func TestModelCheckAgreesWithTheCorpus(t *testing.T) {
	corpus := os.Getenv("SYNTHLS_CORPUS")
	if corpus == "" {
		t.Skip("SYNTHLS_CORPUS is not set")
	}
	cases, err := os.ReadFile(filepath.Join(corpus, "checker.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(xdg.Reload)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	xdg.Reload()
	data, model := t.TempDir(), filepath.Join(t.TempDir(), "case.modality")

	for line := range bytes.Lines(cases) {
		var want struct {
			Source string
			States []string
		}
		if err := errors.Join(json.Unmarshal(line, &want), os.WriteFile(model, []byte(want.Source), 0o600)); err != nil {
			t.Fatal(err)
		}
		var out bytes.Buffer
		command := rootCommand(&globals{})
		command.SetOut(&out)
		command.SetArgs([]string{"--data-dir", data, "model", "check", "--json", model})
		failure := command.ExecuteContext(t.Context())

		var got struct{ Results []struct{ States []string } }
		if err := json.Unmarshal(out.Bytes(), &got); err != nil || len(got.Results) != 1 || got.Results[0].States == nil ||
			!slices.Equal(got.Results[0].States, want.States) || (failure == nil) != slices.Contains(want.States, "q0") {
			t.Fatalf("%s\nholds at %q, but the command said %v and:\n%s", want.Source, want.States, failure, &out)
		}
	}
}
