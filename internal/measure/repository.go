package measure

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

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
	names, files, err := w.readTree(ctx, treeish)
	if err != nil {
		return err
	}
	var dependencies []string
	for _, name := range w.Dependencies {
		dependencies = append(dependencies, path.Join(w.prefix, name))
	}
	ignores := git.NewIgnores(ctx, w.top)
	dependencies = append(dependencies, ignores.Generated()...)
	if err := ignores.Err(); err != nil {
		return err
	}
	for _, name := range names {
		file := files[name]
		if file.Mode.IsDir() { // a submodule, which is taken as it is on disk
			dependencies = append(dependencies, name)
			continue
		}
		w.plan.give(path.Join(w.plan.top, name), file)
	}
	return w.planDependencies(ctx, pathset.Outermost(dependencies))
}

// readTree returns a tree's files. It checks out only those that differ from the working files, since writing each file
// twice would take most of the time.
func (w *Workspace) readTree(ctx context.Context, treeish string) (names []string, files Files, err error) {
	store := w.shared.store(w.top)
	inIndex := func(stdin string, args ...string) (string, error) {
		return git.Command{Dir: w.top, Args: args, Stdin: stdin, Env: []string{"GIT_INDEX_FILE=" + filepath.Join(store, "index")}, Filters: true}.Output(ctx)
	}
	if _, err := inIndex("", "read-tree", "--no-sparse-checkout", "--end-of-options", treeish); err != nil {
		return nil, nil, err
	}
	listing, err := inIndex("", "ls-files", "-z")
	if err != nil {
		return nil, nil, err
	}
	names = git.Split(listing)
	if files, err = w.unchangedSince(ctx, treeish); err != nil {
		return nil, nil, err
	}
	others := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return files[name].Source != "" })
	checkout := filepath.Join(store, "tree")
	if _, err := inIndex(strings.Join(others, "\x00"), "checkout-index", "-z", "--stdin", "--prefix="+checkout+"/"); err != nil {
		return nil, nil, err
	}
	within := pathset.Inside(w.repository.Top, w.top) // git writes paths from its own top, and lists them from ours
	for _, name := range others {
		if files[name], err = fileAt(filepath.Join(checkout, within, name)); err != nil {
			return nil, nil, err
		}
	}
	return names, files, nil
}

// unchangedSince returns the working files that are as a tree has them. It notes their sizes and times before it asks git,
// so that a later edit shows when one is copied.
func (w *Workspace) unchangedSince(ctx context.Context, treeish string) (Files, error) {
	listing, err := git.Run(ctx, w.top, "ls-files", "-z", "-v")
	if err != nil {
		return nil, err
	}
	files := Files{}
	for _, record := range git.Split(listing) {
		if name, watched := strings.CutPrefix(record, "H "); watched { // git takes the others on trust
			if file, err := fileAt(filepath.Join(w.top, name)); err == nil && file.Mode.IsRegular() {
				files[name] = file
			}
		}
	}
	differing, err := git.Command{Dir: w.top, Filters: true,
		Args: []string{"diff-index", "-z", "--name-only", "--relative", "--no-renames", "--ignore-submodules=dirty", "--end-of-options", treeish, "--"}}.Output(ctx)
	for _, name := range git.Split(differing) {
		delete(files, name)
	}
	return files, err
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
	w.plan.addListed(&dependency{}, path.Join(w.plan.top, ".git"), imitation, &listed, false)
	w.plan.head = git.Head(ctx, w.top)
	return nil
}

// alternates is the path in a plan of the file that says where the real objects are.
func (p *plan) alternates() string { return path.Join(p.top, ".git/objects/info/alternates") }
