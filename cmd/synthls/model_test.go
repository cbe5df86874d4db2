package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/adrg/xdg"
)

// inProcess runs commands in this process, which makes a thousand cases of the corpus quick.
func inProcess(t *testing.T) (corpus string, run func(args ...string) ([]byte, error)) {
	corpus = os.Getenv("SYNTHLS_CORPUS")
	if corpus == "" {
		t.Skip("SYNTHLS_CORPUS is not set")
	}
	t.Cleanup(xdg.Reload)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	xdg.Reload()
	data := t.TempDir()
	return corpus, func(args ...string) ([]byte, error) {
		var out bytes.Buffer
		command := rootCommand(&globals{})
		command.SetOut(&out)
		command.SetArgs(append([]string{"--data-dir", data}, args...))
		err := command.ExecuteContext(t.Context())
		return out.Bytes(), err
	}
}

func TestModelCheckAgreesWithTheCorpus(t *testing.T) {
	corpus, run := inProcess(t)
	cases, err := os.ReadFile(filepath.Join(corpus, "checker.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	model := filepath.Join(t.TempDir(), "case.modality")

	for line := range bytes.Lines(cases) {
		var want struct {
			Source string
			States []string
		}
		if err := errors.Join(json.Unmarshal(line, &want), os.WriteFile(model, []byte(want.Source), 0o600)); err != nil {
			t.Fatal(err)
		}
		out, failure := run("model", "check", "--json", model)

		var got struct{ Results []struct{ States []string } }
		if err := json.Unmarshal(out, &got); err != nil || len(got.Results) != 1 || got.Results[0].States == nil ||
			!slices.Equal(got.Results[0].States, want.States) || (failure == nil) != slices.Contains(want.States, "q0") {
			t.Fatalf("%s\nholds at %q, but the command said %v and:\n%s", want.Source, want.States, failure, out)
		}
	}
}

func TestRulesGetTheVerdictsOfModalitysValidator(t *testing.T) {
	corpus, run := inProcess(t)
	table, err := os.ReadFile(filepath.Join(corpus, "contracts/expected.tsv"))
	rows := strings.Split(strings.TrimSpace(string(table)), "\n")[1:]
	if err != nil || len(rows) < 53 {
		t.Fatalf("%d rows: %v", len(rows), err)
	}
	for _, row := range rows {
		cells := strings.Split(row, "\t")
		contract, rule, want := filepath.Join(corpus, "contracts", cells[0]), cells[1], map[string]string{"accept": "holds", "refuse": "fails"}[cells[2]]
		out, _ := run("model", "check", "--json", "--at", cells[3], contract) // its other rules may fail
		var got struct {
			Results []struct{ File, Verdict string }
		}
		if err := json.Unmarshal(out, &got); err != nil {
			t.Fatalf("%s: %v\n%s", row, err, out)
		}
		var verdicts []string
		for _, result := range got.Results {
			if filepath.Base(result.File) == rule+".modality" {
				verdicts = append(verdicts, result.Verdict)
			}
		}
		if !slices.Equal(slices.Compact(verdicts), []string{want}) {
			t.Errorf("%s: got %q", row, verdicts)
		}
	}
}
