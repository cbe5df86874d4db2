package run

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/measure"
	"github.com/synthls/synthls/synth/judge"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

// A check that reads the real workspace says nothing about a candidate. It can do so through a server that runs outside
// its isolation, and on some systems directly. A canary finds that out: the check runs once more with the candidate's
// changed files corrupted, and one that reads its copy will notice.

// A canaryResult says what a check made of corrupted files.
type canaryResult struct {
	noticed bool
	server  string // one outside the check that it asked
	// confined is set if the check can be shown to have had no way to the real files, so that it just does not examine these.
	confined bool
}

// canary runs a command with some of the changed files corrupted. It must run alone, where a failure cannot be a collision.
func (c *checker) canary(
	ctx context.Context, changes map[string]patch.Image, corrupt, setup []string, command measure.Command, measuredStatus int,
) (canaryResult, error) {
	changes = maps.Clone(changes)
	for _, name := range corrupt {
		changes[name] = textImage(judge.CorruptText)
	}
	command.Audit, command.CacheKey = true, fmt.Sprintf("%s corrupt %q", command.CacheKey, corrupt)
	result, err := c.run(ctx, 0, changes, setup, command)
	return canaryResult{
		noticed:  result.ExitStatus != nil && *result.ExitStatus != measuredStatus || strings.Contains(result.Output, judge.CorruptWord),
		server:   result.Server,
		confined: result.Audited && result.Server == "" && !c.unprotected(),
	}, cmp.Or(err, context.Cause(ctx))
}

// unprotected reports whether nothing keeps a check from the real files.
func (c *checker) unprotected() bool { return c.workspace.Isolation().Means == measure.Canary }

// canaries are those of one measurement. States that change the same files share them.
type canaries struct {
	*measurement
	sent   map[string]canaryResult // by check, scenario and files
	warned map[*spec.Check]bool
}

// settle takes back the evidence that may have been chance, or of the real files, until a winner's stands. Where the
// system protects those files, only the winner's is in question.
func (m *measurement) settle(ctx context.Context) error {
	c := canaries{m, map[string]canaryResult{}, map[*spec.Check]bool{}}
	if m.checker.unprotected() {
		for _, s := range m.states {
			if err := c.examine(ctx, s); err != nil {
				return err
			}
		}
	}
	examined := map[*state]bool{}
	for {
		// What has been taken back may leave other failures to decide.
		if err := m.confirm(ctx); err != nil {
			return err
		}
		winner := m.winner()
		if winner == nil || examined[winner] {
			return nil
		}
		if !m.judgesByTests() { // or the tests may yet choose another
			repeated, err := m.repeatPasses(ctx, winner)
			if err != nil {
				return err
			}
			if repeated {
				continue
			}
		}
		examined[winner] = true
		if err := cmp.Or(c.examine(ctx, winner), c.examineEachFile(ctx, winner)); err != nil {
			return err
		}
	}
}

// winner returns nil if no state is eligible, or several are level.
func (m *measurement) winner() (winner *state) {
	var best report.State
	for _, s := range m.states {
		switch now := s.tallied(s.Evidence); {
		case !now.Eligible:
		case !best.Eligible || report.Compare(&now, &best) < 0:
			best, winner = now, s
		case report.Compare(&now, &best) == 0:
			winner = nil
		}
	}
	return winner
}

// judges returns the jobs by which a state is ranked, unless it has nothing to corrupt or is already in doubt.
func (s *state) judges() []*job {
	if len(s.ChangedPaths) == 0 || !s.tallied(s.Evidence).Complete {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.jobs), func(j *job) bool { return j.ownTests })
}

// examine corrupts all of a state's changed files at once.
func (c canaries) examine(ctx context.Context, s *state) error {
	jobs, seeing, blind := s.judges(), map[*spec.Check]bool{}, map[*job]canaryResult{}
	for _, j := range jobs {
		seeing[j.check] = seeing[j.check] || c.toldApart(j)
	}
	for _, j := range jobs {
		if !seeing[j.check] {
			result, err := c.send(ctx, j, s.ChangedPaths)
			if err != nil {
				return err
			}
			seeing[j.check], blind[j] = result.noticed, result
		}
	}
	judged := slices.ContainsFunc(jobs, func(j *job) bool { return seeing[j.check] }) ||
		!slices.ContainsFunc(s.ChangedPaths, func(name string) bool { return !s.examined[name] })
	for _, j := range slices.DeleteFunc(jobs, func(j *job) bool { return seeing[j.check] }) {
		switch result := blind[j]; {
		case result.server != "":
			j.doubt(report.Unnoticed, fmt.Sprintf("it asked the server at %s, and did not notice when the changed files were "+
				"corrupted, so it may be measuring the real workspace; have the check start a server of its own", result.server))
		case !judged && !result.confined:
			j.doubt(report.Unnoticed, "no check noticed when the changed files were corrupted, so the checks may be reading the real workspace")
		}
		if !c.warned[j.check] {
			c.warned[j.check] = true
			c.warn("check %q gave the same result with %s corrupted: it does not examine that, or it reads the real workspace",
				j.check.ID, english.Some(s.ChangedPaths))
		}
	}
	return nil
}

// toldApart reports whether a job's check gave another outcome for another state, so that it must read the copy. Where it
// could read both, that shows it only for the files in which the two differ.
func (c canaries) toldApart(j *job) bool {
	rivals, index := c.states, slices.Index(j.state.jobs, j)
	if c.checker.unprotected() {
		rivals = c.states[:1] // unchanged
	}
	return slices.ContainsFunc(rivals, func(rival *state) bool {
		return index < len(rival.Evidence) && rival.Evidence[index].Outcome != report.Unknown && rival.Evidence[index].Outcome != j.evidence.Outcome
	})
}

