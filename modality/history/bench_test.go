package history_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/syntax"
)

const clubModel = `model Club {
  initial q0
  q0 -> q1
  q1 -> q1 [+RULE +any_signed(/members)]
  q1 -> q1 [-RULE -state_exists(/members/$k.id) +post_to_path(/members/$k.id) -modifies(/members/!$k)]
  q1 -> q1 [-RULE +signed_by(/members/$k.id) -modifies(/members/!$k)]
}`

// club has a log in which each member joins and then writes a note, so that its data grows. Every so many commits, one
// adds a rule.
func club(commits, rulesEvery int) folder {
	f := newFolder()
	for i := range commits {
		member := fmt.Sprint("m", i/2)
		switch {
		case i%2 == 0:
			f.add("post", "/members/"+member+".id", peerID(member))
		case i%rulesEvery == 1:
			f.add("rule", "", "rule r { formula { always([+RULE -any_signed(/members)] false) } }", member)
		default:
			f.add("post", "/members/"+member+"/note.text", "hello", member)
		}
	}
	return f
}

func shortest(times []time.Duration) float64 { return float64(slices.Min(times)) }

// BenchmarkReplay reports what 10,000 commits cost over 1,000: to read and verify, and to walk on a model.
func BenchmarkReplay(b *testing.B) {
	file, _ := syntax.Parse(clubModel)
	graph := check.NewGraph(file.Models[0], check.Network)
	for name, rulesEvery := range map[string]int{"one-rule": 10_000, "a-rule-in-100": 100} {
		b.Run(name, func(b *testing.B) {
			folders := map[int]folder{1_000: club(1_000, rulesEvery), 10_000: club(10_000, rulesEvery)}
			reading, walking := map[int][]time.Duration{}, map[int][]time.Duration{}
			for b.Loop() {
				for commits, f := range folders {
					// Ten small runs take as long as one large one, so both meet the same noise and the garbage collector.
					timed := func(times map[int][]time.Duration, run func() error) {
						runtime.GC()
						start := time.Now()
						for range 10_000 / commits {
							if err := run(); err != nil {
								b.Fatal(err)
							}
						}
						times[commits] = append(times[commits], time.Since(start))
					}
					var log *history.Log
					timed(reading, func() (err error) { log, err = history.ReadLog(b.Context(), f.read); return err })
					timed(walking, func() error {
						_, refusal := history.Replay(b.Context(), file.Models[0], graph, log.Entries)
						return refusal.Err()
					})
				}
			}
			b.ReportMetric(10*shortest(reading[10_000])/shortest(reading[1_000]), "verify/10x-commits")
			b.ReportMetric(10*shortest(walking[10_000])/shortest(walking[1_000]), "replay/10x-commits")
			b.ReportMetric(shortest(reading[10_000])/float64(time.Millisecond), "ms/verify")
			b.ReportMetric(shortest(walking[10_000])/float64(time.Millisecond), "ms/replay")
		})
	}
}
