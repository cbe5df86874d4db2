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
)

// A plan is what every work directory holds before a candidate's changes. Its paths are slash paths from the folder above
// the copy, so the first name in each is that of the real top folder.
type plan struct {
	real      string // the top folder
	top, root string // the paths of that, and of the workspace
	items     map[string]*item

	given        []string // the files that are measured, and are no dependency
	dependencies []*dependency
	// large are the dependencies that are shown through an overlay. Each has an item only for its empty folder.
	large []*dependency
	data  string // the data directory, which no copy has
	head  string // the commit that is checked out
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

// size returns the bytes that are copied.
func (p *plan) size() (size int64) {
	for _, name := range p.given {
		size += max(p.items[name].Size, int64(len(p.items[name].Content)))
	}
	for _, d := range p.dependencies {
		if !slices.Contains(p.large, d) {
			size += d.size
		}
	}
	return size
}

// checkRoom refuses at once a copy that would fill the disk. On macOS a copy shares the blocks of its original.
func (p *plan) checkRoom(folder string) error {
	size := p.size()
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
