package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/contract/history"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/gitfiles"
	"github.com/synthls/synthls/internal/base/patch"
)

// unreviewed returns the staged changes that nobody has read; in a merge, only those from git's automatic merge. It leaves
// out those that are on disk and among the files in listed, which the caller lists itself.
func (c *commit) unreviewed(ctx context.Context, listed map[string]bool) (left []gitfiles.Change, err error) {
	left = slices.Clone(c.changes)
	if c.base.Tree != c.base.Head {
		if left, err = c.readChanges(ctx, c.base.Tree); err != nil {
			return nil, err
		}
	}
	reviewed := c.repository.Reviewed(left)
	left = slices.DeleteFunc(left, func(change gitfiles.Change) bool {
		// The files of a submodule that has been removed are gone. What there is to read is the change to .gitmodules.
		return reviewed[change.Name] && !isUnseen(change) || change.Old.Mode == gitfiles.Submodule && change.New.Mode == ""
	})
	if len(left) == 0 || c.repository.MergedByGit(ctx) {
		return nil, nil
	}

	unseen := slices.DeleteFunc(slices.Clone(left), func(change gitfiles.Change) bool { return !isUnseen(change) })
	left = slices.DeleteFunc(left, isUnseen) // Nothing can vouch for those.

	// The contract can vouch for a text that is on disk. This also lists that text, so that `review --all` takes it.
	if listed == nil {
		if err := c.Owner.Compare(ctx); err != nil {
			return nil, err
		}
	}
	onDisk, _, err := c.splitByDisk(ctx, left)
	if err != nil {
		return nil, err
	}
	onDisk = slices.DeleteFunc(onDisk, c.changesModeOnlyInGit)
	settled, err := c.Owner.Settled(c.base.Tree, gitfiles.Names(onDisk))
	if err != nil {
		return nil, err
	}
	excused := map[string]bool{}
	for _, change := range onDisk {
		excused[change.Name] = listed[change.Name]
	}
	for _, name := range settled {
		excused[name] = true
	}
	left = slices.DeleteFunc(left, func(change gitfiles.Change) bool { return excused[change.Name] })
	reasons := c.repository.ExplainStaged(ctx, c.base, left, c.Owner.LastReviews)
	left = slices.DeleteFunc(left, func(change gitfiles.Change) bool { return reasons[change.Name] != history.Reason{} })
	return append(left, unseen...), nil
}

// changesModeOnlyInGit is true after `git update-index --chmod` where git ignores the modes on disk. The contract has
// then seen nothing of it.
func (c *commit) changesModeOnlyInGit(change gitfiles.Change) bool {
	return change.Old.IsRegular() && change.New.IsRegular() && change.Old.Mode != change.New.Mode &&
		c.repository.Digest(change.Name).Executable() != (change.New.Mode == gitfiles.Executable)
}

func (c *commit) reviewBlocker(kind string, changes []gitfiles.Change) (Blocker, error) {
	id, err := c.repository.Identify(changes)
	blocker := Blocker{Kind: kind, ID: id, Target: changes[0].Name, Staged: true, Remedy: Remedy{Action: Review, ID: id}}
	switch {
	case kind == StagedText:
		blocker.Explanation = "what is staged has not been reviewed, and is not the text on disk"
	case len(changes) == 1:
		blocker.Explanation = "this commit's change to it has not been reviewed"
	default:
		blocker.Target = contract.WholeWorkspace
		blocker.Explanation = "this commit's changes to " + english.And(english.Abridge(gitfiles.Names(changes), 4)) + " have not been reviewed"
	}
	return blocker, err
}

// IsStagedID reports whether an ID is that of staged changes, as opposed to an obligation's.
func IsStagedID(id string) bool { return strings.HasPrefix(id, history.StagedPrefix) }

// changes returns the staged changes with an ID or, without one, all that are unreviewed now.
func (j Judge) changes(ctx context.Context, id string) (*history.Repository, []gitfiles.Change, error) {
	if id == "" {
		c, err := j.openStaged(ctx, false)
		if err != nil {
			return nil, nil, err
		}
		changes, err := c.unreviewed(ctx, nil)
		return c.repository, slices.DeleteFunc(changes, isUnseen), err
	}
	repository, err := j.repository(ctx)
	if err != nil {
		return nil, nil, err
	}
	changes := repository.Listed(id)
	if len(changes) == 0 {
		return nil, nil, fmt.Errorf("no staged changes have the ID %q; ask the gate again", id)
	}
	return repository, changes, nil
}

