package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/shell"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/synth/spec"
)

// Tests is what the checks with per_test showed, over all states.
type Tests struct {
	Runners []string `json:"runners"` // empty if none was recognised, so that the exit status was the one test
	Runs    int      `json:"runs"`    // how often the checks were run for this report, repeats included

	FailEverywhere TestList      `json:"fail_everywhere"`
	Flaky          TestList      `json:"flaky"` // these count for no state and against none
	Telling        []TellingTest `json:"telling"`
}

// TellingTest is a test that told states apart.
type TellingTest struct {
	Name     string `json:"name"`
	Suite    string `json:"suite,omitempty"`
	From     string `json:"from,omitempty"` // whose version of the tests; absent for the workspace's
	Check    string `json:"check"`
	Scenario string `json:"scenario"`
	// Outcomes has passed, failed, flaky, skipped or "not run", by the name of each state on which it was tried.
	Outcomes map[string]string `json:"outcomes"`
	Output   map[string]string `json:"output,omitempty"` // of its failures
}

// StateTests compares the tests of one state with those of the unchanged state.
type StateTests struct {
	Fixes   TestList `json:"fixes"`
	Breaks  TestList `json:"breaks"`
	NotRun  TestList `json:"not_run"`
	Failing TestList `json:"failing"` // its other failures
	Lacks   TestList `json:"lacks"`   // the new tests of a rival, for which it took a loss
}

// TestList is a number of tests, and the names of the first few.
type TestList struct {
	Count int      `json:"count"`
	Names []string `json:"names,omitempty"`
}

// String names a few of the tests in a sentence.
func (l TestList) String() string {
	const shown = 3
	var names []string
	for _, name := range l.Names[:min(len(l.Names), shown)] {
		names = append(names, text.Excerpt(name, 80))
	}
	if l.Count > len(names) {
		names = append(names, fmt.Sprintf("%d more", l.Count-len(names)))
	}
	return english.And(names)
}

// with returns the tests as the subject of a verb in the present tense.
func (l TestList) with(verb string) string {
	if l.Count == 1 {
		verb += "s"
	}
	return l.String() + " " + verb
}

// fixesNothing is true of a candidate with which no failing test passes.
func (s *State) fixesNothing() bool {
	return s.Tests != nil && s.Tests.Fixes.Count == 0 && !s.Has(spec.Unchanged)
}

// TestFigures returns as text how many tests the state fixes, breaks and does not run, and its size.
func (s *State) TestFigures() []string {
	figures := slices.Concat([]string{"-", "-", "-"}, s.Figures()[2:])
	if s.Tests != nil && s.Complete {
		for index, list := range []TestList{s.Tests.Fixes, s.Tests.Breaks, s.Tests.NotRun} {
			figures[index] = strconv.Itoa(list.Count)
		}
	}
	if figures[3] == "unknown" {
		figures[3], figures[4] = "-", "-"
	}
	return figures
}

// reasonByTests explains a ranking by what the tests showed.
func (r *Report) reasonByTests(ranking []*State) string {
	best := ranking[0]
	if best.Has(spec.Unchanged) {
		return r.reasonForNoChange()
	}
	if best.fixesNothing() {
		return r.Reason
	}
	reason := best.Name() + " fixes " + best.Tests.Fixes.String()
	if len(r.Tests.Runners) == 0 {
		reason = best.Name() + " makes the command pass"
	}
	var alike, unlike, unshown []string
	for _, s := range ranking[1:] {
		switch {
		case CompareLosses(s, best) != 0:
		case s.fixesNothing():
			unshown = append(unshown, s.Name())
		case slices.ContainsFunc(r.Tests.Telling, func(t TellingTest) bool {
			return (t.Outcomes[s.Name()] == "passed") != (t.Outcomes[best.Name()] == "passed")
		}):
			unlike = append(unlike, s.Name())
		default:
			alike = append(alike, s.Name())
		}
	}
	if len(alike) > 0 {
		reason += "; the tests cannot tell it apart from " + english.Some(alike) + ", so it wins only as the smaller change"
	}
	if len(unlike) > 0 {
		reason += "; it passes other tests than " + english.Some(unlike) + ", but these do not show which is right, so it wins only as the smaller change"
	}
	if len(unshown) > 0 {
		reason += "; its new tests need its own code, so they cannot judge " + english.Some(unshown)
	}
	if best.Tests.Failing.Count > r.Tests.FailEverywhere.Count {
		reason += "; " + best.Tests.Failing.with("fail") + " with it"
	}
	return reason
}

