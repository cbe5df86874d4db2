package contract

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/synthls/synthls/contract/history"
	"github.com/synthls/synthls/contract/ledger"
	"github.com/synthls/synthls/contract/surface"
	"github.com/synthls/synthls/internal/measure"
)

// RerunOptions adjust a rerun.
type RerunOptions struct {
	Only     string                 // the ID of the one validation to run, pending or failed; all if empty
	Again    bool                   // open a new validation for each that has failed
	Timeout  time.Duration          // for each command; surface.DefaultTimeout if zero
	Progress func(command []string) // called before each command; may be nil
}

// Run returns the options for each surface's run.
func (o RerunOptions) Run() surface.RunOptions {
	return surface.RunOptions{Timeout: o.Timeout, Progress: o.Progress}
}

// RerunReport holds every validation that was pending or failed when the rerun began, as it stands now.
type RerunReport struct {
	SessionID   string    `json:"session_id"`
	Passed      bool      `json:"passed"` // all of them are satisfied
	Validations []Attempt `json:"validations"`
	Coverage
	// Approved has the commands that the gate may run from now on, and could not before.
	Approved [][]string `json:"approved,omitempty"`
}

// An Attempt is a validation and the output of its commands.
type Attempt struct {
	Obligation
	Ran    bool   `json:"ran"`
	Output string `json:"output"`
}

// StatusOf returns where a verdict leaves a validation.
func StatusOf(verdict surface.Verdict) ObligationStatus {
	switch verdict.Outcome {
	case measure.Passed:
		return Satisfied
	case measure.Failed:
		return Failed
	}
	return Pending
}

// A round is the validations that one command deals with, as they stood when it began.
type round struct {
	owner      *Owner
	repository *history.Repository // nil outside one
	generation string
	owed       []obligation
	before     Preflight
	known      []string
}

func (o *Owner) beginRound(ctx context.Context, surfaces []Surface, target string) (r round, err error) {
	r.owner, r.repository = o, o.repository(ctx)
	err = o.view(func(s *state) error {
		r.before, r.generation, r.known = s.preflight(o.tree.Root, surfaces), s.Generation, slices.Collect(s.seen)
		r.owed = slices.DeleteFunc(s.open(), func(o obligation) bool { return o.Kind != Validation || target != "" && o.Target != target })
		return nil
	})
	slices.SortFunc(r.owed, func(a, b obligation) int { return strings.Compare(a.Target, b.Target) })
	return r, err
}

func (r round) planOf(validation obligation) (surface.Plan, bool) {
	i := slices.IndexFunc(r.before.Surfaces, func(plan SurfacePlan) bool { return plan.ID == validation.Target })
	if i < 0 {
		return surface.Plan{}, false
	}
	return r.before.Surfaces[i].plan, true
}

// Rerun runs the pending validations: at the root, in the user's environment. Each is settled only by an answer from its
// commands, now or earlier on the same files. A timeout, a command that cannot start or a write meanwhile leaves it
// pending. A failure undoes nothing. Asking for a rerun also approves the commands, so that the gate may run them.
func (o *Owner) Rerun(ctx context.Context, options RerunOptions) (RerunReport, error) {
	surfaces := o.surfaces()
	var only obligation
	_, err := o.decideNow(ctx, func(d *draft) (err error) {
		if options.Only != "" {
			if only, err = o.byID(d.base, options.Only); err != nil || only.Kind != Validation {
				return cmp.Or(err, fmt.Errorf("obligation %s is not a validation", options.Only))
			}
			surfaces = slices.DeleteFunc(slices.Clone(surfaces), func(s Surface) bool { return s.ID != only.Target })
		}
		d.openValidations(surfaces, options.Again || options.Only != "")
		return nil
	})
	if err != nil {
		return RerunReport{}, err
	}
	report := RerunReport{SessionID: o.session, Passed: true, Validations: []Attempt{}}
	if repository := o.repository(ctx); repository != nil {
		if report.Approved, err = repository.Approve(surfaces); err == nil && options.Again {
			err = repository.ForgetFailures()
		}
		if err != nil {
			return RerunReport{}, err
		}
	}
	r, err := o.beginRound(ctx, o.surfaces(), only.Target)
	if err != nil {
		return RerunReport{}, err
	}
	report.Coverage = r.before.Coverage
	for _, validation := range r.owed {
		attempt := Attempt{Obligation: validation.Obligation}
		switch plan, configured := r.planOf(validation); {
		case validation.Status == Failed:
			attempt.Explanation += "; a change to its paths or " + o.steps.RerunAgain + " opens a new attempt"
		case !configured:
			attempt.Explanation = "its surface is no longer configured; restore it, or waive this obligation"
		default:
			if attempt, err = r.attempt(ctx, validation, plan, options.Run()); err != nil {
				return RerunReport{}, err
			}
		}
		report.Passed = report.Passed && attempt.Status == Satisfied
		report.Validations = append(report.Validations, attempt)
	}
	return report, cmp.Or(ctx.Err(), o.reviseReport(&report))
}

