package review_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/synthls/synthls/modality/review"
)

// BenchmarkBundleGrowth reports what ten times the source lines and edges cost, from text to page. Linear is 10.
func BenchmarkBundleGrowth(b *testing.B) {
	bundler := func(size int) func() time.Duration {
		var source, model strings.Builder
		for i := range size {
			fmt.Fprintf(&source, "F%d: A clause.\nSource fact: +sets(/posts/{id}/%[1]d\nExternal assumption: DNS %[1]d.\n", i+1)
			fmt.Fprintf(&model, "  q%d -> q%d [+STEP -POST]\n", i, i+1)
		}
		failing := file("model.modality", fmt.Sprintf("model M {\n%s  q%d -> q0\n}\n", &model, size))
		return func() time.Duration {
			start := time.Now()
			made, err := review.Check(b.Context(), request(signedPosts, source.String()), failing, "")
			if err == nil {
				_, err = made.Bundle(b.Context())
			}
			if err != nil {
				b.Fatal(err)
			}
			return time.Since(start)
		}
	}
	small, large := bundler(1_000), bundler(10_000)
	var smallTime, largeTime time.Duration
	for b.Loop() {
		smallTime, largeTime = smallTime+small(), largeTime+large()
	}
	b.ReportMetric(float64(largeTime)/float64(smallTime), "growth")
}
