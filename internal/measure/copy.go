package measure

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/tree"
)

// A fileCopy keeps a folder on disk equal to a plan with some changes. It remembers how it left each file, so that it
// finds what a command wrote without reading anything, and rewrites only that.
type fileCopy struct {
	holder    string
	plan      *plan
	overrides map[string]*item
	moves     moves
	changes   map[string]*item // nil deletes
	newest    time.Time        // of the measured files

	folders map[string]*laidFolder
	watcher *watcher        // nil unless it is quicker than looking at every folder
	touched bool            // a command has run since the last look
	stale   map[string]bool // the paths that may not hold what they should
}

type laidFolder struct {
	info    fs.FileInfo
	entries map[string]laidEntry
}

type laidEntry struct {
	stat tree.StatHash // zero for a folder
	perm fs.FileMode   // as the disk took them, which on Windows is not as they were asked for
}

const (
	// clockLag allows for the clock of a file system: what a command writes must not seem older than its input.
	clockLag = 20 * time.Millisecond
	// watchFrom is the number of files from which a watcher saves more time than it takes.
	watchFrom = 2000
)

func newFileCopy(holder string, p *plan, overrides map[string]*item, m moves) *fileCopy {
	c := &fileCopy{holder: holder, plan: p, overrides: overrides, moves: m, folders: map[string]*laidFolder{}, stale: map[string]bool{".": true}}
	for _, name := range p.given {
		if at := c.base(name).laidTime(); at.After(c.newest) {
			c.newest = at
		}
	}
	return c
}

func (c *fileCopy) close() {
	if c != nil {
		c.watcher.close()
	}
}

func (c *fileCopy) at(name string) string { return filepath.Join(c.holder, name) }

func (c *fileCopy) base(name string) *item { return cmp.Or(c.overrides[name], c.plan.items[name]) }

// wanted returns nil for a path that should hold nothing.
func (c *fileCopy) wanted(name string) *item {
	if it, changed := c.changes[name]; changed {
		return it
	}
	return c.base(name)
}

// setChanges works out what an apply would leave. The changed files are the newest, since make and its like go by that,
// and a folder that a deletion leaves empty goes too.
func (c *fileCopy) setChanges(images map[string]patch.Image) {
	now := time.Now().Add(-clockLag)
	if !now.After(c.newest) {
		now = c.newest.Add(time.Microsecond)
	}
	c.changes = map[string]*item{}
	for name, image := range images { // first, since a file may take the place of a folder
		if !image.Exists {
			c.delete(path.Join(c.plan.root, name))
		}
	}
	for name, image := range images {
		if !image.Exists {
			continue
		}
		name, mode := path.Join(c.plan.root, name), fs.FileMode(0o644)
		if before := c.base(name); before != nil && before.Mode.IsRegular() {
			mode = before.Mode
		}
		c.create(name, &item{File: File{Mode: image.Mode.Applied(mode), Modified: now, Content: image.Content}})
	}
}

func (c *fileCopy) delete(name string) {
	if c.wanted(name) == nil {
		return
	}
	c.changes[name] = nil
	folder := path.Dir(name)
	if folder != c.plan.root && !slices.ContainsFunc(c.base(folder).children, func(child string) bool { return c.wanted(path.Join(folder, child)) != nil }) {
		c.delete(folder)
	}
}

// create also makes the folders above a file.
func (c *fileCopy) create(name string, it *item) {
	c.changes[name] = it
	if above := c.wanted(path.Dir(name)); above == nil || !above.Mode.IsDir() {
		c.create(path.Dir(name), &item{File: plainFolder})
	}
}

// bringTo makes the disk hold the plan with some changes.
func (c *fileCopy) bringTo(ctx context.Context, images map[string]patch.Image) error {
	c.look()
	for name := range c.changes {
		c.stale[name] = true
	}
	c.setChanges(images)
	for name := range c.changes {
		c.stale[name] = true
	}
	stale := c.outermostStale()
	clear(c.stale)
	// All that goes is gone before anything comes, because a disk that ignores case takes two names for one.
	for _, name := range stale {
		if err := removeAll(c.at(name)); err != nil {
			return err
		}
		c.forget(name)
	}
	var folders, files []string
	c.walk(stale, func(name string, it *item) {
		if it.Mode.IsDir() {
			folders = append(folders, name)
		} else {
			files = append(files, name)
		}
	})
	if err := c.makeFolders(folders); err != nil {
		return err
	}
	if err := c.writeFiles(ctx, files); err != nil {
		return err
	}
	if c.watcher == nil && len(files) >= watchFrom {
		c.watcher, folders = newWatcher(), slices.Collect(maps.Keys(c.folders))
	}
	for _, name := range folders {
		c.watcher.add(c.at(name), name)
	}
	c.watcher.written() // by this function
	return nil
}

func (c *fileCopy) outermostStale() []string {
	if c.stale["."] {
		return []string{"."}
	}
	return pathset.Outermost(slices.Collect(maps.Keys(c.stale)))
}

// walk visits what is wanted at or under some paths, each folder before what is in it.
func (c *fileCopy) walk(names []string, visit func(name string, it *item)) {
	added := map[string][]string{}
	for name, it := range c.changes {
		if it != nil && c.base(name) == nil {
			added[path.Dir(name)] = append(added[path.Dir(name)], path.Base(name))
		}
	}
	var descend func(name string)
	descend = func(name string) {
		it := c.wanted(name)
		if it == nil {
			return
		}
		visit(name, it)
		if !it.Mode.IsDir() {
			return
		}
		children := added[name]
		if base := c.base(name); base != nil {
			children = slices.Concat(base.children, children)
		}
		for _, child := range children {
			descend(path.Join(name, child))
		}
	}
	for _, name := range names {
		descend(name)
	}
}

