package run_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/run"
	"github.com/synthls/synthls/synth/spec"
)

// A world is a random request with known answers. The first line of the file "a" has a letter for each scenario and
// check, which tells the checker what to do: pass, fail, or tamper with its input.
type world struct {
	scenarios int
	tenths    []int // each check's loss; the first check is required
	files     map[string][2]string
}

func randomWorld(random *rand.Rand) world {
	w := world{scenarios: 1 + random.IntN(2), tenths: []int{0, 1, 2, 3}[:2+random.IntN(3)], files: map[string][2]string{}}
	var scripts []string
	for range 3 {
		var script []byte
		for cell := range w.scenarios * len(w.tenths) {
			letters := "pppppppppppffffffffft"
			if cell%len(w.tenths) == 0 {
				letters = "pppppppf"
			}
			script = append(script, letters[random.IntN(len(letters))])
		}
		scripts = append(scripts, string(script)+"\n")
	}
	w.files[spec.Unchanged] = [2]string{scripts[0], ""}
	for candidate := range 1 + random.IntN(5) {
		w.files[fmt.Sprint("c", candidate)] = [2]string{
			scripts[random.IntN(3)] + []string{"", "x\n", "y\n", "x\n", "y\n", "long\n"}[random.IntN(6)], []string{"", "", "b\n"}[random.IntN(3)],
		}
	}
	if random.IntN(2) == 0 { // or the unchanged state would win most worlds
		w.files[spec.Unchanged] = [2]string{"f" + scripts[0][1:], ""}
	}
	return w
}

// coordinates works in whole tenths, and returns nil for an ineligible candidate.
func (w world) coordinates(candidate string) []int {
	script, tail, _ := strings.Cut(w.files[candidate][0], "\n")
	worst, total, paths, bytes := 0, 0, 0, len(tail)+len(w.files[candidate][1])
	for scenario := range w.scenarios {
		loss := 0
		for check, tenths := range w.tenths {
			switch letter := script[scenario*len(w.tenths)+check]; {
			case letter == 't', letter == 'f' && check == 0:
				return nil
			case letter == 'f':
				loss += tenths
			}
		}
		worst, total = max(worst, loss), total+loss
	}
	if script+"\n" != w.files[spec.Unchanged][0] {
		bytes += 2 * (len(script) + 1)
	}
	for index, content := range w.files[candidate] {
		if content != w.files[spec.Unchanged][index] {
			paths++
		}
	}
	return []int{worst, total, paths, bytes}
}

// answer compares every pair.
func (w world) answer() (disposition report.Disposition, selected string, dominated map[string][]string) {
	dominated = map[string][]string{}
	var unbeaten []string
	for candidate := range w.files {
		own, beaten := w.coordinates(candidate), false
		for rival := range w.files {
			other := w.coordinates(rival)
			if own == nil || other == nil || slices.Equal(own, other) {
				continue
			}
			beaten = beaten || slices.Compare(other, own) < 0
			if own[0] <= other[0] && own[1] <= other[1] && own[2] <= other[2] && own[3] <= other[3] {
				dominated[candidate] = append(dominated[candidate], rival)
			}
		}
		slices.Sort(dominated[candidate])
		if own != nil && !beaten {
			unbeaten = append(unbeaten, candidate)
		}
	}
	switch {
	case len(unbeaten) == 0, slices.ContainsFunc(unbeaten, func(c string) bool { return w.files[c] != w.files[unbeaten[0]] }):
		return report.BoundedResidual, "", dominated
	case slices.Contains(unbeaten, spec.Unchanged):
		return report.NoChange, "", dominated
	}
	return report.CandidateReady, slices.Min(unbeaten), dominated
}

func (w world) fixture(t *testing.T, random *rand.Rand) *fixture {
	f := newFixture(t, map[string]string{"a": w.files[spec.Unchanged][0], "b": ""})
	f.spec["mutation_paths"], f.spec["scenarios"] = []string{"a", "b"}, nil
	f.limit(run.Ceilings{MaxParallelChecks: 1 + random.IntN(6)})
	for _, index := range random.Perm(len(w.files) - 1) {
		id := fmt.Sprint("c", index)
		f.candidate(id, write("a", w.files[id][0]), write("b", w.files[id][1]))
	}
	for scenario := range w.scenarios {
		f.add("scenarios", object{"id": fmt.Sprint("s", scenario), "env": object{"SKIP": strings.Repeat("?", scenario*len(w.tenths))}})
	}
	for check, tenths := range w.tenths {
		script := `read line <a; case $line in ${SKIP}` + strings.Repeat("?", check) + `f*) exit 1;; ${SKIP}` +
			strings.Repeat("?", check) + `t*) echo >>a;; esac`
		if check == 0 {
			f.require("required", script)
		} else {
			f.penalise(fmt.Sprint("k", check), fmt.Sprint("0.", tenths), script)
		}
	}
	return f
}

