package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/synth/report"
)

// remark adds to the reason what suggests that the checks, and not the candidates, are at fault.
func (t *trial) remark() {
	r := t.report
	alike := failingAlike(r)
	for _, check := range t.request.Checks {
		switch words := fmt.Sprintf("check %q fails alike in every state", check.ID); {
		case !slices.Contains(alike, check.ID):
		case check.PerTest:
			t.warn("%s; %s", words, lastWords(r.States[0], check.ID))
		case check.Required: // then nothing is eligible, and programs know that case by the exact words of its reason
			t.warn("%s; if it passes by hand, it needs a file or a variable that checks are not given", words)
		default:
			r.Reason += "; " + words
		}
	}
	unchanged := r.States[0].Evidence
	if r.Origin == report.OriginCompare && r.Tests == nil && len(unchanged) > 0 && !slices.ContainsFunc(unchanged, func(e report.Evidence) bool { return e.Outcome != report.Passed }) {
		r.Reason += "; no check shows the bug, since unchanged passes them all: if a branch brings a test that does, name it with --tests-from"
	}
}

// failingAlike returns the checks that failed with one exit status wherever they ran, if they ran in several states.
func failingAlike(r *report.Report) (checks []string) {
	status, measured := map[string]int{}, 0 // zero once a check has done anything else
	for _, s := range r.States {
		if len(s.Evidence) > 0 {
			measured++
		}
		for _, evidence := range s.Evidence {
			if evidence.OwnTests || evidence.PerTest && len(r.Tests.Runners) > 0 {
				continue
			}
			now := 0
			if evidence.Outcome == report.Failed {
				now = *evidence.ExitStatus
			}
			if first, seen := status[evidence.Check]; !seen {
				checks, status[evidence.Check] = append(checks, evidence.Check), now
			} else if first != now {
				status[evidence.Check] = 0
			}
		}
	}
	return slices.DeleteFunc(checks, func(check string) bool { return measured < 2 || status[check] == 0 })
}

// lastWords quotes the end of a check's output, where it most likely says what is wrong.
func lastWords(s report.State, check string) string {
	for _, evidence := range s.Evidence {
		if output := strings.TrimSpace(evidence.Output); evidence.Check == check && output != "" {
			return fmt.Sprintf("its last line is %.200q", output[strings.LastIndexByte(output, '\n')+1:])
		}
	}
	return "it prints nothing"
}
