package measure

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/tree"
)

// OpenTree is Open for the files of a git tree or commit, in the place of the options' Files. They are as a checkout
// would write them, which runs the repository's filters. The folders that git ignores are dependencies too.
func OpenTree(ctx context.Context, options Options, treeish string) (*Workspace, error) {
	return open(ctx, options, treeish)
}

func (w *Workspace) planTree(ctx context.Context, treeish string) error {
	if w.repository == nil {
		return fmt.Errorf("%s is in no repository that git can open", w.Root)
	}
	store := w.shared.store(w.top)
	checkout := filepath.Join(store, "tree")
	var listing string
	for _, args := range [][]string{
		{"read-tree", "--no-sparse-checkout", "--end-of-options", treeish}, {"checkout-index", "--all", "--prefix=" + checkout + "/"}, {"ls-files", "-z"},
	} {
		var err error
		command := git.Command{Dir: w.top, Args: args, Env: []string{"GIT_INDEX_FILE=" + filepath.Join(store, "index")}, Filters: true}
		if listing, err = command.Output(ctx); err != nil {
			return err
		}
	}
	var dependencies []string
	for _, name := range w.Dependencies {
		dependencies = append(dependencies, path.Join(w.prefix, name))
	}
	within := pathset.Inside(w.repository.Top, w.top) // git writes paths from its own top, and lists them from ours
	ignores := git.NewIgnores(ctx, w.top)
	dependencies = append(dependencies, ignores.Generated()...)
	if err := ignores.Err(); err != nil {
		return err
	}
	for _, name := range git.Split(listing) {
		file, err := fileAt(filepath.Join(checkout, within, name))
		if err != nil {
			return err
		}
		if file.Mode.IsDir() { // a submodule, which is taken as it is on disk
			dependencies = append(dependencies, name)
			continue
		}
		w.plan.give(path.Join(w.plan.top, name), file)
	}
	return w.planDependencies(ctx, pathset.Outermost(dependencies))
}

func fileAt(name string) (File, error) {
	info, err := os.Lstat(name)
	if err != nil {
		return File{}, err
	}
	if info.Mode().Type() == fs.ModeSymlink {
		target, err := os.Readlink(name)
		return File{Mode: fs.ModeSymlink, Content: target}, err
	}
	return File{Mode: info.Mode(), Modified: info.ModTime(), Source: name, Size: info.Size()}, nil
}

// planRepository gives the copy a .git of its own, which borrows the real objects. Its index has the tree, if one is named.
func (w *Workspace) planRepository(ctx context.Context, treeish string) error {
	if w.repository == nil || w.repository.Top != w.top {
		return nil
	}
	store := w.shared.store(w.top)
	imitation := filepath.Join(store, "imitation", ".git")
	if err := w.repository.Imitate(ctx, filepath.Dir(imitation)); err != nil {
		return err
	}
	if treeish != "" {
		if err := os.Rename(filepath.Join(store, "index"), filepath.Join(imitation, "index")); err != nil {
			return err
		}
	}
	listed := tree.List(imitation, func(string) bool { return false })
	// It stays out of the plan's dependencies, since every fetch or new branch would change their fingerprint.
	walk := dependencyWalk{plan: w.plan, dependency: &dependency{}, start: listed.Stamp}
	walk.add(path.Join(w.plan.top, ".git"), imitation, &listed, false)
	w.plan.head = git.Head(ctx, w.top)
	return nil
}

// alternates is the path in a plan of the file that says where the real objects are.
func (p *plan) alternates() string { return path.Join(p.top, ".git/objects/info/alternates") }
