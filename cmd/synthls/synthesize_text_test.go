package main

import (
	"strings"
	"testing"

	"github.com/synthls/synthls/synth/report"
)

func TestOnlyACandidateThatDidAsWellIsSuggested(t *testing.T) {
	for result, want := range map[report.Place]string{report.Level: "other", report.Tied: "other", report.ChangesTests: "CANDIDATE"} {
		var printed strings.Builder
		printRanking(&printed, &report.Report{Choices: []report.Choice{{Candidate: "other", Result: result}}}, []string{"synthls"})
		if !strings.HasSuffix(printed.String(), "synthls synthesize pick "+want+"\n") {
			t.Errorf("%s: got %s", result, &printed)
		}
	}
}
