package contract

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// saver times saves of 10 KB sources from reserve to commit, less the editor's own write.
type saver struct {
	w     *world
	owner *Owner
	saves int
}

// newSaver works in the user's cache folder, because the temporary one may be in memory, where a sync is free.
func newSaver(b *testing.B, file bool) *saver {
	w := newWorld(b, file)
	cache, err := os.UserCacheDir()
	w.must(err)
	w.must(os.MkdirAll(cache, 0o700))
	w.data, err = os.MkdirTemp(cache, "synthls-benchmark") //nolint:usetesting // it must be on a real disk
	w.must(err)
	b.Cleanup(func() { os.RemoveAll(w.data) })
	w.surfaces = []Surface{{ID: "go", Paths: []string{"**/*.go"}}}
	w.scope = AllFiles
	s := &saver{w: w, owner: w.open()}
	w.must(s.owner.Init(b.Context()))
	return s
}

var padding = strings.Repeat("x", 10<<10)

func (s *saver) save() time.Duration {
	s.saves++
	name := fmt.Sprintf("%d.go", s.saves%50)
	start := time.Now()
	ticket := s.w.reserve(s.owner, name)
	spent := time.Since(start)
	s.edit(name)
	start = time.Now()
	s.w.must(ticket.Settle())
	spent += time.Since(start)
	if s.saves%50 == 0 { // so that the history grows, as a real one does, and each save has an earlier text to keep
		s.w.must(only(s.owner.ReviewAll(s.w.t.Context())))
	}
	return spent
}

// edit writes in place. After a truncation ext4 flushes the file, and the next sync would be charged for that.
func (s *saver) edit(name string) {
	file, err := os.OpenFile(filepath.Join(s.w.root, name), os.O_CREATE|os.O_WRONLY, 0o644)
	s.w.must(err)
	s.w.must(errors.Join(only(fmt.Fprint(file, s.saves, padding)), file.Close()))
}

func percentile(times []time.Duration, p int) float64 {
	return float64(slices.Sorted(slices.Values(times))[len(times)*p/100])
}

// BenchmarkSaveInMemory has the target of 1 ms at the 99th percentile.
func BenchmarkSaveInMemory(b *testing.B) {
	s := newSaver(b, false)
	var times []time.Duration
	for b.Loop() {
		for range 1000 {
			times = append(times, s.save())
		}
	}
	b.ReportMetric(percentile(times, 99)/float64(time.Millisecond), "p99-ms")
	b.ReportMetric(percentile(times, 50)/float64(time.Microsecond), "median-µs")
}

// BenchmarkSaveInLedger alternates a save, which syncs twice, with two bare synced appends, the first of which has the
// file's text. The target is 3.
func BenchmarkSaveInLedger(b *testing.B) {
	s := newSaver(b, true)
	log, err := os.OpenFile(filepath.Join(s.w.data, "bare"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	s.w.must(err)
	defer log.Close()
	var saves, appends []time.Duration
	var saving, appending time.Duration
	for b.Loop() {
		for range 500 {
			saves = append(saves, s.save())
			start := time.Now()
			for _, record := range []string{padding, padding[:200]} {
				s.w.must(only(log.WriteString(record)))
				s.w.must(log.Sync())
			}
			appends = append(appends, time.Since(start))
			saving, appending = saving+saves[len(saves)-1], appending+appends[len(appends)-1]
		}
	}
	b.ReportMetric(float64(saving)/float64(appending), "x-bare-appends")
	b.ReportMetric(percentile(saves, 50)/percentile(appends, 50), "x-bare-appends-median")
	b.ReportMetric(percentile(saves, 50)/float64(time.Microsecond), "median-µs")
}

// BenchmarkSaveGrowth alternates saves from the 100th on with saves from the 100,000th on. The target is 1.
func BenchmarkSaveGrowth(b *testing.B) {
	for _, mode := range []string{"memory", "file"} {
		b.Run(mode, func(b *testing.B) {
			young, old := newSaver(b, mode == "file"), newSaver(b, mode == "file")
			young.age(100)
			old.age(100_000)
			var early, late []time.Duration
			for b.Loop() {
				for range 200 {
					early, late = append(early, young.save()), append(late, old.save())
				}
			}
			b.ReportMetric(percentile(late, 50)/percentile(early, 50), "x-100th-save")
		})
	}
}

// age makes real saves, but does not wait for the disk after each.
func (s *saver) age(saves int) {
	s.save()
	if s.w.file {
		s.w.must(ledgerOf(s.owner).Pragma("synchronous = OFF"))
		defer func() { s.w.must(ledgerOf(s.owner).Pragma("synchronous = FULL")) }()
	}
	for s.saves < saves {
		s.save()
	}
}
