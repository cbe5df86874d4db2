package gate

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/contract/surface"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/gitfiles"
	"github.com/synthls/synthls/internal/base/sorted"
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

// A Push is what a hook knows of one.
type Push struct {
	Tips []Tip
	// FirstOnly says that a hook manager has named only the first of the refs.
	FirstOnly bool
}

// Push validates each tip. A merge, a rebase or a cherry-pick makes commits that no other hook sees.
func (j Judge) Push(ctx context.Context, push Push, run *surface.RunOptions) (Result, error) {
	owed, active, err := j.commonBlockers(ctx)
	if err != nil {
		return Result{}, err
	}
	if !active {
		return j.result(owed, nil), nil
	}
	owed = nil // A pending ticket is about the disk.
	if push.FirstOnly {
		if owed, err = j.hiddenRefs(ctx, push.Tips); err != nil || owed != nil {
			return j.result(owed, nil), err
		}
	}
	seen := map[string]bool{}
	var tips []*pushedTip
	var uncovered, untested []string
	for _, tip := range push.Tips {
		c, err := j.openTip(ctx, tip)
		if err != nil {
			return Result{}, err
		}
		// A tag of a commit that is already published adds no text, and there may be hundreds.
		if c == nil || seen[c.set.Tree] || tip.IsTag && len(c.unpublished) == 0 {
			continue
		}
		blockers, err := c.judge(ctx, run)
		if err != nil {
			return Result{}, err
		}
		seen[c.set.Tree] = true
		tips, owed, uncovered = append(tips, c), append(owed, blockers...), append(uncovered, c.uncovered()...)
	}
	for _, c := range tips {
		if len(owed) == 0 {
			untested = append(untested, c.untested(ctx, seen)...)
		}
	}
	result := j.result(owed, sorted.Set(uncovered))
	result.Untested = untested
	return result, nil
}

// hiddenRefs refuses a push that is known only by its first ref, if another ref has a commit that could be going with it.
func (j Judge) hiddenRefs(ctx context.Context, tips []Tip) ([]Blocker, error) {
	repository, err := j.repository(ctx)
	if err != nil {
		return nil, err
	}
	args := []string{"rev-list", "--max-count=1", "HEAD", "--branches", "--tags", "--not", "--remotes"}
	for _, tip := range tips {
		args = append(args, tip.Local)
	}
	if others, err := git.Run(ctx, repository.Root, append(args, "--")...); err != nil || others == "" {
		return nil, err
	}
	return []Blocker{{Kind: NoContract, Target: contract.WholeWorkspace, Remedy: Remedy{Action: Init, Hook: true},
		Explanation: "pre-commit names only the first ref of a push, so any other would go untested"}}, nil
}

// A pushedTip is a commit with the history that a push would publish along with it.
type pushedTip struct {
	*commit
	span        []string   // the arguments for which rev-list gives that history
	unpublished []revision // the tip first, unless some remote has it
	published   []string   // the commits on which those rest
}

// A revision is a commit and its first parent, if it has any.
type revision struct{ id, parent string }

// judge returns what stops the push of a tip.
func (c *pushedTip) judge(ctx context.Context, run *surface.RunOptions) ([]Blocker, error) {
	validations, err := c.validations(ctx)
	if err != nil {
		return nil, err
	}
	owed, _ := c.unseenSubmodules(slices.DeleteFunc(slices.Clone(c.changes), func(change gitfiles.Change) bool {
		return !isUnseen(change) || c.isPublished(ctx, change)
	}))
	dropped, err := c.droppedSurfaces(ctx)
	if err != nil {
		return nil, err
	}
	return c.settle(ctx, validations, append(owed, dropped...), run)
}

// isPublished reports whether a file's new text came from a commit that some remote has, as by a merge.
func (c *pushedTip) isPublished(ctx context.Context, change gitfiles.Change) bool {
	return len(c.unpublished) == 0 || slices.ContainsFunc(c.published, func(id string) bool {
		blobs, _ := c.repository.At(id).Lookup(ctx, []string{change.Name})
		return blobs[change.Name] == change.New
	})
}

// droppedSurfaces wants a review of each unpublished change to the configuration that takes tests away from the tip. A tip
// is validated by its own configuration, so it could otherwise excuse itself.
func (c *pushedTip) droppedSurfaces(ctx context.Context) (owed []Blocker, err error) {
	if len(c.unpublished) == 0 {
		return nil, nil
	}
	edits, err := git.Run(ctx, c.repository.Root, slices.Concat([]string{"rev-list"}, c.span, []string{"--", surface.ConfigName})...)
	if err != nil {
		return nil, err
	}
	present, _ := c.surfaces() // validations has reported any error
	for id := range strings.FieldsSeq(edits) {
		from, to := c.repository.At(id+"^"), c.repository.At(id)
		// A first commit has no parent to look in, and a configuration that cannot be read declared nothing.
		before, _ := c.surfacesIn(ctx, c.repository, from)
		before = slices.DeleteFunc(before, func(s surface.Surface) bool { return !c.drops(present, s) })
		if len(before) == 0 {
			continue
		}
		after, _ := c.surfacesIn(ctx, c.repository, to)
		var dropped []string
		for _, s := range before {
			if c.drops(after, s) {
				dropped = append(dropped, s.ID)
			}
		}
		olds, _ := from.Lookup(ctx, []string{surface.ConfigName})
		news, err := to.Lookup(ctx, []string{surface.ConfigName})
		if err != nil {
			return nil, err
		}
		change := []gitfiles.Change{{Name: surface.ConfigName, Old: olds[surface.ConfigName], New: news[surface.ConfigName]}}
		if dropped == nil || c.repository.Reviewed(change)[surface.ConfigName] {
			continue
		}
		blocker, err := c.reviewBlocker(string(contract.Review), change)
		if err != nil {
			return nil, err
		}
		blocker.Explanation = fmt.Sprintf("commit %s takes away the tests of %s, and has not been reviewed", short(id), english.And(dropped))
		owed = append(owed, blocker)
	}
	return owed, nil
}

