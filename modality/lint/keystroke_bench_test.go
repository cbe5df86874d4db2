//go:build unix

package lint

import (
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/syntax"
)

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkKeystroke reports this domain's work on an edited model: it is parsed and linted, and each rule is checked on
// it. It gives the CPU time for 100 parties or 1,000 edges, and what ten times as many cost.
func BenchmarkKeystroke(b *testing.B) {
	guards := []string{"always([-any_signed(/parties)] false)", "always([+modifies(/parties) -all_signed(/parties)] false)"}
	for _, c := range []struct {
		name  string
		size  int
		edge  string // # is its number, and @ the next one
		rules []string
	}{
		{"parties", 100, "q1 -> q1 [+POST +signed_by(/parties/p#.id) +modifies(/d/p#) -modifies(/parties) -MODEL]",
			append(guards, "always(<+signed_by(/parties/p1.id)> true)", "always(<+threshold(2, /parties)> true)")},
		{"parties-counted", 100, "q1 -> q1 [+threshold(2, /parties) +signed_by(/parties/p#.id) -modifies(/parties)]",
			append(guards, "always(eventually(<+all_signed(/parties)> true))")},
		{"parties-in-turn", 100, "q# -> q@ [+signed_by(/parties/p#.id) -modifies(/parties) -modifies(/d/p@)]",
			append(guards, "always(eventually(<+signed_by(/parties/p1.id)> true))")},
		{"parties-with-variables", 100, "q1 -> q1 [+signed_by(/parties/p#.id) +modifies(/d/p#/$k) -modifies(/d/p#/!$k) -modifies(/parties)]",
			append(guards, "always([+modifies(/d/$a/$b) -any_signed(/parties)] false)")},
		{"edges", 1000, "q# -> q@ [+POST +post_to_path(/s/#.text) +signed_by(/parties/p1.id) -num_gt(/n.num, #) -modifies(/parties) -modifies(/n.num)]",
			append(guards, "always(eventually(<+post_to_path(/s/1.text)> true))")},
		{"edges-unproved", 1000, "q# -> q@ [+POST +post_to_path(/s/#.text) +signed_by(/parties/p1.id) -num_gt(/n.num, #) -modifies(/parties) -modifies(/s/@.text)]",
			append(guards, "always(eventually(<+post_to_path(/s/1.text)> true))")},
		{"edges-with-keys", 1000, "q# -> q@ [+POST +signed_by(/parties/p#.id) -modifies(/parties) -modifies(/s/#.text)]",
			append(guards, "always(eventually(<+POST> true))")},
		{"failing-edges", 1000, "q# -> q@ [+POST +post_to_path(/s/#.text) +signed_by(/parties/p1.id)]",
			append(guards, "always([+MODEL -all_signed(/parties)] false)", "always(eventually(<+post_to_path(/s/1.text)> true))")},
		{"failing-loops", 1000, "q1 -> q1 [+POST +post_to_path(/s/#.text) +signed_by(/parties/p#.id)]", guards},
	} {
		b.Run(c.name, func(b *testing.B) {
			rules := parse(b, "formula f { "+strings.Join(c.rules, " } formula f { ")+" }").Formulas
			keystroke := func(size int) func() {
				source := []string{"model M {", "initial q0", "q0 -> q1"}
				for i := 1; i <= size; i++ {
					source = append(source, strings.NewReplacer("#", fmt.Sprint(i), "@", fmt.Sprint(i%size+1)).Replace(c.edge))
				}
				text := strings.Join(source, "\n") + "\n}"
				data := commit.AssumeKeys(parse(b, text).Models[0].LabelSets)
				return func() {
					file := parse(b, text)
					graph := check.NewGraph(file.Models[0], check.Network)
					binding := graph.Bind(check.Place{States: []int{1}, Data: data})
					for _, rule := range rules {
						binding.Check(b.Context(), rule, 0)
					}
					check.ValidateFormulas(file)
					Refusals(file, AsModel)
					File(b.Context(), file, Options{Theory: check.Network, Posted: true, Graph: func(*syntax.Model) *check.Graph { return graph }})
				}
			}
			runs, shortest := []func(){keystroke(c.size), keystroke(10 * c.size)}, []time.Duration{time.Hour, time.Hour}
			for b.Loop() {
				for i, run := range runs {
					runtime.GC()
					start := cpuTime(b)
					for range []int{10, 1}[i] { // so that both meet the garbage collector
						run()
					}
					shortest[i] = min(shortest[i], cpuTime(b)-start)
				}
			}
			b.ReportMetric(float64(shortest[0])/1e7, "ms/keystroke")
			b.ReportMetric(10*float64(shortest[1])/float64(shortest[0]), "growth/10x")
		})
	}
}
