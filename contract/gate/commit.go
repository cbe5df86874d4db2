package gate

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/contract/history"
	"github.com/synthls/synthls/contract/surface"
	"github.com/synthls/synthls/internal/base/gitfiles"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/tree"
)

// A commit is a set of files to judge: the staged ones, or those of a commit that is being pushed.
type commit struct {
	Judge
	repository *history.Repository
	set        gitfiles.Set
	isTip      bool // of a push
	base       history.Base
	changes    []gitfiles.Change // from base.Head
	surfaces   func() ([]surface.Surface, error)
	entries    func() ([]gitfiles.Entry, error)
	files      func() (history.Files, error)
}

func (j Judge) newCommit(ctx context.Context, repository *history.Repository, set gitfiles.Set) *commit {
	c := &commit{Judge: j, repository: repository, set: set}
	c.surfaces = sync.OnceValues(func() ([]surface.Surface, error) { return j.surfacesIn(ctx, repository, set) })
	c.entries = sync.OnceValues(func() ([]gitfiles.Entry, error) { return set.List(ctx) })
	c.files = sync.OnceValues(func() (history.Files, error) {
		entries, err := c.list(ctx)
		around, aroundErr := repository.Around(ctx, set)
		return history.NewFiles(entries, around), cmp.Or(err, aroundErr)
	})
	return c
}

// surfacesIn returns the surfaces that a set of files declares or, if it has no configuration, those in force.
func (j Judge) surfacesIn(ctx context.Context, repository *history.Repository, set gitfiles.Set) ([]surface.Surface, error) {
	// Of a symbolic link, git has only the target's name.
	if _, err := os.Readlink(repository.Path(surface.ConfigName)); err != nil {
		if text, found := set.Text(ctx, surface.ConfigName); found {
			return j.Surfaces(&text)
		}
	}
	return j.Surfaces(nil)
}

func (c *commit) readChanges(ctx context.Context, from string) ([]gitfiles.Change, error) {
	changes, err := c.set.Since(ctx, from)
	for _, folder := range c.repository.Exclude {
		under := c.repository.Name(folder) + "/"
		changes = slices.DeleteFunc(changes, func(change gitfiles.Change) bool { return strings.HasPrefix(change.Name, under) })
	}
	return changes, err
}

// openStaged reads the staged changes. With ahead, it meanwhile reads what their validations will need, as the user waits.
func (j Judge) openStaged(ctx context.Context, ahead bool) (*commit, error) {
	repository, err := j.repository(ctx)
	if err != nil {
		return nil, err
	}
	c := j.newCommit(ctx, repository, gitfiles.Set{Dir: repository.Root, Index: j.Index})
	var reading sync.WaitGroup
	defer reading.Wait()
	if ahead { // Whoever needs an answer gets its error too.
		reading.Go(func() { _, _ = c.entries() })
		reading.Go(func() { _, _ = c.surfaces() })
	}
	if c.base, err = repository.Base(ctx); err != nil {
		return nil, err
	}
	c.changes, err = c.readChanges(ctx, c.base.Head)
	return c, err
}

// list leaves out what `git add -N` has only announced: an empty file that neither HEAD nor a change has.
func (c *commit) list(ctx context.Context) ([]gitfiles.Entry, error) {
	entries, err := c.entries()
	if err != nil || c.set.Tree != "" {
		return entries, err
	}
	announced := map[string]bool{}
	for _, e := range entries {
		if e.IsEmpty() {
			announced[e.Name] = true
		}
	}
	if len(announced) == 0 {
		return entries, nil
	}
	var names []string
	for _, change := range c.changes {
		if change.New.IsEmpty() {
			delete(announced, change.Name)
		}
	}
	for name := range announced {
		names = append(names, name)
	}
	committed, err := c.repository.At(c.base.Head).Lookup(ctx, names)
	entries = slices.DeleteFunc(entries, func(e gitfiles.Entry) bool { return announced[e.Name] && committed[e.Name] != e.Blob })
	return entries, err
}

// hasOwnIndex reports whether the index is one that git has made for this commit alone, as for `git commit -a`.
func (c *commit) hasOwnIndex() bool {
	return c.set.Index != "" && pathset.Real(c.set.Index) != filepath.Join(c.repository.Own, "index")
}

