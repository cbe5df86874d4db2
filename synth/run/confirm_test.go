//go:build unix

package run_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/run"
)

// firstTimes returns a shell condition that holds only so often, in whichever copies it is tried.
func firstTimes(t *testing.T, times int) string {
	return fmt.Sprintf("(for n in $(seq %d); do mkdir %s/$n 2>&- && exit; done; false)", times, t.TempDir())
}

func TestAPassByChanceDoesNotWin(t *testing.T) {
	t.Parallel()
	for name, declare := range map[string]func(f *fixture, lucky string){
		"the fix seldom works": func(f *fixture, lucky string) { f.require("unsteady", "grep new a && "+lucky) },
		"it breaks another check": func(f *fixture, lucky string) {
			f.require("fixed", "grep new a")
			f.penalise("unsteady", "1", "grep old a || "+lucky)
		},
		"the tests chose it": func(f *fixture, lucky string) {
			f.require("tests", `echo 1..1; grep -q new a || printf "not "; echo ok 1`)["per_test"] = true
			f.require("unsteady", "grep old a || "+lucky)
		},
	} {
		for workers := 1; workers <= 2; workers++ {
			f := newFixture(t, nil)
			f.limit(run.Ceilings{MaxParallelChecks: workers})
			f.candidate("new", write("a", "new\n"))
			declare(f, firstTimes(t, 4))
			result := f.run()
			if result.Disposition != report.BoundedResidual || f.kept != nil {
				t.Errorf("%s, with %d workers: %s", name, workers, result.Reason)
			}
			f.expectCauses(result, map[string]string{"new": "it is flaky"})
		}
	}
}

func TestOnlyTheWinnersPassesAreRepeated(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil)
	f.candidate("small", write("a", "new\n"))
	f.candidate("large", write("a", "new and more\n"))
	f.require("fixed", "grep new a")
	result := f.run()
	small, large := f.state(result, "small").Evidence[0], f.state(result, "large").Evidence[0]
	if result.Selected != "small" || small.Runs != 5 || large.Runs != 1 || result.Warnings != nil {
		t.Errorf("%s, after %d and %d runs: %q", result.Reason, small.Runs, large.Runs, result.Warnings)
	}
}

func TestRepeatsThatCollideAreMadeAlone(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil)
	f.candidate("new", write("a", "new\n"))
	// The second run fails, as it would if it met the third at a port.
	f.require("server", fmt.Sprintf("grep new a && { %s || ! %s; }", firstTimes(t, 1), firstTimes(t, 1)))
	result := f.run()
	if result.Selected != "new" || f.state(result, "new").Evidence[0].Runs != 15 || !strings.Contains(fmt.Sprint(result.Warnings), "only beside") {
		t.Errorf("%s", result.JSON())
	}
}