func (r *Report) reasonForNoChange() string {
	if !slices.ContainsFunc(r.States, func(s State) bool { return s.Tests != nil && s.Tests.Fixes.Count > 0 }) {
		reason := "no candidate makes a failing test pass, so none fixes anything"
		if slices.ContainsFunc(r.States, func(s State) bool { return s.Tests != nil && !s.Complete }) {
			return "no candidate that was measured makes a failing test pass, so none fixes anything that is known"
		}
		if r.Origin == OriginCompare && r.States[0].Tests.Failing.Count == 0 && r.TestsFrom == "" {
			reason += "; no test shows the bug: if another branch has one that does, name it with --tests-from"
		}
		return reason
	}
	if slices.ContainsFunc(r.States, func(s State) bool { return s.Eligible && s.Tests != nil && s.Tests.Fixes.Count > 0 }) {
		return r.Reason
	}
	return "no eligible candidate makes a failing test pass"
}

// notesOnTests returns what a reader must know about the tests, whoever won.
func (r *Report) notesOnTests() (notes []string) {
	for _, s := range r.States {
		switch {
		case s.Doubt == ChangesTests && len(s.ChangedPaths) > 0 && r.Disposition != CandidateReady:
			notes = append(notes, s.Name()+" changes tests, so it counts only if you pick it or name it with --tests-from")
		case s.Doubt == Unverified && r.Disposition == NoChange:
			notes = append(notes, fmt.Sprintf("%s %s, so it counts only if you pick it", s.Name(), s.Causes[0]))
		case s.Doubt == Conflicts && s.Tests != nil && s.Tests.Fixes.Count > 0 && s.Tests.Failing.Count <= r.Tests.FailEverywhere.Count:
			notes = append(notes, fmt.Sprintf("%s passes, but conflicts with the workspace in %s", s.Name(), english.Some(s.Conflicts)))
		}
	}
	if failing := r.Tests.FailEverywhere; failing.Count > 0 {
		notes = append(notes, failing.with("fail")+" with every candidate, and without any")
	}
	if flaky := r.Tests.Flaky; flaky.Count > 0 {
		notes = append(notes, flaky.with("seem")+" flaky, having both passed and failed without any candidate, and did not count")
	}
	if len(r.Tests.Runners) == 0 && r.States[0].Complete {
		notes = append(notes, "no test runner was recognised, so the exit status was the one test")
	}
	return notes
}

// whyBehind says what a state lacks against the best one.
func (r *Report) whyBehind(s, best *State) string {
	switch {
	case s.Tests == nil || best.Tests == nil:
	case s.Tests.Lacks.Count > 0 && len(r.Tests.Runners) == 0:
		return "fails the command with the tests of a rival"
	case s.Tests.Lacks.Count > 0:
		return "does not pass " + s.Tests.Lacks.String()
	case s.Tests.Failing.Count > 0 && len(r.Tests.Runners) == 0:
		return "fails the command"
	case s.Tests.Failing.Count > best.Tests.Failing.Count:
		own := slices.DeleteFunc(slices.Clone(s.Tests.Failing.Names), func(name string) bool { return slices.Contains(best.Tests.Failing.Names, name) })
		if len(own) > 0 {
			return "fails " + TestList{max(len(own), s.Tests.Failing.Count-best.Tests.Failing.Count), own}.String()
		}
	}
	return fmt.Sprintf("behind %s on %s", best.Name(), difference(s, best))
}

// Choice is a candidate that a person may pick.
type Choice struct {
	Candidate string `json:"candidate"`
	Result    Place  `json:"result"`
	Why       string `json:"why"`
}

// Conclude fills in what follows from the final ranking.
func (r *Report) Conclude() {
	if r.Tests != nil {
		r.Reason = strings.Join(append([]string{r.Reason}, r.notesOnTests()...), "; ")
	}
	if r.Origin != OriginCompare {
		return
	}
	for _, result := range r.Results() {
		s := result.State
		s.Result = result.Place
		if result.Place == Level {
			r.Level = append(r.Level, s.Candidates...)
		}
		if !s.Has(spec.Unchanged) && (s.Eligible || s.Doubt == ChangesTests || s.Doubt == Unverified) {
			for _, candidate := range s.Candidates {
				r.Choices = append(r.Choices, Choice{candidate, result.Place, result.Why})
			}
		}
	}
	r.Merge = r.mergeOf(r.Selected)
}

// CanPick reports whether a candidate is among the choices.
func (r *Report) CanPick(candidate string) bool {
	return slices.ContainsFunc(r.Choices, func(choice Choice) bool { return choice.Candidate == candidate })
}

// Pick selects one of the choices on a person's word.
func (r *Report) Pick(candidate string) {
	result, _ := r.Result(candidate)
	r.Reason = fmt.Sprintf("a person picked %s, whose result was: %s (%s)", candidate, result.Place, result.Why)
	r.Disposition, r.Selected, r.Tied, r.Picked, r.PickedFrom = CandidateReady, candidate, nil, true, r.ReportPath
	r.Merge = r.mergeOf(candidate)
}

// mergeOf returns the command that merges a ref with its commits and their authors, or nothing for any other candidate.
func (r *Report) mergeOf(candidate string) string {
	if !slices.Contains(r.Refs, candidate) {
		return ""
	}
	return shell.Join([]string{"git", "merge", candidate})
}