// Staged judges the commit that git would make now. With run, it runs the validations that have no result yet, unless
// something else already stops the commit.
func (j Judge) Staged(ctx context.Context, run *surface.RunOptions) (Result, error) {
	var owed []Blocker
	var active bool
	var ledgerErr error
	var reading sync.WaitGroup
	reading.Go(func() { owed, active, ledgerErr = j.commonBlockers(ctx) })
	c, err := j.openStaged(ctx, true)
	reading.Wait()
	if err = cmp.Or(err, ledgerErr); err != nil {
		return Result{}, err
	}
	if !active {
		return j.result(owed, nil), nil
	}

	var validations []validation
	var planErr error
	reading.Go(func() { validations, planErr = c.validations(ctx) })
	unreviewed, err := c.unreviewed(ctx, nil)
	reading.Wait()
	if err = cmp.Or(err, planErr); err != nil {
		return Result{}, err
	}
	hidden, unreviewed := c.unseenSubmodules(unreviewed)
	owed = append(owed, hidden...)
	if len(unreviewed) > 0 {
		review, err := c.reviewBlocker(string(contract.Review), unreviewed)
		if err != nil {
			return Result{}, err
		}
		owed = append(owed, review)
	}
	if owed, err = c.settle(ctx, validations, owed, run); err != nil {
		return Result{}, err
	}
	return j.result(owed, c.uncovered()), nil
}

// isUnseen reports whether a change takes a submodule to a commit whose files are not here.
func isUnseen(change gitfiles.Change) bool { return change.New.Mode == gitfiles.Submodule }

// unseenSubmodules returns a blocker for each of the changes that no review or validation could look into, and the others.
func (c *commit) unseenSubmodules(changes []gitfiles.Change) (owed []Blocker, others []gitfiles.Change) {
	for _, change := range changes {
		if !isUnseen(change) {
			others = append(others, change)
			continue
		}
		folder := c.repository.Path(change.Name)
		remedy := Remedy{Action: AskAgain, Git: []string{"-C", c.repository.Root, "submodule", "update", "--init", "--recursive", "--", change.Name}}
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			remedy.Git = []string{"-C", folder, "fetch", "origin", change.New.ID}
		}
		owed = append(owed, Blocker{Kind: StagedText, Target: change.Name, Staged: true, Remedy: remedy,
			Explanation: fmt.Sprintf("the submodule %s moves to commit %s, which cannot be judged until its files are here", change.Name, short(change.New.ID))})
	}
	return owed, others
}

func (c *commit) uncovered() []string {
	if len(c.changes) == 0 {
		return nil
	}
	surfaces, _ := c.surfaces() // validations has reported any error
	covers := surface.Matcher(surfaces...)
	return gitfiles.Names(slices.DeleteFunc(slices.Clone(c.changes), func(change gitfiles.Change) bool {
		return change.Name == surface.ConfigName || covers(change.Name) && !isUnseen(change)
	}))
}

// beyondDisk returns what stops a commit of the index, and is not settled along with the disk's obligations.
func (c *commit) beyondDisk(ctx context.Context, open contract.Owed) (owed []Blocker, err error) {
	if len(c.changes) == 0 && c.base.Tree == c.base.Head {
		return nil, nil
	}
	unreviewed, err := c.unreviewed(ctx, open.Unreviewed)
	if err != nil {
		return nil, err
	}
	owed, unreviewed = c.unseenSubmodules(unreviewed)
	for _, change := range unreviewed {
		review, err := c.reviewBlocker(StagedText, []gitfiles.Change{change})
		if err != nil {
			return nil, err
		}
		owed = append(owed, review)
	}
	validations, err := c.validations(ctx)
	if err != nil {
		return nil, err
	}
	validations = slices.DeleteFunc(validations, func(v validation) bool { return v.passed() })
	if len(validations) == 0 {
		return owed, nil
	}
	_, stale, err := c.splitByDisk(ctx, c.changes)
	for _, v := range validations {
		onDisk := slices.ContainsFunc(open.Plans, func(plan contract.SurfacePlan) bool { return plan.ID == v.plan.Surface.ID })
		if len(v.plan.Surface.Among(gitfiles.Names(stale))) > 0 || v.failed() && !onDisk {
			owed = append(owed, c.validationBlocker(v))
		}
	}
	return owed, err
}

// splitByDisk parts the changes that leave a file as it is on disk from those that do not.
func (c *commit) splitByDisk(ctx context.Context, changes []gitfiles.Change) (onDisk, stale []gitfiles.Change, err error) {
	// On a disk that ignores case, a deleted name may still open the file that it was renamed to.
	var lingering []string
	for _, change := range changes {
		if change.New == (gitfiles.Blob{}) && c.repository.HasFile(change.Name) {
			lingering = append(lingering, change.Name)
		}
	}
	digests := c.repository.Digests(lingering)
	changes = slices.DeleteFunc(slices.Clone(changes), func(change gitfiles.Change) bool {
		if digests[change.Name] == tree.Absent {
			onDisk = append(onDisk, change)
		}
		return digests[change.Name] == tree.Absent
	})
	_, staged := gitfiles.Sides(changes)
	blobs, err := c.repository.Blobs(ctx, staged)
	for i, blob := range blobs {
		if blob == changes[i].New {
			onDisk = append(onDisk, changes[i])
		} else {
			stale = append(stale, changes[i])
		}
	}
	return onDisk, stale, err
}
