package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/contract/history"
	"github.com/synthls/synthls/contract/surface"
	"github.com/synthls/synthls/internal/base/git"
)

// A Tip is a commit that is being pushed, and the one that it replaces on the other side, if any.
type Tip struct {
	Local, Remote string
	IsTag         bool
}

// ParseTips reads what git gives a pre-push hook: a line for each ref, "LOCAL-REF LOCAL-ID REMOTE-REF REMOTE-ID".
func ParseTips(lines string) (tips []Tip, err error) {
	for line := range strings.Lines(lines) {
		fields := strings.Fields(line) // The first is as the user typed it, and may hold spaces.
		switch n := len(fields); {
		case n == 0:
		case n < 4:
			return nil, fmt.Errorf("%q is not a line that git gives a pre-push hook", strings.TrimSpace(line))
		case strings.Trim(fields[n-3], "0") != "" && !strings.HasPrefix(fields[n-2], "refs/notes/"):
			tips = append(tips, Tip{fields[n-3], fields[n-1], strings.HasPrefix(fields[n-2], "refs/tags/")})
		}
	}
	return tips, nil
}

// Push validates each tip. A merge, a rebase or a cherry-pick makes commits that no other hook sees.
func (j Judge) Push(ctx context.Context, tips []Tip, run *surface.RunOptions) (Result, error) {
	owed, active, err := j.commonBlockers(ctx)
	if err != nil {
		return Result{}, err
	}
	if !active {
		return j.result(owed, nil), nil
	}
	owed = nil // A pending ticket is about the disk.
	judged := map[string]bool{}
	var uncovered []string
	for _, tip := range tips {
		c, err := j.openTip(ctx, tip)
		if err != nil {
			return Result{}, err
		}
		// A tag of a commit that is already published adds no text, and there may be hundreds.
		if c == nil || judged[c.set.Tree] || tip.IsTag && c.base.Head == c.set.Tree {
			continue
		}
		judged[c.set.Tree] = true
		validations, err := c.validations(ctx)
		if err != nil {
			return Result{}, err
		}
		blockers, err := c.settle(ctx, validations, nil, run)
		if err != nil {
			return Result{}, err
		}
		owed, uncovered = append(owed, blockers...), append(uncovered, c.uncovered()...)
	}
	slices.Sort(uncovered)
	return j.result(owed, slices.Compact(uncovered)), nil
}

// openTip returns nil for a tag of something other than a commit. A tip's changes are those that the other side lacks.
func (j Judge) openTip(ctx context.Context, tip Tip) (*commit, error) {
	repository, err := j.repository(ctx)
	if err != nil {
		return nil, err
	}
	resolve := func(revision string) string {
		id, _ := git.Run(ctx, repository.Root, "rev-parse", "--quiet", "--verify", "--end-of-options", revision)
		return strings.TrimSpace(id)
	}
	id := resolve(tip.Local + "^{commit}")
	if id == "" && resolve(tip.Local+"^{object}") != "" {
		return nil, nil
	} else if id == "" {
		return nil, fmt.Errorf("git knows no commit %q", tip.Local)
	}
	c := j.newCommit(ctx, repository, repository.At(id))
	if tip.Remote != "" {
		c.base.Head = resolve(tip.Remote + "^{commit}")
	}
	if c.base.Head == "" {
		if c.base.Head, err = lastPublished(ctx, repository, id); err != nil {
			return nil, err
		}
	}
	c.changes, err = c.readChanges(ctx, c.base.Head)
	return c, err
}

// lastPublished returns the nearest ancestor of a commit that some remote has, or else the empty tree.
func lastPublished(ctx context.Context, repository *history.Repository, commit string) (string, error) {
	output, err := git.Run(ctx, repository.Root, "rev-list", "--boundary", commit, "--not", "--remotes")
	if err != nil || output == "" {
		return commit, err
	}
	if _, boundary, found := strings.Cut(output, "\n-"); found {
		return strings.Fields(boundary)[0], nil
	}
	return repository.EmptyTree(ctx)
}
