package run

import (
	"fmt"
	"slices"

	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

// tallied returns the state with the losses and eligibility that some evidence gives it.
func (s *state) tallied(all []report.Evidence) report.State {
	result := s.State
	result.Causes = slices.Clone(s.Causes)
	result.Complete, result.Losses = len(s.Causes) == 0, map[string]spec.Loss{}
	var failed, unknown []report.Evidence
	for _, evidence := range all {
		result.AddLoss(evidence.Scenario, evidence.Loss)
		switch {
		case evidence.Outcome == report.Unknown:
			unknown, result.Complete = append(unknown, evidence), false
		case evidence.Outcome == report.Failed && evidence.Required:
			failed = append(failed, evidence)
		}
	}
	if len(failed) > 0 {
		result.Disqualify("required check %q failed %s%s", failed[0].Check, where(failed[0]), andMore(len(failed)))
	}
	if len(unknown) > 0 {
		result.Disqualify("check %q is unknown %s%s: %s", unknown[0].Check, where(unknown[0]), andMore(len(unknown)), unknown[0].Detail)
	}
	if len(s.Causes) == 0 && len(s.ChangedPaths) == 0 && len(s.ChangedTests) > 0 {
		result.Disqualify("it changes only tests, which never count for a candidate")
	}
	result.Eligible = len(result.Causes) == 0
	return result
}

func where(e report.Evidence) string {
	if e.OwnTests {
		return fmt.Sprintf("with its own tests in scenario %q", e.Scenario)
	}
	return fmt.Sprintf("in scenario %q", e.Scenario)
}

func andMore(count int) string {
	if count < 2 {
		return ""
	}
	return fmt.Sprintf(" (and %d more)", count-1)
}
