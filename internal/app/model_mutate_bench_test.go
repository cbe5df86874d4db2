package app_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/project"
)

// BenchmarkMutateAgainstTest reports what each mutant costs as a share of one `model test`. Both start from the disk.
func BenchmarkMutateAgainstTest(b *testing.B) {
	folders, _ := filepath.Glob(filepath.Join(os.Getenv("SYNTHLS_CORPUS"), "sound", "*", "model"))
	if folders == nil {
		b.Skip("SYNTHLS_CORPUS is not set")
	}
	for _, models := range folders {
		folder := filepath.Dir(models)
		b.Run(filepath.Base(folder), func(b *testing.B) {
			const testsPerRound = 20
			var tested, mutating time.Duration
			var mutants []*analysis.Mutant
			for b.Loop() {
				began := time.Now()
				for range testsPerRound {
					if report, err := app.TestModels(b.Context(), new(workspace.Workspace).Snapshot(), []string{folder}); err != nil || !report.Passed() {
						b.Fatal(report, err)
					}
				}
				tested += time.Since(began) / testsPerRound
				began = time.Now()
				source := modality.Source(new(workspace.Workspace).Snapshot())
				analysed, err := analysis.Analyze(b.Context(), *project.Load(source, project.LayoutAt(source, folder)), analysis.Options{Theory: check.Auto})
				if err == nil {
					mutants, err = analysed.Mutate(b.Context())
				}
				if err != nil {
					b.Fatal(err)
				}
				mutating += time.Since(began)
			}
			b.ReportMetric(float64(len(mutants)), "mutants")
			b.ReportMetric(float64(mutating)/float64(tested)/float64(len(mutants)), "tests/mutant")
		})
	}
}
