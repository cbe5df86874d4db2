package run_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/measure"
	"github.com/synthls/synthls/internal/measure/measuretest"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/run"
	"github.com/synthls/synthls/synth/spec"
)

type object = map[string]any

// fixture is a workspace, an engine for it and a spec under construction. Unless a test says otherwise, candidates
// rewrite the file "a", and every file is captured.
type fixture struct {
	testing.TB
	*run.Engine
	spec object
	kept []run.Retention
}

func newFixture(t testing.TB, files map[string]string) *fixture {
	f := &fixture{TB: t, Engine: &run.Engine{Root: t.TempDir(), DataDir: t.TempDir()}, spec: object{
		"schema": spec.Schema, "id": "test", "contract_ref": "T-1", "policy": spec.Policy,
		"source_paths": []string{"**"}, "mutation_paths": []string{"a"}, "scenarios": []any{object{"id": "baseline"}},
	}}
	f.Retain = func(_ context.Context, kept run.Retention) error {
		f.kept = append(f.kept, kept)
		return nil
	}
	f.limit(run.Ceilings{MaxParallelChecks: 2})
	writeFiles(t, f.Root, map[string]string{"a": "old\n"})
	writeFiles(t, f.Root, files)
	return f
}

// writeFiles makes scripts executable.
func writeFiles(t testing.TB, folder string, files map[string]string) {
	for name, content := range files {
		path, mode := filepath.Join(folder, name), os.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), mode))
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) limit(overrides run.Ceilings) {
	var err error
	f.Resources, err = run.NewEnvelope("deep", overrides)
	must(f, err)
}

func (f *fixture) needNamespaces() { measuretest.Need(f, measure.Namespaces) }

// inBothSettings runs a test with namespaces and without.
func inBothSettings(t *testing.T, files map[string]string, test func(*testing.T, *fixture)) {
	t.Parallel()
	for _, isolation := range []report.Isolation{report.Namespaces, report.NoNamespaces} {
		t.Run(string(isolation), func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, files)
			f.Unisolated = isolation == report.NoNamespaces
			if !f.Unisolated {
				f.needNamespaces()
			}
			test(t, f)
		})
	}
}

func (f *fixture) add(key string, item object) object {
	list, _ := f.spec[key].([]any)
	f.spec[key] = append(list, item)
	return item
}

func (f *fixture) candidate(id string, operations ...object) {
	program := fmt.Sprintf("p%x", id)
	f.add("programs", object{"id": program, "operations": operations})
	f.add("candidates", object{"id": id, "programs": []string{program}})
}

func write(path, content string) object {
	return object{"kind": "replace_file", "path": path, "content": content}
}

func (f *fixture) require(id, script string) object {
	return f.add("checks", object{"id": id, "command": []string{"sh", "-c", script}, "required": true})
}

func (f *fixture) penalise(id, loss, script string) object {
	return f.add("checks", object{"id": id, "command": []string{"sh", "-c", script}, "failure_loss": json.Number(loss)})
}

func (f *fixture) decode(decode func(string) (*spec.Spec, error)) *spec.Spec {
	f.Helper()
	text, err := json.Marshal(f.spec)
	must(f, err)
	decoded, err := decode(string(text))
	must(f, err)
	return decoded
}

func (f *fixture) try(ctx context.Context) (*report.Report, error) {
	f.Helper()
	return f.Run(ctx, "test.synth.json", f.decode(spec.Decode), "")
}

func (f *fixture) run() *report.Report {
	f.Helper()
	result, err := f.try(f.Context())
	must(f, err)
	return result
}

func (f *fixture) state(result *report.Report, candidate string) *report.State {
	f.Helper()
	placed, ok := result.Result(candidate)
	if !ok {
		f.Fatalf("no state has %s", candidate)
	}
	return placed.State
}

// expectCauses takes a part of each candidate's cause of ineligibility, or "" for an eligible one.
func (f *fixture) expectCauses(result *report.Report, want map[string]string) {
	f.Helper()
	for _, candidate := range slices.Sorted(maps.Keys(want)) {
		state := f.state(result, candidate)
		if state.Eligible != (want[candidate] == "") || !strings.Contains(strings.Join(state.Causes, "\n"), want[candidate]) {
			f.Errorf("%s: eligible %t for %q; want %q", candidate, state.Eligible, state.Causes, want[candidate])
		}
	}
}

func (f *fixture) glob(pattern string) []string {
	found, err := filepath.Glob(filepath.Join(f.DataDir, pattern))
	must(f, err)
	return found
}

func expectError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error %q lacks %q", err, part)
		}
	}
}