// examineEachFile catches checks that read some files from the copy and others from the real workspace. A file that no
// check notices may just be of no concern to any, so it casts doubt only if they notice another of its kind.
func (c canaries) examineEachFile(ctx context.Context, s *state) error {
	jobs := s.judges()
	if !c.checker.unprotected() || len(jobs) == 0 || len(s.ChangedPaths) < 2 {
		return nil
	}
	unnoticed, err := unnoticedOfTheirKind(s.ChangedPaths, func(name string) (bool, error) {
		for _, j := range jobs {
			if result, err := c.send(ctx, j, []string{name}); err != nil || result.noticed {
				return result.noticed, err
			}
		}
		return false, nil
	})
	if err != nil {
		return err
	}
	unnoticed = slices.DeleteFunc(unnoticed, func(name string) bool {
		image, err := s.image(ctx, name)
		return err == nil && !image.Exists || s.examined[name]
	})
	if len(unnoticed) > 0 {
		for _, j := range jobs {
			j.doubt(report.Unnoticed, "no check noticed when "+english.Some(unnoticed)+" was corrupted, so the checks may be "+
				"reading that from the real workspace; add a check that reads it")
		}
	}
	return nil
}

func (c canaries) send(ctx context.Context, j *job, corrupt []string) (canaryResult, error) {
	key := fmt.Sprintf("%q %q %q %d", j.check.ID, j.scenario.ID, corrupt, *j.evidence.ExitStatus)
	if len(corrupt) < len(j.state.ChangedPaths) {
		key += j.state.Digest // its other files count
	}
	if result, sent := c.sent[key]; sent {
		return result, nil
	}
	next, err := c.taskOf(ctx, j)
	if err != nil {
		return canaryResult{}, err
	}
	c.meter.start(j, true)
	defer c.meter.finish(j)
	result, err := c.checker.canary(ctx, next.changes, corrupt, c.checker.setup, c.checker.commandOf(next), *j.evidence.ExitStatus)
	c.sent[key] = result
	return result, err
}

// unnoticedOfTheirKind returns the files that the checks do not notice, although they notice another with the same extension.
func unnoticedOfTheirKind(names []string, notices func(name string) (bool, error)) (unnoticed []string, err error) {
	kinds := map[string]bool{}
	for _, name := range names {
		noticed, err := notices(name)
		if err != nil {
			return nil, err
		}
		if noticed {
			kinds[path.Ext(name)] = true
		} else {
			unnoticed = append(unnoticed, name)
		}
	}
	return slices.DeleteFunc(unnoticed, func(name string) bool { return !kinds[path.Ext(name)] }), nil
}

// sendCanaries withholds a verdict that may rest on tests of the real workspace. They corrupt the code of the winner or,
// if that is the unchanged state, of a candidate that is level with it.
func (l *lab) sendCanaries(ctx context.Context, verdict *judge.Verdict) error {
	examined := verdict.Results[verdict.Best]
	if verdict.Best == 0 {
		index := slices.IndexFunc(verdict.Results, func(r *judge.Result) bool { return len(r.Causes) == 0 && len(r.Code) > 0 })
		examined = verdict.Results[max(index, 0)]
	}
	changed := patch.Paths(examined.Code)
	if verdict.Withheld != "" || len(changed) == 0 || len(examined.Causes) > 0 {
		return nil
	}
	someRanFewer := slices.ContainsFunc(verdict.Results, func(r *judge.Result) bool { return len(r.NotRun) > 0 })
	for index, check := range l.checks {
		if slices.ContainsFunc(verdict.Telling, func(row judge.Row) bool { return row.Check == index }) || someRanFewer {
			continue
		}
		if measured := examined.Measurements[0].Checks[index]; len(measured.Runners) == 0 && !measured.Passed() {
			continue // it fails either way
		}
		result, err := l.canary(ctx, examined, index, changed)
		switch {
		case err != nil:
			return err
		case result.noticed:
		case result.server != "":
			verdict.Withheld = fmt.Sprintf("check %q asked the server at %s, and did not notice when the changed files were corrupted, "+
				"so it may be measuring the real workspace; have the check start a server of its own", check.ID, result.server)
		default:
			l.warn("check %q gave the same result with %s corrupted: it does not examine that, or it reads the real workspace",
				check.ID, english.Some(changed))
		}
	}
	if verdict.Best == 0 || !l.checker.unprotected() || len(changed) < 2 {
		return nil
	}
	changed = slices.DeleteFunc(changed, func(name string) bool { return !examined.Measurements[0].Files[name].Exists })
	unnoticed, err := unnoticedOfTheirKind(changed, func(name string) (bool, error) {
		for index := range l.checks {
			if result, err := l.canary(ctx, examined, index, []string{name}); err != nil || result.noticed {
				return result.noticed, err
			}
		}
		return false, nil
	})
	if len(unnoticed) > 0 {
		verdict.Withheld = "no check noticed when " + english.Some(unnoticed) + " was corrupted, so the checks may be reading that from the real workspace"
	}
	return err
}

func (l *lab) canary(ctx context.Context, examined *judge.Result, index int, corrupt []string) (canaryResult, error) {
	measured := examined.Measurements[0]
	files, command := l.prepare(l.checks[index], measured.Files)
	l.verdict.Runs++
	return l.checker.canary(ctx, files, corrupt, l.setup, command, *measured.Checks[index].ExitStatus)
}
