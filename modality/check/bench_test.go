package check_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/synthls/synthls/modality/check"
)

const (
	alwaysEventually = "always(eventually(<+DONE> true))"
	infinitelyOften  = "gfp(X, lfp(Y, <+DONE> X | <> Y))"
)

// ring has n states with short forward chords. Only the edge that closes it allows DONE, so news of that edge must
// travel all the way round.
func ring(n int, formula string) string {
	var out strings.Builder
	out.WriteString("model Ring {\n  initial s0\n")
	for i := range n - 1 {
		fmt.Fprintf(&out, "  s%d -> s%d [-DONE]\n", i, i+1)
		if chord := i + 2 + i%5; chord < n {
			fmt.Fprintf(&out, "  s%d -> s%d [-DONE]\n", i, chord)
		}
	}
	fmt.Fprintf(&out, "  s%d -> s0 [+DONE]\n}\nformula f { %s }\n", n-1, formula)
	return out.String()
}

// best keeps the shortest of several timings, which is the one least disturbed by other processes.
type best time.Duration

func (shortest *best) time(run func()) {
	runtime.GC()
	start := time.Now()
	run()
	if took := best(time.Since(start)); *shortest == 0 || took < *shortest {
		*shortest = took
	}
}

func (shortest *best) over(other best) float64 { return float64(*shortest) / float64(other) }

// BenchmarkRing reports what ten times the states cost, parse included, and how the check of 200,000 states compares
// with one breadth-first search of the same arrays.
func BenchmarkRing(b *testing.B) {
	for _, c := range [][2]string{{"always-eventually", alwaysEventually}, {"infinitely-often", infinitelyOften}} {
		b.Run(c[0], func(b *testing.B) {
			smallText, largeText := ring(20_000, c[1]), ring(200_000, c[1])
			mustHold := func(result check.Result) {
				if result.Verdict != check.Holds {
					b.Fatal(result.Verdict, result.Message)
				}
			}
			var small, large, preparing, checking, searching best
			for b.Loop() {
				// Ten small runs take as long as one large one, so both meet the same noise and the garbage collector.
				small.time(func() {
					for range 10 {
						mustHold(checkText(b, smallText, check.Standard, check.Options{}))
					}
				})
				large.time(func() { mustHold(checkText(b, largeText, check.Standard, check.Options{})) })
				file := parse(b, largeText)
				var graph *check.Graph
				preparing.time(func() { graph = check.NewGraph(file.Models[0], check.Standard) })
				checking.time(func() { mustHold(graph.Check(b.Context(), file.Formulas[0], check.Options{})) })
				searching.time(func() { graph.Reachable() })
			}
			b.ReportMetric(10*large.over(small), "growth/10x-states")
			b.ReportMetric(checking.over(searching), "check/bfs")
			b.ReportMetric(preparing.over(searching), "build-arrays/bfs")
			b.ReportMetric(large.over(best(time.Millisecond)), "ms/parse+check")
			b.ReportMetric(checking.over(best(time.Millisecond)), "ms/check")
		})
	}
}