// drops reports whether a former surface would run on the tip, and some surfaces would run less in its place. Other commands
// are not less, since they need the user's approval.
func (c *pushedTip) drops(surfaces []surface.Surface, former surface.Surface) bool {
	runs := func(s surface.Surface) bool {
		files, _ := c.files()
		covers := surface.Matcher(s)
		return s.Check == nil && slices.ContainsFunc(files.Entries, func(e gitfiles.Entry) bool { return covers(e.Name) })
	}
	has := func(s surface.Surface, command []string) bool {
		return slices.ContainsFunc(s.Commands, func(own []string) bool { return slices.Equal(own, command) })
	}
	surfaces = slices.DeleteFunc(slices.Clone(surfaces), func(s surface.Surface) bool { return !runs(s) })
	replaced := slices.ContainsFunc(surfaces, func(s surface.Surface) bool {
		return s.ID == former.ID && slices.ContainsFunc(s.Commands, func(command []string) bool { return !has(former, command) })
	})
	return !replaced && runs(former) && slices.ContainsFunc(former.Commands, func(command []string) bool {
		return !slices.ContainsFunc(surfaces, func(s surface.Surface) bool { return has(s, command) })
	})
}

// mostLookedUp is for how many of the commits below a tip a pass is sought. The older ones simply are not known to have one.
const mostLookedUp = 40

// untested returns the unpublished commits below the tip that lack a pass which the commit hook would have wanted. They
// stop no push: a commit that mends a failure has to be pushed along with the one that failed.
func (c *pushedTip) untested(ctx context.Context, seen map[string]bool) (ids []string) {
	below := slices.DeleteFunc(slices.Clone(c.unpublished), func(r revision) bool { return seen[r.id] })
	passed := make([]bool, len(below))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, r := range below[:min(len(below), mostLookedUp)] {
		group.Go(func() error {
			passed[i] = c.hasPassed(ctx, r)
			return nil
		})
	}
	_ = group.Wait()
	for i, r := range below {
		seen[r.id] = true
		if !passed[i] {
			ids = append(ids, r.id)
		}
	}
	return ids
}

// hasPassed takes a commit's files from their difference to the tip's, which is much quicker than listing them.
func (c *pushedTip) hasPassed(ctx context.Context, r revision) bool {
	below := c.newCommit(ctx, c.repository, c.repository.At(r.id))
	below.surfaces, below.base.Head = c.surfaces, r.parent
	below.entries = func() ([]gitfiles.Entry, error) {
		tip, _ := c.files() // validations has reported any error
		changes, err := below.set.Since(ctx, c.set.Tree)
		return gitfiles.Apply(tip.Entries, changes), err
	}
	var err error
	if r.parent == "" {
		below.base.Head, err = c.repository.EmptyTree(ctx)
	}
	if err == nil {
		below.changes, err = below.readChanges(ctx, below.base.Head)
	}
	if err != nil {
		return false
	}
	validations, err := below.validations(ctx)
	return err == nil && !slices.ContainsFunc(validations, func(v validation) bool { return !v.passed() })
}

// openTip returns nil for a tag of something other than a commit. A tip's changes are those that the other side lacks.
func (j Judge) openTip(ctx context.Context, tip Tip) (*pushedTip, error) {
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
	c := &pushedTip{commit: j.newCommit(ctx, repository, repository.At(id)), span: []string{id, "--not", "--remotes"}}
	c.isTip = true
	if strings.Trim(tip.Remote, "0") != "" {
		c.base.Head = resolve(tip.Remote + "^{commit}")
	}
	if c.base.Head != "" {
		c.span = append(c.span, c.base.Head)
	}
	if err := c.readHistory(ctx); err != nil {
		return nil, err
	}
	switch {
	case c.base.Head != "":
	case len(c.unpublished) == 0:
		c.base.Head = id
		return c, nil
	case len(c.published) > 0:
		c.base.Head = c.published[0]
	default:
		if c.base.Head, err = repository.EmptyTree(ctx); err != nil {
			return nil, err
		}
	}
	c.changes, err = c.readChanges(ctx, c.base.Head)
	return c, err
}

func (c *pushedTip) readHistory(ctx context.Context) error {
	output, err := git.Run(ctx, c.repository.Root, slices.Concat([]string{"rev-list", "--boundary", "--parents"}, c.span, []string{"--"})...)
	for line := range strings.Lines(output) {
		ids := append(strings.Fields(line), "")
		if id, isBoundary := strings.CutPrefix(ids[0], "-"); isBoundary {
			c.published = append(c.published, id)
		} else {
			c.unpublished = append(c.unpublished, revision{id, ids[1]})
		}
	}
	return err
}