// openValidations opens one for each surface that was declared after its files changed, and with again for each failure.
func (d *draft) openValidations(surfaces []Surface, again bool) {
	for _, plan := range d.base.plans(d.owner.tree.Root, surfaces) {
		switch last := d.last(topic{Validation, plan.ID}); {
		case last.Status == Failed && again:
			d.oweValidation(plan.ID, plan.since, "a new attempt after "+last.ID+" failed")
		case last.Status != Failed && last.Status != Pending:
			d.oweValidation(plan.ID, plan.since, NotValidated(plan.Paths))
		}
	}
}

// attempt runs one validation, unless the same files have passed it.
func (r round) attempt(ctx context.Context, validation obligation, plan surface.Plan, options surface.RunOptions) (attempt Attempt, err error) {
	o := r.owner
	written := plan.Watch(o.tree.Root, r.known)
	files, keeps := r.files(ctx)
	var result history.Result
	if keeps {
		result, _ = r.repository.Result(plan, files)
	}
	verdict := result.Verdict
	attempt.Ran = verdict.Outcome != measure.Passed
	if attempt.Ran {
		verdict = plan.Run(ctx, surface.InPlace(o.tree.Root), options)
	}
	name, others := written()
	if name != "" {
		verdict = verdict.Moved(name)
	}
	// No watcher need have seen a new file. If that cannot be told, the run settles nothing.
	if undecided, err := o.compareFully(ctx); err != nil || len(plan.Surface.Among(undecided)) > 0 {
		verdict = verdict.Moved("one of its files")
	}
	if attempt.Ran && len(files.Around) > 0 { // Those are not watched.
		after, ok := r.files(ctx)
		keeps = keeps && ok && slices.Equal(after.Around, files.Around)
	}
	attempt.Output = verdict.Output
	attempt.Obligation, err = r.conclude(validation, plan.Surface, verdict)
	if err == nil && keeps && !others && attempt.Ran && attempt.Status == StatusOf(verdict) {
		err = r.repository.Keep(plan, files, verdict)
	}
	return attempt, err
}

// files returns the disk as git sees it, if results can be kept by that.
func (r round) files(ctx context.Context) (history.Files, bool) {
	if r.repository == nil {
		return history.Files{}, false
	}
	files, err := r.repository.OnDisk(ctx, "")
	return files, err == nil
}

// TakeResults settles the pending validations that the gate has answered on some files, if the disk has the same. Since only
// a change to a surface's own files opens its validation, a pass closes it whatever else differs.
func (o *Owner) TakeResults(ctx context.Context, tested history.Files) error {
	_, err := o.decideNow(ctx, func(d *draft) error {
		d.openValidations(d.surfaces, false)
		return nil
	})
	if err != nil {
		return err
	}
	r, err := o.beginRound(ctx, o.surfaces(), "")
	if err != nil || len(r.owed) == 0 {
		return err
	}
	files, keeps := r.files(ctx)
	if err := o.Compare(ctx); err != nil || !keeps { // A file that has changed meanwhile then moves its validation on.
		return err
	}
	for _, validation := range r.owed {
		plan, configured := r.planOf(validation)
		if !configured {
			continue
		}
		result, ok := r.repository.Result(plan, tested)
		if ok && files.ReadBy(plan.Surface) != tested.ReadBy(plan.Surface) {
			covers := surface.Matcher(plan.Surface)
			ok = result.Outcome == measure.Passed && plan.Surface.Check == nil && files.Digest(covers) == tested.Digest(covers)
		}
		if ok && StatusOf(result.Verdict) != validation.Status {
			if _, err := r.conclude(validation, plan.Surface, result.Verdict); err != nil {
				return err
			}
		}
	}
	return nil
}

