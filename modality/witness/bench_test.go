package witness

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/synthls/synthls/modality/syntax"
)

// measure reports the time of a search as a share of its target, and all that it allocates, which bounds its peak.
func measure(b *testing.B, rules []*syntax.Formula, bound int, want Outcome, target time.Duration) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for b.Loop() {
		if result := searchWithin(b, bound, rules); result.Outcome != want {
			b.Fatal(result.Summary())
		}
	}
	runtime.ReadMemStats(&after)
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(target), "x-target")
	b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/float64(b.N)/1e6, "MB-allocated")
}

func BenchmarkSearch(b *testing.B) {
	for _, test := range []struct {
		name   string
		rules  []string
		bound  int
		want   Outcome
		target time.Duration
	}{
		{"counter-16", counter(4), 16, Found, 3 * time.Second},
		{"pipeline-16", pipeline(16), 16, Found, 3 * time.Second},
		{"signatures-100", signatures(100), 8, Found, 250 * time.Millisecond},
		{"relay-16", relays["until"], 16, Found, 3 * time.Second},
		{"conflict-of-four", slices.Concat(bystanders, hiddenConflicts["recurring"]), 8, NoWitness, 10 * time.Second},
		{"conflict", recurring, 8, NoWitness, 10 * time.Second},
	} {
		b.Run(test.name, func(b *testing.B) { measure(b, rulesOf(b, test.rules...), test.bound, test.want, test.target) })
	}
}

// BenchmarkPermissive has rules with nothing in common, each of which doubles the edges until those are bounded.
func BenchmarkPermissive(b *testing.B) {
	for _, count := range []int{20, 200} {
		var formulas []string
		for i := range count {
			formulas = append(formulas, fmt.Sprintf("always([+modifies(/books/d%d) -signed_by(/heads/h%[1]d.id) -signed_by(/boss.id)] false)", i))
		}
		rules := rulesOf(b, formulas...)
		b.Run(fmt.Sprint("rules-", count), func(b *testing.B) {
			for b.Loop() {
				if result, err := Search(b.Context(), rules, Options{Permissive: true, Budget: patient}); err != nil || !result.Permissive {
					b.Fatal(result, err)
				}
			}
		})
	}
}

func BenchmarkSearchCorpus(b *testing.B) {
	b.Run("acme", func(b *testing.B) { measure(b, corpusRules(b, acme), 8, Found, 250*time.Millisecond) })
	b.Run("conflict", func(b *testing.B) { measure(b, corpusRules(b, "search/conflict"), 8, NoWitness, 10*time.Second) })
	for _, name := range []string{"counter-16", "workflow-16"} {
		b.Run(name, func(b *testing.B) { measure(b, corpusRules(b, "search/"+name), 16, Found, 3*time.Second) })
	}
	b.Run("slowest-formula", func(b *testing.B) {
		cases := synthesisCorpus(b)
		spent := make([]time.Duration, len(cases))
		var slowest time.Duration
		for b.Loop() {
			for i, rules := range cases {
				start := time.Now()
				searchWithin(b, 8, rules)
				spent[i] += time.Since(start)
				slowest = max(slowest, spent[i])
			}
		}
		b.ReportMetric(float64(slowest)/float64(b.N)/float64(50*time.Millisecond), "x-target")
	})
}

// BenchmarkSearchCancellation cancels a hopeless search at various stages, and reports the longest wait.
func BenchmarkSearchCancellation(b *testing.B) {
	rules := rulesOf(b, pigeons(21)...)
	var longest time.Duration
	for round := 0; b.Loop(); round++ {
		ctx, cancel := context.WithTimeout(b.Context(), time.Millisecond<<(round%10))
		if _, err := Search(ctx, rules, Options{MaxStates: 20, Budget: patient}); err == nil {
			b.Fatal("the search was not cancelled")
		}
		deadline, _ := ctx.Deadline()
		longest = max(longest, time.Since(deadline))
		cancel()
	}
	b.ReportMetric(float64(longest)/float64(50*time.Millisecond), "x-target")
}
