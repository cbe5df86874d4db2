package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/contract/history"
	"github.com/synthls/synthls/contract/surface"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/gitfiles"
	"github.com/synthls/synthls/internal/base/shell"
	"github.com/synthls/synthls/internal/base/sorted"
	"github.com/synthls/synthls/internal/measure"
)

// A validation is one that a commit needs, with its result if it has one.
type validation struct {
	plan    surface.Plan
	changed []string // what the plan was made from
	verdict surface.Verdict
	waived  bool
	ran     bool
}

func (v validation) passed() bool { return v.verdict.Outcome == measure.Passed || v.waived }
func (v validation) failed() bool { return v.verdict.Outcome == measure.Failed }

// validations returns one for each surface that the commit touches, or whose declaration it changes. A pushed tip needs
// every surface that has a file in it, since the commits below it may never have been validated.
func (c *commit) validations(ctx context.Context) (validations []validation, err error) {
	if len(c.changes) == 0 && !c.isTip {
		return nil, nil
	}
	surfaces, err := c.surfaces()
	if err != nil {
		return nil, err
	}
	changed, redeclared := gitfiles.Names(c.changes), c.redeclared(ctx, surfaces)
	slices.Sort(changed)
	// Any surface may have had files in a submodule that cannot be listed.
	all := c.isTip || slices.ContainsFunc(c.changes, func(change gitfiles.Change) bool { return change.Old.Mode == gitfiles.Submodule })
	for _, s := range surfaces {
		v := validation{changed: changed}
		if redeclared[s.ID] || all && s.Check == nil {
			v.changed = sorted.Set(changed, s.Among(slices.Collect(c.names)))
		}
		v.plan = c.plan(s, c.repository.Root, v.changed)
		if len(v.plan.Paths) == 0 {
			continue
		}
		files, err := c.files()
		if err != nil {
			return nil, err
		}
		if c.isTip && !slices.ContainsFunc(v.plan.Paths, c.has) && s.Check == nil {
			continue
		}
		result, _ := c.repository.Result(v.plan, files)
		v.verdict = result.Verdict
		if !v.passed() && c.set.Tree == "" {
			if reason := c.repository.Waiver(s, files); reason != "" {
				v.verdict, v.waived = surface.Verdict{Explanation: "waived: " + reason}, true
			}
		}
		validations = append(validations, v)
	}
	slices.SortFunc(validations, func(a, b validation) int { return strings.Compare(a.plan.Surface.ID, b.plan.Surface.ID) })
	_, err = c.files() // A plan made without them may have come out empty.
	return validations, err
}

func (c *commit) plan(s surface.Surface, root string, changed []string) surface.Plan {
	return s.Plan(root, changed, c.names, c.has)
}

// names and has leave it to validations to report that the files cannot be listed.
func (c *commit) names(yield func(string) bool) {
	files, _ := c.files()
	for _, e := range files.Entries {
		if !yield(e.Name) {
			return
		}
	}
}

func (c *commit) has(name string) bool {
	files, _ := c.files()
	_, found := gitfiles.Find(files.Entries, name)
	return found
}

// redeclared returns the IDs of the surfaces that the commit adds to the configuration, or gives other commands or paths.
func (c *commit) redeclared(ctx context.Context, surfaces []surface.Surface) map[string]bool {
	if !slices.ContainsFunc(c.changes, func(change gitfiles.Change) bool { return change.Name == surface.ConfigName }) {
		return nil
	}
	text, found := c.repository.At(c.base.Head).Text(ctx, surface.ConfigName)
	if !found {
		return nil
	}
	former, _ := c.Surfaces(&text) // One that cannot be read declared nothing.
	ids := map[string]bool{}
	for _, s := range surfaces {
		ids[s.ID] = !slices.ContainsFunc(former, func(f surface.Surface) bool {
			return f.ID == s.ID && f.Fingerprint() == s.Fingerprint() && slices.Equal(f.Paths, s.Paths)
		})
	}
	return ids
}

// settle adds the validations that have not passed to what is owed. With run, it runs those that have no result, provided
// that their commands are approved and that nothing else is owed.
func (c *commit) settle(ctx context.Context, validations []validation, owed []Blocker, run *surface.RunOptions) ([]Blocker, error) {
	runnable := func(v validation) bool {
		return run != nil && !v.passed() && !v.failed() && !v.ran && len(c.repository.Unapproved(v.plan.Surface)) == 0
	}
	stopped := len(owed) > 0 || slices.ContainsFunc(validations, func(v validation) bool { return !v.passed() && !runnable(v) })
	if !stopped && run != nil {
		if err := c.run(ctx, validations, *run); err != nil {
			return nil, err
		}
	}
	for _, v := range validations {
		if !v.passed() && !runnable(v) {
			owed = append(owed, c.validationBlocker(v))
		}
	}
	return owed, nil
}

