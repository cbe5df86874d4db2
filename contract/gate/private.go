package gate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/synthls/synthls/contract/history"
	"github.com/synthls/synthls/contract/surface"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/gitfiles"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/measure"
)

// A privateCopy holds a commit's files beside a copy of what git ignores. It is made when it is first needed.
type privateCopy struct {
	workspace  *measure.Workspace
	dir        *measure.WorkDir
	submodules map[string]patch.Image
}

// maxSubmoduleFileBytes bounds a submodule's file that differs from the one on disk, as it passes through memory.
const maxSubmoduleFileBytes = 256 << 20

// run runs a validation on the commit's files, with nothing there that an earlier command wrote.
func (p *privateCopy) run(ctx context.Context, c *commit, v validation, disk history.Files, options surface.RunOptions) (surface.Verdict, error) {
	files, _ := c.files() // as validations read them
	var err error
	if p.dir == nil {
		err = p.open(ctx, c, files, disk)
	}
	if err == nil {
		err = p.dir.Lay(ctx, p.submodules)
	}
	if err != nil {
		return surface.Verdict{}, fmt.Errorf("make a private copy of %s: %w", c.describe(), err)
	}
	plan := c.plan(v.plan.Surface, p.dir.Dir(), v.changed)
	written := plan.Watch(p.dir.Dir(), plan.Surface.Among(slices.Collect(c.names)))
	means := p.workspace.Isolation().Means
	verdict := plan.Run(ctx, p.site(), options)
	if p.workspace.Isolation().Means != means { // The copy was made anew meanwhile, so the watch shows nothing.
		return p.run(ctx, c, v, disk, options)
	}
	if own, _ := written(); own != "" {
		return verdict.Moved(own), nil
	}
	if verdict.Outcome != measure.Passed || plan.Surface.Check != nil || means != measure.Canary {
		return verdict, nil
	}
	unlike := slices.DeleteFunc(gitfiles.Compare(disk.Entries, files.Entries), func(change gitfiles.Change) bool { return !change.New.IsRegular() })
	return p.confirm(ctx, plan, verdict, plan.Surface.Among(gitfiles.Names(unlike)), options)
}

func (p *privateCopy) site() surface.Site { return surface.Site{Root: p.dir.Dir(), Run: p.dir.Run} }

// confirm is for a system on which nothing keeps commands from the working files, so that they may have passed on those. It
// corrupts the files in which the copy differs. Commands that read the copy then fail.
func (p *privateCopy) confirm(ctx context.Context, plan surface.Plan, pass surface.Verdict, unlike []string, options surface.RunOptions) (surface.Verdict, error) {
	if len(unlike) == 0 {
		return pass, nil
	}
	corrupted := maps.Clone(p.submodules)
	for _, name := range unlike {
		corrupted[name] = patch.Image{Exists: true, Content: corruptText}
	}
	if err := p.dir.Lay(ctx, corrupted); err != nil {
		return surface.Verdict{}, err
	}
	switch canary := plan.Run(ctx, p.site(), options); canary.Outcome {
	case measure.Failed:
		return pass, nil
	case measure.Unknown:
		return canary, nil
	}
	return surface.Verdict{Outcome: measure.Unknown, Explanation: "unknown: it also passes with " + english.Some(unlike) +
		" corrupted in the private copy, so it may be reading the working files; stash your other work, or check the commit out"}, nil
}

// corruptText is valid in no language, and ends a shell that reads on.
const corruptText = ")]} corrupted by synthls\nexit 1\n"

func (p *privateCopy) open(ctx context.Context, c *commit, files, disk history.Files) error {
	tree, err := c.set.WriteTree(ctx)
	if err != nil {
		return err
	}
	ignored, err := c.ignored(ctx, files)
	if err != nil {
		return err
	}
	options := measure.Options{Root: c.repository.Root, DataDir: c.DataDirectory, UserEnvironment: true, MayRunUnprotected: true,
		Dependencies: ignored}
	surfaces, _ := c.surfaces() // as validations read them
	for _, s := range surfaces {
		options.Commands = append(options.Commands, s.Commands...)
	}
	if p.workspace, err = measure.OpenTree(ctx, options, tree); err != nil {
		return err
	}
	// The copy takes a submodule as it is on disk.
	_, staged := gitfiles.Sides(gitfiles.Compare(c.repository.Nested(disk.Entries), c.repository.Nested(files.Entries)))
	p.submodules = map[string]patch.Image{}
	for i, text := range c.repository.Texts(ctx, staged, maxSubmoduleFileBytes) {
		if text.Omitted || text.Exists && !staged[i].IsRegular() {
			return fmt.Errorf("%s differs from the one on disk; run `git submodule update` first", staged[i].Name)
		}
		p.submodules[staged[i].Name] = text.Image
	}
	p.dir, err = p.workspace.Claim()
	return err
}

// ignored returns the single files that git ignores and the commit lacks, by their paths from the workspace. The commands are
// the user's own, so they see what they would in place, such as a .env file.
func (c *commit) ignored(ctx context.Context, files history.Files) ([]string, error) {
	if !c.repository.IsPart() {
		names, err := c.repository.Ignored(ctx)
		return slices.DeleteFunc(names, c.has), err
	}
	names, err := c.repository.FromTop().Ignored(ctx)
	prefix := git.Prefix(c.repository.Root)
	var ignored []string
	for _, name := range names {
		own, inside := strings.CutPrefix(name, prefix)
		if _, found := gitfiles.Find(files.Around, name); !found && (!inside || !c.has(own)) {
			ignored = append(ignored, strings.Repeat("../", strings.Count(prefix, "/"))+name)
		}
	}
	return ignored, err
}

func (p *privateCopy) close() error {
	if p.workspace == nil {
		return nil
	}
	return p.workspace.Close()
}
