package run

import (
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/base/english"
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
	if len(s.Causes) == 0 && s.testsOnly {
		result.Disqualify("it changes only tests, which never count for a candidate")
	}
	result.Eligible = len(result.Causes)+len(s.Conflicts) == 0
	return result
}

func conflictCause(paths []string) string {
	return "it conflicts with the workspace in " + english.Some(paths)
}

// conclude gives the state its final losses and causes.
func (t *trial) conclude(s *state) {
	s.State = s.tallied(s.Evidence)
	if s.judged != nil {
		s.State = withTests(s.State, t.testChecks(), s.judged, t.layout())
	} else if t.judgesByTests() {
		s.Complete, s.Eligible = false, false
		if len(s.Causes) == 0 {
			s.Disqualify("its tests were not run")
		}
	}
	if len(s.Conflicts) == 0 || len(s.Paths()) == 0 {
		return
	}
	s.Eligible, s.Doubt = false, ""
	if len(s.Causes) == 0 {
		s.Doubt = report.Conflicts
	}
	s.Disqualify("%s, and was measured with the workspace's side of that", conflictCause(s.Conflicts))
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