func (c *fileCopy) forget(name string) {
	if above := c.folders[path.Dir(name)]; above != nil {
		delete(above.entries, path.Base(name))
	}
	if folder := c.folders[name]; folder != nil {
		for child := range folder.entries {
			c.forget(path.Join(name, child))
		}
		delete(c.folders, name)
	}
}

func (c *fileCopy) makeFolders(names []string) error {
	for _, name := range names {
		if err := os.Mkdir(c.at(name), c.wanted(name).Mode.Perm()|0o700); err != nil {
			return err
		}
		info, err := statFolder(c.at(name))
		if err != nil {
			return err
		}
		c.folders[name] = &laidFolder{info, map[string]laidEntry{}}
		if name != "." {
			c.folders[path.Dir(name)].entries[path.Base(name)] = laidEntry{}
		}
	}
	return nil
}

// statFolder asks through the open folder, since only then does Windows read its identity at once.
func statFolder(name string) (fs.FileInfo, error) {
	folder, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Stat()
}

func (c *fileCopy) writeFiles(ctx context.Context, names []string) error {
	const batch = 256
	perms := make([]fs.FileMode, len(names))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for start := 0; start < len(names); start += batch {
		group.Go(func() (err error) {
			for i := start; i < min(start+batch, len(names)) && err == nil; i++ {
				perms[i], err = c.wanted(names[i]).writeTo(c.at(names[i]), c.moves)
				err = cmp.Or(err, context.Cause(ctx))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, stat := range (tree.Tree{Root: c.holder}).StatHashes(names) {
		if stat != 0 { // a dependency's file may have gone
			c.folders[path.Dir(names[i])].entries[path.Base(names[i])] = laidEntry{stat, perms[i]}
		}
	}
	return nil
}

// look marks as stale all that commands have changed, added or removed.
func (c *fileCopy) look() {
	if !c.touched {
		return
	}
	c.touched = false
	written, known := c.watcher.written()
	if !known {
		written = slices.Collect(maps.Keys(c.folders))
	}
	slices.SortFunc(written, func(a, b string) int { return cmp.Compare(len(a), len(b)) }) // a folder before those in it
	var files []string
	for _, name := range written {
		if c.folders[name] != nil && !c.isStale(name) {
			files = c.lookInto(name, files)
		}
	}
	for i, stat := range (tree.Tree{Root: c.holder}).StatHashes(files) {
		if stat != c.folders[path.Dir(files[i])].entries[path.Base(files[i])].stat {
			c.stale[files[i]] = true
		}
	}
}

// wasLaid reports whether a file of the copy has the time with which it was put there.
func (c *fileCopy) wasLaid(file string, modified time.Time) bool {
	it := c.wanted(filepath.ToSlash(strings.TrimPrefix(file, c.holder+string(filepath.Separator))))
	return it != nil && it.laidTime().Equal(modified)
}

func (c *fileCopy) isStale(name string) bool {
	for !c.stale[name] && name != "." {
		name = path.Dir(name)
	}
	return c.stale[name]
}

// lookInto compares a folder's listing, and adds its files to those that are yet to be compared.
func (c *fileCopy) lookInto(name string, files []string) []string {
	laid := c.folders[name]
	info, err := os.Lstat(c.at(name))
	var entries []fs.DirEntry
	if err == nil && info.Mode() == laid.info.Mode() && os.SameFile(info, laid.info) {
		entries, err = os.ReadDir(c.at(name))
	} else {
		err = fs.ErrNotExist
	}
	if err != nil {
		c.stale[name] = true
		return files
	}
	c.watcher.add(c.at(name), name) // it may be a new folder that was given the number of the old one
	present := make(map[string]bool, len(entries))
	for _, entry := range entries {
		child := path.Join(name, entry.Name())
		switch was, expected := laid.entries[entry.Name()]; {
		case !expected || entry.IsDir() != (was.stat == 0):
			c.stale[child] = true
		case !entry.IsDir():
			files = append(files, child)
		}
		present[entry.Name()] = true
	}
	for child := range laid.entries {
		if !present[child] {
			c.stale[path.Join(name, child)] = true
		}
	}
	return files
}

// altered returns, sorted and by their paths from the workspace, the measured files and links that no longer hold what
// was laid. New files do not count.
func (c *fileCopy) altered() (names []string) {
	c.look()
	// The changed files are compared in any case: they are so new that a coarse clock may not show a further write.
	for name := range c.changes {
		c.stale[name] = true
	}
	c.walk(c.outermostStale(), func(name string, it *item) {
		if it.belongsTo != nil || it.Mode.IsDir() {
			return
		}
		file := it.File
		if !file.Mode.IsRegular() {
			file.Content = c.moves.inLink(file.Content)
		}
		folder := path.Dir(name)
		// Behind a link, the same content would be another file's.
		if pathset.Real(c.at(folder)) != c.at(folder) || !holds(c.at(name), file, c.folders[folder].entries[path.Base(name)].perm) {
			names = append(names, strings.TrimPrefix(name, c.plan.root+"/"))
		}
	})
	slices.Sort(names)
	return names
}
