package app_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/project"
)

func analyseFolder(t testing.TB, folder string) *analysis.Analysis {
	t.Helper()
	folder, _ = filepath.Abs(folder)
	source := modality.Source(new(workspace.Workspace).Snapshot())
	a, err := analysis.Analyze(t.Context(), *project.Load(source, project.LayoutAt(source, folder)), analysis.Options{Theory: check.Auto})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func corpusFolders(tb testing.TB, pattern string) []string {
	if os.Getenv("SYNTHLS_CORPUS") == "" {
		return nil
	}
	models, _ := filepath.Glob(filepath.Join(os.Getenv("SYNTHLS_CORPUS"), pattern, "model"))
	if models == nil {
		tb.Fatalf("the corpus has no %s", pattern)
	}
	for i, model := range models {
		models[i] = filepath.Dir(model)
	}
	return models
}

func TestSoundContractsAreNotDefeated(t *testing.T) {
	for _, folder := range append(corpusFolders(t, "sound/*"), "../../examples/notebook") {
		a := analyseFolder(t, folder)
		if _, err := a.Search(t.Context()); err != nil {
			t.Errorf("%s is not searched: %v", folder, err)
		}
		for _, defeat := range a.Defeats(t.Context()) {
			t.Errorf("%s: %s", folder, defeat)
		}
	}
	for _, folder := range corpusFolders(t, "contracts/release") {
		if defeats := analyseFolder(t, folder).Defeats(t.Context()); len(defeats) != 1 || !strings.Contains(defeats[0].Message, "a stranger can freeze") {
			t.Errorf("%s: %v", folder, defeats)
		}
	}
}

// BenchmarkDefeats times the findings of each contract, once its rules are checked, and reports the slowest.
func BenchmarkDefeats(b *testing.B) {
	slowest := time.Duration(0)
	folders := append(corpusFolders(b, "*/*"), "../../examples/notebook")
	for _, folder := range folders {
		quickest := time.Hour
		for range max(b.N, 5) {
			a := analyseFolder(b, folder)
			a.Report(b.Context())
			began := time.Now()
			a.Defeats(b.Context())
			quickest = min(quickest, time.Since(began))
		}
		slowest = max(slowest, quickest)
	}
	b.ReportMetric(float64(len(folders)), "contracts")
	b.ReportMetric(slowest.Seconds()*1000, "ms/slowest")
}

// BenchmarkStoppingTheSearch reports how long findings that would use up their budget go on after an edit.
func BenchmarkStoppingTheSearch(b *testing.B) {
	folder, edge := b.TempDir(), "open --> open: +SEND -MODEL -RULE +bool_true(/a.bool) +bool_true(/b.bool)"
	for _, name := range "cdefghijklmn" {
		edge += " +num_gt(/" + string(name) + ".num, 3)"
	}
	for name, content := range map[string]string{
		"rules/terms.modality": "rule terms { formula { always([+MODEL] false) } }",
		"model/default.modality": "model M {\nempty --> open\n" + edge + "\nopen --> open: -SEND -MODEL -modifies(/a.bool) -bool_true(/a.bool)\n" +
			"open --> open: -SEND -MODEL -modifies(/b.bool) -bool_true(/b.bool)\n}",
	} {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o755); err != nil {
			b.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	var overrun time.Duration
	for b.Loop() {
		a := analyseFolder(b, folder)
		ctx, cancel := context.WithCancel(b.Context())
		edited := make(chan time.Time, 1)
		time.AfterFunc(10*time.Millisecond, func() { edited <- time.Now(); cancel() })
		a.Defeats(ctx)
		if ctx.Err() == nil {
			b.Fatal("the search ended before the edit")
		}
		overrun += time.Since(<-edited)
	}
	b.ReportMetric(overrun.Seconds()*1000/float64(b.N), "ms/stop")
}
