package contract

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/contract/history"
	"github.com/synthls/synthls/internal/base/gitfiles"
	"github.com/synthls/synthls/internal/base/tree"
)

// askGit finds out which texts git already has. It asks about the files that have changed since it last asked, and those
// in which git's own base has changed.
func (o *Owner) askGit(ctx context.Context, c *comparison, base history.Base) error {
	if base.Tree == "" {
		return errors.New("git cannot say which commit is checked out")
	}
	asked, restarted := map[string]tree.Digest{}, map[string]bool{}
	for name, state := range c.found.States {
		if state.Digest != c.known.Of(name).Digest {
			asked[name] = state.Digest
		}
	}
	upTo := c.before.Asked
	if !c.repository.Filters {
		upTo = max(upTo, o.askedAtRest)
	}
	for name, f := range c.files {
		if filepath.IsLocal(name) && (f.Epoch > upTo || f.Was != "" && (c.askAgain || upTo == 0)) {
			asked[name], restarted[name] = c.digest(name), f.Was == tree.Unknown
		}
	}
	if err := c.addMovedFiles(ctx, base, asked, restarted); err != nil {
		return err
	}
	maps.DeleteFunc(asked, func(name string, digest tree.Digest) bool { return digest == tree.Unknown || o.tree.Excludes(name) })
	reasons, err := c.repository.ExplainDisk(ctx, base, asked, o.LastReviews)
	if err != nil {
		return err
	}
	c.base, c.asked, c.answers = base.Tree, asked, make(map[string]answer, len(asked))
	for name := range asked {
		answer := answer{reason: reasons[name]}
		if restarted[name] {
			answer.from = base.Tree
		}
		c.answers[name] = answer
	}
	return nil
}

// addMovedFiles adds the files whose review must start from git's base: those that the scope takes in for the first time,
// and those in which the base differs from the last one.
func (c *comparison) addMovedFiles(ctx context.Context, base history.Base, asked map[string]tree.Digest, restarted map[string]bool) error {
	var names []string
	switch now := c.repository.At(base.Tree); {
	case c.widens:
		committed, err := now.List(ctx)
		if err != nil {
			return err
		}
		for _, entry := range committed {
			if c.known.Of(entry.Name).Digest == "" && entry.Mode != gitfiles.Submodule {
				names = append(names, entry.Name)
			}
		}
		for name := range c.found.States {
			if c.known.Of(name).Digest == "" {
				names = append(names, name)
			}
		}
		for name, f := range c.files { // What a ticket found in them may never have been read.
			if f.Was != "" || f.Epoch == 0 {
				names = append(names, name)
			}
		}
		fallthrough
	case c.before.Base != base.Tree:
		changes, err := now.Since(ctx, c.before.Base)
		if c.before.Base == "" || err != nil { // There was no repository then, or git has since dropped that commit.
			for name, f := range c.files {
				if f.Was != "" {
					names = append(names, name)
				}
			}
		}
		names = append(names, gitfiles.Names(slices.DeleteFunc(changes, func(c gitfiles.Change) bool { return c.New.Mode == gitfiles.Submodule }))...)
	}
	covers := c.scope.matcher(c.surfaces)
	for _, name := range names {
		digest := c.digest(name)
		if digest == "" && covers != nil && covers(name) && !c.repository.HasFile(name) {
			digest = tree.Absent
		}
		if digest != "" && filepath.IsLocal(name) {
			asked[name], restarted[name] = digest, true
		}
	}
	return nil
}

// noteAsked spares later comparisons the questions that git has answered in full.
func (c *comparison) noteAsked(d *draft, answered bool) {
	switch {
	case !answered || d.base.Epoch != c.before.Epoch:
		if d.base.Base != "" {
			d.Base = d.base.Base
		}
	case c.repository.Filters:
		d.Asked = d.Epoch
	default:
		d.owner.askedAtRest = d.Epoch
		if d.Base != d.base.Base { // A command may be able to excuse more.
			d.Asked = 0
		}
	}
}