func TestSelectionEqualsBruteForce(t *testing.T) {
	t.Parallel()
	worlds := 60
	if os.Getenv("SYNTHLS_SOAK") != "" {
		worlds = 2000
	}
	seen := map[string]bool{}
	for seed := range worlds {
		random := rand.New(rand.NewPCG(uint64(seed), 4))
		w := randomWorld(random)
		disposition, selected, dominated := w.answer()
		f := w.fixture(t, random)
		report := f.run()
		seen[fmt.Sprint(report.Disposition, len(report.Tied) > 0)] = true
		if report.Disposition != disposition || report.Selected != selected || len(f.kept) > 0 != (selected != "") {
			t.Fatalf("seed %d: %s %q, want %s %q\n%s", seed, report.Disposition, report.Selected, disposition, selected, string(report.JSON()))
		}
		for candidate := range w.files {
			state, want := f.state(report, candidate), w.coordinates(candidate)
			if state.Eligible != (want != nil) || !slices.Equal(state.Dominates, dominated[candidate]) {
				t.Fatalf("seed %d: %s is %+v, want %v over %v", seed, candidate, state, want, dominated[candidate])
			}
			if want == nil {
				continue
			}
			tenths := func(n int) string { return strconv.FormatFloat(float64(n)/10, 'f', -1, 64) }
			got := fmt.Sprint(state.WorstLoss, state.TotalLoss, len(state.ChangedPaths), state.ChangedBytes)
			if got != fmt.Sprintf("%s %s %d %d", tenths(want[0]), tenths(want[1]), want[2], want[3]) {
				t.Fatalf("seed %d: %s has coordinates %s, want %v", seed, candidate, got, want)
			}
		}
	}
	if len(seen) != 4 {
		t.Errorf("the worlds should give a winner, no change, a tie and no eligible state; they gave %v", seen)
	}
}

func TestLossesAreExactAndATieCanBeNarrowed(t *testing.T) {
	f := newFixture(t, nil)
	f.candidate("sum", write("a", "sum\n"))
	f.candidate("one", write("a", "one\n"))
	f.require("changed", "! grep old a")
	f.penalise("tenth", "0.1", "! grep sum a")
	f.penalise("fifth", "0.2", "! grep sum a")
	f.penalise("both", "0.3", "! grep one a")
	report := f.run()
	if report.Reason != "equal measured risk and cost for distinct resultant states" || !slices.Equal(report.Tied, []string{"one", "sum"}) {
		t.Fatal(string(report.JSON()))
	}

	report, err := f.Run(t.Context(), "", f.decode(spec.Decode), "sum")
	if err != nil || report.Selected != "sum" || report.NarrowedTo != "sum" || len(report.States) != 2 {
		t.Fatal(err, report)
	}
	_, err = f.Run(t.Context(), "", f.decode(spec.Decode), "sun")
	expectError(t, err, `synthesis refused: the spec has no candidate "sun"; did you mean "sum"?`)
}

func TestIdenticalStatesAreMeasuredOnce(t *testing.T) {
	f := newFixture(t, nil)
	log := t.TempDir() + "/log"
	f.candidate("whole", write("a", "new\n"))
	f.candidate("part", object{"kind": "replace_text", "path": "a", "old": "old", "new": "new"})
	f.candidate("there-and-back", write("a", "new\n"), write("a", "old\n"))
	f.require("changed", "cat a >>"+log+"; grep new a")
	report := f.run()
	lines, _ := os.ReadFile(log)
	if strings.Count(string(lines), "new") != report.States[1].Evidence[0].Runs || len(report.States) != 2 || report.Selected != "part" ||
		!slices.Equal(report.States[0].Candidates, []string{spec.Unchanged, "there-and-back"}) {
		t.Errorf("checkers saw %q\n%s", lines, string(report.JSON()))
	}
}

func TestManySmallEditsBeatOneLargeOne(t *testing.T) {
	var content strings.Builder
	for line := range 200 {
		fmt.Fprintf(&content, "old %03d\n%s\n", line, strings.Repeat("-", 100))
	}
	f := newFixture(t, map[string]string{"a": content.String()})
	f.spec["constraints"] = object{"source": object{"id": "team", "version": "1"}, "max_changed_bytes": 6000}
	f.candidate("renamed", object{"kind": "replace_text", "path": "a", "old": "old", "new": "new", "count": 200})
	f.candidate("padded", write("a", content.String()+strings.Repeat("new", 1500)))
	f.require("changed", "grep -q new a")
	report := f.run()
	if size := f.state(report, "renamed").ChangedBytes; size != 2*200*len("old 000\n") || report.Selected != "renamed" {
		t.Errorf("%d changed bytes; %s", size, report.Reason)
	}
}
