package modality_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/project"
)

// corpusContracts returns the folders that match patterns.
func corpusContracts(b *testing.B, patterns ...string) (folders []string) {
	corpus := os.Getenv("SYNTHLS_CORPUS")
	if corpus == "" {
		b.Skip("SYNTHLS_CORPUS is not set")
	}
	for _, pattern := range patterns {
		models, _ := filepath.Glob(filepath.Join(corpus, pattern, "model"))
		if models == nil {
			b.Fatalf("no contract matches %s", pattern)
		}
		for _, model := range models {
			folders = append(folders, filepath.Dir(model))
		}
	}
	return folders
}

// timings has the times of each contract.
type timings map[string][]time.Duration

// report gives the median of the slowest contract.
func (all timings) report(b *testing.B, per time.Duration, unit string) {
	var slowest string
	var longest time.Duration
	for folder, times := range all {
		if median := slices.Sorted(slices.Values(times))[len(times)/2]; median > longest {
			slowest, longest = filepath.Base(folder), median
		}
	}
	b.Logf("%s: the slowest of %d is %s", unit, len(all), slowest)
	b.ReportMetric(float64(longest)/float64(per), unit)
}

// BenchmarkCorpusKeystroke measures from an edit inside a contract's model, after which every rule is checked again, to the
// diagnostics of all its files.
func BenchmarkCorpusKeystroke(b *testing.B) {
	folders, space, times := corpusContracts(b, "contracts/*"), &workspace.Workspace{}, timings{}
	for round := 0; b.Loop(); round++ {
		for _, folder := range folders {
			contract := project.LayoutAt(modality.Source(space.Snapshot()), folder)
			saved, err := workspace.ReadFile(contract.Models[0])
			if err != nil {
				b.Fatal(err)
			}
			start := time.Now()
			snapshot := typed(space, contract.Models[0], strings.Replace(saved, "{", "{"+strings.Repeat(" ", round%2), 1)).Snapshot
			for _, path := range slices.Concat(contract.Models, contract.Rules) {
				file, err := snapshot.File(path)
				if err != nil {
					b.Fatal(err)
				}
				modality.New().Diagnostics(b.Context(), feature.Document{File: file, Snapshot: snapshot})
			}
			times[folder] = append(times[folder], time.Since(start))
		}
	}
	times.report(b, 16*time.Millisecond, "frames/keystroke")
}

// BenchmarkRepair measures a repair, or the naming of its conflict, and the longest wait for one that is cancelled at any of
// five moments on its way.
func BenchmarkRepair(b *testing.B) {
	for theory, patterns := range map[check.Theory][]string{
		check.Standard: {"repair/*", "modality/current/acme"},
		check.Auto:     {"repair/*", "modality/current/acme"},
		check.Network:  {"contracts/*-leak*"},
	} {
		b.Run(theory.String(), func(b *testing.B) {
			folders, source := corpusContracts(b, patterns...), modality.Source(new(workspace.Workspace).Snapshot())
			repairing, stopping := timings{}, timings{}
			repair := func(folder string, patience time.Duration) time.Duration {
				a, err := analysis.Analyze(b.Context(), *project.Load(source, project.LayoutAt(source, folder)), analysis.Options{Theory: theory})
				if err != nil || !a.Has(check.Fails) {
					b.Fatal(folder, " has nothing to repair: ", err)
				}
				start := time.Now()
				ctx, cancel := context.WithTimeout(b.Context(), patience)
				defer cancel()
				if _, err := a.Repairs(ctx); err != nil && ctx.Err() == nil && !strings.HasPrefix(err.Error(), "no labels") {
					b.Fatal(folder, err)
				}
				return time.Since(start)
			}
			for b.Loop() {
				for _, folder := range folders {
					whole, wait := repair(folder, time.Hour), time.Duration(0)
					for moment := range time.Duration(5) {
						wait = max(wait, repair(folder, whole*moment/5)-whole*moment/5)
					}
					repairing[folder], stopping[folder] = append(repairing[folder], whole), append(stopping[folder], wait)
				}
			}
			repairing.report(b, time.Millisecond, "ms/repair")
			stopping.report(b, time.Millisecond, "ms/cancel")
		})
	}
}
