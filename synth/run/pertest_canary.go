package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/synth/judge"
)

// sendCanaries withholds a verdict that may rest on tests of the real workspace. They corrupt the code of the winner or,
// if that is the unchanged state, of a candidate that is level with it.
func (l *lab) sendCanaries(ctx context.Context, verdict *judge.Verdict) error {
	subject := verdict.Results[verdict.Best]
	if verdict.Best == 0 {
		index := slices.IndexFunc(verdict.Results, func(r *judge.Result) bool { return len(r.Causes) == 0 && len(r.Code) > 0 })
		subject = verdict.Results[max(index, 0)]
	}
	changed := patch.Paths(subject.Code)
	if verdict.Withheld != "" || len(changed) == 0 || len(subject.Causes) > 0 {
		return nil
	}
	someRanFewer := slices.ContainsFunc(verdict.Results, func(r *judge.Result) bool { return len(r.NotRun) > 0 })
	for index, check := range l.checks {
		if slices.ContainsFunc(verdict.Telling, func(row judge.Row) bool { return row.Check == index }) || someRanFewer {
			continue
		}
		if measured := subject.Measurements[0].Checks[index]; len(measured.Runners) == 0 && !measured.Passed() {
			continue // it fails either way
		}
		result, err := l.canary(ctx, subject, index, changed)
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
	changed = slices.DeleteFunc(changed, func(name string) bool { return !subject.Measurements[0].Files[name].Exists })
	unnoticed, err := unnoticedOfTheirKind(changed, func(name string) (bool, error) {
		for index := range l.checks {
			if result, err := l.canary(ctx, subject, index, []string{name}); err != nil || result.noticed {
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

func (l *lab) canary(ctx context.Context, subject *judge.Result, index int, corrupt []string) (canaryResult, error) {
	measured := subject.Measurements[0]
	files, command := l.prepare(l.checks[index], measured.Files)
	l.verdict.Runs++
	return l.checker.canary(ctx, files, corrupt, l.setup, command, *measured.Checks[index].ExitStatus)
}
