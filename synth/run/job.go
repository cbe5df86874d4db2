package run

import (
	"context"
	"fmt"

	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/measure"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

// job is one check of one state in one scenario, however often it is run.
type job struct {
	state    *state
	scenario *spec.Scenario
	check    *spec.Check
	ownTests bool
	evidence *report.Evidence

	runs, failures, passesInARow int
	hasPassed, failedAlone       bool
	beside                       bool // the last run was beside other checks
}

// jobs starts all evidence as unknown, which is what a canceled run then reports.
func (t *trial) jobs() (all []*job) {
	for _, s := range t.states {
		if len(s.Causes) > 0 {
			continue
		}
		s.jobs = t.jobsOf(s)
		s.Evidence = make([]report.Evidence, len(s.jobs))
		for index, j := range s.jobs {
			j.evidence = &s.Evidence[index]
			j.record(task{check: j.check, scenario: j.scenario}.unknown(measure.Canceled, "the run ended before the check started"))
		}
		all = append(all, s.jobs...)
	}
	return all
}

// jobsOf lists every check with the tests that rank all states, and then the required ones with the state's own.
func (t *trial) jobsOf(s *state) (jobs []*job) {
	for _, own := range []bool{false, true} {
		for i := range t.request.Scenarios {
			for k := range t.request.Checks {
				if check := &t.request.Checks[k]; !check.PerTest && (!own || check.Required && s.hasOwnTests) {
					jobs = append(jobs, &job{state: s, scenario: &t.request.Scenarios[i], check: check, ownTests: own})
				}
			}
		}
	}
	return jobs
}

// count records one more run.
func (j *job) count(evidence report.Evidence) {
	j.runs++
	switch evidence.Outcome {
	case report.Passed:
		j.hasPassed = true
		j.passesInARow++
	case report.Failed:
		j.failedAlone, j.passesInARow = j.failedAlone || !j.beside, 0
		j.failures++
	}
	j.record(evidence)
}

func (j *job) record(evidence report.Evidence) {
	evidence.OwnTests, evidence.Runs, evidence.Remeasured = j.ownTests, j.runs, j.runs > 1
	*j.evidence = evidence
}

// doubt takes back what a job showed.
func (j *job) doubt(cause report.Cause, detail string) {
	j.evidence.Outcome, j.evidence.Loss, j.evidence.Cause, j.evidence.Detail = report.Unknown, spec.Loss{}, cause, detail
}

// taskOf returns the next run of a job.
func (t *trial) taskOf(ctx context.Context, j *job) (task, error) {
	next := task{check: j.check, scenario: j.scenario, changes: map[string]patch.Image{}, audit: j.failures == 1,
		key: fmt.Sprint(j.state.Digest, t.commonTestsDigest, j.ownTests, j.runs)}
	paths := j.state.ChangedPaths
	if j.ownTests {
		paths = j.state.Paths()
	}
	for _, path := range paths {
		image, err := j.state.image(ctx, path)
		if err != nil {
			return next, err
		}
		next.changes[path] = image
	}
	if !j.ownTests {
		for _, change := range t.commonTests {
			next.changes[change.Path] = change.New()
		}
	}
	for path, input := range j.scenario.Inputs {
		next.changes[t.source.RealPath(path)] = textImage(input)
	}
	return next, nil
}

// imageMaker returns what a path holds in some state.
type imageMaker func(ctx context.Context, path string) (patch.Image, error)

func textImage(content string) patch.Image { return patch.Image{Exists: true, Content: content} }
