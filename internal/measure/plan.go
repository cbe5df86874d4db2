package measure

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/synthls/synthls/internal/base/disk"
	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/tree"
)

// A plan is what every work directory holds before a candidate's changes. Its paths are slash paths from the folder above
// the copy, so the first name in each is that of the real top folder.
type plan struct {
	real      string // the top folder
	top, root string // the paths of that, and of the workspace
	items     map[string]*item

	given        []string // the files that are measured, and are no dependency
	dependencies []*dependency
	head         string // the commit that is checked out
	// configured is set if a dependency is a build folder, whose programs may have the real path compiled into them.
	configured bool
}

type item struct {
	File
	children  []string    // the names in a folder
	belongsTo *dependency // nil for what is measured
	hasPaths  bool        // it is a text that a tool wrote, and that may name the real workspace
	laidAs    time.Time   // the time that the copy gets, if not its own
}

// A dependency is a file or folder that is copied from the real disk, and that a command may change.
type dependency struct {
	name, source string
	facts        []byte // the name and the stat hash of all that is in it
	files        int
	size         int64
	// layerable is set while all of it is on one disk and is the user's own, without which an overlay would differ from it.
	layerable bool
}

var plainFolder = File{Mode: fs.ModeDir | 0o755}

func newPlan(top, prefix string) *plan {
	p := &plan{real: top, top: filepath.Base(top), items: map[string]*item{".": {File: plainFolder}}}
	if !filepath.IsLocal(p.top) {
		p.top = "top" // the root of a disk has no name
	}
	p.root = path.Join(p.top, prefix)
	p.add(p.root, &item{File: plainFolder})
	return p
}

// add puts in an item and the folders above it, unless something has its name or a file stands in its way.
func (p *plan) add(name string, it *item) bool {
	if p.items[name] != nil {
		return false
	}
	above := path.Dir(name)
	if p.items[above] == nil && !p.add(above, &item{File: plainFolder, belongsTo: it.belongsTo}) || !p.items[above].Mode.IsDir() {
		return false
	}
	p.items[name], p.items[above].children = it, append(p.items[above].children, path.Base(name))
	return true
}

func (p *plan) give(name string, file File) {
	if p.add(name, &item{File: file}) {
		p.given = append(p.given, name)
	}
}

func (w *Workspace) planFiles(ctx context.Context) error {
	dependencies := pathset.Outermost(w.Dependencies)
	for _, name := range slices.Sorted(maps.Keys(w.Files)) {
		if pathset.Holder(dependencies, name) == "" {
			w.plan.give(path.Join(w.plan.root, name), w.Files[name])
		}
	}
	for index, name := range dependencies {
		dependencies[index] = path.Join(w.prefix, name)
	}
	neighbours, err := w.neighbours(ctx)
	return cmp.Or(err, w.planDependencies(ctx, append(dependencies, neighbours...)))
}

// neighbours returns the rest of the repository: the other entries of the folders on the way down to the workspace. It
// leaves out the files among them that git ignores.
func (w *Workspace) neighbours(ctx context.Context) (names []string, err error) {
	ignores := git.NewIgnores(ctx, w.top)
	for way := w.prefix; way != "."; way = path.Dir(way) {
		entries, err := os.ReadDir(filepath.Join(w.top, path.Dir(way)))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			name := path.Join(path.Dir(way), entry.Name())
			if name != way && name != ".git" && (!entry.Type().IsRegular() || !ignores.Has(name)) {
				names = append(names, name)
			}
		}
	}
	return names, ignores.Err()
}

// planDependencies takes paths from the top. One that is a link to somewhere else is copied from there, since a write
// through the link would change real files.
func (w *Workspace) planDependencies(ctx context.Context, names []string) error {
	data := pathset.Real(w.DataDir)
	for _, name := range names {
		d := &dependency{name: path.Join(w.plan.top, name), source: filepath.Join(w.top, name), layerable: true}
		if target, err := filepath.EvalSymlinks(d.source); err == nil && pathset.Inside(w.top, target) == "" && pathset.Inside(target, w.top) == "" {
			d.source = target
		}
		passOver := func(folder string) bool { return ctx.Err() != nil || folder == data || isOtherCheckout(folder) }
		listed, known := w.Listings[d.source]
		if !known {
			listed = tree.List(d.source, passOver)
		}
		walk := dependencyWalk{plan: w.plan, dependency: d, start: listed.Stamp, data: data}
		walk.add(d.name, d.source, &listed, false)
		if d.files > 0 {
			w.plan.dependencies = append(w.plan.dependencies, d)
		}
	}
	return context.Cause(ctx)
}

