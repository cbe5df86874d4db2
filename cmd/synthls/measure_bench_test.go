//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/synthls/synthls/synth/spec"
)

// BenchmarkShortChecksBesideShellLoop makes 48 runs of a check that computes for about a tenth of a second. On two cores
// the target is 0.55.
func BenchmarkShortChecksBesideShellLoop(b *testing.B) {
	files := map[string]string{"main.txt": "package main\n"}
	for index := range 149 {
		files[fmt.Sprintf("part%d/file%d.txt", index/15, index)] = strings.Repeat("a line of ordinary length\n", 200)
	}
	s := newSynthesisBench(b, files)
	short := []string{"awk", "BEGIN { for (i = 0; i < 2e6; i++) sum += i }"}
	var checks []spec.Check
	for _, id := range []string{"one", "two", "three"} {
		checks = append(checks, spec.Check{ID: id, Command: short, Required: true})
	}
	s.declare([]string{"**"}, []string{"main.txt"}, 15, checks...)
	var ours, theirs synthesisCost
	for b.Loop() {
		result, took, _ := s.synthesize()
		s.requireEligible(result)
		ours.add(took)
		theirs.add(s.shellLoop(len(result.States)*len(checks), short))
	}
	b.ReportMetric(ours.wall/theirs.wall, "run/shell-loop")
	b.ReportMetric(ours.cpu/theirs.cpu, "cpu/shell-loop")
	b.ReportMetric(ours.cpu/ours.wall, "cores-used") // well under two means that the machine was busy
}