func (c *commit) validationBlocker(v validation) Blocker {
	s := v.plan.Surface
	blocker := Blocker{Kind: string(contract.Validation), Target: s.ID, Staged: true, Failed: v.failed(), Output: v.verdict.Output}
	// A later command cannot see an index that git made for one commit. The hook validates it at the next attempt.
	blocker.Remedy = Remedy{Action: Rerun, Again: v.failed(), Staged: c.set.Tree == "" && !c.hasOwnIndex(), Commit: short(c.set.Tree)}
	switch {
	case v.failed():
		blocker.Explanation, blocker.Verdict = "failed on "+c.describe()+": "+v.verdict.Explanation, v.verdict.Explanation
	case v.ran:
		blocker.Explanation = v.verdict.Explanation
	default:
		blocker.Explanation, blocker.Unapproved = "not validated on "+c.describe(), c.repository.Unapproved(s)
	}
	if len(blocker.Unapproved) > 0 {
		var shown []string
		for _, command := range blocker.Unapproved {
			shown = append(shown, shell.Brief(command))
		}
		blocker.Explanation += ", as you have yet to approve " + english.And(shown)
		if present, err := c.Surfaces(nil); c.hasOwnIndex() && err == nil {
			// A plain rerun approves only the configuration that is on disk.
			blocker.Remedy.Staged = !slices.ContainsFunc(present, func(p surface.Surface) bool { return p.Fingerprint() == s.Fingerprint() })
		}
	}
	return blocker
}

func (c *commit) describe() string {
	if c.set.Tree != "" {
		return "commit " + short(c.set.Tree)
	}
	return "the staged files"
}

// run runs the validations that have neither passed nor failed, and keeps their results.
func (c *commit) run(ctx context.Context, validations []validation, options surface.RunOptions) (err error) {
	if !slices.ContainsFunc(validations, func(v validation) bool { return !v.passed() && !v.failed() }) {
		return nil
	}
	files, _ := c.files() // as validations read them
	var private privateCopy
	defer func() { err = errors.Join(err, private.close()) }()
	for i, v := range validations {
		if v.passed() || v.failed() {
			continue
		}
		verdict, err := c.runOne(ctx, v, files, &private, options)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		validations[i].verdict, validations[i].ran = verdict, true
		if err := c.repository.Keep(v.plan, files, verdict); err != nil {
			return err
		}
	}
	_ = c.Owner.TakeResults(ctx, files) // It only keeps the editors' list current.
	return nil
}

// runOne runs a validation in place if the disk has the commit's files throughout, and otherwise in the private copy.
func (c *commit) runOne(ctx context.Context, v validation, files history.Files, private *privateCopy, options surface.RunOptions) (surface.Verdict, error) {
	written := v.plan.Watch(c.repository.Root, slices.Collect(c.names)) // before the disk is read, so that no write falls in between
	disk, err := c.repository.OnDisk(ctx, c.set.Index)
	if err != nil {
		return surface.Verdict{}, err
	}
	if disk.ReadBy(v.plan.Surface) != files.ReadBy(v.plan.Surface) {
		return private.run(ctx, c, v, disk, options)
	}
	verdict := v.plan.Run(ctx, surface.InPlace(c.repository.Root), options)
	own, others := written()
	if own != "" {
		return verdict.Moved(own), nil
	}
	covers := surface.Matcher(v.plan.Surface)
	after, err := c.repository.OnDisk(ctx, c.set.Index)
	others = others || !slices.Equal(after.Around, disk.Around)
	switch {
	case err != nil || after.Whole != disk.Whole && after.Digest(covers) != disk.Digest(covers):
		return verdict.Moved("a new file among its paths"), nil
	case others && verdict.Outcome != measure.Unknown: // The commands may have written them, which is no reason to refuse.
		return private.run(ctx, c, v, after, options)
	}
	return verdict, nil
}

// Rerun approves the commands that the staged files declare, or those of a commit, and runs the validations that the gate
// would want of them. With again, it runs those that have failed too.
func (j Judge) Rerun(ctx context.Context, revision string, again bool, options surface.RunOptions) (contract.RerunReport, error) {
	report := contract.RerunReport{SessionID: j.Session, Passed: true, Validations: []contract.Attempt{}}
	if err := j.admit(ctx); err != nil {
		return report, err
	}
	c, err := j.open(ctx, revision)
	if err != nil {
		return report, err
	}
	surfaces, err := c.surfaces()
	if err != nil {
		return report, err
	}
	if report.Approved, err = c.repository.Approve(surfaces); err == nil && again {
		err = c.repository.ForgetFailures()
	}
	if err != nil {
		return report, err
	}
	validations, err := c.validations(ctx)
	if err != nil {
		return report, err
	}
	if err := c.run(ctx, validations, options); err != nil {
		return report, err
	}
	for _, v := range validations {
		listed := contract.Obligation{Kind: contract.Validation, Target: v.plan.Surface.ID, Explanation: v.verdict.Explanation}
		listed.Status = contract.StatusOf(v.verdict)
		if v.waived {
			listed.Status = contract.Waived
		}
		report.Passed = report.Passed && v.passed()
		report.Validations = append(report.Validations, contract.Attempt{Obligation: listed, Ran: v.ran, Output: v.verdict.Output})
	}
	report.Uncovered = append([]string{}, c.uncovered()...)
	return report, nil
}

// open returns a commit, or without a revision the staged files.
func (j Judge) open(ctx context.Context, revision string) (*commit, error) {
	if revision == "" {
		return j.openStaged(ctx, false)
	}
	c, err := j.openTip(ctx, Tip{Local: revision})
	if c == nil {
		return nil, cmp.Or(err, fmt.Errorf("%s is not a commit", revision))
	}
	return c.commit, err
}
