package lsp_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/synthls/synthls/lsp/internal/lsptest"
)

const frameTime = 16 * time.Millisecond

// ringModel has a rule that needs the whole graph, and an edge at its start to type on.
func ringModel(edges int) string {
	var model strings.Builder
	model.WriteString("model Ring {\n  initial s0\n  s0 -> s0 [+TYPED -POST]\n")
	states := edges / 2
	for state := range states {
		fmt.Fprintf(&model, "  s%d -> s%d [+POST +signed_by(/users/a.id)]\n", state, (state+1)%states)
		fmt.Fprintf(&model, "  s%d -> s%d [+SKIP -POST]\n", state, (state+7)%states)
	}
	return model.String() + "}\nrule signed { formula { always([+POST -signed_by(/users/a.id)] false) } }\n" +
		"rule live { formula { always(eventually(<+POST> true)) } }\n"
}

func corpusText(b *testing.B, name string) string {
	corpus := os.Getenv("SYNTHLS_CORPUS")
	if corpus == "" {
		b.Skip("SYNTHLS_CORPUS is not set")
	}
	content, err := os.ReadFile(filepath.Join(corpus, name))
	if err != nil {
		b.Fatal(err)
	}
	return string(content)
}

// toggleLetter types a letter after the marker or, at an odd count, deletes it again.
func toggleLetter(e *lsptest.Editor, name, marker string, count int) {
	at := strings.Index(e.Text(name), marker) + len(marker)
	e.Splice(name, at, at+count%2, "x"[count%2:])
}

// keystroke returns the time from an edit until its verdicts are back.
func keystroke(e *lsptest.Editor, name, marker string, count int) time.Duration {
	toggleLetter(e, name, marker, count)
	started := time.Now()
	e.Pull(name)
	return time.Since(started)
}

func medianOf(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// BenchmarkKeystrokeToVerdict reports the median as a share of one frame, over real stdio.
func BenchmarkKeystrokeToVerdict(b *testing.B) {
	const edited = "model/default.modality"
	subjects := []struct {
		name, marker string
		open         func(*testing.B, *lsptest.Editor)
	}{
		{"acme", `"ready`, func(b *testing.B, e *lsptest.Editor) {
			e.OpenText("rules/governance.modality", corpusText(b, "modality/current/acme/rules/governance.modality"))
			e.OpenText(edited, corpusText(b, "modality/current/acme/model/default.modality"))
		}},
		{"10000-edges", "TYPED", func(_ *testing.B, e *lsptest.Editor) { e.OpenText(edited, ringModel(10_000)) }},
	}
	loads := []struct {
		name, command, file string
		text                func(*testing.B) string
	}{
		{name: "idle"},
		{"run", "synthls.run", "busy.synth.json", func(*testing.B) string { return busySpec }},
		{"search", "synthls.reviewBundle", "hard/conflict.modality", func(b *testing.B) string { return corpusText(b, "search/conflict.modality") }},
	}
	for _, subject := range subjects {
		for _, load := range loads {
			b.Run(subject.name+"/"+load.name, func(b *testing.B) {
				e := lsptest.Start(b, lsptest.Setup{Process: true, Capabilities: pulling, Files: "-- a.txt --\na\n"})
				subject.open(b, e)
				if load.command != "" {
					e.Write(load.file, load.text(b))
					go func() {
						for err := error(nil); err == nil; { // until the editor leaves
							err = e.Execute(load.command, load.file, object{"quiet": true}, nil)
						}
					}()
					lsptest.Await(e, "$/progress", func(any) bool { return true })
				}
				var times []time.Duration
				for b.Loop() {
					times = append(times, keystroke(e, edited, subject.marker, len(times)))
				}
				b.ReportMetric(medianOf(times).Seconds()/frameTime.Seconds(), "median/frame")
			})
		}
	}
}

// busySpec keeps a checker spinning on each core.
const busySpec = `{"schema": "bmo-change-synthesis/v1", "id": "busy", "contract_ref": "B", "policy": "minimax_then_total_then_change",
  "source_paths": ["a.txt"], "mutation_paths": ["a.txt"],
  "programs": [{"id": "p", "operations": [{"kind": "replace_file", "path": "a.txt", "content": "b"}]}],
  "candidates": [{"id": "c", "programs": ["p"]}], "scenarios": [{"id": "s"}],
  "checks": [{"id": "spins", "command": ["sh", "-c", "exec > \"/dev/null\"; echo; while :; do :; done"], "required": true}]}`

// BenchmarkBurst reports how long after the last of 1,000 edits its diagnostics come, in analyses.
func BenchmarkBurst(b *testing.B) {
	const name = "ring.modality"
	e := lsptest.Start(b, lsptest.Setup{Process: true})
	e.OpenText(name, ringModel(10_000))
	var single, tails []time.Duration
	for b.Loop() {
		for range 10 {
			single = append(single, keystroke(e, name, "TYPED", len(single)))
		}
		e.Forget()
		for count := range 1000 {
			toggleLetter(e, name, "TYPED", count)
		}
		e.Sync()
		started := time.Now()
		e.Pushed(name, nil)
		tails = append(tails, time.Since(started))
	}
	b.ReportMetric(medianOf(tails).Seconds()/medianOf(single).Seconds(), "tail/analysis")
}

// BenchmarkMemoryOverEdits compares resident memory after 100,000 edits with that after 10,000.
func BenchmarkMemoryOverEdits(b *testing.B) {
	const name = "model/expenses.modality"
	for b.Loop() {
		e := lsptest.Start(b, lsptest.Setup{Process: true, Capabilities: pulling, Example: "contract"})
		e.Open(name)
		var early float64
		for count := range 100_000 {
			keystroke(e, name, "SUBMIT", count)
			if count == 10_000 {
				early = residentKiB(b, e.Command.Process.Pid)
			}
		}
		b.ReportMetric(residentKiB(b, e.Command.Process.Pid)/early, "late/early")
	}
}

func residentKiB(b *testing.B, pid int) float64 {
	output, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
	if err != nil {
		b.Fatal(err)
	}
	size, err := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
	if err != nil {
		b.Fatal(err)
	}
	return size
}

// BenchmarkStartInALargeWorkspace compares the time to first diagnostics among 10,000 files with that among none.
func BenchmarkStartInALargeWorkspace(b *testing.B) {
	small := lsptest.Start(b, lsptest.Setup{Example: "contract", Process: true})
	large := lsptest.Start(b, lsptest.Setup{Example: "contract", Process: true})
	for index := range 10_000 {
		large.Write(fmt.Sprintf("other/%d/%d.modality", index%100, index), "model M { a -> a }\n")
	}
	times := map[string][]time.Duration{}
	for b.Loop() {
		for _, root := range []string{small.Root, large.Root} {
			started := time.Now()
			e := lsptest.Start(b, lsptest.Setup{Root: root, Process: true})
			e.Open("rules/expenses.modality")
			e.Pushed("rules/expenses.modality", nil)
			times[root] = append(times[root], time.Since(started))
			if err := e.Exit(); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(medianOf(times[large.Root]).Seconds()/medianOf(times[small.Root]).Seconds(), "large/small")
}
