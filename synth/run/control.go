package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

// spoiltText is valid in no language. Its first word is for a parser to quote in its complaint.
const (
	spoiltWord = "synthls_spoilt"
	spoiltText = spoiltWord + " )( ]\"[ this file is spoilt on purpose\nexit 1\n"
)

// sight is what is known of whether checks read their copy. Without namespaces one may read the real workspace instead,
// through an editable install or an absolute path, and then it says nothing about a candidate.
type sight struct {
	noticed map[*spec.Check][][]string // sets of paths, to at least one of which the check reacts
	tried   map[string]report.Evidence // controls, by check, scenario and paths
}

func (s sight) sees(check *spec.Check, changed []string) bool {
	return slices.ContainsFunc(s.noticed[check], func(paths []string) bool {
		return !slices.ContainsFunc(paths, func(path string) bool { return !contains(changed, path) })
	})
}

// control runs checks with a state's changed files spoilt, and takes back the evidence of a state that none reacts to.
func (m *measurement) control(ctx context.Context) error {
	seen := sight{map[*spec.Check][][]string{}, map[string]report.Evidence{}}
	jobs := slices.DeleteFunc(slices.Clone(m.jobs), func(j *job) bool {
		return j.ownTests || len(j.state.ChangedPaths) == 0 || !j.state.tallied(j.state.Evidence).Complete
	})
	for _, j := range jobs {
		if m.differsFromUnchanged(j) {
			seen.noticed[j.check] = append(seen.noticed[j.check], j.state.ChangedPaths)
		}
	}
	for _, j := range jobs {
		if seen.sees(j.check, j.state.ChangedPaths) {
			continue
		}
		control, err := m.spoil(ctx, seen, j)
		if err != nil || ctx.Err() != nil {
			return err
		}
		if reacted(control, *j.evidence) {
			seen.noticed[j.check] = append(seen.noticed[j.check], j.state.ChangedPaths)
		}
	}
	m.discount(seen, jobs)
	return nil
}

func (m *measurement) differsFromUnchanged(j *job) bool {
	unchanged := m.states[0].Evidence
	index := slices.Index(j.state.jobs, j)
	return index < len(unchanged) && unchanged[index].Outcome != report.Unknown && unchanged[index].Outcome != j.evidence.Outcome
}

// spoil runs a job's control alone, where a failure cannot be a collision. States that change the same files share it.
func (m *measurement) spoil(ctx context.Context, seen sight, j *job) (control report.Evidence, err error) {
	t := m.taskOf(j)
	t.key = fmt.Sprintf("spoilt %q %q %q %s", j.check.ID, j.scenario.ID, j.state.ChangedPaths, m.commonTestsDigest)
	control, tried := seen.tried[t.key]
	if !tried {
		for _, path := range j.state.ChangedPaths {
			t.files.replaced[path] = fixedImage(textImage(spoiltText))
		}
		control, err = m.observe(ctx, 0, j, t)
		seen.tried[t.key] = control
	}
	return control, err
}

func reacted(control, measured report.Evidence) bool {
	return control.ExitStatus != nil && *control.ExitStatus != *measured.ExitStatus || strings.Contains(control.Output, spoiltWord)
}

func (m *measurement) discount(seen sight, jobs []*job) {
	named, judged := map[*spec.Check]bool{}, map[*state]bool{}
	for _, j := range jobs {
		if seen.sees(j.check, j.state.ChangedPaths) {
			judged[j.state] = true
		} else if !named[j.check] {
			named[j.check] = true
			m.warn("check %q gave the same result with %s spoilt: it does not examine that, or it reads the real workspace",
				j.check.ID, english.Some(j.state.ChangedPaths))
		}
	}
	for _, j := range jobs {
		if s := j.state; !judged[s] && slices.ContainsFunc(s.ChangedPaths, func(path string) bool { return !s.examined[path] }) {
			j.doubt(report.Unnoticed, "no check noticed when the changed files were spoilt, so the checks may be reading the real workspace")
		}
	}
}