// isOtherCheckout reports whether a folder is a linked worktree. Agents keep theirs in ignored folders.
func isOtherCheckout(folder string) bool {
	pointer := filepath.Join(folder, ".git")
	if info, err := os.Lstat(pointer); err != nil || !info.Mode().IsRegular() {
		return false
	}
	target, _ := os.ReadFile(pointer)
	return path.Base(path.Dir(string(target))) == "worktrees"
}

// isGitPointer reports whether a file leads git to records elsewhere, as that of a submodule does. A copy has none of those.
func isGitPointer(node tree.Node) bool { return node.Name == ".git" && !node.Type.IsDir() }

type dependencyWalk struct {
	*plan
	*dependency
	start tree.Stamp
	data  string // the data directory
}

// add leaves out what cannot be read, which a command could not read by hand either, and pipes, sockets and devices.
func (w dependencyWalk) add(name, source string, node *tree.Node, inBuildFolder bool) {
	if node.Stamp == (tree.Stamp{}) { // it has gone since it was named
		return
	}
	it := &item{File: File{Mode: node.Type | node.Stamp.Perm()}, belongsTo: w.dependency}
	stat := node.Stamp.Hash()
	switch node.Type {
	case 0:
		it.Source, it.Size, it.Modified = source, node.Stamp.Size(), node.Stamp.Modified()
		it.hasPaths = inBuildFolder || isInstallRecord(name)
	case fs.ModeSymlink, fs.ModeIrregular: // the second is how Windows shows a junction
		target, err := os.Readlink(source)
		if err != nil {
			return
		}
		it.Mode, it.Content = fs.ModeSymlink, target
	case fs.ModeDir:
		if source == w.data || mayBeCheckout(node) && isOtherCheckout(source) {
			return
		}
		stat = 0 // a file that came and went changes nothing
	default:
		return
	}
	if !w.plan.add(name, it) {
		if existing := w.items[name]; existing == nil || !existing.Mode.IsDir() || !node.Type.IsDir() {
			return
		}
		w.layerable = false // it is mixed with measured files
	}
	w.facts = binary.BigEndian.AppendUint64(append(append(w.facts, name...), 0), uint64(stat))
	w.files, w.size, w.layerable = w.files+1, w.size+it.Size, w.layerable && canLayer(w.start, node)
	if slices.ContainsFunc(node.Children, marksBuildFolder) && !pathset.HasSegment(name, isPackageFolder) {
		inBuildFolder, w.configured = true, true
	}
	for index := range node.Children {
		if child := &node.Children[index]; !isGitPointer(*child) {
			w.add(name+"/"+child.Name, source+string(filepath.Separator)+child.Name, child, inBuildFolder)
		}
	}
}

// mayBeCheckout is also true of an empty folder, since one that was passed over is listed so.
func mayBeCheckout(folder *tree.Node) bool {
	return len(folder.Children) == 0 || slices.ContainsFunc(folder.Children, isGitPointer)
}

func (p *plan) appendDependencies(facts []byte) []byte {
	for _, d := range p.dependencies {
		facts = append(facts, d.facts...)
	}
	return facts
}

func (p *plan) digestOfGiven() string {
	var facts []byte
	for _, name := range p.given {
		it := *p.items[name]
		it.Content = manifest.Sum(it.Content)
		facts = it.appendStat(facts, name)
	}
	return manifest.Sum(facts)
}

func (f File) appendStat(facts []byte, name string) []byte {
	facts = append(append(append(append(facts, name...), 0), f.Content...), 0)
	for _, number := range []int64{int64(f.Mode), f.Size, f.Modified.UnixNano()} {
		facts = binary.AppendVarint(facts, number)
	}
	return facts
}

// sizeWithout returns the bytes that are copied, when some dependencies are not.
func (p *plan) sizeWithout(layered []*dependency) (size int64) {
	for _, name := range p.given {
		size += max(p.items[name].Size, int64(len(p.items[name].Content)))
	}
	for _, d := range p.dependencies {
		if !slices.Contains(layered, d) {
			size += d.size
		}
	}
	return size
}

// checkRoom refuses at once a copy that would fill the disk. On macOS a copy shares the blocks of its original.
func (p *plan) checkRoom(folder string, layered []*dependency) error {
	size := p.sizeWithout(layered)
	if runtime.GOOS == "darwin" || !disk.Lacks(folder, uint64(size)) {
		return nil
	}
	remedy := "make room, or choose another --data-dir"
	if len(p.dependencies) > 0 {
		largest := slices.MaxFunc(p.dependencies, func(a, b *dependency) int { return cmp.Compare(a.size, b.size) })
		remedy += fmt.Sprintf("; if no check needs %s, which has %d MiB, list it in exclude_paths", largest.source, largest.size>>20)
	}
	return fmt.Errorf("%w: a copy of the workspace needs %d MiB in %s; %s", disk.ErrFull, size>>20, folder, remedy)
}