// keepWaiver lets the gate know that a plan has been waived on the files as they stand.
func (o *Owner) keepWaiver(ctx context.Context, plan SurfacePlan, reason string) error {
	r := round{owner: o, repository: o.repository(ctx)}
	files, keeps := r.files(ctx)
	if !keeps {
		return nil
	}
	return r.repository.Waive(plan.plan.Surface, files, reason)
}

// reviseReport takes back a pass that a later surface's commands have outdated, by writing its files.
func (o *Owner) reviseReport(report *RerunReport) error {
	return o.view(func(s *state) error {
		for i, attempt := range report.Validations {
			if last := s.obligations[s.latest[topic{Validation, attempt.Target}]]; attempt.Status == Satisfied && last.Status == Pending {
				report.Validations[i].Obligation, report.Passed = last.Obligation, false
			}
		}
		return nil
	})
}

// outputName is the name under which a surface's output is kept, which no file can have.
func outputName(surface string) string { return "//" + surface }

// conclude stores a verdict, unless the validation has moved on since the round began.
func (r round) conclude(begun obligation, ran Surface, verdict surface.Verdict) (now Obligation, err error) {
	err = r.owner.update("", func(d *draft) error {
		if d.Generation != r.generation {
			return fmt.Errorf("%w: the ledger was replaced during the rerun", ErrStale)
		}
		current := d.last(begun.topic())
		now = current.Obligation
		if current.Number != begun.Number || current.Status != begun.Status {
			return errNothingToDo
		}
		if current.Epoch != begun.Epoch {
			current.Explanation = "its files changed while it ran, so that run settles nothing"
		} else {
			if current.Status == Failed { // A failure stays in the list.
				d.oweValidation(current.Target, current.Since, "")
				current = d.last(begun.topic())
			}
			current.Status, current.Explanation, current.Ran = StatusOf(verdict), verdict.Explanation, ran.Fingerprint()
		}
		d.put(current)
		output := verdict.Output[:min(len(verdict.Output), ledger.MaxTextBytes)]
		d.texts[outputName(current.Target)] = ledger.Text{Of: fmt.Sprint(current.ID, " ", d.Revision), Content: output}
		now = current.Obligation
		return nil
	})
	return now, err
}

func settingsOf(surfaces []Surface) map[string]string {
	settings := map[string]string{}
	for _, s := range surfaces {
		if s.Setting != "" {
			settings[s.ID] = s.Setting
		}
	}
	return settings
}

// reopenOutdated owes the validations that no change to a surface's own paths has opened: where its setting or its commands
// are no longer those that answered, or a file has changed on which its files depend.
//
// Only a command does this. A server at rest may hold an older configuration, and would undo each rerun.
func (o *Owner) reopenOutdated() error {
	step := func(d *draft) error {
		for _, surface := range d.surfaces {
			o.reopenIfOutdated(d, surface)
		}
		d.Settings = settingsOf(d.surfaces)
		if len(d.obligations) == 0 && (maps.Equal(d.Settings, d.base.Settings) || d.base.Generation == "") {
			return errNothingToDo
		}
		d.Active = d.Active || len(d.obligations) > 0
		return nil
	}
	// Trying it first keeps a command that only reads from locking the ledger, or creating one.
	surfaces, needed := o.surfaces(), false
	err := o.view(func(s *state) error {
		needed = step(s.draft(o, surfaces)) == nil
		return nil
	})
	if !needed {
		return err
	}
	return o.record(step)
}

func (o *Owner) reopenIfOutdated(d *draft, s Surface) {
	about := topic{Validation, s.ID}
	switch last := d.last(about); {
	case s.Setting != d.Settings[s.ID] && len(s.Among(slices.Collect(d.base.seen))) > 0:
		d.nextEpoch() // so that a run under way settles nothing
		d.oweValidation(s.ID, d.Epoch, "not validated since its setting changed")
		reopened := d.last(about)
		reopened.AllFiles = true
		d.put(reopened)
	case (last.Status == Satisfied || last.Status == Failed) && last.Ran != "" && last.Ran != s.Fingerprint():
		d.oweValidation(s.ID, last.Since, "not validated since its commands changed")
	case s.Dependents != nil:
		plan, _ := d.base.plan(o.tree.Root, s)
		if news := slices.DeleteFunc(plan.Paths, func(name string) bool { return d.base.files[name].Epoch <= last.Epoch }); len(news) > 0 {
			d.oweValidation(s.ID, plan.since, NotValidated(news))
		}
	}
}