// Diff shows the staged changes with an ID or, without one, those at or under a path that are owed a review.
func (j Judge) Diff(ctx context.Context, id, under string) (contract.Diff, error) {
	repository, changes, err := j.changes(ctx, id)
	if err != nil {
		return contract.Diff{}, err
	}
	if under != "" && under != contract.WholeWorkspace {
		changes = slices.DeleteFunc(changes, func(c gitfiles.Change) bool { return c.Name != under && !strings.HasPrefix(c.Name, under+"/") })
	}
	diff, err := show(ctx, repository, changes)
	if err == nil && diff.ID != "" {
		err = repository.NoteShown(diff.ID)
	}
	return diff, err
}

// Diffs shows each staged change that is owed a review by itself, with an ID of its own.
func (j Judge) Diffs(ctx context.Context) (diffs []contract.Diff, err error) {
	repository, changes, err := j.changes(ctx, "")
	if err != nil {
		return nil, err
	}
	for i, file := range fileDiffs(ctx, repository, changes) {
		diff, err := identify(repository, changes[i:i+1], []contract.FileDiff{file})
		if err != nil {
			return nil, err
		}
		diffs = append(diffs, diff)
	}
	return diffs, nil
}

func show(ctx context.Context, repository *history.Repository, changes []gitfiles.Change) (contract.Diff, error) {
	if len(changes) == 0 {
		return contract.Diff{IDs: []string{}, Files: []contract.FileDiff{}}, nil
	}
	return identify(repository, changes, fileDiffs(ctx, repository, changes))
}

func identify(repository *history.Repository, changes []gitfiles.Change, files []contract.FileDiff) (contract.Diff, error) {
	id, err := repository.Identify(changes)
	return contract.Diff{ID: id, IDs: []string{id}, Files: files, Diff: contract.Unified(files)}, err
}

func fileDiffs(ctx context.Context, repository *history.Repository, changes []gitfiles.Change) (files []contract.FileDiff) {
	before, after := gitfiles.Sides(changes)
	olds, news := repository.Texts(ctx, before, contract.MaxShownBytes), repository.Texts(ctx, after, contract.MaxShownBytes)
	for i, change := range changes {
		file := contract.FileDiff{Change: patch.Change{Path: change.Name}, Base: contract.BaseGit}
		if olds[i].Omitted || news[i].Omitted {
			file.Base, file.Note = contract.BaseNone, "its text is not shown: it is over 8 MiB, or git cannot check it out"
		} else {
			file.SetTexts(olds[i].Image, news[i].Image)
		}
		file.Summary = change.Name + ": as it is staged"
		if file.Note != "" {
			file.Summary += "; " + file.Note
		}
		files = append(files, file)
	}
	return files
}

// Review records that a person has read the staged changes with an ID or, without one, all that are staged now.
func (j Judge) Review(ctx context.Context, id string) ([]contract.Obligation, error) {
	if err := j.admit(ctx); err != nil {
		return nil, err
	}
	repository, changes, err := j.changes(ctx, id)
	if err != nil {
		return nil, err
	}
	return j.review(ctx, repository, changes)
}

// ReviewShown is Review for the staged changes that a diff showed last, if they are still unreviewed.
func (j Judge) ReviewShown(ctx context.Context) ([]contract.Obligation, error) {
	repository, _ := j.Owner.Repository(ctx) // Nothing can have been shown of one that git will not use.
	if repository == nil {
		return nil, nil
	}
	shown := repository.Shown()
	reviewed := repository.Reviewed(shown)
	return j.review(ctx, repository, slices.DeleteFunc(shown, func(c gitfiles.Change) bool { return reviewed[c.Name] }))
}

func (j Judge) review(ctx context.Context, repository *history.Repository, changes []gitfiles.Change) ([]contract.Obligation, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	id, err := repository.Identify(changes)
	if err != nil {
		return nil, err
	}
	if err := repository.AddReviewed(changes); err != nil {
		return nil, err
	}
	done := contract.Obligation{ID: id, Kind: contract.Review, Status: contract.Satisfied, Target: changes[0].Name, Explanation: "as it was staged"}
	if len(changes) > 1 {
		done.Target, done.Explanation = contract.WholeWorkspace, english.Count(len(changes), "file")+", as they were staged"
	}
	return []contract.Obligation{done}, j.Owner.Reconsider(ctx)
}
